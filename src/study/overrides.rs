//! Choices made on top of a study's files, as the command line's flags make them.

use anyhow::{Result, bail, ensure};

use super::{RouteChoice, SensitivityOptions, Study, preset};
use crate::data::ReadOptions;
use crate::fit::Basis;
use crate::graph::{Preset, Reading};
use crate::notice::Notice;

use crate::question::{Estimand, Method};

/// Whatever is `None` or false leaves the study as it is.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub reading: ReadOptions,
    pub preset: Option<Preset>,
    /// Of the graph, where `reading` is of the data.
    pub graph_reading: Option<Reading>,
    pub route: Option<RouteChoice>,
    pub truncated: Option<bool>,
    pub columns: Option<Vec<String>>,
    pub mean: Option<String>,
    pub by: Option<String>,
    pub regress: Option<String>,
    pub filter: Option<String>,
    pub counts: Option<String>,
    pub weights: Option<String>,
    pub response_probability: Option<String>,
    pub methods: Option<Vec<Method>>,
    pub response_basis: Option<Basis>,
    pub outcome_basis: Option<Basis>,
    pub extrapolate: bool,
    pub monotone: bool,
    pub matching: bool,
    pub imputations: Option<usize>,
    pub bootstrap: Option<usize>,
    pub seed: Option<u64>,
    pub sensitivity: SensitivityOptions,
}

fn replace<T: Clone>(slot: &mut T, new: &Option<T>) {
    if let Some(new) = new {
        *slot = new.clone();
    }
}

fn fill<T: Clone>(slot: &mut Option<T>, new: &Option<T>) {
    *slot = new.clone().or(slot.take());
}

impl Overrides {
    /// Applies all but `reading`. Data with no graph get the `mar` preset, and a graph with data
    /// gets a default question. Returns what the user should know about those choices.
    pub fn apply(&self, study: &mut Study) -> Result<Vec<Notice>> {
        self.apply_options(study)?;
        let is_column = |name: &str| match &study.data {
            Some(data) => data.table().find(name).is_some(),
            None => study.graph.find(name).is_some(),
        };
        match (&self.mean, &self.regress) {
            (Some(_), Some(_)) => bail!("choose one of --mean and --regress"),
            (Some(mean), None) => {
                study.estimand = Some(Estimand::parse_mean(mean, None, is_column)?)
            }
            (None, Some(formula)) => study.estimand = Some(Estimand::Regression(formula.parse()?)),
            (None, None) => {}
        }
        if let (Some(Estimand::Regression(_)), Some(data)) = (&study.estimand, &study.data) {
            let columns = study.estimand.iter().flat_map(Estimand::columns);
            for name in columns.filter(|name| data.table().find(name).is_none()) {
                ensure!(
                    !name.contains(['(', '^']),
                    "there is no column named {name}; a formula cannot transform a variable, so make that a column"
                );
            }
        }
        self.apply_groups(study)?;
        let mut notes = Vec::new();
        let lacks_graph = study.data.is_some() && study.graph.node_count() == 0;
        if self.preset.is_some() || lacks_graph {
            let kept = (!lacks_graph).then(|| study.graph.names(study.graph.variables()));
            let built = preset(
                study,
                self.preset.unwrap_or(Preset::Mar),
                self.columns.as_deref().or(kept.as_deref()),
            )?;
            (study.graph, notes) = (built.graph, built.notes);
        } else {
            ensure!(
                self.columns.is_none(),
                "--columns picks the variables of a preset; with a graph, the graph picks them"
            );
        }
        if let Some(reading) =
            self.graph_reading.filter(|&reading| reading != study.graph.reading())
        {
            study.graph.set_reading(reading)?;
            let preset_notes = notes.iter_mut().filter(|note| note.code() == "preset");
            preset_notes.for_each(|note| {
                *note = Notice::new(
                    "preset",
                    format!(
                        "The graph has the arrows of the {} preset, read as {}.",
                        self.preset.unwrap_or(Preset::Mar),
                        reading.words()
                    ),
                )
            });
        }
        if study.estimand.is_none() && study.data.is_some() {
            study.estimand = study.default_estimand();
            self.apply_groups(study)?;
        }
        Ok(notes)
    }

    fn apply_groups(&self, study: &mut Study) -> Result<()> {
        if self.by.is_some() {
            ensure!(
                !matches!(study.estimand, Some(Estimand::Regression(_))),
                "--by goes with --mean; put the groups in the formula instead"
            );
            study.estimand =
                study.estimand.take().map(|estimand| estimand.grouped_by(self.by.clone()));
        }
        Ok(())
    }

    fn apply_options(&self, study: &mut Study) -> Result<()> {
        let (population, options) = (&mut study.population, &mut study.options);
        fill(&mut population.filter, &self.filter.as_deref().map(str::parse).transpose()?);
        fill(&mut population.counts, &self.counts);
        fill(&mut population.weights, &self.weights);
        fill(&mut options.route, &self.route);
        fill(&mut options.truncated, &self.truncated);
        fill(&mut options.response_probability, &self.response_probability);
        if let Some(methods) = &self.methods {
            let firsts = methods
                .iter()
                .enumerate()
                .filter(|(place, method)| !methods[..*place].contains(method));
            options.methods = firsts.map(|(_, &method)| method).collect();
        }
        replace(&mut options.response_basis, &self.response_basis);
        replace(&mut options.outcome_basis, &self.outcome_basis);
        replace(&mut options.imputations, &self.imputations);
        replace(&mut options.bootstrap, &self.bootstrap);
        replace(&mut options.seed, &self.seed);
        options.extrapolate |= self.extrapolate;
        options.monotone |= self.monotone;
        options.matching |= self.matching;
        let (old, new) = (&mut options.sensitivity, &self.sensitivity);
        fill(&mut old.delta, &new.delta);
        fill(&mut old.gamma, &new.gamma);
        fill(&mut old.null, &new.null);
        fill(&mut old.range, &new.range);
        fill(&mut old.variable, &new.variable);
        fill(&mut old.arm, &new.arm);
        fill(&mut old.term, &new.term);
        options.check()
    }
}
