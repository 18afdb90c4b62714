//! The one number that leads, in every command.

use std::fmt::Write as _;

use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::{self, RouteChoice};
use rayon::prelude::*;
use tempfile::TempDir;

use super::nhefs;
use crate::it::cli::{Run, run_in};

/// A sample of a design as `d.csv`.
fn folder(letter: char, rows: usize) -> TempDir {
    let population = nhefs();
    let columns = population.design(letter).sample(rows, 1);
    let mut csv = population.names.join(",") + "\n";
    for row in 0..rows {
        let cells: Vec<String> =
            columns.iter().map(|it| it[row].to_string().replace("NaN", "")).collect();
        writeln!(csv, "{}", cells.join(",")).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("d.csv"), csv).unwrap();
    folder
}

fn run(folder: &TempDir, line: &str) -> Run {
    let run = run_in(folder.path(), &line.split(' ').collect::<Vec<_>>(), "");
    assert_eq!(run.status, 0, "{line}: {}{}", run.out, run.err);
    run
}

#[test]
fn the_json_names_the_headline_its_route_and_its_rival_whatever_the_threads() {
    let folder = folder('e', 600);
    let [one, two] = [1, 2]
        .map(|it| run(&folder, &format!("estimate d.csv --mean sbp --json --threads {it}")).json());
    assert_eq!(one, two);
    let (headline, rival) = (&one["headline"], &one["rival"]);
    assert_eq!(
        [&one["reading"], &headline["method"], &headline["route"], &rival["reading"]],
        ["recorded", "dr", "imputation", "true-values"]
    );
    assert_eq!(headline["adjusts_for"].as_array().unwrap().len(), 7);
    let switched = run(&folder, "estimate d.csv --mean sbp --json --reading true-values").json();
    assert_eq!(switched["headline"]["estimate"], rival["estimate"]);
    let age = one["odds_ratios"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["term"] == "age" && it["indicators"][0] == "R_sbp")
        .unwrap();
    assert!(age["low"].as_f64().unwrap() > 1.0, "{age}");
}

#[test]
fn groups_filters_weights_sensitivity_and_reports_work_on_the_imputation_route() {
    let (folder, population) = (folder('d', 3000), nhefs());
    let [sbp, age, sex] = [0, 1, 3].map(|place| &population.columns[place]);
    let mean = |is_in: &dyn Fn(usize) -> bool| {
        let inside: Vec<f64> =
            (0..sbp.len()).filter(|&row| is_in(row)).map(|row| sbp[row]).collect();
        inside.iter().sum::<f64>() / inside.len() as f64
    };
    let difference = mean(&|row| sex[row] == 1.0) - mean(&|row| sex[row] == 0.0);
    for (flags, truth) in
        [("--by sex", difference), ("--where age>45", mean(&|row| age[row] > 45.0))]
    {
        let headline =
            &run(&folder, &format!("estimate d.csv --mean sbp --json {flags}")).json()["headline"];
        let [estimate, se] = ["estimate", "se"].map(|key| headline[key].as_f64().unwrap());
        assert!(
            headline["route"] == "imputation" && (estimate - truth).abs() < 3.0 * se,
            "{headline} for {truth}"
        );
    }
    let estimate = run(&folder, "estimate d.csv --mean sbp --json").json()["headline"]["estimate"]
        .as_f64()
        .unwrap();
    let points = &run(&folder, "sensitivity d.csv --mean sbp --delta 0,10 --json").json()["curves"]
        [0]["points"];
    let [at_zero, shifted] = [0, 1].map(|place| points[place]["estimate"].as_f64().unwrap());
    // Half of the patterns, which are offered to 60% of rows, miss the outcome.
    assert!((at_zero - estimate).abs() < 1e-9 && (shifted - at_zero - 3.0).abs() < 0.3, "{points}");

    let weights = run(&folder, "export weights d.csv --mean sbp").out;
    let (mut sum, mut total) = (0.0, 0.0);
    let data = std::fs::read_to_string(folder.path().join("d.csv")).unwrap();
    for (row, weights) in data.lines().zip(weights.lines()).skip(1) {
        let [value, weight] = [row.split(',').next(), weights.rsplit(',').next()]
            .map(|it| it.unwrap().parse::<f64>().unwrap_or(0.0));
        (sum, total) = (sum + weight * value, total + weight);
    }
    assert!((sum / total - estimate).abs() < 1e-4, "{} for {estimate}", sum / total);
    run(&folder, "report d.csv --mean sbp -o r.md");
    assert!(
        std::fs::read_to_string(folder.path().join("r.md")).unwrap().contains("chained equations")
    );
}

#[test]
fn a_contradicted_edge_that_moves_the_answer_is_in_the_verdict_of_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let mut csv = String::from("x,y\n");
    for row in 0..2000 {
        let x = (row * 37 % 101) as f64 / 50.0;
        let y = x + (row * 53 % 89) as f64 / 89.0;
        let y =
            if (row * 71 % 97) as f64 / 97.0 < 0.35 * x { String::new() } else { y.to_string() };
        writeln!(csv, "{},{y}", if row % 23 == 0 { String::new() } else { x.to_string() }).unwrap();
    }
    std::fs::write(folder.path().join("d.csv"), csv).unwrap();
    std::fs::write(folder.path().join("g.dag"), "x -> y; R_x; R_y").unwrap();
    let verdict = &run(&folder, "estimate d.csv g.dag --mean y --json").json()["estimand"];
    let moved = &verdict["contradiction"];
    assert!(
        moved["edges"][0] == "x -> R_y"
            && (moved["estimate"].as_f64().unwrap() - 1.494).abs() < 0.03,
        "{verdict}"
    );
    for command in
        ["estimate", "sensitivity", "compare", "export weights -o w.csv", "report -o r.md"]
    {
        let run = run(&folder, &format!("{command} d.csv g.dag --mean y"));
        let report = std::fs::read_to_string(folder.path().join("r.md")).unwrap_or_default();
        let said = (run.out + &run.err + &report)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace('→', "->");
        assert!(said.contains("x -> R_y") && said.contains("moves"), "{command}: {said}");
    }
}

/// Few complete rows for many outcome models, as the odds-ratio route meets them.
#[test]
fn a_wild_dr_is_never_the_headline() {
    let population = nhefs();
    let design = population.design('c');
    let check = |seed: u64| {
        let [_, mut study] = population.studies(design.sample(300, seed), design.reading());
        study.options.route = Some(RouteChoice::OddsRatios);
        let analysis = study::estimates(&study, &Job::default()).unwrap();
        let plain = analysis.estimate(Method::Ipw, "age")?;
        Some((analysis.best().unwrap().spread.corrected / plain.spread.corrected).sqrt())
    };
    let ratios: Vec<f64> = (0..12).into_par_iter().filter_map(check).collect();
    assert!(ratios.len() > 3 && ratios.iter().all(|&ratio| ratio <= 6.0), "{ratios:?}");
}
