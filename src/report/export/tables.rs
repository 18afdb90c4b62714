//! A report's tables as CSV, with numbers in full and text that no spreadsheet will run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::data::CsvWriter;
use crate::files::{self, Output, Replacing};
use crate::report::blocks::{Cell, Exported, ResultTable};
use crate::report::document::Report;
use crate::text;

/// Every table that a report can have, in its order.
pub(crate) const TABLE_NAMES: [&str; 26] = [
    "variables",
    "patterns",
    "causes",
    "models",
    "hazards",
    "odds-ratios",
    "curves",
    "at-risk",
    "estimates",
    "mmrm",
    "bootstrap",
    "arms",
    "confounders",
    "balance",
    "edge-tests",
    "em",
    "bayes",
    "pooling",
    "imputations",
    "fit",
    "nested-tests",
    "comparison",
    "after-dropout",
    "two-arms",
    "sensitivity",
    "benchmarks",
];

pub(crate) struct CsvTable {
    /// One of [`TABLE_NAMES`].
    pub name: &'static str,
    pub csv: String,
}

/// The tables that this report has.
pub(crate) fn tables(report: &Report) -> Result<Vec<CsvTable>> {
    let written = |table: &ResultTable| Ok(CsvTable { name: table.name, csv: csv(table)? });
    report.tables().iter().map(written).collect()
}

pub(crate) fn table(report: &Report, name: &str) -> Result<CsvTable> {
    let tables = tables(report)?;
    let names = text::list(tables.iter().map(|table| table.name));
    let found = tables.into_iter().find(|table| table.name == name);
    found.with_context(|| format!("this analysis has no {name} table; it has {names}"))
}

pub(crate) fn table_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.csv"))
}

/// Writes all of the tables into `folder` or none, and returns how many there are.
pub(crate) fn save_tables(
    report: &Report,
    folder: &Path,
    inputs: &[PathBuf],
    replacing: Replacing,
) -> Result<usize> {
    let tables = tables(report)?;
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let output = |table: &CsvTable| {
        let path = table_path(folder, table.name);
        files::ensure_not_input(&path, inputs)?;
        Output::of_text(&path, &table.csv)
    };
    Output::finish(tables.iter().map(output).collect::<Result<Vec<_>>>()?, replacing)?;
    Ok(tables.len())
}

fn csv(table: &ResultTable) -> Result<String> {
    let mut bytes = Vec::new();
    let mut csv = CsvWriter::for_spreadsheet(&mut bytes);
    // Headings become names that R and Stata take as they are.
    let name =
        |title: &str| title.trim_start_matches("95% ").to_lowercase().replace([' ', '-'], "_");
    let columns = Vec::from_iter(table.columns.iter().filter_map(|it| match &it.exported {
        Exported::AsShown => Some((it.title, &it.cells)),
        Exported::Instead(cells) => Some((it.title, cells)),
        Exported::Never => None,
    }));
    csv.row(columns.iter().map(|(title, _)| name(title)))?;
    for row in 0..table.rows() {
        for (_, cells) in &columns {
            match &cells[row] {
                Cell::Number(value, _) => csv.number(*value),
                Cell::Empty => csv.missing(),
                words => csv.text(&words.usual()),
            }?;
        }
        csv.end_row()?;
    }
    csv.finish()?;
    Ok(String::from_utf8(bytes)?)
}
