//! The full report of a study, as Markdown, HTML or LaTeX.
//!
//! `Report::new` does all the computing. `sections` then writes a document that knows no format,
//! and a renderer for each format escapes it. Only aggregates go in: never a row of the data.

mod effect;
mod escape;
pub(super) mod figure;
mod follow_up;
mod further;
mod html;
mod html_formula;
mod latex;
mod markdown;
mod methods;
mod reproduce;
mod sections;
mod tables;
mod writer;

use std::path::Path;

use anyhow::{Result, bail};

use self::figure::Ruler;
pub(super) use self::latex::MACROS as LATEX_MACROS;
pub(crate) use self::reproduce::STUDY_FLAG;
use self::writer::Figure;
use super::blocks::{Block, ResultTable};
use crate::data::{self, Column, Pattern};
use crate::estimate::Pictures;
use crate::files::{self, Output, Replacing};
use crate::identify::{Disputed, Worlds};
use crate::job::{Cancelled, Job};
use crate::notice::Notice;
use crate::question::{Frame, Score};
use crate::study::{self, Analysis, Comparison, Pinned, Sensitivity, Study};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
    Latex,
}

impl Format {
    /// By the file's extension. A stream with none gets Markdown.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        Ok(match super::extension(path).as_str() {
            "md" | "markdown" => Self::Markdown,
            "" if files::is_stream(path) => Self::Markdown,
            "html" | "htm" => Self::Html,
            "tex" => Self::Latex,
            _ => bail!("a report's name ends in .html, .md or .tex, unlike {}", path.display()),
        })
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Html => "html",
            Self::Latex => "tex",
        }
    }
}

/// Everything that a report says about a study.
pub struct Report {
    study: Study,
    analysis: Analysis,
    /// Present when the question is not identified.
    worlds: Option<Worlds>,
    frame: Frame,
    score: Score,
    /// Over the frame's inputs.
    patterns: Vec<Pattern>,
    pictures: Pictures,
    sensitivity: Result<Sensitivity, String>,
    /// Present when the study has other graphs pinned.
    comparison: Option<Result<Comparison, String>>,
}

/// Writes the study's report to `path`, in the format of its extension. It replaces no file but an
/// earlier output that has not been edited.
///
/// ```
/// use lacuna::{job::Job, report::document, study};
///
/// let folder = tempfile::tempdir()?;
/// document::save(&study::sample("airquality")?, &folder.path().join("ozone.html"), &Job::default())?;
/// # anyhow::Ok(())
/// ```
pub fn save(study: &Study, path: &Path, job: &Job) -> Result<()> {
    Format::of(path)?;
    Report::new(study, job)?.save(path, Replacing::OwnOutput)
}

impl Report {
    pub(crate) fn new(study: &Study, job: &Job) -> Result<Self> {
        let prepared = study.prepare()?;
        let (score, frame) = (prepared.require_score()?.clone(), prepared.frame);
        let counts = frame.all().indices().map(|row| frame.masses().count(row)).collect();
        let columns: Vec<&Column> = frame.inputs().map(|input| &input.column).collect();
        let compare = |all: Vec<Pinned>| or_reason(study::compare(study, &all, job));
        let analysis = study::analyse(study, job)?;
        Ok(Self {
            study: study.clone(),
            worlds: study.two_worlds(&analysis.identification, Disputed::Question, job)?,
            analysis,
            patterns: data::patterns(&columns, Some(&Column::numeric("rows", counts))),
            score,
            pictures: study::pictures(study, job)?.unwrap_or_default(),
            sensitivity: or_reason(study::sensitivity(study, job))?,
            comparison: rivals(study).map(compare).transpose()?,
            frame,
        })
    }

    /// Adds what was assumed or left out when the study was opened.
    pub(crate) fn with_notes(mut self, notes: Vec<Notice>) -> Self {
        self.analysis.warnings.splice(0..0, notes);
        self
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    fn question(&self) -> String {
        super::headline::question(&self.study).unwrap_or_default()
    }

    /// Why the sensitivity section, or else the comparison, holds only a reason.
    pub(crate) fn omissions(&self) -> [Option<&String>; 2] {
        let comparison = self.comparison.as_ref().and_then(|found| found.as_ref().err());
        [self.sensitivity.as_ref().err(), comparison]
    }

    pub(crate) fn render(&self, format: Format) -> Result<String> {
        let ruler = if format == Format::Latex { Ruler::Tex } else { Ruler::Browser };
        let document = sections::write(self, ruler, &reproduce::command(&self.study, format)?);
        Ok(match format {
            Format::Markdown => markdown::render(&document),
            Format::Html => html::render(&document),
            Format::Latex => latex::render(&document),
        })
    }

    pub(crate) fn save(&self, path: &Path, replacing: Replacing) -> Result<()> {
        super::ensure_not_data(&self.study, path)?;
        Output::finish([Output::of_text(path, &self.render(Format::of(path)?)?)?], replacing)
    }

    /// Every table of the report that has rows, those behind figures included.
    pub(super) fn tables(&self) -> Vec<ResultTable> {
        let table = |block: Block<Figure>| match block {
            Block::Table(table) => Some(table),
            Block::Figure(figure) => figure.table,
            _ => None,
        };
        sections::write(self, Ruler::Browser, "").blocks.into_iter().filter_map(table).collect()
    }
}

/// A part that cannot be computed leaves its reason, and the rest of the report stands.
fn or_reason<T>(outcome: Result<T>) -> Result<Result<T, String>> {
    match outcome {
        Err(error) if error.is::<Cancelled>() => Err(error),
        other => Ok(other.map_err(|error| format!("{error:#}"))),
    }
}

/// The study's own graph, then the pinned ones that differ from it, if any does.
fn rivals(study: &Study) -> Option<Vec<Pinned>> {
    let own = Pinned { name: "this report's graph".to_owned(), graph: study.graph.clone() };
    let others = study.pinned.iter().filter(|pinned| pinned.graph != study.graph);
    let others = others.map(|pinned| Pinned { name: public_name(&pinned.name), ..pinned.clone() });
    Some([own].into_iter().chain(others).collect::<Vec<_>>()).filter(|all| all.len() > 1)
}

/// A name that may be a path, without the folders that would tell of the user's machine.
fn public_name(name: &str) -> String {
    let path = Path::new(name);
    let file = path.file_name().filter(|_| path.has_root() || name.starts_with(['.', '~']));
    file.map_or_else(|| name.to_owned(), |file| file.to_string_lossy().into_owned())
}
