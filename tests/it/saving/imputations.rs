//! Imputed data reach R with lacuna's types, levels and reference levels.

use std::process::Command;

use super::Samples;

const TRIAL: &str =
    "trial.csv --categorical site --reference arm=placebo --regress score~age+arm+site";
const AWKWARD_LEVELS: [&str; 6] = ["NA", "NA_", "a\"); stop(\"b", "c\\", "Größe 😀", "d\r\ne"];

fn folder() -> Samples {
    let folder = Samples::new();
    folder.write("trial.csv", include_str!("../../fixtures/saving/trial.csv"));
    folder.write("region.csv", include_str!("../../fixtures/saving/region.csv"));
    let row = |n: usize| {
        let y = if n % 7 == 3 { String::new() } else { (n * n % 23).to_string() };
        format!("\"{}\",{y}\n", AWKWARD_LEVELS[n % 6].replace('"', "\"\""))
    };
    folder.write(
        "awkward.csv",
        &format!("\"it's \"\"é\"\"\",y\n{}", String::from_iter((0..120).map(row))),
    );
    folder
}

#[test]
fn the_script_holds_the_levels_with_the_reference_first_and_names_safely_quoted() {
    let folder = folder();
    assert!(folder.succeeds(&format!("impute {TRIAL} -m 2 -o l.csv")).err.contains("l.csv.R"));
    insta::assert_snapshot!(folder.read("l.csv.R"));
    folder.succeeds("impute awkward.csv --keep NA -m 2 -o l.csv");
    let script = folder.read("l.csv.R");
    assert!(script.is_ascii());
    for quoted in [r#""it's \"\u{e9}\"""#, r#""a\"); stop(\"b""#, r#""c\\""#, r#"\U{1f600}""#] {
        assert!(script.contains(quoted), "{quoted} in {script}");
    }
}

#[test]
fn a_stream_gets_a_script_only_by_name() {
    let folder = folder();
    let piped = folder.succeeds(&format!("impute {TRIAL} -m 2 -o -"));
    assert!(piped.err.contains("--r-script") && !folder.path("-.R").exists());
    assert_eq!(
        folder.succeeds(&format!("impute {TRIAL} -m 2 -o - --r-script read.R")).out,
        piped.out
    );
    assert!(folder.read("read.R").contains(r#"c("placebo", "drug")"#));
}

#[test]
fn a_level_called_na_is_not_written_as_a_missing_value() {
    let folder = folder();
    let run = folder.succeeds("impute region.csv --keep region=NA -m 2 -o -");
    assert!(run.err.contains("The level NA of region is written NA_"), "{}", run.err);
    let count = |text: &str, start: &str, cell: &str| {
        text.lines().filter(|line| line.starts_with(start) && line.contains(cell)).count()
    };
    let data = folder.read("region.csv");
    assert_eq!(count(&run.out, "0,", ",NA_,"), count(&data, "", ",NA,"));
    assert_eq!(count(&run.out, "0,", ",NA,"), count(&data, "", ",,"));
    assert_eq!(count(&run.out, "1,", ",NA,") + count(&run.out, "2,", ",NA,"), 0);
}

fn in_r(folder: &Samples, code: &str) -> String {
    let code = format!("source('l.csv.R'); long <- read_imputed('l.csv'); {code}");
    let output =
        Command::new("Rscript").args(["-e", &code]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs R with mice"]
fn mice_pools_the_copies_to_lacunas_own_numbers() {
    let folder = folder();
    folder.succeeds(&format!("impute {TRIAL} -o l.csv"));
    let pooled = in_r(
        &folder,
        "fit <- with(mice::as.mids(long), lm(score ~ age + arm + site)); cat(summary(mice::pool(fit))$estimate)",
    );
    let own = folder.succeeds(&format!("estimate {TRIAL} --methods mi --json")).json();
    let own = own["estimates"].as_array().unwrap().iter().filter(|it| it["method"] == "mi");
    let pairs = Vec::from_iter(own.zip(pooled.split(' ')));
    assert_eq!(pairs.len(), 5);
    for (own, pooled) in pairs {
        assert!(
            (own["estimate"].as_f64().unwrap() - pooled.parse::<f64>().unwrap()).abs() < 1e-4,
            "{own} {pooled}"
        );
    }

    let left = "cat(sum(is.na(mice::complete(mice::as.mids(long), 'long'))), nlevels(long[[PLACE]]), 'NA' %in% long[[PLACE]])";
    folder.succeeds("impute region.csv --keep region=NA -o l.csv");
    assert_eq!(in_r(&folder, &left.replace("PLACE", "4")), "0 3 TRUE");
    folder.succeeds("impute awkward.csv --keep NA -o l.csv");
    assert_eq!(in_r(&folder, &left.replace("PLACE", "3")), "0 6 TRUE");
}
