//! Levels in which the outcome never varies, as a rare one with no events.
//!
//! The coefficient of such a level runs to infinity, and its rows then bear on no other. So they are left out, which
//! gives every other term the limit that R's `glm` stops near.

use crate::fit::{Cholesky, DesignColumn, dot};

#[derive(Clone, Debug)]
pub(super) struct RareCell {
    pub dummy: DesignColumn,
    /// The outcome is at an end of its range in all of its rows that have the question's variables.
    pub is_constant: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Separation {
    pub cells: Vec<DesignColumn>,
    /// The ways in which the coefficients can move without moving any row that is left.
    pub free: Vec<Vec<f64>>,
}

impl Separation {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Zeroes the value of each of `rows` that is in such a level.
    pub(super) fn leave_out(&self, rows: &[u32], values: &mut [f64]) {
        for cell in &self.cells {
            let inside =
                rows.iter().zip(&mut *values).filter(|(row, _)| cell.in_row(**row as usize) > 0.0);
            inside.for_each(|(_, value)| *value = 0.0);
        }
    }

    /// Whether `curvature` is flat in no direction but those that it must be.
    pub(super) fn is_settled_by(&self, curvature: &Cholesky) -> bool {
        curvature.rank() + self.free.len() == curvature.size()
    }

    /// Whether the rows that are left say nothing of this contrast of the coefficients.
    pub(super) fn loses(&self, contrast: &[f64]) -> bool {
        let size =
            |free: &[f64]| free.iter().zip(contrast).map(|(a, b)| (a * b).abs()).sum::<f64>();
        self.free.iter().any(|free| dot(free, contrast).abs() > 1e-6 * size(free))
    }
}
