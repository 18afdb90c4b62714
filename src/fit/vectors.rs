//! Arithmetic on plain slices, for loops too short to repay building an array view.

use ndarray::{Array2, aview1};

/// From this length, several running sums are faster than one.
const LONG: usize = 16;

/// Over the length of the shorter.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    if length >= LONG {
        return aview1(&a[..length]).dot(&aview1(&b[..length]));
    }
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// Over the length of the shorter.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f64], scale: f64, other: &[f64]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += scale * other);
}

/// Adds weight · v vᵀ to the lower triangle, which is all that a factorisation reads.
#[inline]
pub(crate) fn add_outer(matrix: &mut Array2<f64>, weight: f64, v: &[f64]) {
    let size = matrix.ncols();
    let cells = matrix.as_slice_mut().expect("matrices are stored row after row");
    for (row, &value) in v.iter().enumerate().filter(|(_, value)| **value != 0.0) {
        add_scaled(&mut cells[row * size..][..=row], weight * value, v);
    }
}

pub(crate) fn largest_size(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// The least and the greatest of the finite values.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
