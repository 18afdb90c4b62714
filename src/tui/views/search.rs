//! The search for mechanisms, and the edges that it must or must not use.

use anyhow::Result;

use super::View;
use crate::study::SearchOptions;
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
