//! The odds ratios of being missing, as a table for each indicator or set of indicators.

use itertools::Itertools;

use crate::estimate::OddsRatio;
use crate::report::blocks::Medium;
use crate::report::odds_ratios::{self, OddsTable};
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

/// With more ratios than this, the results pane gives only the ones that matter most.
const MANY_ROWS: usize = 14;
const BRIEF_ROWS: usize = 4;

/// All of a few ratios. Of many, the clearest for the outcome and for the indicator that the
/// graph's cursor is on, where the cursor's own leads.
pub(super) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    let ratios = &analysis.odds_ratios;
    let total = OddsTable::each(ratios).map(|it| it.rows.len()).sum::<usize>();
    if total <= MANY_ROWS {
        return OddsTable::distinct(ratios).iter().for_each(|it| table(state, analysis, it, sheet));
    }
    let graph = state.graph();
    let cursor =
        state.graph_pane.cursor(graph).map(|(row, column)| [row, column].map(|id| graph.name(id)));
    let [cause, indicator] = cursor.unwrap_or_default();
    let outcomes = state.estimand().map(|it| it.outcomes()).unwrap_or_default();
    let own = outcomes.iter().find_map(|name| graph.indicator_of(graph.find(name)?));
    let place = |name: &str| OddsTable::each(ratios).position(|it| it.first.indicators == [name]);
    let leading = own.and_then(|id| place(graph.name(id))).unwrap_or(0);
    let places = [leading].into_iter().chain(place(indicator)).unique();
    for mut brief in places.filter_map(|place| OddsTable::each(ratios).nth(place)) {
        let is_at_cursor = |ratio: &OddsRatio| {
            ratio.indicators == [indicator] && ratio.variables.iter().any(|name| name == cause)
        };
        brief.rows.sort_by(|a, b| {
            is_at_cursor(b).cmp(&is_at_cursor(a)).then(b.clarity().total_cmp(&a.clarity()))
        });
        brief.rows.truncate(BRIEF_ROWS);
        brief.unrecorded.retain(|ratio| ratio.term == cause && ratio.indicators == [indicator]);
        table(state, analysis, &brief, sheet);
    }
    sheet.aside(format!("T lists all {total} odds ratios."));
}

pub(crate) fn table(state: &State, analysis: &Analysis, found: &OddsTable, sheet: &mut Sheet) {
    let title = format!("Odds of missing {}", variables(state, found.first));
    match found.rows.is_empty() {
        true => sheet.heading(&title),
        false => sheet.table(odds_ratios::table::<Sheet>(found.rows.clone()).headed(Some(&title))),
    }
    let is_unused = !found.first.in_estimate && analysis.best().is_some();
    let unused = is_unused.then(|| "Not used by the estimate.".to_owned());
    for note in found.notes(|ratio| variables(state, ratio)).into_iter().chain(unused) {
        sheet.item("  ", theme::FAINT, &note, theme::FAINT);
    }
}

/// Not the indicators, since R_x = 1 means recorded while these are odds of being missing.
fn variables(state: &State, ratio: &OddsRatio) -> String {
    let graph = state.graph();
    let variable = |name: &String| {
        let variable = graph.find(name).and_then(|id| graph.variable_of(id));
        variable.map_or(name.clone(), |id| graph.name(id).to_owned())
    };
    ratio.indicators.iter().map(variable).join(" × ")
}
