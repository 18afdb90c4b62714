//! The one verdict on an effect, the graph's marks, and presets, whose arrows are not causal.

use lacuna::data::{Column, Table};
use lacuna::graph::{Graph, Preset};
use lacuna::identify::{Answer, Disputed, Verdict};
use lacuna::job::Job;
use lacuna::notice::{Beyond, Confounding};
use lacuna::report::export::{self, GraphFormat};
use lacuna::study::file::{self, StudyFile};
use lacuna::study::{Data, Overrides, Study};

use crate::it::graph::graph;

fn with(mut study: Study, settings: &[(&str, &str)]) -> Study {
    let mut overrides = Overrides::default();
    settings.iter().for_each(|(name, value)| overrides.set(name, value).unwrap());
    overrides.apply(&mut study).unwrap();
    study
}

fn drawn(text: &str, settings: &[(&str, &str)]) -> Study {
    with(Study { graph: graph(text), ..Study::default() }, settings)
}

/// Data with these columns and no graph.
fn table(names: &str, settings: &[(&str, &str)]) -> Study {
    let column = |(place, name)| {
        Column::numeric(name, (0..600).map(|row| f64::from((row * (place + 3) / 37) % 2)).collect())
    };
    let table = Table::new((0..).zip(names.split(' ')).map(column).collect()).unwrap();
    with(Study { data: Some(Data::from_table(table)), ..Study::default() }, settings)
}

fn answer(study: &Study) -> Answer {
    study.identify().estimand.unwrap()
}

fn effect(text: &str) -> Answer {
    answer(&drawn(text, &[("effect", "y ~ a")]))
}

fn sets(study: &Study) -> Vec<String> {
    let asked = study.asked().unwrap();
    asked.effect().unwrap().confounders.iter().map(|set| set.join(" ")).collect()
}

#[test]
fn not_identified_is_said_only_where_it_is_proved() {
    for (text, verdict, expected) in [
        ("a -> y; a <-> y", Verdict::NotIdentified, Beyond::Nothing),
        ("z -> a -> y; U [latent]; U -> {a y}", Verdict::NotIdentified, Beyond::Nothing),
        ("a -> m -> y; a <-> m", Verdict::NotIdentified, Beyond::Nothing),
        ("z -> {a y}; a -> y; a <-> z <-> y", Verdict::NotIdentified, Beyond::Nothing),
        // The front door, and the napkin.
        ("a -> m -> y; a <-> y", Verdict::Undetermined, Beyond::OtherArgument),
        ("w -> z -> a -> y; w <-> a; w <-> y", Verdict::Undetermined, Beyond::OtherArgument),
        ("y -> a", Verdict::Undetermined, Beyond::NoEffect),
    ] {
        let found = effect(text);
        let Some(Confounding::NoSet { beyond, path }) = found.confounding() else {
            panic!("{text}")
        };
        assert_eq!((found.verdict, *beyond), (verdict, expected), "{text}");
        assert!(
            found.routes.is_empty()
                && !found.complete_cases.valid
                && found.why.to_string().contains(path)
        );
    }
}

#[test]
fn missing_values_refute_an_effect_only_through_its_outcome() {
    let base = "c -> {a y}; a -> y";
    let verdict = |more: &str| effect(&format!("{base}; {more}")).verdict;
    assert_eq!(verdict("{a c} -> R_y"), Verdict::Identified);
    assert_eq!(verdict("y -> R_y"), Verdict::NotIdentified);
    assert_eq!(verdict("a -> R_a; y -> R_y"), Verdict::NotIdentified);
    // The complete rows show y given a and c, and all rows show c.
    assert_eq!(verdict("a -> R_a"), Verdict::Undetermined);

    let study = drawn(&format!("{base}; y -> R_y"), &[("effect", "y ~ a")]);
    let worlds =
        study.two_worlds(&study.identify(), Disputed::Question, &Job::default()).unwrap().unwrap();
    assert!((worlds.answers[0] - worlds.answers[1]).abs() > 0.05);
    assert!(drawn("a -> y; a <-> y", &[("effect", "y ~ a")]).identify().disputed().is_empty());
}

#[test]
fn the_set_is_one_that_the_missing_values_allow_and_has_no_instrument() {
    let set = |text: &str| sets(&drawn(text, &[("effect", "y ~ a")])).concat();
    let chain = "z -> a -> m -> y; a <- c1 -> c2 -> y; p -> y; m -> R_y";
    assert_eq!(set(&format!("{chain}; R_c2")), "c1 p");
    assert_eq!(set(&format!("{chain}; c1 -> R_c1; R_c2")), "c2 p");
    assert_eq!(set(&format!("{chain}; R_c1; c2 -> R_c2")), "c1 p");
}

#[test]
fn a_named_set_is_checked_and_so_is_the_population() {
    let text = "c -> {a y}; a -> m -> y -> d; m -> e; a -> s; a <-> k <-> y";
    let fault = |more: &[(&str, &str)]| {
        let found = answer(&drawn(text, &[&[("effect", "y ~ a")], more].concat()));
        assert_eq!(found.confounding().is_none(), found.verdict.is_identified());
        found.confounding().map(|_| found.why.to_string())
    };
    assert_eq!(fault(&[("adjust", "c + s")]), None);
    assert_eq!(fault(&[("adjust", "1"), ("where", "c=1")]), None);
    let refused: &[&[(&str, &str)]] = &[
        &[("adjust", "1")],
        &[("adjust", "1"), ("where", "c>1")],
        &[("adjust", "c + m")],
        &[("adjust", "c + e")],
        &[("adjust", "c + d")],
        &[("adjust", "c + k")],
        &[("where", "m=1")],
        &[("where", "k>1")],
        &[("where", "a=1")],
    ];
    let sentences = refused.iter().map(|more| format!("{more:?}\n{}\n", fault(more).unwrap()));
    insta::assert_snapshot!(sentences.collect::<String>());
}

#[test]
fn treatments_follow_the_arrows_or_the_calendar() {
    let study = drawn(
        "l0 -> {a0 l1 y}; a0 -> {l1 a1 y}; l1 -> {a1 y}; a1 -> y; l1 <-> y",
        &[("effect", "y ~ a1 + a0")],
    );
    assert_eq!(study.asked().unwrap().effect().unwrap().treatments, ["a0", "a1"]);
    assert_eq!(sets(&study), ["l0", "l0 l1"]);

    let columns = "y a.2 l.2 a.1 l.1 l.3 sex";
    let named = |terms| table(columns, &[("effect", "y ~ a.2 + a.1"), ("adjust", terms)]);
    assert_eq!(sets(&named("sex + l.1 + l.2")), ["sex l.1", "sex l.1 l.2"]);
    let late = Confounding::Later { variable: "l.3".into() };
    assert_eq!(answer(&named("l.1 + l.3")).confounding(), Some(&late));
    assert_eq!(sets(&table("y x1 x2", &[("effect", "y ~ x1"), ("adjust", "x2")])), ["x2"]);
    let listed =
        [("effect", "y ~ then + first"), ("adjust", "mid + sex"), ("visits", "first,mid,then")];
    assert_eq!(sets(&table("y then mid first sex", &listed)), ["sex", "mid sex"]);
}

#[test]
fn a_preset_is_never_causal() {
    let is_refused = |study: &Study| answer(study).confounding() == Some(&Confounding::NotCausal);
    let variables = [("c", false), ("a", false), ("y", true)];
    for preset in Preset::ALL {
        let graph = Graph::preset(preset, &variables).unwrap();
        let mut study = with(Study { graph, ..Study::default() }, &[("effect", "y ~ a")]);
        for edit in ["c -> R_y", "c -> a"] {
            _ = study.graph.toggle(study.graph.parse_edge(edit).unwrap());
            let text = file::to_text(&study, None).unwrap();
            let reopened = StudyFile::parse("saved", &text).unwrap().with_data(None).unwrap();
            let exported = drawn(&export::graph(&study, GraphFormat::Dagitty), &[]);
            assert!(is_refused(&study) && is_refused(&reopened) && is_refused(&exported), "{text}");
        }
        assert!(answer(&with(study, &[("adjust", "1")])).verdict.is_identified());
    }
}

#[test]
fn a_preset_saved_with_no_mark_is_known_by_its_look() {
    let saved =
        r#"dag { c; a; y; R_y [reading="recorded"]; c -> a; c -> y; c -> R_y; a -> y; a -> R_y }"#;
    assert!(!graph(saved).is_causal() && !graph(&saved.replace("c -> R_y;", "")).is_causal());
    assert!(graph(&saved.replace(" a;", " a [exposure];")).is_causal());
    let by_hand = graph(r#"c -> a -> y; c -> y; {c a} -> R_y; R_y [reading="recorded"]"#);
    assert!(by_hand.is_causal() && graph(&by_hand.to_text()) == by_hand);
}

#[test]
fn marks_set_the_question_and_leave_with_the_graph() {
    let text = "a [exposure]; y [outcome]; a -> y; a <- c1 -> c2 -> y; w -> y";
    assert_eq!(sets(&drawn(text, &[])), ["c2 w"]);
    assert_eq!(sets(&drawn(text, &[("adjust", "c1")])), ["c1"]);
    let adjusted = format!("{text}; c1 [adjusted]");
    assert_eq!(sets(&drawn(&adjusted, &[])), ["c1"]);
    assert_eq!(sets(&drawn(&adjusted, &[("effect", "y ~ a")])), ["c1"]);
    assert_eq!(sets(&drawn(&adjusted, &[("adjust", "")])), ["c2 w"]);
    assert_eq!(sets(&drawn(&adjusted, &[("effect", "y ~ w")])), ["a c2"]);
    assert!(drawn("y [outcome]; a -> y", &[]).estimand.is_none());

    let exported = export::graph(&drawn(&adjusted, &[("effect", "a ~ c1")]), GraphFormat::Dagitty);
    assert!(
        exported.contains("a [outcome]")
            && exported.contains("c1 [exposure]")
            && exported.contains("  y\n"),
        "{exported}"
    );
    let exported = export::graph(&drawn(text, &[]), GraphFormat::Dagitty);
    assert!(exported.contains("c2 [adjusted]") && sets(&drawn(&exported, &[])) == ["c2 w"]);

    let with_data = Study { graph: graph(text), estimand: None, ..table("a y c1 c2 w", &[]) };
    assert_eq!(with(with_data, &[("by", "a")]).estimand.unwrap().to_string(), "mean of y by a");
}
