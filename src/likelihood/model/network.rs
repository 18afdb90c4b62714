//! The models of several nodes together.

use std::ops::Range;

use ndarray::Array2;

use super::evaluation::Evaluation;
use super::factor::{NodeFactor, NodeLaw};
use super::records::{Records, Window};
use super::terms::Terms;
use crate::fit::kernels::Strip;
use crate::fit::{add_scaled, dot};
use crate::likelihood::matrix::zeros;

/// Weighted sums over records: of the log density, its gradient, and each factor's information if that is wanted.
pub(crate) struct NetworkSums {
    pub log_likelihood: f64,
    pub gradient: Vec<f64>,
    pub blocks: Vec<Array2<f64>>,
}

impl NetworkSums {
    pub(crate) fn add(&mut self, other: &Self) {
        self.log_likelihood += other.log_likelihood;
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        self.blocks.iter_mut().zip(&other.blocks).for_each(|(sum, block)| *sum += block);
    }
}

/// Factors whose coefficients lie end to end in one vector.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub factors: Vec<NodeFactor>,
    starts: Vec<usize>,
    /// The places of the indicators' factors, when densities are conditional on not all being missing.
    pub truncated: Vec<usize>,
}

impl Network {
    /// Factors without coefficients, such as that of a variable with one level, are left out.
    pub(crate) fn new(mut factors: Vec<NodeFactor>) -> Self {
        factors.retain(|factor| factor.width > 0);
        Terms::share_slots(factors.iter_mut().flat_map(|factor| match &mut factor.law {
            NodeLaw::Normal(terms) => vec![terms],
            NodeLaw::Classes { blocks, .. } => blocks.iter_mut().map(|it| &mut it.terms).collect(),
        }));
        let mut starts = vec![0_usize];
        for factor in &factors {
            starts.push(starts[starts.len() - 1].saturating_add(factor.width));
        }
        Self { factors, starts, truncated: Vec::new() }
    }

    pub(crate) fn width(&self) -> usize {
        self.starts[self.factors.len()]
    }

    #[inline(always)]
    pub(crate) fn span(&self, factor: usize) -> Range<usize> {
        self.starts[factor]..self.starts[factor + 1]
    }

    pub(crate) fn places(&self) -> Vec<usize> {
        (0..self.factors.len()).collect()
    }

    /// The log density of each record under the factors at `places`. Under truncation those must be all.
    pub(crate) fn log_densities(
        &self,
        places: &[usize],
        records: &Records,
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> Vec<f64> {
        let (mut all, indicators) = (Vec::with_capacity(records.len()), self.truncated_nodes());
        for window in records.windows() {
            let mut own = self.sum_of(places, &window, theta, spare);
            let chances = self.chances_of_nothing(&window.raising(&indicators), theta, spare);
            own.iter_mut().zip(chances).for_each(|(own, chance)| *own -= (-chance).ln_1p());
            all.append(&mut own);
        }
        all
    }

    fn sum_of(
        &self,
        places: &[usize],
        window: &Window,
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; window.len()];
        for &place in places {
            add_scaled(
                &mut sums,
                1.0,
                spare.evaluate(&self.factors[place], window, &theta[self.span(place)]),
            );
        }
        sums
    }

    fn truncated_nodes(&self) -> Vec<usize> {
        self.truncated.iter().map(|&place| self.factors[place].node).collect()
    }

    /// Each record's chance of having nothing recorded, given it `emptied`. There are none without truncation.
    fn chances_of_nothing(
        &self,
        emptied: &Window,
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> Vec<f64> {
        if self.truncated.is_empty() {
            return Vec::new();
        }
        let densities = self.sum_of(&self.truncated, emptied, theta, spare);
        densities.into_iter().map(|density| density.exp().min(1.0 - 1e-12)).collect()
    }

    pub(crate) fn zero_sums(&self, with_information: bool) -> NetworkSums {
        let blocks =
            self.factors.iter().filter(|_| with_information).map(|it| zeros(it.width)).collect();
        NetworkSums { log_likelihood: 0.0, gradient: vec![0.0; self.width()], blocks }
    }

    /// Adds the records' derivatives to `sums`, and returns the weighted sum of their log densities.
    pub(crate) fn add_derivatives(
        &self,
        (records, weights): (&Records, &[f64]),
        theta: &[f64],
        spare: &mut Evaluation,
        sums: &mut NetworkSums,
    ) -> f64 {
        let mut add = |place: usize, window: &Window, weights: &[f64], spare: &mut Evaluation| {
            let (factor, span) = (&self.factors[place], self.span(place));
            let density = dot(spare.evaluate(factor, window, &theta[span.clone()]), weights);
            spare.add_gradient(factor, weights, &mut sums.gradient[span]);
            if let Some(block) = sums.blocks.get_mut(place) {
                spare.add_information(factor, weights, block);
            }
            density
        };
        let (mut density, indicators) = (0.0, self.truncated_nodes());
        for window in records.windows() {
            let (weights, emptied) = (&weights[window.span.clone()], window.raising(&indicators));
            density +=
                (0..self.factors.len()).map(|it| add(it, &window, weights, spare)).sum::<f64>();
            // Each person in the file stands for so many like them who were left out.
            let mut left_out = self.chances_of_nothing(&emptied, theta, spare);
            for (chance, weight) in left_out.iter_mut().zip(weights) {
                density -= weight * (-*chance).ln_1p();
                *chance *= weight / (1.0 - *chance);
            }
            self.truncated.iter().for_each(|&place| _ = add(place, &emptied, &left_out, spare));
        }
        density
    }

    /// Writes the derivatives of each record's log density, a coefficient to a strip.
    pub(crate) fn write_scores(
        &self,
        window: &Window,
        theta: &[f64],
        spare: &mut Evaluation,
        out: &mut [Strip],
    ) {
        for (place, factor) in self.factors.iter().enumerate() {
            spare.evaluate(factor, window, &theta[self.span(place)]);
            spare.write_scores(factor, &mut out[self.span(place)]);
        }
    }
}
