//! When the data cannot support an answer, and when they can.

use lacuna::notice::{Extent, FitNotice, FitReason, Notice, Remark, Whereabouts};
use lacuna::question::Method::{CompleteCase, Dr};
use lacuna::study::{Analysis, Study};

use super::designs::{draw, kept};
use super::{ADJUSTED, analyse, assert_close, fit_reason, found, narrowed, study};

/// Like a labour survey: response falls with age, and is impossible where `is_silent`.
fn survey(rows: usize, is_silent: fn(f64, f64) -> bool, has_stray: bool) -> Study {
    let mut is_first = has_stray;
    let data = draw("age,male,wage", rows, 1, |d| {
        if std::mem::take(&mut is_first) {
            return vec![95.0, 0.0, 12.0];
        }
        let (age, male) = (d.uniform(16.0, 82.0).floor(), d.binary(0.0));
        let wage = 8.0 + 0.2 * age + 2.0 * male + 3.0 * d.normal();
        vec![age, male, kept(wage, d.happens(2.0 - 0.03 * age) && !is_silent(age, male))]
    });
    study(data, "mar: age,male,wage", "wage")
}

/// Where the rows are for which `dr` was withheld.
#[track_caller]
fn hole(analysis: &Analysis) -> Whereabouts {
    match fit_reason(analysis, Dr) {
        FitReason::Unsupported(rows) => rows.place.clone(),
        other => panic!("{other:?}"),
    }
}

fn is_about(place: &Whereabouts, extents: &[Extent]) -> bool {
    matches!(place, Whereabouts::With(found) | Whereabouts::SuchAs(found) if found == extents)
}

fn over(age: f64) -> Extent {
    Extent::Over("age".into(), age)
}

#[test]
fn a_silent_age_group_is_named_even_with_a_stray_respondent() {
    for (rows, has_stray) in [(5000, false), (5000, true), (40_000, true)] {
        let mut study = survey(rows, |age, _| age > 69.0, has_stray);
        let analysis = analyse(&study);
        for method in ADJUSTED {
            assert_is!(fit_reason(&analysis, method), FitReason::Unsupported(rows)
                if is_about(&rows.place, &[over(69.0)]) && rows.filter.as_deref() == Some("age<=69"));
        }
        assert!(!found(&analysis, CompleteCase, "mean").justified);
        let younger = analyse(&narrowed(study.clone(), "age<=69"));
        let estimate = found(&younger, Dr, "mean");
        assert_close(estimate.estimate, 9.0 + 0.2 * 42.5, 3.5 * estimate.se);
        study.options.extrapolate = true;
        let guessed = analyse(&study);
        assert!(found(&guessed, Dr, "mean").justified);
        assert_noticed!(guessed.warnings, Notice::Fit(FitNotice::UnsupportedRows(_)));
    }
}

#[test]
fn holes_inside_a_range_or_within_one_level_are_found() {
    let inside = analyse(&survey(3000, |age, _| (40.0..=47.0).contains(&age), false));
    assert!(is_about(&hole(&inside), &[Extent::Between("age".into(), 40.0, 47.0)]));
    let men = analyse(&survey(3000, |age, male| male == 1.0 && age > 35.0, false));
    assert!(is_about(&hole(&men), &[Extent::Level("male".into(), "1".into()), over(35.0)]));
}

#[test]
fn a_small_hole_only_warns() {
    let analysis = analyse(&survey(5000, |age, _| age > 79.0, false));
    assert!(found(&analysis, Dr, "mean").justified);
    assert_noticed!(analysis.warnings, Notice::Fit(FitNotice::UnsupportedRows(rows))
        if is_about(&rows.place, &[over(79.0)]));
}

#[test]
fn separation_by_a_combination_of_variables_is_withheld() {
    let data = draw("a,b,c,y", 150, 1, |d| {
        let [a, b, c] = [(); 3].map(|()| d.normal());
        vec![a, b, c, kept(d.normal(), a + b + c < 1.5)]
    });
    let analysis = analyse(&study(data, "mar: a,b,c,y", "y"));
    assert_is!(hole(&analysis), Whereabouts::Corner(names) if names == &["a", "b", "c"]);
}

#[test]
fn a_group_that_always_responds_is_harmless() {
    for columns in ["g,y", "g,x,y"] {
        let data = draw("g,x,y", 800, 1, |d| {
            let (g, x) = (d.binary(0.0), d.normal());
            vec![g, x, kept(2.0 * g + d.normal(), g == 1.0 || d.happens(0.0))]
        });
        let analysis = analyse(&study(data, &format!("mar: {columns}"), "y"));
        let ratio = &analysis.odds_ratios[0];
        assert_eq!((ratio.term.as_str(), ratio.odds_ratio, ratio.low), ("g=1", Some(0.0), None));
        for method in ADJUSTED {
            let estimate = found(&analysis, method, "mean");
            assert!(estimate.se < 0.08);
            assert_close(estimate.estimate, 1.0, 3.0 * estimate.se);
        }
    }
}

/// A fixed rule of 30 rows with 1% complete would refuse most of these.
#[test]
fn sound_data_with_few_complete_rows_are_not_refused() {
    for seed in 0..10 {
        let data = draw("x,z,y", 6000, seed, |d| {
            let (x, z, noise) = (d.normal(), d.normal(), d.normal());
            vec![x, z, d.seen(x + noise, -2.5 + 0.2 * x)]
        });
        assert_eq!(analyse(&study(data, "mar: x,z,y", "y")).withheld, []);
    }
}

#[test]
fn a_pattern_that_never_occurs_is_named_when_the_estimate_needs_it() {
    let data = draw("x,y", 400, 1, |d| {
        let (x, y, has_x) = (d.normal(), d.normal(), d.happens(1.0));
        vec![kept(x, has_x), kept(y, has_x && d.happens(1.0))]
    });
    let analysis = analyse(&study(data, "dag { x -> y; x -> R_y; y -> R_x }", "y"));
    assert_is!(fit_reason(&analysis, Dr), FitReason::PatternNeverOccurs { variable, causes }
        if variable == "x" && causes == &["y"]);
    let mut notes = analysis.odds_ratios.iter().flat_map(|ratio| &ratio.note);
    assert!(notes.any(|note| note.remarks == [Remark::NoRows]));
}

#[test]
fn a_mechanism_that_cannot_give_the_patterns_is_called_a_poor_fit() {
    let data = draw("x,y", 1500, 1, |d| {
        let (x, y, has_x) = (d.normal(), d.normal(), d.happens(1.5));
        vec![kept(x, has_x), d.seen(y, if has_x { 2.0 } else { -0.5 })]
    });
    let apart = analyse(&study(data.clone(), "dag { x -> y; R_x; R_y }", "y ~ x"));
    assert_noticed!(apart.warnings, Notice::Fit(FitNotice::PoorFit { .. }));
    let linked = analyse(&study(data, "dag { x -> y; R_x -> R_y }", "y ~ x"));
    assert_unnoticed!(linked.warnings, Notice::Fit(FitNotice::PoorFit { .. }));
}
