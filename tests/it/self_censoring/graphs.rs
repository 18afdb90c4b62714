//! Which graphs hold a shadow or an instrument, and which edits would make one.

use lacuna::graph::{Graph, Reading};
use lacuna::identify::{Answer, Query, Verdict, identify};
use lacuna::notice::WitnessKind;

fn answer(graph: &Graph, given: &[&str]) -> Answer {
    identify(graph, Some(&Query::new(&["y"], given)), None).estimand.unwrap()
}

fn witnesses(graph: &Graph, given: &[&str]) -> String {
    let found = answer(graph, given).with_assumption.map(|it| it.witnesses);
    found.map_or_else(String::new, |it| {
        format!("{}|{}", it.shadows.join(","), it.instruments.join(","))
    })
}

#[test]
fn shadows_and_instruments_are_found_where_they_are_and_nowhere_else() {
    let cases = [
        ("z -> y -> R_y", "z|"),
        ("y -> {z R_y}", "z|"),
        ("z <-> y; y -> R_y", "z|"),
        ("z -> y; y <-> R_y", ""),
        ("y -> z; y <-> R_y", "z|"),
        ("y -> {z R_y}; z -> R_y", ""),
        ("y -> {z R_y}; z <-> R_y", ""),
        // It tells of y only through a cause of its going missing, or through a nearer shadow.
        ("z -> x -> {y R_y}; y -> R_y", ""),
        ("far -> z -> y -> R_y", "z|"),
        ("z -> R_y; y -> R_y", "|z"),
        ("z -> R_y; y <-> R_y", "|z"),
        ("x -> {y z}; z -> R_y; y -> R_y", "x|z"),
        ("z <-> y; {z y} -> R_y", ""),
        // Adjusting for a common effect would tie z to y, and there is no need to.
        ("{z y} -> c; {c z y} -> R_y", "|z"),
        // Only rows with x can be used, and which those are depends on z and y alike.
        ("x -> y; {x z y} -> R_y; {z y} -> R_x", ""),
        // A shadow may have gaps, unless they are tied to those of y.
        ("y -> {z R_y}; z -> R_z", "z|"),
        ("y -> {z R_y}; {z R_y} -> R_z", ""),
        // A second obstacle.
        ("x -> {y R_x R_y}; y -> {z R_y}", ""),
        ("x -> {y R_y}; y -> {z R_y R_x}; R_y -> R_x", ""),
        ("x -> y -> z; x -> R_y", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(witnesses(&text.parse().unwrap(), &[]), expected, "{text}");
    }
}

#[test]
fn the_verdict_stands_and_a_predictor_is_never_an_instrument() {
    let graph = "z -> R_y; y -> R_y".parse().unwrap();
    assert_eq!(answer(&graph, &[]).verdict, Verdict::NotIdentified);
    assert_eq!(witnesses(&graph, &["z"]), "");
}

#[test]
fn every_opening_makes_what_it_promises() {
    let texts = [
        "a -> b -> y; a -> y; {a b y} -> R_y",
        "a; b -> y; {b y} -> R_y",
        "a -> b -> y; a -> y; {a b y} -> R_y; {a y} -> R_b",
    ];
    for (text, reading, given) in itertools::iproduct!(texts, Reading::ALL, [&[][..], &["b"]]) {
        let mut graph: Graph = text.parse().unwrap();
        graph.set_reading(reading).unwrap();
        let found = answer(&graph, given);
        assert!(found.with_assumption.is_none(), "{text}");
        assert!(
            found.openings.iter().any(|it| it.kind == WitnessKind::Shadow),
            "{text} {reading} {given:?}"
        );
        for opening in found.openings {
            let mut edited = graph.clone();
            if opening.needs_true_values {
                edited.set_reading(Reading::TrueValues).unwrap();
            }
            for edge in opening.remove.iter().chain(&opening.add) {
                edited.toggle(edited.parse_edge(edge).unwrap()).unwrap();
            }
            let made = answer(&edited, given).with_assumption.unwrap().witnesses;
            assert!(made.of_kind(opening.kind).contains(&opening.witness), "{text}: {opening:?}");
        }
    }
}
