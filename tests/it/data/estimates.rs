//! What the real program estimates from the awkward files.

use serde_json::Value;

use super::*;

struct Outcome {
    status: i32,
    report: Value,
    error: String,
}

/// Runs `estimate` on a file given on standard input.
fn estimate_from(bytes: Vec<u8>, preset: &str, flags: &[&str]) -> Outcome {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_lacuna"));
    command.args(["estimate", "-", "--json", "--preset", preset]).args(flags);
    let output = command.write_stdin(bytes).output().unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        report: serde_json::from_slice(&output.stdout).unwrap_or_default(),
        error: String::from_utf8(output.stderr).unwrap(),
    }
}

fn estimate(file: &str, flags: &[&str]) -> Outcome {
    estimate_from(fixture_bytes(file), "mar", flags)
}

impl Outcome {
    fn by(&self, method: &str) -> Option<f64> {
        let estimates =
            self.report["estimates"].as_array().unwrap_or_else(|| panic!("{}", self.error));
        estimates.iter().find(|row| row["method"] == method)?["estimate"].as_f64()
    }

    #[track_caller]
    fn assert_estimates(&self, method: &str, expected: f64) {
        let found = self.by(method).unwrap_or_else(|| panic!("{}", self.report));
        assert!((found - expected).abs() < 1e-8, "{method}: {found} is not {expected}");
    }

    /// The messages of the warnings with this code.
    fn warnings(&self, code: &str) -> String {
        let warnings = self.report["warnings"].as_array().unwrap().iter();
        lines(warnings.filter(|it| it["code"] == code).map(|it| it["message"].as_str().unwrap()))
    }

    fn why_withheld(&self, method: &str) -> &str {
        let mut withheld = self.report["withheld"].as_array().unwrap().iter();
        withheld.find(|it| it["method"] == method).unwrap()["reason"].as_str().unwrap()
    }
}

#[test]
fn an_unusable_column_stops_the_estimate_by_name() {
    let cases = [
        ("numeric_sentinel.csv", "income"),
        ("stray_text.csv", "dose"),
        ("literal_na_none.csv", "y"),
        ("all_missing.csv", "z"),
        ("constant.csv", "site"),
    ];
    assert_snapshot!(
        cases
            .map(|(file, column)| {
                let outcome = estimate(file, &["--mean", column]);
                assert_eq!(outcome.status, 2, "{file}");
                outcome.error
            })
            .concat()
    );
}

#[test]
fn the_flags_that_messages_name_settle_the_doubt() {
    let income = |flag| estimate("numeric_sentinel.csv", &["--mean", "income", flag, "income=-99"]);
    income("--missing").assert_estimates("complete-case", 31.0);
    income("--keep").assert_estimates("dr", -74.0 / 6.0);
    estimate("stray_text.csv", &["--mean", "dose", "--missing", "dose=<0.1"])
        .assert_estimates("complete-case", 2.925);
    estimate("literal_na_none.csv", &["--mean", "y", "--keep", "region=NA"])
        .assert_estimates("complete-case", 2.5);
}

#[test]
fn the_other_columns_still_work() {
    let cases = [("all_missing.csv", 3.02), ("constant.csv", 3.02), ("id_column.csv", 2.62)];
    let said = cases.map(|(file, mean)| {
        let outcome = estimate(file, &["--mean", "y"]);
        outcome.assert_estimates("complete-case", mean);
        outcome.warnings("left-out")
    });
    assert_snapshot!(said.concat());
}

#[test]
fn odd_names_work_in_formulas() {
    let outcome = estimate("names.csv", &["--regress", "`Größe (cm)` ~ `body mass`"]);
    assert_eq!(outcome.status, 0, "{}", outcome.error);
    assert!(
        outcome.report["estimates"].as_array().unwrap().iter().any(|it| it["term"] == "body mass")
    );
}

#[test]
fn a_model_names_its_collinear_columns() {
    let outcome = estimate("collinear.csv", &["--regress", "y ~ kg + lb"]);
    assert_snapshot!(outcome.why_withheld("complete-case"));
}

#[test]
fn a_change_of_scale_changes_no_estimate() {
    let text = std::fs::read_to_string(fixture_path("tiny_scale.csv")).unwrap();
    let scaled = estimate_from(text.replace("\n0.00", "\n").into(), "mar", &["--mean", "y"]);
    let tiny = estimate("tiny_scale.csv", &["--mean", "y"]);
    for method in ["regression", "ipw", "dr"] {
        scaled.assert_estimates(method, tiny.by(method).unwrap());
    }
}

#[test]
fn only_a_plan_that_needs_complete_rows_is_withheld_without_them() {
    let imputed = estimate("no_complete_cases.csv", &["--mean", "x"]);
    assert!(
        imputed.report["headline"]["route"] == "imputation"
            && (imputed.by("dr").unwrap() - 3.5).abs() < 0.5
    );
    let bytes = fixture_bytes("no_complete_cases.csv");
    let outcome =
        estimate_from(bytes, "block-parallel", &["--mean", "x", "--route", "odds-ratios"]);
    assert_eq!((outcome.status, outcome.by("dr")), (3, None));
    assert_snapshot!(outcome.why_withheld("dr"));
}

#[test]
fn rows_with_no_complete_counterpart_are_named() {
    assert_snapshot!(lines(["separation.csv", "empty_stratum.csv"].map(|file| {
        let outcome = estimate(file, &["--mean", "y"]);
        assert_eq!((outcome.status, outcome.by("dr"), outcome.by("ipw")), (3, None, None));
        outcome.why_withheld("dr").to_owned()
    })));
}

#[test]
fn a_question_that_does_not_apply_is_left_out() {
    let outcome = estimate("skip_pattern.csv", &["--mean", "packs", "--where", "smoker=yes"]);
    outcome.assert_estimates("dr", 15.0);
    assert_snapshot!(outcome.warnings("subgroup"));
}
