//! The priors behind the chains' draws.

use ndarray::Array2;

use crate::fit::Cholesky;

/// Added to each standardised residual sum of squares, which keeps a variance above zero.
const PRIOR_SQUARES: f64 = 1e-4;
/// The prior precision, in residual deviations, of a coefficient that no observed value bears
/// on, such as that of a level in which the variable is always missing. It would drift for ever.
const UNINFORMED_PRECISION: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Priors;

impl Priors {
    /// Of a logistic model's coefficients, which are normal around zero.
    pub(crate) const SLOPE_DEVIATION: f64 = 2.5;
    pub(crate) const INTERCEPT_DEVIATION: f64 = 10.0;
    /// For the log odds of a pattern in one cell, under `icin`.
    pub(crate) const CELL_DEVIATION: f64 = 5.0;
}

/// Adds the priors of a normal model to the cross-products of its `width` predictors and then its
/// outcomes. Returns their factor, and how many coefficients the data alone settle.
pub(crate) fn normal_posterior(
    mut products: Array2<f64>,
    width: usize,
    uninformed: &[usize],
) -> (Cholesky, f64) {
    (width..products.nrows()).for_each(|place| products[(place, place)] += PRIOR_SQUARES);
    uninformed.iter().for_each(|&place| products[(place, place)] += UNINFORMED_PRECISION);
    let root = Cholesky::new(products);
    let rank = (0..width).filter(|it| root.is_kept(*it) && !uninformed.contains(it)).count();
    (root, rank as f64)
}
