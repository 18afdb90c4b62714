//! The diagnostics of the likelihood methods, Little's test, and the report of `lacuna impute`.

use serde_json::{Value, json};

use super::estimate::add_warnings;
use super::plain::{Align, Page};
use crate::likelihood::{
    BayesReport, Distribution, EmReport, ImputationReport, LittleTest, MiReport,
};
use crate::study::{Imputed, LikelihoodReport};
use crate::text::{self, number, significant};

const LEFT: Align = Align::Left;
const RIGHT: Align = Align::Right;
const TRACE_STEPS: usize = 8;

pub(super) fn add(page: &mut Page, report: &LikelihoodReport) {
    let methods = &report.methods;
    if methods.em.is_some() || methods.bayes.is_some() || methods.mi.is_some() {
        add_model(page, &methods.model);
    }
    methods.em.iter().for_each(|em| add_em(page, em));
    methods.bayes.iter().for_each(|bayes| add_bayes(page, bayes));
    methods.mi.iter().for_each(|mi| add_mi(page, mi));
    report.little.iter().for_each(|little| add_little(page, little));
}

fn add_model(page: &mut Page, model: &[String]) {
    if !model.is_empty() {
        page.heading("The likelihood's model");
        model.iter().for_each(|line| page.item(line));
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share.max(0.0))
}

fn add_em(page: &mut Page, em: &EmReport) {
    let trace = &em.log_likelihood_trace;
    let starts =
        if em.starts > 1 { format!(", best of {} starts", em.starts) } else { String::new() };
    page.heading(&format!(
        "EM: converged in {}{starts}",
        text::counted((trace.len() - 1) as f64, "iteration")
    ));
    let mut steps: Vec<String> = trace.iter().map(|value| format!("{value:.3}")).collect();
    steps.dedup();
    if steps.len() > TRACE_STEPS {
        steps.splice(TRACE_STEPS - 2..steps.len() - 1, ["...".to_owned()]);
    }
    page.paragraph(&format!("Log-likelihood: {}", steps.join(", ")));
    let mut header = vec![("Term", LEFT), ("Missing information", RIGHT)];
    header.extend(
        em.terms
            .iter()
            .any(|term| term.integration_error > 0.0)
            .then_some(("Integration error", RIGHT)),
    );
    let rows = em.terms.iter().map(|term| {
        vec![
            term.term.clone(),
            percent(term.missing_information),
            significant(term.integration_error, 2),
        ]
    });
    page.table(&header, rows);
}

fn add_bayes(page: &mut Page, bayes: &BayesReport) {
    let [iterations, warm_up] =
        [bayes.iterations, bayes.warm_up].map(|count| text::count(count as f64));
    page.heading(&format!(
        "Bayes: {} chains of {iterations} iterations, less {warm_up} of warm-up",
        bayes.chains
    ));
    let rows = bayes.terms.iter().map(|term| {
        vec![
            term.term.clone(),
            format!("{:.3}", term.r_hat),
            text::count(term.effective_size.round()),
            significant(term.monte_carlo_error, 2),
        ]
    });
    page.table(
        &[
            ("Term", LEFT),
            ("R-hat", RIGHT),
            ("Effective size", RIGHT),
            ("Monte Carlo error", RIGHT),
        ],
        rows,
    );
    page.paragraph(bayes.priors);
}

fn add_mi(page: &mut Page, mi: &MiReport) {
    add_imputations(page, &mi.drawn);
    page.line("");
    let rows = mi.terms.iter().map(|term| {
        let pooled = &term.pooled;
        vec![
            term.term.clone(),
            percent(pooled.missing_information),
            format!("{:.1}", pooled.degrees_of_freedom),
            significant(pooled.monte_carlo_error, 2),
        ]
    });
    page.table(
        &[
            ("Term", LEFT),
            ("Missing information", RIGHT),
            ("df", RIGHT),
            ("Monte Carlo error", RIGHT),
        ],
        rows,
    );
}

fn add_imputations(page: &mut Page, report: &ImputationReport) {
    let how = if report.matching { "predictive mean matching" } else { "draws from the model" };
    page.heading(&format!(
        "Imputation: {}, by {how}",
        text::counted(report.imputations as f64, "data set")
    ));
    page.paragraph(&format!(
        "The chains converged in {} iterations (largest R-hat {:.3}); imputations are {} apart.",
        text::count(report.iterations as f64),
        report.r_hat,
        report.spacing
    ));
    let rows = report.distributions.iter().flat_map(distribution_rows);
    page.table(&[("Variable", LEFT), ("", LEFT), ("Observed", RIGHT), ("Imputed", RIGHT)], rows);
}

fn distribution_rows(distribution: &Distribution) -> Vec<Vec<String>> {
    let Distribution { variable, levels, observed, imputed, .. } = distribution;
    let mut rows: Vec<[String; 3]> = match distribution.observed_mean.zip(distribution.imputed_mean)
    {
        Some((observed, imputed)) => vec![
            ["mean".to_owned(), number(observed), number(imputed)],
            [
                "beyond the observed range".to_owned(),
                String::new(),
                percent(distribution.outside_range),
            ],
        ],
        None => Vec::new(),
    };
    rows.extend(
        levels.iter().enumerate().map(|(level, label)| {
            [label.clone(), percent(observed[level]), percent(imputed[level])]
        }),
    );
    let named = |(place, row): (usize, [String; 3])| {
        std::iter::once(if place == 0 { variable.clone() } else { String::new() })
            .chain(row)
            .collect()
    };
    rows.into_iter().enumerate().map(named).collect()
}

fn add_little(page: &mut Page, little: &LittleTest) {
    page.heading(&format!(
        "Little's test of MCAR: chi-squared {} on {} df, p {}",
        number(little.statistic),
        little.df,
        text::p_value(little.p)
    ));
    page.paragraph(little.reading());
}

pub fn imputed_json(imputed: &Imputed, file: &str) -> Value {
    let mut report = json!({"file": file, "rows": imputed.rows(), "model": imputed.model});
    super::merge(&mut report, json!(imputed.report));
    super::merge(&mut report, json!({"warnings": imputed.warnings}));
    report
}

pub fn imputed_text(imputed: &Imputed, file: &str) -> String {
    let mut page = Page::default();
    let copies = imputed.report.imputations;
    page.line(&format!(
        "{file}: {} as observed (.imp 0) and completed (.imp 1 to {copies})",
        text::counted(imputed.rows() as f64, "row")
    ));
    add_model(&mut page, &imputed.model);
    page.paragraph(
        "The imputations hold no other interaction or curve. To analyse one, name it in --regress.",
    );
    add_imputations(&mut page, &imputed.report);
    add_warnings(&mut page, &imputed.warnings);
    page.finish()
}
