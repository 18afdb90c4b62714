//! Weighting and doubly robust estimators: they carry out the routes that `identify` finds.
//!
//! [`Fitted::new`] fits a route's response models. Each method is then a way to average one
//! number over the full population (`average`), which serves means, groups and regressions alike.

mod average;
mod calibration;
mod candidates;
mod context;
mod copies;
mod diagnostics;
mod dropout;
mod edge_tests;
mod effect_checks;
mod fit_check;
mod fitted;
mod known_design;
mod mechanism_report;
mod odds_model;
mod odds_table;
mod odds_terms;
mod outcome_basis;
mod overlap;

mod pattern_mixture;
mod pattern_plan;
mod pattern_weights;
mod patterns;
mod pictures;
mod pieces;
mod propensities;
mod response;
mod robust;
mod self_censoring;
mod sensitivity;
mod support;
mod weighing;

pub(crate) use calibration::reproducing;
pub(crate) use candidates::{Candidate, Candidates};
pub(crate) use context::{Context, Memo, Settings};
pub(crate) use copies::{
    Completed, Copies, check_support, describe_on_copies, multiple_imputation,
};
pub(crate) use diagnostics::{Diagnostics, Guarantee, Imputation, ModelRole, ModelSummary};
pub(crate) use effect_checks::{EffectChecks, Imbalanced};

pub(crate) use fitted::{Findings, Fitted};
pub(crate) use mechanism_report::{EdgeTest, MechanismReport, OddsRatio, Step};
pub(crate) use odds_table::describe_mechanism;
pub(crate) use pictures::{Balance, Bin, Overlap, Pictures, ResponseCurve};
pub(crate) use self_censoring::{Gamma, InvertedInterval, SelfCensoring, instrument_bounds};
pub(crate) use sensitivity::{Departure, bounds};
pub(crate) use weighing::{MultiplyRobust, PatternWeighting, Weighing};
