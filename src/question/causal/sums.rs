//! What the estimator takes from the rows, and what it gives back for each.

use crate::fit::Rows;

/// The vectors have a place for each row of the frame.
pub(in super::super) struct Sums {
    /// Those that the equations read.
    pub rows: Rows,
    pub weights: Vec<f64>,
    /// The weight times the outcome.
    pub outcomes: Vec<f64>,
}

/// An estimate, and for each row of the frame its derivatives, per unit of mass.
#[derive(Debug)]
pub(in super::super) struct Quantity {
    pub value: f64,
    pub by_weight: Vec<f64>,
    pub by_outcome: Vec<f64>,
    /// In the row's weight in the treatment models, which `by_weight` leaves out.
    pub by_assignment: Vec<f64>,
}

pub(super) fn gathered(rows: &Rows, value: impl Fn(usize) -> f64) -> Vec<f64> {
    rows.indices().map(value).collect()
}

/// From one value for each of `rows` to one for each of the frame's `length`, with zero elsewhere.
pub(super) fn scattered(length: usize, rows: &Rows, values: Vec<f64>) -> Vec<f64> {
    if rows.len() == length {
        return values;
    }
    let mut all = vec![0.0; length];
    rows.indices().zip(values).for_each(|(row, value)| all[row] = value);
    all
}
