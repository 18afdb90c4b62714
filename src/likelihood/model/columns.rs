//! The columns of some [`Terms`] in one block of records.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array2;

use super::factor::NodeFactor;
use super::records::{Records, Window};
use super::terms::Terms;
use crate::fit::kernels::{self, Strip};
use crate::likelihood::matrix::{square, zeros};

/// A coefficient's place is its column's times a `stride`, since a node's classes take turns.
#[derive(Clone, Default)]
pub(crate) struct TermColumns {
    /// By slot, with whether each holds its column in `window`.
    pool: Vec<Strip>,
    is_written: Vec<bool>,
    window: Arc<()>,
    /// Of the terms last read. A table has none.
    slots: Vec<usize>,
    /// For a table, each record's cell.
    cells: Vec<usize>,
    length: usize,
}

impl TermColumns {
    /// All terms that are read in one window must be of one network.
    pub(crate) fn read(&mut self, terms: &Terms, window: &Window) {
        if !Arc::ptr_eq(&self.window, &window.identity) {
            (self.window, self.length) = (window.identity.clone(), window.len());
            self.is_written.fill(false);
        }
        self.slots.clear();
        self.slots.extend(terms.slots());
        let end = self.slots.iter().fold(self.pool.len(), |end, slot| end.max(slot + 1));
        self.pool.resize(end, Strip::ZERO);
        self.is_written.resize(end, false);
        self.cells.clear();
        match terms.is_table() {
            true => terms.write_cells(window, &mut self.cells),
            false => terms.write_columns(window, &mut self.pool, &self.is_written),
        }
        self.slots.iter().for_each(|&slot| self.is_written[slot] = true);
    }

    /// For each of some normal `factors`, the weighted cross-products of its predictors and itself.
    pub(crate) fn products(
        factors: &[&NodeFactor],
        records: &Records,
        weights: &[f64],
    ) -> Vec<Array2<f64>> {
        let slots = factors.iter().flat_map(|factor| factor.terms()[0].slots());
        let slots = Vec::from_iter(slots.sorted_unstable().dedup());
        let (mut all, mut columns) = (zeros(slots.len() + factors.len()), Self::default());
        for window in records.windows() {
            factors.iter().for_each(|factor| columns.read(factor.terms()[0], &window));
            let own = Vec::from_iter(factors.iter().map(|it| Strip::of(window.node(it.node))));
            let strips = Vec::from_iter(slots.iter().map(|&slot| &columns.pool[slot]).chain(&own));
            let weights = Strip::of(&weights[window.span.clone()]);
            kernels::add_lower_gram(&strips, window.len(), &weights, &mut all);
        }
        let of_factor = |(own, factor): (usize, &&NodeFactor)| {
            let places =
                factor.terms()[0].slots().map(|slot| slots.partition_point(|&it| it < slot));
            let at = Vec::from_iter(places.chain([slots.len() + own]));
            square(at.len(), |a, b| all[[at[a].max(at[b]), at[a].min(at[b])]])
        };
        factors.iter().enumerate().map(of_factor).collect()
    }

    /// None for a table.
    pub(crate) fn strips(&self) -> impl Iterator<Item = &Strip> {
        self.slots.iter().map(|&slot| &self.pool[slot])
    }

    pub(crate) fn cells(&self) -> &[usize] {
        &self.cells
    }

    /// Calls `visit` with each column of a record that may not be zero, and its value.
    pub(crate) fn for_each(&self, at: usize, mut visit: impl FnMut(usize, f64)) {
        self.cells.get(at).into_iter().for_each(|&cell| visit(cell, 1.0));
        self.strips().enumerate().for_each(|(column, strip)| visit(column, strip[at]));
    }

    pub(crate) fn predict(&self, coefficients: &[f64], stride: usize, out: &mut Strip) {
        let own =
            Vec::from_iter(coefficients.iter().step_by(stride).take(self.slots.len()).copied());
        out[..self.length].fill(0.0);
        kernels::add_combination(&Vec::from_iter(self.strips()), 0, &own, &mut out[..self.length]);
        out.iter_mut().zip(&self.cells).for_each(|(out, cell)| *out = coefficients[cell * stride]);
    }

    /// Adds Xᵀv to `sums`.
    pub(crate) fn add_transposed(&self, v: &Strip, sums: &mut [f64], stride: usize) {
        let mut own = [vec![0.0; self.slots.len()]];
        kernels::add_transposed(
            &Vec::from_iter(self.strips()),
            self.length,
            std::slice::from_ref(v),
            &mut own,
        );
        sums.iter_mut().step_by(stride).zip(&own[0]).for_each(|(sum, own)| *sum += own);
        self.cells.iter().zip(&**v).for_each(|(cell, value)| sums[cell * stride] += value);
    }

    /// Writes each column times `by`. For a table, `out` must hold zeros.
    pub(crate) fn write_scaled(&self, by: &Strip, out: &mut [Strip], stride: usize) {
        for (strip, out) in self.strips().zip(out.iter_mut().step_by(stride)) {
            kernels::multiply(&**strip, &**by, &mut out[..self.length]);
        }
        self.cells.iter().enumerate().for_each(|(at, cell)| out[cell * stride][at] = by[at]);
    }

    /// Calls `add` with the parts of Xᵀ diag(weights) Y, each with its column here and in `other`.
    pub(crate) fn add_cross(
        &self,
        other: &Self,
        weights: &Strip,
        mut add: impl FnMut(usize, usize, f64),
    ) {
        if self.slots.is_empty() || other.slots.is_empty() {
            for at in 0..self.length {
                self.for_each(at, |a, x| other.for_each(at, |b, y| add(a, b, weights[at] * x * y)));
            }
        } else if std::ptr::eq(self, other) {
            let mut gram = Array2::zeros([self.slots.len(); 2]);
            kernels::add_lower_gram(
                &Vec::from_iter(self.strips()),
                self.length,
                weights,
                &mut gram,
            );
            for (a, b) in itertools::iproduct!(0..self.slots.len(), 0..self.slots.len()) {
                add(a, b, gram[[a.max(b), a.min(b)]]);
            }
        } else {
            let (mut scaled, mut sums) = (
                vec![Strip::ZERO; self.slots.len()],
                vec![vec![0.0; other.slots.len()]; self.slots.len()],
            );
            self.write_scaled(weights, &mut scaled, 1);
            kernels::add_transposed(
                &Vec::from_iter(other.strips()),
                self.length,
                &scaled,
                &mut sums,
            );
            for (a, sums) in sums.iter().enumerate() {
                sums.iter().enumerate().for_each(|(b, &sum)| add(a, b, sum));
            }
        }
    }
}
