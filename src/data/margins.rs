//! What surrounds the data in a file made by hand: footers, totals, and empty rows and columns.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::cells::{BLANK, Cell, Cells};
use super::interpret::is_missing_spelling;
use super::number::is_number;
use super::options::EmptyRows;
use super::raw::RawTable;
use super::totals;
use crate::notice::DataNotice;

/// Notes under a table are looked for in this many of its last rows.
pub(crate) const FOOTER_ROWS: usize = 30;

const NOTE_MARKS: [char; 6] = ['*', '#', '(', '`', '©', '†'];

/// Drops totals and notes from the end. `is_ragged` tells the rows of the wrong length.
pub(crate) fn drop_footer(table: &mut RawTable, is_ragged: impl Fn(usize) -> bool) {
    let rows = table.rows();
    let mut footer = None;
    for row in (rows.saturating_sub(FOOTER_ROWS).max(1)..rows).rev() {
        if is_empty(table, row) {
            continue;
        }
        match footer_text(table, row, is_ragged(row)) {
            Some(text) => footer = Some((row, text.to_owned())),
            None => break,
        }
    }
    if let Some((row, example)) = footer {
        table.source.warn(DataNotice::FooterSkipped { example, from: table.lines.location(row) });
        table.columns.iter_mut().for_each(|column| column.cells.truncate(row));
    }
    if let Some(row) = totals::first_summary_row(table) {
        table.source.warn(DataNotice::TotalsSkipped { from: table.lines.location(row) });
        table.columns.iter_mut().for_each(|column| column.cells.truncate(row));
    }
}

/// The label of a row of totals, or the text of a note.
fn footer_text(table: &RawTable, row: usize, ragged: bool) -> Option<&str> {
    const TOTALS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "totaal"];
    let mut filled = table.columns.iter().map(|c| &c.cells).filter(|cells| !cells.is_blank(row));
    let cells = filled.next()?;
    let text = word(cells, row)?;
    if (0..row).any(|above| cells.get(above) == cells.get(row)) {
        return None;
    }
    if TOTALS.contains(&text.trim_end_matches(':').to_lowercase().as_str()) {
        return Some(text);
    }
    let body = || (0..row.min(100)).filter(|&above| !cells.is_blank(above));
    let is_mostly =
        |test: &dyn Fn(usize) -> bool| 2 * body().filter(|&r| test(r)).count() > body().count();
    let among_numbers = is_mostly(&|above| word(cells, above).is_none());
    let among_prose = is_mostly(&|above| word(cells, above).is_some_and(is_prose));
    let apart = is_empty(table, row - 1) || table.lines.line(row) > table.lines.line(row - 1) + 1;
    let alone = filled.next().is_none() && table.columns.len() > 1;
    let is_note = if is_prose(text) && !among_prose {
        alone || apart || (ragged && (text.contains(':') || text.starts_with(NOTE_MARKS)))
    } else {
        alone && (among_numbers || ragged) && (apart || text.contains(' '))
    };
    is_note.then_some(text)
}

/// The text of a cell that is neither a number nor missing.
fn word(cells: &Cells, row: usize) -> Option<&str> {
    let text = str::from_utf8(cells.text(row)?).ok()?;
    (!is_missing_spelling(text) && !is_number(text)).then_some(text)
}

fn is_prose(text: &str) -> bool {
    text.starts_with(NOTE_MARKS)
        || (text.starts_with(char::is_alphabetic) && (text.contains(": ") || text.ends_with(':')))
        || text.split(' ').count() >= 3
}

fn is_empty(table: &RawTable, row: usize) -> bool {
    table.columns.iter().all(|column| column.cells.is_blank(row))
}

/// Drops what is only layout from a table whose footer is gone.
pub(crate) fn tidy(table: &mut RawTable, empty_rows: Option<EmptyRows>) {
    drop_empty_columns(table);
    drop_repeated_headers(table);
    drop_units(table);
    settle_empty_rows(table, empty_rows);
}

/// Drops the columns that have neither a name nor a value.
fn drop_empty_columns(table: &mut RawTable) {
    let rows = table.rows();
    let columns = std::mem::take(&mut table.headers).into_iter().zip(table.columns.drain(..));
    (table.headers, table.columns) = columns
        .filter(|(name, column)| {
            !name.is_empty() || (0..rows).any(|row| !column.cells.is_blank(row))
        })
        .unzip();
}

/// Drops the copies of the header that joining files leaves behind.
fn drop_repeated_headers(table: &mut RawTable) {
    let named = || table.headers.iter().zip(&table.columns).filter(|(name, _)| !name.is_empty());
    if named().count() < 2
        || !named().all(|(name, c)| c.cells.texts.iter().any(|text| text == name.as_bytes()))
    {
        return;
    }
    let is_copy = |row| named().all(|(name, c)| c.cells.text(row) == Some(name.as_bytes()));
    let copies: Vec<usize> = (0..table.rows()).filter(|&row| is_copy(row)).collect();
    if let Some(&first) = copies.first() {
        let first = table.lines.location(first);
        table.source.notes.push(DataNotice::HeaderCopiesSkipped { rows: copies.len(), first });
        drop_rows(table, &copies);
    }
}

/// Drops the rows of units or descriptions that stand between the names and the data.
fn drop_units(table: &mut RawTable) {
    let is_machine_readable = |&row: &usize| {
        let is_json = |text: &[u8]| text.starts_with(b"{\"") && text.ends_with(b"}");
        row < table.rows() && table.columns.iter().all(|it| it.cells.text(row).is_some_and(is_json))
    };
    // Survey tools put each question's wording under its name, and then a row for their own use.
    let tagged = (0..2).find(is_machine_readable).filter(|row| !is_machine_readable(&(row + 1)));
    let count = (0..3).take_while(|&row| Some(row) <= tagged || is_units(table, row)).count();
    for row in 0..count {
        let example = table.columns.iter().find_map(|column| word(&column.cells, row));
        let (example, at) = (example.unwrap_or_default().to_owned(), table.lines.location(row));
        table.source.warn(DataNotice::UnitsSkipped { example, at });
    }
    if count > 0 {
        drop_rows(table, &(0..count).collect::<Vec<_>>());
    }
}

fn is_units(table: &RawTable, row: usize) -> bool {
    let below = row + 1..table.rows().min(100);
    if below.len() < 2 {
        return false;
    }
    let (mut over_values, mut marked) = (HashSet::new(), false);
    for cells in table.columns.iter().map(|column| &column.cells) {
        if cells.is_blank(row) {
            marked |= below.clone().all(|later| !cells.is_blank(later));
            continue;
        }
        // A number, a result such as <0.1, or a text that comes again belongs to a subject.
        let Some(text) = word(cells, row).filter(|text| !text.starts_with(['<', '>', '≤', '≥']))
        else {
            return false;
        };
        if below.clone().any(|later| cells.get(later) == cells.get(row)) {
            return false;
        }
        if 2 * below.clone().filter(|&later| word(cells, later).is_none()).count() > below.len() {
            over_values.insert(text);
            marked |= text.starts_with(['(', '[']);
        } else if text.ends_with('?') && text.contains(' ') && has_few_levels(cells, below.clone())
        {
            over_values.insert(text);
        }
    }
    over_values.len() >= if marked { 1 } else { 2 }
}

fn has_few_levels(cells: &Cells, rows: Range<usize>) -> bool {
    4 * rows.clone().map(|row| cells.spelt(row)).unique().count() <= rows.len()
}

/// A row of empty cells is a subject of whom nothing is known, or only spacing. It counts as a
/// subject when every column has empty cells in other rows too, so that it is one more pattern.
fn settle_empty_rows(table: &mut RawTable, choice: Option<EmptyRows>) {
    let rows = table.rows();
    let Some(first) = table.columns.first() else { return };
    let blanks = (0..).zip(first.cells.iter()).filter(|(_, cell)| *cell == Cell::Text(BLANK));
    let empty: Vec<usize> =
        blanks.map(|(row, _)| row).filter(|&row| is_empty(table, row)).collect();
    let Some(&first) = empty.first() else { return };
    if table.columns.len() == 1 && choice.is_none() {
        return;
    }
    let blank_elsewhere =
        |cells: &Cells| (0..rows).filter(|&row| cells.is_blank(row)).nth(empty.len()).is_some();
    let is_pattern = table.columns.iter().all(|column| blank_elsewhere(&column.cells));
    let are_kept = choice.map_or(is_pattern, |choice| choice == EmptyRows::Keep);
    let (first, is_guess) = (table.lines.location(first), choice.is_none());
    let notice = DataNotice::EmptyRows { rows: empty.len(), first, are_kept, is_guess };
    if is_guess {
        table.source.warn(notice);
    } else {
        table.source.notes.push(notice);
    }
    if !are_kept {
        drop_rows(table, &empty);
    }
}

/// `rows` must be in rising order.
fn drop_rows(table: &mut RawTable, rows: &[usize]) {
    let mut kept = vec![true; table.rows()];
    rows.iter().for_each(|&row| kept[row] = false);
    table.lines = table.lines.take((0..kept.len()).filter(|&row| kept[row]));
    table.columns.iter_mut().for_each(|column| column.cells.retain(|row| kept[row]));
}
