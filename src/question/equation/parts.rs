//! The parts of Σ gate · x (y − μ(x·β)) = 0, for a method that models each of them.

use std::sync::Arc;

use anyhow::Result;

use super::regression::model_columns;
use super::score::{Score, Solution};
use crate::fit::{Cholesky, Design, DesignColumn, Rows};
use crate::question::{Formula, Frame};

impl Score {
    /// μ and its derivative.
    pub(crate) fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        self.equation.mean_and_slope(linear)
    }
}

impl Solution {
    /// For one outcome: β, and the factor of minus the equation's derivative in it.
    pub(crate) fn coefficients_and_curvature(&self, outcome: usize) -> (&[f64], Arc<Cholesky>) {
        let root = self.root(outcome);
        (&root.coefficients, Arc::new(root.curvature.clone()))
    }
}

impl Formula {
    /// The intercept, and then its other columns less their means in `rows`.
    pub(crate) fn centred_columns(&self, frame: &Frame, rows: &Rows) -> Result<Vec<DesignColumn>> {
        let mut columns = model_columns(self, frame)?;
        // Centring keeps years and timestamps from costing digits.
        let sums = Design::Columns(columns.clone()).transposed(frame.masses(), rows, None);
        columns
            .iter_mut()
            .zip(&sums)
            .skip(1)
            .for_each(|(column, sum)| column.shift = sum / sums[0]);
        Ok(columns)
    }
}
