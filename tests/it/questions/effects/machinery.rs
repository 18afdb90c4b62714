//! Effects through the sandwich of every route, designs, departures, exported weights and reports.

use lacuna::data::{Column, Table, Values};
use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::report::document::{Format, Report};
use lacuna::study::{self, Data, Parameter, Study};

use super::coverage::{Gaps, one_time, two_visits};
use super::reference::cohort;
use crate::it::estimate::influence::check_sandwich;
use crate::it::estimate::{analyse, assert_close, found};
use crate::it::questions::asking;

fn numbers(study: &Study, name: &str) -> Vec<f64> {
    let Values::Numeric(values) = &study.table().unwrap().column(name).unwrap().values else {
        panic!()
    };
    values.to_vec()
}

fn with_column(study: &Study, name: &str, values: Vec<f64>) -> Study {
    let mut columns = study.table().unwrap().columns().to_vec();
    columns.retain(|column| column.name != name);
    columns.push(Column::numeric(name, values));
    Study { data: Some(Data::from_table(Table::new(columns).unwrap())), ..study.clone() }
}

#[test]
fn errors_are_the_derivatives_of_the_whole_analysis() {
    let studies = [
        one_time(60, 1, true, Gaps::Outcome),
        one_time(60, 1, false, Gaps::Outcome),
        one_time(60, 1, false, Gaps::Crossed),
        two_visits(60, 1, false),
    ];
    for mut study in studies {
        let linear = "linear".parse().unwrap();
        (study.options.response_basis, study.options.outcome_basis) = (linear, linear);
        study.options.route = Some("odds-ratios".parse().unwrap());
        study.options.methods = vec![Method::Regression, Method::Ipw, Method::Dr];
        check_sandwich(&study, |study| {
            let estimates = study::estimates(study, &Job::default()).unwrap().estimates;
            estimates.iter().map(|it| (it.estimate, it.se)).collect()
        });
    }
}

#[test]
fn a_row_copied_within_its_cluster_changes_no_estimate_and_adds_no_precision() {
    let study = one_time(300, 2, false, Gaps::Outcome);
    let twice = Vec::from_iter((0..600).map(|row| row % 300));
    let columns = study.table().unwrap().columns().iter().map(|column| column.take(&twice));
    let person = Column::numeric("person", twice.iter().map(|&it| it as f64).collect());
    let mut doubled = Study {
        data: Some(Data::from_table(Table::new(columns.chain([person]).collect()).unwrap())),
        ..study.clone()
    };
    doubled.population.cluster = Some("person".into());
    let [plain, doubled] = [study, doubled].map(|mut study| {
        study.options.response_basis = "linear".parse().unwrap();
        study.options.outcome_basis = study.options.response_basis;
        // Twice as many rows in a sparse tail pass for a hole.
        study.options.extrapolate = true;
        analyse(&study)
    });
    for own in &plain.estimates {
        let other = found(&doubled, own.method, &own.term);
        assert_close(other.estimate, own.estimate, 1e-8);
        assert_close(other.se / own.se, (300.0_f64 / 299.0).sqrt(), 1e-6);
    }
}

/// With no confounder, an arm's mean moves by δ times its share of missing outcomes.
#[test]
fn delta_moves_the_treated_by_their_share_of_gaps_and_gamma_moves_them_too() {
    let mut study = cohort("gappy", "first");
    lacuna::study::settings::Setting::find("adjust").unwrap().set(&mut study, "1").unwrap();
    let asked = &mut study.options.sensitivity;
    (asked.arm, asked.delta, asked.gamma) =
        (Some("1".into()), Some(vec![0.0, 2.0]), Some(vec![0.0, 0.5]));
    let result = study::sensitivity(&study, &Job::default()).unwrap();
    let moved = |parameter| {
        let points = &result.curves.iter().find(|it| it.parameter == parameter).unwrap().points;
        points[1].estimate - points[0].estimate
    };
    let treated =
        numbers(&study, "first").into_iter().zip(numbers(&study, "gappy")).filter(|it| it.0 == 1.0);
    let gaps = Vec::from_iter(treated.map(|(_, y)| f64::from(y.is_nan())));
    assert_close(moved(Parameter::Delta), 2.0 * lacuna::fit::mean(&gaps), 1e-9);
    assert!(moved(Parameter::Gamma) > 0.1);
}

/// The estimator is linear in a numeric outcome, so a shift adds the effect on what is shifted.
#[test]
fn delta_adds_the_effect_of_treatment_on_being_missing() {
    let mut study = cohort("gappy", "first");
    study.options.sensitivity.delta = Some(vec![0.0, 1.0]);
    let points = study::sensitivity(&study, &Job::default()).unwrap().curves.remove(0).points;
    let gaps = numbers(&study, "gappy").into_iter().map(|y| 1.0 + f64::from(y.is_nan()));
    // A third value keeps it a number, and is too slight to matter.
    let gaps = gaps.enumerate().map(|(row, it)| it + 1e-9 * f64::from(row == 0)).collect();
    let on_gaps = analyse(&with_column(&cohort("y", "first"), "y", gaps));
    assert_close(points[1].estimate - points[0].estimate, on_gaps.best().unwrap().estimate, 1e-8);
}

#[test]
fn exported_weights_give_the_arms_their_estimated_means() {
    let study = cohort("gappy", "first");
    let (analysis, a, y) = (analyse(&study), numbers(&study, "first"), numbers(&study, "gappy"));
    for method in [Method::Ipw, Method::Dr] {
        let weights = study::row_weights(&study, method, &Job::default()).unwrap();
        for (arm, term) in [(0.0, "first=0"), (1.0, "first=1")] {
            let rows = || (0..a.len()).filter(|&row| a[row] == arm && weights[row] != 0.0);
            let total: f64 = rows().map(|row| weights[row]).sum();
            let mean = rows().map(|row| weights[row] * y[row]).sum::<f64>() / total;
            assert_close(mean, found(&analysis, method, term).estimate, 1e-8);
            assert_close(total, 300.0, 30.0);
        }
    }
}

#[test]
fn the_ratio_is_shown_as_a_ratio_and_the_report_says_what_was_done() {
    let mut study = cohort("gappy", "first");
    study.options.methods = vec![Method::Ipw, Method::Dr];
    study.options.bootstrap = 20;
    (study.options.sensitivity.delta, study.options.sensitivity.gamma) =
        (Some(vec![0.0]), Some(vec![0.0]));
    let report = Report::new(&study, &Job::default()).unwrap();
    let text = lacuna::report::estimate::text(&study, report.analysis());
    let document = report.render(Format::Markdown).unwrap();
    // The logarithm is 0.157.
    for shown in [&text, &document] {
        assert!(shown.contains("1.170") && !shown.contains("0.157"), "{shown}");
    }
    let paragraph = document.split_once("## Methods\n\n").unwrap().1.lines().next().unwrap();
    insta::assert_snapshot!(
        paragraph.split(" The analysis used").next().unwrap().replace(". ", ".\n")
    );
}

/// The simulated outcome is linear, so the effect is its slope. Naming too few confounders must not move it.
#[test]
fn a_simulated_truth_is_adjusted_as_the_graph_says() {
    let truth = |settings: &[(&str, &str)], term: &str| {
        let data = one_time(400, 0, false, Gaps::Outcome).data.unwrap();
        let study = asking(data, Some("c -> {a y R_y}; a -> y"), settings);
        let model = study::simulation::model(&study, 1).unwrap();
        let all = study::simulation::truth(&study, &model, &Job::default()).unwrap();
        all.into_iter().find(|it| it.term == term).unwrap().value
    };
    let slope = truth(&[("regress", "y ~ a + c")], "a");
    assert_close(truth(&[("effect", "y ~ a")], "difference"), slope, 1e-6);
    assert_close(truth(&[("effect", "y ~ a"), ("adjust", "1")], "difference"), slope, 1e-6);
}
