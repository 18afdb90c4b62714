//! Telling numbers that name the rows from numbers that measure them, whatever the column is called.

use foldhash::{HashSet, HashSetExt};

use crate::data::column::{Column, Values};
use crate::data::names;

/// Whole measurements tie about half as often as they differ by one. With this many such neighbours and
/// no tie, the chance that they are measurements is about one in a thousand.
const TELLING_NEIGHBOURS: usize = 14;
/// A numbering may have one repeat for so many of those neighbours.
const NEIGHBOURS_PER_REPEAT: usize = 20;
/// The rows that settle most columns, by their ties.
const FIRST_ROWS: usize = 500;
/// Sparse codes are told by their common length, which needs this many rows, and this many digits, or
/// fewer if they are in order.
const LEAST_SPARSE_ROWS: usize = 30;
const SPARSE_DIGITS: u32 = 6;
const SORTED_DIGITS: u32 = 4;

/// Whether the column gives each row a number of its own, but for a few repeats.
pub(crate) fn numbers_the_rows(column: &Column) -> bool {
    // The years of a time series number its rows too, and are still a quantity.
    let is_quantity = column.formula().is_some() || names::suggests_quantity(&column.name);
    let (Values::Numeric(values), false) = (&column.values, is_quantity) else { return false };
    let recorded = || (0..values.len()).filter(|&row| !values[row].is_nan());
    let mut seen = HashSet::with_capacity(FIRST_ROWS);
    let first = recorded().take(FIRST_ROWS);
    let ties =
        first.filter(|&row| !seen.insert((values[row].to_bits(), column.padding(row)))).count();
    if 10 * column.missing() > column.rows() || 10 * ties > seen.len() {
        return false;
    } else if values.iter().any(|value| *value < 0.0 || value.fract() > 0.0) {
        return ties == 0 && has_codes_that_differ_by_zeros(column, values);
    }
    let mut numbers: Vec<u64> = recorded().map(|row| values[row] as u64).collect();
    let was_sorted = numbers.is_sorted();
    numbers.sort_unstable();
    let steps = |step: u64| numbers.windows(2).filter(|pair| pair[1] - pair[0] == step).count();
    let (repeats, neighbours) = (steps(0), steps(1));
    let digits =
        [numbers.first(), numbers.last()].map(|end| end.and_then(|it| it.checked_ilog10()));
    let least = if was_sorted { SORTED_DIGITS } else { SPARSE_DIGITS };
    let is_one_length = digits[0] == digits[1] && digits[0] >= Some(least - 1);
    let is_padded = recorded().any(|row| column.padding(row).has_leading_zeros());
    neighbours >= TELLING_NEIGHBOURS.max(NEIGHBOURS_PER_REPEAT * repeats)
        || repeats == 0 && numbers.len() >= LEAST_SPARSE_ROWS && (is_one_length || is_padded)
}

/// Such as 1.1 and 1.10 for the first and tenth person of a site: all differ as written, and not as numbers.
fn has_codes_that_differ_by_zeros(column: &Column, values: &[f64]) -> bool {
    let mut seen = HashSet::with_capacity(FIRST_ROWS);
    let mut first = values.iter().take(FIRST_ROWS).filter(|value| !value.is_nan());
    let is_tied = first.any(|value| !seen.insert(value.to_bits()));
    is_tied && column.is_padded() && column.keys().count() == column.rows()
}
