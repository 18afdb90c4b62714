//! `lacuna completions` and `lacuna man`, both made from the argument definitions.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::flags::Force;
use crate::files::Output;

#[derive(clap::Args)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub(super) struct Man {
    /// Write lacuna.1 and a page for each command into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub(crate) fn completions(arguments: &Completions) -> Result<ExitCode> {
    // The generator panics when it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut super::Arguments::command(),
        "lacuna",
        &mut script,
    );
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn man(arguments: &Man) -> Result<ExitCode> {
    let command = super::Arguments::command();
    match &arguments.output {
        None => clap_mangen::Man::new(command).render(&mut io::stdout())?,
        Some(folder) => {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot write to {}", folder.display()))?;
            let mut command = command.disable_help_subcommand(true);
            command.build();
            let commands =
                command.get_subcommands().filter(|it| !it.is_hide_set()).chain([&command]);
            let page = |page: clap_mangen::Man| {
                Output::of(&folder.join(page.get_filename()), |to| Ok(page.render(to)?))
            };
            let pages: Result<Vec<_>> =
                commands.cloned().map(clap_mangen::Man::new).map(page).collect();
            Output::finish(pages?, arguments.force.replacing())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
