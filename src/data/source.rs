//! Where a table came from and how it was read.

use crate::notice::{DataNotice, Location};

/// All its text is the user's: pass it through `text::visible` to show it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// The path as given, or "standard input". Empty for a table built in memory.
    pub name: String,
    pub format: Format,
    pub notes: Vec<DataNotice>,
    /// Those of the notes that change which rows or values count, to show beside any estimate.
    pub warnings: Vec<DataNotice>,
    /// A checksum and the length of the file's bytes. It does not depend on the read options.
    /// A CRC-32 shows an accidental change, and is no proof against a deliberate one.
    pub fingerprint: String,
}

impl Source {
    pub(super) fn warn(&mut self, notice: DataNotice) {
        self.notes.push(notice.clone());
        self.warnings.push(notice);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    InMemory,
    /// A file with one column has no delimiter.
    Text {
        delimiter: Option<char>,
        has_decimal_commas: bool,
        encoding: &'static str,
    },
    Workbook {
        sheet: String,
    },
    Stata {
        release: u8,
    },
    Parquet,
    Spss,
    Sas,
    SasTransport {
        member: String,
    },
    /// Only a workspace names its objects.
    R {
        object: Option<String>,
    },
    Packed {
        packing: &'static str,
        unpacked: Box<Self>,
    },
}

/// Each row's line in its file, stored only where the lines stop being consecutive.
#[derive(Clone, Debug)]
pub(super) struct Lines {
    unit: fn(usize) -> Location,
    jumps: Vec<(usize, usize)>,
}

impl Lines {
    pub(crate) fn new(unit: fn(usize) -> Location) -> Self {
        Self { unit, jumps: Vec::new() }
    }

    /// Rows must be given in order.
    #[inline]
    pub(crate) fn set(&mut self, row: usize, line: usize) {
        let (from_row, from_line) = self.jumps.last().copied().unwrap_or((0, 1));
        if from_line + (row - from_row) != line {
            self.jumps.push((row, line));
        }
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        let after = self.jumps.partition_point(|&(from_row, _)| from_row <= row);
        let (from_row, from_line) = after.checked_sub(1).map_or((0, 1), |at| self.jumps[at]);
        from_line + (row - from_row)
    }

    pub(crate) fn location(&self, row: usize) -> Location {
        (self.unit)(self.line(row))
    }

    /// Adds the lines of a later part of the file, which counts its own rows and lines afresh.
    pub(crate) fn append(&mut self, part: &Self, rows_before: usize, lines_before: usize) {
        self.set(rows_before, lines_before + part.line(0));
        for &(row, line) in &part.jumps {
            self.set(rows_before + row, lines_before + line);
        }
    }

    pub(crate) fn take(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut taken = Self::new(self.unit);
        for (new, old) in rows.into_iter().enumerate() {
            taken.set(new, self.line(old));
        }
        taken
    }
}
