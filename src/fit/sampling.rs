//! How the rows came to be sampled: the only code that turns influences into a variance, and the
//! only code that resamples.
//!
//! Callers hand over an influence for each row, never a sum of squares, and derive one frame's sampling
//! from another's here. What makes rows independent is therefore decided in this file alone.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Distribution};

use super::thresholds::LEAST_FREEDOM;
use super::{Cholesky, Masses, Rows, Spread, Units, chi_squared_p, dot, fisher_p, mean};

/// Someone who is left out keeps this much weight, and their count, so that every model keeps its basis.
const TRACE: f64 = 1e-6;

#[derive(Clone, Debug)]
pub(crate) struct Sampling {
    masses: Masses,
    /// Nothing among people who were drawn one by one, with no strata.
    units: Option<Units>,
    /// If those have weights, their variance has n − 1 for its divisor, with n counted before any
    /// subgroup is taken.
    survey_factor: Option<f64>,
}

/// Independent people who are no survey, such as filled-in cases.
impl From<Masses> for Sampling {
    fn from(masses: Masses) -> Self {
        Self { masses, units: None, survey_factor: None }
    }
}

impl Sampling {
    /// For rows with these counts of people and sampling weights, out of `sampled` people in all.
    pub(crate) fn new(
        counts: Option<Vec<f64>>,
        weights: Option<Vec<f64>>,
        units: Option<Units>,
        sampled: f64,
    ) -> Self {
        let is_plain_survey = weights.is_some() && units.is_none() && sampled >= 2.0;
        let survey_factor = is_plain_survey.then(|| sampled / (sampled - 1.0));
        Self { masses: Masses::new(counts, weights), units, survey_factor }
    }

    pub(crate) fn units(&self) -> Option<&Units> {
        self.units.as_ref()
    }

    pub(crate) fn clusters(&self) -> Option<&Units> {
        self.units().filter(|units| units.are_clusters())
    }

    pub(crate) fn masses(&self) -> &Masses {
        &self.masses
    }

    /// Whether people were drawn independently and with equal chances, as a likelihood assumes.
    pub(crate) fn is_simple(&self) -> bool {
        !self.masses.has_sampling_weights() && self.units.is_none()
    }

    /// The sandwich of one influence for each of `rows`. With no clusters or strata its divisor is n.
    pub(crate) fn variance(&self, rows: &[u32], influence: &[f64]) -> f64 {
        if let Some(units) = &self.units {
            return units.variance(&self.masses, rows, influence);
        } else if self.masses.are_ones() {
            return dot(influence, influence);
        }
        let square = |(&row, value): (&u32, &f64)| self.masses.square(row as usize) * value * value;
        rows.iter().zip(influence).map(square).sum()
    }

    /// Between the totals of two influences; zero if either has no variance.
    pub(crate) fn correlation(&self, rows: &[u32], a: &[f64], b: &[f64]) -> f64 {
        self.errors_and_correlation(rows, a, b).1
    }

    pub(crate) fn covariance(&self, rows: &[u32], a: &[f64], b: &[f64]) -> f64 {
        let ([of_a, of_b], correlation) = self.errors_and_correlation(rows, a, b);
        of_a * of_b * correlation
    }

    fn errors_and_correlation(&self, rows: &[u32], a: &[f64], b: &[f64]) -> ([f64; 2], f64) {
        let errors @ [of_a, of_b] = [a, b].map(|own| self.variance(rows, own).sqrt());
        let sum = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a / of_a + b / of_b));
        let correlation = self.variance(rows, &sum) / 2.0 - 1.0;
        (errors, if correlation.is_finite() { correlation.clamp(-1.0, 1.0) } else { 0.0 })
    }

    /// A model's own variance for a contrast of its coefficients, where the sampling leaves it one.
    pub(crate) fn model_variance(&self, information: &Cholesky, contrast: &[f64]) -> Option<f64> {
        self.is_simple().then(|| information.quadratic(contrast))
    }

    /// The sandwich of one influence for each of `rows`, with all that an interval needs. `left_out` is each
    /// row's influence had every fit been made without it.
    pub(crate) fn spread(
        &self,
        rows: &[u32],
        influence: &[f64],
        left_out: Option<&[f64]>,
    ) -> Spread {
        let Some(units) = &self.units else {
            return self.spread_of_people(rows, influence, left_out);
        };
        let variance = self.variance(rows, influence);
        let corrected = left_out.map_or(variance, |it| self.variance(rows, it).max(variance));
        // The totals of clusters are too few to show their own shape.
        let shape = match units.are_clusters() {
            true => Spread::normal(variance),
            false => self.spread_of_people(rows, influence, left_out),
        };
        Spread { variance, corrected, ..shape }
    }

    /// The degrees of freedom are Satterthwaite's, from the fourth moment.
    fn spread_of_people(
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
        let is_counted = self.survey_factor.is_some() || self.units.is_some();
        if is_counted { 1.0 } else { people / (people - 1.0).max(1.0) }
    }

    /// The design's degrees of freedom for an estimate from `rows`: the units among them, less their
    /// strata (Korn and Graubard, Analysis of Health Surveys, 1999). Without units there is no limit.
    pub(crate) fn freedom(&self, rows: &[u32]) -> f64 {
        let reached = self.units().map(|units| units.reached(&self.masses, rows));
        reached.map_or(f64::INFINITY, |(units, strata)| units - strata)
    }

    /// Whether `rows` have nothing to show how clusters differ.
    pub(crate) fn is_one_cluster(&self, rows: &[u32]) -> bool {
        self.clusters().is_some_and(|clusters| clusters.reached(&self.masses, rows).0 == 1.0)
    }

    /// The p-value of a sum of so many `squares` of scores over `rows`, each of which has been divided
    /// by a standard error that this sampling gave.
    pub(crate) fn p_value(&self, statistic: f64, squares: f64, rows: &[u32]) -> f64 {
        match self.units {
            Some(_) => fisher_p(statistic / squares, squares, self.freedom(rows).max(1.0)),
            None => chi_squared_p(statistic, squares),
        }
    }

    /// Of these rows, which may repeat, each standing for its count of people or else for one.
    pub(crate) fn gathered(&self, rows: &[usize], counts: Option<Vec<f64>>) -> Self {
        let weight = |&row: &usize| self.masses.mass(row) / self.masses.count(row);
        let weights = self.masses.has_sampling_weights().then(|| rows.iter().map(weight).collect());
        let units = self.units().map(|units| units.gathered(rows.iter().copied()));
        Self { masses: Masses::new(counts, weights), units, ..*self }
    }

    /// What tells apart rows that must not be merged, however equal their values. Nothing does among
    /// independent people.
    pub(crate) fn unit(&self, row: usize) -> u32 {
        self.units().map_or(0, |units| units.group_of_row()[row])
    }

    /// Of the `kept` rows, when each row has been merged `into` one of them.
    pub(crate) fn merged(&self, into: &[u32], kept: &[usize]) -> Self {
        let add_up = |amount: fn(&Masses, usize) -> f64| {
            let mut sums = vec![0.0; kept.len()];
            into.iter()
                .zip(0..)
                .for_each(|(&place, row)| sums[place as usize] += amount(&self.masses, row));
            sums
        };
        let mut masses = Masses::counted(add_up(Masses::count));
        if self.masses.has_sampling_weights() {
            masses = masses.weighted(add_up(Masses::mass), add_up(Masses::square));
        }
        let units = self.units().map(|units| units.gathered(kept.iter().copied()));
        Self { masses, units, ..*self }
    }

    /// One bootstrap sample of `all` rows: which it has, and their sampling.
    pub(crate) fn resample(&self, all: &Rows, seed: u64, sample: usize) -> (Vec<usize>, Self) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(sample as u64);
        let (rows, counts, units): (Vec<usize>, Vec<f64>, _) = match self.clusters() {
            Some(clusters) => {
                let (rows, clusters) = clusters.resample_clusters(&mut random);
                let counts = rows.iter().map(|&row| self.masses.count(row)).collect();
                (rows, counts, Some(clusters))
            }
            None => {
                let people = self.resample_people(all, &mut random).into_iter().enumerate();
                let (rows, counts): (Vec<_>, _) = people.filter(|it| it.1 > 0.0).unzip();
                let units = self.units().map(|units| units.gathered(rows.iter().copied()));
                (rows, counts, units)
            }
        };
        let weight = |&row: &usize| {
            let rescaling = self.units().map_or(1.0, |units| units.rescaling(row));
            rescaling * self.masses.mass(row) / self.masses.count(row)
        };
        let weights = (!self.is_simple()).then(|| rows.iter().map(weight).collect());
        (rows, Self { masses: Masses::new(Some(counts), weights), units, ..*self })
    }

    /// The people of each of `all` rows: a multinomial draw in each stratum. Some of a stratum's draws
    /// fall on its people outside these rows.
    fn resample_people(&self, all: &Rows, random: &mut ChaCha8Rng) -> Vec<f64> {
        let mut strata: Vec<(f64, u64)> = match self.units() {
            Some(units) => units.drawn().iter().map(|&it| (it, it.round() as u64 - 1)).collect(),
            None => vec![(self.masses.count_of(all), self.masses.count_of(all).round() as u64)],
        };
        let draw = |row: usize| {
            let (left, to_draw) = &mut strata[self.unit(row) as usize];
            let count = self.masses.count(row);
            let drawn = Binomial::new(*to_draw, (count / *left).clamp(0.0, 1.0))
                .map_or(0, |binomial| binomial.sample(random));
            (*to_draw, *left) = (*to_draw - drawn, *left - count);
            drawn as f64
        };
        all.indices().map(draw).collect()
    }

    /// The people of `rows`, each named by its row, dealt at random into at `most` so many groups. A
    /// cluster stays together.
    pub(crate) fn jackknife_groups(&self, rows: &[usize], most: usize) -> Vec<Vec<usize>> {
        let each_person = |&row: &usize| std::iter::repeat_n(row, self.masses.count(row) as usize);
        let people = rows.iter().flat_map(each_person);
        let mut units: Vec<Vec<usize>> = match self.clusters() {
            Some(_) => {
                let mut clusters = people.into_group_map_by(|&row| self.unit(row));
                rows.iter().filter_map(|&row| clusters.remove(&self.unit(row))).collect()
            }
            None => people.map(|row| vec![row]).collect(),
        };
        units.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let count = units.len().min(most);
        let group =
            |first: usize| units[first..].iter().step_by(count).flatten().copied().collect();
        (0..count).map(group).collect()
    }

    /// Of `all` rows, with the people of one such `group` left out.
    pub(crate) fn leaving_out(&self, all: &Rows, group: &[usize]) -> Self {
        let mut shares = vec![1.0; all.len()];
        group.iter().for_each(|&row| shares[row] -= (1.0 - TRACE) / self.masses.count(row));
        let rows = || shares.iter().enumerate();
        let sums = rows().map(|(row, share)| self.masses.mass(row) * share).collect();
        let squares = rows().map(|(row, share)| self.masses.square(row) * share * share).collect();
        Self { masses: self.masses.unweighted().weighted(sums, squares), ..self.clone() }
    }

    /// From the `estimates` that could be computed, with each of so many `groups` left out.
    pub(crate) fn jackknife_variance(&self, estimates: &[f64], groups: usize) -> f64 {
        let mean = mean(estimates);
        let squares: f64 = estimates.iter().map(|value| (value - mean).powi(2)).sum();
        squares / estimates.len() as f64 * (groups as f64 - 1.0)
    }
}
