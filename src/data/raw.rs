//! What every format's reader hands over.

use anyhow::{Result, ensure};

use super::cells::Cells;
use super::limits;
use super::number::{Evidence, Mark};
use super::source::{Lines, Source};
use crate::text;

/// A rectangle of cells whose texts are UTF-8, without stray spaces.
pub struct RawTable {
    pub headers: Vec<String>,
    pub columns: Vec<RawColumn>,
    pub lines: Lines,
    pub source: Source,
    pub notation: Notation,
}

#[derive(Default)]
pub struct RawColumn {
    pub cells: Cells,
    /// Stata's value labels.
    pub labels: Vec<(f64, String)>,
}

impl From<Cells> for RawColumn {
    fn from(cells: Cells) -> Self {
        Self { cells, labels: Vec::new() }
    }
}

/// What is known of how the file spells its numbers.
#[derive(Clone, Copy, Default)]
pub struct Notation {
    /// The decimal mark with which the reader took cells as plain numbers.
    pub plain: Option<Mark>,
    pub evidence: Evidence,
    pub delimiter: Option<u8>,
}

impl RawTable {
    /// From a format that stores numbers as numbers, and has rows in place of lines.
    pub fn typed(format: String, headers: Vec<String>, columns: Vec<RawColumn>) -> Self {
        let source = Source { format, ..Source::default() };
        Self { headers, columns, lines: Lines::new("row"), source, notation: Notation::default() }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }
}

/// Refuses a table that is past the limits.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    let count = |n: usize| text::count(n as f64);
    ensure!(
        columns <= limits::COLUMNS,
        "the table has {} columns, and the limit is {}",
        count(columns),
        count(limits::COLUMNS)
    );
    ensure!(
        rows.saturating_mul(columns) <= limits::CELLS,
        "the table has more than {} cells, which is the limit",
        count(limits::CELLS)
    );
    Ok(())
}

/// The start of a cell's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
