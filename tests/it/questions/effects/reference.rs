//! Against stacked equations solved in R, by tests/reference/effects.R, and against published values.

use lacuna::question::Method;
use lacuna::study::{Analysis, Study};

use super::ALL_WEIGHTING;
use crate::it::estimate::{analyse, assert_close, found, read};
use crate::it::questions::asking;

const COHORT: &str = "tests/fixtures/effects/cohort.csv";
const TERMS: [&str; 4] = ["first=0", "first=1", "difference", "ratio"];

pub fn cohort(outcome: &str, treatment: &str) -> Study {
    let (effect, columns) =
        (format!("{outcome} ~ {treatment}"), format!("age,site,{treatment},{outcome}"));
    let adjust = ("adjust", "age + I(age^2) + site");
    asking(
        read(COHORT),
        None,
        &[("effect", &effect), adjust, ("columns", &columns), ("basis", "linear"), ALL_WEIGHTING],
    )
}

pub fn two_visits() -> Study {
    let graph = "age -> {first marker second y}; first -> {marker second y}; marker -> {second y}; second -> y";
    asking(read(COHORT), Some(graph), &[("effect", "y ~ first + second"), ("basis", "linear")])
}

#[track_caller]
fn check(analysis: &Analysis, method: Method, terms: &[&str], expected: &[[f64; 2]]) {
    assert_eq!(Vec::from_iter(analysis.terms.iter().map(|term| &term.label)), terms);
    assert_eq!(terms.len(), expected.len());
    for (term, &[estimate, se]) in terms.iter().zip(expected) {
        let own = found(analysis, method, term);
        assert_close(own.estimate, estimate, 1e-6);
        assert_close(own.se, se, 1e-6);
    }
}

#[test]
fn with_nothing_missing_each_method_solves_its_own_equations() {
    #[rustfmt::skip]
    let cases = [
        ("y", Method::Ipw, [[9.841037982, 0.141477375], [11.334356293, 0.161471744], [1.493318311, 0.169842547], [0.141277302, 0.015970245],]),
        ("y", Method::Regression, [[9.811667128, 0.141448882], [11.337509990, 0.163148334], [1.525842861, 0.170243458], [0.144544496, 0.016009728],]),
        ("y", Method::Dr, [[9.805852867, 0.142192745], [11.335968654, 0.163029854], [1.530115787, 0.169449946], [0.145001298, 0.015950449],]),
        ("event", Method::Ipw, [[0.391247143, 0.039993907], [0.566238087, 0.038603620], [0.174990944, 0.053788850], [0.369675198, 0.119206278],]),
        ("event", Method::Regression, [[0.389484682, 0.040646981], [0.566082415, 0.039527127], [0.176597734, 0.054752720], [0.373915141, 0.121589210],]),
        ("event", Method::Dr, [[0.389700038, 0.040445415], [0.564062662, 0.039149258], [0.174362624, 0.054531266], [0.369788037, 0.121253224],]),
    ];
    for (outcome, method, expected) in cases {
        let analysis = analyse(&cohort(outcome, "first"));
        check(&analysis, method, &TERMS, &expected);
        if method == Method::Dr {
            check(&analysis, Method::Aipw, &TERMS, &expected);
            check(&analysis, Method::CompleteCase, &TERMS, &expected);
            assert_eq!(analysis.best().unwrap().term, "difference");
        }
    }
}

#[test]
fn three_arms_are_each_compared_with_the_first() {
    let terms = [
        "dose=0",
        "dose=1",
        "dose=2",
        "difference 1 - 0",
        "difference 2 - 0",
        "ratio 1 / 0",
        "ratio 2 / 0",
    ];
    let expected = [
        [10.914888850, 0.225912572],
        [10.418603473, 0.191980661],
        [10.721470461, 0.210368829],
        [-0.496285377, 0.239169046],
        [-0.193418389, 0.265821508],
        [-0.046534803, 0.022316978],
        [-0.017879491, 0.024554281],
    ];
    check(&analyse(&cohort("y", "dose")), Method::Dr, &terms, &expected);
}

#[test]
fn weighting_for_a_missing_outcome_counts_the_treatment_model_of_all_rows() {
    let expected = [
        [9.828509646, 0.180403441],
        [11.502598522, 0.188874417],
        [1.674088876, 0.248456408],
        [0.157285658, 0.023433730],
    ];
    check(&analyse(&cohort("gappy", "first")), Method::Ipw, &TERMS, &expected);
}

#[test]
fn a_structural_model_counts_each_treatment_model() {
    let terms = ["never", "always", "first", "second", "difference", "ratio"];
    let expected = [
        [9.643060871, 0.203548109],
        [11.714916509, 0.224601468],
        [1.219093585, 0.190301568],
        [0.852762053, 0.163315649],
        [2.071855638, 0.231833079],
        [0.194624369, 0.021808118],
    ];
    check(&analyse(&two_visits()), Method::Dr, &terms, &expected);
}

/// Hernán and Robins, Causal Inference: What If, chapter 12, give 3.4 kg and 3.5 kg.
#[test]
fn quitting_smoking_adds_the_published_weight() {
    let adjust = "sex + race + age + I(age^2) + factor(education) + smokeintensity + I(smokeintensity^2) + \
        smokeyrs + I(smokeyrs^2) + factor(exercise) + factor(active) + wt71 + I(wt71^2)";
    let columns =
        "qsmk,wt82_71,sex,race,age,education,smokeintensity,smokeyrs,exercise,active,wt71";
    let settings = [
        ("effect", "wt82_71 ~ qsmk"),
        ("adjust", adjust),
        ("columns", columns),
        ("basis", "linear"),
    ];
    let analysis = analyse(&asking(read("sample-data/nhefs.csv"), None, &settings));
    assert_close(found(&analysis, Method::Ipw, "difference").estimate, 3.496493, 1e-6);
    assert!(analysis.terms.iter().all(|term| term.label != "ratio"), "weight can be lost");
}
