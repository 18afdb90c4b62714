//! Cutting a stream into blocks of whole rows, which can be parsed independently.

use std::io::Read;

use anyhow::Result;
use memchr::{memchr, memchr_iter, memrchr};

use crate::data::limits;

type Stream<'a> = Box<dyn Read + Send + 'a>;

const BLOCK_BYTES: usize = 256 << 10;

pub(super) struct Block {
    /// Whole rows, each ending in a line feed.
    pub bytes: Vec<u8>,
    /// What is wrong with the row after them, which ends the reading.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, derive_more::Display)]
pub(super) enum Fault {
    #[display("a quote opens a cell and is not closed at its end")]
    UnclosedQuote,
    #[display("the row is over the limit of {} MB", limits::ROW_BYTES >> 20)]
    LongRow,
    #[display("a cell is over the limit of {} MB", limits::CELL_BYTES >> 20)]
    LongCell,
}

pub(super) struct Blocks<'a> {
    stream: Stream<'a>,
    /// Read but not yet handed out. It starts at the start of a row.
    pending: Vec<u8>,
    all_read: bool,
    /// Lines end in a lone carriage return, as on old Macs.
    returns_end_lines: bool,
}

impl<'a> Blocks<'a> {
    /// Reads enough of the stream to show how it is laid out.
    pub(crate) fn open(stream: Stream<'a>) -> Result<Self> {
        let mut blocks =
            Self { stream, pending: Vec::new(), all_read: false, returns_end_lines: false };
        blocks.fill(BLOCK_BYTES)?;
        let count = |bytes: &[u8], byte| memchr_iter(byte, bytes).count();
        if count(&blocks.pending, b'\r') > 2 * count(&blocks.pending, b'\n') {
            blocks.returns_end_lines = true;
            blocks.end_lines_from(0);
        }
        while !blocks.all_read
            && blocks.pending.len() <= limits::ROW_BYTES
            && count(&blocks.pending, b'\n') < 20
        {
            blocks.fill(blocks.pending.len().min(limits::ROW_BYTES / 4))?;
        }
        Ok(blocks)
    }

    pub(crate) fn top(&self) -> &[u8] {
        &self.pending
    }

    pub(crate) fn is_all_read(&self) -> bool {
        self.all_read
    }

    pub(crate) fn skip(&mut self, bytes: usize) {
        self.pending.drain(..bytes);
    }

    pub(crate) fn next_batch(&mut self, blocks: usize, delimiter: u8) -> Result<Vec<Block>> {
        let mut batch = Vec::new();
        while batch.len() < blocks && !(self.all_read && self.pending.is_empty()) {
            batch.push(self.next_block(delimiter)?);
        }
        Ok(batch)
    }

    fn next_block(&mut self, delimiter: u8) -> Result<Block> {
        loop {
            self.fill(self.pending.len().clamp(BLOCK_BYTES, limits::ROW_BYTES / 4))?;
            let (end, mut fault) = whole_rows(&self.pending, delimiter, self.all_read);
            if end == 0 && self.pending.len() > limits::ROW_BYTES {
                fault = fault.or(Some(Fault::LongRow));
            }
            if fault.is_some() {
                self.pending.truncate(end);
                self.all_read = true;
            }
            if end > 0 || self.all_read {
                let rest = self.pending.split_off(end);
                return Ok(Block { bytes: std::mem::replace(&mut self.pending, rest), fault });
            }
        }
    }

    fn fill(&mut self, bytes: usize) -> Result<()> {
        if self.all_read {
            return Ok(());
        }
        let before = self.pending.len();
        self.pending.reserve_exact(bytes + 1);
        self.all_read =
            (&mut self.stream).take(bytes as u64).read_to_end(&mut self.pending)? < bytes;
        self.end_lines_from(before);
        if self.all_read && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
        Ok(())
    }

    fn end_lines_from(&mut self, start: usize) {
        if self.returns_end_lines {
            self.pending[start..].iter_mut().filter(|b| **b == b'\r').for_each(|b| *b = b'\n');
        }
    }
}

/// The length of the whole rows at the start of `bytes`, and any fault in the row after them.
///
/// It follows the `csv` crate in what opens and closes a quoted cell. That crate would read an
/// unclosed quote as one long cell and so lose rows silently; here that is a fault.
pub(crate) fn whole_rows(bytes: &[u8], delimiter: u8, is_end: bool) -> (usize, Option<Fault>) {
    // Quoted cells that span lines, whose line feeds do not end a row.
    let mut spanning: Vec<(usize, usize)> = Vec::new();
    let (mut end, mut fault) = (bytes.len(), None);
    let mut quotes = memchr_iter(b'"', bytes);
    while let Some(open) = quotes.next() {
        if open > 0 && bytes[open - 1] != delimiter && bytes[open - 1] != b'\n' {
            continue;
        }
        let close = loop {
            match quotes.next() {
                Some(at) if bytes.get(at + 1) == Some(&b'"') => quotes.next(),
                other => break other,
            };
        };
        let Some((close, &after)) = close.and_then(|at| Some((at, bytes.get(at + 1)?))) else {
            let hopeless = is_end || bytes.len() - open > 2 * limits::CELL_BYTES;
            (end, fault) = (open, hopeless.then_some(Fault::UnclosedQuote));
            break;
        };
        if memchr(b'\n', &bytes[open..close]).is_some() {
            if after != delimiter && !after.is_ascii_whitespace() {
                (end, fault) = (open, Some(Fault::UnclosedQuote));
                break;
            }
            spanning.push((open, close));
        }
    }
    while let Some(feed) = memrchr(b'\n', &bytes[..end]) {
        match spanning.pop() {
            Some((open, close)) if feed < close => end = open,
            _ => return (feed + 1, fault),
        }
    }
    (0, fault)
}
