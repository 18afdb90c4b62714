//! A time to an event: its curves, and its censoring, which is kept apart from what is missing.

use crate::question::{AtRisk, Method, Term, TermId};
use crate::report::blocks::{Cell, INTERVAL, Medium, ResultTable, TableOf, Tone};
use crate::report::follow_up;
use crate::study::Analysis;
use crate::tui::chart::Steps;
use crate::tui::paint::{Sheet, theme};

/// The rows of the plot in a short pane, and in another.
const HEIGHTS: [usize; 2] = [4, 7];
const WIDEST: usize = 84;
/// A narrower pane has no room for a group, a time and an interval on one line.
const NARROW: usize = 50;

/// Right under the question, since the table under it can be long.
pub(super) fn curves(analysis: &Analysis, sheet: &mut Sheet, is_short: bool) {
    let (curves, Some(tally)) = (follow_up::curves(analysis), &analysis.follow_up) else { return };
    let mut own = Sheet::new(sheet.width.min(WIDEST));
    let height = HEIGHTS[usize::from(!is_short)].max(curves.len().min(2 * HEIGHTS[1]));
    Steps { curves: &curves, time: &tally.time }.write(&mut own, height);
    sheet.lines.append(&mut own.lines);
}

pub(super) fn is_cramped(analysis: &Analysis, sheet: &Sheet) -> bool {
    let has_groups = |point: &AtRisk| point.group.is_some();
    sheet.width < NARROW && analysis.follow_up.iter().flat_map(|it| &it.at_risk).any(has_groups)
}

/// A table for each time, which its heading names once.
pub(super) fn by_time(
    analysis: &Analysis,
    method: Method,
    chosen: Option<TermId>,
) -> Vec<ResultTable> {
    let table = |terms: &[Term]| {
        let rows = terms.iter().filter_map(|term| analysis.estimate_of(method, term.id));
        let (_, time) = terms[0].label.rsplit_once(" at ")?;
        let errors = rows.clone().map(|it| it.implied_error());
        let decimals = if errors.fold(1.0, f64::min) < 0.01 { 3 } else { 2 };
        let table = TableOf::new("estimates", "", rows)
            .column("Group", |it| it.term.rsplit_once(" at ").map(|(group, _)| group))
            .column("est", |it| Cell::decimals(it.estimate, decimals))
            .interval(INTERVAL, |it| [it.low, it.high].map(|end| Cell::decimals(end, decimals)))
            .tones(|it| if Some(it.term_id) == chosen { Tone::Strong } else { Tone::Plain });
        Some(table.headed(Some(&format!("At {time}"))).into())
    };
    analysis.terms.chunk_by(|a, b| a.outcome == b.outcome).filter_map(table).collect()
}

pub(super) fn ended(analysis: &Analysis, sheet: &mut Sheet) {
    analysis.follow_up.iter().for_each(|it| sheet.text(&follow_up::ended(it), theme::PLAIN));
}

pub(super) fn assumption(analysis: &Analysis, sheet: &mut Sheet) {
    if let Some(estimand) = analysis.estimand.as_ref().filter(|it| it.follow_up().is_some()) {
        sheet.aside(format!("Apart from the graph, assumes {}.", follow_up::assumption(estimand)));
    }
}
