//! The things that have a place in a drawing: nodes, and boxes of like nodes.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::folds::{self, SMALLEST_BOX};
use super::geometry::Point;
use super::names::cut_apart;
use super::outline::{Link, Outline};
use crate::graph::{Admg, Edge, EdgeKind, Graph, NodeId, NodeSet, Role};

/// The columns that a name leaves to the brackets round it.
pub(super) const BRACKETS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    /// Of one role, and with the same arrows.
    pub members: NodeSet,
    /// Its first member.
    pub leader: NodeId,
    /// As shares of the drawing's width and height.
    pub at: Point,
}

impl Spot {
    pub(crate) fn is_box(&self) -> bool {
        self.members.len() > 1
    }
}

/// Each set of like variables or latents as a box, or if it is small as its nodes, and each followed
/// by its indicators.
pub(super) fn groups(graph: &Graph, sets: impl IntoIterator<Item = NodeSet>) -> Vec<NodeSet> {
    let split = |set: NodeSet| match set.len() {
        ..SMALLEST_BOX => set.iter().map(NodeSet::of).collect(),
        _ => vec![set],
    };
    let with_indicators = |set: NodeSet| [set, folds::indicators_of(graph, set)];
    sets.into_iter().flat_map(split).flat_map(with_indicators).filter(|it| !it.is_empty()).collect()
}

/// What each group is called, in at most `longest` columns and with no two the same.
pub(super) fn names(graph: &Graph, groups: &[NodeSet], longest: usize) -> Vec<String> {
    let leaders = groups.iter().filter_map(|group| group.first()).collect_vec();
    let noun = |leader: NodeId| match graph.role(leader) {
        Role::Observed => "covariates",
        Role::Partial { .. } => "with gaps",
        Role::Indicator { .. } => "indicators",
        Role::Latent => "latents",
    };
    let boxes = groups.iter().zip(&leaders).filter(|(group, _)| group.len() > 1);
    let kinds = boxes.map(|(_, &leader)| noun(leader)).counts();
    let name = |(group, &leader): (&NodeSet, &NodeId)| match group.len() {
        1 => graph.name(leader).to_owned(),
        count if kinds[noun(leader)] == 1 => format!("{count} {}", noun(leader)),
        count => format!("{} +{}", graph.name(leader), count - 1),
    };
    cut_apart(&groups.iter().zip(&leaders).map(name).collect_vec(), longest)
}

/// The columns that a name takes in a drawing. One of a single letter is padded, so that several
/// arrowheads can touch it.
pub(crate) fn label_width(name: &str) -> usize {
    BRACKETS + if name.width() < 2 { 3 } else { name.width() }
}

/// The line that stands for an edge, given the group of each node.
pub(super) fn link(edge: Edge, group_of: impl Fn(NodeId) -> usize) -> Link {
    let (from, to) = (group_of(edge.from), group_of(edge.to));
    match edge.kind {
        EdgeKind::Directed => Link { from, to, is_bidirected: false },
        EdgeKind::Bidirected => Link { from: from.min(to), to: from.max(to), is_bidirected: true },
    }
}

/// For each node, the place of its group.
pub(super) fn owners(graph: &Graph, groups: &[NodeSet]) -> Vec<usize> {
    let mut owners = vec![0; graph.node_count()];
    for (place, group) in groups.iter().enumerate() {
        group.iter().for_each(|node| owners[node.index()] = place);
    }
    owners
}

pub(super) fn links(shown: &Admg, owners: &[usize]) -> Vec<Link> {
    shown.edges().map(|edge| link(edge, |node| owners[node.index()])).sorted().dedup().collect()
}

pub(super) fn outline(graph: &Graph, shown: &Admg, groups: &[NodeSet], longest: usize) -> Outline {
    let owners = owners(graph, groups);
    let variable = |group: &NodeSet| Some(owners[graph.variable_of(group.first()?)?.index()]);
    Outline {
        widths: names(graph, groups, longest).iter().map(|name| label_width(name)).collect(),
        links: links(shown, &owners),
        kin: groups.iter().map(variable).collect(),
    }
}
