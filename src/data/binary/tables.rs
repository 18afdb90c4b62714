//! Choosing one of the tables in a file that holds several.

use anyhow::{Result, anyhow};

use crate::data::options::ReadOptions;
use crate::notice::FormatNotice;
use crate::text;

/// The place of the name that the user gave, or gave the number of. `noun` is for the message.
pub(super) fn named(names: &[String], wanted: &str, noun: &str) -> Result<usize> {
    let exact = names.iter().position(|name| name == wanted);
    let in_any_case = || names.iter().position(|it| it.to_lowercase() == wanted.to_lowercase());
    let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
    exact
        .or_else(in_any_case)
        .or_else(by_number)
        .ok_or_else(|| anyhow!("there is no {noun} {wanted}, only {}", text::list(names)))
}

/// The first table holds the data, unless it is dwarfed by a later one, as a page of notes is.
pub(super) fn dwarfs(later_cells: usize, earlier_cells: usize) -> bool {
    later_cells > earlier_cells.saturating_mul(3)
}

/// The place of the table to read among one or more, given the number of cells in each, and a
/// warning if the user did not choose it.
pub(super) fn choose(
    names: &[String],
    cells: &[usize],
    noun: &'static str,
    options: &ReadOptions,
) -> Result<(usize, Option<FormatNotice>)> {
    if let Some(wanted) = &options.sheet {
        return Ok((named(names, wanted, noun)?, None));
    }
    let chosen = (0..names.len())
        .fold(0, |chosen, later| if dwarfs(cells[later], cells[chosen]) { later } else { chosen });
    let mut others = names.to_vec();
    let read = others.remove(chosen);
    Ok((chosen, (!others.is_empty()).then_some(FormatNotice::OtherTables { noun, read, others })))
}
