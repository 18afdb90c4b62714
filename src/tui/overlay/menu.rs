//! A question with a list of answers.

use anyhow::Result;
use crossterm::event::KeyEvent;
use ratatui::layout::{Constraint, Margin, Rect};

use super::{Overlay, Then};
use crate::tui::command::{self, CommandLine};
use crate::tui::keys::{self, Scope};
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Change, State};

const WIDTH: u16 = 74;

struct Entry {
    key: Option<char>,
    label: String,
    detail: String,
    change: Change,
}

#[derive(Default)]
pub(crate) struct Menu {
    title: String,
    text: String,
    entries: Vec<Entry>,
    cursor: usize,
    scroll: Scroll,
}

impl Menu {
    pub(crate) fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), ..Self::default() }
    }

    /// Adds an entry that the next free digit chooses. `detail` is a fainter line below it.
    pub(crate) fn entry(
        &mut self,
        label: impl Into<String>,
        detail: impl Into<String>,
        change: impl Choice,
    ) {
        let key = char::from_digit(self.entries.len() as u32 + 1, 10);
        let (label, detail) = (label.into(), detail.into());
        self.entries.push(Entry { key, label, detail, change: Box::new(change) });
    }

    /// Adds an entry that `key` chooses. Put the answer that loses nothing first: Enter takes it.
    pub(crate) fn answer(
        mut self,
        key: char,
        label: impl Into<String>,
        change: impl Choice,
    ) -> Self {
        let (key, detail) = (Some(key), String::new());
        self.entries.push(Entry { key, label: label.into(), detail, change: Box::new(change) });
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The lines, and for each the entry that it belongs to.
    fn sheet(&self, width: u16) -> (Sheet, Vec<Option<usize>>) {
        let mut sheet = Sheet::new(width);
        if !self.text.is_empty() {
            sheet.text(&self.text, theme::PLAIN);
            sheet.gap();
        }
        let mut owners = vec![None; sheet.lines.len()];
        for (place, entry) in self.entries.iter().enumerate() {
            let (pointer, style) =
                if place == self.cursor { ('▸', theme::CURSOR) } else { (' ', theme::PLAIN) };
            let lead = format!("{pointer} {} ", entry.key.unwrap_or(' '));
            sheet.item(&lead, theme::HEADING, &entry.label, style);
            if !entry.detail.is_empty() {
                sheet.item("    ", theme::PLAIN, &entry.detail, theme::FAINT);
            }
            owners.resize(sheet.lines.len(), Some(place));
        }
        (sheet, owners)
    }
}

impl Overlay for Menu {
    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Menu, Scope::Moving]
    }

    fn action_of(&self, key: KeyEvent) -> Option<Action> {
        let name = keys::name(key);
        let is_pressed = |entry: &Entry| entry.key.is_some_and(|key| key.to_string() == name);
        let chosen = self.entries.iter().position(is_pressed);
        chosen.map(Action::Choose).or_else(|| keys::lookup(&name, self.scopes()))
    }

    fn act(&mut self, state: &mut State, action: Action) -> Result<Then> {
        let chosen = match action {
            Action::Accept => self.cursor,
            Action::Choose(entry) => entry,
            Action::Move(motion) => {
                self.cursor =
                    motion.row_from(self.cursor, self.scroll.page() / 2 + 1, self.entries.len());
                return Ok(Then::Stay);
            }
            _ => return Ok(Then::Stay),
        };
        if chosen < self.entries.len() {
            (self.entries.swap_remove(chosen).change)(state)?;
        }
        Ok(Then::Close)
    }

    fn draw(&self, _: &State, canvas: &mut Canvas, area: Rect) {
        canvas.fade(area);
        let width = WIDTH.min(area.width);
        let (sheet, owners) = self.sheet(width.saturating_sub(6));
        let padding = u16::from(sheet.lines.len() + 4 <= area.height.into());
        let height = sheet.lines.len().min(area.height.into()) as u16 + 2 + 2 * padding;
        let outside =
            area.centered(Constraint::Length(width), Constraint::Length(height.min(area.height)));
        let inside = canvas.frame(outside, &self.title, true).inner(Margin::new(2, padding));

        let is_cursor = |owner: &Option<usize>| *owner == Some(self.cursor);
        let first = if self.cursor == 0 { Some(0) } else { owners.iter().position(is_cursor) };
        let mut shown = 0..0;
        for line in [first, owners.iter().rposition(is_cursor)] {
            shown = self.scroll.follow(line.unwrap_or(0), inside.height.into(), owners.len());
        }
        canvas.scrolled(inside, &sheet.lines, &self.scroll);
        for (y, owner) in owners[shown].iter().enumerate() {
            if let Some(entry) = *owner {
                canvas.on_click(inside, 0, y, usize::MAX, Action::Choose(entry));
            }
        }
    }
}

/// What choosing an entry does.
pub(crate) trait Choice: FnOnce(&mut State) -> Result<()> + Send + 'static {}
impl<F: FnOnce(&mut State) -> Result<()> + Send + 'static> Choice for F {}

/// Runs a command.
pub(crate) fn running(line: impl AsRef<str> + Send + 'static) -> impl Choice {
    move |state: &mut State| command::run(state, line.as_ref())
}

/// Opens the command line with this much typed.
pub(crate) fn typing(start: String) -> impl Choice {
    move |state: &mut State| CommandLine::open(state, &start)
}
