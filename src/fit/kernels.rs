//! The inner loops, compiled for each width of vector instructions and chosen at run time.
//!
//! Sums are kept in a fixed number of lanes and nothing is fused, so every processor gets the
//! same bits.

use std::borrow::Borrow;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use ndarray::Array2;

/// The rows of a block, whose columns stay in the cache.
pub(crate) const BLOCK_ROWS: usize = 256;
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// One column of a block. Sums run on to a whole number of lanes, so past a block's length its
/// columns must be finite, and whatever multiplies them zero.
#[derive(Clone, derive_more::Deref, derive_more::DerefMut)]
#[repr(align(64))]
pub(crate) struct Strip([f64; BLOCK_ROWS]);

impl Strip {
    pub(crate) const ZERO: Self = Self([0.0; BLOCK_ROWS]);

    pub(crate) fn of(values: &[f64]) -> Self {
        let mut strip = Self::ZERO;
        strip[..values.len()].copy_from_slice(values);
        strip
    }

    #[inline(always)]
    fn lanes(&self, length: usize) -> &[Lanes] {
        &self.0.as_chunks().0[..length.div_ceil(LANES)]
    }
}

impl AsRef<[f64]> for Strip {
    #[inline(always)]
    fn as_ref(&self) -> &[f64] {
        &self.0
    }
}

/// Writes (x − centre) · inverse where `mask` is all ones, and zero elsewhere.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn standardise(
    values: &[f64],
    mask: &[u64],
    [centre, inverse]: [f64; 2],
    out: &mut [f64],
) {
    for ((out, value), mask) in out.iter_mut().zip(values).zip(mask) {
        *out = f64::from_bits(((value - centre) * inverse).to_bits() & mask);
    }
}

/// Writes one where a cell is `wanted`, and zero elsewhere.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub(crate) fn mark<T: PartialEq + Copy>(cells: &[T], wanted: T, out: &mut [f64]) {
    for (out, &cell) in out.iter_mut().zip(cells) {
        *out = if cell == wanted { 1.0 } else { 0.0 };
    }
}

/// Writes the product of `a` and `b`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn multiply(a: &[f64], b: &[f64], out: &mut [f64]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a * b;
    }
}

/// Writes a natural spline's column. See [`Feature::Curve`](super::Feature::Curve).
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn bend(values: &[f64], knots: [f64; 3], inverse: f64, out: &mut [f64]) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = bent(value, knots, inverse);
    }
}

/// A natural spline's column at one value, with distances from the knots multiplied by `inverse`.
#[inline(always)]
pub(super) fn bent(value: f64, [start, inner, last]: [f64; 3], inverse: f64) -> f64 {
    let (at_inner, at_last) = ((last - start) / (last - inner), (inner - start) / (last - inner));
    let [a, b, c] = [value - start, value - inner, value - last];
    let a = if a > 0.0 { a * inverse } else { 0.0 };
    let b = if b > 0.0 { b * inverse } else { 0.0 };
    let c = if c > 0.0 { c * inverse } else { 0.0 };
    a * a * a - at_inner * (b * b * b) + at_last * (c * c * c)
}

/// Adds Xθ to `out`, where X is the cells of `columns` from `first` on.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_combination<C: AsRef<[f64]>>(
    columns: &[C],
    first: usize,
    coefficients: &[f64],
    out: &mut [f64],
) {
    let (count, length) = (columns.len().min(coefficients.len()), out.len());
    let column = |place: usize| &columns[place].as_ref()[first..][..length];
    // Four at a time, so that each sum is stored a quarter as often.
    let (fours, rest) = coefficients[..count].as_chunks::<4>();
    for (place, &[p, q, r, s]) in (0..).step_by(4).zip(fours) {
        let (a, b, c, d) = (column(place), column(place + 1), column(place + 2), column(place + 3));
        for at in 0..length {
            out[at] = out[at] + p * a[at] + q * b[at] + r * c[at] + s * d[at];
        }
    }
    for (place, &coefficient) in (count - rest.len()..).zip(rest) {
        for (out, value) in out.iter_mut().zip(column(place)) {
            *out += coefficient * value;
        }
    }
}

/// The same for several sets of coefficients, each with one of `outs`, and with the same bits.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_combinations(
    columns: &[Strip],
    length: usize,
    sets: &[&[f64]],
    outs: &mut [Strip],
) {
    let ((fours, rest), length) = (columns.as_chunks::<4>(), length.min(BLOCK_ROWS));
    // Four sets at a time, so that each column is read a quarter as often.
    let (done, (together, alone)) = (4 * fours.len(), outs.as_chunks_mut::<4>());
    for (sets, [w, x, y, z]) in sets.as_chunks::<4>().0.iter().zip(&mut *together) {
        for (place, [a, b, c, d]) in (0..).step_by(4).zip(fours) {
            let by = sets.map(|set| [set[place], set[place + 1], set[place + 2], set[place + 3]]);
            for at in 0..length {
                let (a, b, c, d) = (a.0[at], b.0[at], c.0[at], d.0[at]);
                let plus = |sum: f64, [p, q, r, s]: [f64; 4]| sum + p * a + q * b + r * c + s * d;
                (w.0[at], x.0[at]) = (plus(w.0[at], by[0]), plus(x.0[at], by[1]));
                (y.0[at], z.0[at]) = (plus(y.0[at], by[2]), plus(z.0[at], by[3]));
            }
        }
        for (set, out) in sets.iter().zip([w, x, y, z]) {
            add_combination(rest, 0, &set[done..], &mut out[..length]);
        }
    }
    for (set, out) in sets[4 * together.len()..].iter().zip(alone) {
        add_combination(columns, 0, set, &mut out[..length]);
    }
}

/// Adds Xᵀv to one of `sums` for each of `vectors`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_transposed<C: Borrow<Strip>, S: AsMut<[f64]>>(
    columns: &[C],
    length: usize,
    vectors: &[Strip],
    sums: &mut [S],
) {
    if target_cfg_f!(target_feature = "avx512f") && vectors.len() > 2 {
        add_dots::<4>(columns, length, vectors, sums);
    } else {
        add_dots::<1>(columns, length, vectors, sums);
    }
}

#[inline(always)]
fn add_dots<const M: usize>(
    columns: &[impl Borrow<Strip>],
    length: usize,
    vectors: &[Strip],
    sums: &mut [impl AsMut<[f64]>],
) {
    for (vectors, sums) in vectors.chunks(M).zip(sums.chunks_mut(M)) {
        for (left, columns) in (0..).step_by(4).zip(columns.chunks(4)) {
            for (sums, found) in sums.iter_mut().zip(dots::<M, 4>(vectors, columns, length)) {
                let sums = &mut sums.as_mut()[left..][..columns.len()];
                sums.iter_mut().zip(found).for_each(|(sum, found)| *sum += found);
            }
        }
    }
}

/// Adds Xᵀ diag(weights) X to the lower triangle of `gram`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_lower_gram<C: Borrow<Strip>>(
    columns: &[C],
    length: usize,
    weights: &Strip,
    gram: &mut Array2<f64>,
) {
    let cells = gram.as_slice_mut().expect("matrices are stored row after row");
    // As many sums at once as there are registers for. No sum depends on how many that is.
    if target_cfg_f!(target_feature = "avx512f") {
        add_in_tiles::<4>(columns, length, weights, cells);
    } else {
        add_in_tiles::<2>(columns, length, weights, cells);
    }
}

#[inline(always)]
fn add_in_tiles<const N: usize>(
    columns: &[impl Borrow<Strip>],
    length: usize,
    weights: &Strip,
    gram: &mut [f64],
) {
    let (width, mut scaled) = (columns.len(), [Strip::ZERO; N]);
    for (top, own) in (0..).step_by(N).zip(columns.chunks(N)) {
        for (scaled, column) in scaled.iter_mut().zip(own) {
            for ((out, value), weight) in
                scaled[..length].iter_mut().zip(&**column.borrow()).zip(&**weights)
            {
                *out = value * weight;
            }
        }
        for (left, others) in (0..=top).step_by(N).zip(columns.chunks(N)) {
            let sums = dots::<N, N>(&scaled, others, length);
            for (row, sums) in (top..width).zip(sums) {
                let cells = &mut gram[row * width..][left..=row];
                cells.iter_mut().zip(sums).for_each(|(cell, sum)| *cell += sum);
            }
        }
    }
}

/// Writes (value − taken) · inverse over `taken`, and adds its square to `squares`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn substitute(values: &[f64], inverse: f64, taken: &mut [f64], squares: &mut [f64]) {
    for ((taken, value), square) in taken.iter_mut().zip(values).zip(squares) {
        *taken = (value - *taken) * inverse;
        *square += *taken * *taken;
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

/// The dot product of each of `left` with each of `right`. Where they are too few, the last repeats.
#[inline(always)]
fn dots<const M: usize, const N: usize>(
    left: &[Strip],
    right: &[impl Borrow<Strip>],
    length: usize,
) -> [[f64; N]; M] {
    let (mut a, mut b) = ([&[][..]; M], [&[][..]; N]);
    for (place, own) in a.iter_mut().enumerate() {
        *own = left[place.min(left.len() - 1)].lanes(length);
    }
    for (place, own) in b.iter_mut().enumerate() {
        *own = right[place.min(right.len() - 1)].borrow().lanes(length);
    }
    let mut lanes = [[[0.0; LANES]; N]; M];
    for at in 0..length.div_ceil(LANES) {
        // Written out, since sums stay in registers only if no loop over them is left.
        macro_rules! add_rows {
            ($($i:literal)*) => {$(if $i < M { add_row!($i: 0 1 2 3); })*};
        }
        macro_rules! add_row {
            ($i:literal: $($j:literal)*) => {$(if $j < N {
                lanes[$i % M][$j % N] = plus_product(lanes[$i % M][$j % N], a[$i % M][at], b[$j % N][at]);
            })*};
        }
        add_rows!(0 1 2 3);
    }
    // Left to itself the compiler lays out the loop above to suit these last sums, and loses its vectors.
    let (lanes, mut sums) = (std::hint::black_box(lanes), [[0.0; N]; M]);
    for i in 0..M {
        for j in 0..N {
            let [a, b, c, d, e, f, g, h] = lanes[i][j];
            sums[i][j] = ((a + e) + (b + f)) + ((c + g) + (d + h));
        }
    }
    sums
}

#[inline(always)]
fn plus_product(sum: Lanes, a: Lanes, b: Lanes) -> Lanes {
    macro_rules! lanes {
        ($($lane:literal)*) => { [$(sum[$lane] + a[$lane] * b[$lane]),*] };
    }
    lanes!(0 1 2 3 4 5 6 7)
}
