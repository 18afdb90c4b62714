//! `lacuna impute`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::flags::StudyArguments;
use super::{note, print, status};
use crate::files;
use crate::report::likelihood::{imputed_json, imputed_text};
use crate::study::{self, Opened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The CSV file to write, in the long format that R's mice::as.mids reads; - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    study: StudyArguments,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (path, is_piped) = (&arguments.output, arguments.output == Path::new("-"));
    let (Opened { notes, .. }, outcome) = arguments.study.run(|opened, job| {
        if !is_piped {
            files::ensure_not_input(path, &opened.inputs)?;
        }
        let outcome = study::impute(&opened.study, job)?;
        match &outcome {
            Ok(imputed) if is_piped => imputed.write(&mut io::stdout().lock(), &job.quiet())?,
            Ok(imputed) => files::save_with(path, |file| imputed.write(file, job))?,
            Err(_) => {}
        }
        Ok(outcome)
    })?;
    let mut imputed = match outcome {
        Ok(imputed) => imputed,
        Err(reason) => {
            note(format!("nothing was written. {reason}"));
            return Ok(status(false));
        }
    };
    imputed.warnings.splice(0..0, notes);
    if is_piped {
        imputed.contradiction.iter().for_each(|it| note(it.sentence()));
        imputed.warnings.iter().for_each(note);
    } else {
        let file = path.display().to_string();
        print(
            arguments.study.json,
            || imputed_json(&imputed, &file),
            || imputed_text(&imputed, &file),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
