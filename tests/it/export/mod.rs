//! Reports and exports, through the program and the library.

mod awkward;
mod methods;
mod parts;
mod report;
mod steps;
mod texts;

use std::fs;
use std::path::Path;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

/// A folder with a copy of the sample data.
fn samples() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-data")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

fn run(folder: &TempDir, arguments: &str) -> Output {
    cargo_bin_cmd!("lacuna").current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

fn printed(folder: &TempDir, arguments: &str) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// So that a release changes no snapshot.
fn unversioned(text: &str) -> String {
    text.replace(concat!("lacuna ", env!("CARGO_PKG_VERSION")), "lacuna VERSION")
}

fn records(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// Runs the command at the end of a Markdown report in a real shell, and returns what it writes.
#[cfg(unix)]
fn reproduced(folder: &TempDir, markdown: &str) -> String {
    let (_, block) = markdown.rsplit_once("```sh\n").unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_lacuna"));
    let output = std::process::Command::new("/bin/sh")
        .args(["-c", block.trim_end().trim_end_matches('`')])
        .current_dir(folder)
        .env("PATH", program.parent().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    read(folder, "reproduced.md")
}
