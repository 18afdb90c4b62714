//! `lacuna report`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::flags::{Analysing, Flags, Force};
use super::{note, progress, status};
use crate::job::Job;
use crate::report::document::{Format, Report, STUDY_FLAG};
use crate::study::file::{MOST_BYTES, StudyFile};
use crate::study::settings::Group;
use crate::study::{self, Opened, Overrides, Pinned};
use crate::{data, files};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The report, as .html, .md or .tex; - for Markdown on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    sources: Sources,
}

/// Everything that goes into a report.
#[derive(clap::Args)]
pub(super) struct Sources {
    /// DATA [GRAPH], or a study file (.toml). - reads the data from standard input
    #[arg(value_name = "FILE", required_unless_present = "study_on_stdin")]
    files: Vec<PathBuf>,
    /// Read the text of a study file from standard input, as a report's own command does
    #[arg(long = STUDY_FLAG, conflicts_with = "files")]
    study_on_stdin: bool,
    /// A rival graph to compare with, besides any that the study has pinned; may be repeated
    #[arg(long, value_name = "GRAPH")]
    compare: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags<Analysing<false, true>>,
}

impl Sources {
    pub(crate) fn open(&self) -> Result<Opened> {
        let mut opened = match self.study_on_stdin {
            true => piped_study(&self.flags.0)?,
            false => study::open(&self.files, &self.flags.0, &Job::default())?,
        };
        for path in &self.compare {
            let pinned = Pinned::read(path, opened.study.table().ok())?;
            opened.study.pinned.push(pinned);
            opened.inputs.push(path.clone());
        }
        Ok(opened)
    }

    /// A part that was asked for by name must not quietly become a reason for its absence.
    pub(crate) fn report(&self, opened: &Opened) -> Result<Report> {
        let report = progress::watched(|job| Report::new(&opened.study, job))?;
        let asked = [self.flags.has_any(Group::Sensitivity), !self.compare.is_empty()];
        if let Some(reason) =
            report.omissions().iter().zip(asked).find_map(|(why, asked)| why.filter(|_| asked))
        {
            bail!("{reason}");
        }
        Ok(report.with_notes(opened.notes.clone()))
    }
}

fn piped_study(overrides: &Overrides) -> Result<Opened> {
    let (job, bytes) = (Job::default(), files::standard_input(MOST_BYTES as u64)?);
    let bytes = bytes.context("standard input is too long to be a study")?;
    let file = StudyFile::parse(data::STANDARD_INPUT, &files::decode(&bytes))?;
    let mut study = file.load(None, None, overrides, &job)?;
    let notes = overrides.apply(&mut study)?;
    let inputs = file.data_path(None).into_iter().chain([Path::new("-").to_owned()]).collect();
    Ok(Opened { study, inputs, notes })
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let output = &arguments.output;
    Format::of(output)?;
    let opened = arguments.sources.open()?;
    files::ensure_not_input(output, &opened.inputs)?;
    let report = arguments.sources.report(&opened)?;
    report.save(output, arguments.force.replacing())?;
    let is_justified = report.analysis().is_justified();
    let caveat = if is_justified { "" } else { "; no estimate in it is justified" };
    let name = if files::is_standard_output(output) {
        "the report".into()
    } else {
        output.to_string_lossy()
    };
    note(format!("wrote {name}{caveat}"));
    Ok(status(is_justified))
}
