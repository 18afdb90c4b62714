//! An identification as text for a terminal, and as JSON.

use serde_json::{Value, json};

use super::plain::Page;
use crate::identify::{
    Answer, ColludingPath, Formula, FullLaw, Identification, PathKind, Repair, Route, TargetLaw,
};
use crate::report::wording::{Voice, Worded};
use crate::text;

/// The text shows this many colluding paths, and edges of one repair. The JSON has them all.
const ITEMS_SHOWN: usize = 10;

/// Every verdict with its evidence. Without `in_full` there are no formulas, and no repairs to the
/// full law if the question is answerable anyway.
pub fn text(found: &Identification, in_full: bool) -> String {
    let Identification { full_law, target_law, class, estimand } = found;
    let mut page = Page::default();

    section(&mut page, "Full law", full_law.verdict.words(), &full_law.why.words(Voice::FLAGS));
    if full_law.colluding_paths.len() > 1 {
        let line = |path: &ColludingPath| match path.kind {
            PathKind::Longer => path.label.clone(),
            kind => format!("{} ({})", path.label, kind.words()),
        };
        let paths = shortened(full_law.colluding_paths.iter().map(line).collect());
        listing(&mut page, "Colluding paths:", &paths);
    }
    if in_full || !estimand.as_ref().is_some_and(|answer| answer.verdict.is_identified()) {
        removals(&mut page, "Repairs, each an added assumption:", &full_law.repairs);
    }
    if in_full {
        formula(&mut page, full_law.formula());
    }

    section(
        &mut page,
        "Target law",
        target_law.verdict.words(),
        &target_law.why.words(Voice::FLAGS),
    );
    if in_full && !full_law.verdict.is_identified() {
        formula(&mut page, target_law.formula());
    }

    if let Some(answer) = estimand {
        section(&mut page, "Estimand", answer.words(), &answer.why.words(Voice::FLAGS));
        if answer.complete_cases.why.words(Voice::FLAGS) != answer.why.words(Voice::FLAGS) {
            page.paragraph(&answer.complete_cases.why.words(Voice::FLAGS));
        }
        let heading = "Edits that make it answerable, each an added assumption:";
        removals(&mut page, heading, &answer.edits);
        if in_full && answer.routes.first() != target_law.route.as_ref() {
            formula(&mut page, answer.formula());
        }
    }

    section(&mut page, "Missingness", class.class.code(), &class.why.words(Voice::FLAGS));
    page.finish()
}

fn section(page: &mut Page, title: &str, verdict: &str, sentence: &str) {
    page.heading(&format!("{title}: {verdict}"));
    page.paragraph(sentence);
}

fn listing(page: &mut Page, heading: &str, items: &[String]) {
    if !items.is_empty() {
        page.paragraph(heading);
        items.iter().for_each(|item| page.item(item));
    }
}

fn removals(page: &mut Page, heading: &str, repairs: &[Repair]) {
    let line = |repair: &Repair| format!("remove {}", text::list(shortened(repair.labels.clone())));
    listing(page, heading, &repairs.iter().map(line).collect::<Vec<_>>());
}

fn formula(page: &mut Page, formula: Option<Formula>) {
    listing(page, "Formula:", &formula.map_or_else(Vec::new, |formula| formula.text));
}

fn shortened(mut items: Vec<String>) -> Vec<String> {
    if items.len() > ITEMS_SHOWN + 1 {
        let more = items.len() - ITEMS_SHOWN;
        items.truncate(ITEMS_SHOWN);
        items.push(format!("{more} more"));
    }
    items
}

/// An object with `full_law`, `target_law`, `missingness` and, given a query, `estimand`.
pub fn json(found: &Identification) -> Value {
    let class = &found.class;
    let mut object = json!({
        "full_law": full_law_json(&found.full_law),
        "target_law": target_law_json(&found.target_law),
        "missingness": {"class": class.class.code(), "because": class.because, "sentence": class.why.words(Voice::FLAGS)},
    });
    if let Some(answer) = &found.estimand {
        object["estimand"] = answer_json(answer);
    }
    object
}

/// The `full_law` object alone.
pub fn full_law_json(law: &FullLaw) -> Value {
    json!({
        "verdict": law.verdict.code(),
        "colluding_paths": law.colluding_paths.iter().map(path_json).collect::<Value>(),
        "repairs": repairs_json(&law.repairs),
        "sentence": law.why.words(Voice::FLAGS),
        "formula": formula_json(law.formula()),
    })
}

fn target_law_json(law: &TargetLaw) -> Value {
    let refutation = law.refutation.as_ref().map(|refutation| {
        json!({"structure": refutation.structure, "variables": refutation.variables, "edges": refutation.labels})
    });
    json!({
        "verdict": law.verdict.code(),
        "sentence": law.why.words(Voice::FLAGS),
        "route": law.route.as_ref().map(Route::code),
        "plan": law.plan().map(|plan| plan.rule().code()),
        "refutation": refutation,
        "formula": formula_json(law.formula()),
    })
}

fn answer_json(answer: &Answer) -> Value {
    let complete_cases = &answer.complete_cases;
    json!({
        "verdict": answer.verdict.code(),
        "sentence": answer.why.words(Voice::FLAGS),
        "routes": answer.routes.iter().map(Route::code).collect::<Value>(),
        "complete_cases": {"valid": complete_cases.valid, "sentence": complete_cases.why.words(Voice::FLAGS)},
        "contradiction": answer.contradiction,
    "leans_on_absent_edges": answer.leans_on_absent_edges,
        "obstacle": answer.obstacle.as_ref().map(path_json),
        "edits": repairs_json(&answer.edits),
        "formula": formula_json(answer.formula()),
    })
}

fn path_json(path: &ColludingPath) -> Value {
    json!({"variable": path.variable, "nodes": path.nodes, "kind": path.kind.words(), "path": path.label})
}

fn repairs_json(repairs: &[Repair]) -> Value {
    repairs.iter().map(|repair| repair.labels.clone()).collect()
}

fn formula_json(formula: Option<Formula>) -> Value {
    formula.map_or(Value::Null, |formula| json!({"text": formula.text, "latex": formula.latex}))
}
