//! Lines that the user types. One that is entered while a study is still opening is meant for that
//! study, so it waits.

use anyhow::Result;

use super::{run, split};
use crate::tui::overlay::picker;
use crate::tui::{Lane, State, lesson};

/// Holds typed lines until the task in [`Lane::Load`] has ended. They are dropped if it fails or
/// is stopped.
pub(crate) fn hold_typed(state: &mut State) {
    state.held_lines.get_or_insert_default();
}

pub(super) fn enter(state: &mut State, line: &str) -> Result<()> {
    let is_urgent = split(line).0.is_some_and(|command| !command.needs_study);
    // Nothing overtakes a waiting line, or `:q` would lose the `:save` before it.
    if let Some(held) = state.held_lines.as_mut().filter(|held| !is_urgent || !held.is_empty()) {
        held.push(line.to_owned());
        state.say(format!(":{line} runs once the file is open. Esc stops both."));
        return Ok(());
    }
    picker::dismiss(state);
    let before = state.study().clone();
    run(state, line)?;
    lesson::note_typed(state, line, &before);
    Ok(())
}

/// Runs the lines that were waiting, up to the first that fails.
pub(crate) fn release_typed(state: &mut State) -> Result<()> {
    if state.tasks.busy(Lane::Load) {
        return Ok(());
    }
    state.held_lines.take().into_iter().flatten().try_for_each(|line| {
        enter(state, &line)?;
        lesson::follow(state)
    })
}
