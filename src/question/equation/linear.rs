//! Linear regression.

use anyhow::Result;

use super::{Dispersion, Equation, Score, Traits, regression};
use crate::fit::Rows;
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

    fn bind(
        &self,
        score: &mut Score,
        estimand: &Estimand,
        frame: &Frame,
        inside: &Rows,
    ) -> Result<()> {
        score.outcomes.extend(regression::outcome(estimand, frame, inside)?.raw_column());
        regression::bind(score, estimand, Scale::Number, frame, inside)
    }
}
