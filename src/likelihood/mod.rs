//! One model of the full law, and what can be done with it: EM, data augmentation, and
//! scoring graphs.
//!
//! In `model`, a `Network` gives each node a `NodeFactor`, its law given its parents; indicators are
//! nodes too. A `NormalModel` is much faster where the mechanism is ignorable and all that is missing
//! is jointly normal. `em` maximises either, `bayes` samples either, and `scoring` ranks graphs.
//! An estimand never enters the model's parameters: it is computed from rows that the model has
//! filled in (`target`), so every method serves every estimand. `trial` stands apart: it is the
//! model of one measurement over visits that trials prescribe.

mod bayes;
mod em;
mod little;
mod matrix;
mod methods;
mod model;
mod scoring;
mod target;
mod trial;

pub(crate) use bayes::{BayesReport, Priors};
pub(crate) use em::EmReport;
pub(crate) use little::LittleTest;
pub(crate) use methods::{ModelDiagnostics, ModelProblem, estimate};
pub(crate) use model::{ModelSettings, TableUse};
pub(crate) use scoring::{GraphFit, Ranking, RatioTest, ScoreScope, Space, stepwise};
pub(crate) use trial::{Jackknife, TrialModel, TrialProblem};
