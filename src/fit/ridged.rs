//! The maximum of a likelihood on stored columns, with a ridge.

use ndarray::Array2;

use super::{Ascent, Cholesky, Concave, Dense, Gram, NewtonStep, Rows};

/// Columns run over all rows, and linear predictors over those that it is fitted on.
pub(crate) trait Likelihood {
    fn rows(&self) -> &Rows;

    fn log_likelihood(&self, linear: &[f64]) -> f64;

    /// The score for `columns`, and the lower triangle of the information.
    fn slope(&self, columns: &[&[f64]], linear: &[f64]) -> (Vec<f64>, Array2<f64>);

    /// By Newton's method from `start`, until a step promises less than `tolerance` in deviance. Each
    /// coefficient has a normal prior around zero with the precision that `ridge` gives for its place.
    fn fit(
        &self,
        columns: &[&[f64]],
        ridge: impl Fn(usize) -> f64,
        mut start: Vec<f64>,
        tolerance: f64,
    ) -> RidgedFit {
        start.resize(columns.len(), 0.0);
        let mut ridged = Ridged { model: self, columns, ridge, tolerance };
        let here = ridged.at(&start);
        let top = Ascent::new(&mut ridged, start, here);
        let (coefficients, point) =
            top.damped_step(&ridged).unwrap_or((top.coefficients, top.point));
        RidgedFit {
            coefficients,
            curvature: top.step.curvature,
            log_likelihood: point.log_likelihood,
        }
    }
}

pub(crate) struct RidgedFit {
    pub coefficients: Vec<f64>,
    pub curvature: Cholesky,
    pub log_likelihood: f64,
}

struct Ridged<'a, Model: ?Sized, Ridge> {
    model: &'a Model,
    columns: &'a [&'a [f64]],
    ridge: Ridge,
    tolerance: f64,
}

struct Height {
    linear: Vec<f64>,
    log_likelihood: f64,
    penalised: f64,
}

impl<Model: Likelihood + ?Sized, Ridge: Fn(usize) -> f64> Concave for Ridged<'_, Model, Ridge> {
    type Point = Height;
    const MOST_STEPS: usize = 40;

    fn at(&self, coefficients: &[f64]) -> Height {
        let linear = Dense::predict_from(self.columns, coefficients, self.model.rows());
        let log_likelihood = self.model.log_likelihood(&linear);
        let penalties =
            coefficients.iter().zip(0..).map(|(it, at)| (self.ridge)(at) * it * it / 2.0);
        Height { linear, log_likelihood, penalised: log_likelihood - penalties.sum::<f64>() }
    }

    fn step(&self, coefficients: &[f64], here: &Height) -> NewtonStep {
        let (mut gradient, mut information) = self.model.slope(self.columns, &here.linear);
        for (place, value) in coefficients.iter().enumerate() {
            information[[place, place]] += (self.ridge)(place);
            gradient[place] -= (self.ridge)(place) * value;
        }
        NewtonStep::new(&gradient, Gram::Dense(information).factor())
    }

    fn is_uphill(&self, here: &Height, there: &Height, _: &NewtonStep) -> bool {
        there.penalised >= here.penalised
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < self.tolerance
    }
}
