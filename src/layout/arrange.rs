//! A new layout: what to fold, how much room to plan for, and where everything goes.

use itertools::Itertools;

use super::anneal::Annealer;
use super::board::Board;
use super::folds::{self, SMALLEST_BOX};
use super::frame::Frame;
use super::geometry::{Point, Size};
use super::outline::Outline;
use super::spots::{self, Spot};
use super::{LONGEST_NAME, Layout, tiers};
use crate::fit::random::{Purpose, Stream};
use crate::graph::{Admg, Graph, NodeId, NodeSet};

/// The drawing's room at 80x24 under a lesson, at 80x24, and at 120x36. A layout is made for the
/// least room that can hold it, since it loses nothing by being stretched.
pub(super) const ROOMS: [Size; 3] = [[42, 11], [42, 17], [66, 28]];
/// The nodes and edges that the last two hold. A graph with more is folded.
const HELD: [(usize, usize); 2] = [(9, 16), (16, 22)];
/// A preset is folded sooner, since all its arrows are alike.
const MOST_UNFOLDED_WHEN_JOINED: usize = 8;
const MOST_IN_A_TIER: usize = 3;
/// Of so many runs, the one whose lines can be routed best is kept.
const RUNS: usize = 4;

/// Which like nodes to fold.
#[derive(Clone, Copy)]
pub(crate) enum Folding {
    /// Only if the graph is too large to draw whole, and never these.
    IfLarge(NodeSet),
    /// All but these.
    AllBut(NodeSet),
}

impl Layout {
    /// From the graph's `pos`, where it has any. A node with none is in the box that it names, if it has
    /// that box's arrows, or else goes where there is room.
    pub(crate) fn of(graph: &Graph, folding: Folding) -> Self {
        let placed: NodeSet = graph.ids().filter(|&node| graph.position(node).is_some()).collect();
        if placed.is_empty() {
            return Self::afresh(graph, folding, 0);
        }
        let shown = folds::shown(graph);
        let heads = shown.nodes() - graph.indicators();
        let with_guests =
            |host| heads.iter().filter(|&it| it == host || graph.host(it) == Some(host)).collect();
        let known: Vec<NodeSet> = (heads & placed).iter().map(with_guests).collect();
        let rest = heads - known.iter().copied().collect();
        let mut sets =
            known.into_iter().flat_map(|set| folds::alike(graph, &shown, set)).collect_vec();
        let is_placed =
            |node: &NodeId| graph.indicator_of(*node).is_some_and(|it| placed.contains(it));
        let apart: NodeSet = rest.iter().filter(is_placed).collect();
        sets.extend(fold(graph, &shown, folding).into_iter().map(|set| set & (rest - apart)));
        sets.extend(apart.iter().map(NodeSet::of));
        let mut groups = spots::groups(graph, sets);
        groups.sort_by_key(|group| !group.meets(placed));
        let (mut layout, outline) = Self::planned(graph, &shown, &groups);
        let positions = groups
            .iter()
            .filter_map(|it| it.iter().find_map(|node| graph.position(node)))
            .collect_vec();
        match graph.bounds().and_then(|bounds| Frame::room_of(bounds, ROOMS[0])) {
            Some(room) => layout.room = room,
            None => {
                // A few nodes in two tiers need rows above and below for their arcs.
                let is_tiered = is_for_tiers(graph, &groups) && outline.links.len() <= HELD[0].1;
                let (room, spare_rows) =
                    if is_tiered { (ROOMS[0], 2.0) } else { (layout.room, 1.0) };
                layout.room = room;
                layout.foreign_frame =
                    Some(Frame::around(&positions, &outline.widths, room, spare_rows));
            }
        }
        let frame = layout.frame();
        let shares =
            positions.iter().map(|&at| frame.share(at).map(|it| it.clamp(0.0, 1.0))).collect();
        layout.is_by_hand = true;
        layout.filled(&outline, &groups, shares)
    }

    /// Takes no notice of `pos`. Each `attempt` gives another layout.
    pub(crate) fn afresh(graph: &Graph, folding: Folding, attempt: u64) -> Self {
        let shown = folds::shown(graph);
        let groups = spots::groups(graph, fold(graph, &shown, folding));
        let (mut layout, outline) = Self::planned(graph, &shown, &groups);
        let is_few = attempt == 0 && is_for_tiers(graph, &groups);
        let tiered = is_few.then(|| tiers::places(&outline, ROOMS[0])).flatten();
        layout.room = if tiered.is_some() { ROOMS[0] } else { layout.room };
        let (room, places) =
            (layout.room, tiered.unwrap_or_else(|| best_run(&outline, layout.room, attempt)));
        layout.filled(&outline, &groups, shares(&places, room))
    }

    /// Whether folding in this way would give fewer things to draw.
    pub(crate) fn would_fold(&self, graph: &Graph, folding: Folding) -> bool {
        spots::groups(graph, fold(graph, &folds::shown(graph), folding)).len() < self.spots.len()
    }

    /// With a room to suit these groups, and no spots yet.
    fn planned(graph: &Graph, shown: &Admg, groups: &[NodeSet]) -> (Self, Outline) {
        let across = (groups.len() as f64).sqrt().ceil().max(2.0) as usize;
        let whole = spots::outline(graph, shown, groups, LONGEST_NAME);
        let room = room_for(&whole);
        let layout = Self {
            names: graph.ids().map(|node| graph.name(node).to_owned()).collect(),
            spots: Vec::new(),
            room,
            across,
            foreign_frame: None,
            is_by_hand: false,
        };
        let outline = spots::outline(graph, shown, groups, layout.longest_name(room));
        (layout, outline)
    }

    /// The first groups go to `known`, and each of the rest to the best place that is left.
    pub(super) fn filled(
        self,
        outline: &Outline,
        groups: &[NodeSet],
        mut known: Vec<Point>,
    ) -> Self {
        let cells = |share: &Point| [0, 1].map(|axis| share[axis] * self.room[axis] as f64);
        let mut annealer = Annealer::new(outline, self.room, known.iter().map(cells).collect());
        (known.len()..groups.len()).for_each(|_| annealer.place_next());
        known.extend(shares(&annealer.places[known.len()..], self.room));
        let spot = |(&members, at): (&NodeSet, Point)| {
            Some(Spot { members, leader: members.first()?, at })
        };
        Self { spots: groups.iter().zip(known).filter_map(spot).collect(), ..self }
    }
}

/// To the nearest half cell, which three decimals of `pos` hold exactly.
fn shares(places: &[Point], room: Size) -> Vec<Point> {
    places
        .iter()
        .map(|at| [0, 1].map(|axis| (2.0 * at[axis]).round() / 2.0 / room[axis] as f64))
        .collect()
}

fn fold(graph: &Graph, shown: &Admg, folding: Folding) -> Vec<NodeSet> {
    let (nodes, edges) = HELD[1];
    let nodes = if folds::unjoined(graph).is_some() { MOST_UNFOLDED_WHEN_JOINED } else { nodes };
    let is_large = graph.node_count() > nodes || shown.edges().count() > edges;
    let heads = shown.nodes() - graph.indicators();
    let apart = match folding {
        Folding::IfLarge(_) if !is_large => heads,
        Folding::IfLarge(apart) | Folding::AllBut(apart) => {
            apart.iter().map(|node| graph.variable_of(node).unwrap_or(node)).collect()
        }
    };
    let mut sets = folds::alike(graph, shown, heads - apart);
    sets.extend(apart.iter().map(NodeSet::of));
    // Boxes first, so that a row of a few reads from the many covariates to the outcome.
    sets.sort_by_key(|set| (set.len() < SMALLEST_BOX, set.first()));
    sets
}

pub(super) fn is_for_tiers(graph: &Graph, groups: &[NodeSet]) -> bool {
    let variables = groups.iter().filter(|group| group.meets(graph.variables())).count();
    variables <= MOST_IN_A_TIER && graph.latents().is_empty() && !graph.indicators().is_empty()
}

pub(super) fn room_for(outline: &Outline) -> Size {
    /// The columns that a node takes on average in the rooms as they are planned.
    const USUAL: usize = 16;
    let columns: usize = outline.widths.iter().map(|width| width + 4).sum();
    let nodes = outline.widths.len().max(columns / USUAL);
    if nodes <= HELD[0].0 && outline.links.len() <= HELD[0].1 {
        return ROOMS[1];
    }
    let growth = (nodes as f64 / HELD[1].0 as f64).sqrt().max(1.0);
    ROOMS[2].map(|side| (side as f64 * growth) as usize)
}

fn best_run(outline: &Outline, room: Size, attempt: u64) -> Vec<Point> {
    /// What a link with no route counts for, in tolls.
    const UNROUTED: f64 = 300.0;
    let is_small = outline.links.len() <= 3 * HELD[1].1;
    let run = |run: usize| {
        let places =
            Annealer::settle(outline, room, &mut Stream::new(attempt, Purpose::Layout, run));
        let mut board = Board::new(&shares(&places, room), &outline.widths, room);
        let routes = if is_small { board.route_all(&outline.links) } else { Vec::new() };
        let tolls = routes.iter().map(|route| {
            let Some(route) = route else { return UNROUTED };
            board.lay(route, -1);
            let toll = board.toll(route).unwrap_or(UNROUTED);
            board.lay(route, 1);
            toll
        });
        (tolls.sum::<f64>(), places)
    };
    (0..if is_small { RUNS } else { 1 })
        .map(run)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|it| it.1)
        .unwrap_or_default()
}
