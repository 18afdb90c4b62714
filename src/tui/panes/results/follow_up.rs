//! A time to an event: its curves, and its censoring, which is kept apart from what is missing.

use crate::report::blocks::Medium;
use crate::report::follow_up;
use crate::study::Analysis;
use crate::tui::chart::Steps;
use crate::tui::paint::{Sheet, theme};

/// The rows of the plot in a short pane, and in another.
const HEIGHTS: [usize; 2] = [4, 7];
const WIDEST: usize = 84;

/// Right under the question, since the table under it can be long.
pub(super) fn curves(analysis: &Analysis, sheet: &mut Sheet, is_short: bool) {
    let (curves, Some(tally)) = (follow_up::curves(analysis), &analysis.follow_up) else { return };
    let mut own = Sheet::new(sheet.width.min(WIDEST));
    let height = HEIGHTS[usize::from(!is_short)].max(curves.len().min(2 * HEIGHTS[1]));
    Steps { curves: &curves, time: &tally.time }.write(&mut own, height);
    sheet.lines.append(&mut own.lines);
}

pub(super) fn ended(analysis: &Analysis, sheet: &mut Sheet) {
    analysis.follow_up.iter().for_each(|it| sheet.text(&follow_up::ended(it), theme::PLAIN));
}

pub(super) fn assumption(analysis: &Analysis, sheet: &mut Sheet) {
    if let Some(estimand) = analysis.estimand.as_ref().filter(|it| it.follow_up().is_some()) {
        sheet.aside(format!("Apart from the graph, assumes {}.", follow_up::assumption(estimand)));
    }
}
