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
    estimate_from(std::fs::read(fixture_path(file)).unwrap(), "mar", flags)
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

    fn said(&self, field: &str) -> String {
        self.report[field].to_string()
    }
}

#[test]
fn an_unusable_column_stops_the_estimate_by_name() {
    for (file, column, cause) in [
        ("numeric_sentinel.csv", "income", "-99"),
        ("stray_text.csv", "dose", "<0.1 on line 3"),
        ("literal_na_none.csv", "y", "--keep region=NA"),
        ("all_missing.csv", "z", "z has no values"),
        ("constant.csv", "site", "site is constant"),
    ] {
        let outcome = estimate(file, &["--mean", column]);
        assert_eq!(outcome.status, 2, "{file}");
        assert_mentions(&outcome.error, &[cause]);
    }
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
    for (file, left_out, mean) in [
        ("all_missing.csv", "z has no values", 3.02),
        ("constant.csv", "site is constant", 3.02),
        ("id_column.csv", "id is an identifier", 2.62),
    ] {
        let outcome = estimate(file, &["--mean", "y"]);
        outcome.assert_estimates("complete-case", mean);
        assert_mentions(&outcome.said("warnings"), &[left_out]);
    }
}

#[test]
fn odd_names_work_in_formulas() {
    let outcome = estimate("names.csv", &["--regress", "`Größe (cm)` ~ `body mass`"]);
    assert_eq!(outcome.status, 0, "{}", outcome.error);
    assert_mentions(&outcome.said("estimates"), &["\"body mass\""]);
}

#[test]
fn a_model_names_its_collinear_columns() {
    let outcome = estimate("collinear.csv", &["--regress", "y ~ kg + lb"]);
    let said = format!("{} {}", outcome.report, outcome.error);
    assert_mentions(&said, &["kg and lb carry the same information"]);
    assert!(!said.contains("singular"));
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
    let bytes = std::fs::read(fixture_path("no_complete_cases.csv")).unwrap();
    let outcome =
        estimate_from(bytes, "block-parallel", &["--mean", "x", "--route", "odds-ratios"]);
    assert_eq!((outcome.status, outcome.by("dr")), (3, None));
    assert_mentions(&outcome.said("withheld").to_lowercase(), &["no row"]);
}

#[test]
fn rows_with_no_complete_counterpart_are_named() {
    for (file, region) in [("separation.csv", "x over 4"), ("empty_stratum.csv", "arm=c")] {
        let outcome = estimate(file, &["--mean", "y"]);
        assert_eq!((outcome.status, outcome.by("dr"), outcome.by("ipw")), (3, None, None));
        assert_mentions(&outcome.said("withheld"), &[region]);
    }
}

#[test]
fn a_question_that_does_not_apply_is_left_out() {
    let outcome = estimate("skip_pattern.csv", &["--mean", "packs", "--where", "smoker=yes"]);
    outcome.assert_estimates("dr", 15.0);
    assert_mentions(&outcome.said("warnings"), &["smoker is unknown in 1 row"]);
}
