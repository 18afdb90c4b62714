//! The results pane: verdicts, estimates, odds ratios and diagnostics, as one scrolling sheet.

mod diagnostics;
mod estimates;
mod evidence;
mod odds;
mod verdicts;

use ratatui::layout::Rect;

pub use self::estimates::Figures;
pub use self::evidence::{evidence, latex};
pub use self::verdicts::question;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::command::VOICE;
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Lane, State, command, files};

/// With fewer rows than this, sections follow each other with no blank line.
const ROOMY_ROWS: u16 = 18;

#[derive(Default)]
pub struct ResultsPane {
    pub scroll: Scroll,
    /// How many terms on from the headline the forest plot is.
    term: usize,
}

pub fn act(state: &mut State, action: Action) {
    let terms = state.estimates.analysis.as_ref().map_or(0, |analysis| analysis.terms.len()).max(1);
    let pane = &mut state.results_pane;
    if let Action::Move(motion) = action {
        pane.scroll.by(motion.rows(pane.scroll.page()));
        pane.term = (pane.term + terms).saturating_add_signed(motion.columns(1)) % terms;
    }
}

pub fn title(state: &State) -> String {
    let warnings = state.estimates.fresh().map_or(0, |analysis| analysis.warnings.len());
    match state.estimates.is_stale {
        true if state.tasks.busy(Lane::Analysis) => "Results: updating…".to_owned(),
        true => "Results: stopped".to_owned(),
        false if warnings > 0 => format!("Results: {}", text::counted(warnings as f64, "warning")),
        false => "Results".to_owned(),
    }
}

pub fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let mut sheet = Sheet::new(area.width.min(110));
    let is_short = area.height < ROOMY_ROWS;
    write(state, &mut sheet, is_short);
    if is_short {
        sheet.lines.retain(|line| line.width() > 0);
    }
    canvas.scrolled(area, &sheet.lines, &state.results_pane.scroll);
}

/// What changes with each toggle comes first, and what explains it after.
pub fn write(state: &State, sheet: &mut Sheet, is_short: bool) {
    if state.graph().node_count() == 0 {
        return notes(state, sheet);
    }
    verdicts::write(state, sheet, is_short);
    sheet.gap();
    if let Some(problem) = &state.estimates.problem {
        sheet.item("✗ ", theme::ALARM, &command::reworded(problem), theme::BAD);
        sheet.item("  ", theme::PLAIN, "r lists any fixes; u undoes the last edit.", theme::FAINT);
    }
    if let Some(warning) = files::outdated(state) {
        sheet.item("! ", theme::ALARM, &command::reworded(&warning.words(VOICE)), theme::BAD);
    }
    if state.estimates.is_stale && !state.tasks.busy(Lane::Analysis) {
        sheet.text(
            "Stopped, so any numbers are from before the last edit. :estimate runs it again.",
            theme::CAUTION,
        );
    }
    if let Some(analysis) = &state.estimates.analysis {
        let first = sheet.lines.len();
        estimates::write(state, analysis, sheet);
        awaited(state, sheet);
        odds::at_the_cursor(state, analysis, sheet);
        estimates::table(analysis, sheet);
        for warning in &analysis.warnings {
            sheet.item(
                "! ",
                theme::CAUTION,
                &command::reworded(&warning.words(VOICE)),
                theme::CAUTION,
            );
        }
        verdicts::dropout_offer(state, sheet);
        odds::write(state, analysis, sheet);
        diagnostics::write(state, analysis, sheet);
        if state.estimates.is_stale {
            sheet.dim_from(first);
        }
    }
    notes(state, sheet);
}

/// Says which slow parts of the analysis have yet to come.
pub fn awaited(state: &State, sheet: &mut Sheet) {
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
    let notes: Vec<_> = state.document.now.notes.iter().collect();
    if !notes.is_empty() {
        sheet.heading("Notes");
    }
    for note in notes {
        sheet.item("• ", theme::FAINT, &command::reworded(&note.words(VOICE)), theme::PLAIN);
    }
}

pub fn hint(state: &State, sheet: &mut Sheet) {
    if state.graph().node_count() > 0 {
        let verdicts = &state.verdicts;
        sheet.text(
            &verdicts
                .estimand
                .as_ref()
                .map_or(&verdicts.target_law.why, |answer| &answer.why)
                .words(VOICE),
            theme::PLAIN,
        );
    }
}
