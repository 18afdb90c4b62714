//! Pruning, indicators as covariates, strata and peeling: what they find, and how it is put.

use lacuna::identify::{Query, identify};

use super::known::cases;
use crate::it::graph::graph;

#[test]
fn in_drawn_graphs_all_that_is_known_to_be_identified_is_found_and_nothing_that_is_refuted() {
    let (mut wrong, mut settled) = (Vec::new(), 0);
    for case in cases("drawn.jsonl") {
        let query = Query::new(&[case["mean"].as_str().unwrap()], &[]);
        let found = identify(&graph(case["graph"].as_str().unwrap()), Some(&query), None);
        let verdicts = [found.estimand.unwrap().verdict, found.target_law.verdict];
        for (key, verdict) in ["estimand", "target_law"].into_iter().zip(verdicts) {
            if case[key] == "unknown" {
                settled += usize::from(verdict.is_identified());
            } else if verdict.is_identified() != (case[key] == "identified") {
                wrong.push(format!("{key} of {case}"));
            }
        }
    }
    println!("{settled} of the open cases are identified");
    assert!(wrong.is_empty(), "{wrong:#?}");
}
