//! A random law that a graph allows, over binary nodes, computed exactly by enumeration.

use std::collections::BTreeMap;

use lacuna::data::{Column, Table};
use lacuna::graph::{EdgeKind, Graph, NodeId};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

pub const COUNTS: &str = "people";

pub struct Law {
    graph: Graph,
    /// The chance of each state. Bit `i` is the value of node `i`; hidden causes follow the nodes.
    chances: Vec<f64>,
}

impl Law {
    /// Each node gets its own chance for every combination of its parents, and each bidirected edge
    /// a hidden cause. With `monotone`, an indicator is 0 whenever the one before it is.
    pub fn random(graph: &Graph, monotone: bool, rng: &mut ChaCha8Rng) -> Self {
        let mut parents = vec![0usize; graph.node_count()];
        for edge in graph.edges() {
            let mut cause = edge.from.index();
            if edge.kind == EdgeKind::Bidirected {
                cause = parents.len();
                parents.push(0);
                parents[edge.from.index()] |= 1 << cause;
            }
            parents[edge.to.index()] |= 1 << cause;
        }
        let later_visits: Vec<usize> =
            graph.indicators().iter().skip(1).map(NodeId::index).collect();
        let mut chances = vec![1.0; 1 << parents.len()];
        for (node, parents) in parents.into_iter().enumerate() {
            let follows = monotone && later_visits.contains(&node);
            let mut table = BTreeMap::new();
            for (state, chance) in chances.iter_mut().enumerate() {
                let drawn =
                    *table.entry(state & parents).or_insert_with(|| rng.random_range(0.2..0.85));
                let one = if follows && state >> (node - 1) & 1 == 0 { 0.0 } else { drawn };
                *chance *= if state >> node & 1 == 1 { one } else { 1.0 - one };
            }
        }
        let mut measured = vec![0.0; 1 << (graph.node_count() - graph.latents().len())];
        let states = measured.len();
        chances.iter().enumerate().for_each(|(state, chance)| measured[state % states] += chance);
        Self { graph: graph.clone(), chances: measured }
    }

    /// The expectation of a function of the variables, had none been missing.
    pub fn expect(&self, function: impl Fn(&dyn Fn(&str) -> f64) -> f64) -> f64 {
        let value =
            |state: usize, name: &str| (state >> self.graph.find(name).unwrap().index() & 1) as f64;
        let terms = self.chances.iter().enumerate();
        terms.map(|(state, chance)| chance * function(&|name| value(state, name))).sum()
    }

    /// What an analyst would see of a million people, as rows with fractional counts.
    pub fn observed(&self) -> Table {
        let variables = self.graph.variables();
        let mut rows: BTreeMap<Vec<Option<bool>>, f64> = BTreeMap::new();
        for (state, &chance) in self.chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0)
        {
            let is_one = |node: NodeId| state >> node.index() & 1 == 1;
            let cell =
                |node| self.graph.indicator_of(node).is_none_or(is_one).then(|| is_one(node));
            *rows.entry(variables.iter().map(cell).collect()).or_default() += 1e6 * chance;
        }
        let column = |node: NodeId| {
            let cells = rows.keys().map(|row| row[node.index()].map_or(f64::NAN, f64::from));
            Column::numeric(self.graph.name(node), cells.collect())
        };
        let counts = Column::numeric(COUNTS, rows.values().copied().collect());
        Table::new(variables.iter().map(column).chain([counts]).collect()).unwrap()
    }
}
