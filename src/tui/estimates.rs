//! Keeps the numbers in step with the study.

use super::panes::data::{DROPOUT_OFFER, Overview};
use super::{Lane, State};
use crate::question::Estimate;
use crate::report::wording::Worded;
use crate::study::{self, Analysis, Origin, Study};
use crate::text;

#[derive(Default)]
pub(super) struct Estimates {
    pub analysis: Option<Analysis>,
    /// The analysis is of the study before the last edit.
    pub is_stale: bool,
    /// The slow parts that the analysis does not have yet.
    pub awaited: Option<String>,
    /// Why the study cannot be analysed.
    pub problem: Option<String>,
    /// The last estimates of the same question that an edit replaced.
    before: Vec<Estimate>,
}

impl Estimates {
    pub(crate) fn fresh(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|_| !self.is_stale)
    }

    /// What an estimate was before the last edit.
    pub(crate) fn before(&self, estimate: &Estimate) -> Option<f64> {
        let same = |before: &&Estimate| {
            before.method == estimate.method && before.term_id == estimate.term_id
        };
        let before = self.before.iter().find(same).filter(|_| !self.is_stale)?;
        Some(before.estimate)
    }
}

/// Follows a change from `old`, once the verdicts are up to date.
pub(crate) fn follow(state: &mut State, old: &Study) {
    let (new, estimates) = (&state.document.now.study, &mut state.estimates);
    let origin = |study: &Study| study.data.as_ref().map(|data| data.origin().clone());
    let is_other_sample = origin(new) == Some(Origin::Transient) && old.data != new.data;
    let is_other_fate = old.options.after_dropout != new.options.after_dropout;
    if old.estimand != new.estimand
        || is_other_fate
        || origin(old) != origin(new)
        || is_other_sample
    {
        *estimates = Estimates::default();
    }
    if let Some(analysis) = estimates.fresh().filter(|analysis| analysis.best().is_some()) {
        estimates.before = analysis.estimates.clone();
    }
    // A number must not outlive the identification that it rested on, even dimmed.
    let answer = state.verdicts.estimand.as_ref().filter(|answer| answer.is_answerable());
    let witnesses = answer.map(|it| it.with_assumption.as_ref().map(|route| &route.witnesses));
    estimates.analysis.take_if(|analysis| Some(analysis.witnesses()) != witnesses);
    let other_cells = old.data != new.data;
    let other_variables = old.graph.variable_names() != new.graph.variable_names();
    let visits = |study: &Study| Vec::from_iter(study.timeline().iter().map(|it| it.name.clone()));
    let other_order = old.population.counts != new.population.counts || visits(old) != visits(new);
    if other_cells || other_variables || other_order {
        summarise(state, other_cells);
    }
    analyse(state);
}

pub(crate) fn analyse(state: &mut State) {
    (state.estimates.is_stale, state.estimates.problem) = (true, None);
    state.estimates.awaited = None;
    let study = state.study().clone();
    if study.data.is_none() || study.graph.node_count() == 0 {
        state.estimates = Estimates::default();
        return state.cancel(Lane::Analysis);
    }
    // The weighting estimates take a moment, and must not wait for what takes many.
    let mut quick = study.clone();
    quick.options.methods.retain(|method| !method.models_all_variables());
    quick.options.bootstrap = 0;
    if quick == study && study.graph.under_other_reading().is_none()
        || quick.options.methods.is_empty()
    {
        return run(state, "Estimating".to_owned(), study, None);
    }
    run(state, "Estimating".to_owned(), quick, Some(study));
}

/// Analyses `study`, and after it `whole`, which has the slow parts too.
fn run(state: &mut State, label: String, study: Study, whole: Option<Study>) {
    // Where there is no rival, all that `analyse` adds is to settle the verdicts, which has a lane of its own.
    let needs_rival = whole.is_none() && study.graph.under_other_reading().is_some();
    let analyse = if needs_rival { study::analyse } else { study::analyse_without_rival };
    let work = move |job: &_| analyse(&study, job);
    state.attempt(Lane::Analysis, label, work, |state, result| {
        let estimates = &mut state.estimates;
        estimates.problem = result.as_ref().err().map(|error| error.words(super::paint::VOICE));
        // A fault in the slow parts leaves the quick ones standing.
        let quick = estimates.analysis.take().filter(|_| estimates.awaited.is_some());
        (estimates.analysis, estimates.is_stale, estimates.awaited) =
            (result.ok().or(quick), false, None);
        if let Some(whole) = whole.filter(|_| estimates.problem.is_none()) {
            let methods =
                whole.options.methods.iter().filter(|method| method.models_all_variables());
            let bootstrap = (whole.options.bootstrap > 0).then_some("the bootstrap");
            let rival = whole.graph.under_other_reading().map(|_| "the other reading");
            let parts =
                text::list(methods.map(|method| method.name()).chain(bootstrap).chain(rival));
            estimates.awaited = Some(parts.clone());
            run(state, format!("Running {parts}"), whole, None);
        }
        Ok(())
    });
}

fn summarise(state: &mut State, other_cells: bool) {
    if other_cells {
        state.overview = None;
    }
    let study = state.study().clone();
    if study.data.is_none() {
        return state.cancel(Lane::Summary);
    }
    let work = move |job: &_| Overview::of(&study, job);
    state.spawn(Lane::Summary, "", work, move |state, overview| {
        state.overview = Some(overview);
        // Beside what is said of data just opened.
        if other_cells
            && state.wants_dropout_preset()
            && let Some(message) = state.message.as_mut().filter(|message| !message.is_error)
        {
            message.text = format!("{} {DROPOUT_OFFER}", message.text);
        }
        Ok(())
    });
}
