//! Drawing one factor's coefficients given completed data, and the priors behind those draws.

use super::chain::{Imputation, WARM_UP};
use super::factor::{Evaluation, Factor, Law};
use super::matrix::{Cholesky, Square, add_scaled, dot, largest_size};
use super::normal_chain::{PRIOR_SQUARES, UNINFORMED_PRECISION};
use super::sample::Sample;
use super::terms::Terms;
use crate::fit::random::Stream;

pub const PRIORS: &str = "Normal models have flat priors on their coefficients and Jeffreys's on their variances. \
Each cell of a table has a Dirichlet prior worth half a person for each level, shared as the observed values are. \
Logistic models have normal priors around zero, with deviation 2.5 for standardised slopes and 10 for intercepts.";

const SLOPE_DEVIATION: f64 = 2.5;
const INTERCEPT_DEVIATION: f64 = 10.0;
/// For the log odds of a pattern in one cell, under `icin`.
const CELL_DEVIATION: f64 = 5.0;
/// Early iterations jump to the mode, which a chain would only creep towards in a large sample.
const JUMPS: usize = 5;

#[derive(Clone)]
pub enum Sampler {
    /// With the node's indicator, and the coefficients that no observed value bears on.
    Normal {
        indicator: usize,
        uninformed: Vec<usize>,
    },
    /// With each class's prior count.
    Table(Vec<f64>),
    Logistic(Hamiltonian),
}

impl Sampler {
    pub fn new(factor: &Factor, sample: &Sample) -> Self {
        let Law::Classes { count, blocks } = &factor.law else {
            return Self::Normal {
                indicator: sample.indicator_node(factor.node),
                uninformed: Vec::new(),
            };
        };
        if factor.table().is_some() {
            let (mut seen, mut record) = (vec![0.5; *count], Vec::new());
            for row in 0..sample.rows() {
                sample.load(row, &mut record);
                if !record[factor.node].is_nan() {
                    seen[record[factor.node] as usize] += sample.masses.count(row);
                }
            }
            let scale = 0.5 * *count as f64 / seen.iter().sum::<f64>();
            return Self::Table(seen.iter().map(|people| people * scale).collect());
        }
        let mut prior_precisions = vec![0.0; factor.width];
        for block in blocks {
            for column in 0..block.terms.width() {
                let deviation = match column {
                    _ if block.terms.is_table() => CELL_DEVIATION,
                    0 => INTERCEPT_DEVIATION,
                    _ => SLOPE_DEVIATION,
                };
                prior_precisions[block.first + column * block.stride] = deviation.powi(-2);
            }
        }
        Self::Logistic(Hamiltonian { prior_precisions, metric: Cholesky::default(), step: 0.7 })
    }

    pub fn draw(
        &mut self,
        factor: &Factor,
        data: &Imputation,
        theta: &mut [f64],
        iteration: usize,
        stream: &mut Stream,
    ) {
        let terms = factor.terms()[0];
        match self {
            Self::Normal { indicator, uninformed } => {
                if iteration == JUMPS {
                    let (seen, _) = products(
                        factor.node,
                        terms,
                        data.units().filter(|(_, record, _)| record[*indicator] == 0.0),
                    );
                    let seen = seen.factor();
                    *uninformed =
                        (0..terms.width()).filter(|&column| !seen.is_kept(column)).collect();
                }
                draw_normal(factor.node, terms, uninformed, data, theta, stream);
            }
            Self::Table(prior) => draw_table(factor.node, terms, prior, data, theta, stream),
            Self::Logistic(sampler) => sampler.draw(factor, data, theta, iteration, stream),
        }
    }
}

/// The cross-products of a node's predictors and itself, and the people behind them.
fn products<'a>(
    node: usize,
    terms: &Terms,
    units: impl Iterator<Item = (usize, &'a [f64], f64)>,
) -> (Square, f64) {
    let width = terms.width();
    let (mut products, mut values, mut people) =
        (Square::zeros(width + 1), vec![0.0; width + 1], 0.0);
    for (_, record, count) in units {
        terms.fill(record, &mut values);
        values[width] = record[node];
        products.add_outer(count, &values);
        people += count;
    }
    (products, people)
}

fn draw_normal(
    node: usize,
    terms: &Terms,
    uninformed: &[usize],
    data: &Imputation,
    theta: &mut [f64],
    stream: &mut Stream,
) {
    let (width, (mut products, people)) = (terms.width(), products(node, terms, data.units()));
    products[(width, width)] += PRIOR_SQUARES;
    uninformed.iter().for_each(|&place| products[(place, place)] += UNINFORMED_PRECISION);
    let factor = products.factor();
    let rank =
        (0..width).filter(|column| factor.is_kept(*column) && !uninformed.contains(column)).count();
    let deviation =
        factor.lower()[(width, width)] / stream.chi_squared(people - rank as f64).sqrt();
    for (coefficient, fitted) in theta.iter_mut().zip(factor.lower().row(width)) {
        *coefficient = fitted + deviation * stream.normal();
    }
    theta[width] = 0.0;
    factor.backward(theta);
    theta[width] = deviation.ln();
}

fn draw_table(
    node: usize,
    terms: &Terms,
    prior: &[f64],
    data: &Imputation,
    theta: &mut [f64],
    stream: &mut Stream,
) {
    let classes = prior.len();
    let mut counts = prior.repeat(terms.width());
    for (_, record, count) in data.units() {
        terms.for_each(record, |cell, _| counts[cell * classes + record[node] as usize] += count);
    }
    for (counts, log_odds) in counts.chunks_exact(classes).zip(theta.chunks_exact_mut(classes - 1))
    {
        let mut draw = |count: f64| stream.log_gamma(count).max(-100.0);
        let reference = draw(counts[0]);
        log_odds
            .iter_mut()
            .zip(&counts[1..])
            .for_each(|(log_odds, &count)| *log_odds = draw(count) - reference);
    }
}

/// Hamiltonian Monte Carlo, with the information found during warm-up for its metric. In those
/// coordinates the posterior is close to standard normal, and two steps cross it.
#[derive(Clone)]
pub struct Hamiltonian {
    prior_precisions: Vec<f64>,
    metric: Cholesky,
    step: f64,
}

impl Hamiltonian {
    /// The log posterior and its gradient.
    fn slope(
        &self,
        factor: &Factor,
        data: &Imputation,
        theta: &[f64],
        mut information: Option<&mut Square>,
    ) -> (f64, Vec<f64>) {
        let mut gradient: Vec<f64> = theta
            .iter()
            .zip(&self.prior_precisions)
            .map(|(value, precision)| -value * precision)
            .collect();
        let (mut density, mut evaluation) = (0.5 * dot(theta, &gradient), Evaluation::default());
        for (_, record, count) in data.units() {
            density += count * factor.evaluate(record, theta, &mut evaluation);
            evaluation.score(|index, value| gradient[index] += count * value);
            if let Some(information) = &mut information {
                factor.add_information(&mut evaluation, count, information);
            }
        }
        (density, gradient)
    }

    /// Moves `theta` to the mode and takes the metric there. One taken in a tail would suit only that tail.
    fn seek_mode(&mut self, factor: &Factor, data: &Imputation, theta: &mut [f64]) {
        for _ in 0..3 {
            let mut information =
                Square::from_fn(theta.len(), |a, b| f64::from(a == b) * self.prior_precisions[a]);
            let (_, gradient) = self.slope(factor, data, theta, Some(&mut information));
            self.metric = information.factor();
            let step = self.metric.solved(&gradient);
            add_scaled(theta, largest_size(&step).max(1.0).recip(), &step);
        }
    }

    fn draw(
        &mut self,
        factor: &Factor,
        data: &Imputation,
        theta: &mut [f64],
        iteration: usize,
        stream: &mut Stream,
    ) {
        if iteration < JUMPS {
            self.seek_mode(factor, data, theta);
        } else if iteration < WARM_UP && iteration.is_multiple_of(10) {
            self.seek_mode(factor, data, &mut theta.to_vec());
        }
        let (leaps, step) = (
            (1.3 / self.step).ceil().min(12.0) as usize,
            self.step * (1.0 - 0.3 * stream.uniform()),
        );
        let (mut position, mut momentum) = (theta.to_vec(), stream.normals(theta.len()));
        let (mut density, mut force) = self.slope(factor, data, &position, None);
        let before = density - 0.5 * dot(&momentum, &momentum);
        self.metric.forward(&mut force);
        for _ in 0..leaps {
            add_scaled(&mut momentum, 0.5 * step, &force);
            let mut velocity = momentum.clone();
            self.metric.backward(&mut velocity);
            add_scaled(&mut position, step, &velocity);
            (density, force) = self.slope(factor, data, &position, None);
            self.metric.forward(&mut force);
            add_scaled(&mut momentum, 0.5 * step, &force);
        }
        let gain = density - 0.5 * dot(&momentum, &momentum) - before;
        let acceptance = if gain.is_nan() { 0.0 } else { gain.exp().min(1.0) };
        if stream.uniform() < acceptance {
            theta.copy_from_slice(&position);
        }
        if iteration < WARM_UP {
            self.step = (self.step * (0.3 * (acceptance - 0.8)).exp()).min(0.85);
        }
    }
}
