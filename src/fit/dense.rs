//! Columns that are stored, for work that reads them many times and changes a few cells at a time.

use ndarray::Array2;

use super::kernels;
use super::kernels::BLOCK_ROWS;

/// Some rows of some columns, in cache-sized blocks that each hold column after column.
pub(crate) struct Dense {
    width: usize,
    blocks: Vec<Vec<f64>>,
}

impl Dense {
    pub(crate) fn gather(columns: &[&[f64]], rows: &[u32]) -> Self {
        let block = |rows: &[u32]| {
            let mut block = Vec::with_capacity(columns.len() * rows.len());
            for column in columns {
                block.extend(rows.iter().map(|&row| column[row as usize]));
            }
            block
        };
        Self { width: columns.len(), blocks: rows.chunks(BLOCK_ROWS).map(block).collect() }
    }

    /// The lower triangle of Xᵀ diag(weights) X over whole columns, a block at a time.
    pub(crate) fn gram_of(
        columns: &[&[f64]],
        rows: &[u32],
        weights: Option<&[f64]>,
    ) -> Array2<f64> {
        let mut gram = Array2::zeros([columns.len(); 2]);
        for (index, rows) in rows.chunks(BLOCK_ROWS).enumerate() {
            let weights = weights.map(|weights| &weights[index * BLOCK_ROWS..][..rows.len()]);
            Self::gather(columns, rows).add_gram(weights, &mut gram);
        }
        gram
    }

    /// The lower triangle of Xᵀ X.
    pub(crate) fn gram(&self) -> Array2<f64> {
        let mut gram = Array2::zeros([self.width; 2]);
        self.add_gram(None, &mut gram);
        gram
    }

    fn add_gram(&self, weights: Option<&[f64]>, gram: &mut Array2<f64>) {
        for block in &self.blocks {
            let rows = block.len() / self.width;
            let weights = weights.unwrap_or(&[1.0; BLOCK_ROWS]);
            kernels::add_lower_gram(block, &weights[..rows], &mut [0.0; BLOCK_ROWS][..rows], gram);
        }
    }

    /// Every column's product with the one at `place`.
    pub(crate) fn products_with(&self, place: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for block in &self.blocks {
            let rows = block.len() / self.width;
            kernels::add_transposed(block, &block[place * rows..][..rows], &mut sums);
        }
        sums
    }

    /// Replaces the column at `place` by `values`, one for each row.
    pub(crate) fn set(&mut self, place: usize, values: &[f64]) {
        for (block, values) in self.blocks.iter_mut().zip(values.chunks(BLOCK_ROWS)) {
            block[place * values.len()..][..values.len()].copy_from_slice(values);
        }
    }

    /// With a coefficient for each of the columns at `places`.
    pub(crate) fn predict(&self, places: &[usize], coefficients: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.width];
        places.iter().zip(coefficients).for_each(|(&place, &value)| all[place] = value);
        let mut out = vec![0.0; self.blocks.iter().map(Vec::len).sum::<usize>() / self.width];
        for (block, out) in self.blocks.iter().zip(out.chunks_mut(BLOCK_ROWS)) {
            kernels::add_combination(block, &all, out);
        }
        out
    }

    /// Xθ in `rows` of whole columns.
    pub(crate) fn predict_from(columns: &[&[f64]], coefficients: &[f64], rows: &[u32]) -> Vec<f64> {
        let length = columns.first().map_or(0, |column| column.len());
        // Reading every row in order is faster than picking out a fair share of them.
        if 4 * rows.len() < length {
            let places: Vec<usize> = (0..columns.len()).collect();
            return Self::gather(columns, rows).predict(&places, coefficients);
        }
        let mut all = vec![0.0; length];
        for (index, out) in all.chunks_mut(8 * BLOCK_ROWS).enumerate() {
            for (column, &coefficient) in columns.iter().zip(coefficients) {
                let part = &column[index * 8 * BLOCK_ROWS..][..out.len()];
                kernels::add_combination(part, &[coefficient], out);
            }
        }
        rows.iter().map(|&row| all[row as usize]).collect()
    }
}
