//! Facts about questions, weighting and their models.

use super::Reason;

#[derive(Clone, Debug, PartialEq)]
pub enum FitNotice {
    Aliased(Aliased),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FitReason {
    Unsupported(Unsupported),
    /// A value that the user can choose is too large to compute with.
    OutOfRange(String),
    TinyGroup {
        variable: String,
        level: String,
        outcomes: Vec<String>,
        is_empty: bool,
    },
    NoFiniteSolution {
        family: &'static str,
        outcome: String,
    },
    NoInformation {
        predictors: Vec<String>,
    },
    NumbersOverflow,
    OnceFilledIn(Box<Reason>),
    TermLost {
        term: String,
    },
}

/// Too many incomplete rows have no complete row like them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// Which rows, as a sentence with no full stop.
    pub fact: String,
    /// A condition that leaves them out, when one test can.
    pub filter: Option<String>,
}

/// A column that is left out of a model, since `partners` explain it or, with none, it is constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aliased {
    pub column: String,
    pub partners: Vec<String>,
}
