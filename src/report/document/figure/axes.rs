//! Scales, their ticks, and the panels that they frame.

use super::{Anchor, Drawing, GREY, PALE, Pen, Point};
use crate::fit::extremes;
use crate::report::document::escape::with_minus;
use crate::report::ticks::{round_numbers, round_ratios};

/// Maps values to places on the page. Nothing is ever placed outside it.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    /// The places of `low` and `high`.
    pub ends: [f64; 2],
    /// Values are logarithms, and ticks show their exponentials.
    is_log: bool,
}

impl Axis {
    /// Covers the finite `values`, and `margin` times their range beyond.
    pub(crate) fn over(values: impl IntoIterator<Item = f64>, margin: f64, ends: [f64; 2]) -> Self {
        let (low, high) = extremes(values).unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-12 * high.abs();
        let margin = if is_flat { (0.1 * high.abs()).max(0.1) } else { margin * (high - low) };
        Self { low: low - margin, high: high + margin, ends, is_log: false }
    }

    pub(crate) fn of_logarithms(self) -> Self {
        Self { is_log: true, ..self }
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(crate) fn at(&self, value: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        self.ends[0] + share * (self.ends[1] - self.ends[0])
    }

    /// Places and labels, at round numbers at least `apart` points from each other.
    fn ticks(&self, apart: f64) -> Vec<(f64, String)> {
        let most = (self.ends[1] - self.ends[0]).abs() / apart;
        if !self.is_log {
            let ticks = round_numbers(self.low, self.high, most).into_iter();
            return ticks.map(|(value, label)| (self.at(value), with_minus(&label))).collect();
        }
        let mut ticks: Vec<(f64, String)> = Vec::new();
        for (value, label) in round_ratios(self.low, self.high, 1.5 * most) {
            let place = self.at(value);
            if ticks.last().is_none_or(|(last, _)| (place - last).abs() >= 0.6 * apart) {
                ticks.push((place, label));
            }
        }
        ticks
    }

    /// Draws itself along the height `y`.
    pub(crate) fn draw_across(&self, drawing: &mut Drawing, y: f64) {
        let pen = Pen::line(GREY, 0.5);
        drawing.line([self.ends[0], y], [self.ends[1], y], pen);
        let widest = self.ticks(24.0).iter().map(|(_, l)| drawing.width_of(l)).fold(14.0, f64::max);
        for (x, label) in self.ticks(widest + 12.0) {
            drawing.line([x, y], [x, y + 2.5], pen);
            drawing.text([x, y + 9.0], &label, Anchor::Middle, GREY);
        }
    }

    /// Draws itself upright, as grid lines between two sides.
    pub(crate) fn draw_upright(&self, drawing: &mut Drawing, [left, right]: [f64; 2]) {
        for (y, label) in self.ticks(14.0) {
            drawing.line([left, y], [right, y], Pen::line(PALE, 0.5));
            drawing.text([left - 3.0, y], &label, Anchor::End, GREY);
        }
    }
}

/// One plot's place among several of a size.
pub(super) struct Panel {
    /// Left and right.
    pub across: [f64; 2],
    /// Bottom and top.
    pub up: [f64; 2],
}

impl Panel {
    /// The `place`th of a grid that is `columns` wide on a page.
    pub(crate) fn in_grid(place: usize, columns: usize) -> Self {
        let width = (450.0 / columns as f64).min(280.0);
        let height = if columns > 2 { 72.0 } else { 96.0 };
        let left = (place % columns) as f64 * width;
        let top = (place / columns) as f64 * (height + 52.0);
        Self { across: [left + 32.0, left + width - 10.0], up: [top + height, top] }
    }

    pub(crate) fn name(&self, drawing: &mut Drawing, title: &str, x_label: &str) {
        let [left, right] = self.across;
        let (middle, room) = ((left + right) / 2.0, right - left + 30.0);
        drawing.fitted([middle, self.up[1] - 10.0], title, Anchor::Middle, room, true);
        drawing.fitted([middle, self.up[0] + 21.0], x_label, Anchor::Middle, room, false);
    }
}

/// The outline of the band between two curves, from `[x, low, high]` on the page.
pub(super) fn band(points: &[[f64; 3]]) -> Vec<Point> {
    let upper = points.iter().rev().map(|&[x, _, high]| [x, high]);
    points.iter().map(|&[x, low, _]| [x, low]).chain(upper).collect()
}
