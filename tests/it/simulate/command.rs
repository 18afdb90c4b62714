use std::fs;
use std::path::Path;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

use super::assert_near;

fn simulate(folder: &Path, arguments: &str) -> Output {
    let mut command = cargo_bin_cmd!("lacuna");
    command.current_dir(folder).arg("simulate").args(arguments.split(' ')).output().unwrap()
}

fn printed(folder: &Path, arguments: &str) -> String {
    let output = simulate(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("g.dag"), "x -> y  x -> R_y  x <-> y").unwrap();
    folder
}

#[test]
fn the_bronchitis_sample_is_what_its_command_gives() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-data");
    let read = |name: &str| fs::read_to_string(samples.join(name)).unwrap().replace("\r\n", "\n");
    let arguments = "bronchitis-model.dag -n 4000";
    assert!(read("README.md").contains(&format!("lacuna simulate {arguments} -o bronchitis.csv")));
    assert!(printed(&samples, arguments) == read("bronchitis.csv"));
}

#[test]
fn rows_depend_on_the_seed_and_not_on_threads_or_length() {
    let folder = folder();
    let run = |arguments| printed(folder.path(), arguments);
    let long = run("g.dag -n 70000 --threads 1");
    assert_eq!(long.lines().count(), 70_001);
    assert!(long == run("g.dag -n 70000 --threads 3"));
    assert!(long.starts_with(&run("g.dag -n 5000")));
    assert!(!long.starts_with(&run("g.dag -n 5 --seed 2")));
}

#[test]
fn the_complete_file_differs_only_where_values_are_missing() {
    let folder = folder();
    let observed = printed(folder.path(), "g.dag -n 200 --complete all.csv");
    let complete = fs::read_to_string(folder.path().join("all.csv")).unwrap();
    assert!(observed.contains("NA") && !complete.contains("NA"));
    assert_eq!(complete.lines().count(), 201);
    let mut cells = observed.split([',', '\n']).zip(complete.split([',', '\n']));
    assert!(cells.all(|(seen, value)| seen == value || seen == "NA"));
}

#[test]
fn a_repeated_study_is_the_same_at_any_thread_count() {
    let folder = folder();
    let arguments = "g.dag -n 300 --repeat 50 --preset mcar --single-imputation --json --threads";
    let [one, three] = [1, 3].map(|n| printed(folder.path(), &format!("{arguments} {n}")));
    assert_eq!(one, three);
    let report: Value = serde_json::from_str(&one).unwrap();
    assert_near(report["truth"][0]["value"].as_f64().unwrap(), 0.0, 1e-9);
    let ipw = &report["performance"][3];
    assert!(ipw["method"] == "ipw" && ipw["bias"].as_f64().unwrap() < -0.1, "{ipw}");
}

#[test]
fn bad_requests_are_refused_and_lose_nothing() {
    let folder = folder();
    let requests = [
        "g.dag -n 0",
        "g.dag -o g.dag",
        "g.dag --complete g.dag",
        "g.dag -o a.csv --complete ./a.csv",
        "g.dag -o a.csv --complete nowhere/b.csv",
        "g.dag --mean y",
        "g.dag --truth --mean z",
        "g.dag --repeat 1",
        "g.dag --repeat 5 -n 999999999999",
    ];
    let refusal = |arguments| {
        let output = simulate(folder.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
        format!("{arguments}\n  {}\n", message.lines().next().unwrap())
    };
    insta::assert_snapshot!(requests.map(refusal).concat());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
