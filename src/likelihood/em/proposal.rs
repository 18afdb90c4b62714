//! The normal law that a network's normal factors give a record's missing numbers.

use std::ops::Range;

use super::gaps::Gaps;
use crate::fit::{Cholesky, add_scaled};
use crate::likelihood::matrix::zeros_in;
use crate::likelihood::model::{Evaluation, Network, Records};

/// Where two missing numbers are multiplied: Gauss-Newton steps, and what widens the law that they find.
const CURVED_STEPS: usize = 3;
const CURVED_DAMPING: f64 = 0.7;

#[derive(Default)]
pub(crate) struct Proposal {
    mean: Vec<f64>,
    precision: Cholesky,
    offsets: Vec<f64>,
}

impl Proposal {
    /// Visits the law of each of `records` that misses a number. It overwrites those numbers, and does not
    /// depend on what they were.
    pub(crate) fn of_each(
        (network, theta): (&Network, &[f64]),
        records: &mut Records,
        gaps: &[&Gaps],
        spare: &mut Evaluation,
        mut visit: impl FnMut(usize, &mut Self),
    ) {
        let mut own = Self::default();
        for span in records.spans() {
            let units = || span.clone().filter(|&unit| !gaps[unit].numbers.is_empty());
            units().for_each(|unit| {
                gaps[unit].numbers.iter().for_each(|&it| records.nodes[it][unit] = 0.0)
            });
            let steps = if units().any(|unit| gaps[unit].is_curved) { CURVED_STEPS } else { 1 };
            for step in 1..=steps {
                let sums = cross_products((network, theta), records, span.clone(), gaps, spare);
                for unit in units() {
                    let Gaps { numbers, is_curved, .. } = gaps[unit];
                    let damping = if *is_curved { CURVED_DAMPING } else { 1.0 };
                    own.solve(numbers.len(), |a, b| damping * sums[a][b][unit - span.start]);
                    for (mean, &variable) in own.mean.iter_mut().zip(numbers) {
                        *mean += records.nodes[variable][unit];
                        records.nodes[variable][unit] = *mean;
                    }
                    if step == steps {
                        visit(unit, &mut own);
                    }
                }
            }
        }
    }

    /// Leaves the step in `mean`.
    fn solve(&mut self, size: usize, sum: impl Fn(usize, usize) -> f64) {
        let mut precision = zeros_in(std::mem::take(&mut self.precision).into_lower(), size);
        self.mean.clear();
        for a in 0..size {
            self.mean.push(-sum(a, 0));
            (0..=a).for_each(|b| precision[[a, b]] = sum(a, b + 1));
        }
        self.precision = Cholesky::new(precision);
        self.precision.solve_in_place(&mut self.mean);
    }

    /// The logarithm of the volume that a unit of the standard normal law's comes to.
    pub(crate) fn log_scale(&self) -> f64 {
        -self.precision.log_root()
    }

    /// Puts into the records from `first` on the numbers that stand where some points do in the standard normal
    /// law. `standard` holds those an axis at a time.
    pub(crate) fn place(
        &mut self,
        gaps: &Gaps,
        standard: &[f64],
        records: &mut Records,
        first: usize,
    ) {
        let points = standard.len() / gaps.numbers.len();
        standard.clone_into(&mut self.offsets);
        for (axis, &variable) in gaps.numbers.iter().enumerate().rev() {
            let (earlier, own) = self.offsets.split_at_mut(axis * points);
            let inverse =
                Some(self.precision.at(axis, axis)).filter(|&it| it > 0.0).map_or(0.0, f64::recip);
            for (out, own) in records.nodes[variable][first..].iter_mut().zip(&mut own[..points]) {
                *own *= inverse;
                *out = self.mean[axis] + *own;
            }
            for (other, offsets) in earlier.chunks_exact_mut(points).enumerate() {
                add_scaled(offsets, -self.precision.at(axis, other), own);
            }
        }
    }

    /// The log density, less a constant, where each number has this `value`.
    pub(crate) fn log_kernel(&self, value: impl Fn(usize) -> f64) -> f64 {
        let size = self.mean.len();
        let part =
            |row: usize, column| (value(row) - self.mean[row]) * self.precision.at(row, column);
        let standard = |column: usize| (column..size).map(|row| part(row, column)).sum::<f64>();
        -0.5 * (0..size).map(|column| standard(column).powi(2)).sum::<f64>()
    }
}

/// For the a-th missing number of each record in `span`: the sums over the normal factors of its slope times
/// the residual, and then times the slopes of the numbers up to itself.
///
/// A residual is linear in each number alone, so unit differences are its slopes, and one Gauss-Newton
/// step is exact unless two of the numbers are multiplied.
fn cross_products(
    (network, theta): (&Network, &[f64]),
    records: &mut Records,
    span: Range<usize>,
    gaps: &[&Gaps],
    spare: &mut Evaluation,
) -> Vec<Vec<Vec<f64>>> {
    let most = gaps[span.clone()].iter().map(|it| it.numbers.len()).max().unwrap_or(0);
    let mut residuals = |records: &Records| {
        let (window, mut all) = (records.window(span.clone()), Vec::new());
        for (place, factor) in network.factors.iter().enumerate().filter(|_| most > 0) {
            all.resize(all.len() + span.len(), 0.0);
            let start = all.len() - span.len();
            if !spare.residuals(factor, &window, &theta[network.span(place)], &mut all[start..]) {
                all.truncate(start);
            }
        }
        all
    };
    let mut columns = vec![residuals(records)];
    let of_number = |number: usize| {
        let cells = span.clone().filter_map(|unit| Some((*gaps[unit].numbers.get(number)?, unit)));
        let cells = Vec::from_iter(
            cells.map(|(variable, unit)| (variable, unit, records.nodes[variable][unit])),
        );
        cells
            .iter()
            .for_each(|&(variable, unit, value)| records.nodes[variable][unit] = value + 1.0);
        let mut slopes = residuals(records);
        cells.iter().for_each(|&(variable, unit, value)| records.nodes[variable][unit] = value);
        add_scaled(&mut slopes, -1.0, &columns[0]);
        columns.push(slopes);
        let with = |other: &Vec<f64>| {
            let mut sums = vec![0.0; span.len()];
            for (own, other) in columns[number + 1].chunks(span.len()).zip(other.chunks(span.len()))
            {
                sums.iter_mut().zip(own).zip(other).for_each(|((sum, a), b)| *sum += a * b);
            }
            sums
        };
        columns.iter().map(with).collect()
    };
    (0..most).map(of_number).collect()
}
