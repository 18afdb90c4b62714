//! Against the fastest other way to the same answer. It needs `python3` with polars and numpy, and R with Amelia
//! and smcfcs. R's times leave out starting it and reading the file, and lacuna's are of the whole process.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::cells::USUAL_ROWS;
use super::files::{self, Cohort, Extra, NARROW, WIDE};
use super::process::{Measured, measure, measure_at_least};
use super::{LACUNA, row};

const MILLION: usize = 1_000_000;
const RUNS: usize = 7;

pub fn print() -> Result<()> {
    by_hand()?;
    WIDE.write(USUAL_ROWS, Extra::None)?;
    let (own, _) = estimate(&["--regress", &format!("x0 ~ {}", WIDE.predictors())])?;
    row(
        "the wide regression, against Amelia's 20 imputations",
        "s",
        own.seconds,
        in_r("amelia.R", "")?[0],
    );

    Cohort { is_mixed: true, ..NARROW }.write(USUAL_ROWS, Extra::FollowUp)?;
    let (own, report) = estimate(&["--regress", "Surv(time, died) ~ x1 + x0 + x2 + x3"])?;
    let copies = report["diagnostics"]["imputation"]["copies"].to_string();
    let (theirs, headline) = (in_r("smcfcs.R", &copies)?, &report["headline"]);
    let gap = (number(&headline["estimate"])? - theirs[1]) / number(&headline["se"])?;
    ensure!(gap.abs() < 0.5, "smcfcs gives {}, and lacuna {headline}", theirs[1]);
    row(
        &format!("Cox, against smcfcs with as many imputations ({copies})"),
        "s",
        own.seconds,
        theirs[0],
    );
    Ok(())
}

fn by_hand() -> Result<()> {
    files::one_outcome(MILLION)?;
    // Python's own path, so that no launcher is timed with it.
    let python = measure(&["python3", "-c", "import sys; print(sys.executable)"])?.output;
    let theirs = measure_at_least(RUNS, &[python.trim(), &script("by_hand.py"), "data.csv"])?;
    let (_, same) = estimate(&["--basis", "linear", "--methods", "aipw"])?;
    for (field, expected) in ["estimate", "se"].into_iter().zip(numbers(&theirs)?) {
        let found = number(&same["estimates"][0][field])?;
        ensure!(
            (found - expected).abs() < 1e-8,
            "numpy's {field} is {expected} and lacuna's is {found}"
        );
    }
    let (linear, default) = (estimate(&["--basis", "linear"])?.0, estimate(&[])?.0);
    row(
        "a million rows by ten with `--basis linear`, against polars and numpy",
        "s",
        linear.seconds,
        theirs.seconds,
    );
    row("the same by default", "s", default.seconds, theirs.seconds);
    row("its memory", "MB", default.megabytes, theirs.megabytes);
    Ok(())
}

/// Fails unless `dr` or `aipw` answers, since it would be quick for the wrong reason.
fn estimate(flags: &[&str]) -> Result<(Measured, Value)> {
    let measured =
        measure_at_least(RUNS, &[&[LACUNA, "estimate", "data.csv", "--json"], flags].concat())?;
    let report: Value = serde_json::from_str(&measured.output)?;
    let method = report["headline"]["method"].as_str();
    ensure!(matches!(method, Some("dr" | "aipw")), "{}", report["withheld"]);
    Ok((measured, report))
}

fn script(name: &str) -> String {
    format!("{}/benches/grid/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn in_r(name: &str, argument: &str) -> Result<Vec<f64>> {
    numbers(&measure(&["Rscript", &script(name), "data.csv", argument])?)
}

fn numbers(printed: &Measured) -> Result<Vec<f64>> {
    Ok(printed.output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().context("lacuna gave no number")
}
