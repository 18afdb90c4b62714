//! Rival graphs side by side, whether the user chose them or a search did.

use itertools::Itertools;
use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Block, Cell, Medium, Priority, TableOf, Tone, WARNINGS};
use super::estimate::{self, estimates_json};
use super::wording::{self, Worded};
use super::{differences, headline, merged, verdicts};
use crate::notice::Notice;
use crate::question::Estimate;
use crate::study::{Answers, Compared, Comparison, NestedTest, Search};
use crate::text;

const REFERENCE: &str = "icin (reference)";

pub(crate) fn json(comparison: &Comparison) -> Value {
    comparison_json(comparison, |model| model.name.clone())
}

pub(crate) fn search_json(search: &Search) -> Value {
    let how = json!({"exhaustive": search.starts.is_none(), "tried": search.tried, "starts": search.starts,
        "dropout": search.is_dropout, "stepwise": search.is_stepwise});
    merged([comparison_json(&search.comparison, |model| model.graph.to_line()), how])
}

fn comparison_json(comparison: &Comparison, label: impl Fn(&Compared) -> String) -> Value {
    let entry = |model: &Compared| {
        let entry = json!({
            "graph": label(model), "name": model.name, "full_law": verdicts::full_law_json(&model.full_law),
            "log_likelihood": null, "parameters": null, "bic": null, "deviance": null,
        });

        let standing = json!({
            "not_scored": model.fit.as_ref().err(), "rank": model.rank, "delta_bic": model.delta_bic,
            "delta_bic_patterns": model.delta_bic_patterns, "delta_bic_values": model.delta_bic.zip(model.delta_bic_patterns).map(|(all, patterns)| all - patterns),
            "reading": model.graph.reading(), "ties_with": model.ties_with, "differing_edges": model.differing_edges,
        });
        merged([entry, json!(model.fit.as_ref().ok()), standing, answers_json(&model.answers)])
    };
    let test = |test: &NestedTest| {
        let entry = json!({"smaller": test.smaller, "larger": test.larger, "statistic": null, "df": null, "p": null});
        let found = test.outcome.as_ref().map(|test| json!(test));
        merged([entry, found.unwrap_or_else(|reason| json!({"withheld": reason}))])
    };

    json!({
        "rows": super::count_json(comparison.rows),
        "question": comparison.estimand.as_ref().map(ToString::to_string),
        "models": comparison.models.iter().map(entry).collect::<Value>(),
        "reference": merged([json!({"graph": "icin"}), answers_json(&comparison.reference)]),
        "likelihood_ratio_tests": comparison.tests.iter().map(test).collect::<Value>(),
        "range": comparison.range,
        "truncated": comparison.is_truncated,
        "warnings": comparison.warnings,
    })
}

fn answers_json(answers: &Answers) -> Value {
    json!({"headline": answers.best, "adjustment": answers.adjustment.as_ref().map(verdicts::adjustment_json), "contradiction": answers.contradiction, "with_assumption": answers.witnesses.as_ref().map(super::assumed::witnesses_json), "estimates": estimates_json(&answers.estimates), "withheld": answers.withheld, "warnings": answers.warnings})
}

pub(crate) fn text(comparison: &Comparison) -> String {
    let mut out = Plain::default();
    let graphs = text::counted(comparison.models.len() as f64, "graph");
    out.heading(format!("{graphs} on {}", text::counted(comparison.rows, "row")));
    scores(comparison, &mut out);
    differences::write(comparison, &mut out);
    nested_tests(&comparison.tests, &mut out);
    estimates(comparison, &mut out);
    cautions(comparison, &[], &mut out);
    out.finish()
}

pub(crate) fn search_text(search: &Search) -> String {
    let (mut out, comparison) = (Plain::default(), &search.comparison);
    let rows = text::counted(comparison.rows, "row");
    out.labelled(format!("The mechanisms that fit {rows} best"), search.sentence());
    out.paragraph(Search::CAUTION);
    scores(comparison, &mut out);
    differences::mechanisms(&comparison.models, &mut out);
    estimates(comparison, &mut out);
    cautions(comparison, &[], &mut out);
    out.heading("The first graph");
    out.add(Block::Code(comparison.models[0].graph.to_line()));
    out.finish()
}

/// How well each graph fits, and what to know in reading that.
pub(crate) fn scores<M: Medium>(comparison: &Comparison, out: &mut M) {
    let scored = comparison.models.iter().filter_map(|it| Some((it, it.fit.as_ref().ok()?)));
    let decimal = |value: f64| Cell::decimals(value, 1);
    let table = TableOf::new("fit", "How well each graph fits, lowest BIC first", scored)
        .column("Graph", |(model, _)| model.name.as_str())
        .column("Log-likelihood", |(_, fit)| decimal(fit.log_likelihood))
        .short("Log-lik")
        .column("Parameters", |(_, fit)| Cell::count(fit.parameters as f64))
        .short("Params")
        .column("BIC", |(_, fit)| decimal(fit.bic))
        .column("Above best", |(model, _)| model.delta_bic.map(decimal))
        .priority(Priority::WideScreen)
        .column("Deviance", |(_, fit)| fit.deviance.map(decimal))
        .column("df", |(_, fit)| fit.deviance_df.map(Cell::count))
        .column("p", |(_, fit)| fit.deviance_p.map(Cell::p));
    out.table(table);
    let (mut ties, mut tied) = (String::new(), Vec::new());
    for Compared { name, fit, full_law, ties_with, .. } in &comparison.models {
        if !ties_with.is_empty() && !tied.contains(&name) {
            ties += &format!("{name} ties with {}. ", text::list(ties_with));
            tied.extend(ties_with);
        }
        out.point(match fit {
            Err(reason) => format!("{name} is not scored. {}", reason.words(M::VOICE)),
            Ok(fit) if fit.larger_model => format!(
                "{name} has hidden causes that its model cannot match, so its score is a larger model's."
            ),
            Ok(_) if full_law.verdict.is_identified() => continue,
            Ok(_) => format!("{name} is scored only because the data are monotone."),
        });
    }
    out.list("", Tone::Plain, (!ties.is_empty()).then(|| ties + Comparison::TIE));
    let gaps = comparison.models.iter().filter_map(Compared::gap_sentence);
    out.list("", Tone::Plain, gaps.take(M::MOST_LISTED));
}

pub(crate) fn nested_tests<M: Medium>(tests: &[NestedTest], out: &mut M) {
    const TITLE: &str = "Likelihood-ratio tests: a small p speaks against the smaller graph";
    let made = tests.iter().filter_map(|it| Some((it, it.outcome.as_ref().ok()?)));
    let title = if made.clone().next().is_none() { TITLE } else { "" };
    let table = TableOf::new("nested-tests", TITLE, made)
        .groups("Graph", |(nested, _)| nested.smaller.as_str())
        .column("Within", |(nested, _)| nested.larger.as_str())
        .column("Chi-squared", |(_, test)| Cell::decimals(test.statistic, 2))
        .column("df", |(_, test)| Cell::count(test.df as f64))
        .column("p", |(_, test)| Cell::p(test.p));
    out.table(table);
    let refused = tests.iter().filter_map(|NestedTest { smaller, larger, outcome }| {
        let reason = outcome.as_ref().err()?.words(M::VOICE);
        Some(format!("No test of {smaller} within {larger}: {reason}."))
    });
    out.list(title, Tone::Plain, refused);
}

fn named_answers(comparison: &Comparison) -> impl Iterator<Item = (&str, &Answers)> {
    let models = comparison.models.iter().map(|model| (model.name.as_str(), &model.answers));
    models.chain([(REFERENCE, &comparison.reference)])
}

/// The headline under each graph that gives one, with that graph's name.
pub(crate) fn headlines(comparison: &Comparison) -> impl Iterator<Item = (&str, &Estimate)> {
    named_answers(comparison).filter_map(|(name, answers)| Some((name, answers.best.as_ref()?)))
}

pub(super) fn answers<'a>(rows: Vec<(&'a str, &'a Estimate)>) -> TableOf<(&'a str, &'a Estimate)> {
    let title = "The answer under each graph, by the most trusted method that it justifies";
    TableOf::new("comparison", title, rows)
        .groups("Graph", |(name, _)| name)
        .column("Term", |(_, it)| it.term.as_str())
        .priority(Priority::Documents)
        .column("Method", |(_, it)| it.method)
        .estimates(|(_, it)| headline::figures(it))
}

/// Each headline, and the likelihood methods beside it.
fn estimates(comparison: &Comparison, out: &mut Plain) {
    let Some(estimand) = &comparison.estimand else { return };
    let which =
        headlines(comparison).next().map(|(_, best)| wording::which(best.term_id, &best.term));
    out.heading(format!("Estimates: {estimand}{}", which.unwrap_or_default()));
    let mut rows = Vec::new();
    for (name, Answers { best, estimates, .. }) in named_answers(comparison) {
        let Some(best) = best else { continue };
        let beside = estimates.iter().filter(|other| {
            other.term_id == best.term_id
                && other.method != best.method
                && other.method.models_all_variables()
        });
        rows.extend([best].into_iter().chain(beside).map(|estimate| (name, estimate)));
    }
    out.table(answers(rows).headed(None));
    range(comparison, out);
}

pub(crate) fn range(comparison: &Comparison, out: &mut impl Medium) {
    comparison.range.iter().for_each(|range| out.point(range.sentence()));
}

/// What qualifies the answers, but for the warnings already `given`. One that graphs share is said once.
pub(crate) fn cautions<M: Medium>(comparison: &Comparison, given: &[Notice], out: &mut M) {
    out.heading("Before choosing");

    out.point(
        "The reference, icin, lets each indicator depend on everything but its own variable. Every \
         graph with an identified full law is a special case of it.",
    );
    out.point(Comparison::CAUTION);
    for (name, answers) in named_answers(comparison) {
        let moved =
            answers.contradiction.iter().map(|it| format!("Under {name}: {}", it.sentence()));
        out.list("", Tone::Bad, moved);
        let assumed = answers.witnesses.iter().map(|it| {
            format!("Under {name}, the estimate rests on {}. {}", it.named(), it.assumption())
        });
        out.list("", Tone::Caution, assumed);
        out.list("", Tone::Plain, answers.adjustment.iter().filter_map(|it| it.under(name)));
        estimate::withheld(&answers.withheld, &format!(" under {name}"), out);
    }
    let common = comparison.warnings.iter().filter(|it| !given.contains(it));
    let common = common.map(|it| (it.severity(), it.words(M::VOICE)));
    let own = named_answers(comparison)
        .flat_map(|(name, it)| it.warnings.iter().map(move |it| (it, name)));
    let own = super::grouped(own).into_iter().map(|(warning, names)| {
        let is_shared = names.len() > comparison.models.len();
        let names = if is_shared { "every graph".to_owned() } else { text::list(names) };
        (warning.severity(), format!("Under {names}: {}", warning.words(M::VOICE)))
    });
    let ranked = common.chain(own).sorted_by_key(|(severity, _)| *severity);
    out.list(WARNINGS, Tone::Caution, ranked.map(|(_, words)| words));
}
