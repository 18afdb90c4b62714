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
    let texts = [
        "dag {\n  a -> \n}",
        "dag {\n a -> b",
        "a -> \"b",
        "größe -> b-c",
        "a -> b\nb -> c -> a",
        "x; R_x -> y",
        "x; U [latent]; U -> y; R_x -> U",
        "a -> a",
        "a => b",
        "a → b",
        "“a b” -> c",
        "dag { a } b",
        "a -> b [beta=big]",
        "U [latent=maybe]",
        "U [latent]; R_U",
        "x; R_x; r_x",
        "bmi -> R_bmii",
        "mag { a -> b }",
        "R_x [model=icin, reading=recorded]",
        "model=icin; x -> R_y",
        "a @-> b",
        "a <-@ b",
        "a @-@ b",
        "a @-- b",
        "a --@ b",
    ];
    insta::assert_snapshot!(texts.map(|text| format!("{text:?}\n  {}\n", error(text))).concat());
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
    let texts = [
        "{".repeat(100_000),
        names("v", 129),
        names("R_v", 65),
        format!("{{{}}} [latent]", names("u", 65)),
        names("v", 100_000),
        "a".repeat(2000),
        " ".repeat(MAX_TEXT_BYTES + 1),
        format!("a [{}]", names("k", 100_000)),
        format!("{{{many}}} -> {{{many}}};").repeat(60),
        format!("{{{many}}} -> {{{many}}} [k=\"{}\"]", "x".repeat(5000)),
    ];
    insta::assert_snapshot!(texts.map(|text| error(&text)).join("\n"));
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
        let mut built = Graph::default();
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
