//! The words for facts about reading a file.

use itertools::Itertools;

use super::{Voice, Worded, spoken_with_flags};
use crate::data::{ColumnOptions, Redundancy, code_argument, limits, shortest};
use crate::notice::{ColumnSetting, DataNotice, DataReason, Defect, Doubt, Flaw, Location};
use crate::text::{self, counted, excerpt, list};

spoken_with_flags!(DataNotice, Flaw, Redundancy);

impl DataNotice {
    pub(super) fn code(&self) -> &'static str {
        "reading"
    }
}

impl Worded for DataNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::TitleSkipped { title, header } => format!(
                "Skipped the title (\"{}\") above the column names, which are on {header}.",
                excerpt(title)
            ),
            Self::EmptyTopSkipped { header } => {
                format!("Skipped the empty rows above the column names on {header}.")
            }
            Self::BlankLinesSkipped(lines) => {
                format!("Skipped {}.", counted(*lines as f64, "blank line"))
            }
            Self::HeaderCopiesSkipped { rows, first } => {
                let rows = counted(*rows as f64, "row");
                format!("Skipped {rows} repeating the column names, from {first}.")
            }
            Self::UnitsSkipped { example, at } => format!(
                "Skipped {at}, which holds units or descriptions (\"{}\") and no data.",
                excerpt(example)
            ),
            Self::FooterSkipped { example, from } => {
                format!("Skipped the footer (\"{}\") from {from} on.", excerpt(example))
            }
            Self::TotalsSkipped { from } => {
                format!("Skipped the sums or averages of the rows above, from {from} on.")
            }
            Self::Widened { rows, people, visits, varying } => format!(
                "The file's {} are {} at visits {}, and {} had no row, which makes them missing. {}",
                counted(*rows as f64, "row"),
                counted(*people as f64, "subject"),
                text::first_of(visits, 8),
                counted((people * visits.len() - rows) as f64, "visit"),
                match varying.as_slice() {
                    [] => "No column varies within a subject.".to_owned(),
                    varying => format!("There is a column for each visit of {}.", list(varying)),
                }
            ),
            Self::Derived { definition, lost: 0 } => format!("Computed {definition}."),
            Self::Derived { definition, lost } => format!(
                "Computed {definition}, which is missing in {} where the file's own column was not.",
                counted(*lost as f64, "row")
            ),
            Self::EmptyRows { rows, first, are_kept, is_guess } => {
                let lead = if *rows == 1 { "" } else { "the first is " };
                let rows = format!("{} ({lead}{first})", counted(*rows as f64, "empty row"));
                let undo = voice.set("empty-rows", if *are_kept { "skip" } else { "keep" });
                match (are_kept, is_guess) {
                    (true, false) => format!("Kept {rows}."),
                    (false, false) => format!("Skipped {rows}."),
                    (true, true) => format!(
                        "Kept {rows} as missing in every column; add {undo} if that is only spacing."
                    ),
                    (false, true) => format!(
                        "Skipped {rows}; add {undo} if an empty row is a subject with every value \
                         missing."
                    ),
                }
            }
            Self::Format(fact) => fact.words(voice),
            Self::Renamed { place, header, name } => match header.as_str() {
                "" => format!("Column {place} has no name, and is called {name}."),
                _ => format!("Column {place} repeats the name {header}, and is called {name}."),
            },
            Self::ColumnGone { column, settings } => format!(
                "The setting for {column} ({}) no longer applies: there is no such column.",
                described(settings)
            ),
            Self::ReferenceGone { column, level, instead } => format!(
                "The setting for {column} (reference {level}) no longer applies: there is no such \
                 level{}.",
                instead.as_ref().map_or(String::new(), |it| format!(", so {it} is the reference"))
            ),
            Self::UnmatchedCodes { column, codes } => {
                format!("No cell of {column} matches {}, given as missing.", list(codes))
            }
            Self::TextMadeMissing { column, cells, example, first } => format!(
                "{column} is read as numeric, which makes missing its {} of text, such as {} on \
                 {first}.",
                counted(*cells as f64, "cell"),
                excerpt(example)
            ),
            Self::SignDropped { column, sign } => {
                format!("The numbers in {column} are read without their {sign} sign.")
            }
            Self::NonAnswers { column, levels } => format!(
                "{column} has {} among its levels; add {} if that means missing.",
                list(levels),
                voice.set("missing", &code_argument(column, levels))
            ),
            Self::SpellingsMerged { column, levels } => {
                let merged = levels.iter().take(5).map(|(name, others)| {
                    format!("{} as {}", list(others.iter().map(|it| excerpt(it))), excerpt(name))
                });
                format!("In {column}, spellings of one word are merged: {}.", merged.format("; "))
            }
        }
    }
}

impl Worded for DataReason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Unusable(flaw) => flaw.words(voice),
            Self::ZeroByte(at) => format!(
                "{at} has a zero byte, so the file is damaged or is not CSV, Excel, Stata or \
                 Parquet; if it is UTF-16 text, add {}",
                voice.set("encoding", "utf-16le")
            ),
            Self::NumbersForNames(at @ (Location::Line(row) | Location::Row(row))) => format!(
                "{at} holds numbers where the column names should be; add {} if there are no \
                 names, or {} if these are they",
                voice.set("header-row", "0"),
                voice.set("header-row", &row.to_string())
            ),
            Self::NoColumnToSet { column, settings, nearest } => format!(
                "for the setting {}, there is no column named {column}{}",
                described(settings),
                text::suggestion(column, nearest.as_deref())
            ),
        }
    }
}

/// With no full stop. It names the column and, where there is one, the fix.
impl Worded for Flaw {
    fn words(&self, voice: Voice) -> String {
        let name = self.in_file.as_ref().unwrap_or(&self.column);
        let [numeric, categorical] = ["numeric", "categorical"].map(|kind| voice.set(kind, name));
        let codes = code_argument(name, self.suspects());
        let [missing, keep] = ["missing", "keep"].map(|setting| voice.set(setting, &codes));
        match &self.defect {
            Defect::AllMissing => format!("{name} has no values: it is missing in every row"),
            Defect::Constant(value) => {
                format!("{name} is constant: every recorded value is {value}")
            }
            Defect::Identifier { is_numeric } => format!(
                "{name} is an identifier, not a variable: it is different in every row; to use it \
                 all the same, add {}",
                if *is_numeric { numeric } else { categorical }
            ),
            Defect::FreeText => format!("{name} is an identifier or free text, not a variable"),
            Defect::Dates { example } => format!(
                "{name} holds dates, such as {}; compute a number of days from them, as in {}, \
                 or add {categorical} to make each a level",
                excerpt(example),
                voice.set("derive", &format!("days = {name} - start"))
            ),
            Defect::TooManyLevels(levels) => format!(
                "{name} has {}{} different values, and a categorical variable may have {}; group \
                 them into fewer levels",
                if levels.is_some() { "" } else { "over " },
                text::count(levels.unwrap_or(limits::DISTINCT_TEXTS) as f64),
                limits::LEVELS
            ),
            Defect::StrayText { texts, cells, first } => {
                let more = match cells - 1 {
                    0 => String::new(),
                    more => format!(", and text in {}", counted(more as f64, "more cell")),
                };
                let are_listable =
                    texts.len() <= limits::LISTED_STRAYS && texts.iter().all(|it| it.len() <= 40);
                format!(
                    "{name} holds numbers, but also the text {} on {first}{more}; correct the file, \
                     or add {} to make the text missing or {categorical} to make each value a level",
                    excerpt(&texts[0]),
                    if are_listable { missing } else { numeric }
                )
            }
            Defect::DoubtfulCodes { codes, first, doubt } => {
                let listed = list(codes);
                let ambiguous = format!(
                    "{listed} (first on {first}), which makes {listed} ambiguous; add {keep} if it \
                     is a real answer, or {missing} if it means missing"
                );
                let settle = format!("add {missing} if that means missing, or {keep} if it is");
                match doubt {
                    Doubt::BesideBlanks => format!("{name} has both blank cells and {ambiguous}"),
                    Doubt::BesideOneLevel => {
                        format!("{name} has one other level beside {ambiguous}")
                    }
                    Doubt::AmongLevels => format!(
                        "{name} has {listed} among its levels, first on {first}; {settle} a real answer"
                    ),
                    Doubt::FarFromOthers { label, rows, low, high } => format!(
                        "{name} is {}{} in {}, first on {first}, while its other values run from \
                         {} to {}; {settle} real",
                        codes.join(" or "),
                        label.as_ref().map_or(String::new(), |label| format!(" (\"{label}\")")),
                        counted(*rows as f64, "row"),
                        shortest(*low),
                        shortest(*high)
                    ),
                }
            }
            Defect::DoubtfulMark { example } => format!(
                "{name} has values such as {example}, where the mark may stand for decimals or for \
                 thousands; name the decimal mark with {} or {}",
                voice.set("decimal", "."),
                voice.set("decimal", ",")
            ),
            Defect::CommaBesidePoints { example } => format!(
                "{name} has values such as {example}, though other columns have decimal points; \
                 add {numeric} if that is a decimal comma, or {categorical} if not"
            ),
            Defect::TickedBoxes { example } => format!(
                "{name} has values such as {example}, which may be two ticked boxes and no number; \
                 add {categorical} if so, or {numeric} if that is a decimal comma"
            ),
            Defect::SasZeros { example, first } => format!(
                "{name} is {example}, first on {first}, which is how some programs misread a zero in \
                 a SAS file; add {} to read it as 0, or {} if it is real",
                voice.set("sas-zeros", "yes"),
                voice.set("sas-zeros", "no")
            ),
            Defect::NumbersForRows => {
                format!("{name} gives each row a number of its own, as an identifier does")
            }
            Defect::NumbersForGroups => {
                format!("{name} names people or clusters, so its numbers are not quantities")
            }
            Defect::TimesOfVisits => format!("{name} only says when each visit took place"),
            Defect::OtherWeights => format!("{name} looks like another set of sampling weights"),
            Defect::SparseLevels(levels) => format!(
                "{name} has {levels} levels, too many for its rows for a preset to take it unless \
                 you name it"
            ),
            Defect::NamedLikeIdentifier => format!(
                "{name} is named like an identifier, so its numbers are not quantities; to use it \
                 as groups, add {categorical}"
            ),
        }
    }
}

impl Flaw {
    /// A few words for a table, where the whole reason would not fit.
    pub(crate) fn label(&self) -> &'static str {
        match self.defect {
            Defect::AllMissing => "no values",
            Defect::Constant(_) => "constant",
            Defect::Identifier { .. }
            | Defect::FreeText
            | Defect::NamedLikeIdentifier
            | Defect::NumbersForRows
            | Defect::NumbersForGroups => "identifier",
            Defect::TimesOfVisits => "times of visits",
            Defect::OtherWeights => "weights",
            Defect::TickedBoxes { .. } => "lists of answers, or decimal commas",
            Defect::SasZeros { .. } => "zeros that may be misread",
            Defect::Dates { .. } => "dates",
            Defect::TooManyLevels(_) | Defect::SparseLevels(_) => "too many levels",
            Defect::StrayText { .. } => "text among numbers",
            Defect::DoubtfulCodes { .. } => "a code that may mean missing",
            Defect::DoubtfulMark { .. } | Defect::CommaBesidePoints { .. } => {
                "unclear decimal mark"
            }
        }
    }
}

/// With no full stop.
impl Worded for Redundancy {
    fn words(&self, _: Voice) -> String {
        match self.columns.as_slice() {
            [parts @ .., sum] if parts.len() > 1 => format!(
                "{sum} carries the same information as {} together, so a model cannot hold them all",
                list(parts)
            ),
            twins => format!(
                "{} carry the same information, so a model can hold only one of them",
                list(twins)
            ),
        }
    }
}

impl ColumnOptions {
    /// Such as "missing -99 and reference placebo".
    pub(crate) fn description(&self) -> String {
        described(&self.settings())
    }
}

fn described(settings: &[ColumnSetting]) -> String {
    list(settings.iter().map(|setting| match setting {
        ColumnSetting::Numeric => "numeric".to_owned(),
        ColumnSetting::Categorical => "categorical".to_owned(),
        ColumnSetting::Missing(codes) => format!("missing {}", codes.join(",")),
        ColumnSetting::Keep(codes) => format!("keep {}", codes.join(",")),
        ColumnSetting::Reference(level) => format!("reference {level}"),
    }))
}
