//! The docs say what is true: their commands run, and their links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT);
    let paths = files_under(&root.join("docs"))
        .into_iter()
        .chain(["README.md", "sample-data/README.md"].map(|name| root.join(name)));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Lines that start with `$ ` run in order, in a fresh folder for each page. The other lines of
/// their block, but for `...`, must be in the output.
#[cfg(unix)]
#[test]
fn the_commands_in_the_docs_run_and_print_what_is_shown() {
    let programs = Path::new(env!("CARGO_BIN_EXE_lacuna")).parent().unwrap();
    let run_page = |(page, text): &(PathBuf, String)| {
        let folder = tempfile::tempdir().unwrap();
        fs::rename(crate::it::cli::folder_of_samples().path(), folder.path().join("sample-data"))
            .unwrap();
        let blocks = text.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
        let (mut commands, mut printed) = (0, String::new());
        for line in blocks.flat_map(|block| {
            block.replace("\\\n", " ").lines().map(str::to_owned).collect::<Vec<_>>()
        }) {
            let Some(command) = line.strip_prefix("$ ") else {
                assert!(
                    line == "..." || printed.contains(&line),
                    "{}: no line {line:?} in\n{printed}",
                    page.display()
                );
                continue;
            };
            let mut shell = std::process::Command::new("sh");
            shell
                .args(["-c", command])
                .current_dir(folder.path())
                .env("PATH", format!("{}:/usr/bin:/bin", programs.display()));
            let output = shell.output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(
                matches!(output.status.code(), Some(0 | 3)),
                "{}: {command}\n{errors}",
                page.display()
            );
            (commands, printed) =
                (commands + 1, String::from_utf8_lossy(&output.stdout).into_owned());
        }
        commands
    };
    assert!(pages().par_iter().map(run_page).sum::<usize>() >= 20);
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}
