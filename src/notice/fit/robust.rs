//! Why `mr` gives no estimate.

use super::models::ModelSubject;

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum RobustReason {
    /// What is missing depends on the unrecorded values of these variables, or on hidden causes.
    NotAtRandom(Vec<String>),
    KnownChances,
    /// Its equation is not linear in the outcome.
    OtherQuestion,
    NoCandidates,
    /// A candidate names a `variable` that is not known in the rows with these `missing`.
    UnknownInput { candidate: String, variable: String, missing: Vec<String> },
    /// A candidate's left side is none of those `expected`.
    UnknownTarget { candidate: String, expected: Vec<String> },
    NotConverged(ModelSubject),
    /// The rows that have the `missing` variables must reproduce so many `totals`.
    TooFewRows { missing: Vec<String>, totals: usize, rows: f64 },
    /// Of the rows that have these variables.
    NoPositiveWeights(Vec<String>),
}
