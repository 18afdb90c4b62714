//! The changes that keys, commands and menus make to the study. Each is one step of undo.

pub(crate) mod causal;
pub(crate) mod graph;
pub(crate) mod pins;
pub(crate) mod places;
pub(crate) mod reading;
pub(crate) mod repairs;
pub(crate) mod roles;
pub(crate) mod settings;

use anyhow::{Context, Result};

use super::State;

pub(crate) fn undo(state: &mut State) -> Result<()> {
    // A preset or a file still on its way would land on top of what the user went back to.
    if state.tasks.busy(super::Lane::Load) && state.stop_foremost_task() {
        return Ok(());
    }
    let label = state.revise(|document| document.undo()).context("there is nothing to undo")?;
    state.say(format!("Undid: {label}."));
    Ok(())
}

pub(crate) fn redo(state: &mut State) -> Result<()> {
    let label = state.revise(|document| document.redo()).context("there is nothing to redo")?;
    state.say(format!("Redid: {label}."));
    Ok(())
}

pub(crate) fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect()
}
