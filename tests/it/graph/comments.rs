//! Comments stay with what they were written beside.

use std::collections::HashSet;

use itertools::Itertools;
use lacuna::graph::{Graph, Preset};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::graph;
use super::random::all_cells;

const COMMENTED: &str = r#"# Agreed in March.

dag { # second draft
  age; sex  # from the register
  # measured twice
  "bmi #1" [pos="1,2"]

  # Why values go missing
  { age sex } -> "R_bmi #1"  # the nurse's account
  age -> R_crp # older people refuse

  # The disease
  age -> "bmi #1" ->
    crp [beta=2] # see table 2
  # sex -> crp
} # end
"#;

fn toggled(graph: &mut Graph, edge: &str) {
    graph.toggle(graph.parse_edge(edge).unwrap()).unwrap();
}

fn comments(graph: &Graph) -> Vec<&str> {
    graph.comments().sorted().collect()
}

#[test]
fn a_saved_graph_has_its_comments_in_their_places() {
    let read = graph(COMMENTED);
    let saved = read.to_commented_text();
    insta::assert_snapshot!(saved);
    assert_eq!(graph(&saved), read);
    assert_eq!(graph(&saved).to_commented_text(), saved);
    for line_end in ["\r\n", "\r"] {
        assert_eq!(graph(&COMMENTED.replace('\n', line_end)).to_commented_text(), saved);
    }
}

#[test]
fn text_for_dagitty_has_none_and_text_with_none_gains_none() {
    let plain = graph(COMMENTED).to_text();
    assert_eq!(graph(&plain).comments().count(), 0);
    assert_eq!(graph(&plain).to_commented_text(), plain);
}

#[test]
fn comments_follow_a_new_name_and_outlive_what_they_were_beside() {
    let mut edited = graph(COMMENTED);
    edited.rename(edited.find("age").unwrap(), "years").unwrap();
    edited.remove_node(edited.find("bmi #1").unwrap());
    toggled(&mut edited, "years -> R_crp");
    toggled(&mut edited, "sex -> R_crp");
    let saved = edited.to_commented_text();
    insta::assert_snapshot!(saved);

    let mut again = graph(&saved);
    assert_eq!((&again, comments(&again)), (&edited, comments(&graph(COMMENTED))));
    toggled(&mut again, "years -> R_crp");
    assert!(again.to_commented_text().contains("\n  years -> R_crp  # older people refuse\n"));
}

#[test]
fn a_graph_that_replaces_another_takes_over_its_comments_once() {
    let preset = Graph::preset(Preset::Mcar, &[("age", false), ("crp", true)]).unwrap();
    let saved = preset.keeping_comments_of(COMMENTED, &HashSet::new()).to_commented_text();
    assert_eq!(
        (graph(&saved), comments(&graph(&saved))),
        (preset.clone(), comments(&graph(COMMENTED)))
    );
    assert_eq!(preset.keeping_comments_of(&saved, &HashSet::new()).to_commented_text(), saved);
}

const PIECES: &[&str] = &[
    " a ",
    " b ",
    " R_a ",
    " node ",
    " \"x\n#y\" ",
    " \"q\\\"#\" ",
    "->",
    "<-",
    "<->",
    "{",
    "}",
    ";",
    "\n",
    "\n",
    "\r",
    "[k=1]",
    " k=\"#\" ",
    "# one\n",
    "#\"two\n",
    "# no longer in the graph: a\n",
];

proptest! {
    #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_edit_loses_a_comment_and_no_comment_changes_the_graph(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..12),
        toggles in prop::collection::vec(any::<prop::sample::Index>(), 0..3),
        removal in any::<Option<prop::sample::Index>>(),
    ) {
        let text = pieces.concat();
        let Ok(mut edited) = Graph::parse(&text) else { return Ok(()) };
        let cells = all_cells(&edited);
        for toggle in toggles.iter().filter(|_| !cells.is_empty()) {
            let _ = edited.toggle(*toggle.get(&cells));
        }
        if let Some(node) = removal.filter(|_| edited.node_count() > 0) {
            edited.remove_node(*node.get(&Vec::from_iter(edited.ids())));
        }
        let saved = edited.to_commented_text();
        prop_assert_eq!(Graph::parse(&saved), Ok(edited));
        for comment in ["# one", "#\"two"] {
            prop_assert_eq!(saved.matches(comment).count(), text.matches(comment).count(), "{}", saved);
        }
    }
}
