//! The ordinary analysis of the question's visit, once each gap in it holds its conditional mean.
//!
//! That mean is linear in what the row has, so the analysis needs only the sums.

use super::reml::Reml;
use super::sums::{Pattern, Sums};
use crate::choice::AfterDropout;
use crate::fit::{Cholesky, add_scaled};
use crate::likelihood::matrix::square;

pub(super) struct Completion<'a> {
    sums: &'a Sums,
    fit: &'a Reml,
    target: usize,
    gram: Cholesky,
}

impl<'a> Completion<'a> {
    pub(crate) fn new(sums: &'a Sums, fit: &'a Reml, target: usize) -> Self {
        Self { sums, fit, target, gram: sums.gram() }
    }

    /// The factor of the predictors' cross-products.
    pub(crate) fn into_gram(self) -> Cholesky {
        self.gram
    }

    /// With no assumption, every gap is missing at random, and these are the model's own coefficients.
    pub(crate) fn coefficients(&self, assumed: Option<AfterDropout>) -> Vec<f64> {
        let Self { sums, fit, target, .. } = *self;
        let mut coefficients = fit.coefficients(sums, target).to_vec();
        add_scaled(&mut coefficients, sums.centres[target], &sums.constant);
        let Some(assumed) = assumed else { return coefficients };
        let mut totals = vec![0.0; sums.width];
        for pattern in sums.patterns.iter().filter(|it| it.seen.last() < Some(&target)) {
            let departure = self.departure(pattern, assumed);
            for (j, total) in totals.iter_mut().enumerate() {
                let parts = sums.changes.clone().zip(&departure);
                *total += parts.map(|(change, by)| by * pattern.at(j, change)).sum::<f64>();
            }
        }
        add_scaled(&mut coefficients, 1.0, &self.gram.solve(&totals));
        coefficients
    }

    /// For people who left before the question's visit: the coefficients that turn the change in their
    /// predictors, from their own arm to the reference, into their distance from the mean under MAR.
    fn departure(&self, pattern: &Pattern, assumed: AfterDropout) -> Vec<f64> {
        let Self { sums, fit, target, .. } = *self;
        let mut departure = fit.coefficients(sums, target).to_vec();
        let Some(&last) = pattern.seen.last() else { return departure };
        match assumed {
            AfterDropout::Jump => {}
            AfterDropout::Increments => {
                add_scaled(&mut departure, -1.0, fit.coefficients(sums, last))
            }
            // Gaps before the last visit stay missing at random, so they count as visits in their own arm.
            AfterDropout::Copy => {
                let earlier = Cholesky::new(square(last + 1, |a, b| fit.covariance(a, b)));
                let ties = Vec::from_iter((0..=last).map(|visit| fit.covariance(visit, target)));
                for (visit, slope) in earlier.solve(&ties).into_iter().enumerate() {
                    add_scaled(&mut departure, -slope, fit.coefficients(sums, visit));
                }
            }
        }
        departure
    }
}
