//! Studies of simulated data, where the truth is known: one sample, or many.

mod repeated;
mod single_imputation;

use anyhow::Result;

pub(crate) use repeated::{Estimator, Performance, Repeated, Repetition, repeat};

use super::{Data, Study};
use crate::data::Table;
use crate::graph::{Edge, Preset};
use crate::job::Job;
use crate::notice::StudyReason;
use crate::question::Estimand;
pub(crate) use crate::simulate::Truth;
use crate::simulate::{self, SampleSeed, Simulator};

/// The model of the study's graph. If the study has data, variables resemble their columns,
/// and dropout stays dropout.
pub(crate) fn model(study: &Study, seed: u64) -> Result<Simulator> {
    let mut graph = study.graph.clone();
    let is_preset = graph.untouched_preset() == Some(Preset::Dropout);
    let visits = if is_preset { Some(study.drawn_visits()) } else { study.visits() };
    let indicator = |name: &String| graph.indicator_of(graph.find(name)?);
    let indicators: Vec<_> = visits.iter().flatten().filter_map(indicator).collect();
    indicators.windows(2).for_each(|pair| graph.mark_as_dropout(Edge::directed(pair[0], pair[1])));
    match &study.data {
        Some(data) => Simulator::like(&graph, data.table(), seed),
        None => Simulator::new(&graph, seed),
    }
}

/// One sample, with its missing values.
pub(crate) fn data(model: &Simulator, rows: usize, seed: u64, job: &Job) -> Result<Data> {
    Ok(Data::from_table(model.sample(rows, SampleSeed::first(seed), job)?.observed))
}

/// `study`, with its own graph and question, on one sample from `model`.
pub(crate) fn simulated(
    study: &Study,
    model: &Simulator,
    rows: usize,
    seed: u64,
    job: &Job,
) -> Result<Study> {
    Ok(on_sample(study, model.sample(rows, SampleSeed::first(seed), job)?.observed))
}

/// The true value of each term of the study's question. Match them to estimates by `term_id`.
pub(crate) fn truth(study: &Study, model: &Simulator, job: &Job) -> Result<Vec<Truth>> {
    // A true effect is adjusted for what the graph calls for, whatever confounders were named.
    let mut drawn = study.clone();
    if let Some(Estimand::Effect(effect)) = &mut drawn.estimand {
        effect.adjust = None;
    }
    let settled = if drawn.confounded().is_none() { &drawn } else { study };
    if let Some(reason) = settled.confounded() {
        return Err(reason.into());
    }
    let estimand = settled.asked().ok_or(StudyReason::NoQuestion)?;
    simulate::truth(model, &estimand, study.population.filter.as_ref(), job)
}

/// A sample has no design, so the columns that described one are forgotten.
fn on_sample(study: &Study, table: Table) -> Study {
    let mut study = Study { data: Some(Data::from_table(table)), ..study.clone() };
    (study.population, study.roles.ignored) = (study.population.without_design(), Vec::new());
    study.roles.visits.retain(|name| study.graph.find(name).is_some());
    study.options.response_probability = None;
    study.estimand = study.estimand.clone().or_else(|| study.default_estimand());
    study
}
