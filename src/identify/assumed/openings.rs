//! The edits that would make some variable a shadow or an instrument.

use super::setting::Setting;
use crate::graph::{Edge, NodeId, NodeSet};
use crate::identify::Opening;
use crate::identify::asked::QueryNodes;
use crate::identify::refutation::self_censoring;
use crate::notice::WitnessKind;

/// Shadows first, then instruments; and within each, fully observed variables first.
pub(super) fn find(asked: &QueryNodes) -> Vec<Opening> {
    let (view, graph) = (asked.view, asked.view.graph);
    let projection = graph.projection();
    let Some((variable, own)) = self_censoring(view, &projection, asked.all)
        .or_else(|| self_censoring(view, &projection, view.partial))
    else {
        return Vec::new();
    };
    let is_recorded = graph.is_recorded() && Setting::of(asked, &projection, true).is_some();
    if !is_recorded && Setting::of(asked, &projection, false).is_none() {
        return Vec::new();
    }
    let indicator = own.across_from(variable);
    let opening = |(kind, witness): (WitnessKind, NodeId)| {
        let name = graph.name(witness).to_owned();
        let works = |edges: &Vec<Edge>| {
            let mut drawn = graph.drawn().clone();
            edges.iter().for_each(|&edge| drawn.set(edge, !graph.has_edge(edge)));
            let found = super::find(asked, &drawn.project(view.latents), is_recorded);
            found.is_some_and(|route| route.witnesses.of_kind(kind).contains(&name))
        };
        let edges = toggles(asked, kind, witness, [variable, indicator]).into_iter().find(works)?;
        let texts = |is_drawn: bool| {
            let own = edges.iter().filter(|&&edge| graph.has_edge(edge) == is_drawn);
            own.map(|&edge| graph.edge_text(edge)).collect()
        };
        Some(Opening {
            kind,
            witness: name,
            of: graph.name(variable).to_owned(),
            remove: texts(true),
            add: texts(false),
            needs_true_values: graph.is_recorded() && !is_recorded,
        })
    };
    let others = view.observed.iter().chain((view.partial - NodeSet::of(variable)).iter());
    let others = Vec::from_iter(others);
    itertools::iproduct!(WitnessKind::ALL, others).filter_map(opening).collect()
}

/// Sets of edges to toggle, the smallest first.
fn toggles(
    asked: &QueryNodes,
    kind: WitnessKind,
    witness: NodeId,
    [variable, indicator]: [NodeId; 2],
) -> Vec<Vec<Edge>> {
    let graph = asked.view.graph;
    let between = |others: NodeSet| -> Vec<Edge> {
        let kinds = |other| {
            [
                Edge::directed(witness, other),
                Edge::directed(other, witness),
                Edge::bidirected(witness, other),
            ]
        };
        others.iter().flat_map(kinds).filter(|&edge| graph.has_edge(edge)).collect()
    };
    let (cut, tie) = match kind {
        WitnessKind::Shadow => (indicator, Edge::directed(variable, witness)),
        WitnessKind::Instrument => (variable, Edge::directed(witness, indicator)),
    };
    let mut tried = vec![Vec::new(), between(NodeSet::of(cut))];
    tried.extend((kind == WitnessKind::Shadow).then(|| between(asked.view.indicators)));
    tried.extend((!graph.has_edge(tie) && graph.refusal(tie).is_none()).then(|| vec![tie]));
    tried.dedup();
    // With no toggle, only another reading can make a difference.
    tried.retain(|edges| !edges.is_empty() || graph.is_recorded());
    tried
}
