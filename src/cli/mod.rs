//! The commands: arguments in, a report out, and an exit status.

mod analyse;
mod compare;
mod describe;
mod export;
mod flags;
mod identify;
mod impute;
mod learn;
mod packaging;
mod progress;
mod report;
#[cfg(unix)]
mod signals;
mod simulate;
mod workbench;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use self::flags::{Analysing, StudyArguments};
use crate::files::UsersFile;
use crate::job::Cancelled;
use crate::text;

/// Bad input or usage.
const BAD_INPUT: u8 = 2;
/// The report is printed, but no estimate in it is justified.
const NOTHING_JUSTIFIED: u8 = 3;
const INTERRUPTED: u8 = 130;

/// A workbench for data with missing values.
///
/// Draw why values go missing as a graph, and see whether your question can be answered, the odds
/// ratios of the missingness, and doubly robust estimates. With no command it opens the workbench
/// on the files given, or on a sample.
#[derive(Parser)]
#[command(name = "lacuna", version, max_term_width = 100)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Arguments,
    /// Threads to compute with; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Draw with ASCII characters only
    #[arg(long, global = true)]
    ascii: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Say what each graph identifies; needs no data
    Identify(identify::Arguments),
    /// Show a data file's columns, missing values and patterns
    Describe(describe::Arguments),
    /// Give verdicts, odds ratios, estimates and diagnostics
    Estimate(StudyArguments),
    /// Score rival graphs side by side, best fit first, with the estimate under each
    Compare(compare::Arguments),
    /// Find the identified mechanisms that fit the data best
    Search(StudyArguments<Analysing<true, false>>),
    /// Write multiply imputed data, in the long format of R's mice
    Impute(impute::Arguments),
    /// Show how the answer moves if the graph is wrong: bounds, shifts, tilts and tipping points
    Sensitivity(StudyArguments<Analysing<false, true>>),
    /// Draw data from a graph, or see how each method does over many samples
    Simulate(simulate::Arguments),
    /// Write the whole analysis as HTML, Markdown or LaTeX
    Report(report::Arguments),
    /// Write the graph, the tables or each row's weight for other programs
    Export(export::Arguments),
    /// List the lessons, or play one in the workbench
    Learn(learn::Arguments),
    /// Print a completion script for a shell
    Completions(packaging::Completions),
    /// Print the manual page, or write one for each command
    Man(packaging::Man),
}

/// Runs the program on its own arguments.
pub fn main() -> ExitCode {
    let error = match run(Arguments::parse()) {
        Ok(status) => return status,
        Err(error) => error,
    };
    if error.is::<Cancelled>() {
        return ExitCode::from(INTERRUPTED);
    }
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let remedy = if error.is::<UsersFile>() { "; choose another name, or add --force" } else { "" };
    note(format!("{error:#}{remedy}"));
    ExitCode::from(BAD_INPUT)
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    // The workbench has more to put in order, and sees to signals itself.
    #[cfg(unix)]
    if !matches!(arguments.command, None | Some(Command::Learn(_))) {
        signals::tidy_before_ending()?;
    }
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let Some(command) = arguments.command else {
        return workbench::run(arguments.workbench, arguments.ascii);
    };
    anyhow::ensure!(
        arguments.workbench.is_empty(),
        "put the command first, and its files and options after it"
    );
    match command {
        Command::Identify(arguments) => identify::run(&arguments),
        Command::Describe(arguments) => describe::run(&arguments),
        Command::Estimate(arguments) => analyse::estimate(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Search(arguments) => analyse::search(&arguments),
        Command::Impute(arguments) => impute::run(&arguments),
        Command::Sensitivity(arguments) => analyse::sensitivity(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Learn(lesson) => learn::run(&lesson, arguments.ascii),
        Command::Completions(arguments) => packaging::completions(&arguments),
        Command::Man(arguments) => packaging::man(&arguments),
    }
}

/// A line on standard error. If that is closed there is nobody to tell.
fn note(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "lacuna: {}", text::visible(&message.to_string()));
}

/// Writes a report: as JSON on one line, or as text that has been made safe for a terminal.
fn print(
    as_json: bool,
    json: impl FnOnce() -> serde_json::Value,
    readable: impl FnOnce() -> String,
) -> Result<()> {
    let report = if as_json { crate::report::json_line(&json()) } else { readable() };
    Ok(writeln!(io::stdout().lock(), "{}", report.trim_end())?)
}

fn status(is_justified: bool) -> ExitCode {
    if is_justified { ExitCode::SUCCESS } else { ExitCode::from(NOTHING_JUSTIFIED) }
}
