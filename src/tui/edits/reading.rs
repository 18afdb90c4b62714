//! Edits to how the data are read, which read them again.

use anyhow::{Context, Result};

use crate::data::ReadOptions;
use crate::study::{self, PresetGraph, Study, binding};
use crate::tui::{Lane, State};

pub(crate) fn change(
    state: &mut State,
    label: String,
    change: impl FnOnce(&mut ReadOptions) -> Result<()>,
) -> Result<()> {
    let data = state.study().data.clone().context("there are no data")?;
    // A change that is still being read is built on, and not dropped.
    let pending = state.files.pending_reading.take().filter(|_| state.tasks.busy(Lane::Load));
    let mut reading = pending.unwrap_or_else(|| data.reading().clone());
    state.files.pending_reading = Some(reading.clone());
    change(&mut reading)?;
    state.files.pending_reading = Some(reading.clone());
    let (study, drawn) = (state.study().clone(), state.graph().clone());
    let work = move |job: &_| {
        let data = data.reread(&reading, job)?;
        Ok((redrawn(&Study { data: Some(data.clone()), ..study }), data))
    };
    state.attempt(Lane::Load, "Reading the data again", work, move |state, read| {
        state.files.pending_reading = None;
        let (redrawn, data) = read?;
        let mut study = Study { data: Some(data.clone()), ..state.study().clone() };
        let mut notes = state.document.now.notes.clone();
        // An edit that was made meanwhile stands.
        if let Some(built) = redrawn.filter(|_| study.graph == drawn) {
            notes.retain(|note| note.outlives_edits());
            notes.splice(0..0, built.notes);
            study.graph = built.graph;
        }
        let mismatched = !binding::problems(&study.graph, data.table()).is_empty();
        state.commit(format!("read the data again ({label})"), study, notes, None);
        if mismatched {
            super::repairs::offer(state)?;
        }
        Ok(())
    });
    Ok(())
}

/// A preset follows from which columns have missing values, so a column that now has some needs its
/// indicator drawn. A column that has gone is for the menu of mismatches to settle.
fn redrawn(study: &Study) -> Option<PresetGraph> {
    let columns = study.graph.variable_names();
    study::preset(study, study.graph.untouched_preset()?, Some(&columns)).ok()
}
