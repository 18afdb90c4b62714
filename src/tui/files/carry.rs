//! Carrying a study's column settings and its question over to another data file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::data::{ColumnOptions, ReadOptions, Table};
use crate::job::Job;
use crate::notice::DataNotice;
use crate::question::{Estimand, Population};
use crate::report::wording::Worded;
use crate::study::{Data, Study};
use crate::tui::paint::VOICE;
use crate::{files, text};

/// The data at `path` under the study's settings, and sentences on which were kept and dropped.
pub(crate) fn read(path: &Path, study: &Study, job: &Job) -> Result<(Data, Vec<String>)> {
    let old = study.reading().remember();
    let is_own = |data: &&Data| data.path().is_some_and(|own| files::same_file(own, path));
    let other = study.data.as_ref().filter(|data| !is_own(data));
    let reading = if other.is_some() { old.clone().without_layout() } else { old.clone() };
    let mut data = Data::read(path, &reading, job)?;
    let is_unrelated = other.is_some_and(|other| {
        data.table().columns().iter().all(|column| other.table().find(&column.name).is_none())
    });
    let (kept, mut dropped) = if is_unrelated && !reading.is_default() {
        data = Data::read(path, &ReadOptions::default(), job)?;
        (Vec::new(), all_settings(&reading))
    } else {
        let dropped = column_settings(&data.drop_unused_settings());
        (all_settings(data.reading()), dropped)
    };
    if reading != old {
        dropped.push("the old file's layout".to_owned());
    }
    let mut sentences = Vec::new();
    for (verb, settings) in [("Kept", kept), ("Dropped", dropped)] {
        if !settings.is_empty() {
            sentences.push(format!("{verb} the settings for {}.", text::list(settings)));
        }
    }
    let warnings = data.table().source().warnings.iter();
    let gone = warnings.filter(|it| matches!(it, DataNotice::ReferenceGone { .. }));
    sentences.extend(gone.map(|it| it.words(VOICE)));
    Ok((data, sentences))
}

/// The question that the user chose, if `table` can answer it too. One about a narrowed or weighted
/// population would become another question, so it stays behind.
pub(crate) fn question(study: &Study, table: &Table) -> Option<Estimand> {
    let is_chosen = study.estimand != study.default_estimand();
    let applies = |asked: &Estimand| asked.columns().iter().all(|name| table.column(name).is_ok());
    let is_whole = study.population == Population::default();
    study.estimand.clone().filter(|asked| is_chosen && is_whole && applies(asked))
}

fn all_settings(reading: &ReadOptions) -> Vec<String> {
    let ReadOptions { missing, keep, .. } = reading.clone();
    let common = ColumnOptions { missing, keep, ..ColumnOptions::default() };
    let mut settings = column_settings(&reading.columns);
    if common != ColumnOptions::default() {
        settings.push(format!("every column ({})", common.description()));
    }
    settings
}

fn column_settings(columns: &BTreeMap<String, ColumnOptions>) -> Vec<String> {
    columns.iter().map(|(name, own)| format!("{name} ({})", own.description())).collect()
}
