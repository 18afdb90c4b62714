//! Rubin's rules, with Barnard and Rubin's degrees of freedom.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::convergence::{mean, variance};
use crate::fit::Z_95;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pooled {
    pub estimate: f64,
    /// The variances within and between the imputations, and of the estimate.
    pub within: f64,
    pub between: f64,
    pub total: f64,
    pub degrees_of_freedom: f64,
    pub missing_information: f64,
    /// How far the estimate would move with another seed.
    pub monte_carlo_error: f64,
}

impl Pooled {
    /// From two or more imputations. `complete_freedom` is that of one analysis, and may be infinite.
    pub fn new(estimates: &[f64], variances: &[f64], complete_freedom: f64) -> Self {
        let count = estimates.len() as f64;
        let (within, between) = (mean(variances), variance(estimates));
        let total = within + (1.0 + 1.0 / count) * between;
        let share = if total > 0.0 { 1.0 - within / total } else { 0.0 };
        let observed = (1.0 - 2.0 / (complete_freedom + 3.0)) * complete_freedom * (1.0 - share);
        let degrees_of_freedom = (share * share / (count - 1.0) + observed.recip()).recip();
        Self {
            estimate: mean(estimates),
            within,
            between,
            total,
            degrees_of_freedom,
            missing_information: share + (1.0 - share) * 2.0 / (degrees_of_freedom + 3.0),
            monte_carlo_error: (between / count).sqrt(),
        }
    }

    /// The standard errors on each side of a 95% interval.
    pub fn multiplier(&self) -> f64 {
        let freedom = self.degrees_of_freedom.max(1.0);
        if freedom > 1e4 {
            return Z_95 + (Z_95.powi(3) + Z_95) / (4.0 * freedom);
        }
        StudentsT::new(0.0, 1.0, freedom).map_or(Z_95, |law| law.inverse_cdf(0.975))
    }
}
