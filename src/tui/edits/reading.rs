//! Edits to how the data are read, which read them again.

use anyhow::{Context, Result};

use super::unquoted;
use crate::data::{Kind, ReadOptions};
use crate::study::{self, PresetGraph, Study, binding};
use crate::tui::{Lane, State};

pub fn change(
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
            notes.retain(|note| note.code() == "left-out");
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
    let columns = study.graph.names(study.graph.variables());
    study::preset(study, study.graph.untouched_preset()?, Some(&columns)).ok()
}

pub fn kind(state: &mut State, column: &str, kind: Kind) -> Result<()> {
    let column = unquoted(column);
    let table = state.table().context("there are no data")?;
    table.find(column).map_or_else(|| table.column(column), Ok)?;
    let words = if kind == Kind::Numeric { "numbers" } else { "categories" };
    change(state, format!("{column} as {words}"), |options| {
        options.set_kind(column, kind);
        Ok(())
    })
}

/// One of the options that describe the file as a whole, or its codes, by the name of its flag.
pub fn option(state: &mut State, name: &str, value: &str) -> Result<()> {
    let given = Some(value.to_owned()).filter(|value| !value.is_empty());
    change(state, format!("{name} {value}").trim_end().to_owned(), |options| {
        match name {
            "missing" => options.add_missing(value)?,
            "keep" => options.add_keep(value)?,
            "reference" => options.set_reference(value)?,
            "delimiter" if given.is_none() => options.delimiter = None,
            "delimiter" => options.set_delimiter(value)?,
            "decimal" => {
                options.decimal =
                    given.map(|mark| mark.parse()).transpose().ok().context("write . or ,")?
            }
            "header-row" => {
                options.header_row = given
                    .map(|row| row.parse())
                    .transpose()
                    .ok()
                    .context("write a line's number")?
            }
            "empty-rows" => options.empty_rows = given.map(|word| word.parse()).transpose()?,
            "encoding" => options.encoding = given,
            "sheet" => options.sheet = given,
            _ => anyhow::bail!("there is no reading option {name}"),
        }
        Ok(())
    })
}
