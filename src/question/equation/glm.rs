//! Equations of the form Σ weight · gate · x (y − μ(x·β)) = 0.
//!
//! These are generic, so that μ is compiled into the loops over the rows.

use std::sync::Arc;

use super::{Equation, Root, Score, WeightedRows};
use crate::fit::{Ascent, Concave, Derivatives, Masses, NewtonStep, Rows};
use crate::notice::{FitReason, Reason};

/// The root is found when a step moves no row's linear predictor by this much.
const STILL: f64 = 1e-8;

struct WeightedEquation<'a, Kind: ?Sized> {
    kind: &'a Kind,
    score: &'a Score,
    outcome: usize,
    masses: &'a Masses,
    parts: &'a [WeightedRows<'a>],
}

impl<Kind: Equation + ?Sized> Concave for WeightedEquation<'_, Kind> {
    type Point = Derivatives;
    const MOST_STEPS: usize = 60;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        let design = self.score.design();
        let mut total = Derivatives::zero(&design);
        for &WeightedRows { score, rows, weights } in self.parts {
            let sums = score.design().fold(
                rows,
                || Derivatives::zero(&design),
                |sum, block| {
                    let [mut y, mut w, mut linear] = [(); 3].map(|()| vec![0.0; block.rows.len()]);
                    score.outcomes[self.outcome].fill(block.rows, &mut y);
                    self.score.gate.fill(block.rows, &mut w);
                    self.masses.apply(block.rows, &mut w);
                    if let Some(weights) = weights {
                        w.iter_mut().zip(&weights[block.span.clone()]).for_each(|(w, by)| *w *= by);
                    }
                    block.predict(coefficients, &mut linear);
                    for ((y, w), linear) in y.iter_mut().zip(&mut w).zip(linear) {
                        let (mean, slope) = self.kind.mean_and_slope(linear);
                        (*y, *w) = (*w * (*y - mean), *w * slope);
                    }
                    block.add_transposed(&y, &mut sum.gradient);
                    block.add_gram(&w, &mut sum.curvature);
                },
            );
            sums.iter().for_each(|sum| total.add(sum));
        }
        total
    }

    fn step(&self, _: &[f64], here: &Derivatives) -> NewtonStep {
        NewtonStep::new(&here.gradient, here.curvature.factor())
    }

    fn is_uphill(&self, here: &Derivatives, there: &Derivatives, step: &NewtonStep) -> bool {
        here.rise_to(there, step)
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        let is_still = |part: &WeightedRows| {
            part.score.design().predict(&step.change, part.rows).iter().all(|by| by.abs() < STILL)
        };
        self.kind.traits().is_linear
            || !step.curvature.is_definite()
            || self.parts.iter().all(is_still)
    }
}

pub(super) fn root(
    kind: &(impl Equation + ?Sized),
    score: &Score,
    outcome: usize,
    masses: &Masses,
    parts: &[WeightedRows],
) -> Result<Root, Reason> {
    let mut equation = WeightedEquation { kind, score, outcome, masses, parts };
    let start = vec![0.0; score.predictors.len()];
    let here = equation.at(&start);
    let top = Ascent::new(&mut equation, start, here);
    if top.was_stopped && top.step.curvature.is_definite() {
        return Ok(Root { coefficients: top.moved(1.0), curvature: Arc::new(top.step.curvature) });
    }
    let lost = top.step.curvature.dropped().map(|column| score.predictors[column].label.clone());
    let traits = kind.traits();
    Err(Reason::from(match traits.family.filter(|_| !traits.is_linear) {
        Some(family) => {
            FitReason::NoFiniteSolution { family, outcome: score.outcomes[outcome].label.clone() }
        }
        None => FitReason::NoInformation(lost.collect()),
    }))
}

pub(super) fn scores(
    kind: &(impl Equation + ?Sized),
    score: &Score,
    outcome: usize,
    root: &Root,
    direction: &[f64],
    rows: &Rows,
) -> Vec<f64> {
    score.design().map(rows, |block, out| {
        let [mut y, mut linear, mut gate] = [(); 3].map(|()| vec![0.0; out.len()]);
        score.outcomes[outcome].fill(block.rows, &mut y);
        block.predict(&root.coefficients, &mut linear);
        score.gate.fill(block.rows, &mut gate);
        block.predict(direction, out);
        for (((out, y), linear), gate) in out.iter_mut().zip(y).zip(linear).zip(gate) {
            *out *= (y - kind.mean_and_slope(linear).0) * gate;
        }
    })
}

pub(super) fn leverages(
    kind: &(impl Equation + ?Sized),
    score: &Score,
    root: &Root,
    rows: &Rows,
) -> Vec<f64> {
    score.design().map(rows, |block, out| {
        let [mut linear, mut gate] = [(); 2].map(|()| vec![0.0; out.len()]);
        block.quadratics(&root.curvature, out);
        block.predict(&root.coefficients, &mut linear);
        score.gate.fill(block.rows, &mut gate);
        for ((out, linear), gate) in out.iter_mut().zip(linear).zip(gate) {
            *out *= gate * kind.mean_and_slope(linear).1;
        }
    })
}
