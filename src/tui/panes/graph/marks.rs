//! What is known of an edge before it is toggled. The drawing, the matrix and the checklist all mark from this.

use crate::estimate::EdgeTest;
use crate::graph::{Edge, Graph, NodeId, NodeSet};
use crate::identify::{Adjustment, ToggleEffect, Verdict};
use crate::tui::State;

/// The edges that are why the gravest of the failing verdicts fails.
pub(super) fn lit_edges(state: &State) -> Vec<Edge> {
    let verdicts = &state.verdicts;
    let answer = verdicts.estimand.as_ref();
    let obstacle = answer.and_then(|answer| answer.obstacle.as_ref());
    if let Some(adjustment) = adjustment(state).filter(|it| !it.path.is_empty()) {
        let gaps = obstacle.iter().flat_map(|path| &path.highlight.edges);
        return adjustment.path.iter().chain(gaps).copied().collect();
    }
    let refuted = answer.and_then(|answer| answer.refutation.as_ref());
    let refuted = refuted.or(verdicts.target_law.refutation.as_ref()).map(|it| &it.highlight);
    let path = obstacle.or(verdicts.full_law.colluding_paths.first()).map(|path| &path.highlight);
    refuted.or(path).map(|highlight| highlight.edges.clone()).unwrap_or_default()
}

/// Of a question that is an effect.
pub(super) fn adjustment(state: &State) -> Option<&Adjustment> {
    state.verdicts.estimand.as_ref()?.adjustment.as_ref()
}

/// The variables that an effect is adjusted for.
pub(super) fn adjusted(state: &State) -> NodeSet {
    let names = adjustment(state).map_or(&[][..], Adjustment::all);
    names.iter().filter_map(|name| state.graph().find(name)).collect()
}

/// Whether toggling this edge leaves an effect with no adjustment, where it now has one.
pub(super) fn confounds(state: &State, edge: Edge) -> bool {
    let is_lost = |it: &Adjustment| it.fault.is_none() && !it.holds_toggling(state.graph(), edge);
    state.preview.effect(edge) != ToggleEffect::Illegal && adjustment(state).is_some_and(is_lost)
}

/// Whether removing this one edge restores the full law, ends confounding, or makes the question answerable.
pub(super) fn restores(state: &State, edge: Edge) -> bool {
    let mut edits = state.verdicts.estimand.iter().flat_map(|answer| &answer.edits);
    state.preview.effect(edge) == ToggleEffect::Restores
        || edits.any(|edit| edit.edges == [edge])
        || adjustment(state).is_some_and(|it| it.removals.iter().any(|(own, _)| *own == edge))
}

/// The test that rejects the absence of an edge. One between indicators has no direction.
pub(super) fn contradiction(state: &State, from: NodeId, to: NodeId) -> Option<&EdgeTest> {
    let graph = state.graph();
    let is = |test: &EdgeTest, from, to| test.from == graph.name(from) && test.to == graph.name(to);
    let tests = state.estimates.fresh()?.edge_tests.iter();
    tests
        .filter(|test| test.rejects())
        .find(|test| is(test, from, to) || graph.role(from).is_indicator() && is(test, to, from))
}

/// The absent arrows that the data call for and the graph allows, the strongest first.
pub(crate) fn called_for(state: &State) -> impl Iterator<Item = Edge> {
    let (graph, tests) = (state.graph(), state.estimates.fresh().map(|it| &it.edge_tests[..]));
    let edge = |it: &EdgeTest| Some(Edge::directed(graph.find(&it.from)?, graph.find(&it.to)?));
    let edges = EdgeTest::rejected(tests.unwrap_or_default()).filter_map(edge);
    edges.filter(|&edge| graph.refusal(edge).is_none())
}

/// The verdict on the question under another graph, by the rules alone: a preview cannot wait for more.
pub(super) fn fate_of_question(state: &State, graph: Graph) -> Option<Verdict> {
    Some(state.study().with_graph(graph).identify_by_rules().estimand?.verdict)
}
