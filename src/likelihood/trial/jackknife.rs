//! The whole analysis again with each person, cluster or group of them left out. A replicate takes its
//! people from the sums, and climbs from the fit to everybody.

use rayon::prelude::*;

use super::TrialModel;
use super::completion::Completion;
use super::reml::{self, Reml};
use crate::choice::AfterDropout;
use crate::fit::{Cholesky, Design, DesignColumn, Spread, add_scaled, dot};
use crate::job::{Halt, Job};
use crate::notice::{TrialReason, require};
use crate::question::{Estimate, Frame, Method, Term};

/// More people than these are left out in groups, which are fewer where the model is large.
const MOST_GROUPS: f64 = 1000.0;
const FEWEST_GROUPS: f64 = 100.0;
/// For one step of every replicate.
const MOST_WORK: f64 = 5e7;
/// People who are left out keep this share of their weight, so that a level of one person keeps its
/// coefficient.
const TRACE: f64 = 1e-7;
const ASSUMPTIONS: [Option<AfterDropout>; 4] =
    [None, Some(AfterDropout::Jump), Some(AfterDropout::Copy), Some(AfterDropout::Increments)];

/// One analysis of everybody, or of all but some.
struct Replicate {
    /// The rows of those left out, and what each of them weighs.
    left_out: Vec<(usize, f64)>,
    /// For each of [`ASSUMPTIONS`].
    coefficients: [Vec<f64>; 4],
    gram: Cholesky,
}

pub(crate) struct Jackknife<'a> {
    frame: &'a Frame,
    predictors: &'a [DesignColumn],
    /// The rows that miss the question's visit.
    is_missing: Vec<bool>,
    whole: Replicate,
    replicates: Vec<Replicate>,
}

impl<'a> TrialModel<'a> {
    pub(crate) fn jackknife(&self, job: &Job) -> Result<Jackknife<'a>, Halt> {
        let (problem, frame) = (&self.problem, self.problem.frame);
        let (people, sources) = frame.one_row_each();
        let is_one = |row: usize| people.masses().count(row) == 1.0;
        require!(people.all().indices().all(is_one), TrialReason::NoWholePeople);
        let most = (MOST_WORK / reml::work(&self.sums)).clamp(FEWEST_GROUPS, MOST_GROUPS);
        let analysed = |sums: &_, fit: &_, left_out| {
            let completion = Completion::new(sums, fit, problem.target);
            let coefficients = ASSUMPTIONS.map(|assumed| completion.coefficients(assumed));
            Replicate { left_out, coefficients, gram: completion.into_gram() }
        };
        let replicate = |group: &Vec<usize>| {
            let weighed = |&person: &usize| {
                (sources[person] as usize, (1.0 - TRACE) * people.masses().mass(person))
            };
            let (left_out, mut sums) =
                (Vec::from_iter(group.iter().map(weighed)), self.sums.clone());
            left_out.iter().for_each(|&(row, mass)| sums.add(problem, row, -mass));
            let fit = Reml::new(&sums, Some(&self.fit), job)?;
            Ok(analysed(&sums, &fit.map_err(|_| TrialReason::NoJackknife)?, left_out))
        };
        let groups = people.jackknife_groups(most as usize);
        let replicates: Vec<Result<Replicate, Halt>> = groups.par_iter().map(replicate).collect();
        job.check()?;
        let outcome = &problem.visits[problem.target];
        Ok(Jackknife {
            frame,
            predictors: &problem.score.predictors,
            is_missing: frame.all().indices().map(|row| outcome.in_row(row).is_nan()).collect(),
            whole: analysed(&self.sums, &self.fit, Vec::new()),
            replicates: replicates.into_iter().collect::<Result<_, _>>()?,
        })
    }
}

impl Jackknife<'_> {
    pub(crate) fn replicates(&self) -> usize {
        self.replicates.len()
    }

    /// With no assumption it is the estimate under MAR.
    pub(crate) fn estimate(&self, assumed: Option<AfterDropout>, term: &Term) -> Estimate {
        let (value, replicates) = self.values(assumed, term);
        let rows = self.frame.people() - self.predictors.len() as f64;
        let limits = [self.replicates() as f64 - 1.0, term.freedom, term.imbalance.freedom];
        let freedom = limits.into_iter().fold(rows, f64::min).max(1.0);
        let spread = Spread { freedom, ..Spread::normal(self.variance(&replicates)) };
        Estimate::new(assumed.map_or(Method::Em, AfterDropout::method), term, value, spread)
    }

    /// `base` with each filled-in value higher by `shift` in its row. The variance of `base` may be the
    /// model's, so the replicates are scaled to it, and say how it goes with that of the shift.
    pub(crate) fn shifted(
        &self,
        assumed: Option<AfterDropout>,
        (term, base): (&Term, &Estimate),
        shift: &DesignColumn,
    ) -> Estimate {
        let rows = self.frame.all().filter(|row| self.is_missing[row]);
        let shifts = Vec::from_iter(rows.indices().map(|row| shift.in_row(row)));
        let design = Design::Columns(self.predictors.to_vec());
        let totals = design.transposed(self.frame.masses(), &rows, Some(&shifts));
        let moved = |replicate: &Replicate| {
            let mut totals = totals.clone();
            for &(row, mass) in replicate.left_out.iter().filter(|it| self.is_missing[it.0]) {
                let cells = Vec::from_iter(self.predictors.iter().map(|it| it.in_row(row)));
                add_scaled(&mut totals, -mass * shift.in_row(row), &cells);
            }
            dot(&replicate.gram.solve(&totals), &term.contrast)
        };
        let own = self.values(assumed, term).1;
        let scale = (base.spread.variance / self.variance(&own)).sqrt();
        let both = own.iter().zip(&self.replicates).map(|(own, it)| scale * own + moved(it));
        let variance = self.variance(&Vec::from_iter(both));
        let spread = Spread { variance, corrected: variance, ..base.spread };
        Estimate::new(base.method, term, base.estimate + moved(&self.whole), spread)
    }

    /// A term's value for everybody, and in each replicate.
    fn values(&self, assumed: Option<AfterDropout>, term: &Term) -> (f64, Vec<f64>) {
        let place = assumed.map_or(0, |it| it as usize + 1);
        let value = |it: &Replicate| dot(&it.coefficients[place], &term.contrast);
        (value(&self.whole), self.replicates.iter().map(value).collect())
    }

    fn variance(&self, values: &[f64]) -> f64 {
        self.frame.sampling().jackknife_variance(values, values.len())
    }
}
