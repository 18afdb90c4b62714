//! Rival graphs: the estimate under each in one forest plot, and how well each fits.

use super::{point, warnings};
use crate::question::Estimate;
use crate::study::{Answers, Compared, Comparison, NestedTest};
use crate::text;
use crate::tui::chart::{Forest, ForestRow};
use crate::tui::paint::{Sheet, theme};
use crate::tui::panes::results::{self, Figures};
use crate::tui::{State, practice};

/// The header, the reference and the truth.
const LINES_AROUND_THE_LIST: usize = 3;

pub fn write(state: &State, comparison: &Comparison, sheet: &mut Sheet, room: usize) {
    forest(state, comparison, sheet, room);
    if comparison.models.len() == 1 {
        sheet.gap();
        let how = "There is one graph so far. Pin it with P, go back and change it, then press C.";
        sheet.text(how, theme::CAUTION);
    }
    scores(comparison, sheet);
    if comparison.models.len() > 1 {
        sheet.heading("Edges that not every graph has");
        for model in &comparison.models {
            edges(model, &model.differing_edges, sheet);
        }
    }
    tests(&comparison.tests, sheet);
    sheet.heading("Before choosing");
    comparison.range.iter().for_each(|range| point(sheet, &range.sentence()));
    cautions(state, comparison, sheet);
}

pub fn chosen<'a>(state: &State, comparison: &'a Comparison) -> Option<&'a Compared> {
    comparison.models.get(state.views.row).or(comparison.models.last())
}

/// Lists as many graphs as `room` lines can show, always with the chosen one among them.
pub fn forest(state: &State, comparison: &Comparison, sheet: &mut Sheet, room: usize) {
    let answers = comparison.models.iter().map(|model| &model.answers);
    let first = answers.chain([&comparison.reference]).find_map(|answers| answers.best.as_ref());
    if let Some(question) = results::question(state) {
        let term = first.map(|first| &first.term).filter(|term| *term != "mean");
        let term = term.map(|term| format!(" ({term})")).unwrap_or_default();
        sheet.text(&(question + &term), theme::HEADING);
    }
    let figures = first.map(Figures::to_suit);
    let row = |label: String, standing: String, answers: &Answers, style| {
        let written = |(best, figures): (&Estimate, &Figures)| {
            [
                figures.of(best.estimate),
                best.method.to_string(),
                figures.interval(best.low, best.high),
            ]
        };
        let written = answers.best.as_ref().zip(figures.as_ref()).map(written);
        let [estimate, method, interval] =
            written.unwrap_or(["none".to_owned(), String::new(), String::new()]);
        let figures = vec![estimate, standing, method, interval];
        ForestRow {
            label,
            figures,
            interval: answers.best.as_ref().map(Into::into),
            hollow: false,
            style,
        }
    };
    let chosen = chosen(state, comparison).map(|model| &model.name);
    let mut rows = Vec::new();
    let total = comparison.models.len();
    let shown = room.saturating_sub(sheet.lines.len() + LINES_AROUND_THE_LIST).max(1).min(total);
    let skipped = (state.views.row + 1).clamp(shown, total) - shown;
    for model in &comparison.models[skipped..][..shown] {
        let is_chosen = Some(&model.name) == chosen;
        let (pointer, style) = if is_chosen { ('▸', theme::STRONG) } else { (' ', theme::PLAIN) };
        let tie = if model.ties_with.is_empty() { "" } else { "tie " };
        let standing = match model.delta_bic {
            Some(gap) if model.rank == Some(1) && gap.is_finite() => format!("{tie}best"),
            Some(gap) => format!("{tie}+{gap:.1}"),
            None => "no score".to_owned(),
        };
        rows.push(row(format!("{pointer} {}", model.name), standing, &model.answers, style));
    }
    let icin =
        row("  icin".to_owned(), "reference".to_owned(), &comparison.reference, theme::ACCENT);
    rows.push(icin);
    let mut reference = comparison.reference.best.as_ref().map(|best| best.estimate);
    let truth = first.and_then(|first| practice::truth(state, &first.term));
    if let Some((value, figures)) = truth.zip(figures.as_ref()) {
        rows.push(ForestRow::truth("  Truth", value, figures.of(value)));
        reference = Some(value);
    }
    let columns = vec!["est", "BIC", "by", "95% CI"];
    let title = match shown < total {
        true => format!("  Graphs {}–{} of {total}", skipped + 1, skipped + shown),
        false => "  Graph".to_owned(),
    };
    Forest { title, columns, rows, reference }.write(sheet);
}

pub fn edges(model: &Compared, edges: &[String], sheet: &mut Sheet) {
    let listed = match edges {
        _ if model.graph.is_icin() => {
            "each indicator depends on all but its own variable".to_owned()
        }
        [] => "none".to_owned(),
        edges => edges.join(", "),
    };
    sheet.item(&format!("{}: ", model.name_with_reading()), theme::STRONG, &listed, theme::PLAIN);
}

pub fn scores(comparison: &Comparison, sheet: &mut Sheet) {
    let fits = || comparison.models.iter().filter_map(|model| model.fit.as_ref().ok());
    let mut header = vec!["Fit", "full law", "log-lik", "params", "BIC"];
    if fits().any(|fit| fit.deviance.is_some()) {
        header.extend(["deviance", "df", "p"]);
    }
    let decimal = |value: f64| format!("{value:.1}");
    let row = |model: &Compared| {
        let mut cells = vec![model.name.clone(), model.full_law.verdict.words().to_owned()];
        if let Ok(fit) = &model.fit {
            cells.extend([
                decimal(fit.log_likelihood),
                fit.parameters.to_string(),
                decimal(fit.bic),
            ]);
            let deviance = [
                fit.deviance.map(decimal),
                fit.deviance_df.map(text::count),
                fit.deviance_p.map(text::p_value),
            ];
            cells.extend(deviance.map(|cell| cell.unwrap_or_else(|| "–".to_owned())));
        }
        (cells, theme::PLAIN)
    };
    sheet.gap();
    sheet.table(&header, &comparison.models.iter().map(row).collect::<Vec<_>>());
    let mut tied: Vec<&String> = Vec::new();
    for Compared { name, fit, full_law, ties_with, .. } in &comparison.models {
        if !ties_with.is_empty() && !tied.contains(&name) {
            point(
                sheet,
                &format!("{name} ties with {}. {}", text::list(ties_with), Comparison::TIE),
            );
            tied.extend(ties_with);
        }
        let remark = match fit {
            Err(reason) => format!("is not scored. {reason}"),
            Ok(fit) if fit.larger_model => {
                "has hidden causes that its model cannot match, so its score is a larger model's."
                    .to_owned()
            }
            Ok(_) if !full_law.verdict.is_identified() => {
                "is scored only because the data are monotone.".to_owned()
            }
            Ok(_) => continue,
        };
        point(sheet, &format!("{name} {remark}"));
    }
    comparison.models.iter().filter_map(Compared::gap_sentence).for_each(|it| point(sheet, &it));
}

fn tests(tests: &[NestedTest], sheet: &mut Sheet) {
    if !tests.is_empty() {
        sheet.heading("Likelihood-ratio tests: a small p speaks against the smaller graph");
    }
    for NestedTest { smaller, larger, outcome } in tests {
        let outcome = match outcome {
            Ok(test) => {
                let p = text::p_value(test.p);
                format!("chi-squared {:.2} on {} df, p {p}", test.statistic, test.df)
            }
            Err(reason) => format!("no test, as {reason}"),
        };
        point(sheet, &format!("{smaller} within {larger}: {outcome}."));
    }
}

pub fn cautions(state: &State, comparison: &Comparison, sheet: &mut Sheet) {
    let icin = "icin lets each indicator depend on everything but its own variable. Every graph \
                with an identified full law is a special case of it.";
    point(sheet, icin);
    point(sheet, Comparison::CAUTION);
    warnings(sheet, &comparison.warnings);
    let named = comparison.models.iter().map(|model| (model.name.as_str(), &model.answers));
    for (name, answers) in named.chain([("icin", &comparison.reference)]) {
        answers
            .contradiction
            .iter()
            .for_each(|it| point(sheet, &format!("Under {name}: {}", it.sentence())));
        if let Some(withheld) = answers.withheld.first().filter(|_| answers.best.is_none()) {
            point(sheet, &format!("No estimate under {name}. {}", withheld.reason));
        }
    }
    if let Some(model) = chosen(state, comparison).filter(|it| !it.answers.warnings.is_empty()) {
        sheet.heading(&format!("Warnings under {}", model.name));
        warnings(sheet, &model.answers.warnings);
    }
}
