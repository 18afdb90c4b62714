//! `lacuna export`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use super::flags::Force;
use super::report::Sources;
use super::{note, progress, status};
use crate::files::{self, Output};
use crate::report::document::Report;
use crate::report::export::{self, GraphFormat, TABLE_NAMES, Weights};
use crate::text;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The graph, each row's weights, all of a report's tables, or one table by name
    #[arg(value_parser = PossibleValuesParser::new(["graph", "weights", "tables"].iter().chain(&TABLE_NAMES)))]
    what: String,
    /// The file to write, or for tables a folder [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// For the graph: dagitty, commented (dagitty text with its comments), dot, tikz or svg [default: by the extension, else dagitty]
    #[arg(long)]
    format: Option<GraphFormat>,
    /// For the weights: a column to copy beside them, to join on
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    #[command(flatten)]
    sources: Sources,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { what, output, force, format, id, sources } = arguments;
    let path = output.as_deref().unwrap_or(Path::new(files::STANDARD_OUTPUT));
    let finish = |output| Output::finish([output], force.replacing());
    ensure!(format.is_none() || what == "graph", "--format is for the graph; the rest is CSV");
    ensure!(id.is_none() || what == "weights", "--id is for the weights");
    let opened = sources.open()?;
    output.iter().try_for_each(|path| files::ensure_not_input(path, &opened.inputs))?;
    let mut is_justified = true;
    // A table of numbers has no room for the warnings that go with them.
    let mut report = || -> Result<Report> {
        let report = sources.report(&opened)?;
        let analysis = report.analysis();
        analysis.contradiction().iter().for_each(|it| note(it.sentence()));
        analysis.warnings.iter().for_each(note);
        is_justified = analysis.is_justified();
        Ok(report)
    };
    match what.as_str() {
        "graph" => {
            let format = format.map_or_else(|| GraphFormat::of(path), Ok)?;
            opened.notes.iter().for_each(note);
            finish(Output::of_text(path, &export::graph(&opened.study, format))?)?;
            if let Some(omitted) = export::omitted_comments(&opened.study, format) {
                note(format!("{omitted}; --format commented keeps them."));
            }
        }
        "weights" => {
            let weights = progress::watched(|job| Weights::new(&opened.study, id.as_deref(), job))?;
            opened.notes.iter().chain(&weights.warnings).for_each(note);
            for one in &weights.withheld {
                note(format!("no {} weights. {}", one.method, one.reason));
            }
            finish(Output::of(path, |to| weights.write(to))?)?;
        }
        "tables" => {
            let folder = Some(path)
                .filter(|path| !files::is_stream(path))
                .context("name a folder for the tables with -o, or ask for one table by name")?;
            let count = export::save_tables(&report()?, folder, &opened.inputs, force.replacing())?;
            let tables = text::counted(count as f64, "table");
            note(format!("wrote {tables} in {}", folder.display()));
        }
        name => {
            let table = export::table(&report()?, name)?;
            finish(Output::of_text(path, &table.csv)?)?;
        }
    }
    Ok(status(is_justified))
}
