//! The way of one line across a board: the cheapest of a family of arcs, or where every one of them
//! meets a name or an arrowhead, a detour.

use std::collections::VecDeque;

use itertools::Itertools;

use super::board::{Board, Cell, DENSITY, Port, Route};
use super::geometry::{Curve, Point, ROW_HEIGHT, between, length, run, straight, trace};
use super::outline::Link;

/// How far an arc's control points stand from the straight line, in columns.
const BENDS: [f64; 7] = [0.0, 2.5, 5.0, 8.0, 12.0, 17.0, 24.0];
const PER_CELL: f64 = 0.25;
const PER_SQUARE_OF_BEND: f64 = 0.075;
/// Any bend at all, since the eye follows a straight line best.
const BENT: f64 = 4.0;
/// A bidirected edge is an arc by convention.
const STRAIGHT_BIDIRECTED: f64 = 8.0;
/// An arc within a row keeps to the outside, and leaves the middle to the lines between rows.
const INWARDS: f64 = 12.0;
/// The ports that are tried at each end, for each bend.
const PORTS_TRIED: usize = 4;

/// Whether a line may pass over, and end on, other lines' arrowheads.
#[derive(Clone, Copy, PartialEq)]
enum Manners {
    Strict,
    Pushy,
}

impl Board {
    /// A way that touches no name and no arrowhead, with cells of its own for its arrowheads.
    pub(crate) fn route(&self, link: Link) -> Option<Route> {
        self.arc(link).or_else(|| self.detour(link, Manners::Strict))
    }

    /// A way that only keeps clear of the names, for a figure that must show every edge.
    pub(crate) fn route_anyhow(&self, link: Link) -> Option<Route> {
        self.detour(link, Manners::Pushy)
    }

    /// What it costs a line that is not laid to go this way, if it may.
    pub(super) fn toll(&self, route: &Route) -> Option<f64> {
        route.curves.iter().map(|&curve| self.passage(curve, Manners::Strict, f64::MAX)).sum()
    }

    fn arc(&self, link: Link) -> Option<Route> {
        let [from, to] = link.ends().map(|end| self.labels[end].centre());
        let ports = self.free_ports(link, Manners::Strict);
        let mut best: Option<(f64, Route)> = None;
        for bend in BENDS.into_iter().flat_map(|bend| [bend, -bend]).skip(1) {
            let shape = match (bend.abs(), link.is_bidirected) {
                (0.0, true) => STRAIGHT_BIDIRECTED,
                (0.0, false) => 0.0,
                (size, _) => BENT + PER_SQUARE_OF_BEND * size * size,
            };
            let [_, first, second, _] = bent(from, to, 1.3 * bend);
            let middle = self.size[1] as f64 / 2.0;
            let is_inwards = from[1] == to[1] && (first[1] - from[1]) * (middle - from[1]) > 0.0;
            let shape = shape + if is_inwards { INWARDS } else { 0.0 };
            let aims = if bend == 0.0 { [to, from] } else { [first, second] };
            let tails = self.facing(&ports[0], from, aims[0]);
            let heads = self.facing(&ports[1], to, aims[1]);
            for (&(tail_cost, tail), &(head_cost, head)) in tails.iter().cartesian_product(&heads) {
                let curve = bent(tail.centre(), head.centre(), bend);
                let ends = slant(tail, curve[1]) + slant(head, curve[2]);
                let fixed = shape + tail_cost + head_cost + ends;
                let most = best.as_ref().map_or(f64::MAX, |(least, _)| *least) - fixed;
                if let Some(toll) = self.passage(curve, Manners::Strict, most)
                    && tail.cell != head.cell
                {
                    best = Some((fixed + toll, Route { ports: [tail, head], curves: vec![curve] }));
                }
            }
        }
        best.map(|(_, route)| route)
    }

    /// An arrowhead needs a cell that nothing else uses.
    fn free_ports(&self, link: Link, manners: Manners) -> [Vec<Port>; 2] {
        let is_free = |port: &Port| {
            let cell = self.cell_of(*port);
            manners == Manners::Pushy
                || cell.arrowheads == 0 && (cell.lines == 0 || !port.has_arrowhead)
        };
        [(link.from, link.is_bidirected), (link.to, true)]
            .map(|(node, has_arrowhead)| self.ports(node, has_arrowhead).filter(is_free).collect())
    }

    fn cell_of(&self, Port { cell: [x, y], .. }: Port) -> Cell {
        self.cell(y * self.size[0] + x)
    }

    /// The few ports of the name at `centre` that best face `aim`, with what each costs.
    fn facing(&self, ports: &[Port], centre: Point, aim: Point) -> Vec<(f64, Port)> {
        let direct = length(run(centre, aim));
        let costed = ports.iter().map(|&port| {
            let astray = length(run(port.centre(), aim)) - direct;
            let off_centre = (port.centre()[0] - centre[0]).abs() * port.side.outwards()[1].abs();
            let (own, toll) = (0.14 * off_centre, f64::from(self.cell_of(port).toll));
            (own + 0.2 * astray + toll + slant(port, aim), own, port)
        });
        let best = costed.k_smallest_by(PORTS_TRIED, |a, b| a.0.total_cmp(&b.0));
        best.map(|(_, cost, port)| (cost, port)).collect()
    }

    /// The tolls along a curve. Nothing if it is barred, or costs `most` or more.
    fn passage(&self, curve: Curve, manners: Manners, most: f64) -> Option<f64> {
        let (mut cost, mut last) = (0.0, usize::MAX);
        for point in trace(curve, DENSITY) {
            let index = self.index(point)?;
            if std::mem::replace(&mut last, index) != index {
                let cell = self.cell(index);
                cost += PER_CELL + f64::from(cell.toll);
                if is_barred(cell, manners) || cost >= most {
                    return None;
                }
            }
        }
        Some(cost)
    }

    /// A shortest way from cell to cell, pulled straight wherever nothing is in the way.
    fn detour(&self, link: Link, manners: Manners) -> Option<Route> {
        let [tails, heads] = self.free_ports(link, manners);
        let width = self.size[0];
        let index = |port: &Port| port.cell[1] * width + port.cell[0];
        let centre = |at: usize| [(at % width) as f64 + 0.5, (at / width) as f64 + 0.5];
        let mut came_from = vec![usize::MAX; width * self.size[1]];
        let mut waiting: VecDeque<usize> = tails.iter().map(index).collect();
        waiting.iter().for_each(|&at| came_from[at] = at);
        let head = loop {
            let at = waiting.pop_front()?;
            if let Some(head) = heads.iter().find(|head| index(head) == at && came_from[at] != at) {
                break *head;
            }
            let [x, y] = centre(at);
            for next in [[x - 1.0, y], [x + 1.0, y], [x, y - 1.0], [x, y + 1.0]] {
                let is_new = |&next: &usize| came_from[next] == usize::MAX;
                let next = self.index(next).filter(is_new);
                if let Some(next) = next.filter(|&next| !is_barred(self.cell(next), manners)) {
                    came_from[next] = at;
                    waiting.push_back(next);
                }
            }
        };
        let back = |&at: &usize| Some(came_from[at]).filter(|&before| before != at);
        let cells: Vec<usize> = std::iter::successors(Some(index(&head)), back).collect();
        let tail = *tails.iter().find(|tail| Some(&index(tail)) == cells.last())?;
        let (mut curves, mut corner) = (Vec::new(), cells.len() - 1);
        while corner > 0 {
            let leg = |to: usize| straight(centre(cells[corner]), centre(cells[to]));
            let is_clear = |&to: &usize| self.passage(leg(to), manners, f64::MAX).is_some();
            let next = (0..corner).find(is_clear).unwrap_or(corner - 1);
            curves.push(leg(next));
            corner = next;
        }
        Some(Route { ports: [tail, head], curves })
    }
}

fn is_barred(cell: Cell, manners: Manners) -> bool {
    cell.is_name || manners == Manners::Strict && cell.arrowheads > 0
}

/// An arc that swells to the left of its direction, or with a negative `bend` to the right.
fn bent(from: Point, to: Point, bend: f64) -> Curve {
    let step = run(from, to);
    let lift = bend / length(step).max(1.0);
    let control = |share: f64| {
        let [x, y] = between(from, to, share);
        [x + lift * step[1], y - lift * step[0] / ROW_HEIGHT]
    };
    let share = if bend == 0.0 { 1.0 / 3.0 } else { 0.27 };
    [from, control(share), control(1.0 - share), to]
}

/// The cost of a line that leaves a port towards `aim`, and not squarely away from the name. An
/// arrowhead points at its name, and so must agree with its line.
fn slant(port: Port, aim: Point) -> f64 {
    let (step, [x, y]) = (run(port.centre(), aim), port.side.outwards());
    let squareness = (step[0] * x + step[1] * y) / length(step).max(1e-9);
    let enough = if y == 0.0 { 0.85 } else { 0.45 };
    (if port.has_arrowhead { 14.0 } else { 8.0 }) * (enough - squareness).max(0.0)
}
