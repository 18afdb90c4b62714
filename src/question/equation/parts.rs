//! The parts of Σ gate · x (y − μ(x·β)) = 0, for a method that models each of them.

use std::sync::Arc;

use super::score::{Score, Solution};
use crate::fit::Cholesky;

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
