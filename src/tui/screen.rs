//! The whole frame: the panes, the status line and the footer.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use super::keys::{Binding, Scope};
use super::overlay::glossary;
use super::paint::{Canvas, Sheet, bars, cells, theme};
use super::panes::sizes;
use super::{Action, State, files, lesson, views};

/// Below this size one pane shows at a time.
const ALL_PANES: (u16, u16) = (80, 24);

/// The status line's two rows and the footer's one.
pub(crate) const BOTTOM_ROWS: u16 = 3;

impl State {
    /// Draws a frame and notes what can be clicked in it. Returns where the caret is, if anywhere.
    pub(crate) fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let whole = buffer.area;
        let room = Rect { height: whole.height.saturating_sub(BOTTOM_ROWS), ..whole };
        let footer =
            Rect { y: whole.bottom().saturating_sub(1), height: whole.height.min(1), ..whole };
        let mut canvas = Canvas::new(buffer);

        let above = lesson::draw(self, &mut canvas, room);
        let alone = self.zoomed || whole.width < ALL_PANES.0 || whole.height < ALL_PANES.1;
        let panes = match self.views.open {
            Some(view) => {
                views::draw(self, view, &mut canvas, above);
                Vec::new()
            }
            None if alone => vec![(self.focus, above)],
            None => sizes::three_panes(self, above),
        };
        for &(pane, area) in &panes {
            canvas.hits.push(super::paint::Hit { area, action: Action::Focus(pane) });
            pane.draw(self, &mut canvas, area);
        }
        canvas.hits.extend(sizes::dividers(&panes));
        if !self.overlays.is_empty() {
            canvas.hits.clear();
        }
        status(self, &mut canvas, Rect { height: footer.y - whole.y, ..whole });
        keys(self, &mut canvas, footer);
        if let Some(overlay) = self.overlays.last() {
            overlay.draw(self, &mut canvas, room);
        }
        if self.is_picking() {
            // A long message reaches up into the picker, which must not hide its start.
            status(self, &mut canvas, Rect { height: footer.y - whole.y, ..whole });
        }
        let Canvas { hits, caret, .. } = canvas;
        (self.hits, self.pane_areas) = (hits, panes);
        // A typed `:glossary` is about what lay under the command line.
        if self.scopes() != [Scope::Line] {
            self.on_screen = glossary::prose(buffer, Rect { height: footer.y - whole.y, ..whole });
        }
        self.theme.reduce(buffer);
        caret
    }
}

/// Says what just happened, or else what the cursor is on. It sits at the bottom of `area`, and
/// a long message grows upwards over the panes rather than lose its end.
fn status(state: &State, canvas: &mut Canvas, area: Rect) {
    let rows = usize::from(BOTTOM_ROWS - 1);
    let mut sheet = Sheet::new(area.width.saturating_sub(2));
    if let Some(message) = &state.message {
        let style = if message.is_error { theme::BAD } else { theme::PLAIN };
        let lead = if message.is_error { "✗ " } else { "" };
        for (place, line) in message.text.lines().enumerate() {
            let lead = cells::left(if place == 0 { lead } else { "" }, cells::width(lead));
            sheet.item(&lead, theme::ALARM, line, style);
        }
    }
    if let Some(task) =
        state.tasks.foremost().filter(|task| sheet.lines.is_empty() || task.progress.is_some())
    {
        let mut pieces = vec![(format!("{}… ", task.label), theme::PLAIN)];
        if let Some(progress) = task.progress {
            let share = progress.done as f64 / progress.total.max(1) as f64;
            pieces.push((bars::gauge(share, 16), theme::ACCENT));
            pieces.push((format!(" {:.0}% {} ", 100.0 * share, progress.stage), theme::PLAIN));
        }
        pieces.push((" Esc stops it".to_owned(), theme::FAINT));
        sheet.row(pieces);
    }
    // Last, so that it lies in the rows which nothing else covers.
    if let Some(warning) = files::recovery_warning(state) {
        sheet.item("✗ ", theme::ALARM, &warning, theme::BAD);
    }
    if sheet.lines.len() < rows && state.overlays.is_empty() {
        let mut hint = Sheet::new(sheet.width);
        match state.views.open {
            Some(_) => views::hint(state, &mut hint),
            None => state.focus.hint(state, &mut hint),
        }
        // A message gives up its spare row only to a hint that fits there whole.
        if sheet.lines.is_empty() || sheet.lines.len() + hint.lines.len() <= rows {
            if hint.lines.len() > rows
                && let Some(end) = hint.lines[rows - 1].spans.last_mut()
            {
                let start = cells::start(&end.content, sheet.width.saturating_sub(1));
                end.content = (start + "…").into();
            }
            sheet.lines.extend(hint.lines.into_iter().take(rows));
        }
    }
    let height = sheet.lines.len().max(rows).min(area.height.into()) as u16;
    let place = Rect { y: area.bottom() - height, height, ..area };
    canvas.clear(place);
    canvas.lines(place.inner(Margin::new(1, 0)), &sheet.lines);
}

/// As many keys as fit, and always the last three of a pane's: the command line, help and quit.
fn keys(state: &State, canvas: &mut Canvas, area: Rect) {
    let bindings = state.scopes().iter().flat_map(|scope| scope.bindings());
    let mut shown: Vec<&Binding> = bindings.filter(|binding| !binding.hint.is_empty()).collect();
    let key = |binding: &Binding| binding.keys.split(' ').next().unwrap_or("");
    let width = |binding: &&Binding| key(binding).len() + binding.hint.len() + 3;
    while shown.len() > 1 && shown.iter().map(width).sum::<usize>() > usize::from(area.width) + 1 {
        shown.remove(shown.len().saturating_sub(4));
    }
    let mut x = 1;
    for binding in shown {
        canvas.on_click(area, x, 0, width(&binding) - 2, binding.action.clone());
        x = canvas.put(area, x, 0, key(binding), theme::HEADING);
        x = canvas.put(area, x + 1, 0, binding.hint, theme::FAINT) + 2;
    }
}
