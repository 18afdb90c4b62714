//! The curves and interactions that models gain when the data insist on them.

use lacuna::job::Job;
use lacuna::notice::{AddedTerm, ModelNotice, Notice, Reason, Remark, StudyNotice, StudyReason};
use lacuna::question::Method::{self, Bayes, Dr, Em, Ipw, Mi, Regression};
use lacuna::study::{Analysis, Study};
use rayon::prelude::*;

use super::designs::{curved, draw, interacting, opposite_arms, skewed_covariate};
use super::{analyse, assert_close, found, study, with_basis};

fn added(analysis: &Analysis) -> Vec<AddedTerm> {
    let models = &analysis.diagnostics.as_ref().unwrap().models;
    models.iter().flat_map(|model| model.added.clone()).collect()
}

fn errors_from(truth: f64, study: &Study, methods: &[Method], term: &str) -> Vec<f64> {
    let mut study = study.clone();
    study.options.methods = methods.to_vec();
    let analysis = analyse(&study);
    let estimates = methods.iter().map(|&method| found(&analysis, method, term));
    estimates.map(|it| (it.estimate - truth).abs() / it.se).collect()
}

#[test]
fn an_interaction_in_both_true_models_biases_no_method() {
    let (study, methods) = (interacting(6000, 1), [Regression, Ipw, Dr, Em, Bayes, Mi]);
    assert_eq!(added(&analyse(&study)), vec![AddedTerm::Product("x".into(), "z".into()); 2]);
    let errors = errors_from(1.0, &study, &methods, "mean");
    assert!(errors.iter().all(|&error| error < 3.0), "{errors:?}");
    // Donors make up for part of what a straight model misses, so mi is no control.
    let errors = errors_from(1.0, &with_basis(study, "linear"), &methods[..5], "mean");
    assert!(errors.iter().all(|&error| error > 3.0), "{errors:?}");
}

#[test]
fn the_likelihood_follows_a_curve_in_a_fully_observed_number() {
    let (study, truth) = (curved(6000, 1, true, true), 1.0 + 2.0 / 3.0);
    let errors = errors_from(truth, &study, &[Em, Bayes, Mi], "mean");
    assert!(errors.iter().all(|&error| error < 3.0), "{errors:?}");
    assert!(errors_from(truth, &with_basis(study, "linear"), &[Em], "mean")[0] > 3.0);
}

/// The share of yes is 1/2 by symmetry in z.
#[test]
fn so_does_the_model_of_a_category() {
    let data = draw("x,z,y", 6000, 1, |d| {
        let (x, z) = (d.uniform(-2.0, 2.0), d.uniform(-2.0, 2.0));
        let y = d.binary(1.2 * x * z);
        vec![x, z, d.seen(y, 0.5 + 0.8 * x * z)]
    });
    let study = study(data, "mar: x,z,y", "y");
    let errors = errors_from(0.5, &study, &[Dr, Em, Mi], "mean");
    assert!(errors.iter().all(|&error| error < 3.0), "{errors:?}");
    assert!(errors_from(0.5, &with_basis(study, "linear"), &[Em], "mean")[0] > 3.0);
}

/// z is independent of x, so the slope is 1 whatever z does to y.
#[test]
fn a_slope_gets_the_products_of_its_predictor_with_a_curve() {
    let data = draw("x,z,y", 8000, 1, |d| {
        let (x, z) = (d.uniform(-2.0, 2.0), d.uniform(-2.0, 2.0));
        let y = x + z * z + 0.5 * d.normal();
        vec![x, z, d.seen(y, 1.0 - 0.3 * x * z * z)]
    });
    let errors = errors_from(1.0, &study(data, "mar: x,z,y", "y ~ x"), &[Regression, Dr], "x");
    assert!(errors.iter().all(|&error| error < 3.0), "{errors:?}");
}

/// The mean of x² is 4/3, in half of the rows.
#[test]
fn a_curve_may_differ_between_levels() {
    let data = draw("g,x,y", 8000, 1, |d| {
        let (g, x) = (d.binary(0.0), d.uniform(-2.0, 2.0));
        let y = g * x * x + d.normal();
        vec![g, x, d.seen(y, 1.5 - 0.7 * g * x * x)]
    });
    let study = study(data, "mar: g,x,y", "y");
    let errors = errors_from(2.0 / 3.0, &study, &[Ipw, Dr, Em, Mi], "mean");
    assert!(errors.iter().all(|&error| error < 3.0), "{errors:?}");
    assert!(errors_from(2.0 / 3.0, &with_basis(study, "spline"), &[Dr], "mean")[0] > 3.0);
}

/// Weighting alone is never off by 0.3 here, and the richest outcome model can be off by 10.
#[test]
fn a_skewed_missing_covariate_gives_no_wild_slope() {
    let error =
        |seed| (analyse(&skewed_covariate(1000, seed)).best().unwrap().estimate - 1.0).abs();
    let worst = (0..150).into_par_iter().map(error).reduce(|| 0.0, f64::max);
    assert!(worst < 0.5, "{worst}");
}

#[test]
fn a_dr_estimate_that_is_much_less_precise_than_ipw_says_so() {
    let has_warning = |study: Study| {
        let analysis = analyse(&study);
        let Some(dr) = analysis.estimate(Dr, "x") else { return false };
        let ratio = dr.implied_error() / found(&analysis, Ipw, "x").implied_error();
        let is_unsteady = |it: &Notice| matches!(it, Notice::Study(StudyNotice::Unsteady { .. }));
        assert_eq!(analysis.warnings.iter().any(is_unsteady), ratio > 1.5);
        ratio > 1.5
    };
    assert!((0..10).any(|seed| has_warning(skewed_covariate(1000, seed))));
    assert!(!(0..10).any(|seed| has_warning(super::designs::small_regression(300, seed))));
}

#[test]
fn imputations_that_would_bias_the_named_question_are_refused() {
    // No imputation model gains a product of three, and the response model needs none.
    let data = draw("a,b,c,y", 6000, 1, |d| {
        let [a, b, c] = [(); 3].map(|()| d.uniform(-2.0, 2.0));
        let y = 3.0 * (a - b) + a * b * c + 0.3 * d.normal();
        vec![a, b, c, d.seen(y, 0.5 * (a + b + c))]
    });
    let refusal =
        lacuna::study::impute(&study(data, "mar: a,b,c,y", "y"), &Job::default()).unwrap();
    assert_is!(refusal.unwrap_err(), Reason::Study(StudyReason::BiasedImputations { question })
        if question == "mean of y");
    assert!(errors_from(1.0, &skewed_covariate(15_000, 1), &[Mi], "x")[0] < 3.0);
    let mut small = skewed_covariate(200, 1);
    small.options.methods = vec![Em];
    assert_noticed!(analyse(&small).warnings, Notice::Model(ModelNotice::SkewedPredictor(_)));
}

#[test]
fn a_level_unseen_in_one_group_leaves_em_its_answer() {
    let mut row = 0;
    let data = draw("g,rare,y", 300, 1, |d| {
        row += 1;
        let y = d.normal();
        let y = match row {
            1 => f64::NAN,
            2..=6 => y,
            _ => d.seen(y, 1.0),
        };
        vec![f64::from(row % 2 == 1 && row != 3 && row != 5), f64::from(row <= 6), y]
    });
    assert!(errors_from(0.0, &study(data, "mar: g,rare,y", "y by g"), &[Em], "1 - 0")[0] < 3.0);
}

/// The log odds of being missing have the slope 0.7 in one arm and −0.7 in the other.
#[test]
fn an_interaction_is_for_the_same_step_as_its_curved_variable() {
    let study = opposite_arms(20_000, 1);
    let (lower, upper) = study.prepare().unwrap().frame.input("base").unwrap().quartiles();
    let ratios = analyse(&study).odds_ratios;
    for (term, slope) in [("base", 0.7), ("arm=1:base", -1.4)] {
        let ratio = ratios.iter().find(|ratio| ratio.term == term).unwrap();
        let error = (ratio.high.unwrap() / ratio.low.unwrap()).ln() / 3.92;
        assert_close(ratio.odds_ratio.unwrap().ln(), slope * (upper - lower), 3.0 * error);
    }
}

#[test]
fn weighting_is_right_when_arms_leave_for_opposite_reasons() {
    let covered = |basis: &str| {
        let covers = |&seed: &u64| {
            let study = with_basis(opposite_arms(400, seed), basis);
            errors_from(0.5, &study, &[Ipw], "1 - 0")[0] < 1.96
        };
        (0..200).into_par_iter().filter(covers).count()
    };
    assert!(covered("auto") >= 180 && covered("linear") < 100);
}

/// With a slope for each arm, the model is the two arms' own regressions side by side.
#[test]
fn odds_ratios_say_in_which_arm_they_hold() {
    let both = analyse(&opposite_arms(240, 1));
    let ratio = |analysis: &Analysis, term: &str| {
        analysis.odds_ratios.iter().find(|ratio| ratio.term == term).unwrap().clone()
    };
    let [first, second] = ["arm=0", "arm=1"].map(|arm| {
        let mut alone = study(opposite_arms(240, 1).data.unwrap(), "mar: base,y", "y");
        alone.population.filter = Some(arm.parse().unwrap());
        ratio(&analyse(&with_basis(alone, "linear")), "base")
    });
    let (main, interaction) = (ratio(&both, "base"), ratio(&both, "arm=1:base"));
    assert_eq!(main.note.unwrap().remarks, [Remark::HeldAt(vec!["arm=0".into()])]);
    assert_close(main.odds_ratio.unwrap(), first.odds_ratio.unwrap(), 1e-6);
    assert_close(main.low.unwrap(), first.low.unwrap(), 1e-5);
    let expected = second.odds_ratio.unwrap() / first.odds_ratio.unwrap();
    assert_close(interaction.odds_ratio.unwrap(), expected, 1e-6);
}

/// Each of the two models should gain a term in at most 1% of samples: 8 of 400 are expected.
#[test]
fn models_that_are_right_are_left_alone() {
    let gains = |&seed: &u64| !added(&analyse(&curved(1000, seed, false, false))).is_empty();
    assert!((0..400).into_par_iter().filter(gains).count() <= 18);
}

#[test]
fn a_search_sees_causes_that_cancel_between_the_arms() {
    let options = lacuna::study::SearchOptions::default();
    let edges_into_the_indicator = |study: &Study| {
        let found = lacuna::study::search(study, &options, &Job::default()).unwrap();
        let graph = &found.comparison.models[0].graph;
        graph.names(graph.drawn().parents(graph.find("R_y").unwrap()))
    };
    let study = opposite_arms(300, 1);
    assert_eq!(edges_into_the_indicator(&study), ["arm", "base"]);
    assert!(edges_into_the_indicator(&with_basis(study, "linear")).is_empty());
}
