//! Verdicts: on the screen after a key, and with their two worlds against the rules alone.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use lacuna::graph::{Graph, Preset};
use lacuna::identify::{Inquiry, Query, Verdict, by_rules, identify, two_worlds};
use lacuna::job::Job;

use super::files::{Cohort, Extra, WIDE};
use super::screen::Workbench;
use super::{median, row};

const DRAWN: &str = include_str!("../../tests/fixtures/graphs/drawn.jsonl");
pub const FRAME_MS: f64 = 16.0;

struct Timed {
    rules: f64,
    /// Every verdict settled, and the worlds of each that is not identified.
    with_worlds: f64,
    has_worlds: bool,
    needs_search: bool,
}

fn milliseconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        black_box(work());
        1e3 * started.elapsed().as_secs_f64()
    };
    median((0..3).map(once).collect())
}

fn timed(graph: &Graph, mean: &str) -> Timed {
    let (query, job) = (Query::new(&[mean], &[]), Job::default());
    let query = Some(&query);
    let with_worlds = || {
        let (found, inquiry) =
            (identify(graph, query, None), Inquiry { graph, query, monotone: None });
        Vec::from_iter(found.disputed().into_iter().map(|it| two_worlds(&found, inquiry, it, &job)))
    };
    let found = by_rules(graph, query, None);
    let mut verdicts = found.estimand.iter().map(|it| it.verdict).chain([found.target_law.verdict]);
    Timed {
        rules: milliseconds(|| by_rules(graph, query, None)),
        with_worlds: milliseconds(with_worlds),
        has_worlds: !with_worlds().is_empty(),
        needs_search: verdicts.any(|verdict| verdict == Verdict::Undetermined),
    }
}

fn medians<'a>(of: &str, all: impl IntoIterator<Item = &'a Timed>) {
    let (own, rules): (Vec<_>, Vec<_>) =
        all.into_iter().map(|it| (it.with_worlds, it.rules)).unzip();
    let measure = format!("verdicts and worlds, median of {} {of}, against rules alone", own.len());
    row(&measure, "ms", median(own), median(rules));
}

fn after_a_key() -> Result<()> {
    Cohort { columns: 40, ..WIDE }.write(50_000, Extra::None)?;
    let arguments = ["data.csv", "--mean", "x0"].map(str::to_owned);
    let (mut workbench, _) =
        Workbench::open(&arguments, |screen| screen.contains("complete rows"))?;
    let toggle = |turn: usize| {
        workbench.enter("x0 -> R_x0", |screen| {
            screen.contains("NOT IDENTIFIED") == turn.is_multiple_of(2)
        })
    };
    let seconds = median((0..30).map(toggle).collect::<Result<_>>()?);
    row(
        "key to redrawn verdict, 50,000 rows by 40, against a frame",
        "ms",
        1e3 * seconds,
        FRAME_MS,
    );
    Ok(())
}

pub fn print() -> Result<()> {
    after_a_key()?;
    let mut drawn = Vec::new();
    for line in DRAWN.lines() {
        let case: serde_json::Value = serde_json::from_str(line)?;
        let text = |key: &str| case[key].as_str().context("a case lacks its graph or its mean");
        drawn.push(timed(&text("graph")?.parse()?, text("mean")?));
    }
    medians("drawn graphs", &drawn);
    medians("that have worlds", drawn.iter().filter(|it| it.has_worlds));
    medians("that the rules leave open", drawn.iter().filter(|it| it.needs_search));
    let slowest = drawn.iter().map(|it| it.with_worlds).fold(0.0, f64::max);
    row("the slowest, which a worker finishes, against a frame", "ms", slowest, FRAME_MS);

    let variables = Vec::from_iter((0..30).map(|number| (format!("x{number}"), number % 3 > 0)));
    let mut wide = Vec::new();
    for edge in ["x4 -> R_x4", "x0 <-> R_x4", "x5 <-> R_x4", "R_x4 -> R_x5", "R_x4 <-> R_x20"] {
        let mut graph = Graph::preset(Preset::BlockParallel, &variables)?;
        graph.toggle(graph.parse_edge(edge)?)?;
        wide.push(timed(&graph, "x20"));
    }
    medians("graphs of 30 variables", &wide);
    Ok(())
}
