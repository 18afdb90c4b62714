//! Shifts, tilts, tipping points and bounds.

use lacuna::data::{Column, MISSING_CODE, Table, Values};
use lacuna::job::Job;
use lacuna::notice::{FitReason, Reason};
use lacuna::question::Method::Dr;
use lacuna::study::{self, Gaps, Parameter, Sensitivity, Study, Zero};
use rayon::prelude::*;

use super::designs::{
    draw, dropout, kept, missing_covariate, opposite_arms, scenario_2, self_censoring,
    tilted_dropout,
};
use super::{analyse, assert_close, found, read, study, trial, with_basis};
use crate::it::facts::cause;

fn run(study: &Study) -> Sensitivity {
    study::sensitivity(study, &Job::default()).unwrap()
}

fn at(study: &Study, parameter: Parameter, value: f64) -> study::Point {
    let mut study = study.clone();
    let asked = &mut study.options.sensitivity;
    *(if parameter == Parameter::Delta { &mut asked.delta } else { &mut asked.gamma }) =
        Some(vec![value]);
    run(&study).curves[0].points[0]
}

fn airquality() -> Study {
    study(read("sample-data/airquality.csv"), "mar: Wind,Temp,Ozone", "Ozone")
}

/// Tiny values go through the shift and tilt code, where zero could be copied.
#[test]
fn no_departure_gives_the_ordinary_estimate() {
    for study in
        [airquality(), scenario_2(500, 1), dropout(400, 1, false, false), missing_covariate(400, 1)]
    {
        let analysis = analyse(&study);
        let ordinary = found(&analysis, Dr, &analysis.terms[analysis.headline].label);
        for (parameter, value) in [
            (Parameter::Delta, 0.0),
            (Parameter::Gamma, 0.0),
            (Parameter::Delta, 1e-11),
            (Parameter::Gamma, 1e-11),
        ] {
            let point = at(&study, parameter, value);
            assert_close(point.estimate, ordinary.estimate, 1e-7);
            assert_close(point.se, ordinary.se, 1e-7);
        }
    }
}

#[test]
fn a_shift_moves_a_mean_by_the_share_missing() {
    let study = airquality();
    let moved =
        at(&study, Parameter::Delta, 10.0).estimate - at(&study, Parameter::Delta, 0.0).estimate;
    assert_close(moved, 10.0 * 37.0 / 153.0, 1e-9);
}

#[test]
fn a_shift_in_one_arm_moves_that_arm_alone() {
    let data = draw("arm,y", 200, 1, |d| {
        vec![d.binary(0.0), {
            let y = d.normal();
            d.seen(y, 1.0)
        }]
    });
    let columns = data.table().columns().to_vec();
    let treated: Vec<usize> =
        (0..200).filter(|&row| columns[0].cell(row).as_deref() == Some("1")).collect();
    let share = treated.iter().filter(|&&row| columns[1].is_missing(row)).count() as f64
        / treated.len() as f64;
    let mut study = study(data, "mar: arm,y", "y by arm");
    let arms: Vec<_> =
        run(&study).curves.into_iter().map(|curve| curve.arm.unwrap_or_default()).collect();
    assert_eq!(arms, ["", "", "arm=0", "arm=0", "arm=1", "arm=1"]);
    study.options.sensitivity.arm = Some("1".into());
    assert_close(
        at(&study, Parameter::Delta, 2.0).estimate - at(&study, Parameter::Delta, 0.0).estimate,
        2.0 * share,
        1e-9,
    );
}

/// With no covariates, the missing rows' odds of yes are the observed odds times exp γ.
#[test]
fn a_tilt_of_a_share_has_a_closed_form() {
    let mut row = 0;
    let data = draw("y", 100, 1, |_| {
        row += 1;
        vec![kept(f64::from(row <= 20), row <= 70)]
    });
    let odds = 20.0 / 50.0 * 0.8_f64.exp();
    let point = at(&study(data, "dag { y -> R_y }", "y"), Parameter::Gamma, 0.8);
    assert_close(point.estimate, 0.2 + 0.3 * odds / (1.0 + odds), 1e-10);
}

#[test]
fn the_true_departure_of_a_covariate_recovers_the_slope() {
    let data = draw("x,y", 40_000, 1, |d| {
        let (is_seen, x) = (d.happens(0.5), d.normal());
        let y = x + d.normal();
        // The missing x are 1 higher than y predicts: the slope is cov(x, y) / var(x) = 1 / (1 + pq).
        vec![kept(x, is_seen), y]
    });
    let missing = 1.0 - lacuna::fit::expit(0.5);
    let point = at(&study(data, "mar: x,y", "y ~ x"), Parameter::Delta, 1.0);
    assert_close(point.estimate, 1.0 / (1.0 + missing * (1.0 - missing)), 3.5 * point.se);
}

#[test]
fn the_interval_touches_the_null_at_each_tipping_point() {
    let mut mean = airquality();
    mean.options.sensitivity.null = Some(35.0);
    let mut inside = airquality();
    inside.options.sensitivity.null = Some(40.0);
    let slope = study(trial(), "mar: y,v1", "v1 ~ y");
    let mut arm = with_basis(study(trial(), "dropout: sex,y,v1,v2,v3", "v3 by sex"), "linear");
    arm.options.sensitivity.arm = Some("m".into());
    let mut checked = 0;
    for study in [mean, inside, slope, arm] {
        let result = run(&study);
        assert!(!result.curves[0].tipping_points.is_empty());
        for tipping in result.curves.iter().flat_map(|curve| &curve.tipping_points) {
            let (point, null) =
                (at(&study, tipping.parameter, tipping.value), result.null.unwrap());
            assert_close((point.low - null).abs().min((point.high - null).abs()), 0.0, 1e-6);
            checked += 1;
        }
    }
    assert!(checked >= 8);
}

/// A median's interval moves in steps, and not always one way.
#[test]
fn no_point_of_a_curve_has_tipped_nearer_than_its_tipping_point() {
    let (mut study, mut overrides) = (airquality(), study::Overrides::default());
    overrides.set("quantile", "Ozone").unwrap();
    overrides.apply(&mut study).unwrap();
    let mut checked = 0;
    for null in [23.1, 24.3, 25.1, 38.1, 39.3, 40.5, 42.1] {
        study.options.sensitivity.null = Some(null);
        let result = run(&study);
        let base = result.base.unwrap();
        let holds = |low: f64, high: f64| (low..=high).contains(&null);
        for curve in &result.curves {
            let has_tipped =
                |it: &&study::Point| holds(it.low, it.high) != holds(base.low, base.high);
            for point in curve.points.iter().filter(has_tipped) {
                let mut shares = curve.tipping_points.iter().map(|it| it.value / point.value);
                assert!(shares.any(|it| 0.0 < it && it <= 1.0), "{null} {point:?}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 20, "{checked}");
}

/// The jackknife here really deletes each row. γ is one over y's deviation, where none is interpolated.
#[test]
fn a_tilt_of_few_rows_adds_the_variance_that_a_jackknife_finds() {
    // The interval's own correction may already be more than that.
    let ratios: Vec<f64> = (1..=6).map(width_against_the_jackknife).collect();
    assert!(
        ratios.iter().all(|&ratio| ratio > 0.99) && ratios.iter().any(|&ratio| ratio < 1.01),
        "{ratios:?}"
    );
}

fn width_against_the_jackknife(seed: u64) -> f64 {
    let mut study = with_basis(self_censoring(40, seed), "linear");
    study.options.extrapolate = true;
    let table = study.data.as_ref().unwrap().table();
    let gamma = study.prepare().unwrap().frame.input("y").unwrap().mean_and_deviation().1.recip();
    let jackknife = |gamma: f64| {
        let without = |row: usize| {
            let rows: Vec<usize> = (0..40).filter(|&other| other != row).collect();
            let data = Some(study::Data::from_table(table.take(&rows)));
            at(&Study { data, ..study.clone() }, Parameter::Gamma, gamma).estimate
        };
        let values: Vec<f64> = (0..40).map(without).collect();
        let mean = values.iter().sum::<f64>() / 40.0;
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() * 39.0 / 40.0
    };
    let [plain, tilted] = [0.0, gamma].map(|gamma| {
        let point = at(&study, Parameter::Gamma, gamma);
        (point.high - point.low) / (2.0 * lacuna::fit::student_95(point.df.unwrap()))
    });
    tilted / (plain.powi(2) + jackknife(gamma) - jackknife(0.0)).sqrt()
}

#[test]
#[ignore = "2,000 small trials, each with its jackknife"]
fn validation_of_a_tilt_in_small_trials() {
    for people in [100, 300] {
        let point = |seed| at(&tilted_dropout(people, seed), Parameter::Gamma, 0.6);
        let points: Vec<_> = (0..2000).into_par_iter().map(point).collect();
        let percent =
            |covers: fn(&&study::Point) -> bool| points.iter().filter(covers).count() as f64 / 20.0;
        let interval = percent(|point| point.low <= 0.0 && 0.0 <= point.high);
        let sandwich = percent(|point| point.estimate.abs() <= 1.96 * point.se);
        println!(
            "gamma, {people} people: {interval:.1}% covered; {sandwich:.1}% by the sandwich alone"
        );
        assert!(interval > sandwich);
    }
}

#[test]
fn a_drawn_self_censoring_edge_becomes_gamma() {
    let result = run(&self_censoring(500, 1));
    assert!(result.is_self_censoring);
    assert_eq!(result.reference, Zero::Without(vec!["y -> R_y".into()]));
    assert_eq!(result.benchmarks[0].term, "x");
    assert_eq!(result.bounds.unwrap_err(), FitReason::RangeNeeded("y".into()).into());
}

#[test]
fn slovenias_bounds_count_every_doubt_against_and_then_for() {
    let bounds = run(&study::sample("slovenia").unwrap()).bounds.unwrap();
    assert_close(bounds.low, 0.6938283510125361, 1e-12);
    assert_close(bounds.high, 0.90549662487946, 1e-12);
    // Far apart, each end needs only a one-sided margin.
    let se = (bounds.low * (1.0 - bounds.low) / 2074.0).sqrt();
    assert_close(bounds.low - bounds.interval_low, 1.645 * se, 5e-4);
}

#[test]
fn a_null_outside_the_bounds_is_reached_by_no_shift() {
    let mut study = study::sample("slovenia").unwrap();
    study.options.sensitivity.null = Some(0.5);
    let result = run(&study);
    assert!(result.curves.iter().all(|curve| curve.tipping_points.is_empty()));
    assert!(result.curves[0].points.iter().all(|point| point.estimate <= 0.9055));
}

/// Missingness is by arm alone, so an arm's missing values have its observed chance: 0.2 or 0.5.
#[test]
fn a_logistic_regression_is_not_shifted_past_a_possible_chance() {
    let mut row = 0;
    let data = draw("arm,y", 400, 1, |_| {
        row += 1;
        let (arm, place) = (row % 2, row / 2 % 20);
        let y = if place < 10 { f64::from(place < [5, 2][arm as usize]) } else { f64::NAN };
        vec![f64::from(arm), y]
    });
    let mut study = study(data, "mar: arm,y", "y ~ arm");
    study.options.sensitivity.arm = Some("1".into());
    study.options.sensitivity.delta = Some(vec![-0.21, -0.19, 0.79, 0.81]);
    study.options.sensitivity.null = Some(1.1);
    let curve = run(&study).curves.remove(0);
    assert_eq!(curve.withheld, Some(Gaps::Impossible(vec![-0.21, 0.81])));
    assert_eq!(curve.tipping_points, []);
    study.options.sensitivity.null = Some(0.0);
    assert_eq!(run(&study).curves[0].tipping_points.len(), 1);
}

#[test]
fn bounds_on_a_difference_put_the_arms_at_opposite_ends() {
    let rows = [
        [0.0, 2.0],
        [0.0, 4.0],
        [0.0, f64::NAN],
        [1.0, 5.0],
        [1.0, 7.0],
        [1.0, 9.0],
        [1.0, f64::NAN],
    ];
    let mut next = rows.iter();
    let mut study =
        study(draw("arm,y", 7, 1, |_| next.next().unwrap().to_vec()), "mar: arm,y", "y by arm");
    study.options.sensitivity.range = Some([0.0, 10.0]);
    let bounds = run(&study).bounds.unwrap();
    assert_close(bounds.low, 21.0 / 4.0 - 16.0 / 3.0, 1e-12);
    assert_close(bounds.high, 31.0 / 4.0 - 2.0, 1e-12);
    study.options.sensitivity.range = Some([0.0, 8.0]);
    let error = study::sensitivity(&study, &Job::default()).unwrap_err();
    assert_is!(cause(&error), Reason::Fit(FitReason::OutsideRange { value: 9.0, .. }));
}

#[test]
fn bad_grids_are_refused() {
    let refusal = |grid: Vec<f64>| {
        let mut study = airquality();
        study.options.sensitivity.gamma = Some(grid);
        format!("{:#}", study::sensitivity(&study, &Job::default()).unwrap_err())
    };
    insta::assert_snapshot!([vec![], vec![1e3], vec![f64::NAN]].map(refusal).join("\n"));
}

/// Both arms have the mean 5 among the observed, so past ±5 the missing ones would leave the scale.
#[test]
fn no_shift_takes_a_group_outside_the_range() {
    let mut row = 0;
    let data = draw("arm,y", 200, 1, |_| {
        row += 1;
        let (arm, place) = (row % 2, row / 2 % 10);
        vec![f64::from(arm), kept(f64::from(4 + 2 * (place % 2)), place >= 2 + 2 * arm)]
    });
    let mut study = study(data, "mar: arm,y", "y by arm");
    study.options.sensitivity.range = Some([0.0, 10.0]);
    study.options.sensitivity.delta = Some(vec![-5.1, -4.9, 4.9, 5.1]);
    assert_eq!(run(&study).curves[0].withheld, Some(Gaps::Impossible(vec![-5.1, 5.1])));
}

/// Only the last visit censors itself, with γ = 1.5, and its share is 1/2 by symmetry.
#[test]
fn a_tilt_of_a_share_ignores_the_units_of_earlier_visits() {
    let in_units = |unit: f64| {
        let data = draw("base,v1,y", 8000, 1, |d| {
            let base = d.normal();
            let v1 = 0.7 * base + 0.7 * d.normal();
            let y = d.binary(v1);
            let stays = d.happens(1.5 - 0.5 * base);
            vec![
                base,
                kept(unit * v1, stays),
                kept(y, stays && d.happens(1.5 - 0.3 * v1 - 1.5 * y)),
            ]
        });
        study(data, "dropout: base,v1,y", "y")
    };
    let [own, tenfold] = [1.0, 10.0].map(|unit| at(&in_units(unit), Parameter::Gamma, 1.5));
    assert_close(own.estimate, 0.5, 3.0 * own.se);
    assert_close(tenfold.estimate, own.estimate, 1e-9);
    assert_eq!(run(&in_units(1.0)).curves[1].meaning.other_visits, Some(Vec::new()));
}

/// Each yes-or-no visit censors itself with γ = 1. Words and numbers must give the same tilt.
#[test]
fn a_repeated_category_is_tilted_at_every_visit() {
    let data = draw("base,v1,v2", 8000, 1, |d| {
        let base = d.normal();
        let v1 = d.binary(base);
        let v2 = d.binary(3.0 * v1 - 1.5);
        let stays = d.happens(1.5 - v1);
        vec![base, kept(v1, stays), kept(v2, stays && d.happens(1.5 - v2))]
    });
    let in_words = |column: &Column| match &column.values {
        Values::Numeric(cells) if column.missing() > 0 => {
            let codes =
                cells.iter().map(|&cell| if cell.is_nan() { MISSING_CODE } else { cell as u16 });
            Column::categorical(&column.name, codes.collect(), vec!["no".into(), "yes".into()])
        }
        _ => column.clone(),
    };
    let words = Table::new(data.table().columns().iter().map(in_words).collect()).unwrap();
    let [numbers, words] = [data, study::Data::from_table(words)]
        .map(|data| at(&study(data, "dropout: base,v1,v2", "v2"), Parameter::Gamma, 1.0));
    assert_close(numbers.estimate, 0.5, 3.0 * numbers.se);
    assert_close(words.estimate, numbers.estimate, 1e-8);
}

/// The log odds of being missing have the slope 0.7 in one arm and −0.7 in the other.
#[test]
fn a_covariate_gives_gamma_a_scale_in_each_arm() {
    let mut study = opposite_arms(250, 1);
    study.options.sensitivity.delta = Some(vec![0.0]);
    let benchmarks = run(&study).benchmarks;
    for (arm, slope) in [("at arm=0", 0.7), ("at arm=1", -0.7)] {
        let own = benchmarks
            .iter()
            .find(|it| it.term == "base" && it.comparison.to_string().ends_with(arm));
        assert_close(own.unwrap().odds_ratio.ln(), slope, 0.6);
    }
}
