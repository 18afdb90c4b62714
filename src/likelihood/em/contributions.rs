//! The estimand's equation in every row's completions, and how its terms depend on the model.

use std::ops::Range;

use super::completion::Completions;
use super::filler::Filler;
use crate::fit::kernels::{self, Strip};
use crate::fit::{add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::model::Evaluation;
use crate::likelihood::target::{FilledAnalysis, Target};
use crate::notice::{ModelReason, require};

/// Filled-in cases times terms: what is held in memory at once.
const MOST_CONTRIBUTIONS: usize = 40_000_000;

/// The analysis of every row's completions, and the cases of each row. One that has the estimand's
/// variables is its own only case.
pub(super) fn complete(
    filler: &dyn Filler,
    target: &Target,
    job: &Job,
) -> Result<(FilledAnalysis, Vec<Range<usize>>), Halt> {
    let sample = target.sample;
    let (seen, unseen): (Vec<_>, Vec<_>) =
        (0..sample.rows()).partition(|&it| target.is_seen_in(it));
    let count: usize = unseen.iter().map(|&row| filler.cases_in(row)).sum();
    let is_held = count * target.score.terms.len().max(4) <= MOST_CONTRIBUTIONS;
    require!(is_held, ModelReason::TooManyToHold(target.score.variables.clone()));
    let mut all = target.cases();
    for rows in seen.chunks(kernels::BLOCK_ROWS) {
        target.push(
            &mut all,
            rows,
            &sample.records(rows),
            rows.iter().map(|&row| sample.masses.mass(row)),
        );
    }
    let fill = |cases: &mut _, rows: &[usize], spare: &mut _| {
        let own = filler.fill(rows, spare);
        target.push(cases, &own.rows, &own.records, own.weights(sample.masses));
    };
    let parts =
        sample.in_groups(&unseen, |row| filler.cases_in(row), || target.cases(), fill, job)?;
    parts.into_iter().for_each(|part| all.append(part));
    let (mut spans, mut end) = (vec![0..0; sample.rows()], 0);
    let counts = unseen.iter().map(|&row| (row, filler.cases_in(row)));
    for (row, count) in seen.iter().map(|&row| (row, 1)).chain(counts) {
        (spans[row], end) = (end..end + count, end + count);
    }
    Ok((target.analyse(all)?, spans))
}

/// How one term depends on the missing values.
#[derive(Clone)]
pub(super) struct Dependence {
    /// Σ Var(b | observed).
    pub variance: f64,
    /// Σ Cov(b, S | observed).
    pub slopes: Vec<f64>,
}

/// Each term's contribution in each case, and the cases of each row.
pub(super) struct Contributions<'a> {
    pub filler: &'a dyn Filler,
    pub target: &'a Target<'a>,
    pub of_terms: Vec<Vec<f64>>,
    pub spans: Vec<Range<usize>>,
    /// The model's parameters.
    pub width: usize,
}

impl Contributions<'_> {
    fn of(&self, term: usize, row: usize) -> &[f64] {
        &self.of_terms[term][self.spans[row].clone()]
    }

    /// Visits each block of `completions` with its scores.
    fn with_scores(
        &self,
        completions: &Completions,
        spare: &mut Evaluation,
        mut visit: impl FnMut(Range<usize>, &[Strip]),
    ) {
        let mut scores = vec![Strip::ZERO; self.width];
        for window in completions.records.windows() {
            self.filler.scores(&window, &completions.rows[window.span.clone()], spare, &mut scores);
            visit(window.span, &scores);
        }
    }

    pub(super) fn dependences(&self, job: &Job) -> Result<Vec<Dependence>, Halt> {
        let (sample, terms) = (self.target.sample, self.of_terms.len());
        let zeros = || vec![Dependence { variance: 0.0, slopes: vec![0.0; self.width] }; terms];
        let add = |sums: &mut Vec<Dependence>, rows: &[usize], spare: &mut _| {
            let completions = self.filler.fill(rows, spare);
            let mut weighted = vec![Vec::from_iter(completions.weights(sample.masses)); terms];
            for (term, (sum, weighted)) in sums.iter_mut().zip(&mut weighted).enumerate() {
                for (&row, span) in rows.iter().zip(&completions.spans) {
                    let mean = dot(self.of(term, row), &completions.chances[span.clone()]);
                    for (weight, own) in weighted[span.clone()].iter_mut().zip(self.of(term, row)) {
                        *weight *= own - mean;
                        sum.variance += *weight * (own - mean);
                    }
                }
            }
            let mut slopes = Vec::from_iter(sums.iter_mut().map(|sum| &mut sum.slopes));
            self.with_scores(&completions, spare, |span, scores| {
                let vectors =
                    Vec::from_iter(weighted.iter().map(|it| Strip::of(&it[span.clone()])));
                kernels::add_transposed(scores, span.len(), &vectors, &mut slopes);
            });
        };
        let rows = Vec::from_iter((0..sample.rows()).filter(|&row| !self.target.is_seen_in(row)));
        let parts = sample.in_groups(&rows, |row| self.filler.cases_in(row), zeros, add, job)?;
        let mut total = zeros();
        for (term, part) in parts.iter().flat_map(|part| part.iter().enumerate()) {
            total[term].variance += part.variance;
            add_scaled(&mut total[term].slopes, 1.0, &part.slopes);
        }
        Ok(total)
    }

    /// For each term, the influence of each row. `directions` are I⁻¹ D.
    pub(super) fn influences(
        &self,
        directions: &[Vec<f64>],
        job: &Job,
    ) -> Result<Vec<Vec<f64>>, Halt> {
        let (sample, sets) =
            (self.target.sample, Vec::from_iter(directions.iter().map(Vec::as_slice)));
        let nothing = || vec![Vec::new(); sets.len()];
        let add = |influences: &mut Vec<Vec<f64>>, rows: &[usize], spare: &mut _| {
            let (completions, mut through_model) = (self.filler.fill(rows, spare), nothing());
            self.with_scores(&completions, spare, |span, scores| {
                let mut sums = vec![Strip::ZERO; sets.len()];
                kernels::add_combinations(scores, span.len(), &sets, &mut sums);
                through_model
                    .iter_mut()
                    .zip(&sums)
                    .for_each(|(all, it)| all.extend(&it[..span.len()]));
            });
            for (term, (influences, through_model)) in
                influences.iter_mut().zip(through_model).enumerate()
            {
                influences.extend(rows.iter().zip(&completions.spans).map(|(&row, span)| {
                    let (chances, own) = (&completions.chances[span.clone()], self.of(term, row));
                    let direct = if let [only] = own { *only } else { dot(chances, own) };
                    direct + dot(chances, &through_model[span.clone()])
                }));
            }
        };
        let rows = Vec::from_iter(0..sample.rows());
        let parts = sample.in_groups(&rows, |row| self.filler.cases_in(row), nothing, add, job)?;
        let of_term = |term: usize| parts.iter().flat_map(|part| &part[term]).copied().collect();
        Ok((0..sets.len()).map(of_term).collect())
    }
}
