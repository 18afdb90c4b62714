//! Numbers with fewer digits than a page would give them.

use crate::question::Estimate;
use crate::text;

/// Figures that share the decimals which their intervals' width deserves.
pub(crate) struct Figures {
    decimals: Option<usize>,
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
        Self { decimals: is_plain.then_some(decimals.max(0) as usize) }
    }

    pub(crate) fn to_suit(estimate: &Estimate) -> Self {
        Self::new(estimate.estimate, estimate.se)
    }

    pub(crate) fn of(&self, x: f64) -> String {
        self.decimals.map_or_else(|| text::number(x), |decimals| format!("{x:.decimals$}"))
    }

    pub(crate) fn interval(&self, estimate: &Estimate) -> String {
        format!("{} to {}", self.of(estimate.low), self.of(estimate.high))
    }

    /// A move too small for these decimals gets up to two more, so that it does not read as none.
    pub(crate) fn change(&self, change: f64) -> String {
        let finer = |more: usize| {
            Self { decimals: self.decimals.map(|decimals| decimals + more) }.of(change.abs())
        };
        match (0..=2).map(finer).find(|size| size.contains(|digit| ('1'..='9').contains(&digit))) {
            Some(size) => format!("{}{size}", if change < 0.0 { '-' } else { '+' }),
            None => "0".to_owned(),
        }
    }
}
