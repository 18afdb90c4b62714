//! Formulas, families and rare levels, against R and with gaps.

use itertools::Itertools;
use lacuna::job::Job;
use lacuna::notice::{FitNotice, ModelReason, Notice, Reason};
use lacuna::question::{Estimand, Formula, Method};
use lacuna::report::document::{Format, Report};
use lacuna::study::{self, Analysis, Data};
use proptest::prelude::*;

use super::asking;
use crate::it::designs::imputation::completed;
use crate::it::designs::{open, refusal};
use crate::it::estimate::designs::draw;
use crate::it::estimate::{analyse, assert_close, found, read};
use crate::it::facts::why_withheld;

const COHORT: &str = include_str!("../../fixtures/questions/cohort.csv");

pub fn cohort() -> Data {
    read("tests/fixtures/questions/cohort.csv")
}

fn regressed(data: Data, formula: &str, family: &str) -> Analysis {
    analyse(&asking(data, None, &[("regress", formula), ("family", family), ("independent", "on")]))
}

/// From tests/reference/formulas.R.
#[test]
fn with_nothing_missing_estimates_and_errors_are_those_of_r() {
    let mut file =
        csv::Reader::from_reader(&include_bytes!("../../fixtures/questions/regressions.csv")[..]);
    let rows: Vec<(String, String, f64, f64)> = file.deserialize().map(Result::unwrap).collect();
    let models = Vec::from_iter(rows.chunk_by(|a, b| a.1 == b.1));
    assert_eq!(models.len(), 9);
    for in_r in models {
        let analysis = regressed(cohort(), &in_r[0].1, &in_r[0].0);
        for method in [Method::CompleteCase, Method::Dr] {
            let own = Vec::from_iter(analysis.estimates.iter().filter(|it| it.method == method));
            assert_eq!(own.len(), in_r.len(), "{}: {:?}", in_r[0].1, analysis.withheld);
            for (own, (_, formula, estimate, se)) in own.into_iter().zip(in_r) {
                let is_close = (own.estimate - estimate).abs().max((own.se - se).abs()) < 1e-6;
                assert!(is_close, "{formula}: {own:?}, where R has {estimate} and {se}");
            }
        }
    }
}

#[test]
fn terms_are_named_as_written_and_no_spline_leads() {
    let analysis =
        regressed(cohort(), "log(y) ~ ns(age, 2) + log( crp ) + factor(g) + cut(wt, 60, 80)", "");
    assert_eq!(
        analysis.terms.iter().map(|it| &it.label).join("; "),
        "(Intercept); ns(age, 2)1; ns(age, 2)2; log( crp ); factor(g)=2; factor(g)=3; factor(g)=4; \
         cut(wt, 60, 80)=(60,80]; cut(wt, 60, 80)=(80,Inf)"
    );
    assert_eq!(analysis.best().unwrap().term, "log( crp )");
}

/// The knots are those of `splines::ns(age, 3)` in R.
#[test]
fn a_report_leads_with_the_ratio_and_gives_the_knots() {
    let formula = ("regress", "I(wt > 80) ~ sex + ns(age, 3)");
    let study = asking(cohort(), None, &[formula, ("family", "risk-ratio"), ("independent", "on")]);
    let report = Report::new(&study, &Job::default()).unwrap().render(Format::Markdown).unwrap();
    assert!(report.contains("the risk ratio (sex=m) is "), "{report}");
    assert!(report.contains("were at 20, 42, 62 and 80, boundaries included"), "{report}");
}

#[test]
fn counts_give_the_knots_and_estimates_of_the_rows_that_they_stand_for() {
    let (header, rows) = COHORT.split_once('\n').unwrap();
    let counts = || rows.lines().zip([1, 3, 2].into_iter().cycle());
    let counted =
        format!("{header},n\n{}", counts().map(|(row, n)| format!("{row},{n}\n")).join(""));
    let repeated =
        format!("{header}\n{}", counts().map(|(row, n)| format!("{row}\n").repeat(n)).join(""));
    for question in ["regress=y~ns(crp,4)+poly(age,2)+scale(ht)", "quantile=y=0.3,0.5 by=sex"] {
        let [a, b] = [(&counted, "counts=n"), (&repeated, "")].map(|(file, design)| {
            analyse(&open(file, &format!("{question} {design} independent columns=age")))
        });
        assert!(a.estimates.len() == b.estimates.len() && !a.estimates.is_empty());
        for (a, b) in a.estimates.iter().zip(&b.estimates) {
            assert_close(a.estimate, b.estimate, 1e-8);
            assert_close(a.se, b.se, 1e-8);
        }
    }
}

/// The last of R's regressions shows that the other terms are right.
#[test]
fn a_rare_level_with_no_events_loses_only_its_own_term() {
    let blank = |(row, line): (usize, &str)| match line.split_once(',') {
        Some((_, rest)) if row % 5 == 4 => format!("NA,{rest}\n"),
        _ => format!("{line}\n"),
    };
    let with_gaps = String::from_iter(COHORT.lines().enumerate().map(blank));
    let whole = found(&regressed(cohort(), "ill ~ site + age", ""), Method::Dr, "age").clone();
    for more in ["", "route=imputation", "family=risk-ratio", "methods=dr,mi,mr bootstrap=20"] {
        let analysis = analyse(&open(
            &with_gaps,
            &format!("regress=ill~site+age independent columns=crp {more}"),
        ));
        assert_noticed!(analysis.warnings, Notice::Fit(FitNotice::NoFiniteTerms(terms)) if terms == &["site=rare"]);
        assert!(analysis.estimate(Method::Dr, "site=rare").is_none() && analysis.best().is_some());
        assert!(
            analysis.estimates.iter().all(|it| it.estimate.is_finite() && it.se < 2.0),
            "{more}"
        );
        assert_close(found(&analysis, Method::Dr, "age").estimate, whole.estimate, 2.0 * whole.se);
    }
    let first = analyse(&open(COHORT, "regress=ill~site+age reference=site=rare independent"));
    assert_close(first.best().unwrap().estimate, whole.estimate, 1e-8);
}

/// Imputing x by a straight line, and squaring it afterwards, gives about 0.6.
#[test]
fn a_square_of_a_partly_missing_number_keeps_its_coefficient() {
    let data = draw("w,x,z,y", 4000, 1, |d| {
        let w = d.normal();
        let (x, z) = (0.3 * w + d.normal(), d.normal());
        let y = x + x * x + z + d.normal();
        vec![w, d.seen(x, 1.2 - 0.3 * y), d.seen(z, 2.0 + w), y]
    });
    let mut written = String::from("w,x,z,y\n");
    let table = data.table();
    for row in 0..table.rows() {
        written +=
            &(table.columns().iter().map(|it| it.cell(row).unwrap_or("NA".into())).join(",")
                + "\n");
    }
    let derived = open(&written, "derive=square=x^2 regress=y~x+square+z methods=dr,mi");
    let typed = asking(data, None, &[("regress", "y ~ x + I(x^2) + z"), ("methods", "dr,mi,em")]);
    for (study, term) in [(derived, "square"), (typed, "I(x^2)")] {
        let analysis = analyse(&study);
        for method in [Method::Dr, Method::Mi] {
            let own = found(&analysis, method, term);
            assert!((own.estimate - 1.0).abs() < 3.0 * own.se && own.se < 0.04, "{own:?}");
        }
        if term != "square" {
            let reason = why_withheld(&analysis, Method::Em);
            assert_is!(reason, Reason::Model(ModelReason::BeyondNormalModel(_)));
        }
    }
}

#[test]
fn a_number_that_is_imputed_as_its_logarithm_gets_values_that_it_has_had() {
    let data = draw("w,x,y", 300, 2, |d| {
        let w = d.normal();
        let x = (w + d.normal()).exp();
        let y = x.ln() + d.normal();
        vec![d.seen(w, 2.0), d.seen(x, 1.0 - 0.5 * y), y]
    });
    let recorded = data.table().find("x").unwrap().clone();
    let asked = asking(data, None, &[("regress", "y ~ log(x)")]);
    let imputed = study::impute(&asked, &Job::default()).unwrap().unwrap();
    assert!(imputed.model.iter().any(|line| line.to_string().starts_with("log(x): matched")));
    let (copy, rows) = (completed(&asked), 0..recorded.rows());
    let has_had = |row: usize| {
        rows.clone().any(|it| recorded.number(it) == copy.find("x").unwrap().number(row))
    };
    assert!(recorded.missing() > 50 && rows.clone().all(has_had));
}

/// With x complete, the slope moves by that of a regression of the shifts themselves.
#[test]
fn a_shift_is_on_the_scale_of_a_transformed_outcome() {
    let row = |(it, noise): (usize, f64)| match it % 3 == 0 && it > 60 {
        true => format!("{it},NA\n"),
        false => format!("{it},{}\n", (0.01 * it as f64 + noise).exp()),
    };
    let file = format!(
        "x,y\n{}",
        String::from_iter((0..150).map(|it| (it, (it as f64 * 1.7).sin())).map(row))
    );
    let study = open(file, "regress=log(y)~x delta=0,2 independent");
    let found = study::sensitivity(&study, &Job::default()).unwrap();
    let [before, after] = [0, 1].map(|place| found.curves[0].points[place].estimate);
    let gaps = (61..150).filter(|it| it % 3 == 0).map(|it| f64::from(it) - 74.5);
    let squares: f64 = (0..150).map(|it| (f64::from(it) - 74.5).powi(2)).sum();
    assert_close(after - before, 2.0 * gaps.sum::<f64>() / squares, 1e-10);
}

#[test]
fn a_formula_that_cannot_be_computed_says_where_and_why() {
    let file = "y,x,g,t\n1,2,a,1\n2,3,b,1\n4,NA,a,1\n3,-1,b,2\n5,0,a,1\n9,4,b,1\n7,6,a,3\n";
    let formulas = [
        "y~log(x)",
        "y~x:x",
        "y~x*x",
        "y~x^2",
        "y~x+t-g",
        "y~x+t-1",
        "y~sin(x)",
        "y~log(g)",
        "y~ns(x)",
        "y~ns(t,3)",
        "y~poly(t,3)",
        "y~cut(x,3)",
        "y~cut(x,9,10)",
        "y~I(g=='c')",
        "y~I(g='a')",
        "y~log(x",
        "y~x:offset(t)",
        "log(y)~y",
        "ns(y,2)~x",
        "y~I(1<x<3)",
        "y~ns(x,2,intercept=TRUE)",
    ];
    let fault = |formula: &str| {
        let mut study = open(file, "independent");
        let mut overrides = study::Overrides::default();
        overrides.set("regress", &formula.replace('-', " - ")).unwrap();
        let failed =
            overrides.apply(&mut study).and_then(|_| study::analyse(&study, &Job::default()));
        format!("{:#}\n", failed.map(drop).expect_err(formula))
    };
    let families =
        ["regress=y~x family=risk-ratio", "regress=x~y family=poisson", "mean=y family=linear"];
    let families =
        families.map(|it| format!("{:#}\n", refusal(file, &format!("{it} independent"))));
    insta::assert_snapshot!(formulas.map(fault).concat() + &families.concat());
}

#[test]
fn a_column_keeps_a_name_that_looks_like_a_call_or_a_difference() {
    let names = ["log(x)", "a - b", "(n)", "x^2", "."];
    let formula = format!("log(x) ~ {}", names[1..].join(" + "));
    let asked = Estimand::parse_regression(&formula, |name| names.contains(&name)).unwrap();
    assert_eq!(asked.columns(), names);
    assert_eq!(
        Estimand::parse_regression(&asked.regression_text().unwrap(), |_| false).unwrap(),
        asked
    );

    let saved = "version = 1\ngraph = 'dag { \"a - b\" -> \"log(x)\" }'\n[question]\nregress = 'log(x) ~ a - b'\n";
    let study = study::file::StudyFile::parse("s.toml", saved).unwrap().with_data(None).unwrap();
    assert_eq!(study.estimand.unwrap().columns(), names[..2]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_formula_that_parses_reads_back(text in r#"(a|b|é|log\(|ns\(|I\(|offset\(|\(|\)|\)|, ?2|\^2|[-+*:. `'"1]| - ){0,10}"#) {
        if let Ok(formula) = format!("y~{text}").parse::<Formula>() {
            prop_assert_eq!(formula.to_string().parse::<Formula>().unwrap(), formula);
        }
    }
}
