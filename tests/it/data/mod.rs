//! Reading data files, describing them, and saving files.

mod awkward;
mod columns;
mod describe;
mod estimates;
mod formats;
mod layout;
mod limits;
mod misread;
mod patterns;
mod properties;
mod saving;
mod wording;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use lacuna::data::{self, ReadOptions, Summary, Table, Values};
use lacuna::job::Job;
use lacuna::notice::Location::{Line, Row};
use lacuna::notice::{DataNotice, DataReason, Defect, Doubt, Reason};
use lacuna::report;
use lacuna::study::{Data, Study};

use crate::it::facts::cause;

fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/data").join(name)
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(name)).unwrap()
}

fn fixture_with(name: &str, options: &ReadOptions) -> Table {
    data::read(&fixture_path(name), options, &Job::default()).unwrap()
}

fn fixture(name: &str) -> Table {
    fixture_with(name, &ReadOptions::default())
}

fn try_read(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> anyhow::Result<Table> {
    data::read_bytes("test.csv", bytes.as_ref(), options, &Job::default())
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Table {
    try_read(bytes, &ReadOptions::default()).unwrap()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> anyhow::Error {
    try_read(bytes, &ReadOptions::default()).expect_err("the file was read")
}

/// Options from the arguments of flags such as `--missing`.
fn options(flags: &[(&str, &str)]) -> ReadOptions {
    let mut options = ReadOptions::default();
    for &(flag, value) in flags {
        match flag {
            "missing" => options.add_missing(value).unwrap(),
            "keep" => options.add_keep(value).unwrap(),
            "reference" => options.set_reference(value).unwrap(),
            "numeric" => options.set_kind(value, data::Kind::Numeric),
            "categorical" => options.set_kind(value, data::Kind::Categorical),
            "decimal" => options.decimal = value.chars().next(),
            "encoding" => options.encoding = Some(value.to_owned()),
            "sheet" => options.sheet = Some(value.to_owned()),
            "header-row" => options.header_row = value.parse().ok(),
            "empty-rows" => options.empty_rows = value.parse().ok(),
            _ => panic!("no flag {flag}"),
        }
    }
    options
}

/// A column's cells between spaces, with `_` for a missing one.
fn cells(table: &Table, name: &str) -> String {
    let column = table.find(name).unwrap_or_else(|| panic!("no {name} in {:?}", names(table)));
    (0..table.rows())
        .map(|row| column.cell(row).unwrap_or("_".into()))
        .collect::<Vec<_>>()
        .join(" ")
}

fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name.as_str()).collect()
}

/// The columns that a preset takes unasked.
fn preset_columns(table: &Table) -> Vec<&str> {
    names(table).into_iter().filter(|name| table.why_left_out(name).is_none()).collect()
}

/// What `describe` prints, as text and as JSON.
fn described(table: &Table, counts: Option<&str>) -> (String, serde_json::Value) {
    let mut study = Study { data: Some(Data::from_table(table.clone())), ..Study::default() };
    study.population.counts = counts.map(str::to_owned);
    let description = report::describe::Description::of(&study).unwrap();
    (report::describe::text(&description), report::describe::json(&description))
}

/// Every name, type and cell, for comparing tables.
fn contents(table: &Table) -> Vec<String> {
    let column =
        |c: &data::Column| format!("{} ({}): {}", c.name, c.type_name(), cells(table, &c.name));
    table.columns().iter().map(column).collect()
}

#[track_caller]
fn levels<'a>(table: &'a Table, name: &str) -> &'a [String] {
    match &table.column(name).unwrap().values {
        Values::Categorical { levels, .. } => levels,
        Values::Numeric(_) => panic!("{name} is numeric"),
    }
}

#[track_caller]
fn mean(table: &Table, name: &str) -> f64 {
    match table.column(name).unwrap().summary(None) {
        Summary::Numeric { mean, .. } => mean,
        other => panic!("{name} is {other:?}"),
    }
}

#[track_caller]
fn why_unusable(table: &Table, name: &str) -> Defect {
    match cause(&table.column(name).expect_err("the column is usable")) {
        Reason::Data(DataReason::Unusable(flaw)) if flaw.column == name => flaw.defect.clone(),
        other => panic!("{other:?}"),
    }
}

/// For a snapshot: an item to a line, and an error with all its causes.
fn lines(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("{item:#}\n")).collect()
}
