//! Each arm's mean as the average, over everybody, of what its outcome model predicts. With treatment
//! weights, the arm's own residuals are added:
//!
//! b = μ + 1(in the arm) (y − μ) / e,
//!
//! whose average is right if either μ or the chance e is.

use std::sync::Arc;

use itertools::Itertools;

use super::arms::Arms;
use super::assignment::Assignment;
use super::designs::Designs;
use super::glm::{Cases, Glm};
use super::sums::{Quantity, Sums, gathered, scattered};
use crate::fit::{Design, Masses, Rows};
use crate::notice::Reason;

/// One arm's outcome model. Arms that share coefficients share a fit.
struct ArmModel {
    fit: Arc<Glm>,
    fitted_on: Rows,
    /// The fit's columns, with everybody put in this arm.
    design: Arc<Design>,
}

/// With the leverages.
pub(super) fn solve(
    arms: &Arms,
    designs: &Designs,
    assignment: Option<&Assignment>,
    masses: &Masses,
    sums: &Sums,
) -> Result<(Vec<Quantity>, Vec<f64>), Reason> {
    let (Sums { rows, weights, outcomes }, length) = (sums, sums.weights.len());
    let in_full = |value: &dyn Fn(usize) -> f64| scattered(length, rows, gathered(rows, value));
    let total =
        |values: &[f64]| rows.indices().map(|row| masses.mass(row) * values[row]).sum::<f64>();
    let (models, everybody) = (fit(arms, designs, masses, sums), total(weights));
    let predict = |ArmModel { fit, design, .. }: &ArmModel| {
        let linear = design.predict(&fit.coefficients, rows).into_iter();
        let (means, slopes) = linear.map(|it| fit.mean_and_slope(it)).unzip();
        [means, slopes].map(|it| scattered(length, rows, it))
    };
    let predictions = models.iter().map(predict).collect_vec();
    let arm_of = |row: usize| arms.treatments[0].level_in(row);

    let quantity = |(arm, ArmModel { fit, fitted_on, design }): (usize, &ArmModel)| {
        let [means, slopes] = &predictions[arm];
        let inverse = in_full(&|row| {
            assignment.filter(|_| arm_of(row) == arm).map_or(0.0, |it| it.weights[row])
        });
        let residuals = in_full(&|row| inverse[row] * (outcomes[row] - weights[row] * means[row]));
        let value = total(&in_full(&|row| weights[row] * means[row] + residuals[row])) / everybody;
        let reads = gathered(rows, |row| weights[row] * (1.0 - inverse[row]) * slopes[row]);
        let gradient = design.transposed(masses, rows, Some(&reads));
        let pulls = scattered(length, fitted_on, fit.pulls(&gradient, fitted_on));
        let by_weight = |row: usize| {
            (1.0 - inverse[row]) * means[row]
                - value
                - pulls[row] * predictions[arm_of(row)][0][row]
        };
        let by_logarithm = in_full(&|row| residuals[row] / everybody);
        Quantity {
            value,
            by_weight: in_full(&|row| by_weight(row) / everybody),
            by_outcome: in_full(&|row| (inverse[row] + pulls[row]) / everybody),
            by_assignment: assignment
                .map_or_else(|| vec![0.0; length], |it| it.pull(arms, masses, &by_logarithm)),
        }
    };
    let mut leverages = vec![0.0; length];
    let distinct = models.iter().dedup_by(|a, b| Arc::ptr_eq(&a.fit, &b.fit));
    distinct.for_each(|it| it.fit.set_leverages(&it.fitted_on, &mut leverages));
    Ok((models.iter().enumerate().map(quantity).collect(), leverages))
}

fn fit(arms: &Arms, designs: &Designs, masses: &Masses, sums: &Sums) -> Vec<ArmModel> {
    let (weight, outcome) = (&|row| sums.weights[row], &|row| sums.outcomes[row]);
    let fit_on = |rows: &Rows, design: &Arc<Design>| {
        Arc::new(Cases { masses, rows, weight, outcome }.of_outcome(design, arms.is_event))
    };
    let separately = |design: &Arc<Design>| {
        let own = arms.members.iter().map(|arm| arm.among(&sums.rows));
        own.map(|rows| ArmModel {
            fit: fit_on(&rows, design),
            fitted_on: rows,
            design: design.clone(),
        })
        .collect_vec()
    };
    if let Some(table) = &designs.table {
        let (models, cells) =
            (separately(&table.design), table.design.transposed(masses, &sums.rows, None));
        if models.iter().all(|it| it.fit.curvature.dropped().all(|cell| cells[cell] == 0.0)) {
            return models;
        }
    }
    if designs.shared.is_empty() {
        return separately(&designs.columns.design);
    }
    let pooled = |arm| Arc::new(Design::Columns(designs.pooled(arms, arm)));
    let fit = fit_on(&sums.rows, &pooled(None));
    let of_arm = |arm| ArmModel {
        fit: fit.clone(),
        fitted_on: sums.rows.clone(),
        design: pooled(Some(arm)),
    };
    (0..arms.members.len()).map(of_arm).collect()
}
