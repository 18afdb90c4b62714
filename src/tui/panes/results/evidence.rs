//! The page that says why each verdict holds: its formula, or what stands in the way.

use super::verdicts::question;
use crate::identify::IdentifyingFormula;
use crate::notice::RefutationKind;
use crate::report::blocks::{Block, Medium};
use crate::report::verdicts;
use crate::tui::State;
use crate::tui::paint::Sheet;

pub(crate) fn evidence(state: &State, sheet: &mut Sheet) {
    let all = &state.verdicts;
    // The laws often share a formula, which is then written once.
    let mut shown = Vec::new();
    let mut formula = |formula: Option<IdentifyingFormula>, sheet: &mut Sheet| {
        if let Some(formula) = formula.filter(|formula| !shown.contains(formula)) {
            shown.push(formula.clone());
            sheet.add(Block::Formula(formula));
        }
    };
    if let Some((question, answer)) = question(state).zip(all.estimand.as_ref()) {
        verdicts::answer(&question, answer, sheet);
        formula(answer.formula(), sheet);
    }
    verdicts::target_law(&all.target_law, sheet);
    let refutation = all.target_law.refutation.as_ref();
    if let Some(refutation) = refutation.filter(|it| it.structure != RefutationKind::TwoWorlds) {
        sheet.listing(&refutation.structure.to_string(), &refutation.labels);
    }
    formula(all.target_law.formula(), sheet);
    verdicts::full_law(&all.full_law, true, sheet);
    formula(all.full_law.formula(), sheet);
    verdicts::class(all, sheet);
    if let Some(reading) = verdicts::reading(state.graph()) {
        sheet.paragraph(reading + " Press w for the other reading.");
    }
    sheet.gap();
    sheet.aside("The target law is the variables, had nothing been missing. The full law adds how they go missing.");
    if !all.disputed().is_empty() {
        sheet.aside("In the panes, W shows two worlds that give the same data and differ in what is not identified.");
    }
    if !shown.is_empty() {
        sheet.aside("R_x = 1 means that x is recorded. :copy latex copies the formula as LaTeX.");
    }
}

/// The formula nearest to the user's question.
pub(crate) fn latex(state: &State) -> Option<String> {
    let all = &state.verdicts;
    let own = all.estimand.as_ref().and_then(|answer| answer.formula());
    let formula = own.or_else(|| all.target_law.formula())?;
    Some(format!("\\begin{{gather*}}\n{}\n\\end{{gather*}}\n", formula.latex.join(" \\\\\n")))
}
