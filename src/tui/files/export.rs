//! Writing reports and exports. None replaces a file unasked, or ever one that is open.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::typed_path;
use crate::files::{self, Stamp};
use crate::job::Job;
use crate::notice::Notice;
use crate::question::Withheld;
use crate::report::document::{Format, Report};
use crate::report::export::{self, GraphFormat, TABLE_NAMES, Weights};
use crate::report::wording::Worded;
use crate::study::{self, Origin, Study};
use crate::tui::command::CommandLine;
use crate::tui::overlay::{Menu, typing};
use crate::tui::paint::VOICE;
use crate::tui::{Lane, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Report,
    Graph,
    Tables,
    Weights,
    Imputations,
}

impl Output {
    /// Its command, what to call it, and how a suggested name ends.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Report => ("report", "the report", "report.html"),
            Self::Graph => ("export-graph", "the graph", "graph.svg"),
            Self::Tables => ("export-tables", "the tables", "tables"),
            Self::Weights => ("export-weights", "the weights", "weights.csv"),
            Self::Imputations => ("impute", "the imputed data", "imputed.csv"),
        }
    }
}

pub(crate) fn offer(state: &mut State) -> Result<()> {
    let mut menu = Menu::new("Export", "");
    for (output, label, detail) in [
        (Output::Report, "A report", "As .html, .md or .tex"),
        (Output::Graph, "The graph", "As .svg, .tex (TikZ), .dot or .dag"),
        (Output::Tables, "The report's tables", "A folder of CSV files"),
        (Output::Weights, "Each row's weight", "CSV, for R or Stata"),
        (Output::Imputations, "Multiply imputed data", "CSV, in the long format of R's mice"),
    ] {
        menu.entry(label, detail, move |state| write(state, output, ""));
    }
    state.show(menu);
    Ok(())
}

/// With no path, suggests one on the command line.
pub(crate) fn write(state: &mut State, output: Output, path: &str) -> Result<()> {
    ensure!(state.graph().node_count() > 0, "the graph is empty");
    ensure!(
        output == Output::Graph || state.table().is_some(),
        "there are no data; o opens a file"
    );
    if !path.is_empty() {
        return start(state, output, typed_path(path), false);
    }
    let (command, _, ending) = output.words();
    let stem = match state.study().data.as_ref().map(|data| data.origin()) {
        Some(Origin::File(path)) => format!("{}-", path.with_extension("").display()),
        Some(Origin::Sample(name)) => format!("{name}-"),
        Some(Origin::Transient) | None => String::new(),
    };
    CommandLine::open(state, &format!("{command} {stem}{ending}"))
}

fn start(state: &mut State, output: Output, path: PathBuf, replace: bool) -> Result<()> {
    // A new task in the lane would silently cancel that one.
    ensure!(!state.tasks.busy(Lane::Request), "another file is being written; wait, or press Esc");
    let order = Order {
        output,
        path: path.clone(),
        study: state.document.now.placed(),
        notes: super::outdated(state).into_iter().chain(state.document.now.notes.clone()).collect(),
        open_files: state.document.files(),
    };
    let (command, what, _) = output.words();
    let work = move |job: &_| order.carry_out(replace, job);
    state.spawn(Lane::Request, format!("Writing {what}"), work, move |state, remarks| {
        let name = path.display().to_string();
        let Some(remarks) = remarks else {
            let is_folder = output == Output::Tables;
            let clash = if is_folder { "holds tables already" } else { "already exists" };
            let menu = Menu::new("Replace the file?", format!("{name} {clash}."))
                .answer('n', "No, write under another name", typing(format!("{command} {name}")))
                .answer('y', "Yes, replace it", move |state| start(state, output, path, true));
            state.show(menu);
            return Ok(());
        };
        let remarks: String = remarks.iter().map(|remark| format!("\n{remark}")).collect();
        state.say(format!("Wrote {what} to {name}.{remarks}"));
        Ok(())
    });
    Ok(())
}

struct Order {
    output: Output,
    path: PathBuf,
    study: Study,
    notes: Vec<Notice>,
    open_files: Vec<PathBuf>,
}

impl Order {
    /// Returns what the user should know about the file; nothing if it must ask before replacing.
    fn carry_out(&self, replace: bool, job: &Job) -> Result<Option<Vec<String>>> {
        let Self { output, path, study, notes, open_files } = self;
        files::ensure_not_input(path, open_files)?;
        let is_taken = match output {
            Output::Tables => {
                TABLE_NAMES.iter().any(|name| path.join(format!("{name}.csv")).exists())
            }
            _ => path.is_file(),
        };
        if is_taken && !replace {
            return Ok(None);
        }
        let before = (*output != Output::Tables).then(|| Stamp::of(path)).transpose()?;
        let save = |contents: &dyn Fn(&mut dyn Write) -> Result<()>| {
            job.check()?;
            unchanged(path, before)?;
            files::save_with(path, contents)
        };
        let save_text = |text: String| save(&|file| Ok(file.write_all(text.as_bytes())?));
        let report = || anyhow::Ok(Report::new(study, job)?.with_notes(notes.clone()));
        let messages = |all: &[Notice]| Vec::from_iter(all.iter().map(|it| it.words(VOICE)));
        Ok(Some(match output {
            Output::Report => {
                let format = Format::of(path)?;
                save_text(report()?.render(format)?)?;
                Vec::new()
            }
            Output::Graph => {
                save_text(export::graph(study, GraphFormat::of(path)?))?;
                Vec::new()
            }
            Output::Tables => {
                let report = report()?;
                job.check()?;
                export::save_tables(&report, path, open_files)?;
                messages(&report.analysis().warnings)
            }
            Output::Weights => {
                let weights = Weights::new(study, None, job)?;
                save(&|file| weights.write(file))?;
                let why =
                    |it: &Withheld| format!("No {} weights. {}", it.method, it.reason.words(VOICE));
                [weights.withheld.iter().map(why).collect(), messages(&weights.warnings)].concat()
            }
            Output::Imputations => {
                let imputed = study::impute(study, job)?;
                let imputed = imputed
                    .map_err(|reason| anyhow!("nothing was written. {}", reason.words(VOICE)))?;
                save(&|file| imputed.write(file, job))?;
                messages(&imputed.warnings)
            }
        }))
    }
}

/// The work can take minutes, in which someone else may write to the same name.
fn unchanged(path: &Path, before: Option<Stamp>) -> Result<()> {
    let is_same = before == Some(Stamp::of(path)?);
    ensure!(is_same, "{} changed meanwhile, so nothing was written", path.display());
    Ok(())
}
