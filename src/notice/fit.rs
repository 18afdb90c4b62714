//! Facts about questions, weighting and their models.

#[derive(Clone, Debug, PartialEq)]
pub enum FitNotice {}

#[derive(Clone, Debug, PartialEq)]
pub enum FitReason {
    Unsupported(Unsupported),
    /// A value that the user can choose is too large to compute with.
    OutOfRange(String),
}

/// Too many incomplete rows have no complete row like them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// Which rows, as a sentence with no full stop.
    pub fact: String,
    /// A condition that leaves them out, when one test can.
    pub filter: Option<String>,
}
