//! The ways to fill in one record under a network, each with its conditional chance.
//!
//! Missing categories are enumerated. Given those, the normal factors make the missing numbers
//! jointly normal, and a quadrature rule laid over that law is reweighted by the other factors.

use std::collections::HashMap;
use std::sync::Arc;

use super::quadrature::{Fineness, Quadrature};
use crate::fit::random::normalise;
use crate::fit::{Cholesky, add_outer, add_scaled, dot};
use crate::likelihood::matrix::zeros_in;
use crate::likelihood::model::{CodedSample, Evaluation, Network, NodeLaw};
use crate::likelihood::target::Integrand;

/// What a network leaves unknown in the rows of one pattern.
#[derive(Clone, Debug)]
pub(crate) struct Gaps {
    pub numbers: Vec<usize>,
    /// Each missing categorical variable with its number of levels.
    pub categories: Vec<(usize, usize)>,
    /// The factors that depend on a missing value, and the rest.
    pub varying: Vec<usize>,
    pub settled: Vec<usize>,
    /// The factors that depend on a missing number.
    pub numeric: Vec<usize>,
    /// The normal factors multiply two missing numbers.
    is_curved: bool,
    /// Given the categories, the missing numbers are exactly normal.
    pub is_normal: bool,
}

impl Gaps {
    /// One for each of the sample's patterns.
    pub(crate) fn of(network: &Network, sample: &CodedSample) -> Vec<Self> {
        let mut record = Vec::new();
        let gaps = sample.patterns.iter().map(|pattern| {
            sample.load(pattern.rows[0], &mut record);
            Self::new(network, sample, &pattern.missing, &record)
        });
        gaps.collect()
    }

    /// When `missing` are unknown in a record with these indicators.
    pub(crate) fn new(
        network: &Network,
        sample: &CodedSample,
        missing: &[usize],
        record: &[f64],
    ) -> Self {
        let factors = &network.factors;
        let (mut numbers, mut categories) = (Vec::new(), Vec::new());
        for &variable in missing {
            match sample.node_levels(variable) {
                Some(1) => categories.push((variable, 1)),
                _ if factors.iter().all(|factor| factor.node != variable) => {}
                Some(levels) => categories.push((variable, levels)),
                None => numbers.push(variable),
            }
        }
        let reads = |place: usize| factors[place].reads(missing, record);
        // Truncation ties the indicators' factors into one.
        let are_tied = network.truncated.iter().any(|&place| reads(place));
        let (varying, settled): (Vec<_>, _) = (0..factors.len())
            .partition(|&place| reads(place) || are_tied && network.truncated.contains(&place));
        let numeric: Vec<usize> = varying
            .iter()
            .copied()
            .filter(|&place| factors[place].reads(&numbers, record))
            .collect();
        let laws = || numeric.iter().map(|&place| &factors[place].law);
        let is_curved = laws()
            .any(|law| matches!(law, NodeLaw::Normal(terms) if !terms.is_linear_in(&numbers)));
        let is_normal = !is_curved && laws().all(|law| matches!(law, NodeLaw::Normal(_)));
        Self { numbers, categories, varying, settled, numeric, is_curved, is_normal }
    }

    /// How many combinations of levels the missing categories have.
    pub(crate) fn combinations(&self) -> usize {
        self.categories.iter().fold(1, |count, &(_, levels)| count.saturating_mul(levels))
    }

    pub(crate) fn set_combination(&self, mut combination: usize, record: &mut [f64]) {
        for &(variable, levels) in &self.categories {
            record[variable] = (combination % levels) as f64;
            combination /= levels;
        }
    }

    pub(crate) fn set_numbers(&self, values: &[f64], record: &mut [f64]) {
        self.numbers.iter().zip(values).for_each(|(&variable, &value)| record[variable] = value);
    }
}

/// The normal law that the normal factors give a record's missing numbers.
#[derive(Clone, Default)]
pub(crate) struct Proposal {
    mean: Vec<f64>,
    precision: Cholesky,
    slopes: Vec<f64>,
    pull: Vec<f64>,
}

impl Proposal {
    /// Overwrites the record's missing numbers; the result does not depend on what they were.
    pub(crate) fn fit(
        &mut self,
        network: &Network,
        gaps: &Gaps,
        theta: &[f64],
        record: &mut [f64],
    ) {
        let size = gaps.numbers.len();
        if size == 0 && self.mean.is_empty() {
            return;
        }
        self.mean.clear();
        self.mean.resize(size, 0.0);
        // A residual is linear in each number alone, so unit differences are its derivatives,
        // and one Gauss-Newton step is exact unless two of the numbers are multiplied.
        let (steps, damping) = if gaps.is_curved { (3, 0.7) } else { (1, 1.0) };
        for _ in 0..steps {
            let mut precision = zeros_in(std::mem::take(&mut self.precision).into_lower(), size);
            self.pull.clear();
            self.pull.resize(size, 0.0);
            gaps.set_numbers(&self.mean, record);
            for &place in &gaps.numeric {
                let (factor, theta) = (&network.factors[place], &theta[network.span(place)]);
                let Some(residual) = factor.residual(record, theta) else { continue };
                self.slopes.clear();
                for (&variable, &mean) in gaps.numbers.iter().zip(&self.mean) {
                    record[variable] = mean + 1.0;
                    self.slopes.push(factor.residual(record, theta).unwrap_or_default() - residual);
                    record[variable] = mean;
                }
                add_outer(&mut precision, damping, &self.slopes);
                add_scaled(&mut self.pull, -residual * damping, &self.slopes);
            }
            self.precision = Cholesky::new(precision);
            self.precision.solve_in_place(&mut self.pull);
            add_scaled(&mut self.mean, 1.0, &self.pull);
        }
    }

    /// Puts into the record the numbers that stand where `standard` does in the standard normal law.
    pub(crate) fn place(&mut self, gaps: &Gaps, standard: &[f64], record: &mut [f64]) {
        self.pull.copy_from_slice(standard);
        self.precision.solve_upper(&mut self.pull);
        add_scaled(&mut self.pull, 1.0, &self.mean);
        gaps.set_numbers(&self.pull, record);
    }

    /// The log density at `values`, less a constant.
    pub(crate) fn log_kernel(&mut self, values: &[f64]) -> f64 {
        self.pull.fill(0.0);
        for (row, (value, mean)) in values.iter().zip(&self.mean).enumerate() {
            for (column, pull) in self.pull[..=row].iter_mut().enumerate() {
                *pull += (value - mean) * self.precision.at(row, column);
            }
        }
        -0.5 * dot(&self.pull, &self.pull)
    }
}

/// Filled-in copies of one record.
#[derive(Clone, Default)]
pub(crate) struct FilledRecords {
    pub records: Vec<f64>,
    /// They add up to one.
    pub chances: Vec<f64>,
    /// The record being filled in.
    pub record: Vec<f64>,
    pub evaluation: Evaluation,
    proposal: Proposal,
}

impl FilledRecords {
    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.chances.clear();
    }

    pub(crate) fn push(&mut self, chance: f64) {
        self.records.extend_from_slice(&self.record);
        self.chances.push(chance);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.records.chunks_exact(self.record.len()).zip(self.chances.iter().copied())
    }

    /// Fills in `self.record`, and returns the log of the integral of the varying factors.
    pub(crate) fn expand(
        &mut self,
        network: &Network,
        gaps: &Gaps,
        rule: &Quadrature,
        row: usize,
        theta: &[f64],
    ) -> f64 {
        self.clear();
        for combination in 0..gaps.combinations() {
            gaps.set_combination(combination, &mut self.record);
            self.proposal.fit(network, gaps, theta, &mut self.record);
            let log_scale = -self.proposal.precision.log_root();
            for point in rule.points(row) {
                self.proposal.place(gaps, &point.at, &mut self.record);
                let density =
                    network.log_density(&gaps.varying, &self.record, theta, &mut self.evaluation);
                self.push(density + point.log_volume + log_scale);
            }
        }
        normalise(&mut self.chances)
    }
}

/// A rule for each pattern, given how many numbers it misses and what is integrated over them.
pub(crate) fn rules(
    sample: &CodedSample,
    needs: impl Iterator<Item = (usize, Integrand)>,
    fineness: Fineness,
) -> Vec<Arc<Quadrature>> {
    let incomplete = sample.patterns.iter().filter(|pattern| !pattern.missing.is_empty());
    let rows = incomplete.map(|pattern| pattern.rows.len()).sum();
    let mut made = HashMap::new();
    let rule = |(dimensions, integrand)| {
        let make = || Arc::new(Quadrature::new(dimensions, integrand, fineness, rows));
        Arc::clone(made.entry((dimensions, integrand)).or_insert_with(make))
    };
    needs.map(rule).collect()
}
