//! A study's comments, in its TOML and in its graphs, outlive every save.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use lacuna::graph::{Graph, Preset};
use lacuna::study::file::{StudyFile, to_text};
use lacuna::study::{Overrides, Study};

use super::{VERSION_1, open};
use crate::it::cli::{folder_of_samples, run_in};

const COMMENTED: &str = r#"# The main analysis.
version = 1 # format
# Drawn with the nurses.
graph = """
dag {
  arm -> y   # randomised
  arm -> R_y # side effects
}
"""
question.mean = "y" # primary outcome
# by protocol
question.by = "arm"

[data] # exported in May
read = { columns = { y = { missing = ["-99"] } } } # from the codebook

# How it is estimated
[options]
methods = [
  "ipw", # for the referee
  "dr",
]
m = 30 # enough for the error
seed = 7 # preregistered

# The rival
[[pinned]]
name = "by chance" # MCAR
graph = "arm -> y; R_y # nobody believes this"
# seed = 8
"#;

fn study(text: &str) -> Study {
    StudyFile::parse("s.toml", text).unwrap().with_data(None).unwrap()
}

/// The text, once it is known to hold the study and each comment once, and to save again unchanged.
fn saved(edited: &Study) -> String {
    let text = to_text(edited, None).unwrap();
    assert_eq!(study(&text), *edited, "{text}");
    for (_, comment) in COMMENTED.lines().filter_map(|line| line.split_once("# ")) {
        assert_eq!(
            text.matches(&format!("# {}", comment.trim_end_matches('"'))).count(),
            1,
            "{comment} in\n{text}"
        );
    }
    assert_eq!(to_text(&study(&text), None).unwrap(), text);
    text
}

#[test]
fn comments_stay_at_their_keys() {
    let mut read = study(COMMENTED);
    read.screen.insert("zoom".into(), "graph".into());
    insta::assert_snapshot!(saved(&read));
}

#[test]
fn comments_outlive_what_is_changed_or_removed() {
    let (mut edited, mut overrides) = (study(COMMENTED), Overrides::default());
    for (name, value) in [("regress", "y ~ arm"), ("methods", "dr"), ("seed", "9")] {
        overrides.set(name, value).unwrap();
    }
    overrides.apply(&mut edited).unwrap();
    edited.graph = Graph::preset(Preset::Mcar, &[("arm", false), ("y", true)]).unwrap();
    (edited.pinned, edited.absent_data) = (Vec::new(), None);
    insta::assert_snapshot!(saved(&edited));
}

#[test]
fn a_file_of_the_release_is_saved_with_the_same_lines() {
    let (path, released) = (Path::new(VERSION_1), fs::read_to_string(VERSION_1).unwrap());
    let saved = to_text(&open(path), path.parent()).unwrap();
    assert_eq!(Vec::from_iter(saved.lines().sorted()), Vec::from_iter(released.lines().sorted()));
}

#[test]
fn commands_save_comments_and_keep_them_from_dagitty_and_from_reports() {
    let folder = folder_of_samples();
    let run = |line: &str| run_in(folder.path(), &Vec::from_iter(line.split(' ')), "");
    fs::write(folder.path().join("g.dag"), "Wind -> Ozone\nWind -> R_Ozone # a private doubt")
        .unwrap();
    run("estimate airquality.csv g.dag --save s.toml");
    assert!(
        run("export graph s.toml --format commented").out.contains("R_Ozone  # a private doubt")
    );
    let for_dagitty = run("export graph s.toml");
    assert!(!for_dagitty.out.contains('#') && for_dagitty.err.contains("--format commented"));
    let report = run("report s.toml -o -").out;
    assert!(report.contains("Wind -> R_Ozone") && !report.contains("private doubt"));
}
