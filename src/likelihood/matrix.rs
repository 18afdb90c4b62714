//! Small symmetric matrices, factored in place once for every row of the data.
//!
//! `fit::Factor` solves normal equations. Drawing from a normal law also needs the triangular
//! halves of a solve, and needs them without allocating.

use std::ops::{Index, IndexMut};

/// A column is dropped when earlier ones explain all but this share of it.
const ALIASED: f64 = 1e-12;

#[derive(Clone, Debug, Default)]
pub struct Square {
    size: usize,
    cells: Vec<f64>,
}

impl Square {
    pub fn zeros(size: usize) -> Self {
        Self { size, cells: vec![0.0; size * size] }
    }

    pub fn from_fn(size: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        Self { size, cells: (0..size * size).map(|at| cell(at / size, at % size)).collect() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn cells(&self) -> &[f64] {
        &self.cells
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][..self.size]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.size..][..self.size]
    }

    pub fn reset(&mut self, size: usize) {
        self.size = size;
        self.cells.clear();
        self.cells.resize(size * size, 0.0);
    }

    pub fn add(&mut self, other: &Self) {
        add_scaled(&mut self.cells, 1.0, &other.cells);
    }

    /// Adds weight · v vᵀ to the lower triangle, which is all that [`Square::factor`] reads.
    pub fn add_outer(&mut self, weight: f64, v: &[f64]) {
        for (row, &value) in v.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            add_scaled(&mut self.row_mut(row)[..=row], weight * value, v);
        }
    }

    /// A cell of the symmetric matrix whose lower triangle this holds.
    pub fn symmetric(&self, a: usize, b: usize) -> f64 {
        self[(a.max(b), a.min(b))]
    }

    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        (0..self.size).map(|row| dot(self.row(row), v)).collect()
    }

    pub fn factor(mut self) -> Cholesky {
        let size = self.size;
        for row in 0..size {
            let (done, rest) = self.cells.split_at_mut(row * size);
            let cells = &mut rest[..size];
            // Tables give block-diagonal matrices, whose leading zeros stay zero.
            let first = cells[..row].iter().position(|&cell| cell != 0.0).unwrap_or(row);
            for column in first..row {
                let earlier = &done[column * size..][..=column];
                let rest = cells[column] - dot(&cells[first..column], &earlier[first..column]);
                cells[column] = if earlier[column] > 0.0 { rest / earlier[column] } else { 0.0 };
            }
            let pivot = cells[row] - dot(&cells[first..row], &cells[first..row]);
            cells[row] = if pivot > ALIASED * cells[row].abs() { pivot.sqrt() } else { 0.0 };
            cells[row + 1..].fill(0.0);
        }
        Cholesky(self)
    }
}

impl Index<(usize, usize)> for Square {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.size + column]
    }
}

impl IndexMut<(usize, usize)> for Square {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.size + column]
    }
}

/// The lower factor L of A = L Lᵀ. A column that earlier ones explain is zero, and so is its
/// part of every solution.
#[derive(Clone, Debug, Default)]
pub struct Cholesky(Square);

impl Cholesky {
    pub fn from_lower(lower: Square) -> Self {
        Self(lower)
    }

    pub fn lower(&self) -> &Square {
        &self.0
    }

    /// Gives the storage back, to be filled again.
    pub fn into_square(self) -> Square {
        self.0
    }

    pub fn is_kept(&self, column: usize) -> bool {
        self.0[(column, column)] > 0.0
    }

    pub fn is_definite(&self) -> bool {
        (0..self.0.size).all(|column| self.is_kept(column))
    }

    /// The logarithm of the determinant of L, which is half that of A.
    pub fn log_root(&self) -> f64 {
        (0..self.0.size).map(|column| self.0[(column, column)].ln()).sum()
    }

    /// v ← L⁻¹ v.
    pub fn forward(&self, v: &mut [f64]) {
        for row in 0..self.0.size {
            let cells = self.0.row(row);
            let rest = v[row] - dot(&cells[..row], v);
            v[row] = if cells[row] > 0.0 { rest / cells[row] } else { 0.0 };
        }
    }

    /// v ← L⁻ᵀ v, which turns standard normal draws into draws of precision A.
    pub fn backward(&self, v: &mut [f64]) {
        for row in (0..self.0.size).rev() {
            let cells = self.0.row(row);
            let solved = if cells[row] > 0.0 { v[row] / cells[row] } else { 0.0 };
            v[row] = solved;
            add_scaled(&mut v[..row], -solved, cells);
        }
    }

    /// v ← A⁻¹ v.
    pub fn solve(&self, v: &mut [f64]) {
        self.forward(v);
        self.backward(v);
    }

    pub fn solved(&self, v: &[f64]) -> Vec<f64> {
        let mut solution = v.to_vec();
        self.solve(&mut solution);
        solution
    }

    pub fn inverse(&self) -> Square {
        let mut inverse = Square::from_fn(self.0.size, |row, column| f64::from(row == column));
        (0..self.0.size).for_each(|row| self.solve(inverse.row_mut(row)));
        inverse
    }
}

/// Over the length of the shorter.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    for index in 0..a.len().min(b.len()) {
        sum += a[index] * b[index];
    }
    sum
}

/// Over the length of the shorter.
#[inline(always)]
pub fn add_scaled(sum: &mut [f64], scale: f64, other: &[f64]) {
    for index in 0..sum.len().min(other.len()) {
        sum[index] += scale * other[index];
    }
}

pub fn largest_size(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_singular_matrix_is_rebuilt_from_its_factor() {
        let mut gram = Square::zeros(4);
        for row in [[1.0, 2.0, 3.0, 0.5], [1.0, -1.0, 0.0, 2.0], [1.0, 4.0, 5.0, -3.0]] {
            gram.add_outer(2.0, &row);
        }
        let factor = gram.clone().factor();
        assert_eq!([0, 1, 2, 3].map(|column| factor.is_kept(column)), [true, true, false, true]);
        for (a, b) in (0..4).flat_map(|a| (0..4).map(move |b| (a, b))) {
            let rebuilt = dot(factor.lower().row(a), factor.lower().row(b));
            assert!((rebuilt - gram.symmetric(a, b)).abs() < 1e-12);
        }
        let truth = [0.5, -1.0, 0.0, 2.0];
        let right = Square::from_fn(4, |a, b| gram.symmetric(a, b)).times(&truth);
        assert!(factor.solved(&right).iter().zip(truth).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
