//! Rival graphs, pinned or found by a search: the estimate under each in one forest plot, and how well each fits.

use itertools::Itertools;

use super::columns::Columns;
use crate::report::blocks::Medium;
use crate::report::{comparison, differences, wording};
use crate::study::{Answers, Comparison, Search, SearchOptions};
use crate::tui::chart::{Forest, ForestRow, Interval};
use crate::tui::paint::{Figures, Sheet, theme};
use crate::tui::panes::results;
use crate::tui::{State, practice};

/// The header, the reference, the truth and the axis.
const LINES_AROUND_THE_LIST: usize = 5;
const NARROWEST_COLUMN: usize = 80;

pub(crate) fn write(state: &State, found: &Comparison, sheet: &mut Sheet, room: usize) {
    forest(state, found, sheet, room);
    if found.models.len() == 1 {
        sheet.gap();
        let how = "There is one graph so far. Pin it with P, go back and change it, then press C.";
        sheet.text(how, theme::CAUTION);
    }
    comparison::range(found, sheet);
    let mut columns = Columns::across(sheet, NARROWEST_COLUMN, 2);
    let facts = columns.panel();
    differences::write(found, facts);
    comparison::scores(found, facts);
    comparison::nested_tests(&found.tests, facts);
    comparison::cautions(found, &[], columns.panel());
    columns.write(sheet);
}

/// The edges that the search must or must not use. They show even while it runs, or if it fails.
pub(crate) fn constraints(options: &SearchOptions, sheet: &mut Sheet) {
    let lists =
        [("Required: ", "require", &options.require), ("Forbidden: ", "forbid", &options.forbid)];
    for (lead, setting, edges) in lists.into_iter().filter(|list| !list.2.is_empty()) {
        let text =
            format!("{}  ({} alone clears)", edges.join(", "), Sheet::VOICE.setting(setting));
        sheet.item(lead, theme::CAUTION, &text, theme::PLAIN);
    }
}

pub(crate) fn write_search(state: &State, search: &Search, sheet: &mut Sheet, room: usize) {
    let found = &search.comparison;
    forest(state, found, sheet, room);
    differences::mechanisms(found.models.get(state.views.row).or(found.models.last()), sheet);
    comparison::range(found, sheet);
    sheet.point(search.sentence());
    sheet.point(Search::CAUTION);
    let mut columns = Columns::across(sheet, NARROWEST_COLUMN, 2);
    comparison::scores(found, columns.panel());
    comparison::cautions(found, &[], columns.panel());
    columns.write(sheet);
}

/// Lists as many graphs as `room` lines can show, always with the chosen one among them.
fn forest(state: &State, found: &Comparison, sheet: &mut Sheet, room: usize) {
    let first = comparison::headlines(found).next().map(|(_, best)| best);
    if let Some(question) = results::question(state) {
        let which =
            first.map(|first| wording::which(first.term_id, &first.term)).unwrap_or_default();
        let names = first.and_then(|first| first.scale.ratio());
        let scale = names.map(|it| format!(", as log {}", it.quantity)).unwrap_or_default();
        sheet.text(&(question + &which + &scale), theme::HEADING);
    }
    let figures = first.map(Figures::to_suit);
    let is_one_method = comparison::headlines(found).map(|(_, best)| best.method).all_equal();
    let row = |label: &str, standing: String, answers: &Answers| match (&answers.best, &figures) {
        (Some(best), Some(figures)) => {
            let (value, interval) = (figures.of(best.estimate), figures.interval(best));
            let method = if is_one_method { String::new() } else { best.method.to_string() };
            let written = [value, standing, method, interval];
            ForestRow::new(label, written, Interval::of(best))
        }
        _ => ForestRow::new(label, ["none".to_owned(), standing], None),
    };
    let total = found.models.len();
    let shown = room.saturating_sub(sheet.lines.len() + LINES_AROUND_THE_LIST).max(1).min(total);
    let chosen = state.views.row.min(total.saturating_sub(1));
    let skipped = (chosen + 1).clamp(shown, total) - shown;
    let mut rows = Vec::new();
    for (place, model) in found.models.iter().enumerate().skip(skipped).take(shown) {
        let tie = if model.ties_with.is_empty() { "" } else { "tie " };
        let standing = match model.delta_bic {
            Some(gap) if model.rank == Some(1) && gap.is_finite() => format!("{tie}best"),
            Some(gap) => format!("{tie}+{gap:.1}"),
            None => "no score".to_owned(),
        };
        rows.push(row(&model.name, standing, &model.answers).listed(place == chosen));
    }
    rows.push(row("  icin", "reference".to_owned(), &found.reference).styled(theme::ACCENT));
    let truth = first.and_then(|first| practice::truth(state, first.term_id));
    let known = truth.zip(figures.as_ref());
    rows.extend(known.map(|(value, it)| ForestRow::truth(value, it).listed(false)));
    let reference = truth.or(found.reference.best.as_ref().map(|best| best.estimate));
    let method = first.filter(|_| is_one_method).map(|it| format!(", by {}", it.method));
    let title = match shown < total {
        true => format!("  Graphs {}–{} of {total}", skipped + 1, skipped + shown),
        false => format!("  Graph{}", method.unwrap_or_default()),
    };
    let columns = vec!["est", "BIC", "by", "95% CI"];
    Forest { title, columns, rows, reference, ..Forest::default() }.write(sheet);
}
