//! `lacuna describe`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::flags::{Accepts, Flags};
use super::print;
use crate::job::Job;
use crate::report::describe::{Description, json, text};
use crate::study::file::StudyFile;
use crate::study::settings::{Group, Setting};
use crate::study::{Data, FileKind, Study};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A data file or a study file (.toml). - reads standard input
    #[arg(value_name = "DATA")]
    file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags<Describing>,
}

struct Describing;

impl Accepts for Describing {
    fn accepts(setting: &Setting) -> bool {
        setting.group == Group::Reading || setting.group == Group::Design
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (path, overrides, job) = (&arguments.file, &arguments.flags.0, Job::default());
    let read = || Data::read(path, &overrides.reading(Default::default())?, &job);
    let mut study = match FileKind::of(path) {
        FileKind::Data => Study { data: Some(read()?), ..Study::default() },
        FileKind::Study => StudyFile::read(path)?.load(path.parent(), None, overrides, &job)?,
        FileKind::Graph => bail!("{} is a graph; `lacuna identify` reads those", path.display()),
    };
    for (setting, value) in overrides.given().filter(|it| it.0.group == Group::Design) {
        setting.set(&mut study, value)?;
    }
    let description = Description::of(&study)?;
    print(arguments.json, || json(&description), || text(&description))?;
    Ok(ExitCode::SUCCESS)
}
