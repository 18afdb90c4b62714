//! Entries of a tape that are defined by the equations which they solve.

use std::sync::Arc;

use super::calibration::CalibrationProblem;
use super::tape::{Fitting, Operation};
use super::{Cholesky, Design, ModelId, Rows, Tape, Var};
use crate::job::Cancelled;

impl Tape {
    /// Records `coefficients` that were found elsewhere, as a model for each of `parts` in turn.
    ///
    /// They solve one equation for each column of `equations`: the total of the column times its
    /// residuals is zero. The residuals hold the coefficients fixed, and `curvature` is minus the
    /// equations' derivative in them, which must be symmetric.
    pub(crate) fn record_root(
        &mut self,
        parts: &[Arc<Design>],
        coefficients: &[f64],
        curvature: Arc<Cholesky>,
        equations: &[(Arc<Design>, Vec<Var>)],
    ) -> Vec<ModelId> {
        let (mut sums, mut width) = (Vec::new(), 0);
        for (design, residuals) in equations {
            sums.extend(residuals.iter().map(|&residual| (design.clone(), residual, width)));
            width += design.width();
        }
        let nothing = Arc::new(Design::Columns(Vec::new()));
        let root = self.push_model(nothing, Fitting::Root { curvature, equations: sums });
        let mut end = 0;
        let part = |design: &Arc<Design>| {
            let start = end;
            end += design.width();
            let coefficients = coefficients[start..end].to_vec();
            self.push_model(design.clone(), Fitting::Part { root, start, width, coefficients })
        };
        parts.iter().map(part).collect()
    }

    /// Positive weights on `kept` that give one, and each of `columns`, the total that `prior` gives it
    /// over its own rows, which hold `kept`. The columns are on those rows, with a scale of about one.
    /// `None` if there are no such weights.
    pub(crate) fn calibrate(
        &mut self,
        prior: Var,
        columns: Vec<Var>,
        kept: &Rows,
    ) -> Result<Option<Var>, Cancelled> {
        assert!(columns.iter().all(|&column| self.rows(column).same(self.rows(prior))));
        let problem = CalibrationProblem {
            masses: &self.masses,
            all: self.rows(prior),
            kept,
            prior: self.values(prior),
            columns: &Vec::from_iter(columns.iter().map(|&column| self.values(column))),
        };
        let Some(fit) = problem.solve(self.job())? else { return Ok(None) };
        let mut weights = fit.design.predict(&fit.multipliers, kept);
        weights.iter_mut().zip(&fit.places).for_each(|(by, &at)| *by = problem.prior[at] / *by);
        let operation = Operation::Calibrated { prior, columns, fit: Box::new(fit) };
        Ok(Some(self.push(kept.clone(), vec![weights], operation)))
    }
}
