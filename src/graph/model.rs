//! The graph as the user drew it, and the questions that it answers about itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::comments::Comments;
use super::parts::BOUNDS;
use super::{Admg, Attributes, Edge, EdgeKind, Node, NodeId, NodeSet, Preset, Reading, Role};
use crate::text;

/// A legal missing-data graph: no directed cycle, and no directed path from an indicator to a
/// variable. Every edit that would break that is refused and changes nothing.
///
/// Nodes keep one order: the variables as they were added, their indicators in the same order,
/// then the latents.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// A node's position is its [`NodeId`].
    pub(super) nodes: Vec<Node>,
    pub(super) drawn: Admg,
    /// Only of the edges that have any.
    pub(super) edge_attributes: BTreeMap<Edge, Attributes>,
    pub(super) title: Option<String>,
    pub(super) attributes: Attributes,
    pub(super) icin: bool,
    pub(super) searched: bool,
    /// Some arrows between variables were drawn only to join them. See [`Graph::is_causal`].
    pub(super) arbitrary: bool,
    pub(super) reading: Reading,
    pub(super) preset: Option<Preset>,
    pub(super) comments: Arc<Comments>,
}

impl Graph {
    pub(crate) fn variable_names(&self) -> Vec<String> {
        self.names(self.variables())
    }

    /// Whether this stands for the model in which each indicator may depend on everything but its
    /// own variable. No drawing expresses that, so no edge touches an indicator.
    pub(crate) fn is_icin(&self) -> bool {
        self.icin
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, in order.
    pub(crate) fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.node_count()).map(NodeId::at)
    }

    /// The node at a position in the order.
    pub(crate) fn id_at(&self, position: usize) -> Option<NodeId> {
        self.ids().nth(position)
    }

    /// Panics if `id` comes from a graph with more nodes.
    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub(crate) fn name(&self, id: NodeId) -> &str {
        &self.node(id).name
    }

    pub(crate) fn names(&self, nodes: NodeSet) -> Vec<String> {
        nodes.iter().map(|id| self.name(id).to_owned()).collect()
    }

    pub(crate) fn role(&self, id: NodeId) -> Role {
        self.node(id).role
    }

    pub(crate) fn find(&self, name: &str) -> Option<NodeId> {
        self.ids().find(|&id| self.name(id) == name)
    }

    /// Like [`Self::find`], with an error that suggests the nearest name.
    pub(crate) fn require(&self, name: &str) -> anyhow::Result<NodeId> {
        self.find(name).ok_or_else(|| {
            let near = text::suggestion(name, self.ids().map(|id| self.name(id)));
            anyhow::anyhow!("the graph has no node named {name}{near}")
        })
    }

    /// The fully and the partially observed variables.
    pub(crate) fn variables(&self) -> NodeSet {
        self.with_role(Role::is_variable)
    }

    /// The fully observed variables.
    pub(crate) fn observed(&self) -> NodeSet {
        self.with_role(|role| role == Role::Observed)
    }

    /// The partially observed variables.
    pub(crate) fn partial(&self) -> NodeSet {
        self.with_role(Role::is_partial)
    }

    pub(crate) fn indicators(&self) -> NodeSet {
        self.with_role(Role::is_indicator)
    }

    pub(crate) fn latents(&self) -> NodeSet {
        self.with_role(|role| role == Role::Latent)
    }

    fn with_role(&self, wanted: impl Fn(Role) -> bool) -> NodeSet {
        self.ids().filter(|&id| wanted(self.role(id))).collect()
    }

    pub(crate) fn indicator_of(&self, variable: NodeId) -> Option<NodeId> {
        match self.role(variable) {
            Role::Partial { indicator } => Some(indicator),
            _ => None,
        }
    }

    pub(crate) fn variable_of(&self, indicator: NodeId) -> Option<NodeId> {
        match self.role(indicator) {
            Role::Indicator { of } => Some(of),
            _ => None,
        }
    }

    /// The edges as drawn, latents included: parents, children, ancestors, topological order.
    pub(crate) fn drawn(&self) -> &Admg {
        &self.drawn
    }

    /// The graph on variables and indicators alone, with the latents projected out.
    pub(crate) fn projection(&self) -> Admg {
        self.drawn.project(self.latents())
    }

    /// Every drawn edge, ordered by its first node.
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.drawn.edges()
    }

    pub(crate) fn has_edge(&self, edge: Edge) -> bool {
        self.drawn.has(edge)
    }

    /// The edges that `other` lacks. By name, since a preset may put the same nodes in another order.
    pub(crate) fn edges_beyond(&self, other: &Self) -> Vec<Edge> {
        let theirs: Vec<_> = self.ids().map(|id| other.find(self.name(id))).collect();
        let is_shared = |edge: &Edge| {
            let ends = theirs[edge.from.index()].zip(theirs[edge.to.index()]);
            ends.is_some_and(|(from, to)| other.has_edge(Edge::new(from, to, edge.kind)))
        };
        self.edges().filter(|edge| !is_shared(edge)).collect()
    }

    /// The preset that drew it, until any edit but the removal of a variable. Text does not keep this.
    pub(crate) fn untouched_preset(&self) -> Option<Preset> {
        self.preset
    }

    /// For simulation: whoever misses the edge's first indicator misses its second. An edge with
    /// attributes of its own is left alone.
    pub(crate) fn mark_as_dropout(&mut self, edge: Edge) {
        if self.has_edge(edge) && self.edge_attributes(edge).is_none() {
            self.edge_attributes.entry(edge).or_default().set("dropout", None);
        }
    }

    /// Records that the graph was picked for its fit. The mark survives edits and saving, so that a
    /// report can disclose it.
    pub(crate) fn mark_as_searched(&mut self) {
        self.searched = true;
    }

    pub(crate) fn was_searched(&self) -> bool {
        self.searched
    }

    /// Nothing for an edge that has none.
    pub(crate) fn edge_attributes(&self, edge: Edge) -> Option<&Attributes> {
        self.edge_attributes.get(&edge)
    }

    /// The strength that dagitty's `beta` attribute gives an edge.
    pub(crate) fn beta(&self, edge: Edge) -> Option<f64> {
        self.edge_attributes(edge)?.value("beta")?.trim().parse().ok()
    }

    /// `bmi -> R_age`, for a sentence. Names are not quoted.
    pub(crate) fn edge_label(&self, edge: Edge) -> String {
        format!("{} {} {}", self.name(edge.from), edge.kind.arrow(), self.name(edge.to))
    }

    /// `bmi -> R_age <- R_bmi`, for the edges of a walk from `start`.
    pub(crate) fn walk_label(&self, start: NodeId, walk: &[Edge]) -> String {
        let (mut label, mut node) = (self.name(start).to_owned(), start);
        for edge in walk {
            let backwards = edge.kind == EdgeKind::Directed && edge.to == node;
            node = edge.across_from(node);
            let arrow = if backwards { "<-" } else { edge.kind.arrow() };
            label += &format!(" {arrow} {}", self.name(node));
        }
        label
    }

    pub(crate) fn reading(&self) -> Reading {
        self.reading
    }

    pub(crate) fn is_recorded(&self) -> bool {
        self.reading == Reading::Recorded
    }

    /// The variables that may point to an indicator with its values still missing at random.
    pub(crate) fn harmless_causes(&self, indicator: NodeId) -> NodeSet {
        match self.reading {
            Reading::TrueValues => self.observed(),
            Reading::Recorded => self
                .variables()
                .iter()
                .filter(|&it| self.indicator_of(it) != Some(indicator))
                .collect(),
        }
    }

    /// The same arrows under the other reading, if some arrow then says something else.
    pub(crate) fn under_other_reading(&self) -> Option<Self> {
        let leads_to_another = |variable| {
            let mut indicators = (self.drawn.children(variable) & self.indicators()).iter();
            indicators.any(|indicator| self.variable_of(indicator) != Some(variable))
        };
        self.partial().iter().any(leads_to_another).then(|| Self {
            reading: self.reading.other(),
            preset: None,
            ..self.clone()
        })
    }
}

/// Equal graphs have the same nodes in the same order, and the same edges however they were added,
/// wherever they are drawn and whatever their comments say.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        (self.icin, self.searched, self.reading, &self.drawn, &self.title)
            == (other.icin, other.searched, other.reading, &other.drawn, &other.title)
            && self.arbitrary == other.arbitrary
            && self.attributes.agree_but_for(&[BOUNDS], &other.attributes)
            && (&self.nodes, &self.edge_attributes) == (&other.nodes, &other.edge_attributes)
    }
}
