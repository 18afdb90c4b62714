//! `lacuna sensitivity`.

use std::process::ExitCode;

use anyhow::Result;

use super::flags::{Analysing, StudyArguments};
use super::{print, status};
use crate::report;
use crate::study::{self, Opened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    study: StudyArguments<Analysing<false, true>>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (Opened { study, notes, .. }, mut result) =
        arguments.study.run(|opened, job| study::sensitivity(&opened.study, job))?;
    result.warnings.splice(0..0, notes);
    print(
        arguments.json,
        || report::sensitivity::json(&result),
        || report::sensitivity::text(&study, &result),
    )?;
    Ok(status(result.base.is_ok() || result.bounds.is_ok()))
}
