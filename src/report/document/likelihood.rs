//! What a report says of the likelihood methods.

use super::model::Cell;
use super::tables::table;
use super::writer::Writer;
use crate::impute::Distribution;
use crate::study::LikelihoodReport;
use crate::text;

pub(super) fn write(report: &LikelihoodReport, out: &mut Writer) {
    if let Some(little) = &report.little {
        let (statistic, p) = (text::number(little.statistic), text::p_value(little.p));
        let words =
            format!("Chi-squared {statistic} on {} df, p {p}. {}", little.df, little.reading());
        out.labelled("Little's test of MCAR.", &words);
    }
    if let Some(em) = &report.methods.em {
        let rows = em.terms.iter().map(|term| {
            let error = Cell::maybe((!em.exact).then_some(term.integration_error), Cell::number);
            [Cell::text(&term.term), Cell::share(term.missing_information.max(0.0)), error]
        });
        let steps = text::counted(em.log_likelihood_trace.len() as f64 - 1.0, "iteration");
        let caption = format!("EM, which converged in {steps}.");
        out.table(table(
            "em",
            &caption,
            ["Term", "Missing information", "Integration error"],
            rows,
        ));
    }
    if let Some(bayes) = &report.methods.bayes {
        let rows = bayes.terms.iter().map(|term| {
            let [r_hat, size] =
                [Cell::decimals(term.r_hat, 3), Cell::count(term.effective_size.round())];
            [Cell::text(&term.term), r_hat, size, Cell::number(term.monte_carlo_error)]
        });
        let header = ["Term", "R-hat", "Effective size", "Monte Carlo error"];
        out.table(table("bayes", "Convergence of the Bayesian chains.", header, rows));
    }
    if let Some(mi) = &report.mi {
        let rows = mi.terms.iter().map(|term| {
            let pooled = &term.pooled;
            let [share, df] = [
                Cell::share(pooled.missing_information),
                Cell::decimals(pooled.degrees_of_freedom, 1),
            ];
            [Cell::text(&term.term), share, df, Cell::number(pooled.monte_carlo_error)]
        });
        out.table(table(
            "pooling",
            "Pooling of the imputations.",
            ["Term", "Missing information", "df", "Monte Carlo error"],
            rows,
        ));
        let rows = mi.drawn.distributions.iter().flat_map(imputed);
        let header = ["Variable", "Summary", "Observed", "Imputed"];
        out.table(table("imputations", "Imputed values beside observed ones.", header, rows));
    }
}

fn imputed(found: &Distribution) -> Vec<[Cell; 4]> {
    let row = |what: &str, observed, imputed| {
        [Cell::text(&found.variable), Cell::text(what), observed, imputed]
    };
    let mut rows = Vec::new();
    if let Some((observed, imputed)) = found.observed_mean.zip(found.imputed_mean) {
        rows.push(row("mean", Cell::number(observed), Cell::number(imputed)));
    }
    let shares = found.levels.iter().zip(found.observed.iter().zip(&found.imputed));
    rows.extend(
        shares.map(|(level, (&seen, &drawn))| row(level, Cell::share(seen), Cell::share(drawn))),
    );
    rows
}

/// For the methods paragraph.
pub(super) fn sentences(report: &LikelihoodReport) -> Vec<String> {
    let methods = &report.methods;
    let em = methods.em.iter().map(|em| {
        let starts =
            if em.starts > 1 { format!(" from {} starts", em.starts) } else { String::new() };
        let how = if em.exact { "an exact E step" } else { "numerical integration in the E step" };
        format!("The likelihood was maximised by EM{starts}, with {how}.")
    });
    let bayes = methods.bayes.iter().map(|bayes| {
        let [iterations, warm_up] = [bayes.iterations, bayes.warm_up].map(|n| text::count(n as f64));
        format!(
            "Data augmentation ran {} chains of {iterations} iterations, of which {warm_up} were discarded. {}",
            bayes.chains, bayes.priors
        )
    });
    let mi = report.mi.iter().map(|mi| {
        format!(
 "Multiple imputation by chained equations made {}, which were pooled by Rubin's rules. {}",
 text::counted(mi.drawn.imputations as f64, "data set"), mi.drawn.sentence())
});
    let mut sentences: Vec<String> = em.chain(bayes).chain(mi).collect();
    if !sentences.is_empty() {
        sentences.push(
            "The likelihood methods need their model, as well as the graph, to be right."
                .to_owned(),
        );
    }
    sentences
}
