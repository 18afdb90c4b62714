//! The report of `lacuna estimate`.

use serde_json::{Value, json};

use super::plain::{Align, Page};
use super::{headline, verdicts};
use crate::estimate::{Diagnostics, EdgeTest, ModelRole, OddsRatio};
use crate::notice::Notice;
use crate::question::{Estimate, Scale, Withheld};
use crate::study::{Analysis, Bootstrap, Study};
use crate::text::{self, number};

const MOST_TESTS_SHOWN: usize = 10;

pub fn json(study: &Study, analysis: &Analysis) -> Value {
    let mut report = json!({
        "rows": super::count_json(analysis.rows),
        "question": analysis.estimand.as_ref().map(ToString::to_string),
        "graph": study.graph.to_line(),
    });
    super::merge(&mut report, verdicts::json(&analysis.identification));
    let rest = json!({
        "reading": study.graph.reading(),
    "headline": headline_json(analysis),
    "rival": analysis.rival.as_ref().map(|rival| with_fields(&rival.estimate, json!({"reading": rival.reading}))),
    "estimates": estimates_json(&analysis.estimates),
        "withheld": analysis.withheld,
        "odds_ratios": analysis.odds_ratios,
        "edge_tests": analysis.edge_tests,
        "diagnostics": analysis.diagnostics,
        "likelihood": analysis.likelihood,
        "bootstrap": analysis.bootstrap,
        "warnings": analysis.warnings,
    });
    super::merge(&mut report, rest);
    report
}

fn headline_json(analysis: &Analysis) -> Option<Value> {
    let more = json!({"route": analysis.headline_route(), "adjusts_for": analysis.adjusts_for()});
    Some(with_fields(analysis.best()?, more))
}

pub fn estimates_json(estimates: &[Estimate]) -> Value {
    estimates.iter().map(|estimate| with_fields(estimate, json!({}))).collect()
}

/// A logistic coefficient also carries its odds ratio.
fn with_fields(estimate: &Estimate, more: Value) -> Value {
    let mut entry = json!(estimate);
    if let Some([ratio, low, high]) = estimate.odds_ratio() {
        super::merge(
            &mut entry,
            json!({"odds_ratio": ratio, "odds_ratio_low": low, "odds_ratio_high": high}),
        );
    }
    super::merge(&mut entry, more);
    entry
}

pub fn text(study: &Study, analysis: &Analysis) -> String {
    let mut page = Page::default();
    let name = study.data.as_ref().map_or("", |data| &data.table().source().name);
    let filter = study
        .population
        .filter
        .as_ref()
        .map_or_else(String::new, |filter| format!("; the population is {filter}"));
    page.line(&format!("{name}: {}{filter}", text::counted(analysis.rows, "row")));
    page.verbatim(&verdicts::text(&analysis.identification, false));
    if let Some(estimand) = &analysis.estimand {
        page.heading(&format!("Estimates: {estimand}"));
        headline::sentences(analysis).iter().for_each(|sentence| page.paragraph(sentence));
        if analysis.best().is_some() {
            page.line("");
        }
        add_estimates(&mut page, analysis);
        add_withheld(&mut page, &analysis.withheld);
    }
    analysis.bootstrap.iter().for_each(|bootstrap| add_bootstrap(&mut page, bootstrap));
    add_odds_ratios(&mut page, &analysis.odds_ratios);
    analysis.diagnostics.iter().for_each(|diagnostics| add_diagnostics(&mut page, diagnostics));
    add_edge_tests(&mut page, &analysis.edge_tests);
    super::likelihood::add(&mut page, &analysis.likelihood);
    add_warnings(&mut page, &analysis.warnings);
    page.finish()
}

fn add_estimates(page: &mut Page, analysis: &Analysis) {
    let has_odds = analysis.terms.iter().any(|term| term.scale == Scale::LogOdds);
    let mut header = vec![("Term", Align::Left), ("Method", Align::Left)];
    header.extend(["Estimate", "SE", "95% low", "high"].map(|title| (title, Align::Right)));
    header.extend(
        ["Odds ratio", "95% low", "high"]
            .map(|title| (title, Align::Right))
            .into_iter()
            .filter(|_| has_odds),
    );
    header.push(("", Align::Left));
    let mut rows = Vec::new();
    for term in &analysis.terms {
        for (place, estimate) in
            analysis.estimates.iter().filter(|estimate| estimate.term == term.label).enumerate()
        {
            let mut row = vec![
                if place == 0 { term.label.clone() } else { String::new() },
                estimate.method.to_string(),
            ];
            row.extend(
                [estimate.estimate, estimate.se, estimate.low, estimate.high]
                    .map(|value| text::to_precision(value, estimate.se)),
            );
            row.extend(estimate.odds_ratio().into_iter().flatten().map(number));
            row.push(
                if estimate.justified { "justified" } else { "NOT justified by the graph" }
                    .to_owned(),
            );
            rows.push(row);
        }
    }
    page.table(&header, rows);
}

/// Methods that share a reason share a line.
pub(super) fn add_withheld(page: &mut Page, withheld: &[Withheld]) {
    for same in withheld.chunk_by(|a, b| a.reason == b.reason) {
        let methods = text::list(same.iter().map(|withheld| withheld.method.name()));
        page.item(&format!("Withheld ({methods}): {}", same[0].reason));
    }
}

pub(super) fn add_warnings(page: &mut Page, warnings: &[Notice]) {
    if !warnings.is_empty() {
        page.heading("Notes and warnings");
        warnings.iter().for_each(|warning| page.item(&warning.to_string()));
    }
}

fn optional(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), number)
}

fn add_bootstrap(page: &mut Page, bootstrap: &Bootstrap) {
    page.heading(&format!(
        "Bootstrap cross-check: {}, percentile intervals",
        text::counted(bootstrap.samples as f64, "sample")
    ));
    let rows = bootstrap.intervals.iter().map(|interval| {
        let [se, low, high] = [interval.se, interval.low, interval.high].map(optional);
        vec![
            interval.term.clone(),
            interval.method.to_string(),
            se,
            low,
            high,
            interval.failed.to_string(),
        ]
    });
    let (left, right) = (Align::Left, Align::Right);
    page.table(
        &[
            ("Term", left),
            ("Method", left),
            ("SE", right),
            ("95% low", right),
            ("high", right),
            ("Failed", right),
        ],
        rows,
    );
}

fn add_odds_ratios(page: &mut Page, ratios: &[OddsRatio]) {
    let has_both = ratios.iter().any(|ratio| ratio.in_estimate);
    for part in ratios.chunk_by(|a, b| a.in_estimate == b.in_estimate) {
        page.heading(match (part[0].in_estimate, has_both) {
            (true, _) => "Odds of being missing: the terms behind the estimates",
            (false, true) => "Odds of being missing: the rest of the mechanism",
            (false, false) => "Odds of being missing",
        });
        let rows = part.iter().map(|ratio| {
            let [value, low, high] = [ratio.odds_ratio, ratio.low, ratio.high].map(optional);
            vec![
                ratio.indicators.join(" x "),
                ratio.term.clone(),
                value,
                low,
                high,
                ratio.note.clone().unwrap_or_default(),
            ]
        });
        let (left, right) = (Align::Left, Align::Right);
        page.table(
            &[
                ("Indicators", left),
                ("Term", left),
                ("Odds ratio", right),
                ("95% low", right),
                ("high", right),
                ("", left),
            ],
            rows,
        );
    }
}

fn add_diagnostics(page: &mut Page, diagnostics: &Diagnostics) {
    let (left, right) = (Align::Left, Align::Right);
    if !diagnostics.hazards.is_empty() {
        page.heading("Dropout");
        let rows = diagnostics.hazards.iter().map(|hazard| {
            vec![
                hazard.visit.clone(),
                text::count(hazard.at_risk),
                text::count(hazard.left),
                format!("{:.1}%", 100.0 * hazard.hazard),
            ]
        });
        page.table(
            &[("Visit", left), ("At risk", right), ("Left", right), ("Hazard", right)],
            rows,
        );
    }
    page.heading("Diagnostics");
    diagnostics.imputation.iter().for_each(|imputation| page.paragraph(&imputation.sentence()));
    page.paragraph(&diagnostics.weights_sentence());
    page.paragraph(diagnostics.guarantee.sentence());
    let rows = diagnostics.models.iter().map(|model| {
        let role = if model.role == ModelRole::Response { "Odds of" } else { "Outcome for" };
        vec![
            format!("{role} {}", model.subject),
            model.basis_in_words(),
            model.coefficients.to_string(),
            text::count(model.rows),
        ]
    });
    page.table(&[("Model", left), ("Basis", left), ("Coefficients", right), ("Rows", right)], rows);
}

fn add_edge_tests(page: &mut Page, tests: &[EdgeTest]) {
    if tests.is_empty() {
        return;
    }
    let rejected = tests.iter().filter(|test| test.rejects()).count();
    page.heading(&format!(
        "Absent edges: {} tested, {rejected} contradicted by the data",
        tests.len()
    ));
    let mut sorted: Vec<&EdgeTest> = tests.iter().collect();
    sorted.sort_by(|a, b| a.p.total_cmp(&b.p));
    let rows = sorted.into_iter().take(MOST_TESTS_SHOWN.max(rejected)).map(|test| {
        let verdict = if test.rejects() { "contradicted" } else { "" };
        vec![
            format!("{} -> {}", test.from, test.to),
            text::p_value(test.p),
            text::p_value(test.p_adjusted),
            verdict.to_owned(),
        ]
    });
    page.table(
        &[
            ("Edge, smallest p first", Align::Left),
            ("p", Align::Right),
            ("Holm", Align::Right),
            ("", Align::Left),
        ],
        rows,
    );
    page.paragraph(EdgeTest::CAUTION);
}
