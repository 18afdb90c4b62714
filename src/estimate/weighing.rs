//! What `mr` and the weighting of patterns report, since each has weights of its own.

use serde::Serialize;

use super::candidates::Candidate;
use crate::fit::thresholds::{DOMINANT_WEIGHT, LARGE_WEIGHT};
use crate::fit::{Form, Rows};
use crate::notice::AddedTerm;
use crate::question::Frame;

/// How uneven some weights are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Weighing {
    pub complete_rows: f64,
    pub largest_weight: f64,
    /// Kish's effective sample size.
    pub effective_rows: f64,
}

impl Weighing {
    pub(super) fn new(frame: &Frame, rows: &Rows, weights: &[f64]) -> Self {
        Self {
            complete_rows: frame.masses().count_of(rows),
            largest_weight: weights.iter().copied().fold(0.0, f64::max),
            effective_rows: frame.masses().effective_count(rows, weights),
        }
    }

    /// Whether one row stands for so many that an interval is in doubt.
    pub(super) fn is_dominated(&self, frame: &Frame) -> bool {
        self.largest_weight > LARGE_WEIGHT.max(DOMINANT_WEIGHT * frame.people())
    }
}

/// The candidates that `mr` was calibrated on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MultiplyRobust {
    pub response_models: Vec<Candidate>,
    pub outcome_models: Vec<Candidate>,
    /// There was more than one visit, so a model must be right at each.
    pub is_sequential: bool,
    #[serde(flatten)]
    pub weights: Weighing,
}

/// How `ipw` and `aipw` were found, where that was not in the completed copies.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PatternWeighting {
    /// The variables with gaps that a complete row has.
    pub needs: Vec<String>,
    pub patterns: Vec<PatternModel>,
    #[serde(flatten)]
    pub weights: Weighing,
}

/// The model for the chance of missing exactly some variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PatternModel {
    pub missing: Vec<String>,
    pub rows: f64,
    pub inputs: Vec<String>,
    pub basis: Form,
    pub added: Vec<AddedTerm>,
}
