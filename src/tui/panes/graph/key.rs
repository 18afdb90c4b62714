//! The key to an editor's marks. It lists only those in sight, and what matters most comes first.

use itertools::Itertools;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use super::drawing::{Meaning, walls};
use super::marks::adjusted;
use crate::layout::{Layout, Side};
use crate::tui::State;
use crate::tui::paint::{Canvas, cells, theme};

#[derive(Default)]
pub(super) struct Key {
    entries: Vec<Line<'static>>,
}

impl Key {
    /// Starts with notes on what the picture leaves out.
    pub(super) fn new(notes: impl IntoIterator<Item = String>) -> Self {
        let note = |note| Line::from(Span::styled(note, theme::ACCENT));
        Self { entries: notes.into_iter().map(note).collect() }
    }

    pub(super) fn add(&mut self, mark: impl Into<String>, style: Style, words: &str) {
        let words = Span::styled(format!(" {words}"), theme::FAINT);
        self.entries.push(Line::from_iter([Span::styled(mark.into(), style), words]));
    }

    /// Each entry goes on the first row with room for it, and one with no room is left out.
    pub(super) fn draw(self, canvas: &mut Canvas, area: Rect) {
        let room = usize::from(area.width);
        let mut rows = vec![Line::default(); area.height.into()];
        for mut entry in self.entries {
            if let [note] = &mut entry.spans[..] {
                note.content = cells::clip(&note.content, room).into();
            }
            let fits =
                |row: &&mut Line| row.width() + 2 * row.spans.len().min(1) + entry.width() <= room;
            if let Some(row) = rows.iter_mut().find(fits) {
                let gap = (!row.spans.is_empty()).then(|| Span::raw("  "));
                row.spans.extend(gap.into_iter().chain(entry.spans));
            }
        }
        rows.retain(|row| !row.spans.is_empty());
        for (y, row) in (usize::from(area.height) - rows.len()..).zip(&rows) {
            let margin = (room.saturating_sub(row.width()) / 2) as u16;
            canvas.line(area.inner(Margin::new(margin, 0)), y, row);
        }
    }
}

/// Adds the kinds of line that are `drawn`, each with whether it is bidirected, and the kinds of node.
pub(super) fn explain_drawing(
    key: &mut Key,
    state: &State,
    layout: &Layout,
    drawn: impl Iterator<Item = (Meaning, bool)>,
) {
    let is_lost = state.verdicts.estimand.as_ref().is_some_and(|it| !it.verdict.is_identified());
    let lines = [
        (Meaning::Blamed, false, if is_lost { "blocks the answer" } else { "loses the full law" }),
        (Meaning::CalledFor, false, "data call for it"),
        (
            Meaning::Proposed,
            false,
            if state.graph_pane.is_on_bidirected { "b adds" } else { "Space adds" },
        ),
        (Meaning::Edge, true, "hidden common cause"),
        (Meaning::Edge, false, "may cause"),
    ];
    let (graph, drawn) = (state.graph(), drawn.collect_vec());
    for (meaning, is_bidirected, words) in lines {
        let is_like = |it: &(Meaning, bool)| match is_bidirected {
            true => it.1,
            false => it.0 == meaning && (meaning != Meaning::Edge || !it.1),
        };
        if drawn.iter().any(is_like) {
            let pen = meaning.pen(is_bidirected);
            let head = if meaning == Meaning::CalledFor { '?' } else { pen.arrowhead(Side::Left) };
            let tail =
                if is_bidirected { pen.arrowhead(Side::Right).to_string() } else { String::new() };
            key.add(format!("{tail}{}{head}", pen.rules(state.theme.ascii)[0]), pen.style, words);
        }
    }
    let adjusted = adjusted(state);
    if layout.spots.iter().any(|spot| (spot.members - adjusted).is_empty()) {
        let (open, close) = walls(state);
        key.add(format!("{open} {close}"), theme::STRONG.patch(theme::GOOD), "adjusted for");
    }
    if layout.has_boxes() {
        key.add("Z", theme::HEADING, "opens a box");
    }
    if !graph.indicators().is_empty() {
        key.add("(R_x)", theme::STRONG, "whether x is recorded");
    }
    if !graph.latents().is_empty() {
        key.add("{ }", theme::STRONG, "never measured");
    }
    key.add("[ ]", theme::STRONG, "variable");
    key.add("name", theme::HEADING.add_modifier(Modifier::UNDERLINED), "under the cursor");
}
