//! The model of one node given its parents.

use std::ops::Range;

use itertools::Itertools;
use ndarray::Array2;

use super::terms::Terms;
use crate::fit::random::normalise;
use crate::likelihood::matrix::cells_mut;

pub(crate) const LOG_ROOT_TWO_PI: f64 = 0.918_938_533_204_672_7;

/// Coefficients whose prediction is added to the log odds of some of a node's classes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClassBlock {
    pub terms: Terms,
    /// In ascending order.
    pub classes: Vec<usize>,
    /// Column c has the coefficient at `first + c * stride`.
    pub first: usize,
    pub stride: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NodeLaw {
    /// The coefficients, then the logarithm of the residual standard deviation.
    Normal(Terms),
    /// Log-linear in the classes. Tables and logistic regressions are both of this form.
    Classes { count: usize, blocks: Vec<ClassBlock> },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeFactor {
    pub node: usize,
    pub law: NodeLaw,
    /// Under dropout, the indicator of the visit before. Who missed that is no longer at risk.
    pub previous: Option<usize>,
    pub width: usize,
}

#[derive(Clone, Copy)]
struct ActiveColumn {
    index: usize,
    block: usize,
    value: f64,
}

/// What [`NodeFactor::evaluate`] leaves behind, from which the derivatives follow.
#[derive(Clone, Default)]
pub(crate) struct Evaluation {
    entries: Vec<ActiveColumn>,
    /// For each block, the derivative of the log density by its prediction.
    slopes: Vec<f64>,
    /// The chance of each class, or the precision of a normal law.
    chances: Vec<f64>,
    /// For each two blocks, minus the second derivative by their predictions, row after row.
    curvatures: Vec<f64>,
}

impl Evaluation {
    /// Calls `visit` with each coefficient that matters here and the derivative by it.
    #[inline(always)]
    pub(crate) fn score(&self, mut visit: impl FnMut(usize, f64)) {
        for entry in &self.entries {
            visit(entry.index, entry.value * self.slopes[entry.block]);
        }
    }
}

impl NodeFactor {
    pub(crate) fn normal(node: usize, terms: Terms) -> Self {
        let width = terms.width().saturating_add(1);
        Self { node, width, law: NodeLaw::Normal(terms), previous: None }
    }

    /// Each class against the first, all on the same terms.
    pub(crate) fn multinomial(node: usize, count: usize, terms: &Terms) -> Self {
        let stride = count - 1;
        let block = |class| ClassBlock {
            terms: terms.clone(),
            classes: vec![class],
            first: class - 1,
            stride,
        };
        let law = NodeLaw::Classes { count, blocks: (1..count).map(block).collect() };
        Self { node, law, previous: None, width: terms.width().saturating_mul(stride) }
    }

    pub(crate) fn terms(&self) -> Vec<&Terms> {
        match &self.law {
            NodeLaw::Normal(terms) => vec![terms],
            NodeLaw::Classes { blocks, .. } => blocks.iter().map(|block| &block.terms).collect(),
        }
    }

    /// The terms, when every class has a free chance in every cell of the parents.
    pub(crate) fn table(&self) -> Option<&Terms> {
        let NodeLaw::Classes { count, blocks } = &self.law else { return None };
        let terms = &blocks.first()?.terms;
        let is_cell = |block: &ClassBlock| {
            block.terms == *terms && block.stride == count - 1 && block.classes == [block.first + 1]
        };
        (terms.is_table() && blocks.iter().all(is_cell)).then_some(terms)
    }

    pub(crate) fn parents(&self) -> Vec<usize> {
        self.terms().into_iter().flat_map(Terms::nodes).sorted_unstable().dedup().collect()
    }

    /// Whether it depends, in this record, on any of `nodes`.
    pub(crate) fn reads(&self, nodes: &[usize], record: &[f64]) -> bool {
        self.applies_to(record)
            && (nodes.contains(&self.node)
                || self.parents().iter().any(|node| nodes.contains(node)))
    }

    #[inline(always)]
    pub(crate) fn applies_to(&self, record: &[f64]) -> bool {
        self.previous.is_none_or(|previous| record[previous] == 0.0)
    }

    /// The standardised residual of a normal law.
    pub(crate) fn residual(&self, record: &[f64], theta: &[f64]) -> Option<f64> {
        let NodeLaw::Normal(terms) = &self.law else { return None };
        Some((record[self.node] - terms.predict(record, theta)) * (-theta[terms.width()]).exp())
    }

    /// The log density of a record.
    pub(crate) fn log_density(&self, record: &[f64], theta: &[f64], spare: &mut Evaluation) -> f64 {
        match &self.law {
            _ if !self.applies_to(record) => 0.0,
            NodeLaw::Normal(terms) => {
                let residual = self.residual(record, theta).unwrap_or_default();
                -0.5 * residual * residual - theta[terms.width()] - LOG_ROOT_TWO_PI
            }
            NodeLaw::Classes { count: 2, blocks } => {
                let log_odds = blocks[0].terms.predict(record, theta);
                let is_member = blocks[0].classes[0] == record[self.node] as usize;
                log_expit(if is_member { log_odds } else { -log_odds }).0
            }
            NodeLaw::Classes { .. } => self.evaluate(record, theta, spare),
        }
    }

    /// The log density of a record, with its derivatives left in `out`.
    pub(crate) fn evaluate(&self, record: &[f64], theta: &[f64], out: &mut Evaluation) -> f64 {
        let Evaluation { entries, slopes, chances, .. } = out;
        entries.clear();
        slopes.clear();
        chances.clear();
        let mut predict = |terms: &Terms, block: usize, first: usize, stride: usize| {
            let mut sum = 0.0;
            terms.for_each(record, |column, value| {
                let index = first + column * stride;
                sum += theta[index] * value;
                entries.push(ActiveColumn { index, block, value });
            });
            sum
        };
        match &self.law {
            _ if !self.applies_to(record) => 0.0,
            NodeLaw::Normal(terms) => {
                let residual = record[self.node] - predict(terms, 0, 0, 1);
                let log_deviation = theta[terms.width()];
                let precision = (-2.0 * log_deviation).exp();
                let square = residual * residual * precision;
                entries.push(ActiveColumn { index: terms.width(), block: 1, value: 1.0 });
                slopes.extend([residual * precision, square - 1.0]);
                chances.push(precision);
                -0.5 * square - log_deviation - LOG_ROOT_TWO_PI
            }
            NodeLaw::Classes { count: 2, blocks } => {
                let is_member = blocks[0].classes[0] == record[self.node] as usize;
                let sign = if is_member { 1.0 } else { -1.0 };
                let (log_chance, other) = log_expit(sign * predict(&blocks[0].terms, 0, 0, 1));
                slopes.push(sign * other);
                chances.push(other);
                log_chance
            }
            NodeLaw::Classes { count, blocks } => {
                let class = record[self.node] as usize;
                chances.resize(*count, 0.0);
                for (place, block) in blocks.iter().enumerate() {
                    let prediction = predict(&block.terms, place, block.first, block.stride);
                    block.classes.iter().for_each(|&class| chances[class] += prediction);
                }
                let log_chance = chances[class] - normalise(chances);
                slopes.extend(blocks.iter().map(|block| {
                    let chance: f64 = block.classes.iter().map(|&class| chances[class]).sum();
                    f64::from(block.classes.contains(&class)) - chance
                }));
                log_chance
            }
        }
    }

    /// Adds the complete-data information of the record just evaluated, to the lower triangle.
    /// For a normal law it is the expected information, which at a maximum is the observed one.
    pub(crate) fn add_information(
        &self,
        evaluation: &mut Evaluation,
        weight: f64,
        sum: &mut Array2<f64>,
    ) {
        let Evaluation { entries, slopes, chances, curvatures } = evaluation;
        if entries.is_empty() {
            return;
        }
        curvatures.clear();
        match &self.law {
            NodeLaw::Normal(_) => curvatures.extend([chances[0], 0.0, 0.0, 2.0]),
            NodeLaw::Classes { count: 2, .. } => curvatures.push(chances[0] * (1.0 - chances[0])),
            NodeLaw::Classes { blocks, .. } => class_covariances(blocks, chances, curvatures),
        }
        let (sum, width) = (cells_mut(sum), self.width);
        for (place, a) in entries.iter().enumerate() {
            let (curvatures, scaled) = (&curvatures[a.block * slopes.len()..], weight * a.value);
            for b in &entries[..=place] {
                sum[a.index.max(b.index) * width + a.index.min(b.index)] +=
                    scaled * b.value * curvatures[b.block];
            }
        }
    }
}

/// The covariances of the events that the class is one of a block's, in the lower triangle.
fn class_covariances(blocks: &[ClassBlock], chances: &[f64], out: &mut Vec<f64>) {
    out.resize(blocks.len() * blocks.len(), 0.0);
    let chance =
        |block: &ClassBlock| block.classes.iter().map(|&class| chances[class]).sum::<f64>();
    for (row, a) in blocks.iter().enumerate() {
        let own = chance(a);
        for (cell, b) in out[row * blocks.len()..].iter_mut().zip(&blocks[..=row]) {
            let shared = a.classes.iter().filter(|class| b.classes.binary_search(class).is_ok());
            *cell = shared.map(|&class| chances[class]).sum::<f64>() - own * chance(b);
        }
    }
}

/// log expit(x) and expit(−x), both accurate far into the tails.
#[inline(always)]
pub(crate) fn log_expit(x: f64) -> (f64, f64) {
    let small = (-x.abs()).exp();
    (x.min(0.0) - (1.0 + small).ln(), if x > 0.0 { small } else { 1.0 } / (1.0 + small))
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
        let mut starts = vec![0_usize];
        for factor in &factors {
            starts.push(starts[starts.len() - 1].saturating_add(factor.width));
        }
        Self { factors, starts, truncated: Vec::new() }
    }

    /// Among `places` are all of `truncated` or none. With them: the record as it would be with
    /// nothing recorded, and the chance of that.
    pub(crate) fn emptied(
        &self,
        places: &[usize],
        record: &[f64],
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> Option<(Vec<f64>, f64)> {
        self.truncated.first().filter(|first| places.contains(first))?;
        let mut empty = record.to_vec();
        self.truncated.iter().for_each(|&place| empty[self.factors[place].node] = 1.0);
        let densities = self
            .truncated
            .iter()
            .map(|&place| self.factors[place].log_density(&empty, &theta[self.span(place)], spare));
        let chance = densities.sum::<f64>().exp().min(1.0 - 1e-12);
        Some((empty, chance))
    }

    pub(crate) fn width(&self) -> usize {
        self.starts[self.factors.len()]
    }

    #[inline(always)]
    pub(crate) fn span(&self, factor: usize) -> Range<usize> {
        self.starts[factor]..self.starts[factor + 1]
    }

    /// The log density of a record under the factors at `places`.
    pub(crate) fn log_density(
        &self,
        places: &[usize],
        record: &[f64],
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> f64 {
        let mut sum = 0.0;
        for &place in places {
            sum += self.factors[place].log_density(record, &theta[self.span(place)], spare);
        }
        sum - self
            .emptied(places, record, theta, spare)
            .map_or(0.0, |(_, chance)| (-chance).ln_1p())
    }
}
