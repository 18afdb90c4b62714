//! A drawing as a `tikzpicture`. It needs no TikZ library, only the macros of `latex::MACROS`.

use itertools::Itertools;

use super::{Colour, Drawing, FONT, Pen, Point, Shape};
use crate::report::document::escape::latex as escape;

pub(crate) fn tikz(drawing: &Drawing) -> String {
    let [from, to] = drawing.bounds().map(point);
    format!(
        "\\begin{{tikzpicture}}[x=1pt,y=-1pt,inner sep=0pt,font=\\sffamily\\fontsize{{{FONT}}}{{10}}\\selectfont]\n\
         \\useasboundingbox {from} rectangle {to};\n{}\\end{{tikzpicture}}",
        drawing.shapes.iter().map(command).collect::<String>()
    )
}

fn command(shape: &Shape) -> String {
    match shape {
        Shape::Line(points, pen) => {
            let points: Vec<String> = points.iter().copied().map(point).collect();
            let end = if pen.fill.is_some() { " -- cycle" } else { "" };
            format!("\\path[{}] {}{end};\n", style(pen), points.join(" -- "))
        }
        Shape::Bezier(points, pen) => {
            let [from, first, second, to] = points.map(point);
            format!("\\path[{}] {from} .. controls {first} and {second} .. {to};\n", style(pen))
        }
        Shape::Box(corners, radius, pen) => {
            let [from, to] = corners.map(point);
            format!("\\path[{},rounded corners={radius}pt] {from} rectangle {to};\n", style(pen))
        }
        Shape::Dot(at, radius, pen) => {
            format!("\\path[{}] {} circle[radius={radius}pt];\n", style(pen), point(*at))
        }
        Shape::Text(label) => {
            let anchor = label.anchor.pick(["base west", "base", "base east"]);
            format!(
                "\\node[anchor={anchor},text={}] at {} {{\\lacunafit{{{:.0}pt}}{{{}{}}}}};\n",
                rgb(label.colour),
                point([label.at[0], label.at[1] + 0.32 * FONT]),
                label.width + 5.0,
                if label.is_bold { "\\bfseries " } else { "" },
                escape(&label.text)
            )
        }
    }
}

fn style(pen: &Pen) -> String {
    let stroke =
        pen.stroke.map(|(colour, width)| format!("draw={},line width={width}pt", rgb(colour)));
    let fill = pen.fill.map(|colour| format!("fill={}", rgb(colour)));
    let dashes = pen.is_dashed.then(|| "dash pattern=on 3pt off 2pt".to_owned());
    [stroke, fill, dashes].into_iter().flatten().join(",")
}

fn point([x, y]: Point) -> String {
    format!("({x:.1},{y:.1})")
}

fn rgb([red, green, blue]: Colour) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}
