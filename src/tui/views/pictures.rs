//! The weights, overlap, balance, response curves and bootstrap, as pictures.

use super::percent;
use crate::estimate::{Balance, Bin, Pictures, ResponseCurve};
use crate::question::Estimate;
use crate::text;
use crate::tui::State;
use crate::tui::chart::{Forest, ForestRow, Interval, Plot, Series, histograms};
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results::{self, Figures};

/// In standard deviations, by the usual rule of thumb.
const SMALL_GAP: f64 = 0.1;

pub fn write(state: &State, pictures: &Pictures, sheet: &mut Sheet) {
    let heights = |bins: &[Bin]| bins.iter().map(|bin| bin.rows).collect::<Vec<_>>();
    sheet.heading("Weights: how many rows each complete row stands for");
    match pictures.weights.first().zip(pictures.weights.last()) {
        Some((first, last)) => {
            histograms(sheet, &[("rows", heights(&pictures.weights))], (first.from, last.to), 3);
            note(sheet, "On a log scale. A few large weights make an estimate fragile.");
        }
        None => note(sheet, "No row needs a weight."),
    }
    if let Some(found) = state.estimates.fresh().and_then(|analysis| analysis.diagnostics.as_ref())
    {
        sheet.text(&found.weights_sentence(), theme::PLAIN);
    }
    for overlap in &pictures.overlap {
        sheet.heading(&format!(
            "Overlap: the fitted chance of being missing, for {}",
            overlap.indicator
        ));
        let rows =
            [("recorded", heights(&overlap.observed)), ("missing", heights(&overlap.missing))];
        histograms(sheet, &rows, (0.0, 1.0), 2);
    }
    if !pictures.overlap.is_empty() {
        note(sheet, "Missing rows with no recorded rows above them have nobody to stand for them.");
    }
    balance(&pictures.balance, sheet);
    pictures.curves.iter().for_each(|curve| response(curve, sheet));
    bootstrap(state, sheet);
}

fn note(sheet: &mut Sheet, text: &str) {
    sheet.text(text, theme::FAINT);
}

fn balance(balances: &[Balance], sheet: &mut Sheet) {
    if balances.is_empty() {
        return;
    }
    sheet.heading("Balance: complete rows against all rows, in standard deviations");
    let row = |label: &str, when: &str, gap: f64, hollow| ForestRow {
        label: label.to_owned(),
        figures: vec![when.to_owned(), format!("{gap:+.2}")],
        interval: Some(Interval::point(gap)),
        hollow,
        style: theme::PLAIN,
    };
    let pair = |it: &Balance| {
        [row(&it.covariate, "unweighted", it.before, true), row("", "weighted", it.after, false)]
    };
    let usual = Some(Interval { estimate: 0.0, low: -SMALL_GAP, high: SMALL_GAP });
    let small = ForestRow {
        figures: Vec::new(),
        interval: usual,
        style: theme::FAINT,
        ..row("small gaps", "", 0.0, false)
    };
    let rows = balances.iter().flat_map(pair).chain([small]).collect();
    Forest { columns: vec!["", "gap"], rows, reference: Some(0.0), ..Forest::default() }
        .write(sheet);
    note(sheet, "Good weights bring each gap close to the line at zero.");
}

fn response(curve: &ResponseCurve, sheet: &mut Sheet) {
    let ResponseCurve { indicator, variable, levels, points } = curve;
    sheet
        .heading(&format!("Response: the chance of being missing, for {indicator}, by {variable}"));
    if levels.is_empty() {
        let plot = Plot {
            series: vec![Series {
                points: points.iter().map(|at| (at[0], at[1])).collect(),
                mark: '•',
            }],
            band: points.iter().map(|at| (at[0], at[2], at[3])).collect(),
            x_name: variable.clone(),
            ..Plot::default()
        };
        return plot.write(sheet, 7);
    }
    let row = |(level, &[_, estimate, low, high]): (&String, &[f64; 4])| ForestRow {
        label: level.clone(),
        figures: vec![percent(estimate)],
        interval: Some(Interval { estimate, low, high }),
        hollow: false,
        style: theme::PLAIN,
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
        return note(sheet, "Press b to run one.");
    };
    let mut rows = Vec::new();
    for found in bootstrap.intervals.iter().filter(|found| found.term == term.label) {
        let Some(usual) = analysis.estimate(found.method, &found.term) else { continue };
        let row = |label: &str, at: &Estimate, failed: String| ForestRow {
            label: label.to_owned(),
            figures: vec![
                if at.low.is_nan() {
                    "–".into()
                } else {
                    Figures::to_suit(usual).interval(at.low, at.high)
                },
                failed,
            ],
            interval: Some(at.into()),
            hollow: !usual.justified,
            style: theme::PLAIN,
        };
        let [low, high] = [found.low, found.high].map(|end| end.unwrap_or(f64::NAN));
        rows.push(row(found.method.title(), usual, String::new()));
        rows.push(row(
            "  bootstrap",
            &Estimate { low, high, ..usual.clone() },
            found.failed.to_string(),
        ));
    }
    let (title, columns) = (term.label.clone(), vec!["95% CI", "failed"]);
    Forest { title, columns, rows, reference: term.null }.write(sheet);
    note(sheet, &format!("From {}.", text::counted(bootstrap.samples as f64, "sample")));
}
