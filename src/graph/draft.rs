//! A graph's nodes and edges by name, in no order and unchecked: the one way to change its nodes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::comments::Comments;
use super::{
    Admg, Attributes, Edge, EdgeKind, Graph, MAX_LATENTS, MAX_NAME_BYTES, MAX_PARTIAL,
    MAX_VARIABLES, Node, NodeId, Reading, Role,
};
use crate::notice::{Refusal, require};

#[derive(Default)]
pub(super) struct Draft {
    pub nodes: Vec<DraftNode>,
    pub edges: Vec<DraftEdge>,
    pub title: Option<String>,
    pub attributes: Attributes,
    pub icin: bool,
    pub searched: bool,
    pub arbitrary: bool,
    pub reading: Reading,
    pub comments: Arc<Comments>,
}

pub(super) struct DraftNode {
    pub name: String,
    pub kind: DraftRole,
    pub attributes: Attributes,
}

#[derive(Clone, PartialEq)]
pub(super) enum DraftRole {
    Variable,
    IndicatorOf(String),
    Latent,
}

pub(super) struct DraftEdge {
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
    pub attributes: Attributes,
}

/// Why a draft is no legal graph, with the position of the edge at fault if it is an edge.
pub(super) struct DraftFault {
    pub edge: Option<usize>,
    pub refusal: Refusal,
}

impl From<DraftFault> for Refusal {
    fn from(fault: DraftFault) -> Self {
        fault.refusal
    }
}

impl Draft {
    pub(crate) fn of(graph: &Graph) -> Self {
        let name = |id| graph.name(id).to_owned();
        let node = |id| {
            let kind = match graph.role(id) {
                Role::Observed | Role::Partial { .. } => DraftRole::Variable,
                Role::Indicator { of } => DraftRole::IndicatorOf(name(of)),
                Role::Latent => DraftRole::Latent,
            };
            DraftNode { name: name(id), kind, attributes: graph.node(id).attributes.clone() }
        };
        let edge = |edge: Edge| DraftEdge {
            from: name(edge.from),
            to: name(edge.to),
            kind: edge.kind,
            attributes: graph.edge_attributes(edge).cloned().unwrap_or_default(),
        };
        Self {
            nodes: graph.ids().map(node).collect(),
            edges: BTreeSet::from_iter(graph.edges()).into_iter().map(edge).collect(),
            title: graph.title.clone(),
            attributes: graph.attributes.clone(),
            icin: graph.icin,
            searched: graph.searched,
            arbitrary: graph.arbitrary,
            reading: graph.reading,
            comments: graph.comments.clone(),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.nodes.iter().any(|node| node.name == name)
    }

    pub(crate) fn add(&mut self, name: &str, kind: DraftRole) {
        self.nodes.push(DraftNode { name: name.into(), kind, attributes: Attributes::default() });
    }

    /// Adds `R_x`, with underscores after it while a node has that name.
    pub(crate) fn add_indicator(&mut self, variable: &str) {
        self.add(&self.free_indicator_name(variable), DraftRole::IndicatorOf(variable.to_owned()));
    }

    pub(crate) fn free_indicator_name(&self, variable: &str) -> String {
        let mut name = format!("R_{variable}");
        while self.has(&name) {
            name.push('_');
        }
        name
    }

    /// Removes a node with its edges, and a variable with its indicator.
    pub(crate) fn remove(&mut self, name: &str) {
        let indicator = DraftRole::IndicatorOf(name.to_owned());
        self.nodes.retain(|node| node.name != name && node.kind != indicator);
        let left: HashSet<&str> = self.nodes.iter().map(|node| node.name.as_str()).collect();
        self.edges.retain(|edge| left.contains(&*edge.from) && left.contains(&*edge.to));
    }

    /// Gives a node another name. If a node has that name already, it takes over the edges.
    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        if old == new {
            return;
        }
        if self.has(new) {
            self.nodes.retain(|node| node.name != old);
        }
        let of = self.nodes.iter_mut().flat_map(|node| match &mut node.kind {
            DraftRole::IndicatorOf(variable) => vec![&mut node.name, variable],
            _ => vec![&mut node.name],
        });
        let ends = self.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
        of.chain(ends).filter(|name| *name == old).for_each(|name| *name = new.to_owned());
        self.edges.retain(|edge| edge.from != edge.to);
        Arc::make_mut(&mut self.comments).rename(old, new);
    }

    pub(crate) fn build(self) -> Result<Graph, DraftFault> {
        let nodes = ordered(self.nodes).map_err(|refusal| DraftFault { edge: None, refusal })?;
        let ids: HashMap<String, NodeId> = nodes
            .iter()
            .enumerate()
            .map(|(at, node)| (node.name.clone(), NodeId::at(at)))
            .collect();
        let mut graph = Graph {
            drawn: Admg::with_nodes(nodes.len()),
            title: self.title,
            attributes: self.attributes,
            icin: self.icin,
            searched: self.searched,
            arbitrary: self.arbitrary,
            reading: self.reading,
            comments: self.comments,
            nodes,
            ..Graph::default()
        };
        for (place, stated) in self.edges.into_iter().enumerate() {
            let edge = Edge::new(ids[&stated.from], ids[&stated.to], stated.kind);
            graph
                .insert(edge, stated.attributes)
                .map_err(|refusal| DraftFault { edge: Some(place), refusal })?;
        }
        Ok(graph)
    }
}

pub(super) fn check_size(variables: usize, partial: usize, latents: usize) -> Result<(), Refusal> {
    match (variables, partial, latents) {
        (count, _, _) if count > MAX_VARIABLES => Err(Refusal::TooManyVariables(count)),
        (_, count, _) if count > MAX_PARTIAL => Err(Refusal::TooManyPartial(count)),
        (_, _, count) if count > MAX_LATENTS => Err(Refusal::TooManyLatents(count)),
        _ => Ok(()),
    }
}

/// The nodes in the graph's order, with their roles.
fn ordered(nodes: Vec<DraftNode>) -> Result<Vec<Node>, Refusal> {
    check_names(&nodes)?;
    let (mut variables, mut indicators, mut latents) = (Vec::new(), Vec::new(), Vec::new());
    for DraftNode { name, kind, attributes } in nodes {
        let node = |role| Node { name, role, attributes };
        match kind {
            DraftRole::Variable => variables.push(node(Role::Observed)),
            DraftRole::IndicatorOf(variable) => indicators.push((variable, node(Role::Observed))),
            DraftRole::Latent => latents.push(node(Role::Latent)),
        }
    }
    check_size(variables.len(), indicators.len(), latents.len())?;
    let mut placed = Vec::new();
    for (variable, indicator) in indicators {
        let Some(place) = variables.iter().position(|node| node.name == variable) else {
            return Err(Refusal::NotMeasured { indicator: indicator.name, variable });
        };
        placed.push((place, indicator));
    }
    placed.sort_by_key(|(place, _)| *place);
    if let Some([(place, a), (_, b)]) = placed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let (variable, indicators) =
            (variables[*place].name.clone(), [a, b].map(|it| it.name.clone()));
        return Err(Refusal::TwoIndicators { variable, indicators });
    }
    let mut nodes = variables;
    for (place, indicator) in placed {
        nodes[place].role = Role::Partial { indicator: NodeId::at(nodes.len()) };
        nodes.push(Node { role: Role::Indicator { of: NodeId::at(place) }, ..indicator });
    }
    nodes.extend(latents);
    Ok(nodes)
}

fn check_names(nodes: &[DraftNode]) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    for DraftNode { name, .. } in nodes {
        require!((1..=MAX_NAME_BYTES).contains(&name.len()), Refusal::NameLength);
        require!(seen.insert(name), Refusal::NameTaken { name: name.clone() });
    }
    Ok(())
}
