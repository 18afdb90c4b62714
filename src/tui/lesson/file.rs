//! The lesson file. It holds words, data to open and conditions to wait for, and no commands:
//! whoever wrote it, playing it changes nothing on disk.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::goal::Goal;
use super::start::Start;
use super::wording;
use crate::{files, text};

const MOST_BYTES: usize = 1 << 20;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../assets/lessons/", $name, ".toml")))),*]
    };
}

/// Each name with the text of its file, in the order to take them.
pub(crate) const BUILT_IN: [(&str, &str); 10] = built_in!(
    "mechanisms",
    "readings",
    "scenarios",
    "worlds",
    "double-robustness",
    "imputation",
    "dropout",
    "slovenia",
    "shadow",
    "effects"
);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    pub title: String,
    #[serde(default)]
    pub summary: String,
    #[serde(rename = "step")]
    pub(super) steps: Vec<Spanned<Step>>,
    /// The file's name and text, to say where a fault is.
    #[serde(skip)]
    source: (String, String),
    /// Where its data files are.
    #[serde(skip)]
    pub(super) folder: PathBuf,
    #[serde(skip)]
    pub(super) is_built_in: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub text: Spanned<String>,
    pub ask: Option<String>,
    pub until: Option<Spanned<Goal>>,
    pub start: Option<Start>,
}

impl Lesson {
    /// The text of a built-in lesson's file.
    pub(crate) fn built_in(name: &str) -> Result<&'static str> {
        let found = BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
        found.with_context(|| {
            let known = text::list(BUILT_IN.map(|it| it.0));
            format!("there is no lesson named {name}; there are {known}")
        })
    }

    /// A built-in lesson by its name, or else a file.
    pub(crate) fn find(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        match Self::built_in(&name) {
            Ok(text) => Ok(Self { is_built_in: true, ..Self::parse(&name, text)? }),
            Err(error) if path.extension().is_none() && !path.exists() => Err(error),
            Err(_) => {
                let lesson = Self::parse(&name, &files::read_text(path, MOST_BYTES)?)?;
                Ok(Self { folder: path.parent().unwrap_or(path).to_owned(), ..lesson })
            }
        }
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let source = (name.to_owned(), text.to_owned());
        let lesson = toml::from_str::<Self>(text).map_err(|error| {
            anyhow!("{}: {}", place(&source, error.span().unwrap_or_default()), error.message())
        })?;
        let lesson = Self { source, ..lesson };
        lesson.check()?;
        Ok(lesson)
    }

    /// "file, line 7".
    pub(super) fn place(&self, span: Range<usize>) -> String {
        place(&self.source, span)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.steps.is_empty(), "{}: a lesson needs a [[step]]", self.source.0);
        let mut graph = None;
        for step in &self.steps {
            let Step { text, ask, until, start } = step.get_ref();
            if let Some(start) = start {
                graph = Some(start.check(self, step.span())?);
            }
            let Some(graph) = &graph else {
                let here = self.place(step.span());
                bail!("{here}: the first step needs a [step.start] with its data");
            };
            wording::check(text.get_ref()).with_context(|| self.place(text.span()))?;
            if let Some(goal) = until {
                goal.get_ref().check(graph).with_context(|| self.place(goal.span()))?;
                let here = self.place(goal.span());
                ensure!(ask.is_some(), "{here}: a step with until needs an ask, to say what to do");
            }
        }
        Ok(())
    }
}

fn place((name, text): &(String, String), span: Range<usize>) -> String {
    format!("{name}, line {}", text.get(..span.start).unwrap_or_default().matches('\n').count() + 1)
}
