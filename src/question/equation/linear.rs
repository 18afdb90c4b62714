//! Linear regression.

use anyhow::Result;

use super::{Asked, Dispersion, Equation, Score, Traits, regression};
use crate::question::{Estimand, Family, Frame, Scale};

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
        regression::is_of(Family::Linear, estimand, |_| true)
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        score.outcomes.push(regression::number(asked)?);
        regression::bind(score, asked, Scale::Number)
    }
}
