//! A sum of outer products of many vectors, taken a block at a time.

use ndarray::Array2;

use super::kernels::{self, BLOCK_ROWS, Strip};

pub(crate) struct OuterSum {
    sum: Array2<f64>,
    /// The vectors that are not in `sum` yet, and their weights.
    columns: Vec<Strip>,
    weights: Vec<f64>,
}

impl OuterSum {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            sum: Array2::zeros([size; 2]),
            columns: vec![Strip::ZERO; size],
            weights: Vec::new(),
        }
    }

    /// Adds weight · v vᵀ.
    pub(crate) fn add(&mut self, weight: f64, v: &[f64]) {
        let at = self.weights.len() % BLOCK_ROWS;
        self.columns.iter_mut().zip(v).for_each(|(column, &value)| column[at] = value);
        self.weights.push(weight);
        if self.weights.len() == BLOCK_ROWS {
            self.flush();
        }
    }

    /// The same for vectors that lie across `columns`.
    pub(crate) fn add_block(&mut self, weights: &[f64], columns: &[Strip]) {
        kernels::add_lower_gram(columns, weights.len(), &Strip::of(weights), &mut self.sum);
    }

    fn flush(&mut self) {
        let (columns, weights) =
            (std::mem::take(&mut self.columns), std::mem::take(&mut self.weights));
        self.add_block(&weights, &columns);
        self.columns = columns;
    }

    pub(crate) fn into_lower(mut self) -> Array2<f64> {
        self.flush();
        self.sum
    }
}
