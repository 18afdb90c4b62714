//! The parser against dagitty's own, whose output `tests/reference/graph.R` reproduces.

use std::collections::BTreeSet;

use lacuna::graph::{Graph, Role, StatedGraph};
use serde_json::Value;

use super::{fixture, graph};

const ACCEPTED: [&str; 6] = [
    "01_bare_midoc_style",
    "02_web_export",
    "03_chains_groups",
    "04_attributes",
    "05_names",
    "07_duplicates_crlf",
];

fn text(case: &str) -> String {
    std::fs::read_to_string(fixture(&format!("dagitty/{case}.dag"))).unwrap()
}

fn expected(case: &str) -> Value {
    let json = std::fs::read_to_string(fixture(&format!("dagitty/{case}.expected.json")));
    serde_json::from_str(&json.unwrap()).unwrap()
}

fn edge<'a>(from: &'a str, arrow: &'a str, to: &'a str) -> [&'a str; 3] {
    if arrow == "<->" { [from.min(to), arrow, from.max(to)] } else { [from, arrow, to] }
}

#[test]
fn nodes_and_edges_are_those_that_dagitty_finds_in_the_file_and_in_its_own_output() {
    for case in ACCEPTED {
        let expected = expected(case);
        let list = |key: &str| expected[key].as_array().unwrap().iter();
        let nodes: BTreeSet<&str> =
            list("nodes").map(|node| node["id"].as_str().unwrap()).collect();
        let edges: BTreeSet<_> = list("edges")
            .map(|e| ["from", "op", "to"].map(|key| e[key].as_str().unwrap()))
            .map(|[from, arrow, to]| edge(from, arrow, to))
            .collect();
        for text in [&text(case), expected["reserialised"].as_str().unwrap()] {
            let found = StatedGraph::parse(text).unwrap();
            let name = |place: usize| found.nodes[place].name.as_str();
            assert_eq!((0..found.nodes.len()).map(name).collect::<BTreeSet<_>>(), nodes, "{case}");
            let stated = found.edges.iter().map(|e| edge(name(e.from), e.kind.arrow(), name(e.to)));
            assert_eq!(stated.collect::<BTreeSet<_>>(), edges, "{case}");
            assert_eq!(found.edges.len(), edges.len(), "{case}");
        }
    }
}

#[test]
fn every_case_survives_a_round_trip() {
    for case in ACCEPTED {
        let read = graph(&text(case));
        assert_eq!(graph(&read.to_text()), read, "{case}");
        assert_eq!(graph(&read.to_line()), read, "{case}");
    }
}

#[test]
fn a_web_export_keeps_its_positions_and_roles() {
    let written = graph(&text("02_web_export")).to_text();
    for line in [
        r#"bb="-1.5,0,2,1.25""#,
        r#""Blood pressure" [outcome,pos="0.800,0.500"]"#,
        r#"U [latent,pos="-0.250,-.1"]"#,
        r#"R_bp [selected,pos="0.8,0.9"]"#,
        r#"age -> "Blood pressure" [pos="0.5,0.2"]"#,
    ] {
        assert!(written.contains(line), "{line} in {written}");
    }
}

#[test]
fn attributes_mean_what_they_say() {
    let g = graph(&text("04_attributes"));
    assert_eq!(g.names(g.latents()), ["c", "d", "h"]);
    assert_eq!(g.role(g.find("k").unwrap()), Role::Observed);
    assert_eq!(g.node(g.find("j").unwrap()).attributes.value("label"), Some("Body mass"));
    assert_eq!(g.to_text().lines().nth(1), Some(r#"  bb="0,0,1,1""#));
    for (edge, beta) in [("a -> b", -0.3), ("b -> j", -0.3), ("a -> h", 0.5), ("a -> i", 0.5)] {
        assert_eq!(g.beta(g.parse_edge(edge).unwrap()), Some(beta));
    }
}

#[test]
fn other_kinds_of_edge_are_refused_by_name() {
    insta::assert_snapshot!(Graph::parse(&text("06_edge_kinds")).unwrap_err());
}

/// What dagitty's rewriting leaves of lacuna's text: nodes with their attributes, and edges.
fn without_graph_attributes(text: &str) -> String {
    let is_of_graph = |line: &&str| line.contains('=') && !line.contains('[');
    text.lines().filter(|line| !is_of_graph(line)).collect::<Vec<_>>().join("\n")
}

#[test]
fn short_marks_are_the_long_ones_unless_their_value_is_the_users_own() {
    let short = graph("a [e] b [o] c [a] d [s] f [source, target=1] g [outcome=false]");
    let long = "a [exposure] b [outcome] c [adjusted] d [selected] f [exposure, outcome] g";
    assert_eq!(short, graph(long));
    assert!(graph("x [source=registry, s=0]").to_text().contains(r#"x [source="registry",s="0"]"#));

    let read = graph(&std::fs::read_to_string(fixture("short_outcome.dag")).unwrap());
    let study = lacuna::study::Study { graph: read, ..Default::default() };
    assert_eq!(study.default_estimand().unwrap().to_string(), "mean of Solar.R");
}

#[test]
fn marks_of_the_whole_graph_open_where_the_release_put_them_and_move_to_nodes() {
    let mut released = graph(&std::fs::read_to_string(fixture("icin.dag")).unwrap());
    assert!(released.is_icin() && graph("chosen_by=\"search\"; x -> R_y").was_searched());
    released.mark_as_searched();
    assert_eq!(graph(&without_graph_attributes(&released.to_text())), released);
}

#[test]
fn names_that_dagitty_cannot_read_are_written_so_that_it_can() {
    let text =
        r#"dag "my study" { "node" -> "graph" -> node_; "node" -> R_graph; "graph" [outcome] }"#;
    let read = graph(text);
    assert_eq!(read.variable_names(), ["node", "graph", "node_"]);
    let written = read.to_text();
    insta::assert_snapshot!(written);
    assert_eq!(graph(&without_graph_attributes(&written)), read);
    assert_eq!(graph(&read.to_line()), read);
    for text in ["dag study1 { a }", "dag \"a.b\" { U [latent] }", "dag \"no nodes\" { }"] {
        assert_eq!(graph(&graph(text).to_text()), graph(text));
    }
}
