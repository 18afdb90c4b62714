//! Figures as plain shapes, so that SVG and TikZ show the same picture.

mod axes;
pub(super) mod charts;
pub(super) mod forest;
mod graph;
pub(super) mod grid;
mod svg;
mod tikz;

use unicode_width::UnicodeWidthChar;

pub(crate) use graph::draw_graph;
pub(crate) use svg::svg;
pub(crate) use tikz::tikz;

use crate::fit::extremes;
use crate::layout::geometry::along;
use crate::text::visible;

/// In printer's points, with y running down.
type Point = [f64; 2];
type Colour = [u8; 3];

/// Blue and orange stay apart for colour-blind readers, and differ in grey too.
const BLUE: Colour = [27, 94, 155];
const ORANGE: Colour = [214, 110, 20];
const INK: Colour = [28, 33, 40];
const GREY: Colour = [110, 118, 129];
const PALE_BLUE: Colour = [208, 225, 241];
const PALE: Colour = [228, 231, 235];
const WHITE: Colour = [255, 255, 255];
const FONT: f64 = 8.0;
const LONGEST_LABEL: usize = 34;

/// Guesses how wide text will be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruler {
    Browser,
    Tex,
}

impl Ruler {
    pub(crate) fn width(self, text: &str, size: f64) -> f64 {
        let ems = |c: char| match c {
            'i' | 'l' | 'j' | 't' | 'f' | 'r' | ' ' | '.' | ',' | '(' | ')' | '|' => 0.36,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '→' | '↔' => 0.9,
            'A'..='Z' | '_' | '=' | '<' | '>' | '+' | '−' | '#' | '&' => 0.74,
            // pdfLaTeX prints the code of a character that it lacks.
            '\u{180}'.. if self == Self::Tex && super::escape::maths_symbol(c).is_none() => 2.0,
            _ if c.width() == Some(2) => 1.0,
            _ => 0.56,
        };
        // A browser without Helvetica or Arial falls back on a wider font.
        let allowance = if self == Self::Browser { 1.12 } else { 1.0 };
        visible(text).chars().map(ems).sum::<f64>() * size * allowance
    }
}

#[derive(Clone, Copy, Default)]
struct Pen {
    /// With its width.
    stroke: Option<(Colour, f64)>,
    fill: Option<Colour>,
    is_dashed: bool,
}

impl Pen {
    fn line(colour: Colour, width: f64) -> Self {
        Self { stroke: Some((colour, width)), ..Self::default() }
    }

    fn solid(colour: Colour) -> Self {
        Self::default().filled(colour)
    }

    fn filled(self, colour: Colour) -> Self {
        Self { fill: Some(colour), ..self }
    }

    fn dashed(self) -> Self {
        Self { is_dashed: true, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Start,
    Middle,
    End,
}

enum Shape {
    /// Closed when it is filled.
    Line(Vec<Point>, Pen),
    Bezier([Point; 4], Pen),
    /// Two opposite corners, the upper left first, and the corners' radius.
    Box([Point; 2], f64, Pen),
    Dot(Point, f64, Pen),
    Text(Label),
}

struct Label {
    /// On the middle of the line's height.
    at: Point,
    text: String,
    anchor: Anchor,
    colour: Colour,
    is_bold: bool,
    width: f64,
}

pub(crate) struct Drawing {
    ruler: Ruler,
    shapes: Vec<Shape>,
}

impl Drawing {
    fn new(ruler: Ruler) -> Self {
        Self { ruler, shapes: Vec::new() }
    }

    fn add(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.add(Shape::Line(vec![from, to], pen));
    }

    /// The width that [`Self::text`] will give a name.
    fn width_of(&self, name: &str) -> f64 {
        self.ruler.width(&shortened(name, LONGEST_LABEL), FONT)
    }

    fn text(&mut self, at: Point, text: &str, anchor: Anchor, colour: Colour) {
        let (text, width) = (shortened(text, LONGEST_LABEL), self.width_of(text));
        self.add(Shape::Text(Label { at, text, anchor, colour, is_bold: false, width }));
    }

    /// Text that is cut, in its middle, to fit `room`.
    fn fitted(&mut self, at: Point, text: &str, anchor: Anchor, room: f64, is_bold: bool) {
        let measure = |text: &str| self.ruler.width(text, if is_bold { 1.08 * FONT } else { FONT });
        let cuts = (3..=100).rev().map(|most| shortened(text, most));
        let text = cuts.into_iter().find(|cut| measure(cut) <= room).unwrap_or_default();
        let width = measure(&text);
        self.add(Shape::Text(Label { at, text, anchor, colour: INK, is_bold, width }));
    }

    /// The upper left and lower right corners of everything, with a margin.
    fn bounds(&self) -> [Point; 2] {
        let corners = self.shapes.iter().flat_map(|shape| match shape {
            Shape::Line(points, _) => points.clone(),
            Shape::Bezier(curve, _) => (0..=8).map(|t| along(curve, f64::from(t) / 8.0)).collect(),
            Shape::Box(corners, ..) => corners.to_vec(),
            Shape::Dot([x, y], radius, _) => {
                vec![[x - radius, y - radius], [x + radius, y + radius]]
            }
            Shape::Text(Label { at: [x, y], anchor, width, .. }) => {
                let left = x - width * anchor.pick([0.0, 0.5, 1.0]);
                vec![[left, y - 0.6 * FONT], [left + width, y + 0.6 * FONT]]
            }
        });
        let corners: Vec<Point> = corners.collect();
        let [x, y] =
            [0, 1].map(|axis| extremes(corners.iter().map(|at| at[axis])).unwrap_or_default());
        [[x.0 - 3.0, y.0 - 3.0], [x.1 + 3.0, y.1 + 3.0]]
    }

    pub(crate) fn height(&self) -> f64 {
        let [top_left, bottom_right] = self.bounds();
        bottom_right[1] - top_left[1]
    }
}

/// Keeps both ends, since names that share a beginning differ at their end.
fn shortened(text: &str, most: usize) -> String {
    let chars: Vec<char> = visible(text).chars().collect();
    if chars.len() <= most {
        return chars.into_iter().collect();
    }
    let tail = most / 3;
    chars[..most - tail - 1].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

impl Anchor {
    fn pick<T: Copy>(self, start_middle_end: [T; 3]) -> T {
        start_middle_end[self as usize]
    }
}
