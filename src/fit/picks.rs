//! How a block's rows are read from whole columns.
//!
//! Picking rows out one by one costs ten times as much as reading a run of them. So where a set holds
//! most of a run, a block has a cell for every row of the run, and those outside the set count for nothing.

use std::ops::Range;

use super::kernels::{self, BLOCK_ROWS, Strip};

const EVERY_CELL: [u64; BLOCK_ROWS] = [u64::MAX; BLOCK_ROWS];
/// Shorter columns stay in the cache from one pass to the next.
const LEAST_PREFETCHED: usize = 1 << 15;

#[derive(Clone)]
pub(super) struct Picks<'a> {
    pub rows: &'a [u32],
    /// The rows that have a cell, when they are a run.
    run: Option<Range<usize>>,
    mask: &'a [u64; BLOCK_ROWS],
}

impl<'a> Picks<'a> {
    /// A cell for each of `rows`, in their order.
    pub(super) fn listed(rows: &'a [u32]) -> Self {
        let run = span(rows).filter(|run| run.len() == rows.len() && is_rising(rows));
        Self { rows, run, mask: &EVERY_CELL }
    }

    /// Visits the blocks of `rows` in order, each with the place of its first row. The wider a design
    /// is, the more its idle cells cost in cross-products, and the fuller a run must be.
    pub(super) fn each(rows: &[u32], width: usize, mut visit: impl FnMut(usize, &Picks)) {
        let (may_run, mut start, mut mask) = (width > 0 && is_rising(rows), 0, [0; BLOCK_ROWS]);
        while let Some(&first) = rows.get(start) {
            let next = &rows[start..rows.len().min(start + BLOCK_ROWS)];
            let count = if may_run {
                next.partition_point(|&row| row - first < BLOCK_ROWS as u32)
            } else {
                0
            };
            let picks = if count < next.len() && count * (width + 100) < BLOCK_ROWS * (width + 16)
                || !may_run
            {
                Picks::listed(next)
            } else {
                mask.fill(0);
                next[..count].iter().for_each(|&row| mask[cell(row, first)] = u64::MAX);
                Picks { rows: &next[..count], run: span(&next[..count]), mask: &mask }
            };
            visit(start, &picks);
            start += picks.rows.len();
        }
    }

    pub(super) fn cells(&self) -> usize {
        self.run.as_ref().map_or(self.rows.len(), Range::len)
    }

    /// Writes (x − centre) · inverse. Rows outside the set may lack a value, and get zero.
    pub(super) fn standardise(&self, values: &[f64], [centre, inverse]: [f64; 2], out: &mut [f64]) {
        let Some(run) = &self.run else {
            let both = out.iter_mut().zip(self.rows);
            return both.for_each(|(out, &row)| *out = (values[row as usize] - centre) * inverse);
        };
        kernels::standardise(&values[run.clone()], self.mask, [centre, inverse], out);
        // A pass reads many columns in short runs, which the processor does not foresee by itself.
        if values.len() >= LEAST_PREFETCHED {
            values[run.end..].iter().take(BLOCK_ROWS).step_by(8).for_each(kernels::prefetch);
        }
    }

    /// Writes one where a cell is `wanted`, and zero elsewhere.
    pub(super) fn mark<T: PartialEq + Copy>(&self, cells: &[T], wanted: T, out: &mut [f64]) {
        match &self.run {
            Some(run) => kernels::mark(&cells[run.clone()], wanted, out),
            None => {
                let both = out.iter_mut().zip(self.rows);
                both.for_each(|(out, &row)| *out = f64::from(cells[row as usize] == wanted));
            }
        }
    }

    /// One value for each row in its own cell, and zero in the others.
    pub(super) fn spread(&self, values: &[f64]) -> Strip {
        if self.cells() == self.rows.len() {
            return Strip::of(&values[..self.rows.len()]);
        }
        let (mut strip, first) = (Strip::ZERO, self.rows[0]);
        self.rows.iter().zip(values).for_each(|(&row, &value)| strip[cell(row, first)] = value);
        strip
    }

    /// Writes each row's own cell.
    pub(super) fn collect(&self, strip: &Strip, out: &mut [f64]) {
        if self.cells() == self.rows.len() {
            return out.copy_from_slice(&strip[..self.rows.len()]);
        }
        let first = self.rows[0];
        out.iter_mut().zip(self.rows).for_each(|(out, &row)| *out = strip[cell(row, first)]);
    }
}

/// The remainder changes nothing, and spares a check of the bounds.
#[inline(always)]
fn cell(row: u32, first: u32) -> usize {
    row.wrapping_sub(first) as usize % BLOCK_ROWS
}

fn span(rows: &[u32]) -> Option<Range<usize>> {
    Some(*rows.first()? as usize..*rows.last()? as usize + 1)
}

/// With no early way out, so that it is done in vectors.
fn is_rising(rows: &[u32]) -> bool {
    rows.iter().zip(rows.iter().skip(1)).fold(true, |so_far, (a, b)| so_far & (a < b))
}
