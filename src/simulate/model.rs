//! A graph with an equation for every node.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::attributes::{NodeSpec, Strength};
use super::calibrate::{Cause, Pilot};
use super::equation::{NodeEquation, Noise};
use crate::data::Table;
use crate::graph::{Edge, EdgeKind, Graph, NodeId, NodeSet};

/// A law for the variables and their indicators that obeys a graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Simulator {
    graph: Graph,
    /// Parents come before their children.
    pub(super) equations: Vec<NodeEquation>,
    /// In the graph's order.
    pub(super) variables: Vec<ColumnSource>,
}

/// The positions of a column's equations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ColumnSource {
    pub value: usize,
    pub indicator: Option<usize>,
}

impl Simulator {
    /// `seed` settles the effects that have no `beta`. The error names a faulty attribute.
    pub(crate) fn new(graph: &Graph, seed: u64) -> Result<Self> {
        Self::build(graph, None, seed)
    }

    /// The same, where a variable with no attributes takes the levels and shares, or roughly the
    /// mean and spread, of its column, so that a question about `table` can be put to a sample.
    pub(crate) fn like(graph: &Graph, table: &Table, seed: u64) -> Result<Self> {
        Self::build(graph, Some(table), seed)
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    fn build(graph: &Graph, table: Option<&Table>, seed: u64) -> Result<Self> {
        ensure!(!graph.variables().is_empty(), "the graph has no variable to simulate");
        let hidden: Vec<Edge> = graph.edges().filter(|e| e.kind == EdgeKind::Bidirected).collect();
        let mut pilot = Pilot::new(seed, graph.node_count() + hidden.len());
        let is_indicator = |node: NodeId| graph.role(node).is_indicator();
        // By default large values go missing more often, and missing values come together.
        let sign = |from, to| if is_indicator(from) == is_indicator(to) { 1.0 } else { -1.0 };
        let mut hidden_causes: BTreeMap<NodeId, Vec<Cause>> = BTreeMap::new();
        // A bidirected edge is a standard normal cause of both ends. Each takes the root of `beta`,
        // which between two numbers is then the covariance that the edge adds.
        for edge in hidden {
            let name = format!("U({}, {})", graph.name(edge.from), graph.name(edge.to));
            let parent = pilot.add(&name, NodeSpec::STANDARD_NORMAL, &[])?;
            let root = Strength::of(graph, edge)?.beta.map(|b| b.abs().sqrt().copysign(b));
            let ends =
                [(edge.from, root.map(f64::abs), 1.0), (edge.to, root, sign(edge.from, edge.to))];
            for (end, beta, sign) in ends {
                let strength = Strength { beta, ..Strength::default() };
                let cause = Cause { parent, strength, sign, recorded_by: None };
                hidden_causes.entry(end).or_default().push(cause);
            }
        }
        let timed = timed(graph)?;
        let mut order = timed.drawn().topological_order();
        if graph.is_icin() {
            order.sort_by_key(|&node| is_indicator(node));
        }
        let mut places = vec![0; graph.node_count()];
        for node in order {
            let parents = match graph.variable_of(node) {
                Some(own) if graph.is_icin() => graph.variables() - NodeSet::of(own),
                _ => graph.drawn().parents(node),
            };
            let mut causes = Vec::new();
            for parent in parents.iter() {
                let arrow = Edge::directed(parent, node);
                let (strength, recorder) = (Strength::of(graph, arrow)?, recorder(graph, arrow));
                if recorder.is_none_or(|first| timed.has_edge(Edge::directed(first, node))) {
                    let (sign, parent) = (sign(parent, node), places[parent.index()]);
                    let recorded_by = recorder.map(|indicator| places[indicator.index()]);
                    causes.push(Cause { parent, strength, sign, recorded_by });
                }
            }
            causes.extend(hidden_causes.remove(&node).unwrap_or_default());
            let name = graph.name(node);
            let column =
                table.filter(|_| graph.role(node).is_variable()).and_then(|t| t.find(name));
            places[node.index()] = pilot.add(name, NodeSpec::of(graph, node, column)?, &causes)?;
        }
        let variable = |node: NodeId| ColumnSource {
            value: places[node.index()],
            indicator: graph.indicator_of(node).map(|indicator| places[indicator.index()]),
        };
        let variables = graph.variables().iter().map(variable).collect();
        Ok(Self { graph: graph.clone(), equations: pilot.equations, variables })
    }

    /// Every equation with the very numbers that are used, causes first.
    pub(crate) fn equations(&self) -> Vec<String> {
        self.equations.iter().flat_map(|equation| self.spell(equation)).collect()
    }

    fn spell(&self, equation: &NodeEquation) -> Vec<String> {
        let mut effects = String::new();
        for effect in &equation.effects {
            let parent = &self.equations[effect.parent];
            let name = match parent.levels().filter(|levels| !levels.are_numbers) {
                Some(levels) if levels.labels.len() == 2 => {
                    format!("[{}={}]", parent.name, levels.labels[1])
                }
                Some(_) => format!("place({})", parent.name),
                None => parent.name.clone(),
            };
            let name = match effect.unrecorded {
                Some((indicator, stand_in)) => {
                    format!("({name} if {}=1, else {stand_in})", self.equations[indicator].name)
                }
                None => name,
            };
            for (size, power) in [(effect.beta, ""), (effect.squared, "^2")] {
                if size != 0.0 {
                    let sign = if size < 0.0 { '-' } else { '+' };
                    effects += &format!(" {sign} {} {name}{power}", size.abs());
                }
            }
        }
        let name = &equation.name;
        match &equation.noise {
            Noise::Normal { intercept, sd } => {
                vec![format!("{name} = {intercept}{effects} + normal noise with sd {sd}")]
            }
            Noise::Levels { levels, intercepts, dropout } => {
                let relation = if intercepts.len() == 1 { "=" } else { ">=" };
                let stayed = dropout.iter().map(|&earlier| &self.equations[earlier].name);
                let given: String = stayed.map(|name| format!(", and 0 if {name}=0")).collect();
                let line = |(label, intercept)| {
                    format!("P({name}{relation}{label}) = expit({intercept}{effects}){given}")
                };
                levels.labels[1..].iter().zip(intercepts).map(line).collect()
            }
        }
    }
}

/// The indicator that must be one for an arrow to act, if it is read as recorded.
fn recorder(graph: &Graph, arrow: Edge) -> Option<NodeId> {
    let is_read_so = graph.is_recorded()
        && arrow.kind == EdgeKind::Directed
        && graph.role(arrow.to).is_indicator();
    graph.indicator_of(arrow.from).filter(|&own| is_read_so && own != arrow.to)
}

/// The graph with each such indicator made a parent of the arrow's head, so that it is drawn first. Of
/// two variables that each drive the other's indicator only one can come first, and the other's arrow idles.
fn timed(graph: &Graph) -> Result<Graph> {
    let (mut timed, mut arrows) = (graph.clone(), Vec::from_iter(graph.edges()));
    arrows.sort_by_key(|&arrow| graph.beta(arrow).is_none());
    for arrow in arrows {
        let Some(first) = recorder(graph, arrow) else { continue };
        let is_timed = timed.add_edge(Edge::directed(first, arrow.to)).is_ok();
        ensure!(
            is_timed || graph.beta(arrow).is_none_or(|beta| beta == 0.0),
            "{} cannot be simulated as recorded: whether {} is recorded is not yet settled when {} is",
            graph.edge_label(arrow),
            graph.name(arrow.from),
            graph.name(arrow.to)
        );
    }
    Ok(timed)
}
