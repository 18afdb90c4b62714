//! The forest plot of one term by every method, and the table of every term by the best method.

use crate::graph::Reading;
use crate::question::{Estimate, Method, Scale, Term};
use crate::study::{Analysis, Rival};
use crate::text;
use crate::tui::chart::{Forest, ForestRow};
use crate::tui::paint::{Sheet, cells, theme};
use crate::tui::{State, command, practice};

/// From this width on, every method's interval is written out beside its plot.
const WIDE: usize = 54;

pub fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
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
    withheld(state, analysis, sheet);
}

/// One line, with as many names as it has room for.
fn adjustment(analysis: &Analysis, sheet: &mut Sheet) {
    let names = analysis.adjusts_for();

    let lead = if analysis.rests_on_imputation_alone() && sheet.width >= WIDE {
        "Adjusts, by imputation, for"
    } else {
        "Adjusts for"
    };
    let line = |shown: usize| format!("{lead} {}.", text::first_of(&names, shown));
    if !names.is_empty() {
        let shown =
            (1..=names.len()).rev().find(|&shown| cells::width(&line(shown)) <= sheet.width);
        sheet.text(&line(shown.unwrap_or(1)), theme::FAINT);
    }
}

/// Figures that share the decimals which their intervals' width deserves.
pub struct Figures {
    decimals: Option<usize>,
}

impl Figures {
    pub fn to_suit(estimate: &Estimate) -> Self {
        let size = estimate.estimate.abs().max(estimate.se);
        let digits = |x: f64, wanted: i32| wanted - 1 - x.log10().floor() as i32;
        let decimals = if estimate.se > 0.0 {
            digits(size, 4).min(digits(estimate.se, 3)).max(digits(estimate.se, 2))
        } else {
            digits(size, 4)
        };
        Self {
            decimals: (size > 0.0 && size < 1e9 && decimals <= 7)
                .then_some(decimals.max(0) as usize),
        }
    }

    /// As the forest plot writes `term`.
    pub fn of_term(analysis: &Analysis, term: &str) -> Option<Self> {
        ranked(analysis, term).first().map(|first| Self::to_suit(first))
    }

    pub fn of(&self, x: f64) -> String {
        self.decimals.map_or_else(|| text::number(x), |decimals| format!("{x:.decimals$}"))
    }

    pub fn interval(&self, low: f64, high: f64) -> String {
        format!("{} to {}", self.of(low), self.of(high))
    }

    /// A move too small for these decimals gets up to two more, so that it does not read as none.
    fn change(&self, change: f64) -> String {
        let finer = |more: usize| {
            Self { decimals: self.decimals.map(|decimals| decimals + more) }.of(change.abs())
        };
        match (0..=2).map(finer).find(|size| size.contains(|digit| ('1'..='9').contains(&digit))) {
            Some(size) => format!("{}{size}", if change < 0.0 { '-' } else { '+' }),
            None => "0".to_owned(),
        }
    }
}

/// The most trusted first.
fn ranked<'a>(analysis: &'a Analysis, term: &str) -> Vec<&'a Estimate> {
    let mut estimates: Vec<&Estimate> =
        Method::PREFERRED.iter().filter_map(|&method| analysis.estimate(method, term)).collect();
    estimates.sort_by_key(|estimate| !estimate.justified);
    estimates
}

fn forest(state: &State, analysis: &Analysis, term: &Term, sheet: &mut Sheet) {
    let mut estimates = ranked(analysis, &term.label);
    let Some(&first) = estimates.first() else { return };
    if analysis.rests_on_imputation_alone() {
        estimates.retain(|it| it.method == first.method || !it.method.follows_a_route());
    }
    let (figures, wide) = (Figures::to_suit(first), sheet.width >= WIDE);
    let row = |&estimate: &&Estimate| {
        let change = match state.estimates.change_in(estimate) {
            _ if !estimate.justified => "biased".to_owned(),
            change => change.map(|change| figures.change(change)).unwrap_or_default(),
        };
        ForestRow {
            label: estimate.method.title().to_owned(),
            figures: vec![
                figures.of(estimate.estimate),
                change,
                figures.interval(estimate.low, estimate.high),
            ],
            interval: Some(estimate.into()),
            hollow: !estimate.justified,
            style: match estimate.justified {
                true if estimate.method == first.method => theme::STRONG,
                true => theme::PLAIN,
                false => theme::FAINT,
            },
        }
    };
    let title = if term.scale == Scale::LogOdds { "As log odds" } else { "" };
    let columns = if wide { vec!["est", "change", "95% CI"] } else { vec!["est", "change"] };
    let mut plot = Forest {
        title: title.to_owned(),
        columns,
        rows: estimates.iter().map(row).collect(),
        reference: term.null,
    };
    if let Some(Rival { reading, estimate }) =
        analysis.rival.as_ref().filter(|it| it.estimate.term == term.label)
    {
        let label = if *reading == Reading::Recorded { "w: recorded" } else { "w: true values" };
        let figures = vec![
            figures.of(estimate.estimate),
            String::new(),
            figures.interval(estimate.low, estimate.high),
        ];
        plot.rows.insert(
            1,
            ForestRow {
                label: label.to_owned(),
                figures,
                interval: Some(estimate.into()),
                hollow: false,
                style: theme::ACCENT,
            },
        );
    }
    if let Some(value) = practice::truth(state, &term.label) {
        plot.rows.push(ForestRow::truth("Truth", value, figures.of(value)));
        plot.reference = Some(value);
    }
    if let Some(ratios) = first.odds_ratio().filter(|_| first.justified && term.null.is_some()) {
        let [ratio, low, high] = ratios.map(|x| text::significant(x, 3));
        sheet.text(&format!("Odds ratio {ratio} ({low} to {high})"), theme::STRONG);
    }
    let top = sheet.lines.len();
    if plot.write(sheet) < 3 && first.justified {
        let interval = format!("  95% CI {}", figures.interval(first.low, first.high));
        sheet.lines.insert(top + 2, interval.into());
    }
}

/// Methods that are withheld for one reason share a sentence.
fn withheld(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    // Where the question is not identified, the verdict above has given the reason.
    let verdict = state.verdicts.estimand.as_ref().filter(|answer| !answer.verdict.is_identified());
    if verdict.is_some() {
        return sheet.text("No adjusted estimate can be given.", theme::PLAIN);
    }
    let mut said: Vec<&crate::notice::Reason> = Vec::new();
    for reason in analysis.withheld.iter().map(|withheld| &withheld.reason) {
        if !said.contains(&reason) {
            let methods = analysis.withheld.iter().filter(|withheld| withheld.reason == *reason);
            let methods = text::list(methods.map(|withheld| withheld.method.title()));
            sheet.item(
                "✗ ",
                theme::ALARM,
                &format!("{methods} withheld. {}", command::reworded(&reason.to_string())),
                theme::BAD,
            );
            said.push(reason);
        }
    }
}

pub fn table(analysis: &Analysis, sheet: &mut Sheet) {
    let Some(&Estimate { method, .. }) = analysis.best().filter(|_| analysis.terms.len() > 1)
    else {
        return;
    };
    let estimates: Vec<&Estimate> =
        analysis.estimates.iter().filter(|estimate| estimate.method == method).collect();
    let row = |estimate: &&Estimate| {
        let figures = Figures::to_suit(estimate);
        (
            vec![
                estimate.term.clone(),
                figures.of(estimate.estimate),
                figures.interval(estimate.low, estimate.high),
            ],
            theme::PLAIN,
        )
    };
    sheet.gap();
    sheet.table(&[method.title(), "est", "95% CI"], &estimates.iter().map(row).collect::<Vec<_>>());
    let ratio = |estimate: &&Estimate| {
        let [ratio, low, high] = estimate.odds_ratio()?.map(|x| text::significant(x, 3));
        Some((vec![estimate.term.clone(), ratio, format!("{low} to {high}")], theme::PLAIN))
    };
    let ratios: Vec<_> = estimates.iter().filter_map(ratio).collect();
    if !ratios.is_empty() {
        sheet.gap();
        sheet.table(&["As odds ratios", "OR", "95% CI"], &ratios);
    }
}
