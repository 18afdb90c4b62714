//! MMRM beside the headline, and held against `dr`.

use anyhow::Result;

use super::trial::MOST_UNASKED_WORK;
use super::{Analysis, Prepared, Study, disagreement, likelihood};
use crate::job::Job;
use crate::question::Method;

/// Follows [`disagreement::check`], where `em` may have been MMRM. If that was withheld for what it
/// leaves out, the model of all the variables answers in its place.
pub(super) fn reconsider_em(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let is_withheld = !analysis.lists_mmrm();
    let Some(Ok(trial)) = analysis.trial.as_mut().filter(|_| is_withheld) else { return Ok(()) };
    trial.is_doubted = true;
    if trial.left_out.is_empty() {
        return Ok(());
    }
    analysis.withheld.retain(|it| it.method != Method::Em);
    let before = std::mem::take(&mut analysis.warnings);
    let mut own = Analysis { warnings: before.clone(), ..analysis.clone() };
    let reports = analysis.likelihood.methods.clone();
    likelihood::add_by_full_law(study, prepared, &[Method::Em], &mut own, job)?;
    own.likelihood.methods.bayes = reports.bayes;
    disagreement::check(study, prepared, &mut own, job)?;
    let after = std::mem::replace(&mut own.warnings, before);
    *analysis = own;
    analysis.warn(after);
    Ok(())
}

/// Unless `em` was asked for, and has seen to it.
pub(super) fn add_beside(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    if !study.options.methods.contains(&Method::Em) {
        let mut found =
            likelihood::repeated_measures(study, prepared, analysis, MOST_UNASKED_WORK, job)?;
        if let Some(Ok(trial)) = &mut found {
            trial.is_doubted = disagreement::is_far(&trial.estimates, analysis);
        }
        analysis.trial = found;
    }
    Ok(())
}
