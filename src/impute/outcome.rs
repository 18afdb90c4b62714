//! The model of a regression's outcome, by whose likelihood its predictors are drawn (Bartlett,
//! Seaman, White and Carpenter, Statistical Methods in Medical Research 24, 2015).
//!
//! With an interaction or a logistic link, no linear model of a predictor given the outcome agrees
//! with the regression, and imputing from one pulls the coefficient towards zero.

use super::linear::Linear;
use super::plan::Model;
use super::workspace::{Turn, Workspace};
use crate::fit::random::Stream;
use crate::fit::{Dense, Gram, dot, expit};

/// A normal prior with deviation 2.5 on each log odds ratio keeps a separated fit finite.
const PRIOR_PRECISION: f64 = 0.16;
const MOST_ITERATIONS: usize = 25;
/// A Newton decrement this small is lost in the draw that follows.
const CONVERGED: f64 = 0.01;

pub(super) struct Outcome {
    pub input: usize,
    own: usize,
    predictors: Vec<usize>,
    coefficients: Vec<f64>,
    /// Of a normal outcome.
    variance: Option<f64>,
}

impl Outcome {
    fn new(model: &Model, fitted: &[f64], error: &[f64], variance: Option<f64>) -> Self {
        let coefficients = fitted.iter().zip(error).map(|(fitted, error)| fitted + error).collect();
        Self {
            input: model.input,
            own: model.own[0],
            predictors: model.predictors.clone(),
            coefficients,
            variance,
        }
    }

    pub fn normal(turn: &Turn, stream: &mut Stream) -> Self {
        let fit = Linear::fit(turn, stream);
        Self::new(turn.model, &fit.fitted, &fit.error, Some(fit.drawn_variance))
    }

    /// A draw from the normal approximation to the posterior, and its mode for the next fit to start from.
    pub fn logistic(
        workspace: &Workspace,
        model: &Model,
        mut mode: Vec<f64>,
        stream: &mut Stream,
    ) -> (Self, Vec<f64>) {
        let (columns, rows) = (workspace.slices(model.predictors.iter().copied()), &model.seen);
        let outcomes = &*workspace.columns[model.own[0]];
        mode.resize(columns.len(), 0.0);
        let mut iterations = 0;
        let curvature = loop {
            let chances: Vec<f64> =
                Dense::predict_from(&columns, &mode, rows).into_iter().map(expit).collect();
            let variances: Vec<f64> =
                chances.iter().map(|chance| chance * (1.0 - chance)).collect();
            let mut residuals = vec![0.0; outcomes.len()];
            rows.indices()
                .zip(&chances)
                .for_each(|(row, chance)| residuals[row] = outcomes[row] - chance);
            let mut information = Dense::gram_of(&columns, rows, Some(&variances));
            let mut gradient: Vec<f64> =
                columns.iter().map(|column| dot(column, &residuals)).collect();
            for place in 1..columns.len() {
                let precision = PRIOR_PRECISION
                    * (4.0 * workspace.variance(model.predictors[place])).clamp(0.25, 1.0);
                information[[place, place]] += precision;
                gradient[place] -= precision * mode[place];
            }
            let curvature = Gram::Dense(information).factor();
            let step = curvature.solve(&gradient);
            mode.iter_mut().zip(&step).for_each(|(value, by)| *value += by);
            iterations += 1;
            if dot(&step, &gradient) < CONVERGED || iterations == MOST_ITERATIONS {
                break curvature;
            }
        };
        (Self::new(model, &mode, &curvature.backward(stream.normals(mode.len())), None), mode)
    }

    /// Whether `model` is this outcome's own, and its gaps are drawn by [`Outcome::draw`].
    pub fn draws(&self, model: &Model) -> bool {
        model.input == self.input && self.variance.is_none()
    }

    pub fn draw(&self, turn: &Turn) -> Vec<f64> {
        let log_odds = turn.missing.predict(&self.predictors, &self.coefficients);
        let draw = |(row, log_odds): (usize, f64)| f64::from(turn.uniforms[row] > expit(-log_odds));
        turn.model.missing.indices().zip(log_odds).map(draw).collect()
    }

    /// Multiplies each of `weights` by the likelihood of a row's outcome, were the turn's variable the
    /// matching one of `offered`.
    pub fn weigh(&self, turn: &Turn, row: usize, offered: &[f64], weights: &mut [f64]) {
        let (workspace, input) = (turn.workspace, turn.model.input);
        let (mut fixed, mut predictions) = (0.0, vec![0.0; offered.len()]);
        for (&column, &coefficient) in self.predictors.iter().zip(&self.coefficients) {
            let product = &workspace.plan.products[column];
            let Some((_, own)) = product.iter().find(|(of, _)| *of == input) else {
                fixed += coefficient * workspace.columns[column][row];
                continue;
            };
            let others = product.iter().filter(|(of, _)| *of != input);
            let slope = coefficient
                * others
                    .map(|(of, feature)| feature.at(workspace.cells[*of][row]))
                    .product::<f64>();
            predictions
                .iter_mut()
                .zip(offered)
                .for_each(|(sum, &cell)| *sum += slope * own.at(cell));
        }
        let outcome = workspace.columns[self.own][row];
        let Some(variance) = self.variance else {
            let sign = 2.0 * outcome - 1.0;
            let likelihoods =
                predictions.iter().map(|own| expit(sign * (fixed + own)).max(f64::MIN_POSITIVE));
            return weights
                .iter_mut()
                .zip(likelihoods)
                .for_each(|(weight, likelihood)| *weight *= likelihood);
        };
        let misfit = |own: &f64| (outcome - fixed - own).powi(2) / (2.0 * variance);
        let possible = predictions.iter().zip(&*weights).filter(|(_, weight)| **weight > 0.0);
        let least = possible.map(|(own, _)| misfit(own)).fold(f64::INFINITY, f64::min);
        weights
            .iter_mut()
            .zip(&predictions)
            .for_each(|(weight, own)| *weight *= (least - misfit(own)).min(0.0).exp());
    }
}
