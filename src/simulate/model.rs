//! A graph with an equation for every node.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::attributes::{Shape, Strength};
use super::calibrate::{Cause, Pilot};
use super::equation::{Equation, Noise};
use crate::data::Table;
use crate::graph::{Edge, EdgeKind, Graph, NodeId, NodeSet};

/// A law for the variables and their indicators that obeys a graph.
///
/// ```
/// use lacuna::{job::Job, simulate::{Model, SampleSeed}};
///
/// let model = Model::new(&"x -> y [beta=2]  x -> R_y  R_y [missing=0.3]".parse()?, 1)?;
/// let sample = model.sample(1000, SampleSeed::first(7), &Job::default())?;
/// assert!((250..350).contains(&sample.observed.column("y")?.missing()));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    graph: Graph,
    /// Parents come before their children.
    pub(super) equations: Vec<Equation>,
    /// In the graph's order.
    pub(super) variables: Vec<Variable>,
}

/// The positions of a column's equations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variable {
    pub value: usize,
    pub indicator: Option<usize>,
}

impl Model {
    /// `seed` settles the effects that have no `beta`. The error names a faulty attribute.
    pub fn new(graph: &Graph, seed: u64) -> Result<Self> {
        Self::build(graph, None, seed)
    }

    /// The same, where a variable with no attributes takes the levels and shares, or roughly the
    /// mean and spread, of its column, so that a question about `table` can be put to a sample.
    pub fn like(graph: &Graph, table: &Table, seed: u64) -> Result<Self> {
        Self::build(graph, Some(table), seed)
    }

    pub fn graph(&self) -> &Graph {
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
        for edge in hidden {
            let name = format!("U({}, {})", graph.name(edge.from), graph.name(edge.to));
            let parent = pilot.add(&name, Shape::STANDARD_NORMAL, &[])?;
            let root = Strength::of(graph, edge)?.beta.map(|b| b.abs().sqrt().copysign(b));
            let ends =
                [(edge.from, root.map(f64::abs), 1.0), (edge.to, root, sign(edge.from, edge.to))];
            for (end, beta, sign) in ends {
                let strength = Strength { beta, ..Strength::default() };
                hidden_causes.entry(end).or_default().push(Cause { parent, strength, sign });
            }
        }
        let mut order = graph.drawn().topological_order();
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
                let strength = Strength::of(graph, Edge::directed(parent, node))?;
                let sign = sign(parent, node);
                causes.push(Cause { parent: places[parent.index()], strength, sign });
            }
            causes.extend(hidden_causes.remove(&node).unwrap_or_default());
            let name = graph.name(node);
            let column =
                table.filter(|_| graph.role(node).is_variable()).and_then(|t| t.find(name));
            places[node.index()] = pilot.add(name, Shape::of(graph, node, column)?, &causes)?;
        }
        let variable = |node: NodeId| Variable {
            value: places[node.index()],
            indicator: graph.indicator_of(node).map(|indicator| places[indicator.index()]),
        };
        let variables = graph.variables().iter().map(variable).collect();
        Ok(Self { graph: graph.clone(), equations: pilot.equations, variables })
    }

    /// Every equation with the very numbers that are used, causes first.
    pub fn equations(&self) -> Vec<String> {
        self.equations.iter().flat_map(|equation| self.spell(equation)).collect()
    }

    fn spell(&self, equation: &Equation) -> Vec<String> {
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
