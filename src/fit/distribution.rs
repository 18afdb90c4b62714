//! A weighted distribution function, and its inverse.

use rayon::prelude::*;

#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    /// Rising, each once.
    values: Vec<f64>,
    weights: Vec<f64>,
    /// The share at or below each. Where weights are negative, it is the most that has been reached.
    shares: Vec<f64>,
    /// Those of equal weight that it is worth; infinite for a law.
    people: f64,
}

impl Distribution {
    /// From values with their weights, which must have a positive total.
    pub(crate) fn new(mut weighted: Vec<(f64, f64)>, people: f64) -> Self {
        weighted.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        let ties = weighted.chunk_by(|a, b| a.0 == b.0);
        let (values, weights): (Vec<f64>, Vec<f64>) =
            ties.map(|tie| (tie[0].0, tie.iter().map(|it| it.1).sum::<f64>())).unzip();
        let total: f64 = weights.iter().sum();
        let share = |(sum, most): &mut (f64, f64), weight: &f64| {
            *sum += weight;
            *most = most.max(*sum / total).min(1.0);
            Some(*most)
        };
        Self { shares: weights.iter().scan((0.0, 0.0), share).collect(), values, weights, people }
    }

    /// Where each weight is a count of people, or a chance.
    pub(crate) fn of_counts(counted: Vec<(f64, f64)>) -> Self {
        let people: f64 = counted.iter().map(|it| it.1).sum();
        let people = if people < counted.len() as f64 { f64::INFINITY } else { people };
        Self::new(counted, people)
    }

    /// The part of such a one from `low` to `high`.
    pub(crate) fn within(&self, low: f64, high: f64) -> Self {
        let all = self.values.iter().copied().zip(self.weights.iter().copied());
        Self::of_counts(all.filter(|it| (low..=high).contains(&it.0)).collect())
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn total(&self) -> f64 {
        self.sum(|_| 1.0)
    }

    /// Σ weight · function.
    pub(crate) fn sum(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.values.iter().zip(&self.weights).map(|(&value, weight)| weight * function(value)).sum()
    }

    /// The least value with `share` at or below it. NaN if there are no values.
    pub(crate) fn inverse(&self, share: f64) -> f64 {
        let place = self.shares.partition_point(|&reached| reached < share - 1e-12);
        self.values.get(place).or(self.values.last()).copied().unwrap_or(f64::NAN)
    }

    /// The inverse averaged over one person's share, which for equal weights is R's default quantile, of type 7.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        let width = self.people.recip().min(1.0);
        let from = share * (1.0 - width);
        let first = self.shares.partition_point(|&reached| reached <= from);
        if width < 1e-12 || first == self.values.len() {
            return self.inverse(share);
        }
        let steps = self.values[first..].windows(2).zip(&self.shares[first..]);
        let rises =
            steps.map(|(pair, reached)| (pair[1] - pair[0]) * (from + width - reached) / width);
        self.values[first] + rises.take_while(|rise| *rise > 0.0).sum::<f64>()
    }
}
