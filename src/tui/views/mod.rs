//! The screens that take the place of the panes. Commands and menus still work over them.
//!
//! The open view follows the study: after each event [`follow`] starts the work for it, unless
//! that was last done for the same study. A result for any other study is never drawn.

mod columns;
mod comparison;
mod edge_tests;
mod likelihood;
pub(crate) mod menu;
mod pictures;
mod repeated;
mod sensitivity;
mod two_arms;
mod worlds;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ratatui::layout::{Margin, Rect};
use serde::Deserialize;

use super::keys::Scope;
use super::paint::{Canvas, Scroll, Sheet, theme};
use super::panes::results::MEASURE;
use super::{Action, Lane, Motion, State, edits, practice};
use crate::estimate::Pictures;
use crate::job::Job;
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::study::simulation::Repeated;
use crate::study::{self, Analysis, Comparison, Search, Sensitivity, Study};
use crate::tui::paint::VOICE;

const DEFAULT_SAMPLES: usize = 200;

/// A lesson names one by its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum View {
    Compare,
    Search,
    Sensitivity,
    Diagnostics,
    Likelihood,
    Tests,
    Repeat,
    Worlds,
}

impl View {
    pub(crate) fn scopes(self) -> &'static [Scope] {
        use Scope::{Moving, Tools, View};
        match self {
            Self::Compare => &[Scope::Compare, Tools, View, Moving],
            Self::Search => &[Scope::Search, Tools, View, Moving],
            Self::Sensitivity => &[Scope::Sensitivity, Tools, View, Moving],
            Self::Diagnostics => &[Scope::Diagnostics, Tools, View, Moving],
            Self::Likelihood | Self::Tests | Self::Repeat | Self::Worlds => &[Tools, View, Moving],
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Compare => "Graphs side by side",
            Self::Search => "The graphs that fit best",
            Self::Sensitivity => "Sensitivity: what if the missing values differ?",
            Self::Diagnostics => "Diagnostics of the weights",
            Self::Likelihood => "Diagnostics of EM, Bayes and imputation",
            Self::Tests => "Tests of the graph, and its odds ratios",
            Self::Repeat => "Repeated sampling",
            Self::Worlds => "Two worlds",
        }
    }
}

enum Content {
    Comparison(Comparison),
    Search(Search),
    Sensitivity(Box<Sensitivity>),
    Pictures(Pictures),
    Repeated(Repeated),
    Worlds(Box<worlds::Found>),
}

struct Computed {
    study: Study,
    /// Nothing while the work runs.
    content: Option<Result<Content, String>>,
}

#[derive(Default)]
pub(super) struct Views {
    pub open: Option<View>,
    computed: BTreeMap<View, Computed>,
    scroll: Scroll,
    /// The chosen graph or method.
    row: usize,
    /// How many terms on from the headline, where a view shows one at a time.
    term: usize,
    departure: sensitivity::Cursor,
    samples: Option<usize>,
}

impl Views {
    fn content(&self, view: View) -> Option<&Result<Content, String>> {
        self.computed.get(&view)?.content.as_ref()
    }

    fn shown(&self) -> Option<&Content> {
        self.content(self.open?)?.as_ref().ok()
    }
}

pub(crate) fn open(state: &mut State, view: View) -> Result<()> {
    ensure!(state.graph().node_count() > 0, "the graph is empty; open data or add variables");
    let needs_data = !matches!(view, View::Repeat | View::Worlds);
    ensure!(!needs_data || state.table().is_some(), "there are no data; o opens a file");
    if state.views.open != Some(view) {
        close(state);
        state.views.open = Some(view);
    }
    Ok(())
}

pub(crate) fn close(state: &mut State) {
    state.cancel(Lane::View);
    state.hits.clear();
    let views = &mut state.views;
    views.computed.retain(|_, computed| computed.content.is_some());
    (views.open, views.row, views.term) = (None, 0, 0);
    (views.scroll, views.departure) = Default::default();
}

/// Esc says that it stops the task in the status line, so a file being written comes first.
pub(crate) fn leave(state: &mut State) {
    let lane = state.tasks.foremost().map(|task| task.ticket.lane);
    if matches!(lane, Some(Lane::View | Lane::Request | Lane::Load)) {
        state.stop_foremost_task();
    }
    if lane != Some(Lane::Request) {
        close(state);
    }
}

pub(crate) fn repeat(state: &mut State, samples: &str) -> Result<()> {
    if !samples.is_empty() {
        let samples = samples.parse().ok().context("the samples must be a whole number")?;
        state.views.samples = Some(samples);
        state.views.computed.remove(&View::Repeat);
    }
    open(state, View::Repeat)
}

/// The repeated-sampling results, if they are of the study as it is now.
pub(crate) fn repeated(state: &State) -> Option<&Repeated> {
    let computed = state.views.computed.get(&View::Repeat);
    match &computed.filter(|computed| computed.study == *state.study())?.content {
        Some(Ok(Content::Repeated(repeated))) => Some(repeated),
        _ => None,
    }
}

pub(crate) fn follow(state: &mut State) {
    let Some(view) = state.views.open else { return };
    if state.views.computed.get(&view).is_some_and(|computed| computed.study == *state.study()) {
        return;
    }
    let study = state.study().clone();
    let label = match view {
        // These two show parts of the analysis that the results pane has.
        View::Likelihood | View::Tests => return,
        View::Compare => "Comparing",
        View::Search => "Searching",
        View::Sensitivity => "Tracing the curves",
        View::Diagnostics => "Drawing the diagnostics",
        View::Repeat => "Drawing samples",
        View::Worlds => "Building two worlds",
    };
    let practice = state.document.practice().cloned();
    let samples = state.views.samples.unwrap_or(DEFAULT_SAMPLES);
    state.views.computed.insert(view, Computed { study: study.clone(), content: None });
    let work = move |job: &Job| {
        Ok(match view {
            View::Compare => {
                let graphs = edits::pins::with_current(&study);
                Content::Comparison(study::compare(&study, &graphs, job)?)
            }
            View::Search => Content::Search(study::search(&study, &study.options.search, job)?),
            View::Sensitivity => Content::Sensitivity(study::sensitivity(&study, job)?.into()),
            View::Repeat => {
                Content::Repeated(practice::repeat(&study, practice.as_deref(), samples, job)?)
            }
            View::Worlds => Content::Worlds(worlds::find(&study, job)?.into()),
            _ => Content::Pictures(study::pictures(&study, job)??),
        })
    };
    state.attempt(Lane::View, label, work, move |state, content| {
        if let Some(computed) = state.views.computed.get_mut(&view) {
            computed.content = Some(content.map_err(|error| error.words(VOICE)));
        }
        Ok(())
    });
}

pub(crate) fn act(state: &mut State, action: Action) -> Result<()> {
    let views = &mut state.views;
    let content = views.open.and_then(|view| views.computed.get(&view)?.content.as_ref());
    let (mut rows, mut graphs) = (0, None);
    match content.and_then(|content| content.as_ref().ok()) {
        Some(Content::Comparison(comparison) | Content::Search(Search { comparison, .. })) => {
            (rows, graphs) = (comparison.models.len(), Some(&comparison.models));
        }
        Some(Content::Repeated(repeated)) => {
            rows = repeated.performances.len() / repeated.truth.len().max(1);
        }
        Some(Content::Sensitivity(result)) => {
            match views.departure.moves_over_grid(result, &action) {
                true => return Ok(()),
                false => views.departure.act(Some(result), &action),
            }
        }
        None if views.open == Some(View::Sensitivity) => views.departure.act(None, &action),
        Some(Content::Pictures(_) | Content::Worlds(_)) | None => {}
    }
    views.row = views.row.min(rows.saturating_sub(1));
    let chosen = graphs.and_then(|graphs| graphs.get(views.row));
    let chosen = chosen.map(|model| (model.name.clone(), model.graph.clone()));
    match (action, chosen) {
        // Up and Down choose from the list at the top, and scroll once they are past its end.
        (Action::Move(Motion::Up), _) if views.scroll.is_at_start() => {
            views.row = views.row.saturating_sub(1);
        }
        (Action::Move(Motion::Down), _) if views.row + 1 < rows => views.row += 1,
        (Action::Move(motion), _) => {
            views.scroll.by(motion.rows(views.scroll.page()));
            views.term = views.term.saturating_add_signed(motion.columns(1));
            let terms = state.estimates.analysis.as_ref().map_or(1, |found| found.terms.len());
            views.term = views.term.min(terms.saturating_sub(1));
        }
        (Action::Accept, Some((name, mut graph))) => {
            let is_search = views.open == Some(View::Search);
            if is_search {
                graph.mark_as_searched();
            }
            close(state);
            let how = if is_search { "adopted the search's graph" } else { "switched to" };
            edits::pins::take(state, graph, format!("{how} {name}"))?;
        }
        (Action::Unpin, Some((name, _))) => edits::pins::unpin(state, &name)?,
        (Action::Copy, _) => state.copy("the page", sheet(state, MEASURE, 30).plain()),
        _ => {}
    }
    Ok(())
}

pub(crate) fn draw(state: &State, view: View, canvas: &mut Canvas, area: Rect) {
    let inside = canvas.frame(area, view.title(), state.overlays.is_empty());
    let inside = inside.inner(Margin::new(1, 0));
    let sheet = sheet(state, inside.width.into(), inside.height.into());
    canvas.scrolled(inside, &sheet.lines, &state.views.scroll);
}

/// `rows` are in sight at once, which sets the height of plots and lists.
fn sheet(state: &State, width: usize, rows: usize) -> Sheet {
    let mut sheet = Sheet::new(width).with_measure(MEASURE);
    let Some(view) = state.views.open else { return sheet };
    if view == View::Search {
        comparison::constraints(&state.study().options.search, &mut sheet);
    }
    match (view, state.views.content(view)) {
        (View::Likelihood, _) => of_analysis(state, &mut sheet, |found, sheet| {
            likelihood::write(state, found, sheet, rows)
        }),
        (View::Tests, _) => {
            of_analysis(state, &mut sheet, |found, sheet| edge_tests::write(state, found, sheet))
        }
        (_, None) => sheet.text("Working… Esc stops it and goes back.", theme::FAINT),
        (_, Some(Err(reason))) => sheet.problem(reason),
        (_, Some(Ok(content))) => match content {
            Content::Comparison(found) => comparison::write(state, found, &mut sheet, rows),
            Content::Search(found) => comparison::write_search(state, found, &mut sheet, rows),
            Content::Sensitivity(found) => sensitivity::write(state, found, &mut sheet, rows),
            Content::Pictures(found) => pictures::write(state, found, &mut sheet, rows),
            Content::Repeated(found) => repeated::write(state, found, &mut sheet, rows),
            Content::Worlds(found) => worlds::write(found, &mut sheet, rows),
        },
    }
    sheet
}

/// For the status line: what to do on this screen.
pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let hint = match state.views.shown() {
        Some(Content::Comparison(_)) => {
            "Up and Down choose a graph. Lower BIC fits better; a gap over 10 is large."
        }
        Some(Content::Search(_)) => {
            "Up and Down choose a graph; Enter adopts it. A good fit does not make it true."
        }
        Some(Content::Sensitivity(found)) if found.grid.is_some() => {
            "Arrows move; a takes each arm, then both. The data cannot say which point is right."
        }
        Some(Content::Sensitivity(_)) => {
            "Left and Right move along the curve. The data alone cannot say which point is right."
        }
        Some(Content::Repeated(_)) => {
            "Up and Down choose a method. A sound one has no bias and about 95% coverage."
        }
        Some(Content::Pictures(_) | Content::Worlds(_)) | None => return,
    };
    sheet.text(hint, theme::FAINT);
}

fn of_analysis(state: &State, sheet: &mut Sheet, write: impl FnOnce(&Analysis, &mut Sheet)) {
    match (state.estimates.fresh(), &state.estimates.problem) {
        (Some(analysis), _) => write(analysis, sheet),
        (None, Some(reason)) => sheet.problem(reason),
        (None, None) if state.tasks.busy(Lane::Analysis) => sheet.text("Working…", theme::FAINT),
        (None, None) => sheet.text("There are no estimates; :estimate runs them.", theme::PLAIN),
    }
}

pub(crate) fn percent(share: f64) -> String {
    if share.is_nan() {
        "–".to_owned()
    } else {
        crate::text::fixed(100.0 * share.max(0.0), 0) + "%"
    }
}
