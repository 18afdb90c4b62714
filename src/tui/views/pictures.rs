//! The weights, overlap, balance, response curves and bootstrap, as pictures.

use super::percent;
use crate::estimate::{Balance, Bin, Pictures, ResponseCurve};
use crate::question::Estimate;
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::State;
use crate::tui::chart::{Forest, ForestRow, Interval, Plot, Series, histograms};
use crate::tui::paint::VOICE;
use crate::tui::paint::{Figures, Sheet, theme};
use crate::tui::panes::results;

/// In standard deviations, by the usual rule of thumb.
const SMALL_GAP: f64 = 0.1;

pub(crate) fn write(state: &State, pictures: &Pictures, sheet: &mut Sheet) {
    let heights = |bins: &[Bin]| bins.iter().map(|bin| bin.rows).collect::<Vec<_>>();
    sheet.heading("Weights: how many rows each complete row stands for");
    match pictures.weights.first().zip(pictures.weights.last()) {
        Some((first, last)) => {
            histograms(sheet, &[("rows", heights(&pictures.weights))], (first.from, last.to), 3);
            sheet.aside("On a log scale. A few large weights make an estimate fragile.");
        }
        None => sheet.aside("No row needs a weight."),
    }
    if let Some(found) = state.estimates.fresh().and_then(|analysis| analysis.diagnostics.as_ref())
    {
        sheet.text(&found.weights_sentence(), theme::PLAIN);
    }
    for overlap in &pictures.overlap {
        let indicator = overlap.indicator.words(VOICE);
        sheet.heading(&format!("Overlap: the fitted chance of being missing, for {indicator}"));
        let rows =
            [("recorded", heights(&overlap.observed)), ("missing", heights(&overlap.missing))];
        histograms(sheet, &rows, (0.0, 1.0), 2);
    }
    if !pictures.overlap.is_empty() {
        sheet.aside("Missing rows with no recorded rows above them have nobody to stand for them.");
    }
    balance(&pictures.balance, sheet);
    pictures.curves.iter().for_each(|curve| response(curve, sheet));
    bootstrap(state, sheet);
}

fn balance(balances: &[Balance], sheet: &mut Sheet) {
    if balances.is_empty() {
        return;
    }
    sheet.heading("Balance: complete rows against all rows, in standard deviations");
    let row = |label: &str, when: &str, gap: f64| {
        ForestRow::new(label, [when.to_owned(), format!("{gap:+.2}")], Interval::point(gap))
    };
    let pair = |it: &Balance| {
        [row(&it.covariate, "unweighted", it.before).hollow(true), row("", "weighted", it.after)]
    };
    let usual = Interval { estimate: 0.0, low: -SMALL_GAP, high: SMALL_GAP };
    let small = ForestRow::new("small gaps", [], usual).styled(theme::FAINT);
    let rows = balances.iter().flat_map(pair).chain([small]).collect();
    Forest { columns: vec!["", "gap"], rows, reference: Some(0.0), ..Forest::default() }
        .write(sheet);
    sheet.aside("Good weights bring each gap close to the line at zero.");
}

fn response(curve: &ResponseCurve, sheet: &mut Sheet) {
    let ResponseCurve { variable, levels, points, .. } = curve;
    let indicator = curve.indicator.words(VOICE);
    sheet
        .heading(&format!("Response: the chance of being missing, for {indicator}, by {variable}"));
    if levels.is_empty() {
        let series =
            vec![Series { points: points.iter().map(|at| (at[0], at[1])).collect(), mark: '•' }];
        let band = points.iter().map(|at| (at[0], at[2], at[3])).collect();
        return Plot { series, band, x_name: variable.clone(), ..Plot::default() }.write(sheet, 7);
    }
    let row = |(level, &[_, estimate, low, high]): (&String, &[f64; 4])| {
        ForestRow::new(level, [percent(estimate)], Interval { estimate, low, high })
    };
    let rows = levels.iter().zip(points).map(row).collect();
    Forest { columns: vec!["chance"], rows, ..Forest::default() }.write(sheet);
}

fn bootstrap(state: &State, sheet: &mut Sheet) {
    sheet.heading("Bootstrap: a cross-check of the intervals");
    results::awaited(state, sheet);
    let Some(analysis) = state.estimates.fresh() else { return };
    let (Some(bootstrap), Some(term)) =
        (&analysis.bootstrap, analysis.terms.get(analysis.headline))
    else {
        return sheet.aside("Press b to run one.");
    };
    let mut rows = Vec::new();
    for found in bootstrap.intervals.iter().filter(|found| found.term_id == term.id) {
        let Some(usual) = analysis.estimate_of(found.method, term.id) else { continue };
        let row = |label: &str, at: &Estimate, failed: String| {
            let ends =
                if at.low.is_nan() { "–".into() } else { Figures::to_suit(usual).interval(at) };
            ForestRow::new(label, [ends, failed], Interval::of(at)).hollow(!usual.justified)
        };
        let [low, high] = [found.low, found.high].map(|end| end.unwrap_or(f64::NAN));
        let resampled = Estimate { low, high, ..usual.clone() };
        rows.push(row(found.method.title(), usual, String::new()));
        rows.push(row("  bootstrap", &resampled, found.failed.to_string()));
    }
    let (title, columns) = (term.label.clone(), vec!["95% CI", "failed"]);
    Forest { title, columns, rows, reference: term.null }.write(sheet);
    sheet.aside(format!("From {}.", text::counted(bootstrap.samples as f64, "sample")));
}
