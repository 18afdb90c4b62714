//! Lines as characters: braille dots, box-drawing where a line is level or upright, or `/ \ | -`.

use std::collections::BTreeMap;

use ratatui::style::Style;

use crate::layout::geometry::{Point, between, run};
use crate::layout::{Route, Side};
use crate::tui::paint::dots::{self, Dots};

const CELLS: Point = [1.0; 2];
const DOTS: Point = [dots::IN_A_CELL[0] as f64, dots::IN_A_CELL[1] as f64];

/// How a line looks apart from its colour, so that it reads without any.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pen {
    pub weight: Weight,
    pub is_dashed: bool,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    /// Of an edge that the graph does not have.
    Ghost,
    Light,
    Heavy,
}

impl Pen {
    /// Its character for a level line, and for an upright one.
    pub(super) fn rules(self, is_ascii: bool) -> [char; 2] {
        match (self.weight, self.is_dashed, is_ascii) {
            (Weight::Ghost, _, true) => ['.', '.'],
            (Weight::Heavy, false, true) => ['#', '#'],
            (Weight::Heavy, true, true) => ['%', '%'],
            (Weight::Light, false, true) => ['-', '|'],
            (Weight::Light, true, true) => ['~', ':'],
            (Weight::Ghost, _, false) => ['·', '·'],
            (Weight::Heavy, false, false) => ['━', '┃'],
            (Weight::Heavy, true, false) => ['╍', '╏'],
            (Weight::Light, false, false) => ['─', '│'],
            (Weight::Light, true, false) => ['╌', '╎'],
        }
    }

    /// The arrowhead that points at a name from one of its sides.
    pub(super) fn arrowhead(self, side: Side) -> char {
        let heads = if self.weight == Weight::Ghost {
            ['▽', '△', '▷', '◁']
        } else {
            ['▼', '▲', '▶', '◀']
        };
        heads[side as usize]
    }

    fn inks(self, dot: usize) -> bool {
        match self.weight {
            Weight::Ghost => dot % 3 == 1,
            _ => !self.is_dashed || dot % 5 < 3,
        }
    }
}

#[derive(Clone, Copy)]
struct Mark {
    dots: Dots,
    /// In place of the dots, where a level or upright line is in the cell.
    glyph: Option<char>,
    style: Style,
    line: usize,
}

/// The cells that lines pass through. A later line gives a shared cell its colour.
pub(super) struct Ink {
    is_ascii: bool,
    marks: BTreeMap<[usize; 2], Mark>,
}

impl Ink {
    pub(super) fn new(is_ascii: bool) -> Self {
        Self { is_ascii, marks: BTreeMap::new() }
    }

    /// Draws a route without its arrowheads. `line` is a number of the caller's for it.
    pub(super) fn stroke(&mut self, route: &Route, pen: Pen, line: usize) {
        // A tail runs on to the edge of its name.
        let [start, end] = route.ports.map(|port| {
            let ([x, y], [out_x, out_y]) = (port.centre(), port.side.outwards());
            [x - 0.45 * out_x, y - 0.45 * out_y]
        });
        let lead =
            (0..4).map(|step| between(start, route.ports[0].centre(), f64::from(step) / 4.0));
        let points: Vec<Point> = lead.chain(route.points(8.0)).collect();
        if self.is_ascii {
            return self.type_out(&points[4..], pen, line);
        }
        let is_fixed = |axis: usize| points.iter().all(|at| (at[axis] - end[axis]).abs() < 1e-6);
        let rule = [1, 0].into_iter().zip(pen.rules(false)).find(|(axis, _)| is_fixed(*axis));
        let glyph = rule.map(|(_, glyph)| glyph);
        for (count, (at, heading)) in spaced(&points, DOTS).into_iter().enumerate() {
            let [x, y] = on_grid(at, DOTS);
            // The second dot of a heavy line stays in the same cell, clear of any name.
            let beside = if heading[0].abs() > heading[1].abs() { [x, y ^ 1] } else { [x ^ 1, y] };
            let dots = [[x, y], if pen.weight == Weight::Heavy { beside } else { [x, y] }];
            if pen.inks(count) || glyph.is_some() && pen.weight != Weight::Ghost {
                let dots = dots.into_iter().fold(Dots::default(), Dots::with);
                self.mark(dots::cell_of([x, y]), Mark { dots, glyph, style: pen.style, line });
            }
        }
    }

    fn type_out(&mut self, points: &[Point], pen: Pen, line: usize) {
        let [level, upright] = pen.rules(true);
        let steps = spaced(points, CELLS);
        for (place, &(at, [across, down])) in steps.iter().enumerate() {
            let is_plain = pen.weight == Weight::Light && !pen.is_dashed;
            // A shallow line shows which way it leans where it steps to the next row.
            let is_step = steps
                .get(place + 1)
                .is_some_and(|next| on_grid(next.0, CELLS)[1] != on_grid(at, CELLS)[1]);
            let glyph = match (down / across).abs() {
                ..0.8 if !is_step || !is_plain => level,
                ..4.0 if is_plain && across * down > 0.0 => '\\',
                ..4.0 if is_plain => '/',
                _ => upright,
            };
            let mark = Mark { dots: Dots::default(), glyph: Some(glyph), style: pen.style, line };
            self.marks.insert(on_grid(at, CELLS), mark);
        }
    }

    fn mark(&mut self, cell: [usize; 2], new: Mark) {
        let old = self.marks.entry(cell).or_insert(new);
        // Where a rule crosses dots it stays whole, and the other line is seen to go on beyond it.
        let glyph = new.glyph.or(old.glyph);
        let style = if new.glyph.is_none() && old.glyph.is_some() { old.style } else { new.style };
        *old = Mark { dots: old.dots.and(new.dots), glyph, style, line: new.line };
    }

    /// Each cell with its character, its style and the line that was drawn there last.
    pub(super) fn cells(&self) -> impl Iterator<Item = ([usize; 2], char, Style, usize)> {
        self.marks
            .iter()
            .map(|(&cell, it)| (cell, it.glyph.unwrap_or(it.dots.glyph()), it.style, it.line))
    }
}

/// The step that holds a point. The middle of a cell lies between two dots, and goes to the first.
fn on_grid(at: Point, scale: Point) -> [usize; 2] {
    [0, 1].map(|axis| (at[axis] * scale[axis] - 0.01) as usize)
}

/// One point for each step of a grid with `scale` steps to a cell, with the line's direction there.
fn spaced(points: &[Point], scale: Point) -> Vec<(Point, Point)> {
    let mut kept: Vec<(Point, Point)> = Vec::new();
    let mut steps = points.windows(2).map(|pair| (pair[0], run(pair[0], pair[1])));
    let grid = |at: Point| on_grid(at, scale);
    let touches =
        |a: Point, b: Point| (0..2).all(|axis| grid(a)[axis].abs_diff(grid(b)[axis]) <= 1);
    kept.extend(steps.next());
    for (at, heading) in steps.filter(|(_, heading)| *heading != [0.0; 2]) {
        match kept[..] {
            [.., (last, _)] if grid(last) == grid(at) => {}
            // A corner of three steps is drawn as a diagonal of two.
            [.., (before, _), ref mut last] if touches(before, at) => *last = (at, heading),
            _ => kept.push((at, heading)),
        }
    }
    kept
}
