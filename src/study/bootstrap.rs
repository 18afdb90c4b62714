//! The nonparametric bootstrap, as a cross-check of the sandwich (Efron, Annals of Statistics 7, 1979).

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::{Analysis, Prepared, Study};
use crate::fit::thresholds::WORRYING_FAILURES;
use crate::fit::{quantile, variance};
use crate::job::{Cancelled, Job};
use crate::notice::StudyNotice;
use crate::question::{Estimate, Method, TermId};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bootstrap {
    pub samples: usize,
    pub intervals: Vec<BootstrapInterval>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BootstrapInterval {
    pub method: Method,
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    /// Samples in which this estimate was withheld or could not be computed.
    pub failed: usize,
    /// Absent when half of the samples or more failed, as are the percentile interval's ends.
    pub se: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// Repeats the whole weighting analysis, choice of bases and support checks included.
pub(super) fn run(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<Option<Bootstrap>> {
    let is_resampled = |estimate: &&Estimate| !estimate.method.models_all_variables();
    let wanted: Vec<&Estimate> = analysis.estimates.iter().filter(is_resampled).collect();
    if wanted.is_empty() || study.options.bootstrap == 0 {
        return Ok(None);
    }
    ensure!(
        prepared.frame.people() >= 2.0,
        "the bootstrap needs counts that are numbers of rows, not shares"
    );
    let (samples, done, quiet) = (study.options.bootstrap, AtomicU64::new(0), job.quiet());
    let terms = &analysis.terms;
    let resample = |sample: usize| {
        let again = prepared.on(prepared.frame.resampled(study.options.seed, sample));
        let analysis = again.and_then(|again| Analysis::of_estimates(study, &again, &quiet)).ok();
        job.advance("Bootstrap", done.fetch_add(1, Ordering::Relaxed) + 1, samples as u64)?;
        // A sample that lost a level has other terms, or the same names against another reference.
        let has_same_terms =
            |own: &Analysis| own.terms.iter().map(|it| it.id).eq(terms.iter().map(|it| it.id));
        let analysis = analysis.filter(has_same_terms);
        let value = |wanted: &&Estimate| {
            Some(analysis.as_ref()?.estimate_of(wanted.method, wanted.term_id)?.estimate)
        };
        Ok(wanted.iter().map(value).collect())
    };
    let draws: Vec<Vec<Option<f64>>> =
        (0..samples).into_par_iter().map(resample).collect::<Result<_, Cancelled>>()?;
    let interval = |(index, estimate): (usize, &&Estimate)| {
        summarise(estimate, draws.iter().filter_map(|draw| draw[index]).collect(), samples)
    };
    let intervals: Vec<BootstrapInterval> = wanted.iter().enumerate().map(interval).collect();
    let failed = intervals.iter().map(|interval| interval.failed).max().unwrap_or(0);
    if failed as f64 > WORRYING_FAILURES * samples as f64 {
        analysis.warnings.push(StudyNotice::BootstrapFailures { failed, samples }.into());
    }
    Ok(Some(Bootstrap { samples, intervals }))
}

fn summarise(estimate: &Estimate, mut values: Vec<f64>, samples: usize) -> BootstrapInterval {
    values.sort_by(f64::total_cmp);
    let is_enough = 2 * values.len() > samples;

    BootstrapInterval {
        method: estimate.method,
        term: estimate.term.clone(),
        term_id: estimate.term_id,
        failed: samples - values.len(),
        se: is_enough.then(|| variance(&values).sqrt()),
        low: is_enough.then(|| quantile(&values, 0.025)),
        high: is_enough.then(|| quantile(&values, 0.975)),
    }
}
