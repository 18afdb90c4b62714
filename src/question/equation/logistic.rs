//! Logistic regression, for the second of an outcome's two levels.

use anyhow::{Result, ensure};

use super::{Asked, Equation, Score, Traits, regression};
use crate::fit::expit;
use crate::question::{Estimand, Frame, Scale};

#[derive(Debug)]
pub(super) struct LogisticRegression;

impl Equation for LogisticRegression {
    fn traits(&self) -> Traits {
        Traits { family: Some("logistic"), models_an_event: true, ..regression::TRAITS }
    }

    fn answers(&self, estimand: &Estimand, frame: &Frame) -> bool {
        let outcome = estimand.formula().and_then(|formula| frame.input(&formula.outcome).ok());
        outcome.is_some_and(|outcome| outcome.categories().is_some())
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let outcome = regression::outcome(asked)?;
        score.outcomes.extend(outcome.dummies().into_iter().skip(1));
        let name = outcome.name();
        ensure!(
            score.outcomes.len() == 1,
            "{name} has more than two levels, so it cannot be a regression's outcome"
        );
        regression::bind(score, asked, Scale::LogOdds)
    }

    fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        (expit(linear), expit(linear) * expit(-linear))
    }
}
