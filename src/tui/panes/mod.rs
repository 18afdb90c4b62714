//! The three panes. Each has a little state of its own, the actions that change it, and a view.

mod arrangement;
pub(crate) mod data;
pub(crate) mod graph;
pub(crate) mod results;
pub(crate) mod sizes;

use anyhow::{Context, Result, bail, ensure};
use ratatui::layout::{Margin, Rect};

pub(crate) use self::arrangement::{arrange, arrangement, worth_toggling};
use super::keys::Scope;
use super::paint::{Canvas, Sheet};
use super::{Action, State, edits};
use crate::choice::choices;
use crate::text;

choices! {
    Pane, "a pane":
    Graph = "graph",
    Data = "data",
    Results = "results",
}

impl Pane {
    pub(super) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    pub(super) fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Graph => &[Scope::Graph, Scope::Tools, Scope::Panes, Scope::Moving],
            Self::Data => &[Scope::Data, Scope::Tools, Scope::Panes, Scope::Moving],
            Self::Results => &[Scope::Tools, Scope::Panes, Scope::Moving],
        }
    }

    pub(super) fn act(self, state: &mut State, action: Action) -> Result<()> {
        match self {
            Self::Graph => graph::act(state, action),
            Self::Data => data::act(state, action),
            Self::Results => results::act(state, action),
        }
    }

    pub(super) fn draw(self, state: &State, canvas: &mut Canvas, area: Rect) {
        let (title, draw): (String, fn(&State, &mut Canvas, Rect)) = match self {
            Self::Graph => (format!("1 {}{}", graph::title(state), pinned_as(state)), graph::draw),
            Self::Data => (format!("2 {}", data::title(state)), data::draw),
            Self::Results => (format!("3 {}", results::title(state)), results::draw),
        };
        let inside = canvas.frame(area, &title, state.focus == self && state.overlays.is_empty());
        // At 80 columns every cell is needed; with more, the text stands clear of the border.
        let margin = u16::from(inside.width > 46);
        draw(state, canvas, inside.inner(Margin::new(margin, 0)));
    }

    /// A line or two for the status line, about what the cursor is on.
    pub(super) fn hint(self, state: &State, sheet: &mut Sheet) {
        match self {
            Self::Graph => graph::hint(state, sheet),
            Self::Data => data::hint(state, sheet),
            Self::Results => results::hint(state, sheet),
        }
    }
}

fn pinned_as(state: &State) -> String {
    let pinned = edits::pins::current(state.study()).map(|place| &state.study().pinned[place]);
    pinned.map(|pinned| format!(", pinned as {}", pinned.name)).unwrap_or_default()
}

/// Moves the data pane's cursor to a column, and the graph's to a variable as the cause or an
/// indicator as the effect. In the drawing the node leaves its box, so that Space toggles its edge alone.
pub(crate) fn find(state: &mut State, name: &str) -> Result<()> {
    let name = crate::text::unquoted(name);
    let graph = state.graph();
    let columns = state.table().map_or(&[][..], |table| table.columns());
    let columns: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let known = || graph.ids().map(|id| graph.name(id)).chain(columns.iter().copied());
    let starts = |known: &&str| known.to_lowercase().starts_with(&name.to_lowercase());
    let found = known().find(|&known| known == name).or_else(|| known().find(starts));
    let found = found
        .with_context(|| format!("nothing is named {name}{}", text::suggestion(name, known())))?;
    let (node, column) = (graph.find(found), columns.iter().position(|&known| known == found));
    match node {
        Some(node) if graph.role(node).is_indicator() => state.graph_pane.go_to(None, Some(node)),
        Some(node) => state.graph_pane.go_to(Some(node), None),
        None => state.focus = Pane::Data,
    }
    let is_drawn = state.graph_pane.editor == graph::Editor::Drawing;
    if let Some(node) = node.filter(|&node| is_drawn && edits::places::is_boxed(state, node)) {
        edits::places::open(state, crate::graph::NodeSet::of(node));
    }
    column.into_iter().for_each(|column| state.data_pane.go_to(column));
    Ok(())
}

pub(crate) fn copy(state: &mut State, what: &str) -> Result<()> {
    match what {
        "graph" => state.copy("the graph", state.document.now.placed().marked_graph().to_text()),
        "" if state.focus == Pane::Graph => return copy(state, "graph"),
        "" | "results" => {
            ensure!(
                !state.estimates.is_stale,
                "the results are from before the last edit; copy them when they are ready"
            );
            let mut sheet = Sheet::new(80_usize);
            results::write(state, &mut sheet, false);
            state.copy("the results", sheet.plain());
        }
        "latex" => state.copy(
            "the formula",
            results::latex(state).context("nothing is identified, so there is no formula")?,
        ),
        _ => bail!("copy takes results, graph or latex, not {what}"),
    }
    Ok(())
}
