//! Settings given on top of a study's files.

use anyhow::{Result, bail};

use super::{SETTINGS, Setting, Takes, Target};
use crate::data::ReadOptions;
use crate::graph::{Preset, Reading};
use crate::notice::{Notice, StudyNotice, StudyReason, require};
use crate::question::Estimand;
use crate::study::{Study, preset};
use crate::text::names;

/// The settings that change a question, and so wait for the default one.
const MODIFIERS: [&str; 2] = ["adjust", "by"];

/// What is not given stays as the study has it.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// A standard graph, in place of the study's own.
    pub preset: Option<Preset>,
    /// The variables of the preset.
    pub columns: Option<Vec<String>>,
    /// A column, or an event such as `a=yes & b>3`.
    pub mean: Option<String>,
    /// All that [`Overrides::set`] has been given besides.
    pub others: Others,
}

/// Values of settings, as text.
#[derive(Clone, Debug, Default)]
pub struct Others(Vec<(&'static str, String)>);

impl Overrides {
    /// Gives a value to any setting of the command line, by its name, such as `regress` or `methods`.
    /// An empty value restores the default.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let setting = Setting::find(name)?;
        match setting.target {
            Target::Preset => self.preset = Some(value.parse()?),
            Target::Columns => self.columns = Some(names(value)),
            _ => self.others.0.push((setting.name(), value.to_owned())),
        }
        Ok(())
    }

    /// In the order of the table.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&'static Setting, &str)> {
        let all = || {
            let mean = self.mean.as_deref().map(|mean| ("mean", mean));
            mean.into_iter().chain(self.others.0.iter().map(|(name, value)| (*name, &**value)))
        };
        SETTINGS.iter().flat_map(move |setting| {
            all().filter(|it| it.0 == setting.name()).map(move |(_, value)| (setting, value))
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.preset.is_none() && self.columns.is_none() && self.given().next().is_none()
    }

    /// How to read the data, where the study says `saved`.
    pub(crate) fn reading(&self, mut saved: ReadOptions) -> Result<ReadOptions> {
        self.given().try_for_each(|(setting, value)| setting.set_reading(&mut saved, value))?;
        Ok(saved)
    }

    /// Applies all but how the data are read. Data with no graph get the `mar` preset, and a graph with
    /// data gets a default question. Returns what the user should know about those choices.
    pub(crate) fn apply(&self, study: &mut Study) -> Result<Vec<Notice>> {
        let mut questions = self.given().filter(|it| matches!(it.0.takes, Takes::Question));
        if let Some(((first, _), (second, _))) = questions.next().zip(questions.next()) {
            bail!(StudyReason::TwoQuestions([first.name(), second.name()]));
        }
        // The preset takes in the question's columns, and the default question is read off the graph.
        let (mut reading, mut modifiers) = (None::<Reading>, Vec::new());
        for (setting, value) in self.given() {
            match setting.target {
                Target::Reading => reading = Some(value.parse()?),
                _ if MODIFIERS.contains(&setting.name()) && study.estimand.is_none() => {
                    modifiers.push((setting, value))
                }
                Target::Study { .. } => setting.set(study, value)?,
                _ => {}
            }
        }
        let mut notes = self.draw(study)?;
        if let Some(reading) = reading.filter(|&reading| reading != study.graph.reading()) {
            study.graph.set_reading(reading)?;
            if let Some(Notice::Study(StudyNotice::Preset { read_as, .. })) = notes.first_mut() {
                *read_as = Some(reading);
            }
        }
        self.complete_question(study);
        modifiers.into_iter().try_for_each(|(setting, value)| setting.set(study, value))?;
        study.expand_formula()?;
        Ok(notes)
    }

    /// Takes from the graph's marks what the settings leave unsaid.
    fn complete_question(&self, study: &mut Study) {
        let has = |name: &str| self.given().any(|(setting, _)| setting.name() == name);
        if has("effect") && !has("adjust") {
            study.adjust_as_marked();
        }
        study.estimand = study.estimand.take().or_else(|| match study.data {
            // An effect has no groups.
            Some(_) if has("by") => study.default_mean(),
            Some(_) => study.default_estimand(),
            None => study.marked_effect().map(Estimand::Effect),
        });
    }

    fn draw(&self, study: &mut Study) -> Result<Vec<Notice>> {
        let lacks_graph = study.data.is_some() && study.graph.node_count() == 0;
        if self.preset.is_none() && !lacks_graph {
            require!(self.columns.is_none(), StudyReason::ColumnsWithGraph);
            return Ok(Vec::new());
        }
        let kept = (!lacks_graph).then(|| study.graph.variable_names());
        let columns = self.columns.as_deref().or(kept.as_deref());
        let built = preset(study, self.preset.unwrap_or(Preset::Mar), columns)?;
        study.graph = built.graph;
        Ok(built.notes)
    }
}
