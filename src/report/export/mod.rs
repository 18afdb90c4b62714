//! Parts of a study for other programs: the graph, the tables, and each row's weight.

mod graph;
mod tables;
mod weights;

use std::path::Path;

use anyhow::Result;
pub use graph::{GraphFormat, graph};
pub use tables::{CsvTable, TABLE_NAMES, save_tables, table, tables};
pub use weights::Weights;

use crate::files;
use crate::study::Study;

pub(super) fn ensure_not_data(study: &Study, output: &Path) -> Result<()> {
    files::ensure_not_input(output, study.data.iter().filter_map(|data| data.path()))
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
