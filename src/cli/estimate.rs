//! `lacuna estimate`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::flags::StudyArguments;
use super::{print, progress, status};
use crate::study::{self, FileKind, Opened};
use crate::{files, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Also write the study to this new .toml file, to reopen or rerun it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    study: StudyArguments,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Opened { study, inputs, notes } = arguments.study.open()?;
    if let Some(path) = &arguments.save {
        ensure!(
            FileKind::of(path) == FileKind::Study,
            "a study's file name ends in .toml, unlike {}",
            path.display()
        );
        files::ensure_not_input(path, &inputs)?;
    }
    let mut analysis = progress::watched(|job| study::analyse(&study, job))?;
    analysis.warnings.splice(0..0, notes);
    if let Some(path) = &arguments.save {
        files::save_if_unchanged(
            path,
            study::file::to_text(&study, path.parent())?,
            files::Stamp::ABSENT,
        )?;
    }
    print(
        arguments.json,
        || report::estimate::json(&study, &analysis),
        || report::estimate::text(&study, &analysis),
    )?;
    Ok(status(analysis.estimates.iter().any(|estimate| estimate.justified)))
}
