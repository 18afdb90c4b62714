//! The fast path: an ignorable mechanism, and missing numbers that are jointly normal given
//! the fully observed columns.
//!
//! The likelihood then reads each pattern's rows only through their cross-products. A pattern
//! is replaced by the few rows of a Cholesky factor, and no later step depends on the row count.

use super::sample::Sample;
use super::terms::Terms;
use crate::job::{Halt, Job};
use crate::likelihood::matrix::{Cholesky, Square, add_scaled, dot};

/// The rows of one pattern, or fewer rows with the same cross-products.
#[derive(Clone, Debug)]
pub struct Group {
    /// Places among the outcomes.
    pub seen: Vec<usize>,
    pub unseen: Vec<usize>,
    /// Each holds the predictors, then the outcomes with zero for the unseen.
    pub rows: Vec<Vec<f64>>,
    pub mass: f64,
}

/// outcomes = coefficients · predictors + noise. Theta holds each outcome's coefficients, and
/// then the whole covariance matrix of the noise.
pub struct NormalModel<'a> {
    pub sample: &'a Sample<'a>,
    pub outcomes: Vec<usize>,
    pub terms: Terms,
    /// One for each of the sample's patterns.
    pub groups: Vec<Group>,
    /// Of the predictors' cross-products over all rows.
    pub gram: Cholesky,
    pub mass: f64,
}

/// The law of some outcomes given others.
pub struct Conditional {
    /// For each wanted outcome, its mean as a function of a row.
    means: Vec<Vec<f64>>,
    pub spread: Cholesky,
    places: Vec<usize>,
}

impl Conditional {
    /// Sets the wanted outcomes of `row` to their means plus standard normal `noise`, scaled.
    pub fn fill(&self, noise: &[f64], row: &mut [f64]) {
        for (index, &place) in self.places.iter().enumerate() {
            row[place] = dot(&self.means[index], row) + dot(self.spread.lower().row(index), noise);
        }
    }
}

impl<'a> NormalModel<'a> {
    pub fn new(
        sample: &'a Sample<'a>,
        outcomes: Vec<usize>,
        terms: Terms,
        job: &Job,
    ) -> Result<Self, Halt> {
        let (width, length) = (terms.width(), terms.width() + outcomes.len());
        let mut model = Self {
            sample,
            outcomes,
            terms,
            groups: Vec::new(),
            gram: Cholesky::default(),
            mass: 0.0,
        };
        let (mut gram, mut values) = (Square::zeros(width), vec![0.0; length]);
        for pattern in &sample.patterns {
            let is_seen = |&place: &usize| !pattern.missing.contains(&model.outcomes[place]);
            let (seen, unseen) = (0..model.outcomes.len()).partition(is_seen);
            let mut group = Group { seen, unseen, rows: Vec::new(), mass: 0.0 };
            let mut products = (pattern.rows.len() > length).then(|| Square::zeros(length));
            for &row in &pattern.rows {
                job.check()?;
                let mass = sample.masses.mass(row);
                model.lay_out(sample.row(row), &mut values);
                group.mass += mass;
                match &mut products {
                    Some(products) => products.add_outer(mass, &values),
                    None => {
                        group.rows.push(values.iter().map(|value| value * mass.sqrt()).collect())
                    }
                }
            }
            if let Some(factor) = products.map(Square::factor) {
                let column =
                    |column| (0..length).map(|row| factor.lower()[(row, column)]).collect();
                group.rows =
                    (0..length).filter(|&column| factor.is_kept(column)).map(column).collect();
            }
            group.rows.iter().for_each(|row| gram.add_outer(1.0, &row[..width]));
            model.mass += group.mass;
            model.groups.push(group);
        }
        model.gram = gram.factor();
        Ok(model)
    }

    /// A record as a row of a group.
    pub fn lay_out(&self, record: &[f64], row: &mut [f64]) {
        self.terms.fill(record, row);
        for (cell, &outcome) in row[self.terms.width()..].iter_mut().zip(&self.outcomes) {
            *cell = if record[outcome].is_nan() { 0.0 } else { record[outcome] };
        }
    }

    /// Copies the outcomes at `places` from a row back into a record.
    pub fn write_back(&self, places: &[usize], row: &[f64], record: &mut [f64]) {
        places
            .iter()
            .for_each(|&place| record[self.outcomes[place]] = row[self.terms.width() + place]);
    }

    pub fn row_length(&self) -> usize {
        self.terms.width() + self.outcomes.len()
    }

    /// The number of free parameters: the coefficients, then the covariances as a lower triangle.
    pub fn width(&self) -> usize {
        let size = self.outcomes.len();
        self.terms.width() * size + size * (size + 1) / 2
    }

    pub fn coefficients<'t>(&self, theta: &'t [f64], outcome: usize) -> &'t [f64] {
        &theta[outcome * self.terms.width()..][..self.terms.width()]
    }

    pub fn covariance(&self, theta: &[f64], among: &[usize]) -> Square {
        let size = self.outcomes.len();
        let covariance = &theta[self.terms.width() * size..];
        Square::from_fn(among.len(), |a, b| covariance[among[a] * size + among[b]])
    }

    /// Independent standard normal outcomes.
    pub fn origin(&self) -> Vec<f64> {
        let size = self.outcomes.len();
        let identity = Square::from_fn(size, |a, b| f64::from(a == b));
        [&vec![0.0; self.terms.width() * size], identity.cells()].concat()
    }

    pub fn conditional(&self, theta: &[f64], wanted: &[usize], given: &[usize]) -> Conditional {
        let width = self.terms.width();
        let joint = self.covariance(theta, &[given, wanted].concat());
        let known = self.covariance(theta, given).factor();
        let shared = |index: usize| &joint.row(given.len() + index)[..given.len()];
        let slopes: Vec<Vec<f64>> =
            (0..wanted.len()).map(|index| known.solved(shared(index))).collect();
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
            spread: Square::from_fn(wanted.len(), rest).factor(),
            places: wanted.iter().map(|outcome| width + outcome).collect(),
        }
    }

    /// The inverse covariance of the outcomes in `among`, with zeros for the others.
    pub fn precision(&self, theta: &[f64], among: &[usize]) -> (Square, f64) {
        let factor = self.covariance(theta, among).factor();
        let (inverse, mut padded) = (factor.inverse(), Square::zeros(self.outcomes.len()));
        for (a, &row) in among.iter().enumerate() {
            among
                .iter()
                .enumerate()
                .for_each(|(b, &column)| padded[(row, column)] = inverse[(a, b)]);
        }
        (padded, factor.log_root())
    }

    pub fn residuals(&self, theta: &[f64], row: &[f64]) -> Vec<f64> {
        let outcomes = row[self.terms.width()..].iter().enumerate();
        outcomes
            .map(|(outcome, value)| value - dot(self.coefficients(theta, outcome), row))
            .collect()
    }
}
