//! `lacuna learn`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::note;
use crate::files::{self, Stamp};
use crate::tui::{self, LESSONS, Launch, Lesson};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in lesson, or a lesson file [default: list the lessons]
    #[arg(value_name = "NAME|FILE")]
    lesson: Option<PathBuf>,
    /// Write the built-in lesson to this new file, to change it
    #[arg(long, value_name = "FILE", requires = "lesson")]
    copy: Option<PathBuf>,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
}

pub(crate) fn run(arguments: &Arguments, ascii: bool) -> Result<ExitCode> {
    let Some(name) = &arguments.lesson else { return list() };
    if let Some(path) = &arguments.copy {
        files::save_if_unchanged(path, Lesson::built_in(&name.to_string_lossy())?, Stamp::ABSENT)?;
        note(format!("wrote {0}; play it with `lacuna learn {0}`", path.display()));
        return Ok(ExitCode::SUCCESS);
    }
    let lesson = Lesson::find(name)?;
    ensure!(io::stdout().is_terminal(), "a lesson needs a terminal");
    tui::run(Launch {
        lesson: Some(lesson),
        ascii,
        mouse: !arguments.no_mouse,
        ..Launch::default()
    })
}

fn list() -> Result<ExitCode> {
    let mut out = io::stdout().lock();
    for (name, _) in LESSONS {
        writeln!(out, "{name:<19}{}", Lesson::find(name.as_ref())?.summary)?;
    }
    writeln!(out, "\nPlay one with `lacuna learn NAME`. Add `--copy FILE` for a copy to change.")?;
    Ok(ExitCode::SUCCESS)
}
