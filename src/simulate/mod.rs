//! Drawing data from a graph.
//!
//! A [`Simulator`] gives every node an equation. Its seed settles the numbers that the graph's text
//! leaves open; the rows have a seed of their own, so that many samples share one truth.

mod attributes;
mod calibrate;
mod equation;
mod law;
mod model;
pub(crate) mod rows;
mod truth;

pub(crate) use model::Simulator;
pub(crate) use rows::SampleSeed;
pub(crate) use truth::{Truth, truth};
