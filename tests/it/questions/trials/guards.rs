//! What is refused, and what must never pass for a reference-based estimate.

use lacuna::fit::random::{Purpose, Stream};
use lacuna::job::Job;
use lacuna::notice::{Reason, TrialReason as Why};
use lacuna::question::Method;
use lacuna::study;

use super::{ADJUSTED, LONG, PLACEBO, TRIAL, analyse, assert_near, open, open_with, trial};
use crate::it::facts::{cause, why_withheld};

const JUMP: (&str, &str) = ("after-dropout", "jump");

#[track_caller]
fn refusal(study: &study::Study) -> Why {
    let found = analyse(study);
    assert!(found.estimates.is_empty() && found.rival.is_none());
    let Reason::Trial(why) = why_withheld(&found, Method::JumpToReference) else {
        panic!("{:?}", found.withheld)
    };
    why.clone()
}

#[test]
fn what_cannot_be_answered_is_withheld_with_no_other_number_in_its_place() {
    assert_is!(refusal(&trial(&[ADJUSTED, JUMP])), Why::NoReference { arm, .. } if arm == "arm");
    for (question, is_it) in [
        ("score.4 ~ base", (|why| *why == Why::NoArms) as fn(&Why) -> bool),
        ("score.4 ~ arm + score.2", |why| matches!(why, Why::GapsInPredictors(_))),
        ("I(score.4 > 22) ~ arm", |why| *why == Why::OtherQuestion),
        ("base ~ arm", |why| matches!(why, Why::NoVisits(_))),
    ] {
        let why = refusal(&trial(&[PLACEBO, JUMP, ("regress", question)]));
        assert!(is_it(&why), "{question}: {why:?}");
    }
    assert_is!(
        refusal(&trial(&[PLACEBO, JUMP, ADJUSTED, ("where", "arm!=placebo")])),
        Why::EmptyReference { .. }
    );
    let censored =
        "arm -> score.3 -> score.4; base -> score.4; score.4 -> R_score.4; arm -> R_score.3";
    let settings = [&LONG[..], &[PLACEBO, JUMP, ADJUSTED]].concat();
    assert_eq!(refusal(&open_with(TRIAL, Some(censored), &settings)), Why::NotAtRandom);
}

#[test]
fn other_methods_weights_and_imputations_are_refused_after_dropout() {
    let study = trial(&[PLACEBO, ADJUSTED, JUMP, ("methods", "all"), ("bootstrap", "600")]);
    let (found, job, otherwise) =
        (analyse(&study), Job::default(), Reason::from(Why::AssumesOtherwise));
    assert!(Method::ALL.into_iter().all(|method| *why_withheld(&found, method) == otherwise));
    let resampled = &found.bootstrap.as_ref().unwrap().intervals[found.headline];
    assert_eq!(resampled.method, Method::JumpToReference);
    assert_near(resampled.se.unwrap() / found.best().unwrap().se, 1.0, 0.15);
    assert_eq!(*cause(&study::impute(&study, &job).err().unwrap()), otherwise);
    assert_eq!(*cause(&study::row_weights(&study, Method::Ipw, &job).unwrap_err()), otherwise);
}

/// The arms truly differ by 1, and `z` drives both the last visit and dropout in one arm.
#[test]
fn where_a_variable_that_mmrm_leaves_out_matters_em_models_it() {
    let mut random = Stream::new(1, Purpose::Chain, 0);
    let rows = (0..1500).map(|person| {
        let (arm, z, first) = (f64::from(person % 2), random.normal(), random.normal());
        let last = arm + 2.0 * z + 0.5 * first + 0.5 * random.normal();
        let leaves = random.uniform() < lacuna::fit::expit(-1.0 + 1.5 * z * arm);
        format!("{arm},{z},{first},{}\n", if leaves { String::new() } else { last.to_string() })
    });
    let file = format!("arm,z,y1,y2\n{}", String::from_iter(rows));
    let asked = [("regress", "y2 ~ arm"), ("methods", "dr,em")];
    let drawn = "arm -> y2; z -> y2; y1 -> y2; z -> R_y2; arm -> R_y2";
    let [preset, drawn] =
        [None, Some(drawn)].map(|graph| analyse(&open_with(&file, graph, &asked)));
    assert!(preset.trial().is_some_and(|it| it.is_doubted && it.left_out == ["z"]));
    assert!(drawn.trial.is_none());
    for found in [preset, drawn] {
        let em = found.estimate(Method::Em, "arm").unwrap();
        assert_near(em.estimate, 1.0, 3.0 * em.se);
    }
    assert!(analyse(&open(&file, &asked[..1])).trial().unwrap().is_doubted);
}

#[test]
fn a_visit_that_follows_from_another_gives_a_reason() {
    let row = |person: usize| {
        let first = (person * person % 17) as f64;
        let last = if person.is_multiple_of(5) {
            String::new()
        } else {
            (first + (person % 7) as f64).to_string()
        };
        format!("{},{first},{},{last}\n", ["a", "b"][person % 2], first + 1.0)
    };
    let file = format!("arm,y1,y2,y3\n{}", String::from_iter((0..60).map(row)));
    let settings =
        [("regress", "y3 ~ arm"), ("reference", "arm=a"), ("columns", "arm,y1,y2,y3"), JUMP];
    assert_eq!(refusal(&open(&file, &settings)), Why::NoCovariance);
}
