//! Random draws. Every chain, start and imputation has a stream of its own, so that no result
//! depends on how the work is shared between threads.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Gamma, StandardNormal};

/// What a stream is for. Streams of different purposes never overlap.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Rule,
    Start,
    Chain,
    Posterior,
    Imputation,
    Search,
    Layout,
    Folds,
}

#[derive(Clone, Debug)]
pub(crate) struct Stream(ChaCha8Rng);

impl Stream {
    pub(crate) fn new(seed: u64, purpose: Purpose, index: usize) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(((purpose as u64 + 1) << 48) + index as u64);
        Self(generator)
    }

    /// In (0, 1), so that its logarithm and its normal index_past are finite.
    pub(crate) fn uniform(&mut self) -> f64 {
        self.0.sample(rand_distr::Open01)
    }

    pub(crate) fn uniforms(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.uniform()).collect()
    }

    pub(crate) fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub(crate) fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    /// Of unit scale; zero when the shape is not positive.
    pub(crate) fn gamma(&mut self, shape: f64) -> f64 {
        Gamma::new(shape, 1.0).map_or(0.0, |gamma| self.0.sample(gamma))
    }

    /// The logarithm of a gamma draw, which for a small shape would itself underflow.
    pub(crate) fn log_gamma(&mut self, shape: f64) -> f64 {
        self.gamma(shape + 1.0).ln() + self.uniform().ln() / shape
    }

    /// Zero when the mean is not positive.
    pub(crate) fn poisson(&mut self, mean: f64) -> f64 {
        rand_distr::Poisson::new(mean.min(1e15)).map_or(0.0, |law| self.0.sample(law))
    }

    pub(crate) fn chi_squared(&mut self, degrees: f64) -> f64 {
        2.0 * self.gamma(degrees / 2.0)
    }

    /// An index drawn with the given chances, which add up to one.
    pub(crate) fn pick(&mut self, chances: &[f64]) -> usize {
        index_past(chances, self.uniform())
    }

    /// Shares `people` out at random, with the given chances.
    pub(crate) fn multinomial(&mut self, people: f64, chances: &[f64], counts: &mut [f64]) {
        let (mut people, mut chance_left) = (people.round() as u64, 1.0);
        for (index, (count, &chance)) in counts.iter_mut().zip(chances).enumerate() {
            let is_last = index + 1 == chances.len() || chance >= chance_left;
            let share = if is_last { 1.0 } else { chance / chance_left };
            let drawn = Binomial::new(people, share).map_or(0, |law| self.0.sample(law));
            (*count, people, chance_left) = (drawn as f64, people - drawn, chance_left - chance);
        }
    }
}

/// The first index at which `chances` add up to more than `share`.
pub(crate) fn index_past(chances: &[f64], mut share: f64) -> usize {
    let reached = chances.iter().position(|chance| {
        share -= chance;
        share < 0.0
    });
    reached.unwrap_or(chances.len() - 1)
}

/// Turns log weights into shares that add up to one, and returns the log of their total.
pub(crate) fn normalise(weights: &mut [f64]) -> f64 {
    let largest = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for weight in weights.iter_mut() {
        *weight = (*weight - largest).exp();
        total += *weight;
    }
    weights.iter_mut().for_each(|weight| *weight /= total);
    largest + total.ln()
}
