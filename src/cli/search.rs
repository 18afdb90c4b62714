//! `lacuna search`.

use std::process::ExitCode;

use anyhow::Result;

use super::flags::StudyArguments;
use super::{print, progress};
use crate::report;
use crate::study::{self, Opened, SearchOptions};

#[derive(clap::Args)]
pub struct Arguments {
    /// An edge that every graph must have, such as 'age -> R_bmi'; may be repeated
    #[arg(long, value_name = "EDGE")]
    require: Vec<String>,
    /// An edge that no graph may have; may be repeated
    #[arg(long, value_name = "EDGE")]
    forbid: Vec<String>,
    /// How many graphs to list
    #[arg(long, value_name = "N", default_value_t = SearchOptions::default().top)]
    top: usize,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    study: StudyArguments,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Opened { study, mut notes, .. } = arguments.study.open()?;
    let options = SearchOptions {
        require: arguments.require.clone(),
        forbid: arguments.forbid.clone(),
        top: arguments.top,
    };
    let mut search = progress::watched(|job| study::search(&study, &options, job))?;
    // The search replaces the mechanism, and with it whatever a preset assumed.
    notes.retain(|note| !matches!(note.code(), "preset" | "shared-cause"));
    search.comparison.warnings.splice(0..0, notes);
    print(
        arguments.json,
        || report::comparison::search_json(&search),
        || report::comparison::search_text(&search),
    )?;
    Ok(ExitCode::SUCCESS)
}
