//! What a data file holds and how it was read, as text and as JSON.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Cell, Digits, Medium, TableOf, Tone};
use super::count_json;
use super::wording::Worded;
use crate::data::{self, Column, Monotone, Pattern, Redundancy, Summary, Table};
use crate::notice::{Flaw, Location};
use crate::study::{Role, Study};
use crate::text;

/// The text shows this many patterns, levels and lines. The JSON has them all.
const PATTERNS_SHOWN: usize = 20;
const ITEMS_SHOWN: usize = 8;

/// The findings that both forms share.
pub(crate) struct Description<'a> {
    study: &'a Study,
    table: &'a Table,
    counts: Option<&'a Column>,
    rows: f64,
    /// Every column but the counts.
    columns: Vec<&'a Column>,
    /// Those with any value. An empty column would be in every pattern, and hide the complete rows.
    recorded: Vec<&'a Column>,
    /// Of `recorded`.
    patterns: Vec<Pattern>,
    /// Of the visits among the usable columns.
    monotone: Monotone,
    redundancies: Vec<Redundancy>,
    /// Why presets leave out the columns that they do.
    left_out: Vec<Flaw>,
}

/// The report for a terminal, with every control character made visible.
pub(crate) fn text(description: &Description) -> String {
    let mut out = Plain::default();
    description.heading(&mut out);
    description.column_table(&mut out);
    let questions = description.study.open_questions();
    let questions = questions.iter().map(|it| it.words(Plain::VOICE) + ".");
    out.list("To settle before any estimate", Tone::Plain, questions);
    for (title, ambiguous) in
        [("To settle before they can be used", true), ("Left out of presets", false)]
    {
        let columns = description.left_out.iter().filter(|out| out.is_ambiguity() == ambiguous);
        out.list(title, Tone::Plain, columns.map(|flaw| flaw.words(Plain::VOICE) + ".").unique());
    }
    let same = description.redundancies.iter().map(|same| same.words(Plain::VOICE) + ".");
    out.list("Same information", Tone::Plain, same);
    out.list("Missing values are written as", Tone::Plain, description.spellings());
    description.pattern_table(&mut out);
    out.list("Dropout", Tone::Plain, dropout(description.table, &description.monotone));
    out.finish()
}

/// The same report for scripts.
pub(crate) fn json(description: &Description) -> Value {
    let Description { monotone, table, .. } = description;
    let source = table.source();
    let columns = description.columns.iter().map(|column| description.column_json(column));
    let patterns = description.patterns.iter().map(|pattern| {
        json!({"missing": names(&description.recorded, &pattern.missing), "rows": count_json(pattern.rows)})
    });
    let dropout = (monotone.is_dropout() || monotone.is_nearly_dropout()).then(|| {
        let lines: Vec<usize> = monotone.returns(table).map(Location::number).collect();
        json!({"order": monotone.order, "breaking_lines": lines})
    });
    let same = description.redundancies.iter();
    let left_out = description.left_out.iter().filter(|out| !out.is_ambiguity());
    json!({
        "rows": count_json(description.rows),
        "complete_rows": count_json(description.complete_rows()),
        "columns": columns.collect::<Vec<_>>(),
        "patterns": patterns.collect::<Vec<_>>(),
        "monotone": dropout,
        "same_information": same.map(|same| json!({"columns": same.columns, "message": same})).collect::<Vec<_>>(),
        "left_out_of_presets": left_out.map(|out| json!({"name": out.column, "reason": out})).collect::<Vec<_>>(),
        "questions": description.study.open_questions().iter().map(|it| json!({"name": it.column, "message": it})).collect::<Vec<_>>(),
        "file": {"name": source.name, "format": source.format, "fingerprint": source.fingerprint},
        "notes": source.notes,
    })
}

impl<'a> Description<'a> {
    /// With a column of counts, each row stands for that many rows.
    pub(crate) fn of(study: &'a Study) -> Result<Self> {
        study.check_roles()?;
        let table = study.table()?;
        let counts = study.population.counts.as_ref().map(|name| table.counts(name)).transpose()?;
        let is_counts = |name: &str| counts.is_some_and(|counts| counts.name == name);
        let columns: Vec<&Column> =
            table.columns().iter().filter(|c| !is_counts(&c.name)).collect();
        let mut recorded: Vec<&Column> =
            columns.iter().copied().filter(|c| c.missing() < c.rows()).collect();
        if recorded.is_empty() {
            recorded.clone_from(&columns);
        }
        let usable: Vec<&Column> = columns.iter().copied().filter(|c| c.flaw().is_none()).collect();
        let patterns = data::patterns(&recorded, counts);
        let mut left_out = table.left_out_of_presets().to_vec();
        left_out
            .retain(|out| table.find(&out.column).is_some_and(|it| study.given_role(it).is_none()));
        let is_variable = |column: &&Column| {
            study.given_role(column).is_none() && table.why_left_out(&column.name).is_none()
        };
        let variables = Vec::from_iter(usable.iter().copied().filter(is_variable));
        Ok(Self {
            study,
            table,
            counts,
            rows: patterns.iter().fold(0.0, |rows, pattern| rows + pattern.rows),
            monotone: data::monotone(&study.visits_among(&variables), counts),
            redundancies: data::redundancies(&usable),
            columns,
            recorded,
            patterns,
            left_out,
        })
    }

    fn complete_rows(&self) -> f64 {
        self.patterns.iter().find(|pattern| pattern.missing.is_empty()).map_or(0.0, |p| p.rows)
    }

    /// Blank for none, so that the gaps stand out.
    fn share(&self, rows: f64) -> Cell {
        let percent = |percent: f64| match percent {
            0.05.. => format!("{percent:.1}%"),
            _ if percent > 0.0 => "<0.1%".to_owned(),
            _ => String::new(),
        };
        Cell::Number(100.0 * rows / self.rows, Digits::By(percent))
    }

    fn heading(&self, out: &mut Plain) {
        let source = self.table.source();
        let counts = [self.rows, self.columns.len() as f64, self.complete_rows()];
        let size = counts.into_iter().zip(["row", "column", "complete row"]);
        let size = size.map(|(count, noun)| text::counted(count, noun)).join(", ");
        if source.name.is_empty() {
            return out.heading(size);
        }
        out.labelled(format!("{}: {size}", source.name), format!("Read as {}.", source.format));
        if let Some(counts) = self.counts {
            let (rows, name) = (text::counted(self.table.rows() as f64, "row"), &counts.name);
            out.paragraph(format!("The file has {rows}, each counted as often as {name} says."));
        }
        source.notes.iter().for_each(|note| out.paragraph(note.words(Plain::VOICE)));
    }

    fn column_table(&self, out: &mut Plain) {
        let rows = self.columns.iter().map(|&it| (it, it.counted_missing(self.counts)));
        let table = TableOf::new("columns", "Columns", rows)
            .column("Name", |(it, _)| text::excerpt(&it.name))
            .column("Type", |(it, _)| it.type_name())
            .column("Missing", |(_, missing)| Cell::count(missing))
            .column("", |(_, missing)| self.share(missing))
            .column("Values", |(it, _)| match (it.flaw(), self.study.role(it)) {
                (Some(flaw), Role::Variable) => flaw.label().to_owned(),
                (None, Role::Variable) => values(&it.summary(self.counts)),
                (_, role) => role.to_string(),
            });
        out.table(table);
    }

    /// One item if the whole file spells it one way, else one for each column.
    fn spellings(&self) -> Vec<String> {
        let spelt = || self.columns.iter().filter(|column| !column.missing_spellings().is_empty());
        let mut all = spelt().flat_map(|column| column.missing_spellings());
        let Some((first, _)) = all.next() else { return Vec::new() };
        if all.all(|(spelling, _)| spelling == first) {
            return vec![spellings(&[(first.clone(), spelt().map(|it| it.missing()).sum())])];
        }
        spelt().map(|it| format!("{}: {}", it.name, spellings(it.missing_spellings()))).collect()
    }

    fn pattern_table(&self, out: &mut Plain) {
        let (shown, rest) = self.patterns.split_at(self.patterns.len().min(PATTERNS_SHOWN));
        let mut rows = Vec::from_iter(shown.iter().map(|pattern| {
            match names(&self.recorded, &pattern.missing) {
                names if names.is_empty() => (pattern.rows, "(nothing)".to_owned()),
                names => (pattern.rows, some_of(names.into_iter().map(text::excerpt))),
            }
        }));
        if !rest.is_empty() {
            let others = format!("({})", text::counted(rest.len() as f64, "rarer pattern"));
            rows.push((rest.iter().map(|pattern| pattern.rows).sum(), others));
        }
        let mut title = text::counted(self.patterns.len() as f64, "pattern");
        if let empty @ 1.. = self.columns.len() - self.recorded.len() {
            title +=
                &format!(", apart from {} with no values", text::counted(empty as f64, "column"));
        }
        out.heading(title);
        let table = TableOf::new("patterns", "", &rows)
            .column("Rows", |(rows, _)| Cell::count(*rows))
            .column("", |(rows, _)| self.share(*rows))
            .column("Missing", |(_, missing)| missing.as_str());
        out.table(table);
    }

    fn column_json(&self, column: &Column) -> Value {
        let mut fields = json!({
            "name": column.name,
            "type": column.type_name(),
            "role": self.study.role(column).to_string(),
            "missing": count_json(column.counted_missing(self.counts)),
            "mean": null,
        });
        if let Some(flaw) = column.flaw() {
            fields["reason"] = json!(flaw);
        } else {
            match column.summary(self.counts) {
                Summary::Numeric { mean, sd, min, median, max } => {
                    let more =
                        json!({"mean": mean, "sd": sd, "min": min, "median": median, "max": max});
                    fields = super::merged([fields, more]);
                }
                Summary::Categorical(levels) => {
                    let level = |(level, rows)| json!({"level": level, "rows": count_json(rows)});
                    fields["levels"] = levels.into_iter().map(level).collect();
                }
                Summary::Nothing => {}
            }
        }
        let spellings =
            column.missing_spellings().iter().map(|(text, cells)| (text.clone(), json!(cells)));
        fields["missing_spellings"] = spellings.collect::<Map<_, _>>().into();
        fields
    }
}

/// A column's recorded values in a phrase.
pub(crate) fn values(summary: &Summary) -> String {
    match *summary {
        Summary::Numeric { mean, sd, min, median, max } => {
            let [mean, sd, min, median, max] = [mean, sd, min, median, max].map(brief);
            format!("mean {mean}, SD {sd}, median {median}, {min} to {max}")
        }
        Summary::Categorical(ref levels) => some_of(
            levels
                .iter()
                .map(|(level, rows)| format!("{} ({})", text::excerpt(level), text::count(*rows))),
        ),
        Summary::Nothing => String::new(),
    }
}

/// How missing cells were written: "NA (2), blank (1)".
pub(crate) fn spellings(counted: &[(String, usize)]) -> String {
    let one = |(spelling, cells): &(String, usize)| {
        let spelling = if spelling.is_empty() { "blank" } else { spelling };
        format!("{spelling} ({})", text::count(*cells as f64))
    };
    counted.iter().map(one).join(", ")
}

/// Whether the patterns over the visits are those of dropout, and which rows spoil that if few do.
pub(crate) fn dropout(table: &Table, monotone: &Monotone) -> Option<String> {
    let (order, breaking) = (some_of(monotone.order.iter().cloned()), &monotone.breaking_rows);
    if monotone.is_dropout() {
        return Some(format!(
            "The values go missing as in dropout (monotone), in the order {order}: a row that \
             misses one misses all the later ones."
        ));
    }
    monotone.is_nearly_dropout().then(|| {
        format!(
            "The values would go missing as in dropout (monotone), in the order {order}, but \
         for {} with a value after a missing one: {}.",
            text::counted(breaking.len() as f64, "row"),
            some_of(monotone.returns(table).map(|place| place.to_string()))
        )
    })
}

fn names<'a>(columns: &[&'a Column], places: &[usize]) -> Vec<&'a str> {
    places.iter().map(|&at| columns[at].name.as_str()).collect()
}

/// Four significant digits, without the zeros that would pad 7 to 7.000.
fn brief(number: f64) -> String {
    let digits = text::number(number);
    match digits.contains('.') && !digits.contains('e') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits,
    }
}

fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(ITEMS_SHOWN);
    let shown = items.take(ITEMS_SHOWN).join(", ");
    if more == 0 { shown } else { format!("{shown} and {} more", text::count(more as f64)) }
}
