//! Every entry of the table of settings is a flag, a command and something that a study file keeps.

use std::fs;

use lacuna::job::Job;
use lacuna::study::file::to_text;
use lacuna::study::settings::{Group, SETTINGS, Setting, Takes};
use lacuna::study::{self, Overrides, Study};

use super::{folder_of_samples, run_in};
use crate::it::workbench::bench::Folder;

/// A value other than the default, for the data below. Most follow from what the setting takes.
fn example(setting: &Setting) -> &'static str {
    match (setting.name(), setting.takes) {
        ("mean", _) => "x",
        ("regress", _) => "y ~ x",
        ("quantile", _) => "y=0.25,0.5",
        ("family", _) => "poisson",
        ("survival", _) => "w,g",
        ("at", _) => "0.55",
        ("effect", _) => "y ~ g",
        ("adjust", _) => "x",
        ("by" | "categorical", _) => "g",
        ("variable", _) => "y",
        ("cluster", _) => "x",
        ("visits", _) => "x,y",
        ("derive", _) => "z=x+1",
        ("columns", _) => "y,x",
        ("reference", _) => "g=1",
        ("preset", _) => "mcar",
        ("reading", _) => "true-values",
        ("range", _) => "-50,50",
        ("gamma", _) => "0.1",
        ("term", _) => "mean",
        ("delimiter", _) => ",",
        ("decimal", _) => ".",
        ("encoding", _) => "utf-8",
        ("header-row" | "sheet", _) => "1",
        (_, Takes::Switch) => "on",
        (_, Takes::Choice(choices) | Takes::Choices(choices)) => choices()[1],
        (_, Takes::Column | Takes::Columns) => "w",
        (_, Takes::Condition) => "x>1",
        (_, Takes::Codes) => "y=-77",
        (_, Takes::Edge) => "x -> R_y",
        (_, Takes::Text | Takes::Question) => "21",
    }
}

/// The question without which a setting means nothing.
fn question(setting: &Setting) -> Option<(&'static str, &'static str)> {
    match setting.name() {
        "family" => Some(("regress", "y ~ x")),
        "at" => Some(("survival", "w,g")),
        "adjust" => Some(("effect", "y ~ g")),
        _ => None,
    }
}

fn folder() -> Folder {
    let row = |i: u32| {
        let y = if i % 5 == 1 { String::new() } else { (i * 7 % 11 + i % 13).to_string() };
        format!("{y},{},{},0.{}\n", i % 13, i % 2, 5 + i % 3)
    };
    Folder::with(&[("d.csv", &format!("y,x,g,w\n{}", String::from_iter((0..120).map(row))))])
}

fn open(folder: &Folder, name: &str) -> Study {
    study::open(&[folder.path(name)], &Overrides::default(), &Job::default()).unwrap().study
}

#[test]
fn a_flag_and_a_command_make_the_same_study_and_a_file_keeps_it() {
    let folder = folder();
    fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/data/clinic.xlsx"),
        folder.path("d.xlsx"),
    )
    .unwrap();
    for setting in SETTINGS {
        let (name, value) = (setting.name(), example(setting));
        // These two go only together, as in the tests of long files.
        if ["subject", "visit"].contains(&name) {
            continue;
        }
        let data = match question(setting) {
            Some((kind, text)) => {
                let flag = format!("--{kind}={text}");
                let asked = format!("asked-{kind}.toml");
                let save = ["estimate", "d.csv", &flag, "--save", &asked];
                assert_ne!(run_in(folder.root(), &save, "").status, 2, "{flag}");
                asked
            }
            None if name == "sheet" => "d.xlsx".into(),
            None => "d.csv".into(),
        };
        let data = data.as_str();
        let usual = open(&folder, data);
        let command = match setting.group {
            Group::Search => "search",
            Group::Sensitivity => "sensitivity",
            _ => "estimate",
        };
        let (flag, file) = (format!("--{name}={value}"), format!("{name}.toml"));
        let run = run_in(folder.root(), &[command, data, &flag, "--save", &file], "");
        // An effect has no confounders yet, and the file has no visits to drop out of.
        let is_unanswered = ["effect", "after-dropout"].contains(&name);
        assert_eq!(run.status, if is_unanswered { 3 } else { 0 }, "{flag}: {}", run.err);
        let saved = open(&folder, &file);
        assert!(saved != usual, "{flag} was not saved");

        let mut bench = folder.open(&[data]);
        bench.press("Esc").command(&format!("{name} {value}"));
        let texts = [bench.state.study(), &saved].map(|study| to_text(study, None).unwrap());
        assert_eq!(texts[0], texts[1], "{name}");
        bench.command("quit!");

        if setting.can_reset() {
            let reset = [command, &file, &format!("--no-{name}"), "--save", "reset.toml"];
            let status = if name == "adjust" { 3 } else { 0 };
            assert_eq!(run_in(folder.root(), &reset, "").status, status, "--no-{name}");
            let reset = open(&folder, "reset.toml").with_graph(usual.graph.clone());
            assert_eq!(reset, usual, "--no-{name}");
            fs::remove_file(folder.path("reset.toml")).unwrap();
        }
    }
}

#[test]
fn a_saved_constraint_binds_the_next_search_and_a_flag_switches_off_what_is_saved() {
    let folder = folder_of_samples();
    let run = |line: &str| run_in(folder.path(), &line.split(' ').collect::<Vec<_>>(), "").json();
    let free = run("search bronchitis.csv --top 2 --json");
    let bound = run(
        "search bronchitis.csv --top 2 --require tar->R_smoking --extrapolate --json --save s.toml",
    );
    assert_ne!(bound["models"], free["models"]);
    assert_eq!(run("search s.toml --json")["models"], bound["models"]);
    assert_eq!(
        run("search s.toml --json --no-require --extrapolate=off --save t.toml")["models"],
        free["models"]
    );
    let saved = fs::read_to_string(folder.path().join("t.toml")).unwrap();
    insta::assert_snapshot!(saved);
}

/// A sentence names a setting by a string, which the compiler cannot check.
#[test]
fn every_remedy_names_a_setting() {
    let sources = crate::it::architecture::sources();
    let calls = sources.values().flat_map(|text| {
        ["voice.set(\"", "voice.setting(\""].into_iter().flat_map(|call| text.split(call).skip(1))
    });
    let names: Vec<&str> = calls.filter_map(|rest| rest.split('"').next()).collect();
    assert!(names.len() > 20);
    names.iter().for_each(|name| _ = Setting::find(name).unwrap());
}
