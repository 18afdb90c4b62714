//! Columns that are stored, for work that reads them many times and changes a few cells at a time.

use ndarray::Array2;

use super::kernels::{self, BLOCK_ROWS, Strip};
use super::picks::Picks;

const AS_IT_IS: [f64; 2] = [0.0, 1.0];

/// Some rows of some columns, in cache-sized blocks that each hold column after column.
pub(crate) struct Dense {
    width: usize,
    rows: usize,
    strips: Vec<Strip>,
}

impl Dense {
    pub(crate) fn gather(columns: &[&[f64]], rows: &[u32]) -> Self {
        let mut strips = vec![Strip::ZERO; columns.len() * rows.len().div_ceil(BLOCK_ROWS)];
        for (rows, block) in rows.chunks(BLOCK_ROWS).zip(strips.chunks_mut(columns.len().max(1))) {
            load(columns, &Picks::listed(rows), block);
        }
        Self { width: columns.len(), rows: rows.len(), strips }
    }

    /// The lower triangle of Xᵀ diag(weights) X over whole columns, a block at a time.
    pub(crate) fn gram_of(
        columns: &[&[f64]],
        rows: &[u32],
        weights: Option<&[f64]>,
    ) -> Array2<f64> {
        let mut gram = Array2::zeros([columns.len(); 2]);
        let mut block = vec![Strip::ZERO; columns.len()];
        Picks::each(rows, columns.len(), |start, picks| {
            load(columns, picks, &mut block);
            let weights = picks.spread(weights.map_or(&[1.0; BLOCK_ROWS], |it| &it[start..]));
            kernels::add_lower_gram(&block, picks.cells(), &weights, &mut gram);
        });
        gram
    }

    /// Each with the number of its rows.
    fn blocks(&self) -> impl Iterator<Item = (&[Strip], usize)> {
        let lengths = (0..self.rows).step_by(BLOCK_ROWS).map(|it| BLOCK_ROWS.min(self.rows - it));
        self.strips.chunks(self.width.max(1)).zip(lengths)
    }

    /// The lower triangle of Xᵀ X.
    pub(crate) fn gram(&self) -> Array2<f64> {
        let (mut gram, ones) = (Array2::zeros([self.width; 2]), Strip::of(&[1.0; BLOCK_ROWS]));
        self.blocks()
            .for_each(|(block, rows)| kernels::add_lower_gram(block, rows, &ones, &mut gram));
        gram
    }

    /// Every column's product with the one at `place`.
    pub(crate) fn products_with(&self, place: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for (block, rows) in self.blocks() {
            kernels::add_transposed(block, rows, &block[place..=place], &mut [&mut sums]);
        }
        sums
    }

    /// Replaces the column at `place` by `values`, one for each row.
    pub(crate) fn set(&mut self, place: usize, values: &[f64]) {
        for (block, values) in self.strips.chunks_mut(self.width).zip(values.chunks(BLOCK_ROWS)) {
            block[place][..values.len()].copy_from_slice(values);
        }
    }

    /// With a coefficient for each of the columns at `places`.
    pub(crate) fn predict(&self, places: &[usize], coefficients: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.width];
        places.iter().zip(coefficients).for_each(|(&place, &value)| all[place] = value);
        let mut out = vec![0.0; self.rows];
        for ((block, _), out) in self.blocks().zip(out.chunks_mut(BLOCK_ROWS)) {
            kernels::add_combination(block, 0, &all, out);
        }
        out
    }

    /// Xθ in `rows` of whole columns.
    pub(crate) fn predict_from(columns: &[&[f64]], coefficients: &[f64], rows: &[u32]) -> Vec<f64> {
        let length = columns.first().map_or(0, |column| column.len());
        // Reading every row in order is faster than picking out a fair share of them.
        if 8 * rows.len() < length {
            let places: Vec<usize> = (0..columns.len()).collect();
            return Self::gather(columns, rows).predict(&places, coefficients);
        }
        let mut all = vec![0.0; length];
        for (index, out) in all.chunks_mut(8 * BLOCK_ROWS).enumerate() {
            kernels::add_combination(columns, index * 8 * BLOCK_ROWS, coefficients, out);
        }
        rows.iter().map(|&row| all[row as usize]).collect()
    }
}

fn load(columns: &[&[f64]], picks: &Picks, block: &mut [Strip]) {
    columns
        .iter()
        .zip(block)
        .for_each(|(column, out)| picks.standardise(column, AS_IT_IS, &mut **out));
}
