//! Parts of a study for other programs: the graph, the tables, each row's weight, and imputed data.

mod graph;
mod imputations;
pub(crate) mod tables;
mod weights;

pub(crate) use graph::{GraphFormat, graph, omitted_comments};
pub(crate) use imputations::{save_imputations, script_beside};
pub(crate) use tables::{TABLE_NAMES, save_tables, table, table_path};
pub(crate) use weights::Weights;
