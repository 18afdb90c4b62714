//! Missing covariates, groups and events, through each kind of method.

use lacuna::job::Job;
use lacuna::notice::{FitReason, FollowUpReason, Reason};
use lacuna::question::{Method, Score};
use lacuna::report::follow_up::curves;
use lacuna::study::{self, Parameter};

use super::coverage::*;
use super::{analyse, open};
use crate::it::estimate::{assert_close, found};
use crate::it::facts::why_withheld;

/// The sandwich of every method rests on this.
#[test]
fn a_rows_contribution_is_the_derivative_in_its_weight() {
    let tied = |line: &str| {
        line.split_once(',').map_or(String::new(), |(time, rest)| format!("{:.3},{rest}\n", time))
    };
    let file = cohort(80, 3, proportional, |_| [f64::NEG_INFINITY; 3]);
    let file = format!("time{}", &String::from_iter(file.lines().map(tied))[3..]);
    for question in [COX, BY_G] {
        let prepared = open(&file, None, question).prepare().unwrap();
        let (score, frame): (&Score, _) = (prepared.require_score().unwrap(), &prepared.frame);
        let weights = Vec::from_iter((0..80).map(|row| 0.5 + f64::from(row % 7) / 3.0));
        let solve =
            |weights: &[f64]| score.solve(frame.masses(), &[(frame.all(), Some(weights))]).unwrap();
        for term in &score.terms {
            let own = score.contributions(&solve(&weights), term, frame.all());
            // Efron's tied events share their weights, so it is exact for a time's events together.
            let times = frame.input("time").unwrap().numbers().unwrap();
            for time in [times[0], times[11], times[42]] {
                let rows = Vec::from_iter((0..80).filter(|&row| times[row] == time));
                let moved = |by: f64| {
                    let mut weights = weights.clone();
                    rows.iter().for_each(|&row| weights[row] *= 1.0 + by);
                    solve(&weights).value(term)
                };
                let total: f64 = rows.iter().map(|&row| weights[row] * own[row]).sum();
                assert_close(total, (moved(1e-4) - moved(-1e-4)) / 2e-4, 1e-6);
            }
        }
    }
}

#[test]
fn negative_weights_cost_the_last_risk_sets_or_else_the_estimate() {
    let file = cohort(200, 5, proportional, |_| [f64::NEG_INFINITY; 3]);
    let prepared = open(&file, None, COX).prepare().unwrap();
    let (score, frame) = (prepared.require_score().unwrap(), &prepared.frame);
    let solve = |latest: usize| {
        let mut weights = vec![1.0; 200];
        let rising = frame.input("time").unwrap().rising();
        rising.iter().rev().take(latest).for_each(|&row| weights[row as usize] = -1.0);
        score
            .solve(frame.masses(), &[(frame.all(), Some(&weights))])
            .map(|it| it.value(&score.terms[0]))
    };
    assert_close(solve(1).unwrap(), solve(0).unwrap(), 0.05);
    assert_eq!(solve(30), Err(Reason::Fit(FitReason::FollowUp(FollowUpReason::NegativeRiskSets))));
}

#[test]
fn in_a_large_cohort_weights_undo_what_complete_cases_get_wrong() {
    let file = cohort(20_000, 1, proportional, OF_X);
    let analysis = analyse(&file, &format!("{COX};methods=complete-case,ipw,dr"));
    let error = |method, term, truth: f64| {
        let own = found(&analysis, method, term);
        ((own.estimate - truth) / own.se).abs()
    };
    let whole = analyse(&cohort(20_000, 1, proportional, |_| [f64::NEG_INFINITY; 3]), COX);
    let distance = |method| {
        let gap =
            |term| found(&analysis, method, term).estimate - found(&whole, method, term).estimate;
        gap("x").abs() + gap("g").abs() + gap("z").abs()
    };
    assert!(distance(Method::CompleteCase) > 3.0 * distance(Method::Dr));
    for (term, truth) in [("x", 0.5), ("g", -0.6), ("z", 0.3)] {
        assert!(
            error(Method::Ipw, term, truth) < 3.0 && error(Method::Dr, term, truth) < 3.0,
            "{term}"
        );
    }
    // The augmentation wins back much of what the incomplete rows know of g.
    assert!(found(&analysis, Method::Dr, "g").se < 0.9 * found(&analysis, Method::Ipw, "g").se);
}

#[test]
fn every_methods_curve_passes_through_its_estimates() {
    for (gaps, arrows) in
        [(OF_G, None), (AT_RANDOM, None), (OF_EVENT, None), (CROSSED, Some(drawn(DRAWN_CROSSED)))]
    {
        let settings = format!("{BY_G};methods=complete-case,ipw,dr,mi;imputations=5");
        let study = open(&cohort(300, 2, two_groups, gaps), arrows.as_deref(), &settings);
        let analysis = study::estimates(&study, &Job::default()).unwrap();
        assert_eq!(curves(&analysis).len(), 2);
        for (own, curve) in
            analysis.estimates.iter().filter_map(|it| Some((it, it.curve.as_ref()?)))
        {
            let later =
                found(&analysis, own.method, &format!("{} at 2", curve.group.as_ref().unwrap()));
            assert_close(curve.at(1.0), own.estimate, 1e-12);
            assert_close(curve.at(2.0), later.estimate, 1e-12);
            assert!(curve.points.is_sorted_by(|a, b| a.0 <= b.0 && a.1 >= b.1));
        }
    }
}

#[test]
fn methods_that_cannot_allow_for_censoring_are_withheld() {
    let analysis = analyse(&cohort(300, 4, proportional, OF_X), &format!("{COX};methods=all"));
    let reason = |it: FollowUpReason| Reason::Fit(it.into());
    assert_eq!(
        *why_withheld(&analysis, Method::Regression),
        reason(FollowUpReason::NoOutcomeModel)
    );
    for method in [Method::Em, Method::Bayes] {
        assert_eq!(*why_withheld(&analysis, method), reason(FollowUpReason::NoLikelihood));
    }
    assert_eq!(analysis.withheld.len(), 4);
}

#[test]
fn a_missing_event_is_counted_apart_from_censoring() {
    let file = cohort(300, 6, two_groups, OF_EVENT);
    let count = |ending: &str| {
        file.lines().filter(|it| it.split(',').nth(1) == Some(ending)).count() as f64
    };
    let tally = analyse(&file, BY_G).follow_up.unwrap();
    assert_eq!(
        [tally.events, tally.censored, tally.unknown],
        ["1.0000", "0.0000", "NA"].map(count)
    );
}

/// x is lowered by one after its gaps are decided, and only in them.
#[test]
fn the_right_shift_recovers_the_analysis_of_the_true_values() {
    let [gappy, whole] =
        [OF_X, |_| [f64::NEG_INFINITY; 3]].map(|it| cohort(8000, 7, proportional, it));
    let row = |(gappy, whole): (&str, &str)| {
        let mut cells = Vec::from_iter(whole.split(',').map(str::to_owned));
        if gappy.contains("NA") {
            cells[3] = (cells[3].parse::<f64>().unwrap() - 1.0).to_string();
        }
        cells.join(",") + "\n"
    };
    let truth = analyse(&String::from_iter(gappy.lines().zip(whole.lines()).map(row)), COX);
    let found =
        study::sensitivity(&open(&gappy, None, &format!("{COX};delta=-1")), &Job::default())
            .unwrap();
    let (truth, point) = (truth.best().unwrap().estimate, &found.curves[0].points[0]);
    assert!((point.estimate - truth).abs() < 2.0 * point.se, "{point:?} {truth}");
    assert!((found.base.unwrap().estimate - truth).abs() > 5.0 * point.se);
}

#[test]
fn a_missing_event_is_tilted_and_never_shifted() {
    let settings = "survival=time,event;at=1;delta=0.1;gamma=-1,1";
    let study = open(&cohort(300, 8, two_groups, OF_EVENT), None, settings);
    let found = study::sensitivity(&study, &Job::default()).unwrap();
    let points =
        |parameter| &found.curves.iter().find(|it| it.parameter == parameter).unwrap().points;
    assert!(points(Parameter::Delta).is_empty());
    let [fewer, more] = [0, 1].map(|place| points(Parameter::Gamma)[place].estimate);
    let base = found.base.as_ref().unwrap().estimate;
    assert!(fewer > base && base > more);
}
