//! A full-screen page that is read and scrolled.

use anyhow::Result;
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::{Overlay, Then};
use crate::tui::keys::Scope;
use crate::tui::paint::{Canvas, Scroll, Sheet};
use crate::tui::{Action, State};

/// Longer lines are hard to read.
const WIDEST: u16 = 110;
const NARROWEST_COLUMN: u16 = 90;

type Write = Box<dyn Fn(&State, &mut Sheet) + Send>;

pub(crate) struct Page {
    title: String,
    write: Write,
    scroll: Scroll,
}

impl Page {
    /// `write` runs for each frame, so the page follows the state and the terminal's size.
    pub(crate) fn new(
        title: impl Into<String>,
        write: impl Fn(&State, &mut Sheet) + Send + 'static,
    ) -> Self {
        Self { title: title.into(), write: Box::new(write), scroll: Scroll::default() }
    }

    fn sheet(&self, state: &State, width: u16) -> Sheet {
        let mut sheet = Sheet::new(width);
        (self.write)(state, &mut sheet);
        sheet
    }
}

impl Overlay for Page {
    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Page, Scope::Moving]
    }

    fn act(&mut self, state: &mut State, action: Action) -> Result<Then> {
        match action {
            Action::Move(motion) => self.scroll.by(motion.rows(self.scroll.page())),
            // Wide enough that no formula is broken across lines.
            Action::Copy => state.copy("the page", self.sheet(state, u16::MAX).plain()),
            _ => {}
        }
        Ok(Then::Stay)
    }

    fn draw(&self, state: &State, canvas: &mut Canvas, area: Rect) {
        let inside = canvas.frame(area, &self.title, true).inner(Margin::new(1, 0));
        // On a wide screen the text runs on into further columns, as in a newspaper.
        let count = (inside.width / NARROWEST_COLUMN).max(1);
        let columns =
            Layout::horizontal(vec![Constraint::Fill(1); count.into()]).spacing(4).split(inside);
        let lines = self.sheet(state, columns[0].width.min(WIDEST)).lines;
        let rows = usize::from(inside.height);
        let shown = self.scroll.window(rows * columns.len(), lines.len());
        for (&column, part) in columns.iter().zip(lines[shown.clone()].chunks(rows.max(1))) {
            canvas.lines(column, part);
        }
        canvas.more(inside, shown.start, lines.len() - shown.end);
    }
}
