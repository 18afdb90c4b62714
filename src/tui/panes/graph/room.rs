//! How the pane's room is shared. It depends on the nodes alone, so a toggle moves nothing.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Editor, checklist, matrix};
use crate::tui::State;

/// A drawing grows to so many times the room that it was planned for; past that, its lines only get
/// longer. Zoomed, it is for the back of a room.
const MOST_GROWTH: f64 = 2.0;
const MOST_GROWTH_ZOOMED: f64 = 3.5;
/// Beside a list it takes no more than this.
const GROWTH_WITH_A_LIST: f64 = 1.35;
/// A longer list scrolls.
const ENOUGH_LIST_ROWS: usize = 9;

pub(super) struct Parts {
    /// With the rows of its key.
    pub drawing: Option<(Rect, Rect)>,
    /// For the matrix or the checklist.
    pub list: Option<Rect>,
}

/// The columns inside the pane that the open editor would like.
pub(crate) fn wanted_width(state: &State) -> usize {
    let drawing = state.layout().map_or(0, |layout| layout.room[0]);
    match state.graph_pane.editor {
        Editor::Matrix => drawing.max(matrix::wanted_size(state.graph())[0]),
        Editor::Drawing | Editor::Checklist => drawing,
    }
}

/// The open editor always shows. Where both fit, the drawing stands above a list.
pub(super) fn divide(state: &State, area: Rect) -> Parts {
    let (editor, nodes) = (state.graph_pane.editor, state.graph().node_count());
    let Some([columns, rows]) = state.layout().map(|layout| layout.room.map(|side| side as f64))
    else {
        return Parts { drawing: None, list: Some(area).filter(|_| editor != Editor::Drawing) };
    };
    let key_rows = match area.height {
        ..8 => 0,
        8..14 => 1,
        14..26 => 2,
        _ => 3,
    };
    let list_rows = match editor {
        Editor::Matrix => matrix::wanted_size(state.graph())[1],
        Editor::Drawing | Editor::Checklist => checklist::HEADER_ROWS + nodes.min(ENOUGH_LIST_ROWS),
    } as u16;
    let most = if state.zoomed { MOST_GROWTH_ZOOMED } else { MOST_GROWTH };
    let width = area.width.min((columns * most) as u16);
    let growth = (f64::from(width) / columns).max(1.0);
    let free = area.height - key_rows;
    let beside_list = free.saturating_sub(list_rows + 1);
    let is_shared = beside_list >= (rows * growth.min(GROWTH_WITH_A_LIST)) as u16
        && !(state.zoomed && editor == Editor::Drawing);
    if !is_shared && editor != Editor::Drawing {
        return Parts { drawing: None, list: Some(area) };
    }
    let height = match is_shared {
        true => beside_list.min((rows * growth * 1.4) as u16),
        false => free.min((rows * growth * 1.6) as u16),
    };
    let upper = if is_shared { height } else { free };
    let lengths = [upper, key_rows, u16::from(is_shared)].map(Constraint::Length);
    let [upper, key, _, list] =
        Layout::vertical(lengths.into_iter().chain([Constraint::Fill(1)])).areas(area);
    let drawing = upper.centered(Constraint::Length(width), Constraint::Length(height));
    Parts { drawing: Some((drawing, key)), list: Some(list).filter(|_| is_shared) }
}
