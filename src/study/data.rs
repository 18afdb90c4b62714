//! A table with where it came from, and what has already been computed from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::samples;
use crate::data::{self, ColumnOptions, Monotone, ReadOptions, Table};
use crate::estimate::Memo;
use crate::job::Job;
use crate::likelihood::LittleTest;
use crate::question::{Frame, Population};

/// The workbench holds piped data in memory, to read them again with other options.
const MOST_HELD_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    File(PathBuf),
    /// Built into the program, by name.
    Sample(String),
    /// Standard input or a simulation: nothing that a study file can point to.
    Transient,
}

/// Data that a study was saved with, and opened without. A save writes this again.
#[derive(Clone, Debug, PartialEq)]
pub struct AbsentData {
    pub(super) path: Option<PathBuf>,
    pub(super) fingerprint: Option<String>,
    pub(super) reading: ReadOptions,
}

/// Cloning shares the table and the caches.
#[derive(Clone, Debug)]
pub struct Data {
    origin: Origin,
    reading: ReadOptions,
    table: Arc<Table>,
    bytes: Option<Arc<Vec<u8>>>,
    /// The study file was saved with other contents at this path.
    pub(super) has_changed: bool,
    pub(super) frame: Arc<Latest<FrameKey, (Frame, Arc<Memo>)>>,
    pub(super) little: Arc<Latest<FrameKey, Option<LittleTest>>>,
    pub(super) monotone: Arc<Latest<(Vec<String>, Population), Monotone>>,
}

/// Variables, further columns, population, and the visits that were made monotone.
pub(super) type FrameKey = (Vec<String>, Vec<String>, Population, Vec<String>);

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        let fingerprints = [self, other].map(|data| &data.table.source().fingerprint);
        let same_contents = Arc::ptr_eq(&self.table, &other.table)
            || (!fingerprints[0].is_empty() && fingerprints[0] == fingerprints[1]);
        same_contents && self.origin == other.origin && self.reading == other.reading
    }
}

impl Data {
    /// Reads a file, or standard input if the path is `-`.
    pub(crate) fn read(path: &Path, reading: &ReadOptions, job: &Job) -> Result<Self> {
        let origin =
            if path == Path::new("-") { Origin::Transient } else { Origin::File(path.to_owned()) };
        Ok(Self::new(origin, reading, data::read(path, reading, job)?, None))
    }

    /// Reads standard input so that [`Data::reread`] works.
    pub(crate) fn hold_standard_input(reading: &ReadOptions, job: &Job) -> Result<Self> {
        let bytes = crate::files::standard_input(MOST_HELD_BYTES)?;
        let bytes =
            bytes.context("standard input is over 1 GB; save it to a file and open that")?;
        Self::from_bytes(data::STANDARD_INPUT, Arc::new(bytes), reading, job)
    }

    pub(crate) fn from_bytes(
        name: &str,
        bytes: Arc<Vec<u8>>,
        reading: &ReadOptions,
        job: &Job,
    ) -> Result<Self> {
        let table = data::read_bytes(name, &bytes, reading, job)?;
        Ok(Self::new(Origin::Transient, reading, table, Some(bytes)))
    }

    pub(crate) fn from_table(table: Table) -> Self {
        Self::new(Origin::Transient, &ReadOptions::default(), table, None)
    }

    /// One of [`SAMPLE_NAMES`](super::SAMPLE_NAMES).
    pub(crate) fn sample(name: &str, reading: &ReadOptions, job: &Job) -> Result<Self> {
        let csv = samples::find(name)?.csv.as_bytes();
        let table = data::read_bytes(&format!("{name}.csv"), csv, reading, job)?;
        Ok(Self::new(Origin::Sample(name.to_owned()), reading, table, None))
    }

    /// The same source as it is now, read with `reading`.
    pub(crate) fn reread(&self, reading: &ReadOptions, job: &Job) -> Result<Self> {
        match (&self.origin, &self.bytes) {
            (Origin::File(path), _) => Self::read(path, reading, job),
            (Origin::Sample(name), _) => Self::sample(name, reading, job),
            (Origin::Transient, Some(bytes)) => {
                Self::from_bytes(&self.table.source().name, bytes.clone(), reading, job)
            }
            (Origin::Transient, None) => bail!("these data have no file to read again"),
        }
    }

    fn new(
        origin: Origin,
        reading: &ReadOptions,
        table: Table,
        bytes: Option<Arc<Vec<u8>>>,
    ) -> Self {
        // This looks at every column, which must not be left to happen under a key.
        table.suspicions();
        let (frame, little, monotone) = Default::default();
        let (reading, table) = (reading.clone(), Arc::new(table));
        Self { origin, reading, table, bytes, has_changed: false, frame, little, monotone }
    }

    /// Forgets the settings for columns that these data lack, and returns them.
    pub(crate) fn drop_unused_settings(&mut self) -> BTreeMap<String, ColumnOptions> {
        let settings = std::mem::take(&mut self.reading.columns).into_iter();
        let (used, unused) = settings.partition(|(name, _)| self.table.find(name).is_some());
        self.reading.columns = used;
        unused
    }

    pub(crate) fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.origin { Some(path) } else { None }
    }

    pub(crate) fn reading(&self) -> &ReadOptions {
        &self.reading
    }

    /// The contents differ from those that the study file was saved with.
    pub(crate) fn has_changed(&self) -> bool {
        self.has_changed
    }
}

/// Remembers the value for the last key. The lock is never held while computing, so the
/// screen never waits for a worker.
#[derive(Debug)]
pub(super) struct Latest<K, V>(Mutex<Option<(K, V)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, V: Clone> Latest<K, V> {
    pub(crate) fn get_or(&self, key: K, compute: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = lock().as_ref().filter(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = compute(&key)?;
        *lock() = Some((key, value.clone()));
        Ok(value)
    }
}
