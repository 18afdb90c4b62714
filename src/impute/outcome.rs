//! The model of a regression's outcome, by whose likelihood its predictors are drawn (Bartlett,
//! Seaman, White and Carpenter, Statistical Methods in Medical Research 24, 2015).
//!
//! With an interaction, a curve or a link, no linear model of a predictor given the outcome agrees
//! with the regression, and imputing from one pulls the coefficient towards zero.

use super::class_effects::class_effects;
use super::plan::{GapModel, ModelPlan, Outcome};
use super::product::Product;
use super::regression::Law;
use super::workspace::Workspace;
use crate::fit::random::Stream;
use crate::fit::{Counts, Dense, Likelihood, Logistic, Masses, add_scaled, expit, mean};

/// A normal prior with deviation 2.5 on each log ratio keeps a separated fit finite.
const PRIOR_PRECISION: f64 = 0.16;
/// What is left after a Newton step this short is lost in the draw that follows.
const CONVERGED: f64 = 1.0;

/// One draw of the outcome's model.
pub(super) struct OutcomeLaw<'a> {
    outcome: &'a Outcome,
    model: &'a GapModel,
    predictors: Vec<usize>,
    coefficients: Vec<f64>,
    /// For each cluster, if there are any.
    effects: Vec<f64>,
    /// The variance of a normal outcome, or the excess of a count's.
    spread: f64,
    /// Of a follow-up, the baseline summed to each row's time.
    hazards: Vec<f64>,
}

impl<'a> OutcomeLaw<'a> {
    /// From the normal approximation to the posterior. A normal outcome is left for [`OutcomeLaw::normal`].
    pub(crate) fn drawn(
        workspace: &mut Workspace<'a>,
        outcome: &'a Outcome,
        stream: &mut Stream,
    ) -> Self {
        let (plan, model) = (workspace.plan, &workspace.plan.models[outcome.model]);
        let (predictors, effects) =
            (model.predictors.clone(), vec![0.0; plan.units.as_ref().map_or(0, |it| it.groups())]);
        let mut own = Self {
            outcome,
            model,
            predictors,
            coefficients: Vec::new(),
            effects,
            spread: 0.0,
            hazards: Vec::new(),
        };
        let mut start = std::mem::take(&mut workspace.coefficients);
        let columns = workspace.slices(model.predictors.iter().copied());
        let predict =
            |coefficients: &[f64], rows| Dense::predict_from(&columns, coefficients, rows);
        // A rare level or a product varies little, and gets a wider prior. A baseline hazard leaves no intercept to fit.
        let ridge = |place: usize| match place {
            0 => f64::from(matches!(outcome.law, Law::Hazards(_))),
            _ => {
                PRIOR_PRECISION
                    * (4.0 * workspace.variance(model.predictors[place])).clamp(0.25, 1.0)
            }
        };
        let outcomes = &workspace.columns[model.own[0]];
        let fit = match &outcome.law {
            Law::Normal => return own,
            Law::Logistic => Logistic { outcomes, rows: &model.seen, masses: &Masses::default() }
                .fit(&columns, ridge, start, CONVERGED),
            Law::Hazards(sets) => sets.fit(&columns, ridge, start, CONVERGED),
            Law::Counts => {
                let outcomes = &workspace.cells[model.input];
                let mut counts = Counts { outcomes, offsets: &[], rows: &model.seen, excess: 0.0 };
                if start.is_empty() {
                    start.push(
                        mean(&Vec::from_iter(model.seen.indices().map(|row| outcomes[row]))).ln(),
                    );
                    start = counts.fit(&columns, ridge, start, CONVERGED).coefficients;
                }
                own.spread = counts.matching_excess(&predict(&start, &model.seen));
                counts.excess = own.spread;
                counts.fit(&columns, ridge, start, CONVERGED)
            }
        };
        own.coefficients = stream.normals(columns.len());
        fit.curvature.solve_upper(&mut own.coefficients);
        add_scaled(&mut own.coefficients, 1.0, &fit.coefficients);
        match (&outcome.law, &plan.units) {
            (Law::Hazards(sets), _) => {
                own.hazards = sets
                    .cumulative_hazards(&predict(&own.coefficients, sets.rows()), |it| {
                        stream.gamma(it)
                    });
            }
            (Law::Logistic, Some(units)) => {
                let fitted = model.seen.indices().zip(predict(&fit.coefficients, &model.seen));
                let fitted = fitted
                    .map(|(row, it)| (row, outcomes[row] as usize, vec![expit(-it), expit(it)]));
                own.effects = class_effects(units, 2, fitted, stream)
                    .iter()
                    .map(|both| both[1] - both[0])
                    .collect();
            }
            _ => {}
        }
        workspace.coefficients = fit.coefficients;
        own
    }

    /// With a linear model's drawn coefficients, cluster effects and variance.
    pub(crate) fn normal(
        self,
        predictors: Vec<usize>,
        coefficients: Vec<f64>,
        effects: Vec<f64>,
        variance: f64,
    ) -> Self {
        Self { predictors, coefficients, effects, spread: variance, ..self }
    }

    pub(crate) fn is_read_by(&self, product: &Product) -> bool {
        self.outcome.inputs.iter().any(|&input| product.reads(input))
    }

    /// Whether `model` is this outcome's own, and its gaps are drawn by [`OutcomeLaw::draw`].
    pub(crate) fn draws(&self, model: &GapModel) -> bool {
        model.input == self.model.input && matches!(self.outcome.law, Law::Logistic | Law::Counts)
    }

    pub(crate) fn draw(
        &self,
        plan: &ModelPlan,
        model: &GapModel,
        missing: &Dense,
        uniforms: &[f64],
        stream: &mut Stream,
    ) -> Vec<f64> {
        let mut linear = missing.predict(&self.predictors, &self.coefficients);
        plan.add_effects(&self.effects, &model.missing, &mut linear);
        let draw = |(row, linear): (usize, f64)| match self.outcome.law {
            Law::Counts => {
                let frailty = if self.spread > 0.0 {
                    self.spread * stream.gamma(self.spread.recip())
                } else {
                    1.0
                };
                model.kind.nearby(stream.poisson(frailty * linear.exp()), uniforms[row])
            }
            _ => f64::from(uniforms[row] > expit(-linear)),
        };
        model.missing.indices().zip(linear).map(draw).collect()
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
        let mut heights = self.linear_predictors(workspace, input, row, offered);
        let (own, cell) =
            (workspace.columns[self.model.own[0]][row], workspace.cells[self.model.input][row]);
        for height in &mut heights {
            let linear = *height;
            *height = match &self.outcome.law {
                Law::Normal => -(own - linear).powi(2) / (2.0 * self.spread),
                Law::Logistic => expit((2.0 * own - 1.0) * linear),
                Law::Counts => Counts::log_density(cell, linear, self.spread),
                Law::Hazards(sets) => sets.events[row] * linear - self.hazards[row] * linear.exp(),
            };
        }
        let possible = heights.iter().zip(&*weights).filter(|(_, weight)| **weight > 0.0);
        let highest = possible.map(|it| *it.0).fold(f64::NEG_INFINITY, f64::max);
        for (weight, height) in weights.iter_mut().zip(heights).filter(|_| highest.is_finite()) {
            *weight *= match self.outcome.law {
                // The question's formula has no value there.
                _ if height.is_nan() => 0.0,
                Law::Logistic => height.max(f64::MIN_POSITIVE),
                _ => (height - highest).min(0.0).exp(),
            };
        }
    }

    fn linear_predictors(
        &self,
        workspace: &Workspace,
        input: usize,
        row: usize,
        offered: &[f64],
    ) -> Vec<f64> {
        let (plan, present) = (workspace.plan, |of: usize| workspace.cells[of][row]);
        let (mut fixed, mut predictions) = (0.0, vec![0.0; offered.len()]);
        plan.add_effects(&self.effects, &[row as u32], std::slice::from_mut(&mut fixed));
        for (&column, &coefficient) in self.predictors.iter().zip(&self.coefficients) {
            let product = &plan.products[column];
            match &product[..] {
                [(of, own)] if *of == input => {
                    predictions
                        .iter_mut()
                        .zip(offered)
                        .for_each(|(sum, &cell)| *sum += coefficient * own.at(cell));
                }
                all if all.iter().any(|it| plan.guide.follows(it.0, input)) => {
                    for (sum, &offer) in predictions.iter_mut().zip(offered) {
                        let cell = |of: usize| plan.guide.cell_if(of, (input, offer), &present);
                        *sum += coefficient
                            * (0..all.len())
                                .map(|place| product.factor(place, cell))
                                .product::<f64>();
                    }
                }
                _ => fixed += coefficient * workspace.columns[column][row],
            }
        }
        predictions.iter_mut().for_each(|sum| *sum += fixed);
        predictions
    }
}
