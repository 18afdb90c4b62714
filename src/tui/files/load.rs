//! The part of opening files that runs on a worker.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::data::ReadOptions;
use crate::files::{self, Stamp};
use crate::graph::{Graph, MAX_PARTIAL, MAX_VARIABLES};
use crate::job::Job;
use crate::notice::{Notice, StudyNotice};
use crate::study::file::{self, StudyFile};
use crate::study::settings::Takes;
use crate::study::{self, Data, Named, Overrides, Study, binding};
use crate::tui::document::{Home, Tracked};

pub(crate) struct Loaded {
    pub study: Study,
    pub notes: Vec<Notice>,
    pub home: Home,
    /// Its question is a default, which neither the files nor the flags chose.
    pub lacks_question: bool,
}

impl Loaded {
    pub(crate) fn new(study: Study, notes: Vec<Notice>) -> Self {
        // The first verdicts read the rows, which must not happen under a key.
        study.identify_by_rules();
        let home = Home { saved: study.clone(), ..Home::default() };
        Self { home, study, notes, lacks_question: false }
    }
}

/// What the command line names. Unlike a command, the workbench keeps piped data in memory, tracks
/// its files, and opens data too wide for a graph.
pub(crate) fn launch(paths: &[PathBuf], overrides: &Overrides, job: &Job) -> Result<Loaded> {
    if paths.is_empty() {
        let mut study = study::sample(study::SAMPLE_NAMES[0])?;
        let reading = overrides.reading(ReadOptions::default())?;
        study.data = Some(study.require_data()?.reread(&reading, job)?);
        let notes = overrides.apply(&mut study)?;
        return Ok(Loaded::new(study, notes));
    }
    let named = Named::among(paths, overrides)?;
    let study_file = named.study.map(read_study).transpose()?;
    let saved = study_file.as_ref().map(|(file, _)| file.reading()).unwrap_or_default();
    let data =
        named.data.map(|path| read_data(path, &overrides.reading(saved)?, job)).transpose()?;
    let mut study = match &study_file {
        Some((file, _)) if data.is_some() => file.with_data(data)?,
        Some((file, tracked)) => file.load(tracked.path.parent(), None, overrides, job)?,
        None => Study { data, ..Study::default() },
    };
    let mut graph_file = None;
    if let Some(path) = named.graph {
        let (graph, tracked) = read_graph(path, &study)?;
        (study.graph, graph_file) = (graph, Some(tracked));
    }
    let mut loaded = completed(study, overrides)?;
    (loaded.home.graph, loaded.home.study) = (graph_file, study_file.map(|(_, tracked)| tracked));
    Ok(loaded)
}

/// A study as its files gave it, with the flags applied and a default for whatever is still lacking.
pub(crate) fn completed(mut study: Study, overrides: &Overrides) -> Result<Loaded> {
    let is_flagged = overrides.given().any(|(setting, _)| matches!(setting.takes, Takes::Question));
    let is_given = is_flagged || study.estimand.is_some() || marks_outcome(&study.graph);
    let lacks_question = study.data.is_some() && !is_given;
    let notes = complete(&mut study, overrides)?;
    Ok(Loaded { lacks_question, ..Loaded::new(study, notes) })
}

pub(super) fn marks_outcome(graph: &Graph) -> bool {
    graph.variables().iter().any(|id| graph.node(id).attributes.has("outcome"))
}

/// Gives data a graph and a question. Where the columns are too many for a graph, it starts with
/// those of the question, or with none.
fn complete(study: &mut Study, overrides: &Overrides) -> Result<Vec<Notice>> {
    let columns = study.table().map_or(&[][..], |table| table.columns()).iter();
    let usable = columns.filter(|column| column.flaw().is_none_or(|flaw| flaw.is_ambiguity()));
    let too_wide = usable.clone().count() > MAX_VARIABLES
        || usable.filter(|column| column.missing() > 0).count() > MAX_PARTIAL;
    if !too_wide || study.graph.node_count() > 0 || overrides.columns.is_some() {
        let notes = overrides.apply(study)?;
        return Ok(study::selection_note(&study.graph).into_iter().chain(notes).collect());
    }
    let mut notes = Overrides { columns: Some(Vec::new()), ..overrides.clone() }.apply(study)?;
    notes.retain(|_| study.graph.node_count() > 0);
    notes.insert(0, StudyNotice::TooWide.into());
    Ok(notes)
}

pub(crate) fn read_data(path: &Path, reading: &ReadOptions, job: &Job) -> Result<Data> {
    if path == Path::new("-") {
        ensure!(
            !std::io::IsTerminal::is_terminal(&std::io::stdin()),
            "standard input is the terminal; pipe data in, or name a file"
        );
        return Data::hold_standard_input(reading, job);
    }
    Data::read(path, reading, job)
}

pub(crate) fn read_graph(path: &Path, study: &Study) -> Result<(Graph, Tracked)> {
    // Stamped first, so that a change in between counts as someone else's.
    let stamp = Stamp::of(path)?;
    let graph = binding::read_graph(path, study.table().ok())?;

    Ok((graph, Tracked { path: path.to_owned(), stamp }))
}

pub(crate) fn read_study(path: &Path) -> Result<(StudyFile, Tracked)> {
    let (text, stamp) = files::read_stamped_text(path, file::MOST_BYTES)?;
    let file = StudyFile::parse(&path.display().to_string(), &text)?;
    Ok((file, Tracked { path: path.to_owned(), stamp }))
}

/// A study file on its own data. Where it names none, as when they were piped in, `open` serve.
pub(crate) fn study_on(
    file: &StudyFile,
    folder: Option<&Path>,
    open: Option<Data>,
    job: &Job,
) -> Result<Study> {
    let study = file.load(folder, None, &Overrides::default(), job)?;
    match open.filter(|data| study.data.is_none() && *data.origin() == study::Origin::Transient) {
        Some(data) if *data.reading() == file.reading() => file.with_data(Some(data)),
        Some(data) => file.with_data(Some(data.reread(&file.reading(), job)?)),
        None => Ok(study),
    }
}
