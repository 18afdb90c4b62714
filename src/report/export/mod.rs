//! Parts of a study for other programs: the graph, the tables, and each row's weight.

mod graph;
mod tables;
mod weights;

pub use graph::{GraphFormat, graph};
pub use tables::{CsvTable, TABLE_NAMES, save_tables, table, tables};
pub use weights::Weights;
