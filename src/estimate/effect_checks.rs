//! What a causal effect reports of its models and weights.

use serde::Serialize;

use super::weighing::Weighing;
use crate::question::EffectModels;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EffectChecks {
    #[serde(flatten)]
    pub models: EffectModels,
    pub arms: Vec<ArmWeights>,
    pub balance: Vec<Imbalanced>,
    /// The models that predict what is missing can be right, and so stand in for the response models.
    #[serde(skip)]
    pub predicts_gaps: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ArmWeights {
    pub arm: String,
    /// Of being in this arm: among everybody, or among its own rows if the treatment varies over visits.
    pub least_chance: f64,
    pub greatest_chance: f64,
    /// Those for treatment times those for response.
    #[serde(flatten)]
    pub weights: Weighing,
}

/// The widest gap between the arms in one column of a confounder, in its standard deviations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Imbalanced {
    pub treatment: String,
    pub term: String,
    /// Without the treatment weights, and with them.
    pub before: f64,
    pub after: f64,
}
