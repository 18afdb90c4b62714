//! Simulation studies. The long ones are ignored, and docs/validation.md sums up what they
//! print. They draw from scenario 2 of Nabi, Bhattacharya and Shpitser (2020).

use rayon::prelude::*;

use super::comparison::finds_scenario_2;
use super::laws::*;
use super::*;

struct Performance {
    withheld: f64,
    bias: f64,
    deviation: f64,
    mean_se: f64,
    coverage: f64,
}

fn simulate(kind: Kind, graph: &str, rows: usize, samples: u64) -> [Performance; 3] {
    let one = |seed: u64| {
        let mut study = study_of(&kind.sample(rows, 1000 + seed), graph, "x3", &ALL_THREE);
        study.options.seed = seed;
        study::estimates(&study, &Job::default()).unwrap().estimates
    };
    let estimates: Vec<Estimate> = (0..samples).into_par_iter().flat_map(one).collect();
    ALL_THREE.map(|method| {
        let own: Vec<&Estimate> =
            estimates.iter().filter(|estimate| estimate.method == method).collect();
        let mean = |value: &dyn Fn(&Estimate) -> f64| {
            own.iter().map(|estimate| value(estimate)).sum::<f64>() / own.len() as f64
        };
        let (truth, centre) = (kind.true_mean(), mean(&|estimate| estimate.estimate));
        Performance {
            withheld: 1.0 - own.len() as f64 / samples as f64,
            bias: centre - truth,
            deviation: mean(&|estimate| (estimate.estimate - centre).powi(2)).sqrt(),
            mean_se: mean(&|estimate| estimate.se),
            coverage: mean(&|estimate| f64::from(estimate.low <= truth && truth <= estimate.high)),
        }
    })
}

fn check_coverage(kind: Kind, rows: usize) {
    for (name, graph) in [("true", SCENARIO_2), ("mar", "mar")] {
        let performances = simulate(kind, graph, rows, 1000);
        for (method, Performance { withheld, bias, deviation, mean_se, coverage }) in
            ALL_THREE.iter().zip(&performances)
        {
            let (withheld, coverage) = (100.0 * withheld, 100.0 * coverage);
            println!(
                "| {kind:?} | {rows} | {name} | {method} | {withheld:.1}% | {bias:.4} | {deviation:.4} | {mean_se:.4} | {coverage:.1}% |"
            );
        }
        let is_biased = |own: &Performance| own.bias.abs() > 10.0 * own.deviation / 1000_f64.sqrt();
        let covers = |own: &Performance| (0.92..=0.98).contains(&own.coverage);
        assert!(performances.iter().all(if name == "mar" { is_biased } else { covers }));
    }
}

#[test]
#[ignore = "takes minutes"]
fn coverage_binary() {
    check_coverage(Kind::Binary, 2000);
}

/// At a true 95%, fewer than 33 of 40 happens once in 1,400 runs.
#[test]
fn intervals_cover_in_a_short_run() {
    for own in simulate(Kind::Binary, SCENARIO_2, 2000, 40) {
        assert!(
            own.coverage >= 0.825 && own.withheld <= 0.05 && own.bias.abs() < 0.6 * own.deviation
        );
    }
}

fn check_search(kind: Kind, runs: u64) {
    let found = (0..runs)
        .into_par_iter()
        .filter(|seed| finds_scenario_2(kind, 20_000, 5000 + seed))
        .count();
    println!("| {kind:?} | 20,000 | {runs} | {found} |");
    assert!(found as f64 >= 0.9 * runs as f64);
}

#[test]
#[ignore = "takes minutes"]
fn search_binary() {
    check_search(Kind::Binary, 100);
}

#[test]
#[ignore = "takes minutes"]
fn search_continuous() {
    check_search(Kind::Continuous, 10);
}
