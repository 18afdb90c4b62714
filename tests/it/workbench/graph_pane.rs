//! The edits made in the drawing, the matrix and the checklist.

use std::fmt::Write;

use crossterm::event::{MouseButton, MouseEventKind};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::bench::{AIRQUALITY, Bench, FULL, Folder, assert_screen};

const COLLUDER: &str = "age -> bmi -> crp; bmi -> R_age; R_bmi -> R_age; age -> R_crp";

pub fn drawn(graph: &str) -> Bench {
    Folder::with(&[("g.dag", graph)]).open(&["g.dag"])
}

/// The matrix's marks in one row.
fn marks(bench: &mut Bench, row: &str) -> Vec<String> {
    let (screen, width) = (bench.command("editor matrix").screen(), bench.divider().unwrap());
    let pane = |line: &str| line.chars().skip(1).take(width - 2).collect::<String>();
    let lines = screen.lines().map(pane).skip_while(|line| !line.trim_start().starts_with("from"));
    let line = lines.into_iter().find(|line| line.split_whitespace().next() == Some(row)).unwrap();
    line.split_whitespace().skip(1).map(|mark| mark.trim_matches(['[', ']']).to_owned()).collect()
}

#[test]
fn the_matrix_says_beforehand_which_toggles_lose_and_restore() {
    let mut bench = drawn("age -> bmi; R_bmi -> R_age");
    assert_eq!(marks(&mut bench, "bmi"), ["!", "!"]);
    assert_eq!(marks(&mut bench, "age"), [">", "!", "·"]);
    bench.command("find bmi").command("find R_age");
    bench.shows("Adding bmi -> R_age loses the full law: colluder bmi -> R_age <- R_bmi");

    bench.press("Space").shows("Full law NOT IDENTIFIED");
    assert_eq!(marks(&mut bench, "bmi"), [">+", "·"]);
    bench.press("Esc").shows("Removing bmi -> R_age restores the full law");
}

#[test]
fn an_illegal_edge_is_refused_with_the_reason() {
    let mut bench = drawn(COLLUDER);
    let before = bench.edges();
    bench.command("crp -> age").shows("cycle");
    bench.command("R_age -> crp").shows("cannot cause crp");
    bench.command("agee -> crp").shows("did you mean age?");
    assert_eq!(bench.edges(), before);
    bench.press("u").shows("nothing to undo");
}

#[test]
fn a_repair_is_called_an_assumption_and_can_be_undone() {
    let mut bench = drawn(COLLUDER);
    assert_screen!("repairs", bench.resized(80, 24).press("r"));
    bench.press("1").shows("which is an added assumption").shows("Full law IDENTIFIED");
    bench.press("u").shows("Full law NOT IDENTIFIED").press("U").shows("Full law IDENTIFIED");
}

#[test]
fn a_graph_can_be_drawn_from_nothing() {
    let mut bench = Bench::sample(FULL);
    bench.command("new").shows("The graph is empty");
    bench.press("a").write("x, R_y").press("Enter").command("x -> R_y").shows("Assumes MAR");
    bench.command("mean y").shows("Mean of y IDENTIFIED");
    bench
        .press("L Enter")
        .command("U1 -> y")
        .command("U1 -> R_y")
        .shows("{U1}")
        .shows("Mean of y NOT IDENTIFIED");
    bench.press("x").shows("Removed U1").shows("Mean of y IDENTIFIED");
    bench.command("find x").press("i").shows("Added R_x");
    bench.command("y <-> R_x").shows("hidden common cause");
    assert_eq!(bench.state.graph().node_count(), 4);
}

#[test]
fn a_latent_that_absorbs_a_toggle_is_named_and_can_be_removed() {
    let mut bench = drawn("x -> R_a; a; b; U [latent]; U -> R_a; U -> R_b");
    bench
        .command("x -> R_b")
        .shows("can move the likelihood, but changes no term of the odds ratios")
        .press("r")
        .shows("Remove the latent U")
        .press("1");
    assert!(bench.state.graph().find("U").is_none());
}

#[test]
fn clicks_toggle_edges_in_every_editor() {
    let mut bench = Bench::sample(FULL);
    for (editor, mark) in [("matrix", "[>]"), ("checklist", "[x] Wind")] {
        let (x, y) = bench.command(&format!("editor {editor}")).place_of(mark);
        assert!(!bench.click((x + 1, y)).has_edge("Wind -> R_Ozone"));
        assert!(bench.click((x + 1, y)).has_edge("Wind -> R_Ozone"));
    }

    let mut bench = drawn("x -> y; R_y");
    let [x, y, indicator] = ["[ x ]", "[ y ]", "(R_y)"].map(|name| bench.place_of(name));
    bench.click(x).frame();
    bench.mouse(MouseEventKind::Moved, y).shows("Removing x -> y keeps");
    assert_eq!(bench.click(indicator).edges(), ["x -> y", "x -> R_y"]);
    assert_eq!(bench.click((y.0 - 1, y.1)).edges(), ["x -> R_y"]);
    bench.click(y).frame();
    bench
        .mouse(MouseEventKind::Down(MouseButton::Right), x)
        .mouse(MouseEventKind::Up(MouseButton::Right), x);
    assert_eq!(bench.edges(), ["x -> R_y", "x <-> y"]);
    // Esc, or a click on nothing, drops the first node.
    bench.click(x).press("Esc").click(y).click((2, 2)).click(indicator);
    assert_eq!(bench.edges().len(), 2);
}

#[test]
fn keys_pick_one_node_and_then_another() {
    let mut bench = drawn("age -> bmi; R_age; R_bmi");
    bench.press("Home c").shows("go to another node").press("Right Down");
    bench.shows("Adding age -> R_bmi keeps").shows("Space adds");
    assert_eq!(
        bench.press("Space c Left b").edges(),
        ["age -> bmi", "age -> R_bmi", "R_age <-> R_bmi"]
    );
}

#[test]
fn the_three_editors_give_one_preview() {
    let mut bench = drawn("age -> bmi; R_bmi -> R_age");
    bench.command("find bmi").command("find R_age");
    for editor in ["[checklist]", "[matrix]", "[drawing]"] {
        bench.press("e").shows(editor).shows("Adding bmi -> R_age loses the full law");
    }
}

#[test]
fn the_checklist_gives_each_cause_its_ratio_or_its_risk() {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    bench
        .press("e")
        .shows("Why is Ozone missing? (24%)")
        .shows("[ ] Ozone itself loses the answer");
    // R: exp(coef(glm(is.na(Ozone) ~ Wind + Temp, binomial, airquality))) is 1.0419 and 1.0076.
    bench.shows("[x] Wind 1.04").shows("[x] Temp 1.008");
    bench.press("Down Space").shows("[ ] Temp").press("Right").shows("What may cause Wind?");
}

#[test]
fn a_row_a_column_and_a_box_toggle_at_once_and_never_to_an_own_indicator() {
    let mut bench = drawn("a; b; c; z; R_a; R_b; R_c; z -> R_b");
    bench.command("editor matrix").command("find a").command("find R_b");
    assert_eq!(bench.press("-").edges(), ["a -> R_b", "a -> R_c", "z -> R_b"]);
    assert_eq!(bench.press("|").edges(), ["a -> R_b", "a -> R_c", "c -> R_b", "z -> R_b"]);
    assert_eq!(
        bench.press("|").shows("Removed 3 arrows from a and 2 others to R_b").edges(),
        ["a -> R_c"]
    );
    assert_eq!(bench.press("u").edges().len(), 4);

    let mut bench = cohort();
    let all = bench.edges().len();
    bench.shows("Removing 6 arrows from full0 and 5 others to R_gap0 keeps the full law");
    assert_eq!(bench.press("Space").edges().len(), all - 6);
    let [from, to] = ["[5 with gaps]", "(5 indicators)"].map(|name| bench.place_of(name));
    assert_eq!(bench.click(from).click(to).edges().len(), all - 6 - 5 * 4);
    assert_eq!(bench.press("Space").edges().len(), all - 6);
    bench.shows("IDENTIFIED").lacks("NOT IDENTIFIED").press("x").shows("Z opens it");
}

/// Twelve columns, half of them with gaps, under the default graph and question.
pub fn cohort() -> Bench {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut csv =
        ["full", "gap"].map(|kind| (0..6).map(|n| format!("{kind}{n}")).join(",")).join(",");
    for _ in 0..120 {
        let cell = |column| match rng.random::<f64>() {
            value if column < 6 || rng.random_bool(0.9) => format!("{value:.2}"),
            _ => String::new(),
        };
        write!(csv, "\n{}", (0..12).map(cell).join(",")).unwrap();
    }
    Folder::with(&[("cohort.csv", &csv)]).open(&["cohort.csv"])
}

#[test]
fn long_names_stay_distinct_in_every_editor() {
    let visits: String =
        (4..8).map(|n| format!("CHANGE_FROM_BASELINE.{n}; R_CHANGE_FROM_BASELINE.{n};")).collect();
    let mut bench = drawn(&(visits + "arm -> R_CHANGE_FROM_BASELINE.7")).sized(80, 24);
    for _ in 0..3 {
        let screen = bench.press("e").screen();
        assert!((4..7).all(|n| screen.matches(&format!(".{n}")).count() >= 2), "{screen}");
    }
}

#[test]
fn an_absent_edge_that_the_data_contradict_is_marked() {
    let mut csv = String::from("x,z,y\n");
    for row in 0..600 {
        let (x, seen) = (row % 2, row % 10 < 8 || row % 2 == 0 && row % 100 > 9);
        writeln!(
            csv,
            "{x},{},{}",
            row % 7,
            if seen { (row % 13).to_string() } else { String::new() }
        )
        .unwrap();
    }
    let folder = Folder::with(&[("d.csv", &csv), ("g.dag", "x -> y; z -> y; R_y")]);
    let mut bench = folder.open(&["d.csv", "g.dag"]);
    bench.shows("·? data call for it").shows("[ ] x data call for it");
    assert_eq!(marks(&mut bench, "x").last().unwrap(), "?");
    assert_eq!(marks(&mut bench, "z").last().unwrap(), "·");
    bench
        .shows("The data contradict its absence")
        .press("r")
        .shows("Add x -> R_y")
        .press("Enter")
        .lacks("contradict");
}

#[test]
fn a_preset_collapses_to_a_note_and_states_its_assumption() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY)]);
    let mut bench = folder.open(&["air.csv"]).sized(80, 24);
    bench
        .shows("The mar preset assumes")
        .shows("Assumes MAR")
        .shows("all variables joined, not drawn");
    bench.command("Wind -> Temp").shows("all variables joined but Wind–Temp");
    bench.press("p").shows("block-parallel").press("3").shows("Assumes MNAR");
}

#[test]
fn forty_variables_stay_navigable() {
    let graph: String = (1..40)
        .map(|i| format!("v{i} -> v{}; v{i} -> R_v{}; v1 -> R_v{}\n", i + 1, i + 1, i + 1))
        .collect();
    let mut bench = drawn(&graph).sized(80, 24);
    bench.press("/").write("v37").press("Enter /").write("R_v40").press("Enter");
    assert_screen!("forty_variables", bench);
    assert!(bench.press("Space").has_edge("v37 -> R_v40"));
    bench
        .command("editor matrix")
        .press("Home < < < < < < < < < < < < < < < < Right")
        .shows("Removing v1 -> v2");
}

#[test]
fn zooming_shows_the_edges_that_a_small_pane_leaves_out() {
    let arrows: String = (0..10)
        .flat_map(|a| (a + 1..10.min(a + 5)).map(move |b| format!("v{a} -> v{b};")))
        .collect();
    let mut bench = drawn(&arrows).sized(80, 24);
    bench.shows("the cursor's edges").press("z").lacks("the cursor's edges");
    bench.press("v").shows("the cursor's edges");
}
