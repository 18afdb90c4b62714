//! What counts as the event, what is refused, and where the data cannot answer.

use lacuna::notice::FollowUpNotice;
use lacuna::question::Estimand;

use super::{COHORT, analyse, labels, notices, try_analyse};

/// Sixty people, of whom every third has the second of `endings`.
fn ending_in(name: &str, endings: [&str; 2]) -> String {
    let row = |it: usize| {
        format!("{},{},{}\n", 1 + it * 7 % 31, endings[usize::from(it.is_multiple_of(3))], it % 2)
    };
    format!("t,{name},x\n{}", String::from_iter((0..60).map(row)))
}

fn refusal(file: &str, settings: &str) -> String {
    format!("{:#}", try_analyse(file, settings).map(drop).unwrap_err())
}

#[test]
fn the_event_is_the_level_that_convention_or_its_word_says() {
    for endings in [
        ["0", "1"],
        ["1", "2"],
        ["no", "yes"],
        ["alive", "dead"],
        ["Living", "Deceased"],
        ["well", "died"],
    ] {
        let tally = analyse(&ending_in("e", endings), "survival=t,e").follow_up.unwrap();
        assert_eq!(
            (tally.events, tally.censored, tally.event),
            (20.0, 40.0, format!("e={}", endings[1]))
        );
    }
}

#[test]
fn a_population_with_only_rs_code_for_censoring_has_no_events() {
    let analysis = analyse(&ending_in("e", ["1", "2"]), "survival=t,e;at=5;where=e=1");
    assert_eq!((analysis.best().unwrap().estimate, analysis.follow_up.unwrap().events), (1.0, 0.0));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let plain = ending_in("e", ["0", "1"]);
    let cases = [
        (
            COHORT,
            "survival=time,status;columns=x",
            "status has 3 values (0, 1 and 2); say which is the event, as in status == 2",
        ),
        (COHORT, "survival=died,time;columns=x", "the time comes first"),
        (COHORT, "survival=arm,died;columns=x", "arm is not a number"),
        (COHORT, "survival=time,status==3;columns=x", "no row has the event status=3"),
        (&ending_in("CNSR", ["0", "1"]), "survival=t,CNSR", "could mean the event or its absence"),
        (&plain.replacen("\n8,", "\n-8,", 1), "survival=t,e", "d.csv, line 3: t is -8"),
        (&plain, "survival=t,e;at=99", "the longest t is 31"),
        (&plain, "survival=t,e;at=-1", "cannot be negative"),
        (&plain, "survival=t,e;by=e", "e is part of the outcome"),
        (&plain, "regress=Surv(t, e) ~ x + t", "t is part of the outcome"),
        (&plain, "regress=Surv(t, e) ~ 1", "needs a predictor"),
    ];
    for (file, settings, words) in cases {
        let found = refusal(file, settings);
        assert!(found.contains(words), "{settings}: {found}");
    }
}

#[test]
fn what_coxph_has_beyond_right_censoring_is_refused_by_name() {
    let cases = [
        ("Surv(start, stop, e) ~ x", "Surv(start, stop, event), are not supported"),
        ("Surv(start, stop, e == 2) ~ x", "Surv(start, stop, event), are not supported"),
        ("Surv(t, e) ~ x + strata(g)", "strata() is not supported"),
        ("Surv(t, e) ~ cluster(id) + x", "cluster() is not supported"),
        ("Surv(t) ~ x", "a comma and the event"),
    ];
    for (formula, words) in cases {
        let found = Estimand::parse_regression(formula, |_| false).unwrap_err().to_string();
        assert!(found.contains(words), "{found}");
    }
    for formula in ["Surv(`a,b`, `c,d`) ~ x", "Surv(t, why == 'lung, left') ~ log(x)"] {
        let asked = Estimand::parse_regression(formula, |_| false).unwrap();
        assert_eq!(
            Estimand::parse_regression(&asked.regression_text().unwrap(), |_| false).unwrap(),
            asked
        );
    }
}

#[test]
fn a_level_with_no_events_gets_no_number_and_leaves_the_rest() {
    let estimated = |file: &str| {
        let analysis = analyse(file, "regress=Surv(month, died) ~ kind + x;columns=x;methods=dr");
        let lost = analysis.warnings.iter().any(|it| it.to_string().contains("kind=q"));
        let terms = Vec::from_iter(analysis.estimates.iter().map(|it| it.term.clone()));
        (
            terms,
            lost,
            analysis.best().unwrap().term.clone(),
            analysis.estimates.last().unwrap().estimate,
        )
    };
    let (last, first) = (estimated(COHORT), estimated(&COHORT.replace(",r\n", ",o\n")));
    assert_eq!((last.0, last.1), (vec!["kind=q".to_owned(), "x".to_owned()], false));
    // As the reference, it takes with it every term that is compared with it.
    assert_eq!((first.0, first.1, &*first.2), (vec!["x".to_owned()], true, "x"));
    assert!((last.3 - first.3).abs() < 1e-8);
}

#[test]
fn a_predictor_that_orders_the_events_gets_no_number() {
    let rows = String::from_iter(
        (0..50).map(|it| format!("{},{},{}.5\n", it + 1, u8::from(it % 4 > 0), it)),
    );
    let found = analyse(&format!("t,e,x\n{rows}"), "regress=Surv(t, e) ~ x");
    assert!(
        found.estimates.is_empty() && !(found.withheld.is_empty() && found.warnings.is_empty())
    );
}

#[test]
fn no_group_gets_a_number_past_its_follow_up() {
    let row = |it: usize| {
        format!(
            "{},{},{}\n",
            1 + it % if it < 80 { 40 } else { 20 },
            it % 3 / 2,
            ["a", "b"][it / 80]
        )
    };
    let file = format!("t,e,g\n{}", String::from_iter((0..160).map(row)));
    let analysis = analyse(&file, "survival=t,e;by=g;at=30,10");
    assert_eq!(labels(&analysis), ["a at 30", "a at 10", "b at 10", "b - a at 10"]);
    let past = FollowUpNotice::PastFollowUp {
        group: Some("g=b".into()),
        times: vec![30.0],
        longest: 20.0,
    };
    assert_eq!(notices(&analysis), [&past]);
    let alone = analyse(&file, "survival=t,e;by=g;at=10");
    assert_eq!(
        analysis.best().map(|it| (it.low, it.high)),
        alone.best().map(|it| (it.low, it.high))
    );
    assert_eq!(labels(&analyse(&file, "survival=t,e;by=g")).last(), Some(&"b - a at 15"));
}
