//! Whether EM, data augmentation and multiple imputation can be trusted here.

use crate::impute::Distribution;
use crate::question::Term;
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::report::{estimate, likelihood};
use crate::study::Analysis;
use crate::tui::State;
use crate::tui::chart::{Plot, Series, histograms};
use crate::tui::paint::VOICE;
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results;

pub(crate) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    if !state.study().options.methods.iter().any(|method| method.models_all_variables()) {
        sheet.text("EM, Bayes and imputation are off. Press M to switch them on.", theme::CAUTION);
    }
    results::awaited(state, sheet);
    let withheld = analysis.withheld.iter().filter(|it| it.method.models_all_variables());
    estimate::withheld(withheld, "", sheet);
    let report = &analysis.likelihood;
    if let Some(em) = &report.methods.em {
        sheet.table(likelihood::em(em));
        sheet.aside("Missing information is the share of the variance that is due to the gaps.");
        let series = vec![trace(&em.log_likelihood_trace, '•')];
        Plot { series, x_name: "log-likelihood by iteration".to_owned(), ..Plot::default() }
            .write(sheet, 5);
    }
    if let Some(bayes) = &report.methods.bayes {
        sheet.table(likelihood::bayes(bayes));
        let place = (analysis.headline + state.views.term) % analysis.terms.len().max(1);
        let term = analysis.terms.get(place);
        if let Some(Term { label, .. }) = term.filter(|_| analysis.terms.len() > 1) {
            sheet.text(&format!("{label}  ◂ Left and Right choose the term ▸"), theme::STRONG);
        }
        let own = bayes.terms.iter().filter(|it| term.is_some_and(|term| term.id == it.term_id));
        let chains = own.flat_map(|it| &it.traces);
        let series = chains.zip('1'..).map(|(draws, mark)| trace(draws, mark)).collect();
        Plot { series, x_name: "thinned draws, by chain".to_owned(), ..Plot::default() }
            .write(sheet, 7);
        sheet.point("Chains that agree are mixed together, with no drift and an R-hat near 1.");
        sheet.point(bayes.priors.words(VOICE));
    }
    if let Some(mi) = &report.mi {
        sheet.table(likelihood::pooling(mi));
        let (more, how) = (VOICE.set("imputations", "N"), mi.drawn.sentence());
        sheet.point(format!("More imputations ({more}) reduce the Monte Carlo error. {how}"));
        sheet.table(likelihood::imputations(&mi.drawn.distributions));
        mi.drawn.distributions.iter().for_each(|found| distribution(found, sheet));
        sheet.point(
            "Imputed values may rightly differ from the observed; ask if they are plausible.",
        );
    }
    likelihood::model(report, sheet);
    likelihood::little(report.little.as_ref(), sheet);
}

fn trace(values: &[f64], mark: char) -> Series {
    Series { points: (0..).map(f64::from).zip(values.iter().copied()).collect(), mark }
}

fn distribution(found: &Distribution, sheet: &mut Sheet) {
    if let Some((&first, &last)) = found.edges.first().zip(found.edges.last()) {
        sheet.gap();
        sheet.text(&found.variable, theme::ACCENT);
        let rows = [("observed", found.observed.clone()), ("imputed", found.imputed.clone())];
        histograms(sheet, &rows, (first, last), 2);
    }
}
