//! From values to cells.

use crate::fit::extremes;
use crate::text;
use crate::tui::paint::cells;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
    pub cells: usize,
}

impl Scale {
    /// The narrowest scale that holds every finite value, or none if there is no such value.
    pub(crate) fn spanning(values: impl IntoIterator<Item = f64>, cells: usize) -> Option<Self> {
        extremes(values).filter(|_| cells > 0).map(|(low, high)| Self { low, high, cells })
    }

    /// The cell of `value`. Values beyond the scale fall in its end cells.
    pub(crate) fn cell(&self, value: f64) -> usize {
        let share =
            if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        (share.clamp(0.0, 1.0) * (self.cells - 1) as f64).round() as usize
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The values at the two ends, with the digits that it takes to tell them apart.
    pub(crate) fn ends(&self) -> (String, String) {
        let ends =
            |digits| (text::significant(self.low, digits), text::significant(self.high, digits));
        (3..9).map(ends).find(|(low, high)| low != high).unwrap_or_else(|| ends(3))
    }

    /// Those values, each under its end: with two digits if only those fit, and else blank.
    pub(crate) fn labels(&self) -> String {
        let brief = (text::significant(self.low, 2), text::significant(self.high, 2));
        let fits = |(low, high): &(String, String)| low.len() + high.len() < self.cells;
        let ends =
            Some(self.ends()).filter(fits).or(Some(brief).filter(|it| it.0 != it.1 && fits(it)));
        ends.map(|(low, high)| low.clone() + &cells::right(&high, self.cells - low.len()))
            .unwrap_or_default()
    }
}
