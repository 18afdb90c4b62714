//! The odds ratios of being missing, as a table for each indicator or set of indicators.

use itertools::Itertools;

use crate::estimate::OddsRatio;
use crate::report::blocks::{Medium, Priority};
use crate::report::odds_ratios;
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

/// With more rows than this in all, the ratios that a toggle moves may lie out of sight.
const MANY_ROWS: usize = 24;
const BRIEF_ROWS: usize = 3;

/// Where the full tables are far down, a few rows of the one that the graph's cursor is on: the cursor's
/// own, and then the clearest.
pub(crate) fn at_the_cursor(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    if analysis.odds_ratios.len() + 4 * analysis.terms.len() <= MANY_ROWS {
        return;
    }
    let graph = state.graph();
    let cursor =
        state.graph_pane.cursor(graph).map(|(row, column)| [row, column].map(|id| graph.name(id)));
    let [cause, indicator] = cursor.unwrap_or_default();
    let tables = || analysis.odds_ratios.chunk_by(|a, b| a.indicators == b.indicators);
    let Some(term) = tables().find(|term| term[0].indicators == [indicator]).or(tables().next())
    else {
        return;
    };
    let clarity =
        |ratio: &OddsRatio| Some(ratio.odds_ratio?.ln().abs() / (ratio.high? / ratio.low?).ln());
    let is_at_cursor = |ratio: &OddsRatio| ratio.variables.iter().any(|name| name == cause);
    let mut rows: Vec<&OddsRatio> = term.iter().collect();
    rows.sort_by(|a, b| {
        let [x, y] = [a, b].map(|it| clarity(it).unwrap_or(0.0));
        is_at_cursor(b).cmp(&is_at_cursor(a)).then(y.total_cmp(&x))
    });
    rows.truncate(BRIEF_ROWS);
    let table = odds_ratios::table::<Sheet>(rows).headed(Some(&title(state, &term[0])));
    // The last column holds the notes, which the full table has.
    sheet.table(table.priority(Priority::Text));
}

pub(crate) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    for term in analysis.odds_ratios.chunk_by(|a, b| a.indicators == b.indicators) {
        sheet.table(odds_ratios::table::<Sheet>(term).headed(Some(&title(state, &term[0]))));
        if !term[0].in_estimate && analysis.best().is_some() {
            sheet.item("  ", theme::FAINT, "(the estimate does not rest on this)", theme::FAINT);
        }
    }
}

/// By the variables, since R_x = 1 means recorded while these are odds of being missing.
fn title(state: &State, ratio: &OddsRatio) -> String {
    let graph = state.graph();
    let variable = |name: &String| {
        let variable = graph.find(name).and_then(|id| graph.variable_of(id));
        variable.map_or(name.clone(), |id| graph.name(id).to_owned())
    };
    format!("Odds of missing {}", ratio.indicators.iter().map(variable).join(" × "))
}
