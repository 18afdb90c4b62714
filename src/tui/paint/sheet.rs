//! A column of styled lines, written top to bottom at a known width.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{cells, theme};
use crate::text::{visible, wrap};

pub(crate) struct Sheet {
    pub width: usize,
    /// Prose wraps at this, if the sheet is wider.
    pub measure: usize,
    pub lines: Vec<Line<'static>>,
}

impl Sheet {
    pub(crate) fn new(width: impl Into<usize>) -> Self {
        Self { width: width.into(), measure: usize::MAX, lines: Vec::new() }
    }

    pub(crate) fn with_measure(self, measure: usize) -> Self {
        Self { measure, ..self }
    }

    /// One line of pieces, which is clipped rather than wrapped.
    pub(crate) fn row(&mut self, pieces: impl IntoIterator<Item = (String, Style)>) {
        self.lines
            .push(pieces.into_iter().map(|(text, style)| Span::styled(text, style)).collect());
    }

    /// A wrapped paragraph.
    pub(crate) fn text(&mut self, text: &str, style: Style) {
        self.item("", style, text, style);
    }

    /// A wrapped paragraph that hangs from `lead`.
    pub(crate) fn item(&mut self, lead: &str, lead_style: Style, text: &str, style: Style) {
        let indent = cells::width(lead);
        let room = self.width.min(self.measure).saturating_sub(indent);
        for (place, line) in wrap(text, room).into_iter().enumerate() {
            let lead = if place == 0 { lead.to_owned() } else { " ".repeat(indent) };
            self.row([(lead, lead_style), (line, style)]);
        }
    }

    /// A heading, set off from whatever is above it.
    pub(crate) fn heading(&mut self, text: &str) {
        self.gap();
        self.text(text, theme::HEADING);
    }

    /// One blank line, and never two or one at the top.
    pub(crate) fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| line.width() > 0) {
            self.lines.push(Line::default());
        }
    }

    /// The text without styles, for the clipboard.
    pub(crate) fn plain(&self) -> String {
        self.lines
            .iter()
            .map(|line| format!("{}\n", visible(line.to_string().trim_end())))
            .collect()
    }

    /// Dims every line from `first` on, for numbers that are out of date.
    pub(crate) fn dim_from(&mut self, first: usize) {
        for span in self.lines.iter_mut().skip(first).flat_map(|line| &mut line.spans) {
            span.style = theme::FAINT;
        }
    }
}
