//! Columns that look as if they describe how the rows were sampled. Taking such a column for a variable
//! gives a confident wrong number, so each is a question to the user. False questions cost trust too:
//! docs/validation.md counts them over real files.

mod amounts;
mod groups;
mod numbering;
mod sheet;

use rayon::prelude::*;

pub(super) use self::numbering::numbers_the_rows;
pub(super) use self::sheet::Sheet;
use super::column::Column;
use super::names;
use crate::notice::{Likely, Suspicion};

const STRATA: [&str; 7] = ["strata", "stratum", "strat", "sdmvstra", "ststr", "varstr", "vestr"];

/// The likeliest clusters come first: those that are named for it or whose rows are together, and then
/// the largest. A pupil's number within a school thus comes after the school.
pub(super) fn suspicions(sheet: &Sheet) -> Vec<Suspicion> {
    let suspect = |column: &Column| {
        let likely = if are_strata(column) {
            Likely::Strata
        } else if sheet.is_stated_weight(column) || amounts::are_weights(column) {
            Likely::Weights
        } else if amounts::are_counts(sheet, column) {
            Likely::Counts
        } else {
            groups::suspect(sheet, column)?
        };
        Some(Suspicion { column: column.name.clone(), likely })
    };
    let mut all: Vec<(Suspicion, &Column)> =
        sheet.columns.par_iter().filter_map(|it| Some((suspect(it)?, it))).collect();
    all.sort_by_cached_key(|(suspicion, column)| match suspicion.likely {
        Likely::Groups { groups, .. } => (false, groups::is_scattered(column), groups),
        _ => (true, false, 0),
    });
    all.into_iter().map(|(suspicion, _)| suspicion).collect()
}

fn are_strata(column: &Column) -> bool {
    names::words(&column.name).iter().any(|word| STRATA.contains(&word.as_str()))
        && column.missing() == 0
        && (2..=column.rows() / 2).contains(&column.keys().count())
}
