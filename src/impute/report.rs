//! How the imputations were drawn, and how they look.

use serde::Serialize;

use super::distribution::Distribution;
use super::pooling::Pooled;
use crate::notice::ModelLine;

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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiReport {
    #[serde(flatten)]
    pub drawn: ImputationReport,
    /// A line for each imputation model.
    pub model: Vec<ModelLine>,
    pub terms: Vec<MiTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiTerm {
    pub term: String,
    #[serde(flatten)]
    pub pooled: Pooled,
}
