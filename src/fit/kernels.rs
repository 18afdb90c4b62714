//! The inner loops, compiled for each width of vector instructions and chosen at run time.
//!
//! Sums are kept in a fixed number of lanes and nothing is fused, so every processor gets the
//! same bits.

use multiversion::multiversion;
use ndarray::Array2;

/// The rows of a block, whose columns stay in the cache.
pub(super) const BLOCK_ROWS: usize = 256;
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// (x − centre) · inverse, in place.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn standardise(values: &mut [f64], centre: f64, inverse: f64) {
    for value in values {
        *value = (*value - centre) * inverse;
    }
}

/// A natural spline's column, in place. See [`Feature::Curve`](super::Feature::Curve).
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn bend(values: &mut [f64], knots: [f64; 3], inverse: f64) {
    for value in values {
        *value = bent(*value, knots, inverse);
    }
}

/// A natural spline's column at one value, with distances from the knots multiplied by `inverse`.
#[inline(always)]
pub(crate) fn bent(value: f64, [start, inner, last]: [f64; 3], inverse: f64) -> f64 {
    let (at_inner, at_last) = ((last - start) / (last - inner), (inner - start) / (last - inner));
    let [a, b, c] = [value - start, value - inner, value - last];
    let a = if a > 0.0 { a * inverse } else { 0.0 };
    let b = if b > 0.0 { b * inverse } else { 0.0 };
    let c = if c > 0.0 { c * inverse } else { 0.0 };
    a * a * a - at_inner * (b * b * b) + at_last * (c * c * c)
}

/// Adds Xθ to `out`. `columns` holds X column after column, each as long as `out`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn add_combination(columns: &[f64], coefficients: &[f64], out: &mut [f64]) {
    for (column, &coefficient) in columns.chunks_exact(out.len()).zip(coefficients) {
        for (out, value) in out.iter_mut().zip(column) {
            *out += coefficient * value;
        }
    }
}

/// Adds Xᵀv to `sums`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn add_transposed(columns: &[f64], v: &[f64], sums: &mut [f64]) {
    for (column, sum) in columns.chunks_exact(v.len()).zip(sums) {
        *sum += dots(v, [column])[0];
    }
}

/// Adds Xᵀ diag(weights) X to the lower triangle of `gram`. `scratch` is as long as `weights`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn add_lower_gram(
    columns: &[f64],
    weights: &[f64],
    scratch: &mut [f64],
    gram: &mut Array2<f64>,
) {
    let column = |index: usize| &columns[index * weights.len()..][..weights.len()];
    for i in 0..gram.nrows() {
        for ((out, value), weight) in scratch.iter_mut().zip(column(i)).zip(weights) {
            *out = value * weight;
        }
        // Four at a time, so that the additions do not wait for each other.
        for j in (0..=i).step_by(4) {
            let sums = dots(
                scratch,
                [column(j), column(i.min(j + 1)), column(i.min(j + 2)), column(i.min(j + 3))],
            );
            for (j, sum) in (j..=i).zip(sums) {
                gram[[i, j]] += sum;
            }
        }
    }
}

#[inline(always)]
pub(super) fn prefetch(value: &f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// The dot product of `v` with each of `others`.
#[inline(always)]
fn dots<const N: usize>(v: &[f64], others: [&[f64]; N]) -> [f64; N] {
    let (chunks, rest) = v.as_chunks::<LANES>();
    let wide: [&[Lanes]; N] = std::array::from_fn(|k| &others[k].as_chunks().0[..chunks.len()]);
    let mut lanes: [Lanes; N] = [[0.0; LANES]; N];
    for (place, chunk) in chunks.iter().enumerate() {
        for k in 0..N {
            for lane in 0..LANES {
                lanes[k][lane] += chunk[lane] * wide[k][place][lane];
            }
        }
    }
    let mut sums = [0.0; N];
    for k in 0..N {
        let [a, b, c, d, e, f, g, h] = std::hint::black_box(lanes[k]);
        sums[k] = ((a + e) + (b + f)) + ((c + g) + (d + h));
        for (x, y) in rest.iter().zip(&others[k][v.len() - rest.len()..]) {
            sums[k] += x * y;
        }
    }
    sums
}
