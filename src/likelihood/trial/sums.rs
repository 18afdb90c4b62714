//! All that the model needs of the rows: for each pattern of visits, one matrix of cross-products.

use std::collections::BTreeSet;
use std::ops::Range;

use ndarray::Array2;

use super::TrialProblem;
use crate::fit::{Cholesky, Design, DesignColumn, add_outer};
use crate::job::{Cancelled, Job};

const ROWS_BETWEEN_CHECKS: usize = 4096;

#[derive(Clone)]
pub(super) struct Pattern {
    /// A bit for each of `seen`.
    bits: u64,
    /// The visits that its people have, earliest first.
    pub seen: Vec<usize>,
    pub mass: f64,
    /// Only the lower triangle is kept up.
    products: Array2<f64>,
}

impl Pattern {
    #[inline]
    pub(crate) fn at(&self, a: usize, b: usize) -> f64 {
        self.products[[a.max(b), a.min(b)]]
    }
}

/// The columns are the predictors, then the visits, then how the predictors would change in the
/// reference arm.
#[derive(Clone)]
pub(super) struct Sums {
    pub patterns: Vec<Pattern>,
    /// The number of predictors.
    pub width: usize,
    /// What has been taken from each visit, so that a large mean costs no digits.
    pub centres: Vec<f64>,
    /// The coefficients that give every row a one.
    pub constant: Vec<f64>,
    /// Empty if there is no reference arm.
    pub changes: Range<usize>,
}

fn bits(problem: &TrialProblem, row: usize) -> u64 {
    let add = |bits, visit: &DesignColumn| bits << 1 | u64::from(!visit.in_row(row).is_nan());
    problem.visits.iter().rev().fold(0, add)
}

impl Sums {
    /// With the patterns alone, which show what [`Sums::filled`] would cost.
    pub(crate) fn empty(problem: &TrialProblem) -> Self {
        let (visits, width) = (problem.visits.len(), problem.score.predictors.len());
        let pattern = |bits: u64| Pattern {
            bits,
            seen: (0..visits).filter(|visit| bits >> visit & 1 == 1).collect(),
            mass: 0.0,
            products: Array2::default([0, 0]),
        };
        let all = BTreeSet::from_iter(problem.frame.all().indices().map(|row| bits(problem, row)));
        let changes = problem.as_reference.as_ref().map_or(0, Vec::len);
        Self {
            patterns: all.into_iter().map(pattern).collect(),
            width,
            centres: vec![0.0; visits],
            constant: Vec::new(),
            changes: width + visits..width + visits + changes,
        }
    }

    pub(crate) fn filled(mut self, problem: &TrialProblem, job: &Job) -> Result<Self, Cancelled> {
        let (rows, masses) = (problem.frame.all(), problem.frame.masses());
        for (centre, visit) in self.centres.iter_mut().zip(&problem.visits) {
            let seen = rows.filter(|row| !visit.in_row(row).is_nan());
            let total: f64 = seen.indices().map(|row| masses.mass(row) * visit.in_row(row)).sum();
            *centre = if seen.is_empty() { 0.0 } else { total / masses.mass_of(&seen) };
        }
        let size = self.changes.end;
        self.patterns.iter_mut().for_each(|it| it.products = Array2::zeros([size; 2]));
        for row in rows.indices() {
            if row % ROWS_BETWEEN_CHECKS == 0 {
                job.check()?;
            }
            self.add(problem, row, masses.mass(row));
        }
        let design = Design::Columns(problem.score.predictors.clone());
        self.constant = self.gram().solve(&design.transposed(masses, rows, None));
        Ok(self)
    }

    /// A negative `mass` takes people out.
    pub(crate) fn add(&mut self, problem: &TrialProblem, row: usize, mass: f64) {
        let predictors = &problem.score.predictors;
        let mut cells = Vec::with_capacity(self.changes.end);
        cells.extend(predictors.iter().map(|column| column.in_row(row)));
        let visits = problem.visits.iter().zip(&self.centres);
        let centred = visits.map(|(visit, centre)| visit.in_row(row) - centre);
        cells.extend(centred.map(|value| if value.is_nan() { 0.0 } else { value }));
        for (place, column) in problem.as_reference.iter().flatten().enumerate() {
            cells.push(column.in_row(row) - cells[place]);
        }
        let own = bits(problem, row);
        let place = self.patterns.partition_point(|it| it.bits < own);
        self.patterns[place].mass += mass;
        add_outer(&mut self.patterns[place].products, mass, &cells);
    }

    pub(crate) fn visits(&self) -> usize {
        self.centres.len()
    }

    /// The column of a visit.
    pub(crate) fn of_visit(&self, visit: usize) -> usize {
        self.width + visit
    }

    /// The factor of the predictors' cross-products over everybody.
    pub(crate) fn gram(&self) -> Cholesky {
        let total = |(a, b)| self.patterns.iter().map(|pattern| pattern.at(a, b)).sum();
        Cholesky::new(Array2::from_shape_fn([self.width; 2], total))
    }
}
