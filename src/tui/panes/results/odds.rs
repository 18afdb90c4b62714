//! The odds ratios of being missing, as a table for each indicator or set of indicators.

use ratatui::style::Style;

use crate::estimate::OddsRatio;
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

/// With more rows than this in all, the ratios that a toggle moves may lie out of sight.
const MANY_ROWS: usize = 24;
const BRIEF_ROWS: usize = 3;

/// Where the full tables are far down, a few rows of the one that the graph's cursor is on: the cursor's
/// own, and then the clearest.
pub fn at_the_cursor(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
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
    let is_at_cursor = |ratio: &OddsRatio| ratio.term.split('=').next() == Some(cause);
    let mut rows: Vec<&OddsRatio> = term.iter().collect();
    rows.sort_by(|a, b| {
        is_at_cursor(b)
            .cmp(&is_at_cursor(a))
            .then(clarity(b).unwrap_or(0.0).total_cmp(&clarity(a).unwrap_or(0.0)))
    });
    let rows: Vec<_> = rows
        .into_iter()
        .take(BRIEF_ROWS)
        .map(|ratio| row(ratio, format!("  {}", ratio.term)))
        .collect();
    sheet.gap();
    sheet.table(&[&title(state, &term[0]), "OR", "95% CI"], &rows);
}

fn row(ratio: &OddsRatio, label: String) -> (Vec<String>, Style) {
    let interval = ratio.low.zip(ratio.high);
    let is_clear = interval.is_some_and(|(low, high)| low > 1.0 || high < 1.0);
    let interval = interval.map(|(low, high)| format!("{}–{}", figure(low), figure(high)));
    let estimate = ratio.odds_ratio.map_or_else(|| "–".to_owned(), figure);
    (
        vec![label, estimate, interval.unwrap_or_default()],
        if is_clear { theme::STRONG } else { theme::PLAIN },
    )
}

pub fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    for term in analysis.odds_ratios.chunk_by(|a, b| a.indicators == b.indicators) {
        // Each different note gets a number, unless it is true of every row.
        let mut notes: Vec<&str> = Vec::new();
        let is_shared = term.iter().all(|ratio| ratio.note == term[0].note);
        let mut rows = Vec::new();
        for ratio in term {
            let mut label = format!("  {}", ratio.term);
            if let Some(note) = ratio.note.as_deref() {
                let place = notes.iter().position(|&known| known == note).unwrap_or(notes.len());
                notes.extend((place == notes.len()).then_some(note));
                label.extend((!is_shared).then(|| format!(" [{}]", place + 1)));
            }
            rows.push(row(ratio, label));
        }
        sheet.gap();
        sheet.table(&[&title(state, &term[0]), "OR", "95% CI"], &rows);
        for (number, note) in (1..).zip(notes) {
            let lead = if is_shared { "  ".to_owned() } else { format!("  [{number}] ") };
            sheet.item(&lead, theme::FAINT, note, theme::FAINT);
        }
        if !term[0].in_estimate && analysis.best().is_some() {
            sheet.item("  ", theme::FAINT, "(the estimate does not rest on this)", theme::FAINT);
        }
    }
}

/// By the variables, since R_x = 1 means recorded while these are odds of being missing.
fn title(state: &State, ratio: &OddsRatio) -> String {
    let graph = state.graph();
    let variable = |name: &String| {
        graph
            .find(name)
            .and_then(|id| graph.variable_of(id))
            .map_or(name.clone(), |id| graph.name(id).to_owned())
    };
    format!(
        "Odds of missing {}",
        ratio.indicators.iter().map(variable).collect::<Vec<_>>().join(" × ")
    )
}

/// A ratio near 1, as for one unit of a large number, needs a further digit to show its side.
fn figure(ratio: f64) -> String {
    text::significant(ratio, if (1.0..1.02).contains(&ratio) { 4 } else { 3 })
}
