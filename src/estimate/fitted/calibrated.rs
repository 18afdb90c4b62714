//! A fitted route's weights by `mr`, where the route allows them.

use itertools::Itertools;

use super::{Fitted, Outcomes};
use crate::estimate::pattern_mixture::Mixture;
use crate::estimate::robust::{self, Stage};
use crate::estimate::weighing::Weighing;
use crate::fit::Side;
use crate::job::Halt;
use crate::notice::{FitNotice, FitReason, ModelSubject, RobustReason, require};

impl Fitted<'_> {
    pub(super) fn calibrated(&mut self) -> Result<Side, Halt> {
        let (frame, stages) = (self.context.frame, self.stages().map_err(FitReason::from)?);
        let (side, summary) = robust::calibrate(&stages, self.score, &mut self.tape, self.context)?;
        // The route's own weights have a warning of their own, and one is enough.
        let own = Weighing::new(frame, &self.weighted.rows, &self.weights());
        if summary.weights.is_dominated(frame) && !own.is_dominated(frame) {
            self.notes.warn(FitNotice::LargeWeight(summary.weights.largest_weight));
        }
        self.notes.multiply_robust = Some(summary);
        Ok(side)
    }

    fn stages(&self) -> Result<Vec<Stage>, RobustReason> {
        require!(self.context.settings.response_probability.is_none(), RobustReason::KnownChances);
        let is_served = self.score.traits().is_linear_in_outcome && self.score.causal.is_none();
        require!(is_served, RobustReason::OtherQuestion);
        match &self.outcomes {
            Outcomes::Dropout(sequence) => Ok(sequence.robust_stages()),
            Outcomes::Patterns(mixture) => Ok(vec![self.one_stage(mixture)?]),
            Outcomes::Plan(_) => Err(RobustReason::NotAtRandom(self.causes_with_gaps())),
            Outcomes::Pieces(_) => Err(RobustReason::NotAtRandom(Vec::new())),
        }
    }

    /// From all rows to the complete ones, given what every row has.
    fn one_stage(&self, mixture: &Mixture) -> Result<Stage, RobustReason> {
        let (frame, unseen) = (self.context.frame, self.causes_with_gaps());
        require!(unseen.is_empty(), RobustReason::NotAtRandom(unseen));
        let (patterns, requests) = (&mixture.patterns, self.models.iter().map(|it| &it.request));
        let variables = patterns.iter().flat_map(|it| it.names.clone()).unique().collect_vec();
        let seen = patterns.iter().flat_map(|pattern| pattern.seen.clone()).unique();
        Ok(Stage {
            subject: ModelSubject::RowsMissing(variables.clone()),
            indicators: requests.clone().flat_map(|it| it.indicators.clone()).unique().collect(),
            at_risk: frame.all().clone(),
            staying: mixture.complete.clone(),
            leaving: patterns.iter().flat_map(|it| it.rows.iter().copied()).sorted().collect(),
            history: seen.filter(|name| !frame.has_gaps(name)).collect(),
            causes: requests.flat_map(|request| request.inputs.clone()).unique().collect(),
            variables,
        })
    }

    fn causes_with_gaps(&self) -> Vec<String> {
        let causes = self.models.iter().flat_map(|model| model.request.inputs.clone());
        causes.filter(|name| self.context.frame.has_gaps(name)).unique().collect()
    }
}
