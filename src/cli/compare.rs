//! `lacuna compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::flags::{Analysing, Flags};
use super::{print, progress, status};
use crate::job::Job;
use crate::report::comparison::{json, text};
use crate::study::{self, Comparison, FileKind, Opened, Overrides, Pinned};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// DATA GRAPH..., or a study file (.toml) with its pinned graphs. --preset adds one more graph
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags<Analysing>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (job, overrides) = (Job::default(), &arguments.flags.0);
    let (graph_files, mut files): (Vec<PathBuf>, Vec<PathBuf>) =
        arguments.files.iter().cloned().partition(|path| FileKind::of(path) == FileKind::Graph);
    let study_file = files.iter().find(|path| FileKind::of(path) == FileKind::Study).cloned();
    ensure!(
        study_file.is_some() || !graph_files.is_empty(),
        "name the graphs to compare after the data; a graph file ends in .dag"
    );
    // The first graph sets the default question, and the variables of a preset.
    files.extend(graph_files.first().cloned());
    let Opened { study, mut notes, .. } =
        study::open(&files, &Overrides { preset: None, ..overrides.clone() }, &job)?;
    let table = study.table()?;
    let mut graphs: Vec<Pinned> =
        graph_files.iter().map(|path| Pinned::read(path, Some(table))).try_collect()?;
    if graphs.is_empty() && study.pinned.iter().all(|pinned| pinned.graph != study.graph) {
        let name = study_file.map(|path| path.display().to_string());
        graphs.extend(name.map(|name| Pinned { name, graph: study.graph.clone() }));
    }
    graphs.extend(study.pinned.iter().cloned());
    if let Some(preset) = overrides.preset {
        let built = study::preset(&study, preset, Some(&study.graph.variable_names()))?;
        graphs.push(Pinned { name: preset.name().to_owned(), graph: built.graph });
        notes.extend(built.notes);
    }
    let mut comparison = progress::watched(|job| study::compare(&study, &graphs, job))?;
    comparison.warnings.splice(0..0, notes);
    print(arguments.json, || json(&comparison), || text(&comparison))?;
    Ok(status(has_result(&comparison)))
}

fn has_result(comparison: &Comparison) -> bool {
    comparison.models.iter().any(|model| model.fit.is_ok() || model.answers.best.is_some())
}
