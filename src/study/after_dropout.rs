//! A study in which people who leave come to be like the reference arm. Every other method would
//! answer as if they did not, so its analysis lists none of them.

use anyhow::Result;

use super::trial::{MOST_WORK, TrialPlan};
use super::{Analysis, Arm, Prepared, ReferenceBased, Study, Trial, cautions};
use crate::choice::AfterDropout;
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::Jackknife;
use crate::notice::{Reason, TrialReason, require};
use crate::question::{Estimate, Method, Withheld};

impl Study {
    /// Those that its analysis lists.
    pub(crate) fn methods(&self) -> Vec<Method> {
        let assumed = self.options.after_dropout.map(|it| vec![it.method()]);
        assumed.unwrap_or_else(|| self.options.methods.clone())
    }

    /// For weights and imputations, which would pass for those of the study's estimate.
    pub(super) fn require_no_fate(&self) -> Result<(), Reason> {
        require!(self.options.after_dropout.is_none(), TrialReason::AssumesOtherwise);
        Ok(())
    }
}

/// All of a trial's estimates, ready to be read or shifted.
pub(super) struct Resampled<'a> {
    pub jackknife: Jackknife<'a>,
    /// Under MAR.
    pub trial: Trial,
}

impl<'a> Resampled<'a> {
    /// With no `arm` there is only the estimate under MAR.
    pub(super) fn new(
        study: &Study,
        prepared: &'a Prepared,
        plan: &TrialPlan<'a>,
        arm: Option<&Arm>,
        job: &Job,
    ) -> Result<Self, Halt> {
        let model = plan.fit_to_resample(study, arm, job)?;
        let (jackknife, terms) = (model.jackknife(job)?, &prepared.require_score()?.terms);
        let at_random = match prepared.frame.sampling().is_simple() {
            true => model.repeated_measures(job)?,
            false => terms.iter().map(|term| jackknife.estimate(None, term)).collect(),
        };
        Ok(Self { jackknife, trial: plan.found(at_random) })
    }
}

impl Analysis {
    /// The estimates under `assumed`, with MMRM's beside them.
    pub(super) fn add_after_dropout(
        &mut self,
        study: &Study,
        prepared: &Prepared,
        assumed: AfterDropout,
        job: &Job,
    ) -> Result<(), Cancelled> {
        let Some(score) = &prepared.score else { return Ok(()) };
        self.warnings.extend(cautions::small_groups(&score.terms));
        let mut estimates = || {
            let plan = TrialPlan::new(study, prepared)??;
            let arm = plan.arm(study)?;
            let Resampled { jackknife, trial } =
                Resampled::new(study, prepared, &plan, Some(&arm), job)?;
            self.headline = arm.headline(score);
            let based =
                ReferenceBased { assumption: assumed, arm, replicates: jackknife.replicates() };
            self.trial = Some(Ok(Trial { reference_based: Some(based), ..trial }));
            Ok(score.terms.iter().map(|term| jackknife.estimate(Some(assumed), term)).collect())
        };
        let estimates = estimates();
        self.record(assumed.method(), estimates)?;
        if study.options.methods != Method::DEFAULT {
            let withheld =
                |&method| Withheld { method, reason: TrialReason::AssumesOtherwise.into() };
            self.withheld.extend(study.options.methods.iter().map(withheld));
        }
        Ok(())
    }

    /// With no errors, which a bootstrap sample does not need.
    pub(super) fn of_values_after_dropout(
        study: &Study,
        prepared: &Prepared,
        assumed: AfterDropout,
        job: &Job,
    ) -> Result<Self> {
        let values = || -> Result<Vec<Estimate>, Halt> {
            let plan = TrialPlan::new(study, prepared)??;
            Ok(plan.fit(Some(&plan.arm(study)?), MOST_WORK, job)?.values(assumed))
        };
        Ok(Self { estimates: values()?, ..Self::start(study, prepared) })
    }

    pub(crate) fn trial(&self) -> Option<&Trial> {
        self.trial.as_ref()?.as_ref().ok()
    }

    pub(crate) fn reference_based(&self) -> Option<&ReferenceBased> {
        self.trial()?.reference_based.as_ref()
    }

    /// The model of the visits, if the headline comes from it.
    pub(crate) fn leading_trial(&self) -> Option<&Trial> {
        let best = self.best()?;
        self.trial().filter(|it| it.reference_based.is_some() || it.estimates.contains(best))
    }

    /// Whether the estimates by `em` are MMRM's.
    pub(crate) fn lists_mmrm(&self) -> bool {
        let first = self.trial().and_then(|trial| trial.estimates.first());
        first.is_some_and(|first| self.estimates.contains(first))
    }
}
