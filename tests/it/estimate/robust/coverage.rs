//! Coverage and error over many samples.

use lacuna::job::Job;
use lacuna::question::Method::{self, Aipw, Dr, Ipw, Mr};
use lacuna::study::Study;
use rayon::prelude::*;

use super::laws::{crossed_gaps, kang_schafer};
use super::with;
use crate::it::estimate::designs::{
    curved, draw, dropout, interacting, missing_covariate, opposite_arms, small_regression,
};
use crate::it::estimate::study;

#[derive(Debug)]
struct Tally {
    coverage: f64,
    bias: f64,
    error: f64,
    withheld: usize,
}

/// Of the headline term, by each of `methods`.
fn tally(
    methods: &[Method],
    truth: f64,
    seeds: std::ops::Range<u64>,
    draw: fn(u64) -> Study,
) -> Vec<Tally> {
    let one = |seed| {
        let (prepared, job) = (draw(seed).prepare().unwrap(), Job::default());
        let score = prepared.require_score().unwrap();
        let term = std::slice::from_ref(&score.terms[score.headline]);
        let found = prepared.carry_out(&job).and_then(|(_, it)| it.find(methods, term, false));
        found.map_or_else(|_| Vec::new(), |found| found.estimates)
    };
    let all: Vec<_> = seeds.into_par_iter().map(one).collect();
    let of_method = |place: usize| {
        let given =
            Vec::from_iter(all.iter().filter_map(|it| Some(&it.get(place)?.as_ref().ok()?[0])));
        let count = given.len() as f64;
        Tally {
            coverage: given.iter().filter(|it| it.low <= truth && truth <= it.high).count() as f64
                / count,
            bias: given.iter().map(|it| it.estimate - truth).sum::<f64>() / count,
            error: (given.iter().map(|it| (it.estimate - truth).powi(2)).sum::<f64>() / count)
                .sqrt(),
            withheld: all.len() - given.len(),
        }
    };
    (0..methods.len()).map(of_method).collect()
}

/// Fifty clusters of twenty, with sampling weights. The mean of y is 1.
fn clustered(seed: u64) -> Study {
    let (mut row, mut effect) = (0, 0.0);
    let data = draw("school,w,x,y", 1000, seed, |d| {
        effect = if row % 20 == 0 { 0.5 * d.normal() } else { effect };
        row += 1;
        let x = d.uniform(-2.0, 2.0);
        let y = 1.0 + x + effect + d.normal();
        vec![f64::from((row - 1) / 20), d.uniform(1.0, 3.0), x, d.seen(y, 0.8 + 0.6 * x)]
    });
    with(study(data, "mar: x,y", "y"), &[("cluster", "school"), ("weights", "w")])
}

/// The log odds ratio for x is 0.7.
fn logistic(seed: u64) -> Study {
    let data = draw("x,z,y", 1000, seed, |d| {
        let x = d.uniform(-2.0, 2.0);
        let y = d.binary(0.7 * x - 0.5);
        let z = y + 0.3 * x + d.uniform(-1.5, 1.5);
        vec![x, z, d.seen(y, 0.5 + 0.6 * z)]
    });
    study(data, "mar: x,z,y", "y ~ x")
}

fn by_default(study: Study) -> Study {
    with(study, &[("basis", "auto")])
}

type Scenario = (&'static str, &'static [Method], f64, fn(u64) -> Study);

#[rustfmt::skip]
const SCENARIOS: [Scenario; 13] = [
    ("mean, both models curved", &[Mr], 1.0 + 2.0 / 3.0, |seed| curved(1000, seed, true, true)),
    ("mean, an interaction in both models", &[Mr], 1.0, |seed| interacting(1000, seed)),
    ("difference of two arms, 400 rows", &[Mr], 0.5, |seed| opposite_arms(400, seed)),
    ("slope, 100 rows", &[Mr], 1.0, |seed| by_default(small_regression(100, seed))),
    ("log odds ratio", &[Mr], 0.7, logistic),
    ("slope of a missing predictor", &[Mr], 1.0, |seed| by_default(missing_covariate(1000, seed))),
    ("mean, 50 weighted clusters", &[Mr], 1.0, clustered),
    ("dropout, both models curved", &[Mr], 0.0, |seed| by_default(dropout(1000, seed, true, true))),
    ("dropout, hazards wrong", &[Mr], 0.0, |seed| with(dropout(1000, seed, true, false), &[("response-models", "linear, base"), ("outcome-models", "linear, base")])),
    ("dropout, outcome models wrong", &[Mr], 0.0, |seed| with(dropout(1000, seed, false, true), &[("response-models", "linear, base"), ("outcome-models", "linear, base")])),
    ("mean, gaps in any order", &[Ipw, Aipw], 1.0, |seed| crossed_gaps(1000, seed, "y")),
    ("slope, gaps in any order", &[Ipw, Aipw], 0.8, |seed| crossed_gaps(1000, seed, "y ~ x")),
    ("mean, gaps in any order, 400 rows", &[Mr], 1.0, |seed| crossed_gaps(400, seed, "y")),
];

/// With 60 samples, 85% is three and a half standard errors below 95%.
#[test]
fn intervals_cover() {
    for (name, methods, truth, draw) in [SCENARIOS[2], SCENARIOS[8], SCENARIOS[11]] {
        for found in tally(methods, truth, 0..60, draw) {
            let is_sound = found.coverage >= 0.85 && found.bias.abs() < 0.5 * found.error;
            assert!(is_sound && found.withheld == 0, "{name}: {found:?}");
        }
    }
}

mod validation {
    use super::*;

    fn coverage_table(scenarios: &[Scenario], samples: u64) {
        println!("| design | method | coverage | bias | RMSE | withheld |");
        let mut failures = 0;
        for &(name, methods, truth, draw) in scenarios {
            for (method, found) in
                methods.iter().zip(tally(methods, truth, 2000..2000 + samples, draw))
            {
                let Tally { coverage, bias, error, withheld } = found;
                println!(
                    "| {name} | `{method}` | {:.1}% | {bias:.3} | {error:.3} | {withheld} |",
                    100.0 * coverage
                );
                failures += usize::from(!(0.93..=0.97).contains(&coverage));
            }
        }
        assert_eq!(failures, 0);
    }

    #[test]
    #[ignore = "1,000 samples of each scenario"]
    fn one_variable_with_gaps() {
        coverage_table(&SCENARIOS[..7], 1000);
    }

    #[test]
    #[ignore = "1,000 samples of each scenario"]
    fn monotone_dropout() {
        coverage_table(&SCENARIOS[7..10], 1000);
    }

    #[test]
    #[ignore = "3,000 samples of each scenario"]
    fn weighting_by_patterns() {
        coverage_table(&SCENARIOS[10..12], 3000);
    }

    #[test]
    #[ignore = "1,000 samples"]
    fn in_completed_copies() {
        coverage_table(&SCENARIOS[12..], 1000);
    }

    #[test]
    #[ignore = "1,000 samples"]
    fn kang_and_schafer() {
        let found = tally(&[Dr, Mr], 210.0, 10_000..11_000, |seed| kang_schafer(1000, seed));
        println!("dr: {:?}\nmr: {:?}", found[0], found[1]);
        assert!(found[1].error < 1.45 && found[1].error < found[0].error);
    }
}
