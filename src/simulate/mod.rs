//! Drawing data from a graph.
//!
//! A [`Simulator`] gives every node an equation. Its seed settles the numbers that the graph's text
//! leaves open; the rows have a seed of their own, so that many samples share one truth.

mod attributes;
mod calibrate;
mod equation;
mod law;
mod model;
mod rows;
mod truth;

pub use model::Simulator;
pub use rows::{MOST_CELLS, SampleSeed, SimulatedData};
pub use truth::{Truth, truth};
