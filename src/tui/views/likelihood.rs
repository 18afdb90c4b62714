//! Whether EM, data augmentation and multiple imputation can be trusted here.

use super::columns::Columns;
use super::percent;
use crate::impute::Distribution;
use crate::question::Term;
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::report::{estimate, likelihood, trial};
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::chart::{Histograms, Plot, Series};
use crate::tui::paint::VOICE;
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

const NARROWEST_PANEL: usize = 72;

pub(crate) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet, rows: usize) {
    if !state.study().options.methods.iter().any(|method| method.models_all_variables()) {
        sheet.text("EM, Bayes and imputation are off. Press M to switch them on.", theme::CAUTION);
    }
    results::awaited(state, sheet);
    let withheld = analysis.withheld.iter().filter(|it| it.method.models_all_variables());
    estimate::withheld(withheld, "", sheet);
    let report = &analysis.likelihood;
    let height = (rows * 2 / 5).clamp(6, 24);
    let mut columns = Columns::across(sheet, NARROWEST_PANEL, 3);
    if let Some(em) = &report.methods.em {
        let sheet = columns.panel();
        sheet.table(likelihood::em(em));
        sheet.aside("Missing information is the share of the variance that is due to the gaps.");
        let series = vec![trace(&em.log_likelihood_trace, None)];
        let (x_name, y_name) = ("iteration".to_owned(), "log-likelihood".to_owned());
        Plot { series, x_name, y_name, ..Plot::default() }.write(sheet, height);
    }
    if let Some(bayes) = &report.methods.bayes {
        let sheet = columns.panel();
        sheet.table(likelihood::bayes(bayes));
        let place = (analysis.headline + state.views.term) % analysis.terms.len().max(1);
        let term = analysis.terms.get(place);
        if let Some(Term { label, .. }) = term.filter(|_| analysis.terms.len() > 1) {
            sheet.text(&format!("{label}  ◂ Left and Right choose the term ▸"), theme::STRONG);
        }
        let own = bayes.terms.iter().filter(|it| term.is_some_and(|term| term.id == it.term_id));
        let chains = own.flat_map(|it| &it.traces);
        let series = chains.zip('1'..).map(|(draws, mark)| trace(draws, Some(mark))).collect();
        let x_name = "thinned draw".to_owned();
        let y_name = "the estimate in each numbered chain".to_owned();
        Plot { series, x_name, y_name, ..Plot::default() }.write(sheet, height);
        sheet.point("Chains that agree are mixed together, with no drift and an R-hat near 1.");
        sheet.point(bayes.priors.words(VOICE));
    }
    if let Some(mi) = &report.mi {
        let sheet = columns.panel();
        sheet.table(likelihood::pooling(mi));
        let (more, how) = (VOICE.set("imputations", "N"), mi.drawn.sentence());
        sheet.point(format!("More imputations ({more}) reduce the Monte Carlo error. {how}"));
        sheet.table(likelihood::imputations(&mi.drawn.distributions));
        sheet.point(
            "Imputed values may rightly differ from the observed; ask if they are plausible.",
        );
        for found in &mi.drawn.distributions {
            distribution(found, columns.panel(), height / 3);
        }
    }
    trial::details(analysis, columns.panel());
    likelihood::model(report, columns.panel());
    likelihood::little(report.little.as_ref(), columns.panel());
    columns.write(sheet);
}

fn trace(values: &[f64], mark: Option<char>) -> Series {
    Series { points: (0..).map(f64::from).zip(values.iter().copied()).collect(), mark }
}

fn distribution(found: &Distribution, sheet: &mut Sheet, height: usize) {
    if let Some((&first, &last)) = found.edges.first().zip(found.edges.last()) {
        sheet.gap();
        let rows = vec![("observed", found.observed.clone()), ("imputed", found.imputed.clone())];
        let (ends, x_name) = ([first, last], found.variable.as_str());
        Histograms { rows, ends, is_logarithmic: false, x_name, top: percent }.write(sheet, height);
    }
}
