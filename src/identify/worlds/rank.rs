//! The proof that two worlds exist: a measure's gradient lies outside the span of the observed law's.
//!
//! A minor that is not zero modulo a prime is not the zero polynomial, so the ranks found hold on a dense
//! open set of tables. There the tables that share an observed law form a manifold, along which the measure
//! moves. Only an unlucky point, which underrates the rank of the observed law, can mislead. Its chance is
//! about rank × nodes / 2⁶¹, and a second prime must agree.

use std::ops::{Add, Mul, Sub};

use super::model::{Model, Number};
use super::network::Measure;
use super::work::Work;
use crate::fit::random::{Purpose, Stream};

/// A measure that the observed law does not determine.
#[derive(Clone)]
pub(super) struct Freedom {
    pub measure: Measure,
    /// Observed cells that determine all the others, and none of each other.
    pub basis: Vec<usize>,
}

/// The first of `measures` that can move while the observed law stands still.
pub(super) fn test(model: &Model, measures: &[Measure], work: &Work) -> Option<Freedom> {
    let found = modulo::<61, 1>(model, measures, work)?;
    let again = modulo::<62, 57>(model, std::slice::from_ref(&found.measure), work)?;
    (again.basis.len() == found.basis.len()).then_some(found)
}

fn modulo<const BITS: u32, const GAP: u64>(
    model: &Model,
    measures: &[Measure],
    work: &Work,
) -> Option<Freedom> {
    let table = model.seen_count * model.chance_count();
    work.multiply(model.cost() * (1 + measures.len()) + table)?;
    let mut stream = Stream::new(BITS.into(), Purpose::Search, 0);
    let chances = model.chances(|_, row: &mut [Residue<BITS, GAP>]| {
        let mut word = || stream.below(1 << 31) as u64;
        row.fill_with(|| Residue((word() << 31 | word()) % Residue::<BITS, GAP>::PRIME));
        row[0] = row[1..].iter().fold(Residue(1), |left, &it| left - it);
    });
    // The first entry of a row gives way to the others.
    let free = |slopes: &[Residue<BITS, GAP>]| {
        let rows = model.rows.iter().map(|(_, row)| &slopes[row.clone()]);
        Vec::from_iter(rows.flat_map(|row| row[1..].iter().map(|&it| it - row[0])))
    };
    let gradient = |it| (it, free(&model.measured(it, &chances).slopes));
    let mut outside = Vec::from_iter(measures.iter().map(gradient));
    let (mut basis, mut reduced) = (Vec::new(), Vec::<Pivot<BITS, GAP>>::new());
    // The cells with every indicator at 1 come last in the model. They are sparse, and say the most.
    for (cell, slopes) in model.observed(&chances).slopes.iter().enumerate().rev() {
        let mut row = free(slopes);
        work.multiply(reduced.iter().map(|pivot| pivot.clear(&mut row)).sum())?;
        let Some(pivot) = Pivot::of(row) else { continue };
        work.multiply(outside.iter_mut().map(|(_, rest)| pivot.clear(rest)).sum())?;
        outside.retain(|(_, rest)| rest.iter().any(|it| it.0 != 0));
        outside.first()?;
        work.multiply(4 * BITS as usize)?;
        reduced.push(pivot);
        basis.push(cell);
    }
    let (measure, _) = outside.into_iter().find(|(_, rest)| rest.iter().any(|it| it.0 != 0))?;
    Some(Freedom { measure: measure.clone(), basis })
}

/// The entries of a row that are not zero, scaled so that the first is 1.
struct Pivot<const BITS: u32, const GAP: u64>(Vec<(usize, Residue<BITS, GAP>)>);

impl<const BITS: u32, const GAP: u64> Pivot<BITS, GAP> {
    fn of(row: Vec<Residue<BITS, GAP>>) -> Option<Self> {
        let scale = row.iter().find(|it| it.0 != 0)?.inverse();
        let entries = row.into_iter().enumerate().filter(|(_, it)| it.0 != 0);
        Some(Self(entries.map(|(column, it)| (column, it * scale)).collect()))
    }

    /// Clears its column of `row`, and says how many multiplications that took.
    fn clear(&self, row: &mut [Residue<BITS, GAP>]) -> usize {
        let factor = row[self.0[0].0];
        if factor.0 == 0 {
            return 1;
        }
        self.0.iter().for_each(|&(column, it)| row[column] = row[column] - factor * it);
        self.0.len()
    }
}

/// A number modulo the prime 2^BITS − GAP, a form that needs no division.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Residue<const BITS: u32, const GAP: u64>(u64);

impl<const BITS: u32, const GAP: u64> Residue<BITS, GAP> {
    const PRIME: u64 = (1 << BITS) - GAP;

    /// Of a number under twice the prime.
    fn reduced(number: u64) -> Self {
        Self(number.min(number.wrapping_sub(Self::PRIME)))
    }

    /// A far smaller number with the same residue, since 2^BITS is GAP.
    fn folded(number: u128) -> u128 {
        (number >> BITS) * u128::from(GAP) + (number & ((1 << BITS) - 1))
    }

    /// By Fermat's little theorem.
    fn inverse(self) -> Self {
        (0..BITS).rev().fold(Self(1), |power, bit| match (Self::PRIME - 2) >> bit & 1 {
            1 => power * power * self,
            _ => power * power,
        })
    }
}

impl<const BITS: u32, const GAP: u64> Number for Residue<BITS, GAP> {
    fn half() -> Self {
        Self(Self::PRIME.div_ceil(2))
    }
}

impl<const BITS: u32, const GAP: u64> From<u8> for Residue<BITS, GAP> {
    fn from(small: u8) -> Self {
        Self(small.into())
    }
}

impl<const BITS: u32, const GAP: u64> Add for Residue<BITS, GAP> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::reduced(self.0 + other.0)
    }
}

impl<const BITS: u32, const GAP: u64> Sub for Residue<BITS, GAP> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::reduced(self.0 + Self::PRIME - other.0)
    }
}

impl<const BITS: u32, const GAP: u64> Mul for Residue<BITS, GAP> {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::reduced(Self::folded(Self::folded(u128::from(self.0) * u128::from(other.0))) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_wide_integers<const BITS: u32, const GAP: u64>() {
        let prime = Residue::<BITS, GAP>::PRIME;
        let numbers = [1, 2, GAP, 1 << 31, prime / 3, prime / 2 + 1, prime - GAP, prime - 1];
        for (a, b) in itertools::iproduct!(numbers, numbers) {
            let (x, y) = (Residue::<BITS, GAP>(a), Residue(b));
            let [a, b, prime] = [a, b, prime].map(u128::from);
            let expected = [a * b, a + b, a + prime - b].map(|it| it % prime);
            assert_eq!([x * y, x + y, x - y].map(|it| u128::from(it.0)), expected);
            assert_eq!(x * x.inverse(), Residue::half() * Residue(2));
        }
    }

    #[test]
    fn residues_form_a_field() {
        agrees_with_wide_integers::<61, 1>();
        agrees_with_wide_integers::<62, 57>();
    }
}
