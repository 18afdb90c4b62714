//! One regression inside the estimator: the root of Σ x (weighted outcome − weight · μ(x·β)) = 0.

use std::sync::Arc;

use super::sums::gathered;
use crate::fit::thresholds::MOST_LEFT_OUT;
use crate::fit::{Cholesky, Design, Loss, Masses, Rows, Side, Tape, expit};
use crate::job::Job;

/// Both functions take a row of the frame, and may be negative.
#[derive(Clone, Copy)]
pub(super) struct Cases<'a> {
    pub masses: &'a Masses,
    pub rows: &'a Rows,
    pub weight: &'a dyn Fn(usize) -> f64,
    pub outcome: &'a dyn Fn(usize) -> f64,
}

/// A column that earlier ones explain gets no coefficient.
#[derive(Debug)]
pub(super) struct Glm {
    pub design: Arc<Design>,
    pub coefficients: Vec<f64>,
    pub curvature: Cholesky,
    is_logistic: bool,
}

impl Cases<'_> {
    pub(super) fn linear(self, design: &Arc<Design>) -> Glm {
        let Self { masses, rows, weight, outcome } = self;
        let curvature = design.gram(masses, rows, Some(&gathered(rows, weight))).factor();
        let totals = design.transposed(masses, rows, Some(&gathered(rows, outcome)));
        let coefficients = curvature.solve(&totals);
        Glm { design: design.clone(), coefficients, curvature, is_logistic: false }
    }

    /// Nothing if there is no root. Separation is no obstacle: some chances are then all but 0 or 1.
    pub(super) fn logistic(self, design: &Arc<Design>, is_penalised: bool) -> Option<Glm> {
        let Self { masses, rows, weight, outcome } = self;
        let mut tape = Tape::new(0, masses, &Job::default());
        let mut side = |part: &dyn Fn(usize) -> f64| {
            let rows = rows.filter(|row| part(row) != 0.0);
            let weight = tape.data(&rows, gathered(&rows, part));
            (tape.total(weight) > 0.0).then_some(Side { rows, weight: Some(weight) })
        };
        let [without, with] = [side(&|row| weight(row) - outcome(row))?, side(outcome)?];
        let fit =
            tape.fit_odds(design.clone(), Loss::Logistic, is_penalised, [&without, &with], None);
        let (_, fit) = fit.ok()??;
        let (coefficients, curvature) = (fit.coefficients.clone(), fit.curvature.clone());
        Some(Glm { design: design.clone(), coefficients, curvature, is_logistic: true })
    }

    /// Logistic for an event. A table needs no link, and weighted outcomes that no chance between 0 and 1
    /// can match get none.
    pub(super) fn of_outcome(self, design: &Arc<Design>, is_event: bool) -> Glm {
        let has_link = is_event && matches!(**design, Design::Columns(_));
        let logistic = has_link.then(|| self.logistic(design, false)).flatten();
        logistic.unwrap_or_else(|| self.linear(design))
    }
}

impl Glm {
    /// μ and its derivative.
    pub(super) fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        if !self.is_logistic {
            return (linear, 1.0);
        }
        let chance = expit(linear);
        (chance, chance * (1.0 - chance))
    }

    /// For each of `rows`, what a unit of its residual adds to a quantity with this `gradient` in β.
    pub(super) fn pulls(&self, gradient: &[f64], rows: &Rows) -> Vec<f64> {
        self.design.predict(&self.curvature.solve(gradient), rows)
    }

    /// Sets the leverage of one unit of weight in each of `rows`, unless the frame is too large to need it.
    pub(super) fn set_leverages(&self, rows: &Rows, all: &mut [f64]) {
        if all.len() > MOST_LEFT_OUT {
            return;
        }
        let spreads = self.design.map(rows, |block, out| block.quadratics(&self.curvature, out));
        let linear = self.design.predict(&self.coefficients, rows);
        for ((row, spread), linear) in rows.indices().zip(spreads).zip(linear) {
            all[row] = spread * self.mean_and_slope(linear).1;
        }
    }
}
