//! The regression of the outcome on the treatments alone, under the treatment weights. With one treatment
//! that is each arm's weighted mean, and with several it is a marginal structural model.

use itertools::Itertools;

use super::arms::Arms;
use super::assignment::Assignment;
use super::designs::Designs;
use super::glm::Cases;
use super::sums::{Quantity, Sums, gathered, scattered};
use crate::fit::{Design, Masses, add_scaled, dot};
use crate::notice::{FitReason, Reason, require};

/// With the leverages.
pub(super) fn solve(
    arms: &Arms,
    designs: &Designs,
    assignment: Option<&Assignment>,
    masses: &Masses,
    Sums { rows, weights, outcomes }: &Sums,
) -> Result<(Vec<Quantity>, Vec<f64>), Reason> {
    let (length, design) = (weights.len(), &designs.structural.design);
    let in_full = |value: &dyn Fn(usize) -> f64| scattered(length, rows, gathered(rows, value));
    let inverse = in_full(&|row| {
        assignment.map_or(1.0, |it| it.weights[row] * designs.stabilisers[arms.history_in(row)])
    });
    let (weight, outcome) =
        (&|row| inverse[row] * weights[row], &|row| inverse[row] * outcomes[row]);
    let fit = Cases { masses, rows, weight, outcome }.of_outcome(design, arms.is_event);
    let points = (0..arms.histories()).map(|history| point(arms, design, history)).collect_vec();
    let lost = fit.curvature.dropped().filter(|&column| points.iter().any(|it| it[column] != 0.0));
    let lost = lost.map(|column| design.label(column)).collect_vec();
    require!(lost.is_empty(), FitReason::NoInformation(lost));
    let means =
        points.iter().map(|it| fit.mean_and_slope(dot(it, &fit.coefficients))).collect_vec();
    let mean_in = |row: usize| means[arms.history_in(row)].0;

    let quantity = |shares: Vec<f64>| {
        let (mut value, mut gradient) = (0.0, vec![0.0; design.width()]);
        for ((share, point), (mean, slope)) in shares.iter().zip(&points).zip(&means) {
            value += share * mean;
            add_scaled(&mut gradient, share * slope, point);
        }
        let pulls = scattered(length, rows, fit.pulls(&gradient, rows));
        let by_outcome = in_full(&|row| inverse[row] * pulls[row]);
        let by_weight = in_full(&|row| -by_outcome[row] * mean_in(row));
        let by_logarithm =
            in_full(&|row| by_outcome[row] * outcomes[row] + by_weight[row] * weights[row]);
        let by_assignment =
            assignment.map_or_else(|| vec![0.0; length], |it| it.pull(arms, masses, &by_logarithm));
        Quantity { value, by_weight, by_outcome, by_assignment }
    };
    let mut leverages = vec![0.0; length];
    fit.set_leverages(rows, &mut leverages);
    leverages.iter_mut().zip(&inverse).for_each(|(own, by)| *own *= by);
    Ok((contrasts(arms).into_iter().map(quantity).collect(), leverages))
}

/// Of the histories' means: each arm, and then each visit's effect, averaged evenly over the other visits' treatments.
fn contrasts(arms: &Arms) -> Vec<Vec<f64>> {
    let all = 0..arms.histories();
    let only = |own: usize| all.clone().map(|history| f64::from(history == own)).collect_vec();
    if !arms.vary() {
        return all.clone().map(only).collect();
    }
    let share = 2.0 / all.len() as f64;
    let of_visit = |bit: usize| {
        all.clone().map(|history| if history >> bit & 1 == 1 { share } else { -share }).collect()
    };
    let visits = (0..arms.treatments.len()).rev().map(of_visit);
    [only(0), only(all.len() - 1)].into_iter().chain(visits).collect()
}

/// The design's row for a history.
fn point(arms: &Arms, design: &Design, history: usize) -> Vec<f64> {
    design.point(|name| {
        let mut rest = history;
        let codes = arms.treatments.iter().rev().map(|it| {
            let level = rest % it.levels.len();
            rest /= it.levels.len();
            (it.name == name).then(|| it.code_of(level) as f64)
        });
        codes.flatten().next().unwrap_or(0.0)
    })
}
