//! The variance of a regression coefficient when a few rows carry much of the fit.
//!
//! A regression's outcome models hold products and squares, and its weights are largest where
//! rows are scarce. Both bend a fit towards the rows that matter most, whose residuals then say
//! too little. So each row's influence is found again as if its fits had been made without it.
//! With nothing missing there is no such model or weight, and the errors stay HC0.

use crate::fit::{Rows, Seed, Tape, left_out_factor};
use crate::job::Cancelled;
use crate::question::{Frame, Score, Solution};

/// Up to this relative change a standard error stays the plain sandwich, which other software
/// reproduces. At twice this the change is taken in full.
const IMMATERIAL: f64 = 0.05;

pub(super) struct Leverage {
    /// For each row of the frame, how much its weight adds to the effect of leaving it out.
    factors: Vec<f64>,
}

impl Leverage {
    /// `weights` are those with which `solution` was found, on sets of rows that do not overlap.
    pub fn new(
        score: &Score,
        solution: &Solution,
        weights: &[(Rows, Vec<f64>)],
        frame: &Frame,
    ) -> Self {
        let (masses, mut factors) = (frame.masses(), vec![1.0; frame.all().len()]);
        for (rows, weights) in weights {
            let leverages = score.leverages(solution, rows);
            for ((row, weight), leverage) in rows.indices().zip(weights).zip(leverages) {
                let unweighted = leverage * masses.of_one_person(row);
                factors[row] = left_out_factor(weight * unweighted) / left_out_factor(unweighted);
            }
        }
        Self { factors }
    }

    pub fn variance(&self, tape: &Tape, seeds: &[Seed]) -> Result<f64, Cancelled> {
        let [influence, mut left_out] = tape.influence_and_left_out(seeds)?;
        left_out.iter_mut().zip(&self.factors).for_each(|(value, factor)| *value *= factor);
        let [plain, corrected] = [influence, left_out].map(|it| tape.masses().variance(&it).sqrt());
        let excess = corrected - plain;
        Ok((plain + excess.min(2.0 * (excess - IMMATERIAL * plain)).max(0.0)).powi(2))
    }
}
