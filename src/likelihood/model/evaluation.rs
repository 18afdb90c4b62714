//! One node's log density in a block of records, and its derivatives.

use ndarray::Array2;

use super::columns::TermColumns;
use super::factor::{ClassBlock, NodeFactor, NodeLaw};
use super::records::Window;
use crate::fit::add_scaled;
use crate::fit::elementary::{exp, ln, map_in_place, map_pairs};
use crate::fit::kernels::{self, Strip};

pub(crate) const LOG_ROOT_TWO_PI: f64 = 0.918_938_533_204_672_7;

/// What [`Evaluation::evaluate`] leaves behind, from which the derivatives follow. It is kept from one
/// block to the next for its storage.
#[derive(Clone, Default)]
pub(crate) struct Evaluation {
    /// For each block of coefficients, or for all of them where they share their terms.
    columns: Vec<TermColumns>,
    /// For each block, the derivative of the log density by its prediction. A normal law's second is by its
    /// log deviation.
    slopes: Vec<Strip>,
    /// Of each class; with two, of the one that a record does not have.
    chances: Vec<Strip>,
    /// Of a normal law.
    precision: f64,
    densities: Vec<f64>,
    /// One where a record is at risk, and zero elsewhere.
    at_risk: Vec<f64>,
}

impl Evaluation {
    /// The log density of each record.
    pub(crate) fn evaluate(
        &mut self,
        factor: &NodeFactor,
        window: &Window,
        theta: &[f64],
    ) -> &[f64] {
        let (own, length) = (window.node(factor.node), window.len());
        self.densities.resize(length, 0.0);
        match &factor.law {
            NodeLaw::Normal(terms) => {
                let log_deviation = theta[terms.width()];
                self.predict_normal(terms, window, theta);
                self.precision = (-2.0 * log_deviation).exp();
                let ([by_mean, by_deviation, ..], precision) =
                    (&mut self.slopes[..], self.precision)
                else {
                    unreachable!("a normal law has two slopes")
                };
                let slopes = by_mean.iter_mut().zip(&mut **by_deviation);
                for (((mean, deviation), own), density) in slopes.zip(own).zip(&mut self.densities)
                {
                    let residual = own - *mean;
                    let square = residual * residual * precision;
                    (*mean, *deviation) = (residual * precision, square - 1.0);
                    *density = -0.5 * square - log_deviation - LOG_ROOT_TWO_PI;
                }
            }
            NodeLaw::Classes { count, blocks } => {
                self.reserve(blocks.len(), *count);
                for (place, block) in blocks.iter().enumerate() {
                    if source(blocks, place) == place {
                        self.columns[place].read(&block.terms, window);
                    }
                    let columns = &self.columns[source(blocks, place)];
                    columns.predict(&theta[block.first..], block.stride, &mut self.slopes[place]);
                }
                match count {
                    2 => self.of_two_classes(own, blocks[0].classes[0] as f64),
                    _ => self.of_classes(own, *count, blocks),
                }
            }
        }
        self.at_risk.clear();
        if let Some(previous) = factor.previous {
            self.at_risk.extend(window.node(previous).iter().map(|missing| 1.0 - missing));
            self.densities.iter_mut().zip(&self.at_risk).for_each(|(it, by)| *it *= by);
        }
        &self.densities
    }

    /// Writes each record's standardised residual, and says whether the law is normal and so has any.
    pub(crate) fn residuals(
        &mut self,
        factor: &NodeFactor,
        window: &Window,
        theta: &[f64],
        out: &mut [f64],
    ) -> bool {
        let NodeLaw::Normal(terms) = &factor.law else { return false };
        self.predict_normal(terms, window, theta);
        let (inverse, own) = ((-theta[terms.width()]).exp(), window.node(factor.node));
        for ((out, own), mean) in out.iter_mut().zip(own).zip(&*self.slopes[0]) {
            *out = (own - mean) * inverse;
        }
        true
    }

    fn predict_normal(&mut self, terms: &super::Terms, window: &Window, theta: &[f64]) {
        self.reserve(2, 0);
        self.columns[0].read(terms, window);
        self.columns[0].predict(theta, 1, &mut self.slopes[0]);
    }

    fn reserve(&mut self, blocks: usize, classes: usize) {
        self.columns.resize_with(self.columns.len().max(blocks), TermColumns::default);
        self.slopes.resize(self.slopes.len().max(blocks), Strip::ZERO);
        self.chances.resize(self.chances.len().max(classes), Strip::ZERO);
    }

    /// From the log odds of being in the class `member`, which `slopes` holds.
    fn of_two_classes(&mut self, own: &[f64], member: f64) {
        let (slopes, others) = (&mut self.slopes[0], &mut self.chances[0]);
        let sign = |class: f64| if class == member { 1.0 } else { -1.0 };
        for ((density, log_odds), &class) in self.densities.iter_mut().zip(&**slopes).zip(own) {
            *density = sign(class) * log_odds;
        }
        map_pairs(
            &mut self.densities,
            &mut **others,
            #[inline(always)]
            |log_odds, _| log_expit(log_odds),
        );
        for ((slope, other), &class) in slopes.iter_mut().zip(&**others).zip(own) {
            *slope = sign(class) * other;
        }
    }

    /// From each block's prediction, which `slopes` holds.
    fn of_classes(&mut self, own: &[f64], count: usize, blocks: &[ClassBlock]) {
        let (length, chances) = (own.len(), &mut self.chances[..count]);
        chances.iter_mut().for_each(|log_odds| log_odds[..length].fill(0.0));
        for (block, prediction) in blocks.iter().zip(&self.slopes) {
            block
                .classes
                .iter()
                .for_each(|&it| add_scaled(&mut chances[it][..length], 1.0, &**prediction));
        }
        let (mut largest, mut totals) = (Strip::of(&chances[0][..length]), Strip::ZERO);
        for log_odds in &chances[1..] {
            let both = largest[..length].iter_mut().zip(&**log_odds);
            both.for_each(|(largest, &it)| *largest = if it > *largest { it } else { *largest });
        }
        for (at, density) in self.densities.iter_mut().enumerate() {
            *density = chances[own[at] as usize][at] - largest[at];
        }
        for chances in &mut *chances {
            add_scaled(&mut chances[..length], -1.0, &*largest);
            map_in_place(&mut chances[..length], exp);
            add_scaled(&mut totals[..length], 1.0, &**chances);
        }
        map_pairs(
            &mut self.densities,
            &mut *totals,
            #[inline(always)]
            |it, total| (it - ln(total), total.recip()),
        );
        for chances in &mut *chances {
            chances[..length].iter_mut().zip(&*totals).for_each(|(chance, by)| *chance *= by);
        }
        let mut is_member = vec![0.0; count];
        for (block, slopes) in blocks.iter().zip(&mut self.slopes) {
            is_member.fill(0.0);
            block.classes.iter().for_each(|&class| is_member[class] = 1.0);
            slopes
                .iter_mut()
                .zip(own)
                .for_each(|(slope, &class)| *slope = is_member[class as usize]);
            block
                .classes
                .iter()
                .for_each(|&it| add_scaled(&mut slopes[..length], -1.0, &*chances[it]));
        }
    }

    /// `by` times `weights` in the records at risk, and zero everywhere else.
    fn weighted(&self, by: &[f64], weights: &[f64]) -> Strip {
        let mut strip = Strip::ZERO;
        kernels::multiply(by, weights, &mut strip[..self.densities.len()]);
        strip.iter_mut().zip(&self.at_risk).for_each(|(it, at_risk)| *it *= at_risk);
        strip
    }

    /// Adds the weighted derivatives of the log densities by the coefficients.
    pub(crate) fn add_gradient(&self, factor: &NodeFactor, weights: &[f64], gradient: &mut [f64]) {
        let slopes = |place: usize| self.weighted(&*self.slopes[place], weights);
        match &factor.law {
            NodeLaw::Normal(terms) => {
                self.columns[0].add_transposed(&slopes(0), gradient, 1);
                gradient[terms.width()] += crate::fit::dot(&*self.slopes[1], weights);
            }
            NodeLaw::Classes { blocks, .. } => {
                for (place, block) in blocks.iter().enumerate() {
                    let columns = &self.columns[source(blocks, place)];
                    columns.add_transposed(
                        &slopes(place),
                        &mut gradient[block.first..],
                        block.stride,
                    );
                }
            }
        }
    }

    /// Writes each record's own derivatives, a coefficient to a strip.
    pub(crate) fn write_scores(&self, factor: &NodeFactor, out: &mut [Strip]) {
        let slopes =
            |place: usize| self.weighted(&*self.slopes[place], &[1.0; kernels::BLOCK_ROWS]);
        match &factor.law {
            NodeLaw::Normal(terms) => {
                self.columns[0].write_scaled(&slopes(0), out, 1);
                out[terms.width()] = slopes(1);
            }
            NodeLaw::Classes { blocks, .. } => {
                out.fill(Strip::ZERO);
                for (place, block) in blocks.iter().enumerate() {
                    let columns = &self.columns[source(blocks, place)];
                    columns.write_scaled(&slopes(place), &mut out[block.first..], block.stride);
                }
            }
        }
    }

    /// Adds the complete-data information to a lower triangle. For a normal law it is the expected
    /// information, which at a maximum is the observed one.
    pub(crate) fn add_information(
        &self,
        factor: &NodeFactor,
        weights: &[f64],
        sum: &mut Array2<f64>,
    ) {
        let mut add = |[a, b]: [usize; 2], curvatures: &[f64], index: [(usize, usize); 2]| {
            let (blocks_differ, [(first, stride), (other_first, other_stride)]) =
                (index[0] != index[1], index);
            self.columns[a].add_cross(
                &self.columns[b],
                &self.weighted(curvatures, weights),
                |i, j, value| {
                    let (i, j) = (first + i * stride, other_first + j * other_stride);
                    if blocks_differ || i >= j {
                        sum[[i.max(j), i.min(j)]] += value;
                    }
                },
            );
        };
        match &factor.law {
            NodeLaw::Normal(terms) => {
                add([0, 0], &[self.precision; kernels::BLOCK_ROWS], [(0, 1); 2]);
                sum[[terms.width(); 2]] += 2.0 * ndarray::aview1(weights).sum();
            }
            NodeLaw::Classes { count: 2, .. } => {
                add([0, 0], &self.chances[0].map(|other| other * (1.0 - other)), [(0, 1); 2]);
            }
            NodeLaw::Classes { blocks, .. } => {
                let within =
                    Vec::from_iter(blocks.iter().map(|it| self.chance_of(it.classes.iter())));
                for (a, b) in (0..blocks.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                    // The covariance of the events that the class is one of each block's.
                    let is_shared = |class: &&usize| blocks[b].classes.binary_search(class).is_ok();
                    let mut both = self.chance_of(blocks[a].classes.iter().filter(is_shared));
                    let apart = within[a].iter().zip(&within[b]);
                    both.iter_mut().zip(apart).for_each(|(both, (a, b))| *both -= a * b);
                    let index = [a, b].map(|it| (blocks[it].first, blocks[it].stride));
                    add([a, b].map(|it| source(blocks, it)), &both, index);
                }
            }
        }
    }

    fn chance_of<'c>(&self, classes: impl Iterator<Item = &'c usize>) -> Vec<f64> {
        let mut sums = vec![0.0; self.densities.len()];
        classes.for_each(|&class| add_scaled(&mut sums, 1.0, &*self.chances[class]));
        sums
    }
}

/// The block whose columns the one at `place` uses. Blocks whose coefficients take turns have the same terms.
fn source(blocks: &[ClassBlock], place: usize) -> usize {
    if blocks[place].stride > 1 { 0 } else { place }
}

/// log expit(x) and expit(−x), both accurate far into the tails.
#[inline(always)]
pub(crate) fn log_expit(x: f64) -> (f64, f64) {
    let small = exp(-x.abs());
    (x.min(0.0) - ln(1.0 + small), if x > 0.0 { small } else { 1.0 } / (1.0 + small))
}
