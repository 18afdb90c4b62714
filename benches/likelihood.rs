//! Twenty imputations against mice, and EM with standard errors against lavaan, on one thread.
//!
//! `cargo bench --bench likelihood` needs R with both packages. Neither side's time includes
//! reading the file.

// This reaches below the library's public surface, and so compiles the source as tests/all.rs does.
extern crate self as lacuna;

#[allow(dead_code, unused_imports, reason = "the library's own build checks these")]
#[path = "../src/lib.rs"]
mod library;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lacuna::impute::Imputer;
use lacuna::job::Job;
use lacuna::likelihood::{self, ModelProblem, ModelSettings};
use lacuna::question::Method;
use lacuna::study::{self, Overrides};

use self::library::*;

/// The best of several runs, since other work on the machine only adds time.
fn seconds(runs: usize, work: impl Fn() -> Result<()>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("data.csv");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/likelihood.R");
    let output =
        Command::new("Rscript").arg(script).arg(&path).output().context("cannot run Rscript")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout)?;

    let job = Job::default();
    let study = study::open(
        &[path],
        &Overrides { mean: Some("x10".to_owned()), ..Overrides::default() },
        &job,
    )?
    .study;
    let prepared = study.prepare()?;
    let (graph, frame, settings) = (&study.graph, &prepared.frame, ModelSettings::default());
    let estimand = study.estimand.as_ref().context("there is no question")?;
    let problem =
        ModelProblem { graph, frame, estimand, score: prepared.require_score()?, settings };
    let guide = prepared.guide().context("the graph gives no imputations")?;
    let imputing = seconds(10, || {
        let imputer = Imputer::new(frame, guide, None, prepared.settings.imputation, &job);
        imputer.and_then(|imputer| imputer.draws(20, &job)).map(drop).map_err(anyhow::Error::from)
    })?;
    let fitting = seconds(30, || {
        ensure!(
            likelihood::estimate(problem, &[Method::Em], &job)?.withheld.is_empty(),
            "em was withheld"
        );
        Ok(())
    })?;
    for (task, rival, own) in
        [("20 imputations", "mice", imputing), ("EM with errors", "lavaan", fitting)]
    {
        let theirs: f64 = printed
            .lines()
            .find_map(|line| line.strip_prefix(rival))
            .context("R printed no time")?
            .trim()
            .parse()?;
        println!(
            "{task}: {rival} {theirs:.3} s, lacuna {own:.4} s, {:.0} times faster",
            theirs / own
        );
    }
    Ok(())
}
