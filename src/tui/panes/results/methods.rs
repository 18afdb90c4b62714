//! The forest plot of one term by every method.

use crate::graph::Reading;
use crate::question::{Estimate, Method, Term};
use crate::report::blocks::{Medium, Tone};
use crate::report::ratio::Ratio;
use crate::report::{estimate, trial};
use crate::study::{Analysis, Rival};
use crate::text;
use crate::tui::chart::{Forest, ForestRow, Interval};
use crate::tui::paint::{Figures, Sheet, cells, theme};
use crate::tui::{State, practice};

/// So many intervals' widths away, a line at no effect would leave the estimates no room to differ.
pub(crate) const FAR: f64 = 3.0;

pub(super) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    let Some((place, term)) = super::chosen_term(state, analysis) else { return };
    let truth = practice::truth(state, term.id);
    // Beside the truth, a biased number is a lesson.
    if super::is_unanswered(state, analysis) && truth.is_none() {
        return;
    }
    sheet.gap();
    if analysis.terms.len() > 1 {
        let counter = format!("  ◂ {} of {} ▸", place + 1, analysis.terms.len());
        let label = cells::clip(&term.label, sheet.width.saturating_sub(cells::width(&counter)));
        sheet.row([(label, theme::HEADING), (counter, theme::FAINT)]);
    }
    forest(state, analysis, term, truth, sheet);
    if analysis.best().is_some() {
        estimate::withheld(&analysis.withheld, "", sheet);
    }
}

/// MMRM's answer for the headline's term, with the error that a trial reports.
pub(super) fn repeated_measures(analysis: &Analysis, sheet: &mut Sheet) {
    let Some((found, estimate)) = trial::beside(analysis) else { return };
    let (figures, se) = (Figures::as_reported(estimate), text::number(estimate.se));
    let name = if found.reference_based.is_some() { "Under MAR" } else { "MMRM" };
    let value = figures.of(estimate.estimate);
    sheet.paragraph(format!("{name} ({}): {value}, SE {se}", estimate.term));
    sheet.list("", Tone::Caution, found.is_doubted.then(|| trial::DOUBT.to_owned()));
}

impl Figures {
    /// As the forest plot writes the term.
    pub(crate) fn of_term(analysis: &Analysis, term: &Term) -> Option<Self> {
        ranked(analysis, term).first().map(|first| Self::as_reported(first))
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

fn forest(state: &State, analysis: &Analysis, term: &Term, truth: Option<f64>, sheet: &mut Sheet) {
    let mut estimates = ranked(analysis, term);
    let Some(&first) = estimates.first() else { return };
    let is_imputed = |it: &Estimate| analysis.only_imputes(it.method);
    estimates.retain(|it| it.method == first.method || !is_imputed(it));
    let figures = Figures::as_reported(first);
    let row = |label: &str, it: &Estimate, change: String| {
        let written = [figures.of(it.estimate), change, figures.interval(it)];
        ForestRow::new(label, written, Interval::of(it))
    };
    let own = |it: &&Estimate| {
        // The graph allows a bias, which is not to say that there is one.
        if !it.justified {
            let row = row(it.method.title(), it, String::new()).hollow(true);
            return row.styled(theme::FAINT).remarked("can be biased");
        }
        let change = state.estimates.before(it).map(|before| figures.change(before, it.estimate));
        let style = if it.method == first.method { theme::STRONG } else { theme::PLAIN };
        let label = match it.method {
            Method::Em if analysis.lists_mmrm() => "EM (MMRM)",
            _ if is_imputed(it) => "By imputation",
            method => method.title(),
        };
        row(label, it, change.unwrap_or_default()).styled(style)
    };
    let mut rows = Vec::from_iter(estimates.iter().map(own));
    if let Some(trial) = analysis.trial().filter(|_| !analysis.lists_mmrm()) {
        let label = if trial.reference_based.is_some() { "MAR (MMRM)" } else { "MMRM" };
        let own = trial.estimates.iter().filter(|it| it.term_id == term.id);
        rows.splice(1..1, own.map(|it| row(label, it, String::new()).hollow(trial.is_doubted)));
    }
    let rival = analysis.rival.as_ref().filter(|it| it.estimate.term_id == term.id);
    let label =
        |reading| if reading == Reading::Recorded { "w: recorded" } else { "w: true values" };
    let is_awaited = state.estimates.awaited.is_some()
        && analysis.leading_trial().is_none()
        && analysis.terms.get(analysis.headline).is_some_and(|it| it.id == term.id);
    if let Some(Rival { reading, estimate }) = rival {
        rows.insert(1, row(label(*reading), estimate, String::new()).styled(theme::ACCENT));
    } else if let Some(other) = is_awaited.then(|| state.graph().under_other_reading()).flatten() {
        // Its row waits for it, so that what is below does not jump twice at each toggle.
        rows.insert(
            1,
            ForestRow::new(label(other.reading()), ["…".to_owned()], None).styled(theme::FAINT),
        );
    }
    rows.extend(truth.map(|value| ForestRow::truth(value, &figures)));
    let ratio = Ratio::of_coefficient(first);
    let name = match first.scale.ratio() {
        Some(names) if term.null.is_some() => names.short,
        Some(names) => names.quantity,
        None => "est",
    };
    let is_near = |null: &f64| (first.estimate - null).abs() <= FAR * (first.high - first.low);
    let forest = Forest {
        title: ratio
            .as_ref()
            .and_then(Ratio::amount)
            .map_or("Method".into(), |it| format!("Per {it}")),
        columns: vec![name, "change", "95% CI"],
        rows,
        reference: truth.or(term.null.filter(is_near)),
        logarithms: ratio.map(|_| first.increment.size()),
    };
    forest.write(sheet);
    if let Some(Rival { reading, .. }) = rival {
        let words = format!("w: the same arrows read as {}; w switches.", reading.words());
        sheet.text(&words, theme::FAINT);
    }
}
