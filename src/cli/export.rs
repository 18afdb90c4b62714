//! `lacuna export`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use super::report::Sources;
use super::{note, progress, status};
use crate::report::document::Report;
use crate::report::export::{self, GraphFormat, TABLE_NAMES, Weights};
use crate::{files, text};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The graph, each row's weights, all of a report's tables, or one table by name
    #[arg(value_parser = PossibleValuesParser::new(["graph", "weights", "tables"].iter().chain(&TABLE_NAMES)))]
    what: String,
    /// The file to write, or for tables a folder [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// For the graph: dagitty, dot, tikz or svg [default: by the extension, else dagitty]
    #[arg(long)]
    format: Option<GraphFormat>,
    /// For the weights: a column to copy beside them, to join on
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    #[command(flatten)]
    sources: Sources,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { what, output, format, id, sources } = arguments;
    let output = output.as_deref();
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
            let by_name = || output.map_or(Ok(GraphFormat::Dagitty), GraphFormat::of);
            opened.notes.iter().for_each(note);
            let graph = export::graph(&opened.study, format.map_or_else(by_name, Ok)?);
            write(output, |to| Ok(to.write_all(graph.as_bytes())?))?;
        }
        "weights" => {
            let weights = progress::watched(|job| Weights::new(&opened.study, id.as_deref(), job))?;
            opened.notes.iter().chain(&weights.warnings).for_each(note);
            for one in &weights.withheld {
                note(format!("no {} weights. {}", one.method, one.reason));
            }
            write(output, |to| weights.write(to))?;
        }
        "tables" => {
            let folder = output
                .context("name a folder for the tables with -o, or ask for one table by name")?;
            let paths = export::save_tables(&report()?, folder, &opened.inputs)?;
            let tables = text::counted(paths.len() as f64, "table");
            note(format!("wrote {tables} in {}", folder.display()));
        }
        name => {
            let table = export::table(&report()?, name)?;
            write(output, |to| Ok(to.write_all(table.csv.as_bytes())?))?;
        }
    }
    Ok(status(is_justified))
}

/// A file or a pipe gets the text exactly; a terminal gets it with control characters made visible.
fn write(output: Option<&Path>, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match output {
        Some(path) => files::save_with(path, contents),
        None if stdout.is_terminal() => {
            let mut bytes = Vec::new();
            contents(&mut bytes)?;
            let lines = String::from_utf8_lossy(&bytes);
            Ok(lines.lines().try_for_each(|line| writeln!(stdout, "{}", text::visible(line)))?)
        }
        None => contents(&mut stdout),
    }
}
