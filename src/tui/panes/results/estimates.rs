//! The forest plot of one term by every method, and the table of every term by the best method.

use crate::graph::Reading;
use crate::question::{Estimate, Method, Scale, Term};
use crate::report::blocks::Medium;
use crate::report::{estimate, headline};
use crate::study::{Analysis, Rival};
use crate::text;
use crate::tui::chart::{Forest, ForestRow, Interval};
use crate::tui::paint::{Figures, Sheet, cells, theme};
use crate::tui::{State, practice};

/// From this width on, every method's interval is written out beside its plot.
const WIDE: usize = 54;

pub(crate) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    let place = (analysis.headline + state.results_pane.term) % analysis.terms.len().max(1);
    if let Some(term) = analysis.terms.get(place) {
        if analysis.terms.len() > 1 {
            let counter = format!("  ◂ {} of {} ▸", place + 1, analysis.terms.len());
            let label =
                cells::clip(&term.label, sheet.width.saturating_sub(cells::width(&counter)));
            sheet.row([(label, theme::HEADING), (counter, theme::FAINT)]);
        }
        forest(state, analysis, term, sheet);
    }
    adjustment(analysis, sheet);
    // Where the question is not identified, the verdict above has given the reason.
    match state.verdicts.estimand.as_ref().is_some_and(|answer| !answer.verdict.is_identified()) {
        true => sheet.paragraph("No adjusted estimate can be given."),
        false => estimate::withheld(&analysis.withheld, "", sheet),
    }
}

/// One line, with as many names as it has room for.
fn adjustment(analysis: &Analysis, sheet: &mut Sheet) {
    let names = analysis.adjusts_for();
    let says_how = analysis.rests_on_imputation_alone() && sheet.width >= WIDE;
    let lead = if says_how { "Adjusts, by imputation, for" } else { "Adjusts for" };
    let line = |shown: usize| format!("{lead} {}.", text::first_of(&names, shown));
    if !names.is_empty() {
        let shown =
            (1..=names.len()).rev().find(|&shown| cells::width(&line(shown)) <= sheet.width);
        sheet.aside(line(shown.unwrap_or(1)));
    }
}

impl Figures {
    /// As the forest plot writes the term.
    pub(crate) fn of_term(analysis: &Analysis, term: &Term) -> Option<Self> {
        ranked(analysis, term).first().map(|first| Self::to_suit(first))
    }
}

/// The most trusted first.
fn ranked<'a>(analysis: &'a Analysis, term: &Term) -> Vec<&'a Estimate> {
    let mut estimates =
        Vec::from_iter(analysis.estimates.iter().filter(|it| it.term_id == term.id));
    let trust = |method| Method::PREFERRED.iter().position(|&known| known == method);
    estimates.sort_by_key(|it| (!it.justified, trust(it.method)));
    estimates
}

fn forest(state: &State, analysis: &Analysis, term: &Term, sheet: &mut Sheet) {
    let mut estimates = ranked(analysis, term);
    let Some(&first) = estimates.first() else { return };
    if analysis.rests_on_imputation_alone() {
        estimates.retain(|it| it.method == first.method || !it.method.follows_a_route());
    }
    let figures = Figures::to_suit(first);
    let row = |label: &str, it: &Estimate, change: String| {
        let written = [figures.of(it.estimate), change, figures.interval(it)];
        ForestRow::new(label, written, Interval::of(it))
    };
    let own = |it: &&Estimate| {
        // The graph allows a bias, which is not to say that there is one.
        if !it.justified {
            return row(it.method.title(), it, "biased?".into()).hollow(true).styled(theme::FAINT);
        }
        let change = state.estimates.change_in(it).map(|by| figures.change(by));
        let style = if it.method == first.method { theme::STRONG } else { theme::PLAIN };
        row(it.method.title(), it, change.unwrap_or_default()).styled(style)
    };
    let mut rows = Vec::from_iter(estimates.iter().map(own));
    if let Some(Rival { reading, estimate }) =
        analysis.rival.as_ref().filter(|it| it.estimate.term_id == term.id)
    {
        let label = if *reading == Reading::Recorded { "w: recorded" } else { "w: true values" };
        rows.insert(1, row(label, estimate, String::new()).styled(theme::ACCENT));
    }
    let truth = practice::truth(state, term.id);
    rows.extend(truth.map(|value| ForestRow::truth(value, &figures)));
    if let Some(ratio) =
        headline::odds_ratio(first).filter(|_| first.justified && term.null.is_some())
    {
        sheet.text(&format!("Odds ratio {ratio}"), theme::STRONG);
    }
    let title = if term.scale == Scale::LogOdds { "As log odds" } else { "" }.to_owned();
    let columns = ["est", "change", "95% CI"][..if sheet.width >= WIDE { 3 } else { 2 }].to_vec();
    let top = sheet.lines.len();
    if (Forest { title, columns, rows, reference: truth.or(term.null) }).write(sheet) < 3
        && first.justified
    {
        sheet.lines.insert(top + 2, format!("  95% CI {}", figures.interval(first)).into());
    }
}

pub(crate) fn table(analysis: &Analysis, sheet: &mut Sheet) {
    if let Some(&Estimate { method, .. }) = analysis.best().filter(|_| analysis.terms.len() > 1) {
        let own = estimate::table(analysis, |it| it.method == method);
        sheet.table(own.headed(Some(method.title())));
    }
}
