//! With nothing missing, against R's survival and survey. The values are from tests/reference/survival.R.

use itertools::Itertools;
use lacuna::question::{Method, SurvivalCurve};
use lacuna::report::follow_up::curves;

use super::{COHORT, analyse};
use crate::it::estimate::{assert_close, found};

#[test]
fn estimates_and_errors_match_coxph_survfit_and_survey() {
    let lines = include_str!("../../../fixtures/survival/in_r.csv").lines().skip(1);
    let lines = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split('"'))));
    assert_eq!(lines.len(), 55);
    for (settings, own) in &lines.iter().chunk_by(|cells| cells[1]) {
        let analysis = analyse(COHORT, &format!("{settings};columns=x;methods=complete-case,dr"));
        for (cells, method) in own.cartesian_product([Method::CompleteCase, Method::Dr]) {
            let numbers = cells[4].split(',').skip(1).map(|it| it.parse::<f64>().unwrap());
            let ((estimate, se), own) =
                (numbers.collect_tuple().unwrap(), found(&analysis, method, cells[3]));
            let is_equal = (own.estimate - estimate).abs() < 1e-7 && (own.se - se).abs() < 1e-7;
            assert!(is_equal, "{cells:?}: {own:?}");
        }
    }
}

#[test]
fn a_whole_curve_matches_survfit() {
    let analysis = analyse(COHORT, "survival=time,died;by=arm;columns=x");
    let curves = curves(&analysis);
    assert_eq!(Vec::from_iter(curves.iter().flat_map(|it| it.group.as_deref())), ["a", "b", "c"]);
    let lines = include_str!("../../../fixtures/survival/curve_in_r.csv").lines().skip(1);
    assert_eq!(
        curves[1].points.iter().dedup_by(|a, b| a.1 == b.1).count(),
        lines.clone().count() + 1
    );
    for (line, point) in lines.zip(&curves[1].points[1..]) {
        let (time, share) = line.split_once(',').unwrap();
        assert_close(point.0, time.parse().unwrap(), 1e-12);
        assert_close(point.1, share.parse().unwrap(), 1e-12);
    }
}

#[test]
fn without_censoring_survival_is_a_share_with_wilsons_interval() {
    let file =
        String::from_iter((1..=40).map(|row| format!("{},1\n", row * 7 % 41 + 100 * (row % 3))));
    let file = format!("t,e\n{file}").replacen(",1\n", "000,0\n", 1);
    let [survival, share] = ["survival=t,e;at=120", "mean=t>120"].map(|it| analyse(&file, it));
    let [survival, share] = [&survival, &share].map(|it| it.best().unwrap());
    for (own, theirs) in [
        (survival.estimate, share.estimate),
        (survival.low, share.low),
        (survival.high, share.high),
    ] {
        assert_close(own, theirs, 1e-10);
    }
}

#[test]
fn only_the_order_of_the_times_and_the_differences_of_a_predictor_matter() {
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        let [x, month] = [1, 5].map(|place| cells[place].parse::<f64>().unwrap());
        format!("{},{},{}\n", month.powi(3) / 7.0, cells[7], 1e6 + 1e3 * x)
    };
    let rows = Vec::from_iter(COHORT.lines().skip(1).map(row));
    let changed =
        analyse(&format!("t,e,x\n{}", rows.into_iter().rev().join("")), "regress=Surv(t, e) ~ x");
    let plain = analyse(COHORT, "regress=Surv(month, died) ~ x;columns=x");
    let [changed, plain] = [&changed, &plain].map(|it| it.best().unwrap());
    assert_close(1e3 * changed.estimate, plain.estimate, 1e-9);
    assert_close(1e3 * changed.high, plain.high, 1e-8);
}

/// The last row has the highest risk and the longest time, and so most of the variance.
#[test]
fn one_long_survivor_leaves_ten_degrees_of_freedom_and_few_clusters_their_own() {
    let row = |row: u32| format!("{},1,{},{}\n", 300 - 2 * row + row * 37 % 101, row / 10, row % 6);
    let file = format!("t,e,x,site\n{}999,0,12,0\n", String::from_iter((0..100).map(row)));
    let freedom = |more: &str| {
        let analysis = analyse(&file, &format!("regress=Surv(t, e) ~ x;columns=x{more}"));
        analysis.best().unwrap().df
    };
    assert_eq!([freedom(""), freedom(";cluster=site")], [Some(10.0), Some(5.0)]);
}

#[test]
fn a_long_curve_is_thinned_by_no_more_than_a_page_could_show() {
    let steps =
        Vec::from_iter((1..=50_000).map(|it| (f64::from(it), (-f64::from(it) / 2e4).exp())));
    let curve = SurvivalCurve::new(None, &steps, 6e4);
    assert!(curve.points.len() < 2000 && curve.end() == 6e4);
    assert!(steps.iter().all(|&(time, share)| (curve.at(time) - share).abs() <= 5e-4));
}
