//! The results pane: verdicts, estimates, odds ratios and diagnostics, as one scrolling sheet.

mod estimates;
mod evidence;
mod odds;
mod verdicts;

use ratatui::layout::Rect;

pub(crate) use self::evidence::{evidence, latex};
pub(crate) use self::verdicts::question;
use super::data::DROPOUT_OFFER;
use crate::identify::Identification;
use crate::report::blocks::{Medium, Tone};
use crate::report::wording::Worded;
use crate::report::{diagnostics, estimate, headline};
use crate::text;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Lane, State, files};

/// With fewer rows than this, sections follow each other with no blank line.
const ROOMY_ROWS: u16 = 18;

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

pub(crate) fn title(state: &State) -> String {
    let warnings = state.estimates.fresh().map_or(0, |analysis| analysis.warnings.len());
    match state.estimates.is_stale {
        true if state.tasks.busy(Lane::Analysis) => "Results: updating…".to_owned(),
        true => "Results: stopped".to_owned(),
        false if warnings > 0 => format!("Results: {}", text::counted(warnings as f64, "warning")),
        false => "Results".to_owned(),
    }
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let mut sheet = Sheet::new(area.width.min(110));
    let is_short = area.height < ROOMY_ROWS;
    write(state, &mut sheet, is_short);
    if is_short {
        sheet.lines.retain(|line| line.width() > 0);
    }
    canvas.scrolled(area, &sheet.lines, &state.results_pane.scroll);
}

/// What changes with each toggle comes first, and what explains it after.
pub(crate) fn write(state: &State, sheet: &mut Sheet, is_short: bool) {
    if state.graph().node_count() == 0 {
        return notes(state, sheet);
    }
    verdicts::write(state, sheet, is_short);
    sheet.gap();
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
    if let Some(analysis) = &state.estimates.analysis {
        let first = sheet.lines.len();
        estimates::write(state, analysis, sheet);
        awaited(state, sheet);
        odds::at_the_cursor(state, analysis, sheet);
        estimates::table(analysis, sheet);
        sheet.warnings("", &analysis.warnings);
        if state.wants_dropout_preset() {
            sheet.item("• ", theme::ACCENT, DROPOUT_OFFER, theme::ACCENT);
        }
        odds::write(state, analysis, sheet);
        if let Some(found) = &analysis.diagnostics {
            let cases = state.verdicts.estimand.iter().map(|it| it.complete_cases.why.words(VOICE));
            let more = headline::adjustment(analysis).into_iter().chain(cases);
            diagnostics::write(found, more, sheet);
        }
        analysis.bootstrap.iter().for_each(|it| sheet.table(estimate::bootstrap(it, analysis)));
        if state.estimates.is_stale {
            sheet.dim_from(first);
        }
    }
    notes(state, sheet);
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

fn notes(state: &State, sheet: &mut Sheet) {
    sheet.list("Notes", Tone::Plain, state.document.now.notes.iter().map(|it| it.words(VOICE)));
}

pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let Identification { estimand, target_law, .. } = &state.verdicts;
    if state.graph().node_count() > 0 {
        sheet.paragraph(estimand.as_ref().map_or(&target_law.why, |it| &it.why).words(VOICE));
    }
}
