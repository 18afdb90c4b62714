//! Columns that say how much a row stands for: sampling weights, and counts.

use itertools::Itertools;

use super::sheet::Sheet;
use crate::data::column::{Column, Values};
use crate::data::names;

const WEIGHTS: [&str; 6] = ["weights", "weight", "wght", "wgt", "wt", "w"];
/// What makes a weight a survey's and not a body's, before or after the word.
const OF_A_SURVEY: [&str; 24] = [
    "sampling",
    "sample",
    "samp",
    "smp",
    "survey",
    "svy",
    "design",
    "final",
    "fin",
    "fnl",
    "prob",
    "pop",
    "person",
    "per",
    "hh",
    "household",
    "psp",
    "ip",
    "iptw",
    "ipw",
    "llcp",
    "mec",
    "int",
    "p",
];
/// Whole names that the large surveys use.
const KNOWN_WEIGHTS: [&str; 8] =
    ["dweight", "anweight", "wtssall", "wtss", "wtfa", "asecwt", "pwgtp", "wgtp"];
const COUNTS: [&str; 7] = ["count", "counts", "freq", "frequency", "n", "cnt", "wfreq"];
/// The values that a column of a table of counts may have.
const MOST_CATEGORIES: usize = 30;
const COMBINATIONS_PER_ROW: f64 = 20.0;

fn amounts(column: &Column) -> Option<&[f64]> {
    let Values::Numeric(values) = &column.values else { return None };
    let is_amount = column.visit().is_none() && values.iter().all(|value| *value >= 0.0);
    is_amount.then_some(values)
}

/// By its name. A bare `weight` is a body's unless it has been scaled to average one, or has the many
/// decimals and few values of one over a sampling fraction.
pub(super) fn are_weights(column: &Column) -> bool {
    let words = names::words(&column.name);
    let is_word = |word: &&String| !word.starts_with(|c: char| c.is_ascii_digit()) && *word != "yr";
    let stem = words.iter().filter(is_word).join("");
    // A bare w only ends a name, as in pw.
    let rest = |word: &&str| {
        stem.strip_suffix(word).or(stem.strip_prefix(word).filter(|_| word.len() > 1))
    };
    let is_qualified = WEIGHTS.iter().filter_map(rest).any(|rest| OF_A_SURVEY.contains(&rest));
    let is_bare = words.len() == 1 && WEIGHTS.contains(&stem.as_str());
    let is_named = is_qualified || KNOWN_WEIGHTS.contains(&stem.as_str());
    let Some(values) = (is_named || is_bare).then(|| amounts(column)).flatten() else {
        return false;
    };
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let is_scaled = (mean - 1.0).abs() < 0.005 && values.iter().any(|value| value.fract() != 0.0);
    let is_fraction = |value: &f64| (value * 1e3 - (value * 1e3).round()).abs() > 1e-3;
    let are_fractions =
        || values.iter().any(is_fraction) && column.keys().count() <= (values.len() / 20).min(12);
    is_named || is_scaled || mean > 1.0 && are_fractions()
}

/// Whole numbers with such a name, in a file that lists each combination of some categories once.
pub(super) fn are_counts(sheet: &Sheet, column: &Column) -> bool {
    let is_named = COUNTS.contains(&names::words(&column.name).concat().as_str());
    let values = is_named.then(|| amounts(column)).flatten();
    if !values.is_some_and(|values| values.iter().all(|value| value.fract() == 0.0))
        || column.keys().count() < 3
    {
        return false;
    }
    let is_other =
        |other: &&Column| other.name != column.name && !names::names_row_numbers(&other.name);
    let others = || sheet.columns.iter().filter(is_other);
    // A measurement shows within its first rows, which saves reading the rest.
    let has_few_values = |other: &Column| {
        let first = (0..other.rows().min(10 * MOST_CATEGORIES)).map(|row| other.cell(row));
        first.unique().count() <= MOST_CATEGORIES
    };
    if !others().all(has_few_values) {
        return false;
    }
    let others = Vec::from_iter(others().map(Column::keys));
    let cells = |row: usize| Vec::from_iter(others.iter().map(|keys| keys.of_row[row]));
    let is_category =
        |count: usize| count <= MOST_CATEGORIES && (others.len() == 1 || count < column.rows());
    // Measurements of a few cases fill hardly any of their combinations. Many yes-or-no answers may not either.
    let combinations: f64 = others.iter().map(|keys| keys.count() as f64).product();
    let is_table = combinations <= COMBINATIONS_PER_ROW * column.rows() as f64
        || others.iter().all(|keys| keys.count() <= 3);
    !others.is_empty()
        && is_table
        && others.iter().all(|keys| is_category(keys.count()))
        && (0..column.rows()).map(cells).all_unique()
}
