//! Imputation that the graph guides.
//!
//! Where the full law is identified, a variable's indicator is outside its blanket. So given that
//! blanket, the variable has the same law in the rows that miss it as in those that have it. Each
//! partly missing variable is therefore imputed in turn from a model fitted on its observed rows,
//! with the other variables and the indicators in its blanket as predictors. That needs no complete
//! row and no sum over patterns. Under the recorded reading no indicator is in a blanket, which gives
//! ordinary chained equations (van Buuren, Statistical Methods in Medical Research 16, 2007).
//!
//! Every random number is tied to its copy, sweep, variable and row, and values are picked by
//! quantile. So a small change to the data makes a small change to each copy, not a fresh draw.

mod chains;
mod class_effects;
mod classes;
mod distribution;
mod donors;
mod effects;
mod guide;
mod imputer;
mod interactions;
mod kind;
mod linear;
mod outcome;
mod plan;
mod pooling;
mod product;
mod recipe;
mod regression;
mod report;
mod scales;
mod sweep;
mod tables;
mod turn;
mod workspace;

pub(crate) use distribution::Distribution;
pub(crate) use imputer::{Draw, Imputer};
pub(crate) use interactions::interactions_within;
pub(crate) use plan::ImputerSettings;
pub(crate) use pooling::{Pooled, pool};
pub(crate) use report::{ImputationReport, MiReport, MiTerm};
