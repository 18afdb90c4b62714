//! What every method returns: estimates, or the reason that there are none.

use std::sync::Arc;

use crate::choice::Method;
use serde::Serialize;

use super::{Scale, SurvivalCurve, Term, TermId};
use crate::fit::{Increment, Spread, Z_95};
use crate::notice::Reason;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub method: Method,
    /// The label, for showing.
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    pub estimate: f64,
    pub se: f64,
    /// The ends of the 95% interval.
    pub low: f64,
    pub high: f64,
    /// Of the interval; absent for a normal one.
    pub df: Option<f64>,
    /// The graph makes this method valid for this estimand.
    pub justified: bool,
    pub scale: Scale,
    /// Its term's. The figures here are for one unit all the same.
    #[serde(skip)]
    pub increment: Increment,
    #[serde(skip)]
    pub spread: Spread,
    /// On a group's first estimate of survival, the curve that it is a point of.
    #[serde(skip)]
    pub curve: Option<Arc<SurvivalCurve>>,
}

impl Estimate {
    /// With Student's interval; for a proportion, Wilson's at the sample size that its width implies.
    /// At a share of 0 or 1 the standard error vanishes, and the people who have the outcome
    /// observed set the width instead.
    pub(crate) fn new(method: Method, term: &Term, estimate: f64, spread: Spread) -> Self {
        let (se, people, centre) =
            (spread.normal_equivalent(), term.people, estimate + spread.shift());
        let (mut estimate, mut low, mut high) = (estimate, centre - Z_95 * se, centre + Z_95 * se);
        match term.scale {
            Scale::ProportionDifference => {
                [estimate, low, high] = [estimate, low, high].map(|value| value.clamp(-1.0, 1.0));
            }
            Scale::Proportion if estimate > 1e-12 && estimate < 1.0 - 1e-12 => {
                (low, high) = wilson(estimate, estimate * (1.0 - estimate) / (se * se));
            }
            Scale::Proportion => {
                estimate = estimate.round().clamp(0.0, 1.0);
                let (least, most) = wilson(estimate, people);
                (low, high) = (
                    least.min(estimate - Z_95 * se).max(0.0),
                    most.max(estimate + Z_95 * se).min(1.0),
                );
            }
            _ => {}
        }
        Self {
            method,
            term: term.label.clone(),
            term_id: term.id,
            estimate,
            se: spread.variance.sqrt(),
            low,
            high,
            df: Some(spread.freedom).filter(|df| df.is_finite()),
            justified: true,
            scale: term.scale,
            increment: term.increment.clone(),
            curve: None,
            spread,
        }
    }

    /// The standard error that the interval's width implies, which counts every correction.
    pub(crate) fn implied_error(&self) -> f64 {
        (self.high - self.low) / (2.0 * Z_95)
    }

    /// With the estimate and its interval so much higher, within what its scale allows.
    pub(crate) fn moved(self, by: f64) -> Self {
        let (least, most) = self.scale.range();
        let [estimate, low, high] =
            [self.estimate, self.low, self.high].map(|value| (value + by).clamp(least, most));
        Self { estimate, low, high, ..self }
    }

    /// With each end of the interval so many times as far away, within what its scale allows.
    pub(crate) fn stretched(self, factor: f64) -> Self {
        let (least, most) = self.scale.range();
        let end = |end: f64| (end + (factor - 1.0) * (end - self.estimate)).clamp(least, most);
        Self { low: end(self.low), high: end(self.high), ..self }
    }

    /// This difference, `second` less `first`, with an interval combined from theirs (Newcombe,
    /// Statistics in Medicine 17, 1998).
    pub(super) fn between(self, first: &Self, second: &Self) -> Self {
        let correlation =
            (first.se.powi(2) + second.se.powi(2) - self.se.powi(2)) / (2.0 * first.se * second.se);
        let correlation =
            if first.se.min(second.se) > 1e-9 { correlation.clamp(-1.0, 1.0) } else { 0.0 };
        let margin = |a: f64, b: f64| match a + b {
            f64::INFINITY => f64::INFINITY,
            _ => (a * a + b * b - 2.0 * correlation * a * b).max(0.0).sqrt(),
        };
        let low = self.estimate - margin(second.estimate - second.low, first.high - first.estimate);
        let high =
            self.estimate + margin(second.high - second.estimate, first.estimate - first.low);
        let (least, most) = self.scale.range();
        Self { low: low.max(least), high: high.min(most), ..self }
    }

    /// The ratio and its interval for one unit, where the estimate is the logarithm of one.
    pub(crate) fn ratio(&self) -> Option<[f64; 3]> {
        self.scale.ratio().map(|_| [self.estimate, self.low, self.high].map(f64::exp))
    }
}

fn wilson(share: f64, people: f64) -> (f64, f64) {
    let pull = Z_95 * Z_95 / people;
    let half = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    let end = |sign: f64| ((share + pull / 2.0 + sign * half) / (1.0 + pull)).clamp(0.0, 1.0);
    (end(-1.0), end(1.0))
}

/// A method that gives no number, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Withheld {
    pub method: Method,
    pub reason: Reason,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From tests/reference/estimate.R.
    #[test]
    fn wilson_matches_prop_test_in_r() {
        let (low, high) = wilson(0.15, 20.0);
        assert!((low - 0.052_368_75).abs() < 1e-7 && (high - 0.360_418_86).abs() < 1e-7);
    }
}
