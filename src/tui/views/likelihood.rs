//! Whether EM, data augmentation and multiple imputation can be trusted here.

use super::{edge_tests, percent, point, problem};
use crate::impute::{Distribution, MiReport};
use crate::likelihood::{BayesReport, EmReport};
use crate::study::Analysis;
use crate::text::{self, significant};
use crate::tui::State;
use crate::tui::chart::{Plot, Series, bars, histograms};
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

pub fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    if !state.study().options.methods.iter().any(|method| method.models_all_variables()) {
        sheet.text("EM, Bayes and imputation are off. Press M to switch them on.", theme::CAUTION);
    }
    results::awaited(state, sheet);
    for withheld in analysis.withheld.iter().filter(|it| it.method.models_all_variables()) {
        problem(sheet, &format!("{} withheld. {}", withheld.method.title(), withheld.reason));
    }
    let methods = &analysis.likelihood.methods;
    let place = (analysis.headline + state.views.term) % analysis.terms.len().max(1);
    let term = analysis.terms.get(place).map_or("", |term| &term.label);
    if analysis.terms.len() > 1 {
        sheet.text(&format!("{term}  ◂ Left and Right choose the term ▸"), theme::STRONG);
    }
    methods.em.iter().for_each(|report| em(report, term, sheet));
    methods.bayes.iter().for_each(|report| bayes(report, term, sheet));
    analysis.likelihood.mi.iter().for_each(|report| mi(report, term, sheet));
    if !methods.model.is_empty() {
        sheet.heading("The model");
        methods.model.iter().for_each(|line| point(sheet, line));
    }
    edge_tests::little(analysis, sheet);
}

fn trace(values: &[f64], mark: char) -> Series {
    Series { points: (0..).map(f64::from).zip(values.iter().copied()).collect(), mark }
}

fn em(report: &EmReport, term: &str, sheet: &mut Sheet) {
    let values = &report.log_likelihood_trace;
    let iterations = text::counted(values.len().saturating_sub(1) as f64, "iteration");
    sheet.heading(&format!("EM: the log-likelihood levelled off in {iterations}"));
    Plot { series: vec![trace(values, '•')], x_name: "iteration".to_owned(), ..Plot::default() }
        .write(sheet, 5);
    if let Some(found) = report.terms.iter().find(|found| found.term == term) {
        let share = percent(found.missing_information);
        point(sheet, &format!("Missing information: {share} of the variance is due to the gaps."));
    }
}

fn bayes(report: &BayesReport, term: &str, sheet: &mut Sheet) {
    let iterations = text::counted(report.iterations as f64, "iteration");
    sheet.heading(&format!(
        "Bayes: {} chains of {iterations}, each drawn as its number",
        report.chains
    ));
    if let Some(found) = report.terms.iter().find(|found| found.term == term) {
        let series =
            found.traces.iter().zip('1'..).map(|(draws, mark)| trace(draws, mark)).collect();
        Plot { series, x_name: "thinned draws".to_owned(), ..Plot::default() }.write(sheet, 7);
        let (size, error) =
            (text::count(found.effective_size.round()), significant(found.monte_carlo_error, 2));
        let r_hat = found.r_hat;
        point(
            sheet,
            &format!("R-hat {r_hat:.3}, effective size {size}, Monte Carlo error {error}."),
        );
    }
    point(sheet, "Chains that agree are mixed together, with no drift and an R-hat near 1.");
    point(sheet, report.priors);
}

fn mi(report: &MiReport, term: &str, sheet: &mut Sheet) {
    let drawn = &report.drawn;
    sheet.heading(&format!("Imputation: {}", text::counted(drawn.imputations as f64, "data set")));
    if let Some(found) = report.terms.iter().find(|found| found.term == term) {
        let share = percent(found.pooled.missing_information);
        let error = significant(found.pooled.monte_carlo_error, 2);
        let text = format!(
            "Fraction of missing information {share}; Monte Carlo error {error}, which more \
             imputations reduce (:imputations N). {}",
            drawn.sentence()
        );
        point(sheet, &text);
    }
    drawn.distributions.iter().for_each(|found| distribution(found, sheet));
    point(sheet, "Imputed values may rightly differ from the observed; ask if they are plausible.");
}

fn distribution(found: &Distribution, sheet: &mut Sheet) {
    sheet.gap();
    if let Some((&first, &last)) = found.edges.first().zip(found.edges.last()) {
        let [observed, imputed] = [found.observed_mean, found.imputed_mean]
            .map(|mean| mean.map_or("–".into(), text::number));
        let title = format!("{}: mean {observed} observed, {imputed} imputed", found.variable);
        sheet.text(&title, theme::ACCENT);
        let rows = [("observed", found.observed.clone()), ("imputed", found.imputed.clone())];
        return histograms(sheet, &rows, (first, last), 2);
    }
    let cell = |share: f64| format!("{} {}", percent(share), bars::gauge(share, 14));
    let shares = found.observed.iter().zip(&found.imputed);
    let rows: Vec<_> = (found.levels.iter().zip(shares))
        .map(|(level, (&seen, &drawn))| {
            (vec![level.clone(), cell(seen), cell(drawn)], theme::PLAIN)
        })
        .collect();
    sheet.table(&[&found.variable, "observed      ", "imputed       "], &rows);
}
