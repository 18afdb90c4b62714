//! Square matrices as slices. The E step and the chains go through tiny ones for every row of the
//! data, where ndarray's views and products would cost more than the arithmetic.

use ndarray::Array2;

use crate::fit::dot;

pub(crate) fn zeros(size: usize) -> Array2<f64> {
    Array2::zeros([size; 2])
}

/// The same in the storage of `spare`.
#[inline(always)]
pub(crate) fn zeros_in(mut spare: Array2<f64>, size: usize) -> Array2<f64> {
    if spare.nrows() == size {
        cells_mut(&mut spare).fill(0.0);
        return spare;
    }
    let (mut cells, _) = spare.into_raw_vec_and_offset();
    cells.clear();
    cells.resize(size * size, 0.0);
    Array2::from_shape_vec([size; 2], cells).expect("the cells make a square")
}

pub(crate) fn square(size: usize, cell: impl Fn(usize, usize) -> f64) -> Array2<f64> {
    Array2::from_shape_fn([size; 2], |(row, column)| cell(row, column))
}

/// The symmetric matrix with this lower triangle.
pub(crate) fn mirrored(lower: &Array2<f64>) -> Array2<f64> {
    square(lower.nrows(), |a, b| lower[(a.max(b), a.min(b))])
}

#[inline(always)]
pub(crate) fn cells(matrix: &Array2<f64>) -> &[f64] {
    matrix.as_slice().expect("matrices are stored row after row")
}

#[inline(always)]
pub(crate) fn cells_mut(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("matrices are stored row after row")
}

#[inline(always)]
pub(crate) fn row_of(matrix: &Array2<f64>, row: usize) -> &[f64] {
    &cells(matrix)[row * matrix.ncols()..][..matrix.ncols()]
}

pub(crate) fn times(matrix: &Array2<f64>, v: &[f64]) -> Vec<f64> {
    cells(matrix).chunks_exact(v.len()).map(|row| dot(row, v)).collect()
}
