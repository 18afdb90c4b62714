//! A ratio of odds, risks, rates or hazards as every medium shows it: for a stated, round amount, and with the digits that its interval needs.

use serde_json::{Value, json};

use super::blocks::{Cell, Digits, Medium};
use crate::estimate::OddsRatio;
use crate::fit::Increment;
use crate::question::Estimate;
use crate::text;

/// More decimals than this are rounding error.
const MOST_DECIMALS: f64 = 12.0;

pub(crate) struct Ratio<'a> {
    increment: &'a Increment,
    /// The ratio and the ends of its interval, for the increment.
    values: [Option<f64>; 3],
}

impl<'a> Ratio<'a> {
    pub(crate) fn of_being_missing(found: &'a OddsRatio) -> Self {
        match found.logarithms {
            Some(logarithms) => Self::new(&found.increment, logarithms),
            // It is absent or 0, and so for any amount.
            None => Self { increment: &found.increment, values: [found.odds_ratio, None, None] },
        }
    }

    /// Nothing unless the estimate is the logarithm of a ratio.
    pub(crate) fn of_coefficient(it: &'a Estimate) -> Option<Self> {
        it.scale.ratio().map(|_| Self::new(&it.increment, [it.estimate, it.low, it.high]))
    }

    /// From the log ratio for one unit, and its interval.
    pub(crate) fn new(increment: &'a Increment, logarithms: [f64; 3]) -> Self {
        let values = logarithms.map(|log| Some(increment.ratio(log)).filter(|it| it.is_finite()));
        Self { increment, values }
    }

    /// "1,000", or "10 of age" in an interaction. Nothing for one unit or a level.
    pub(crate) fn amount(&self) -> Option<String> {
        let factors = &self.increment.factors;
        let words = |(name, amount): &(String, f64)| {
            let amount =
                if *amount >= 1.0 { text::count(*amount) } else { text::significant(*amount, 1) };
            if factors.len() > 1 { format!("{amount} of {name}") } else { amount }
        };
        let amounts = Vec::from_iter(factors.iter().filter(|it| it.1 != 1.0).map(words));
        (!amounts.is_empty()).then(|| text::list(amounts))
    }

    /// `words`, with such as " per 1,000" after them.
    pub(crate) fn label(&self, words: &str) -> String {
        self.amount().map_or_else(|| words.to_owned(), |amount| format!("{words} per {amount}"))
    }

    /// Enough to give two digits of the interval's width.
    pub(crate) fn digits(&self) -> Digits {
        let [_, low, high] = self.values;
        let width = low.zip(high).map(|(low, high)| high - low).filter(|width| *width > 0.0);
        let decimals = width.map_or(0.0, |width| 1.0 - width.log10().floor());
        Digits::Ratio { decimals: decimals.clamp(0.0, MOST_DECIMALS) as usize }
    }

    pub(crate) fn value(&self) -> Cell {
        self.cell(0)
    }

    pub(crate) fn ends(&self) -> [Cell; 2] {
        [self.cell(1), self.cell(2)]
    }

    fn cell(&self, place: usize) -> Cell {
        self.values[place].map(|value| Cell::Number(value, self.digits())).into()
    }

    /// The ratio and its ends for a sentence or a figure, which take fewer digits than a table.
    pub(crate) fn brief(&self) -> [String; 3] {
        let write = |value| self.digits().briefly(value);
        self.values.map(|value| value.map_or_else(|| "infinity".to_owned(), write))
    }

    /// "1.42" and "1.21–1.67". Where there is no ratio, the medium's mark for that and no interval.
    pub(crate) fn written<M: Medium>(&self) -> (String, String) {
        let [value, low, high] =
            [0, 1, 2].map(|at| self.values[at].map(|_| M::spell(&self.cell(at))));
        let interval = low.zip(high).map(|(low, high)| format!("{low}–{high}"));
        (value.unwrap_or_else(|| M::NO_FIGURE.to_owned()), interval.unwrap_or_default())
    }

    /// Beside the fields that are for one unit. `name` is the ratio's key.
    pub(super) fn json(&self, name: &str) -> Value {
        let [ratio, low, high] = self.values;
        json!({"per_step": {"step": self.increment.size(), name: ratio, "low": low, "high": high}})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_interval_gets_the_digits_that_tell_its_ends_apart() {
        let unit = Increment::default();
        let ratio = Ratio::new(&unit, [1e-5, -2e-4, 2.2e-4]);
        assert_eq!(ratio.brief(), ["1.00001", "0.99980", "1.00022"]);
        assert_eq!(ratio.ends().map(|end| end.usual()), ["0.99980", "1.00022"]);
    }
}
