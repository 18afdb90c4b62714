//! Drawing one factor's coefficients given completed data.

use ndarray::Array2;

use super::chain::{Augmented, WARM_UP};
use super::priors::{Priors, normal_posterior};
use crate::fit::kernels;
use crate::fit::random::Stream;
use crate::fit::{Ascent, Cholesky, Concave, NewtonStep, add_scaled, dot, largest_size};
use crate::likelihood::model::{CodedSample, Evaluation, NodeFactor, NodeLaw, TermColumns};

/// Early iterations jump to the mode, which a chain would only creep towards in a large sample.
const JUMPS: usize = 5;

/// The factor whose coefficients are drawn, and the data that they are drawn from.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub factor: &'a NodeFactor,
    pub data: &'a Augmented,
}

#[derive(Clone)]
pub(super) enum Sampler {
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
    pub(crate) fn new(factor: &NodeFactor, sample: &CodedSample) -> Self {
        let NodeLaw::Classes { count, blocks } = &factor.law else {
            return Self::Normal {
                indicator: sample.indicator_node(factor.node),
                uninformed: Vec::new(),
            };
        };
        if factor.table().is_some() {
            let mut seen = vec![0.5; *count];
            for rows in Vec::from_iter(0..sample.rows()).chunks(kernels::BLOCK_ROWS) {
                let classes = rows.iter().zip(sample.records(rows).nodes.swap_remove(factor.node));
                let is_seen =
                    |row: usize| sample.row(row).get(factor.node).is_none_or(|it| !it.is_nan());
                for (&row, class) in classes.filter(|it| is_seen(*it.0)) {
                    seen[class as usize] += sample.masses.count(row);
                }
            }
            let scale = 0.5 * *count as f64 / seen.iter().sum::<f64>();
            return Self::Table(seen.iter().map(|people| people * scale).collect());
        }
        let mut prior_precisions = vec![0.0; factor.width];
        for block in blocks {
            for column in 0..block.terms.width() {
                let deviation = match column {
                    _ if block.terms.is_table() => Priors::CELL_DEVIATION,
                    0 => Priors::INTERCEPT_DEVIATION,
                    _ => Priors::SLOPE_DEVIATION,
                };
                prior_precisions[block.first + column * block.stride] = deviation.powi(-2);
            }
        }
        Self::Logistic(Hamiltonian { prior_precisions, metric: Cholesky::default(), step: 0.7 })
    }

    /// A normal factor takes the next of `products`, which are [`TermColumns::products`].
    pub(crate) fn draw(
        &mut self,
        given: Given,
        products: &mut impl Iterator<Item = Array2<f64>>,
        theta: &mut [f64],
        iteration: usize,
        stream: &mut Stream,
    ) {
        match self {
            Self::Normal { indicator, uninformed } => {
                if iteration == JUMPS {
                    let units = given.data.counts.iter().zip(&given.data.records.nodes[*indicator]);
                    let counts =
                        Vec::from_iter(units.map(|(count, missing)| count * (1.0 - missing)));
                    let seen = TermColumns::products(&[given.factor], &given.data.records, &counts)
                        .remove(0);
                    *uninformed = Cholesky::new(seen).dropped().collect();
                    uninformed.retain(|&column| column < theta.len() - 1);
                }
                given.draw_normal(products.next().unwrap_or_default(), uninformed, theta, stream);
            }
            Self::Table(prior) => given.draw_table(prior, theta, stream),
            Self::Logistic(sampler) => sampler.draw(given, theta, iteration, stream),
        }
    }
}

impl Given<'_> {
    fn draw_normal(
        self,
        products: Array2<f64>,
        uninformed: &[usize],
        theta: &mut [f64],
        stream: &mut Stream,
    ) {
        let width = theta.len() - 1;
        let people = ndarray::aview1(&self.data.counts).sum();
        let (root, rank) = normal_posterior(products, width, uninformed);
        let deviation = root.at(width, width) / stream.chi_squared(people - rank).sqrt();
        for (column, coefficient) in theta.iter_mut().enumerate() {
            *coefficient = root.at(width, column) + deviation * stream.normal();
        }
        theta[width] = 0.0;
        root.solve_upper(theta);
        theta[width] = deviation.ln();
    }

    fn draw_table(self, prior: &[f64], theta: &mut [f64], stream: &mut Stream) {
        let (terms, classes) = (self.factor.terms()[0], prior.len());
        let mut counts = prior.repeat(terms.width());
        let mut columns = TermColumns::default();
        for window in self.data.records.windows() {
            columns.read(terms, &window);
            let units = columns.cells().iter().zip(window.node(self.factor.node));
            for ((cell, &class), count) in units.zip(&self.data.counts[window.span.clone()]) {
                counts[cell * classes + class as usize] += count;
            }
        }
        let cells = counts.chunks_exact(classes).zip(theta.chunks_exact_mut(classes - 1));
        for (counts, log_odds) in cells {
            let mut draw = |count: f64| stream.log_gamma(count).max(-100.0);
            let reference = draw(counts[0]);
            for (log_odds, &count) in log_odds.iter_mut().zip(&counts[1..]) {
                *log_odds = draw(count) - reference;
            }
        }
    }
}

/// Hamiltonian Monte Carlo, with the information found during warm-up for its metric. In those
/// coordinates the posterior is close to standard normal, and two steps cross it.
#[derive(Clone)]
pub(super) struct Hamiltonian {
    prior_precisions: Vec<f64>,
    metric: Cholesky,
    step: f64,
}

impl Hamiltonian {
    /// The log posterior and its gradient.
    fn slope(
        &self,
        Given { factor, data }: Given,
        theta: &[f64],
        mut information: Option<&mut Array2<f64>>,
    ) -> (f64, Vec<f64>) {
        let mut gradient: Vec<f64> = theta
            .iter()
            .zip(&self.prior_precisions)
            .map(|(value, precision)| -value * precision)
            .collect();
        let (mut density, mut evaluation) = (0.5 * dot(theta, &gradient), Evaluation::default());
        for window in data.records.windows() {
            let counts = &data.counts[window.span.clone()];
            density += dot(evaluation.evaluate(factor, &window, theta), counts);
            evaluation.add_gradient(factor, counts, &mut gradient);
            if let Some(information) = &mut information {
                evaluation.add_information(factor, counts, information);
            }
        }
        (density, gradient)
    }

    /// Moves `theta` to the mode and takes the metric there. One taken in a tail would suit only that tail.
    fn seek_mode(&mut self, given: Given, theta: &mut [f64]) {
        let mut posterior = LogPosterior { sampler: self, given };
        let start = posterior.at(theta);
        let ascent = Ascent::new(&mut posterior, theta.to_vec(), start);
        theta.copy_from_slice(&ascent.moved(posterior.first_length(&ascent.step)));
        self.metric = ascent.step.curvature;
    }

    fn draw(&mut self, given: Given, theta: &mut [f64], iteration: usize, stream: &mut Stream) {
        if iteration < JUMPS {
            self.seek_mode(given, theta);
        } else if iteration < WARM_UP && iteration.is_multiple_of(10) {
            self.seek_mode(given, &mut theta.to_vec());
        }
        let (leaps, step) = (
            (1.3 / self.step).ceil().min(12.0) as usize,
            self.step * (1.0 - 0.3 * stream.uniform()),
        );
        let (mut position, mut momentum) = (theta.to_vec(), stream.normals(theta.len()));
        let (mut density, mut force) = self.slope(given, &position, None);
        let before = density - 0.5 * dot(&momentum, &momentum);
        self.metric.solve_lower(&mut force);
        for _ in 0..leaps {
            add_scaled(&mut momentum, 0.5 * step, &force);
            let mut velocity = momentum.clone();
            self.metric.solve_upper(&mut velocity);
            add_scaled(&mut position, step, &velocity);
            (density, force) = self.slope(given, &position, None);
            self.metric.solve_lower(&mut force);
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

/// A few short steps come near enough to its mode, so none is judged.
struct LogPosterior<'a> {
    sampler: &'a Hamiltonian,
    given: Given<'a>,
}

impl Concave for LogPosterior<'_> {
    /// The gradient and the information.
    type Point = (Vec<f64>, Array2<f64>);
    const MOST_STEPS: usize = 3;

    fn at(&self, theta: &[f64]) -> Self::Point {
        let mut information = Array2::from_diag(&ndarray::aview1(&self.sampler.prior_precisions));
        (self.sampler.slope(self.given, theta, Some(&mut information)).1, information)
    }

    fn step(&self, _: &[f64], (gradient, information): &Self::Point) -> NewtonStep {
        NewtonStep::new(gradient, Cholesky::new(information.clone()))
    }

    fn stops_at(&mut self, _: &NewtonStep) -> bool {
        false
    }

    fn first_length(&self, step: &NewtonStep) -> f64 {
        largest_size(&step.change).max(1.0).recip()
    }
}
