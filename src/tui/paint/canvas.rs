//! A frame being drawn. All text passes through here, so all of it is sanitised and clipped.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::{Scroll, cells, theme};
use crate::text::visible;
use crate::tui::Action;

/// What a click on part of the screen does. Later hits lie on top of earlier ones.
pub(crate) struct Hit {
    pub area: Rect,
    pub action: Action,
}

pub(crate) struct Canvas<'a> {
    buffer: &'a mut Buffer,
    pub hits: Vec<Hit>,
    /// Where the terminal's own cursor shows, while the user types.
    pub caret: Option<Position>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer) -> Self {
        Self { buffer, hits: Vec::new(), caret: None }
    }

    /// Writes at column `x` and row `y` of `area`, and returns the column after the text.
    pub(crate) fn put(
        &mut self,
        area: Rect,
        x: usize,
        y: usize,
        text: &str,
        style: Style,
    ) -> usize {
        let spot = Self::part(area.intersection(self.buffer.area), x, y, usize::MAX);
        if spot.is_empty() {
            return x;
        }
        let (end, _) =
            self.buffer.set_stringn(spot.x, spot.y, visible(text), spot.width.into(), style);
        x + usize::from(end - spot.x)
    }

    /// Writes at the right end of row `y`.
    pub(crate) fn put_right(&mut self, area: Rect, y: usize, text: &str, style: Style) {
        self.put(area, usize::from(area.width).saturating_sub(cells::width(text)), y, text, style);
    }

    pub(crate) fn line(&mut self, area: Rect, y: usize, line: &Line) {
        line.spans
            .iter()
            .fold(0, |x, span| self.put(area, x, y, &span.content, line.style.patch(span.style)));
    }

    pub(crate) fn lines(&mut self, area: Rect, lines: &[Line]) {
        for (y, line) in lines.iter().take(area.height.into()).enumerate() {
            self.line(area, y, line);
        }
    }

    /// Shows the part of `lines` that `scroll` chooses, and says on the border below `area` how
    /// much is out of sight.
    pub(crate) fn scrolled(&mut self, area: Rect, lines: &[Line], scroll: &Scroll) {
        let shown = scroll.window(area.height.into(), lines.len());
        self.lines(area, &lines[shown.clone()]);
        self.more(area, shown.start, lines.len() - shown.end);
    }

    /// Notes on the border below `area` how many items lie before and after those shown.
    pub(crate) fn more(&mut self, area: Rect, before: usize, after: usize) {
        let note = match (before, after) {
            (0, 0) => return,
            (0, _) => format!(" {after} more ▾ "),
            (_, 0) => format!(" ▴ {before} more "),
            _ => format!(" ▴ {after} more ▾ "),
        };
        self.put_right(
            Rect { y: area.bottom(), height: 1, ..area },
            0,
            &note,
            Style::reset().patch(theme::FAINT),
        );
    }

    /// Clears `area`, draws a titled border round it, and returns the inside.
    pub(crate) fn frame(&mut self, area: Rect, title: &str, focused: bool) -> Rect {
        let area = area.intersection(self.buffer.area);
        let (kind, border, heading) = match focused {
            true => (BorderType::Thick, theme::ACCENT, theme::HEADING),
            false => (BorderType::Rounded, theme::FAINT, theme::PLAIN),
        };
        self.clear(area);
        Block::bordered().border_type(kind).border_style(border).render(area, self.buffer);
        let title = format!(" {} ", cells::clip(title, usize::from(area.width).saturating_sub(6)));
        self.put(area, 2, 0, &title, Style::reset().patch(heading));
        area.inner(Margin::new(1, 1))
    }

    /// Fades what has been drawn, so that what comes next stands out.
    pub(crate) fn fade(&mut self, area: Rect) {
        self.buffer.set_style(area, Style::reset().patch(theme::FAINT));
    }

    pub(crate) fn clear(&mut self, area: Rect) {
        Clear.render(area.intersection(self.buffer.area), self.buffer);
    }

    /// Makes `width` cells from column `x` of row `y` clickable.
    pub(crate) fn on_click(
        &mut self,
        area: Rect,
        x: usize,
        y: usize,
        width: usize,
        action: Action,
    ) {
        self.hits.push(Hit { area: Self::part(area, x, y, width), action });
    }

    /// `width` cells of one row of `area`; empty where they fall outside it.
    fn part(area: Rect, x: usize, y: usize, width: usize) -> Rect {
        if x >= area.width.into() || y >= area.height.into() {
            return Rect::ZERO;
        }
        let width = width.min(usize::from(area.width) - x);
        Rect::new(area.x + x as u16, area.y + y as u16, width as u16, 1)
    }
}
