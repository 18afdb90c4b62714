//! What every format's reader hands over.

use super::cells::Cells;
use super::number::{Evidence, Mark};
use super::source::{Format, Lines, Source};
use crate::notice::Location;

/// A rectangle of cells whose texts are UTF-8, without stray spaces.
pub(super) struct RawTable {
    pub headers: Vec<String>,
    pub columns: Vec<RawColumn>,
    pub lines: Lines,
    pub source: Source,
    pub notation: Notation,
}

#[derive(Default)]
pub(super) struct RawColumn {
    pub cells: Cells,
    /// The names of numbers that are codes, such as Stata's value labels.
    pub labels: Vec<(f64, String)>,
    /// The file itself says that the column is categorical, in the order of its codes.
    pub is_factor: bool,
    /// The values that the file itself declares missing, as a user would type them.
    pub declared_missing: Vec<String>,
}

impl From<Cells> for RawColumn {
    fn from(cells: Cells) -> Self {
        Self { cells, ..Self::default() }
    }
}

/// What is known of how the file spells its numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Notation {
    /// The decimal mark with which the reader took cells as plain numbers.
    pub plain: Option<Mark>,
    pub evidence: Evidence,
    pub delimiter: Option<u8>,
}

impl RawTable {
    /// From a format that stores numbers as numbers, and has rows in place of lines.
    pub(crate) fn typed(format: Format, headers: Vec<String>, columns: Vec<RawColumn>) -> Self {
        let source = Source { format, ..Source::default() };
        Self {
            headers,
            columns,
            lines: Lines::new(Location::Row),
            source,
            notation: Notation::default(),
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }
}
