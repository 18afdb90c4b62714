//! `lacuna [FILE...]`: starting the workbench.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::flags::{Analysing, Flags};
use crate::tui::{self, Launch};

#[derive(clap::Args)]
#[group(id = "workbench")]
pub(super) struct Arguments {
    /// Data, graph or study files, in any order. - reads the data from standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
    #[command(flatten)]
    flags: Flags<Analysing<true, true>>,
}

impl Arguments {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && !self.no_mouse && self.flags.0.is_empty()
    }
}

pub(crate) fn run(arguments: Arguments, ascii: bool) -> Result<ExitCode> {
    ensure!(
        io::stdout().is_terminal(),
        "the workbench needs a terminal; without one, use a subcommand such as `lacuna estimate DATA` (see `lacuna --help`)"
    );
    tui::run(Launch {
        files: arguments.files,
        overrides: arguments.flags.0,
        lesson: None,
        ascii,
        mouse: !arguments.no_mouse,
    })
}
