//! `mr`: exact when any one candidate is right, and withheld where it has no claim.

use lacuna::estimate::Candidates;
use lacuna::job::Job;
use lacuna::notice::{FitReason, RobustReason};
use lacuna::question::Method::{Dr, Mr};
use lacuna::report;
use lacuna::study::{self, Study};

use super::laws::{Law, crossed_gaps, kang_schafer, one_gap, two_visits};
use super::{error, estimates, of_law, with};
use crate::it::estimate::designs::{curved, draw, dropout, kept, missing_covariate, scenario_2};
use crate::it::estimate::influence::check_sandwich;
use crate::it::estimate::{analyse, assert_close, fit_reason, found, narrowed, study};

fn listing(study: Study, responses: &str, outcomes: &str) -> Study {
    with(study, &[("methods", "mr"), ("response-models", responses), ("outcome-models", outcomes)])
}

/// The error of `mr` with only wrong candidates, and then with the right one added to each list.
fn errors(names: &str, [full, seen]: &Law, graph: &str, question: &str, right: &str) -> [f64; 3] {
    let of = |rows| with(of_law(names, rows, 1e6, graph, question), &[("basis", "linear")]);
    let truth = estimates(&with(of(full), &[("methods", "complete-case")]));
    let (wrong, both) = ("x, x + z", &format!("x, {right}, x + z")[..]);
    [(wrong, wrong), (both, wrong), (wrong, both)]
        .map(|(responses, outcomes)| estimates(&listing(of(seen), responses, outcomes)))
        .map(|analysis| error(&analysis, Mr, &truth))
}

#[test]
fn one_right_candidate_recovers_a_law() {
    for question in ["y", "y by g", "y ~ g + x", "e", "e by g", "e ~ g + z"] {
        let graph = format!("mar: g,x,z,{}", &question[..1]);
        let [neither, response, outcome] =
            errors("g,x,z,y,e", &one_gap(), &graph, question, "g + x * z");
        assert!(
            neither > 1e-3 && response.max(outcome) < 1e-8,
            "{question}: {neither} {response} {outcome}"
        );
    }
}

#[test]
fn one_right_candidate_recovers_a_law_under_dropout() {
    for question in ["v2", "v2 by z", "v2 ~ x"] {
        let [neither, response, outcome] =
            errors("x,z,v1,v2", &two_visits(), "dropout: x,z,v1,v2", question, "x * z + v1");
        assert!(
            neither > 1e-3 && response.max(outcome) < 1e-8,
            "{question}: {neither} {response} {outcome}"
        );
    }
}

/// The predictor y is missing, so the outcome candidates are of the score, and only cells are right.
#[test]
fn one_right_candidate_recovers_a_regression_on_a_missing_predictor() {
    let [full, seen] = one_gap();
    let of = |rows| of_law("g,x,z,y,e", rows, 1e6, "mar: g,x,z,y", "x ~ y + g");
    let truth = estimates(&with(of(&full), &[("methods", "complete-case")]));
    let [neither, response, outcome] =
        [("z", "z"), ("z, g + x * z", "z"), ("z", "z, saturated, trees")]
            .map(|(responses, outcomes)| estimates(&listing(of(&seen), responses, outcomes)))
            .map(|analysis| error(&analysis, Mr, &truth));
    assert!(neither > 1e-3 && response.max(outcome) < 1e-8, "{neither} {response} {outcome}");
}

#[test]
fn standard_errors_count_every_candidate() {
    let events = draw("x,z,y", 80, 1, |d| {
        let (x, z) = (d.normal(), d.normal());
        let y = d.binary(0.5 * x + z);
        vec![x, z, d.seen(y, 1.2 + 0.4 * z)]
    });
    let subgroup = narrowed(dropout(90, 1, false, false), "v1>-1");
    for study in [
        listing(curved(80, 1, true, true), "x, linear", "z, x * z"),
        listing(study(events, "mar: x,z,y", "y ~ x"), "linear", "linear"),
        listing(missing_covariate(80, 1), "linear", "linear"),
        listing(dropout(90, 1, false, false), "base", "linear"),
        listing(subgroup, "base", "linear"),
    ] {
        check_sandwich(&study, |study| {
            let prepared = study.prepare().unwrap();
            let (job, terms) = (Job::default(), &prepared.require_score().unwrap().terms);
            let mut found = prepared.carry_out(&job).unwrap().1.find(&[Mr], terms, false).unwrap();
            found.estimates.remove(0).unwrap().iter().map(|it| (it.estimate, it.se)).collect()
        });
    }
}

#[test]
fn trees_find_what_no_basis_holds() {
    let data = draw("a,b,c,y", 4000, 1, |d| {
        let x = [(); 3].map(|()| d.uniform(-1.0, 1.0));
        let corner = f64::from(x.iter().all(|&x| x > -0.2));
        let y = 4.0 * corner + 0.3 * d.normal();
        [&x[..], &[d.seen(y, 1.5 - 2.5 * corner)]].concat()
    });
    let of = |outcomes| {
        let analysis =
            estimates(&listing(study(data.clone(), "mar: a,b,c,y", "y"), "linear", outcomes));
        found(&analysis, Mr, "mean").estimate - 4.0 * 0.6_f64.powi(3)
    };
    let [linear, trees] = ["linear", "linear, trees"].map(of);
    assert!(linear < -0.2 && trees.abs() < 0.08, "{linear} {trees}");
}

#[test]
fn the_seed_moves_the_folds_and_the_thread_count_moves_nothing() {
    let of = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let study = with(kang_schafer(600, 1), &[("methods", "mr"), ("seed", seed)]);
        pool.install(|| estimates(&study)).estimates.remove(0)
    };
    let [one, many, reseeded] = [of(1, "1"), of(5, "1"), of(1, "2")];
    assert_eq!(one, many);
    assert!(one.estimate != reseeded.estimate);
    assert_close(one.estimate, reseeded.estimate, 0.5 * one.se);
}

#[test]
fn dr_stays_the_headline_and_the_report_names_the_candidates() {
    for study in [kang_schafer(600, 1), crossed_gaps(400, 1, "y")] {
        let study = with(study, &[("methods", "mr,dr")]);
        let analysis = analyse(&study);
        assert_eq!(analysis.best().unwrap().method, Dr);
        assert!(found(&analysis, Mr, "mean").justified);
        let text = report::estimate::text(&study, &analysis)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            text.contains("for the outcome (terms chosen from the data; boosted trees"),
            "{text}"
        );
    }
}

#[test]
fn weights_are_positive_and_stand_for_everybody() {
    let study = with(dropout(500, 1, true, true), &[("methods", "mr")]);
    let weights = study::row_weights(&study, Mr, &Job::default()).unwrap();
    let last = study.table().unwrap().column("v4").unwrap();
    assert!(
        (0..500).all(|row| (weights[row] > 0.0) != last.is_missing(row) && weights[row] >= 0.0)
    );
    assert_close(weights.iter().sum(), 500.0, 1e-6);
}

#[test]
fn each_refusal_has_its_own_reason() {
    let reason = |study: &Study| match fit_reason(&estimates(study), Mr) {
        FitReason::Robust(reason) => reason.clone(),
        other => panic!("{other:?}"),
    };
    let mnar = with(scenario_2(400, 1), &[("methods", "mr")]);
    assert!(matches!(reason(&mnar), RobustReason::NotAtRandom(causes) if causes.len() == 3));
    let imputed = with(mnar, &[("route", "imputation")]);
    assert!(matches!(reason(&imputed), RobustReason::NotAtRandom(causes) if causes.len() == 3));

    let of = |rows, responses, outcomes| {
        reason(&listing(curved(rows, 1, true, true), responses, outcomes))
    };
    assert_eq!(of(200, "none", "none"), RobustReason::NoCandidates);
    assert!(
        matches!(of(200, "tress", "x"), RobustReason::UnknownInput { variable, .. } if variable == "tress")
    );
    assert!(
        matches!(of(200, "x + y", "x"), RobustReason::UnknownInput { variable, .. } if variable == "y")
    );
    assert!(matches!(of(200, "R_x ~ z", "x"), RobustReason::UnknownTarget { .. }));
    assert!(matches!(
        of(30, "x, z, x + z", "x, z, x * z"),
        RobustReason::TooFewRows { totals: 6, .. }
    ));

    // Every row that has y has an x below the mean of all.
    let data = draw("x,y", 200, 1, |d| {
        let x = d.uniform(0.0, 1.0);
        vec![x, kept(x + 0.1 * d.normal(), x < 0.3)]
    });
    let guessed = with(study(data, "mar: x,y", "y"), &[("extrapolate", "on")]);
    assert_eq!(
        reason(&listing(guessed, "none", "linear")),
        RobustReason::NoPositiveWeights(vec!["y".into()])
    );
}

#[test]
fn a_list_of_candidates_reads_back_as_it_is_saved() {
    let listed: Candidates = "Linear, trees, ~ trees, `a, b` * c, R_y ~ 1, linear".parse().unwrap();
    let saved = Vec::from_iter(listed.0.iter().map(ToString::to_string));
    assert_eq!(saved, ["linear", "trees", "~ trees", "~ `a, b` + c + `a, b`:c", "R_y ~ 1"]);
    assert_eq!(saved.join(",").parse::<Candidates>().unwrap(), listed);
    assert!(
        [",", "a +", "~", "a ~ b ~ c", "`a"].iter().all(|it| it.parse::<Candidates>().is_err())
    );
}
