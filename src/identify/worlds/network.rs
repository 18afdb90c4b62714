//! A part of a graph as a network of its own, with a latent node in place of each bidirected edge.

use crate::graph::{Admg, Edge, EdgeKind, NodeId, NodeSet, Role};
use crate::identify::view::{GraphView, ends_of};

/// Nodes are named by their places here, and parents come before their children.
#[derive(Clone, Debug)]
pub(super) struct Network {
    pub nodes: Vec<Member>,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub source: Source,
    pub kind: Kind,
    pub parents: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Drawn(NodeId),
    Behind(Edge),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// One whose indicator is left out is missing completely at random, which hides nothing, so it counts
    /// as always seen.
    Variable {
        indicator: Option<usize>,
    },
    /// In monotone data it is 0 wherever the indicator of the visit before, its last parent, is 0.
    Indicator {
        of: NodeId,
        follows: bool,
    },
    Latent,
}

/// The mean of one node, or the share with several all at 1, among the rows that meet `given`.
#[derive(Clone, Debug)]
pub(super) struct Measure {
    pub of: Vec<usize>,
    pub given: Vec<(usize, Level)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Level {
    Is(usize),
    AboveLowest,
}

impl Measure {
    /// What a row adds to the mean, if it counts.
    pub(super) fn value(&self, state: &[u8]) -> Option<u8> {
        let holds = |&(place, level): &(usize, Level)| match level {
            Level::Is(level) => usize::from(state[place]) == level,
            Level::AboveLowest => state[place] > 0,
        };
        self.given.iter().all(holds).then(|| match self.of[..] {
            [only] => state[only],
            _ => self.of.iter().all(|&place| state[place] == 1).into(),
        })
    }
}

/// `part` with an arrow from the indicator of each visit that is `among` the nodes to that of the next.
pub(super) fn with_dropout(view: &GraphView, part: &Admg, among: NodeSet) -> Admg {
    let indicators = view.visits.iter().filter_map(|&visit| view.graph.indicator_of(visit));
    let indicators = Vec::from_iter(indicators.filter(|&it| among.contains(it)));
    let mut chained = part.clone();
    indicators.windows(2).for_each(|pair| chained.set(Edge::directed(pair[0], pair[1]), true));
    chained
}

impl Network {
    /// Of the nodes that have an edge in `part`. Among several visits, no arrow of it may leave their indicators.
    pub(super) fn new(view: &GraphView, part: &Admg) -> Self {
        let edges = Vec::from_iter(part.edges());
        let visits: NodeSet = view.visits.iter().copied().collect();
        // A visit is hidden by whatever ended an earlier one, so its indicator is never idle.
        let kept = ends_of(&edges) | view.indicators_of(ends_of(&edges) & visits);
        let chained = with_dropout(view, part, kept);
        let hidden = edges.iter().filter(|edge| edge.kind == EdgeKind::Bidirected);
        let drawn = chained.topological_order().into_iter().filter(|&id| kept.contains(id));
        let sources =
            Vec::from_iter(hidden.map(|&it| Source::Behind(it)).chain(drawn.map(Source::Drawn)));
        let place = |id| sources.iter().position(|&source| source == Source::Drawn(id));
        let member = |&source: &Source| {
            let Source::Drawn(id) = source else {
                return Member { source, kind: Kind::Latent, parents: Vec::new() };
            };
            let is_parent = |at: &usize| match sources[*at] {
                Source::Drawn(other) => part.parents(id).contains(other),
                Source::Behind(edge) => edge.from == id || edge.to == id,
            };
            let before = (chained.parents(id) - part.parents(id)).first().and_then(place);
            let kind = match view.graph.role(id) {
                Role::Observed => Kind::Variable { indicator: None },
                Role::Partial { indicator } => Kind::Variable { indicator: place(indicator) },
                Role::Indicator { of } => Kind::Indicator { of, follows: before.is_some() },
                Role::Latent => Kind::Latent,
            };
            let parents = (0..sources.len()).filter(is_parent).chain(before).collect();
            Member { source, kind, parents }
        };
        Self { nodes: sources.iter().map(member).collect() }
    }

    /// The places of those of `nodes` that it has.
    pub(super) fn places(&self, nodes: NodeSet) -> Vec<usize> {
        let place = |id| self.nodes.iter().position(|node| node.source == Source::Drawn(id));
        nodes.iter().filter_map(place).collect()
    }

    pub(super) fn of_kind(&self, wanted: impl Fn(Kind) -> bool) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&place| wanted(self.nodes[place].kind)).collect()
    }
}
