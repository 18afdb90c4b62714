//! `lacuna impute`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::flags::{Force, StudyArguments};
use super::{note, print, status};
use crate::files;
use crate::report::export;
use crate::report::likelihood::{imputed_json, imputed_text};
use crate::study::{self, Opened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The CSV file to write, in the long format that R's mice::as.mids reads; - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The R script to write, which reads the CSV with lacuna's types and levels [default: FILE.R, and none for a stream]
    #[arg(long, value_name = "SCRIPT")]
    r_script: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    study: StudyArguments,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let csv = arguments.output.as_path();
    let script = arguments.r_script.clone().or_else(|| export::script_beside(csv));
    let script = script.as_deref();
    let is_same = script.is_some_and(|script| files::same_output(script, csv));
    ensure!(!is_same, "the R script needs a file of its own, not {}", csv.display());
    let paths = || [csv].into_iter().chain(script);
    let (Opened { notes, .. }, outcome) = arguments.study.run(|opened, job| {
        paths().try_for_each(|path| files::ensure_not_input(path, &opened.inputs))?;
        let imputed = match study::impute(&opened.study, job)? {
            Ok(imputed) => imputed,
            Err(reason) => return Ok(Err(reason)),
        };
        // A bar would tangle with rows that go to the same terminal.
        let job = if files::is_stream(csv) { job.quiet() } else { job.clone() };
        let replacing = arguments.force.replacing();
        let remarks =
            export::save_imputations((&opened.study, &imputed), (csv, script), replacing, &job)?;
        Ok(Ok((imputed, remarks)))
    })?;
    let (mut imputed, remarks) = match outcome {
        Ok(written) => written,
        Err(reason) => {
            note(format!("nothing was written. {reason}"));
            return Ok(status(false));
        }
    };
    imputed.warnings.splice(0..0, notes);
    if paths().any(files::is_standard_output) {
        imputed.contradiction.iter().for_each(|it| note(it.sentence()));
        imputed.warnings.iter().for_each(note);
    } else {
        let file = csv.display().to_string();
        print(
            arguments.study.json,
            || imputed_json(&imputed, &file),
            || imputed_text(&imputed, &file),
        )?;
    }
    remarks.iter().for_each(note);
    if script.is_none() {
        note(
            "CSV holds no types or reference levels; --r-script SCRIPT writes what R needs to restore them.",
        );
    }
    Ok(ExitCode::SUCCESS)
}
