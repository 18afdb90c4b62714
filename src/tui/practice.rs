//! Data to practise on, from a simulation or a lesson, and the truth about them.
//!
//! They open as a file does, in a home of their own. So undo leads back to the user's study, and
//! saving cannot put them in its place.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::files::{self, Loaded};
use super::{Lane, State, views};
use crate::job::Job;
use crate::question::{Estimand, Population, TermId};
use crate::simulate::Simulator;
use crate::study::simulation::{self, Repeated, Repetition, Truth};
use crate::study::{Data, Study};
use crate::text;

const DEFAULT_ROWS: usize = 2_000;

pub(super) struct Practice {
    pub data: Data,
    /// What the data were drawn from.
    pub model: Option<Arc<Simulator>>,
    /// For real data, the answer to one question as it later became known.
    pub known: Option<(Estimand, f64)>,
    /// A lesson's edits are exercises, which nobody is asked to save.
    pub is_lesson: bool,
}

/// The true terms of one question about one simulation.
#[derive(Default)]
pub(super) struct Truths {
    asked: Option<(Data, Option<Estimand>, Population)>,
    terms: Vec<Truth>,
}

/// One sample from the graph as drawn.
pub(crate) fn simulate(state: &mut State, rows: &str) -> Result<()> {
    ensure!(state.graph().node_count() > 0, "draw a graph to simulate from");
    let rows = match rows {
        "" => DEFAULT_ROWS,
        rows => rows.replace(',', "").parse().ok().context("the rows must be a whole number")?,
    };
    ensure!(rows > 0, "simulate at least one row");
    let study = state.document.now.placed();
    let work = move |job: &_| {
        let model = simulation::model(&study, 1)?;
        let study = simulation::simulated(&study, &model, rows, study.options.seed, job)?;
        let data = study.require_data()?.clone();
        let model = Some(model.into());
        Ok(loaded(study, Practice { data, model, known: None, is_lesson: false }))
    };
    state.spawn(Lane::Load, "Simulating", work, move |state, loaded| {
        let rows = text::counted(rows as f64, "row");
        views::close(state);
        files::replace(state, format!("simulated {rows}"), loaded)?;
        state.say(format!(
            "Simulated {rows} from this graph. Change it to see what a wrong graph does; :repeat \
             draws many samples, and :back returns to your own study."
        ));
        Ok(())
    });
    Ok(())
}

pub(crate) fn loaded(study: Study, practice: Practice) -> Loaded {
    let mut loaded = Loaded::new(study, Vec::new());
    loaded.home.practice = Some(Arc::new(practice));
    loaded
}

/// Undoes everything since the practice began.
pub(crate) fn back(state: &mut State) -> Result<()> {
    let was_learning = state.lesson.take().is_some();
    ensure!(was_learning || state.document.practice().is_some(), "no simulation or lesson is open");
    state.cancel(Lane::Load);
    views::close(state);
    state.revise(|document| while document.practice().is_some() && document.undo().is_some() {});
    super::panes::arrange(state);
    state.say(if was_learning {
        "Back at what was open before the lesson."
    } else {
        "Back at your own study. Until its next edit, U redoes the simulation and its edits."
    });
    Ok(())
}

/// From the model behind the simulated data, or else from the graph as drawn.
pub(crate) fn repeat(
    study: &Study,
    practice: Option<&Practice>,
    samples: usize,
    job: &Job,
) -> Result<Repeated> {
    let rows = study.data.as_ref().filter(|_| study.population.counts.is_none());
    let rows = rows.map_or(DEFAULT_ROWS, |data| data.table().rows());
    let model = match practice.and_then(|practice| practice.model.clone()) {
        Some(model) => model,
        None => simulation::model(study, 1)?.into(),
    };
    let repetition =
        Repetition { samples, rows, seed: study.options.seed, single_imputation: true };
    simulation::repeat(study, &model, repetition, job)
}

/// Keeps the truth in step with the question.
pub(crate) fn follow(state: &mut State) {
    let study = state.study();
    let simulation =
        state.document.practice().and_then(|it| Some((it.model.clone()?, it.data.clone())));
    // Weighted rows stand for some other population than the model's.
    let is_plain = study.population == study.population.without_design();
    let (model, data) = simulation.filter(|_| is_plain).unzip();
    let asked = data.map(|data| (data, study.estimand.clone(), study.population.clone()));
    if asked == state.truths.asked {
        return;
    }
    let study = study.clone();
    state.truths = Truths { asked, terms: Vec::new() };
    let Some(model) = model else { return state.cancel(Lane::Truth) };
    let work = move |job: &_| simulation::truth(&study, &model, job);
    // A question that has no truth has no estimates either, and they give the reason.
    state.attempt(Lane::Truth, "", work, |state, terms| {
        state.truths.terms = terms.unwrap_or_default();
        Ok(())
    });
}

/// The true value of a term of the present question.
pub(crate) fn truth(state: &State, term: TermId) -> Option<f64> {
    if let Some(truth) = state.truths.terms.iter().find(|truth| truth.term_id == term) {
        return Some(truth.value);
    }
    let (estimand, value) = state.document.practice()?.known.as_ref()?;
    let analysis = state.estimates.analysis.as_ref()?;
    let applies = state.estimand() == Some(estimand)
        && state.study().population == Population::default()
        && analysis.terms.get(analysis.headline)?.id == term;
    applies.then_some(*value)
}
