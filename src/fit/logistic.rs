//! Logistic regression on stored columns, with a ridge, and choosing its columns by BIC.

use std::ops::Range;

use ndarray::Array2;

use super::shape::CrossProducts;
use super::{Ascent, Cholesky, Concave, Dense, Gram, Masses, NewtonStep, Rows, dot, expit};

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

pub(crate) struct LogisticFit {
    pub coefficients: Vec<f64>,
    pub curvature: Cholesky,
    pub log_likelihood: f64,
}

struct Ridged<'a, Ridge> {
    model: &'a Logistic<'a>,
    columns: &'a [&'a [f64]],
    ridge: Ridge,
    tolerance: f64,
}

struct Height {
    log_odds: Vec<f64>,
    log_likelihood: f64,
    penalised: f64,
}

impl<Ridge: Fn(usize) -> f64> Concave for Ridged<'_, Ridge> {
    type Point = Height;
    const MOST_STEPS: usize = 40;

    fn at(&self, coefficients: &[f64]) -> Height {
        let log_odds = Dense::predict_from(self.columns, coefficients, self.model.rows);
        let log_likelihood = self.model.log_likelihood(&log_odds);
        let penalties =
            coefficients.iter().zip(0..).map(|(it, at)| (self.ridge)(at) * it * it / 2.0);
        Height { log_odds, log_likelihood, penalised: log_likelihood - penalties.sum::<f64>() }
    }

    fn step(&self, coefficients: &[f64], here: &Height) -> NewtonStep {
        let (mut gradient, mut information) = self.model.slope(self.columns, &here.log_odds);
        for (place, value) in coefficients.iter().enumerate() {
            information[[place, place]] += (self.ridge)(place);
            gradient[place] -= (self.ridge)(place) * value;
        }
        NewtonStep::new(&gradient, Gram::Dense(information).factor())
    }

    fn is_uphill(&self, here: &Height, there: &Height, _: &NewtonStep) -> bool {
        there.penalised >= here.penalised
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < self.tolerance
    }
}

impl Logistic<'_> {
    /// The score and the information for `columns`, where the log odds in `rows` are `linear`.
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

    /// By Newton's method from `start`, until a step promises less than `tolerance` in deviance. Each
    /// coefficient has a normal prior around zero with the precision that `ridge` gives for its place.
    pub(crate) fn fit(
        &self,
        columns: &[&[f64]],
        ridge: impl Fn(usize) -> f64,
        mut start: Vec<f64>,
        tolerance: f64,
    ) -> LogisticFit {
        start.resize(columns.len(), 0.0);
        let mut ridged = Ridged { model: self, columns, ridge, tolerance };
        let here = ridged.at(&start);
        let top = Ascent::new(&mut ridged, start, here);
        let (coefficients, point) =
            top.damped_step(&ridged).unwrap_or((top.coefficients, top.point));
        LogisticFit {
            coefficients,
            curvature: top.step.curvature,
            log_likelihood: point.log_likelihood,
        }
    }

    /// The maximum of the likelihood with the `forced` columns and those blocks of `optional` ones that
    /// each add more than `price` to twice its logarithm for each of their columns. Also returns the
    /// places of those blocks, strongest first, and the number of coefficients.
    pub(crate) fn select(
        &self,
        forced: &[&[f64]],
        optional: &[Vec<&[f64]>],
        price: f64,
    ) -> (LogisticFit, Vec<usize>, usize) {
        let (mut chosen, mut start): (Vec<usize>, _) = (Vec::new(), Vec::new());
        let mut round = 0;
        loop {
            let mut columns = [
                forced.to_vec(),
                chosen.iter().flat_map(|&block| optional[block].clone()).collect(),
            ]
            .concat();
            let fit = self.fit(&columns, |_| TRACE_OF_RIDGE, start, 1e-7);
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
            if chosen.len() == before {
                let rank = Gram::Dense(Dense::gram_of(&columns[..fitted], self.rows, None))
                    .factor()
                    .rank();
                return (fit, chosen, rank);
            }
            (start, round) = (fit.coefficients, round + 1);
        }
    }
}
