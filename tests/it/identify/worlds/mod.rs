//! The rank test settles what the rules leave open, and each "not identified" has its two worlds.

mod drawn;
mod recompute;
mod shown;

use lacuna::graph::{Graph, Preset};
use lacuna::identify::{
    Disputed, Effort, Highlight, Identification, Inquiry, Query, Refutation, Verdict, by_rules,
    identify, settle, two_worlds, with_effort,
};
use lacuna::job::Job;
use lacuna::notice::RefutationKind;
use lacuna::report::{verdicts, worlds};
use rand::RngExt;
use serde_json::Value;

use super::known::cases;
use crate::it::graph::graph;
use drawn::drawn;

fn inquiry<'a>(graph: &'a Graph, query: &'a Query) -> Inquiry<'a> {
    Inquiry { graph, query: Some(query), monotone: None }
}

fn verdicts_of(Inquiry { graph, query, monotone }: Inquiry) -> Identification {
    identify(graph, query, monotone)
}

/// The verdicts as `identify --worlds` prints them, and the gap in each pair of worlds, recomputed.
fn checked(inquiry: Inquiry) -> (Value, Vec<f64>) {
    let (found, text) = (verdicts_of(inquiry), inquiry.graph.to_line());
    let built = |it| (it, two_worlds(&found, inquiry, it, &Job::default()).unwrap());
    let all = Vec::from_iter(found.disputed().into_iter().map(built));
    let mut json = verdicts::json(&found);
    worlds::add_json(&mut json, &all);
    let json: Value = serde_json::from_str(&json.to_string()).unwrap();
    let gap = |(disputed, worlds): &(Disputed, Option<lacuna::identify::Worlds>)| {
        let context =
            format!("{disputed:?} of {:?}, {:?} in {text}", inquiry.query, inquiry.monotone);
        let worlds = worlds.as_ref().unwrap_or_else(|| panic!("no worlds for the {context}"));
        let key = match disputed {
            Disputed::Question => "estimand",
            Disputed::TargetLaw => "target_law",
            Disputed::FullLaw => "full_law",
        };
        assert!(!worlds.has_returns || *disputed == Disputed::FullLaw, "returns in the {context}");
        let monotone = inquiry.monotone.filter(|_| !worlds.has_returns);
        let gap = recompute::gap(&json, key, Inquiry { monotone, ..inquiry });
        assert!(gap > 1e-7, "a gap of {gap} in the {context}");
        gap
    };
    let gaps = all.iter().map(gap).collect();
    (json, gaps)
}

#[derive(Debug, Default)]
struct Tally {
    graphs: usize,
    open_questions: usize,
    open_laws: usize,
    gaps: Vec<f64>,
}

impl Tally {
    fn add(&mut self, inquiry: Inquiry) -> Value {
        let (json, gaps) = checked(inquiry);
        self.graphs += 1;
        self.open_questions += usize::from(json["estimand"]["verdict"] == "undetermined");
        self.open_laws += usize::from(json["target_law"]["verdict"] == "undetermined");
        self.gaps.extend(gaps);
        json
    }

    fn report(mut self, title: &str) -> Self {
        self.gaps.sort_by(f64::total_cmp);
        let Self { graphs, open_questions, open_laws, gaps } = &self;
        let (pairs, small) = (gaps.len(), gaps.iter().filter(|&&gap| gap < 0.01).count());
        println!(
            "{title}: of {graphs} graphs, {open_questions} questions and {open_laws} target laws are \
             undetermined; of {pairs} pairs of worlds, {small} differ by under 0.01, the least by {:.1e} \
             and the median by {:.2}",
            gaps[0],
            gaps[pairs / 2]
        );
        self
    }
}

#[test]
fn no_verdict_on_the_drawn_graphs_is_wrong_and_every_refutation_is_found() {
    let mut tally = Tally::default();
    for case in cases("drawn.jsonl") {
        let graph = graph(case["graph"].as_str().unwrap());
        let json = tally.add(inquiry(&graph, &Query::new(&[case["mean"].as_str().unwrap()], &[])));
        for key in ["estimand", "target_law"] {
            let found = &json[key]["verdict"];
            let is_open = found == "undetermined" && case[key] == "identified";
            assert!(*found == case[key] || case[key] == "unknown" || is_open, "{key} of {case}");
        }
    }
    let Tally { graphs, open_questions, open_laws, .. } = tally.report("drawn");
    assert!(graphs == 500 && open_questions <= 10 && open_laws <= 10);
}

/// Means, regressions, and means in monotone data.
fn on_fresh_graphs(seeds: std::ops::Range<u64>) -> [Tally; 3] {
    let [mut means, mut regressions, mut dropout] = <[Tally; 3]>::default();
    for mut case in seeds.map(drawn) {
        let (regression, graph) = (case.regression(), &case.graph);
        means.add(inquiry(graph, &case.mean));
        regressions.add(inquiry(graph, &regression));
        dropout.add(Inquiry { monotone: Some(&case.partial), ..inquiry(graph, &case.mean) });
    }
    [means.report("means"), regressions.report("regressions"), dropout.report("dropout")]
}

#[test]
fn the_worlds_of_a_few_fresh_graphs_hold_for_regressions_and_dropout_too() {
    assert!(on_fresh_graphs(0..60).iter().all(|tally| tally.gaps.len() > 15));
}

#[test]
#[ignore = "takes about a minute"]
fn at_most_two_in_a_hundred_fresh_graphs_are_undetermined() {
    let [means, ..] = on_fresh_graphs(1000..2000);
    assert!(means.open_questions <= 20 && means.open_laws <= 20);
}

#[test]
fn every_published_failure_has_its_worlds() {
    for case in cases("published.jsonl") {
        let graph = graph(case["graph"].as_str().unwrap());
        checked(Inquiry { graph: &graph, query: None, monotone: None });
        for estimand in case["estimands"].as_object().unwrap().keys() {
            let names: Vec<&str> = estimand[2..estimand.len() - 1].split(['|', ',']).collect();
            checked(inquiry(&graph, &Query::new(&names[..1], &names[1..])));
        }
    }
}

#[test]
fn every_seventh_graph_on_three_variables_has_its_worlds() {
    let mut tally = Tally::default();
    for case in cases("three-variables.jsonl").iter().step_by(7) {
        let graph = graph(case["graph"].as_str().unwrap());
        tally.add(Inquiry { graph: &graph, query: None, monotone: None });
    }
    assert!(tally.report("three variables").gaps.len() > 100);
}

#[test]
fn nothing_is_identified_in_scenario_4() {
    let graph = lacuna::study::sample("worlds").unwrap().graph;
    for name in ["smoking", "tar", "bronchitis"] {
        let (json, gaps) = checked(inquiry(&graph, &Query::new(&[name], &[])));
        for key in ["estimand", "target_law"] {
            assert_eq!(json[key]["refutation"]["structure"], "two worlds", "{key} for {name}");
        }
        assert!(gaps.iter().all(|&gap| gap > 0.02), "{name}: {gaps:?}");
    }
}

/// Runs the rank test on parts of graphs where the rules have a route, by blaming those parts.
fn refutations_of_the_identified(seeds: std::ops::Range<u64>, most_edges: usize) -> usize {
    let mut tests = 0;
    for mut case in seeds.map(drawn) {
        let regression = case.regression();
        let share = most_edges as f64 / case.graph.edges().count().max(most_edges) as f64;
        let edges = case.graph.edges().filter(|_| case.rng.random_bool(share)).collect();
        let blamed = Refutation {
            structure: RefutationKind::TwoWorlds,
            variables: Vec::new(),
            labels: Vec::new(),
            highlight: Highlight { edges },
        };
        let visits = Some(&case.partial[..]);
        for (query, monotone) in [(&case.mean, None), (&regression, None), (&case.mean, visits)] {
            let inquiry = Inquiry { monotone, ..inquiry(&case.graph, query) };
            let mut found = by_rules(&case.graph, inquiry.query, monotone);
            let (answer, law) = (found.estimand.as_mut().unwrap(), &mut found.target_law);
            // Off the dropout route, the rules take the graph as drawn, without the order of visits.
            let is_claimed = |route: Option<&lacuna::identify::Route>| {
                route.is_some_and(|it| monotone.is_none() || it.code() == "dropout")
            };
            let claims = [
                is_claimed(answer.routes.first()).then_some(Disputed::Question),
                (is_claimed(law.route.as_ref()) && query.given.is_empty())
                    .then_some(Disputed::TargetLaw),
            ];
            (answer.verdict, answer.refutation) = (Verdict::NotIdentified, Some(blamed.clone()));
            law.refutation = Some(blamed.clone());
            for disputed in claims.into_iter().flatten() {
                let worlds = two_worlds(&found, inquiry, disputed, &Job::default()).unwrap();
                assert!(worlds.is_none_or(|it| it.has_returns), "{disputed:?} {inquiry:?}");
                tests += 1;
            }
        }
    }
    tests
}

#[test]
fn the_rank_test_refutes_nothing_that_a_rule_identifies() {
    assert!(refutations_of_the_identified(0..40, 5) > 80);
}

#[test]
#[ignore = "takes about a minute"]
fn the_rank_test_refutes_nothing_that_a_rule_identifies_in_larger_graphs() {
    let tests = refutations_of_the_identified(1000..1300, 10);
    println!("{tests} identified cases, none refuted");
    assert!(tests > 600);
}

#[test]
fn a_question_is_refuted_only_if_it_moves_itself() {
    // x and y are tied through the colluding path, but given z the rows that have x are like the rest.
    let graph = graph("x -> y <-> R_x; z -> R_z; z -> w; R_w");
    let verdict = |outcome: &str, given: &[&str], within: &[&str]| {
        let within = within.iter().map(ToString::to_string).collect();
        let query = Query { within, ..Query::new(&[outcome], given) };
        checked(inquiry(&graph, &query)).0["estimand"]["verdict"].clone()
    };
    assert_eq!(verdict("y", &["x"], &[]), "not-identified");
    assert_eq!(verdict("x", &[], &["y"]), "not-identified");
    assert_eq!(verdict("z", &[], &["z"]), "not-identified");
    assert_eq!(verdict("x", &[], &[]), "identified");
    assert_eq!(verdict("w", &["z"], &[]), "identified");
}

#[test]
fn worlds_keep_to_dropout_and_say_so_when_they_cannot() {
    let (visits, mean) = (["a", "b"].map(str::to_owned), Query::new(&["b"], &[]));
    let under_dropout =
        |text| checked(Inquiry { monotone: Some(&visits), ..inquiry(&graph(text), &mean) }).0;
    // Whoever leaves because of a is lost to b as well, which only the order of visits shows.
    let json = under_dropout("a -> {b R_a}; a -> R_b; R_a -> R_b");
    assert_eq!(json["estimand"]["verdict"], "not-identified");
    assert_eq!(json["worlds"][0]["R_b"]["table"][0], serde_json::json!([1.0, 0.0]));
    let json = under_dropout("a -> b; a -> R_b <- R_a");
    assert_eq!(json["estimand"]["verdict"], "identified");
    assert_eq!(json["worlds_differ"]["in"], "full_law");
}

#[test]
fn self_censoring_has_worlds_under_the_recorded_reading_and_long_paths_have_them_too() {
    let mean = Query::new(&["y"], &[]);
    for text in [
        "R_y [reading=recorded]; x -> {y R_y}; R_x; y -> R_y",
        "R_y [reading=recorded]; x -> {y R_y}; R_x; y <-> R_y",
        "y -> R_a <-> R_b <-> R_c <-> R_d <-> R_y",
        "y <-> R_a <-> R_b <-> R_c <- R_y",
        "y -> a <-> b <-> c <-> d <-> R_y",
        "U [latent]; V [latent]; y -> U -> R_a <- V <- R_y",
    ] {
        let (_, gaps) = checked(inquiry(&graph(text), &mean));
        assert!(!gaps.is_empty() && gaps.iter().all(|&gap| gap > 0.001), "{text}: {gaps:?}");
    }
}

#[test]
fn a_brief_search_finds_nothing_that_the_full_one_would_not() {
    let mut unfinished = 0;
    for case in (0..150).map(drawn) {
        let (inquiry, job) = (inquiry(&case.graph, &case.mean), Job::default());
        let mut found = with_effort(inquiry, Effort::Brief);
        unfinished += usize::from(!found.is_final);
        settle(&mut found, inquiry, Effort::Full, &job).unwrap();
        assert_eq!(verdicts::json(&found), verdicts::json(&verdicts_of(inquiry)));
    }
    assert!((1..15).contains(&unfinished), "{unfinished}");
}

#[test]
fn a_wide_graph_gets_small_worlds_and_a_cancelled_search_no_verdict() {
    let columns = Vec::from_iter((0..30).map(|it| (format!("x{it}"), it % 3 > 0)));
    let mut graph = Graph::preset(Preset::BlockParallel, &columns).unwrap();
    graph.toggle(graph.parse_edge("x4 -> R_x4").unwrap()).unwrap();
    let mean = Query::new(&["x20"], &[]);
    let (json, _) = checked(inquiry(&graph, &mean));
    assert_eq!(json["estimand"]["verdict"], "not-identified");
    assert!(json["worlds"][0].as_object().unwrap().len() <= 5, "{}", json["worlds"]);

    let (mut found, job) = (by_rules(&graph, Some(&mean), None), Job::default());
    job.cancel();
    assert!(settle(&mut found, inquiry(&graph, &mean), Effort::Full, &job).is_err());
    assert_eq!(found.estimand.unwrap().verdict, Verdict::Undetermined);
}
