//! `lacuna identify`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::flags::{Accepts, Flags};
use super::{note, print};
use crate::identify::{Identification, identify};
use crate::job::Job;
use crate::study::file::StudyFile;
use crate::study::settings::{Group, Setting};
use crate::study::{FileKind, Study, binding, selection_note};
use crate::{report, text};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Graph files in dagitty's syntax, or study files (.toml)
    #[arg(value_name = "GRAPH", required = true)]
    files: Vec<PathBuf>,
    /// Assume monotone dropout, with the visits in the order of the graph's indicators
    #[arg(long)]
    monotone: bool,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    question: Flags<Asking>,
}

struct Asking;

impl Accepts for Asking {
    fn accepts(setting: &Setting) -> bool {
        setting.group == Group::Question
    }
}

/// Every file is judged before anything is printed, so the lines always match the files.
pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let verdicts: Vec<Identification> =
        arguments.files.iter().map(|path| judge(path, arguments)).collect::<Result<_>>()?;
    for (place, (path, verdicts)) in arguments.files.iter().zip(&verdicts).enumerate() {
        let readable = || {
            let (gap, name) = (if place > 0 { "\n" } else { "" }, path.display().to_string());
            format!("{gap}{}\n{}", text::visible(&name), report::verdicts::text(verdicts, true))
        };
        print(arguments.json, || report::verdicts::json(verdicts), readable)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn judge(path: &Path, arguments: &Arguments) -> Result<Identification> {
    let job = Job::default();
    let mut study = match FileKind::of(path) {
        // With its data at hand a study is judged as `estimate` judges it, dropout included.
        FileKind::Study => {
            let file = StudyFile::read(path)?;
            let is_missing = file.data_path(path.parent()).is_some_and(|data| !data.exists());
            if is_missing {
                file.with_data(None)?
            } else {
                file.load(path.parent(), None, &Default::default(), &job)?
            }
        }
        FileKind::Graph | FileKind::Data => {
            Study { graph: binding::read_graph(path, None)?, ..Study::default() }
        }
    };
    ensure!(study.graph.node_count() > 0, "{} has no nodes", path.display());
    arguments.question.0.apply(&mut study)?;
    let (graph, query) = (&study.graph, study.query());
    for name in query.iter().flat_map(|query| query.columns()) {
        let node = graph.require(name).with_context(|| path.display().to_string())?;
        ensure!(graph.role(node).is_variable(), "{}: {name} is not a variable", path.display());
    }
    if let Some(warning) = selection_note(graph) {
        note(format!("{}: {warning}", path.display()));
    }
    Ok(if arguments.monotone {
        identify(graph, query.as_ref(), Some(&study.drawn_visits()))
    } else {
        study.identify()
    })
}
