use lacuna::fit::Basis;
use lacuna::job::{Cancelled, Job};
use lacuna::question::Method::{CompleteCase, Dr, Ipw, Regression};
use lacuna::study::Study;
use lacuna::study::simulation::{Estimator, Performance, Repeated, Repetition, repeat};

use super::{assert_near, model};

const MAR: &str = "x -> y [beta=1]  x -> R_y [beta=-0.7]  R_y [missing=0.4]";
const REPETITION: Repetition =
    Repetition { samples: 400, rows: 500, seed: 1, single_imputation: true };

fn assuming(graph: &str) -> Study {
    let mut study = Study { graph: graph.parse().unwrap(), ..Study::default() };
    (study.options.response_basis, study.options.outcome_basis) = (Basis::Linear, Basis::Linear);
    study
}

fn run(truth: &str, study: &Study) -> Repeated {
    repeat(study, &model(truth), REPETITION, &Job::default()).unwrap()
}

fn of(repeated: &Repeated, method: lacuna::question::Method) -> &Performance {
    repeated.of(Estimator::Method(method), repeated.truth[0].term_id).unwrap()
}

/// Three standard errors of a 95% coverage over 400 samples are 3.3 points.
#[track_caller]
fn assert_sound(found: &Performance) {
    assert_near(found.bias, 0.0, 4.0 * found.bias_error);
    assert_near(found.coverage, 0.95, 0.033);
    assert_near(found.mean_se / found.spread, 1.0, 0.12);
}

#[test]
fn the_right_graph_covers_and_a_single_imputation_does_not() {
    let repeated = run(MAR, &assuming(MAR));
    [Regression, Ipw, Dr].into_iter().for_each(|method| assert_sound(of(&repeated, method)));
    let full = repeated.of(Estimator::FullData, repeated.truth[0].term_id).unwrap();
    assert_sound(full);
    assert_near(full.mean_se, (2.0_f64 / 500.0).sqrt(), 0.001);
    assert!(of(&repeated, CompleteCase).bias < -0.2 && !of(&repeated, CompleteCase).justified);
    let single = repeated.of(Estimator::SingleImputation, repeated.truth[0].term_id).unwrap();
    assert_near(single.bias, of(&repeated, Regression).bias, 1e-9);
    assert!(single.coverage < 0.9 && single.mean_se < full.mean_se, "{single:?}");
}

#[test]
fn a_curve_breaks_the_linear_outcome_model_but_not_the_doubly_robust_one() {
    let repeated = run(&format!("{MAR}  x -> y [squared=0.5]"), &assuming(MAR));
    let (regression, dr) = (of(&repeated, Regression), of(&repeated, Dr));
    assert!(regression.bias.abs() > 15.0 * regression.bias_error, "{}", regression.bias);
    assert!(dr.bias.abs() < regression.bias.abs() / 5.0, "{} {}", dr.bias, regression.bias);
}

#[test]
fn self_censoring_misleads_if_ignored_and_is_withheld_if_drawn() {
    let censored = "x -> y  y -> R_y";
    let ignored = run(censored, &assuming(MAR));
    assert!(of(&ignored, Dr).justified && of(&ignored, Dr).coverage < 0.5);
    let drawn = run("y -> R_y", &assuming("y -> R_y"));
    assert_eq!(of(&drawn, Dr).withheld, 1.0);
    assert!(of(&drawn, Dr).reason.is_some() && of(&drawn, Dr).bias.is_nan());
}

#[test]
fn a_graph_that_does_not_fit_the_samples_is_an_error_and_cancelling_stops() {
    let job = Job::default();
    let error = repeat(&assuming("x -> y"), &model(MAR), REPETITION, &job).unwrap_err();
    insta::assert_snapshot!(format!("{error:#}"));
    job.cancel();
    assert!(repeat(&assuming(MAR), &model(MAR), REPETITION, &job).unwrap_err().is::<Cancelled>());
}
