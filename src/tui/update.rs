//! From an event to a new state. Nothing here does I/O or waits: it returns effects instead.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::command::{self, CommandLine};
use super::overlay::{Then, picker};
use super::{
    Action, Finished, Lane, State, Task, Ticket, files, keys, lesson, panes, pointer, practice,
    views,
};
use crate::job::Progress;

pub(crate) enum Event {
    /// The first event, which opens what the command line named.
    Started,
    Input(event::Event),
    Progress(Ticket, Progress),
    Finished(Finished),
    /// A watched file may have changed. The path is as [`Effect::Watch`] gave it.
    FileChanged(PathBuf),
    /// Time to try again to keep the unsaved edits on disk, if that has failed.
    RetryRecovery,
}

pub(crate) enum Effect {
    Start(Task),
    Cancel(Lane),
    /// Watch these files, and no others.
    Watch(Vec<PathBuf>),
    /// Send [`Event::RetryRecovery`] after so long.
    RetryRecovery(Duration),
    Copy(String),
    CaptureMouse(bool),
    Redraw,
    Suspend,
    Quit,
    /// Ends the program with this error.
    Fail(anyhow::Error),
}

pub(crate) fn update(state: &mut State, event: Event) -> Vec<Effect> {
    let outcome = match event {
        Event::Started => files::start(state),
        Event::Input(event::Event::Key(key)) if key.kind != KeyEventKind::Release => {
            press(state, key)
        }
        Event::Input(event::Event::Mouse(mouse)) => pointer::point(state, mouse),
        Event::Input(event::Event::Paste(text)) => act(state, Action::Paste(text)),
        Event::Input(_) => Ok(()),
        Event::Progress(ticket, progress) => {
            state.tasks.advance(ticket, progress);
            Ok(())
        }
        Event::Finished(Finished { ticket, change }) if state.tasks.finish(ticket) => {
            let outcome = change(state);
            state.held_lines.take_if(|_| ticket.lane == Lane::Load && outcome.is_err());
            outcome
        }
        Event::Finished(_) => Ok(()),
        Event::FileChanged(path) => {
            files::reload_changed(state, &path);
            Ok(())
        }
        Event::RetryRecovery => {
            files::retry_recovery(state);
            Ok(())
        }
    };
    // A lesson must have seen its goal unmet before a held line meets it.
    let outcome = outcome.and(lesson::follow(state)).and(command::release_typed(state));
    if let Err(error) = outcome {
        state.complain(&error);
    }
    picker::follow(state);
    practice::follow(state);
    views::follow(state);
    std::mem::take(&mut state.effects)
}

fn press(state: &mut State, key: KeyEvent) -> Result<()> {
    let action = match state.overlays.last() {
        Some(overlay) => overlay.action_of(key),
        None => keys::lookup(&keys::name(key), state.scopes()),
    };
    match action {
        Some(action) => act(state, action),
        // Over a slow line, Esc and the next key arrive together, which reads as Alt.
        None if key.modifiers.contains(KeyModifiers::ALT)
            && matches!(key.code, KeyCode::Char(_)) =>
        {
            act(state, Action::Back)?;
            press(state, KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT))
        }
        None => Ok(()),
    }
}

pub(super) fn act(state: &mut State, action: Action) -> Result<()> {
    // What was said of a file as it opened is still to be read once the picker has closed.
    let is_picking = state.is_picking();
    state.message.take_if(|message| message.is_error || !is_picking);
    match action {
        Action::Command(line) => return command::run(state, line),
        Action::Type(start) => return CommandLine::open(state, start),
        Action::Suspend => state.effects.push(Effect::Suspend),
        Action::Redraw => state.effects.push(Effect::Redraw),
        Action::Back | Action::Interrupt if !state.overlays.is_empty() => {
            drop(state.overlays.pop())
        }
        action => match state.overlays.pop() {
            None => return act_on_panes(state, action),
            Some(mut overlay) => {
                // It goes back under any overlay that it opens.
                let depth = state.overlays.len();
                if overlay.act(state, action)? == Then::Stay {
                    state.overlays.insert(depth.min(state.overlays.len()), overlay);
                }
            }
        },
    }
    Ok(())
}

fn act_on_panes(state: &mut State, action: Action) -> Result<()> {
    match action {
        Action::Back | Action::Interrupt if state.views.open.is_some() => views::leave(state),
        action if state.views.open.is_some() => return views::act(state, action),
        Action::Focus(pane) => state.focus = pane,
        Action::NextPane => state.focus = state.focus.next(),
        Action::PreviousPane => state.focus = state.focus.next().next(),
        Action::Zoom => state.zoomed = !state.zoomed,
        Action::FitPanes => state.sizes = Default::default(),
        Action::UseEditor(editor) => return panes::graph::use_editor(state, editor.name()),
        Action::Back if state.graph_pane.lets_go() => {}
        Action::Back | Action::Interrupt if state.stop_foremost_task() => {}
        Action::Back => state.zoomed = false,
        Action::Interrupt => return command::run(state, "quit"),
        action => return state.focus.act(state, action),
    }
    Ok(())
}
