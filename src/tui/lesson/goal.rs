//! What a step waits for.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::fit::Basis;
use crate::graph::{Edge, Graph};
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
            && self.response_basis.is_none_or(|basis| basis == study.options.response_basis)
            && self.outcome_basis.is_none_or(|basis| basis == study.options.outcome_basis)
            && self.methods.iter().all(|method| study.options.methods.contains(method))
            && study.pinned.len() >= self.pinned
            && self.view.is_none_or(|view| state.views.open == Some(view))
    }
}
