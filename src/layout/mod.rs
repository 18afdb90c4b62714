//! Where a graph's nodes and edges are drawn. The screen, SVG and TikZ all draw from this.
//!
//! A [`Layout`] gives each node, or box of like nodes, a place that does not depend on the size of the
//! drawing. A [`Board`] sets their names on a grid of cells of some size, and routes the lines between them.

mod anneal;
mod arrange;
mod board;
mod folds;
mod follow;
mod frame;
pub(crate) mod geometry;
mod names;
mod outline;
mod route;
mod spots;
mod tiers;

use itertools::Itertools;

pub(crate) use self::arrange::Folding;
pub(crate) use self::board::{Board, Port, Route, Side};
pub(crate) use self::folds::unjoined;
use self::frame::Frame;
use self::geometry::{Point, Size};
pub(crate) use self::names::cut_apart;
pub(crate) use self::outline::Link;
pub(crate) use self::spots::{Spot, label_width};
use crate::graph::{Edge, Graph, NodeId, NodeSet};

/// A longer name is cut in any drawing.
const LONGEST_NAME: usize = 34;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    /// Of the graph's nodes, by which they are known again after an edit.
    names: Vec<String>,
    /// Each node is in one. Where two would overlap, the later gives way.
    pub spots: Vec<Spot>,
    /// The cells that it was planned for.
    pub room: Size,
    /// How many names must fit side by side.
    across: usize,
    /// Of the `pos` that it was read from, if another program wrote those.
    foreign_frame: Option<Frame>,
    /// Someone chose these places, so no new layout replaces them unasked.
    pub is_by_hand: bool,
}

impl Layout {
    /// The place in [`Layout::spots`] of the one that holds a node.
    pub(crate) fn spot_of(&self, node: NodeId) -> usize {
        self.spots.iter().position(|spot| spot.members.contains(node)).unwrap_or(0)
    }

    pub(crate) fn spot(&self, node: NodeId) -> Spot {
        self.spots[self.spot_of(node)]
    }

    pub(crate) fn has_boxes(&self) -> bool {
        self.spots.iter().any(Spot::is_box)
    }

    fn groups(&self) -> Vec<NodeSet> {
        self.spots.iter().map(|spot| spot.members).collect()
    }

    fn frame(&self) -> Frame {
        self.foreign_frame.unwrap_or(Frame::of_room(self.room))
    }

    pub(crate) fn link_of(&self, edge: Edge) -> Link {
        spots::link(edge, |node| self.spot_of(node))
    }

    /// A line for each edge, or for all the edges between two boxes, but none where
    /// the variables are all joined and a note says so.
    pub(crate) fn links(&self, graph: &Graph) -> Vec<Link> {
        spots::links(&folds::shown(graph), &spots::owners(graph, &self.groups()))
    }

    /// What each spot is called in a drawing of this size.
    pub(crate) fn names(&self, graph: &Graph, size: Size) -> Vec<String> {
        spots::names(graph, &self.groups(), self.longest_name(size))
    }

    pub(crate) fn whole_names(&self, graph: &Graph) -> Vec<String> {
        self.names(graph, [usize::MAX; 2])
    }

    /// The planned room, widened for names that are longer than it allowed for.
    pub(crate) fn room_for(&self, widths: &[usize]) -> Size {
        let widest = widths.iter().max().map_or(0, |widest| widest.saturating_sub(spots::BRACKETS));
        [self.room[0].max(widest * self.across), self.room[1]]
    }

    fn longest_name(&self, [width, _]: Size) -> usize {
        (width / self.across).clamp(8, LONGEST_NAME)
    }

    pub(crate) fn board(&self, widths: &[usize], size: Size) -> Board {
        Board::new(&self.spots.iter().map(|spot| spot.at).collect_vec(), widths, size)
    }

    /// With a node, or its box, at another place, where it gives way to all the others.
    pub(crate) fn moved(&self, node: NodeId, to: Point) -> Self {
        let mut layout = Self { is_by_hand: true, ..self.clone() };
        let spot = layout.spots.remove(self.spot_of(node));
        layout.spots.push(Spot { at: to.map(|share| share.clamp(0.0, 1.0)), ..spot });
        layout
    }

    /// The graph with these places as its `pos`, from which [`Layout::of`] gives them back. Only the
    /// first node of a box has one, and the others name it. A `pos` that already says as much stays as it was written.
    pub(crate) fn stamped(&self, graph: &Graph) -> Graph {
        let mut stamped = graph.clone();
        let frame = self.frame();
        if self.foreign_frame.is_none() && !self.spots.is_empty() {
            stamped.set_bounds(frame.bounds());
        }
        for spot in &self.spots {
            if graph.position(spot.leader).map(|at| frame.share(at)) != Some(spot.at) {
                stamped.set_position(spot.leader, frame.position(spot.at));
            }
            spot.members.iter().skip(1).for_each(|node| stamped.set_host(node, spot.leader));
        }
        stamped
    }
}
