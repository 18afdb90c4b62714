//! The section of a report that sets its graph beside the pinned ones.

use super::figure::forest::{Group, forest};
use super::model::{Cell, Table};
use super::tables::{interval, table};
use super::writer::{Writer, first};
use crate::study::{Answers, Compared, Comparison};
use crate::text;

pub(super) fn write(found: &Result<Comparison, String>, out: &mut Writer) {
    out.section("Comparison of graphs");
    let found = match found {
        Ok(found) => found,
        Err(reason) => {
            return out.paragraph(&format!("The graphs could not be compared: {reason}."));
        }
    };
    out.list("The edges that not every graph has:", found.models.iter().map(edges));
    out.table(scores(found));
    out.table(nested_tests(found));
    let models = found.models.iter().map(|model| (model.name.as_str(), &model.answers));
    let answers: Vec<(&str, &Answers)> =
        models.chain([("icin (reference)", &found.reference)]).collect();
    let best: Vec<_> =
        answers.iter().filter_map(|(name, one)| Some((*name, one.best.as_ref()?))).collect();
    let rows = best.iter().map(|(name, estimate)| {
        let [value, se, low, high] = interval(estimate);
        let [graph, term, method] =
            [*name, &estimate.term, estimate.method.title()].map(Cell::text);
        [graph, term, method, value, se, low, high]
    });
    let caption = "The answer under each graph, by the most trusted method that it justifies. The reference \
                   lets missingness depend on everything but the value itself.";
    let header = ["Graph", "Term", "Method", "Estimate", "SE", "95% low", "95% high"];
    out.table(table("comparison", caption, header, rows));
    if let (shown @ [(_, leader), ..], cut) = first(&best, 30) {
        let rows = shown.iter().map(|&(name, estimate)| (name.to_owned(), estimate)).collect();
        let drawing = forest(&[Group { title: leader.term.clone(), null: None, rows }], out.ruler);
        out.figure(
            drawing,
            format!("The estimate and its 95% interval under each graph.{cut}"),
            None,
        );
    }
    found.range.iter().for_each(|range| out.paragraph(&range.sentence()));
    out.list("Notes on the comparison:", notes(found, &answers));
    out.paragraph(Comparison::CAUTION);
}

fn edges(model: &Compared) -> String {
    let listed = match &model.differing_edges[..] {
        _ if model.graph.is_icin() => {
            "each indicator depends on all but its own variable".to_owned()
        }
        [] => "none".to_owned(),
        edges => edges.join(", "),
    };
    format!("{}: {listed}", model.name_with_reading())
}

fn scores(found: &Comparison) -> Table {
    let decimal = |value: f64| Cell::decimals(value, 1);
    let rows = found.models.iter().filter_map(|model| {
        let fit = model.fit.as_ref().ok()?;
        Some([
            Cell::text(&model.name),
            decimal(fit.log_likelihood),
            Cell::count(fit.parameters as f64),
            decimal(fit.bic),
            Cell::maybe(model.delta_bic, decimal),
            Cell::maybe(fit.deviance, decimal),
            Cell::maybe(fit.deviance_df, Cell::count),
            Cell::maybe(fit.deviance_p, Cell::p),
        ])
    });
    let header =
        ["Graph", "Log-likelihood", "Parameters", "BIC", "Above best", "Deviance", "df", "p"];
    table("fit", "How well each graph fits, lowest BIC first.", header, rows)
}

fn nested_tests(found: &Comparison) -> Table {
    let rows = found.tests.iter().filter_map(|nested| {
        let test = nested.outcome.as_ref().ok()?;
        let [smaller, larger] = [&nested.smaller, &nested.larger].map(Cell::text);
        Some([
            smaller,
            larger,
            Cell::decimals(test.statistic, 2),
            Cell::count(test.df as f64),
            Cell::p(test.p),
        ])
    });
    let header = ["Graph", "Within", "Chi-squared", "df", "p"];
    table("nested-tests", "Likelihood-ratio tests of nested graphs.", header, rows)
}

fn notes(found: &Comparison, answers: &[(&str, &Answers)]) -> Vec<String> {
    let mut notes = Vec::new();
    for Compared { name, fit, ties_with, .. } in &found.models {
        match fit {
            Err(reason) => notes.push(format!("{name} is not scored. {reason}")),
            Ok(fit) if fit.larger_model => notes.push(format!(
                "{name} has hidden causes that its model cannot match, so its score is a larger model's."
            )),
            Ok(_) => {}
        }
        if !ties_with.is_empty() && ties_with.iter().all(|other| name < other) {
            notes.push(format!("{name} ties with {}. {}", text::list(ties_with), Comparison::TIE));
        }
    }
    notes.extend(found.models.iter().filter_map(Compared::gap_sentence));
    for (name, Answers { best, withheld, warnings, contradiction, .. }) in answers {
        notes.extend(contradiction.iter().map(|it| format!("Under {name}: {}", it.sentence())));
        let silence = withheld.first().filter(|_| best.is_none());
        notes.extend(
            silence.map(|withheld| format!("{name} gives no estimate. {}", withheld.reason)),
        );
        notes.extend(
            warnings.iter().map(|warning| format!("Under {name}: {}", warning.to_string())),
        );
    }
    let misfits = found
        .warnings
        .iter()
        .filter(|warning| ["poor-fit", "truncated", "mechanism-only"].contains(&warning.code()));
    notes.extend(misfits.map(|warning| warning.to_string()));
    notes
}
