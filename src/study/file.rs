//! The study file: one readable, versioned TOML document. It points to the data and holds none.
//!
//! Every released version must open in every later release. A change that old files would not
//! satisfy needs a new version number and a migration in [`StudyFile::parse`].

mod comments;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::settings::{Target, saved};
use super::{AbsentData, Data, Origin, Overrides, Pinned, Study, binding};
use crate::data::ReadOptions;
use crate::files;
use crate::graph::{Graph, Reading};
use crate::job::Job;

const VERSION: i64 = 1;
pub(crate) const MOST_BYTES: usize = 16 << 20;
const HEADING: &str =
    "# A lacuna study. Open it with `lacuna FILE`, or rerun it with `lacuna estimate FILE`.\n";

/// The text of a study's file, if it came from one. Comments make no other study, so all are equal.
#[derive(Clone, Debug, Default)]
pub struct SourceText(Option<Arc<str>>);

impl From<&str> for SourceText {
    fn from(text: &str) -> Self {
        Self(Some(text.into()))
    }
}

impl PartialEq for SourceText {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StudyFile {
    version: i64,
    #[serde(default)]
    graph: String,
    data: Option<DataSection>,
    #[serde(default)]
    question: Table,
    #[serde(default)]
    options: Table,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pinned: Vec<PinnedSection>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    screen: BTreeMap<String, String>,
    /// For messages.
    #[serde(skip)]
    name: String,
    /// What `question` and `options` say, on a study with no data and no graph.
    #[serde(skip)]
    settings: Box<Study>,
    /// Of the graph. It is accepted here, and saved in the graph's text.
    #[serde(skip)]
    reading: Option<Reading>,
}

/// With neither a path nor a sample, the data came on standard input and must be named again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DataSection {
    path: Option<String>,
    sample: Option<String>,
    fingerprint: Option<String>,
    read: ReadOptions,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PinnedSection {
    name: String,
    graph: String,
}

/// The study as a file's text, with every comment of its graphs and of the file that it came from.
/// The data's path is relative to `folder`, where the file will be; with none it is absolute.
pub(crate) fn to_text(study: &Study, folder: Option<&Path>) -> Result<String> {
    let mut file = contents(study, folder)?;
    let source = study.source.0.as_deref().unwrap_or_default();
    let old: StudyFile = toml::from_str(source).unwrap_or_default();
    // A preset or a pinned graph may have taken the place of the graph that had the comments.
    let graphs = study.pinned.iter().map(|pinned| &pinned.graph).chain([&study.graph]);
    let kept: HashSet<&str> = graphs.flat_map(Graph::comments).collect();
    file.graph = study.graph.keeping_comments_of(&old.graph, &kept).to_commented_text();
    for (section, Pinned { name, graph }) in file.pinned.iter_mut().zip(&study.pinned) {
        let earlier = old.pinned.iter().find(|it| it.name == *name).map_or("", |it| &it.graph);
        section.graph = graph.keeping_comments_of(earlier, &kept).to_commented_text();
    }
    let text = toml::to_string(&file)?;
    if old.version != VERSION {
        return Ok(format!("{HEADING}{text}"));
    }
    let is_unpinned = |old: &&PinnedSection| study.pinned.iter().all(|it| it.name != old.name);
    let unpinned = old.pinned.iter().filter(is_unpinned).map(|section| {
        let mut lines = Graph::comments_in(&section.graph);
        lines.retain(|line| !kept.contains(&**line));
        comments::Stranded { was_beside: format!("the graph pinned as {}", section.name), lines }
    });
    comments::carried(source, &text, unpinned.collect())
}

/// Only what determines the analysis, for others to read: the user's comments are left out.
pub(crate) fn to_table(study: &Study, folder: Option<&Path>) -> Result<Table> {
    Ok(toml::to_string(&contents(study, folder)?)?.parse()?)
}

fn contents(study: &Study, folder: Option<&Path>) -> Result<StudyFile> {
    let stored = |path: Option<&Path>| path.map(|path| stored_path(path, folder)).transpose();
    let data = match (&study.data, &study.absent_data) {
        (Some(data), _) => Some(DataSection {
            path: stored(data.path())?,
            sample: if let Origin::Sample(name) = data.origin() {
                Some(name.clone())
            } else {
                None
            },
            fingerprint: Some(data.table().source().fingerprint.clone())
                .filter(|it| !it.is_empty()),
            read: data.reading().clone(),
        }),
        (None, Some(absent)) => Some(DataSection {
            path: stored(absent.path.as_deref())?,
            sample: None,
            fingerprint: absent.fingerprint.clone(),
            read: absent.reading.clone(),
        }),
        (None, None) => None,
    };
    let pin = |it: &Pinned| PinnedSection { name: it.name.clone(), graph: it.graph.to_text() };
    Ok(StudyFile {
        version: VERSION,
        graph: study.graph.to_text(),
        data,
        question: saved::write(study, "question"),
        options: saved::write(study, "options"),
        pinned: study.pinned.iter().map(pin).collect(),
        screen: study.screen.clone(),
        ..StudyFile::default()
    })
}

impl StudyFile {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::read_text(path, MOST_BYTES)?)
    }

    /// `name` is for messages.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<i64>,
        }
        let located = |error: toml::de::Error| {
            anyhow!("{}: {}", place(name, text, error.span().unwrap_or_default()), error.message())
        };
        match toml::from_str::<Header>(text).map_err(located)?.version {
            Some(VERSION) => {
                let mut file =
                    Self { name: name.to_owned(), ..toml::from_str(text).map_err(located)? };
                file.settings.source = text.into();
                // The graph's names tell a column called log(x) from a call. Its faults are reported later.
                file.settings.graph = Graph::parse(&file.graph).unwrap_or_default();
                for (setting, span, value) in saved::read(text, |span| place(name, text, span))? {
                    match setting.target {
                        Target::Reading => value.parse().map(|it| file.reading = Some(it)),
                        _ => setting.set(&mut file.settings, &value),
                    }
                    .with_context(|| place(name, text, span))?;
                }
                Ok(file)
            }
            Some(version) => bail!(
                "{name} is a study of version {version}, and this lacuna reads version {VERSION}; upgrade lacuna"
            ),
            None => bail!("{name} is not a lacuna study: it has no version"),
        }
    }

    /// The data file that it points to, given the `folder` that it is in.
    pub(crate) fn data_path(&self, folder: Option<&Path>) -> Option<PathBuf> {
        Some(folder.unwrap_or(Path::new("")).join(self.data.as_ref()?.path.as_ref()?))
    }

    /// How its data are read.
    pub(crate) fn reading(&self) -> ReadOptions {
        self.data.as_ref().map(|data| data.read.clone().remember()).unwrap_or_default()
    }

    /// Whether `data` look like its own in another place: the same contents or file name.
    pub(crate) fn recognises(&self, data: &Data) -> bool {
        let saved = self.data.as_ref().and_then(|section| section.fingerprint.as_ref());
        let paths = self.data_path(None).zip(data.path());
        saved == Some(&data.table().source().fingerprint)
            || paths.is_some_and(|(own, other)| own.file_name() == other.file_name())
    }

    fn absent_data(&self) -> Option<AbsentData> {
        let section = self.data.as_ref()?;
        // A relative path means nothing away from this file.
        let path = self.data_path(None).filter(|path| path.is_absolute());
        (path.is_some() || !section.read.is_default()).then(|| AbsentData {
            path,
            fingerprint: section.fingerprint.clone(),
            reading: self.reading(),
        })
    }

    /// Reads the data too: `instead` if given, else its own. `overrides` go on top of its read options.
    pub(crate) fn load(
        &self,
        folder: Option<&Path>,
        instead: Option<&Path>,
        overrides: &Overrides,
        job: &Job,
    ) -> Result<Study> {
        let reading = overrides.reading(self.reading())?;
        let sample = self.data.as_ref().and_then(|data| data.sample.as_deref());
        let data = match (instead, self.data_path(folder), sample) {
            (Some(path), ..) => Some(Data::read(path, &reading, job)?),
            (_, Some(path), _) => {
                ensure!(path != Path::new("-"), "{}: the data's path cannot be -", self.name);
                let data = Data::read(&path, &reading, job);
                Some(data.with_context(|| format!("the data of {}", self.name))?)
            }
            (.., Some(name)) => {
                Some(Data::sample(name, &reading, job).with_context(|| self.name.clone())?)
            }
            _ => None,
        };
        self.with_data(data)
    }

    /// The study on data that have been read already, or on none.
    pub(crate) fn with_data(&self, mut data: Option<Data>) -> Result<Study> {
        let saved = self.data.as_ref().and_then(|section| section.fingerprint.as_ref());
        if let (Some(data), Some(saved)) = (&mut data, saved) {
            data.has_changed = *saved != data.table().source().fingerprint;
        }
        self.study(data).with_context(|| self.name.clone())
    }

    fn study(&self, data: Option<Data>) -> Result<Study> {
        let table = data.as_ref().map(Data::table);
        let pin = |section: &PinnedSection| {
            let graph = binding::parse_graph(&section.graph, table)
                .with_context(|| format!("in the pinned graph {}", section.name))?;
            Ok(Pinned { name: section.name.clone(), graph })
        };
        let mut graph = binding::parse_graph(&self.graph, table).context("in the graph")?;
        self.reading.into_iter().try_for_each(|reading| graph.set_reading(reading))?;
        Ok(Study {
            graph,
            pinned: self.pinned.iter().map(pin).collect::<Result<_>>()?,
            screen: self.screen.clone(),
            absent_data: self.absent_data().filter(|_| data.is_none()),
            data,
            ..(*self.settings).clone()
        })
    }
}

/// "a.toml, line 3, column 1".
pub(crate) fn place(name: &str, text: &str, span: Range<usize>) -> String {
    let before = text.get(..span.start).unwrap_or_default();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("{name}, line {}, column {column}", before.matches('\n').count() + 1)
}

/// With forward slashes, so that a study moves between systems. Links among the folders are
/// resolved, since `..` follows the real ones.
fn stored_path(path: &Path, folder: Option<&Path>) -> Result<String> {
    let real = |folder: &Path| {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        folder.canonicalize().or_else(|_| std::path::absolute(folder))
    };
    let absolute =
        real(path.parent().unwrap_or(Path::new("")))?.join(path.file_name().unwrap_or_default());
    let unicode = |path: &Path| {
        let not_unicode = || format!("the path {} is not Unicode", path.display());
        path.to_str().map(str::to_owned).with_context(not_unicode)
    };
    let Some(folder) = folder.map(real).transpose()? else { return unicode(&absolute) };
    // Paths on two drives share no root.
    let is_near = absolute.components().next() == folder.components().next();
    let Some(relative) = pathdiff::diff_paths(&absolute, folder).filter(|_| is_near) else {
        return unicode(&absolute);
    };
    let parts = relative.components().map(|part| unicode(part.as_ref()));
    Ok(parts.collect::<Result<Vec<_>>>()?.join("/"))
}
