//! A drawing as SVG, for a page or a file of its own.

use super::{Colour, Drawing, FONT, Pen, Point, Shape, WHITE};
use crate::report::document::escape::html as escape;

/// Pixels to a point, so that labels are about as large as a page's small print.
const ZOOM: f64 = 1.55;

/// `description` is for readers who cannot see it.
pub(crate) fn svg(drawing: &Drawing, description: &str) -> String {
    let corners @ [[left, top], [right, bottom]] = drawing.bounds();
    let (width, height) = (right - left, bottom - top);
    let paper = Shape::Box(corners, 0.0, Pen::solid(WHITE));
    let shapes: String = [&paper].into_iter().chain(&drawing.shapes).map(element).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"{}\" width=\"{:.0}\" height=\"{:.0}\" \
         viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\" font-size=\"{FONT}\" \
         font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n{shapes}</svg>\n",
        escape(description),
        width * ZOOM,
        height * ZOOM
    )
}

fn element(shape: &Shape) -> String {
    let list = |points: &[Point]| {
        points.iter().map(|[x, y]| format!(" {x:.1},{y:.1}")).collect::<String>()
    };
    match shape {
        Shape::Line(points, pen) => {
            let end = if pen.fill.is_some() { "Z" } else { "" };
            format!("<path d=\"M{}{end}\"{}/>\n", list(points), style(pen))
        }
        Shape::Bezier(points, pen) => {
            format!("<path d=\"M{} C{}\"{}/>\n", list(&points[..1]), list(&points[1..]), style(pen))
        }
        Shape::Box([[x, y], [right, bottom]], radius, pen) => format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"{radius}\"{}/>\n",
            right - x,
            bottom - y,
            style(pen)
        ),
        Shape::Dot([x, y], radius, pen) => {
            format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\"{}/>\n", style(pen))
        }
        Shape::Text(label) => {
            let anchor = label.anchor.pick(["start", "middle", "end"]);
            format!(
                "<text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\" fill=\"{}\"{}>{}</text>\n",
                label.at[0],
                label.at[1] + 0.34 * FONT,
                hex(label.colour),
                if label.is_bold { " font-weight=\"bold\"" } else { "" },
                escape(&label.text)
            )
        }
    }
}

fn style(pen: &Pen) -> String {
    let mut style = format!(" fill=\"{}\"", pen.fill.map_or_else(|| "none".to_owned(), hex));
    if let Some((colour, width)) = pen.stroke {
        style += &format!(" stroke=\"{}\" stroke-width=\"{width}\"", hex(colour));
    }
    style + if pen.is_dashed { " stroke-dasharray=\"3 2\"" } else { "" }
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
