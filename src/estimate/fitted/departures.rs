//! A fitted route's estimates under a δ shift or a γ tilt.

use super::{Fitted, Outcomes};
use crate::estimate::average::{self, Request};
use crate::estimate::context::Context;
use crate::estimate::sensitivity::{Departure, Shift, Tilt};
use crate::fit::{DesignColumn, Side};
use crate::identify::Route;
use crate::job::Halt;
use crate::notice::{EffectReason, FitReason, require};
use crate::question::{Estimate, Method, Score, Term};

impl<'a> Fitted<'a> {
    /// With `tilt` in the odds. The data's support is not checked again.
    pub(in super::super) fn under(
        tilt: &'a Tilt,
        route: &Route,
        score: &'a Score,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        Self::tilted(route, score, Some(tilt), context)
    }

    /// Each term's estimate, and its correlation with a statistic on which the rows have this `influence`.
    pub(in super::super) fn correlated(
        &mut self,
        method: Method,
        terms: &[Term],
        influence: &[f64],
    ) -> Result<Vec<(Estimate, f64)>, Halt> {
        let ((averager, imputes), frame) = (self.averager(method)?, self.context.frame);
        let (score, freedom) = (self.score, self.freedom(method));
        let request = Request { method, score, terms, shift: None, imputes, freedom };
        let mut correlations = Vec::new();
        let watch = &mut |_: &Term, own: &[f64]| {
            correlations.push(frame.sampling().correlation(frame.all(), own, influence));
        };
        let (tape, averager) = (&mut self.tape, averager.as_ref());
        let estimates = average::estimates_watching(tape, self.context, averager, request, watch)?;
        Ok(estimates.into_iter().zip(correlations).collect())
    }

    /// One term's estimate when the missing values differ by δ from what the graph implies.
    pub(crate) fn shifted(
        &mut self,
        method: Method,
        term: &Term,
        departure: &Departure,
    ) -> Result<Estimate, Halt> {
        let (averager, imputes) = self.averager(method)?;
        let mark = self.tape.mark();
        let estimate = self.shift(departure).and_then(|shift| {
            let request = Request {
                method,
                score: self.score,
                terms: std::slice::from_ref(term),
                shift: Some(&shift),
                imputes,
                freedom: self.freedom(method),
            };
            Ok(average::estimates(&mut self.tape, self.context, averager.as_ref(), request)?
                .remove(0))
        });
        self.tape.rewind(mark);
        estimate
    }

    /// The mean of what `departure` shifts, before it does, among the people who miss it in each of
    /// `groups` that has any in its arm. A route that cannot tell those people gives everybody's.
    pub(crate) fn unseen_means(
        &mut self,
        departure: &Departure,
        term: &Term,
        groups: &[DesignColumn],
    ) -> Result<Vec<f64>, Halt> {
        let mark = self.tape.mark();
        let means = self.unseen(departure).and_then(|side| {
            let side = side.unwrap_or_else(|| self.weighted.clone());
            let weights = side.weight.map(|weight| self.tape.values(weight));
            departure.means(self.score, term, groups, (&side.rows, weights), self.context.frame)
        });
        self.tape.rewind(mark);
        means
    }

    /// One term's estimate when γ times a variable is added to its own log odds of being missing.
    pub(crate) fn tilted_estimate(
        route: &Route,
        score: &Score,
        method: Method,
        term: &Term,
        departure: &Departure,
        context: Context,
    ) -> Result<Estimate, Halt> {
        let tilt = Tilt::new(departure, score, term, context.frame)?;
        let mut fitted =
            Fitted::tilted(route, score, (departure.size != 0.0).then_some(&tilt), context)?;
        Ok(fitted.estimates(method, std::slice::from_ref(term))?.remove(0))
    }

    fn shift(&mut self, departure: &Departure) -> Result<Shift, Halt> {
        let name = &departure.variable;
        let is_served = self.score.causal.iter().all(|it| it.arms.effect.outcome == *name);
        require!(is_served, FitReason::from(EffectReason::CannotShift(name.clone())));
        if let Some(shift) =
            Shift::direct(departure, self.score, &mut self.tape, self.context.frame)?
        {
            return Ok(shift);
        }
        let side = self
            .unseen(departure)?
            .ok_or_else(|| FitReason::CannotShift(departure.variable.clone()))?;
        Shift::weighted(departure, self.score, side, &mut self.tape, self.context.frame)
    }

    /// The complete rows, weighted to stand for those that miss the departing variable.
    fn unseen(&mut self, departure: &Departure) -> Result<Option<Side>, Halt> {
        let rows = self.weighted.rows.clone();
        let weight = match &self.outcomes {
            Outcomes::Patterns(mixture) => {
                let missing = mixture
                    .patterns
                    .iter()
                    .filter(|pattern| pattern.names.contains(&departure.variable));
                Some(self.tape.sum(&rows, 0.0, missing.map(|pattern| pattern.odds)))
            }
            Outcomes::Dropout(sequence) => {
                sequence.unseen_weight(&departure.variable, &mut self.tape, self.context)?
            }
            Outcomes::Plan(_) | Outcomes::Pieces(_) => None,
        };
        Ok(weight.map(|weight| Side { rows, weight: Some(weight) }))
    }
}
