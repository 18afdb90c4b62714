//! The diagnostics of the likelihood methods, Little's test, and the report of `lacuna impute`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Cell, Digits, Medium, ResultTable, TableOf, Tone, WARNINGS};
use super::wording::Worded;
use crate::impute::{Distribution, ImputationReport, MiReport};
use crate::likelihood::{BayesReport, EmReport, LittleTest};
use crate::notice::ModelLine;
use crate::study::{Imputed, LikelihoodReport};
use crate::text;

const TRACE_STEPS: usize = 8;
pub(super) const IMPUTATION_MODELS: &str = "The imputation models";

/// The screen draws the traces and distributions that this gives in figures.
pub(super) fn write<M: Medium>(report: &LikelihoodReport, out: &mut M) {
    if let Some(found) = &report.methods.em {
        out.table(em(found));
        let steps = found.log_likelihood_trace.iter().map(|value| format!("{value:.3}"));
        let mut steps = steps.dedup().collect_vec();
        if steps.len() > TRACE_STEPS {
            steps.splice(TRACE_STEPS - 2..steps.len() - 1, ["...".to_owned()]);
        }
        out.paragraph(format!("Log-likelihood: {}", steps.join(", ")));
    }
    if let Some(found) = &report.methods.bayes {
        out.table(bayes(found));
        out.paragraph(found.priors.words(M::VOICE));
    }
    if let Some(found) = &report.mi {
        lines(IMPUTATION_MODELS, &found.model, out);
        out.table(pooling(found));
        out.paragraph(found.drawn.sentence());
        out.table(imputations(&found.drawn.distributions));
    }
    little(report.little.as_ref(), out);
}

pub(crate) fn model(report: &LikelihoodReport, out: &mut impl Medium) {
    if report.methods.em.is_some() || report.methods.bayes.is_some() {
        lines("The likelihood's model", &report.methods.model, out);
    }
}

pub(super) fn lines<M: Medium>(title: &str, model: &[ModelLine], out: &mut M) {
    out.list(title, Tone::Plain, model.iter().map(|line| line.words(M::VOICE)));
}

/// A figure that is itself a matter of chance.
fn error(value: f64) -> Cell {
    Cell::Number(value, Digits::By(|value| text::significant(value, 2)))
}

pub(crate) fn em(found: &EmReport) -> ResultTable {
    let steps =
        text::counted(found.log_likelihood_trace.len().saturating_sub(1) as f64, "iteration");
    let starts =
        if found.starts > 1 { format!(", best of {} starts", found.starts) } else { String::new() };
    TableOf::new("em", format!("EM: converged in {steps}{starts}"), &found.terms)
        .column("Term", |it| it.term.as_str())
        .column("Missing information", |it| Cell::share(it.missing_information.max(0.0)))
        .column("Integration error", |it| (!found.exact).then(|| error(it.integration_error)))
        .into()
}

pub(crate) fn bayes(found: &BayesReport) -> ResultTable {
    let [iterations, warm_up] = [found.iterations, found.warm_up].map(|n| text::count(n as f64));
    let chains = found.chains;
    let title =
        format!("Bayes: {chains} chains of {iterations} iterations, less {warm_up} of warm-up");
    TableOf::new("bayes", title, &found.terms)
        .column("Term", |it| it.term.as_str())
        .column("R-hat", |it| Cell::decimals(it.r_hat, 3))
        .column("Effective size", |it| Cell::count(it.effective_size.round()))
        .column("Monte Carlo error", |it| error(it.monte_carlo_error))
        .into()
}

fn copies(report: &ImputationReport) -> String {
    format!("Imputation: {}", text::counted(report.imputations as f64, "data set"))
}

pub(crate) fn pooling(found: &MiReport) -> ResultTable {
    TableOf::new("pooling", copies(&found.drawn), &found.terms)
        .column("Term", |it| it.term.as_str())
        .column("Missing information", |it| Cell::share(it.pooled.missing_information))
        .column("df", |it| Cell::decimals(it.pooled.degrees_of_freedom, 1))
        .column("Monte Carlo error", |it| error(it.pooled.monte_carlo_error))
        .into()
}

/// A row for each number's mean, and for each level's share.
pub(crate) fn imputations(distributions: &[Distribution]) -> ResultTable {
    let mut rows = Vec::new();
    for found in distributions {
        let means = found.observed_mean.zip(found.imputed_mean);
        rows.extend(means.map(|(observed, imputed)| (found, None, [observed, imputed])));
        let shares = found.levels.iter().zip(found.observed.iter().zip(&found.imputed));
        rows.extend(shares.map(|(level, (&seen, &drawn))| (found, Some(level), [seen, drawn])));
    }
    let table = TableOf::new("imputations", "Imputed values beside observed ones", rows)
        .groups("Variable", |(found, ..)| found.variable.as_str())
        .column("Summary", |(_, level, _)| level.map_or("mean", String::as_str));
    let sides = [("Observed", 0), ("Imputed", 1)].into_iter();
    let table = sides.fold(table, |table, (title, side)| {
        table
            .column(title, |(_, level, both)| {
                if level.is_some() { Cell::share(both[side]) } else { both[side].into() }
            })
            .bars(|(_, level, both)| level.map_or(0.0, |_| both[side]))
    });
    table.into()
}

pub(crate) fn little(test: Option<&LittleTest>, out: &mut impl Medium) {
    let Some(test) = test else { return };
    let (statistic, df, p) = (text::number(test.statistic), test.df, text::p_value(test.p));
    let label = format!("Little's test of MCAR: chi-squared {statistic} on {df} df, p {p}");
    out.labelled(label, test.reading());
}

pub(crate) fn imputed_json(imputed: &Imputed, file: &str) -> Value {
    let written = json!({"file": file, "rows": imputed.rows(), "model": imputed.model});
    let doubts = json!({"contradiction": imputed.contradiction, "warnings": imputed.warnings});
    super::merged([written, json!(imputed.report), doubts])
}

pub(crate) fn imputed_text(imputed: &Imputed, file: &str) -> String {
    let (mut out, report) = (Plain::default(), &imputed.report);
    let (rows, last) = (text::counted(imputed.rows() as f64, "row"), report.imputations);
    out.heading(format!("{file}: {rows} as observed (.imp 0) and completed (.imp 1 to {last})"));
    imputed.contradiction.iter().for_each(|it| out.paragraph(it.sentence()));
    lines(IMPUTATION_MODELS, &imputed.model, &mut out);
    out.paragraph(format!(
        "The imputations hold no other interaction or curve. To analyse one, name it in {}.",
        Plain::VOICE.setting("regress")
    ));
    out.labelled(copies(report), report.sentence());
    out.table(imputations(&report.distributions));
    out.warnings(WARNINGS, &imputed.warnings);
    out.finish()
}
