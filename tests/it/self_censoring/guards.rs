//! Where the witnesses must give no estimate, and what is given in its place.

use lacuna::graph::Reading;
use lacuna::job::Job;
use lacuna::notice::{AssumedReason, Reason, WitnessFault};
use lacuna::question::Method;
use lacuna::study::{self, Analysis};

use super::coverage::{INSTRUMENT, SHADOW, instrument, shadow};
use crate::it::estimate::designs::{draw, kept};
use crate::it::estimate::{analyse, assert_close, found, study};
use crate::it::facts::why_withheld;

#[track_caller]
fn assert_fault(analysis: &Analysis, expected: WitnessFault) {
    assert!(analysis.best().is_none());
    assert_is!(why_withheld(analysis, Method::Dr), Reason::Assumed(AssumedReason { fault, .. }) if *fault == expected);
}

#[test]
fn a_useless_shadow_leaves_a_number_unbounded_and_a_share_at_its_bounds() {
    let analysis = analyse(&shadow(1000, 1, false, 0.0, "y"));
    assert_fault(&analysis, WitnessFault::Weak);
    let interval = &analysis.witnessed.unwrap().intervals[0];
    assert!(interval.low.is_infinite() || interval.high.is_infinite());

    let study = shadow(1000, 1, true, 0.0, "y");
    let (analysis, bounds) =
        (analyse(&study), study::sensitivity(&study, &Job::default()).unwrap().bounds.unwrap());
    assert_fault(&analysis, WitnessFault::Weak);
    let interval = &analysis.witnessed.unwrap().intervals[0];
    assert_close(interval.low, bounds.low, 0.04);
    assert_close(interval.high, bounds.high, 0.04);
}

#[test]
fn witnesses_that_no_gamma_fits_are_refused() {
    // Among those who miss y, z is commoner than among either the ones or the zeros.
    let data = draw("x,z,y", 4000, 1, |d| {
        let y = d.binary(0.0);
        let z = d.binary(0.5 * y - 1.0);
        vec![d.normal(), z, d.seen(y, 2.0 - 3.0 * z)]
    });
    assert_fault(&analyse(&study(data, SHADOW, "y")), WitnessFault::Contradicted);
    // Each of two shadows fits some γ, but one of them moves the odds itself.
    let data = draw("a,b,y", 4000, 1, |d| {
        let y = d.normal();
        let (a, b) = (y + d.normal(), y + d.normal());
        vec![a, b, d.seen(y, 1.0 - 0.5 * y + 0.5 * b)]
    });
    assert_fault(&analyse(&study(data, "y -> {a b R_y}", "y")), WitnessFault::Contradicted);
}

#[test]
fn rows_that_miss_a_cause_and_always_the_variable_too_are_not_spoken_for() {
    let data = draw("x,z,y", 1000, 1, |d| {
        let (x, y, is_examined) = (d.normal(), d.normal(), d.happens(1.5));
        vec![kept(x, is_examined), y + d.normal(), kept(d.seen(y, 1.0 - y), is_examined)]
    });
    let mut study = study(data, "x -> {y R_y}; y -> {z R_y}; R_x", "y");
    study.graph.set_reading(Reading::Recorded).unwrap();
    assert_fault(&analyse(&study), WitnessFault::MissingTogether(vec!["x".to_owned()]));
}

#[test]
fn a_range_of_the_shadow_in_which_nobody_answers_is_unsupported() {
    let data = draw("x,z,y", 2000, 1, |d| {
        let y = d.normal();
        let z = y + d.normal();
        vec![d.normal(), z, kept(d.seen(y, 1.0), z < 1.5)]
    });
    let analysis = analyse(&study(data, SHADOW, "y"));
    assert!(
        analysis.witnessed.is_none() && why_withheld(&analysis, Method::Dr).unsupported().is_some()
    );
}

#[test]
fn an_instrument_that_moves_the_outcome_is_refuted_by_its_bounds() {
    let data = draw("x,z,y", 2000, 1, |d| {
        let z = d.binary(0.0);
        let y = d.binary(4.0 * z - 2.0);
        vec![d.normal(), z, d.seen(y, 2.0 + z)]
    });
    let bounds = analyse(&study(data, INSTRUMENT, "y")).instrument_bounds.unwrap();
    assert_is!(
        bounds,
        Err(Reason::Assumed(AssumedReason { fault: WitnessFault::BoundsCross, .. }))
    );
}

#[test]
fn a_handful_of_rows_is_refused_and_never_a_panic() {
    for (rows, is_binary) in itertools::iproduct!([12, 25, 40, 70], [false, true]) {
        for design in [shadow, instrument] {
            let analysis =
                study::analyse(&design(rows, 2, is_binary, 2.0, "y"), &Job::default()).unwrap();
            assert!(rows > 25 || analysis.best().is_none());
        }
    }
}

#[test]
fn the_estimate_lies_on_the_sensitivity_curve_at_its_gamma() {
    for mut study in [shadow(2000, 3, false, 0.8, "y"), instrument(2000, 3, true, 3.0, "y")] {
        let analysis = analyse(&study);
        let gamma = analysis.witnessed.as_ref().unwrap().gamma.estimate.unwrap();
        study.options.sensitivity.gamma = Some(vec![gamma]);
        let result = study::sensitivity(&study, &Job::default()).unwrap();
        let (marked, value) = result.mark_on(&result.curves[0]).unwrap();
        assert_close(marked, gamma, 1e-9);
        assert_close(value, found(&analysis, Method::Dr, "mean").estimate, 1e-9);
        assert_close(result.curves[0].points[0].estimate, value, 1e-8);
        assert!(result.contradiction.is_none());
    }
}

#[test]
fn the_units_and_origins_of_the_columns_change_nothing() {
    let with = |scale: f64, origin: f64| {
        let data = draw("x,z,y", 800, 5, |d| {
            let (x, y) = (d.normal(), d.normal());
            vec![
                x,
                origin + (y + d.normal()) / scale,
                d.seen(origin + scale * y, 0.8 - 0.5 * y + x),
            ]
        });
        let analysis = analyse(&study(data, SHADOW, "y"));
        let figures =
            |method| [found(&analysis, method, "mean")].map(|it| [it.estimate, it.low, it.high])[0];
        [Method::Ipw, Method::Dr]
            .map(figures)
            .concat()
            .into_iter()
            .map(move |it| (it - origin) / scale)
    };
    with(1.0, 0.0)
        .zip(with(1000.0, 5e4))
        .for_each(|(plain, moved)| assert_close(plain, moved, 1e-5));
}
