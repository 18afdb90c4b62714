//! Identifiers, and columns that look like part of a design.

use itertools::Itertools;
use lacuna::notice::{DesignReason, Likely, Reason};
use lacuna::question::Method;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{SURVEY, analyse, file, noise, open, refusal, try_analyse};
use crate::it::estimate::{assert_close, found};
use crate::it::facts::cause;

/// 240 rows of x, y and a column with this name and these cells.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    file(&format!("{name},x,y"), 240, |row| {
        let y = if row % 6 == 1 { String::new() } else { noise(row + 5).to_string() };
        format!("{},{},{y}", cell(row), noise(row))
    })
}

type Cells = fn(usize) -> String;

fn question(file: &str) -> Option<Likely> {
    open(file, "").open_questions().into_iter().next().map(|it| it.likely)
}

#[test]
fn an_identifier_is_no_predictor_whatever_its_name() {
    let identifiers: [Cells; 6] = [
        |row| (row + 1).to_string(),
        |row| (row * 77 % 241).to_string(),
        |row| (1500 + row / 20 * 100 + row % 20).to_string(),
        |row| (100_003 + row * row * 7919 % 899_981).to_string(),
        |row| format!("{:04}", row * 13),
        |row| format!("{}.{}", row / 20 + 1, row % 20 + 1),
    ];
    for cell in identifiers {
        let study = open(with_column("q", cell), "");
        assert_eq!(study.graph.variable_names(), ["x", "y"], "{}", cell(21));
        assert!(analyse(with_column("q", cell), "regress=y~q").best().is_some());
    }
    let measurements: [Cells; 3] = [
        |row| ChaCha8Rng::seed_from_u64(row as u64).random_range(2500..4000).to_string(),
        |row| (row * row * row).to_string(),
        |row| (row as f64 / 7.0).to_string(),
    ];
    for cell in measurements {
        assert_eq!(
            open(with_column("q", cell), "").graph.variable_names().len(),
            3,
            "{}",
            cell(21)
        );
    }
}

#[test]
fn columns_that_look_like_a_design_are_questioned() {
    let groups: [(&str, Cells); 6] = [
        ("id", |row| (row % 239).to_string()),
        ("Subject", |row| format!("S{}", row / 4)),
        ("school_no", |row| (row * 7 % 20 + 1).to_string()),
        ("SDMVPSU", |row| (row % 2 + 1).to_string()),
        ("q", |row| (row / 12 * 37 % 101).to_string()),
        ("HH_ID", |row| format!("{}.{}", row / 30, row / 2 % 15 + 1)),
    ];
    for (name, cell) in groups {
        assert_is!(question(&with_column(name, cell)), Some(Likely::Groups { .. }));
    }
    for name in ["pw", "WTMEC2YR", "final_weight", "svywt", "_LLCPWT", "PERWT"] {
        assert_eq!(
            question(&with_column(name, |row| (row % 9 + 20).to_string())),
            Some(Likely::Weights),
            "{name}"
        );
    }
    assert_eq!(
        question(&with_column("weight", |row| [0.5, 1.5][row % 2].to_string())),
        Some(Likely::Weights)
    );
    assert_eq!(
        question(&with_column("stratum", |row| (row % 4).to_string())),
        Some(Likely::Strata)
    );
    assert_eq!(question("a,b,Freq\nx,1,40\nx,0,3\ny,1,12\ny,0,7\n"), Some(Likely::Counts));
}

#[test]
fn the_likeliest_clusters_are_asked_about_first() {
    let pupils =
        file("pupil,school,y", 200, |row| format!("{},{},{}", row % 10, row / 10, noise(row)));
    let asked = open(pupils, "").open_questions();
    assert_eq!(Vec::from_iter(asked.iter().map(|it| &it.column)), ["school", "pupil"]);
    let twice =
        file("id,week,y", 200, |row| format!("{},{},{}", row / 4, row % 4, noise(row))) + "0,1,5\n";
    assert_is!(question(&twice), Some(Likely::Groups { visit: Some(visit), .. }) if visit == "week");
}

#[test]
fn ordinary_columns_are_not() {
    let ordinary: [(&str, Cells); 7] = [
        ("weight", |row| (60.0 + noise(row)).to_string()),
        ("birth_wt", |row| (3.0 + noise(row) / 10.0).to_string()),
        ("site", |row| (row % 3).to_string()),
        ("age", |row| (20 + row / 8).to_string()),
        ("q", |row| (20 + row / 8).to_string()),
        ("count", |row| (row % 17).to_string()),
        ("hospital", |row| if row % 3 == 0 { row / 3 % 9 } else { 0 }.to_string()),
    ];
    for (name, cell) in ordinary {
        assert_eq!(question(&with_column(name, cell)), None, "{name}");
    }
}

#[test]
fn each_answer_settles_its_question() {
    let error = refusal(SURVEY, "mean=gappy");
    assert_is!(cause(&error), Reason::Design(DesignReason::Unsettled(all)) if all.iter().map(|it| &it.column).contains(&"pw".to_owned()));
    insta::assert_snapshot!(format!("{error:#}"));
    for settings in [
        "independent",
        "cluster=area weights=pw",
        "cluster=area ignore=pw",
        "cluster=area numeric=pw",
    ] {
        assert!(
            try_analyse(SURVEY, &format!("mean=gappy columns=x {settings}")).is_ok(),
            "{settings}"
        );
    }
    assert!(try_analyse(SURVEY, "mean=gappy columns=x cluster=area").is_err());
    let ignored = refusal(SURVEY, "independent mean=y ignore=y");
    assert_is!(cause(&ignored), Reason::Design(DesignReason::AskedButIgnored(_)));
    assert!(refusal(SURVEY, "independent ignore=hom").to_string().contains("did you mean home"));
}

/// The error is that of R's survey.
#[test]
fn a_repeated_identifier_stops_the_analysis_until_it_is_a_cluster() {
    let file = include_str!("../../fixtures/misread/long_record_id.csv");
    let error = refusal(file, "mean=score by=arm");
    assert_is!(cause(&error), Reason::Design(DesignReason::Unsettled(all)) if all[0].column == "record_id");
    let analysis = analyse(file, "mean=score by=arm cluster=record_id");
    assert_close(found(&analysis, Method::CompleteCase, "b - a").se, 1.382, 5e-4);
}

#[test]
fn strata_stay_a_variable_and_clusters_and_weights_do_not() {
    let study = open(SURVEY, "mean=gappy cluster=psu strata=region weights=pw ignore=y,home,area");
    assert_eq!(study.graph.variable_names(), ["region", "x", "g", "ill", "gappy"]);
    let analysis = crate::it::estimate::analyse(&study);
    assert!(analysis.odds_ratios.iter().any(|it| it.term.contains("region=6")));
}
