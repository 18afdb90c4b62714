//! The page that says why each verdict holds: its formula, or what stands in the way.

use super::verdicts;
use crate::identify::{Formula, Repair, Verdict};
use crate::report::wording::Worded;
use crate::text;
use crate::tui::command::VOICE;
use crate::tui::paint::{Sheet, theme};
use crate::tui::{State, command};

pub fn evidence(state: &State, sheet: &mut Sheet) {
    let all = &state.verdicts;
    let (full, target) = (&all.full_law, &all.target_law);
    let mut shown = Vec::new();
    if let Some((question, answer)) = verdicts::question(state).zip(all.estimand.as_ref()) {
        section(sheet, &question, "", answer.verdict, &answer.why.words(VOICE));
        sheet.text(&answer.complete_cases.why.words(VOICE), theme::PLAIN);
        formula(sheet, answer.formula(), &mut shown);
        repairs(sheet, &answer.edits);
    }

    section(
        sheet,
        "Target law",
        "the variables, had nothing been missing",
        target.verdict,
        &target.why.words(VOICE),
    );
    if let Some(refutation) = &target.refutation {
        sheet.item(
            &format!("  {}: ", refutation.structure),
            theme::FAINT,
            &refutation.labels.join(", "),
            theme::BAD,
        );
    }
    formula(sheet, target.formula(), &mut shown);

    section(
        sheet,
        "Full law",
        "the variables, and how they go missing",
        full.verdict,
        &full.why.words(VOICE),
    );
    for path in &full.colluding_paths {
        sheet.item(&format!("  {}: ", path.kind.words()), theme::FAINT, &path.label, theme::BAD);
    }
    formula(sheet, full.formula(), &mut shown);
    repairs(sheet, &full.repairs);

    sheet.heading(&format!("Kind of missingness: {}", all.class.class.code()));
    sheet.text(&all.class.why.words(VOICE), theme::PLAIN);
    let reading = state.graph().reading();
    if state.graph().under_other_reading().is_some() {
        sheet.text(
            &format!(
                "The graph is read as {}: {}. Press w for the other reading.",
                reading.words(),
                reading.meaning()
            ),
            theme::PLAIN,
        );
    }
    if !shown.is_empty() {
        sheet.gap();
        sheet.text(
            "R_x = 1 means that x is recorded. :copy latex copies the formula as LaTeX.",
            theme::FAINT,
        );
    }
}

/// The formula nearest to the user's question.
pub fn latex(state: &State) -> Option<String> {
    let all = &state.verdicts;
    let formula = all
        .estimand
        .as_ref()
        .and_then(|answer| answer.formula())
        .or_else(|| all.target_law.formula())?;
    Some(format!("\\begin{{gather*}}\n{}\n\\end{{gather*}}\n", formula.latex.join(" \\\\\n")))
}

fn section(sheet: &mut Sheet, subject: &str, meaning: &str, verdict: Verdict, sentence: &str) {
    let meaning = if meaning.is_empty() { String::new() } else { format!("  ({meaning})") };
    sheet.gap();
    sheet.row([
        (format!("{subject}: "), theme::HEADING),
        (verdict.words().to_owned(), verdicts::style(verdict)),
        (meaning, theme::FAINT),
    ]);
    sheet.text(&command::reworded(sentence), theme::PLAIN);
}

/// The laws often share a formula, which is then written once.
fn formula(sheet: &mut Sheet, formula: Option<Formula>, shown: &mut Vec<Formula>) {
    let Some(formula) = formula.filter(|formula| !shown.contains(formula)) else { return };
    sheet.gap();
    for line in &formula.text {
        sheet.item("    ", theme::PLAIN, line, theme::STRONG);
    }
    shown.push(formula);
}

fn repairs(sheet: &mut Sheet, repairs: &[Repair]) {
    if !repairs.is_empty() {
        sheet.text("Any one of these added assumptions would be enough:", theme::PLAIN);
    }
    for repair in repairs {
        sheet.item(
            "  • ",
            theme::FAINT,
            &format!("remove {}", text::list(&repair.labels)),
            theme::PLAIN,
        );
    }
}
