//! The graph pane: three editors of one graph, which share a cursor and the previews of a toggle.

mod checklist;
mod cursor;
mod drawing;
mod hint;
mod ink;
mod key;
mod marks;
mod matrix;
mod picture;
mod room;
mod selection;

use std::cell::Cell;

use anyhow::{Context, Result};
use ratatui::layout::Rect;

pub(crate) use self::drawing::share_at;
pub(crate) use self::hint::hint;
pub(crate) use self::marks::called_for;
use self::picture::LastPicture;
pub(crate) use self::room::wanted_width;
pub(crate) use self::selection::Reach;
use crate::choice::choices;
use crate::graph::{Edge, EdgeKind, Graph, NodeId};
use crate::identify::Route;
use crate::tui::edits::{self, places};
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Lane, State, files};

choices! {
    #[derive(Default)]
    Editor, "an editor":
    #[default]
    Drawing = "drawing",
    Checklist = "checklist",
    Matrix = "matrix",
}

/// The cursor is an edge that the graph has or could have: from the node of a row to that of a column.
#[derive(Default)]
pub(crate) struct GraphPane {
    row: usize,
    column: usize,
    /// In the drawing the cursor stands on the column's node, unless the row's was the last to be chosen.
    is_on_row: bool,
    /// It was sent to a bidirected edge, which it previews in place of the arrow until it moves.
    is_on_bidirected: bool,
    pub(super) editor: Editor,
    pub(super) focus_view: bool,
    /// The arrow keys move the node, and not the cursor.
    pub is_carrying: bool,
    /// A click has picked the row's node, so the next click on a node toggles the edge.
    pub is_joining: bool,
    /// The latents that absorbed the last toggle, or made it lose identification.
    pub latents_in_the_way: Vec<String>,
    rows: Scroll,
    columns: Scroll,
    /// Across and down a drawing that is larger than the pane.
    panned: [Scroll; 2],
    picture: LastPicture,
    /// Where on screen the last frame had the drawing's upper left corner.
    corner: Cell<[i32; 2]>,
}

impl GraphPane {
    /// The nodes of the cursor's row and column; none in an empty graph.
    pub(crate) fn cursor(&self, graph: &Graph) -> Option<(NodeId, NodeId)> {
        let last = graph.node_count().checked_sub(1)?;
        graph.id_at(self.row.min(last)).zip(graph.id_at(self.column.min(last)))
    }

    /// The node that keys for one node act on.
    pub(crate) fn here(&self, graph: &Graph) -> Option<NodeId> {
        let (row, column) = self.cursor(graph)?;
        Some(if self.is_on_row || self.editor != Editor::Drawing { row } else { column })
    }

    pub(crate) fn go_to(&mut self, row: Option<NodeId>, column: Option<NodeId>) {
        self.row = row.map_or(self.row, NodeId::index);
        self.column = column.map_or(self.column, NodeId::index);
        (self.is_on_row, self.is_joining, self.is_on_bidirected) = (column.is_none(), false, false);
    }

    /// Sets down a node that is being carried, or drops an edge that a click began. Says whether it did.
    pub(crate) fn lets_go(&mut self) -> bool {
        std::mem::take(&mut self.is_carrying) | std::mem::take(&mut self.is_joining)
    }

    /// Moves to an edge and stands on its cause, unless it is there already. A bidirected edge has two
    /// cells, and either will do.
    pub(crate) fn go_to_edge(&mut self, edge: Edge) {
        let (now, [from, to]) = ([self.row, self.column], [edge.from, edge.to].map(NodeId::index));
        if now != [from, to] && (edge.kind == EdgeKind::Directed || now != [to, from]) {
            self.go_to(Some(edge.from), Some(edge.to));
            self.is_on_row = true;
        }
        self.is_on_bidirected = edge.kind == EdgeKind::Bidirected;
    }
}

impl State {
    /// Whether the data's being monotone is what the question, or the target law, rests on.
    pub(super) fn uses_dropout(&self) -> bool {
        let routes = self.verdicts.estimand.iter().flat_map(|answer| answer.routes.first());
        routes
            .chain(&self.verdicts.target_law.route)
            .any(|route| matches!(route, Route::Dropout(_)))
    }
}

pub(crate) fn act(state: &mut State, action: Action) -> Result<()> {
    let Some(here) = state.graph_pane.here(state.graph()) else { return Ok(()) };
    let [row, column] = match action {
        Action::ClickNode { row, column } => [row, column],
        Action::ClickEdge { from, to, .. } => [Some(from), Some(to)],
        _ => [None; 2],
    }
    .map(|place| state.graph().id_at(place?));
    let pane = &mut state.graph_pane;
    let (was_carrying, editor) = (std::mem::take(&mut pane.is_carrying), pane.editor);
    pane.is_joining = false;
    match action {
        Action::Move(motion) if was_carrying => {
            pane.is_carrying = true;
            places::nudge(state, here, motion);
        }
        Action::Carry | Action::Toggle(Reach::Pair(EdgeKind::Directed)) if was_carrying => {}
        Action::Carry => {
            (pane.is_carrying, pane.editor) = (true, Editor::Drawing);
            pane.is_on_row |= editor != Editor::Drawing;
        }
        Action::Move(motion) => cursor::step(state, motion),
        Action::StartHere => {
            pane.go_to(Some(here), Some(here));
            pane.editor = Editor::Drawing;
        }
        Action::ClickNode { .. } => pane.go_to(row, column),
        Action::ClickEdge { bidirected, in_drawing, .. } => {
            pane.go_to(row, column);
            let kind = if bidirected { EdgeKind::Bidirected } else { EdgeKind::Directed };
            return toggle(
                state,
                Reach::Pair(kind),
                if in_drawing { Editor::Drawing } else { Editor::Matrix },
            );
        }
        Action::FocusView => {
            pane.focus_view = !pane.focus_view;
            let which =
                if pane.focus_view { "only the cursor's edges" } else { "every edge that fits" };
            state.say(format!("Drawing {which}."));
        }
        Action::Toggle(reach) => return toggle(state, reach, editor),
        Action::Fold => return places::fold(state, here),
        Action::ToggleIndicator => return edits::graph::toggle_indicator(state, here),
        Action::RemoveNode if editor == Editor::Drawing && places::is_boxed(state, here) => {
            anyhow::bail!("this is a box of several nodes; Z opens it")
        }
        Action::RemoveNode => return edits::graph::remove(state, here),
        _ => {}
    }
    Ok(())
}

fn toggle(state: &mut State, reach: Reach, editor: Editor) -> Result<()> {
    match selection::edges(state, reach, editor)[..] {
        [edge] => edits::graph::toggle(state, edge),
        ref edges => {
            edges.first().context("no arrow can be drawn there")?;
            edits::graph::toggle_all(state, edges)
        }
    }
}

/// With no name, the next one.
pub(crate) fn use_editor(state: &mut State, name: &str) -> Result<()> {
    let next = Editor::ALL[(state.graph_pane.editor as usize + 1) % Editor::ALL.len()];
    state.graph_pane.editor = if name.is_empty() { next } else { name.parse()? };
    (state.graph_pane.is_carrying, state.focus) = (false, super::Pane::Graph);
    cursor::enter_editor(state);
    Ok(())
}

pub(crate) fn title(state: &State) -> String {
    let home = state.document.home();
    let file = home.study.as_ref().or(home.graph.as_ref());
    let name = file.map(|file| format!(": {}", files::short_name(&file.path))).unwrap_or_default();
    let reading = if state.graph().is_recorded() { ", as recorded" } else { "" };
    format!("Graph{name}{reading}{}", if state.document.is_modified() { " *" } else { "" })
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    if state.graph().node_count() == 0 {
        let mut sheet = Sheet::new(area.width);
        let text = match state.table() {
            _ if state.tasks.busy(Lane::Load) => "Opening…",
            Some(_) => {
                "The graph is empty. Pick its columns with Space in the data pane, or with :columns a,b,c."
            }
            None => {
                "The graph is empty. Press a to add variables: `add age, R_bmi` adds age, and bmi with an \
                 indicator of whether it was recorded. Or press o to open a file."
            }
        };
        sheet.text(text, theme::FAINT);
        return canvas.lines(area, &sheet.lines);
    }
    let parts = room::divide(state, area);
    if let Some(((drawing, key), layout)) = parts.drawing.zip(state.layout()) {
        drawing::draw(state, layout, canvas, drawing, key);
    }
    match (parts.list, state.graph_pane.editor) {
        (None, _) => {}
        (Some(area), Editor::Matrix) => matrix::draw(state, canvas, area),
        (Some(area), Editor::Checklist | Editor::Drawing) => checklist::draw(state, canvas, area),
    }
    draw_tabs(state, canvas, area);
}

/// The three editors' names on the lower border, so that the other two can be found.
fn draw_tabs(state: &State, canvas: &mut Canvas, area: Rect) {
    let border = Rect { y: area.bottom(), height: 1, ..area };
    let mut x = 0;
    for editor in Editor::ALL {
        let is_open = editor == state.graph_pane.editor;
        let (text, style) = match is_open {
            true => (format!("[{editor}]"), theme::HEADING),
            false => (format!(" {editor} "), theme::FAINT),
        };
        canvas.on_click(border, x, 0, text.len(), Action::UseEditor(editor));
        x = canvas.put(border, x, 0, &text, ratatui::style::Style::reset().patch(style));
    }
}
