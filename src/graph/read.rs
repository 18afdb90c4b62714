//! From text to a graph: which nodes are indicators or latent, and whether the whole is legal.

use std::str::FromStr;

use anyhow::{anyhow, ensure};

use super::comments::Comments;
use super::draft::{Draft, DraftEdge, DraftFault, DraftNode, DraftRole};
use super::marks::{self, Marks};
use super::naming::{is_slip, variable_named_by};
use super::{Edge, Graph, NodeId, StatedGraph, StatedNode, TextError, TextPlace};
use crate::notice::Refusal;

impl Graph {
    /// Reads dagitty text when there are no data to say which names are columns.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        Self::parse_with_columns(text, &[])
    }

    /// Reads dagitty text. A node named as one of `columns` is a variable even if, like `R_x` or
    /// `r_squared`, it looks like an indicator.
    pub(crate) fn parse_with_columns(text: &str, columns: &[&str]) -> Result<Self, TextError> {
        let mut stated = StatedGraph::parse(text)?;
        let Marks { icin, searched, arbitrary, reading } = marks::take(&mut stated)?;
        let comments = Comments::of(text, &stated).into();
        let StatedGraph { title, attributes, mut nodes, edges, .. } = stated;
        let declared = nodes.iter_mut().map(declared_kind).collect::<Result<Vec<_>, _>>()?;
        let reading = reading.unwrap_or_default();
        let mut draft =
            Draft { title, attributes, icin, searched, reading, comments, ..Draft::default() };
        for (node, declared) in nodes.iter().zip(declared) {
            let kind = declared.unwrap_or_else(|| kind_by_name(&node.name, &nodes, columns));
            let (name, attributes) = (node.name.clone(), node.attributes.clone());
            draft.nodes.push(DraftNode { name, kind, attributes });
        }
        for (place, node) in nodes.iter().enumerate() {
            complete_indicator(&mut draft, place, columns)
                .map_err(|cause| node.place.error(cause))?;
        }
        for edge in &edges {
            if edge.attributes.has("beta") {
                let beta = edge.attributes.value("beta").unwrap_or_default();
                if !beta.trim().parse().is_ok_and(f64::is_finite) {
                    return Err(edge.place.error(format!("beta must be a number, not \"{beta}\"")));
                }
            }
            draft.edges.push(DraftEdge {
                from: nodes[edge.from].name.clone(),
                to: nodes[edge.to].name.clone(),
                kind: edge.kind,
                attributes: edge.attributes.clone(),
            });
        }
        let mut graph = draft.build().map_err(|DraftFault { edge, refusal }| {
            let place = match &refusal {
                Refusal::NotMeasured { indicator, .. }
                | Refusal::TwoIndicators { indicators: [_, indicator], .. } => {
                    nodes.iter().find(|node| node.name == *indicator).map(|node| node.place)
                }
                _ => edge.map(|edge| edges[edge].place),
            };
            TextError { place, cause: refusal.into() }
        })?;
        // A preset that was saved before it had a mark has every node stated ahead of the edges.
        let line = |place: &TextPlace| (place.line, place.column);
        let last_node = nodes.iter().map(|node| line(&node.place)).max();
        let is_as_saved = edges.iter().all(|edge| Some(line(&edge.place)) > last_node);
        graph.arbitrary = arbitrary.unwrap_or_else(|| is_as_saved && graph.looks_like_a_preset());
        Ok(graph)
    }

    /// One typed edge between nodes of this graph, such as `bmi -> R_age`, `a <- b` or `a <-> b`.
    /// Quotes around a name are optional here.
    pub fn parse_edge(&self, text: &str) -> anyhow::Result<Edge> {
        let mut error = anyhow!("write an edge as a -> b, a <- b or a <-> b");
        // A name may itself hold an arrow, so every split gets its turn.
        for arrow in ["<->", "->", "<-"] {
            for (at, _) in text.match_indices(arrow) {
                let (left, right) = (&text[..at], &text[at + arrow.len()..]);
                if left.ends_with('<') || right.starts_with('>') {
                    continue;
                }
                match self.typed_node(left).and_then(|a| Ok((a, self.typed_node(right)?))) {
                    Ok((a, b)) if arrow == "<-" => return Ok(Edge::directed(b, a)),
                    Ok((a, b)) if arrow == "->" => return Ok(Edge::directed(a, b)),
                    Ok((a, b)) => return Ok(Edge::bidirected(a, b)),
                    Err(_) if text.matches("->").count() > 1 => {
                        error = anyhow!("write one edge at a time");
                    }
                    Err(unknown) => error = unknown,
                }
            }
        }
        Err(error)
    }

    fn typed_node(&self, typed: &str) -> anyhow::Result<NodeId> {
        let typed = typed.trim();
        ensure!(!typed.is_empty(), "an edge needs a name at each end");
        let name = match StatedGraph::parse(typed) {
            Ok(mut graph) if typed.starts_with('"') && graph.nodes.len() == 1 => {
                graph.nodes.remove(0).name
            }
            _ => typed.to_owned(),
        };
        let by_convention = || self.indicator_of(self.find(&variable_named_by(&name)?)?);
        self.find(&name).or_else(by_convention).map_or_else(|| self.require(&name), Ok)
    }
}

impl FromStr for Graph {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        Self::parse(text)
    }
}

/// Takes out the attributes that state a node's kind.
fn declared_kind(node: &mut StatedNode) -> Result<Option<DraftRole>, TextError> {
    let mut kinds = Vec::new();
    if take_flag(node, &["latent", "unobserved", "l", "u"])? {
        kinds.push(DraftRole::Latent);
    }
    if take_flag(node, &["variable"])? {
        kinds.push(DraftRole::Variable);
    }
    if let Some(variable) = node.attributes.take("indicator_of") {
        let unnamed = || node.place.error("indicator_of needs a name, as in indicator_of=\"bmi\"");
        kinds.push(DraftRole::IndicatorOf(variable.filter(|v| !v.is_empty()).ok_or_else(unnamed)?));
    }
    if kinds.len() > 1 {
        let cause = format!("{} can be only one of latent, variable and indicator_of", node.name);
        return Err(node.place.error(cause));
    }
    Ok(kinds.pop())
}

fn take_flag(node: &mut StatedNode, spellings: &[&str]) -> Result<bool, TextError> {
    let stated = node.attributes.iter().map(|(key, _)| key.to_owned());
    let keys: Vec<String> =
        stated.filter(|key| spellings.contains(&key.to_lowercase().as_str())).collect();
    let mut set = false;
    for key in keys {
        let value = node.attributes.take(&key).flatten();
        set = marks::truth(value.as_deref()).ok_or_else(|| {
            let other = value.unwrap_or_default();
            node.place.error(format!("{key} is true or false, not \"{other}\""))
        })?;
    }
    Ok(set)
}

/// `R_x` is an indicator even when x goes unmentioned. `r_x` and `R1` are common names for
/// variables too, so they need their variable to be in the graph or the data.
fn kind_by_name(name: &str, nodes: &[StatedNode], columns: &[&str]) -> DraftRole {
    let exists = |variable: &String| {
        columns.contains(&variable.as_str()) || nodes.iter().any(|node| node.name == *variable)
    };
    variable_named_by(name)
        .filter(|variable| !columns.contains(&name) && (name.starts_with("R_") || exists(variable)))
        .map_or(DraftRole::Variable, DraftRole::IndicatorOf)
}

/// If the node at `place` is the indicator of a variable that went unmentioned, adds that variable.
fn complete_indicator(draft: &mut Draft, place: usize, columns: &[&str]) -> Result<(), String> {
    let DraftNode { name, kind, .. } = &draft.nodes[place];
    let variable = match kind {
        DraftRole::IndicatorOf(variable) if !draft.has(variable) => variable.clone(),
        _ => return Ok(()),
    };
    // With data, the check against the columns catches a slip. Without, it would change the verdict.
    let mut variables = draft.nodes.iter().filter(|node| node.kind == DraftRole::Variable);
    if columns.is_empty()
        && let Some(near) = variables.find(|node| is_slip(&node.name, &variable))
    {
        return Err(format!(
            "{name} is the indicator of {variable}, which is not in the graph; did you mean {}? \
             If not, add {variable} to the graph",
            near.name
        ));
    }
    draft.add(&variable, DraftRole::Variable);
    Ok(())
}
