//! The root of an equation of the form Σ weight · gate · x (y − μ(x·β)) = 0.

use super::score::{WeightedRows, WeightedSum};
use super::{Equation, Root, Separation};
use crate::fit::{Ascent, Concave, Derivatives, NewtonStep, RowBlock};
use crate::notice::{FitReason, Reason};

/// The root is found when a step moves no row's linear predictor by this much.
const STILL: f64 = 1e-8;

/// Generic, so that μ is compiled into the loop over the rows.
struct QuasiLikelihood<'a, Kind: ?Sized>(&'a Kind, WeightedSum<'a>, &'a Separation);

impl<Kind: Equation + ?Sized> Concave for QuasiLikelihood<'_, Kind> {
    type Point = Derivatives;
    const MOST_STEPS: usize = 60;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        let Self(kind, WeightedSum { score, outcome, masses, parts }, separation) = *self;
        let design = score.design();
        let zero = || Derivatives::zero(&design);
        let mut total = zero();
        for &WeightedRows { score, rows, weights } in parts {
            let add = |sum: &mut Derivatives, block: &RowBlock| {
                let [mut y, linear, mut w] =
                    score.in_block(block, outcome, coefficients, separation);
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
        let Self(kind, sum, separation) = self;
        let is_still = |part: &WeightedRows| {
            let mut moves = part.score.design().predict(&step.change, part.rows);
            separation.leave_out(part.rows, &mut moves);
            moves.iter().all(|by| by.abs() < STILL)
        };
        kind.traits().is_linear
            || !separation.is_settled_by(&step.curvature)
            || sum.parts.iter().all(is_still)
    }
}

pub(super) fn root(kind: &(impl Equation + ?Sized), sum: WeightedSum) -> Result<Root, Reason> {
    let (score, separation) = (sum.score, Separation::of(sum));
    let mut equation = QuasiLikelihood(kind, sum, &separation);
    let mut start = vec![0.0; score.predictors.len()];
    let mut here = equation.at(&start);
    let expected = here.curvature.at(0, 0);
    start[0] = kind.first_intercept(here.gradient[0] + expected, expected);
    if start[0] != 0.0 {
        here = equation.at(&start);
    }
    let top = Ascent::new(&mut equation, start, here);
    let has_slopes =
        score.terms.iter().any(|it| it.null.is_some() && !separation.loses(&it.contrast));
    if top.was_stopped
        && separation.is_settled_by(&top.step.curvature)
        && (has_slopes || separation.is_empty())
    {
        return Ok(Root {
            coefficients: top.moved(1.0),
            curvature: top.step.curvature,
            solved: None,
            separation,
        });
    }
    let lost = top.step.curvature.dropped().map(|column| score.predictors[column].label.clone());
    let outcome = score.outcomes[sum.outcome].label.clone();
    Err(Reason::from(match kind.traits().family.filter(|_| !kind.traits().is_linear) {
        Some(family) => FitReason::NoFiniteSolution { family, outcome },
        None => FitReason::NoInformation(lost.collect()),
    }))
}
