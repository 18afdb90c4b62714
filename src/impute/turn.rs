//! One variable's turn in a sweep.

use ndarray::Array2;

use super::outcome::OutcomeLaw;
use super::plan::GapModel;
use super::workspace::Workspace;
use crate::fit::random::index_past;
use crate::fit::{Dense, Rows};

/// A coefficient that no observed row bears on is drawn within about two residual deviations.
const LEAST_PENALTY: f64 = 0.25;

/// What one variable's draw is made from.
pub(super) struct Turn<'a> {
    pub workspace: &'a Workspace<'a>,
    pub model: &'a GapModel,
    pub predictors: Vec<usize>,
    /// The rows that it is fitted on, and their cross-products.
    pub rows: &'a Rows,
    pub gram: Array2<f64>,
    /// Every column in the rows that miss the variable.
    pub missing: &'a Dense,
    pub outcome: Option<&'a OutcomeLaw<'a>>,
    /// One for each row of the copy.
    pub uniforms: Vec<f64>,
}

impl<'a> Turn<'a> {
    /// A model that leaves the outcome out is no model of the observed rows, since the outcome may be
    /// why they are observed. It is fitted on all rows as they stand.
    pub(crate) fn new(
        workspace: &'a Workspace,
        model: &'a GapModel,
        is_used: impl Fn(usize) -> bool,
        missing: &'a Dense,
        outcome: Option<&'a OutcomeLaw<'a>>,
    ) -> Self {
        let (rows, gram) = match outcome {
            Some(_) => (&workspace.all, workspace.gram.clone()),
            None => (&model.seen, &workspace.gram - missing.gram()),
        };
        // A level that none of these rows has is taken to be like the others.
        let varies = |column: usize| {
            column == 0 || gram[[column, column]] - gram[[column, 0]].powi(2) / gram[[0, 0]] > 1e-6
        };
        let mut predictors = model.predictors.clone();
        predictors.retain(|&column| is_used(column) && varies(column));
        Self { workspace, model, predictors, rows, gram, missing, outcome, uniforms: Vec::new() }
    }

    pub(crate) fn product(&self, a: usize, b: usize) -> f64 {
        self.gram[[a.max(b), a.min(b)]]
    }

    /// A light ridge for each predictor, and more as the coefficients near the rows in number.
    pub(crate) fn penalty(&self, column: usize) -> f64 {
        let rows = 0.05 + (self.predictors.len() as f64).powi(2) / self.rows.len() as f64;
        if column == 0 { 0.0 } else { LEAST_PENALTY.max(rows * self.workspace.variance(column)) }
    }

    /// One of `offered` for a row, by `weights` times any likelihood of the outcome.
    pub(crate) fn pick(&self, row: usize, offered: &[f64], weights: &mut [f64]) -> f64 {
        if let Some(outcome) = self.outcome {
            outcome.weigh(self.workspace, self.model.input, row, offered, weights);
        }
        offered[index_past(weights, self.uniforms[row] * weights.iter().sum::<f64>())]
    }
}
