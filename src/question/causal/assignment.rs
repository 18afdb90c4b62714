//! The treatment models: each row's chance of each treatment, given what came before it.
//!
//! With more than two levels, each is fitted against the commonest by a logistic regression of its own. That
//! estimates the multinomial model's coefficients, and needs no solver of its own.

use itertools::Itertools;

use super::arms::{Arms, Treatment};
use super::designs::{Chosen, Designs};
use super::glm::{Cases, Glm};
use super::sums::{gathered, scattered};
use crate::fit::thresholds::NO_CHANCE;
use crate::fit::{Form, Masses, Rows};
use crate::notice::{EffectReason, Reason};

/// The vectors have a place for each row of the frame, and are zero outside `rows`.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub rows: Rows,
    visits: Vec<Visit>,
    /// One over the chance of a row's own treatments.
    pub weights: Vec<f64>,
}

#[derive(Debug)]
struct Visit {
    reference: usize,
    /// For each other level.
    fits: Vec<(usize, Glm)>,
    /// For each level.
    chances: Vec<Vec<f64>>,
    /// The rows whose weights were negative, and were fitted as if they were positive.
    flipped: Rows,
}

impl Assignment {
    pub(super) fn fit(
        arms: &Arms,
        designs: &Designs,
        masses: &Masses,
        rows: &Rows,
        weights: &[f64],
    ) -> Result<Self, Reason> {
        let negative = rows.filter(|row| weights[row] < 0.0);
        let visit = |(treatment, chosen): (&Treatment, &Chosen)| {
            let fit = |weight: &dyn Fn(usize) -> f64| {
                Visit::fit(treatment, chosen, (masses, rows, weights.len()), weight)
            };
            let is_possible = |visit: &Visit| {
                rows.indices().all(|row| visit.chances[treatment.level_in(row)][row] > NO_CHANCE)
            };
            // Negative weights can leave no root, or one under which what happened could not.
            let signed =
                fit(&|row| weights[row]).filter(|it| negative.is_empty() || is_possible(it));
            let found = signed.or_else(|| {
                let flipped = Some(negative.clone()).filter(|rows| !rows.is_empty())?;
                Some(Visit { flipped, ..fit(&|row| weights[row].abs())? })
            });
            found.ok_or_else(|| EffectReason::NotConverged(treatment.name.clone()))
        };
        let visits = arms.treatments.iter().zip(&designs.treatments).map(visit).try_collect()?;
        let mut own = Self { rows: rows.clone(), visits, weights: Vec::new() };
        let inverse = |row| own.chance_so_far(arms, arms.treatments.len(), row).recip();
        own.weights = scattered(weights.len(), rows, gathered(rows, inverse));
        Ok(own)
    }

    /// Of a level of the treatment at this `time`.
    pub(crate) fn chances(&self, time: usize, level: usize) -> &[f64] {
        &self.visits[time].chances[level]
    }

    /// Of a row's own treatments at so many first `visits`.
    pub(crate) fn chance_so_far(&self, arms: &Arms, visits: usize, row: usize) -> f64 {
        let both = arms.treatments.iter().zip(&self.visits).take(visits);
        both.map(|(treatment, visit)| visit.chances[treatment.level_in(row)][row]).product()
    }

    /// From an estimate's derivative in the logarithm of each of `weights`, to that in each row's part in
    /// these models.
    pub(super) fn pull(&self, arms: &Arms, masses: &Masses, by_logarithm: &[f64]) -> Vec<f64> {
        let (rows, mut pulls) = (&self.rows, vec![0.0; self.weights.len()]);
        for (treatment, Visit { reference, fits, chances, flipped }) in
            arms.treatments.iter().zip(&self.visits)
        {
            for (level, fit) in fits {
                let has = |row: usize| f64::from(treatment.level_in(row) == *level);
                let (own, other) = (&chances[*level], &chances[*reference]);
                let slopes = gathered(rows, |row| by_logarithm[row] * (own[row] - has(row)));
                let gradient = fit.design.transposed(masses, rows, Some(&slopes));
                for (row, pull) in rows.indices().zip(fit.pulls(&gradient, rows)) {
                    if [*level, *reference].contains(&treatment.level_in(row)) {
                        let sign =
                            if flipped.binary_search(&(row as u32)).is_ok() { -1.0 } else { 1.0 };
                        pulls[row] += sign * pull * (has(row) - own[row] / (own[row] + other[row]));
                    }
                }
            }
        }
        pulls
    }
}

impl Visit {
    fn fit(
        treatment: &Treatment,
        Chosen { design, model }: &Chosen,
        (masses, rows, length): (&Masses, &Rows, usize),
        weight: &dyn Fn(usize) -> f64,
    ) -> Option<Self> {
        let levels = 0..treatment.levels.len();
        let sizes = levels.clone().map(|level| masses.count_of(&treatment.receiving(level, rows)));
        let reference = sizes.position_max_by(f64::total_cmp)?;
        let against_reference = |level: usize| {
            let rows = &rows.filter(|row| [level, reference].contains(&treatment.level_in(row)));
            let outcome = &|row| weight(row) * f64::from(treatment.level_in(row) == level);
            let cases = Cases { masses, rows, weight, outcome };
            Some((level, cases.logistic(design, model.basis == Form::Penalised)?))
        };
        let others = levels.clone().filter(|&level| level != reference);
        let fits: Vec<(usize, Glm)> = others.map(against_reference).collect::<Option<_>>()?;

        let mut chances = vec![vec![0.0; length]; levels.len()];
        for (level, fit) in &fits {
            chances[*level] = scattered(length, rows, design.predict(&fit.coefficients, rows));
        }
        for row in rows.indices() {
            let highest = chances.iter().map(|log_odds| log_odds[row]).fold(0.0, f64::max);
            chances.iter_mut().for_each(|own| own[row] = (own[row] - highest).exp());
            let total: f64 = chances.iter().map(|own| own[row]).sum();
            chances.iter_mut().for_each(|own| own[row] /= total);
        }
        Some(Self { reference, fits, chances, flipped: Rows::default() })
    }
}
