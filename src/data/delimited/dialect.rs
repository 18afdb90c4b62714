//! Working out from the top of a text file how it is laid out.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail, ensure};
use csv::ByteRecord;
use memchr::{memchr, memchr_iter};

use super::blocks::{Fault, whole_rows};
use crate::data::header::{self, TOP_ROWS, TopRow};
use crate::data::limits;
use crate::data::number::{self, Evidence, Mark};
use crate::data::options::ReadOptions;
use crate::data::raw::Notation;
use crate::data::source::{Format, Source};
use crate::notice::{DataReason, Location};

/// Stands for the delimiter of a file with one column.
const NO_DELIMITER: u8 = 0x1F;

pub(super) struct Dialect {
    pub delimiter: u8,
    pub notation: Notation,
    /// Not yet decoded.
    pub headers: Vec<Vec<u8>>,
    /// The cells in a usual row. It differs from the header's when only one ends in a delimiter.
    pub usual_cells: usize,
    pub body_start: usize,
    pub lines_above_body: usize,
}

/// A parser of one block. Carriage returns stay in the cells, and are trimmed with the spaces.
pub(crate) fn csv_reader(bytes: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(bytes)
}

/// A cell without the spaces around it, or the quotes that a leading space hid from the parser.
#[inline]
pub(crate) fn trimmed(cell: &[u8]) -> &[u8] {
    match (cell.first(), cell.trim_ascii()) {
        (Some(b' '), [b'"', inner @ .., b'"']) => inner.trim_ascii(),
        (_, cell) => cell,
    }
}

impl Dialect {
    pub(crate) fn find(
        top: &[u8],
        is_all: bool,
        options: &ReadOptions,
        source: &mut Source,
    ) -> Result<Self> {
        let line_at = |at| memchr_iter(b'\n', &top[..at]).count() + 1;
        if let Some(at) = memchr(0, top) {
            bail!(DataReason::ZeroByte(Location::Line(line_at(at))));
        }
        let wanted = options.header_row.unwrap_or(0).saturating_add(TOP_ROWS);
        let (hint, start) = excel_hint(top);
        let delimiter = options.delimiter.map(|delimiter| delimiter as u8).or(hint);
        let delimiter = delimiter.unwrap_or_else(|| find_delimiter(top));

        let (end, fault) = whole_rows(top, delimiter, is_all);
        let (rows, ends) = top_rows(&top[..end], start, delimiter, wanted)?;
        if rows.len() < 2 && end < top.len() {
            bail!("line {}: {}", line_at(end), fault.unwrap_or(Fault::LongRow));
        }
        let header = header::find(&rows, options.header_row, Location::Line, source)?;
        let body = &rows[header.map_or(0, |at| at + 1)..];
        let usual =
            commonest(body.iter().filter(|row| row.filled() > 0).map(|row| row.cells.len()));

        let (mut headers, body_start) = match header {
            Some(at) => {
                let from = at.checked_sub(1).map_or(start, |above| ends[above]);
                let mut record = ByteRecord::new();
                csv_reader(&top[from..ends[at]], delimiter).read_byte_record(&mut record)?;
                (record.iter().map(|cell| trimmed(cell).to_vec()).collect::<Vec<_>>(), ends[at])
            }
            None => {
                let names = header::numbered(usual.map_or(1, |(cells, _)| cells));
                (names.into_iter().map(String::into_bytes).collect(), start)
            }
        };
        ensure!(!headers.is_empty(), "the header row has no names");
        if let Some(long) = headers.iter().find(|name| name.len() > limits::CELL_BYTES) {
            if delimiter == NO_DELIMITER {
                // A line of nothing but commas shows no delimiter, yet its fault is its width.
                limits::check_size(0, memchr_iter(b',', long).count() + 1)?;
            }
            bail!("line {}: {}", header.map_or(1, |at| rows[at].line), Fault::LongCell);
        }
        if has_unnamed_row_names(body, headers.len(), &top[body_start..]) {
            headers.insert(0, Vec::new());
        }
        let named = headers.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(Self {
            delimiter,
            notation: notation(body, delimiter, options),
            usual_cells: usual
                .map(|(cells, _)| cells)
                .filter(|&n| n >= named)
                .unwrap_or(headers.len()),
            headers,
            body_start,
            lines_above_body: memchr_iter(b'\n', &top[..body_start]).count(),
        })
    }

    pub(crate) fn format(&self, encoding: &'static str) -> Format {
        let delimiter = (self.delimiter != NO_DELIMITER).then_some(self.delimiter.into());
        let has_decimal_commas = self.notation.plain == Some(Mark::Comma);
        Format::Text { delimiter, has_decimal_commas, encoding }
    }
}

/// The delimiter that a first line such as `sep=;` declares, and where the next line starts.
fn excel_hint(top: &[u8]) -> (Option<u8>, usize) {
    match top {
        [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => (Some(*delimiter), 6),
        [b's', b'e', b'p', b'=', delimiter, b'\r', b'\n', ..] => (Some(*delimiter), 7),
        _ => (None, 0),
    }
}

/// The first rows after `start`, and the byte at which each ends.
fn top_rows(
    top: &[u8],
    start: usize,
    delimiter: u8,
    wanted: usize,
) -> Result<(Vec<TopRow>, Vec<usize>)> {
    let mut reader = csv_reader(&top[start..], delimiter);
    let mut record = ByteRecord::new();
    let (mut rows, mut ends) = (Vec::new(), Vec::new());
    let (mut from, mut line, mut cells) = (start, 1 + usize::from(start > 0), 0);
    while rows.len() < wanted
        && cells < 20 * limits::COLUMNS
        && reader.read_byte_record(&mut record)?
    {
        limits::check_size(0, record.len())?;
        cells += record.len();
        let end = start + reader.position().byte() as usize;
        let blank_lines = top[from..end].iter().take_while(|&&byte| byte == b'\n').count();
        let cells = record.iter().map(|cell| String::from_utf8_lossy(trimmed(cell)).into_owned());
        rows.push(TopRow { line: line + blank_lines, cells: cells.collect() });
        ends.push(end);
        line += memchr_iter(b'\n', &top[from..end]).count();
        from = end;
    }
    Ok((rows, ends))
}

/// The delimiter that gives the most rows the same number of cells. Commas come last among equals,
/// since they also turn up inside numbers and titles.
///
/// The csv-nose crate would misread files that this reads rightly. Version 1.4 splits a lone column
/// of `1,5` or `2025/01/03`, splits `weight, kg;age` over `70,5;31` at the commas, and misses the
/// spaces of R's `write.table`.
fn find_delimiter(top: &[u8]) -> u8 {
    let top = &top[..top.len().min(limits::CELL_BYTES)];
    let agreement = |delimiter: u8| {
        memchr(delimiter, top)?;
        let records = csv_reader(top, delimiter).into_byte_records().take(TOP_ROWS).flatten();
        let records: Vec<ByteRecord> =
            records.filter(|record| !record.as_slice().trim_ascii().is_empty()).collect();
        let split = || records.iter().filter(|record| record.len() > 1);
        let (_, agreeing) = commonest(split().map(ByteRecord::len))?;
        let is_number = |cell: &[u8]| number::is_number(&String::from_utf8_lossy(trimmed(cell)));
        let splits_numbers =
            || split().all(|r| is_number(&r.iter().collect::<Vec<_>>().join(&delimiter)));
        let plausible = match delimiter {
            b' ' => {
                3 * agreeing >= 2 * records.len()
                    && records[0].len() > 1
                    && (top.starts_with(b"\"")
                        || split().any(|record| record.iter().any(is_number)))
            }
            _ => records[0].len() > 1 || (3 * agreeing > records.len() && !splits_numbers()),
        };
        plausible.then_some((agreeing, delimiter))
    };
    let best =
        b",|;\t".iter().filter_map(|&delimiter| agreement(delimiter)).max_by_key(|&(n, _)| n);
    best.or_else(|| agreement(b' ')).map_or(NO_DELIMITER, |(_, delimiter)| delimiter)
}

/// The commonest size, and how often it occurs. Among equals, the first to occur.
fn commonest(sizes: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut tally: BTreeMap<usize, (usize, isize)> = BTreeMap::new();
    for (place, size) in (0..).zip(sizes) {
        tally.entry(size).or_insert((0, -place)).0 += 1;
    }
    tally.into_iter().max_by_key(|&(_, rank)| rank).map(|(size, (count, _))| (size, count))
}

/// R's `write.table` starts each row with a quoted name, for which the header has no cell.
fn has_unnamed_row_names(body: &[TopRow], names: usize, bytes: &[u8]) -> bool {
    let mut seen = HashSet::new();
    bytes.starts_with(b"\"")
        && body.iter().all(|row| row.cells.len() == names + 1 && seen.insert(&row.cells[0]))
        && body.iter().any(|row| !row.cells[names].is_empty())
}

fn notation(body: &[TopRow], delimiter: u8, options: &ReadOptions) -> Notation {
    let mut evidence = Evidence::default();
    body.iter().flat_map(|row| &row.cells).for_each(|cell| evidence.see(cell));
    let plain = options.decimal.map(Mark::from_char).or(evidence.mark());
    let plain = plain.or((delimiter == b',').then_some(Mark::Point));
    Notation { plain, evidence, delimiter: Some(delimiter) }
}
