//! Verdicts, their evidence, and the proof that each route recovers the truth.

mod adjustment;
mod confounded;
mod coverage;
mod effects;
mod exact;
mod explanations;
mod full_law;
mod further;
mod known;
mod law;
mod previews;
mod questions;
mod sampled;
mod worlds;
mod written;

use lacuna::identify::{Answer, Identification, Query, identify};

use crate::it::graph::graph;

fn judged(text: &str) -> Identification {
    identify(&graph(text), None, None)
}

fn asked(text: &str, outcome: &str, given: &[&str]) -> Answer {
    identify(&graph(text), Some(&Query::new(&[outcome], given)), None).estimand.unwrap()
}
