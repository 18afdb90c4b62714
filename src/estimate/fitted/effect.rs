//! What a causal effect asks of a fitted route.

use super::{Fitted, Outcomes};
use crate::estimate::average::Averager;
use crate::estimate::diagnostics::ModelRole;
use crate::estimate::effect_checks::EffectChecks;
use crate::estimate::overlap;
use crate::fit::Form;
use crate::fit::thresholds::ROWS_PER_LEVEL;
use crate::job::Halt;
use crate::notice::{EffectReason, FitReason};
use crate::question::{Causal, Method, Score};

/// Products of an outcome model's columns with the variables only add precision, and past so many of them, or
/// of rows, they cost too much time.
const MOST_PRODUCTS: usize = 100;
const MOST_ROWS: usize = 20_000;

impl Fitted<'_> {
    /// With the treatments and confounders in every row, the outcome alone is predicted, on columns that hold
    /// the effect's own, and the estimate is doubly robust for what is missing. Otherwise the score is
    /// predicted, and since that divides by the chance of treatment, only a table can be right for it.
    pub(super) fn averager_of_effect(
        &mut self,
        method: Method,
        causal: &Causal,
    ) -> Result<(Box<dyn Averager>, bool), Halt> {
        let imputes = self.best_method() == Method::Dr && causal.arms.are_fully_observed();
        let score = match self.predicted.take() {
            Some(score) => score,
            None => self.score_to_predict(imputes)?,
        };
        let averager = self.modelled(method, imputes, &score);
        self.predicted = Some(score);
        let mut models = self.notes.models.iter().filter(|it| it.role == ModelRole::Outcome);
        if !imputes && models.any(|it| !matches!(it.basis, Form::Saturated | Form::Intercept)) {
            self.notes.lacks_products = true;
            if method == Method::Regression {
                let mut names = self.score.variables.clone();
                names.retain(|name| self.context.frame.has_gaps(name));
                return Err(FitReason::from(EffectReason::NeedsTables(names)).into());
            }
        }
        Ok((averager?, imputes))
    }

    /// The score's own columns are the arms. The confounders join them where the rows allow their products.
    fn score_to_predict(&mut self, imputes: bool) -> Result<Score, Halt> {
        let (frame, regression) = (self.context.frame, self.score.as_regression()?);
        let columns: usize = frame.inputs().map(|input| input.linear_columns().len()).sum();
        let products = regression.predictors.len() * (1 + columns);
        let has_room = products <= MOST_PRODUCTS
            && frame.all().len() <= MOST_ROWS
            && frame.masses().count_of(&self.weighted.rows) >= ROWS_PER_LEVEL * products as f64;
        let is_served = imputes
            || has_room && self.best_method() == Method::Dr && self.has_products(&regression)?;
        Ok(if is_served { regression } else { self.score.clone() })
    }

    pub(super) fn effect_checks(&mut self) -> Option<EffectChecks> {
        let causal = self.score.causal.as_ref().filter(|_| self.is_reported)?;
        let mut weights = vec![1.0; self.context.frame.all().len()];
        // A peeling has no one set of weights.
        if matches!(self.outcomes, Outcomes::Pieces(_)) {
            return overlap::describe(causal, &self.score.seen, &weights, &mut self.notes).ok();
        }
        self.weighted.rows.indices().zip(self.weights()).for_each(|(row, own)| weights[row] = own);
        overlap::describe(causal, &self.weighted.rows, &weights, &mut self.notes).ok()
    }
}
