//! Bases, solvers and the sandwich. Knows nothing of graphs or estimands.
//!
//! A [`Design`] describes a model's columns and evaluates them a block of rows at a time, so
//! no rows-by-parameters matrix ever exists. Estimators are written forwards on a [`Tape`],
//! which finds each row's influence, and so the stacked sandwich, in one backward sweep.

mod basis;
mod block;
mod boosting;
mod calibration;
mod cholesky;
mod computed;
mod counts;
mod dense;
mod design;
mod distribution;
pub(crate) mod elementary;
mod false_position;
mod firth;
mod folds;
mod hermite;
mod implicit;
mod increment;
mod inference;
mod input;
pub(crate) mod kernels;
mod logistic;
mod newton;
mod odds;
mod outer;
mod pattern_chances;
mod picks;
pub(crate) mod random;
mod ridged;
mod rows;
mod sampling;
mod shape;
mod shortcut;
mod spread;
mod sweep;
mod tape;
pub(crate) mod thresholds;
mod trees;
mod units;
mod vectors;

pub(crate) use basis::{Basis, Form, additive_columns, cell_design, repeated_columns};
pub(crate) use block::{RowBlock, stacked_gram};
pub(crate) use boosting::{Boosting, Forest};
pub(crate) use cholesky::{Cholesky, Gram};
pub(crate) use computed::{Computed, Function};
pub(crate) use counts::{Counts, RiskSets};
pub(crate) use dense::Dense;
pub(crate) use design::{Design, DesignColumn, Feature, Levels};
pub(crate) use distribution::Distribution;
pub(crate) use false_position::false_position;
pub(crate) use folds::Folds;
pub(crate) use hermite::gauss_hermite;
pub(crate) use increment::Increment;
pub(crate) use inference::{
    Z_95, chi_squared_p, expit, fisher_p, holm, mean, normal_p, quantile, variance,
};
pub(crate) use input::{Input, few_values};
pub(crate) use logistic::Logistic;
pub(crate) use newton::{Ascent, Concave, Derivatives, NewtonStep};
pub(crate) use odds::{Loss, OddsFit};
pub(crate) use outer::OuterSum;
pub(crate) use pattern_chances::PatternChances;
pub(crate) use ridged::Likelihood;
pub(crate) use rows::{Masses, Rows};
pub(crate) use sampling::Sampling;
pub(crate) use shape::{Screen, Shape};
pub(crate) use spread::{Imbalance, Spread, student_95};
pub(crate) use sweep::{Influence, Seed, left_out_factor};
pub(crate) use tape::{Checkpoint, ModelId, Projection, Side, Tape, Var};
pub(crate) use units::Units;
pub(crate) use vectors::{add_outer, add_scaled, dot, extremes, largest_size};
