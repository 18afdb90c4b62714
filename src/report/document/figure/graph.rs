//! The graph as a figure, from the same layout and the same routes as on screen.

use itertools::{Itertools, izip};

use super::{Anchor, BLUE, Drawing, GREY, INK, ORANGE, PALE_BLUE, Pen, Point, Ruler, Shape, WHITE};
use crate::graph::{Edge, Graph, Role};
use crate::layout::geometry::{Label, length};
use crate::layout::{Layout, Port, Route};
use crate::report::wording::graph::drawing;
use crate::text;

/// A cell of the layout's grid, in points.
const CELL: Point = [6.5, 14.0];
/// A box stands this far inside its cells, so that no line grazes it.
const INSET: f64 = 0.6;
const ARROW: f64 = 5.5;
const NOTE_LINE: f64 = 10.5;

/// The edges in `marked` are in another colour. Notes below say what the boxes hold and what has no line.
pub(crate) fn draw_graph(graph: &Graph, layout: &Layout, marked: &[Edge], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let names = layout.whole_names(graph);
    let width =
        |name: &String| (((drawing.width_of(name) + 10.0) / CELL[0]).ceil() as usize).max(4);
    let widths = names.iter().map(width).collect_vec();
    let mut board = layout.board(&widths, layout.room_for(&widths));
    let marked = marked.iter().map(|&edge| layout.link_of(edge)).collect_vec();
    let links =
        layout.links(graph).into_iter().chain(marked.clone()).sorted().dedup().collect_vec();
    for (&link, route) in links.iter().zip(board.route_all(&links)) {
        let is_among_variables =
            link.ends().iter().all(|&end| graph.role(layout.spots[end].leader).is_variable());
        let pen = match marked.contains(&link) {
            true => Pen::line(ORANGE, 1.3),
            false => Pen::line(if is_among_variables { GREY } else { INK }, 0.7),
        };
        let ends = link.ends().map(|end| board.labels[end]);
        let pen = if link.is_bidirected { pen.dashed() } else { pen };
        route
            .or_else(|| board.route_anyhow(link))
            .iter()
            .for_each(|it| draw_route(&mut drawing, it, ends, pen));
    }
    for ((spot, name), &label) in layout.spots.iter().zip(&names).zip(&board.labels) {
        draw_node(&mut drawing, graph.role(spot.leader), spot.is_box(), name, label);
    }
    let boxes = layout.spots.iter().zip(&names).filter(|(spot, _)| spot.is_box());
    let holds = |(spot, name): (&crate::layout::Spot, _)| {
        format!("{name}: {}.", graph.names(spot.members).join(", "))
    };
    let notes = boxes.map(holds).chain(drawing::notes(graph, layout)).collect_vec();
    let [[left, _], [_, bottom]] = drawing.bounds();
    let lines = notes.iter().flat_map(|note| text::wrap(note, board.size[0].max(50) * 5 / 4));
    for (place, line) in lines.enumerate() {
        let at = [left + 3.0, bottom + NOTE_LINE * (place + 1) as f64];
        drawing.fitted(at, &line, Anchor::Start, f64::MAX, false);
    }
    drawing
}

fn in_points([x, y]: Point) -> Point {
    [x * CELL[0], y * CELL[1]]
}

fn draw_node(drawing: &mut Drawing, role: Role, is_box: bool, name: &str, label: Label) {
    let round = CELL[1] / 2.0 - INSET;
    let weight = if is_box { 1.7 } else { 0.8 };
    let (radius, pen) = match role {
        Role::Observed => (1.5, Pen::line(INK, weight).filled(WHITE)),
        Role::Partial { .. } => (1.5, Pen::line(BLUE, weight).filled(PALE_BLUE)),
        Role::Indicator { .. } => (round, Pen::line(BLUE, weight).filled(WHITE)),
        Role::Latent => (round, Pen::line(GREY, weight).filled(WHITE).dashed()),
    };
    let centre @ [x, y] = in_points(label.centre());
    let [across, down] = [label.width as f64 * CELL[0], CELL[1]].map(|side| side / 2.0 - INSET);
    drawing.add(Shape::Box([[x - across, y - down], [x + across, y + down]], radius, pen));
    drawing.text(centre, name, Anchor::Middle, INK);
}

fn draw_route(drawing: &mut Drawing, route: &Route, ends: [Label; 2], pen: Pen) {
    let curves = route.curves.iter().map(|curve| curve.map(in_points)).collect_vec();
    let (Some(first), Some(last)) = (curves.first(), curves.last()) else { return };
    for (port, label, behind) in izip!(route.ports, ends, [first[1], last[2]]) {
        draw_end(drawing, port, label, behind, pen);
    }
    curves.into_iter().for_each(|curve| drawing.add(Shape::Bezier(curve, pen)));
}

/// Carries a line on from the middle of its port to the node, as nearly straight on from `behind` as
/// will still reach it.
fn draw_end(drawing: &mut Drawing, port: Port, label: Label, behind: Point, pen: Pen) {
    /// How far it may go sideways for each point that it goes towards the node.
    const MOST_SLANT: f64 = 1.3;
    let (start, outwards) = (in_points(port.centre()), port.side.outwards());
    let (axis, side) = if outwards[0] == 0.0 { (1, 0) } else { (0, 1) };
    let heading = [0, 1].map(|axis| start[axis] - behind[axis]);
    let slant = heading[side] / (-outwards[axis] * heading[axis]).max(1e-9);
    let depth = CELL[axis] / 2.0;
    let mut step = [0.0; 2];
    (step[axis], step[side]) =
        (-outwards[axis] * depth, depth * slant.clamp(-MOST_SLANT, MOST_SLANT));
    // It must land between the node's round corners.
    let flat = if side == 0 { label.width as f64 * CELL[0] / 2.0 - 4.0 } else { 2.5 };
    let middle = in_points(label.centre())[side] - start[side];
    step[side] = step[side].clamp(middle - flat, middle + flat);
    let tip = [start[0] + step[0], start[1] + step[1]];
    let [x, y] = step.map(|part| -ARROW * part / length(step));
    if !port.has_arrowhead {
        return drawing.line(start, tip, pen);
    }
    drawing.line(start, [tip[0] + x / 2.0, tip[1] + y / 2.0], Pen { is_dashed: false, ..pen });
    let barb = |side: f64| [tip[0] + x + side * y, tip[1] + y - side * x];
    let colour = pen.stroke.map_or(INK, |(colour, _)| colour);
    drawing.add(Shape::Line(vec![tip, barb(0.38), barb(-0.38)], Pen::solid(colour)));
}
