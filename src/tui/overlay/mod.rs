//! Whatever opens over the panes and takes the keys until it closes.
//!
//! To add a view that is only read, write it to a [`Page`]. To offer choices, fill a [`Menu`].
//! Anything else implements [`Overlay`], with a [`Scope`] of its own in the table of keys.
//! Open it with [`State::show`]. Results of background work belong in the state, which the
//! overlay reads each time it is drawn.

pub(crate) mod glossary;
pub(crate) mod help;
mod menu;
mod page;
pub(crate) mod picker;

use anyhow::Result;
use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

pub(crate) use self::menu::{Menu, running, typing};
pub(crate) use self::page::Page;
use super::keys::{self, Scope};
use super::paint::Canvas;
use super::{Action, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Then {
    Stay,
    Close,
}

pub(super) trait Overlay: Send {
    /// The keys that apply, narrowest scope first.
    fn scopes(&self) -> &'static [Scope];

    /// What a key means here. Override it for keys that depend on the content.
    fn action_of(&self, key: KeyEvent) -> Option<Action> {
        keys::lookup(&keys::name(key), self.scopes())
    }

    /// [`Action::Back`] never arrives here, since it closes any overlay; nor does a command, which
    /// runs over it. An error closes it too, and goes to the status line.
    fn act(&mut self, state: &mut State, action: Action) -> Result<Then>;

    /// `area` is where the panes are. The two rows below it are the status line's.
    fn draw(&self, state: &State, canvas: &mut Canvas, area: Rect);
}
