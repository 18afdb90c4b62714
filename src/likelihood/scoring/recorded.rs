//! How well the patterns fit under the recorded reading, when the data are not monotone.
//!
//! The likelihood then splits into one of the values and one of the patterns given what each shows.
//! No one parametric model covers every such mechanism, so the graph is scored by the better of two
//! that both give every pattern that occurs a free chance:
//!
//! - *in turn*: each variable goes missing given what happened to the earlier ones (Robins and Gill,
//!   Statistics in Medicine 16, 1997);
//! - *by offer*: a pattern is offered at random, and takes effect with a chance that depends on the
//!   values that it leaves (Schouten, Lugtig and Vink, J. Stat. Comput. Simul. 88, 2018).
//!
//! An arrow from a fully observed variable always costs its coefficients. One from a partly missing
//! variable has no effect in some patterns, so it is fitted, and paid for, only where BIC wants it.

use std::collections::HashMap;

use itertools::Itertools;

use crate::fit::random::normalise;
use crate::fit::{Cholesky, Dense, Gram, Logistic, Rows};
use crate::job::{Halt, Job};
use crate::likelihood::em::{EStep, Tolerance, climb};
use crate::likelihood::model::{
    CodedSample, Extras, Records, TableUse, TermColumns, Terms, log_expit, of_node,
};

/// With more patterns, a term for each costs more than it can ever gain.
const MOST_FREE_PATTERNS: usize = 128;
const MOST_OFFERS: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct PatternScore {
    pub log_likelihood: f64,
    pub parameters: usize,
    /// Each cause and the variable whose indicator it was found to drive, of those that had to earn it.
    pub chosen: Vec<(usize, usize)>,
}

impl PatternScore {
    fn better(self, other: Option<Self>, sample: &CodedSample) -> Self {
        let bic = |score: &Self| sample.bic(score.log_likelihood, score.parameters);
        other.filter(|other| bic(other) < bic(&self)).unwrap_or(self)
    }
}

pub(super) struct PatternScorer<'a> {
    pub sample: &'a CodedSample<'a>,
    /// For each variable, those with an arrow into its indicator.
    pub causes: Vec<Vec<usize>>,
    /// Fully observed causes must earn their coefficients too, as in a search.
    pub chooses_all: bool,
    pub extras: &'a [Extras],
    /// Nobody who misses everything is in the file.
    pub is_truncated: bool,
}

/// Every column of `terms` in every row. A main effect is zero where its node is missing.
fn columns_of(sample: &CodedSample, terms: &Terms, records: &Records) -> Vec<Vec<f64>> {
    let (mut all, mut columns) =
        (vec![vec![0.0; sample.rows()]; terms.width()], TermColumns::default());
    for window in records.windows() {
        columns.read(terms, &window);
        for (at, row) in window.span.enumerate() {
            columns.for_each(at, |column, value| all[column][row] = value);
        }
    }
    all
}

/// The columns of each variable and indicator, without an intercept.
pub(crate) fn main_effects(sample: &CodedSample) -> Vec<Vec<Vec<f64>>> {
    let records = sample.records(&Vec::from_iter(0..sample.rows()));
    let of = |node| columns_of(sample, &Terms::linear(sample, &[node], &[]), &records).split_off(1);
    (0..2 * sample.variables.len()).map(of).collect()
}

pub(crate) fn slices(columns: &[Vec<f64>]) -> Vec<&[f64]> {
    columns.iter().map(Vec::as_slice).collect()
}

impl PatternScorer<'_> {
    /// `sample` has no drawn values.
    pub(crate) fn score(&self, job: &Job) -> Result<PatternScore, Halt> {
        let sample = self.sample;
        let effects = main_effects(sample);
        Ok(self.in_turn(&effects, job)?.better(self.by_offer(&effects, job)?, sample))
    }

    fn is_forced(&self, cause: usize) -> bool {
        !self.chooses_all && !self.sample.variables[cause].is_partial()
    }

    fn misses(&self, row: usize, variable: usize) -> bool {
        self.sample.row(row)[variable].is_nan()
    }

    fn in_turn(&self, effects: &[Vec<Vec<f64>>], job: &Job) -> Result<PatternScore, Halt> {
        let (sample, mut total) = (self.sample, PatternScore::default());
        let (order, records) =
            (sample.by_missing(), sample.records(&Vec::from_iter(0..sample.rows())));
        // Each row's pattern among the earlier variables.
        let mut so_far = vec![0_u64; sample.rows()];
        for (place, &variable) in order.iter().enumerate() {
            job.check()?;
            let (node, earlier) = (sample.indicator_node(variable), &order[..place]);
            let forced: Vec<usize> =
                self.causes[variable].iter().copied().filter(|&it| self.is_forced(it)).collect();
            let factor =
                of_node(sample, node, &forced, &self.extras[node].among(&forced), TableUse::Always);
            let forced_columns = columns_of(sample, factor.terms()[0], &records);
            let is_open = |cause: &usize| {
                !forced.contains(cause)
                    && (earlier.contains(cause) || !sample.variables[*cause].is_partial())
            };
            let open: Vec<usize> = self.causes[variable].iter().copied().filter(is_open).collect();
            let fit = |rows: &Rows, groups: &[Vec<f64>], indicators: &[usize]| {
                let nodes = open
                    .iter()
                    .copied()
                    .chain(indicators.iter().map(|&it| sample.indicator_node(it)));
                let optional: Vec<Vec<&[f64]>> = nodes.map(|node| slices(&effects[node])).collect();
                let logistic =
                    Logistic { outcomes: &effects[node][0], rows, masses: sample.masses };
                let fixed = [slices(&forced_columns), slices(groups)].concat();
                let (fit, chosen, parameters) =
                    logistic.select(&fixed, &optional, sample.people().ln(), job)?;
                let arrow = |block| Some((*open.get(block)?, variable));
                let chosen = chosen.into_iter().filter_map(arrow).collect();
                Ok::<_, Halt>(PatternScore {
                    log_likelihood: fit.log_likelihood,
                    parameters,
                    chosen,
                })
            };
            // Whoever has missed all the others is in the file only by having the last.
            let is_settled = |row: usize| {
                self.is_truncated
                    && place + 1 == order.len()
                    && so_far[row].count_ones() as usize == place
            };
            let mut own =
                fit(&Rows::all(sample.rows()).filter(|row| !is_settled(row)), &[], earlier)?;
            if sample.patterns.len() <= MOST_FREE_PATTERNS {
                let mut outcomes: HashMap<u64, u8> = HashMap::new();
                (0..sample.rows()).for_each(|row| {
                    *outcomes.entry(so_far[row]).or_default() |=
                        1 << u8::from(self.misses(row, variable))
                });
                let mixed = outcomes.iter().filter(|it| *it.1 == 3).map(|it| it.0).sorted();
                let group =
                    |start: &u64| so_far.iter().map(|own| f64::from(own == start)).collect();
                let rows = Rows::all(sample.rows()).filter(|row| outcomes[&so_far[row]] == 3);
                let free = match rows.is_empty() {
                    true => PatternScore::default(),
                    false => fit(&rows, &Vec::from_iter(mixed.skip(1).map(group)), &[])?,
                };
                own = own.better(Some(free), sample);
            }
            total.log_likelihood += own.log_likelihood;
            total.parameters += own.parameters;
            total.chosen.extend(own.chosen);
            so_far.iter_mut().enumerate().for_each(|(row, pattern)| {
                *pattern |= u64::from(self.misses(row, variable)) << place
            });
        }
        Ok(total)
    }

    /// Nothing when no row is complete, or the patterns are many.
    fn by_offer(&self, effects: &[Vec<Vec<f64>>], job: &Job) -> Result<Option<PatternScore>, Halt> {
        let sample = self.sample;
        let (complete, mut others): (Vec<_>, Vec<_>) =
            sample.patterns.iter().partition(|pattern| pattern.missing.is_empty());
        let Some(complete) = complete.first().filter(|_| others.len() <= MOST_OFFERS) else {
            return Ok(None);
        };
        others.sort_by_key(|pattern| (pattern.missing.len(), pattern.missing.clone()));
        let as_rows = |rows: &[usize]| -> Rows { rows.iter().map(|&row| row as u32).collect() };
        let (ones, mut paid, mut chosen) = (vec![1.0; sample.rows()], Vec::new(), Vec::new());
        let (mut offers, mut start) =
            (Vec::new(), vec![(sample.people() / complete.people - 1.0).ln()]);
        for pattern in others {
            job.check()?;
            let arrows = pattern
                .missing
                .iter()
                .flat_map(|&to| self.causes[to].iter().map(move |&from| (from, to)));
            let arrows: Vec<(usize, usize)> =
                arrows.filter(|(from, _)| !pattern.missing.contains(from)).collect();
            let causes: Vec<usize> =
                arrows.iter().map(|&(from, _)| from).sorted_unstable().dedup().collect();
            let is_owed = |cause: &usize| {
                self.is_forced(*cause)
                    && arrows.iter().any(|it| it.0 == *cause && !paid.contains(it))
            };
            let (mut used, open): (Vec<usize>, Vec<usize>) = causes.into_iter().partition(is_owed);
            paid.extend(&arrows);
            let mut both = [&complete.rows[..], &pattern.rows].concat();
            both.sort_unstable();
            let logistic = Logistic {
                outcomes: &effects[sample.indicator_node(pattern.missing[0])][0],
                rows: &as_rows(&both),
                masses: sample.masses,
            };
            let columns = |causes: &[usize]| {
                Vec::from_iter(causes.iter().flat_map(|&cause| slices(&effects[cause])))
            };
            let optional: Vec<_> = open.iter().map(|&cause| slices(&effects[cause])).collect();
            let fixed = [vec![&ones[..]], columns(&used)].concat();
            let picked = logistic.select(&fixed, &optional, sample.people().ln(), job)?.1;
            for cause in picked.into_iter().map(|block| open[block]) {
                chosen.extend(arrows.iter().filter(|it| it.0 == cause));
                used.push(cause);
            }
            let columns = [vec![&ones[..]], columns(&used)].concat();
            // A rough curvature will do to scale the steps of the climb.
            let share = pattern.people / (pattern.people + complete.people);
            let weights: Vec<f64> =
                both.iter().map(|&row| sample.masses.mass(row) * share / 2.0).collect();
            let scale =
                Gram::Dense(Dense::gram_of(&columns, logistic.rows, Some(&weights))).factor();
            let first = start.len();
            start.push(pattern.people.ln());
            start.resize(first + columns.len(), 0.0);
            offers.push(Offer { rows: as_rows(&pattern.rows), columns, first, scale });
        }
        let model = Offers { sample, complete: as_rows(&complete.rows), offers };
        let tolerance = Tolerance::rough(sample.people());
        let summit = climb(start, |theta| Ok(Some(model.slope(theta))), tolerance, &job.quiet())?;
        chosen.sort_unstable();
        chosen.dedup();
        let parameters = model.offers.iter().map(|offer| offer.scale.rank()).sum();
        Ok(Some(PatternScore { log_likelihood: summit.log_likelihood, parameters, chosen }))
    }
}

/// Its coefficients start at `first`: the log odds of being offered, and then the slopes.
struct Offer<'a> {
    rows: Rows,
    columns: Vec<&'a [f64]>,
    first: usize,
    scale: Cholesky,
}

/// The first coefficient is the log odds that any offer takes effect, with every cause at zero.
struct Offers<'a> {
    sample: &'a CodedSample<'a>,
    complete: Rows,
    offers: Vec<Offer<'a>>,
}

impl Offers<'_> {
    fn slope(&self, theta: &[f64]) -> EStep<'_> {
        let (masses, mut gradient) = (self.sample.masses, vec![0.0; theta.len()]);
        let mut shares: Vec<f64> = self.offers.iter().map(|offer| theta[offer.first]).collect();
        normalise(&mut shares);
        let log_odds = |offer: &Offer, rows: &Rows| {
            let slopes = &theta[offer.first + 1..][..offer.columns.len() - 1];
            Dense::predict_from(&offer.columns, &[&theta[..1], slopes].concat(), rows)
        };
        // For each offer and complete row, the chance that it was made and did not take effect.
        let declined = |(offer, share): (&Offer, &f64)| {
            Vec::from_iter(
                log_odds(offer, &self.complete).into_iter().map(|it| share * log_expit(it).1),
            )
        };
        let declined: Vec<Vec<f64>> = self.offers.iter().zip(&shares).map(declined).collect();
        let chances: Vec<f64> =
            (0..self.complete.len()).map(|at| declined.iter().map(|own| own[at]).sum()).collect();
        let complete = self.complete.indices().zip(&chances);
        let mut log_likelihood: f64 = complete.map(|(row, it)| masses.mass(row) * it.ln()).sum();
        for ((offer, share), declined) in self.offers.iter().zip(&shares).zip(&declined) {
            // A row's people who were made this offer, and what they add to the slope in its log odds.
            let mut add = |row: usize, offered: f64, residual: f64| {
                gradient[offer.first] += offered;
                gradient[0] += offered * residual;
                for (slope, column) in
                    gradient[offer.first + 1..].iter_mut().zip(&offer.columns[1..])
                {
                    *slope += offered * residual * column[row];
                }
            };
            for (row, log_odds) in offer.rows.indices().zip(log_odds(offer, &offer.rows)) {
                let (log_chance, residual) = log_expit(log_odds);
                log_likelihood += masses.mass(row) * (share.ln() + log_chance);
                add(row, masses.mass(row), residual);
            }
            for ((row, declined), chance) in self.complete.indices().zip(declined).zip(&chances) {
                add(row, masses.mass(row) * declined / chance, declined / share - 1.0);
            }
            gradient[offer.first] -= self.sample.people() * share;
        }
        let precondition = Box::new(|direction: &mut [f64]| {
            direction[0] *= 4.0 / self.sample.people();
            for offer in &self.offers {
                offer.scale.solve_in_place(&mut direction[offer.first..][..offer.columns.len()]);
            }
        });
        EStep { log_likelihood, gradient, precondition }
    }
}
