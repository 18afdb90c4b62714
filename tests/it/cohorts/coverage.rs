//! Intervals that are neither too narrow nor too wide. `cargo bench --bench cohorts` is the long run.

use lacuna::job::Job;
use lacuna::question::{Estimate, Method};
use lacuna::study::{self, RouteChoice, Study};
use rayon::prelude::*;

use super::nhefs;
use crate::it::estimate::designs::{SCENARIO_2, draw, scenario_2};
use crate::it::estimate::study;

fn estimate(mut study: Study, term: Option<&str>) -> Option<Estimate> {
    study.options.methods = vec![Method::Ipw, Method::Dr];
    let analysis = study::estimates(&study, &Job::default()).unwrap();
    term.map_or(analysis.best(), |term| analysis.estimate(Method::Dr, term)).cloned()
}

/// The share of intervals that hold their truth, and the share withheld.
fn tally(found: &[(Option<Estimate>, f64)]) -> (f64, f64) {
    let held: Vec<bool> = found
        .iter()
        .filter_map(|(own, truth)| own.as_ref().map(|own| (own.low..=own.high).contains(truth)))
        .collect();
    let share = |part: usize, whole: usize| part as f64 / whole as f64;
    (share(held.iter().filter(|&&it| it).count(), held.len()), 1.0 - share(held.len(), found.len()))
}

/// With 600 samples, 92% and 97.7% are each three standard errors from 95%.
#[test]
fn the_default_covers_on_real_rows_with_gaps_in_every_column() {
    let population = nhefs();
    let truths = population
        .studies(population.columns.clone(), None)
        .map(|it| estimate(it, None).unwrap().estimate);
    let designs = ['b', 'd', 'e'].map(|letter| population.design(letter));
    let one = |seed: u64| {
        population
            .studies(designs[seed as usize % 3].sample(300, seed), None)
            .map(|it| estimate(it, None))
    };
    let found: Vec<_> = (0..600).into_par_iter().map(one).collect();
    for (question, truth) in truths.into_iter().enumerate() {
        let (coverage, withheld) =
            tally(&Vec::from_iter(found.iter().map(|both| (both[question].clone(), truth))));
        assert!(
            (0.92..=0.977).contains(&coverage) && withheld < 0.01,
            "question {question}: {coverage}, {withheld}"
        );
    }
}

fn binary_scenario_2(rows: usize, seed: u64) -> Study {
    let data = draw("x1,x2,x3", rows, seed, |d| {
        let x1 = d.binary(0.0);
        let x2 = d.binary(2.0 * x1 - 1.0);
        let x3 = d.binary(2.0 * x2 - 1.0);
        let seen_3 = d.seen(x3, 2.0 - 0.9 * x1 - 1.1 * x2);
        let seen_2 = d.seen(x2, 0.9 - 0.8 * x1 + f64::from(!seen_3.is_nan()));
        vec![d.seen(x1, 1.1 - 1.2 * x3 + f64::from(!seen_2.is_nan())), seen_2, seen_3]
    });
    study(data, SCENARIO_2, "x3")
}

/// Both predictors go missing by the outcome, so complete cases are biased.
fn interaction(rows: usize, seed: u64) -> Study {
    let data = draw("w,x,z,y", rows, seed, |d| {
        let w = d.normal();
        let (x, z) = (0.5 * w + d.normal(), d.binary(0.4 * w));
        let y = x + z + 0.8 * x * z + d.normal();
        vec![w, d.seen(x, 1.4 - 0.4 * y), d.seen(z, 2.0 - 0.3 * y + 0.4 * w), y]
    });
    study(data, "mar: w,x,z,y", "y ~ x * z")
}

fn logistic(rows: usize, seed: u64) -> Study {
    let data = draw("w,x,z,y", rows, seed, |d| {
        let w = d.normal();
        let (x, z) = (0.5 * w + d.normal(), 0.3 * w + d.normal());
        let y = d.binary(x - 0.5 * z - 0.5);
        vec![w, d.seen(x, 1.5 - 1.2 * y + 0.8 * y * w), d.seen(z, 2.0 - y), y]
    });
    study(data, "mar: w,x,z,y", "y ~ x + z")
}

type Design = (&'static str, fn(usize, u64) -> Study, &'static str, f64);

const ON_THE_ROUTE: [Design; 4] = [
    ("scenario 2, continuous", scenario_2, "mean", 1.0),
    ("scenario 2, binary", binary_scenario_2, "mean", 0.5),
    ("an interaction", interaction, "x:z", 0.8),
    ("a logistic slope", logistic, "x", 1.0),
];

fn on_the_route(
    &(_, draw, term, truth): &Design,
    rows: usize,
    samples: u64,
) -> Vec<(Option<Estimate>, f64)> {
    let one = |seed: u64| {
        let mut study = draw(rows, seed);
        study.options.route = Some(RouteChoice::Imputation);
        (estimate(study, Some(term)), truth)
    };
    (0..samples).into_par_iter().map(one).collect()
}

/// With 60 samples, 85% is three and a half standard errors below 95%.
#[test]
fn the_imputation_route_covers_under_a_drawn_graph_and_holds_the_questions_terms() {
    for design in &ON_THE_ROUTE {
        let (coverage, withheld) = tally(&on_the_route(design, 600, 60));
        assert!(coverage >= 0.85 && withheld < 0.05, "{}: {coverage}, {withheld}", design.0);
    }
}

#[test]
#[ignore = "1,000 samples of each design"]
fn validation_of_the_imputation_route() {
    let covers = |design: &&Design| {
        let found = on_the_route(design, 1500, 1000);
        let errors: Vec<f64> =
            found.iter().filter_map(|(own, truth)| Some(own.as_ref()?.estimate - truth)).collect();
        let bias = errors.iter().sum::<f64>() / errors.len() as f64;
        let spread = (errors.iter().map(|error| (error - bias).powi(2)).sum::<f64>()
            / errors.len() as f64)
            .sqrt();
        let (coverage, withheld) = tally(&found);
        println!(
            "| {} | {:.1}% | {bias:.3} | {spread:.3} | {:.1}% |",
            design.0,
            100.0 * coverage,
            100.0 * withheld
        );
        (0.93..=0.97).contains(&coverage)
    };
    assert_eq!(ON_THE_ROUTE.iter().filter(covers).count(), ON_THE_ROUTE.len());
}

/// The plain sandwich with normal quantiles covers 84% and 91% here.
#[test]
fn intervals_allow_for_skewed_and_small_samples() {
    let lognormal = |seed: u64| {
        let data = draw("x,y", 100, seed, |d| {
            let x = d.normal();
            let y = (0.5 * x + d.normal()).exp();
            vec![x, d.seen(y, 1.2 - 0.6 * x)]
        });
        (estimate(study(data, "mar: x,y", "y"), None), 0.625_f64.exp())
    };
    let small =
        |seed: u64| (estimate(crate::it::estimate::designs::small_regression(60, seed), None), 1.0);
    let (skewed, _) = tally(&(0..1000).into_par_iter().map(lognormal).collect::<Vec<_>>());
    let (few, _) = tally(&(0..1000).into_par_iter().map(small).collect::<Vec<_>>());
    println!("{skewed} {few}");
    assert!((0.89..0.98).contains(&skewed) && (0.93..0.98).contains(&few), "{skewed} {few}");
}
