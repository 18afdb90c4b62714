//! Routes edges between two fixed tiers of nodes, on a grid of characters.
//!
//! Nodes never move: their places depend on their names and the room, and not on the edges. Each
//! parent owns a vertical line and each child a horizontal lane; a dot where they meet is the
//! edge. A bidirected edge has a dashed lane of its own.

use std::collections::BTreeMap;

/// The rows that hold no lane: the two tiers, and the arrowheads next to each.
pub(crate) const FIXED_ROWS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Variables,
    Indicators,
}

/// The columns that a variable, and its indicator below it, take up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub x: usize,
    /// At least 3, and at least 5 with an indicator, so that every line has a column to itself.
    pub width: usize,
    pub has_indicator: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub slot: usize,
    pub tier: Tier,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Wire {
    pub from: Place,
    pub to: Place,
    pub bidirected: bool,
    pub emphasis: Emphasis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Emphasis {
    None,
    /// Under the matrix's cursor.
    Cursor,
    /// Part of why identification fails. Drawn heavy, so that it shows without colour.
    Lit,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub glyph: char,
    pub emphasis: Emphasis,
    /// The wire that a click here stands for.
    pub wire: Option<usize>,
}

/// Marks by row and column.
pub(super) type Grid = BTreeMap<(usize, usize), Mark>;

/// Lanes are stacked in this order, which lets the lines into a variable and into its indicator
/// share a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LaneOwner {
    Variable(Place),
    Bidirected(usize),
    Indicator(Place),
}

impl LaneOwner {
    fn band(self) -> usize {
        match self {
            Self::Variable(_) => 0,
            Self::Bidirected(_) => 1,
            Self::Indicator(_) => 2,
        }
    }
}

#[derive(Clone, Copy)]
struct Lane {
    left: usize,
    right: usize,
    row: usize,
}

pub(super) struct Board<'a> {
    pub slots: &'a [Slot],
    pub height: usize,
}

impl Board<'_> {
    /// Draws `wires`, or nothing if their lanes need more rows than there are.
    pub(crate) fn route(&self, wires: &[Wire]) -> Option<Grid> {
        let lanes = self.lanes(wires)?;
        let mut strokes: Vec<Stroke> = Vec::new();
        for (number, wire) in wires.iter().enumerate() {
            let mut stroke = |layer, x, y, glyph| {
                let clickable =
                    layer == Layer::Dot || layer == Layer::Horizontal && wire.bidirected;
                let mark =
                    Mark { glyph, emphasis: wire.emphasis, wire: clickable.then_some(number) };
                strokes.push(Stroke { layer, at: (y, x), mark });
            };
            match self.gap_between(wire) {
                Some(gap) => self.straight(wire, gap, &mut stroke),
                None => self.through_lane(wire, lanes[&owner(number, wire)], &mut stroke),
            }
        }
        strokes.sort_by_key(|stroke| (stroke.layer, stroke.mark.emphasis));
        let mut grid = Grid::new();
        for Stroke { at, mut mark, layer } in strokes {
            // A dot stays the mark of its own edge, but a shared corner is lit with any of them.
            if let (Some(under), Layer::Corner) = (grid.get(&at), layer) {
                mark.emphasis = mark.emphasis.max(under.emphasis);
            }
            grid.insert(at, mark);
        }
        Some(grid)
    }

    pub(crate) fn row_of(&self, tier: Tier) -> usize {
        if tier == Tier::Variables { 0 } else { self.height.saturating_sub(1) }
    }

    /// The free columns between neighbours in one tier, which an arrow can cross directly.
    fn gap_between(&self, wire: &Wire) -> Option<(usize, usize)> {
        let (first, second) = (wire.from.slot.min(wire.to.slot), wire.from.slot.max(wire.to.slot));
        let (start, end) = (self.slots[first].x + self.slots[first].width, self.slots[second].x);
        let beside = wire.from.tier == wire.to.tier && second == first + 1;
        (beside && !wire.bidirected && end >= start + 2).then(|| (start, end - 1))
    }

    /// The columns of a wire's vertical lines, at its tail and at its head.
    fn ports(&self, wire: &Wire) -> (usize, usize) {
        let middle = |place: Place| self.slots[place.slot].x + self.slots[place.slot].width / 2;
        if wire.bidirected {
            let beside = |place: Place| match (place.tier, self.slots[place.slot].has_indicator) {
                (Tier::Variables, true) => middle(place) - 1,
                _ => middle(place) + 1,
            };
            return (beside(wire.from), beside(wire.to));
        }
        let Slot { x, width, .. } = self.slots[wire.from.slot];
        let inset = usize::from(width >= 7);
        let offset = if wire.from.tier == Tier::Variables { inset } else { width - 1 - inset };
        (x + offset, middle(wire.to))
    }

    fn lanes(&self, wires: &[Wire]) -> Option<BTreeMap<LaneOwner, Lane>> {
        let mut lanes: BTreeMap<LaneOwner, Lane> = BTreeMap::new();
        for (number, wire) in
            wires.iter().enumerate().filter(|(_, wire)| self.gap_between(wire).is_none())
        {
            let (tail, head) = self.ports(wire);
            let point = Lane { left: head, right: head, row: 0 };
            let lane = lanes.entry(owner(number, wire)).or_insert(point);
            (lane.left, lane.right) =
                (lane.left.min(tail).min(head), lane.right.max(tail).max(head));
        }
        // Lanes of one band share a row wherever they do not touch.
        let mut bands: [Vec<Vec<Lane>>; 3] = Default::default();
        for (owner, lane) in &mut lanes {
            let rows = &mut bands[owner.band()];
            let apart = |other: &Lane| other.right + 1 < lane.left || lane.right + 1 < other.left;
            lane.row = rows.iter().position(|row| row.iter().all(apart)).unwrap_or(rows.len());
            if lane.row == rows.len() {
                rows.push(Vec::new());
            }
            rows[lane.row].push(*lane);
        }
        let [top, middle, bottom] = bands.map(|rows| rows.len());
        let spare = self.height.checked_sub(FIXED_ROWS + top + middle + bottom)?;
        for (owner, lane) in &mut lanes {
            lane.row += 2 + [0, top + spare / 2, top + middle + spare][owner.band()];
        }
        Some(lanes)
    }

    fn straight(&self, wire: &Wire, (start, end): (usize, usize), stroke: &mut impl Pen) {
        let y = self.row_of(wire.from.tier);
        (start..=end).for_each(|x| stroke(Layer::Dot, x, y, line_glyphs(wire).0));
        let (x, head) = if wire.from.slot < wire.to.slot { (end, '▸') } else { (start, '◂') };
        stroke(Layer::Dot, x, y, head);
    }

    fn through_lane(&self, wire: &Wire, lane: Lane, stroke: &mut impl Pen) {
        let (tail, head) = self.ports(wire);
        let (across, upright) = line_glyphs(wire);
        (tail.min(head)..=tail.max(head))
            .for_each(|x| stroke(Layer::Horizontal, x, lane.row, across));
        for (x, tier, arrow) in
            [(tail, wire.from.tier, wire.bidirected), (head, wire.to.tier, true)]
        {
            let (rows, tip, arrowhead, corners) = match tier {
                Tier::Variables => (1..lane.row, 1, '▴', ['╰', '╯', '┴']),
                Tier::Indicators => {
                    (lane.row + 1..self.height - 1, self.height - 2, '▾', ['╭', '╮', '┬'])
                }
            };
            rows.for_each(|y| stroke(Layer::Vertical, x, y, upright));
            if arrow {
                stroke(Layer::Corner, x, tip, arrowhead);
                let side = if x == lane.left { 0 } else { 1 + usize::from(x < lane.right) };
                stroke(Layer::Corner, x, lane.row, corners[side]);
            } else {
                let dot = if wire.emphasis == Emphasis::Lit { '◆' } else { '●' };
                stroke(Layer::Dot, x, lane.row, dot);
            }
        }
    }
}

/// Later layers cover earlier ones, so lines that merely cross never look joined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Horizontal,
    Vertical,
    Corner,
    Dot,
}

struct Stroke {
    layer: Layer,
    at: (usize, usize),
    mark: Mark,
}

/// Takes a layer, a column, a row and a glyph.
trait Pen: FnMut(Layer, usize, usize, char) {}
impl<F: FnMut(Layer, usize, usize, char)> Pen for F {}

fn owner(number: usize, wire: &Wire) -> LaneOwner {
    match (wire.bidirected, wire.to.tier) {
        (true, _) => LaneOwner::Bidirected(number),
        (false, Tier::Variables) => LaneOwner::Variable(wire.to),
        (false, Tier::Indicators) => LaneOwner::Indicator(wire.to),
    }
}

/// Horizontal and vertical.
fn line_glyphs(wire: &Wire) -> (char, char) {
    match (wire.bidirected, wire.emphasis == Emphasis::Lit) {
        (false, false) => ('─', '│'),
        (false, true) => ('━', '┃'),
        (true, false) => ('╌', '╎'),
        (true, true) => ('╍', '╏'),
    }
}
