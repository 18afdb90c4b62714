//! From files named in any order to a study.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::file::StudyFile;
use super::{Data, Overrides, Study, binding};
use crate::graph::Graph;
use crate::job::Job;
use crate::notice::Notice;
use crate::{files, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Data,
    Graph,
    Study,
}

impl FileKind {
    /// By its extension. One that could be either, such as `.txt`, is a graph if it reads like one.
    pub fn of(path: &Path) -> Self {
        match path
            .extension()
            .and_then(|extension| extension.to_str())
            .map(str::to_lowercase)
            .as_deref()
        {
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
    let is_read = path.is_file()
        && std::fs::File::open(path)
            .and_then(|file| file.take(4096).read_to_end(&mut start))
            .is_ok();
    let text = files::decode(&start);
    let first = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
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

/// Opens at most one each of a data, a graph and a study file. The first two replace the study
/// file's own, and `overrides` come last.
pub fn open(paths: &[PathBuf], overrides: &Overrides, job: &Job) -> Result<Opened> {
    let kinds: Vec<FileKind> = paths.iter().map(|path| FileKind::of(path)).collect();
    let only = |kind: FileKind, name: &str| {
        let found: Vec<&PathBuf> = paths
            .iter()
            .zip(&kinds)
            .filter(|(_, found)| **found == kind)
            .map(|(path, _)| path)
            .collect();
        if let [first, second, ..] = found[..] {
            for path in [first, second].into_iter().filter(|path| *path != Path::new("-")) {
                files::open(path)?;
            }
            bail!(
                "{} and {} are both {name} files; name one. A graph file ends in .dag",
                first.display(),
                second.display()
            );
        }
        Ok(found.first().copied())
    };
    let (data_path, graph_path) = (only(FileKind::Data, "data")?, only(FileKind::Graph, "graph")?);
    let mut study = match only(FileKind::Study, "study")? {
        Some(path) => StudyFile::read(path)?.load(
            path.parent(),
            data_path.map(PathBuf::as_path),
            &overrides.reading,
            job,
        )?,
        None => Study {
            data: data_path.map(|path| Data::read(path, &overrides.reading, job)).transpose()?,
            ..Study::default()
        },
    };
    if let Some(path) = graph_path {
        ensure!(overrides.preset.is_none(), "choose one of a graph file and --preset");
        study.graph = binding::read_graph(path, study.data.as_ref().map(Data::table))?;
        ensure!(study.graph.node_count() > 0, "{} has no nodes", path.display());
    }
    let mut notes = overrides.apply(&mut study)?;
    notes.extend(selection_note(&study.graph));
    let data_file = study.data.as_ref().and_then(Data::path).map(Path::to_owned);
    Ok(Opened { inputs: paths.iter().cloned().chain(data_file).collect(), study, notes })
}

/// Says that dagitty's `[selected]` changes nothing here, if the graph has it.
pub fn selection_note(graph: &Graph) -> Option<Notice> {
    let is_mark = |(key, value): (&str, Option<&str>)| {
        key.eq_ignore_ascii_case("selected") && !matches!(value, Some("0" | "false" | "no"))
    };
    let marked = graph.ids().filter(|&id| graph.node(id).attributes.iter().any(is_mark));
    let names: Vec<&str> = marked.map(|id| graph.name(id)).collect();
    (!names.is_empty()).then(|| {
        let message = format!(
            "The mark [selected] on {} is ignored: lacuna does not model selection into the \
             sample, so results are about the population that the rows came from.",
            text::list(names)
        );
        Notice::new("selection-ignored", message)
    })
}
