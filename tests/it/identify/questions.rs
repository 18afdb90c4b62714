//! The estimand's own verdict, complete cases, edits, dropout and the class of a graph.

use lacuna::graph::{Graph, Preset};
use lacuna::identify::{Answer, Class, Family, Identification, Query, Route, Verdict, identify};
use lacuna::notice::{Explanation, Grounds, RefutationKind};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{asked, judged};
use crate::it::graph::graph;
use crate::it::graph::random::Shape;

fn routes(answer: &Answer) -> Vec<&str> {
    answer.routes.iter().map(Route::code).collect()
}

#[test]
fn only_the_indicators_that_a_question_needs_are_kept() {
    let answer = asked("z -> {x y w}; {z x} -> R_y; z -> R_x; w -> R_w", "y", &[]);
    let Route::OddsRatios(mechanism) = &answer.routes[0] else { panic!("{answer:?}") };
    assert_eq!(mechanism.partial, ["x", "y"]);
    let family = |indicators, partial| Family { indicators, partial, observed: vec![0] };
    assert_eq!(mechanism.families, [family(0b01, 0), family(0b10, 0b01)]);
    assert!(!answer.leans_on_absent_edges && !answer.complete_cases.valid);
}

#[test]
fn a_self_censoring_covariate_leaves_the_regression_to_complete_cases() {
    let text = "x -> y; x -> {R_x R_y}";
    assert_eq!(routes(&asked(text, "y", &["x"])), ["complete-cases"]);
    assert_eq!(asked(text, "x", &[]).verdict, Verdict::NotIdentified);
    assert_eq!(asked(text, "y", &[]).verdict, Verdict::NotIdentified);
}

#[test]
fn narrowing_the_population_by_a_column_is_not_conditioning_on_it() {
    let g = graph("age -> wage; age -> R_wage");
    let valid = |query| identify(&g, Some(&query), None).estimand.unwrap().complete_cases.valid;
    assert!(valid(Query::new(&["wage"], &["age"])));
    assert!(!valid(Query { within: vec!["age".into()], ..Query::new(&["wage"], &[]) }));
    assert!(valid(Query { within: vec!["age".into()], ..Query::new(&["wage"], &["age"]) }));
}

#[test]
fn a_verdict_says_when_it_leans_on_absent_edges() {
    let answer = asked("x -> z -> y; x -> {R_x R_y}", "y", &[]);
    assert!(answer.verdict.is_identified() && answer.leans_on_absent_edges);
    assert_is!(answer.why, Explanation::Estimable { leans_on_absent_edges: true, .. });
}

#[test]
fn a_fully_observed_collider_is_left_out_of_the_adjustment() {
    let answer = asked("c -> {y R_y}; y <-> m <-> R_y", "y", &[]);
    let Route::OddsRatios(mechanism) = &answer.routes[0] else { panic!("{answer:?}") };
    assert_eq!(mechanism.observed, ["c"]);
}

#[test]
fn edits_include_those_that_leave_the_full_law_unidentified() {
    let edits = |text, given| -> Vec<String> {
        asked(text, "y", given).edits.iter().map(|edit| edit.labels.join(", ")).collect()
    };
    assert_eq!(edits("x -> y; {x y} -> R_x; R_y", &["x"]), ["x -> R_x", "y -> R_x"]);
    assert_eq!(
        edits("x -> y; x -> R_y; y -> R_x; R_x -> R_y", &["x"]),
        ["x -> R_y", "y -> R_x", "R_x -> R_y"]
    );
}

#[test]
fn on_random_graphs_every_edit_works_and_an_identified_law_answers_every_question() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let shape = Shape { partial: 4, observed: 1, latents: 1, directed: 0.3, bidirected: 0.03 };
    let query = Query::new(&["v1"], &["v2"]);
    let mut edits = 0;
    for _ in 0..800 {
        let g = shape.draw(&mut rng);
        let Identification { target_law, estimand, .. } = identify(&g, Some(&query), None);
        let answer = estimand.unwrap();
        assert!(answer.verdict.is_identified() || !target_law.verdict.is_identified(), "{g}");
        assert_eq!(answer.edits.is_empty(), answer.verdict.is_identified(), "{g}");
        for edit in answer.edits {
            let mut edited = g.clone();
            edit.edges.iter().for_each(|&edge| assert!(edited.remove_edge(edge)));
            let after = identify(&edited, Some(&query), None).estimand.unwrap();
            assert!(after.verdict.is_identified(), "{:?} in {g}", edit.labels);
            edits += 1;
        }
    }
    assert!(edits > 300, "{edits}");
}

#[test]
fn an_unknown_column_is_named() {
    let (g, query) = (graph("income -> R_y"), Query::new(&["incme"], &[]));
    let answer = identify(&g, Some(&query), None).estimand.unwrap();
    assert_eq!(answer.verdict, Verdict::Undetermined);
    let (name, nearest) = ("incme".to_owned(), Some("income".to_owned()));
    assert_eq!(answer.why, Explanation::UnknownVariable { name, nearest });
}

#[test]
fn icin_keeps_every_indicator_and_justifies_complete_cases_only_where_it_can() {
    let answer = |columns: &[(&str, bool)], given: &[&str]| {
        let g = Graph::preset(Preset::Icin, columns).unwrap();
        identify(&g, Some(&Query::new(&["y"], given)), None).estimand.unwrap()
    };
    let two = answer(&[("z", false), ("x", true), ("y", true)], &[]);
    let [Route::OddsRatios(mechanism), Route::Imputation(_)] = &two.routes[..] else {
        panic!("{two:?}")
    };
    assert_eq!(mechanism.families, [Family { indicators: 0b11, partial: 0b11, observed: vec![0] }]);
    assert!(!answer(&[("z", false), ("y", true)], &[]).complete_cases.valid);
    assert!(answer(&[("z", false), ("y", true)], &["z"]).complete_cases.valid);
}

fn with_dropout(extra: &str, outcome: &str) -> Identification {
    let text = format!("z -> a -> b -> c; z -> R_a; {{a R_a}} -> R_b; {{z b R_b}} -> R_c; {extra}");
    let order = ["a", "b", "c"].map(String::from);
    identify(&graph(&text), Some(&Query::new(&[outcome], &[])), Some(&order))
}

#[test]
fn dropout_goes_as_far_as_the_question_and_explains_its_colluder() {
    let found = with_dropout("", "b");
    let answer = found.estimand.unwrap();
    let Route::Dropout(dropout) = &answer.routes[0] else { panic!("{answer:?}") };
    let inputs: Vec<_> = dropout.visits.iter().map(|visit| visit.hazard_inputs.join(" ")).collect();
    assert_eq!(inputs, ["z", "a"]);
    assert_is!(
        answer.why,
        Explanation::Estimable { grounds: Grounds::Dropout { harmless: Some(colluder) }, .. }
            if colluder.path == "a -> R_b <- R_a"
    );
    assert_eq!(found.class.class, Class::Mar);
    assert_eq!(routes(&with_dropout("", "a").estimand.unwrap())[..2], ["odds-ratios", "dropout"]);
}

#[test]
fn dropout_is_not_offered_when_leaving_depends_on_anything_unseen() {
    for extra in ["b <-> R_b", "c -> R_a", "b -> R_b", "c <-> z; z <-> R_a"] {
        assert!(
            !routes(&with_dropout(extra, "b").estimand.unwrap()).contains(&"dropout"),
            "{extra}"
        );
    }
    for extra in ["c -> R_c", "R_a <-> R_b"] {
        assert_eq!(routes(&with_dropout(extra, "b").estimand.unwrap())[0], "dropout", "{extra}");
    }
}

#[test]
fn the_class_comes_with_the_edge_that_makes_it_so() {
    for (text, class, because) in [
        ("x -> y; R_x <-> R_y", Class::Mcar, None),
        ("z -> y; z -> R_y", Class::Mar, Some("z -> R_y")),
        ("U [latent]; z -> y; U -> {z R_y}", Class::Mar, Some("z <-> R_y")),
        ("z -> R_y; x -> R_y; R_x", Class::Mnar, Some("x -> R_y")),
        ("y -> z <-> R_y", Class::Mnar, Some("y -> z <-> R_y")),
    ] {
        let found = judged(text).class;
        assert_eq!((found.class, found.because.as_deref()), (class, because), "{text}");
    }
}

#[test]
fn a_refuting_structure_lights_up_through_latents() {
    let g = graph("U [latent]; x -> y; x -> U -> R_y; y -> R_x -> R_y; z -> R_x");
    let refutation = identify(&g, None, None).target_law.refutation.unwrap();
    let lit: Vec<String> =
        refutation.highlight.edges.iter().map(|&edge| g.edge_label(edge)).collect();
    assert_eq!(refutation.structure, RefutationKind::CrissCross);
    assert_eq!(lit, ["x -> y", "x -> U", "y -> R_x", "R_x -> R_y", "U -> R_y"]);
    let apart = judged("x -> R_y; y -> R_x -> R_y");
    assert_ne!(apart.target_law.verdict, Verdict::NotIdentified);
}
