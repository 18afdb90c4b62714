//! Drawing one of several unordered levels by linear discriminant analysis (Brand 1999, as in mice's
//! `lda`). Its chances are those of a multinomial logistic model, and it needs only cross-products.

use ndarray::Array2;

use super::class_effects::class_effects;
use super::turn::Turn;
use crate::fit::random::{Stream, normalise};
use crate::fit::{Dense, Gram, dot};

/// One of `levels` for each gap.
pub(super) fn draw(turn: &Turn, levels: &[f64], stream: &mut Stream) -> Vec<f64> {
    let predictors = &turn.predictors;
    // The sums of the predictors in each class. The first is the intercept's, and so its size.
    let sums_in =
        |class: usize| Vec::from_iter(predictors.iter().map(|&column| turn.product(column, class)));
    let mut sums: Vec<Vec<f64>> =
        std::iter::once(0).chain(turn.model.own.iter().copied()).map(sums_in).collect();
    let means: Vec<f64> = sums[0].iter().map(|sum| sum / sums[0][0]).collect();
    if let Some((first, others)) = sums.split_first_mut() {
        others.iter().for_each(|other| {
            first.iter_mut().zip(other).for_each(|(first, other)| *first -= other)
        });
    }
    let freedom = (turn.rows.len() as f64 - levels.len() as f64).max(1.0);
    let within = Array2::from_shape_fn([predictors.len(); 2], |(i, j)| {
        if i < j || j == 0 {
            return 0.0;
        }
        let between: f64 = sums.iter().map(|sums| sums[i] * sums[j] / sums[0].max(0.5)).sum();
        let penalty = if i == j { turn.penalty(predictors[i]) } else { 0.0 };
        (turn.product(predictors[i], predictors[j]) - between + penalty) / freedom
    });
    let root = Gram::Dense(within).factor();
    let normals: Vec<Vec<f64>> = sums.iter().map(|_| stream.normals(predictors.len())).collect();
    let coefficients = |(sums, normals): (&Vec<f64>, Vec<f64>)| {
        let size = sums[0].max(0.5);
        let mut centre: Vec<f64> =
            sums.iter().zip(&means).map(|(sum, mean)| sum / size - mean).collect();
        root.solve_lower(&mut centre);
        for (column, (centre, normal)) in centre.iter_mut().zip(normals).enumerate() {
            *centre += f64::from(root.is_kept(column)) * normal / size.sqrt();
        }
        let distance = dot(&centre, &centre);
        let mut coefficients = centre;
        root.solve_upper(&mut coefficients);
        coefficients[0] = stream.log_gamma(size) - distance / 2.0 - dot(&coefficients, &means);
        coefficients
    };
    let coefficients: Vec<Vec<f64>> = sums.iter().zip(normals).map(coefficients).collect();
    let mut log_odds =
        Vec::from_iter(coefficients.iter().map(|it| turn.missing.predict(predictors, it)));
    let plan = turn.workspace.plan;
    if let Some(units) = &plan.units {
        let effects =
            class_effects(units, levels.len(), fitted(turn, levels, &coefficients), stream);
        for (class, log_odds) in log_odds.iter_mut().enumerate() {
            let own = Vec::from_iter(effects.iter().map(|cluster| cluster[class]));
            plan.add_effects(&own, &turn.model.missing, log_odds);
        }
    }
    let mut chances = Vec::new();
    let draw = |(gap, row): (usize, usize)| {
        chances.clear();
        chances.extend(log_odds.iter().map(|class| class[gap]));
        normalise(&mut chances);
        turn.pick(row, levels, &mut chances)
    };
    turn.model.missing.indices().enumerate().map(draw).collect()
}

/// Each row that the model was fitted on, with its class and its chances of each.
fn fitted(
    turn: &Turn,
    levels: &[f64],
    coefficients: &[Vec<f64>],
) -> impl Iterator<Item = (usize, usize, Vec<f64>)> {
    let columns = turn.workspace.slices(turn.predictors.iter().copied());
    let log_odds =
        Vec::from_iter(coefficients.iter().map(|it| Dense::predict_from(&columns, it, turn.rows)));
    turn.rows.indices().enumerate().map(move |(place, row)| {
        let mut chances = Vec::from_iter(log_odds.iter().map(|class| class[place]));
        normalise(&mut chances);
        let cell = turn.workspace.cells[turn.model.input][row];
        (row, levels.partition_point(|&level| level < cell), chances)
    })
}
