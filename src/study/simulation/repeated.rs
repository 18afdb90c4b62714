//! Repeated sampling: how each method does when one graph is true and the study assumes its own.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use rand::RngExt;
use rayon::prelude::*;

use super::{Truth, on_sample, single_imputation};
use crate::data::Table;
use crate::job::{Cancelled, Job};
use crate::notice::{Reason, StudyReason};
use crate::question::{Estimate, Frame, Method, Score, TermId};
use crate::simulate::{SampleSeed, Simulator};
use crate::study::{Study, binding, estimates};

const MOST_SAMPLES: usize = 100_000;
/// Every interval is kept, for each sample, estimator and term.
const MOST_INTERVALS: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Repetition {
    pub samples: usize,
    /// In each sample.
    pub rows: usize,
    pub seed: u64,
    /// Also try [`Estimator::SingleImputation`].
    pub single_imputation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Estimator {
    /// The ordinary analysis of the sample before any value went missing: the best possible.
    FullData,
    /// One regression imputation, analysed as if the data were complete.
    SingleImputation,
    #[serde(untagged)]
    Method(Method),
}

impl Estimator {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::FullData => "Full data",
            Self::Method(method) => method.title(),
            Self::SingleImputation => "Single imputation",
        }
    }
}

/// One estimator on one term. Its figures are over the samples in which it gave an answer, and
/// are NaN when there are too few of those.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Performance {
    #[serde(rename = "method")]
    pub estimator: Estimator,
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    /// The mean estimate less the truth.
    pub bias: f64,
    /// The simulation's own standard error for `bias`, with that of an inexact truth.
    pub bias_error: f64,
    /// The standard deviation of the estimates.
    pub spread: f64,
    pub mean_se: f64,
    /// The share of 95% intervals that hold the truth.
    pub coverage: f64,
    /// The share of all samples with no answer.
    pub withheld: f64,
    /// Why the first of those had none.
    pub reason: Option<Reason>,
    /// The study's graph, right or wrong, called most of the answers valid.
    pub justified: bool,
    /// The estimate and the two ends of its interval, in the order of the samples.
    #[serde(skip)]
    pub intervals: Vec<[f64; 3]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Repeated {
    pub repetition: Repetition,
    pub truth: Vec<Truth>,
    /// The position in `truth` of the term to show when there is room for one.
    pub headline: usize,
    /// By term, then by estimator.
    pub performances: Vec<Performance>,
}

impl Repeated {
    pub(crate) fn of(&self, estimator: Estimator, term: TermId) -> Option<&Performance> {
        self.performances.iter().find(|it| it.estimator == estimator && it.term_id == term)
    }
}

type Attempt = Result<Vec<Estimate>, Reason>;

/// Draws samples from `model` and analyses each as `study` says. The study's own data are unused.
pub(crate) fn repeat(
    study: &Study,
    model: &Simulator,
    repetition: Repetition,
    job: &Job,
) -> Result<Repeated> {
    let Repetition { samples, rows, seed, single_imputation } = repetition;
    ensure!((2..=MOST_SAMPLES).contains(&samples), "the samples must number 2 to {MOST_SAMPLES}");
    let first = model.sample(rows, SampleSeed::first(seed), job)?;
    let mut study = on_sample(study, first.observed);
    study.options.bootstrap = 0;
    study.options.check()?;
    binding::require(&study.graph, study.table()?)?;
    let headline = study.prepare()?.require_score()?.headline;
    let truth = super::truth(&study, model, job)?;
    let mut estimators = vec![Estimator::FullData];
    estimators.extend(study.methods().into_iter().map(Estimator::Method));
    estimators.extend(single_imputation.then_some(Estimator::SingleImputation));
    ensure!(
        samples * estimators.len() * truth.len() <= MOST_INTERVALS,
        "that would be more than {MOST_INTERVALS} estimates; ask for fewer samples or terms"
    );
    let (done, quiet) = (AtomicU64::new(0), job.quiet());
    let one = |number: usize| -> Result<Vec<Attempt>> {
        let seed = SampleSeed { seed, number: number as u64 };
        let answers = answer(&study, model, rows, seed, &estimators, &quiet)?;
        job.advance("Sampling", done.fetch_add(1, Ordering::Relaxed) + 1, samples as u64)?;
        Ok(answers)
    };
    let answers: Vec<Vec<Attempt>> =
        (0..samples).into_par_iter().map(one).collect::<Result<_>>()?;
    let mut performances = Vec::new();
    for truth in &truth {
        for (place, &estimator) in estimators.iter().enumerate() {
            performances.push(judge(estimator, truth, answers.iter().map(|all| &all[place])));
        }
    }
    Ok(Repeated { repetition, headline: headline.min(truth.len() - 1), truth, performances })
}

/// An unlucky sample, such as one with an empty group, counts as withheld.
fn answer(
    study: &Study,
    model: &Simulator,
    rows: usize,
    seed: SampleSeed,
    estimators: &[Estimator],
    job: &Job,
) -> Result<Vec<Attempt>> {
    let sample = model.sample(rows, seed, job)?;
    let mut random = seed.stream(u64::MAX);
    let mut study = on_sample(study, sample.observed);
    study.options.seed = random.random::<u32>().into();
    let analysis = estimates(&study, job);
    let analysis = match analysis {
        Err(error) if error.is::<Cancelled>() => return Err(error),
        other => other.map_err(Reason::from),
    };
    let answer = |estimator: &Estimator| match *estimator {
        Estimator::FullData => as_if_complete(&study, &sample.complete).map_err(Reason::from),
        Estimator::SingleImputation => single_imputation::completed(&study, &mut random)
            .and_then(|table| as_if_complete(&study, &table))
            .map(|all| all.into_iter().map(|e| Estimate { justified: false, ..e }).collect())
            .map_err(Reason::from),
        Estimator::Method(method) => {
            let analysis = analysis.as_ref().map_err(Reason::clone)?;
            if let Some(withheld) = analysis.withheld.iter().find(|it| it.method == method) {
                return Err(withheld.reason.clone());
            }
            Ok(analysis.estimates.iter().filter(|e| e.method == method).cloned().collect())
        }
    };
    Ok(estimators.iter().map(answer).collect())
}

fn as_if_complete(study: &Study, table: &Table) -> Result<Vec<Estimate>> {
    let Some(estimand) = &study.asked() else { return Ok(Vec::new()) };
    let frame = Frame::new(table, &estimand.columns(), &[], &study.population)?;
    Ok(Score::new(estimand, &frame)?.complete_case(&frame)?)
}

fn judge<'a>(
    estimator: Estimator,
    truth: &Truth,
    answers: impl ExactSizeIterator<Item = &'a Attempt>,
) -> Performance {
    let samples = answers.len() as f64;
    let (mut found, mut reason) = (Vec::new(), None);
    for answer in answers {
        match answer.as_ref().map(|all| all.iter().find(|e| e.term_id == truth.term_id)) {
            Ok(Some(estimate)) => found.push(estimate),
            Ok(None) => {
                reason = reason.or(Some(StudyReason::TermNotInSample(truth.term.clone()).into()))
            }
            Err(why) => reason = reason.or(Some(why.clone())),
        }
    }
    let n = found.len() as f64;
    let mean = |of: &dyn Fn(&Estimate) -> f64| found.iter().map(|e| of(e)).sum::<f64>() / n;
    let centre = mean(&|e| e.estimate);
    let spread = (mean(&|e| (e.estimate - centre).powi(2)) * n / (n - 1.0)).sqrt();
    Performance {
        estimator,
        term: truth.term.clone(),
        term_id: truth.term_id,
        bias: centre - truth.value,
        bias_error: (spread / n.sqrt()).hypot(truth.error.unwrap_or(0.0)),
        spread,
        mean_se: mean(&|e| e.se),
        coverage: mean(&|e| f64::from(e.low <= truth.value && truth.value <= e.high)),
        withheld: 1.0 - n / samples,
        reason,
        justified: mean(&|e| f64::from(e.justified)) > 0.5,
        intervals: found.iter().map(|e| [e.estimate, e.low, e.high]).collect(),
    }
}
