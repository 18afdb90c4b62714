//! The results pane: the answer, and then what stands behind it, as one scrolling sheet.

mod answer;
mod assumption;
mod evidence;
mod follow_up;
mod methods;
mod notices;
mod odds;
mod verdicts;

use ratatui::layout::Rect;

pub(crate) use self::evidence::{evidence, latex};
pub(crate) use self::methods::FAR;
use self::notices::Notices;
pub(crate) use self::odds::table as odds_table;
pub(crate) use self::verdicts::question;
use super::data::DROPOUT_OFFER;
use crate::identify::Identification;
use crate::notice::Severity;
use crate::question::Term;
use crate::report::blocks::Medium;
use crate::report::design;
use crate::report::wording::Worded;
use crate::report::{diagnostics, estimate, headline};
use crate::study::Analysis;
use crate::text;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Lane, State, files};

/// Longer lines of prose are hard to read.
pub(crate) const MEASURE: usize = 116;
/// With fewer rows than this, sections follow each other with no blank line.
const ROOMY_ROWS: u16 = 18;
/// With more terms than this, what they assume goes above them, to stay in sight.
const FEW_TERMS: usize = 6;

#[derive(Default)]
pub(crate) struct ResultsPane {
    pub scroll: Scroll,
    /// How many terms on from the headline the forest plot is.
    term: usize,
}

pub(crate) fn act(state: &mut State, action: Action) -> anyhow::Result<()> {
    let terms = state.estimates.analysis.as_ref().map_or(0, |analysis| analysis.terms.len()).max(1);
    let pane = &mut state.results_pane;
    if let Action::Move(motion) = action {
        pane.scroll.by(motion.rows(pane.scroll.page()));
        pane.term = (pane.term + terms).saturating_add_signed(motion.columns(1)) % terms;
    }
    Ok(())
}

/// The term that the forest plot is of, with its place.
fn chosen_term<'a>(state: &State, analysis: &'a Analysis) -> Option<(usize, &'a Term)> {
    let place = (analysis.headline + state.results_pane.term) % analysis.terms.len().max(1);
    Some((place, analysis.terms.get(place)?))
}

pub(crate) fn title(state: &State) -> String {
    let notices = state.estimates.fresh().into_iter().flat_map(|analysis| &analysis.warnings);
    let warnings = notices.filter(|notice| notice.severity() < Severity::Note).count();
    match state.estimates.is_stale {
        true if state.tasks.busy(Lane::Analysis) => "Results: updating…".to_owned(),
        true => "Results: stopped".to_owned(),
        false if warnings > 0 => format!("Results: {}", text::counted(warnings as f64, "warning")),
        false => "Results".to_owned(),
    }
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let mut sheet = Sheet::new(area.width).with_measure(MEASURE);
    let is_short = area.height < ROOMY_ROWS;
    write(state, &mut sheet, is_short);
    if is_short {
        sheet.lines.retain(|line| line.width() > 0);
    }
    canvas.scrolled(area, &sheet.lines, &state.results_pane.scroll);
}

/// The answer and what it assumes; then the methods, the odds of being missing and the worst notices; and
/// last what is there to be looked up.
pub(crate) fn write(state: &State, sheet: &mut Sheet, is_short: bool) {
    let notices = Notices::of(state);
    if state.graph().node_count() > 0 {
        lead(state, sheet, is_short);
        numbers(state, sheet, |analysis, sheet| {
            methods::write(state, analysis, sheet);
            awaited(state, sheet);
            if state.wants_dropout_preset() {
                sheet.item("• ", theme::ACCENT, DROPOUT_OFFER, theme::ACCENT);
            }
            odds::write(state, analysis, sheet);
        });
    }
    let first = sheet.lines.len();
    notices.write_leading(sheet);
    numbers(state, sheet, |analysis, sheet| details(state, analysis, sheet));
    notices.write_rest(sheet);
    if state.estimates.is_stale {
        sheet.dim_from(first);
    }
}

fn lead(state: &State, sheet: &mut Sheet, is_short: bool) {
    verdicts::lead(state, sheet, is_short);
    if let Some(problem) = &state.estimates.problem {
        sheet.problem(problem);
        sheet.item("  ", theme::PLAIN, "r lists any fixes; u undoes the last edit.", theme::FAINT);
    }
    if let Some(warning) = files::outdated(state) {
        sheet.item("! ", theme::ALARM, &warning.words(VOICE), theme::BAD);
    }
    if state.estimates.is_stale && !state.tasks.busy(Lane::Analysis) {
        let words =
            "Stopped, so any numbers are from before the last edit. :estimate runs it again.";
        sheet.text(words, theme::CAUTION);
    }
    let is_long = state.estimates.analysis.as_ref().is_some_and(|it| it.terms.len() > FEW_TERMS);
    if is_long {
        verdicts::grounds(state, sheet, is_short);
    }
    numbers(state, sheet, |analysis, sheet| {
        follow_up::curves(analysis, sheet, is_short);
        answer::write(state, analysis, sheet);
        follow_up::ended(analysis, sheet);
    });
    if !is_long {
        verdicts::grounds(state, sheet, is_short);
    }
    numbers(state, sheet, |analysis, sheet| {
        follow_up::assumption(analysis, sheet);
        methods::repeated_measures(analysis, sheet);
        answer::method(analysis, sheet);
        if let Some(design) = design::phrase(analysis).filter(|_| analysis.best().is_some()) {
            sheet.aside(format!("Allows for {design}."));
        }
    });
}

/// A part of the analysis, if there is one. It is dim while it is of the study before the last edit.
fn numbers(state: &State, sheet: &mut Sheet, write: impl FnOnce(&Analysis, &mut Sheet)) {
    let Some(analysis) = &state.estimates.analysis else { return };
    let first = sheet.lines.len();
    write(analysis, sheet);
    if state.estimates.is_stale {
        sheet.dim_from(first);
    }
}

/// The graph or the data allow no answer, so that a biased number would be taken for one.
fn is_unanswered(state: &State, analysis: &Analysis) -> bool {
    !analysis.is_justified() && (!verdicts::is_identified(state) || !analysis.withheld.is_empty())
}

fn details(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    answer::logarithms(analysis, sheet);
    crate::report::trial::details(analysis, sheet);
    let bootstrap = analysis.bootstrap.iter().filter(|_| !is_unanswered(state, analysis));
    bootstrap.for_each(|it| sheet.table(estimate::bootstrap(it, analysis)));
    if let Some(found) = &analysis.diagnostics {
        let cases = state.verdicts.estimand.iter().map(|it| it.complete_cases.why.words(VOICE));
        diagnostics::write(found, headline::adjustment(analysis).into_iter().chain(cases), sheet);
    }
}

/// Says which slow parts of the analysis have yet to come.
pub(crate) fn awaited(state: &State, sheet: &mut Sheet) {
    match &state.estimates.awaited {
        Some(parts) if state.tasks.busy(Lane::Analysis) => {
            sheet.text(&format!("Running {parts}…"), theme::FAINT)
        }
        Some(parts) => {
            sheet.text(&format!("Stopped before {parts}; :estimate starts again."), theme::CAUTION)
        }
        None => {}
    }
}

pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let Identification { estimand, target_law, .. } = &state.verdicts;
    if state.graph().node_count() > 0 {
        sheet.paragraph(estimand.as_ref().map_or(&target_law.why, |it| &it.why).words(VOICE));
    }
}
