//! The columns of some [`Terms`] in one block of records.

use ndarray::Array2;

use super::records::Window;
use super::terms::Terms;
use crate::fit::kernels::{self, Strip};

/// A coefficient's place is its column's times a `stride`, since a node's classes take turns.
#[derive(Clone, Default)]
pub(crate) struct TermColumns {
    /// The first `width` are in use, and a table uses none.
    strips: Vec<Strip>,
    width: usize,
    /// For a table, each record's cell.
    cells: Vec<usize>,
    length: usize,
}

impl TermColumns {
    pub(crate) fn read(&mut self, terms: &Terms, window: &Window) {
        (self.length, self.width) =
            (window.len(), if terms.is_table() { 0 } else { terms.width() });
        self.strips.resize(self.strips.len().max(self.width + 1), Strip::ZERO);
        self.cells.clear();
        match terms.is_table() {
            true => terms.write_cells(window, &mut self.cells),
            false => terms.write_columns(window, &mut self.strips),
        }
    }

    /// Adds one more column to those of terms that are no table.
    pub(crate) fn append(&mut self, values: &[f64]) {
        self.strips[self.width][..self.length].copy_from_slice(values);
        self.width += 1;
    }

    /// None for a table.
    pub(crate) fn strips(&self) -> &[Strip] {
        &self.strips[..self.width]
    }

    pub(crate) fn cells(&self) -> &[usize] {
        &self.cells
    }

    /// Calls `visit` with each column of a record that may not be zero, and its value.
    pub(crate) fn for_each(&self, at: usize, mut visit: impl FnMut(usize, f64)) {
        self.cells.get(at).into_iter().for_each(|&cell| visit(cell, 1.0));
        self.strips().iter().enumerate().for_each(|(column, strip)| visit(column, strip[at]));
    }

    pub(crate) fn predict(&self, coefficients: &[f64], stride: usize, out: &mut Strip) {
        let own = Vec::from_iter(coefficients.iter().step_by(stride).take(self.width).copied());
        out[..self.length].fill(0.0);
        kernels::add_combination(self.strips(), 0, &own, &mut out[..self.length]);
        out.iter_mut().zip(&self.cells).for_each(|(out, cell)| *out = coefficients[cell * stride]);
    }

    /// Adds Xᵀv to `sums`.
    pub(crate) fn add_transposed(&self, v: &Strip, sums: &mut [f64], stride: usize) {
        let mut own = [vec![0.0; self.width]];
        kernels::add_transposed(self.strips(), self.length, std::slice::from_ref(v), &mut own);
        sums.iter_mut().step_by(stride).zip(&own[0]).for_each(|(sum, own)| *sum += own);
        self.cells.iter().zip(&**v).for_each(|(cell, value)| sums[cell * stride] += value);
    }

    /// Writes each column times `by`. For a table, `out` must hold zeros.
    pub(crate) fn write_scaled(&self, by: &Strip, out: &mut [Strip], stride: usize) {
        for (strip, out) in self.strips().iter().zip(out.iter_mut().step_by(stride)) {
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
        if self.width == 0 || other.width == 0 {
            for at in 0..self.length {
                self.for_each(at, |a, x| other.for_each(at, |b, y| add(a, b, weights[at] * x * y)));
            }
        } else if std::ptr::eq(self, other) {
            let mut gram = Array2::zeros([self.width; 2]);
            kernels::add_lower_gram(self.strips(), self.length, weights, &mut gram);
            for (a, b) in itertools::iproduct!(0..self.width, 0..self.width) {
                add(a, b, gram[[a.max(b), a.min(b)]]);
            }
        } else {
            let (mut scaled, mut sums) =
                (vec![Strip::ZERO; self.width], vec![vec![0.0; other.width]; self.width]);
            self.write_scaled(weights, &mut scaled, 1);
            kernels::add_transposed(other.strips(), self.length, &scaled, &mut sums);
            for (a, sums) in sums.iter().enumerate() {
                sums.iter().enumerate().for_each(|(b, &sum)| add(a, b, sum));
            }
        }
    }
}
