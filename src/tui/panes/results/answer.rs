//! The answer: one estimate with its interval, or a table of every term, by the most trusted method.

use crate::question::{Estimate, Method, Term};
use crate::report::blocks::{INTERVAL, Medium, ResultTable, TableOf, Tone};
use crate::report::ratio::Ratio;
use crate::report::{assumed, estimate, headline};
use crate::study::{Analysis, Witnessed};
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Figures, Sheet, cells, theme};

pub(super) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    let Some(best) = analysis.best() else {
        assumed::weak(analysis).into_iter().for_each(|found| intervals(analysis, found, sheet));
        // Where the question is not identified, its verdict gives the reason.
        if super::verdicts::is_identified(state) || analysis.witnesses().is_some() {
            estimate::withheld(&analysis.withheld, "", sheet);
        }
        return;
    };
    if analysis.terms.len() == 1 {
        let figures = Figures::as_reported(best);
        let kind =
            best.scale.ratio().map(|it| text::capitalised(it.quantity) + " ").unwrap_or_default();
        let value = format!("{kind}{}  ", figures.of(best.estimate));
        let interval = format!("95% CI {}", figures.interval(best));
        // A point that only just passes the guard against weak witnesses is biased, and its interval is not.
        if analysis.witnessed.is_some() {
            let point = format!("est {}", value.trim_end());
            return sheet.item(&(interval + "  "), theme::HEADING, &point, theme::STRONG);
        }
        return sheet.item(&value, theme::HEADING, &interval, theme::STRONG);
    }
    let chosen = super::chosen_term(state, analysis).map(|(_, term)| term.id);
    if super::follow_up::is_cramped(analysis, sheet) {
        let tables = super::follow_up::by_time(analysis, best.method, chosen);
        return tables.into_iter().for_each(|table| under_the_question(table, sheet));
    }
    let table = terms(analysis, best)
        .tones(|(term, _)| if Some(term.id) == chosen { Tone::Strong } else { Tone::Plain });
    under_the_question(table, sheet);
}

/// All that weak witnesses give.
fn intervals(analysis: &Analysis, found: &Witnessed, sheet: &mut Sheet) {
    match &analysis.terms[..] {
        [only] => {
            let interval = assumed::interval(found, only).unwrap_or_default();
            sheet.text(&format!("95% CI {interval}"), theme::HEADING);
        }
        _ => under_the_question(assumed::intervals(analysis, found), sheet),
    }
}

/// The table belongs to the question, so no blank line comes between them.
fn under_the_question(table: impl Into<ResultTable>, sheet: &mut Sheet) {
    let mut own = Sheet::new(sheet.width);
    own.table(table);
    sheet.lines.append(&mut own.lines);
}

fn rows<'a>(analysis: &'a Analysis, best: &Estimate) -> Vec<(&'a Term, &'a Estimate)> {
    let row = |term: &'a Term| Some((term, analysis.estimate_of(best.method, term.id)?));
    analysis.terms.iter().filter_map(row).collect()
}

fn terms<'a>(analysis: &'a Analysis, best: &Estimate) -> TableOf<(&'a Term, &'a Estimate)> {
    let mut rows = rows(analysis, best);
    if let Some(names) =
        best.scale.ratio().filter(|_| rows.iter().all(|it| it.0.scale == best.scale))
    {
        // The intercept is no ratio. It is with the coefficients.
        rows.retain(|(term, _)| term.null.is_some());
        let ratio = |it: &'a Estimate| Ratio::new(&it.increment, [it.estimate, it.low, it.high]);
        return TableOf::new("estimates", "", rows)
            .column("Predictor", |(term, it)| ratio(it).label(&term.label))
            .column(names.title, |(_, it)| ratio(it).value())
            .short(names.short)
            .interval(INTERVAL, |(_, it)| ratio(it).ends());
    }
    let title = match &analysis.estimand {
        Some(estimand) if estimand.predictors().is_some() => "Term",
        Some(estimand) if estimand.follow_up().is_some() => "No event",
        Some(estimand) if estimand.by().is_some() => "Group",
        Some(estimand) if estimand.effect().is_some() => "Term",
        _ => "Level",
    };
    TableOf::new("estimates", "", rows)
        .column(title, |(term, _)| term.label.as_str())
        .estimates_of(|(_, it)| it)
}

/// What any witnesses show; then the method, and as many of the variables that it adjusts for as a line has room for.
pub(super) fn method(analysis: &Analysis, sheet: &mut Sheet) {
    assumed::findings(analysis, sheet);
    let Some(&Estimate { method, .. }) = analysis.best() else { return };
    let method = match method {
        Method::Ipw | Method::Aipw | Method::Em | Method::Bayes => method.title().to_owned(),
        _ => method.title().to_lowercase(),
    };
    // An effect's confounders are named with its verdict.
    let is_effect = analysis.estimand.as_ref().is_some_and(|it| it.effect().is_some());
    let names = if is_effect { Vec::new() } else { analysis.adjusts_for() };
    // Nothing is then weighted, so the estimate has one model to rest on and not two.
    let method =
        if analysis.rests_on_imputation_alone() { "imputation alone".to_owned() } else { method };
    let lead = if headline::is_a_comparison(analysis) { "For gaps, uses" } else { "Adjusts for" };
    let line = |shown: usize| match names.len() {
        0 => format!("Method: {method}."),
        _ => format!("{lead} {} ({method}).", text::first_of(&names, shown)),
    };
    let shown = (1..=names.len()).rev().find(|&shown| cells::width(&line(shown)) <= sheet.width);
    sheet.aside(line(shown.unwrap_or(1)));
}

/// What a regression's ratios come from.
pub(super) fn logarithms(analysis: &Analysis, sheet: &mut Sheet) {
    if let Some((best, names)) = analysis.best().and_then(|it| Some((it, it.scale.ratio()?))) {
        let title = format!("As log {}, for one unit", names.quantity);
        let table = TableOf::new("estimates", title, rows(analysis, best))
            .column("Term", |(term, _)| term.label.as_str())
            .estimates(|(_, it)| headline::figures(it));
        sheet.table(table);
    }
}
