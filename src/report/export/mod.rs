//! Parts of a study for other programs: the graph, the tables, and each row's weight.

mod graph;
pub(crate) mod tables;
mod weights;

pub(crate) use graph::{GraphFormat, graph};
pub(crate) use tables::{TABLE_NAMES, save_tables, table};
pub(crate) use weights::Weights;
