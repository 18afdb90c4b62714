//! Cross-product matrices and their Cholesky factors.
//!
//! The factorisation is written here because it must name the columns that repeat earlier
//! ones and go on without them, where a library's stops or hides them in a pseudo-inverse.

use ndarray::Array2;

use super::kernels::{self, Strip};
use super::vectors::{add_scaled, dot};

/// A column of a design is aliased when earlier ones explain all but this share of its sum of squares.
const ALIASED: f64 = 1e-10;
/// Below this share of its own curvature, a direction is rounding error.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug)]
pub(crate) enum Gram {
    /// Only the lower triangle is kept up.
    Dense(Array2<f64>),
    /// Of a saturated design, whose columns never overlap.
    Diagonal(Vec<f64>),
}

impl Gram {
    pub(crate) fn add(&mut self, other: &Self) {
        match (self, other) {
            (Self::Dense(sum), Self::Dense(other)) => *sum += other,
            (Self::Diagonal(sum), Self::Diagonal(other)) => add_scaled(sum, 1.0, other),
            _ => unreachable!("the parts of a sum come from one design"),
        }
    }

    /// Adds `block` on the diagonal of a dense matrix, from the row and column `start`.
    pub(super) fn add_block(&mut self, start: usize, block: &Self) {
        let Self::Dense(sum) = self else { unreachable!("stacked designs are dense") };
        for row in 0..block.size() {
            (0..=row).for_each(|at| sum[[start + row, start + at]] += block.at(row, at));
        }
    }

    #[inline]
    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Dense(matrix) => matrix[[row.max(column), row.min(column)]],
            Self::Diagonal(diagonal) if row == column => diagonal[row],
            Self::Diagonal(_) => 0.0,
        }
    }

    #[inline]
    fn size(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.nrows(),
            Self::Diagonal(diagonal) => diagonal.len(),
        }
    }

    /// Factors the matrix, dropping each column that is aliased with earlier ones.
    pub(crate) fn factor(&self) -> Cholesky {
        Cholesky::of(self.clone(), ALIASED, |_| true)
    }

    /// For a curvature whose aliased columns are known: drops those, and any that is rounding error.
    pub(super) fn factor_among(&self, is_allowed: impl Fn(usize) -> bool) -> Cholesky {
        Cholesky::of(self.clone(), ROUNDING, is_allowed)
    }
}

/// The lower factor L of A = L Lᵀ. A column that earlier ones explain is dropped: it is zero, and so
/// is its part of every solution. Its row stays, so that L Lᵀ is still A.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky(Gram);

impl Default for Cholesky {
    fn default() -> Self {
        Self(Gram::Diagonal(Vec::new()))
    }
}

impl Cholesky {
    /// Of a covariance or a curvature, from its lower triangle and in its own storage. Only what is
    /// rounding error is dropped.
    pub(crate) fn new(matrix: Array2<f64>) -> Self {
        Self::of(Gram::Dense(matrix), ROUNDING, |_| true)
    }

    #[inline]
    fn of(mut gram: Gram, tolerance: f64, is_allowed: impl Fn(usize) -> bool) -> Self {
        let root = |row: usize, pivot: f64, whole: f64| {
            let is_kept = is_allowed(row) && pivot > tolerance * whole.abs();
            if is_kept { pivot.sqrt() } else { 0.0 }
        };
        let matrix = match &mut gram {
            Gram::Dense(matrix) => matrix,
            Gram::Diagonal(cells) => {
                cells.iter_mut().enumerate().for_each(|(row, it)| *it = root(row, *it, *it));
                return Self(gram);
            }
        };
        if !matrix.is_standard_layout() {
            *matrix = matrix.as_standard_layout().into_owned();
        }
        let (size, all) = (matrix.nrows(), matrix.as_slice_mut().unwrap_or_default());
        for row in 0..size {
            let (done, rest) = all.split_at_mut(row * size);
            let cells = &mut rest[..size];
            // Tables give block-diagonal matrices, whose leading zeros stay zero.
            let first = cells[..row].iter().position(|&cell| cell != 0.0).unwrap_or(row);
            for column in first..row {
                let earlier = &done[column * size..][..=column];
                let rest = cells[column] - dot(&cells[first..column], &earlier[first..column]);
                cells[column] = if earlier[column] > 0.0 { rest / earlier[column] } else { 0.0 };
            }
            let pivot = cells[row] - dot(&cells[first..row], &cells[first..row]);
            cells[row] = root(row, pivot, cells[row]);
            cells[row + 1..].fill(0.0);
        }
        Self(gram)
    }

    pub(crate) fn from_lower(lower: Array2<f64>) -> Self {
        Self(Gram::Dense(lower))
    }

    /// Gives the storage back, to be filled again.
    #[inline]
    pub(crate) fn into_lower(self) -> Array2<f64> {
        match self.0 {
            Gram::Dense(lower) => lower,
            Gram::Diagonal(roots) => Array2::from_diag(&ndarray::aview1(&roots)),
        }
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.0.size()
    }

    /// Each row of L: the cells before its diagonal, and the diagonal.
    #[inline(always)]
    fn rows<'a>(&'a self) -> impl Fn(usize) -> (&'a [f64], f64) {
        let (cells, stride, is_dense) = match &self.0 {
            Gram::Dense(lower) => {
                (lower.as_slice().expect("factors are stored row after row"), lower.ncols(), 1)
            }
            Gram::Diagonal(roots) => (&roots[..], 1, 0),
        };
        move |row| (&cells[row * stride..][..row * is_dense], cells[row * (stride + is_dense)])
    }

    /// A cell of L.
    #[inline]
    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        if column <= row { self.0.at(row, column) } else { 0.0 }
    }

    #[inline]
    pub(crate) fn is_kept(&self, column: usize) -> bool {
        self.0.at(column, column) > 0.0
    }

    pub(crate) fn dropped(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.size()).filter(|&column| !self.is_kept(column))
    }

    pub(crate) fn rank(&self) -> usize {
        self.size() - self.dropped().count()
    }

    pub(crate) fn is_definite(&self) -> bool {
        self.dropped().next().is_none()
    }

    /// The logarithm of the determinant of L, which is half that of A.
    pub(crate) fn log_root(&self) -> f64 {
        (0..self.size()).map(|column| self.0.at(column, column).ln()).sum()
    }

    /// v ← L⁻¹ v.
    #[inline]
    pub(crate) fn solve_lower(&self, v: &mut [f64]) {
        let rows = self.rows();
        for row in 0..self.size() {
            let (cells, root) = rows(row);
            v[row] = if root > 0.0 { (v[row] - dot(cells, v)) / root } else { 0.0 };
        }
    }

    /// v ← L⁻ᵀ v, which turns standard normal draws into draws of precision A.
    #[inline]
    pub(crate) fn solve_upper(&self, v: &mut [f64]) {
        let rows = self.rows();
        for row in (0..self.size()).rev() {
            let (cells, root) = rows(row);
            let solved = if root > 0.0 { v[row] / root } else { 0.0 };
            v[row] = solved;
            if solved != 0.0 {
                add_scaled(v, -solved, cells);
            }
        }
    }

    /// v ← A⁻¹ v.
    #[inline]
    pub(crate) fn solve_in_place(&self, v: &mut [f64]) {
        self.solve_lower(v);
        self.solve_upper(v);
    }

    /// A⁻¹ v.
    pub(crate) fn solve(&self, v: &[f64]) -> Vec<f64> {
        let mut solution = v.to_vec();
        self.solve_in_place(&mut solution);
        solution
    }

    pub(crate) fn inverse(&self) -> Array2<f64> {
        let mut inverse = Array2::eye(self.size());
        let rows = inverse.rows_mut().into_iter().filter_map(|row| row.into_slice());
        rows.for_each(|row| self.solve_in_place(row));
        inverse
    }

    /// vᵀ A⁻¹ v.
    pub(crate) fn quadratic(&self, v: &[f64]) -> f64 {
        dot(v, &self.solve(v))
    }

    /// The same for each of a block's first rows, as many as `out` has cells. The factor must be dense.
    pub(super) fn quadratics(&self, columns: &[Strip], out: &mut [f64]) {
        let (mut solved, rows) = (vec![Strip::ZERO; columns.len()], self.rows());
        for top in (0..self.size()).step_by(4) {
            let (earlier, rest) = solved.split_at_mut(top);
            let sets = Vec::from_iter((top..self.size()).take(4).map(|j| &rows(j).0[..top]));
            kernels::add_combinations(earlier, out.len(), &sets, &mut rest[..sets.len()]);
            for (j, column) in columns.iter().enumerate().skip(top).take(4) {
                let ((near, own), (shares, root)) = (rest.split_at_mut(j - top), rows(j));
                let own = &mut own[0][..out.len()];
                kernels::add_combination(near, 0, &shares[top..], own);
                kernels::substitute(
                    &**column,
                    if root > 0.0 { root.recip() } else { 0.0 },
                    own,
                    out,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn a_repeated_column_is_dropped_and_the_rest_solved() {
        let x = array![
            [1.0, 2.0, 4.0, 1.0],
            [1.0, 3.0, 6.0, 0.0],
            [1.0, 5.0, 10.0, 7.0],
            [1.0, 1.0, 2.0, 2.0]
        ];
        let factor = Gram::Dense(x.t().dot(&x)).factor();
        assert_eq!(Vec::from_iter(factor.dropped()), [2]);
        let lower = factor.clone().into_lower();
        assert!((lower.dot(&lower.t()) - x.t().dot(&x)).iter().all(|gap| gap.abs() < 1e-12));
        let truth = array![0.5, -1.0, 0.0, 2.0];
        let solved = factor.solve(&x.t().dot(&x.dot(&truth)).to_vec());
        assert!(solved.iter().zip(&truth).all(|(a, b)| (a - b).abs() < 1e-10));
    }
}
