//! A confounded effect has no number anywhere, and one that is not keeps its confounders everywhere.

use lacuna::job::Job;
use lacuna::question::Method;
use lacuna::study::{self, Pinned, Study};

use crate::it::graph::graph;
use crate::it::questions::asking;

const SOUND: &str = "age -> {qsmk wt82_71 R_wt82_71}; qsmk -> {wt82_71 R_wt82_71}";

fn nhefs(text: Option<&str>, settings: &[(&str, &str)]) -> Study {
    let data = study::sample("nhefs").unwrap().data.unwrap();
    asking(data, text, &[&[("effect", "wt82_71 ~ qsmk")], settings].concat())
}

#[test]
fn no_method_gives_an_estimate_and_each_gives_the_verdict() {
    let all = [("methods", "all"), ("bootstrap", "20")];
    let hidden = format!("{SOUND}; qsmk <-> wt82_71");
    for (study, named) in [
        (nhefs(Some(&hidden), &all), "qsmk <-> wt82_71"),
        (nhefs(Some(SOUND), &[all[0], ("adjust", "1")]), "qsmk <- age -> wt82_71"),
        (nhefs(None, &[all[0], ("columns", "age,sex")]), "not causal"),
    ] {
        let analysis = study::analyse(&study, &Job::default()).unwrap();
        assert!(analysis.estimates.is_empty() && analysis.rival.is_none());
        assert_eq!(analysis.withheld.len(), Method::ALL.len());
        for withheld in &analysis.withheld {
            assert!(withheld.reason.to_string().contains(named), "{withheld:?}");
        }
        let error = study::sensitivity(&study, &Job::default()).unwrap_err();
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn a_comparison_adjusts_each_graph_and_the_reference_for_the_set_that_is_theirs() {
    let texts = [SOUND, &SOUND.replace("{qsmk wt82_71 R", "{qsmk R")];
    let graphs = texts.map(|text| Pinned { name: text.into(), graph: graph(text) });
    let found = study::compare(&nhefs(Some(SOUND), &[]), &graphs, &Job::default()).unwrap();
    let answers = [&found.models[0].answers, &found.models[1].answers, &found.reference];
    assert_eq!(
        answers.map(|it| it.adjustment.as_ref().unwrap().all().concat()),
        ["age", "", "age"]
    );
    let [adjusted, crude, reference] = answers.map(|it| it.best.as_ref().unwrap().estimate);
    assert!(
        adjusted > crude + 0.3 && (adjusted - reference).abs() < 0.02,
        "{adjusted} {crude} {reference}"
    );
}
