//! Text files with delimiters. The file streams through in blocks, which are parsed on all cores.

mod blocks;
mod decode;
mod dialect;
mod part;

use std::io::Read;

use anyhow::{Result, bail};
use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::dialect::Dialect;
use self::part::{Part, Ragged};
use super::cells::Cells;
use super::options::ReadOptions;
use super::raw::{RawColumn, RawTable};
use super::source::{Lines, Source};
use super::{limits, margins};
use crate::job::Job;
use crate::notice::{DataNotice, Location};

/// `start` is a copy of the stream's first bytes.
pub(crate) fn read(
    start: &[u8],
    stream: &mut (dyn Read + Send),
    options: &ReadOptions,
    job: &Job,
) -> Result<RawTable> {
    let declared = decode::declared(start, options.encoding.as_deref())?;
    let mut blocks = Blocks::open(Box::new(decode::ascii_compatible(stream, declared)))?;
    let mut source = Source::default();
    let dialect = Dialect::find(blocks.top(), blocks.is_all_read(), options, &mut source)?;
    blocks.skip(dialect.body_start);

    let body = read_body(&mut blocks, &dialect, job)?;
    let mut columns = body.columns;
    let (headers, encoding) = decode::texts(&dialect.headers, &mut columns, declared);
    source.format = dialect.format(encoding.name());
    if body.blank_lines > 0 {
        source.notes.push(DataNotice::BlankLinesSkipped(body.blank_lines));
    }
    let columns = columns.into_iter().map(RawColumn::from).collect();
    let mut table =
        RawTable { headers, columns, lines: body.lines, source, notation: dialect.notation };

    margins::drop_footer(&mut table, |row| body.ragged.iter().any(|ragged| ragged.row == row));
    if let Some(ragged) = body.ragged.first().filter(|ragged| ragged.row < table.rows()) {
        return Err(ragged.error(&table.lines, &dialect));
    }
    margins::tidy(&mut table, options.empty_rows);
    Ok(table)
}

/// The rows so far.
struct Body {
    columns: Vec<Cells>,
    lines: Lines,
    lines_read: usize,
    blank_lines: usize,
    /// The blank lines since the last row.
    last_blank_lines: usize,
    ragged: Vec<Ragged>,
}

/// Three stages run side by side: one batch of blocks is read, the one before it is parsed, and
/// the one before that is joined to the columns. So only a few megabytes are ever held twice.
fn read_body(blocks: &mut Blocks, dialect: &Dialect, job: &Job) -> Result<Body> {
    let mut body = Body {
        columns: dialect.headers.iter().map(|_| Cells::default()).collect(),
        lines: Lines::new(Location::Line),
        lines_read: dialect.lines_above_body,
        blank_lines: 0,
        last_blank_lines: 0,
        ragged: Vec::new(),
    };
    let batch = (4 * rayon::current_num_threads()).min(64);
    let (mut unparsed, mut parsed): (Vec<Block>, Vec<Part>) = (Vec::new(), Vec::new());
    loop {
        job.check()?;
        let (next, (joined, parts)) = rayon::join(
            || blocks.next_batch(batch, dialect.delimiter),
            || {
                let parse = |block| Part::parse(block, dialect);
                rayon::join(
                    || body.join(&parsed, dialect),
                    || unparsed.par_iter().map(parse).collect(),
                )
            },
        );
        joined?;
        (unparsed, parsed) = (next?, parts);
        if unparsed.is_empty() && parsed.is_empty() {
            break;
        }
    }
    // Blank lines at the end of a file are never rows, even where those inside it are.
    if let [only] = body.columns.as_mut_slice() {
        only.truncate(only.len() - body.last_blank_lines);
        body.blank_lines = 0;
    } else {
        body.blank_lines -= body.last_blank_lines;
    }
    Ok(body)
}

impl Body {
    fn join(&mut self, parts: &[Part], dialect: &Dialect) -> Result<()> {
        let mut rows = self.columns.first().map_or(0, Cells::len);
        for part in parts {
            if part.rows > 0 {
                self.lines.append(&part.lines, rows, self.lines_read);
            }
            self.ragged.extend(part.ragged.iter().map(|&r| Ragged { row: rows + r.row, ..r }));
            rows += part.rows;
            // A ragged row may yet prove to be a footer, but not this far from the end.
            if let Some(ragged) =
                self.ragged.first().filter(|r| r.row + margins::FOOTER_ROWS < rows)
            {
                return Err(ragged.error(&self.lines, dialect));
            }
            if let Some((line, fault)) = part.fault {
                bail!("line {}: {fault}", self.lines_read + line);
            }
            if part.last_blank_lines < part.lines_read {
                self.last_blank_lines = 0;
            }
            self.last_blank_lines += part.last_blank_lines;
            self.blank_lines += part.blank_lines;
            self.lines_read += part.lines_read;
        }
        limits::check_size(rows, self.columns.len())?;
        self.columns.par_iter_mut().enumerate().try_for_each(|(at, column)| {
            parts.iter().try_for_each(|part| column.append(&part.columns[at]))
        })
    }
}
