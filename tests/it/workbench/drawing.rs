//! The drawing, read back from the screen's characters; its places; and the sizes of the panes.

use std::collections::BTreeMap;

use itertools::Itertools;
use lacuna::graph::{Graph, Role};
use lacuna::tui::{LESSONS, Theme};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::bench::{Bench, FULL, Folder, assert_screen};
use super::graph_pane::{cohort, drawn};
use crate::it::graph::random::all_cells;
use crate::it::layout::{TEN, random_graph};

const SCENARIO_4: &str =
    "smoking -> tar -> bronchitis -> R_smoking; smoking -> {R_tar R_bronchitis}
    R_bronchitis -> R_tar -> R_smoking; tar -> R_bronchitis
    smoking <-> bronchitis; tar <-> R_bronchitis; R_smoking <-> R_bronchitis";

/// Each node whose name shows whole: its column and row, and the arrowheads that point at it.
fn read(bench: &mut Bench) -> BTreeMap<String, ([usize; 2], usize)> {
    let (screen, graph) = (bench.screen(), bench.state.graph());
    let rows = screen.lines().map(|line| line.chars().collect_vec()).collect_vec();
    let node = |id| {
        let name = graph.name(id);
        let padded = if name.len() == 1 { format!(" {name} ") } else { name.to_owned() };
        let label = match graph.role(id) {
            Role::Latent => format!("{{{padded}}}"),
            Role::Indicator { .. } => format!("({padded})"),
            _ if screen.contains(&format!("║{padded}║")) => format!("║{padded}║"),
            _ => format!("[{padded}]"),
        };
        let label = label.chars().collect_vec();
        let within = |(y, row): (usize, &Vec<char>)| {
            Some([row.windows(label.len()).position(|it| it == label)?, y])
        };
        let [x, y] = rows.iter().enumerate().find_map(within)?;
        let end = x + label.len();
        let count = |cells: &[char], head| cells.iter().filter(|&&cell| cell == head).count();
        let heads = count(&rows[y - 1][x..end], '▼')
            + count(&rows[y + 1][x..end], '▲')
            + count(&rows[y][x - 1..x], '▶')
            + count(&rows[y][end..=end], '◀');
        Some((name.to_owned(), ([x, y], heads)))
    };
    graph.ids().filter_map(node).collect()
}

fn places(bench: &mut Bench) -> BTreeMap<String, [usize; 2]> {
    read(bench).into_iter().map(|(name, (at, _))| (name, at)).collect()
}

fn arrowheads(graph: &Graph) -> BTreeMap<String, usize> {
    let into = |id| graph.drawn().parents(id).len() + graph.drawn().siblings(id).len();
    graph.ids().map(|id| (graph.name(id).to_owned(), into(id))).collect()
}

fn is_whole(bench: &mut Bench) -> bool {
    let seen = read(bench).into_iter().map(|(name, (_, heads))| (name, heads));
    seen.eq(arrowheads(bench.state.graph()))
}

#[track_caller]
pub fn assert_whole(bench: &mut Bench) {
    assert!(is_whole(bench), "{}\n{}", bench.screen(), bench.state.graph());
}

#[test]
fn every_edge_of_scenario_4_and_of_ten_variables_has_its_arrowhead() {
    for (name, text, edges) in [("scenario_4", SCENARIO_4, 11), ("ten_variables", TEN, 18)] {
        let mut bench = drawn(text);
        assert_eq!(bench.edges().len(), edges);
        assert_whole(&mut bench);
        assert_screen!(name, bench);
    }
}

#[test]
fn every_sample_and_lesson_opens_whole_at_80_by_24() {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data")).unwrap();
    let files =
        files.map(|it| it.unwrap().path().display().to_string()).filter(|it| it.ends_with(".dag"));
    let samples = lacuna::study::SAMPLE_NAMES.map(|name| format!("sample {name}"));
    let lessons = LESSONS.map(|(name, _)| format!("learn {name}"));
    for line in files.map(|path| format!("open {path}")).chain(samples).chain(lessons) {
        bench.command("new").command(&line).press("Esc");
        match line.contains("nhefs") {
            true => {
                _ = bench
                    .shows("║9 covariates║")
                    .shows("[qsmk]")
                    .lacks("no room")
                    .lacks("out of sight")
            }
            false => assert_whole(&mut bench),
        }
    }
}

#[test]
fn random_graphs_show_whole_and_no_toggle_moves_a_node() {
    let shows_every_arrowhead = |seed: u64| {
        let (graph, mut rng) = (random_graph(seed), ChaCha8Rng::seed_from_u64(seed));
        let mut bench = drawn(&graph.to_text());
        let (was_whole, before) = (is_whole(&mut bench), places(&mut bench));
        assert_eq!(before.len(), graph.node_count(), "{}", bench.screen());
        let present = graph.edges().collect_vec();
        for &edge in
            [all_cells(&graph).choose(&mut rng), present.choose(&mut rng)].into_iter().flatten()
        {
            bench.command(&graph.edge_text(edge)).press("Esc");
            assert_eq!(places(&mut bench), before, "{}", bench.screen());
        }
        if !was_whole {
            println!("{graph}");
        }
        was_whole
    };
    let whole = (0..500_u64).into_par_iter().filter(|&seed| shows_every_arrowhead(seed)).count();
    println!("{whole} of 500 show every arrowhead");
    assert!(whole >= 475, "{whole}");
}

#[test]
fn the_arrow_keys_reach_every_node() {
    for seed in 0..9 {
        let graph = random_graph(seed);
        let mut bench = drawn(&graph.to_text());
        let here = |bench: &mut Bench| {
            let frame = bench.frame();
            let cells = frame
                .content
                .iter()
                .filter(|it| it.modifier.contains(ratatui::style::Modifier::REVERSED));
            cells
                .map(|cell| cell.symbol())
                .join("")
                .trim_matches(['[', ']', '(', ')', '{', '}', ' '])
                .to_owned()
        };
        let (mut reached, mut next) = (vec![here(&mut bench)], 0);
        while let Some(from) = reached.get(next).cloned() {
            for key in ["Up", "Down", "Left", "Right"] {
                let to = here(bench.command(&format!("find {from}")).press(key));
                reached.extend(Some(to).filter(|to| !reached.contains(to)));
            }
            next += 1;
        }
        assert_eq!(reached.len(), graph.node_count(), "{reached:?}\n{}", bench.screen());
    }
}

#[test]
fn the_blamed_path_is_heavy_without_colour_or_unicode() {
    let mut bench = Bench::sample(Theme { colour: false, ascii: true }).sized(80, 24);
    bench
        .command("new")
        .command("add R_age, R_bmi")
        .command("age -> bmi")
        .command("R_bmi -> R_age")
        .lacks("#");
    assert_screen!(
        "colluder_in_ascii",
        bench.command("bmi -> R_age").shows("#> loses the full law")
    );
}

#[test]
fn a_node_moves_by_mouse_and_by_keys_and_its_place_is_saved() {
    let folder = Folder::with(&[("g.dag", "age -> bmi -> crp; age -> R_crp")]);
    let mut bench = folder.open(&["g.dag"]);
    let (before, (x, y)) = (places(&mut bench), bench.place_of("[bmi]"));
    bench.drag((x + 1, y), (x - 4, y + 5)).shows("g.dag *");
    let mut expected = before.clone();
    expected.insert("bmi".into(), [usize::from(x - 5), usize::from(y + 5)]);
    assert_eq!(places(&mut bench), expected);
    assert_eq!(bench.edges().len(), 3);
    assert_eq!(places(bench.press("u").lacks("g.dag *")), before);

    bench.command("find bmi").press("g Down Down Down Left Left Enter");
    let moved = places(&mut bench);
    assert!(moved["bmi"][1] > before["bmi"][1] && moved["bmi"][0] < before["bmi"][0]);
    assert_eq!(bench.edges().len(), 3);
    bench.press("q").shows("unsaved edits").press("n s").lacks("g.dag *");
    assert_eq!(folder.read("g.dag").matches("pos=").count(), 4);
    assert_eq!(places(&mut folder.open(&["g.dag"])), moved);

    assert_ne!(places(bench.press("A")), moved);
    assert_eq!(places(bench.press("u")), moved);
}

#[test]
fn moves_are_recovered_and_a_changed_pos_is_reloaded() {
    let folder = Folder::with(&[("g.dag", r#"top [pos="0,0"]; low [pos="1,1"]; top -> low"#)]);
    let is_upright = |bench: &mut Bench| places(bench)["top"][1] < places(bench)["low"][1];
    let mut bench = folder.open(&["g.dag"]);
    assert!(is_upright(&mut bench));
    folder.write("g.dag", r#"top [pos="0,2"]; low [pos="1,1"]; top -> low"#);
    assert!(!is_upright(bench.send(lacuna::tui::Event::FileChanged(folder.path("g.dag")))));

    let (from, low) = (bench.place_of("[top]"), bench.place_of("[low]"));
    assert!(is_upright(bench.drag(from, (from.0, low.1 - 1))));
    drop(bench);
    assert!(is_upright(folder.open(&["g.dag"]).shows("Recover unsaved edits?").press("y")));
}

#[test]
fn a_cohort_is_a_few_boxes_that_open_and_split_without_moving_the_rest() {
    let mut bench = cohort().sized(80, 24);
    let boxes = ["[6 covariates]", "[gap0]", "(R_gap0)", "[5 with gaps]", "(5 indicators)"];
    let before = boxes.map(|name| bench.place_of(name));
    bench.command("full2 -> R_gap0").press("Esc").shows("[full2]");
    assert_eq!(bench.place_of("[5 covariates]"), before[0]);
    assert_eq!(boxes[1..].iter().map(|name| bench.place_of(name)).collect_vec(), before[1..]);
    bench.press("u").lacks("[full2]").resized(120, 36);

    let at = bench.place_of("[6 covariates]");
    bench
        .click(at)
        .shows("The box holds full0, full1")
        .press("Z")
        .shows("[full5]")
        .shows("[5 with gaps]");
    bench.lacks("recorded *").press("Z").shows("[6 covariates]");
    bench.command("mean gap3").shows("(R_gap3)").lacks("(R_gap0)");
}

#[test]
fn keys_work_while_forty_variables_are_laid_out() {
    let graph: String = (1..40).map(|i| format!("v{i} -> v{0}; v{i} -> R_v{0};", i + 1)).collect();
    let folder = Folder::with(&[("g.dag", &graph)]);
    let mut bench = folder.opening(&["g.dag"], Default::default());
    let loaded = bench.waiting.pop_front().unwrap().run(&Default::default());
    bench.send(lacuna::tui::Event::Finished(loaded));
    assert!(bench.state.layout().is_none());
    bench.command("v1 -> v3").press("Right e").shows("[checklist]");
    assert!(bench.settle().has_edge("v1 -> v3") && bench.state.layout().is_some());
}

#[test]
fn panes_take_what_they_need_and_can_be_resized() {
    assert!(drawn(TEN).divider() > drawn("a -> R_b; b").divider());
    let folder = Folder::with(&[]);
    let mut bench = Bench::sample(FULL);
    let (divider, data) = (bench.divider().unwrap(), bench.place_of("2 Data"));
    assert_eq!(bench.press("} }").divider(), Some(divider + 8));
    assert_eq!(bench.press("(").place_of("2 Data").1, data.1 - 2);
    assert_eq!(bench.press("=").place_of("2 Data"), data);
    assert_eq!(bench.drag((divider as u16, 5), (41, 9)).divider(), Some(42));
    bench.press("e").command(&format!("save {}", folder.path("s.toml").display()));
    assert_eq!(folder.open(&["s.toml"]).shows("[checklist]").divider(), Some(42));
}
