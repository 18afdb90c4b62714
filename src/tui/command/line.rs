//! The `:` line: editing, history, and the list of completions above it.

use anyhow::Result;
use crossterm::event::{Event, KeyEvent};
use ratatui::layout::{Margin, Position, Rect};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::complete::{self, Completion};
use crate::tui::keys::{self, Scope};
use crate::tui::overlay::{Overlay, Then};
use crate::tui::paint::{Canvas, Scroll, cells, theme};
use crate::tui::screen::BOTTOM_ROWS;
use crate::tui::{Action, Motion, State};

/// Far above any real command; it stops a file pasted by mistake.
const LONGEST: usize = 4096;
const LIST_ROWS: usize = 8;
const USAGE: &str = "A command, or an edge to toggle, such as age -> R_bmi";

pub(crate) struct CommandLine {
    input: Input,
    /// While Tab steps through completions: those of the text as it was typed, and the one taken.
    stepping: Option<(Vec<Completion>, usize)>,
    /// The place in the history; its length for a new line.
    recalled: usize,
    scroll: Scroll,
}

impl CommandLine {
    pub(crate) fn open(state: &mut State, start: &str) -> Result<()> {
        complete::list_folder(state, start);
        let (input, recalled) = (Input::from(start), state.typed.len());
        state.show(Self { input, stepping: None, recalled, scroll: Scroll::default() });
        Ok(())
    }

    fn step(&mut self, state: &State, forwards: bool) {
        let (completions, taken) = match self.stepping.take() {
            Some((completions, taken)) => {
                let count = completions.len();
                (completions, (taken + if forwards { 1 } else { count - 1 }) % count)
            }
            None => (complete::line(state, self.input.value()), 0),
        };
        if let Some(completion) = completions.get(taken) {
            self.input = Input::from(completion.line.as_str());
        }
        self.stepping = (completions.len() > 1).then_some((completions, taken));
    }

    fn draw_list(&self, state: &State, canvas: &mut Canvas, area: Rect) {
        let (completions, taken) = match &self.stepping {
            Some((completions, taken)) => (completions, Some(*taken)),
            None => (&complete::line(state, self.input.value()), None),
        };
        let rows = completions.len().min(LIST_ROWS).min(usize::from(area.height).saturating_sub(2));
        if rows == 0 {
            return;
        }
        let labels = cells::widest(completions.iter().map(|completion| &completion.label)).min(36);
        let notes = cells::widest(completions.iter().map(|completion| &completion.note));
        let width = (labels + notes + 6).max(24).min(area.width.into()) as u16;
        let height = rows as u16 + 2;
        let outside = Rect { y: area.bottom() - height, height, width, ..area };
        let inside = canvas.frame(outside, "Tab completes", false).inner(Margin::new(1, 0));
        let shown = self.scroll.follow(taken.unwrap_or(0), rows, completions.len());
        for (y, place) in shown.clone().enumerate() {
            let style = if taken == Some(place) { theme::CURSOR } else { theme::PLAIN };
            canvas.put(inside, 0, y, &cells::left(&completions[place].label, labels), style);
            let room = usize::from(inside.width).saturating_sub(labels + 2);
            let note = cells::clip(completions[place].note, room);
            canvas.put(inside, labels + 2, y, &note, theme::FAINT);
        }
        canvas.more(inside, shown.start, completions.len() - shown.end);
    }
}

impl Overlay for CommandLine {
    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Line]
    }

    fn action_of(&self, key: KeyEvent) -> Option<Action> {
        let bound = keys::lookup(&keys::name(key), self.scopes());
        bound.or_else(|| to_input_request(&Event::Key(key)).map(Action::Edit))
    }

    fn act(&mut self, state: &mut State, action: Action) -> Result<Then> {
        if !matches!(action, Action::Move(Motion::Left | Motion::Right)) {
            self.stepping = None;
        }
        match action {
            Action::Accept => {
                let line = self.input.value().trim().to_owned();
                if !line.is_empty() {
                    state.typed.retain(|earlier| *earlier != line);
                    state.typed.push(line.clone());
                    super::typed::enter(state, &line)?;
                }
                return Ok(Then::Close);
            }
            Action::Edit(InputRequest::DeletePrevChar) if self.input.value().is_empty() => {
                return Ok(Then::Close);
            }
            Action::Edit(request) => drop(self.input.handle(request)),
            Action::Paste(text) => {
                for c in text.trim_end_matches(['\r', '\n']).chars().take(LONGEST) {
                    let c = if c.is_control() { ' ' } else { c };
                    self.input.handle(InputRequest::InsertChar(c));
                }
            }
            Action::Move(motion @ (Motion::Left | Motion::Right)) => {
                self.step(state, motion == Motion::Right)
            }
            Action::Move(motion) => {
                self.recalled = motion.row_from(self.recalled, 1, state.typed.len() + 1);
                self.input = Input::from(state.typed.get(self.recalled).map_or("", String::as_str));
            }
            _ => {}
        }
        if self.stepping.is_none() {
            complete::list_folder(state, self.input.value());
        }
        Ok(Then::Stay)
    }

    /// The line takes the status line's second row, and the command's description its first.
    fn draw(&self, state: &State, canvas: &mut Canvas, area: Rect) {
        self.draw_list(state, canvas, area);
        let rows = Rect { y: area.bottom(), height: BOTTOM_ROWS - 1, ..area };
        canvas.clear(rows);
        let text = self.input.value();
        match super::split(text).0 {
            Some(command) => {
                let x = canvas.put(rows, 1, 0, &command.usage(), theme::ACCENT);
                canvas.put(rows, x + 2, 0, command.help, theme::FAINT)
            }
            None => canvas.put(rows, 1, 0, USAGE, theme::FAINT),
        };
        // A line longer than the screen loses its start, so that the caret stays in sight.
        let room = usize::from(rows.width).saturating_sub(4);
        let caret = text.char_indices().nth(self.input.cursor()).map_or(text.len(), |(at, _)| at);
        let starts = text[..caret].char_indices().rev().map(|(at, _)| at);
        let fits = |&at: &usize| cells::width(&text[at..caret]) <= room;
        let start = starts.take_while(fits).last().unwrap_or(caret);
        canvas.put(rows, 1, 1, ":", theme::HEADING);
        canvas.put(rows, 2, 1, &text[start..], theme::PLAIN);
        canvas.caret =
            Some(Position::new(rows.x + 2 + cells::width(&text[start..caret]) as u16, rows.y + 1));
    }
}
