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

/// In the order of the columns.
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
    sheet.columns.par_iter().filter_map(suspect).collect()
}

fn are_strata(column: &Column) -> bool {
    names::words(&column.name).iter().any(|word| STRATA.contains(&word.as_str()))
        && column.missing() == 0
        && (2..=column.rows() / 2).contains(&column.keys().count())
}
