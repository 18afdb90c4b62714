//! Places by cost. Simulated annealing moves one node at a time, to be rid of what makes straight
//! lines hard to follow: crowded names, lines through names, crossings, narrow angles, length, and
//! arrows that point up (after Davidson and Harel, 1996).

use super::geometry::{Point, ROW_HEIGHT, Size, length, run};
use super::outline::Outline;
use crate::fit::random::Stream;

// Costs, in units of one crossing at a right angle.
const CROWDED: f64 = 14.0;
const THROUGH_A_NAME: f64 = 2.6;
const SHALLOW_CROSSING: f64 = 3.0;
const NARROW_FAN: f64 = 1.6;
const PER_COLUMN: f64 = 0.016;
const UPWARDS: f64 = 0.35;
const PER_COLUMN_FROM_KIN: f64 = 0.01;
/// Spreads the nodes over the room.
const REPULSION: f64 = 9.0;

/// The columns and rows that two names want between them, for a line and its arrowhead.
const ELBOW_ROOM: Point = [6.0, 3.0];
const MOVES_PER_NODE: usize = 320;
/// Bounds the work of one run, in pairs of things compared.
const MOST_COMPARISONS: usize = 4_000_000;
const TEMPERATURES: [f64; 2] = [2.5, 0.04];

pub(super) struct Annealer<'a> {
    outline: &'a Outline,
    room: Size,
    /// The middle of each name. Nodes past the end have no place yet, and cost nothing.
    pub places: Vec<Point>,
    links_at: Vec<Vec<usize>>,
}

impl<'a> Annealer<'a> {
    pub(super) fn new(outline: &'a Outline, room: Size, places: Vec<Point>) -> Self {
        let mut links_at = vec![Vec::new(); outline.widths.len()];
        for (place, link) in outline.links.iter().enumerate() {
            link.ends().into_iter().for_each(|end| links_at[end].push(place));
        }
        Self { outline, room, places, links_at }
    }

    /// Starts from rows in the order of the nodes' depth, and cools.
    pub(super) fn settle(outline: &'a Outline, room: Size, stream: &mut Stream) -> Vec<Point> {
        let (nodes, links) = (outline.widths.len(), outline.links.len());
        let mut this = Self::new(outline, room, vec![[0.0; 2]; nodes]);
        let [width, height] = room.map(|side| side as f64);
        let across = (nodes as f64).sqrt().ceil().max(1.0) as usize;
        for (rank, node) in outline.by_depth().into_iter().enumerate() {
            let x = ((rank % across) as f64 + 0.5) / across as f64;
            let y = ((rank / across) as f64 + 0.5) / nodes.div_ceil(across) as f64;
            this.places[node] = this.inside(node, [x * width, y * height]);
        }
        let per_move = (2 * links / nodes.max(1) + 1) * (nodes + links) + 1;
        let moves = (MOVES_PER_NODE * nodes).min(MOST_COMPARISONS / per_move);
        // A run that was cut short has no time to recover from heat.
        let ardour = moves as f64 / (MOVES_PER_NODE * nodes) as f64;
        for step in 0..moves {
            let [hot, cold] = TEMPERATURES;
            let cooled = 1.0 - ardour * (1.0 - step as f64 / moves as f64);
            let allowance = -hot * (cold / hot).powf(cooled) * stream.uniform().ln();
            let node = stream.below(nodes);
            if step % 8 == 0 {
                this.try_swap(node, stream.below(nodes), allowance);
                continue;
            }
            let reach = if step % 4 == 1 { 1.0 } else { 0.12 + 0.3 * (1.0 - cooled) };
            let [x, y] = this.places[node];
            let mut jitter = |side: f64| (2.0 * stream.uniform() - 1.0) * reach * side;
            let wanted = this.inside(node, [x + jitter(width), y + jitter(height)]);
            let most = this.cost(node, f64::INFINITY) + allowance;
            this.places[node] = wanted;
            if this.cost(node, most) > most {
                this.places[node] = [x, y];
            }
        }
        this.places
    }

    fn try_swap(&mut self, a: usize, b: usize, allowance: f64) {
        let both = |this: &Self| this.cost(a, f64::INFINITY) + this.cost(b, f64::INFINITY);
        let (before, old) = (both(self), [self.places[a], self.places[b]]);
        (self.places[a], self.places[b]) = (self.inside(a, old[1]), self.inside(b, old[0]));
        if both(self) > before + allowance {
            [self.places[a], self.places[b]] = old;
        }
    }

    /// Gives the next node the cheapest place that is left, and moves no other.
    pub(super) fn place_next(&mut self) {
        let node = self.places.len();
        self.places.push([0.0; 2]);
        let [width, height] = self.room;
        let mut best = (f64::INFINITY, [0.0; 2]);
        for y in (0..height).step_by(height / 24 + 1) {
            for x in (0..width).step_by(width / 24 + 1) {
                self.places[node] = self.inside(node, [x as f64, y as f64]);
                let cost = self.cost(node, best.0);
                if cost < best.0 {
                    best = (cost, self.places[node]);
                }
            }
        }
        self.places[node] = best.1;
    }

    /// The nearest place at which the name is whole, on a row of its own.
    fn inside(&self, node: usize, [x, y]: Point) -> Point {
        let half = self.half_width(node);
        let [width, height] = self.room.map(|side| side as f64);
        [x.min(width - half).max(half), y.floor().min(height - 1.0).max(0.0) + 0.5]
    }

    fn half_width(&self, node: usize) -> f64 {
        self.outline.widths[node] as f64 / 2.0
    }

    /// All that depends on where `node` is. It stops adding once it is past `most`.
    fn cost(&self, node: usize, most: f64) -> f64 {
        let placed = self.places.len();
        let mut cost: f64 =
            (0..placed).filter(|&other| other != node).map(|other| self.pair(node, other)).sum();
        let links = &self.outline.links;
        let drawn = || links.iter().map(|link| link.ends()).filter(|&[a, b]| a.max(b) < placed);
        for own in self.links_at[node].iter().map(|&place| links[place]) {
            let ends @ [from, to] = own.ends();
            if cost > most {
                return cost;
            } else if from.max(to) >= placed {
                continue;
            }
            let step = run(self.places[from], self.places[to]);
            cost += PER_COLUMN * length(step);
            cost += if !own.is_bidirected && step[1] < 0.0 { UPWARDS } else { 0.0 };
            cost += (0..placed).map(|other| self.through(ends, other)).sum::<f64>();
            for other in drawn() {
                // A pair of its own lines comes up twice.
                cost += self.meeting(ends, other) / if other.contains(&node) { 2.0 } else { 1.0 };
            }
        }
        cost + drawn().map(|ends| self.through(ends, node)).sum::<f64>()
    }

    fn pair(&self, a: usize, b: usize) -> f64 {
        let ([ax, ay], [bx, by]) = (self.places[a], self.places[b]);
        let columns = (ax - bx).abs() - self.half_width(a) - self.half_width(b);
        let rows = (ay - by).abs() - 1.0;
        let lack = (1.0 - columns / ELBOW_ROOM[0]).min(1.0 - rows / ELBOW_ROOM[1]).max(0.0);
        let apart = length(run([ax, ay], [bx, by]));
        let are_kin = self.outline.kin[a] == Some(b) || self.outline.kin[b] == Some(a);
        let kinship = if are_kin { PER_COLUMN_FROM_KIN * apart } else { 0.0 };
        CROWDED * lack * lack.max(0.4) + kinship + REPULSION / (1.0 + apart * apart / 14.0)
    }

    /// For a line that passes through a name or brushes it.
    fn through(&self, [from, to]: [usize; 2], node: usize) -> f64 {
        let (a, b, [x, y]) = (self.places[from], self.places[to], self.places[node]);
        let (half_width, half_height) = (self.half_width(node) + 1.5, 1.6);
        let is_aside = a[0].max(b[0]) < x - half_width
            || a[0].min(b[0]) > x + half_width
            || a[1].max(b[1]) < y - half_height
            || a[1].min(b[1]) > y + half_height;
        if is_aside || node == from || node == to {
            return 0.0;
        }
        let [dx, dy] = [b[0] - a[0], b[1] - a[1]];
        let offset = (dx * (y - a[1]) - dy * (x - a[0])).abs();
        let reach = dx.abs() * half_height + dy.abs() * half_width;
        if offset < reach { THROUGH_A_NAME * (1.0 - 0.6 * offset / reach) } else { 0.0 }
    }

    /// For two lines that cross, or that leave one node in nearly the same direction.
    fn meeting(&self, [a, b]: [usize; 2], [c, d]: [usize; 2]) -> f64 {
        let step = |from: usize, to: usize| run(self.places[from], self.places[to]);
        let cross = |u: Point, v: Point| u[0] * v[1] - u[1] * v[0];
        let cosine =
            |u: Point, v: Point| (u[0] * v[0] + u[1] * v[1]) / (length(u) * length(v) + 1e-9);
        let fan = |hub, x, y| {
            let narrowness = (cosine(step(hub, x), step(hub, y)) - 0.88) / 0.12;
            if x == y { 0.0 } else { NARROW_FAN * narrowness.max(0.0).powi(2) }
        };
        match () {
            _ if a == c => fan(a, b, d),
            _ if a == d => fan(a, b, c),
            _ if b == c => fan(b, a, d),
            _ if b == d => fan(b, a, c),
            _ => {
                let (u, v) = (step(a, b), step(c, d));
                let does_cross = cross(u, step(a, c)) * cross(u, step(a, d)) <= 0.0
                    && cross(v, step(c, a)) * cross(v, step(c, b)) <= 0.0
                    && cross(u, v).abs() > ROW_HEIGHT;
                if does_cross { 1.0 + SHALLOW_CROSSING * cosine(u, v).powi(4) } else { 0.0 }
            }
        }
    }
}
