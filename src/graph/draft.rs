//! A graph's nodes and edges by name, in no order and unchecked: the one way to change its nodes.

use std::collections::{HashMap, HashSet};

use super::{
    Admg, Attributes, Edge, EdgeKind, Graph, MAX_LATENTS, MAX_NAME_BYTES, MAX_PARTIAL,
    MAX_VARIABLES, Node, NodeId, Reading, Refusal, Role,
};

#[derive(Default)]
pub(super) struct Draft {
    pub nodes: Vec<DraftNode>,
    pub edges: Vec<DraftEdge>,
    pub title: Option<String>,
    pub attributes: Attributes,
    pub icin: bool,
    pub reading: Reading,
}

pub(super) struct DraftNode {
    pub name: String,
    pub kind: Kind,
    pub attributes: Attributes,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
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
pub(super) struct Flaw {
    pub edge: Option<usize>,
    pub refusal: Refusal,
}

impl From<Flaw> for Refusal {
    fn from(flaw: Flaw) -> Self {
        flaw.refusal
    }
}

impl Draft {
    pub fn of(graph: &Graph) -> Self {
        let name = |id| graph.name(id).to_owned();
        let node = |id| {
            let kind = match graph.role(id) {
                Role::Observed | Role::Partial { .. } => Kind::Variable,
                Role::Indicator { of } => Kind::IndicatorOf(name(of)),
                Role::Latent => Kind::Latent,
            };
            DraftNode { name: name(id), kind, attributes: graph.node(id).attributes.clone() }
        };
        let edge = |(edge, attributes): (Edge, &Attributes)| DraftEdge {
            from: name(edge.from),
            to: name(edge.to),
            kind: edge.kind,
            attributes: attributes.clone(),
        };
        Self {
            nodes: graph.ids().map(node).collect(),
            edges: graph.attributed_edges().into_iter().map(edge).collect(),
            title: graph.title.clone(),
            attributes: graph.attributes.clone(),
            icin: graph.icin,
            reading: graph.reading,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.nodes.iter().any(|node| node.name == name)
    }

    pub fn add(&mut self, name: &str, kind: Kind) {
        self.nodes.push(DraftNode { name: name.into(), kind, attributes: Attributes::default() });
    }

    /// Adds `R_x`, with underscores after it while a node has that name, and returns the name.
    pub fn add_indicator(&mut self, variable: &str) -> String {
        let name = self.free_indicator_name(variable);
        self.add(&name, Kind::IndicatorOf(variable.to_owned()));
        name
    }

    pub fn free_indicator_name(&self, variable: &str) -> String {
        let mut name = format!("R_{variable}");
        while self.has(&name) {
            name.push('_');
        }
        name
    }

    pub fn free_latent_name(&self) -> String {
        (1..).map(|number| format!("U{number}")).find(|name| !self.has(name)).unwrap_or_default()
    }

    /// Removes a node with its edges, and a variable with its indicator.
    pub fn remove(&mut self, name: &str) {
        let indicator = Kind::IndicatorOf(name.to_owned());
        self.nodes.retain(|node| node.name != name && node.kind != indicator);
        let left: HashSet<&str> = self.nodes.iter().map(|node| node.name.as_str()).collect();
        self.edges.retain(|edge| left.contains(&*edge.from) && left.contains(&*edge.to));
    }

    /// Gives a node another name. If a node has that name already, it takes over the edges.
    pub fn rename(&mut self, old: &str, new: &str) {
        if old == new {
            return;
        }
        if self.has(new) {
            self.nodes.retain(|node| node.name != old);
        }
        let of = self.nodes.iter_mut().flat_map(|node| match &mut node.kind {
            Kind::IndicatorOf(variable) => vec![&mut node.name, variable],
            _ => vec![&mut node.name],
        });
        let ends = self.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
        of.chain(ends).filter(|name| *name == old).for_each(|name| *name = new.to_owned());
        self.edges.retain(|edge| edge.from != edge.to);
    }

    pub fn build(self) -> Result<Graph, Flaw> {
        let nodes = ordered(self.nodes).map_err(|refusal| Flaw { edge: None, refusal })?;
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
            reading: self.reading,
            ..Graph::default()
        };
        for node in nodes {
            graph.store.add_node(node);
        }
        for (place, stated) in self.edges.into_iter().enumerate() {
            let edge = Edge::new(ids[&stated.from], ids[&stated.to], stated.kind);
            graph
                .insert(edge, stated.attributes)
                .map_err(|refusal| Flaw { edge: Some(place), refusal })?;
        }
        Ok(graph)
    }
}

pub(super) fn check_size(variables: usize, partial: usize, latents: usize) -> Result<(), Refusal> {
    for (count, limit, what) in [
        (variables, MAX_VARIABLES, "variables"),
        (partial, MAX_PARTIAL, "partially observed variables"),
        (latents, MAX_LATENTS, "latent nodes"),
    ] {
        if count > limit {
            return Err(Refusal(format!("a graph holds at most {limit} {what}, not {count}")));
        }
    }
    Ok(())
}

/// The nodes in the graph's order, with their roles.
fn ordered(nodes: Vec<DraftNode>) -> Result<Vec<Node>, Refusal> {
    check_names(&nodes)?;
    let (mut variables, mut indicators, mut latents) = (Vec::new(), Vec::new(), Vec::new());
    for DraftNode { name, kind, attributes } in nodes {
        let node = |role| Node { name, role, attributes };
        match kind {
            Kind::Variable => variables.push(node(Role::Observed)),
            Kind::IndicatorOf(variable) => indicators.push((variable, node(Role::Observed))),
            Kind::Latent => latents.push(node(Role::Latent)),
        }
    }
    check_size(variables.len(), indicators.len(), latents.len())?;
    let mut placed = Vec::new();
    for (variable, indicator) in indicators {
        let place = variables.iter().position(|node| node.name == variable).ok_or_else(|| {
            Refusal(format!(
                "{} cannot be the indicator of {variable}, which is not a measured variable",
                indicator.name
            ))
        })?;
        placed.push((place, indicator));
    }
    placed.sort_by_key(|(place, _)| *place);
    if let Some([(place, a), (_, b)]) = placed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let variable = &variables[*place].name;
        return Err(Refusal(format!("{variable} has two indicators, {} and {}", a.name, b.name)));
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
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            return Err(Refusal(format!("a node's name takes 1 to {MAX_NAME_BYTES} bytes")));
        }
        if !seen.insert(name) {
            return Err(Refusal(format!("the graph already has a node named {name}")));
        }
    }
    Ok(())
}
