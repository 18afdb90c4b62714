//! petgraph's search, over edges that are held as bit sets.

use petgraph::visit::{Bfs, GraphBase, GraphRef, IntoNeighbors, VisitMap};

use super::node_set::{NodeId, NodeSet, NodesInOrder};

/// `start` and all that repeated steps reach: the nearest first, and otherwise in the order found.
/// The nodes of one step are taken in the graph's order, so the order of edits changes nothing.
pub(crate) fn breadth_first(
    start: NodeId,
    step: impl Fn(NodeId) -> NodeSet + Copy,
) -> impl Iterator<Item = NodeId> {
    let mut search = Bfs { stack: [start].into(), discovered: NodeSet::of(start) };
    std::iter::from_fn(move || search.next(Successors(step)))
}

#[derive(Clone, Copy)]
struct Successors<F>(F);

impl<F> GraphBase for Successors<F> {
    type NodeId = NodeId;
    type EdgeId = (NodeId, NodeId);
}

impl<F: Copy> GraphRef for Successors<F> {}

impl<F: Fn(NodeId) -> NodeSet + Copy> IntoNeighbors for Successors<F> {
    type Neighbors = NodesInOrder;
    fn neighbors(self, node: NodeId) -> NodesInOrder {
        self.0(node).iter()
    }
}

impl VisitMap<NodeId> for NodeSet {
    fn visit(&mut self, node: NodeId) -> bool {
        std::mem::replace(self, *self | Self::of(node)) != *self
    }

    fn is_visited(&self, node: &NodeId) -> bool {
        self.contains(*node)
    }

    fn unvisit(&mut self, node: NodeId) -> bool {
        std::mem::replace(self, *self - Self::of(node)) != *self
    }
}
