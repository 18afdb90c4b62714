//! Tests of absent edges: their size, their power, and the presets' shared causes.

use std::collections::BTreeMap;

use lacuna::notice::{Notice, StudyNotice};
use lacuna::question::Method;
use lacuna::study::Study;
use rayon::prelude::*;

use super::designs::{draw, kept, scenario_2};
use super::{analyse, assert_close, study};

/// Every kind of test: a fully and a partly observed variable, an indicator as a covariate, and
/// two indicators that each depend on the other's variable.
fn true_graph(seed: u64) -> Study {
    let data = draw("z,g,a,b,c", 1000, seed, |d| {
        let (z, g) = (d.normal(), d.binary(0.0));
        let a = 0.5 * z + d.normal();
        let b = 0.5 * a + g + d.normal();
        let c = 0.5 * b + d.normal();
        vec![z, g, d.seen(a, 1.0 + 0.5 * b), d.seen(b, 1.2 - 0.5 * a), d.seen(c, 1.0 + 0.7 * z)]
    });
    let mut study =
        study(data, "dag { z -> a -> b -> c; g -> b; b -> R_a; a -> R_b; z -> R_c }", "z");
    study.options.methods = vec![Method::CompleteCase];
    study
}

/// Each test's share of unadjusted rejections, and the share of samples with any after Holm.
fn rejections(samples: u64) -> (BTreeMap<String, f64>, f64) {
    let runs: Vec<_> =
        (0..samples).into_par_iter().map(|seed| analyse(&true_graph(seed)).edge_tests).collect();
    let mut shares = BTreeMap::new();
    for test in runs.iter().flatten() {
        *shares.entry(format!("{} -> {}", test.from, test.to)).or_default() +=
            f64::from(test.p < 0.05) / samples as f64;
    }
    (
        shares,
        runs.iter().filter(|tests| tests.iter().any(|test| test.rejects())).count() as f64
            / samples as f64,
    )
}

#[test]
fn a_true_graph_is_rejected_about_one_time_in_twenty() {
    let (shares, any) = rejections(200);
    assert_eq!(shares.len(), 12);
    assert_close(shares.values().sum::<f64>() / 12.0, 0.05, 0.02);
    assert!(shares.values().all(|&share| share < 0.11) && any < 0.1, "{shares:?} {any}");
}

/// With no other inputs, the score test is Pearson's for the two-by-two table.
#[test]
fn the_simplest_test_is_pearsons() {
    let mut row = 0;
    let data = draw("g,y", 100, 1, |d| {
        row += 1;
        vec![f64::from(row > 40), kept(d.normal(), !(31..=70).contains(&row))]
    });
    let tests = analyse(&study(data, "mcar: g,y", "y")).edge_tests;
    let statistic = 100.0 * (30.0 * 30.0 - 10.0 * 30.0_f64).powi(2) / (40.0 * 60.0 * 40.0 * 60.0);
    assert_close(tests[0].p, lacuna::fit::chi_squared_p(statistic, 1.0), 1e-12);
}

#[test]
fn a_removed_edge_is_contradicted() {
    for (edge, from, to) in [("x2 -> R_x3", "x2", "R_x3"), ("R_x2 -> R_x1", "R_x1", "R_x2")] {
        let mut study = scenario_2(4000, 1);
        study.graph.toggle(study.graph.parse_edge(edge).unwrap()).unwrap();
        let analysis = analyse(&study);
        assert!(
            analysis
                .edge_tests
                .iter()
                .any(|test| test.from == from && test.to == to && test.rejects()),
            "{:?}",
            analysis.edge_tests
        );
        assert_noticed!(analysis.warnings, Notice::Study(StudyNotice::EdgeRejected { .. }));
    }
}

#[test]
fn indicators_that_go_missing_together_need_no_latent_in_a_preset() {
    let data = draw("z,a,b,c", 3000, 1, |d| {
        let (z, has_form) = (d.normal(), d.happens(0.0));
        let [a, b, c] = [(); 3].map(|()| d.normal());
        let has_form = has_form || d.happens(2.0 * z - 2.0);
        vec![z, kept(a, has_form), kept(b, has_form), d.seen(c, 2.0 * z)]
    });
    let study = study(data, "mar: z,a,b,c", "a");
    assert!(study.graph.latents().is_empty());
    assert_eq!(analyse(&study).edge_tests, []);
}

mod validation {
    #[test]
    #[ignore = "2,000 samples"]
    fn size_of_the_edge_tests() {
        let (shares, any) = super::rejections(2000);
        println!("{shares:#.4?}\nany after Holm: {any:.4}");
        assert!(shares.values().all(|share| (0.03..=0.07).contains(share)));
    }
}
