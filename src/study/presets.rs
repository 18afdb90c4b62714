//! Presets built from the data: which columns, and in what order.

use anyhow::Result;
use itertools::Itertools;

use super::{Role, Study};
use crate::data::{self, Column, Table};
use crate::fit::thresholds::{MOST_DISCRETE_VALUES, ROWS_PER_LEVEL};
use crate::graph::{Graph, MAX_PARTIAL, MAX_VARIABLES, Preset};
use crate::notice::{
    Defect, DesignReason, Flaw, Likely, Notice, StudyNotice, StudyReason, Suspicion, require,
};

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
        columns = in_time_order(study, columns)?;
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
        Some(names) => names.iter().flat_map(|name| columns_called(table, name)).collect(),
        None => {
            let mut names = Vec::new();
            for column in table.columns() {
                let flaw = match study.given_role(column) {
                    None => why_left_out(study, table, column),
                    Some(Role::Strata) => too_many_strata(column),
                    Some(_) => continue,
                };
                match flaw.filter(|flaw| !flaw.is_ambiguity() && !needed.contains(&column.name)) {
                    Some(flaw) => note_left_out(flaw, notes),
                    None => names.push(column.name.clone()),
                }
            }
            names
        }
    };
    names.extend(needed);
    names.iter().unique().map(|name| table.require(name)).collect()
}

/// A long file's column stands for those of all its visits.
fn columns_called(table: &Table, name: &str) -> Vec<String> {
    let visits =
        table.columns().iter().filter(|it| it.visit().is_some_and(|visit| visit.of == name));
    let visits = Vec::from_iter(visits.map(|column| column.name.clone()));
    if visits.is_empty() { vec![name.to_owned()] } else { visits }
}

fn why_left_out(study: &Study, table: &Table, column: &Column) -> Option<Flaw> {
    let weights = Suspicion { column: column.name.clone(), likely: Likely::Weights };
    let is_spare = study.population.weights.is_some() && table.suspicions().contains(&weights);
    let spare = is_spare.then(|| Flaw::new(&column.name, Defect::OtherWeights));
    spare.or_else(|| table.why_left_out(&column.name).cloned())
}

/// Response often differs by stratum, so strata are adjusted for wherever the rows allow.
fn too_many_strata(column: &Column) -> Option<Flaw> {
    let strata = column.keys().count();
    let most = (column.rows() as f64 / ROWS_PER_LEVEL).min(MOST_DISCRETE_VALUES as f64);
    let sparse =
        (strata as f64 > most).then(|| Flaw::new(&column.name, Defect::SparseLevels(strata)));
    column.flaw().cloned().or(sparse)
}

/// Once for all the visits of a long file's column.
fn note_left_out(flaw: Flaw, notes: &mut Vec<Notice>) {
    let is_alike = |note: &Notice| matches!(note, Notice::Study(StudyNotice::LeftOut(it)) if it.in_file.is_some() && it.in_file == flaw.in_file);
    if !notes.iter().any(is_alike) {
        notes.push(StudyNotice::LeftOut(flaw.into()).into());
    }
}

/// What is complete, then what has gaps and is no visit, then the visits. Where nothing gives their
/// order, that of the columns will do if people leave in it.
fn in_time_order<'a>(study: &Study, mut columns: Vec<&'a Column>) -> Result<Vec<&'a Column>> {
    let visits = study.visits_among(&columns);
    if visits.is_empty() {
        let found = data::monotone(&columns, None);
        let is_borne_out = found.breaking_rows.is_empty() || found.is_nearly_dropout();
        require!(is_borne_out, DesignReason::NoOrderInTime(found.order));
    }
    columns.sort_by_key(|it| {
        (it.missing() > 0, visits.iter().position(|visit| visit.name == it.name))
    });
    Ok(columns)
}

fn assumption(preset: Preset) -> Notice {
    StudyNotice::Preset { preset, read_as: None }.into()
}
