//! The weights, overlap, balance, response curves and bootstrap, as pictures.

use super::columns::Columns;
use super::percent;
use crate::estimate::{Balance, Bin, OddsRatio, Overlap, Pictures, ResponseCurve};
use crate::notice::{ModelSubject, Qualifier};
use crate::question::Estimate;
use crate::report::blocks::Medium;
use crate::report::odds_ratios;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::State;
use crate::tui::chart::{Forest, ForestRow, Histograms, Interval, Plot, Series};
use crate::tui::paint::VOICE;
use crate::tui::paint::{Figures, Sheet, theme};
use crate::tui::panes::results;

/// In standard deviations, by the usual rule of thumb.
const SMALL_GAP: f64 = 0.1;
const NARROWEST_PANEL: usize = 54;

/// `rows` are in sight at once, and two panels should fit in them.
pub(crate) fn write(state: &State, pictures: &Pictures, sheet: &mut Sheet, rows: usize) {
    let height = (rows / 2).saturating_sub(Plot::FRAME_ROWS + 4).clamp(6, 14);
    let mut columns = Columns::across(sheet, NARROWEST_PANEL, 3);
    weights(state, &pictures.weights, columns.panel(), height);
    pictures.overlap.iter().for_each(|found| overlap(found, columns.panel(), height / 2));
    balance(&pictures.balance, columns.panel());
    pictures.curves.iter().for_each(|curve| response(state, curve, columns.panel(), height + 1));
    bootstrap(state, columns.panel());
    columns.write(sheet);
}

fn heights(bins: &[Bin]) -> Vec<f64> {
    bins.iter().map(|bin| bin.rows).collect()
}

fn weights(state: &State, bins: &[Bin], sheet: &mut Sheet, height: usize) {
    sheet.heading("Weights: how many rows each complete row stands for");
    match bins.first().zip(bins.last()) {
        Some((first, last)) => {
            let (rows, ends) = (vec![("rows", heights(bins))], [first.from, last.to]);
            let x_name = "weight, on a log scale";
            Histograms { rows, ends, is_logarithmic: true, x_name, top: text::count }
                .write(sheet, height);
            sheet.aside("A few large weights make an estimate fragile.");
        }
        None => sheet.aside("No row needs a weight."),
    }
    if let Some(found) = state.estimates.fresh().and_then(|analysis| analysis.diagnostics.as_ref())
    {
        sheet.text(&found.weights_sentence(), theme::PLAIN);
    }
}

fn overlap(found: &Overlap, sheet: &mut Sheet, height: usize) {
    sheet.heading(&format!("Overlap, for {}", found.indicator.words(VOICE)));
    let rows = vec![("recorded", heights(&found.observed)), ("missing", heights(&found.missing))];
    let x_name = "fitted chance of being missing";
    Histograms { rows, ends: [0.0, 1.0], is_logarithmic: false, x_name, top: text::count }
        .write(sheet, height);
    sheet.aside("Missing rows with no recorded rows above them have nobody to stand for them.");
}

fn balance(balances: &[Balance], sheet: &mut Sheet) {
    if balances.is_empty() {
        return;
    }
    sheet.heading("Balance: complete rows against all rows, in standard deviations");
    let row = |label: &str, when: &str, gap: f64| {
        ForestRow::new(label, [when.to_owned(), text::fixed(gap, 2)], Interval::point(gap))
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

fn response(state: &State, curve: &ResponseCurve, sheet: &mut Sheet, height: usize) {
    let ResponseCurve { variable, levels, points, .. } = curve;
    sheet.heading(&format!("Response, for {}, by {variable}", curve.indicator.words(VOICE)));
    if levels.is_empty() {
        let line = points.iter().map(|at| (at[0], at[1])).collect();
        let plot = Plot {
            series: vec![Series { points: line, mark: None }],
            band: points.iter().map(|at| (at[0], at[2], at[3])).collect(),
            x_name: variable.clone(),
            y_name: "chance of being missing, 95% CI".to_owned(),
            ..Plot::default()
        };
        plot.write(sheet, height);
        if let Some([label, ratio, interval]) =
            slope(state, curve).map(odds_ratios::written::<Sheet>)
        {
            sheet.aside(format!("Odds ratio for {label}: {ratio} ({interval})"));
        }
        return;
    }
    let row = |(level, &[_, estimate, low, high]): (&String, &[f64; 4])| {
        ForestRow::new(level, [percent(estimate)], Interval { estimate, low, high })
    };
    let rows = levels.iter().zip(points).map(row).collect();
    Forest { columns: vec!["chance missing"], rows, ..Forest::default() }.write(sheet);
}

/// The one odds ratio that sums up a curve, if it needs no note to be understood.
fn slope<'a>(state: &'a State, curve: &ResponseCurve) -> Option<&'a OddsRatio> {
    let ModelSubject::Odds(indicators, qualifier) = &curve.indicator else { return None };
    let mut ratios = state.estimates.fresh()?.odds_ratios.iter();
    let found = ratios.find(|it| it.indicators == *indicators && it.term == curve.variable)?;
    (found.in_estimate && found.note.is_none() && *qualifier == Qualifier::default())
        .then_some(found)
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
    let (title, columns) =
        (crate::report::wording::as_estimated(term.id, &term.label), vec!["95% CI", "failed"]);
    Forest { title, columns, rows, reference: term.null, ..Forest::default() }.write(sheet);
    sheet.aside(format!("From {}.", text::counted(bootstrap.samples as f64, "sample")));
}
