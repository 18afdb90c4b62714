//! The data, graph and question that a step opens.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::Lesson;
use crate::data::ReadOptions;
use crate::fit::Basis;
use crate::graph::Graph;
use crate::job::Job;
use crate::question::{Estimand, Method};
use crate::simulate::Simulator;
use crate::study::{Data, Options, SAMPLE_NAMES, Study, binding, simulation};
use crate::text;
use crate::tui::files::Loaded;
use crate::tui::practice::{self, Practice};

const DEFAULT_ROWS: usize = 1_000;
const MOST_ROWS: usize = 1_000_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    simulate: Option<Spanned<String>>,
    rows: Option<usize>,
    sample: Option<String>,
    data: Option<PathBuf>,
    graph: Spanned<String>,
    mean: Option<String>,
    by: Option<String>,
    regress: Option<String>,
    effect: Option<String>,
    truth: Option<f64>,
    methods: Option<Vec<Method>>,
    #[serde(default)]
    basis: Basis,
    seed: Option<u64>,
}

fn graph(text: &Spanned<String>, lesson: &Lesson) -> Result<Graph> {
    Graph::parse(text.get_ref())
        .with_context(|| format!("{}: in this graph", lesson.place(text.span())))
}

impl Start {
    /// Finds the faults that need no data, and returns the graph that the learner starts from.
    pub(crate) fn check(&self, lesson: &Lesson, step: Range<usize>) -> Result<Graph> {
        self.simulate.iter().try_for_each(|model| graph(model, lesson).map(drop))?;
        let drawn = graph(&self.graph, lesson)?;
        self.check_settings(&drawn).with_context(|| lesson.place(step))?;
        Ok(drawn)
    }

    fn check_settings(&self, graph: &Graph) -> Result<()> {
        let sources = [self.simulate.is_some(), self.sample.is_some(), self.data.is_some()];
        let given = sources.into_iter().filter(|&is_given| is_given).count();
        ensure!(given == 1, "a start needs exactly one of simulate, sample and data");
        if let Some(name) = &self.sample {
            let (is_known, known) = (SAMPLE_NAMES.contains(&&**name), text::list(SAMPLE_NAMES));
            ensure!(is_known, "{name} is no sample; there are {known}");
        }
        ensure!((1..=MOST_ROWS).contains(&self.rows.unwrap_or(1)), "rows must be 1 to {MOST_ROWS}");
        ensure!(self.truth.is_none_or(f64::is_finite), "the truth is not a finite number");
        self.question(graph)?
            .columns()
            .iter()
            .try_for_each(|name| graph.require(name).map(drop))?;
        self.options().check()
    }

    fn question(&self, graph: &Graph) -> Result<Estimand> {
        match (&self.mean, &self.regress, &self.effect) {
            (Some(mean), None, None) => {
                Estimand::parse_mean(mean, self.by.clone(), |name| graph.find(name).is_some())
            }
            (None, Some(formula), None) if self.by.is_none() => {
                Estimand::parse_regression(formula, |name| graph.find(name).is_some())
            }
            (None, None, Some(formula)) if self.by.is_none() => {
                formula.parse().map(Estimand::Effect)
            }
            _ => anyhow::bail!(
                "a start needs one question: mean, with or without by, or regress, or effect"
            ),
        }
    }

    fn options(&self) -> Options {
        let usual = Options::default();
        Options {
            methods: self.methods.clone().unwrap_or(Method::DEFAULT.to_vec()),
            response_basis: self.basis,
            outcome_basis: self.basis,
            seed: self.seed.unwrap_or(usual.seed),
            ..usual
        }
    }

    pub(crate) fn load(&self, lesson: &Lesson, job: &Job) -> Result<Loaded> {
        let (options, reading) = (self.options(), ReadOptions::default());
        let model = |text| Simulator::new(&graph(text, lesson)?, 1);
        let model = self.simulate.as_ref().map(model).transpose()?;
        let data = match (&model, &self.sample) {
            (Some(model), _) => {
                simulation::data(model, self.rows.unwrap_or(DEFAULT_ROWS), options.seed, job)?
            }
            (None, Some(name)) => Data::sample(name, &reading, job)?,
            (None, None) => {
                let name = self.data.as_ref().context("there are no data")?;
                // The dot keeps a name of - from meaning standard input.
                Data::read(&Path::new(".").join(&lesson.folder).join(name), &reading, job)?
            }
        };
        let graph = graph(&self.graph, lesson)?;
        binding::require(&graph, data.table())?;
        let estimand = self.question(&graph)?;
        let known = self.truth.map(|value| (estimand.clone(), value));
        let estimand = Some(estimand);
        let study =
            Study { data: Some(data.clone()), graph, estimand, options, ..Study::default() };
        let model = model.map(Into::into);
        Ok(practice::loaded(study, Practice { data, model, known, is_lesson: true }))
    }
}
