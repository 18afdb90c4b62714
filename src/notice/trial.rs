//! Facts about the analyses of a trial, and about the method that a sensitivity analysis follows.

use crate::choice::Method;

/// Why there is no MMRM, no reference-based estimate, or no departure by some method.
#[derive(Clone, Debug, PartialEq)]
pub enum TrialReason {
    /// The question is neither a linear regression nor a comparison of a number's means.
    OtherQuestion,
    /// The graph has no other visit of this outcome.
    NoVisits(String),
    /// These predictors, or tests of the subgroup, have gaps.
    GapsInPredictors(Vec<String>),
    /// What the question computes from its outcome has no value in some row of this visit.
    NoValueAt(String),
    /// A predictor is computed from these arms and from another column.
    ArmInAnExpression(String),
    /// The graph lets a missing value bear on what is missing.
    NotAtRandom,
    /// The graph has these bear on the visits and on who misses them, and the model lacks them.
    LeavesOutCauses(Vec<String>),
    /// MMRM's error is for independent people of equal weight.
    UnequalSampling,
    /// The jackknife draws no distinction between these strata.
    Strata(String),
    /// Counts are fractions, or too many to be left out one by one.
    NoWholePeople,
    TooLarge {
        visits: usize,
        coefficients: usize,
    },
    NoInformation {
        visit: String,
        term: String,
    },
    NoCovariance,
    NoJackknife,
    /// No predictor is a category.
    NoArms,
    /// The column that looks like the arms, and its levels.
    NoReference {
        arm: String,
        levels: Vec<String>,
    },
    /// Each of these predictors has a reference level named.
    SeveralReferences(Vec<String>),
    /// Nobody in the population has the level that was named.
    EmptyReference {
        arm: String,
        level: String,
    },
    /// It would take those who left to be missing at random, and another assumption is set.
    AssumesOtherwise,
    CannotDepart(Vec<Method>),
    CannotTilt(Method),
}
