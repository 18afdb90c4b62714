//! Between dagitty's `pos`, which has any scale, and places as shares of the drawing.

use super::geometry::{Point, Size};
use crate::fit::extremes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// The `pos` of the drawing's upper left corner, and the drawing's extent in `pos`.
    origin: Point,
    span: Point,
}

impl Frame {
    /// For places that no `pos` gave: a tenth to a column, and rows in proportion.
    pub(super) fn of_room([width, height]: Size) -> Self {
        Self { origin: [0.0; 2], span: [width as f64 / 10.0, height as f64 / 5.0] }
    }

    /// Stretches positions over the room, so that the outermost names just fit with `rows` to spare
    /// above and below.
    pub(super) fn around(positions: &[Point], widths: &[usize], room: Size, rows: f64) -> Self {
        let axis = |axis: usize| {
            let (low, high) = extremes(positions.iter().map(|at| at[axis])).unwrap_or_default();
            let margin = |end: f64| {
                let outermost = positions.iter().zip(widths).filter(|(at, _)| at[axis] == end);
                let widest = outermost.map(|(_, &width)| width).max().unwrap_or(0);
                let cells = if axis == 0 { widest as f64 / 2.0 } else { rows + 0.5 };
                (cells / room[axis] as f64).min(0.4)
            };
            let span = (high - low) / (1.0 - margin(low) - margin(high));
            if span > 1e-9 { (low - span * margin(low), span) } else { (low - 2.0, 4.0) }
        };
        let [x, y] = [0, 1].map(axis);
        Self { origin: [x.0, y.0], span: [x.1, y.1] }
    }

    pub(super) fn share(&self, position: Point) -> Point {
        [0, 1].map(|axis| (position[axis] - self.origin[axis]) / self.span[axis])
    }

    pub(super) fn position(&self, share: Point) -> Point {
        [0, 1].map(|axis| self.origin[axis] + share[axis] * self.span[axis])
    }
}
