//! `lacuna simulate`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Arg;

use super::flags::{Accepts, Flags, Force};
use super::{note, print, progress};
use crate::report::simulation::{json, text, truth_json, truth_text};

use crate::job::Job;

use crate::files::{self, Output};
use crate::simulate::{SampleSeed, Simulator};
use crate::study::settings::{Group, Setting};
use crate::study::simulation::{self, Repetition};
use crate::study::{FileKind, Study, binding};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("report").args(["truth", "repeat"]))]
pub(super) struct Arguments {
    /// The true graph, in dagitty's syntax. Edges may have beta=..., and nodes binary or missing=...
    graph: PathBuf,
    /// The rows in a sample
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000)]
    rows: usize,
    /// Write the CSV here and not to standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "report")]
    output: Option<PathBuf>,
    /// Also write the same rows as they were before any value went missing
    #[arg(long, value_name = "FILE", conflicts_with = "report")]
    complete: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Picks the rows; the truth stays the same
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Picks the effects that have no beta, and so the truth
    #[arg(long, value_name = "N", default_value_t = 1)]
    model_seed: u64,
    /// Print the equations and the true answer to the question, and no data
    #[arg(long)]
    truth: bool,
    /// Print one line of JSON, with --truth or --repeat
    #[arg(long, requires = "report")]
    json: bool,
    #[command(flatten)]
    repeated: RepeatFlags,
    #[command(flatten)]
    flags: Flags<Simulating>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Repeated sampling")]
struct RepeatFlags {
    /// Analyse this many samples, and print each method's bias and coverage
    #[arg(long, value_name = "SAMPLES")]
    repeat: Option<usize>,
    /// The graph that the analysis assumes [default: the true one]
    #[arg(
        long,
        alias = "analyze",
        value_name = "GRAPH",
        requires = "repeat",
        conflicts_with = "preset"
    )]
    analyse: Option<PathBuf>,
    /// Also impute once by regression and analyse as if nothing had been missing
    #[arg(long, requires = "repeat")]
    single_imputation: bool,
}

struct Simulating;

impl Accepts for Simulating {
    /// A sample has no design and no file, and the seed here is that of the rows.
    fn accepts(setting: &Setting) -> bool {
        let is_moot = ["response-probability", "truncated", "bootstrap", "seed", "columns"];
        matches!(setting.group, Group::Question | Group::Graph | Group::Estimation)
            && !is_moot.contains(&setting.name())
    }

    fn adjust(setting: &Setting, flag: Arg) -> Arg {
        if setting.group == Group::Question { flag } else { flag.requires("repeat") }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    ensure!(arguments.rows > 0, "-n must be at least 1");
    let is_study = FileKind::of(&arguments.graph) == FileKind::Study;
    ensure!(!is_study, "simulate takes a graph; `lacuna export graph` writes a study's");
    let graph = binding::read_graph(&arguments.graph, None)?;
    let model = Simulator::new(&graph, arguments.model_seed)
        .with_context(|| arguments.graph.display().to_string())?;
    if let Some(samples) = arguments.repeated.repeat {
        let study = assumed(arguments, &model)?;
        let (rows, seed) = (arguments.rows, arguments.seed);
        let single_imputation = arguments.repeated.single_imputation;
        let repetition = Repetition { samples, rows, seed, single_imputation };
        let repeated =
            progress::watched(|job| simulation::repeat(&study, &model, repetition, job))?;
        print(arguments.json, || json(&model, &repeated), || text(&study, &repeated))?;
    } else if arguments.truth {
        let study = assumed(arguments, &model)?;
        let truth = progress::watched(|job| simulation::truth(&study, &model, job))?;
        print(
            arguments.json,
            || truth_json(&model, &truth),
            || truth_text(&study, &model, &truth),
        )?;
    } else {
        write_data(arguments, &model)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The analyst's study, on the first sample.
fn assumed(arguments: &Arguments, model: &Simulator) -> Result<Study> {
    let (job, flags) = (Job::default(), &arguments.repeated);
    let data = simulation::data(model, arguments.rows, arguments.seed, &job)?;
    let mut study = Study { graph: model.graph().clone(), ..Study::default() };
    study.estimand = study.default_estimand();
    if let Some(path) = &flags.analyse {
        study.graph = binding::read_graph(path, Some(data.table()))?;
    }
    study.data = Some(data);
    arguments.flags.0.apply(&mut study)?.iter().for_each(note);
    Ok(study)
}

fn write_data(arguments: &Arguments, model: &Simulator) -> Result<()> {
    let Arguments { graph, rows, output, complete, force, .. } = arguments;
    ensure!(
        arguments.flags.0.is_empty(),
        "a question goes with --truth or --repeat; the data are the same for any question"
    );
    for path in output.iter().chain(complete) {
        files::ensure_not_input(path, [graph])?;
    }
    let observed = output.as_deref().unwrap_or(Path::new(files::STANDARD_OUTPUT));
    if let Some(complete) = complete {
        let is_same = files::same_output(complete, observed);
        ensure!(!is_same, "the complete data need a file of their own, not {}", complete.display());
    }
    let seed = SampleSeed::first(arguments.seed);
    progress::watched(|job| {
        // A bar would tangle with rows that go to the same terminal.
        let job = if files::is_stream(observed) { job.quiet() } else { job.clone() };
        let mut observed = Output::open(observed)?;
        let mut complete = complete.as_deref().map(Output::open).transpose()?;
        let second = complete.as_mut().map(|output| output as &mut dyn Write);
        match model.write_csv(*rows, seed, &mut observed, second, &job) {
            // A reader that stops early is no fault, unless it leaves the other file unwritten.
            Err(error) if complete.is_some() && error.is::<std::io::Error>() => {
                Err(anyhow!("{error}"))
            }
            written => written,
        }?;
        Output::finish([observed].into_iter().chain(complete), force.replacing())
    })
}
