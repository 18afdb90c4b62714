//! Columns that look as if they describe how the rows were sampled. Taking such a column for a variable
//! gives a confident wrong number, so each is a question to the user. False questions cost trust too:
//! docs/validation.md counts them over real files.

mod amounts;
mod groups;
mod numbering;

use rayon::prelude::*;

pub(super) use self::numbering::numbers_the_rows;
use super::column::Column;
use super::names;
use super::table::Table;
use crate::notice::{Likely, Suspicion};

const STRATA: [&str; 7] = ["strata", "stratum", "strat", "sdmvstra", "ststr", "varstr", "vestr"];

/// In the order of the columns.
pub(super) fn suspicions(table: &Table) -> Vec<Suspicion> {
    let suspect = |column: &Column| {
        let likely = if are_strata(column) {
            Likely::Strata
        } else if amounts::are_weights(column) {
            Likely::Weights
        } else if amounts::are_counts(table, column) {
            Likely::Counts
        } else {
            groups::suspect(table, column)?
        };
        Some(Suspicion { column: column.name.clone(), likely })
    };
    table.columns().par_iter().filter_map(suspect).collect()
}

fn are_strata(column: &Column) -> bool {
    names::words(&column.name).iter().any(|word| STRATA.contains(&word.as_str()))
        && column.missing() == 0
        && (2..=column.rows() / 2).contains(&column.keys().count())
}
