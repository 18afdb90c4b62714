//! Imputed data as CSV, with the R script that gives their columns lacuna's types back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use crate::data::{Column, Table, Values};
use crate::files::{self, Output, Replacing};
use crate::job::Job;
use crate::study::{Imputed, Study};

/// Beside the CSV, unless that is a stream. The whole name is kept, since `imputed.R` may well be
/// the user's analysis.
pub(crate) fn script_beside(csv: &Path) -> Option<PathBuf> {
    (!files::is_stream(csv)).then(|| csv.with_added_extension("R"))
}

/// Writes both files or neither, and returns what the user should know about them.
pub(crate) fn save_imputations(
    (study, imputed): (&Study, &Imputed),
    (csv, script): (&Path, Option<&Path>),
    replacing: Replacing,
    job: &Job,
) -> Result<Vec<String>> {
    let table = study.table()?;
    let script_output =
        script.map(|path| Output::of_text(path, &r_script(study, table))).transpose()?;
    let csv_output = Output::of(csv, |to| imputed.write(to, job))?;
    Output::finish([csv_output].into_iter().chain(script_output), replacing)?;
    let usage = script.filter(|script| !files::is_stream(script)).map(|script| {
        let csv = if files::is_stream(csv) { "FILE".to_owned() } else { typed(csv) };
        match design(study) {
            None => format!("In R, for lacuna's types and reference levels: source({}); mice::as.mids(read_imputed({csv}))", typed(script)),
            Some(_) => format!("In R, for lacuna's types, reference levels and design: source({}); mitools::MIcombine(with(imputed_design({csv}), survey::svyglm(...)))", typed(script)),
        }
    });
    Ok(table.columns().iter().flat_map(respelt).chain(usage).collect())
}

fn typed(path: &Path) -> String {
    r_string(&path.to_string_lossy())
}

fn respelt(column: &Column) -> Vec<String> {
    let note = |level: &String| {
        let (name, written) = (&column.name, Column::written(level));
        (written != *level).then(|| {
            format!(
                "The level {level} of {name} is written {written}, since NA is a missing value."
            )
        })
    };
    levels(column).unwrap_or_default().iter().filter_map(note).collect()
}

/// The reference level first.
fn levels(column: &Column) -> Option<&[String]> {
    match &column.values {
        Values::Categorical { levels, .. } if column.has_values() => Some(levels),
        _ => None,
    }
}

fn r_script(study: &Study, table: &Table) -> String {
    let is_code = |it: &Column| study.graph.find(&it.name).is_none() && it.has_zeros_that_matter();
    let entry = |column: &Column| {
        let kind = match (levels(column), &column.values) {
            (Some(levels), _) => {
                // R reads a carriage return inside a cell as the end of a line.
                let level = |it: &String| r_string(&it.replace("\r\n", "\n").replace('\r', "\n"));
                format!("categories(c({}))", levels.iter().map(level).join(", "))
            }
            (None, Values::Numeric(_)) if !is_code(column) => "as.numeric".to_owned(),
            (None, _) => "text".to_owned(),
        };
        format!("    list({}, {kind})", r_string(&column.name))
    };
    let reader = include_str!("../../../assets/read_imputed.R")
        .replace("    COLUMNS", &table.columns().iter().map(entry).join(",\n"));
    let with_design =
        |it: String| include_str!("../../../assets/imputed_design.R").replace("DESIGN", &it);
    reader + &design(study).map(with_design).unwrap_or_default()
}

/// The design's columns, as the items of a list in R.
fn design(Study { population, .. }: &Study) -> Option<String> {
    let parts = [
        ("cluster", &population.cluster),
        ("strata", &population.strata),
        ("weights", &population.weights),
    ];
    let item = |(part, name): (&str, &Option<String>)| {
        Some(format!("{part} = {}", r_string(name.as_ref()?)))
    };
    Some(parts.into_iter().filter_map(item).join(", ")).filter(|items| !items.is_empty())
}

/// In ASCII, so that it means the same in every locale and no character can end it early.
fn r_string(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        // R's strings cannot hold it, so the script stops at such a level.
        '\0' => "\\u{fffd}".to_owned(),
        ..='\u{FFFF}' => format!("\\u{{{:x}}}", u32::from(c)),
        _ => format!("\\U{{{:x}}}", u32::from(c)),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}
