//! From files named in any order to a study.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::file::StudyFile;
use super::{Data, Overrides, Study, binding};
use crate::files;
use crate::graph::Graph;
use crate::job::Job;
use crate::notice::{Notice, StudyNotice, StudyReason, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Data,
    Graph,
    Study,
}

impl FileKind {
    /// By its extension. One that could be either, such as `.txt`, is a graph if it reads like one.
    pub(crate) fn of(path: &Path) -> Self {
        let extension = path.extension().and_then(|it| it.to_str()).map(str::to_lowercase);
        match extension.as_deref() {
            Some("toml") => Self::Study,
            Some("dag" | "dagitty" | "dot" | "gv") => Self::Graph,
            Some("txt") | None if starts_as_graph(path) => Self::Graph,
            _ => Self::Data,
        }
    }
}

fn starts_as_graph(path: &Path) -> bool {
    let mut start = Vec::new();
    // Looking into a pipe would use up its contents.
    let read = |file: std::fs::File| file.take(4096).read_to_end(&mut start);
    let is_read = path.is_file() && std::fs::File::open(path).and_then(read).is_ok();
    let text = files::decode(&start);
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    is_read
        && (first.contains("->")
            || first.contains("<-")
            || (first.to_lowercase().starts_with("dag") && text.contains('{')))
}

pub struct Opened {
    pub study: Study,
    /// Every file that was read, so that no output replaces one.
    pub inputs: Vec<PathBuf>,
    /// What was assumed or left out on the way.
    pub notes: Vec<Notice>,
}

/// The files that a user names, in any order.
pub(crate) struct Named<'a> {
    pub data: Option<&'a Path>,
    pub graph: Option<&'a Path>,
    pub study: Option<&'a Path>,
}

impl<'a> Named<'a> {
    /// At most one of each kind, and no graph beside a preset.
    pub(crate) fn among(paths: &'a [PathBuf], overrides: &Overrides) -> Result<Self> {
        let kinds: Vec<FileKind> = paths.iter().map(|path| FileKind::of(path)).collect();
        let only = |kind: FileKind, name: &str| {
            let mut found = paths.iter().zip(&kinds).filter(|it| *it.1 == kind).map(|it| &**it.0);
            let (first, second) = (found.next(), found.next());
            let Some((first, second)) = first.zip(second) else { return Ok(first) };
            for path in [first, second].into_iter().filter(|path| *path != Path::new("-")) {
                files::open(path)?;
            }
            let (first, second) = (first.display(), second.display());
            bail!("{first} and {second} are both {name} files; name one. A graph file ends in .dag")
        };
        let (data, graph) = (only(FileKind::Data, "data")?, only(FileKind::Graph, "graph")?);
        require!(graph.zip(overrides.preset).is_none(), StudyReason::GraphAndPreset);
        Ok(Self { data, graph, study: only(FileKind::Study, "study")? })
    }
}

/// Opens at most one each of a data, a graph and a study file. The first two replace the study
/// file's own, and `overrides` come last.
pub fn open(paths: &[PathBuf], overrides: &Overrides, job: &Job) -> Result<Opened> {
    let named = Named::among(paths, overrides)?;
    let read = |path| Data::read(path, &overrides.reading(Default::default())?, job);
    let mut study = match named.study {
        Some(path) => StudyFile::read(path)?.load(path.parent(), named.data, overrides, job)?,
        None => Study { data: named.data.map(read).transpose()?, ..Study::default() },
    };
    if let Some(path) = named.graph {
        study.graph = binding::read_graph(path, study.table().ok())?;
    }
    let mut notes = overrides.apply(&mut study)?;
    notes.extend(selection_note(&study.graph));
    let data_file = study.data.as_ref().and_then(Data::path).map(Path::to_owned);
    Ok(Opened { inputs: paths.iter().cloned().chain(data_file).collect(), study, notes })
}

/// Says that dagitty's `[selected]` changes nothing here, if the graph has it.
pub(crate) fn selection_note(graph: &Graph) -> Option<Notice> {
    let is_mark = |(key, value): (&str, Option<&str>)| {
        key.eq_ignore_ascii_case("selected") && !matches!(value, Some("0" | "false" | "no"))
    };
    let marked = graph.ids().filter(|&id| graph.node(id).attributes.iter().any(is_mark));
    let names: Vec<String> = marked.map(|id| graph.name(id).to_owned()).collect();
    (!names.is_empty()).then(|| StudyNotice::SelectionIgnored(names).into())
}
