//! `lacuna describe`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::flags::ReadFlags;
use super::print;
use crate::job::Job;
use crate::report;
use crate::study::file::StudyFile;
use crate::study::{Data, FileKind, Study};

#[derive(clap::Args)]
pub struct Arguments {
    /// A data file or a study file (.toml). - reads standard input
    #[arg(value_name = "DATA")]
    file: PathBuf,
    /// Each row stands for this many rows
    #[arg(long, value_name = "COLUMN")]
    counts: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (path, reading, job) = (&arguments.file, arguments.reading.options()?, Job::default());
    let study = match FileKind::of(path) {
        FileKind::Data => {
            Study { data: Some(Data::read(path, &reading, &job)?), ..Study::default() }
        }
        FileKind::Study => StudyFile::read(path)?.load(path.parent(), None, &reading, &job)?,
        FileKind::Graph => bail!("{} is a graph; `lacuna identify` reads those", path.display()),
    };
    let table = study.require_data()?.table();
    let counts = arguments
        .counts
        .as_ref()
        .or(study.population.counts.as_ref())
        .map(|name| table.counts(name))
        .transpose()?;
    print(
        arguments.json,
        || report::describe::json(table, counts),
        || report::describe::text(table, counts),
    )?;
    Ok(ExitCode::SUCCESS)
}
