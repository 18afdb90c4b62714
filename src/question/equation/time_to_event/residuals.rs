//! What each row adds to a fitted Cox model: its score residuals, and its share of the information.

use std::sync::Arc;

use super::partial_likelihood::{Evaluation, PartialLikelihood, Ties};
use crate::fit::{Cholesky, Rows, dot};
use crate::question::Term;
use crate::question::equation::Solved;
use crate::question::equation::score::{Score, unit};
use crate::question::equation::timeline::Timeline;

#[derive(Debug)]
pub(super) struct CoxFit {
    timeline: Arc<Timeline>,
    likelihood: PartialLikelihood,
    evaluation: Evaluation,
    coefficients: Vec<f64>,
    curvature: Cholesky,
    /// For each time of the timeline, how many event times there are up to it.
    reached: Vec<u32>,
}

/// One row against its risk sets, along a direction of the predictors.
pub(super) struct Exposure {
    /// One or zero.
    pub event: f64,
    /// Its cumulative hazard.
    pub expected: f64,
    pub residual: f64,
    information: f64,
}

/// One event time along a direction. The integrals are of 1, the risk set's mean and its square over the
/// baseline hazard up to here.
struct Integrals {
    rank: u32,
    mean: f64,
    of_survivors: [f64; 3],
    /// Under Efron's ties, those who have the event are spared some of this time's hazard.
    of_events: [f64; 3],
}

impl CoxFit {
    pub(super) fn new(
        timeline: Arc<Timeline>,
        likelihood: PartialLikelihood,
        evaluation: Evaluation,
        (coefficients, curvature): (Vec<f64>, Cholesky),
    ) -> Self {
        let mut reached = vec![0; timeline.times.len()];
        likelihood.times.iter().for_each(|time| reached[time.rank as usize] = 1);
        (1..reached.len()).for_each(|rank| reached[rank] += reached[rank - 1]);
        Self { timeline, likelihood, evaluation, coefficients, curvature, reached }
    }

    /// Earliest first.
    fn integrals(&self, direction: &[f64]) -> Vec<Integrals> {
        let (likelihood, mut of_all) = (&self.likelihood, 0.0);
        let mut all = Vec::with_capacity(likelihood.times.len());
        for (time, ties) in likelihood.times.iter().zip(&self.evaluation.ties) {
            let mut of_events = 0.0;
            for place in time.joining.clone() {
                let own =
                    self.evaluation.risks[place] * dot(likelihood.predictors(place), direction);
                of_all += own;
                of_events += own * f64::from(likelihood.entries[place].is_event);
            }
            let Ties { first: [whole, spared], second: [plain, cross, square], .. } = *ties;
            let over = |sum: f64, by: f64| if by == 0.0 { 0.0 } else { sum / by };
            let with_square = |hazard: f64, mean: f64| [hazard, mean, over(mean * mean, hazard)];
            let of_survivors = plain * of_all - cross * of_events;
            all.push(Integrals {
                rank: time.rank,
                mean: over(whole * of_all - spared * of_events, time.weight),
                of_survivors: with_square(whole, of_survivors),
                of_events: with_square(
                    whole - spared,
                    of_survivors - (cross * of_all - square * of_events),
                ),
            });
        }
        all.reverse();
        for place in 1..all.len() {
            let (before, own) = (all[place - 1].of_survivors, &mut all[place]);
            for sums in [&mut own.of_survivors, &mut own.of_events] {
                sums.iter_mut().zip(before).for_each(|(sum, before)| *sum += before);
            }
        }
        all
    }

    /// A part of the exposure of each of `rows`, whose predictors are those of `score`.
    pub(super) fn along(
        &self,
        direction: &[f64],
        score: &Score,
        rows: &Rows,
        part: impl Fn(Exposure) -> f64,
    ) -> Vec<f64> {
        let (integrals, design) = (self.integrals(direction), score.design());
        let [values, linears] = [direction, &self.coefficients].map(|by| design.predict(by, rows));
        let exposure = |((row, value), linear): ((usize, f64), f64)| {
            (score.gate.in_row(row) > 0.0).then_some(())?;
            let rank = self.timeline.ranks[row];
            let last = &integrals[self.reached.get(rank as usize)?.checked_sub(1)? as usize];
            let is_event = last.rank == rank && self.timeline.has_event(row);
            let [hazard, mean, square] = if is_event { last.of_events } else { last.of_survivors };
            let (event, risk) = (f64::from(is_event), linear.exp());
            Some(Exposure {
                event,
                expected: risk * hazard,
                residual: event * (value - last.mean) - risk * (value * hazard - mean),
                information: risk * (value * value * hazard - 2.0 * value * mean + square),
            })
        };
        let all = rows.indices().zip(values).zip(linears);
        all.map(|row| exposure(row).map_or(0.0, &part)).collect()
    }
}

impl Solved for CoxFit {
    fn contributions(&self, score: &Score, term: &Term, rows: &Rows) -> Vec<f64> {
        self.along(&self.curvature.solve(&term.contrast), score, rows, |it| it.residual)
    }

    /// The trace of a row's own information over the whole.
    fn leverages(&self, score: &Score, rows: &Rows) -> Vec<f64> {
        let (width, mut total) = (self.likelihood.width, vec![0.0; rows.len()]);
        for place in 1..width {
            let mut direction = unit(place, width);
            self.curvature.solve_upper(&mut direction);
            let own = self.along(&direction, score, rows, |it| it.information.max(0.0));
            total.iter_mut().zip(own).for_each(|(total, own)| *total += own);
        }
        total
    }
}
