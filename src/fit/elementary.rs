//! exp and ln without a branch or a call, so that a loop over them is compiled to vector instructions.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use multiversion::multiversion;

/// ln 2 in two parts, of which the first times any exponent is exact.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// Adding it rounds to a whole number, which is left in the low bits.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;

/// Of (eˣ − 1) / x, and of (atanh(x) / x − 1) / x² in powers of x².
const EXP_SERIES: [f64; 13] = {
    let (mut terms, mut power) = ([1.0; 13], 1);
    while power < terms.len() {
        terms[power] = terms[power - 1] / (power + 1) as f64;
        power += 1;
    }
    terms
};
const LN_SERIES: [f64; 13] = {
    let (mut terms, mut power) = ([0.0; 13], 0);
    while power < terms.len() {
        terms[power] = 1.0 / (2 * power + 3) as f64;
        power += 1;
    }
    terms
};

/// By Estrin's scheme, whose steps do not wait for each other.
#[inline(always)]
fn polynomial(c: [f64; 13], x: f64) -> f64 {
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let low = (c[1] + c[2] * x) + (c[3] + c[4] * x) * square;
    let middle = (c[5] + c[6] * x) + (c[7] + c[8] * x) * square;
    let high = (c[9] + c[10] * x) + (c[11] + c[12] * x) * square;
    c[0] + x * (low + (middle + high * fourth) * fourth)
}

/// To within two units in the last place.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let x = x.clamp(-750.0, 710.0);
    let twos = (x * LOG2_E + ROUNDER) - ROUNDER;
    let rest = (x - twos * LN_2[0]) - twos * LN_2[1];
    let sum = rest * polynomial(EXP_SERIES, rest);
    // In two halves, since the whole power of two may be out of range where the result is not.
    let half = (0.5 * twos + ROUNDER) - ROUNDER;
    (1.0 + sum) * power_of_two(half) * power_of_two(twos - half)
}

#[inline(always)]
fn power_of_two(whole: f64) -> f64 {
    f64::from_bits((whole + ROUNDER + 1023.0).to_bits() << 52)
}

/// Of a finite number that is not below the least normal one.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // x is 2ᵏ m, with m between √½ and √2.
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let twos = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - ROUNDER - 1023.0;
    // What is not a number stays so.
    let m = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) + 0.0 * x;
    let ratio = (m - 1.0) / (m + 1.0);
    let sum = ratio * ratio * polynomial(LN_SERIES, ratio * ratio);
    twos * LN_2[0] + (2.0 * ratio + (2.0 * ratio * sum + twos * LN_2[1]))
}

/// Replaces each value by `function` of it. That should be short, and call nothing but these two.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn map_in_place<F: Fn(f64) -> f64>(values: &mut [f64], function: F) {
    for value in values {
        *value = function(*value);
    }
}

/// The same for pairs.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn map_pairs<F: Fn(f64, f64) -> (f64, f64)>(a: &mut [f64], b: &mut [f64], function: F) {
    for (a, b) in a.iter_mut().zip(b) {
        (*a, *b) = function(*a, *b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library_over_their_whole_range() {
        for x in (-708_000..709_700).map(|step| f64::from(step) * 1.000_01e-3) {
            assert!((exp(x) / x.exp() - 1.0).abs() <= 2.0 * f64::EPSILON, "{x}");
            let y = x.exp();
            assert!((ln(y) - y.ln()).abs() <= 2.0 * f64::EPSILON * y.ln().abs(), "{y}");
        }
        let edges = [f64::NEG_INFINITY, -800.0, 0.0, 709.9, f64::INFINITY];
        assert_eq!(edges.map(exp), edges.map(f64::exp));
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan() && ln(1.0) == 0.0);
    }
}
