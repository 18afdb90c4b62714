//! The E step of the normal model, its maximum, and its observed information in closed form.

use ndarray::Array2;

use super::climb::{EStep, Summit, Tolerance, climb};
use crate::fit::{Cholesky, add_outer, add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::matrix::{cells_mut, mirrored, row_of, times, zeros};
use crate::likelihood::model::{Group, LOG_ROOT_TWO_PI, NormalModel};

/// A group's sums under given parameters, with u = precision · residual.
struct GroupSums {
    log_likelihood: f64,
    precision: Array2<f64>,
    /// Σ u xᵀ, an outcome at a time, and the lower triangle of Σ u uᵀ.
    with_predictors: Vec<f64>,
    squares: Array2<f64>,
}

impl NormalModel<'_> {
    /// Divides by the complete-data information where the outcomes have the covariance `spread`.
    fn precondition(&self, spread: &Array2<f64>, direction: &mut [f64]) {
        let (width, size) = (self.terms.width(), spread.nrows());
        let mixed = |rows: &[f64], length: usize| -> Vec<f64> {
            let mut mixed = vec![0.0; rows.len()];
            for (outcome, sum) in mixed.chunks_exact_mut(length).enumerate() {
                let shares = rows.chunks_exact(length).zip(row_of(spread, outcome));
                shares.for_each(|(row, &share)| add_scaled(sum, share, row));
            }
            mixed
        };
        let (coefficients, covariance) = direction.split_at_mut(width * size);
        coefficients.copy_from_slice(&mixed(coefficients, width));
        coefficients.chunks_exact_mut(width).for_each(|own| self.gram.solve_in_place(own));
        let half = mixed(covariance, size);
        for (a, b) in pairs(size) {
            let value = 2.0 * dot(&half[a * size..][..size], row_of(spread, b)) / self.mass;
            (covariance[a * size + b], covariance[b * size + a]) = (value, value);
        }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.outcomes.len()).collect()
    }

    fn sums(&self, theta: &[f64], group: &Group) -> GroupSums {
        let (width, size) = (self.terms.width(), self.outcomes.len());
        let (precision, log_root) = self.precision(theta, &group.seen);
        let mut log_likelihood =
            -group.mass * (log_root + group.seen.len() as f64 * LOG_ROOT_TWO_PI);
        let (mut with_predictors, mut squares) = (vec![0.0; width * size], zeros(size));
        for row in &group.rows {
            let residuals = self.residuals(theta, row);
            let scaled = times(&precision, &residuals);
            log_likelihood -= 0.5 * dot(&residuals, &scaled);
            add_outer(&mut squares, 1.0, &scaled);
            let sums = with_predictors.chunks_exact_mut(width).zip(&scaled);
            sums.for_each(|(sum, &value)| add_scaled(sum, value, row));
        }
        GroupSums { log_likelihood, precision, with_predictors, squares }
    }

    fn expect(&self, theta: &[f64], job: &Job) -> Result<Option<EStep<'_>>, Halt> {
        if self.degenerate(theta, 1e-5).is_some() {
            return Ok(None);
        }
        let size = self.outcomes.len();
        let (mut log_likelihood, mut gradient) = (0.0, vec![0.0; theta.len()]);
        for group in &self.groups {
            job.check()?;
            let sums = self.sums(theta, group);
            log_likelihood += sums.log_likelihood;
            add_scaled(&mut gradient, 1.0, &sums.with_predictors);
            for (at, cell) in gradient[sums.with_predictors.len()..].iter_mut().enumerate() {
                let (a, b) = (at / size, at % size);
                *cell += 0.5
                    * (sums.squares[(a.max(b), a.min(b))] - group.mass * sums.precision[(a, b)]);
            }
        }
        let covariance = self.covariance(theta, &self.all());
        let precondition = Box::new(move |step: &mut [f64]| self.precondition(&covariance, step));
        Ok(Some(EStep { log_likelihood, gradient, precondition }))
    }

    /// An outcome whose deviation, given the earlier ones, is below `bound`.
    fn degenerate(&self, theta: &[f64], bound: f64) -> Option<usize> {
        let root = Cholesky::new(self.covariance(theta, &self.all()));
        (0..self.outcomes.len()).find(|&place| root.at(place, place) < bound)
    }

    pub(crate) fn maximise(&self, job: &Job) -> Result<Summit, Halt> {
        let expect = |theta: &[f64]| self.expect(theta, job);
        let summit = climb(self.origin(), expect, Tolerance::exact(self.mass), job)?;
        let exact = self.degenerate(&summit.theta, 1e-4);
        summit.accepted(exact.map(|place| self.sample.name(self.outcomes[place])))
    }

    /// Minus the second derivative of the observed log-likelihood, in closed form, and the
    /// diagonal of the complete-data information.
    pub(crate) fn information(
        &self,
        theta: &[f64],
        job: &Job,
    ) -> Result<(Array2<f64>, Vec<f64>), Halt> {
        let (width, size) = (self.terms.width(), self.outcomes.len());
        let (mut information, first) = (zeros(self.width()), width * size);
        let (cells, length) = (cells_mut(&mut information), self.width());
        let pairs: Vec<(usize, usize)> = pairs(size).collect();
        for group in &self.groups {
            job.check()?;
            let GroupSums { precision: k, with_predictors, squares, .. } = self.sums(theta, group);
            let gram = mirrored(&self.products_of([group]));
            let w = mirrored(&squares) - 0.5 * group.mass * &k;
            for index in (0..first).filter(|index| group.seen.contains(&(index / width))) {
                let blocks = cells[index * length..][..length].chunks_mut(width);
                for (block, &share) in blocks.zip(row_of(&k, index / width)) {
                    add_scaled(block, share, row_of(&gram, index % width));
                }
            }
            let are_seen =
                |(s, t): &(usize, usize)| group.seen.contains(s) && group.seen.contains(t);
            for (index, &(s, t)) in pairs.iter().enumerate().filter(|it| are_seen(it.1)) {
                let (with_coefficients, with_pairs) =
                    cells[(first + index) * length..][..length].split_at_mut(first);
                for (outcome, block) in with_coefficients.chunks_exact_mut(width).enumerate() {
                    for (a, b) in [(s, t), (t, s)] {
                        let share = halved(s, t) * k[(outcome, a)];
                        add_scaled(block, share, &with_predictors[b * width..]);
                    }
                }
                for (cell, &(u, v)) in with_pairs.iter_mut().zip(&pairs[..=index]) {
                    let trace = k[(t, u)] * w[(v, s)]
                        + k[(t, v)] * w[(u, s)]
                        + k[(s, u)] * w[(v, t)]
                        + k[(s, v)] * w[(u, t)];
                    *cell += halved(s, t) * halved(u, v) * trace;
                }
            }
        }
        let (k, _) = self.precision(theta, &self.all());
        let lower = self.gram.clone().into_lower();
        let square = |column: usize| dot(row_of(&lower, column), row_of(&lower, column));
        let of_coefficients =
            (0..first).map(|index| k[(index / width, index / width)] * square(index % width));
        let of_pairs = pairs.iter().map(|&(s, t)| self.mass * halved(s, t) * k[(s, s)] * k[(t, t)]);
        Ok((information, of_coefficients.chain(of_pairs).collect()))
    }
}

/// The cells of a lower triangle, row by row.
pub(crate) fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

/// A variance is one cell of the covariance matrix where a covariance is two.
pub(crate) fn halved(a: usize, b: usize) -> f64 {
    if a == b { 0.5 } else { 1.0 }
}
