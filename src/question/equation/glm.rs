//! The root of an equation of the form Σ weight · gate · x (y − μ(x·β)) = 0.

use super::score::{WeightedRows, WeightedSum};
use super::{Equation, Root};
use crate::fit::{Ascent, Concave, Derivatives, NewtonStep, RowBlock};
use crate::notice::{FitReason, Reason};

/// The root is found when a step moves no row's linear predictor by this much.
const STILL: f64 = 1e-8;

/// Generic, so that μ is compiled into the loop over the rows.
struct QuasiLikelihood<'a, Kind: ?Sized>(&'a Kind, WeightedSum<'a>);

impl<Kind: Equation + ?Sized> Concave for QuasiLikelihood<'_, Kind> {
    type Point = Derivatives;
    const MOST_STEPS: usize = 60;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        let Self(kind, WeightedSum { score, outcome, masses, parts }) = *self;
        let design = score.design();
        let zero = || Derivatives::zero(&design);
        let mut total = zero();
        for &WeightedRows { score, rows, weights } in parts {
            let add = |sum: &mut Derivatives, block: &RowBlock| {
                let [mut y, linear, mut w] = score.in_block(block, outcome, coefficients);
                masses.apply(block.rows, &mut w);
                if let Some(weights) = weights {
                    w.iter_mut().zip(&weights[block.span.clone()]).for_each(|(w, by)| *w *= by);
                }
                for ((y, w), linear) in y.iter_mut().zip(&mut w).zip(linear) {
                    let (mean, slope) = kind.mean_and_slope(linear);
                    (*y, *w) = (*w * (*y - mean), *w * slope);
                }
                block.add_transposed(&y, &mut sum.gradient);
                block.add_gram(&w, &mut sum.curvature);
            };
            score.design().fold(rows, zero, add).iter().for_each(|sum| total.add(sum));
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
        let Self(kind, sum) = self;
        let is_still = |part: &WeightedRows| {
            part.score.design().predict(&step.change, part.rows).iter().all(|by| by.abs() < STILL)
        };
        kind.traits().is_linear || !step.curvature.is_definite() || sum.parts.iter().all(is_still)
    }
}

pub(super) fn root(kind: &(impl Equation + ?Sized), sum: WeightedSum) -> Result<Root, Reason> {
    let (mut equation, score) = (QuasiLikelihood(kind, sum), sum.score);
    let start = vec![0.0; score.predictors.len()];
    let here = equation.at(&start);
    let top = Ascent::new(&mut equation, start, here);
    if top.was_stopped && top.step.curvature.is_definite() {
        return Ok(Root {
            coefficients: top.moved(1.0),
            curvature: top.step.curvature,
            solved: None,
        });
    }
    let lost = top.step.curvature.dropped().map(|column| score.predictors[column].label.clone());
    let outcome = score.outcomes[sum.outcome].label.clone();
    Err(Reason::from(match kind.traits().family.filter(|_| !kind.traits().is_linear) {
        Some(family) => FitReason::NoFiniteSolution { family, outcome },
        None => FitReason::NoInformation(lost.collect()),
    }))
}
