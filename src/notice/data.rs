//! Facts about reading a file.

use super::FormatNotice;

/// What was skipped, renamed, merged or taken as missing.
#[derive(Clone, Debug, PartialEq)]
pub enum DataNotice {
    TitleSkipped { title: String, header: Location },
    EmptyTopSkipped { header: Location },
    BlankLinesSkipped(usize),
    HeaderCopiesSkipped { rows: usize, first: Location },
    UnitsSkipped { example: String, at: Location },
    FooterSkipped { example: String, from: Location },
    TotalsSkipped { from: Location },
    EmptyRows { rows: usize, first: Location, are_kept: bool, is_guess: bool },
    Format(FormatNotice),
    Renamed { place: usize, header: String, name: String },
    ColumnGone { column: String, settings: Vec<ColumnSetting> },
    ReferenceGone { column: String, level: String, instead: Option<String> },
    UnmatchedCodes { column: String, codes: Vec<String> },
    TextMadeMissing { column: String, cells: usize, example: String, first: Location },
    SignDropped { column: String, sign: char },
    NonAnswers { column: String, levels: Vec<String> },
    // A long file's `rows` became one for each person. The `varying` columns now have one for each visit.
    Widened { rows: usize, people: usize, visits: Vec<String>, varying: Vec<String> },
    // It took the place of a column that had a value in so many rows where it has none.
    Derived { definition: String, lost: usize },
    // Each level's name, with its other spellings.
    SpellingsMerged { column: String, levels: Vec<(String, Vec<String>)> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum DataReason {
    Unusable(Box<Flaw>),
    ZeroByte(Location),
    NumbersForNames(Location),
    NoColumnToSet { column: String, settings: Vec<ColumnSetting>, nearest: Option<String> },
}

/// Why a column cannot be a variable, or why a preset does not take it unasked.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub column: String,
    /// The file's column that it was made from, whose settings mend it.
    pub in_file: Option<String>,
    pub defect: Defect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Defect {
    AllMissing,
    Constant(String),
    Identifier { is_numeric: bool },
    FreeText,
    Dates { example: String },
    // `None` when there were too many to count.
    TooManyLevels(Option<usize>),
    // Of the different `texts` among the numbers, only the first few.
    StrayText { texts: Vec<String>, cells: usize, first: Location },
    // Such as -99 or NA, which the user has to call missing or real.
    DoubtfulCodes { codes: Vec<String>, first: Location, doubt: Doubt },
    // Such as 1,234 in a file that does not show its decimal mark.
    DoubtfulMark { example: String },
    CommaBesidePoints { example: String },
    // Such as 1,3 beside 1 and 3.
    TickedBoxes { example: String },
    SasZeros { example: String, first: Location },
    // The rest only keep a column out of presets.
    SparseLevels(usize),
    NamedLikeIdentifier,
    NumbersForRows,
    NumbersForGroups,
    TimesOfVisits,
    // Weights, beside those that are in use.
    OtherWeights,
}

/// What makes a code doubtful.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    BesideBlanks,
    BesideOneLevel,
    AmongLevels,
    FarFromOthers { label: Option<String>, rows: usize, low: f64, high: f64 },
}

impl Flaw {
    pub(crate) fn new(column: &str, defect: Defect) -> Self {
        Self { column: column.to_owned(), in_file: None, defect }
    }

    pub(crate) fn is_identifier(&self) -> bool {
        use Defect::{FreeText, Identifier, NamedLikeIdentifier, NumbersForGroups, NumbersForRows};
        matches!(
            self.defect,
            Identifier { .. } | FreeText | NamedLikeIdentifier | NumbersForRows | NumbersForGroups
        )
    }

    /// Whether the column is probably meant as a variable, and waits for the user's decision.
    pub(crate) fn is_ambiguity(&self) -> bool {
        use Defect::{CommaBesidePoints, DoubtfulMark, SasZeros, TickedBoxes};
        !self.suspects().is_empty()
            || matches!(
                self.defect,
                DoubtfulMark { .. }
                    | CommaBesidePoints { .. }
                    | TickedBoxes { .. }
                    | SasZeros { .. }
            )
    }

    /// The texts or codes that may mean missing.
    pub(crate) fn suspects(&self) -> &[String] {
        match &self.defect {
            Defect::StrayText { texts, .. } | Defect::DoubtfulCodes { codes: texts, .. } => texts,
            _ => &[],
        }
    }
}

/// One thing that the user has said about a column.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnSetting {
    Numeric,
    Categorical,
    Missing(Vec<String>),
    Keep(Vec<String>),
    Reference(String),
}

/// A line of a text file or a row of any other, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Location {
    #[display("line {_0}")]
    Line(usize),
    #[display("row {_0}")]
    Row(usize),
}

impl Location {
    pub(crate) fn number(self) -> usize {
        let (Self::Line(number) | Self::Row(number)) = self;
        number
    }
}
