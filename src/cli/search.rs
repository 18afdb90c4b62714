//! `lacuna search`.

use std::process::ExitCode;

use anyhow::Result;

use super::flags::{Analysing, StudyArguments};
use super::print;
use crate::report;
use crate::study::{self, Opened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    study: StudyArguments<Analysing<true, false>>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (Opened { mut notes, .. }, mut search) = arguments
        .study
        .run(|Opened { study, .. }, job| study::search(study, &study.options.search, job))?;
    // The search replaces the mechanism, and with it whatever a preset assumed.
    notes.retain(|note| !note.is_about_the_preset());
    search.comparison.warnings.splice(0..0, notes);
    print(
        arguments.json,
        || report::comparison::search_json(&search),
        || report::comparison::search_text(&search),
    )?;
    Ok(ExitCode::SUCCESS)
}
