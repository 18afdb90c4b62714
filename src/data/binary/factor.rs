//! Columns that a file declares categorical, with their levels in a stored order.

use std::collections::HashMap;

use crate::data::cells::{BLANK, Cell, Cells};
use crate::data::names::tidied;
use crate::data::options::{Kind, ReadOptions};
use crate::data::raw::RawColumn;

/// The cells hold the names of their levels. A name that is not among `levels` comes after them.
pub(super) fn column(
    name: &str,
    mut cells: Cells,
    levels: &[String],
    options: &ReadOptions,
) -> RawColumn {
    // Read as numbers, a factor stands for its levels and never for their places.
    let is_numeric = options.for_column(&tidied(name)).kind == Some(Kind::Numeric);
    if is_numeric || are_rising_numbers(levels) {
        return RawColumn { is_factor: true, ..cells.into() };
    }
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut code_of = |level: String| {
        let next = places.len();
        code(*places.entry(level).or_insert(next))
    };
    levels.iter().for_each(|level| _ = code_of(tidied(level)));
    let texts = cells.texts.iter().map(|text| String::from_utf8_lossy(text).into_owned());
    let codes: Vec<f64> = texts.map(code_of).collect();
    cells.rewrite(|cell| match cell {
        Cell::Text(id) if id != BLANK => Cell::Number(codes[id]),
        other => other,
    });
    cells.texts = Default::default();
    let mut labels: Vec<_> = places.into_iter().map(|(level, at)| (code(at), level)).collect();
    labels.retain(|(_, level)| !level.is_empty());
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    RawColumn { cells, labels, is_factor: true, declared_missing: Vec::new() }
}

/// Such levels keep their order without codes, and a -99 among them is then questioned.
fn are_rising_numbers(levels: &[String]) -> bool {
    let numbers: Option<Vec<f64>> = levels.iter().map(|level| level.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
}

/// No user sees these codes, so none may equal a number that one would type: a missing code of 9
/// must not take away the ninth level.
fn code(place: usize) -> f64 {
    place as f64 + std::f64::consts::FRAC_1_PI
}
