//! A drawing on a grid of cells: where the names are, and what it costs a line to pass each cell.

use super::geometry::{Curve, Label, Point, Size, trace};
use super::outline::Link;

// What a line pays for a cell, where an empty one costs nothing but its length.
const BESIDE_A_NAME: f32 = 1.1;
const ON_A_LINE: f32 = 2.2;
const BESIDE_A_LINE: f32 = 0.45;
/// Such a line could be taken for the one that the arrowhead, or the tail, belongs to.
const BESIDE_AN_END: f32 = 2.0;

/// Lines are checked at so many points to a cell.
pub(super) const DENSITY: f64 = 1.5;

/// The side of a name at which a line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Above,
    Below,
    Left,
    Right,
}

impl Side {
    /// One cell away from the name.
    pub(crate) fn outwards(self) -> Point {
        match self {
            Self::Above => [0.0, -1.0],
            Self::Below => [0.0, 1.0],
            Self::Left => [-1.0, 0.0],
            Self::Right => [1.0, 0.0],
        }
    }
}

/// A cell that touches a name, where a line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    pub cell: [usize; 2],
    pub side: Side,
    pub has_arrowhead: bool,
}

impl Port {
    pub(crate) fn centre(self) -> Point {
        self.cell.map(|part| part as f64 + 0.5)
    }
}

/// A line from the middle of one port to the middle of another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Route {
    pub ports: [Port; 2],
    pub curves: Vec<Curve>,
}

impl Route {
    pub(crate) fn points(&self, density: f64) -> impl Iterator<Item = Point> {
        self.curves.iter().flat_map(move |&curve| trace(curve, density))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub is_name: bool,
    pub arrowheads: i16,
    pub lines: i16,
    pub toll: f32,
}

#[derive(Clone)]
pub(crate) struct Board {
    pub size: Size,
    pub labels: Vec<Label>,
    cells: Vec<Cell>,
}

impl Board {
    /// Sets each name as near to its place, a share of the board, as earlier names allow. So a name
    /// never moves for a later one, and none covers another. The board grows if they cannot all fit.
    pub(crate) fn new(places: &[Point], widths: &[usize], least: Size) -> Self {
        let mut size = [widths.iter().copied().fold(least[0], usize::max), least[1].max(1)];
        let labels = loop {
            match set_labels(places, widths, size) {
                Some(labels) => break labels,
                None => size = size.map(|side| side + side / 4 + 1),
            }
        };
        let mut board = Self { size, labels, cells: vec![Cell::default(); size[0] * size[1]] };
        for Label { x, y, width } in board.labels.clone() {
            board.charge([x, y], [width, 1], BESIDE_A_NAME);
            (x..x + width).for_each(|x| board.cells[y * size[0] + x].is_name = true);
        }
        board
    }

    /// The cell that holds a point, if the point is on the board.
    pub(super) fn index(&self, [x, y]: Point) -> Option<usize> {
        let [width, height] = self.size;
        (x >= 0.0 && y >= 0.0 && (x as usize) < width && (y as usize) < height)
            .then(|| y as usize * width + x as usize)
    }

    pub(super) fn cell(&self, index: usize) -> Cell {
        self.cells[index]
    }

    /// Where a line may end at a node.
    pub(super) fn ports(&self, node: usize, has_arrowhead: bool) -> impl Iterator<Item = Port> {
        let Label { x, y, width } = self.labels[node];
        let flanks = [([x.wrapping_sub(1), y], Side::Left), ([x + width, y], Side::Right)];
        let rows = (x..x + width)
            .flat_map(move |x| [([x, y.wrapping_sub(1)], Side::Above), ([x, y + 1], Side::Below)]);
        let all = rows.chain(flanks).map(move |(cell, side)| Port { cell, side, has_arrowhead });
        all.filter(|port| self.index(port.centre()).is_some_and(|at| !self.cells[at].is_name))
    }

    /// Lays a line, so that later ones keep away from it; or with a `count` of -1, takes it up.
    pub(crate) fn lay(&mut self, route: &Route, count: i16) {
        let mut passed: Vec<usize> =
            route.points(DENSITY).filter_map(|at| self.index(at)).collect();
        passed.sort_unstable();
        passed.dedup();
        let (width, times) = (self.size[0], f32::from(count));
        let mut beside = Vec::new();
        for &at in &passed {
            self.cells[at].lines += count;
            self.cells[at].toll += times * ON_A_LINE;
            let (x, y) = ((at % width) as f64, (at / width) as f64);
            let around = [[x - 1.0, y], [x + 1.0, y], [x, y - 1.0], [x, y + 1.0]];
            beside.extend(around.into_iter().filter_map(|at| self.index(at)));
        }
        beside.sort_unstable();
        beside.dedup();
        beside.into_iter().for_each(|at| self.cells[at].toll += times * BESIDE_A_LINE);
        for Port { cell: [x, y], has_arrowhead, .. } in route.ports {
            self.cells[y * width + x].arrowheads += count * i16::from(has_arrowhead);
            self.charge(
                [x, y],
                [1, 1],
                times * BESIDE_AN_END * if has_arrowhead { 1.0 } else { 0.5 },
            );
        }
    }

    /// Adds to the toll of a block of cells and of those around it.
    fn charge(&mut self, [x, y]: [usize; 2], [columns, rows]: Size, toll: f32) {
        let [width, height] = self.size;
        for y in y.saturating_sub(1)..height.min(y + rows + 1) {
            let row = &mut self.cells[y * width..][x.saturating_sub(1)..width.min(x + columns + 1)];
            row.iter_mut().for_each(|cell| cell.toll += toll);
        }
    }

    /// Routes and lays every link, the short ones first, and then each again in view of all the
    /// others. A link that finds no way, or no cell for its arrowhead, has no route.
    pub(crate) fn route_all(&mut self, links: &[Link]) -> Vec<Option<Route>> {
        const MOST_REROUTED: usize = 40;
        let span = |link: &Link| {
            let [from, to] = link.ends().map(|end| self.labels[end].centre());
            super::geometry::length(super::geometry::run(from, to)) as usize
        };
        let mut order: Vec<usize> = (0..links.len()).collect();
        order.sort_by_key(|&place| (links[place].is_bidirected, span(&links[place])));
        let mut routes: Vec<Option<Route>> = vec![None; links.len()];
        for _ in 0..if links.len() > MOST_REROUTED { 1 } else { 3 } {
            for &place in &order {
                routes[place].iter().for_each(|old| self.lay(old, -1));
                routes[place] = self.route(links[place]).or(routes[place].take());
                routes[place].iter().for_each(|new| self.lay(new, 1));
            }
        }
        routes
    }
}

fn set_labels(places: &[Point], widths: &[usize], [columns, rows]: Size) -> Option<Vec<Label>> {
    /// The columns and rows to keep between names, each with how many columns a name would move for it.
    const GAPS: [(Size, usize); 3] = [([3, 1], 0), ([2, 0], 12), ([1, 0], 24)];
    let mut labels: Vec<Label> = Vec::new();
    for (place, &width) in places.iter().zip(widths) {
        // Off the lines between cells, where rounding would decide.
        let [x, y] = place.map(|share| share + 1e-9);
        let x = ((x * columns as f64 - width as f64 / 2.0).round() as usize).min(columns - width);
        let wanted = Label { x, y: ((y * rows as f64) as usize).min(rows - 1), width };
        let clears = |label: Label, gap| labels.iter().all(|&other| label.clears(other, gap));
        if clears(wanted, GAPS[0].0) {
            labels.push(wanted);
            continue;
        }
        let mut best: Option<(usize, Label)> = None;
        let mut near: Vec<usize> = (0..rows).collect();
        near.sort_by_key(|y| y.abs_diff(wanted.y));
        for (x, y) in near.into_iter().flat_map(|y| (0..=columns - width).map(move |x| (x, y))) {
            let (label, moved) =
                (Label { x, y, width }, x.abs_diff(wanted.x) + 2 * y.abs_diff(wanted.y));
            let is_better = |cost: usize| best.is_none_or(|(least, _)| cost < least);
            let found =
                GAPS.iter().find(|(gap, cost)| is_better(moved + cost) && clears(label, *gap));
            best = found.map(|(_, cost)| (moved + cost, label)).or(best);
        }
        labels.push(best?.1);
    }
    Some(labels)
}
