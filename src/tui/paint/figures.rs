//! Numbers with fewer digits than a page would give them.

use crate::fit::Increment;
use crate::question::Estimate;
use crate::report::blocks::Digits;
use crate::report::ratio::Ratio;
use crate::text;

/// Figures that share the decimals which their intervals' width deserves.
pub(crate) struct Figures {
    decimals: Option<usize>,
    /// Present where log odds are given, and odds ratios written.
    ratio: Option<(Increment, Digits)>,
}

impl Figures {
    pub(crate) fn new(estimate: f64, se: f64) -> Self {
        let size = estimate.abs().max(se);
        let digits = |x: f64, wanted: i32| wanted - 1 - x.log10().floor() as i32;
        let decimals = match se > 0.0 {
            true => digits(size, 4).min(digits(se, 3)).max(digits(se, 2)),
            false if size > 0.0 => digits(size, 4),
            false => 0,
        };
        let is_plain = size > 0.0 && size < 1e9 && decimals <= 7;
        Self { decimals: is_plain.then_some(decimals.max(0) as usize), ratio: None }
    }

    /// On the estimate's own scale.
    pub(crate) fn to_suit(estimate: &Estimate) -> Self {
        Self::new(estimate.estimate, estimate.se)
    }

    /// The same, except that a logistic coefficient is written as its odds ratio.
    pub(crate) fn as_reported(estimate: &Estimate) -> Self {
        match Ratio::of_coefficient(estimate) {
            Some(ratio) => Self {
                decimals: Some(2),
                ratio: Some((estimate.increment.clone(), ratio.digits())),
            },
            None => Self::to_suit(estimate),
        }
    }

    pub(crate) fn of(&self, x: f64) -> String {
        match &self.ratio {
            Some((increment, digits)) => digits.briefly(increment.ratio(x)),
            None => written(x, self.decimals),
        }
    }

    pub(crate) fn interval(&self, estimate: &Estimate) -> String {
        let between = if self.ratio.is_some() { "–" } else { " to " };
        format!("{}{between}{}", self.of(estimate.low), self.of(estimate.high))
    }

    /// A move too small for these decimals gets up to two more, so that it does not read as none.
    pub(crate) fn change(&self, before: f64, after: f64) -> String {
        let change = match &self.ratio {
            Some((increment, _)) => increment.ratio(after) - increment.ratio(before),
            None => after - before,
        };
        let finer = |more: usize| written(change.abs(), self.decimals.map(|it| it + more));
        match (0..=2).map(finer).find(|size| size.contains(|digit| ('1'..='9').contains(&digit))) {
            Some(size) => format!("{}{size}", if change < 0.0 { '-' } else { '+' }),
            None => "0".to_owned(),
        }
    }
}

fn written(x: f64, decimals: Option<usize>) -> String {
    decimals.map_or_else(|| text::number(x), |decimals| text::fixed(x, decimals))
}
