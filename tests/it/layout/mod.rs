//! Places, folds and routes, apart from the screen that shows them.

mod figure;
mod places;

use lacuna::graph::{Edge, Graph};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::graph::random::all_cells;

pub const TEN: &str = include_str!("../../fixtures/graphs/ten.dag");

#[rustfmt::skip]
const NAMES: [&str; 20] = [
    "age", "sex", "bmi", "income", "smoking", "education", "depression", "bp", "chol", "exercise",
    "clinic", "diet", "alcohol", "glucose", "x", "region", "creatinine", "parity", "arm", "pain",
];

/// A graph with names as people give them, of 4 to 16 nodes and up to 22 edges. Every third has the most of both.
pub fn random_graph(seed: u64) -> Graph {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let is_full = seed.is_multiple_of(3);
    let nodes: usize = if is_full { 16 } else { rng.random_range(4..=16) };
    let edges = if is_full { 22 } else { rng.random_range(nodes - 1..=22.min(2 * nodes)) };
    let partial = rng.random_range(1..=nodes * 2 / 5);
    let latents = usize::from(nodes > 5 && rng.random_bool(0.3));
    let mut graph = Graph::default();
    for (place, name) in NAMES.sample(rng, nodes - partial - latents).enumerate() {
        graph.add_variable(name, place < partial).unwrap();
    }
    if latents > 0 {
        graph.add_latent("U").unwrap();
    }
    let mut cells: Vec<Edge> = all_cells(&graph);
    cells.retain(|edge| *edge == Edge::directed(edge.from, edge.to) || rng.random_bool(0.08));
    cells.shuffle(rng);
    for edge in cells {
        if graph.edges().count() < edges {
            // An illegal edge is simply left out.
            let _ = graph.add_edge(edge);
        }
    }
    graph
}
