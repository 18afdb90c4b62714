//! The analyses that trials prescribe for a number measured at several visits.
//!
//! Both rest on one normal model: each visit has its own coefficients for the question's predictors, and
//! the visits share one unstructured covariance. Its coefficients at the question's visit are the mixed
//! model for repeated measures (MMRM). Filling in its conditional means, with those of people who left
//! moved towards the reference arm's, gives the reference-based estimates.

mod completion;
mod jackknife;
mod reml;
mod sums;

use self::completion::Completion;
pub(crate) use self::jackknife::Jackknife;
use self::reml::Reml;
use self::sums::Sums;
use crate::choice::AfterDropout;
use crate::fit::{DesignColumn, Spread, dot};
use crate::job::{Halt, Job};
use crate::notice::{TrialReason, require};
use crate::question::{Estimate, Frame, Method, Score, Term};

/// The visits that a row has are the bits of one number.
const MOST_VISITS: usize = 64;

/// A linear question about one of several visits, whose predictors have no gaps.
#[derive(Clone)]
pub(crate) struct TrialProblem<'a> {
    pub frame: &'a Frame,
    pub score: &'a Score,
    /// Earliest first, and NaN where they were missed.
    pub visits: Vec<DesignColumn>,
    /// The place of the question's own.
    pub target: usize,
    /// The score's predictors as they would be in the reference arm, if there is one.
    pub as_reference: Option<Vec<DesignColumn>>,
}

pub(crate) struct TrialModel<'a> {
    problem: TrialProblem<'a>,
    sums: Sums,
    fit: Reml,
}

impl<'a> TrialModel<'a> {
    /// `most_work` bounds the multiplications of one step of the fit.
    pub(crate) fn new(problem: TrialProblem<'a>, most_work: f64, job: &Job) -> Result<Self, Halt> {
        let (visits, width) = (problem.visits.len(), problem.score.predictors.len());
        let too_large = TrialReason::TooLarge { visits, coefficients: width };
        require!(visits <= MOST_VISITS, too_large);
        let empty = Sums::empty(&problem);
        require!(reml::work(&empty) <= most_work, too_large);
        let sums = empty.filled(&problem, job)?;
        let fit = Reml::new(&sums, None, job)?.map_err(|lost| match lost {
            Some(place) => TrialReason::NoInformation {
                visit: problem.visits[place / width].label.clone(),
                term: problem.score.predictors[place % width].label.clone(),
            },
            None => TrialReason::NoCovariance,
        })?;
        Ok(Self { problem, sums, fit })
    }

    /// Each term under `assumed`, with no error.
    pub(crate) fn values(&self, assumed: AfterDropout) -> Vec<Estimate> {
        let completion = Completion::new(&self.sums, &self.fit, self.problem.target);
        let (coefficients, method) = (completion.coefficients(Some(assumed)), assumed.method());
        let value = |term: &Term| {
            Estimate::new(method, term, dot(&coefficients, &term.contrast), Spread::normal(0.0))
        };
        self.problem.score.terms.iter().map(value).collect()
    }

    /// MMRM's estimates, with the model's own errors and Satterthwaite's degrees of freedom. They
    /// are right only for people who were drawn one by one, with equal weights.
    pub(crate) fn repeated_measures(&self, job: &Job) -> Result<Vec<Estimate>, Halt> {
        let (terms, target) = (&self.problem.score.terms, self.problem.target);
        let contrasts = Vec::from_iter(terms.iter().map(|term| &term.contrast[..]));
        let spreads = self.fit.spreads(&self.sums, target, &contrasts, job)?;
        let spreads = spreads.ok_or(TrialReason::NoCovariance)?;
        let coefficients = Completion::new(&self.sums, &self.fit, target).coefficients(None);
        let estimate = |(term, spread): (&Term, Spread)| {
            Estimate::new(Method::Em, term, dot(&coefficients, &term.contrast), spread)
        };
        Ok(terms.iter().zip(spreads).map(estimate).collect())
    }
}
