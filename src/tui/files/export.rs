//! Writing reports and exports. None replaces a file unasked, or ever one that is open.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::{short_name, typed_path};
use crate::files::{self, Replacing, Stamp};
use crate::job::Job;
use crate::notice::Notice;
use crate::question::Withheld;
use crate::report::document::{Format, Report};
use crate::report::export::{self, GraphFormat, TABLE_NAMES, Weights};
use crate::report::wording::Worded;
use crate::study::{self, Origin, Study};
use crate::text;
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
    state.spawn(Lane::Request, format!("Writing {what}"), work, move |state, outcome| {
        let name = path.display().to_string();
        let remarks = match outcome {
            Outcome::Written(remarks) => remarks,
            Outcome::Taken(clash) => {
                let menu = Menu::new("Replace the file?", clash)
                    .answer(
                        'n',
                        "No, write under another name",
                        typing(format!("{command} {name}")),
                    )
                    .answer('y', "Yes, replace it", move |state| start(state, output, path, true));
                state.show(menu);
                return Ok(());
            }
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

enum Outcome {
    /// With what the user should know about the files.
    Written(Vec<String>),
    /// Nothing was written. It says what would be replaced.
    Taken(String),
}

impl Order {
    /// Every file that it may write.
    fn paths(&self) -> Vec<PathBuf> {
        let path = &self.path;
        match self.output {
            Output::Tables => {
                TABLE_NAMES.iter().map(|name| export::table_path(path, name)).collect()
            }
            Output::Imputations => {
                [path.clone()].into_iter().chain(export::script_beside(path)).collect()
            }
            _ => vec![path.clone()],
        }
    }

    /// The user did not choose the names of tables or of the R script, so those are spelt out if
    /// they hold the user's work.
    fn clash(&self) -> Result<Option<String>> {
        let taken = Vec::from_iter(self.paths().into_iter().filter(|path| path.is_file()));
        let mut sentences = Vec::from_iter(taken.first().map(|first| match self.output {
            Output::Tables => format!("{} holds tables already.", self.path.display()),
            _ => format!("{} already exists.", first.display()),
        }));
        let mut users = Vec::new();
        for path in &taken {
            users.extend(files::is_users(path)?.then(|| short_name(path)));
        }
        if !users.is_empty() {
            sentences.push(format!("Edited, or not written by lacuna: {}.", text::list(users)));
        }
        Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
    }

    fn carry_out(&self, replace: bool, job: &Job) -> Result<Outcome> {
        let Self { output, path, study, notes, open_files } = self;
        ensure!(!files::is_standard_output(path), "standard output is this screen; name a file");
        let paths = self.paths();
        paths.iter().try_for_each(|path| files::ensure_not_input(path, open_files))?;
        if !replace && let Some(clash) = self.clash()? {
            return Ok(Outcome::Taken(clash));
        }
        let before = paths.iter().map(|path| Stamp::of(path)).collect::<Result<Vec<_>>>()?;
        // The work can take minutes, in which someone else may write to the same name.
        let leave_to_write = || {
            job.check()?;
            for (path, before) in paths.iter().zip(&before) {
                let is_same = *before == Stamp::of(path)?;
                ensure!(is_same, "{} changed meanwhile, so nothing was written", path.display());
            }
            Ok(if replace { Replacing::Anything } else { Replacing::OwnOutput })
        };
        let finish = |written| files::Output::finish([written], leave_to_write()?);
        let report = || anyhow::Ok(Report::new(study, job)?.with_notes(notes.clone()));
        let messages = |all: &[Notice]| Vec::from_iter(all.iter().map(|it| it.words(VOICE)));
        Ok(Outcome::Written(match output {
            Output::Report => {
                Format::of(path)?;
                report()?.save(path, leave_to_write()?)?;
                Vec::new()
            }
            Output::Graph => {
                let format = GraphFormat::of(path)?;
                finish(files::Output::of_text(path, &export::graph(study, format))?)?;
                let omitted = export::omitted_comments(study, format);
                Vec::from_iter(omitted.map(|omitted| format!("{omitted}; :save keeps them.")))
            }
            Output::Tables => {
                let report = report()?;
                export::save_tables(&report, path, open_files, leave_to_write()?)?;
                messages(&report.analysis().warnings)
            }
            Output::Weights => {
                let weights = Weights::new(study, None, job)?;
                finish(files::Output::of(path, |file| weights.write(file))?)?;
                let why =
                    |it: &Withheld| format!("No {} weights. {}", it.method, it.reason.words(VOICE));
                [weights.withheld.iter().map(why).collect(), messages(&weights.warnings)].concat()
            }
            Output::Imputations => {
                let imputed = study::impute(study, job)?;
                let imputed = imputed
                    .map_err(|reason| anyhow!("nothing was written. {}", reason.words(VOICE)))?;
                let to = (path.as_path(), paths.get(1).map(PathBuf::as_path));
                let remarks =
                    export::save_imputations((study, &imputed), to, leave_to_write()?, job)?;
                [remarks, messages(&imputed.warnings)].concat()
            }
        }))
    }
}
