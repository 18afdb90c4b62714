//! Parsing one block into columns.

use anyhow::anyhow;
use csv::ByteRecord;
use memchr::{memchr, memchr_iter};

use super::blocks::{Block, Fault};
use super::dialect::{Dialect, csv_reader, trimmed};
use crate::data::cells::Cells;
use crate::data::limits;
use crate::data::margins::FOOTER_ROWS;
use crate::data::number::{self, Mark};
use crate::data::padding::Padding;
use crate::data::source::Lines;
use crate::notice::Location;
use crate::text;

/// One block's rows. Rows and lines count from the start of the block.
pub(super) struct Part {
    pub columns: Vec<Cells>,
    pub rows: usize,
    pub lines: Lines,
    pub lines_read: usize,
    pub blank_lines: usize,
    /// The blank lines since the last row.
    pub last_blank_lines: usize,
    pub ragged: Vec<Ragged>,
    pub fault: Option<(usize, Fault)>,
}

/// A row with the wrong number of cells. It is padded or cut, in case it is part of a footer.
#[derive(Clone, Copy)]
pub(super) struct Ragged {
    pub row: usize,
    pub cells: usize,
}

impl Ragged {
    pub(crate) fn error(self, lines: &Lines, dialect: &Dialect) -> anyhow::Error {
        let names = dialect.headers.len();
        let hint = if self.cells > names && dialect.delimiter == b',' {
            "; a value with a comma in it needs quotes around it"
        } else {
            ""
        };
        let (place, cells) = (lines.location(self.row), text::counted(self.cells as f64, "cell"));
        anyhow!("{place} has {cells}, but the header has {names}{hint}")
    }
}

impl Part {
    pub(crate) fn parse(block: &Block, dialect: &Dialect) -> Self {
        let bytes = block.bytes.as_slice();
        let most_rows = memchr_iter(b'\n', bytes).count().min(bytes.len() / dialect.headers.len());
        let mut part = Self {
            columns: dialect.headers.iter().map(|_| Cells::with_capacity(most_rows)).collect(),
            rows: 0,
            lines: Lines::new(Location::Line),
            lines_read: 0,
            blank_lines: 0,
            last_blank_lines: 0,
            ragged: Vec::new(),
            fault: None,
        };
        let mark_splits = dialect.notation.plain.map(Mark::byte) == Some(dialect.delimiter);
        if mark_splits || memchr(b'"', bytes).is_some() {
            part.parse_quoted(bytes, dialect);
        } else {
            part.parse_unquoted(bytes, dialect);
        }
        part.fault = part.fault.or(block.fault.map(|fault| (part.lines_read + 1, fault)));
        part
    }

    /// Whether it is already certain that the file will be refused.
    fn has_failed(&self) -> bool {
        self.fault.is_some() || self.ragged.first().is_some_and(|r| r.row + FOOTER_ROWS < self.rows)
    }

    fn parse_quoted(&mut self, bytes: &[u8], dialect: &Dialect) {
        let mut reader = csv_reader(bytes, dialect.delimiter);
        let mut record = ByteRecord::new();
        loop {
            // The parser passes over blank lines, which have to be counted.
            let (from, first_line) = (reader.position().byte() as usize, reader.position().line());
            let blank_lines = bytes[from..].iter().take_while(|&&byte| byte == b'\n').count();
            (0..blank_lines).for_each(|_| self.blank_line());
            if self.has_failed() || !matches!(reader.read_byte_record(&mut record), Ok(true)) {
                return;
            }
            if record.len() == 1
                && bytes[from..reader.position().byte() as usize].trim_ascii().is_empty()
            {
                self.blank_line();
                continue;
            }
            self.any_row(record.iter(), dialect);
            let lines = (reader.position().line() - first_line) as usize - blank_lines;
            self.lines_read += lines.saturating_sub(1);
        }
    }

    /// Without quotes a cell ends at the next delimiter, so numbers are read where they lie.
    fn parse_unquoted(&mut self, mut bytes: &[u8], dialect: &Dialect) {
        while !bytes.is_empty() && !self.has_failed() {
            if let Some(rest) = self.usual_row(bytes, dialect) {
                self.end_row();
                bytes = rest;
                continue;
            }
            self.columns.iter_mut().for_each(|column| column.truncate(self.rows));
            let (line, rest) =
                bytes.split_at(memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1));
            if line.iter().all(|&byte| byte != dialect.delimiter && byte.is_ascii_whitespace()) {
                self.blank_line();
            } else {
                self.any_row(line.split(|&byte| byte == dialect.delimiter), dialect);
            }
            bytes = rest;
        }
    }

    /// Reads a row with as many cells as the header and gives what follows it. Gives up on any
    /// other row, perhaps after adding some of its cells.
    #[inline]
    fn usual_row<'a>(&mut self, mut bytes: &'a [u8], dialect: &Dialect) -> Option<&'a [u8]> {
        let (delimiter, mark) = (dialect.delimiter, dialect.notation.plain);
        let last = self.columns.len() - 1;
        for (at, column) in self.columns.iter_mut().enumerate() {
            let end = if at == last { b'\n' } else { delimiter };
            if let Some((number, decimals, length)) = number::plain_prefix(bytes, mark)
                && bytes.get(length) == Some(&end)
            {
                column.push_written(number, Padding::of_decimals(decimals));
                bytes = &bytes[length + 1..];
                continue;
            }
            let length = bytes.iter().position(|&byte| byte == delimiter || byte == b'\n')?;
            let cell = bytes[..length].trim_ascii();
            if bytes[length] != end || length > limits::CELL_BYTES || (last == 0 && cell.is_empty())
            {
                return None;
            }
            push(column, cell, mark);
            bytes = &bytes[length + 1..];
        }
        Some(bytes)
    }

    fn any_row<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>, dialect: &Dialect) {
        let (mut count, mut extent) = (0, 0);
        for cell in cells.map(trimmed) {
            if cell.len() > limits::CELL_BYTES {
                self.fault = Some((self.lines_read + 1, Fault::LongCell));
            }
            if let Some(column) = self.columns.get_mut(count) {
                push(column, cell, dialect.notation.plain);
            }
            count += 1;
            if !cell.is_empty() {
                extent = count;
            }
        }
        let width = self.columns.len();
        if count != width && (count != dialect.usual_cells || extent > width) {
            if extent == 0 {
                self.columns.iter_mut().for_each(|column| column.truncate(self.rows));
                return self.blank_line();
            }
            self.ragged.push(Ragged { row: self.rows, cells: count });
        }
        self.columns.iter_mut().skip(count).for_each(|column| column.push_text(b""));
        self.end_row();
    }

    /// In a file with one column, a blank line is a missing value.
    fn blank_line(&mut self) {
        let blank_lines = self.last_blank_lines + 1;
        if let [only] = self.columns.as_mut_slice() {
            only.push_text(b"");
            self.end_row();
        } else {
            self.lines_read += 1;
        }
        self.blank_lines += 1;
        self.last_blank_lines = blank_lines;
    }

    #[inline]
    fn end_row(&mut self) {
        self.lines_read += 1;
        self.lines.set(self.rows, self.lines_read);
        self.rows += 1;
        self.last_blank_lines = 0;
    }
}

#[inline]
fn push(column: &mut Cells, cell: &[u8], mark: Option<Mark>) {
    match number::plain(cell, mark) {
        Some((number, decimals)) => column.push_written(number, Padding::of_decimals(decimals)),
        None => column.push_text(cell),
    }
}
