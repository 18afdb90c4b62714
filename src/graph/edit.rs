//! Edits to a graph. Each either leaves it legal or is refused and changes nothing.

use super::draft::{Draft, DraftRole};
use super::{Attributes, Edge, EdgeKind, Graph, NodeId, NodeSet, Reading};
use crate::notice::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toggled {
    Added,
    Removed,
}

impl Graph {
    pub fn toggle(&mut self, edge: Edge) -> Result<Toggled, Refusal> {
        if self.remove_edge(edge) {
            return Ok(Toggled::Removed);
        }
        self.add_edge(edge).map(|()| Toggled::Added)
    }

    /// Removes the edges if all are there, and otherwise adds those that are not. One that the others
    /// make illegal is left out, and its refusal is returned only if nothing could be added.
    pub(crate) fn toggle_all(&mut self, edges: &[Edge]) -> Result<Toggled, Refusal> {
        let absent: Vec<Edge> =
            edges.iter().copied().filter(|&edge| !self.has_edge(edge)).collect();
        if absent.is_empty() {
            edges.iter().for_each(|&edge| _ = self.remove_edge(edge));
            return Ok(Toggled::Removed);
        }
        let mut refusals: Vec<Refusal> =
            absent.iter().filter_map(|&edge| self.add_edge(edge).err()).collect();
        if refusals.len() == absent.len() {
            Err(refusals.swap_remove(0))
        } else {
            Ok(Toggled::Added)
        }
    }

    /// Does nothing if the edge is there.
    pub(crate) fn add_edge(&mut self, edge: Edge) -> Result<(), Refusal> {
        self.insert(edge, Attributes::default())
    }

    /// Returns whether the edge was there.
    pub(crate) fn remove_edge(&mut self, edge: Edge) -> bool {
        let was_there = self.has_edge(edge);
        self.preset = None;
        self.drawn.set(edge, false);
        self.edge_attributes.remove(&edge);
        was_there
    }

    pub(super) fn insert(&mut self, edge: Edge, attributes: Attributes) -> Result<(), Refusal> {
        if self.has_edge(edge) {
            return Ok(());
        }
        if let Some(refusal) = self.refusal(edge) {
            return Err(refusal);
        }
        if !attributes.is_empty() {
            self.edge_attributes.insert(edge, attributes);
        }
        self.drawn.set(edge, true);
        self.preset = None;
        Ok(())
    }

    /// The nodes to which an edge of this kind may lead from `from`: a whole row of the edge matrix.
    pub(crate) fn legal_ends(&self, from: NodeId, kind: EdgeKind) -> NodeSet {
        let indicators = self.indicators();
        let mut ends = self.drawn.nodes() - NodeSet::of(from);
        if self.icin {
            ends = if indicators.contains(from) { NodeSet::EMPTY } else { ends - indicators };
        }
        if kind == EdgeKind::Directed {
            let above = self.drawn.ancestors(NodeSet::of(from));
            ends -= above;
            if above.meets(indicators) {
                ends -= self.drawn.ancestors(self.variables());
            }
        }
        ends
    }

    /// Why `edge` cannot be added, if it cannot.
    pub(crate) fn refusal(&self, edge: Edge) -> Option<Refusal> {
        let Edge { from, to, kind } = edge;
        let label = || self.edge_label(edge);
        if from == to {
            return Some(Refusal::SelfLoop { edge: label() });
        }
        if self.icin && (self.role(from).is_indicator() || self.role(to).is_indicator()) {
            return Some(Refusal::IndicatorUnderIcin { edge: label() });
        }
        if kind == EdgeKind::Bidirected {
            return None;
        }
        let below = self.drawn.descendants(NodeSet::of(to));
        if !self.role(from).is_variable()
            && let Some(variable) = below.iter().find(|&node| self.role(node).is_variable())
            && let above = self.drawn.ancestors(NodeSet::of(from)) & self.indicators()
            && let Some(indicator) =
                Some(from).filter(|&from| above.contains(from)).or(above.first())
        {
            let [indicator, variable] = [indicator, variable].map(|id| self.name(id).to_owned());
            return Some(Refusal::IndicatorAsCause { edge: label(), indicator, variable });
        }
        if !below.contains(from) {
            return None;
        }
        let cycle = [self.drawn.directed_path(to, from, below)?, vec![edge]].concat();
        Some(Refusal::Cycle { edge: label(), cycle: self.walk_label(to, &cycle) })
    }

    /// Keeps every edge, and changes what they say.
    pub(crate) fn set_reading(&mut self, reading: Reading) -> Result<(), Refusal> {
        if self.icin && reading == Reading::Recorded {
            return Err(Refusal::IcinAsRecorded);
        }
        self.preset = self.preset.filter(|_| reading == self.reading);
        self.reading = reading;
        Ok(())
    }

    /// Adds a variable with no edges, and its indicator if it is partially observed.
    pub(crate) fn add_variable(&mut self, name: &str, partial: bool) -> Result<NodeId, Refusal> {
        self.redraft(name, |draft| {
            // A column may be called R_x. It gets the name, and the indicator of x makes way.
            let holder = draft.nodes.iter().find(|node| node.name == name);
            if let Some(DraftRole::IndicatorOf(variable)) = holder.map(|node| &node.kind) {
                let free = draft.free_indicator_name(variable);
                draft.rename(name, &free);
            }
            draft.add(name, DraftRole::Variable);
            if partial {
                draft.add_indicator(name);
            }
        })
    }

    /// Makes a variable partially observed, and returns its indicator.
    pub(crate) fn add_indicator(&mut self, variable: NodeId) -> Result<NodeId, Refusal> {
        if let Some(indicator) = self.indicator_of(variable) {
            return Ok(indicator);
        }
        let variable = self.name(variable).to_owned();
        let name = Draft::of(self).free_indicator_name(&variable);
        self.redraft(&name, |draft| draft.add(&name, DraftRole::IndicatorOf(variable)))
    }

    /// Adds a latent node with no edges.
    pub(crate) fn add_latent(&mut self, name: &str) -> Result<NodeId, Refusal> {
        self.redraft(name, |draft| draft.add(name, DraftRole::Latent))
    }

    /// The first of `U1`, `U2`, ... that names no node.
    pub(crate) fn free_latent_name(&self) -> String {
        (1..)
            .map(|number| format!("U{number}"))
            .find(|it| self.find(it).is_none())
            .unwrap_or_default()
    }

    /// Turns a variable into a latent node with the same edges. Its indicator goes.
    pub(crate) fn make_latent(&mut self, variable: NodeId) -> Result<NodeId, Refusal> {
        let name = self.name(variable).to_owned();
        let indicator = self.indicator_of(variable).map(|id| self.name(id).to_owned());
        self.redraft(&name, |draft| {
            draft.nodes[variable.index()].kind = DraftRole::Latent;
            indicator.iter().for_each(|indicator| draft.remove(indicator));
        })
    }

    /// Turns an indicator or a latent into a fully observed variable with the same edges.
    pub(crate) fn make_variable(&mut self, node: NodeId) -> Result<NodeId, Refusal> {
        let name = self.name(node).to_owned();
        self.redraft(&name, |draft| draft.nodes[node.index()].kind = DraftRole::Variable)
    }

    /// Removes a node with its edges. A variable takes its indicator along, and the variable of a
    /// removed indicator becomes fully observed.
    pub(crate) fn remove_node(&mut self, node: NodeId) {
        let mut draft = Draft::of(self);
        draft.remove(self.name(node));
        // Every part of a legal graph is legal.
        if let Ok(graph) = draft.build() {
            *self = Self { preset: self.preset.filter(|_| self.role(node).is_variable()), ..graph };
        }
    }

    /// Renames a node, and a variable's indicator with it. A variable renamed as another variable
    /// merges with it, which mends a name that was misspelt in only some places.
    pub(crate) fn rename(&mut self, node: NodeId, name: &str) -> Result<NodeId, Refusal> {
        let other = self.find(name).filter(|&other| other != node);
        if other
            .is_some_and(|other| !self.role(other).is_variable() || !self.role(node).is_variable())
        {
            return Err(Refusal::NameTaken { name: name.to_owned() });
        }
        let label = |id| self.name(id).to_owned();
        let old = label(node);
        let own = self.indicator_of(node).map(label);
        let others = other.and_then(|other| self.indicator_of(other)).map(label);
        self.redraft(name, |draft| {
            draft.rename(&old, name);
            match (own, others) {
                (Some(own), Some(others)) => draft.rename(&own, &others),
                (Some(own), None) if old != name && own == format!("R_{old}") => {
                    let free = draft.free_indicator_name(name);
                    draft.rename(&own, &free);
                }
                _ => {}
            }
        })
    }

    /// Applies a change to the nodes, and returns the node that is then called `name`.
    fn redraft(&mut self, name: &str, change: impl FnOnce(&mut Draft)) -> Result<NodeId, Refusal> {
        let mut draft = Draft::of(self);
        change(&mut draft);
        *self = draft.build()?;
        Ok(self.find(name).expect("each change leaves a node with the name that it was given"))
    }
}
