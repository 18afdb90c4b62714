//! Why a causal effect has no estimate.

use super::models::Unsaturable;

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum EffectReason {
    /// Neither the user nor a graph has named them.
    NoConfounders,
    ManyValues { treatment: String, is_among_several: bool },
    /// Two visits' treatments do not have the same levels.
    OtherLevels(String, String),
    /// So few have this level at every visit.
    RareHistory { level: String, people: f64 },
    /// The model of this variable.
    Unsaturable(String, Unsaturable),
    TooFewRows { coefficients: usize, rows: f64 },
    /// The model of this treatment.
    NotConverged(String),
    /// Only full tables can predict what rows that lack these would add to the estimate.
    NeedsTables(Vec<String>),
    NoLikelihood,
    /// This variable is not the outcome.
    CannotShift(String),
}
