//! What is reported of a mechanism: its odds ratios, and the tests of its absent edges.

use itertools::Itertools;
use serde::Serialize;

use crate::fit::Increment;
use crate::fit::thresholds::SIGNIFICANCE;
use crate::notice::{OddsNote, Qualifier, Remark};

/// Odds are odds of being missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct OddsRatio {
    pub indicators: Vec<String>,
    /// A variable, a level such as "sex=f", a cell, or "(together)" for the indicators themselves.
    pub term: String,
    /// Absent when it is infinite or has no rows to fit; `note` then says which.
    pub odds_ratio: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// What is compared, when it is not one unit of a number or a level against the reference.
    pub note: Option<OddsNote>,
    /// The current estimate rests on this term.
    pub in_estimate: bool,
    /// Of the ratio and its ends, which stay exact where the ratio for one unit overflows or rounds to 1.
    #[serde(skip)]
    pub logarithms: Option<[f64; 3]>,
    /// What the ratio is shown for.
    #[serde(skip)]
    pub increment: Increment,
    #[serde(skip)]
    pub step: Step,
    /// The inputs in which the two people differ.
    #[serde(skip)]
    pub variables: Vec<String>,
}

impl OddsRatio {
    /// A row with no value, for a term that no estimate rests on.
    pub(super) fn absent(indicators: Vec<String>, term: String, why: Remark) -> Self {
        let note = OddsNote::new(Qualifier::default(), vec![why]);
        Self { indicators, term, note, ..Self::default() }
    }

    /// With this log odds ratio, and an interval that reaches `margin` to each side of it.
    pub(super) fn valued(self, log_ratio: f64, margin: f64) -> Self {
        let logarithms = [log_ratio, log_ratio - margin, log_ratio + margin];
        let [odds_ratio, low, high] =
            logarithms.map(|log| Some(log.exp()).filter(|ratio| ratio.is_finite()));
        Self { odds_ratio, low, high, logarithms: Some(logarithms), ..self }
    }

    /// How many half-widths of its interval it lies from 1. Above 1, the interval excludes 1.
    pub(crate) fn clarity(&self) -> f64 {
        let clarity = self.logarithms.map(|[centre, _, high]| centre.abs() / (high - centre));
        clarity.filter(|it| !it.is_nan()).unwrap_or(0.0)
    }

    /// Whether it compares the same people as `other`, which is from another copy of the data.
    pub(super) fn is_for_the_same(&self, other: &Self) -> bool {
        (&self.indicators, &self.variables, &self.term)
            == (&other.indicators, &other.variables, &other.term)
    }
}

/// How the two people whom an odds ratio compares differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Step {
    Unit,
    Quartiles,
    #[default]
    Level,
    /// It is a ratio of odds ratios, between the rows with these terms.
    Interaction([String; 2]),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MechanismReport {
    pub odds_ratios: Vec<OddsRatio>,
    pub edge_tests: Vec<EdgeTest>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeTest {
    /// A variable, or the earlier of two indicators; a test between indicators has no direction.
    pub from: String,
    pub to: String,
    pub p: f64,
    /// By Holm's method, over all of the graph's tests.
    pub p_adjusted: f64,
}

impl EdgeTest {
    /// The tests that reject, the strongest first.
    pub(crate) fn rejected(tests: &[Self]) -> impl Iterator<Item = &Self> {
        tests.iter().filter(|test| test.rejects()).sorted_by(|a, b| a.p.total_cmp(&b.p))
    }

    /// The data contradict the absence of this edge.
    pub(crate) fn rejects(&self) -> bool {
        self.p_adjusted < SIGNIFICANCE
    }
}
