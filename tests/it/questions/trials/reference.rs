//! Against nlme, by tests/reference/trial.R, and against what must not change an answer.

use itertools::Itertools;
use lacuna::question::Method;

use super::{ADJUSTED, LONG, PLACEBO, TRIAL, analyse, assert_near, open, trial};

#[test]
fn mmrm_is_that_of_gls_whether_or_not_em_is_asked_for() {
    let (unasked, asked) =
        (trial(&[PLACEBO, ADJUSTED]), trial(&[PLACEBO, ADJUSTED, ("methods", "em")]));
    let (unasked, asked) = (analyse(&unasked), analyse(&asked));
    let found = &unasked.trial().unwrap().estimates;
    assert_eq!(*found, asked.estimates);
    let in_r = [
        ("(Intercept)", 12.199_941_2, 4.850_509_17),
        ("arm=high", -3.356_252_7, 2.104_677_75),
        ("arm=low", -3.469_868_1, 2.057_618_94),
        ("base", 0.577_804_7, 0.211_991_14),
    ];
    for (term, estimate, se) in in_r {
        let own = asked.estimate(Method::Em, term).unwrap();
        assert_near(own.estimate, estimate, 1e-4);
        assert_near(own.se, se, 1e-4);
    }
    assert_near(asked.best().unwrap().df.unwrap(), 35.819_89, 0.01);
}

/// Week 3 has gaps that later visits follow, which stay missing at random.
#[test]
fn reference_based_estimates_and_jackknife_errors_are_those_of_r() {
    let in_r = [
        ("jump", [(-3.154_528_9, 1.072_819_6), (-1.527_386_8, 1.279_269_1)]),
        ("copy", [(-3.706_374_3, 1.005_461_2), (-3.225_006_9, 1.353_951_4)]),
        ("increments", [(-3.696_931_6, 1.051_313_4), (-3.113_100_6, 1.388_469_7)]),
    ];
    for (assumed, weeks) in in_r {
        for (formula, (estimate, se)) in
            ["score.3 ~ arm + base", "score.4 ~ base + arm"].into_iter().zip(weeks)
        {
            let found =
                analyse(&trial(&[PLACEBO, ("regress", formula), ("after-dropout", assumed)]));
            let best = found.best().unwrap();
            assert_eq!(best.term, "arm=high");
            assert!(found.estimates.iter().all(|it| it.method == best.method));
            assert_near(best.estimate, estimate, 1e-4);
            assert_near(best.se, se, 1e-4);
        }
    }
}

#[test]
fn the_order_of_rows_counts_and_the_spelling_of_the_question_change_nothing() {
    let copy = ("after-dropout", "copy");
    let figures = |file: &str, settings: &[(&str, &str)]| {
        let found = analyse(&open(file, &[&LONG, &[PLACEBO, copy], settings].concat()));
        let (best, mmrm) =
            (found.best().unwrap(), &found.trial().unwrap().estimates[found.headline]);
        [best.estimate, best.se, mmrm.estimate, mmrm.se]
    };
    let agree =
        |a: [f64; 4], b: [f64; 4]| a.into_iter().zip(b).for_each(|(a, b)| assert_near(a, b, 1e-5));
    let (header, rows) = TRIAL.split_once('\n').unwrap();
    let usual = figures(TRIAL, &[ADJUSTED]);
    agree(usual, figures(&format!("{header}\n{}\n", rows.lines().rev().join("\n")), &[ADJUSTED]));
    agree(
        usual,
        figures(TRIAL, &[("regress", "I(score.4 - base + 1000000) ~ factor(arm) + base")]),
    );
    agree(
        figures(TRIAL, &[("regress", "score.4 ~ arm")]),
        figures(TRIAL, &[("mean", "score.4"), ("by", "arm")]),
    );

    let twins = String::from_iter(rows.lines().map(|row| format!("a{row}\nb{row}\n")));
    let counted = String::from_iter(
        rows.lines().enumerate().map(|(at, row)| format!("{row},{}\n", 2 - at / 4 % 2)),
    );
    let uneven = twins.lines().enumerate().filter(|(at, _)| at % 2 == 0 || at / 8 % 2 == 0);
    agree(
        figures(&format!("{header}\n{}\n", uneven.map(|it| it.1).join("\n")), &[ADJUSTED]),
        figures(&format!("{header},n\n{counted}"), &[ADJUSTED, ("counts", "n")]),
    );
    // Twins who share a cluster are one person's worth of evidence.
    let paired = String::from_iter(
        twins.lines().map(|row| format!("{row},{}\n", row[1..].split(',').next().unwrap())),
    );
    let clustered = figures(&format!("{header},pair\n{paired}"), &[ADJUSTED, ("cluster", "pair")]);
    assert_near(clustered[1] / usual[1], 1.0, 0.02);
}

/// The Drug Information Association's antidepressant trial may not be copied. `ANTIDEPRESSANT` names its
/// long file, as R's rbmi has it.
#[test]
#[ignore = "needs a file that is not in the repository"]
fn the_antidepressant_trial_gives_its_known_values() {
    let path = std::env::var("ANTIDEPRESSANT").expect("ANTIDEPRESSANT names the file");
    let file = std::fs::read_to_string(path).unwrap();
    let given = [
        ("subject", "PATIENT"),
        ("visit", "VISIT"),
        ("reference", "THERAPY=PLACEBO"),
        ("regress", "CHANGE.7 ~ THERAPY + BASVAL"),
    ];
    for (setting, known) in [
        (("methods", "em"), -2.8018),
        (("after-dropout", "jump"), -2.1256),
        (("after-dropout", "copy"), -2.3708),
        (("after-dropout", "increments"), -2.4492),
    ] {
        let found = analyse(&open(&file, &[&given[..], &[setting]].concat()));
        assert_near(found.best().unwrap().estimate, known, 1e-3);
        assert_near(found.trial().unwrap().estimates[1].se, 1.114, 1e-3);
    }
}
