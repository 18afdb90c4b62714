//! The model of a regression's outcome, by whose likelihood its predictors are drawn (Bartlett,
//! Seaman, White and Carpenter, Statistical Methods in Medical Research 24, 2015).
//!
//! With an interaction or a logistic link, no linear model of a predictor given the outcome agrees
//! with the regression, and imputing from one pulls the coefficient towards zero.

use super::class_effects::class_effects;
use super::plan::{GapModel, ModelPlan};
use super::workspace::Workspace;
use crate::fit::random::Stream;
use crate::fit::{Dense, Logistic, Masses, expit};

/// A normal prior with deviation 2.5 on each log odds ratio keeps a separated fit finite.
const PRIOR_PRECISION: f64 = 0.16;
/// What is left after a Newton step this short is lost in the draw that follows.
const CONVERGED: f64 = 1.0;

pub(super) struct OutcomeLaw {
    pub input: usize,
    own: usize,
    predictors: Vec<usize>,
    coefficients: Vec<f64>,
    /// For each cluster, if there are any.
    effects: Vec<f64>,
    /// Of a normal outcome.
    variance: Option<f64>,
}

impl OutcomeLaw {
    pub(crate) fn new(
        model: &GapModel,
        fitted: &[f64],
        error: &[f64],
        effects: Vec<f64>,
        variance: Option<f64>,
    ) -> Self {
        let coefficients = fitted.iter().zip(error).map(|(fitted, error)| fitted + error).collect();
        let (input, own, predictors) = (model.input, model.own[0], model.predictors.clone());
        Self { input, own, predictors, coefficients, effects, variance }
    }

    /// A draw from the normal approximation to the posterior. Its mode is left for the next fit to start from.
    pub(crate) fn logistic(
        workspace: &mut Workspace,
        model: &GapModel,
        stream: &mut Stream,
    ) -> Self {
        let start = std::mem::take(&mut workspace.log_odds);
        let columns = workspace.slices(model.predictors.iter().copied());
        let logistic = Logistic {
            outcomes: &workspace.columns[model.own[0]],
            rows: &model.seen,
            masses: &Masses::default(),
        };
        // A rare level or a product varies little, and gets a wider prior.
        let ridge = |place: usize| {
            f64::from(place > 0)
                * PRIOR_PRECISION
                * (4.0 * workspace.variance(model.predictors[place])).clamp(0.25, 1.0)
        };
        let fit = logistic.fit(&columns, ridge, start, CONVERGED);
        let mut error = stream.normals(columns.len());
        fit.curvature.solve_upper(&mut error);
        let effects = workspace.plan.units.as_ref().map_or_else(Vec::new, |units| {
            let log_odds = Dense::predict_from(&columns, &fit.coefficients, &model.seen);
            let fitted = model.seen.indices().zip(log_odds).map(|(row, log_odds)| {
                (row, logistic.outcomes[row] as usize, vec![expit(-log_odds), expit(log_odds)])
            });
            class_effects(units, 2, fitted, stream).iter().map(|both| both[1] - both[0]).collect()
        });
        workspace.log_odds = fit.coefficients;
        Self::new(model, &workspace.log_odds, &error, effects, None)
    }

    /// Whether `model` is this outcome's own, and its gaps are drawn by [`OutcomeLaw::draw`].
    pub(crate) fn draws(&self, model: &GapModel) -> bool {
        model.input == self.input && self.variance.is_none()
    }

    pub(crate) fn draw(
        &self,
        plan: &ModelPlan,
        model: &GapModel,
        missing: &Dense,
        uniforms: &[f64],
    ) -> Vec<f64> {
        let mut log_odds = missing.predict(&self.predictors, &self.coefficients);
        plan.add_effects(&self.effects, &model.missing, &mut log_odds);
        let draw = |(row, log_odds): (usize, f64)| f64::from(uniforms[row] > expit(-log_odds));
        model.missing.indices().zip(log_odds).map(draw).collect()
    }

    /// Multiplies each of `weights` by the likelihood of a row's outcome, were `input` the
    /// matching one of `offered`.
    pub(crate) fn weigh(
        &self,
        workspace: &Workspace,
        input: usize,
        row: usize,
        offered: &[f64],
        weights: &mut [f64],
    ) {
        let (mut fixed, mut predictions) = (0.0, vec![0.0; offered.len()]);
        workspace.plan.add_effects(&self.effects, &[row as u32], std::slice::from_mut(&mut fixed));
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
