//! The drawing, the matrix, and the edits made in them.

use std::fmt::Write;

use super::bench::{AIRQUALITY, Bench, FULL, Folder, assert_screen};

const COLLUDER: &str = "age -> bmi -> crp; bmi -> R_age; R_bmi -> R_age; age -> R_crp";

fn drawn(graph: &str) -> Bench {
    Folder::with(&[("g.dag", graph)]).open(&["g.dag"])
}

/// The matrix's marks in one row.
fn marks(bench: &mut Bench, row: &str) -> Vec<String> {
    let screen = bench.screen();
    let pane = |line: &str| {
        line.chars().skip(1).take(usize::from(bench.size.0) / 2 - 3).collect::<String>()
    };
    let lines = screen.lines().map(pane).skip_while(|line| !line.contains("from"));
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
fn the_colluding_path_is_lit_without_colour() {
    let mut bench = drawn(COLLUDER);
    let screen = bench.screen();
    assert_eq!((screen.matches('◆').count(), screen.matches('●').count()), (1, 1), "{screen}");
    assert_screen!("colluder", bench.resized(80, 24));
    bench.command("bmi -> R_age").lacks("◆");
}

#[test]
fn no_toggle_moves_a_node() {
    for size in [(80, 24), (120, 36)] {
        let mut bench = drawn(COLLUDER).sized(size.0, size.1);
        let names = ["age", "bmi", "crp", "R_age", "R_bmi", "R_crp"];
        let places = |bench: &mut Bench| {
            let screen = bench.screen();
            let drawing = screen
                .lines()
                .take_while(|line| !line.contains("from"))
                .map(|line| line.chars().take(38).collect::<String>());
            let letters = drawing.enumerate().skip(2).flat_map(|(y, line)| {
                line.chars()
                    .enumerate()
                    .filter(|(_, c)| c.is_alphabetic())
                    .map(|(x, c)| (x, y, c))
                    .collect::<Vec<_>>()
            });
            letters.collect::<Vec<_>>()
        };
        let before = places(&mut bench);
        for (from, to) in names.iter().flat_map(|from| names.map(|to| (from, to))) {
            for arrow in ["->", "<->"] {
                bench.command(&format!("{from} {arrow} {to}")).press("Esc");
                assert_eq!(places(&mut bench), before, "{}", bench.screen());
            }
        }
    }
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
    bench.command("y <-> R_x").shows("╎");
    assert_eq!(bench.state.graph().node_count(), 4);
}

#[test]
fn a_latent_that_absorbs_a_toggle_is_named_and_can_be_removed() {
    let mut bench = drawn("x -> R_a; a; b; U [latent]; U -> R_a; U -> R_b");
    bench
        .command("x -> R_b")
        .shows("makes no difference to the fit")
        .press("r")
        .shows("Remove the latent U")
        .press("1");
    assert!(bench.state.graph().find("U").is_none());
}

#[test]
fn clicks_toggle_edges_in_the_matrix_and_in_the_drawing() {
    let mut bench = Bench::sample(FULL);
    let (x, y) = bench.place_of("[>]");
    assert!(!bench.click((x + 1, y)).has_edge("Wind -> R_Ozone"));
    assert!(bench.click((x + 1, y)).has_edge("Wind -> R_Ozone"));

    let mut bench = drawn("x -> R_y; y");
    let dot = bench.place_of("●");
    assert!(bench.click(dot).edges().is_empty());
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
        .shows("every pair of variables is joined");
    bench.command("Wind -> Temp").shows("all joined but Wind–Temp");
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
    bench.press("Home < < < < < < < < < < < < < < < < Right").shows("Removing v1 -> v2");
}

#[test]
fn zooming_shows_the_edges_that_a_small_pane_leaves_out() {
    let more = "; age <-> crp; R_crp -> R_bmi; bmi <-> R_crp; age -> R_bmi";
    let mut bench = drawn(&(COLLUDER.to_owned() + more)).sized(80, 24);
    bench.shows("the cursor's edges").press("z").lacks("the cursor's edges");
    bench.press("v").shows("the cursor's edges");
}
