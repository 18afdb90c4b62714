//! What a fitted route reports of its weights and models.

use super::{Fitted, Outcomes};
use crate::estimate::diagnostics::{Diagnostics, summarise};
use crate::estimate::weighing::Weighing;
use crate::fit::Input;
use crate::fit::thresholds::FEW_EFFECTIVE_ROWS;
use crate::notice::{FitNotice, Notice};

impl Fitted<'_> {
    /// Covers the outcome models of the methods asked for so far.
    pub(crate) fn finish(mut self) -> (Diagnostics, Vec<Notice>) {
        let (frame, rows) = (self.context.frame, self.weighted.rows.clone());
        let weighing = Weighing::new(frame, &rows, &self.weights());
        let Weighing { complete_rows, largest_weight, effective_rows } = weighing;
        if weighing.is_dominated(frame) {
            self.notes.warn(FitNotice::LargeWeight(largest_weight));
        }
        if effective_rows < FEW_EFFECTIVE_ROWS && frame.people() >= 2.0 {
            self.notes.warn(FitNotice::FewRows { effective: effective_rows });
        }
        let effect = self.effect_checks();
        let mut models = Vec::new();
        for model in &self.models {
            models.push(summarise(model, &self.tape, self.context, &mut self.notes));
        }
        models.append(&mut self.notes.models);
        let is_needed = |input: &&Input| {
            input.column.missing() > 0 && !rows.indices().any(|row| input.column.is_missing(row))
        };
        let diagnostics = Diagnostics {
            needs: frame.inputs().filter(is_needed).map(|input| input.name().to_owned()).collect(),
            complete_rows,
            largest_weight,
            effective_rows,
            guarantee: self.guarantee,
            models,
            hazards: match &self.outcomes {
                Outcomes::Dropout(sequence) => sequence.hazards(self.context),
                _ => Vec::new(),
            },
            imputation: None,
            pattern_weighting: None,
            multiply_robust: self.notes.multiply_robust,
            effect,
        };
        (diagnostics, self.notes.warnings)
    }
}
