use lacuna::graph::{Graph, MAX_TEXT_BYTES};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::random::all_cells;
use super::{edge_labels, graph};

fn error(text: &str) -> String {
    Graph::parse(text).unwrap_err().to_string()
}

#[test]
fn errors_give_the_line_the_column_and_the_cause() {
    for (text, expected) in [
        ("dag {\n  a -> \n}", "line 3, column 1: expected a name, found }"),
        ("dag {\n a -> b", "line 1, column 5: this { is never closed"),
        ("a -> \"b", "line 1, column 6: this quote is never closed"),
        ("größe -> b-c", "line 1, column 10: a name with a hyphen needs double quotes"),
        (
            "a -> b\nb -> c -> a",
            "line 2, column 8: c -> a is not allowed: it would close the cycle a -> b -> c -> a",
        ),
        ("x; R_x -> y", "line 1, column 8: R_x -> y is not allowed: R_x only records"),
        ("x; U [latent]; U -> y; R_x -> U", "line 1, column 28: R_x -> U is not allowed"),
        ("a -> a", "line 1, column 3: a -> a is not allowed"),
        ("a => b", "line 1, column 1: an edge is written ->"),
        ("a → b", "line 1, column 3: expected a name, found →"),
        ("“a b” -> c", "line 1, column 1: expected a name, found “; quote names with plain"),
        ("dag { a } b", "line 1, column 11: expected the end of the graph"),
        ("a -> b [beta=big]", "line 1, column 3: beta must be a number"),
        ("U [latent=maybe]", "line 1, column 1: latent is true or false"),
        ("U [latent]; R_U", "line 1, column 13: R_U cannot be the indicator of U"),
        ("x; R_x; r_x", "line 1, column 9: x has two indicators, R_x and r_x"),
        (
            "bmi -> R_bmii",
            "line 1, column 8: R_bmii is the indicator of bmii, which is not in the graph; did you mean bmi?",
        ),
        ("mag { a -> b }", "line 1, column 1: the edges of a mag mean something else"),
    ] {
        assert!(error(text).starts_with(expected), "{text}: {}", error(text));
    }
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let clean = graph("dag { größe -> y; größe -> R_y }");
    for text in [
        "\u{FEFF}dag {\r\n\tgröße -> y\r\n\tgröße -> R_y\r\n}\r\n",
        "# why\ndag{größe->y # and\n größe->R_y};\n# end",
        "größe\u{A0}->\u{A0}{y, R_y}",
        "# old Mac\rgröße -> y\rR_y <- größe",
    ] {
        assert_eq!(graph(text), clean, "{text}");
    }
    assert!(clean.to_text().contains("\"größe\" -> y"));
}

#[test]
fn names_mark_indicators_only_where_they_can() {
    let g = graph("x -> X1 -> r_squared -> R2; r_x; R1; R_unnamed; seen [indicator_of=R2]");
    assert_eq!(g.names(g.partial()), ["x", "X1", "R2", "unnamed"]);
    assert_eq!(g.names(g.indicators()), ["r_x", "R1", "seen", "R_unnamed"]);
    assert_eq!(g.names(g.observed()), ["r_squared"]);
}

#[test]
fn a_column_is_a_variable_whatever_its_name_and_stays_one_when_saved() {
    let g = Graph::parse_with_columns("R_x -> x; R1 -> X1 -> r_y", &["x", "R_x", "R1", "X1", "y"])
        .unwrap();
    assert_eq!(g.names(g.observed()), ["R_x", "x", "R1", "X1"]);
    assert_eq!(g.names(g.partial()), ["y"]);
    assert_eq!(graph(&g.to_text()), g);
}

#[test]
fn a_typed_edge_needs_no_quotes() {
    let g = graph(r#""blood pressure" -> "a->b"; r_bmi; bmi"#);
    for (typed, label) in [
        ("blood pressure->r_bmi", "blood pressure -> r_bmi"),
        (r#" R_bmi <- "blood pressure" "#, "blood pressure -> r_bmi"),
        ("bmi <-> a->b", "a->b <-> bmi"),
    ] {
        assert_eq!(g.edge_label(g.parse_edge(typed).unwrap()), label);
    }
    for (typed, error) in [
        ("bmii -> r_bmi", "the graph has no node named bmii; did you mean bmi?"),
        ("bmi", "write an edge as a -> b, a <- b or a <-> b"),
        ("bmi ->", "an edge needs a name at each end"),
        ("bmi -> r_bmi -> bmi", "write one edge at a time"),
    ] {
        assert_eq!(g.parse_edge(typed).unwrap_err().to_string(), error);
    }
}

#[test]
fn text_past_a_limit_is_refused() {
    let names =
        |prefix: &str, count| (0..count).map(|n| format!("{prefix}{n} ")).collect::<String>();
    let many = names("v", 100);
    for (text, limit) in [
        ("{".repeat(100_000), "nest at most 32"),
        (names("v", 129), "at most 128 variables"),
        (names("R_v", 65), "at most 64 partially observed"),
        (format!("{{{}}} [latent]", names("u", 65)), "at most 64 latent"),
        (names("v", 100_000), "at most 256 nodes"),
        ("a".repeat(2000), "1 to 1024 bytes"),
        (" ".repeat(MAX_TEXT_BYTES + 1), "at most 16 MB"),
        (format!("a [{}]", names("k", 100_000)), "at most 64 attributes"),
        (format!("{{{many}}} -> {{{many}}};").repeat(60), "over 500,000 edges"),
        (format!("{{{many}}} -> {{{many}}} [k=\"{}\"]", "x".repeat(5000)), "16 MB in all"),
    ] {
        assert!(error(&text).contains(limit), "{limit}: {}", error(&text));
    }
    let largest = format!("{}{}{{{}}} [latent]", names("v", 128), names("R_v", 64), names("u", 64));
    assert_eq!(graph(&largest).node_count(), 256);
}

const PIECES: &[&str] = &[
    "dag",
    "graph",
    "{",
    "}",
    "[",
    "]",
    "->",
    "<-",
    "<->",
    "--",
    "-",
    ";",
    ",",
    "=",
    "+",
    "\"",
    "\\",
    "\n",
    " ",
    " ",
    "#",
    "a",
    "b",
    " a ",
    " b ",
    " R_a ",
    "R_",
    "r_",
    "R1",
    "X1",
    "latent",
    "indicator_of",
    "variable",
    "model=icin",
    "beta",
    "1",
    "é",
    "\r",
    "[latent]",
    " a -> ",
    " -> b ",
];

fn pieces(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 1..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_an_error_or_a_graph_that_round_trips(text in prop_oneof![pieces(14), ".{0,30}"]) {
        if let Ok(read) = Graph::parse(&text) {
            prop_assert_eq!(Graph::parse(&read.to_text()), Ok(read.clone()));
            let _ = read.parse_edge(&text);
        }
    }

    #[test]
    fn any_names_round_trip(
        nodes in prop::collection::vec((prop_oneof![pieces(4), ".{1,4}"], 0..3u8), 1..6),
        toggles in prop::collection::vec(any::<prop::sample::Index>(), 0..8),
    ) {
        let mut built = Graph::new();
        for (name, kind) in &nodes {
            let _ = if *kind == 2 { built.add_latent(name) } else { built.add_variable(name, *kind == 1) };
        }
        let cells = all_cells(&built);
        for toggle in toggles {
            let _ = built.toggle(*toggle.get(&cells));
        }
        let read = Graph::parse(&built.to_text()).unwrap();
        prop_assert_eq!(edge_labels(&read), edge_labels(&built));
        prop_assert_eq!(read, built);
    }
}
