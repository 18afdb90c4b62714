//! Points, boxes and curves on a grid of terminal cells. The cell in column x and row y covers
//! x to x + 1 and y to y + 1, and y runs down.

/// A column and a row.
pub(crate) type Point = [f64; 2];
/// Columns and rows.
pub(crate) type Size = [usize; 2];
/// The four control points of a cubic Bézier curve.
pub(crate) type Curve = [Point; 4];

/// A cell is about twice as high as it is wide. Lengths and angles are as the eye sees them.
pub(crate) const ROW_HEIGHT: f64 = 2.0;

/// The step from one point to another, with both parts in columns.
pub(crate) fn run(from: Point, to: Point) -> Point {
    [to[0] - from[0], (to[1] - from[1]) * ROW_HEIGHT]
}

pub(crate) fn length([x, y]: Point) -> f64 {
    (x * x + y * y).sqrt()
}

pub(crate) fn between(from: Point, to: Point, share: f64) -> Point {
    [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])]
}

pub(crate) fn straight(from: Point, to: Point) -> Curve {
    [from, between(from, to, 1.0 / 3.0), between(from, to, 2.0 / 3.0), to]
}

pub(crate) fn along(&[a, b, c, d]: &Curve, share: f64) -> Point {
    let (ab, bc, cd) = (between(a, b, share), between(b, c, share), between(c, d, share));
    between(between(ab, bc, share), between(bc, cd, share), share)
}

/// Points from one end of the curve to the other, at least `density` to a cell in each direction.
pub(crate) fn trace(curve: Curve, density: f64) -> impl Iterator<Item = Point> {
    let reach = |leg: &[Point]| (leg[1][0] - leg[0][0]).abs().max((leg[1][1] - leg[0][1]).abs());
    // A cubic moves at most three times as fast as its longest leg.
    let steps = (3.0 * density * curve.windows(2).map(reach).fold(0.0, f64::max)) as usize + 1;
    (0..=steps).map(move |step| along(&curve, step as f64 / steps as f64))
}

/// The cells that a node's name takes, all in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub x: usize,
    pub y: usize,
    pub width: usize,
}

impl Label {
    pub(crate) fn centre(self) -> Point {
        [self.x as f64 + self.width as f64 / 2.0, self.y as f64 + 0.5]
    }

    /// Whether at least so many columns, or else so many rows, lie between the two.
    pub(crate) fn clears(self, other: Self, [columns, rows]: Size) -> bool {
        self.y.abs_diff(other.y) > rows
            || self.x >= other.x + other.width + columns
            || other.x >= self.x + self.width + columns
    }
}
