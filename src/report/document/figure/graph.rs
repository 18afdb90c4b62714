//! The graph as a picture: variables in one tier, each with its indicator opposite, and edges
//! that bend round whatever is in their way.

use super::{
    Anchor, BLUE, Drawing, GREY, INK, ORANGE, PALE_BLUE, Pen, Point, Ruler, Shape, WHITE, along,
};
use crate::graph::{Edge, EdgeKind, Graph, NodeId, Role};

const HALF_HEIGHT: f64 = 8.5;
const GAP: f64 = 26.0;
/// Tiers any longer run down the page and not across it.
const WIDEST: f64 = 540.0;
const STEPS: usize = 48;
const ARROW: f64 = 5.5;

#[derive(Clone, Copy, Default)]
struct Place {
    centre: Point,
    half_width: f64,
}

impl Place {
    fn covers(&self, [x, y]: Point, margin: f64) -> bool {
        (x - self.centre[0]).abs() < self.half_width + margin
            && (y - self.centre[1]).abs() < HALF_HEIGHT + margin
    }
}

/// Draws `edges` of the graph, and those in `marked` in another colour.
pub(crate) fn draw_graph(graph: &Graph, edges: &[Edge], marked: &[Edge], ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(ruler);
    let half_width = |node| (drawing.width_of(graph.name(node)) / 2.0 + 6.0).max(12.0);
    let places = lay_out(graph, &graph.ids().map(half_width).collect::<Vec<_>>());
    for &edge in edges {
        let is_in_a_tier = graph.role(edge.from).is_variable() && graph.role(edge.to).is_variable();
        let mut pen = Pen::line(if is_in_a_tier { GREY } else { INK }, 0.7);
        if marked.contains(&edge) {
            pen = Pen::line(ORANGE, 1.3);
        }
        draw_edge(&mut drawing, edge, route(graph, edge, &places), &places, pen);
    }
    for (node, &Place { centre: [x, y], half_width }) in graph.ids().zip(&places) {
        let (radius, pen) = match graph.role(node) {
            Role::Observed => (1.5, Pen::line(INK, 0.7).filled(WHITE)),
            Role::Partial { .. } => (1.5, Pen::line(BLUE, 0.9).filled(PALE_BLUE)),
            Role::Indicator { .. } => (HALF_HEIGHT, Pen::line(BLUE, 0.9).filled(WHITE)),
            Role::Latent => (HALF_HEIGHT, Pen::line(GREY, 0.7).filled(WHITE).dashed()),
        };
        let corners = [[x - half_width, y - HALF_HEIGHT], [x + half_width, y + HALF_HEIGHT]];
        drawing.add(Shape::Box(corners, radius, pen));
        drawing.text([x, y], graph.name(node), Anchor::Middle, INK);
    }
    drawing
}

fn lay_out(graph: &Graph, half_widths: &[f64]) -> Vec<Place> {
    let half = |node: NodeId| half_widths[node.index()];
    let mut variables = graph.drawn().topological_order();
    variables.retain(|&node| graph.role(node).is_variable());
    let pair = |node: NodeId| graph.indicator_of(node).map_or(0.0, half).max(half(node));
    let is_across = variables.iter().map(|&node| 2.0 * pair(node) + GAP).sum::<f64>() <= WIDEST;
    let widest = half_widths.iter().copied().fold(0.0, f64::max);
    let (depth, beyond) =
        if is_across { (84.0, 62.0) } else { (2.0 * widest + 130.0, 2.0 * widest + 50.0) };
    let extent =
        |half_width: f64| if is_across { half_width + GAP / 2.0 } else { HALF_HEIGHT + 9.0 };
    // A place along its tier, and the tier's depth.
    let mut spots = vec![[0.0; 2]; graph.node_count()];
    let mut reached = 0.0;
    for &node in &variables {
        let middle = reached + extent(pair(node)) + if variables.len() < 5 { 8.0 } else { 0.0 };
        spots[node.index()] = [middle, 0.0];
        graph.indicator_of(node).into_iter().for_each(|own| spots[own.index()] = [middle, depth]);
        reached = 2.0 * middle - reached;
    }
    // A latent goes beyond the tier that it touches; one that touches both goes past their end.
    let mut latents: Vec<(NodeId, Point)> = Vec::new();
    for latent in graph.latents().iter() {
        let near = graph.drawn().neighbours(latent) - graph.latents();
        let middle =
            near.iter().map(|n| spots[n.index()][0]).sum::<f64>() / near.len().max(1) as f64;
        let spot = match (near.meets(graph.variables()), near.meets(graph.indicators())) {
            (true, true) => [reached + extent(half(latent)), depth / 2.0],
            (false, true) => [middle, depth + beyond],
            (_, false) => [middle, -beyond],
        };
        latents.push((latent, spot));
    }
    latents.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]).then(a.1[0].total_cmp(&b.1[0])));
    for tier in latents.chunk_by(|a, b| a.1[1] == b.1[1]) {
        let mut free = f64::MIN;
        for &(latent, [wanted, depth]) in tier {
            let middle = wanted.max(free + extent(half(latent)));
            spots[latent.index()] = [middle, depth];
            free = middle + extent(half(latent));
        }
    }
    let place = |(&[along, depth], &half_width): (&Point, &f64)| Place {
        centre: if is_across { [along, depth] } else { [depth, along] },
        half_width,
    };
    spots.iter().zip(half_widths).map(place).collect()
}

/// The flattest curve between two centres that meets no other node, or else the one that meets fewest.
fn route(graph: &Graph, edge: Edge, places: &[Place]) -> [Point; 4] {
    let ends = [edge.from.index(), edge.to.index()];
    let [from, to] = ends.map(|end| places[end].centre);
    let run = [to[0] - from[0], to[1] - from[1]];
    let length = run[0].hypot(run[1]);
    let normal = [run[1] / length, -run[0] / length];
    // Arcs within a tier bend away from the other tier.
    let is_low = graph.role(edge.from).is_indicator() && graph.role(edge.to).is_indicator();
    let outward = if (normal[0] + normal[1] > 0.0) == is_low { 1.0 } else { -1.0 };
    let curve = |bend: f64| {
        let lift = outward * bend * (20.0 + 0.1 * length);
        let control = |t: f64| [0, 1].map(|axis| from[axis] + t * run[axis] + lift * normal[axis]);
        [from, control(0.15), control(0.85), to]
    };
    let hits = |curve: &[Point; 4]| {
        let points: Vec<Point> =
            (1..STEPS).map(|t| along(curve, [t as f64 / STEPS as f64; 3])).collect();
        let others = places.iter().enumerate().filter(|(place, _)| !ends.contains(place));
        others.filter(|(_, place)| points.iter().any(|&point| place.covers(point, 3.0))).count()
    };
    let bends: &[f64] = match edge.kind {
        EdgeKind::Directed => &[0.0, 0.8, 1.2, -0.8, 1.7, -1.2, 2.4, 3.4],
        EdgeKind::Bidirected => &[1.45, -1.0, 2.0, -1.45, 2.9, 4.0],
    };
    let curves = || bends.iter().map(|&bend| curve(bend));
    let clear = curves().find(|curve| hits(curve) == 0);
    clear.or_else(|| curves().min_by_key(hits)).unwrap_or_else(|| curve(0.0))
}

fn draw_edge(drawing: &mut Drawing, edge: Edge, curve: [Point; 4], places: &[Place], pen: Pen) {
    let at = |t: f64| along(&curve, [t; 3]);
    // Where the curve leaves a node, going from the node's end towards the middle.
    let leaves = |node: NodeId, mut inside: f64, margin: f64| {
        let mut outside = 1.0 - inside;
        for _ in 0..16 {
            let middle = (inside + outside) / 2.0;
            let is_inside = places[node.index()].covers(at(middle), margin);
            *(if is_inside { &mut inside } else { &mut outside }) = middle;
        }
        outside
    };
    let mut head = |node: NodeId, end: f64| {
        let (tip, back) = (at(leaves(node, end, 1.0)), leaves(node, end, 3.5));
        let run = [0, 1].map(|axis| at(back)[axis] - tip[axis]);
        let [x, y] = run.map(|part| ARROW * part / run[0].hypot(run[1]).max(1e-9));
        let barb = |side: f64| [tip[0] + x + side * y, tip[1] + y - side * x];
        let colour = pen.stroke.map_or(INK, |(colour, _)| colour);
        drawing.add(Shape::Line(vec![tip, barb(0.38), barb(-0.38)], Pen::solid(colour)));
        back
    };
    let b = head(edge.to, 1.0);
    let (a, pen) = match edge.kind {
        EdgeKind::Directed => (leaves(edge.from, 0.0, -2.0), pen),
        EdgeKind::Bidirected => (head(edge.from, 0.0), pen.dashed()),
    };
    let part = [[a, a, a], [a, a, b], [a, b, b], [b, b, b]].map(|steps| along(&curve, steps));
    drawing.add(Shape::Bezier(part, pen));
}
