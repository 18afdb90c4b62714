//! Weighting and doubly robust estimators: they carry out the routes that `identify` finds.
//!
//! [`Fitted::new`] fits a route's response models. Each method is then a way to average one
//! number over the full population (`average`), which serves means, groups and regressions alike.

mod average;
mod calibration;
mod context;
mod copies;
mod diagnostics;
mod dropout;
mod edge_tests;
mod fit_check;
mod fitted;
mod known_design;
mod mechanism_report;
mod odds_model;
mod odds_table;
mod odds_terms;
mod outcome_basis;

mod pattern_mixture;
mod patterns;
mod pictures;
mod propensities;
mod response;
mod sensitivity;
mod support;

pub use calibration::reproducing;
pub use context::{Context, Memo, Settings};
pub use copies::{Completed, Copies, check_support, describe_on_copies, multiple_imputation};
pub use diagnostics::{Diagnostics, Guarantee, Hazard, Imputation, ModelRole, ModelSummary};

pub use fitted::{Findings, Fitted};
pub use mechanism_report::{EdgeTest, MechanismReport, OddsRatio, Step};
pub use odds_table::describe_mechanism;
pub use pictures::{Balance, Bin, Overlap, Pictures, ResponseCurve};
pub use sensitivity::{Bound, Departure, bounds};
