//! What a data file holds and how it was read, as text and as JSON.

use serde_json::{Map, Value, json};

use super::count_json;
use super::plain::Align::{Left, Right};
use super::plain::Page;
use crate::data::{self, Column, Monotone, Pattern, Redundancy, Summary, Table};
use crate::text;

/// The text shows this many patterns, levels and lines. The JSON has them all.
const PATTERNS_SHOWN: usize = 20;
const ITEMS_SHOWN: usize = 8;

/// The findings that both forms share.
struct Description<'a> {
    table: &'a Table,
    counts: Option<&'a Column>,
    rows: f64,
    /// Every column but the counts.
    columns: Vec<&'a Column>,
    /// Those with any value. An empty column would be in every pattern, and hide the complete rows.
    recorded: Vec<&'a Column>,
    usable: Vec<&'a Column>,
    /// Of `recorded`.
    patterns: Vec<Pattern>,
    /// Of `usable`.
    monotone: Monotone,
    redundancies: Vec<Redundancy>,
    /// The sentences on the columns that presets leave out.
    left_out: Vec<data::LeftOut>,
}

/// The report for a terminal, with every control character made visible. With `counts`, from
/// [`Table::counts`], each row stands for that many rows.
pub fn text(table: &Table, counts: Option<&Column>) -> String {
    let description = Description::of(table, counts);
    let mut page = Page::default();
    description.heading(&mut page);
    description.column_table(&mut page);
    for (title, ambiguous) in
        [("To settle before they can be used", true), ("Left out of presets", false)]
    {
        let columns = description.left_out.iter().filter(|out| out.ambiguous == ambiguous);
        section(&mut page, title, columns.map(|out| format!("{}.", out.reason)).collect());
    }
    let same = description.redundancies.iter().map(|same| format!("{}.", same.reason));
    section(&mut page, "Same information", same.collect());
    section(&mut page, "Missing values are written as", description.spellings());
    description.pattern_table(&mut page);
    section(&mut page, "Dropout", description.dropout().into_iter().collect());
    page.finish()
}

/// The same report for scripts.
pub fn json(table: &Table, counts: Option<&Column>) -> Value {
    let description = Description::of(table, counts);
    let Description { monotone, .. } = &description;
    let source = table.source();
    let columns = description.columns.iter().map(|column| description.column_json(column));
    let patterns = description.patterns.iter().map(|pattern| {
        json!({"missing": names(&description.recorded, &pattern.missing), "rows": count_json(pattern.rows)})
    });
    let dropout = (monotone.is_dropout() || monotone.is_nearly_dropout()).then(|| {
        let lines: Vec<usize> = monotone.breaking_rows.iter().map(|&row| table.line(row)).collect();
        json!({"order": names(&description.usable, &monotone.order), "breaking_lines": lines})
    });
    let same = description.redundancies.iter();
    let left_out = description.left_out.iter().filter(|out| !out.ambiguous);
    json!({
        "rows": count_json(description.rows),
        "complete_rows": count_json(description.complete_rows()),
        "columns": columns.collect::<Vec<_>>(),
        "patterns": patterns.collect::<Vec<_>>(),
        "monotone": dropout,
        "same_information": same.map(|same| json!({"columns": same.columns, "message": same.reason})).collect::<Vec<_>>(),
        "left_out_of_presets": left_out.map(|out| json!({"name": out.name, "reason": out.reason})).collect::<Vec<_>>(),
        "file": {"name": source.name, "format": source.format, "fingerprint": source.fingerprint},
        "notes": source.notes,
    })
}

impl<'a> Description<'a> {
    fn of(table: &'a Table, counts: Option<&'a Column>) -> Self {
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
        let mut left_out = table.preset_columns().left_out;
        left_out.retain(|out| !is_counts(&out.name));
        Self {
            table,
            counts,
            rows: patterns.iter().fold(0.0, |rows, pattern| rows + pattern.rows),
            monotone: data::monotone(&usable, counts),
            redundancies: data::redundancies(&usable),
            columns,
            recorded,
            usable,
            patterns,
            left_out,
        }
    }

    fn complete_rows(&self) -> f64 {
        self.patterns.iter().find(|pattern| pattern.missing.is_empty()).map_or(0.0, |p| p.rows)
    }

    fn share(&self, rows: f64) -> String {
        match 100.0 * rows / self.rows {
            percent if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
            percent if percent > 0.0 => format!("{percent:.1}%"),
            _ => String::new(),
        }
    }

    fn heading(&self, page: &mut Page) {
        let source = self.table.source();
        let size = format!(
            "{}, {}, {}",
            text::counted(self.rows, "row"),
            text::counted(self.columns.len() as f64, "column"),
            text::counted(self.complete_rows(), "complete row")
        );
        if source.name.is_empty() {
            return page.line(&size);
        }
        page.line(&format!("{}: {size}", source.name));
        page.paragraph(&format!("Read as {}.", source.format));
        if let Some(counts) = self.counts {
            let (rows, name) = (text::counted(self.table.rows() as f64, "row"), &counts.name);
            page.paragraph(&format!("The file has {rows}, each counted as often as {name} says."));
        }
        source.notes.iter().for_each(|note| page.paragraph(&note.to_string()));
    }

    fn column_table(&self, page: &mut Page) {
        let rows = self.columns.iter().map(|column| {
            let missing = column.counted_missing(self.counts);
            let (name, kind) = (data::excerpt(&column.name), column.type_name().to_owned());
            vec![name, kind, text::count(missing), self.share(missing), self.values(column)]
        });
        page.heading("Columns");
        page.table(
            &[("Name", Left), ("Type", Left), ("Missing", Right), ("", Right), ("Values", Left)],
            rows,
        );
    }

    fn values(&self, column: &Column) -> String {
        if let Some(flaw) = column.flaw() {
            return flaw.kind.label().to_owned();
        }
        match column.counted_summary(self.counts) {
            Summary::Numeric { mean, sd, min, median, max } => {
                let [mean, sd, min, median, max] = [mean, sd, min, median, max].map(brief);
                format!("mean {mean}, SD {sd}, median {median}, {min} to {max}")
            }
            Summary::Categorical(levels) => {
                some_of(levels.iter().map(|(level, rows)| {
                    format!("{} ({})", data::excerpt(level), text::count(*rows))
                }))
            }
            Summary::Nothing => String::new(),
        }
    }

    /// One item if the whole file spells it one way, else one for each column.
    fn spellings(&self) -> Vec<String> {
        let shown =
            |spelling: &str| if spelling.is_empty() { "blank" } else { spelling }.to_owned();
        let spelt = || self.columns.iter().filter(|column| !column.missing_spellings().is_empty());
        let mut all = spelt().flat_map(|column| column.missing_spellings());
        let Some((first, _)) = all.next() else { return Vec::new() };
        if all.all(|(spelling, _)| spelling == first) {
            let cells: usize = spelt().map(|column| column.missing()).sum();
            return vec![format!("{} ({})", shown(first), text::count(cells as f64))];
        }
        let line = |column: &&Column| {
            let counted = column.missing_spellings().iter();
            let counted =
                counted.map(|(s, cells)| format!("{} ({})", shown(s), text::count(*cells as f64)));
            format!("{}: {}", column.name, counted.collect::<Vec<_>>().join(", "))
        };
        spelt().map(line).collect()
    }

    fn pattern_table(&self, page: &mut Page) {
        let (shown, rest) = self.patterns.split_at(self.patterns.len().min(PATTERNS_SHOWN));
        let row = |rows: f64, missing: String| vec![text::count(rows), self.share(rows), missing];
        let shown = shown.iter().map(|pattern| match names(&self.recorded, &pattern.missing) {
            names if names.is_empty() => row(pattern.rows, "(nothing)".to_owned()),
            names => row(pattern.rows, some_of(names.into_iter().map(data::excerpt))),
        });
        let rest = (!rest.is_empty()).then(|| {
            let others = format!("({})", text::counted(rest.len() as f64, "rarer pattern"));
            row(rest.iter().map(|pattern| pattern.rows).sum(), others)
        });
        let aside = match self.columns.len() - self.recorded.len() {
            0 => String::new(),
            empty => {
                format!(", apart from {} with no values", text::counted(empty as f64, "column"))
            }
        };
        page.heading(&format!("{}{aside}", text::counted(self.patterns.len() as f64, "pattern")));
        page.table(&[("Rows", Right), ("", Right), ("Missing", Left)], shown.chain(rest));
    }

    fn dropout(&self) -> Option<String> {
        let order =
            some_of(names(&self.usable, &self.monotone.order).into_iter().map(str::to_owned));
        let breaking = &self.monotone.breaking_rows;
        if self.monotone.is_dropout() {
            Some(format!(
                "The values go missing as in dropout (monotone), in the order {order}: a row that \
                 misses one misses all the later ones."
            ))
        } else if self.monotone.is_nearly_dropout() {
            Some(format!(
                "The values would go missing as in dropout (monotone), in the order {order}, but \
                 for {} with a value after a missing one: {}.",
                text::counted(breaking.len() as f64, "row"),
                some_of(breaking.iter().map(|&row| self.table.place(row)))
            ))
        } else {
            None
        }
    }

    fn column_json(&self, column: &Column) -> Value {
        let mut fields = json!({
            "name": column.name,
            "type": column.type_name(),
            "missing": count_json(column.counted_missing(self.counts)),
            "mean": null,
        });
        if let Some(flaw) = column.flaw() {
            fields["reason"] = json!(flaw.reason);
        } else {
            match column.counted_summary(self.counts) {
                Summary::Numeric { mean, sd, min, median, max } => {
                    for (key, value) in
                        [("mean", mean), ("sd", sd), ("min", min), ("median", median), ("max", max)]
                    {
                        fields[key] = json!(value);
                    }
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
    let shown = items.take(ITEMS_SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {} more", text::count(more as f64)) }
}

/// Adds nothing when there are no items.
fn section(page: &mut Page, title: &str, items: Vec<String>) {
    if !items.is_empty() {
        page.heading(title);
        items.iter().for_each(|item| page.item(item));
    }
}
