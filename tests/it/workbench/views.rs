//! Comparison, search, sensitivity, diagnostics, simulation and exports, through the keys.

use lacuna::job::Job;
use lacuna::study;
use lacuna::tui::{Event, Theme};

use super::bench::{AIRQUALITY, Bench, FULL, Folder, assert_screen};

fn small() -> Bench {
    Bench::sample(FULL).sized(80, 24)
}

#[test]
fn pinned_graphs_are_switched_compared_and_unpinned() {
    let mut bench = Bench::sample(FULL);
    bench.press("]").shows("no graph is pinned").command("pin both").shows("pinned as both");
    bench.command("Wind -> R_Ozone").press("P").command("Ozone -> R_Ozone").press("C");
    assert_screen!("comparison", bench.resized(120, 50));
    bench.press("Down Down Enter").shows("Switched to as drawn");
    assert!(bench.press("]").shows("Press u for the graph").has_edge("Wind -> R_Ozone"));
    assert!(!bench.press("]").has_edge("Wind -> R_Ozone"));
    bench
        .command("pin twin")
        .press("C")
        .shows("A ties with twin")
        .command("unpin twin")
        .lacks("ties with");
    bench.press("x");
    assert_eq!(bench.state.study().pinned.len(), 1);
}

#[test]
fn a_comparison_gives_each_graph_as_changes_to_the_most_like_it() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY)]);
    let mut bench = folder.open(&["air.csv"]);
    bench.command("mean Ozone").command("pin full").command("Day -> R_Ozone").command("pin less");
    bench.command("preset mcar").command("pin none").press("C");
    bench.shows("full is less, plus: Day -> R_Ozone").shows("every other variable -> R_Solar.R");
    assert_eq!(bench.screen().matches("->").count(), 3, "{}", bench.screen());
}

#[test]
fn plots_grow_with_the_screen_and_panels_stand_side_by_side() {
    let mut bench = Bench::sample(FULL);
    bench.press("S");
    for (width, height) in [(80, 24), (120, 36), (240, 60)] {
        let screen = bench.resized(width, height).screen();
        let axis = screen.lines().position(|line| line.contains('└')).unwrap();
        let rule = screen.lines().nth(axis).unwrap().matches(['─', '┬']).count();
        assert!(rule + 10 > width.into() && axis + 13 > height.into(), "{screen}");
    }
    bench.press("Esc D");
    assert_eq!(bench.place_of("Weights:").1, bench.place_of("Overlap").1);
}

#[test]
fn a_long_comparison_keeps_the_chosen_graph_in_sight() {
    let mut bench = small();
    for pin in 10..35 {
        bench.command(&format!("pin graph{pin}"));
    }
    bench.press("C").shows("▸ graph10").shows(" of 25").press(&["Down"; 24].join(" "));
    bench.shows("▸ graph34").shows("–25 of 25");
}

#[test]
fn a_search_honours_its_constraints_and_one_key_adopts() {
    let mut bench = small();
    assert_screen!("search", bench.press("F"));
    bench.press("r").write("Wind -> R_Ozone").press("Enter");
    bench.command("forbid Temp -> R_Ozone").shows("Required: Wind -> R_Ozone").press("Enter");
    assert!(bench.has_edge("Wind -> R_Ozone") && !bench.has_edge("Temp -> R_Ozone"));
    let folder = super::bench::Folder::with(&[]);
    bench.command(&format!("report {}", folder.path("adopted.md").display()));
    assert!(folder.read("adopted.md").contains("came from a search by BIC"));
    assert!(bench.press("u").has_edge("Temp -> R_Ozone"));
    bench.command("require Ozone -> R_Ozone").shows("no graph has an identified full law");
}

#[test]
fn a_view_never_shows_the_numbers_of_another_study_and_esc_stops_it() {
    let mut bench = small();
    bench.press("S").shows("At delta = 0: 41.8").slow = true;
    bench.command("where Temp>70").lacks("At delta").shows("Working");
    bench.press("Esc").shows("Stopped tracing").settle().press("S").settle();
    bench.shows("At delta = 0").lacks("At delta = 0: 41.8");
}

#[test]
fn self_censoring_leads_to_gamma_with_a_tipping_point_and_bounds() {
    let mut bench = Bench::sample(FULL);
    bench.command("Ozone -> R_Ozone").shows("Press S to see").press("S").shows("At gamma = 0:");
    assert_screen!("sensitivity", bench.press("0").write("35").press("Enter"));
    let [name, mark, null] = ["▾ tipping point", "◆", "null 35"].map(|it| bench.place_of(it));
    assert_eq!(mark, (name.0, null.1));
    bench.press("g Right Right").command("range 0,200");
    let expected = study::sensitivity(bench.state.study(), &Job::default()).unwrap();
    let at = expected.curves[0].points.iter().filter(|point| point.value > 0.0).nth(1).unwrap();
    bench.shows(&format!("At delta = {}: {:.2}", at.value, at.estimate));
    bench
        .shows(&expected.curves[0].conclusion.as_ref().unwrap().to_string())
        .shows(&expected.bounds.unwrap().sentence());
    let before = bench.state.study().clone();
    for slip in ["delta ,", "range 5"] {
        assert!(*bench.command(slip).shows("✗").state.study() == before, "{slip}");
    }
    bench.command("mean Solar.R");
    assert_eq!(bench.state.study().options.sensitivity, Default::default());
}

#[test]
fn each_arm_departs_in_turn() {
    let mut bench = small();
    bench.command("by Month").press("S").lacks("where Month").press("a").shows("where Month=5");
    bench.press("Esc").command("null 1").slow = true;
    bench
        .command("null 2")
        .press("g a Right")
        .settle()
        .shows("At gamma")
        .shows("where Month=5")
        .lacks("gamma = 0 where");
}

#[test]
fn weighting_estimates_do_not_wait_for_the_likelihood() {
    let mut bench = Bench::sample(FULL).sized(120, 70);
    bench.slow = true;
    let quick = bench.press("M").waiting.pop_back().unwrap();
    bench.send(Event::Finished(quick.run(&Job::default())));
    bench.lacks("updating").shows("Doubly robust").shows("Running em, bayes and mi");
    bench.press("Esc").shows("Stopped before em").command("estimate").settle().lacks("Running");
    assert_screen!("likelihood", bench.press("E").resized(80, 70));
}

#[test]
fn the_tests_of_absent_edges_say_what_they_cannot_show() {
    let mut bench = small();
    assert_screen!("no_edge_to_test", bench.press("T"));
    assert_screen!("edge_tests", bench.command("Wind -> R_Ozone").command("Temp -> R_Ozone"));
}

#[test]
fn diagnostics_are_drawn_with_a_bootstrap() {
    let mut bench = Bench::sample(FULL).sized(100, 70);
    assert_screen!("diagnostics", bench.press("D").command("bootstrap 20"));
}

#[test]
fn every_view_is_ascii_when_asked_and_fits_any_size() {
    let mut bench = Bench::sample(Theme { colour: false, ascii: true });
    bench.command("repeat 4").press("P M");
    for key in ["m", "C", "F", "S", "D", "E", "T"] {
        let screen = bench.press(key).screen();
        // A glyph with no ASCII twin would show as a run of question marks.
        assert!(screen.is_ascii() && !screen.contains("??"), "{screen}");
        for size in (0..24).map(|step| (step * step / 4, step / 2)) {
            bench.size = size;
            bench.press("Down Right");
        }
        bench.size = (120, 36);
        bench.press("Esc");
    }
}

#[test]
fn simulating_marks_the_truth_and_loses_nothing() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY), ("g.dag", "Wind -> { Ozone R_Ozone }")]);
    let mut bench = folder.open(&["air.csv", "g.dag"]);
    let own = bench.command("add Temp").state.study().clone();
    bench
        .command("simulate 300")
        .shows("simulated, 300 rows")
        .shows("Truth")
        .command("Wind -> R_Ozone")
        .shows("Truth");
    let recovery = std::fs::read_to_string(&folder.recovery_files()[0]).unwrap();
    assert!(recovery.contains("air.csv") && recovery.contains("Wind -> R_Ozone"), "{recovery}");
    assert_screen!("repeated_sampling", bench.command("repeat 10"));
    bench.press("s").shows("save study.toml").press("Esc").command("back").lacks("Truth");
    assert!(*bench.state.study() == own);
}

#[test]
fn exports_ask_before_replacing_and_never_replace_what_is_open() {
    let graph = "Wind -> { Ozone R_Ozone }";
    let folder = Folder::with(&[("air.csv", AIRQUALITY), ("g.dag", graph), ("old.md", "mine")]);
    let mut bench = folder.open(&["air.csv", "g.dag"]);
    let to = |command: &str, name: &str| format!("{command} {}", folder.path(name).display());
    bench.press("R Enter").shows("Wrote the report");
    assert!(folder.read("air-report.html").contains("<svg"));
    bench.command(&to("report", "old.md")).shows("already exists").press("Esc");
    assert_eq!(folder.read("old.md"), "mine");
    bench.command(&to("report", "old.md")).press("y");
    assert!(folder.read("old.md").contains("Ozone"));
    bench
        .command(&to("report", "no/folder.md"))
        .shows("✗")
        .command(&to("report", "a.pdf"))
        .shows(".tex");

    bench
        .press("X 2 Enter X 3 Enter X 4 Enter X 5 Enter X 3 Enter")
        .shows("holds tables")
        .press("Esc");
    assert!(folder.read("air-graph.svg").contains("Wind") && folder.path("air-tables").is_dir());
    assert_eq!(folder.read("air-weights.csv").lines().count(), 1 + 153);
    assert_eq!(folder.read("air-imputed.csv").lines().count(), 1 + 21 * 153);

    bench.command("simulate 100");
    for line in
        [to("impute", "air.csv"), to("export-weights", "air.csv"), to("export-graph", "g.dag")]
    {
        bench.command(&line).shows("✗").lacks("Replace the file");
    }
    assert_eq!(
        (folder.read("air.csv").as_str(), folder.read("g.dag").as_str()),
        (AIRQUALITY, graph)
    );
}

#[test]
fn a_simulation_of_dropout_is_monotone() {
    let folder = Folder::with(&[("t.csv", include_str!("../../fixtures/estimate/trial.csv"))]);
    let mut bench = folder.open(&["t.csv"]);
    bench.command("columns age,v1,v2,v3").command("preset dropout").command("simulate 500");
    assert_eq!(bench.shows("500 rows").state.study().visits().unwrap(), ["v1", "v2", "v3"]);
}
