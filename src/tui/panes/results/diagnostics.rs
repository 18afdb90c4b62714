//! What the estimates rest on: weights, models, hazards and the bootstrap.

use super::estimates::Figures;
use crate::estimate::{Diagnostics, ModelRole};
use crate::report::headline;
use crate::report::wording::Worded;
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::chart::bars;
use crate::tui::command::VOICE;
use crate::tui::paint::{Sheet, theme};

pub fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    if let Some(diagnostics) = &analysis.diagnostics {
        hazards(diagnostics, sheet);
        sheet.heading("Diagnostics");
        let mut point = |text: &str| sheet.item("• ", theme::FAINT, text, theme::PLAIN);
        headline::adjustment(analysis).iter().for_each(|sentence| point(sentence));
        match &diagnostics.imputation {
            Some(imputation) => [imputation.sentence(), diagnostics.weights_sentence()]
                .iter()
                .for_each(|it| point(it)),
            None => point(&format!(
                "{} of {} are complete; weighted, they are worth {}. The largest weight is {}.",
                text::count(diagnostics.complete_rows),
                text::counted(analysis.rows, "row"),
                text::count(diagnostics.effective_rows.round()),
                text::significant(diagnostics.largest_weight, 3),
            )),
        }
        point(diagnostics.guarantee.sentence());
        state
            .verdicts
            .estimand
            .iter()
            .for_each(|answer| point(&answer.complete_cases.why.words(VOICE)));
        for model in &diagnostics.models {
            let role = if model.role == ModelRole::Response { "Response" } else { "Outcome" };
            let size = text::counted(model.coefficients as f64, "coefficient");
            sheet.item(
                "• ",
                theme::FAINT,
                &format!("{role} model for {}: {}, {size}.", model.subject, model.basis_in_words()),
                theme::FAINT,
            );
        }
    }
    bootstrap(analysis, sheet);
}

fn hazards(diagnostics: &Diagnostics, sheet: &mut Sheet) {
    let highest = diagnostics.hazards.iter().map(|visit| visit.hazard).fold(0.0, f64::max);
    let rows: Vec<_> = (diagnostics.hazards.iter())
        .map(|visit| {
            let hazard =
                format!("{:.1}% {}", 100.0 * visit.hazard, bars::bar(visit.hazard / highest, 6));
            (
                vec![
                    visit.visit.clone(),
                    text::count(visit.at_risk),
                    text::count(visit.left),
                    hazard,
                ],
                theme::PLAIN,
            )
        })
        .collect();
    if !rows.is_empty() {
        sheet.gap();
        sheet.table(&["Dropout", "at risk", "left", "hazard       "], &rows);
    }
}

fn bootstrap(analysis: &Analysis, sheet: &mut Sheet) {
    let Some(bootstrap) = &analysis.bootstrap else { return };
    let mut rows = Vec::new();
    for interval in &bootstrap.intervals {
        let Some(estimate) = analysis.estimate(interval.method, &interval.term) else { continue };
        let term =
            if analysis.terms.len() > 1 { format!(", {}", interval.term) } else { String::new() };
        let ends = interval
            .low
            .zip(interval.high)
            .map(|(low, high)| Figures::to_suit(estimate).interval(low, high));
        let cells = vec![
            format!("{}{term}", interval.method.title()),
            ends.unwrap_or_default(),
            interval.failed.to_string(),
        ];
        rows.push((cells, theme::PLAIN));
    }
    sheet.heading(&format!("Bootstrap of {}", text::counted(bootstrap.samples as f64, "sample")));
    sheet.table(&["", "95% CI", "failed"], &rows);
}
