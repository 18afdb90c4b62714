//! Studies as they are stored: surveys, clusters, long files, visits and the roles of columns.

mod coverage;
pub mod imputation;
mod long;
mod reference;
mod roles;
mod visits;

use std::sync::Arc;

use lacuna::job::Job;
use lacuna::study::{self, Analysis, Data, Overrides, Study};

const SURVEY: &str = include_str!("../../fixtures/designs/survey.csv");

/// `settings` are as flags give them, in the form `mean=y cluster=school`.
pub fn overrides(settings: &str) -> Overrides {
    let mut overrides = Overrides::default();
    for setting in settings.split_whitespace() {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "on"));
        overrides.set(name, value).unwrap();
    }
    overrides
}

fn on(data: Data, settings: &str) -> anyhow::Result<Study> {
    let mut study = Study { data: Some(data), ..Study::default() };
    overrides(settings).apply(&mut study)?;
    Ok(study)
}

pub fn try_open(file: impl AsRef<[u8]>, settings: &str) -> anyhow::Result<Study> {
    let reading = overrides(settings).reading(Default::default())?;
    on(
        Data::from_bytes("d.csv", Arc::new(file.as_ref().into()), &reading, &Job::default())?,
        settings,
    )
}

#[track_caller]
pub fn open(file: impl AsRef<[u8]>, settings: &str) -> Study {
    try_open(file, settings).unwrap()
}

pub fn try_analyse(file: impl AsRef<[u8]>, settings: &str) -> anyhow::Result<Analysis> {
    study::analyse(&try_open(file, settings)?, &Job::default())
}

#[track_caller]
pub fn analyse(file: impl AsRef<[u8]>, settings: &str) -> Analysis {
    try_analyse(file, settings).unwrap()
}

#[track_caller]
pub fn refusal(file: impl AsRef<[u8]>, settings: &str) -> anyhow::Error {
    try_analyse(file, settings).map(|_| ()).expect_err("it was analysed")
}

/// A CSV file with so many rows.
fn file(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", String::from_iter((0..rows).map(|it| row(it) + "\n")))
}

/// Looks random, and is the same everywhere.
fn noise(row: usize) -> f64 {
    (row * row * 37 + row * 11) as f64 % 101.0 / 10.0
}
