//! Presets built from the data: which columns, and in what order.

use anyhow::Result;
use itertools::Itertools;

use super::Study;
use crate::data::{Column, Table};
use crate::notice::{Notice, StudyNotice, StudyReason, require};

use crate::graph::{Graph, MAX_PARTIAL, MAX_VARIABLES, Preset};

pub(crate) struct PresetGraph {
    pub graph: Graph,
    /// What it assumes, and which columns it leaves out.
    pub notes: Vec<Notice>,
}

/// A preset on `columns`, or on every usable column of the study's data; with no data, on the
/// variables of its graph. The question's columns are always included.
pub(crate) fn preset(
    study: &Study,
    preset: Preset,
    columns: Option<&[String]>,
) -> Result<PresetGraph> {
    let Some(data) = &study.data else {
        let graph = preset_on(&study.graph, preset)?;
        return Ok(PresetGraph { graph, notes: vec![assumption(preset)] });
    };
    let mut notes = Vec::new();
    let mut columns = choose_columns(study, data.table(), columns, &mut notes)?;
    if preset == Preset::Dropout {
        columns.sort_by_key(|column| column.missing());
    }
    let variables: Vec<(&str, bool)> =
        columns.iter().map(|column| (column.name.as_str(), column.missing() > 0)).collect();
    let partial = variables.iter().filter(|(_, partial)| *partial).count();
    require!(
        variables.len() <= MAX_VARIABLES && partial <= MAX_PARTIAL,
        StudyReason::TooManyColumns { variables: variables.len(), partial }
    );
    notes.insert(0, assumption(preset));
    Ok(PresetGraph { graph: Graph::preset(preset, &variables)?, notes })
}

/// A preset on the variables of `graph`.
pub(super) fn preset_on(graph: &Graph, preset: Preset) -> Result<Graph> {
    let variable = |node| (graph.name(node), graph.role(node).is_partial());
    let variables: Vec<_> = graph.variables().iter().map(variable).collect();
    Ok(Graph::preset(preset, &variables)?)
}

/// A column that is only ambiguous, such as one with a stray -99, stays in: the analysis then
/// stops and asks, where leaving it out would silently change what is adjusted for.
fn choose_columns<'a>(
    study: &Study,
    table: &'a Table,
    asked: Option<&[String]>,
    notes: &mut Vec<Notice>,
) -> Result<Vec<&'a Column>> {
    let mut needed = study.estimand.as_ref().map(|estimand| estimand.columns()).unwrap_or_default();
    needed.extend(study.population.subgroup(table).into_iter().map(|test| test.column));
    let mut names: Vec<String> = match asked {
        Some(names) => names.to_vec(),
        None => {
            let design = study.design_columns();
            let is_design = |name: &String| design.contains(name);
            let mut left_out = table.preset_columns().left_out;
            left_out.retain(|flaw| {
                !flaw.is_ambiguity() && !is_design(&flaw.column) && !needed.contains(&flaw.column)
            });
            notes.extend(
                left_out.iter().map(|flaw| StudyNotice::LeftOut(flaw.clone().into()).into()),
            );
            let names = table.columns().iter().map(|column| column.name.clone());
            names
                .filter(|name| !is_design(name) && left_out.iter().all(|flaw| flaw.column != *name))
                .collect()
        }
    };
    names.extend(needed);
    names
        .iter()
        .unique()
        .map(|name| table.find(name).map_or_else(|| table.column(name), Ok))
        .collect()
}

fn assumption(preset: Preset) -> Notice {
    StudyNotice::Preset { preset, read_as: None }.into()
}
