//! Arms that do not overlap, awkward confounders, and questions that make no sense.

use lacuna::job::Job;
use lacuna::notice::{EffectReason, FitNotice, FitReason, Notice, Reason};
use lacuna::question::Method;
use lacuna::study::{self, Analysis, Study};

use super::ADJUSTED;
use super::coverage::{Gaps, one_time};
use crate::it::estimate::designs::{Draw, draw};
use crate::it::estimate::{analyse, assert_close, found, narrowed, read};
use crate::it::facts::{cause, why_withheld};
use crate::it::questions::asking;

/// The effect is 1. `treat` takes x, w and the site, of which the last has a fiftieth of the rows.
fn cohort(treat: impl Fn(&mut Draw, [f64; 3]) -> f64, settings: &[(&str, &str)]) -> Study {
    let data = draw("x,w,site,a,y", 800, 3, |d| {
        let (x, w, site) =
            (d.uniform(-2.0, 2.0), d.uniform(-2.0, 2.0), d.uniform(0.0, 2.04).floor());
        let a = treat(d, [x, w, site]);
        let y = a + x + 0.5 * w + 20.0 * f64::from(site == 2.0) + 0.3 * d.normal();
        vec![x, w, site, a, d.seen(y, 2.0 + 0.3 * x)]
    });
    asking(
        data,
        None,
        &[&[("effect", "y ~ a"), ("adjust", "x + w + factor(site)")], settings].concat(),
    )
}

fn extrapolates(analysis: &Analysis) -> bool {
    analysis.warnings.iter().any(|it| matches!(it, Notice::Fit(FitNotice::UnsupportedRows(_))))
}

#[test]
fn people_who_are_never_treated_withhold_every_method() {
    let treat = |d: &mut Draw, [x, ..]: [f64; 3]| d.binary(0.0) * f64::from(x < 1.2);
    let mut study = cohort(treat, &[("methods", "complete-case,ipw,dr,mi")]);
    let analysis = analyse(&study);
    assert!(analysis.estimates.is_empty());
    for method in [Method::CompleteCase, Method::Ipw, Method::Dr, Method::Mi] {
        let Reason::Fit(FitReason::NoOverlap(rows)) = why_withheld(&analysis, method) else {
            panic!()
        };
        assert_eq!(
            (rows.variable.as_deref(), rows.place.variables()),
            (Some("a=1"), vec!["x".into()])
        );
        assert_close(rows.share, 0.2, 0.04);
    }
    let remedy = analysis.unsupported().unwrap().filter.as_ref().unwrap();
    let narrower = analyse(&narrowed(study.clone(), remedy));
    assert!(!extrapolates(&narrower));
    assert_close(narrower.best().unwrap().estimate, 1.0, 0.08);
    study.options.extrapolate = true;
    let guessed = analyse(&study);
    assert!(extrapolates(&guessed));
    assert_close(guessed.best().unwrap().estimate, 1.0, 0.1);
}

#[test]
fn a_corner_that_no_one_confounder_shows_is_found() {
    let analysis = analyse(&cohort(|d, [x, w, _]| d.binary(2.5 * (x + w)), &[]));
    assert!(matches!(why_withheld(&analysis, Method::Dr), Reason::Fit(FitReason::NoOverlap(_))));
}

#[test]
fn a_small_site_with_one_arm_borrows_its_mean_and_is_named() {
    let analysis =
        analyse(&cohort(|d, [x, _, site]| d.binary(0.5 * x) * f64::from(site < 2.0), &[]));
    assert!(extrapolates(&analysis));
    // Taking the site for the reference would cost a fiftieth of 20.
    assert_close(found(&analysis, Method::Dr, "difference").estimate, 1.0, 0.08);
}

#[test]
fn sound_overlap_raises_no_alarm_and_the_weights_balance_the_arms() {
    for seed in 0..5 {
        let analysis = analyse(&one_time(600, seed, false, Gaps::Outcome));
        assert!(!extrapolates(&analysis));
        let checks = analysis.diagnostics.unwrap().effect.unwrap();
        let of_c = checks.balance.iter().find(|it| it.term == "c").unwrap();
        assert!(of_c.before > 0.35 && of_c.after < 0.2, "{of_c:?}");
        let [untreated, treated] = &checks.arms[..] else { panic!() };
        assert_close(untreated.least_chance + treated.greatest_chance, 1.0, 1e-12);
        assert!(treated.weights.effective_rows < treated.weights.complete_rows);
    }
}

/// Within race=1, some 37 neighbouring values of cholesterol happen to have no one who quit.
#[test]
fn a_gap_that_chance_explains_raises_no_alarm() {
    let settings = [
        ("effect", "death ~ qsmk"),
        ("adjust", "sex + race + age + cholesterol"),
        ("methods", "dr"),
    ];
    let columns = ("columns", "qsmk,death,sex,race,age,cholesterol");
    let analysis = analyse(&asking(
        read("sample-data/nhefs.csv"),
        None,
        &[&settings[..], &[columns]].concat(),
    ));
    assert!(analysis.is_justified() && !extrapolates(&analysis));
}

#[test]
fn a_repeated_confounder_changes_nothing() {
    let [plain, repeated] = ["x + w", "x + w + I(x + 2 * w)"]
        .map(|terms| analyse(&cohort(|d, [x, ..]| d.binary(0.5 * x), &[("adjust", terms)])));
    for method in ADJUSTED.into_iter().filter(|&it| it != Method::Aipw) {
        let [a, b] = [&plain, &repeated].map(|it| found(it, method, "difference"));
        assert_close(a.estimate, b.estimate, 1e-8);
        assert_close(a.se, b.se, 1e-8);
    }
}

#[test]
fn questions_that_make_no_sense_are_errors() {
    let error = |effect: &str, adjust: &str| {
        let data = cohort(|d, _| d.binary(0.0), &[]).data.unwrap();
        let study = asking(data, None, &[("effect", effect), ("adjust", adjust)]);
        study::analyse(&study, &Job::default()).unwrap_err()
    };
    for (effect, is_among_several) in [("y ~ x", false), ("y ~ a + x", true)] {
        let expected = EffectReason::ManyValues { treatment: "x".into(), is_among_several };
        assert_eq!(*cause(&error(effect, "w")), expected.into());
    }
    for formula in ["y ~ 1", "y ~ y", "y ~ a * x", "y ~ log(a)"] {
        assert!(formula.parse::<lacuna::question::Effect>().is_err(), "{formula}");
    }
}

#[test]
fn methods_that_cannot_serve_an_effect_say_so() {
    let mut study = one_time(300, 0, false, Gaps::Treatment);
    study.options.methods = Method::ALL.to_vec();
    let analysis = analyse(&study);
    for method in [Method::Em, Method::Bayes] {
        assert_eq!(*why_withheld(&analysis, method), EffectReason::NoLikelihood.into());
    }
    assert_eq!(
        *why_withheld(&analysis, Method::Regression),
        EffectReason::NeedsTables(vec!["a".into()]).into()
    );
    assert!(matches!(why_withheld(&analysis, Method::Mr), Reason::Fit(FitReason::Robust(_))));
    let [dr, mi] = [Method::Dr, Method::Mi].map(|method| found(&analysis, method, "difference"));
    assert_close(mi.estimate, dr.estimate, dr.se);
}
