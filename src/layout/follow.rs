//! A layout after an edit to its graph. Whatever had a place keeps it.

use itertools::Itertools;

use super::folds;
use super::geometry::Point;
use super::{LONGEST_NAME, Layout, arrange, spots};
use crate::graph::{Graph, NodeId, NodeSet};

/// A toggle inside a box sets free at most four variables, with their indicators. An edit that needs
/// far more new places has made another graph.
const MOST_NEW_PLACES: usize = 12;

impl Layout {
    /// New nodes, and those that no longer have the arrows of their box, go where there is room.
    /// Nothing if the graph has changed so much that a new layout would serve it better.
    pub(crate) fn following(&self, graph: &Graph) -> Option<Self> {
        self.keeping(graph, NodeSet::EMPTY, MOST_NEW_PLACES)
    }

    /// With these nodes out of their boxes, if there is room for them.
    pub(crate) fn opening(&self, graph: &Graph, nodes: NodeSet) -> Option<Self> {
        let heads = nodes.iter().map(|node| graph.variable_of(node).unwrap_or(node)).collect();
        self.keeping(graph, heads, if self.is_by_hand { usize::MAX } else { 4 })
    }

    fn keeping(&self, graph: &Graph, apart: NodeSet, most_new: usize) -> Option<Self> {
        let (shown, successors) = (folds::shown(graph), self.successors(graph));
        let kept =
            |members: NodeSet| members.iter().filter_map(|it| successors[it.index()]).collect();
        let old: Vec<(NodeSet, Point)> =
            self.spots.iter().map(|it| (kept(it.members), it.at)).collect();
        let known: NodeSet = old.iter().map(|(members, _)| *members).collect();
        let loose = (shown.nodes() - known) | apart;
        let sets =
            old.iter().flat_map(|(members, _)| folds::alike(graph, &shown, *members - loose));
        let singles = (loose - graph.indicators()).iter().map(NodeSet::of);
        let mut waiting = spots::groups(graph, sets.chain(singles).collect_vec());

        // Each place goes to the largest part of what was there.
        let (mut groups, mut places) = (Vec::new(), Vec::new());
        for (members, at) in old {
            let parts = waiting.iter().positions(|group| group.meets(members));
            if let Some(heir) = parts.rev().max_by_key(|&part| waiting[part].len()) {
                groups.push(waiting.remove(heir));
                places.push(at);
            }
        }
        let (new_places, has_new_nodes) = (waiting.len(), known != shown.nodes());
        groups.extend(waiting);
        let names = graph.ids().map(|node| graph.name(node).to_owned()).collect();
        let mut layout = Self { names, spots: Vec::new(), ..*self };
        if has_new_nodes || !apart.is_empty() {
            let room = arrange::room_for(&spots::outline(graph, &shown, &groups, LONGEST_NAME));
            let is_outgrown = room[0] * room[1] > self.room[0] * self.room[1];
            let is_crowded = is_outgrown && room != arrange::ROOMS[1];
            if !self.is_by_hand && (is_crowded || arrange::is_for_tiers(graph, &groups)) {
                return None;
            }
            layout.room = if is_outgrown { room } else { self.room };
        }
        let outline = spots::outline(graph, &shown, &groups, layout.longest_name(layout.room));
        let is_another_graph = new_places > most_new && has_new_nodes | !self.is_by_hand;
        (!is_another_graph && !places.is_empty()).then(|| layout.filled(&outline, &groups, places))
    }

    /// For each node of the old graph, the same one in the new: by its name, or if that has gone and
    /// a new name stands at its position, as renamed.
    fn successors(&self, graph: &Graph) -> Vec<Option<NodeId>> {
        let is_new = |node: &NodeId| !self.names.iter().any(|old| old == graph.name(*node));
        let renamed = |place| {
            graph.id_at(place).filter(is_new).filter(|_| graph.node_count() == self.names.len())
        };
        let successor =
            |(place, name): (usize, &String)| graph.find(name).or_else(|| renamed(place));
        self.names.iter().enumerate().map(successor).collect()
    }
}
