//! A trial's model of its visits, as a source of departures and for its reference-based estimates.

use super::Fates;
use crate::choice::AfterDropout;
use crate::estimate::Departure;
use crate::fit::{DesignColumn, Feature};
use crate::job::{Halt, Job};
use crate::notice::{FitReason, Reason, TrialReason};
use crate::question::{Estimate, Frame, Method, Score, Term};
use crate::study::after_dropout::Resampled;
use crate::study::trial::TrialPlan;
use crate::study::{Arm, Prepared, Study};

pub(super) struct VisitModel<'a> {
    pub frame: &'a Frame,
    resampled: Resampled<'a>,
    arm: Result<Arm, TrialReason>,
    /// What the departures start from; MAR if nothing.
    assumed: Option<AfterDropout>,
}

impl<'a> VisitModel<'a> {
    /// Nothing where the question is not a trial's, or nothing would read the model.
    pub(crate) fn new(
        study: &Study,
        prepared: &'a Prepared,
        job: &Job,
    ) -> Option<Result<Self, Halt>> {
        let assumed = study.options.after_dropout;
        let plan = match TrialPlan::new(study, prepared) {
            Ok(Ok(plan)) => plan,
            Ok(Err(reason)) if assumed.is_some() || study.declares_visits() => {
                return Some(Err(reason.into()));
            }
            Err(reason) if assumed.is_some() => return Some(Err(reason.into())),
            _ => return None,
        };
        let arm = plan.arm(study);
        let is_followed = assumed.is_none() && study.options.methods.contains(&Method::Em);
        match &arm {
            Err(TrialReason::NoArms) if assumed.is_none() && !is_followed => return None,
            Err(reason) if !is_followed => return Some(Err(reason.clone().into())),
            _ => {}
        }
        let resampled = Resampled::new(study, prepared, &plan, arm.as_ref().ok(), job);
        Some(resampled.map(|resampled| Self { frame: &prepared.frame, resampled, arm, assumed }))
    }

    /// Whether its estimate under MAR is the one that `em` gives.
    pub(crate) fn is_em(&self) -> bool {
        !self.resampled.trial.is_jackknifed
    }

    /// The place of the term that the study's analysis leads with.
    pub(crate) fn headline(&self, score: &Score) -> usize {
        let arm = self.arm.as_ref().ok().filter(|_| self.assumed.is_some());
        arm.map_or(score.headline, |arm| arm.headline(score))
    }

    pub(crate) fn estimate(&self, term: &Term) -> Result<Estimate, Reason> {
        self.under(self.assumed, term)
    }

    fn under(&self, assumed: Option<AfterDropout>, term: &Term) -> Result<Estimate, Reason> {
        let Resampled { jackknife, trial } = &self.resampled;
        let at_random = trial.estimates.iter().find(|it| it.term_id == term.id);
        let at_random = at_random.ok_or_else(|| FitReason::TermLost(term.label.clone()))?;
        Ok(assumed.map_or_else(|| at_random.clone(), |_| jackknife.estimate(assumed, term)))
    }

    pub(crate) fn shifted(&self, term: &Term, departure: &Departure) -> Result<Estimate, Halt> {
        let size = |row: usize| departure.size * departure.arm.in_row(row);
        let sizes = Vec::from_iter(self.frame.all().indices().map(size));
        let shift = DesignColumn::of("", Feature::raw(sizes.into()), String::new());
        Ok(self.resampled.jackknife.shifted(self.assumed, (term, &self.estimate(term)?), &shift))
    }

    /// Nothing if the question compares no arms.
    pub(crate) fn fates(&self, term: &Term) -> Option<Result<Fates, Reason>> {
        let fates = || {
            let assumed = [None].into_iter().chain(AfterDropout::ALL.map(Some));
            let estimates = assumed.map(|assumed| self.under(assumed, term));
            Ok(Fates { arm: self.arm.clone()?, estimates: estimates.collect::<Result<_, _>>()? })
        };
        (self.arm != Err(TrialReason::NoArms)).then(fates)
    }
}
