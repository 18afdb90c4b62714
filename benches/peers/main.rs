//! lacuna against R, and against itself at other sizes, in one run.
//!
//! `cargo bench --bench peers` runs everything; `-- whole`, `-- screen`, `-- scale`, `-- patterns`,
//! `-- verdicts`, `-- worlds` or `-- cohort` runs one part. It writes about 1.3 GB of temporary files.

mod screen;
mod workloads;
mod worlds;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lacuna::graph::{Graph, Preset};
use lacuna::identify::{Query, identify};

use screen::{Workbench, has_estimates};

const LACUNA: &str = env!("CARGO_BIN_EXE_lacuna");
const R_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/doubly_robust.R");
const AMELIA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/amelia.R");
const NEEDS: &str = "this needs GNU time, R, data.table and Amelia; on Debian: apt-get install time r-base-core r-cran-data.table r-cran-amelia";
const MILLION: usize = 1_000_000;

/// Prints some rows, writing its data to the path.
type Part = fn(&Path) -> Result<()>;

fn main() -> Result<()> {
    let asked: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir()?;
    println!("| measure | lacuna | against | ratio |\n|---|---|---|---|");
    let parts: [(&str, Part); 7] = [
        ("whole", whole),
        ("screen", on_screen),
        ("scale", scale),
        ("patterns", patterns),
        ("verdicts", verdicts),
        ("worlds", worlds::against_rules),
        ("cohort", cohort),
    ];
    let wanted = parts
        .into_iter()
        .filter(|(name, _)| asked.is_empty() || asked.iter().any(|word| word == name));
    wanted.into_iter().try_for_each(|(_, part)| part(&folder.path().join("data.csv")))
}

fn row(measure: &str, unit: &str, own: f64, other: f64) {
    let decimals = |value: f64| (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    let [own_text, other_text] = [own, other].map(|value| format!("{value:.*}", decimals(value)));
    let ratio =
        if own < other { format!("1/{:.1}", other / own) } else { format!("{:.1}", own / other) };
    println!("| {measure} | {own_text} {unit} | {other_text} {unit} | {ratio} |");
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Medians over whole processes.
struct Measured {
    seconds: f64,
    megabytes: f64,
    outputs: Vec<String>,
}

fn measure(runs: usize, command: [&str; 2], data: &Path, flags: &[&str]) -> Result<Measured> {
    let (mut seconds, mut megabytes, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..runs {
        let started = Instant::now();
        let output = Command::new("time")
            .args(["-f", "%M"])
            .args(command)
            .arg(data)
            .args(flags)
            .output()
            .context(NEEDS)?;
        seconds.push(started.elapsed().as_secs_f64());
        let errors = String::from_utf8(output.stderr)?;
        ensure!(output.status.success(), "{errors}{NEEDS}");
        megabytes.push(errors.lines().last().context(NEEDS)?.parse::<f64>()? / 1000.0);
        outputs.push(String::from_utf8(output.stdout)?);
    }
    Ok(Measured { seconds: median(seconds), megabytes: median(megabytes), outputs })
}

/// Fails if a method was withheld, since that would be quick for the wrong reason.
fn estimate(runs: usize, data: &Path, flags: &[&str]) -> Result<(Measured, serde_json::Value)> {
    let measured = measure(runs, [LACUNA, "estimate"], data, &[flags, &["--json"]].concat())?;
    let report: serde_json::Value = serde_json::from_str(&measured.outputs[0])?;
    ensure!(report["withheld"] == serde_json::json!([]), "{}", report["withheld"]);
    Ok((measured, report))
}

/// The median over runs of each number that the R script prints.
fn in_r(runs: usize, data: &Path, flags: &[&str]) -> Result<(Measured, Vec<f64>)> {
    let measured = measure(runs, ["Rscript", R_SCRIPT], data, flags)?;
    let numbers = |output: &String| {
        output.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()
    };
    let runs: Vec<Vec<f64>> = measured.outputs.iter().map(numbers).collect::<Result<_, _>>()?;
    let medians = (0..runs[0].len())
        .map(|place| median(runs.iter().map(|run| run[place]).collect()))
        .collect();
    Ok((measured, medians))
}

fn whole(data: &Path) -> Result<()> {
    workloads::one_outcome(data, MILLION)?;
    let (r, printed) = in_r(3, data, &[])?;
    let (_, same) = estimate(1, data, &["--basis", "linear", "--methods", "aipw"])?;
    for (field, expected) in [("estimate", printed[0]), ("se", printed[1])] {
        let found = same["estimates"][0][field].as_f64().context("no estimate")?;
        ensure!(
            (found - expected).abs() < 1e-8,
            "R's {field} is {expected} and lacuna's is {found}"
        );
    }
    let (linear, default) =
        (estimate(7, data, &["--basis", "linear"])?.0, estimate(7, data, &[])?.0);
    row("whole process, `--basis linear`, against the R script", "s", linear.seconds, r.seconds);
    row("whole process, default settings, against the R script", "s", default.seconds, r.seconds);
    row(
        "the same, against `glm` for the response model alone",
        "s",
        default.seconds,
        in_r(3, data, &["glm"])?.1[0],
    );
    row(
        "peak memory, against the R script",
        "MB",
        linear.megabytes.max(default.megabytes),
        r.megabytes,
    );
    Ok(())
}

fn on_screen(data: &Path) -> Result<()> {
    workloads::one_outcome(data, 100_000)?;
    let mut workbench = Workbench::open(data, "y", has_estimates)?;
    let mut seconds = Vec::new();
    // Each removal gives a model that has not been fitted before.
    for covariate in 1..=9 {
        let edge = format!("x{covariate} -> R_y");
        seconds.push(workbench.toggle(&edge, has_estimates)?);
        workbench.toggle(&edge, has_estimates)?;
    }
    row(
        "toggle to new estimates, 100,000 rows, against R's fit alone",
        "ms",
        1e3 * median(seconds),
        1e3 * in_r(5, data, &[])?.1[2],
    );

    let mut verdict_time = |variables: usize, rows: usize| -> Result<f64> {
        workloads::half_missing(data, rows, variables)?;
        workbench = Workbench::open(data, "x1", |screen| screen.contains("complete rows"))?;
        let is_lost = |screen: &str| screen.contains("NOT IDENTIFIED");
        let toggle = |turn: usize| {
            workbench.toggle("x1 -> R_x1", |screen| is_lost(screen) == turn.is_multiple_of(2))
        };
        Ok(1e3 * median((0..30).map(toggle).collect::<Result<_>>()?))
    };
    let (three, forty) = (verdict_time(3, 1000)?, verdict_time(40, 1000)?);
    row("key to redrawn verdict, 40 variables against 3", "ms", forty, three);
    row(
        "the same with a million rows loaded, against 3 variables",
        "ms",
        verdict_time(40, MILLION)?,
        three,
    );
    Ok(())
}

fn scale(data: &Path) -> Result<()> {
    let at = |rows: usize, runs: usize| {
        workloads::one_outcome(data, rows)?;
        Ok::<_, anyhow::Error>(estimate(runs, data, &[])?.0)
    };
    let (small, large) = (at(MILLION, 7)?, at(10 * MILLION, 3)?);
    row("time, 10 million rows against 1 million", "s", large.seconds, small.seconds);
    row("memory, 10 million rows against 1 million", "MB", large.megabytes, small.megabytes);
    Ok(())
}

fn patterns(data: &Path) -> Result<()> {
    let with = |variables: usize| {
        workloads::fifty_patterns(data, 100_000, variables)?;
        Ok::<_, anyhow::Error>(estimate(3, data, &["--preset", "icin"])?.0.seconds)
    };
    row("MNAR, 100,000 rows, 50 patterns: 12 variables against 6", "s", with(12)?, with(6)?);
    Ok(())
}

/// Amelia's time leaves out starting R and reading the file. lacuna's is the whole process.
fn cohort(data: &Path) -> Result<()> {
    workloads::cohort(data, 5000)?;
    let r = measure(3, ["Rscript", AMELIA], data, &[])?;
    let seconds = median(r.outputs.iter().map(|it| it.trim().parse()).collect::<Result<_, _>>()?);
    let long = data.with_extension("long.csv");
    let flags = ["-m", "20", "--threads", "1", "-o", &long.to_string_lossy()];
    let imputed = measure(5, [LACUNA, "impute"], data, &flags)?;
    row(
        "20 imputations of 5,000 by 30, written, one thread, against Amelia",
        "s",
        imputed.seconds,
        seconds,
    );
    row("their peak memory", "MB", imputed.megabytes, r.megabytes);
    let formula = "rounded0 ~ skewed1 + class2_2 + normal3 + ordered4 + class4_5 + rounded6 + skewed7 + normal9";
    for (task, question) in
        [("a mean", ["--mean", "rounded0"]), ("a regression", ["--regress", formula])]
    {
        let (own, _) = estimate(5, data, &question)?;
        row(
            &format!("the whole default analysis of {task} there, against Amelia"),
            "s",
            own.seconds,
            seconds,
        );
    }
    let small = estimate(3, data, &["--mean", "rounded0"])?.0;
    workloads::cohort(data, 50_000)?;
    let large = estimate(1, data, &["--mean", "rounded0"])?.0;
    row("that mean, 50,000 rows against 5,000", "s", large.seconds, small.seconds);
    row("its memory", "MB", large.megabytes, small.megabytes);
    Ok(())
}

/// dosearch is not packaged for Debian, so its second is a stated figure and not a measured one.
fn verdicts(_: &Path) -> Result<()> {
    let variables: Vec<(String, bool)> =
        (0..40).map(|number| (format!("x{number}"), number % 2 == 0)).collect();
    let mut slowest = 0.0_f64;
    for preset in [Preset::Mar, Preset::BlockParallel, Preset::Dropout] {
        for (from, to) in [("x1", "R_x0"), ("x0", "R_x0"), ("x4", "R_x2"), ("R_x0", "R_x38")] {
            let mut graph = Graph::preset(preset, &variables)?;
            graph.toggle(graph.parse_edge(&format!("{from} -> {to}"))?)?;
            let query = Query::new(&["x38"], &["x0", "x1"]);
            let once = |_| {
                let started = Instant::now();
                std::hint::black_box(identify(&graph, Some(&query), None));
                started.elapsed().as_secs_f64()
            };
            slowest = slowest.max(median((0..21).map(once).collect()));
        }
    }
    row(
        "all verdicts, slowest of 12 graphs of 40 variables, against a nominal second",
        "ms",
        1e3 * slowest,
        1e3,
    );
    Ok(())
}
