//! From values to cells, and the axes that say so.

use crate::fit::extremes;
use crate::report::ticks;
use crate::text;

/// Ticks are at least this many cells apart, unless that would leave fewer than two.
const TICK_ROOM: usize = 7;
const MOST_PARTS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
    pub cells: usize,
    /// Values are logarithms, and the ticks show the exponential of so many times each.
    logarithms: Option<f64>,
}

/// A cell, and the round number there.
pub(crate) type Tick = (usize, String);

impl Scale {
    /// The narrowest scale that holds every finite value, or none if there is no such value.
    pub(crate) fn spanning(values: impl IntoIterator<Item = f64>, cells: usize) -> Option<Self> {
        let (low, high) = extremes(values).filter(|_| cells > 0)?;
        Some(Self { low, high, cells, logarithms: None })
    }

    pub(crate) fn of_logarithms(self, times: Option<f64>) -> Self {
        Self { logarithms: times, ..self }
    }

    /// A scale of rows, with its ticks. Rows are few, so it is widened until each tick is in the very
    /// middle of one.
    pub(crate) fn upright(
        values: impl IntoIterator<Item = f64>,
        rows: usize,
    ) -> Option<(Self, Vec<Tick>)> {
        let tight = Self::spanning(values, rows)?;
        let spaces = (rows - 1) as f64;
        let least = (tight.high - tight.low) / spaces;
        let snapped = |apart: usize| {
            let step = ticks::round_step(least * apart as f64)?;
            let unit = step / apart as f64;
            let low = (tight.low / unit + 1e-9).floor() * unit;
            let scale = Self { low, high: low + unit * spaces, ..tight };
            let ticks = scale.placed(ticks::multiples(step, scale.low, scale.high));
            let is_whole = tight.high <= scale.high + 1e-9 * unit;
            (is_whole && ticks.len() >= 2).then_some((unit, scale, ticks))
        };
        let aparts = if rows > 7 { 2..=(rows / 3).clamp(4, 10) } else { 1..=3 };
        let finest = aparts.filter_map(snapped).min_by(|a, b| a.0.total_cmp(&b.0));
        Some(finest.map_or_else(|| (tight, tight.ends()), |(_, scale, ticks)| (scale, ticks)))
    }

    /// A scale of rows from a share of one, in the top row, down to a round share below all of `values`.
    pub(crate) fn of_shares(
        values: impl IntoIterator<Item = f64>,
        rows: usize,
    ) -> Option<(Self, Vec<Tick>)> {
        let (least, _) = extremes(values)?;
        let low = [0.99, 0.95, 0.9, 0.8, 0.6, 0.5].into_iter().find(|low| *low <= least);
        let scale = Self::spanning([low.unwrap_or(0.0), 1.0], rows)?;
        let middle = (rows % 2 == 1).then_some(f64::midpoint(scale.low, 1.0));
        let shares = [scale.low, 1.0].into_iter().chain(middle);
        Some((scale, scale.placed(shares.map(|it| (it, ((1e3 * it).round() / 1e3).to_string())))))
    }

    /// The cell of `value`. Values beyond the scale fall in its end cells.
    pub(crate) fn cell(&self, value: f64) -> usize {
        self.place(value) as usize
    }

    /// The same with the fraction of a cell, which is a half at its middle.
    pub(crate) fn place(&self, value: f64) -> f64 {
        let share =
            if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        share.clamp(0.0, 1.0) * (self.cells - 1) as f64 + 0.5
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The two lines of a level axis: a rule with its ticks, and their labels.
    pub(crate) fn axis(&self) -> [String; 2] {
        let (mut rule, mut labels) = (vec!['─'; self.cells], String::new());
        for (cell, label) in self.ticks() {
            if let Some(start) = self.start(cell, &label, labels.len()) {
                rule[cell] = '┬';
                labels = format!("{labels:start$}{label}");
            }
        }
        [rule.into_iter().collect(), labels]
    }

    /// Where a label goes: centred as nearly as the ends allow, unless it would touch the `used` cells.
    fn start(&self, cell: usize, label: &str, used: usize) -> Option<usize> {
        let start = cell.saturating_sub(label.len() / 2).min(self.cells.checked_sub(label.len())?);
        (used == 0 || start > used).then_some(start)
    }

    /// As many as have room.
    fn ticks(&self) -> Vec<Tick> {
        let times = self.logarithms.unwrap_or(1.0);
        let round =
            if self.logarithms.is_some() { ticks::round_ratios } else { ticks::round_numbers };
        let of_parts = |parts: usize| {
            let found = round(self.low * times, self.high * times, parts as f64).into_iter();
            self.placed(found.map(|(value, label)| (value / times, label)))
        };
        let choices = Vec::from_iter((1..=MOST_PARTS).map(of_parts).filter(|it| it.len() >= 2));
        let is_roomy = |ticks: &&Vec<Tick>| {
            ticks.windows(2).all(|it| it[1].0 - it[0].0 >= TICK_ROOM.max(it[0].1.len() + 4))
        };
        choices.iter().rfind(is_roomy).or(choices.first()).cloned().unwrap_or_else(|| self.ends())
    }

    fn placed(&self, values: impl IntoIterator<Item = (f64, String)>) -> Vec<Tick> {
        values.into_iter().map(|(value, label)| (self.cell(value), label)).collect()
    }

    /// For a range with no round numbers in it.
    fn ends(&self) -> Vec<Tick> {
        let shown = |value: f64| self.logarithms.map_or(value, |times| (value * times).exp());
        self.placed([self.low, self.high].map(|end| (end, text::number(shown(end)))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_under_their_values() {
        let scale = Scale::spanning([-1.0, 23.0], 25).unwrap();
        assert_eq!(scale.axis(), ["─┬─────────┬─────────┬───", " 0        10        20"]);
    }

    #[test]
    fn an_axis_of_logarithms_shows_ratios_for_the_step() {
        let scale = Scale::spanning([-0.003, 0.003], 31).unwrap().of_logarithms(Some(1000.0));
        assert_eq!(
            scale.ticks(),
            [(3, "0.1"), (15, "1"), (27, "10")].map(|(at, it)| (at, it.into()))
        );
    }

    #[test]
    fn upright_ticks_are_evenly_spaced_and_lose_no_value() {
        for rows in 5..50 {
            let (scale, ticks) = Scale::upright([34.5, 56.6], rows).unwrap();
            assert!(scale.holds(34.5) && scale.holds(56.6), "{scale:?}");
            let gaps = Vec::from_iter(ticks.windows(2).map(|it| it[1].0 - it[0].0));
            assert!(gaps.iter().all(|gap| *gap == gaps[0]) && !gaps.is_empty(), "{ticks:?}");
        }
    }
}
