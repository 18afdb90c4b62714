//! Graphs whose verdicts are known from the literature or from exact computation.

use lacuna::identify::{PlanRule, Verdict};
use serde_json::Value;

use super::{asked, judged};
use crate::it::graph::fixture;

pub fn cases(file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(fixture(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Checks both laws, and returns whether an identified target law was left undetermined.
fn is_undetermined(case: &Value) -> bool {
    let found = judged(case["graph"].as_str().unwrap());
    assert_eq!(found.full_law.verdict.name(), case["full_law"], "{case}");
    let undetermined = found.target_law.verdict == Verdict::Undetermined;
    assert!(!undetermined || case["target_law"] == "identified", "{case}");
    assert!(undetermined || found.target_law.verdict.name() == case["target_law"], "{case}");
    undetermined
}

#[test]
fn no_verdict_on_three_variables_is_wrong_and_at_most_six_are_undetermined() {
    let cases = cases("three-variables.jsonl");
    assert_eq!(cases.len(), 1600);
    let undetermined = cases.iter().filter(|case| is_undetermined(case)).count();
    assert!(undetermined <= 6, "{undetermined}");
}

#[test]
fn plans_on_three_variables_use_the_expected_rule() {
    for case in cases("three-variables.jsonl") {
        let found = judged(case["graph"].as_str().unwrap());
        if let Some(rule) =
            found.target_law.plan().map(|plan| plan.rule()).filter(|&r| r != PlanRule::Retry)
        {
            assert_eq!(rule.name(), case["plan"], "{case}");
        }
    }
}

#[test]
fn no_published_verdict_is_wrong_and_at_most_one_identified_target_law_is_missed() {
    let cases = cases("published.jsonl");
    assert_eq!(cases.len(), 38);
    let missed = cases.iter().filter(|case| is_undetermined(case));
    let missed: Vec<&Value> = missed.map(|case| &case["name"]).collect();
    println!("missed: {missed:?}");
    assert!(missed.len() <= 1, "{missed:?}");
}

#[test]
fn every_published_estimand_gets_its_verdict() {
    let mut count = 0;
    for case in cases("published.jsonl") {
        for (estimand, expected) in case["estimands"].as_object().unwrap() {
            let names: Vec<&str> = estimand[2..estimand.len() - 1].split(['|', ',']).collect();
            let found = asked(case["graph"].as_str().unwrap(), names[0], &names[1..]);
            assert_eq!(found.verdict.name(), expected, "{estimand} in {case}");
            count += 1;
        }
    }
    assert_eq!(count, 31);
}
