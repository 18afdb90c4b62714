//! Edits to how the data are read, which read them again.

use anyhow::{Context, Result};

use crate::data::ReadOptions;
use crate::study::{self, Data, PresetGraph, Study};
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
        let is_reshaped = !reading.has_shape_of(data.reading());
        let data = data.reread(&reading, job)?;
        let study = with_data(&study, data.clone());
        Ok((redrawn(&study, is_reshaped), data))
    };
    state.attempt(Lane::Load, "Reading the data again", work, move |state, read| {
        state.files.pending_reading = None;
        let (redrawn, data) = read?;
        let mut study = with_data(state.study(), data);
        let mut notes = state.document.now.notes.clone();
        // An edit that was made meanwhile stands.
        if let Some(built) = redrawn.filter(|_| study.graph == drawn) {
            notes.retain(|note| note.outlives_edits() && !built.notes.contains(note));
            notes.splice(0..0, built.notes);
            study.graph = built.graph;
        }
        if study.estimand.is_none() && state.estimand().is_some() {
            (study.estimand, state.lacks_question) = (study.default_estimand(), true);
        }
        state.commit(format!("read the data again ({label})"), study, notes, None);
        super::repairs::ask(state);
        Ok(())
    });
    Ok(())
}

/// A question about a column that has become one for each visit has to be asked again, as does the one
/// that was only the default for the other rows.
fn with_data(study: &Study, data: Data) -> Study {
    let is_gone = |name: &String| data.table().find(name).is_none();
    let is_reshaped = !data.reading().has_shape_of(&study.reading());
    let mut study = study.clone();
    let is_default =
        study.estimand == study.default_estimand() && data.reading().visit != study.reading().visit;
    study
        .estimand
        .take_if(|asked| is_reshaped && (is_default || asked.columns().iter().any(is_gone)));
    Study { data: Some(data), ..study }
}

/// A preset follows from which columns have missing values, so a column that now has some needs its
/// indicator drawn. A column that has gone is for the menu of mismatches to settle, unless the table
/// `is_reshaped` and has others in its place.
fn redrawn(study: &Study, is_reshaped: bool) -> Option<PresetGraph> {
    let columns = Some(study.graph.variable_names()).filter(|_| !is_reshaped);
    study::preset(study, study.graph.untouched_preset()?, columns.as_deref()).ok()
}
