//! Finding the row of column names under any titles, in a text file or a worksheet.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};

use super::interpret::is_missing_spelling;
use super::number::is_number;
use super::source::Source;
use crate::notice::{DataNotice, DataReason, Location};

/// How many rows to look at.
pub(crate) const TOP_ROWS: usize = 200;

/// One of the first rows of a file, with its cells trimmed.
pub(super) struct TopRow {
    pub line: usize,
    pub cells: Vec<String>,
}

impl TopRow {
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    fn is_all_values(&self) -> bool {
        self.texts().all(is_value)
    }
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_missing_spelling(cell)
}

/// The place in `rows` of the names, or `None` if the user says that there are none.
pub(crate) fn find(
    rows: &[TopRow],
    chosen: Option<usize>,
    unit: fn(usize) -> Location,
    source: &mut Source,
) -> Result<Option<usize>> {
    let filled: Vec<usize> = (0..rows.len()).filter(|&at| rows[at].filled() > 0).collect();
    let Some(&first) = filled.first() else { bail!("the file is empty") };
    let header = match chosen {
        Some(0) => return Ok(None),
        Some(line) => {
            filled.iter().copied().find(|&at| rows[at].line == line).ok_or_else(|| {
                anyhow!("{} cannot be the header row: it is empty or past the end", unit(line))
            })?
        }
        None => {
            let widest = rows.iter().map(TopRow::filled).max().unwrap_or(0);
            let header = filled.iter().copied().find(|&at| !is_title(rows, at, widest));
            let header = header.unwrap_or(first);
            if rows[header].is_all_values() {
                bail!(DataReason::NumbersForNames(unit(rows[header].line)));
            }
            header
        }
    };
    let line = rows[header].line;
    if header != first {
        let title = rows[first].texts().next().unwrap_or_default().to_owned();
        source.notes.push(DataNotice::TitleSkipped { title, header: unit(line) });
    } else if line > 1 {
        source.notes.push(DataNotice::EmptyTopSkipped { header: unit(line) });
    }
    Ok(Some(header))
}

/// Names for a table that has none.
pub(crate) fn numbered(columns: usize) -> Vec<String> {
    (1..=columns).map(|place| format!("column_{place}")).collect()
}

fn is_title(rows: &[TopRow], at: usize, widest: usize) -> bool {
    let row = &rows[at];
    let mut below = rows[at + 1..].iter().filter(|row| row.filled() > 0);
    let Some(next) = below.next() else { return false };
    let stands_apart = next.line > row.line + 1;
    if row.filled() == 1 && widest > 1 {
        // Under `,x` the first column is row names and x the only variable.
        let under_row_names = widest == 2 && row.cells[0].is_empty() && !stands_apart;
        return !under_row_names || (next.cells[0].is_empty() && !next.is_all_values());
    }
    // Otherwise it is a title only if a row that looks more like names follows soon.
    let mut soon = (at + 1..rows.len()).filter(|&later| rows[later].filled() > 0).take(20);
    let Some(names) = soon.find(|&later| looks_like_names(rows, later)) else { return false };
    let mut above = rows[at..names].iter().filter(|row| row.filled() > 0);
    let has_gap = above.clone().next_back().is_some_and(|last| last.line + 1 < rows[names].line);
    let lacks_only_row_names = row.cells[0].is_empty() && row.filled() + 1 == widest && !has_gap;
    let is_label = |row: &TopRow| row.cells[0].ends_with(':') || row.cells[0].contains(' ');
    row.cells[0].starts_with("# ")
        || (!lacks_only_row_names && above.clone().all(|row| row.filled() < rows[names].filled()))
        || (has_gap && widest <= 2 && above.all(is_label))
}

/// Words that differ from each other and from the rest of their columns, which hold values or levels.
fn looks_like_names(rows: &[TopRow], at: usize) -> bool {
    let (row, below) = (&rows[at], &rows[at + 1..]);
    let widest = below.iter().map(TopRow::filled).max().unwrap_or(usize::MAX);
    let recurs = |later: &TopRow| {
        row.cells.iter().zip(&later.cells).any(|(name, cell)| !name.is_empty() && name == cell)
    };
    let repeats_itself = |column: usize| {
        let mut seen = HashSet::new();
        let mut cells = below.iter().filter_map(|later| later.cells.get(column));
        cells.any(|cell| !cell.is_empty() && (is_value(cell) || !seen.insert(cell)))
    };
    row.filled() + usize::from(row.cells[0].is_empty()) >= widest
        && !row.cells[0].starts_with('#')
        && !row.texts().any(is_value)
        && !rows[..at].iter().chain(below).any(recurs)
        && (0..row.cells.len()).any(repeats_itself)
}
