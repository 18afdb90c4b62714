//! How the imputations were drawn, and how they look.

use serde::Serialize;

use super::{Distribution, Pooled};
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImputationReport {
    pub imputations: usize,
    pub matching: bool,
    /// Sweeps over the variables after a fresh start.
    pub iterations: usize,
    /// Sweeps between two copies from one chain; absent when every copy has a start of its own.
    pub spacing: Option<usize>,
    /// What is left between those two copies, for the variable that has most.
    pub correlation: f64,
    pub distributions: Vec<Distribution>,
}

impl ImputationReport {
    pub fn sentence(&self) -> String {
        let sweeps = |count: usize| text::counted(count as f64, "sweep");
        let drawn = match self.spacing {
            Some(1) => format!(
                "Four chains ran for {}, and then gave a copy with each further one",
                sweeps(self.iterations)
            ),
            Some(spacing) => format!(
                "Four chains ran for {}, and then gave a copy every {}",
                sweeps(self.iterations),
                sweeps(spacing)
            ),
            None => format!("Each copy had a chain of its own, of {}", sweeps(self.iterations)),
        };
        let how = if self.matching {
            "is a donor's own, by predictive mean matching"
        } else {
            "is one that was observed"
        };
        format!("{drawn}. Every imputed value {how}.")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiReport {
    #[serde(flatten)]
    pub drawn: ImputationReport,
    /// A line for each imputation model.
    pub model: Vec<String>,
    pub terms: Vec<MiTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiTerm {
    pub term: String,
    #[serde(flatten)]
    pub pooled: Pooled,
}
