//! `ipw` and `aipw` by the chance of each pattern.

use lacuna::fit::expit;
use lacuna::job::Job;
use lacuna::question::Method::{self, Aipw, Dr, Em, Ipw};
use lacuna::report;
use lacuna::study::{self, Analysis, Study};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::laws::{Law, any_order, crossed_gaps};
use super::{error, estimates, of_law, with};
use crate::it::estimate::influence::check_sandwich;
use crate::it::estimate::{analyse, assert_close, found, read, study};

fn slovenia(methods: &str) -> Study {
    let (data, graph) =
        (read("sample-data/slovenia.csv"), "mar: secession,attendance,independence");
    with(study(data, graph, "attendance=yes & independence=yes"), &[("methods", methods)])
}

#[test]
fn the_slovenian_poll_gives_the_maximum_likelihood_share() {
    let study = slovenia("ipw,aipw,dr,em");
    let analysis = analyse(&study);
    let em = found(&analysis, Em, "mean");
    for method in [Ipw, Aipw] {
        let own = found(&analysis, method, "mean");
        assert_close(own.estimate, 0.882628, 5e-7);
        assert_close(own.estimate, em.estimate, 1e-7);
        assert_close(own.se / em.se, 1.0, 0.01);
        assert!(analysis.weighs_patterns(method));
    }
    assert_eq!(analysis.best().unwrap().method, Dr);
    assert!(report::estimate::text(&study, &analysis).contains("IPW and AIPW impute nothing"));
    assert_eq!(estimates(&slovenia("ipw")).headline_route(), Some("pattern-weights"));
}

#[test]
fn exported_weights_are_on_complete_rows_and_stand_for_everybody() {
    let weights = study::row_weights(&slovenia("ipw"), Ipw, &Job::default()).unwrap();
    assert_eq!(weights.iter().filter(|&&weight| weight != 0.0).count(), 1454);
    assert_close(weights.iter().sum(), 2074.0, 1e-6);
}

fn check_exact([full, seen]: &Law, people: f64, graph: &str, question: &str, basis: &str) {
    let of = |rows, methods| {
        let study = of_law("a,b,c", rows, people, graph, question);
        estimates(&with(study, &[("methods", methods), ("basis", basis)]))
    };
    let (truth, analysis) = (of(full, "complete-case"), of(seen, "complete-case,ipw,aipw"));
    assert!(error(&analysis, Method::CompleteCase, &truth) > 1e-4, "{question}");
    for method in [Ipw, Aipw] {
        assert!(analysis.weighs_patterns(method), "{question}");
        assert!(error(&analysis, method, &truth) < 1e-8, "{method}, {question}");
    }
}

#[test]
fn random_tables_are_recovered_exactly() {
    for seed in 0..6 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [shares, chances] =
            [8, 27].map(|n| Vec::from_iter((0..n).map(|_| random.random::<f64>())));
        let cell = |row: &[f64], base: usize| {
            row.iter().fold(0, |cell, &it| base * cell + if it.is_nan() { 2 } else { it as usize })
        };
        let law = any_order(
            &[0.0, 1.0],
            |row| 0.05 + 0.1 * shares[cell(row, 2)],
            |_, shown| 0.01 + 0.11 * chances[cell(shown, 3)],
        );
        let question = ["c", "c by a", "c ~ a + b"][seed as usize % 3];
        check_exact(&law, if seed < 3 { 1e6 } else { 1.0 }, "mar: a,b,c", question, "auto");
    }
}

fn logistic_law(slopes: [f64; 3]) -> Law {
    any_order(
        &[-1.0, 0.5, 2.0],
        |row| (0.3 * row[0] * row[1] + 0.25 * row[1] * row[2] - 0.2 * row[0] * row[2]).exp() / 40.0,
        |pattern, shown| {
            let parts = shown.iter().zip(slopes).filter(|(it, _)| !it.is_nan());
            expit(-3.2 + 0.05 * pattern as f64 + parts.map(|(it, by)| it * by).sum::<f64>())
        },
    )
}

#[test]
fn logistic_chances_are_recovered_exactly() {
    for question in ["c", "c by a", "c ~ a * b"] {
        check_exact(&logistic_law([0.4, -0.3, 0.3]), 1e6, "mar: a,b,c", question, "linear");
    }
}

/// No arrow leaves c, and those that leave a and b each reach one indicator.
#[test]
fn a_pattern_depends_only_on_what_the_arrows_allow() {
    let law = logistic_law([0.4, -0.3, 0.0]);
    let study = of_law("a,b,c", &law[1], 1e6, "dag { a -> b -> c; a -> R_c; b -> R_a; R_b }", "c");
    let settings = [("reading", "recorded"), ("methods", "ipw"), ("basis", "linear")];
    let analysis = estimates(&with(study, &settings));
    let truth = estimates(&of_law("a,b,c", &law[0], 1e6, "mar: a,b,c", "c"));
    assert!(error(&analysis, Ipw, &truth) < 1e-8);
    let patterns = analysis.diagnostics.unwrap().pattern_weighting.unwrap().patterns;
    let inputs = Vec::from_iter(patterns.iter().map(|it| it.inputs.concat()));
    assert_eq!(inputs, ["b", "a", "ba", "", "b", "a", ""]);
}

#[test]
fn standard_errors_count_the_fitted_chances() {
    let rows =
        any_order(&[-1.0, 0.5, 2.0], |_| 1.0, |pattern, _| if pattern < 3 { 0.1 } else { 0.0 });
    let rows =
        Vec::from_iter(rows[1].iter().enumerate().filter(|(at, _)| at % 7 != 1).map(|it| it.1));
    let mut rows = rows.into_iter();
    let data =
        crate::it::estimate::designs::draw("a,b,c", 40, 1, |_| rows.next().unwrap()[..3].into());
    let settings = [("methods", "ipw,aipw"), ("basis", "linear")];
    check_sandwich(&with(study(data, "mar: a,b,c", "a ~ b"), &settings), |study| {
        let prepared = study.prepare().unwrap();
        let (job, terms) = (Job::default(), &prepared.require_score().unwrap().terms);
        let found = prepared.carry_out(&job).unwrap().1.find(&[Ipw, Aipw], terms, false).unwrap();
        assert!(found.diagnostics.pattern_weighting.is_some());
        found
            .estimates
            .into_iter()
            .flat_map(Result::unwrap)
            .map(|it| (it.estimate, it.se))
            .collect()
    });
}

#[test]
fn thin_patterns_and_a_forced_route_leave_ipw_in_the_copies() {
    let of = |rows, route| {
        estimates(&with(crossed_gaps(rows, 1, "y"), &[("methods", "ipw,dr"), ("route", route)]))
    };
    let [thin, plenty, forced] = [of(80, ""), of(1000, ""), of(1000, "imputation")];
    assert_eq!([&thin, &plenty, &forced].map(|it| it.weighs_patterns(Ipw)), [false, true, false]);
    assert!(thin.withheld.is_empty());
    let headline = |analysis: &Analysis| found(analysis, Dr, "mean").estimate;
    assert_eq!(headline(&plenty), headline(&forced));
}

/// Each indicator is logistic by itself, so the patterns' chances are not, and add up to one in a corner.
#[test]
fn weights_from_a_model_that_does_not_fit_are_not_used() {
    let data = crate::it::estimate::designs::draw("z,x,y", 3000, 1, |d| {
        let z = 1.5 * d.normal();
        let (x, y) = (z + d.normal(), z + d.normal());
        vec![z, d.seen(x, 1.5 + z), d.seen(y, 1.5 + z)]
    });
    let settings = [("methods", "ipw"), ("basis", "linear"), ("extrapolate", "on")];
    let analysis = estimates(&with(study(data, "mar: z,x,y", "y"), &settings));
    assert!(!analysis.weighs_patterns(Ipw));
    assert_close(found(&analysis, Ipw, "mean").estimate, 0.0, 0.15);
}
