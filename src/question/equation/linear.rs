//! Linear regression.

use anyhow::Result;

use super::{Asked, Dispersion, Equation, Score, Traits, regression};
use crate::question::{Estimand, Frame, Scale};

#[derive(Debug)]
pub(super) struct LinearRegression;

impl Equation for LinearRegression {
    fn traits(&self) -> Traits {
        Traits {
            family: Some("linear"),
            is_linear: true,
            dispersion: Dispersion::Estimated,
            ..regression::TRAITS
        }
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        estimand.formula().is_some()
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        score.outcomes.extend(regression::outcome(asked)?.raw_column());
        regression::bind(score, asked, Scale::Number)
    }
}
