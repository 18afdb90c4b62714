//! Study files: what is saved reopens whole.

mod comments;

use std::fs;
use std::path::Path;

use lacuna::job::Job;
use lacuna::notice::{DataNotice, Notice, StudyNotice};
use lacuna::question::Method;
use lacuna::study::file::{StudyFile, to_text};
use lacuna::study::{self, Overrides, Study};
use proptest::prelude::*;

use crate::it::cli::{folder_of_samples, run_in};

/// Kept for good: every later release must open it.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/study/version-1.toml");

fn open(path: &Path) -> Study {
    study::open(&[path.to_owned()], &Overrides::default(), &Job::default()).unwrap().study
}

#[test]
fn a_version_1_file_opens_whole() {
    let study = open(Path::new(VERSION_1));
    let data = study.data.as_ref().unwrap();
    assert!(!data.has_changed());
    assert_eq!(
        (data.reading().decimal, data.table().column("y").unwrap().missing()),
        (Some(','), 3)
    );
    assert_eq!(study.estimand.as_ref().unwrap().to_string(), "mean of y by arm");
    assert_eq!(study.population.filter.as_ref().unwrap().to_string(), "age<=69");
    assert_eq!(
        (
            study.graph.edges().count(),
            study.pinned[0].name.as_str(),
            study.pinned[0].graph.edges().count()
        ),
        (2, "by chance", 1)
    );
    let options = &study.options;
    assert_eq!(
        (
            options.seed,
            options.imputations,
            options.bootstrap,
            options.extrapolate,
            options.matching
        ),
        (7, 30, 20, true, true)
    );
    assert_eq!(
        (options.sensitivity.range, options.sensitivity.arm.as_deref()),
        (Some([0.0, 10.0]), Some("drug"))
    );
    assert_eq!(study.screen["zoom"], "results");
    // Counted and weighted by hand: drug (2 · 5 + 7) / 3, less placebo (1.5 + 2 · 3) / 3.
    let difference = study::analyse(&study, &Job::default())
        .unwrap()
        .estimate(Method::Ipw, "drug - placebo")
        .unwrap()
        .estimate;
    assert!((difference - (17.0 / 3.0 - 2.5)).abs() < 1e-10);
}

#[test]
fn saving_and_opening_gives_the_same_study() {
    let folder = Path::new(VERSION_1).parent();
    let mut regression = study::sample("airquality").unwrap();
    regression.estimand =
        Some(lacuna::question::Estimand::Regression("Ozone ~ Wind * Temp".parse().unwrap()));
    for study in [
        open(Path::new(VERSION_1)),
        regression,
        study::sample("slovenia").unwrap(),
        Study::default(),
    ] {
        let file = StudyFile::parse("saved", &to_text(&study, folder).unwrap()).unwrap();
        assert_eq!(file.load(folder, None, &Default::default(), &Job::default()).unwrap(), study);
    }
}

#[test]
fn a_study_reruns_after_a_move_and_says_when_its_data_have_changed() {
    let (folder, elsewhere) = (folder_of_samples(), tempfile::tempdir().unwrap());
    fs::create_dir(folder.path().join("studies")).unwrap();
    let arguments = [
        "estimate",
        "airquality.csv",
        "--by",
        "Month",
        "--basis",
        "linear",
        "--json",
        "--save",
        "studies/ozone.toml",
    ];
    let first = run_in(folder.path(), &arguments, "").json();
    assert_eq!(run_in(folder.path(), &arguments, "").json(), first, "a script can be run again");
    let again = run_in(folder.path(), &[&arguments[..], &["--seed", "2"]].concat(), "");
    insta::assert_snapshot!("saving_over_a_study", again.refusal());
    let moved = elsewhere.path().join("moved");
    fs::rename(folder.path(), &moved).unwrap();
    let rerun = |flags: &[&str]| {
        run_in(
            elsewhere.path(),
            &[&["estimate", "moved/studies/ozone.toml", "--json"], flags].concat(),
            "",
        )
        .json()
    };
    assert_eq!(rerun(&[])["estimates"], first["estimates"]);
    assert_eq!(rerun(&["--mean", "Wind"])["question"], "mean of Wind");
    let has_changed =
        || rerun(&[])["warnings"].as_array().unwrap().iter().any(|it| it["code"] == "data-changed");
    assert!(!has_changed());
    let data = moved.join("airquality.csv");
    fs::write(&data, fs::read_to_string(&data).unwrap().replacen("41,", "14,", 1)).unwrap();
    assert!(has_changed());
}

#[test]
fn a_broken_or_later_study_is_refused_with_the_place() {
    let refusals = [
        "version = 2\nnew = true",
        "[package]",
        "version = 1\n[options]\nsed = 3",
        "version = 1\ngraph = 'a -> -> b'",
        "version = 1\n[options]\nimputations = 0",
        "version = 1\n[options]\nseed = 'x'",
        "version = 1\n[options]\nmethods = []",
        "version = 1\n[options]\ndelta = [1]",
        "version = 1\n[options]\npreset = 'mar'",
        "version = 1\n[options.sensitivity]\nnull = {}",
        "version = 1\n[question]\nby = 'g'",
        "version = 1\n[question]\nmean = 'y'\nregress = 'y ~ x'",
    ]
    .map(|text| {
        let opened = StudyFile::parse("s.toml", text).and_then(|file| file.with_data(None));
        format!("{text:?}\n{:#}\n", opened.unwrap_err())
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_study_is_refused_or_saves_again(place in 0.0..1.0, cut in 0..12_usize, patch in "[\\[\\]=\"'\\n ,.a-c0-9é{}<>-]{0,5}") {
        let mut text: Vec<char> = fs::read_to_string(VERSION_1).unwrap().chars().collect();
        let start = (place * text.len() as f64) as usize;
        text.splice(start..(start + cut).min(text.len()), patch.chars());
        if let Ok(study) = StudyFile::parse("s", &String::from_iter(text)).and_then(|file| file.with_data(None)) {
            let again = StudyFile::parse("s", &to_text(&study, None).unwrap()).unwrap().with_data(None).unwrap();
            prop_assert_eq!(again, study);
        }
    }
}

#[test]
fn a_study_opens_with_notes_on_what_does_not_apply() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    fs::write(folder.path().join("d.csv"), "x,y\n1,2\n2,\n3,5\n").unwrap();
    let text = "version = 1\ngraph = 'dag { x -> y; R_y; x [selected] }'\n\
                [data]\npath = 'd.csv'\n[data.read.columns.gone]\ntype = 'numeric'\n";
    fs::write(&path, text).unwrap();
    let opened = study::open(&[path], &Overrides::default(), &Job::default()).unwrap();
    assert_noticed!(opened.notes, Notice::Study(StudyNotice::SelectionIgnored(nodes)) if nodes == &["x"]);
    let warnings = opened.study.data.unwrap().table().source().warnings.clone();
    assert_noticed!(warnings, DataNotice::ColumnGone { column, .. } if column == "gone");
}
