//! Weights that reproduce estimates which amount to no one set of weights by themselves.

use ndarray::Array2;

use crate::fit::Gram;
use crate::job::Halt;
use crate::notice::FitReason;
use crate::question::{Estimate, Frame, Score};

const MOST_ITERATIONS: usize = 50;
/// Of a standard error.
const TOLERANCE: f64 = 1e-10;

/// The weights nearest to `start`, in the chi-squared distance (Deville and Särndal, JASA 87, 1992),
/// under which the ordinary analysis of the rows that have the question's variables gives `wanted`.
/// There is one for each row of the frame.
pub(crate) fn reproducing(
    start: &[f64],
    wanted: &[Estimate],
    score: &Score,
    frame: &Frame,
) -> Result<Vec<f64>, Halt> {
    let (rows, masses) = (&score.seen, frame.masses());
    let mut weights: Vec<f64> = rows.indices().map(|row| start[row]).collect();
    let sizes: Vec<f64> = weights.iter().map(|weight| weight.abs()).collect();
    let pairs: Vec<_> = score
        .terms
        .iter()
        .filter_map(|term| Some((term, wanted.iter().find(|it| it.term_id == term.id)?)))
        .collect();
    for _ in 0..MOST_ITERATIONS {
        let solution = score.solve(masses, &[(rows, Some(&weights))])?;
        let gaps: Vec<f64> =
            pairs.iter().map(|(term, wanted)| wanted.estimate - solution.value(term)).collect();
        let is_met = |(gap, (_, wanted)): (&f64, &(_, &Estimate))| {
            gap.abs()
                <= TOLERANCE * wanted.se.max(1e-3 * wanted.estimate.abs()).max(1e-4 * TOLERANCE)
        };
        if gaps.iter().zip(&pairs).all(is_met) {
            let mut all = vec![0.0; start.len()];
            rows.indices().zip(weights).for_each(|(row, weight)| all[row] = weight);
            return Ok(all);
        }
        let pulls: Vec<Vec<f64>> =
            pairs.iter().map(|(term, _)| score.contributions(&solution, term, rows)).collect();
        let product = |(a, b): (usize, usize)| {
            rows.indices()
                .enumerate()
                .map(|(at, row)| masses.mass(row) * sizes[at] * pulls[a][at] * pulls[b][at])
                .sum()
        };
        let steps =
            Gram::Dense(Array2::from_shape_fn([pulls.len(); 2], product)).factor().solve(&gaps);
        for (pulls, step) in pulls.iter().zip(steps) {
            weights
                .iter_mut()
                .zip(pulls)
                .zip(&sizes)
                .for_each(|((weight, pull), size)| *weight += step * pull * size);
        }
    }
    Err(FitReason::NoReproducingWeights.into())
}
