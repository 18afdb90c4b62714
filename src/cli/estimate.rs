//! `lacuna estimate`.

use std::process::ExitCode;

use anyhow::Result;

use super::flags::StudyArguments;
use super::{print, status};
use crate::report;
use crate::study::{self, Opened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    study: StudyArguments,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (Opened { study, notes, .. }, mut analysis) =
        arguments.study.run(|opened, job| study::analyse(&opened.study, job))?;
    analysis.warnings.splice(0..0, notes);
    print(
        arguments.json,
        || report::estimate::json(&study, &analysis),
        || report::estimate::text(&study, &analysis),
    )?;
    Ok(status(analysis.estimates.iter().any(|estimate| estimate.justified)))
}
