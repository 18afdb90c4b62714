//! Logistic regression, for the second of an outcome's two levels.

use anyhow::Result;

use super::{Asked, Equation, Score, Traits, regression};
use crate::fit::expit;
use crate::question::{Estimand, Family, Frame, Scale};

#[derive(Debug)]
pub(super) struct LogisticRegression;

impl Equation for LogisticRegression {
    fn traits(&self) -> Traits {
        Traits { family: Some("logistic"), models_an_event: true, ..regression::TRAITS }
    }

    fn answers(&self, estimand: &Estimand, frame: &Frame) -> bool {
        let has_levels = |name: &str| frame.input(name).is_ok_and(|it| it.categories().is_some());
        regression::is_of(Family::Logistic, estimand, |it| {
            it.is_a_test() || it.as_plain().is_some_and(has_levels)
        })
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        score.outcomes.push(regression::event(asked)?);
        regression::bind(score, asked, Scale::LogOdds)
    }

    fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        (expit(linear), expit(linear) * expit(-linear))
    }
}
