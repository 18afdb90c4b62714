//! Do 95% intervals hold the truth 95% of the time?
//!
//! Three of R's data sets cannot be shipped, and were checked outside the tests. On
//! `HSAUR3::BtheB`, the dropout estimates and errors match delicatessen to 1e-8, and `em` equals
//! sequential regression. On `carData::SLID`, the mean wage is withheld, naming age over 69. On
//! `mice::nhanes2`, every adjusted mean under `mar` is within a fifth of a standard error of the
//! complete-case one.

use lacuna::job::Job;
use lacuna::notice::{FitNotice, Notice};
use lacuna::question::Method;
use lacuna::study::{self, Study};
use rayon::prelude::*;

use super::designs::{
    curved, dropout, interacting, missing_covariate, opposite_arms, scenario_2, self_censoring,
    seven_partial, skewed_covariate, small_regression,
};
use super::{analyse, with_basis};

struct Scenario {
    name: &'static str,
    rows: usize,
    truth: f64,
    draw: fn(usize, u64) -> Study,
}

const CURVED_MEAN: f64 = 1.0 + 2.0 / 3.0;

#[rustfmt::skip]
const SCENARIOS: [Scenario; 11] = [
    Scenario { name: "scenario 2, continuous", rows: 1000, truth: 1.0, draw: scenario_2 },
    Scenario { name: "7 partially observed variables", rows: 2000, truth: 0.0, draw: seven_partial },
    Scenario { name: "MAR, both models curved", rows: 2000, truth: CURVED_MEAN, draw: |n, seed| curved(n, seed, true, true) },
    Scenario { name: "MAR, an interaction in both models", rows: 2000, truth: 1.0, draw: interacting },
    Scenario { name: "arms that leave for opposite reasons", rows: 400, truth: 0.5, draw: opposite_arms },
    Scenario { name: "MAR, linear, response model wrong", rows: 1000, truth: 1.0, draw: |n, seed| with_basis(curved(n, seed, true, false), "linear") },
    Scenario { name: "MAR, linear, outcome model wrong", rows: 1000, truth: CURVED_MEAN, draw: |n, seed| with_basis(curved(n, seed, false, true), "linear") },
    Scenario { name: "slope, missing covariate, response model wrong", rows: 1000, truth: 1.0, draw: missing_covariate },
    Scenario { name: "dropout, hazards wrong", rows: 1000, truth: 0.0, draw: |n, seed| dropout(n, seed, true, false) },
    Scenario { name: "dropout, outcome models wrong", rows: 1000, truth: 0.0, draw: |n, seed| dropout(n, seed, false, true) },
    Scenario { name: "self-censoring, true gamma", rows: 1000, truth: 2.0, draw: self_censoring },
];

/// Regressions in which a few rows carry much of the fit, so that the plain sandwich is too small.
#[rustfmt::skip]
const HIGH_LEVERAGE: [Scenario; 2] = [
    Scenario { name: "slope, lognormal missing covariate", rows: 1000, truth: 1.0, draw: skewed_covariate },
    Scenario { name: "slope, missing outcome, small study", rows: 100, truth: 1.0, draw: small_regression },
];

#[derive(Debug)]
struct Tally {
    coverage: f64,
    bias: f64,
    spread: f64,
    withheld: f64,
    poor_fit: f64,
    complete_case_bias: f64,
}

/// The headline interval, whether the fit was called poor, and the complete-case estimate.
fn one_sample(mut study: Study) -> (Option<[f64; 3]>, bool, f64) {
    study.options.methods = vec![Method::CompleteCase, Method::Ipw, Method::Dr];
    let analysis = analyse(&study);
    let term = &analysis.terms[analysis.headline].label;
    let interval = if analysis.identification.estimand.as_ref().unwrap().verdict.is_identified() {
        analysis.best().map(|found| [found.estimate, found.low, found.high])
    } else {
        study.options.sensitivity.gamma = Some(vec![0.6]);
        let curves = study::sensitivity(&study, &Job::default()).unwrap().curves;
        curves
            .first()
            .map(|curve| curve.points[0])
            .map(|point| [point.estimate, point.low, point.high])
    };
    let complete_case = analysis.estimate(Method::CompleteCase, term).unwrap().estimate;
    let is_poor_fit = |it: &Notice| matches!(it, Notice::Fit(FitNotice::PoorFit { .. }));
    (interval, analysis.warnings.iter().any(is_poor_fit), complete_case)
}

fn tally(scenario: &Scenario, samples: u64) -> Tally {
    let results: Vec<_> = (0..samples)
        .into_par_iter()
        .map(|seed| one_sample((scenario.draw)(scenario.rows, seed)))
        .collect();
    let given: Vec<[f64; 3]> = results.iter().filter_map(|result| result.0).collect();
    let average = |value: &dyn Fn(&[f64; 3]) -> f64| {
        given.iter().map(value).sum::<f64>() / given.len() as f64
    };
    let mean = average(&|found| found[0]);
    Tally {
        coverage: average(&|found| {
            f64::from(found[1] <= scenario.truth && scenario.truth <= found[2])
        }),
        bias: mean - scenario.truth,
        spread: average(&|found| (found[0] - mean).powi(2)).sqrt(),
        withheld: 1.0 - given.len() as f64 / samples as f64,
        poor_fit: results.iter().filter(|result| result.1).count() as f64 / samples as f64,
        complete_case_bias: results.iter().map(|result| result.2).sum::<f64>() / samples as f64
            - scenario.truth,
    }
}

/// With 120 samples, 88% is three and a half standard errors below 95%.
#[test]
fn doubly_robust_intervals_cover_where_complete_cases_are_biased() {
    for scenario in &SCENARIOS {
        let found = tally(scenario, 120);
        assert!(found.coverage >= 0.88 && found.withheld <= 0.02, "{}: {found:?}", scenario.name);
        assert!(found.bias.abs() < 0.5 * found.spread, "{}: {found:?}", scenario.name);
        assert!(found.complete_case_bias.abs() > found.spread, "{}: {found:?}", scenario.name);
    }
}

#[test]
fn intervals_cover_where_a_few_rows_carry_a_regression() {
    for scenario in &HIGH_LEVERAGE {
        let found = tally(scenario, 120);
        assert!(found.coverage >= 0.88 && found.withheld <= 0.02, "{}: {found:?}", scenario.name);
    }
}

#[test]
fn linear_models_fail_when_both_truths_are_curved() {
    let draw = |rows, seed| with_basis(curved(rows, seed, true, true), "linear");
    let found = tally(&Scenario { name: "", rows: 2000, truth: CURVED_MEAN, draw }, 40);
    assert!(found.coverage < 0.5, "{found:?}");
}

mod validation {
    use super::*;

    #[test]
    #[ignore = "2,000 samples of each scenario"]
    fn coverage_table() {
        println!(
            "| design | n | coverage | bias | spread | complete-case bias | withheld | `poor-fit` |"
        );
        let covers = |scenario: &Scenario| {
            let Tally { coverage, bias, spread, withheld, poor_fit, complete_case_bias } =
                tally(scenario, 2000);
            let [percent, withheld, poor_fit] =
                [coverage, withheld, poor_fit].map(|share| 100.0 * share);
            println!(
                "| {} | {} | {percent:.1}% | {bias:.3} | {spread:.3} | {complete_case_bias:.3} | {withheld:.1}% | {poor_fit:.1}% |",
                scenario.name, scenario.rows
            );
            (0.92..=0.98).contains(&coverage)
        };
        assert_eq!(SCENARIOS.iter().chain(&HIGH_LEVERAGE).filter(|it| !covers(it)).count(), 0);
    }
}
