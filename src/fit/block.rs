//! Passes over the rows: on all cores, a cache-sized block at a time.
//!
//! Chunk boundaries depend on the number of rows alone and partial sums are added in order,
//! so every result is the same at any thread count.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::kernels::{BLOCK_ROWS, Strip};
use super::picks::Picks;
use super::shortcut::Shortcut;
use super::vectors::add_scaled;
use super::{Cholesky, Design, Gram, Masses, Rows, kernels};

const LEAST_CHUNK_ROWS: usize = 16 * BLOCK_ROWS;
const MOST_CHUNKS: usize = 128;

/// A design evaluated on a few consecutive members of a set of rows.
pub(crate) struct RowBlock<'a> {
    pub rows: &'a [u32],
    /// Where `rows` lie in the set, for indexing vectors that run parallel to it.
    pub span: Range<usize>,
    picks: &'a Picks<'a>,
    /// None for a saturated design, which has each row's cell instead.
    columns: &'a [Strip],
    cells: &'a [usize],
}

impl RowBlock<'_> {
    pub(crate) fn predict(&self, coefficients: &[f64], out: &mut [f64]) {
        if !self.cells.is_empty() {
            return out
                .iter_mut()
                .zip(self.cells)
                .for_each(|(out, &cell)| *out = coefficients[cell]);
        }
        let mut sums = Strip::ZERO;
        kernels::add_combination(self.columns, 0, coefficients, &mut sums[..self.picks.cells()]);
        self.picks.collect(&sums, out);
    }

    /// Adds Xᵀv to `sum`.
    pub(crate) fn add_transposed(&self, v: &[f64], sum: &mut [f64]) {
        if !self.cells.is_empty() {
            return self.cells.iter().zip(v).for_each(|(&cell, value)| sum[cell] += value);
        }
        let v = [self.picks.spread(v)];
        kernels::add_transposed(self.columns, self.picks.cells(), &v, &mut [sum]);
    }

    /// Writes gᵀ A⁻¹ g for each row, where `factor` is that of A.
    pub(crate) fn quadratics(&self, factor: &Cholesky, out: &mut [f64]) {
        if !self.cells.is_empty() {
            let own =
                |cell| if factor.is_kept(cell) { factor.at(cell, cell).powi(-2) } else { 0.0 };
            return out.iter_mut().zip(self.cells).for_each(|(out, &cell)| *out = own(cell));
        }
        let mut squares = Strip::ZERO;
        factor.quadratics(self.columns, &mut squares[..self.picks.cells()]);
        self.picks.collect(&squares, out);
    }

    /// Adds Xᵀ diag(weights) X to `gram`.
    pub(crate) fn add_gram(&self, weights: &[f64], gram: &mut Gram) {
        match gram {
            Gram::Diagonal(diagonal) => self.add_transposed(weights, diagonal),
            Gram::Dense(sum) => {
                let weights = self.picks.spread(weights);
                kernels::add_lower_gram(self.columns, self.picks.cells(), &weights, sum);
            }
        }
    }
}

impl Design {
    pub(crate) fn zero_gram(&self) -> Gram {
        match self {
            Self::Columns(columns) => Gram::Dense(Array2::zeros((columns.len(), columns.len()))),
            Self::Cells(_) => Gram::Diagonal(vec![0.0; self.width()]),
        }
    }

    /// Folds `step` over the blocks of each chunk of `rows`, and returns the chunks' results in order.
    pub(crate) fn fold<A: Send>(
        &self,
        rows: &[u32],
        start: impl Fn() -> A + Sync,
        step: impl Fn(&mut A, &RowBlock) + Sync,
    ) -> Vec<A> {
        let size = chunk_rows(rows.len());
        let chunks = rows.par_chunks(size).enumerate();
        chunks
            .map(|(chunk, rows)| {
                let mut result = start();
                self.each_block(rows, chunk * size, &mut |block| step(&mut result, block));
                result
            })
            .collect()
    }

    /// One value for each of `rows`, which `step` writes a block at a time.
    pub(crate) fn map(
        &self,
        rows: &[u32],
        step: impl Fn(&RowBlock, &mut [f64]) + Sync,
    ) -> Vec<f64> {
        self.map_each(rows, 1, &|block, outs, _| step(block, outs[0])).remove(0)
    }

    /// So many vectors for the price of one pass. `step` is lent a strip for each.
    fn map_each(&self, rows: &[u32], count: usize, step: &BlockStep) -> Vec<Vec<f64>> {
        let size = chunk_rows(rows.len());
        let mut all = Vec::from_iter((0..count).map(|_| vec![0.0; rows.len()]));
        let mut chunks = Vec::from_iter(rows.chunks(size).map(|rows| (rows, Vec::new())));
        for (chunk, part) in all.iter_mut().flat_map(|out| out.chunks_mut(size).enumerate()) {
            chunks[chunk].1.push(part);
        }
        chunks.into_par_iter().enumerate().for_each(|(chunk, (rows, mut rests))| {
            let (mut outs, mut spare) = (Vec::new(), vec![Strip::ZERO; count]);
            self.each_block(rows, chunk * size, &mut |block| {
                outs.clear();
                outs.extend(rests.iter_mut().filter_map(|it| it.split_off_mut(..block.rows.len())));
                step(block, &mut outs, &mut spare);
            });
        });
        all
    }

    pub(crate) fn predict(&self, coefficients: &[f64], rows: &[u32]) -> Vec<f64> {
        self.predict_each(&[coefficients], rows).remove(0)
    }

    pub(crate) fn predict_each(
        &self,
        sets: &[impl AsRef<[f64]> + Sync],
        rows: &[u32],
    ) -> Vec<Vec<f64>> {
        if sets.iter().all(|set| is_zero(set.as_ref())) {
            return Vec::from_iter(sets.iter().map(|_| vec![0.0; rows.len()]));
        }
        let sets = Vec::from_iter(sets.iter().map(AsRef::as_ref));
        self.map_each(rows, sets.len(), &|block, outs, sums| {
            if block.columns.is_empty() {
                return sets.iter().zip(outs).for_each(|(set, out)| block.predict(set, out));
            }
            sums.fill(Strip::ZERO);
            kernels::add_combinations(block.columns, block.picks.cells(), &sets, sums);
            sums.iter().zip(outs).for_each(|(sums, out)| block.picks.collect(sums, out));
        })
    }

    /// Σ mass · v · g over `rows`, where an absent `v` is one.
    pub(crate) fn transposed(&self, masses: &Masses, rows: &Rows, v: Option<&[f64]>) -> Vec<f64> {
        self.transposed_each(masses, rows, &[v]).remove(0)
    }

    pub(crate) fn transposed_each(
        &self,
        masses: &Masses,
        rows: &Rows,
        vectors: &[Option<&[f64]>],
    ) -> Vec<Vec<f64>> {
        let zeros = || vec![vec![0.0; self.width()]; vectors.len()];
        // Finding the weights that an estimator amounts to runs it on zeros, which need no pass.
        if vectors.iter().all(|v| v.is_some_and(is_zero)) {
            return zeros();
        }
        let start = || (zeros(), Vec::new());
        let parts = self.fold(rows, start, |(sums, strips), block| {
            let weights = vectors.iter().map(|&v| block_weights(masses, block, v));
            if block.columns.is_empty() {
                return sums
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(sum, v)| block.add_transposed(&v, sum));
            }
            strips.clear();
            strips.extend(weights.map(|v| block.picks.spread(&v)));
            kernels::add_transposed(block.columns, block.picks.cells(), strips, sums);
        });
        parts.into_iter().fold(zeros(), |mut sums, (parts, _)| {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| add_scaled(sum, 1.0, &part));
            sums
        })
    }

    /// Σ mass · weight · g gᵀ over `rows`, where an absent weight is one.
    pub(crate) fn gram(&self, masses: &Masses, rows: &Rows, weights: Option<&[f64]>) -> Gram {
        let parts = self.fold(
            rows,
            || self.zero_gram(),
            |sum, block| {
                block.add_gram(&block_weights(masses, block, weights)[..block.rows.len()], sum)
            },
        );
        parts.into_iter().fold(self.zero_gram(), |mut sum, part| {
            sum.add(&part);
            sum
        })
    }

    fn each_block(&self, rows: &[u32], first: usize, visit: &mut dyn FnMut(&RowBlock)) {
        let mut reader = BlockReader::new(self);
        Picks::each(rows, self.columns().len(), |start, picks| {
            reader.read(picks);
            let span = first + start..first + start + picks.rows.len();
            let (columns, cells) = (&reader.columns[..], &reader.cells[..]);
            visit(&RowBlock { rows: picks.rows, span, picks, columns, cells });
        });
    }
}

type BlockStep<'a> = dyn Fn(&RowBlock, &mut [&mut [f64]], &mut [Strip]) + Sync + 'a;

fn is_zero(values: &[f64]) -> bool {
    values.iter().all(|&value| value == 0.0)
}

/// Holds a design's columns, or its cells, in one block after another.
struct BlockReader<'a> {
    design: &'a Design,
    shortcuts: Vec<Option<Shortcut>>,
    columns: Vec<Strip>,
    cells: Vec<usize>,
}

impl<'a> BlockReader<'a> {
    fn new(design: &'a Design) -> Self {
        let (shortcuts, cells) = (Shortcut::of_each(design.columns()), Vec::new());
        Self { design, columns: vec![Strip::ZERO; shortcuts.len()], shortcuts, cells }
    }

    fn read(&mut self, picks: &Picks) {
        for (place, column) in self.design.columns().iter().enumerate() {
            let (earlier, rest) = self.columns.split_at_mut(place);
            let out = &mut rest[0][..picks.cells()];
            match &self.shortcuts[place] {
                Some(shortcut) => shortcut.write(earlier, out),
                None => column.write(picks, out),
            }
        }
        let Design::Cells(variables) = self.design else { return };
        self.cells.clear();
        self.cells.resize(picks.rows.len(), 0);
        for (_, levels) in variables {
            for (cell, &row) in self.cells.iter_mut().zip(picks.rows) {
                *cell = *cell * levels.labels.len() + usize::from(levels.codes[row as usize]);
            }
        }
    }
}

/// The cross-products of `designs` side by side: Σ mass · s sᵀ, where s holds each design's columns times
/// its `scales`, plus each design's own [`Design::gram`] under its `weights`.
pub(crate) fn stacked_gram(
    designs: &[Arc<Design>],
    masses: &Masses,
    rows: &Rows,
    scales: &[Vec<f64>],
    weights: &[Vec<f64>],
) -> Gram {
    let width = designs.iter().map(|design| design.width()).sum();
    let size = chunk_rows(rows.len());
    let of_chunk = |(chunk, rows): (usize, &[u32])| {
        let (mut sum, mut stacked) = (Array2::zeros((width, width)), vec![Strip::ZERO; width]);
        let mut readers = Vec::from_iter(designs.iter().map(|design| BlockReader::new(design)));
        for (index, rows) in rows.chunks(BLOCK_ROWS).enumerate() {
            let mut rest = &mut stacked[..];
            for (reader, scales) in readers.iter_mut().zip(scales) {
                reader.read(&Picks::listed(rows));
                let scales = &scales[chunk * size + index * BLOCK_ROWS..][..rows.len()];
                let own = rest.split_off_mut(..reader.design.width()).unwrap_or_default();
                own[reader.columns.len()..].fill(Strip::ZERO);
                for (column, out) in reader.columns.iter().zip(&mut *own) {
                    kernels::multiply(&**column, scales, &mut **out);
                }
                reader.cells.iter().enumerate().for_each(|(at, &cell)| own[cell][at] = scales[at]);
            }
            let mut weights = Strip::of(&[1.0; BLOCK_ROWS][..rows.len()]);
            masses.apply(rows, &mut *weights);
            kernels::add_lower_gram(&stacked, rows.len(), &weights, &mut sum);
        }
        sum
    };
    let parts: Vec<Array2<f64>> = rows.par_chunks(size).enumerate().map(of_chunk).collect();
    let sum = parts.iter().fold(Array2::zeros((width, width)), |sum, part| sum + part);
    let mut sum = Gram::Dense(sum);
    let mut start = 0;
    for (design, weights) in designs.iter().zip(weights) {
        sum.add_block(start, &design.gram(masses, rows, Some(weights)));
        start += design.width();
    }
    sum
}

/// Mass times weight for the rows of a block.
pub(super) fn block_weights(
    masses: &Masses,
    block: &RowBlock,
    weights: Option<&[f64]>,
) -> [f64; BLOCK_ROWS] {
    let mut out = [1.0; BLOCK_ROWS];
    if let Some(weights) = weights {
        out[..block.rows.len()].copy_from_slice(&weights[block.span.clone()]);
    }
    masses.apply(block.rows, &mut out);
    out
}

fn chunk_rows(rows: usize) -> usize {
    rows.div_ceil(MOST_CHUNKS).next_multiple_of(BLOCK_ROWS).max(LEAST_CHUNK_ROWS)
}
