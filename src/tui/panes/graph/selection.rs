//! The edges that a key would toggle: one, all between two boxes, or a whole row or column.

use itertools::Itertools;

use super::Editor;
use crate::graph::{Edge, EdgeKind, Graph, NodeId, NodeSet};
use crate::tui::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Between the cursor's two ends.
    Pair(EdgeKind),
    /// From its first end to every node of the same kind as its second.
    Row,
    /// To its second end from every node of the same kind as its first.
    Column,
}

/// Only those that the graph has or could have, unless there is just one, whose refusal gives the reason.
pub(super) fn edges(state: &State, reach: Reach, editor: Editor) -> Vec<Edge> {
    let graph = state.graph();
    let Some((from, to)) = state.graph_pane.cursor(graph) else { return Vec::new() };
    let layout = state.layout().filter(|_| editor == Editor::Drawing);
    let boxed = |node| layout.map_or(NodeSet::of(node), |it| it.spot(node).members);
    let (tails, heads, kind) = match reach {
        Reach::Pair(kind) => (boxed(from), boxed(to), kind),
        // On one node alone, a row is its effects on missingness and a column its causes.
        Reach::Row if from == to => (boxed(from), graph.indicators(), EdgeKind::Directed),
        Reach::Column if from == to => (graph.variables(), boxed(to), EdgeKind::Directed),
        Reach::Row => (boxed(from), kind_of(graph, to), EdgeKind::Directed),
        Reach::Column => (kind_of(graph, from), boxed(to), EdgeKind::Directed),
    };
    let is_one =
        matches!(reach, Reach::Pair(_)) && (tails.len() * heads.len() == 1 || tails == heads);
    let one = Edge::new(from, if tails == heads { from } else { to }, kind);
    // An edge to a variable's own indicator loses the answer, so it is only ever toggled by itself.
    let is_own =
        |a: NodeId, b: NodeId| graph.indicator_of(a) == Some(b) || graph.indicator_of(b) == Some(a);
    let from_one = |tail: NodeId| {
        let ends =
            (graph.legal_ends(tail, kind) & heads).iter().filter(move |&head| !is_own(tail, head));
        ends.map(move |head| Edge::new(tail, head, kind))
    };
    let all = if is_one { Vec::new() } else { tails.iter().flat_map(from_one).collect_vec() };
    if all.is_empty() && matches!(reach, Reach::Pair(_)) { vec![one] } else { all }
}

fn kind_of(graph: &Graph, node: NodeId) -> NodeSet {
    let kinds = [graph.variables(), graph.indicators(), graph.latents()];
    kinds.into_iter().find(|kind| kind.contains(node)).unwrap_or_default()
}

/// What the status line speaks of: the cursor's arrows, or its bidirected edges if it was sent to one
/// or has only those.
pub(super) fn previewed(state: &State) -> Vec<Edge> {
    let [arrows, both_ways] = [EdgeKind::Directed, EdgeKind::Bidirected]
        .map(|kind| edges(state, Reach::Pair(kind), state.graph_pane.editor));
    let is_there = |edges: &[Edge]| edges.iter().any(|&edge| state.graph().has_edge(edge));
    let has_only_those = is_there(&both_ways) && !is_there(&arrows);
    if state.graph_pane.is_on_bidirected || has_only_those { both_ways } else { arrows }
}
