//! The estimator of a causal effect from weighted rows in which nothing is missing.
//!
//! Its equations are those of the treatment models, of the outcome models and of the arms' means. Each is
//! linear in a row's weight and in its weighted outcome, so any method for missing values can supply those
//! two, and the stacked sandwich needs only the derivatives in them.

mod arms;
mod assignment;
mod designs;
mod glm;
mod standardising;
mod structural;
mod sums;

use std::sync::{Arc, OnceLock};

pub(crate) use self::arms::{Arms, Treatment};
pub(crate) use self::assignment::Assignment;
use self::designs::Designs;
pub(crate) use self::designs::{EffectModel, EffectModels};
pub(super) use self::sums::{Quantity, Sums};
use crate::fit::{DesignColumn, Masses, Rows};
use crate::notice::Reason;

/// How confounding is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Approach {
    /// By one over the chance of the treatments received, normalised in each arm.
    Weighting,
    /// By averaging the outcome models' predictions.
    Standardising,
    /// By those predictions, and their residuals under those weights.
    Augmented,
    /// The rows' weights have removed it already.
    Unadjusted,
}

/// An effect bound to a frame. Clones share what has been chosen and fitted.
#[derive(Clone, Debug)]
pub(crate) struct Causal {
    pub arms: Arc<Arms>,
    pub(super) approach: Approach,
    /// The treatment models are fitted on all rows, whatever weights the other equations get.
    pub(super) assigns_on_all_rows: bool,
    designs: Arc<OnceLock<Result<Arc<Designs>, Reason>>>,
    unweighted: Arc<OnceLock<Result<Arc<Assignment>, Reason>>>,
}

/// The solution: each arm's mean, and then any effect of each visit.
#[derive(Debug)]
pub(super) struct Solved {
    pub quantities: Vec<Quantity>,
    /// For each row of the frame, the leverage of one unit of weight on the model of its outcome.
    pub leverages: Vec<f64>,
}

impl Causal {
    /// Fits nothing yet.
    pub(super) fn new(arms: Arms) -> Self {
        let (designs, unweighted) = (Arc::default(), Arc::default());
        let (arms, approach) = (Arc::new(arms), Approach::Augmented);
        Self { arms, approach, assigns_on_all_rows: false, designs, unweighted }
    }

    fn designs(&self) -> Result<Arc<Designs>, Reason> {
        once(&self.designs, || Designs::choose(&self.arms).map(Arc::new))
    }

    pub(crate) fn models(&self) -> Result<EffectModels, Reason> {
        Ok(self.designs()?.described(&self.arms))
    }

    /// The columns that the outcome's mean is modelled on, each arm's side by side.
    pub(super) fn outcome_columns(&self) -> Result<Vec<DesignColumn>, Reason> {
        Ok(self.designs()?.outcome_columns(&self.arms))
    }

    /// The treatment models, fitted to the rows that have the treatments and the confounders.
    pub(crate) fn assignment(&self) -> Result<Arc<Assignment>, Reason> {
        once(&self.unweighted, || {
            let (arms, frame) = (&self.arms, &self.arms.frame);
            let ones = vec![1.0; frame.all().len()];
            Assignment::fit(arms, &*self.designs()?, frame.masses(), &arms.known, &ones)
                .map(Arc::new)
        })
    }

    /// The same where values of those are missing, and `rows` stand for everybody. There is one of
    /// `weights` for each row of the frame.
    pub(crate) fn assignment_under(
        &self,
        rows: &Rows,
        weights: &[f64],
    ) -> Result<Arc<Assignment>, Reason> {
        if self.arms.are_fully_observed() {
            return self.assignment();
        }
        let (masses, rows) = (self.arms.frame.masses(), self.arms.gate.among(rows));
        Assignment::fit(&self.arms, &*self.designs()?, masses, &rows, weights).map(Arc::new)
    }

    /// `weights` has a place for each row of the frame, and makes the complete `rows` stand for everybody.
    pub(super) fn multiply_by_treatment_weights(
        &self,
        rows: &Rows,
        weights: &mut [f64],
    ) -> Result<(), Reason> {
        let (designs, assignment) = (self.designs()?, self.assignment_under(rows, weights)?);
        for row in self.arms.complete.indices() {
            weights[row] *=
                assignment.weights[row] * designs.stabilisers[self.arms.history_in(row)];
        }
        Ok(())
    }

    pub(super) fn solve(&self, masses: &Masses, sums: &Sums) -> Result<Solved, Reason> {
        let (arms, designs) = (&*self.arms, self.designs()?);
        let approach = match self.approach {
            Approach::Standardising | Approach::Augmented if arms.vary() => Approach::Weighting,
            asked => asked,
        };
        let is_plain = || {
            sums.rows.len() == arms.known.len()
                && sums.rows.indices().all(|row| sums.weights[row] == 1.0)
        };
        let assignment = match approach {
            Approach::Standardising | Approach::Unadjusted => None,
            _ if self.assigns_on_all_rows || is_plain() => Some(self.assignment()?),
            _ => {
                Some(Arc::new(Assignment::fit(arms, &designs, masses, &sums.rows, &sums.weights)?))
            }
        };
        let solve = match approach {
            Approach::Weighting | Approach::Unadjusted => structural::solve,
            Approach::Standardising | Approach::Augmented => standardising::solve,
        };
        let (quantities, leverages) = solve(arms, &designs, assignment.as_deref(), masses, sums)?;
        Ok(Solved { quantities, leverages })
    }
}

/// Computes outside the lock, since a thread that waits for parallel work may take up a task that asks again.
fn once<T: Clone>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> T {
    let found = cell.get().cloned().unwrap_or_else(compute);
    cell.get_or_init(|| found).clone()
}
