//! The focus and the cursors, as a study file keeps them so that it reopens to the same screen.

use std::collections::BTreeMap;

use super::data::DataPane;
use super::graph::GraphPane;
use super::results::ResultsPane;
use super::sizes::Divider;
use crate::graph::NodeId;
use crate::study::Study;
use crate::tui::State;

pub(crate) fn arrangement(state: &State) -> BTreeMap<String, String> {
    let graph = state.graph();
    let cursor = state.graph_pane.cursor(graph);
    let column = state.table().and_then(|table| table.columns().get(state.data_pane.cursor(table)));
    let entries = [
        ("pane", Some(state.focus.name())),
        ("zoom", state.zoomed.then_some("on")),
        ("from", cursor.map(|(row, _)| graph.name(row))),
        ("to", cursor.map(|(_, column)| graph.name(column))),
        ("editor", Some(state.graph_pane.editor.name())),
        ("focus-view", state.graph_pane.focus_view.then_some("on")),
        ("data-view", Some(state.data_pane.view.name())),
        ("column", column.map(|column| column.name.as_str())),
    ];
    let sizes = Divider::ALL.into_iter().zip(state.sizes.0);
    let sizes =
        sizes.filter_map(|(divider, share)| Some((divider.name().into(), share?.to_string())));
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key.into(), value?.into())))
        .chain(sizes)
        .collect()
}

/// Sets the panes as the study says. Where it is silent, the cursors go to the target, on an
/// edge that is worth toggling.
pub(crate) fn arrange(state: &mut State) {
    let (study, graph) = (&state.document.now.study, &state.document.now.study.graph);
    let saved = |key: &str| study.screen.get(key).map(String::as_str);
    let target =
        study.estimand.as_ref().and_then(|estimand| estimand.outcomes().into_iter().next());
    let [from, to] = worth_toggling(study);
    let node = |key: &str| graph.find(saved(key)?);
    state.graph_pane = GraphPane::default();
    state.graph_pane.focus_view = saved("focus-view").is_some();
    state.graph_pane.editor = saved("editor").and_then(|it| it.parse().ok()).unwrap_or_default();
    for (divider, share) in Divider::ALL.into_iter().zip(&mut state.sizes.0) {
        *share = saved(divider.name()).and_then(|it| it.parse().ok()).or(*share);
    }
    state.graph_pane.go_to(node("from").or(from), node("to").or(to));

    let name = saved("column").or(target.as_deref());
    let column = study.data.as_ref().and_then(|data| {
        data.table().columns().iter().position(|column| Some(column.name.as_str()) == name)
    });
    state.data_pane = DataPane::default();
    state.data_pane.view = saved("data-view").and_then(|it| it.parse().ok()).unwrap_or_default();
    state.data_pane.go_to(column.unwrap_or(0));

    state.results_pane = ResultsPane::default();
    if let Some(Ok(pane)) = saved("pane").map(str::parse) {
        (state.focus, state.zoomed) = (pane, saved("zoom").is_some());
    }
}

/// The two ends of an arrow that the graph has, into the indicator of a variable of the question if it can be.
pub(crate) fn worth_toggling(study: &Study) -> [Option<NodeId>; 2] {
    let graph = &study.graph;
    let asked = study.estimand.iter().flat_map(|estimand| estimand.columns());
    let own = asked.filter_map(|name| graph.indicator_of(graph.find(&name)?));
    let cause = |effect: NodeId| (graph.drawn().parents(effect) & graph.variables()).first();
    let effects = || own.clone().chain(graph.indicators().iter());
    let effect = own.clone().next().filter(|_| study.data.is_some());
    let effect = effect.or(effects().find(|&it| cause(it).is_some())).or(effects().next());
    [effect.and_then(cause).or(graph.observed().first()), effect.or(graph.id_at(1))]
}
