use lacuna::data::{Column, Table};
use lacuna::graph::Graph;
use lacuna::notice::Problem;
use lacuna::report::wording::{Voice, Worded};
use lacuna::study::binding;

use super::graph;

fn table() -> Table {
    let column = |name, values: [f64; 4]| Column::numeric(name, values.to_vec());
    Table::new(vec![
        column("age", [30.0, 41.0, 52.0, 63.0]),
        column("income", [1.0, f64::NAN, 3.0, 4.0]),
        column("weight", [70.0, 80.0, f64::NAN, f64::NAN]),
        column("R_income", [1.0, 0.0, 1.0, 1.0]),
        column("R_age", [0.2, 0.4, 0.1, 0.9]),
        column("R_0", [1.1, 1.4, 2.0, 0.7]),
        column("site", [1.0; 4]),
    ])
    .unwrap()
}

fn mended(text: &str) -> (Vec<Problem>, Graph) {
    let mut g = graph(text);
    let problems = binding::problems(&g, &table());
    fix_all(&mut g);
    binding::require(&g, &table()).unwrap();
    (problems, g)
}

#[test]
fn a_column_named_like_an_indicator_is_one_only_if_it_records_the_missing_values() {
    let g =
        binding::parse_graph("R_age -> age -> income; age -> R_income", Some(&table())).unwrap();
    assert_eq!(g.names(g.observed()), ["R_age", "age"]);
    assert_eq!(g.names(g.indicators()), ["R_income"]);
    assert_eq!(binding::problems(&g, &table()), []);
}

#[test]
fn a_misspelt_node_gets_the_nearest_column() {
    let (problems, g) = mended("Age -> incme; Age -> R_incme");
    assert_eq!(
        problems[1].words(Voice::FLAGS),
        "The graph names incme, but the data have no such column; did you mean income? \
         If it is unmeasured, mark it [latent]."
    );
    assert_eq!(problems[0].fix_label(), "rename Age to age");
    assert_eq!(g, graph("age -> income; age -> R_income"));
}

#[test]
fn a_slip_in_one_place_merges_with_the_variable() {
    let mut g = binding::parse_graph("age -> income; age -> R_incme", Some(&table())).unwrap();
    fix_all(&mut g);
    assert_eq!(g, graph("age -> income; age -> R_income"));
}

#[test]
fn a_node_like_no_column_becomes_latent_and_keeps_its_edges() {
    assert_eq!(mended("ZZZ -> {age R_income}").1, graph("ZZZ [latent]; ZZZ -> {age R_income}"));
}

#[test]
fn missing_values_without_an_indicator_are_never_taken_as_mcar() {
    let (problems, g) = mended("age -> income -> weight");
    assert_is!(problems[1], Problem::NoIndicator { column, missing: 2 } if column == "weight");
    insta::assert_snapshot!(problems[1].words(Voice::FLAGS));
    assert_eq!(g, graph("age -> income -> weight; age -> {R_income R_weight}"));
}

#[test]
fn unusable_columns_and_columns_taken_for_indicators_are_problems() {
    let (problems, g) = mended("site -> age -> R_0");
    assert_is!(problems[0], Problem::Unusable(flaw) if flaw.column == "site");
    insta::assert_snapshot!(problems[0].words(Voice::FLAGS));
    assert_eq!(problems[1].fix_label(), "make R_0 a variable");
    assert_eq!(g, graph("age -> R_0; R_0 [variable]"));
}

#[test]
fn a_bad_file_is_named_with_the_place() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.dag");
    let error = |text: &str| {
        std::fs::write(&path, text).unwrap();
        let error = binding::read_graph(&path, None).unwrap_err();
        format!("{error:#}").replace(&*path.to_string_lossy(), "study.dag")
    };
    let absent = binding::read_graph(&path, None).unwrap_err();
    assert!(absent.to_string().contains(&*path.to_string_lossy()), "{absent}");
    insta::assert_snapshot!(["dag {\n a -> ]\n}", "# nothing yet\n"].map(error).join("\n"));
    let utf16 = "\u{FEFF}größe -> y".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(&path, utf16.collect::<Vec<u8>>()).unwrap();
    assert_eq!(binding::read_graph(&path, None).unwrap(), graph("größe -> y"));
}

/// Indicators come last, so that they depend on the variables as these finally stand.
fn fix_all(graph: &mut Graph) {
    let waits = |problem: &Problem| matches!(problem, Problem::NoIndicator { .. });
    while let Some(problem) = binding::problems(graph, &table()).into_iter().min_by_key(waits) {
        problem.fix(graph, &table()).unwrap();
    }
}
