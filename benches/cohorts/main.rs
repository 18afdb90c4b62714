//! Coverage and error with default settings, on real rows with values deleted by known mechanisms.
//!
//!     cargo bench --bench cohorts -- [SAMPLES [OF THEM FOR MICE [DESIGNS [METHODS]]]]
//!
//! It needs R with mice, survey, carData, survival and AER.

// This reaches below the library's public surface, and so compiles the source as tests/all.rs does.
extern crate self as lacuna;

#[allow(dead_code, unused_imports, reason = "the library's own build checks these")]
#[path = "../../src/lib.rs"]
mod library;

#[path = "../../tests/it/cohorts/designs.rs"]
mod designs;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use lacuna::data::{self, ReadOptions};
use lacuna::job::Job;
use lacuna::question::{Estimate, Method};
use lacuna::study::{self, Analysis};
use rayon::prelude::*;

use self::designs::{Design, Population};
use self::library::*;

const POPULATIONS: [(&str, &str); 5] = [
    ("brandsma", "lpo ~ lpr + ses + sex"),
    ("api", "api00 ~ meals + ell + elem"),
    ("slid", "wages ~ edu + age + male"),
    ("flchain", "death ~ kappa + age + male"),
    ("nmes", "visits ~ chronic + school + insured"),
];
const SIZES: [usize; 2] = [300, 2000];
const QUESTIONS: [&str; 2] = ["mean", "slope"];

#[derive(Clone, Copy, Default)]
struct Tally {
    samples: f64,
    given: f64,
    covered: f64,
}

impl Tally {
    fn add(&mut self, found: Option<&Estimate>, truth: f64) {
        self.samples += 1.0;
        self.given += f64::from(found.is_some());
        self.covered += f64::from(found.is_some_and(|it| it.low <= truth && truth <= it.high));
    }

    fn cell(&self) -> String {
        format!(
            "{:.1}% ({:.1}%)",
            100.0 * self.covered / self.given,
            100.0 * (1.0 - self.given / self.samples)
        )
    }
}

fn rscript(script: &str, arguments: &[&str]) -> Result<String> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/cohorts").join(script);
    let output = Command::new("Rscript")
        .arg(script)
        .args(arguments)
        .output()
        .context("cannot run Rscript")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn population(folder: &Path, name: &str, formula: &str) -> Result<Population> {
    let table =
        data::read(&folder.join(format!("{name}.csv")), &ReadOptions::default(), &Job::default())?;
    Population::of(&table, formula).context("a column is not numeric")
}

/// mice's two estimates in each of the first samples. They take minutes, so they are kept in `file`.
fn mice(
    population: &Population,
    design: &Design,
    rows: usize,
    samples: u64,
    file: &Path,
) -> Result<Vec<Vec<f64>>> {
    if samples > 0 && !file.exists() {
        let mut csv = format!("sample,{}\n", population.names.join(","));
        for seed in 0..samples {
            let columns = design.sample(rows, seed);
            for row in 0..rows {
                let cells: Vec<String> =
                    columns.iter().map(|it| it[row].to_string().replace("NaN", "NA")).collect();
                writeln!(csv, "{seed},{}", cells.join(","))?;
            }
        }
        let data = file.with_extension("csv");
        fs::write(&data, csv)?;
        fs::write(file, rscript("mice.R", &[&data.to_string_lossy(), &population.formula])?)?;
        fs::remove_file(data)?;
    }
    let text = if samples > 0 { fs::read_to_string(file)? } else { String::new() };
    text.lines()
        .map(|line| line.split_whitespace().map(|number| Ok(number.parse()?)).collect())
        .collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let argument =
        |place: usize, default: &'static str| arguments.get(place).map_or(default, String::as_str);
    let (samples, for_mice): (u64, u64) = (argument(0, "200").parse()?, argument(1, "40").parse()?);
    let methods: Vec<Method> =
        argument(3, "regression,ipw,dr").split(',').map(str::parse).collect::<Result<_>>()?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cohorts");
    fs::create_dir_all(&folder)?;
    rscript("populations.R", &[&folder.to_string_lossy()])?;

    // By design or by population and size, then by the headline or a method, for each question.
    let mut tallies: BTreeMap<(String, String), [Tally; 2]> = BTreeMap::new();
    let mut log_ratios: BTreeMap<char, Vec<f64>> = BTreeMap::new();
    for (name, formula) in POPULATIONS {
        let population = population(&folder, name, formula)?;
        let analyse = |columns, reading| {
            population.studies(columns, reading).map(|mut study| {
                study.options.methods.clone_from(&methods);
                study::estimates(&study, &Job::default()).ok()
            })
        };
        let whole = analyse(population.columns.clone(), None);
        let truths = whole
            .map(|it| it.as_ref().and_then(Analysis::best).map_or(f64::NAN, |best| best.estimate));
        for letter in argument(2, "abcde").chars() {
            let design = population.design(letter);
            let of_size = |rows: usize| {
                mice(
                    &population,
                    &design,
                    rows,
                    for_mice,
                    &folder.join(format!("{name}-{letter}-{rows}-{for_mice}.txt")),
                )
            };
            for (rows, theirs) in SIZES
                .into_iter()
                .zip(SIZES.into_par_iter().map(of_size).collect::<Result<Vec<_>>>()?)
            {
                let found: Vec<_> = (0..samples)
                    .into_par_iter()
                    .map(|seed| analyse(design.sample(rows, seed), design.reading()))
                    .collect();
                for (question, truth) in truths.into_iter().enumerate() {
                    let (mut own, mut errors) = (Tally::default(), [0.0; 4]);
                    for (seed, analysis) in
                        found.iter().map(|both| both[question].as_ref()).enumerate()
                    {
                        let best = analysis.and_then(Analysis::best);
                        own.add(best, truth);
                        let by = |method| {
                            analysis
                                .and_then(|it| it.estimate(method, &it.terms[it.headline].label))
                        };
                        let each = methods
                            .iter()
                            .map(|&method| (method.name(), by(method)))
                            .chain([("headline", best)]);
                        for (method, estimate) in each {
                            for group in
                                [format!("design {letter}"), format!("{name}, {rows} rows")]
                            {
                                tallies.entry((method.to_owned(), group)).or_default()[question]
                                    .add(estimate, truth);
                            }
                        }
                        let Some(error) = best.map(|best| best.estimate - truth) else { continue };
                        errors[0] += error;
                        errors[1] += error * error;
                        if let Some(theirs) = theirs.get(seed) {
                            errors[2] += error * error;
                            errors[3] += (theirs[question] - truth).powi(2);
                        }
                    }
                    let (bias, ratio) = (
                        errors[0] / (errors[1] * own.given).sqrt(),
                        (errors[2] / errors[3]).sqrt(),
                    );
                    eprintln!(
                        "{name} {letter} {rows} {}: {}, bias {bias:.2} of the error, which is {ratio:.2} of mice's",
                        QUESTIONS[question],
                        own.cell()
                    );
                    log_ratios.entry(letter).or_default().push(ratio.ln());
                }
            }
        }
    }
    println!(
        "| method | samples | mean: coverage (withheld) | slope: coverage (withheld) |\n|---|---|---|---|"
    );
    for ((method, group), [mean, slope]) in &tallies {
        println!("| {method} | {group} | {} | {} |", mean.cell(), slope.cell());
    }
    for (letter, ratios) in log_ratios.iter().filter(|_| for_mice > 0) {
        let ratio = (ratios.iter().sum::<f64>() / ratios.len() as f64).exp();
        println!(
            "design {letter}: the headline's root mean square error is {ratio:.3} times mice's"
        );
    }
    Ok(())
}
