//! The reports of `lacuna compare` and `lacuna search`.

use serde_json::{Value, json};

use super::estimate::{add_warnings, estimates_json};
use super::plain::{Align, Page};
use super::verdicts;
use crate::notice::Notice;
use crate::study::{Answers, Compared, Comparison, NestedTest, Search};
use crate::text;

const LEFT: Align = Align::Left;
const RIGHT: Align = Align::Right;
const MOST_GAPS_SPLIT: usize = 5;
const MOST_EDGES: usize = 60;
const EDGE_WIDTH: usize = 78;
const REFERENCE: &str = "icin (reference)";

pub fn json(comparison: &Comparison) -> Value {
    comparison_json(comparison, |model| model.name.clone())
}

pub fn search_json(search: &Search) -> Value {
    let mut report = comparison_json(&search.comparison, |model| model.graph.to_line());
    super::merge(
        &mut report,
        json!({"exhaustive": search.starts.is_none(), "tried": search.tried, "starts": search.starts, "dropout": search.is_dropout, "stepwise": search.is_stepwise}),
    );
    report
}

fn comparison_json(comparison: &Comparison, label: impl Fn(&Compared) -> String) -> Value {
    let entry = |model: &Compared| {
        let mut entry = json!({
            "graph": label(model), "name": model.name, "full_law": verdicts::full_law_json(&model.full_law),
            "log_likelihood": null, "parameters": null, "bic": null, "deviance": null,
        });
        super::merge(&mut entry, json!(model.fit.as_ref().ok()));
        let standing = json!({
            "not_scored": model.fit.as_ref().err(), "rank": model.rank, "delta_bic": model.delta_bic,
            "delta_bic_patterns": model.delta_bic_patterns, "delta_bic_values": model.delta_bic.zip(model.delta_bic_patterns).map(|(all, patterns)| all - patterns),
            "reading": model.graph.reading(), "ties_with": model.ties_with, "differing_edges": model.differing_edges,
        });
        super::merge(&mut entry, standing);
        super::merge(&mut entry, answers_json(&model.answers));
        entry
    };
    let test = |test: &NestedTest| {
        let mut entry = json!({"smaller": test.smaller, "larger": test.larger, "statistic": null, "df": null, "p": null});
        super::merge(
            &mut entry,
            test.outcome
                .as_ref()
                .map_or_else(|reason| json!({"withheld": reason}), |test| json!(test)),
        );
        entry
    };
    let mut reference = json!({"graph": "icin"});
    super::merge(&mut reference, answers_json(&comparison.reference));
    json!({
        "rows": super::count_json(comparison.rows),
        "question": comparison.estimand.as_ref().map(ToString::to_string),
        "models": comparison.models.iter().map(entry).collect::<Value>(),
        "reference": reference,
        "likelihood_ratio_tests": comparison.tests.iter().map(test).collect::<Value>(),
        "range": comparison.range,
        "truncated": comparison.is_truncated,
        "warnings": comparison.warnings,
    })
}

fn answers_json(answers: &Answers) -> Value {
    json!({"headline": answers.best, "contradiction": answers.contradiction, "estimates": estimates_json(&answers.estimates), "withheld": answers.withheld, "warnings": answers.warnings})
}

pub fn text(comparison: &Comparison) -> String {
    let mut page = Page::default();
    let graphs = text::counted(comparison.models.len() as f64, "graph");
    page.line(&format!("{graphs} on {}, lowest BIC first", text::counted(comparison.rows, "row")));
    add_scores(&mut page, comparison);
    if comparison.models.len() > 1 {
        page.heading("Edges that not every graph has");
        add_edges(&mut page, comparison, |model| model.differing_edges.clone());
    }
    add_tests(&mut page, &comparison.tests);
    add_answers(&mut page, comparison);
    page.heading("Before choosing");
    page.paragraph(Comparison::CAUTION);
    add_all_warnings(&mut page, comparison);
    page.finish()
}

pub fn search_text(search: &Search) -> String {
    let (mut page, comparison) = (Page::default(), &search.comparison);
    page.line(&format!("The mechanisms that fit {} best", text::counted(comparison.rows, "row")));
    page.paragraph(&search.sentence());
    add_scores(&mut page, comparison);
    page.heading("Edges into the indicators");
    add_edges(&mut page, comparison, |Compared { graph, .. }| {
        graph
            .edges()
            .filter(|edge| graph.role(edge.to).is_indicator())
            .map(|edge| graph.edge_label(edge))
            .collect()
    });
    add_answers(&mut page, comparison);
    page.heading("Before choosing");
    page.paragraph(&format!("{} {}", Comparison::CAUTION, Search::CAUTION));
    add_all_warnings(&mut page, comparison);
    page.heading("The first graph");
    page.line(&format!("  {}", comparison.models[0].graph.to_line()));
    page.finish()
}

fn add_scores(page: &mut Page, comparison: &Comparison) {
    let scored =
        || comparison.models.iter().filter_map(|model| Some((model, model.fit.as_ref().ok()?)));
    let has_deviance = scored().any(|(_, fit)| fit.deviance.is_some());
    let mut header = vec![
        ("Graph", LEFT),
        ("Log-lik", RIGHT),
        ("Params", RIGHT),
        ("BIC", RIGHT),
        ("Above best", RIGHT),
    ];
    header.extend(
        [("Deviance", RIGHT), ("df", RIGHT), ("p", RIGHT)].into_iter().filter(|_| has_deviance),
    );
    header.push(("", LEFT));
    let rows = scored().map(|(model, fit)| {
        let decimal = |value: f64| format!("{value:.1}");
        let mut row = vec![
            model.name.clone(),
            decimal(fit.log_likelihood),
            fit.parameters.to_string(),
            decimal(fit.bic),
        ];
        row.push(model.delta_bic.map(decimal).unwrap_or_default());
        if has_deviance {
            let cells = [
                fit.deviance.map(decimal),
                fit.deviance_df.map(text::count),
                fit.deviance_p.map(text::p_value),
            ];
            row.extend(cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned())));
        }
        row.push(if model.ties_with.is_empty() {
            String::new()
        } else {
            format!("ties with {}", text::list(&model.ties_with))
        });
        row
    });
    page.line("");
    page.table(&header, rows);
    if scored().any(|(model, _)| !model.ties_with.is_empty()) {
        page.paragraph(Comparison::TIE);
    }
    for Compared { name, fit, full_law, .. } in &comparison.models {
        match fit {
            Err(reason) => page.item(&format!("{name} is not scored. {reason}")),
            Ok(fit) if fit.larger_model => page.item(&format!("{name} has hidden causes that its model cannot match, so its score is a larger model's.")),
            Ok(_) if !full_law.verdict.is_identified() => page.item(&format!("{name} is identified only because the data are monotone.")),
            Ok(_) => {} }
    }
    comparison
        .models
        .iter()
        .filter_map(Compared::gap_sentence)
        .take(MOST_GAPS_SPLIT)
        .for_each(|it| page.item(&it));
}

fn add_edges(page: &mut Page, comparison: &Comparison, edges: impl Fn(&Compared) -> Vec<String>) {
    for model in &comparison.models {
        let edges = match edges(model) {
            _ if model.graph.is_icin() => {
                vec!["every indicator depends on everything but its own variable".to_owned()]
            }
            edges if edges.is_empty() => vec!["none".to_owned()],
            mut edges if edges.len() > MOST_EDGES => {
                let more = edges.split_off(MOST_EDGES / 2).len();
                [edges, vec![format!("and {more} more")]].concat()
            }
            edges => edges,
        };
        // A line breaks between edges, never inside one.
        let mut line = format!("  - {}:", model.name_with_reading());
        for (place, edge) in edges.iter().enumerate() {
            if line.chars().count() + edge.chars().count() > EDGE_WIDTH {
                page.line(&std::mem::replace(&mut line, "   ".to_owned()));
            }
            line.extend([" ", edge, if place + 1 < edges.len() { ";" } else { "" }]);
        }
        page.line(&line);
    }
}

fn add_tests(page: &mut Page, tests: &[NestedTest]) {
    if tests.is_empty() {
        return;
    }
    page.heading("Likelihood-ratio tests of nested graphs");
    let rows = tests.iter().filter_map(|NestedTest { smaller, larger, outcome }| {
        let test = outcome.as_ref().ok()?;
        Some(vec![
            smaller.clone(),
            larger.clone(),
            format!("{:.2}", test.statistic),
            test.df.to_string(),
            text::p_value(test.p),
        ])
    });
    page.table(
        &[("Graph", LEFT), ("within", LEFT), ("Chi-squared", RIGHT), ("df", RIGHT), ("p", RIGHT)],
        rows,
    );
    for NestedTest { smaller, larger, outcome } in tests {
        if let Err(reason) = outcome {
            page.item(&format!("No test of {smaller} within {larger}: {reason}."));
        }
    }
}

fn named_answers(comparison: &Comparison) -> impl Iterator<Item = (&str, &Answers)> {
    let models = comparison.models.iter().map(|model| (model.name.as_str(), &model.answers));
    models.chain([(REFERENCE, &comparison.reference)])
}

/// The headline term: by the most trusted method, and by the likelihood methods beside it.
fn add_answers(page: &mut Page, comparison: &Comparison) {
    let Some(estimand) = &comparison.estimand else { return };
    let term = named_answers(comparison)
        .find_map(|(_, answers)| answers.best.as_ref())
        .map(|best| &best.term);
    let which =
        term.filter(|term| *term != "mean").map_or_else(String::new, |term| format!(" ({term})"));
    page.heading(&format!("Estimates: {estimand}{which}"));
    let mut rows = Vec::new();
    for (name, answers) in named_answers(comparison) {
        let Some(best) = &answers.best else { continue };
        let beside = answers.estimates.iter().filter(|other| {
            other.term == best.term
                && other.method != best.method
                && other.method.models_all_variables()
        });
        for (place, estimate) in std::iter::once(best).chain(beside).enumerate() {
            let mut row = vec![
                if place == 0 { name.to_owned() } else { String::new() },
                estimate.method.to_string(),
            ];
            row.extend(
                [estimate.estimate, estimate.se, estimate.low, estimate.high]
                    .map(|value| text::to_precision(value, estimate.se)),
            );
            rows.push(row);
        }
    }
    page.table(
        &[
            ("Graph", LEFT),
            ("Method", LEFT),
            ("Estimate", RIGHT),
            ("SE", RIGHT),
            ("95% low", RIGHT),
            ("high", RIGHT),
        ],
        rows,
    );
    for (name, answers) in named_answers(comparison) {
        answers
            .contradiction
            .iter()
            .for_each(|it| page.item(&format!("Under {name}: {}", it.sentence())));
        for same in answers.withheld.chunk_by(|a, b| a.reason == b.reason) {
            let methods = text::list(same.iter().map(|withheld| withheld.method.name()));
            page.item(&format!("Withheld under {name} ({methods}): {}", same[0].reason));
        }
    }
    comparison.range.iter().for_each(|range| page.paragraph(&range.sentence()));
}

/// A warning that several graphs share is said once.
fn add_all_warnings(page: &mut Page, comparison: &Comparison) {
    let mut shared: Vec<(&Notice, Vec<&str>)> = Vec::new();
    for (name, answers) in named_answers(comparison) {
        for warning in &answers.warnings {
            match shared.iter_mut().find(|(known, _)| *known == warning) {
                Some((_, names)) => names.push(name),
                None => shared.push((warning, vec![name])),
            }
        }
    }
    let under = shared.into_iter().map(|(warning, names)| {
        Notice::new(warning.code(), format!("Under {}: {}", text::list(names), warning.to_string()))
    });
    add_warnings(page, &comparison.warnings.iter().cloned().chain(under).collect::<Vec<_>>());
}
