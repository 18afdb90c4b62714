//! The focus and the cursors, as a study file keeps them so that it reopens to the same screen.

use std::collections::BTreeMap;

use super::Pane;
use super::data::{DataPane, View};
use super::graph::GraphPane;
use super::results::ResultsPane;
use crate::tui::State;

const PANES: [(Pane, &str); 3] =
    [(Pane::Graph, "graph"), (Pane::Data, "data"), (Pane::Results, "results")];
const VIEWS: [(View, &str); 3] =
    [(View::Rows, "rows"), (View::Columns, "columns"), (View::Patterns, "patterns")];

fn name_of<T: PartialEq>(names: &[(T, &'static str)], value: T) -> Option<&'static str> {
    names.iter().find(|(known, _)| *known == value).map(|&(_, name)| name)
}

fn named<T: Copy>(names: &[(T, &str)], name: Option<&str>) -> Option<T> {
    names.iter().find(|(_, known)| Some(*known) == name).map(|&(value, _)| value)
}

pub(crate) fn arrangement(state: &State) -> BTreeMap<String, String> {
    let graph = state.graph();
    let cursor = state.graph_pane.cursor(graph);
    let column = state.table().and_then(|table| table.columns().get(state.data_pane.cursor(table)));
    let entries = [
        ("pane", name_of(&PANES, state.focus)),
        ("zoom", state.zoomed.then_some("on")),
        ("from", cursor.map(|(row, _)| graph.name(row))),
        ("to", cursor.map(|(_, column)| graph.name(column))),
        ("focus-view", state.graph_pane.focus_view.then_some("on")),
        ("data-view", name_of(&VIEWS, state.data_pane.view)),
        ("column", column.map(|column| column.name.as_str())),
    ];
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned())))
        .collect()
}

/// Sets the panes as the study says. Where it is silent, the cursors go to the target, on an
/// edge that is worth toggling.
pub(crate) fn arrange(state: &mut State) {
    let (study, graph) = (&state.document.now.study, &state.document.now.study.graph);
    let saved = |key: &str| study.screen.get(key).map(String::as_str);
    let target =
        study.estimand.as_ref().and_then(|estimand| estimand.outcomes().into_iter().next());
    let indicator = target
        .as_ref()
        .and_then(|name| graph.indicator_of(graph.find(name)?))
        .or(graph.indicators().first());
    let cause = indicator
        .and_then(|indicator| (graph.drawn().parents(indicator) & graph.variables()).first());

    let node = |key: &str| graph.find(saved(key)?);
    state.graph_pane = GraphPane::default();
    state.graph_pane.focus_view = saved("focus-view").is_some();
    state.graph_pane.go_to(
        node("from").or(cause).or(graph.observed().first()),
        node("to").or(indicator).or(graph.id_at(1)),
    );

    let name = saved("column").or(target.as_deref());
    let column = study.data.as_ref().and_then(|data| {
        data.table().columns().iter().position(|column| Some(column.name.as_str()) == name)
    });
    state.data_pane = DataPane::default();
    state.data_pane.view = named(&VIEWS, saved("data-view")).unwrap_or_default();
    state.data_pane.go_to(column.unwrap_or(0));

    state.results_pane = ResultsPane::default();
    if let Some(pane) = named(&PANES, saved("pane")) {
        (state.focus, state.zoomed) = (pane, saved("zoom").is_some());
    }
}
