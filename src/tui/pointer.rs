//! The mouse: clicks, the wheel, and dragging a node or the border between panes.

use anyhow::Result;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::edits::places;
use super::panes::graph;
use super::panes::sizes::Divider;
use super::update::act;
use super::{Action, Motion, State};

/// What the button went down on, until it comes up.
#[derive(Clone, Copy)]
pub(super) enum Held {
    Node {
        place: usize,
        /// Across from the pointer to the node's middle, so that it does not jump when it is picked up.
        grip: f64,
        pressed: Position,
        has_moved: bool,
    },
    Divider(Divider),
}

pub(super) fn point(state: &mut State, mouse: MouseEvent) -> Result<()> {
    let at = Position::new(mouse.column, mouse.row);
    match mouse.kind {
        MouseEventKind::Down(button) => press(state, button, at)?,
        MouseEventKind::Up(button) => release(state, button)?,
        MouseEventKind::Drag(_) => drag(state, at),
        MouseEventKind::Moved => hover(state, at),
        MouseEventKind::ScrollUp => scroll(state, Motion::Up, at)?,
        MouseEventKind::ScrollDown => scroll(state, Motion::Down, at)?,
        MouseEventKind::ScrollLeft => scroll(state, Motion::Left, at)?,
        MouseEventKind::ScrollRight => scroll(state, Motion::Right, at)?,
    }
    Ok(())
}

fn scroll(state: &mut State, motion: Motion, at: Position) -> Result<()> {
    if !state.overlays.is_empty() || state.views.open.is_some() {
        return act(state, Action::Move(motion));
    }
    let under = state.pane_areas.iter().find(|(_, area)| area.contains(at)).map(|&(pane, _)| pane);
    under.map_or(Ok(()), |pane| pane.act(state, Action::Move(motion)))
}

fn press(state: &mut State, button: MouseButton, at: Position) -> Result<()> {
    state.held = None;
    // Taken, so that a second click before the next frame cannot act on what has gone.
    let hits = std::mem::take(&mut state.hits).into_iter().filter(|hit| hit.area.contains(at));
    let (focus, rest): (Vec<_>, Vec<_>) =
        hits.map(|hit| hit.action).partition(|it| matches!(it, Action::Focus(_)));
    // The pane takes the focus, and only what lies on top in it takes the click.
    let top = rest.into_iter().last();
    let is_on_border = matches!(top, Some(Action::PressDivider(_)));
    for action in focus.into_iter().filter(|_| !is_on_border).chain(top) {
        match action {
            Action::PressNode(place) => state.held = hold(state, place, at),
            Action::PressDivider(divider) => state.held = Some(Held::Divider(divider)),
            Action::ClickEdge { from, to, in_drawing, .. } if button != MouseButton::Left => {
                act(state, Action::ClickEdge { from, to, bidirected: true, in_drawing })?
            }
            action => act(state, action)?,
        }
    }
    state.graph_pane.is_joining &= matches!(state.held, Some(Held::Node { .. }));
    Ok(())
}

fn hold(state: &State, place: usize, pressed: Position) -> Option<Held> {
    let (layout, pointer) = (state.layout()?, graph::share_at(state, pressed)?);
    let middle = layout.spot(state.graph().id_at(place)?).at;
    let grip = middle[0] - pointer[0];
    Some(Held::Node { place, grip, pressed, has_moved: false })
}

fn drag(state: &mut State, at: Position) {
    match state.held {
        Some(Held::Node { place, grip, pressed, has_moved }) if has_moved || at != pressed => {
            state.held = Some(Held::Node { place, grip, pressed, has_moved: true });
            state.graph_pane.is_joining = false;
            if let Some((node, [x, y])) = state.graph().id_at(place).zip(graph::share_at(state, at))
            {
                places::move_to(state, node, [x + grip, y]);
            }
        }
        Some(Held::Divider(divider)) => divider.drag(state, at),
        _ => {}
    }
}

/// A click on one node picks it, and a click on another then toggles the edge between them.
fn release(state: &mut State, button: MouseButton) -> Result<()> {
    let Some(Held::Node { place: to, has_moved: false, .. }) = state.held.take() else {
        return Ok(());
    };
    let Some((from, _)) = state.graph_pane.cursor(state.graph()) else { return Ok(()) };
    let (from, was_joining) = (from.index(), state.graph_pane.is_joining);
    if was_joining && from != to {
        let bidirected = button != MouseButton::Left;
        return act(state, Action::ClickEdge { from, to, bidirected, in_drawing: true });
    }
    act(state, Action::UseEditor(graph::Editor::Drawing))?;
    act(state, Action::ClickNode { row: Some(to), column: Some(to) })?;
    state.graph_pane.is_joining = !was_joining;
    Ok(())
}

/// Between the two clicks, the node under the pointer previews the second.
fn hover(state: &mut State, at: Position) {
    let under = state.hits.iter().rfind(|hit| hit.area.contains(at)).map(|hit| &hit.action);
    if let Some(&Action::PressNode(place)) = under.filter(|_| state.graph_pane.is_joining) {
        let node = state.graph().id_at(place);
        state.graph_pane.go_to(None, node);
        state.graph_pane.is_joining = true;
    }
}
