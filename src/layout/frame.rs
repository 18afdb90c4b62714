//! Between dagitty's `pos`, which has any scale, and places as shares of the drawing.

use super::geometry::{Point, Size};
use crate::fit::extremes;

/// Columns and rows, in the proportion of a cell.
const CELLS_TO_A_UNIT: Point = [10.0, 5.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// The `pos` of the drawing's upper left corner, and the drawing's extent in `pos`.
    origin: Point,
    span: Point,
}

impl Frame {
    /// For places that were made here. Its bounds say what the room was, so they open again exactly.
    pub(super) fn of_room(room: Size) -> Self {
        Self {
            origin: [0.0; 2],
            span: [0, 1].map(|axis| room[axis] as f64 / CELLS_TO_A_UNIT[axis]),
        }
    }

    /// The room for which [`Frame::of_room`] gives these bounds, unless they come from elsewhere.
    pub(super) fn room_of([left, top, right, bottom]: [f64; 4], least: Size) -> Option<Size> {
        let cells = [right * CELLS_TO_A_UNIT[0], bottom * CELLS_TO_A_UNIT[1]];
        let is_own = |axis: usize| {
            let (cells, least) = (cells[axis], least[axis] as f64);
            (cells - cells.round()).abs() < 1e-6 && (least..=20.0 * least).contains(&cells.round())
        };
        ([left, top] == [0.0; 2] && is_own(0) && is_own(1))
            .then(|| cells.map(|it| it.round() as usize))
    }

    pub(super) fn bounds(&self) -> [f64; 4] {
        let ([left, top], [right, bottom]) = (self.origin, self.position([1.0; 2]));
        [left, top, right, bottom]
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
