//! The graph, its text, and its check against data.

mod binding;
mod comments;
mod dagitty;
mod edits;
mod projection;
pub mod random;
mod text;

use std::path::{Path, PathBuf};

use lacuna::graph::Graph;

pub fn graph(text: &str) -> Graph {
    Graph::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/graphs").join(name)
}

fn edge_labels(graph: &Graph) -> Vec<String> {
    graph.edges().map(|edge| graph.edge_label(edge)).collect()
}
