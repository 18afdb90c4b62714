//! Why each verdict is what it is, as facts and in words.

use std::collections::HashSet;

use lacuna::graph::{Graph, Preset};
use lacuna::identify::{Preview, Query, by_rules, identify};
use lacuna::notice::{
    CauseKind, Contradiction, Explanation, GraphReason, Grounds, PathKind, Reason,
};
use lacuna::report::wording::{Voice, Worded};

use super::{asked, judged};
use crate::it::graph::graph;

const HIDDEN_CAUSE: &str = "R_y [reading=recorded]; y <- x <-> R_y";

#[test]
fn each_kind_of_explanation_has_its_words() {
    let icin = |columns: &[(&str, bool)]| Graph::preset(Preset::Icin, columns).unwrap().to_line();
    let cases: [(&str, &[&str], &[&str]); 19] = [
        ("y", &[], &[]),
        ("x -> y; R_y", &[], &[]),
        ("x -> y; x -> R_y", &["x"], &[]),
        ("x -> y; x -> R_y; R_x", &[], &[]),
        ("y -> R_y", &[], &[]),
        ("x -> y; x -> R_y <- R_x", &[], &[]),
        ("x -> y; x -> R_y <- R_x", &[], &["x", "y"]),
        ("x -> y; R_x; R_y", &[], &["x", "y"]),
        ("x -> y; x -> {R_x R_y}", &["x"], &[]),
        ("x -> z -> y; x -> {R_x R_y}", &[], &[]),
        ("y -> z <-> R_y; z -> R_y", &[], &[]),
        ("x -> y; x -> R_y; y -> R_x -> R_y", &[], &[]),
        ("x -> y; x -> {R_y R_z}; y -> R_x -> R_z -> R_y", &[], &[]),
        ("R_y [reading=recorded]; x -> {y R_y}; R_x", &[], &[]),
        ("R_y [reading=recorded]; y -> R_y", &[], &[]),
        (HIDDEN_CAUSE, &[], &[]),
        (&icin(&[("x", false), ("y", true)]), &[], &[]),
        (&icin(&[("x", true), ("y", true)]), &[], &[]),
        ("y; income", &["incme"], &[]),
    ];
    let (mut said, mut page) = (HashSet::new(), String::new());
    for (text, given, visits) in cases {
        let order: Vec<String> = visits.iter().map(ToString::to_string).collect();
        page += &format!("{text}, given {given:?}, visits {visits:?}\n");
        for judge in [by_rules, identify] {
            let found = judge(&graph(text), Some(&Query::new(&["y"], given)), Some(&order));
            let answer = found.estimand.unwrap();
            let laws = [found.full_law.why, found.target_law.why];
            for why in
                laws.iter().chain([&answer.why, &answer.complete_cases.why, &found.class.why])
            {
                if said.insert(why.to_string()) {
                    page += &format!("  {why}\n");
                }
            }
        }
    }
    insta::assert_snapshot!(page);
}

#[test]
fn a_lost_answer_is_a_reason_that_names_its_path() {
    let why = asked("x -> y -> R_y", "y", &["x"]).why;
    assert_is!(
        why,
        Explanation::Inestimable { subject, grounds: Grounds::Path(path) }
            if subject.given == ["x"] && path.kind == PathKind::SelfCensoring && path.nodes == ["y", "R_y"]
    );
    let reason = Reason::from(why.clone());
    assert_eq!(reason.to_string(), why.to_string());
    assert_eq!(reason, Reason::Graph(GraphReason::Unidentified(Box::new(why))));
}

#[test]
fn the_reading_decides_how_much_is_seen_of_a_cause() {
    for (text, expected) in [
        ("x -> R_y", CauseKind::FullyObserved),
        ("x -> R_y; R_x", CauseKind::PartlyMissing),
        ("x -> R_y; R_x [reading=recorded]", CauseKind::ActsWhereRecorded),
        ("x -> R_x; R_x [reading=recorded]", CauseKind::OwnValue),
    ] {
        let why = judged(text).class.why;
        assert_is!(why, Explanation::Caused { cause, kind, .. } if cause == "x" && *kind == expected);
    }
}

#[test]
fn each_front_end_spells_the_switch_of_reading() {
    let why = judged(HIDDEN_CAUSE).full_law.why;
    assert_is!(why, Explanation::NoVerdict(Grounds::NeedsTrueValues { .. }));
    let on_screen = why.words(Voice { prefix: ":", ..Voice::FLAGS });
    assert_ne!(on_screen, why.to_string());
    assert_eq!(on_screen, why.to_string().replace("--reading", ":reading"));
}

#[test]
fn a_contradiction_follows_the_verdict_that_it_weakens() {
    let mut answer = asked("x -> y; R_y", "y", &["x"]);
    answer.contradict(Contradiction {
        is_plain_mean: false,
        edges: vec!["x -> R_y".into()],
        term: "x".into(),
        as_drawn: 1.0,
        estimate: 2.0,
        se: 0.25,
        low: 1.51,
        high: 2.49,
    });
    assert!(answer.verdict.is_identified());
    insta::assert_snapshot!(format!("{}: {}", answer.words(), answer.why));
}

#[test]
fn a_cell_is_explained_in_a_sentence() {
    let (plain, shared) = ("age -> bmi; R_bmi -> R_age", "a; b; z; U [latent]; {z U} -> {R_a R_b}");
    let cells = [
        (plain, "bmi -> R_age"),
        (plain, "age -> bmi"),
        (plain, "bmi -> age"),
        ("x; y -> R_y", "y -> R_y"),
        ("x; y -> R_y", "x -> y"),
        ("x; R_y [reading=recorded]", "x <-> R_y"),
        (shared, "z -> R_a"),
        (shared, "a -> R_b"),
    ];
    let explained = |(text, edge): (&str, &str)| {
        let g = graph(text);
        let (preview, edge) = (Preview::new(&g), g.parse_edge(edge).unwrap());
        let latent = preview.latent_effect(&g, edge).map(|it| it.sentence(&g, edge) + "\n");
        format!("{}\n{}", preview.sentence(&g, edge), latent.unwrap_or_default())
    };
    insta::assert_snapshot!(cells.map(explained).concat());
}
