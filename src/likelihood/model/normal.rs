//! The fast path: an ignorable mechanism, and missing numbers that are jointly normal given
//! the fully observed columns.
//!
//! The likelihood then reads each pattern's rows only through their cross-products. A pattern
//! is replaced by the few rows of a Cholesky factor, and no later step depends on the row count.

use ndarray::Array2;

use super::sample::CodedSample;
use super::terms::Terms;
use crate::fit::{Cholesky, add_outer, add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::matrix::{cells, row_of, square, zeros};

/// The rows of one pattern, or fewer rows with the same cross-products.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// Places among the outcomes.
    pub seen: Vec<usize>,
    pub unseen: Vec<usize>,
    /// Each holds the predictors, then the outcomes with zero for the unseen.
    pub rows: Vec<Vec<f64>>,
    pub mass: f64,
}

/// outcomes = coefficients · predictors + noise. Theta holds each outcome's coefficients, and
/// then the whole covariance matrix of the noise.
pub(crate) struct NormalModel<'a> {
    pub sample: &'a CodedSample<'a>,
    pub outcomes: Vec<usize>,
    pub terms: Terms,
    /// One for each of the sample's patterns.
    pub groups: Vec<Group>,
    /// Of the predictors' cross-products over all rows.
    pub gram: Cholesky,
    pub mass: f64,
}

/// The law of some outcomes given others.
pub(crate) struct Conditional {
    /// For each wanted outcome, its mean as a function of a row.
    means: Vec<Vec<f64>>,
    /// The lower factor of their covariance.
    spread: Array2<f64>,
    places: Vec<usize>,
}

impl Conditional {
    /// Sets the wanted outcomes of `row` to their means plus standard normal `noise`, scaled.
    pub(crate) fn fill(&self, noise: &[f64], row: &mut [f64]) {
        for (index, &place) in self.places.iter().enumerate() {
            row[place] = dot(&self.means[index], row) + dot(row_of(&self.spread, index), noise);
        }
    }
}

impl<'a> NormalModel<'a> {
    pub(crate) fn new(
        sample: &'a CodedSample<'a>,
        outcomes: Vec<usize>,
        terms: Terms,
        job: &Job,
    ) -> Result<Self, Halt> {
        let length = terms.width() + outcomes.len();
        let (groups, gram) = Default::default();
        let mut model = Self { sample, outcomes, terms, groups, gram, mass: 0.0 };
        let mut values = vec![0.0; length];
        for pattern in &sample.patterns {
            let is_seen = |&place: &usize| !pattern.missing.contains(&model.outcomes[place]);
            let (seen, unseen) = (0..model.outcomes.len()).partition(is_seen);
            let mut group = Group { seen, unseen, rows: Vec::new(), mass: 0.0 };
            let mut products = (pattern.rows.len() > length).then(|| zeros(length));
            for &row in &pattern.rows {
                job.check()?;
                let mass = sample.masses.mass(row);
                model.lay_out(sample.row(row), &mut values);
                group.mass += mass;
                match &mut products {
                    Some(products) => add_outer(products, mass, &values),
                    None => {
                        group.rows.push(values.iter().map(|value| value * mass.sqrt()).collect())
                    }
                }
            }
            if let Some(root) = products.map(Cholesky::new) {
                let column = |column| (0..length).map(|row| root.at(row, column)).collect();
                group.rows =
                    (0..length).filter(|&column| root.is_kept(column)).map(column).collect();
            }

            model.mass += group.mass;
            model.groups.push(group);
        }
        model.gram = Cholesky::new(model.products_of(&model.groups));
        Ok(model)
    }

    /// The predictors' cross-products in some groups, as a lower triangle.
    pub(crate) fn products_of<'g>(
        &self,
        groups: impl IntoIterator<Item = &'g Group>,
    ) -> Array2<f64> {
        let mut products = zeros(self.terms.width());
        for row in groups.into_iter().flat_map(|group| &group.rows) {
            add_outer(&mut products, 1.0, &row[..self.terms.width()]);
        }
        products
    }

    /// A record as a row of a group.
    pub(crate) fn lay_out(&self, record: &[f64], row: &mut [f64]) {
        self.terms.fill(record, row);
        for (cell, &outcome) in row[self.terms.width()..].iter_mut().zip(&self.outcomes) {
            *cell = if record[outcome].is_nan() { 0.0 } else { record[outcome] };
        }
    }

    /// Copies the outcomes at `places` from a row back into a record.
    pub(crate) fn write_back(&self, places: &[usize], row: &[f64], record: &mut [f64]) {
        places
            .iter()
            .for_each(|&place| record[self.outcomes[place]] = row[self.terms.width() + place]);
    }

    pub(crate) fn row_length(&self) -> usize {
        self.terms.width() + self.outcomes.len()
    }

    /// The number of free parameters: the coefficients, then the covariances as a lower triangle.
    pub(crate) fn width(&self) -> usize {
        let size = self.outcomes.len();
        self.terms.width() * size + size * (size + 1) / 2
    }

    pub(crate) fn coefficients<'t>(&self, theta: &'t [f64], outcome: usize) -> &'t [f64] {
        &theta[outcome * self.terms.width()..][..self.terms.width()]
    }

    pub(crate) fn covariance(&self, theta: &[f64], among: &[usize]) -> Array2<f64> {
        let size = self.outcomes.len();
        let covariance = &theta[self.terms.width() * size..];
        square(among.len(), |a, b| covariance[among[a] * size + among[b]])
    }

    /// Independent standard normal outcomes.
    pub(crate) fn origin(&self) -> Vec<f64> {
        let size = self.outcomes.len();

        [&vec![0.0; self.terms.width() * size], cells(&Array2::eye(size))].concat()
    }

    pub(crate) fn conditional(
        &self,
        theta: &[f64],
        wanted: &[usize],
        given: &[usize],
    ) -> Conditional {
        let width = self.terms.width();
        let joint = self.covariance(theta, &[given, wanted].concat());
        let known = Cholesky::new(self.covariance(theta, given));
        let shared = |index: usize| &row_of(&joint, given.len() + index)[..given.len()];
        let slopes: Vec<Vec<f64>> =
            (0..wanted.len()).map(|index| known.solve(shared(index))).collect();
        let mean = |(slopes, &outcome): (&Vec<f64>, &usize)| {
            let mut mean = self.coefficients(theta, outcome).to_vec();
            mean.resize(self.row_length(), 0.0);
            for (&slope, &other) in slopes.iter().zip(given) {
                add_scaled(&mut mean, -slope, self.coefficients(theta, other));
                mean[width + other] = slope;
            }
            mean
        };
        let rest = |a: usize, b: usize| {
            joint[(given.len() + a, given.len() + b)] - dot(&slopes[a], shared(b))
        };
        Conditional {
            means: slopes.iter().zip(wanted).map(mean).collect(),
            spread: Cholesky::new(square(wanted.len(), rest)).into_lower(),
            places: wanted.iter().map(|outcome| width + outcome).collect(),
        }
    }

    /// The inverse covariance of the outcomes in `among`, with zeros for the others.
    pub(crate) fn precision(&self, theta: &[f64], among: &[usize]) -> (Array2<f64>, f64) {
        let root = Cholesky::new(self.covariance(theta, among));
        let (inverse, mut padded) = (root.inverse(), zeros(self.outcomes.len()));
        for (a, &row) in among.iter().enumerate() {
            for (b, &column) in among.iter().enumerate() {
                padded[(row, column)] = inverse[(a, b)];
            }
        }
        (padded, root.log_root())
    }

    pub(crate) fn residuals(&self, theta: &[f64], row: &[f64]) -> Vec<f64> {
        let outcomes = row[self.terms.width()..].iter().enumerate();
        outcomes
            .map(|(outcome, value)| value - dot(self.coefficients(theta, outcome), row))
            .collect()
    }
}
