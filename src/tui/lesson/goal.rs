//! What a step waits for.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::difference::Difference;
use super::scene::Scene;
use crate::fit::Basis;
use crate::graph::{Edge, Graph, Reading};
use crate::question::Method;
use crate::tui::State;
use crate::tui::views::View;

/// Met when every part that is given holds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Goal {
    edges: Vec<String>,
    no_edges: Vec<String>,
    /// Whether some edge leads from a variable to an indicator.
    depends_on_values: Option<bool>,
    reading: Option<Reading>,
    response_basis: Option<Basis>,
    outcome_basis: Option<Basis>,
    methods: Vec<Method>,
    /// At least this many.
    pinned: usize,
    view: Option<View>,
}

impl Goal {
    pub(crate) fn check(&self, graph: &Graph) -> Result<()> {
        ensure!(
            *self != Self::default(),
            "until is empty; leave it out for a step that is only read"
        );
        for text in self.edges.iter().chain(&self.no_edges) {
            graph.parse_edge(text).with_context(|| format!("in the edge {text}"))?;
        }
        Ok(())
    }

    pub(crate) fn is_met(&self, state: &State) -> bool {
        let (study, graph) = (state.study(), state.graph());
        let has = |text: &String| graph.parse_edge(text).is_ok_and(|edge| graph.has_edge(edge));
        let is_cause =
            |it: Edge| graph.role(it.from).is_variable() && graph.role(it.to).is_indicator();
        let depends = graph.is_icin() || graph.edges().any(is_cause);
        self.edges.iter().all(has)
            && !self.no_edges.iter().any(has)
            && self.depends_on_values.is_none_or(|wanted| wanted == depends)
            && self.reading.is_none_or(|reading| reading == graph.reading())
            && self.response_basis.is_none_or(|basis| basis == study.options.response_basis)
            && self.outcome_basis.is_none_or(|basis| basis == study.options.outcome_basis)
            && self.methods.iter().all(|method| study.options.methods.contains(method))
            && study.pinned.len() >= self.pinned
            && self.view.is_none_or(|view| state.views.open == Some(view))
    }

    /// The first edge that has yet to be added or removed.
    pub(super) fn next_edge(&self, graph: &Graph) -> Option<Edge> {
        let first = |texts: &[String], is_drawn: bool| {
            let mut edges = texts.iter().filter_map(|text| graph.parse_edge(text).ok());
            edges.find(|&edge| graph.has_edge(edge) == is_drawn)
        };
        first(&self.edges, false).or_else(|| first(&self.no_edges, true))
    }

    /// Whether a change since the step began is a part of reaching this goal.
    pub(super) fn asks_for(&self, difference: &Difference, scene: &Scene, state: &State) -> bool {
        let (graph, options) = (state.graph(), &state.study().options);
        let is_among = |texts: &[String], edge: &str| {
            let edge = graph.parse_edge(edge).ok();
            texts.iter().any(|text| graph.parse_edge(text).ok() == edge)
        };
        match difference {
            _ if difference.is_of_edges_or_reading() && self.takes_any_graph(scene, graph) => true,
            Difference::Added(edge) | Difference::Removed(edge)
                if self.takes_any_mechanism(scene) =>
            {
                graph.parse_edge(edge).is_ok_and(|edge| graph.role(edge.to).is_indicator())
            }
            Difference::Added(edge) => is_among(&self.edges, edge),
            Difference::Removed(edge) => is_among(&self.no_edges, edge),
            Difference::Reading(reading) if self.reading == Some(*reading) => true,
            Difference::Reading(_) | Difference::Icin(_) => self.takes_any_mechanism(scene),
            Difference::Setting { name: "response-basis", .. } => {
                self.response_basis == Some(options.response_basis)
            }
            Difference::Setting { name: "outcome-basis", .. } => {
                self.outcome_basis == Some(options.outcome_basis)
            }
            Difference::Setting { name: "methods", .. } => !self.methods.is_empty(),
            _ => false,
        }
    }

    /// A step that begins in the search is met by adopting a graph, and one that wants more pins than
    /// it has graphs by drawing another. Neither can say which.
    fn takes_any_graph(&self, scene: &Scene, graph: &Graph) -> bool {
        let study = scene.study();
        let is_unpinned = study.pinned.iter().all(|pinned| pinned.graph != study.graph);
        let is_adopted = scene.view == Some(View::Search) && graph.was_searched();
        is_adopted && self.is_about_edges()
            || self.pinned > study.pinned.len() + usize::from(is_unpinned)
    }

    /// Outside the search, `depends-on-values` leaves the edges into the indicators to the learner.
    fn takes_any_mechanism(&self, scene: &Scene) -> bool {
        self.depends_on_values.is_some() && scene.view != Some(View::Search)
    }

    fn is_about_edges(&self) -> bool {
        self.depends_on_values.is_some() || !self.edges.is_empty() || !self.no_edges.is_empty()
    }

    /// A pin that counts towards the goal must be of the step's graph, and not of a passing slip.
    pub(super) fn wrong_pin(&self, scene: &Scene, state: &State) -> Option<Difference> {
        let (then, now) = (scene.study(), state.study());
        if self.pinned <= then.pinned.len() || self.takes_any_graph(scene, &now.graph) {
            return None;
        }
        let mut new = now.pinned.iter().filter(|pinned| !then.pinned.contains(pinned));
        let wrong = new.find(|pinned| pinned.graph != then.graph && pinned.graph != now.graph)?;
        Some(Difference::Pinned(wrong.name.clone()))
    }
}
