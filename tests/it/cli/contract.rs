//! The names, JSON fields and exit statuses that scripts rely on.

use std::fs;

use serde_json::json;

use super::{Run, folder_of_samples, run_in};

fn run(arguments: &str) -> Run {
    run_with(arguments, &[])
}

fn run_with(arguments: &str, files: &[(&str, &str)]) -> Run {
    let folder = folder_of_samples();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    run_in(
        folder.path(),
        &arguments.split_whitespace().collect::<Vec<_>>(),
        "x,y\n1,2\n2,NA\n3,5\n4,4\n",
    )
}

#[test]
fn estimate_prints_the_documented_json() {
    let run = run("estimate airquality.dag airquality.csv --json --threads 1");
    let report = run.json();
    assert_eq!(
        (run.status, &report["rows"], &report["full_law"]["verdict"]),
        (0, &json!(153), &json!("identified"))
    );
    let methods: Vec<_> = report["estimates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|estimate| &estimate["method"])
        .collect();
    assert_eq!(methods, ["complete-case", "regression", "ipw", "dr"]);
    let dr = &report["estimates"][3];
    assert_eq!((&dr["term"], &dr["justified"]), (&json!("mean"), &json!(true)));
    for (field, expected) in [("estimate", 41.88), ("se", 2.77), ("low", 36.73), ("high", 47.86)] {
        assert!((dr[field].as_f64().unwrap() - expected).abs() < 0.005);
    }
    let wind = &report["odds_ratios"][0];
    assert_eq!((&wind["indicators"], &wind["term"]), (&json!(["R_Ozone"]), &json!("Wind")));
    assert!((wind["odds_ratio"].as_f64().unwrap() - 1.04).abs() < 0.005);
    assert_eq!([&report["withheld"], &report["edge_tests"], &report["warnings"]], [&json!([]); 3]);
}

#[test]
fn data_alone_get_the_mar_preset_and_say_so() {
    let report = run("estimate airquality.csv --json").json();
    assert_eq!([&report["question"], &report["warnings"][0]["code"]], ["mean of Ozone", "preset"]);
}

#[test]
fn a_report_with_nothing_justified_exits_with_3() {
    let run = run_with(
        "estimate airquality.csv self.dag --json",
        &[("self.dag", "dag { Ozone -> R_Ozone }")],
    );
    let report = run.json();
    assert_eq!((run.status, &report["estimand"]["verdict"]), (3, &json!("not-identified")));
    assert_eq!(
        (report["estimates"].as_array().unwrap().len(), &report["estimates"][0]["justified"]),
        (1, &json!(false))
    );
    assert_eq!(report["withheld"].as_array().unwrap().len(), 3);
}

#[test]
fn identify_prints_a_line_for_each_graph_and_exits_with_0() {
    let run = run("identify bronchitis-1.dag bronchitis-4.dag --json --mean tar");
    let lines: Vec<serde_json::Value> =
        run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts: Vec<_> = lines.iter().map(|line| &line["full_law"]["verdict"]).collect();
    assert_eq!(verdicts, ["identified", "not-identified"]);
    assert_eq!((run.status, &lines[0]["estimand"]["verdict"]), (0, &json!("identified")));
}

#[test]
fn sensitivity_prints_the_documented_json() {
    let report = run(
        "sensitivity airquality.csv airquality.dag --delta=-2,0,2 --null 35 --range 0,200 --json",
    )
    .json();
    assert_eq!((&report["delta"][1]["value"], &report["gamma"]), (&json!(0.0), &json!([])));
    assert!((report["delta"][1]["estimate"].as_f64().unwrap() - 41.88).abs() < 0.005);
    assert!((report["bounds"]["low"].as_f64().unwrap() - 4887.0 / 153.0).abs() < 1e-9);
    assert_eq!(report["tipping_points"][0]["parameter"], "delta");
}

#[test]
fn standard_input_stands_for_the_data() {
    let report = run("estimate - --preset mcar --mean y --methods ipw --json").json();
    assert!((report["estimates"][0]["estimate"].as_f64().unwrap() - 11.0 / 3.0).abs() < 1e-12);
}

#[test]
fn bad_input_names_its_place_and_cause_and_exits_with_2() {
    let files = [
        ("ragged.csv", "a,b\n1,2\n3,4,5\n6,7\n"),
        ("syntax.dag", "dag {\n a -> \n}"),
        ("cycle.dag", "dag { a -> b -> a }"),
        ("typo.dag", "dag { Wnd -> Ozone; R_Ozone }"),
        ("bare.dag", "dag { Wind -> Ozone }"),
        ("negative.csv", "w,y\n1,2\n-1,3\n2,NA\n1,5\n"),
    ];
    let refusals = [
        "",
        "estimate nowhere.csv",
        "describe ragged.csv",
        "identify bronchitis-1.dag syntax.dag",
        "identify cycle.dag",
        "identify bronchitis-1.dag --mean tarr",
        "estimate airquality.csv typo.dag",
        "estimate airquality.csv bare.dag",
        "estimate airquality.csv --mean ozone",
        "estimate airquality.csv airquality.dag --mean Day",
        "estimate airquality.csv airquality.dag --preset mar",
        "estimate airquality.csv airquality.dag --columns Ozone",
        "estimate airquality.csv slovenia.csv",
        "estimate airquality.dag",
        "estimate airquality.csv --methods dr,best",
        "estimate airquality.csv --mean Ozone --regress Ozone~Wind",
        "estimate airquality.csv --regress Ozone~Wind --by Month",
        "estimate airquality.csv --regress Ozone~logit(Wind)",
        "estimate airquality.csv --seed -1",
        "estimate airquality.csv --weights=",
        "estimate airquality.csv -m 0",
        "estimate airquality.csv --monotone --no-monotone",
        "estimate negative.csv --weights w",
        "sensitivity airquality.csv --delta=,",
        "sensitivity airquality.csv --range 3",
        "sensitivity airquality.csv --gamma=1e6",
    ]
    .map(|arguments| format!("$ lacuna {arguments}\n{}\n", run_with(arguments, &files).refusal()));
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let files =
        [("odd.csv", "\"a\x1b[2J\u{9b}\",g\n1,x\u{7}\n2,y\nNA,y\n4,x\u{7}\n5,y\nNA,x\u{7}\n")];
    for arguments in [
        "estimate odd.csv --by g",
        "estimate odd.csv --json",
        "sensitivity odd.csv --by g",
        "estimate odd.csv --mean a",
    ] {
        let run = run_with(arguments, &files);
        let printed = run.out + &run.err;
        assert!(
            printed.contains("[2J") && !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{printed}"
        );
    }
}

#[test]
fn completions_and_the_manual_know_every_command() {
    for arguments in ["completions bash", "completions zsh", "completions fish", "man"] {
        let run = run(arguments);
        assert!(
            run.status == 0
                && ["identify", "estimate", "sensitivity"]
                    .iter()
                    .all(|command| run.out.contains(command))
        );
    }
}

/// y rises with x and is seen only in the top third of x, so a straight line puts its mean below zero.
#[test]
fn no_method_and_no_curve_guesses_past_every_observed_value() {
    let row = |x: u32| match x.checked_sub(200) {
        Some(over) => format!("{x},{}\n", over + x * 7 % 11),
        None => format!("{x},\n"),
    };
    let folder = tempfile::tempdir().unwrap();
    let csv = format!("x,y\n{}", String::from_iter((0..300).map(row)));
    std::fs::write(folder.path().join("d.csv"), csv).unwrap();
    let run = |command| {
        let arguments = [command, "d.csv", "--extrapolate", "--methods", "all", "--json"];
        serde_json::from_str::<serde_json::Value>(&run_in(folder.path(), &arguments, "").out)
            .unwrap()
    };
    let found = run("estimate");
    let withheld = found["withheld"].as_array().unwrap();
    assert!(
        ["em", "bayes", "dr"]
            .iter()
            .all(|method| withheld.iter().any(|it| it["method"] == *method))
    );
    assert!(
        found["estimates"].as_array().unwrap().iter().all(|it| it["estimate"].as_f64() > Some(0.0))
    );
    let found = run("sensitivity");
    assert!(found["estimate"].is_null() && found["withheld"].is_string());
}
