//! The curves and the censoring, on the screen and in reports.

use lacuna::job::Job;
use lacuna::report::document::{Format, Report};
use lacuna::report::{estimate, export};

use super::coverage::{BY_G, COX, OF_G, OF_X, cohort, proportional, two_groups};
use super::open;
use crate::it::workbench::bench::Folder;

#[test]
fn the_curves_are_in_sight_on_a_small_screen() {
    let folder = Folder::with(&[("d.csv", &cohort(300, 1, two_groups, OF_G))]);
    let mut bench = folder.open(&["d.csv"]).sized(80, 24);
    bench.command("survival time, event").command("by g").command("at 1");
    insta::assert_snapshot!("small_screen", bench.screen());
    bench.resized(120, 40).shows("censored").shows("Apart from the graph, assumes censoring is");
    for (width, height) in [(20, 8), (41, 12), (60, 16), (250, 70)] {
        bench.resized(width, height).frame();
    }
}

#[test]
fn a_report_draws_the_curves_and_exports_what_the_json_has() {
    let study = open(&cohort(300, 1, two_groups, OF_G), None, &format!("{BY_G};gamma=1"));
    let report = Report::new(&study, &Job::default()).unwrap();
    for format in [Format::Html, Format::Latex] {
        assert!(report.render(format).unwrap().contains("Share with no event"));
    }
    let (csv, json) =
        (export::table(&report, "curves").unwrap().csv, estimate::json(&study, report.analysis()));
    assert_eq!(csv.lines().next(), Some("group,time,survival"));
    let exported = csv.lines().skip(1).map(|it| it.rsplit(',').next().unwrap().parse::<f64>().ok());
    let shares = (0..2).flat_map(|group| json["curves"][group]["survival"].as_array().unwrap());
    assert_eq!(Vec::from_iter(exported), Vec::from_iter(shares.map(|it| it.as_f64())));
}

#[test]
fn the_methods_paragraph_keeps_censoring_apart_and_claims_no_double_robustness() {
    let study = open(&cohort(300, 1, proportional, OF_X), None, &format!("{COX};gamma=0.5"));
    let report = Report::new(&study, &Job::default()).unwrap().render(Format::Markdown).unwrap();
    insta::assert_snapshot!(
        "methods",
        report.lines().find(|it| it.starts_with("The target was")).unwrap()
    );
}
