//! The diagnostics of the likelihood methods, Little's test, and the report of `lacuna impute`.

use serde_json::{Value, json};

use super::estimate::add_warnings;
use super::plain::{Align, Page};
use crate::impute::{Distribution, ImputationReport, MiReport};
use crate::likelihood::{BayesReport, EmReport, LittleTest};
use crate::study::{Imputed, LikelihoodReport};
use crate::text::{self, number, significant};

const LEFT: Align = Align::Left;
const RIGHT: Align = Align::Right;
const TRACE_STEPS: usize = 8;
const IMPUTATION_MODELS: &str = "The imputation models";

pub(super) fn add(page: &mut Page, report: &LikelihoodReport) {
    let methods = &report.methods;
    if methods.em.is_some() || methods.bayes.is_some() {
        add_model(page, "The likelihood's model", &methods.model);
    }
    methods.em.iter().for_each(|em| add_em(page, em));
    methods.bayes.iter().for_each(|bayes| add_bayes(page, bayes));
    report.mi.iter().for_each(|mi| add_mi(page, mi));
    report.little.iter().for_each(|little| add_little(page, little));
}

fn add_model(page: &mut Page, heading: &str, model: &[String]) {
    if !model.is_empty() {
        page.heading(heading);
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
    add_model(page, IMPUTATION_MODELS, &mi.model);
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
    page.heading(&format!("Imputation: {}", text::counted(report.imputations as f64, "data set")));
    page.paragraph(&report.sentence());
    let rows = report.distributions.iter().flat_map(distribution_rows);
    page.table(&[("Variable", LEFT), ("", LEFT), ("Observed", RIGHT), ("Imputed", RIGHT)], rows);
}

fn distribution_rows(distribution: &Distribution) -> Vec<Vec<String>> {
    let Distribution { variable, levels, observed, imputed, .. } = distribution;
    let mut rows: Vec<[String; 3]> = match distribution.observed_mean.zip(distribution.imputed_mean)
    {
        Some((observed, imputed)) => vec![["mean".to_owned(), number(observed), number(imputed)]],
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
    super::merge(
        &mut report,
        json!({"contradiction": imputed.contradiction, "warnings": imputed.warnings}),
    );
    report
}

pub fn imputed_text(imputed: &Imputed, file: &str) -> String {
    let mut page = Page::default();
    let copies = imputed.report.imputations;
    page.line(&format!(
        "{file}: {} as observed (.imp 0) and completed (.imp 1 to {copies})",
        text::counted(imputed.rows() as f64, "row")
    ));
    imputed.contradiction.iter().for_each(|it| page.paragraph(&it.sentence()));
    add_model(&mut page, IMPUTATION_MODELS, &imputed.model);
    page.paragraph(
        "The imputations hold no other interaction or curve. To analyse one, name it in --regress.",
    );
    add_imputations(&mut page, &imputed.report);
    add_warnings(&mut page, &imputed.warnings);
    page.finish()
}
