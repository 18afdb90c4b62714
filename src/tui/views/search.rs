//! The search for mechanisms, and the edges that it must or must not use.

use anyhow::Result;

use super::{View, comparison, point};
use crate::study::{Search, SearchOptions};
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

#[derive(Clone, Copy)]
pub enum Constraint {
    Require,
    Forbid,
}

/// Adds an edge to the list, or takes it off again. With no edge, empties the list.
pub fn constrain(state: &mut State, constraint: Constraint, edge: &str) -> Result<()> {
    let graph = state.graph();
    let edge = (!edge.is_empty()).then(|| graph.parse_edge(edge)).transpose()?;
    let edge = edge.map(|edge| graph.edge_text(edge));
    super::open(state, View::Search)?;
    let SearchOptions { require, forbid, .. } = &mut state.views.search;
    let (list, other) = match constraint {
        Constraint::Require => (require, forbid),
        Constraint::Forbid => (forbid, require),
    };
    match edge {
        None => list.clear(),
        Some(edge) if list.contains(&edge) => list.retain(|known| *known != edge),
        Some(edge) => {
            other.retain(|known| *known != edge);
            list.push(edge);
        }
    }
    state.views.computed.remove(&View::Search);
    Ok(())
}

pub(super) fn constraints(options: &SearchOptions, sheet: &mut Sheet) {
    let lists =
        [("Required: ", "require", &options.require), ("Forbidden: ", "forbid", &options.forbid)];
    for (lead, command, edges) in lists.into_iter().filter(|list| !list.2.is_empty()) {
        let text = format!("{}  (:{command} alone clears)", edges.join(", "));
        sheet.item(lead, theme::CAUTION, &text, theme::PLAIN);
    }
}

pub(super) fn write(state: &State, search: &Search, sheet: &mut Sheet, room: usize) {
    let found = &search.comparison;
    comparison::forest(state, found, sheet, room);
    if let Some(model) = comparison::chosen(state, found) {
        let graph = &model.graph;
        let mechanism = graph.edges().filter(|edge| graph.role(edge.to).is_indicator());
        let labels: Vec<String> = mechanism.map(|edge| graph.edge_label(edge)).collect();
        sheet.text("Edges into the indicators", theme::HEADING);
        comparison::edges(model, &labels, sheet);
    }
    found.range.iter().for_each(|range| point(sheet, &range.sentence()));
    point(sheet, &search.sentence());
    point(sheet, Search::CAUTION);
    comparison::scores(found, sheet);
    sheet.heading("Before choosing");
    comparison::cautions(state, found, sheet);
}
