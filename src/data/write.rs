//! Writing CSV (RFC 4180).

use std::borrow::Cow;
use std::io::{self, Write};

use super::column::{Column, Values};
use super::number;
use super::table::Table;

/// Writes a cell at a time. Call [`CsvWriter::finish`] to learn whether all was written.
pub(crate) struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    for_spreadsheet: bool,
}

impl Column {
    /// A cell's text as it is written for R or Stata. R takes even a quoted `NA` for a missing value, so
    /// a real one gets an underscore after it. So do `NA_`, `NA__` and the rest, which keeps all apart.
    pub(crate) fn written(text: &str) -> Cow<'_, str> {
        if text.trim_end_matches('_') == "NA" { format!("{text}_").into() } else { text.into() }
    }
}

impl<W: Write> CsvWriter<W> {
    /// For data that R or Stata will read: missing is `NA`, and text is as [`Column::written`] has it.
    pub(crate) fn for_data(to: W) -> Self {
        Self { csv: csv::Writer::from_writer(to), for_spreadsheet: false }
    }

    /// For tables that a person will open: text that a spreadsheet would run as a formula gets a
    /// leading apostrophe, and missing is blank.
    pub(crate) fn for_spreadsheet(to: W) -> Self {
        Self { csv: csv::Writer::from_writer(to), for_spreadsheet: true }
    }

    pub(crate) fn text(&mut self, text: &str) -> io::Result<()> {
        let is_formula =
            text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        if self.for_spreadsheet && is_formula {
            self.field(&format!("'{text}"))
        } else {
            self.field(text)
        }
    }

    /// The text of a cell that is not missing.
    pub(crate) fn value(&mut self, text: &str) -> io::Result<()> {
        if self.for_spreadsheet { self.text(text) } else { self.field(&Column::written(text)) }
    }

    /// Writes the shortest text that reads back as exactly this number. NaN is missing.
    pub(crate) fn number(&mut self, number: f64) -> io::Result<()> {
        match number {
            _ if number.is_nan() => self.missing(),
            f64::INFINITY => self.field("Inf"),
            f64::NEG_INFINITY => self.text("-Inf"),
            _ => self.field(&number::shortest(number)),
        }
    }

    pub(crate) fn missing(&mut self) -> io::Result<()> {
        self.field(if self.for_spreadsheet { "" } else { "NA" })
    }

    /// Writes one cell of a column, usable or not.
    pub(crate) fn cell(&mut self, column: &Column, row: usize) -> io::Result<()> {
        match &column.values {
            Values::Numeric(_) if column.is_padded() && !column.is_missing(row) => {
                self.field(&column.as_written(row).unwrap_or_default())
            }
            Values::Numeric(values) => self.number(values[row]),
            Values::Categorical { .. } => match column.cell(row) {
                Some(text) => self.value(&text),
                None => self.missing(),
            },
        }
    }

    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(io_error)
    }

    /// Writes a whole row of text, such as the header.
    pub(crate) fn row<S: AsRef<str>>(
        &mut self,
        texts: impl IntoIterator<Item = S>,
    ) -> io::Result<()> {
        texts.into_iter().try_for_each(|text| self.text(text.as_ref()))?;
        self.end_row()
    }

    pub(crate) fn table(&mut self, table: &Table, with_header: bool) -> io::Result<()> {
        if with_header {
            self.row(table.columns().iter().map(|column| &column.name))?;
        }
        for row in 0..table.rows() {
            table.columns().iter().try_for_each(|column| self.cell(column, row))?;
            self.end_row()?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }

    fn field(&mut self, text: &str) -> io::Result<()> {
        self.csv.write_field(text).map_err(io_error)
    }
}

/// Keeps the kind of an I/O error, so that callers can tell a broken pipe.
fn io_error(error: csv::Error) -> io::Error {
    let message = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        _ => io::Error::other(message),
    }
}
