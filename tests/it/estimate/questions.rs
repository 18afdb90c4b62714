//! Groups, subgroups, designs, and questions that make no sense.

use lacuna::notice::{
    Explanation, Extent, FitReason, GraphReason, Location, Notice, Reason, StudyNotice, Whereabouts,
};
use lacuna::question::Method::{CompleteCase, Dr, Ipw, Regression};
use lacuna::question::{Condition, Estimand, Formula};
use proptest::prelude::*;

use super::designs::{draw, kept};
use super::{
    ADJUSTED, analyse, assert_close, error, fit_reason, found, narrowed, reason, study, trial,
    with_basis,
};
use crate::it::facts::cause;

#[test]
fn groups_equal_separate_analyses_and_their_difference_adds_variances() {
    let by = analyse(&with_basis(study(trial(), "mar: sex,y,v1", "v1 by sex"), "linear"));
    let [women, men] = ["sex=f", "sex=m"].map(|filter| {
        analyse(&narrowed(with_basis(study(trial(), "mar: y,v1", "v1"), "linear"), filter))
    });
    for method in [CompleteCase, Regression] {
        let [women, men] = [&women, &men].map(|analysis| found(analysis, method, "mean"));
        assert_close(found(&by, method, "f").estimate, women.estimate, 1e-10);
        assert_close(found(&by, method, "m - f").estimate, men.estimate - women.estimate, 1e-10);
        assert_close(found(&by, method, "m - f").se, men.se.hypot(women.se), 1e-10);
    }
}

/// Dropping the rows where smoking is unknown would select on y.
#[test]
fn a_filter_on_a_partly_missing_column_is_a_subgroup() {
    let data = draw("y,smoker", 20_000, 1, |d| {
        let smoker = d.binary(0.0);
        let y = 2.0 * smoker + d.normal();
        vec![y, d.seen(smoker, 2.0 - y)]
    });
    let analysis = analyse(&narrowed(study(data, "mar: y,smoker", "y"), "smoker=1"));
    assert_noticed!(analysis.warnings, Notice::Study(StudyNotice::Subgroup { column, .. }) if column == "smoker");
    let dropped = found(&analysis, CompleteCase, "mean");
    assert!(!dropped.justified && dropped.estimate < 1.7);
    for method in [Ipw, Dr] {
        assert_close(
            found(&analysis, method, "mean").estimate,
            2.0,
            3.0 * found(&analysis, method, "mean").se,
        );
    }
}

/// Among smokers x has mean 0.4 / 0.5, so packs has mean 10 + 2 · 0.8.
#[test]
fn blanks_where_a_question_does_not_apply_are_not_nonresponse() {
    let data = draw("x,smoker,packs", 30_000, 1, |d| {
        let x = d.binary(0.0);
        let (smoker, packs) =
            (f64::from(d.uniform(0.0, 1.0) < 0.2 + 0.6 * x), 10.0 + 2.0 * x + d.normal());
        vec![x, d.seen(smoker, 2.0 - x), kept(packs, smoker == 1.0 && d.happens(2.0 - 2.0 * x))]
    });
    let drawn = "dag { x -> { smoker packs R_packs R_smoker }; smoker -> { packs R_packs } }";
    let nonsmokers = Whereabouts::With(vec![Extent::Level("smoker".into(), "0".into())]);
    let whole = analyse(&study(data.clone(), drawn, "packs"));
    assert_is!(fit_reason(&whole, Dr), FitReason::Unsupported(rows) if rows.place == nonsmokers);
    for graph in [drawn, "mar: x,smoker,packs"] {
        let analysis = analyse(&narrowed(study(data.clone(), graph, "packs"), "smoker=1"));
        for method in ADJUSTED {
            assert_close(found(&analysis, method, "mean").estimate, 11.6, 0.045);
        }
    }
    let mnar = analyse(&narrowed(
        study(data, "dag { x -> smoker -> packs -> R_smoker; x -> R_packs }", "packs"),
        "smoker=1",
    ));
    assert_eq!(*fit_reason(&mnar, Dr), FitReason::DoesNotApply("smoker=1".into()));
}

#[test]
fn known_probabilities_give_the_hajek_mean_and_its_variance() {
    let mut rows = Vec::new();
    let data = draw("x,p,y", 500, 1, |d| {
        let x = d.normal();
        let (p, y) = (if x > 0.0 { 0.8 } else { 0.2 }, x + d.normal());
        let y = kept(y, d.uniform(0.0, 1.0) < p);
        rows.extend((!y.is_nan()).then_some((p, y)));
        vec![x, p, y]
    });
    let mut study = study(data, "mcar: x,y", "y");
    study.options.response_probability = Some("p".into());
    let analysis = analyse(&study);
    let total: f64 = rows.iter().map(|(p, _)| 1.0 / p).sum();
    let mean = rows.iter().map(|(p, y)| y / p).sum::<f64>() / total;
    let se = rows.iter().map(|(p, y)| ((y - mean) / p / total).powi(2)).sum::<f64>().sqrt();
    assert_close(found(&analysis, Ipw, "mean").estimate, mean, 1e-12);
    assert_close(found(&analysis, Ipw, "mean").se, se, 1e-12);
    assert!(
        found(&analysis, Dr, "mean").se < se && !found(&analysis, CompleteCase, "mean").justified
    );
}

#[test]
fn nothing_adjusted_is_shown_when_nothing_is_identified() {
    let analysis = analyse(&study(trial(), "dag { y -> v1 -> R_v1; y -> R_v1 }", "v1"));
    for method in ADJUSTED {
        assert_is!(reason(&analysis, method), Reason::Graph(GraphReason::Unidentified(why))
            if matches!(&**why, Explanation::Inestimable { subject, .. } if subject.outcome == ["v1"]));
    }
    assert!(analysis.best().is_none() && analysis.odds_ratios.is_empty());
}

#[test]
fn rows_that_break_dropout_are_named_and_can_be_made_monotone() {
    let mut row = 0;
    let data = draw("base,v1,v2", 400, 1, |d| {
        row += 1;
        let [base, v1, v2] = [(); 3].map(|()| d.normal());
        let stays = d.happens(1.5) && row != 7;
        vec![base, kept(v1, stays), kept(v2, row == 7 || (stays && d.happens(1.0 + v1)))]
    });
    let mut study = study(data, "dropout: base,v1,v2", "v2");
    assert!(analyse(&study).estimate(Dr, "mean").is_some(), "as recorded, a gap does no harm");
    study.graph = study.graph.under_other_reading().unwrap();
    let analysis = analyse(&study);
    assert_noticed!(analysis.warnings, Notice::Study(StudyNotice::Returns { rows, is_blanked: false, .. })
        if matches!(rows[..], [Location::Row(7) | Location::Line(7)]));
    assert!(analysis.estimate(Dr, "mean").is_none());
    study.options.monotone = true;
    assert_eq!(analyse(&study).diagnostics.unwrap().hazards.len(), 2);
}

#[test]
fn senseless_questions_name_their_cause() {
    let asking = |question: &str| study(trial(), "mar: arm,sex,age,y,cured,v1", question);
    let mut unknown = asking("y");
    unknown.estimand = Some(Estimand::Regression("y ~ agee".parse().unwrap()));
    let mut negative = asking("y");
    negative.population.weights = Some("v2".into());
    let mut no_chance = asking("v1");
    no_chance.options.response_probability = Some("age".into());
    let lone = error(&narrowed(asking("v1 by age"), "age>60"));
    assert_is!(cause(&lone), Reason::Fit(FitReason::TinyGroup { is_empty: false, .. }));
    let studies = [
        unknown,
        negative,
        no_chance,
        narrowed(asking("cured ~ age"), "cured=yes"),
        asking("arm ~ age"),
        asking("age by y"),
        narrowed(asking("y"), "age>200"),
        narrowed(asking("y"), "sex=x"),
        narrowed(asking("y"), "sex>f"),
        narrowed(asking("y"), "age<old"),
    ];
    let errors = studies.map(|study| format!("{:#}", error(&study))).join("\n");
    insta::assert_snapshot!(errors.replace(concat!(env!("CARGO_MANIFEST_DIR"), "/"), ""));
}

#[test]
fn a_separated_logistic_regression_is_withheld() {
    let data = draw("x,y", 50, 1, |d| {
        let x = d.normal();
        vec![x, f64::from(x > 0.0)]
    });
    let analysis = analyse(&study(data, "mar: x,y", "y ~ x"));
    assert_is!(fit_reason(&analysis, Dr), FitReason::NoFiniteSolution { family: "logistic", .. });
}

#[test]
fn formulas_expand_as_in_r_and_errors_give_the_place() {
    let written = |text: &str| {
        text.parse::<Formula>()
            .map(|formula| formula.to_string())
            .unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(written("y~a*b*c + b:a + 1"), "y ~ a + b + c + a:b + a:c + b:c + a:b:c");
    assert_eq!(written("`a+b` ~ Größe (cm) + 2nd-visit"), "`a+b` ~ Größe (cm) + 2nd-visit");
    let expands_past_the_limit = format!("y ~ {}*b*c*d*e*f", "a".repeat(600));
    let refused = ["y ~ a + + b", "y ~ 0 + a", "y ~ a*b*c*d*e*f*g*h*i", &expands_past_the_limit];
    let either = "a=1 | b=2".parse::<Condition>().unwrap_err();
    insta::assert_snapshot!(format!("{}\n{either}", refused.map(written).join("\n")));
    assert_eq!("length=>6m".parse::<Condition>().unwrap().tests[0].value, ">6m");
}

/// Without arm a, the other differences are from another reference, and every place has moved.
#[test]
fn a_term_keeps_its_id_in_other_rows() {
    let [all, fewer] = ["age>0", "arm!=a"]
        .map(|filter| analyse(&narrowed(study(trial(), "mar: arm,y", "y by arm"), filter)));
    let shared = fewer.terms.iter().filter_map(|own| all.terms.iter().find(|it| it.id == own.id));
    assert_eq!(Vec::from_iter(shared.map(|term| &term.label)), ["b", "c"]);
    assert_eq!(found(&all, Dr, "c").term_id, found(&fewer, Ipw, "c").term_id);
    let is_plain =
        |question| analyse(&study(trial(), "mar: arm,y", question)).terms[0].id.is_plain_mean();
    assert_eq!(
        ["y", "y>4", "arm", "y by arm", "y ~ arm"].map(is_plain),
        [true, true, false, false, false]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_parses_is_written_so_that_it_reads_back(text in "[ab1 é体`'\"~+*:&|=!<>\\n]{0,14}") {
        if let Ok(formula) = format!("y~{text}").parse::<Formula>() {
            prop_assert_eq!(formula.to_string().parse::<Formula>().unwrap(), formula);
        }
        if let Ok(estimand) = Estimand::parse_mean(&text, None, |_| text.len() % 2 == 0) {
            prop_assert_eq!(Estimand::parse_mean(&estimand.mean_text().unwrap(), None, |_| false).unwrap(), estimand);
        }
    }
}
