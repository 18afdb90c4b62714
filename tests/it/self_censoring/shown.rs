//! What the commands, the workbench and the reports make of them.

use lacuna::job::Job;
use lacuna::report::document::{Format, Report};
use lacuna::report::estimate;

use super::coverage::{instrument, shadow};
use crate::it::cli::{folder_of_samples, run_in};
use crate::it::estimate::analyse;
use crate::it::workbench::bench::Folder;

#[test]
fn the_json_keeps_the_verdict_and_names_the_assumption() {
    let folder = folder_of_samples();
    let run = |command| run_in(folder.path(), &[command, "income.csv", "income.dag", "--json"], "");
    let (estimated, curves) = (run("estimate"), run("sensitivity").json());
    let found = estimated.json();
    assert_eq!((estimated.status, &found["estimand"]["verdict"]), (0, &"not-identified".into()));
    for assumed in
        [&found["estimand"], &found["target_law"], &found, &curves].map(|it| &it["with_assumption"])
    {
        assert_eq!(
            (&assumed["route"], &assumed["variables"][0]),
            (&"shadow".into(), &"rent".into())
        );
        assert!(assumed["assumes"].as_str().unwrap().contains("rent"));
    }
    assert_eq!(found["headline"]["route"], "shadow");
    assert_eq!(found["with_assumption"]["intervals"][0]["low"], found["headline"]["low"]);
    assert_eq!(found["with_assumption"]["gamma"], curves["with_assumption"]["gamma"]);
}

#[test]
fn a_comparison_names_the_assumption_and_no_weights_are_exported() {
    let folder = folder_of_samples();
    std::fs::write(
        folder.path().join("mar.dag"),
        "age -> {income rent R_income}; income -> rent -> R_income",
    )
    .unwrap();
    let compared = run_in(
        folder.path(),
        &["compare", "income.csv", "income.dag", "mar.dag", "--mean", "income"],
        "",
    );
    assert!(
        compared.out.contains("Under income.dag, the estimate rests on the shadow variable rent"),
        "{}",
        compared.out
    );
    let exported = run_in(folder.path(), &["export", "weights", "income.csv", "income.dag"], "");
    assert!(exported.refusal().contains("as known"));
}

#[test]
fn estimates_bounds_and_weak_intervals_are_worded() {
    let studies = [
        instrument(2000, 1, true, 3.0, "y"),
        shadow(600, 1, false, 0.0, "y"),
        shadow(600, 1, true, 0.0, "y ~ x"),
    ];
    let section = |study| {
        let text = estimate::text(study, &analyse(study));
        let from = &text[text.find("With an added assumption").unwrap()..];
        from.split("\nDiagnostics").next().unwrap().split("\nLittle").next().unwrap().to_owned()
    };
    insta::assert_snapshot!(studies.each_ref().map(section).join("\n"));
    for study in &studies {
        let report = Report::new(study, &Job::default()).unwrap().render(Format::Markdown).unwrap();
        assert!(
            report.contains("This assumes that z") && report.contains("invert the joint test"),
            "{report}"
        );
    }
}

#[test]
fn the_ways_out_make_a_shadow_and_the_estimate_appears() {
    let data =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data/income.csv"));
    let graph = "age -> {income rent R_income}; income -> {rent R_income}; rent -> R_income; income [outcome]";
    let folder = Folder::with(&[("d.csv", &data.unwrap()), ("g.dag", graph)]);
    let mut bench = folder.open(&["d.csv", "g.dag"]);
    bench.shows("NOT IDENTIFIED").lacks("95% CI").press("r");
    let entry = bench.place_of("Make rent a shadow variable: remove rent -> R_income");
    bench.click(entry).shows("shadow variable rent").shows("95% CI 39.1");
    bench.shows("Assumes that rent tells of income").press("u").lacks("95% CI");
}
