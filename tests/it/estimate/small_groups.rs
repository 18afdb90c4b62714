//! Rare categories, small trials, and methods that disagree.

use lacuna::job::Job;
use lacuna::notice::{FitNotice, Notice, Reason, StudyNotice, StudyReason};
use lacuna::question::Method::{CompleteCase, Dr, Em, Regression};
use lacuna::study::Pinned;
use rayon::prelude::*;

use super::designs::{draw, kept};
use super::{analyse, assert_close, found, narrowed, reason, study, trial, with_basis};

/// 3% of rows are in the group, whose effect is 1.
fn rare_group(seed: u64) -> lacuna::study::Study {
    let data = draw("g,x,y", 400, seed, |d| {
        let (g, x) = (d.binary(-3.5), d.normal());
        let y = g + x + d.normal();
        vec![g, x, d.seen(y, 0.3 - x)]
    });
    study(data, "mar: g,x,y", "y ~ g + x")
}

#[test]
fn a_rare_group_gets_no_wild_estimate_and_an_honest_interval() {
    let one = |seed: u64| analyse(&rare_group(seed)).estimate(Dr, "g").cloned();
    let estimates: Vec<_> = (0..200).into_par_iter().filter_map(one).collect();
    let covered = estimates.iter().filter(|found| found.low <= 1.0 && 1.0 <= found.high).count();
    assert!(
        estimates.len() >= 185 && covered as f64 >= 0.9 * estimates.len() as f64,
        "{covered} of {}",
        estimates.len()
    );
    assert!(estimates.iter().all(|found| (found.estimate - 1.0).abs() < 3.5));
}

/// With too few rows for products, `regression` is the textbook sequential regression. From
/// tests/reference/estimate.R.
#[test]
fn a_small_trial_regresses_the_outcome_itself() {
    let small = narrowed(
        with_basis(study(trial(), "dropout: arm,sex,age,y,v1,v2,v3", "v3 ~ sex + y"), "linear"),
        "w<3",
    );
    let analysis = analyse(&small);
    assert_unnoticed!(analysis.warnings, Notice::Fit(FitNotice::NoProducts));
    assert_close(found(&analysis, Regression, "sex=m").estimate, 0.21168332652, 1e-9);
    assert_close(found(&analysis, Dr, "sex=m").estimate, 0.37762865518, 1e-8);
}

/// R's t.test gives 2 ± 2.484138 for 1, 2 and 3 (tests/reference/estimate.R).
#[test]
fn a_tiny_group_gets_students_interval_and_a_lone_row_none() {
    let mut row = 0.0;
    let data = draw("g,lone,y", 60, 1, |d| {
        row += 1.0;
        vec![
            f64::from(row <= 3.0),
            f64::from(row == 9.0),
            if row <= 3.0 { row } else { d.normal() },
        ]
    });
    let by = analyse(&study(data.clone(), "mar: g,y", "y by g"));
    assert_close(found(&by, CompleteCase, "1").high, 4.484138, 1e-5);
    let lone = study(data, "mar: lone,y", "y ~ lone");
    let pinned = [Pinned { name: "mar".into(), graph: lone.graph.clone() }];
    let compared = lacuna::study::compare(&lone, &pinned, &Job::default()).unwrap();
    let mut answers = compared.models[0].answers.estimates.iter();
    assert!(answers.all(|estimate| estimate.method == Em || estimate.term == "(Intercept)"));
    let regression = analyse(&lone);
    assert!(regression.estimates.iter().all(|estimate| estimate.term == "(Intercept)"));
    assert_noticed!(regression.warnings, Notice::Study(StudyNotice::SmallGroup { group: Some(group), people: 1.0, .. })
        if group == "lone=1");
}

/// Newcombe's own example: 5 of 56 against 0 of 29 gives −0.0381 to 0.1926.
#[test]
fn a_group_with_no_events_still_widens_a_difference() {
    let mut row = 0;
    let data = draw("g,y", 85, 1, |_| {
        row += 1;
        vec![f64::from(row <= 56), kept(f64::from(row <= 5), true)]
    });
    let analysis = analyse(&study(data, "mar: g,y", "y by g"));
    assert_close(found(&analysis, Dr, "1 - 0").low, -0.0381, 1e-4);
    assert_close(found(&analysis, Dr, "1 - 0").high, 0.1926, 1e-4);
}

#[test]
fn a_wrong_model_shows_as_disagreement() {
    let data = draw("x,y", 2500, 1, |d| {
        let x = d.uniform(-2.0, 2.0);
        let y = x * x + 0.3 * d.normal();
        vec![x, d.seen(y, 2.0 - 0.8 * x * x)]
    });
    let mut bent = study(data, "mar: x,y", "y");
    bent.options.outcome_basis = lacuna::fit::Basis::Linear;
    assert_noticed!(
        analyse(&bent).warnings,
        Notice::Study(StudyNotice::MethodsDisagree { method: Regression, .. })
    );
}

#[test]
fn a_curve_in_a_partly_missing_number_withholds_the_likelihood_and_is_followed_by_imputation() {
    let data = draw("base,v1,v2", 4000, 1, |d| {
        let (base, v1, stays) = (d.normal(), d.uniform(-2.0, 2.0), d.happens(2.5));
        let v2 = v1 * v1 + 0.3 * d.normal();
        vec![base, kept(v1, stays), kept(v2, stays && d.happens(2.0 - 0.8 * v1 * v1))]
    });
    let mut bent = study(data, "dropout: base,v1,v2", "v2");
    bent.options.methods = vec![Em];
    let analysis = analyse(&bent);
    assert_is!(reason(&analysis, Em), Reason::Study(StudyReason::NeedsCurve(term))
        if term.to_string() == "a curve in v1 in the model of v2");
    assert!(analysis.likelihood.methods.em.is_none());
    let pinned = [Pinned { name: "dropout".into(), graph: bent.graph.clone() }];
    let compared = lacuna::study::compare(&bent, &pinned, &Job::default()).unwrap();
    assert!(compared.models[0].answers.best.is_none());
    bent.options.methods = vec![lacuna::question::Method::Mi];
    let imputed = found(&analyse(&bent), bent.options.methods[0], "mean").clone();
    assert!((imputed.estimate - 4.0 / 3.0).abs() < 3.0 * imputed.se, "{imputed:?}");
}

#[test]
fn an_event_that_is_not_obvious_is_named() {
    let [sex, cured] = [("mar: age,sex", "sex ~ age"), ("mar: age,cured", "cured ~ age")]
        .map(|(graph, question)| analyse(&study(trial(), graph, question)).warnings);
    assert_noticed!(sex, Notice::Study(StudyNotice::Event(level)) if level == "sex=m");
    assert_unnoticed!(cured, Notice::Study(StudyNotice::Event(_)));
}
