//! Logistic regression on stored columns, and choosing its columns by BIC.

use std::ops::Range;

use ndarray::Array2;

use super::ridged::{Likelihood, RidgedFit};
use super::shape::CrossProducts;
use super::{Dense, Gram, Masses, Rows, dot, expit};
use crate::job::{Cancelled, Job};

/// Enough to keep a separated fit finite, and too little to move a likelihood.
const TRACE_OF_RIDGE: f64 = 1e-6;
/// Columns are chosen by score tests, which are looked at again once those chosen are fitted.
const MOST_ROUNDS: usize = 4;

/// Columns run over all rows, and the first is the intercept.
#[derive(Clone, Copy)]
pub(crate) struct Logistic<'a> {
    /// One or zero in each of `rows`.
    pub outcomes: &'a [f64],
    pub rows: &'a Rows,
    pub masses: &'a Masses,
}

impl Likelihood for Logistic<'_> {
    fn rows(&self) -> &Rows {
        self.rows
    }

    fn slope(&self, columns: &[&[f64]], linear: &[f64]) -> (Vec<f64>, Array2<f64>) {
        let (mut residuals, mut variances) =
            (vec![0.0; self.outcomes.len()], Vec::with_capacity(linear.len()));
        for (row, &linear) in self.rows.indices().zip(linear) {
            let (chance, mass) = (expit(linear), self.masses.mass(row));
            residuals[row] = mass * (self.outcomes[row] - chance);
            variances.push(mass * chance * (1.0 - chance));
        }
        let gradient = columns.iter().map(|column| dot(column, &residuals)).collect();
        (gradient, Dense::gram_of(columns, self.rows, Some(&variances)))
    }

    fn log_likelihood(&self, linear: &[f64]) -> f64 {
        let of_row = |(row, linear): (usize, &f64)| {
            let against = linear * (1.0 - 2.0 * self.outcomes[row]);
            -self.masses.mass(row) * (against.max(0.0) + (-against.abs()).exp().ln_1p())
        };
        self.rows.indices().zip(linear).map(of_row).sum()
    }
}

impl Logistic<'_> {
    /// The maximum of the likelihood with the `forced` columns and those blocks of `optional` ones that
    /// each add more than `price` to twice its logarithm for each of their columns. Also returns the
    /// places of those blocks, strongest first, and the number of coefficients.
    pub(crate) fn select(
        &self,
        forced: &[&[f64]],
        optional: &[Vec<&[f64]>],
        price: f64,
        job: &Job,
    ) -> Result<(RidgedFit, Vec<usize>, usize), Cancelled> {
        let (mut chosen, mut start): (Vec<usize>, _) = (Vec::new(), Vec::new());
        let mut round = 0;
        loop {
            let mut columns = [
                forced.to_vec(),
                chosen.iter().flat_map(|&block| optional[block].clone()).collect(),
            ]
            .concat();
            let fit = self.fit(&columns, |_| TRACE_OF_RIDGE, start, 1e-7);
            job.check()?;
            let (linear, fitted) =
                (Dense::predict_from(&columns, &fit.coefficients, self.rows), columns.len());
            let mut open: Vec<(usize, Range<usize>)> = Vec::new();
            for block in
                (0..optional.len()).filter(|block| round < MOST_ROUNDS && !chosen.contains(block))
            {
                open.push((block, columns.len()..columns.len() + optional[block].len()));
                columns.extend(&optional[block]);
            }
            let before = chosen.len();
            if !open.is_empty() {
                let (score, information) = self.slope(&columns, &linear);
                let mut sums = CrossProducts::of_score(&score, &Gram::Dense(information));
                sums.partial_out(0..fitted);
                loop {
                    let gain = |(block, own): &(usize, Range<usize>)| {
                        let (statistic, degrees) = sums.test(&Vec::from_iter(own.clone()));
                        (statistic - price * degrees, *block, own.clone())
                    };
                    let best = open
                        .iter()
                        .map(gain)
                        .filter(|it| it.0 > 0.0)
                        .max_by(|a, b| a.0.total_cmp(&b.0));
                    let Some((_, block, own)) = best else { break };
                    sums.partial_out(own);
                    chosen.push(block);
                }
            }
            job.check()?;
            if chosen.len() == before {
                let rank = Gram::Dense(Dense::gram_of(&columns[..fitted], self.rows, None))
                    .factor()
                    .rank();
                return Ok((fit, chosen, rank));
            }
            (start, round) = (fit.coefficients, round + 1);
        }
    }
}
