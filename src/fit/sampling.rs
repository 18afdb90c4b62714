//! How the rows came to be sampled: the only code that turns influences into a variance, and the
//! only code that resamples.
//!
//! Callers hand over an influence for each row, never a sum of squares, and derive one frame's sampling
//! from another's here. What makes rows independent is therefore decided in this file alone.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Distribution};

use super::thresholds::LEAST_FREEDOM;
use super::{Cholesky, Masses, Rows, Spread, dot, mean};

/// Someone who is left out keeps this much weight, and their count, so that every model keeps its basis.
const TRACE: f64 = 1e-6;

#[derive(Clone, Debug)]
pub(crate) struct Sampling {
    masses: Masses,
    /// A survey's variance has n − 1 for its divisor, with n counted before any subgroup is taken.
    survey_factor: Option<f64>,
}

/// Independent people who are no survey, such as filled-in cases.
impl From<Masses> for Sampling {
    fn from(masses: Masses) -> Self {
        Self { masses, survey_factor: None }
    }
}

impl Sampling {
    /// For rows with these counts of people and sampling weights, out of `sampled` people in all.
    pub(crate) fn new(counts: Option<Vec<f64>>, weights: Option<Vec<f64>>, sampled: f64) -> Self {
        let survey_factor =
            (weights.is_some() && sampled >= 2.0).then(|| sampled / (sampled - 1.0));
        Self { masses: Masses::new(counts, weights), survey_factor }
    }

    pub(crate) fn masses(&self) -> &Masses {
        &self.masses
    }

    /// Whether people were drawn independently and with equal chances, as a likelihood assumes.
    pub(crate) fn is_simple(&self) -> bool {
        !self.masses.has_sampling_weights()
    }

    /// The sandwich, with divisor n, of one influence for each of `rows`.
    pub(crate) fn variance(&self, rows: &[u32], influence: &[f64]) -> f64 {
        if self.masses.are_ones() {
            return dot(influence, influence);
        }
        let square = |(&row, value): (&u32, &f64)| self.masses.square(row as usize) * value * value;
        rows.iter().zip(influence).map(square).sum()
    }

    /// A model's own variance for a contrast of its coefficients, where the sampling leaves it one.
    pub(crate) fn model_variance(&self, information: &Cholesky, contrast: &[f64]) -> Option<f64> {
        self.is_simple().then(|| information.quadratic(contrast))
    }

    /// The sandwich of one influence for each of `rows`, with all that an interval needs. `left_out` is each
    /// row's influence had every fit been made without it. The degrees of freedom are Satterthwaite's,
    /// from its fourth moment.
    pub(crate) fn spread(
        &self,
        rows: &[u32],
        influence: &[f64],
        left_out: Option<&[f64]>,
    ) -> Spread {
        let [mut people, mut variance, mut squares, mut cubes, mut fourths] = [0.0; 5];
        let is_weighted = self.masses.has_sampling_weights();
        for ((&row, plain), left_out) in
            rows.iter().zip(influence).zip(left_out.unwrap_or(influence))
        {
            let (count, square) =
                (self.masses.count(row as usize), self.masses.square(row as usize));
            let own = if is_weighted { left_out * (square / count).sqrt() } else { *left_out };
            people += count;
            variance += square * plain * plain;
            squares += count * own * own;
            cubes += count * own * own * own;
            fourths += count * (own * own) * (own * own);
        }
        let unsteadiness = fourths / (squares * squares) - people.recip();
        let spread = match unsteadiness.is_finite() {
            false => Spread::normal(variance),
            true => Spread {
                variance,
                corrected: squares.max(variance),
                freedom: (2.0 / unsteadiness.max(0.0)).max(LEAST_FREEDOM),
                skew: cubes / squares.powf(1.5),
            },
        };
        spread.scaled(self.survey_factor.unwrap_or(1.0))
    }

    /// For an estimate whose likelihood gives it `variance`. That is right only if the model is, so
    /// the interval is never narrower than the sandwich. Unless the sampling [`Sampling::is_simple`]
    /// the likelihood is a pseudo-likelihood, whose curvature is no variance at all.
    pub(crate) fn spread_with_model(
        &self,
        variance: f64,
        rows: &[u32],
        influence: &[f64],
    ) -> Spread {
        let robust = self.spread(rows, influence, None);
        match self.is_simple() {
            true => Spread { variance, corrected: robust.corrected.max(variance), ..robust },
            false => robust,
        }
    }

    /// What the spread of a mean of so many `people` is multiplied by, since the mean was fitted to them.
    pub(crate) fn mean_factor(&self, people: f64) -> f64 {
        if self.survey_factor.is_some() { 1.0 } else { people / (people - 1.0).max(1.0) }
    }

    /// The most degrees of freedom that any interval has. Independent people set no limit.
    pub(crate) fn most_freedom(&self) -> f64 {
        f64::INFINITY
    }

    /// Of these rows, which may repeat, each standing for its count of people or else for one.
    pub(crate) fn gathered(&self, rows: &[usize], counts: Option<Vec<f64>>) -> Self {
        let weight = |&row: &usize| self.masses.mass(row) / self.masses.count(row);
        let weights = self.masses.has_sampling_weights().then(|| rows.iter().map(weight).collect());
        Self { masses: Masses::new(counts, weights), ..*self }
    }

    /// What tells apart rows that must not be merged, however equal their values. Nothing does among
    /// independent people.
    pub(crate) fn unit(&self, _row: usize) -> u32 {
        0
    }

    /// Of so many rows, when each of these has been merged `into` one of them.
    pub(crate) fn merged(&self, into: &[u32], rows: usize) -> Self {
        let add_up = |amount: fn(&Masses, usize) -> f64| {
            let mut sums = vec![0.0; rows];
            into.iter()
                .zip(0..)
                .for_each(|(&place, row)| sums[place as usize] += amount(&self.masses, row));
            sums
        };
        let mut masses = Masses::counted(add_up(Masses::count));
        if self.masses.has_sampling_weights() {
            masses = masses.weighted(add_up(Masses::mass), add_up(Masses::square));
        }
        Self { masses, ..*self }
    }

    /// The people of each of `all` rows in one bootstrap sample: a multinomial draw.
    pub(crate) fn resample(&self, all: &Rows, seed: u64, sample: usize) -> Vec<f64> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(sample as u64);
        let mut left = self.masses.count_of(all);
        let mut to_draw = left.round() as u64;
        let draw = |row: usize| {
            let count = self.masses.count(row);
            let drawn = Binomial::new(to_draw, (count / left).clamp(0.0, 1.0))
                .map_or(0, |binomial| binomial.sample(&mut random));
            (to_draw, left) = (to_draw - drawn, left - count);
            drawn as f64
        };
        all.indices().map(draw).collect()
    }

    /// The people of `rows`, each named by its row, dealt at random into at `most` so many groups.
    pub(crate) fn jackknife_groups(&self, rows: &[usize], most: usize) -> Vec<Vec<usize>> {
        let each_person = |&row: &usize| std::iter::repeat_n(row, self.masses.count(row) as usize);
        let mut people: Vec<usize> = rows.iter().flat_map(each_person).collect();
        people.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let count = people.len().min(most);
        (0..count).map(|first| people[first..].iter().copied().step_by(count).collect()).collect()
    }

    /// Of `all` rows, with the people of one such `group` left out.
    pub(crate) fn leaving_out(&self, all: &Rows, group: &[usize]) -> Self {
        let mut shares = vec![1.0; all.len()];
        group.iter().for_each(|&row| shares[row] -= (1.0 - TRACE) / self.masses.count(row));
        let rows = || shares.iter().enumerate();
        let sums = rows().map(|(row, share)| self.masses.mass(row) * share).collect();
        let squares = rows().map(|(row, share)| self.masses.square(row) * share * share).collect();
        Self { masses: self.masses.unweighted().weighted(sums, squares), ..*self }
    }

    /// From the `estimates` that could be computed, with each of so many `groups` left out.
    pub(crate) fn jackknife_variance(&self, estimates: &[f64], groups: usize) -> f64 {
        let mean = mean(estimates);
        let squares: f64 = estimates.iter().map(|value| (value - mean).powi(2)).sum();
        squares / estimates.len() as f64 * (groups as f64 - 1.0)
    }
}
