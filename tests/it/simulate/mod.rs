//! Simulated data against closed forms, and the methods against simulated data.

mod command;
mod model;
mod repeated;
mod truth;

use lacuna::data::{Table, Values};
use lacuna::job::Job;
use lacuna::simulate::{SampleSeed, Simulator, rows::SimulatedData};

fn model(text: &str) -> Simulator {
    Simulator::new(&text.parse().unwrap(), 1).unwrap()
}

fn sample(model: &Simulator, rows: usize) -> SimulatedData {
    model.sample(rows, SampleSeed::first(1), &Job::default()).unwrap()
}

fn numbers(table: &Table, name: &str) -> Vec<f64> {
    match &table.find(name).unwrap().values {
        Values::Numeric(values) => values.to_vec(),
        Values::Categorical { .. } => panic!("{name} is not numeric"),
    }
}

fn expit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
