//! Bases, solvers and the sandwich. Knows nothing of graphs or estimands.
//!
//! A [`Design`] describes a model's columns and evaluates them a block of rows at a time, so
//! no rows-by-parameters matrix ever exists. Estimators are written forwards on a [`Tape`],
//! which finds each row's influence, and so the stacked sandwich, in one backward sweep.

mod basis;
mod block;
mod design;
mod factor;
mod firth;
mod inference;
mod input;
mod kernels;
mod odds;
mod rows;
mod shape;
mod sweep;
mod tape;

pub use basis::{Basis, Form, additive_columns, cell_design, repeated_columns};
pub use block::Block;
pub use design::{Design, DesignColumn, Feature};
pub use factor::{Factor, Gram, dot};
pub use inference::{Z_95, chi_squared_p, expit, holm, normal_p};
pub use input::{Input, Levels};
pub use kernels::bent;
pub use odds::{FitError, Loss, OddsFit, Separation};
pub use rows::{Masses, Rows};
pub use shape::{Screen, Shape};
pub use sweep::{Seed, left_out_factor};
pub use tape::{Fit, Mark, Projection, Side, Tape, Var};
