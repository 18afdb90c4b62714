//! Bases, solvers and the sandwich. Knows nothing of graphs or estimands.
//!
//! A [`Design`] describes a model's columns and evaluates them a block of rows at a time, so
//! no rows-by-parameters matrix ever exists. Estimators are written forwards on a [`Tape`],
//! which finds each row's influence, and so the stacked sandwich, in one backward sweep.

mod basis;
mod block;
mod cholesky;
mod dense;
mod design;
mod firth;
mod inference;
mod input;
mod kernels;
mod logistic;
mod newton;
mod odds;
pub mod random;
mod rows;
mod sampling;
mod shape;
mod spread;
mod sweep;
mod tape;
pub mod thresholds;
mod vectors;

pub use basis::{Basis, Form, additive_columns, cell_design, repeated_columns};
pub use block::RowBlock;
pub use cholesky::{Cholesky, Gram};
pub use dense::Dense;
pub use design::{Design, DesignColumn, Feature, Levels};
pub use inference::{Z_95, chi_squared_p, expit, holm, mean, normal_p, variance};
pub use input::Input;
pub use kernels::bent;
pub use logistic::{Logistic, LogisticFit};
pub use newton::{Ascent, Concave, Derivatives, NewtonStep};
pub use odds::{FitError, Loss, OddsFit, Separation};
pub use rows::{Masses, Rows};
pub use sampling::Sampling;
pub use shape::{Screen, Shape};
pub use spread::{Spread, student_95};
pub use sweep::{Seed, left_out_factor};
pub use tape::{Checkpoint, ModelId, Projection, Side, Tape, Var};
pub use vectors::{add_outer, add_scaled, dot, largest_size};
