//! Passes over the rows: on all cores, a cache-sized block at a time.
//!
//! Chunk boundaries depend on the number of rows alone and partial sums are added in order,
//! so every result is the same at any thread count.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::design::CurveSource;
use super::kernels::BLOCK_ROWS;
use super::vectors::add_scaled;
use super::{Cholesky, Design, Gram, Masses, Rows, kernels};

const LEAST_CHUNK_ROWS: usize = 16 * BLOCK_ROWS;
const MOST_CHUNKS: usize = 128;

/// A design evaluated on a few consecutive members of a set of rows.
pub(crate) struct RowBlock<'a> {
    pub rows: &'a [u32],
    /// Where `rows` lie in the set, for indexing vectors that run parallel to it.
    pub span: Range<usize>,
    /// Column after column, or empty for a saturated design.
    columns: &'a [f64],
    cells: &'a [usize],
}

impl RowBlock<'_> {
    /// Columns by rows. It has no columns when the design is saturated.
    pub(crate) fn matrix(&self) -> ArrayView2<'_, f64> {
        let shape = (self.columns.len() / self.rows.len(), self.rows.len());
        ArrayView2::from_shape(shape, self.columns).expect("a block holds whole columns")
    }

    pub(crate) fn predict(&self, coefficients: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        kernels::add_combination(self.columns, coefficients, out);
        out.iter_mut().zip(self.cells).for_each(|(out, &cell)| *out = coefficients[cell]);
    }

    /// Adds Xᵀv to `sum`.
    pub(crate) fn add_transposed(&self, v: &[f64], sum: &mut [f64]) {
        kernels::add_transposed(self.columns, v, sum);
        self.cells.iter().zip(v).for_each(|(&cell, value)| sum[cell] += value);
    }

    /// Writes gᵀ A⁻¹ g for each row, where `factor` is that of A.
    pub(crate) fn quadratics(&self, factor: &Cholesky, out: &mut [f64]) {
        factor.quadratics(self.columns, self.cells, out);
    }

    /// Adds Xᵀ diag(weights) X to `gram`.
    pub(crate) fn add_gram(&self, weights: &[f64], gram: &mut Gram) {
        match gram {
            Gram::Diagonal(diagonal) => self.add_transposed(weights, diagonal),
            Gram::Dense(sum) => kernels::add_lower_gram(
                self.columns,
                weights,
                &mut [0.0; BLOCK_ROWS][..weights.len()],
                sum,
            ),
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
        self.map_blocks(rows, &step)
    }

    fn map_blocks(&self, rows: &[u32], step: &(dyn Fn(&RowBlock, &mut [f64]) + Sync)) -> Vec<f64> {
        let size = chunk_rows(rows.len());
        let mut out = vec![0.0; rows.len()];
        rows.par_chunks(size).zip(out.par_chunks_mut(size)).enumerate().for_each(
            |(chunk, (rows, out))| {
                let first = chunk * size;
                self.each_block(rows, first, &mut |block| {
                    step(block, &mut out[block.span.start - first..block.span.end - first]);
                });
            },
        );
        out
    }

    pub(crate) fn predict(&self, coefficients: &[f64], rows: &[u32]) -> Vec<f64> {
        if coefficients.iter().all(|&coefficient| coefficient == 0.0) {
            return vec![0.0; rows.len()];
        }
        self.map(rows, |block, out| block.predict(coefficients, out))
    }

    /// Two predictions for the price of one pass.
    pub(super) fn predict_both(&self, coefficients: [&[f64]; 2], rows: &[u32]) -> [Vec<f64>; 2] {
        let size = chunk_rows(rows.len());
        let (mut first, mut second) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        let outputs = first.par_chunks_mut(size).zip(second.par_chunks_mut(size));
        rows.par_chunks(size).zip(outputs).for_each(|(rows, (first, second))| {
            self.each_block(rows, 0, &mut |block| {
                block.predict(coefficients[0], &mut first[block.span.clone()]);
                block.predict(coefficients[1], &mut second[block.span.clone()]);
            });
        });
        [first, second]
    }

    /// Σ mass · v · g over `rows`, where an absent `v` is one.
    pub(crate) fn transposed(&self, masses: &Masses, rows: &Rows, v: Option<&[f64]>) -> Vec<f64> {
        let zeros = || vec![0.0; self.width()];
        // Finding the weights that an estimator amounts to runs it on zeros, which need no pass.
        if v.is_some_and(|v| v.iter().all(|&value| value == 0.0)) {
            return zeros();
        }
        let parts = self.fold(rows, zeros, |sum, block| {
            block.add_transposed(&block_weights(masses, block, v)[..block.rows.len()], sum);
        });
        parts.into_iter().fold(zeros(), |mut sum, part| {
            add_scaled(&mut sum, 1.0, &part);
            sum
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
        let (mut values, mut cells) = (Vec::new(), Vec::new());
        let sources = match self {
            Self::Columns(columns) => CurveSource::of_each(columns),
            Self::Cells(_) => Vec::new(),
        };
        let mut blocks = rows.chunks(BLOCK_ROWS).enumerate().peekable();
        while let Some((index, rows)) = blocks.next() {
            let upcoming = blocks.peek().map_or(&[][..], |(_, rows)| rows);
            match self {
                Self::Columns(columns) => {
                    values.resize(columns.len() * rows.len(), 0.0);
                    for (place, (column, source)) in columns.iter().zip(&sources).enumerate() {
                        let (earlier, rest) = values.split_at_mut(place * rows.len());
                        let out = &mut rest[..rows.len()];
                        if let Some(source) = source {
                            source.bend(earlier, out);
                        } else {
                            column.fill(rows, out);
                            column.prefetch(upcoming);
                        }
                    }
                }
                Self::Cells(variables) => {
                    cells.clear();
                    cells.resize(rows.len(), 0);
                    for (_, levels) in variables {
                        for (cell, &row) in cells.iter_mut().zip(rows) {
                            *cell = *cell * levels.labels.len()
                                + usize::from(levels.codes[row as usize]);
                        }
                    }
                }
            }
            let start = first + index * BLOCK_ROWS;
            let span = start..start + rows.len();
            visit(&RowBlock { rows, span, columns: &values, cells: &cells });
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
        let (mut sum, mut stacked) = (Array2::zeros((width, width)), Vec::new());
        for (index, rows) in rows.chunks(BLOCK_ROWS).enumerate() {
            stacked.clear();
            for (design, scales) in designs.iter().zip(scales) {
                design.each_block(rows, chunk * size + index * BLOCK_ROWS, &mut |block| {
                    let (start, scales) = (stacked.len(), &scales[block.span.clone()]);
                    for column in block.columns.chunks(rows.len()) {
                        stacked.extend(column.iter().zip(scales).map(|(value, by)| value * by));
                    }
                    stacked.resize(start + design.width() * rows.len(), 0.0);
                    for (at, cell) in block.cells.iter().enumerate() {
                        stacked[start + cell * rows.len() + at] = scales[at];
                    }
                });
            }
            let [mut own, mut scratch] = [(); 2].map(|()| vec![1.0; rows.len()]);
            masses.apply(rows, &mut own);
            kernels::add_lower_gram(&stacked, &own, &mut scratch, &mut sum);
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
