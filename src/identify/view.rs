//! A graph's roles as sets, and the few questions that every rule asks of a projection of it.

use std::cell::Cell;

use super::{ColludingPath, Family, Highlight, Mechanism, Visit, bits};
use crate::graph::{Admg, Edge, EdgeKind, Graph, NodeId, NodeSet, Reading};
use crate::notice::{Collusion, PathKind};

pub(super) struct GraphView<'g> {
    pub graph: &'g Graph,
    pub observed: NodeSet,
    pub partial: NodeSet,
    pub indicators: NodeSet,
    pub latents: NodeSet,
    /// Each partially observed variable with its indicator. Bit `k` of a mask stands for `pairs[k]`.
    pub pairs: Vec<(NodeId, NodeId)>,
    /// The partially observed variables in the order of dropout, if the data are monotone.
    pub visits: Vec<NodeId>,
    /// For each variable or indicator in `pairs`, its bit.
    bit: Vec<u64>,
}

impl<'g> GraphView<'g> {
    pub(crate) fn new(graph: &'g Graph, monotone: Option<&[String]>) -> Self {
        let (partial, indicators) = (graph.partial(), graph.indicators());
        let pairs: Vec<_> = partial.iter().zip(indicators.iter()).collect();
        let mut bit = vec![0; graph.node_count()];
        for (k, (variable, indicator)) in pairs.iter().enumerate() {
            (bit[variable.index()], bit[indicator.index()]) = (1 << k, 1 << k);
        }
        let visits = monotone.unwrap_or_default().iter().filter_map(|name| graph.find(name));
        let visits = visits.filter(|&variable| partial.contains(variable)).collect();
        let (observed, latents) = (graph.observed(), graph.latents());
        Self { graph, observed, partial, indicators, latents, pairs, visits, bit }
    }

    pub(crate) fn variables(&self) -> NodeSet {
        self.observed | self.partial
    }

    pub(crate) fn variable_mask(&self, nodes: NodeSet) -> u64 {
        self.mask(nodes & self.partial)
    }

    pub(crate) fn indicator_mask(&self, nodes: NodeSet) -> u64 {
        self.mask(nodes & self.indicators)
    }

    fn mask(&self, nodes: NodeSet) -> u64 {
        nodes.iter().fold(0, |mask, node| mask | self.bit[node.index()])
    }

    pub(crate) fn variables_in(&self, mask: u64) -> NodeSet {
        bits(mask).map(|k| self.pairs[k].0).collect()
    }

    pub(crate) fn indicators_in(&self, mask: u64) -> NodeSet {
        bits(mask).map(|k| self.pairs[k].1).collect()
    }

    /// The indicators of those of `nodes` that are partially observed.
    pub(crate) fn indicators_of(&self, nodes: NodeSet) -> NodeSet {
        self.indicators_in(self.variable_mask(nodes))
    }

    /// The variables of those of `nodes` that are indicators.
    pub(crate) fn variables_of(&self, nodes: NodeSet) -> NodeSet {
        self.variables_in(self.indicator_mask(nodes))
    }

    /// The families that hold an indicator.
    pub(crate) fn families<'a>(&self, admg: &'a Admg) -> impl Iterator<Item = NodeSet> + use<'a> {
        admg.districts(self.indicators).map(|district| district.family)
    }

    /// Everything in a family with an indicator: all that missingness depends on.
    pub(crate) fn behind_missingness(&self, admg: &Admg) -> NodeSet {
        self.families(admg).collect()
    }

    /// The variables that share a family with their own indicator.
    pub(crate) fn colluding(&self, admg: &Admg) -> NodeSet {
        self.families(admg).map(|family| self.variables_of(family) & family).collect()
    }

    /// A shortest colluding path of the first variable that shows one, with that variable.
    pub(crate) fn any_colluding_walk(&self, admg: &Admg) -> Option<(NodeId, Vec<Edge>)> {
        let variable =
            self.families(admg).find_map(|all| (self.variables_of(all) & all).first())?;
        Some((variable, self.colluding_walk(admg, variable)?))
    }

    pub(crate) fn colluding_walk(&self, admg: &Admg, variable: NodeId) -> Option<Vec<Edge>> {
        let start = NodeSet::of(variable);
        admg.walk(start, self.indicators_of(start), admg.nodes(), NodeSet::EMPTY)
    }

    pub(crate) fn collusion(&self, variable: NodeId, walk: &[Edge]) -> Collusion {
        let kind = match walk {
            [_] => PathKind::SelfCensoring,
            [a, b] if a.kind == EdgeKind::Directed && b.kind == a.kind => PathKind::Colluder,
            _ => PathKind::Longer,
        };
        let mut nodes = vec![variable];
        for (place, edge) in walk.iter().enumerate() {
            nodes.push(edge.across_from(nodes[place]));
        }
        let nodes = nodes.into_iter().map(|node| self.graph.name(node).to_owned()).collect();
        Collusion { kind, nodes, path: self.graph.walk_label(variable, walk) }
    }

    /// Describes a colluding path of a projection of the drawn graph.
    pub(crate) fn describe(&self, admg: &Admg, variable: NodeId, walk: &[Edge]) -> ColludingPath {
        let Collusion { kind, nodes, path } = self.collusion(variable, walk);
        let highlight = Highlight::of(edges_behind(self.graph.drawn(), admg, walk));
        ColludingPath { variable: nodes[0].clone(), kind, nodes, label: path, highlight }
    }

    /// The mechanism of the indicators that `admg` keeps. It must have no colluding path.
    pub(crate) fn mechanism(&self, admg: &Admg) -> Mechanism {
        if self.graph.is_icin() && admg.nodes().meets(self.indicators) {
            return self.mechanism_of(admg.nodes(), [admg.nodes()]);
        }
        self.mechanism_of(admg.nodes(), self.families(admg))
    }

    /// The mechanism of true values with these families, over the indicators and the fully observed
    /// variables among `nodes`.
    pub(crate) fn mechanism_of(
        &self,
        nodes: NodeSet,
        families: impl IntoIterator<Item = NodeSet>,
    ) -> Mechanism {
        let (observed, kept) = (self.observed & nodes, self.indicator_mask(nodes));
        let family = |nodes: NodeSet| Family {
            indicators: compress(self.indicator_mask(nodes), kept),
            partial: compress(self.variable_mask(nodes), kept),
            observed: positions(nodes, observed),
        };
        Mechanism {
            observed: self.graph.names(observed),
            partial: self.graph.names(self.variables_in(kept)),
            indicators: self.graph.names(self.indicators & nodes),
            families: families.into_iter().map(family).collect(),
            reading: Reading::TrueValues,
        }
    }

    pub(crate) fn visit(
        &self,
        variable: NodeId,
        indicator: NodeId,
        hazard_inputs: NodeSet,
    ) -> Visit {
        let [variable, indicator] = [variable, indicator].map(|id| self.graph.name(id).to_owned());
        Visit { variable, indicator, hazard_inputs: self.graph.names(hazard_inputs) }
    }
}

pub(super) fn ends_of(edges: &[Edge]) -> NodeSet {
    edges.iter().map(|edge| edge.ends()).collect()
}

/// Which of `starts` a walk from them leaves.
pub(super) fn start_of(walk: &[Edge], starts: NodeSet) -> Option<NodeId> {
    walk.first().map(|first| if starts.contains(first.from) { first.from } else { first.to })
}

/// The edges of `drawn` that give rise to these edges of its projection, in the same order.
pub(super) fn edges_behind(drawn: &Admg, projection: &Admg, edges: &[Edge]) -> Vec<Edge> {
    let hidden = drawn.nodes() - projection.nodes();
    edges.iter().flat_map(|&edge| drawn.edges_behind(edge, hidden)).collect()
}

/// Renumbers the bits of `mask` by their rank within `kept`.
pub(super) fn compress(mask: u64, kept: u64) -> u64 {
    bits(mask & kept).fold(0, |packed, k| packed | 1 << (kept & ((1 << k) - 1)).count_ones())
}

/// The ranks within `all` of the members of `nodes`.
pub(super) fn positions(nodes: NodeSet, all: NodeSet) -> Vec<usize> {
    all.iter().enumerate().filter(|&(_, node)| nodes.contains(node)).map(|(at, _)| at).collect()
}

/// What a search may still spend, in steps of a few machine words each. Counting work rather than
/// time keeps verdicts the same on every machine.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps));
    }

    pub(crate) fn left(&self) -> usize {
        self.0.get()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub(crate) fn project(&self, admg: &Admg, hidden: NodeSet) -> Admg {
        let touched = (hidden & admg.nodes()).iter().map(|node| admg.neighbours(node).len());
        self.spend(admg.nodes().len() + touched.sum::<usize>());
        admg.project(hidden)
    }
}
