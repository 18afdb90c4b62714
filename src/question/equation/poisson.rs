//! Regression with a logarithmic link, for ratios of rates or of risks. Errors are the sandwich's, so neither
//! needs the outcome to have Poisson's variance.

use anyhow::{Result, ensure};

use super::{Asked, Dispersion, Equation, Score, Traits, regression};
use crate::question::{Estimand, Family, Frame, Scale};

pub(super) const RATES: LogLinear = LogLinear(Family::Poisson);
pub(super) const RISKS: LogLinear = LogLinear(Family::RiskRatio);

#[derive(Debug)]
pub(super) struct LogLinear(Family);

impl Equation for LogLinear {
    fn traits(&self) -> Traits {
        let models_an_event = self.0 == Family::RiskRatio;
        let family = Some(if models_an_event { "modified Poisson" } else { "Poisson" });
        Traits { family, models_an_event, dispersion: Dispersion::Unmodelled, ..regression::TRAITS }
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        regression::is_of(self.0, estimand, |_| false)
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let (outcome, scale) = match self.0 {
            Family::RiskRatio => (regression::event(asked)?, Scale::LogRisk),
            _ => (regression::number(asked)?, Scale::LogRate),
        };
        let least = asked.inside.indices().map(|row| outcome.in_row(row)).fold(0.0, f64::min);
        ensure!(
            least == 0.0,
            "{} goes down to {least}, so it is no count for a Poisson regression",
            outcome.label
        );
        score.outcomes.push(outcome);
        regression::bind(score, asked, scale)
    }

    fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        (linear.exp(), linear.exp())
    }

    fn first_intercept(&self, total: f64, expected: f64) -> f64 {
        Some((total / expected).ln()).filter(|it| it.is_finite()).unwrap_or_default()
    }
}
