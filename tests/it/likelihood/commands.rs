//! `compare`, `search` and `impute`, through the real binary.

use std::process::Output;

use serde_json::Value;

use super::*;

fn lacuna(arguments: &[&str]) -> Output {
    lacuna_in(&sample_path(""), arguments)
}

fn lacuna_in(folder: &Path, arguments: &[&str]) -> Output {
    std::process::Command::new(env!("CARGO_BIN_EXE_lacuna"))
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = lacuna(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(&[arguments, &["--json"]].concat())).unwrap()
}

#[test]
fn compare_lists_the_best_fit_first_and_leaves_the_unidentified_unscored() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["slovenia.csv", "slovenia-mixed.dag", "slovenia-linked.dag"] {
        std::fs::copy(sample_path(name), folder.path().join(name)).unwrap();
    }
    std::fs::write(folder.path().join("censored.dag"), "dag { secession -> attendance -> independence -> R_independence; R_secession; R_attendance }").unwrap();
    let arguments = [
        "compare",
        "slovenia.csv",
        "censored.dag",
        "slovenia-mixed.dag",
        "slovenia-linked.dag",
        "--mean",
        "independence=yes",
    ];
    let printed = |extra: &[&str]| {
        let output = lacuna_in(folder.path(), &[&arguments, extra].concat());
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let report: Value = serde_json::from_str(&printed(&["--json"])).unwrap();
    let models = report["models"].as_array().unwrap();
    assert_eq!(
        (models.len(), &models[0]["graph"], &models[0]["parameters"]),
        (3, &"slovenia-linked.dag".into(), &14.into())
    );
    assert!(
        models[0]["estimates"]
            .as_array()
            .unwrap()
            .iter()
            .any(|estimate| estimate["method"] == "em")
    );
    assert!(models[2]["full_law"]["verdict"] == "not-identified" && models[2]["bic"].is_null());
    insta::assert_snapshot!("compare", printed(&[]));
}

#[test]
fn search_prints_graphs_that_read_back_with_the_same_score() {
    let report = json(&[
        "search",
        "airquality.csv",
        "--columns",
        "Ozone,Solar.R,Wind",
        "--top",
        "3",
        "--require",
        "Wind -> R_Ozone",
    ]);
    assert_eq!(report["exhaustive"], true);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("found.dag");
    std::fs::write(&path, report["models"][2]["graph"].as_str().unwrap()).unwrap();
    let again = json(&["compare", "airquality.csv", path.to_str().unwrap()]);
    assert_close(
        again["models"][0]["bic"].as_f64().unwrap(),
        report["models"][2]["bic"].as_f64().unwrap(),
        1e-9,
    );
}

#[test]
fn impute_writes_a_file_but_never_its_input_nor_invalid_values() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["air.csv", "long.csv", "censored.dag"].map(|name| folder.path().join(name));
    let [data, output, graph] = [0, 1, 2].map(|place| paths[place].to_str().unwrap());
    std::fs::copy(sample_path("airquality.csv"), data).unwrap();
    assert_eq!(lacuna(&["impute", data, "-o", data]).status.code(), Some(2));
    assert_eq!(std::fs::read(data).unwrap(), std::fs::read(sample_path("airquality.csv")).unwrap());

    std::fs::write(graph, "dag { Wind -> Ozone -> R_Ozone }").unwrap();
    let refused = lacuna(&["impute", data, graph, "-o", output]);
    assert!(refused.status.code() == Some(3) && !paths[1].exists());

    let said = printed(&["impute", data, "-m", "2", "-o", output]).replace(output, "long.csv");
    assert_eq!(
        std::fs::read_to_string(output).unwrap(),
        printed(&["impute", data, "-m", "2", "-o", "-", "--threads", "1"])
    );
    insta::assert_snapshot!(
        "impute",
        String::from_utf8_lossy(&refused.stderr).into_owned() + &said
    );
}

#[test]
fn estimate_shows_each_methods_diagnostics() {
    let arguments = ["estimate", "airquality.csv", "--methods", "em,bayes,mi"];
    insta::assert_snapshot!("diagnostics", printed(&arguments));
    let likelihood = &json(&arguments)["likelihood"];
    assert_eq!(likelihood["bayes"]["terms"][0]["traces"].as_array().unwrap().len(), 4);
    assert_eq!(likelihood["little"]["df"], 14);
}
