//! Confounding on screen, and the way from a preset to a causal drawing.

use super::bench::{Bench, Folder, assert_screen};

fn folder(graph: &str) -> Folder {
    let row = |i: usize| {
        let (c, z) = (i % 2, i * i % 7 % 2);
        let a = usize::from(i * 7 % 11 < 4 + 3 * c);
        let y = if i.is_multiple_of(9) {
            "NA".into()
        } else {
            (i * 37 % 23 + 5 * c + 3 * a).to_string()
        };
        format!("{y},{a},{z},{c}\n")
    };
    Folder::with(&[
        ("d.csv", &("y,a,z,c\n".to_owned() + &(0..300).map(row).collect::<String>())),
        ("g.dag", graph),
    ])
}

fn confounders(bench: &Bench) -> Option<String> {
    let found = bench.state.study().adjustment()?;
    found.fault.is_none().then(|| found.all().join(" "))
}

#[test]
fn a_toggle_is_previewed_and_lights_the_path_and_can_be_mended() {
    let folder = folder("a [exposure]; y [outcome]; U [latent]; c -> {a y}; a -> y; U -> {a R_y}");
    let mut bench = folder.open(&["g.dag"]).sized(80, 24);
    bench.shows("Effect of a on y").shows("║ c ║").shows("adjusted for").lacks("blocks the answer");
    bench.command("c -> y").lacks("║ c ║").shows("Confounders: none");
    bench.press("Down Up").command("c -> y").command("U -> y").shows("NOT IDENTIFIED");
    assert_screen!("confounded", bench.shows("blocks the answer").shows("a <- U -> y"));
    bench.press("r").shows("Ends the confounding, and restores the full law.").press("Enter");
    assert!(!bench.has_edge("U -> y") && confounders(&bench).unwrap() == "c");
    bench.command("editor matrix").press("Esc").shows("It opens the back-door path a <- U -> y");
}

#[test]
fn the_matrix_and_the_checklist_mark_what_would_confound() {
    let folder = folder("a [exposure]; y [outcome]; U [latent]; a -> y; U -> a; a -> R_y");
    let mut bench = folder.open(&["g.dag"]);
    bench.command("U -> y").press("u").command("editor matrix").shows("^ would confound");
    bench.command("editor checklist").shows("What may cause y?").shows("confounds the effect");
}

#[test]
fn a_preset_gives_no_estimate_until_confounders_are_picked_and_can_become_a_drawing() {
    let folder = folder("");
    let mut bench = folder.open_with_picker(&["d.csv"]);
    bench.press("Esc");
    bench
        .command("effect y ~ a")
        .shows("preset's arrows are not causal")
        .shows(":causal")
        .lacks("Doubly robust");
    bench.command("z -> R_y").shows("preset's arrows are not causal");
    bench.press("r").shows("randomised").press("Esc").command("causal").press("Enter");
    bench
        .shows("What causes both")
        .write("c")
        .press("Enter Enter")
        .shows("Confounders, from the graph: c");
    assert_eq!(bench.edges(), ["a -> y", "a -> R_y", "c -> y", "c -> a", "c -> R_y"]);
    bench.shows("Doubly robust").command("z -> y");
    assert_eq!(confounders(&bench).unwrap(), "z c");
    bench.command("adjust z").shows("NOT JUSTIFIED").shows("a <- c -> y").lacks("Doubly robust");
    bench.press("r").shows("Let the graph give the confounders");
}

#[test]
fn a_column_that_joins_a_drawing_brings_no_arrows_that_count_as_causal() {
    let folder = folder("a -> y; a -> R_y");
    let mut bench = folder.open(&["d.csv", "g.dag"]);
    bench
        .command("effect y ~ a")
        .command("add z")
        .command("adjust c")
        .shows("added c as a common cause");
    assert_eq!(confounders(bench.command("adjust")).unwrap(), "c");
    bench.command("remove z").command("effect y ~ z").shows("not causal");
}
