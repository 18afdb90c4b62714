//! `lacuna identify`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::flags::{Accepts, Flags};
use super::{note, print};
use crate::identify::{Disputed, Identification, Inquiry, Worlds, identify, two_worlds};
use crate::job::{Cancelled, Job};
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
    /// For what is not identified, show two populations that give the same data and other answers
    #[arg(long)]
    worlds: bool,
    #[command(flatten)]
    question: Flags<Asking>,
}

struct Asking;

impl Accepts for Asking {
    fn accepts(setting: &Setting) -> bool {
        setting.group == Group::Question
    }
}

struct Judged {
    verdicts: Identification,
    /// If they were asked for, those of each verdict that is "not identified".
    worlds: Option<Vec<(Disputed, Option<Worlds>)>>,
}

/// Every file is judged before anything is printed, so the lines always match the files.
pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let all: Vec<Judged> =
        arguments.files.iter().map(|path| judge(path, arguments)).collect::<Result<_>>()?;
    for (place, (path, Judged { verdicts, worlds })) in arguments.files.iter().zip(&all).enumerate()
    {
        let readable = || {
            let (gap, name) = (if place > 0 { "\n" } else { "" }, path.display().to_string());
            let worlds = worlds.as_ref().map(|all| format!("\n{}", report::worlds::text(all)));
            let verdicts = report::verdicts::text(verdicts, true);
            format!("{gap}{}\n{verdicts}{}", text::visible(&name), worlds.unwrap_or_default())
        };
        let json = || {
            let mut object = report::verdicts::json(verdicts);
            worlds.iter().for_each(|all| report::worlds::add_json(&mut object, all));
            object
        };
        print(arguments.json, json, readable)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn judge(path: &Path, arguments: &Arguments) -> Result<Judged> {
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
    let drawn_visits = arguments.monotone.then(|| study.drawn_visits());
    study.inquire(|inquiry| {
        let inquiry = Inquiry { monotone: drawn_visits.as_deref().or(inquiry.monotone), ..inquiry };
        let verdicts = identify(graph, inquiry.query, inquiry.monotone);
        let with_worlds = |it| Ok::<_, Cancelled>((it, two_worlds(&verdicts, inquiry, it, &job)?));
        let worlds =
            arguments.worlds.then(|| verdicts.disputed().into_iter().map(with_worlds).collect());
        Ok(Judged { worlds: Option::<Result<_, _>>::transpose(worlds)?, verdicts })
    })
}
