//! Two worlds in the command, the report and the workbench.

use lacuna::identify::{Query, Verdict};
use lacuna::job::Job;
use lacuna::study;

use super::{inquiry, recompute};
use crate::it::cli::{folder_of_samples, run_in};
use crate::it::graph::graph;
use crate::it::workbench::bench::{Bench, FULL, Folder, assert_screen};

#[test]
fn the_command_gives_worlds_only_when_asked() {
    let (folder, text) = (folder_of_samples(), "U1 -> x -> y <-> R_x");
    std::fs::write(folder.path().join("g.dag"), text).unwrap();
    let run = |flags: &[&str]| {
        run_in(folder.path(), &[&["identify", "g.dag", "--regress", "y ~ x"], flags].concat(), "")
    };
    assert!(!run(&["--json"]).out.contains("\"worlds\""));
    let (json, graph) = (run(&["--worlds", "--json"]).json(), graph(text));
    let gap = recompute::gap(&json, "estimand", inquiry(&graph, &Query::new(&["y"], &["x"])));
    let [low, high] = [0, 1].map(|it| json["worlds_differ"]["values"][it].as_f64().unwrap());
    assert!((high - low - gap).abs() < 1e-12 && gap > 0.1, "{json}");
    assert_eq!(json["worlds"], json["estimand"]["worlds"]);
    assert!(json["target_law"]["worlds"].is_array() && json["full_law"].get("worlds").is_none());
    assert_eq!(json["worlds_differ"]["added_latents"], serde_json::json!({"U2": "y <-> R_x"}));
    insta::assert_snapshot!(run(&["--worlds"]).out);

    let identified =
        run_in(folder.path(), &["identify", "airquality.dag", "--worlds", "--json"], "");
    assert!(identified.json()["worlds"].is_null());
}

#[test]
fn a_report_has_worlds_if_its_question_is_not_identified() {
    let folder = tempfile::tempdir().unwrap();
    for (sample, name) in
        [("worlds", "a.md"), ("worlds", "b.html"), ("worlds", "c.tex"), ("slovenia", "d.md")]
    {
        let (path, mut study) = (folder.path().join(name), study::sample(sample).unwrap());
        study.options.methods = vec![lacuna::question::Method::CompleteCase];
        lacuna::report::document::save(&study, &path, &Job::default()).unwrap();
        let text = std::fs::read_to_string(path).unwrap();
        assert_eq!(
            text.contains("World A") && text.contains("share with bronchitis"),
            sample == "worlds"
        );
    }
}

#[test]
fn one_key_shows_them_at_80_by_24() {
    let mut bench = Bench::sample(FULL).sized(80, 24);
    bench.lacks("Press W").press("W").shows("Everything is identified").press("Esc");
    bench.command("sample worlds").shows("NOT IDENTIFIED").shows("Press W");
    assert_screen!("scenario_4", bench.press("W"));
    bench.command("neighbourhood -> R_smoking").shows("Everything is identified");
}

#[test]
fn they_need_no_data_and_say_when_they_are_not_about_the_question() {
    let folder = Folder::with(&[("g.dag", "x -> y; x -> R_y <- R_x")]);
    let mut bench = folder.open(&["g.dag"]);
    bench
        .command("mean y")
        .press("W")
        .shows("Your question is identified")
        .shows("The two full laws");
    for size in [(40, 12), (61, 17), (250, 70)] {
        bench.resized(size.0, size.1).frame();
    }
}

#[test]
fn a_hard_verdict_is_settled_by_a_worker_and_never_for_an_older_graph() {
    let is_hard = |case: &super::drawn::Drawn| {
        let asked = study::Study { graph: case.graph.clone(), ..Default::default() };
        !asked.identify_briefly().is_final
            && asked.identify().target_law.verdict == Verdict::NotIdentified
    };
    let hard = (0..).map(super::drawn::drawn).find(is_hard).unwrap().graph;
    let folder = Folder::with(&[("g.dag", &hard.to_text())]);
    let mut bench = folder.open(&["g.dag"]);
    bench.lacks("UNDETERMINED").command("new");
    bench.slow = true;
    bench.press("u").shows("UNDETERMINED").settle().lacks("UNDETERMINED").shows("NOT IDENTIFIED");
    bench.press("U u U").settle().lacks("NOT IDENTIFIED");
}
