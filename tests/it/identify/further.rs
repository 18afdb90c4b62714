//! Pruning, indicators as covariates, strata and peeling: what they find, and how it is put.

use lacuna::identify::{Query, identify};
use lacuna::job::Job;
use lacuna::report::document;

use super::asked;
use super::known::cases;
use super::sampled::{
    Asked, COLLUDER, COVARIATE, EXPANDED, PEELED, PRUNED, STRATUM, Values, WEIGHTED_STRATUM, World,
};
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

#[test]
fn each_rule_has_its_sentence_and_its_formula() {
    let none: &[&str] = &[];
    let means = [PRUNED, COVARIATE, STRATUM, WEIGHTED_STRATUM, PEELED].map(|edges| (edges, none));
    let written = means.into_iter().chain([(EXPANDED, &["a"][..])]).map(|(edges, given)| {
        let answer = asked(edges, "y", given);
        let formula = answer.formula().unwrap();
        assert_eq!(formula.text.len(), formula.latex.len());
        format!("{edges}\n{}\n{}\n{}\n", answer.why, formula.text.join("\n"), formula.latex[0])
    });
    insta::assert_snapshot!(written.collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_methods_paragraph_claims_double_robustness_only_for_the_odds_ratios() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        (COVARIATE, Asked::Mean, "The covariates included whether a was observed (R_a)."),
        (COLLUDER, Asked::Mean, "The augmented estimate is in calibrated form"),
        (WEIGHTED_STRATUM, Asked::Mean, "rows that had a, divided by their chance of that"),
        (EXPANDED, Asked::Slope, "y was taken to be independent of a"),
    ];
    for (place, (edges, asked, sentence)) in cases.into_iter().enumerate() {
        let (study, path) = (
            World::new(edges, Values::Normal, asked).study(400, 0),
            folder.path().join(format!("{place}.md")),
        );
        document::save(&study, &path, &Job::default()).unwrap();
        let report = std::fs::read_to_string(path).unwrap().replace('\\', "");
        let paragraph = report.split_once("## Methods\n\n").unwrap().1.lines().next().unwrap();
        assert!(paragraph.contains(sentence), "{paragraph}");
        let claims = paragraph.split(". ").filter(|it| !it.starts_with("No estimate is given"));
        let is_claimed = claims.into_iter().any(|it| it.contains("doubly robust"));
        assert_eq!(is_claimed, edges == COVARIATE, "{paragraph}");
    }
}
