use lacuna::job::Job;
use lacuna::question::Estimand;
use lacuna::simulate::{Truth, truth};

use super::{assert_near, expit, model};

fn of(graph: &str, question: &str, filter: Option<&str>) -> Vec<Truth> {
    let estimand = match question.contains('~') {
        true => Estimand::Regression(question.parse().unwrap()),
        false => Estimand::parse_mean(question, None, |_| false).unwrap(),
    };
    let filter = filter.map(|filter| filter.parse().unwrap());
    truth(&model(graph), &estimand, filter.as_ref(), &Job::default()).unwrap()
}

#[track_caller]
fn assert_exact(truth: &Truth, expected: f64) {
    assert_eq!(truth.error, None);
    assert_near(truth.value, expected, 1e-6);
}

#[test]
fn the_bronchitis_model_sums_by_hand() {
    let graph = include_str!("../../../sample-data/bronchitis-model.dag");
    let tar = expit(-0.4) * expit(1.3) + expit(0.4) * expit(-1.5);
    assert_exact(
        &of(graph, "bronchitis=yes", None)[0],
        tar * expit(0.2) + (1.0 - tar) * expit(-2.0),
    );
    assert_exact(&of(graph, "bronchitis=yes", Some("tar=high"))[0], expit(0.2));
    assert_exact(&of(graph, "bronchitis ~ tar", None)[1], 2.2);
}

#[test]
fn curved_and_confounded_models_have_exact_truths() {
    let curved = "x [mean=1, sd=2]  x -> y [beta=0.5, squared=0.25]";
    assert_exact(&of(curved, "y", None)[0], 0.5 + 0.25 * 5.0);
    assert_exact(&of(curved, "y ~ x", None)[1], 0.5 + 2.0 * 0.25);
    assert_exact(&of("x -> y [beta=1]  x <-> y [beta=0.6]", "y ~ x", None)[1], 1.0 + 0.6 / 1.6);
    assert_exact(&of("y [binary, intercept=-1]  x -> y [beta=0.8]", "y ~ x", None)[1], 0.8);
}

#[test]
fn a_threshold_is_left_to_a_large_sample_that_states_its_error() {
    let found = &of("x -> y [beta=0]", "y>1", None)[0];
    let error = found.error.unwrap();
    assert_near(error, (0.1587_f64 * 0.8413 / 1e6).sqrt(), 1e-5);
    assert_near(found.value, 0.158_655, 4.0 * error);
}
