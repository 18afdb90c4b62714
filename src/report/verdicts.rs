//! An identification: each verdict with its evidence.

use serde_json::{Value, json};

use super::blocks::plain::Plain;
use super::blocks::{Block, Medium, Tone};
use super::wording::{Voice, Worded};
use crate::graph::Graph;
use crate::identify::{
    Adjustment, Answer, ColludingPath, FullLaw, Identification, IdentifyingFormula, PathKind,
    Refutation, Repair, Route, TargetLaw, Verdict,
};
use crate::notice::{Confounding, RefutationKind};
use crate::text;

/// Without `in_full` there are no formulas, and no repairs to the full law if the question is answerable anyway.
pub(crate) fn text(found: &Identification, in_full: bool) -> String {
    let mut out = Plain::default();
    write(found, in_full, &mut out);
    out.finish()
}

pub(super) fn write(found: &Identification, in_full: bool, out: &mut impl Medium) {
    let Identification { full_law: full, target_law: target, estimand, .. } = found;
    let is_answered = estimand.as_ref().is_some_and(Answer::is_answerable);
    full_law(full, in_full || !is_answered, out);
    formula(in_full.then(|| full.formula()).flatten(), out);
    target_law(target, out);
    formula((in_full && !full.verdict.is_identified()).then(|| target.formula()).flatten(), out);
    found
        .target_witnesses
        .iter()
        .filter(|_| estimand.is_none())
        .for_each(|it| super::assumed::assumption(it, out));
    if let Some(own) = estimand {
        answer("Estimand", own, out);
        let is_new = own.routes.first() != target.route.as_ref();
        formula((in_full && is_new).then(|| own.formula()).flatten(), out);
    }
    class(found, out);
}

pub(crate) fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Identified => Tone::Good,
        Verdict::NotIdentified => Tone::Bad,
        Verdict::Undetermined => Tone::Caution,
    }
}

pub(crate) fn full_law<M: Medium>(law: &FullLaw, with_repairs: bool, out: &mut M) {
    let label = format!("Full law: {}", law.verdict.words());
    out.add(Block::Labelled(tone(law.verdict), label, law.why.words(M::VOICE)));
    // The sentence names a path that is the only one.
    if law.colluding_paths.len() > 1 {
        let line = |path: &ColludingPath| match path.kind {
            PathKind::Longer => path.label.clone(),
            kind => format!("{} ({})", path.label, kind.words()),
        };
        out.paragraph("Colluding paths:");
        out.list("", Tone::Plain, shortened::<M>(law.colluding_paths.iter().map(line).collect()));
    }
    if with_repairs {
        removals("Repairs, each an added assumption:", &law.repairs, out);
    }
}

pub(crate) fn target_law<M: Medium>(law: &TargetLaw, out: &mut M) {
    let label = format!("Target law: {}", law.verdict.words());
    out.add(Block::Labelled(tone(law.verdict), label, law.why.words(M::VOICE)));
    core(law.refutation.as_ref(), out);
}

/// The sentence names the edges of any other structure.
fn core(refutation: Option<&Refutation>, out: &mut impl Medium) {
    if let Some(found) = refutation.filter(|it| it.structure == RefutationKind::TwoWorlds) {
        out.listing("Edges that allow it", &found.labels);
    }
}

/// `subject` is what the medium calls the question.
pub(crate) fn answer<M: Medium>(subject: &str, answer: &Answer, out: &mut M) {
    let label = format!("{subject}: {}", answer.words());
    let tone = if answer.contradiction.is_some() { Tone::Caution } else { tone(answer.verdict) };
    out.add(Block::Labelled(tone, label, answer.why.words(M::VOICE)));
    answer.adjustment.iter().for_each(|it| adjustment(it, out));
    core(answer.refutation.as_ref(), out);
    if let Some(path) = answer.obstacle.as_ref().filter(|_| answer.refutation.is_some()) {
        out.listing("Colluding path", std::slice::from_ref(&path.label));
    }
    if answer.complete_cases.why != answer.why {
        out.paragraph(answer.complete_cases.why.words(M::VOICE));
    }
    removals("Edits that make it answerable, each an added assumption:", &answer.edits, out);
    super::assumed::ways(answer, out);
}

fn adjustment(found: &Adjustment, out: &mut impl Medium) {
    let sentences = found.sentence(found.all().len()).into_iter().chain(found.assumed());
    sentences.for_each(|sentence| out.paragraph(sentence));
    if !found.removals.is_empty() {
        out.paragraph("Edits that end the confounding, each an added assumption:");
        out.list("", Tone::Plain, found.removals.iter().map(|(_, edge)| format!("remove {edge}")));
    }
}

pub(crate) fn class<M: Medium>(Identification { class, .. }: &Identification, out: &mut M) {
    out.labelled(format!("Missingness: {}", class.class.name()), class.why.words(M::VOICE));
}

/// Nothing when both readings of the graph are the same.
pub(crate) fn reading(graph: &Graph) -> Option<String> {
    let reading = graph.under_other_reading().map(|_| graph.reading())?;
    Some(format!("The graph is read as {}: {}.", reading.words(), reading.meaning()))
}

fn removals<M: Medium>(lead: &str, repairs: &[Repair], out: &mut M) {
    if !repairs.is_empty() {
        out.paragraph(lead);
        let edges = repairs.iter().map(|it| text::list(shortened::<M>(it.labels.clone())));
        out.list("", Tone::Plain, edges.map(|edges| format!("remove {edges}")));
    }
}

fn formula(formula: Option<IdentifyingFormula>, out: &mut impl Medium) {
    formula.into_iter().for_each(|formula| out.add(Block::Formula(formula)));
}

fn shortened<M: Medium>(mut items: Vec<String>) -> Vec<String> {
    if items.len().saturating_sub(1) > M::MOST_LISTED {
        let more = items.split_off(M::MOST_LISTED).len();
        items.push(format!("{more} more"));
    }
    items
}

/// An object with `full_law`, `target_law`, `missingness` and, given a query, `estimand`.
pub(crate) fn json(found: &Identification) -> Value {
    let class = &found.class;
    let mut object = json!({
        "full_law": full_law_json(&found.full_law),
        "target_law": target_law_json(&found.target_law),
        "missingness": {"class": class.class.name(), "because": class.because, "sentence": class.why.words(Voice::FLAGS)},
    });
    object["target_law"]["with_assumption"] =
        json!(found.target_witnesses.as_ref().map(super::assumed::witnesses_json));
    if let Some(answer) = &found.estimand {
        object["estimand"] = answer_json(answer);
    }
    object
}

/// The `full_law` object alone.
pub(crate) fn full_law_json(law: &FullLaw) -> Value {
    json!({
        "verdict": law.verdict.name(),
        "colluding_paths": law.colluding_paths.iter().map(path_json).collect::<Value>(),
        "repairs": repairs_json(&law.repairs),
        "sentence": law.why.words(Voice::FLAGS),
        "formula": formula_json(law.formula()),
    })
}

fn target_law_json(law: &TargetLaw) -> Value {
    json!({
        "verdict": law.verdict.name(),
        "sentence": law.why.words(Voice::FLAGS),
        "route": law.route.as_ref().map(Route::code),
        "plan": law.plan().map(|plan| plan.rule().name()),
        "refutation": law.refutation.as_ref().map(refutation_json),
        "formula": formula_json(law.formula()),
    })
}

fn answer_json(answer: &Answer) -> Value {
    let complete_cases = &answer.complete_cases;
    json!({
        "verdict": answer.verdict.name(),
        "sentence": answer.why.words(Voice::FLAGS),
        "adjustment": answer.adjustment.as_ref().map(adjustment_json),
        "routes": answer.routes.iter().map(Route::code).collect::<Value>(),
        "complete_cases": {"valid": complete_cases.valid, "sentence": complete_cases.why.words(Voice::FLAGS)},
        "contradiction": answer.contradiction,
        "leans_on_absent_edges": answer.leans_on_absent_edges,
        "obstacle": answer.obstacle.as_ref().map(path_json),
        "refutation": answer.refutation.as_ref().map(refutation_json),
        "edits": repairs_json(&answer.edits),
        "with_assumption": answer.with_assumption.as_ref().map(|it| super::assumed::witnesses_json(&it.witnesses)),
        "openings": super::assumed::openings_json(&answer.openings),
        "formula": formula_json(answer.formula()),
    })
}

pub(super) fn adjustment_json(found: &Adjustment) -> Value {
    let (fault, path) = match &found.fault {
        None => (None, None),
        Some(Confounding::NotCausal) => (Some("not-causal"), None),
        Some(Confounding::NoSet { path, .. }) => (Some("no-set"), Some(path)),
        Some(Confounding::LeftOpen { path }) => (Some("left-open"), Some(path)),
        Some(Confounding::Affected { path, is_mediator: true, .. }) => {
            (Some("mediator"), Some(path))
        }
        Some(Confounding::Affected { path, .. }) => (Some("consequence"), Some(path)),
        Some(Confounding::Later { .. }) => (Some("measured-later"), None),
    };
    let is_valid = fault.is_none();
    json!({
        "outcome": found.query.outcome,
        "treatments": found.query.treatments,
        "valid": is_valid,
        "set": is_valid.then(|| found.all()),
        "sets": is_valid.then_some(&found.confounders),
        "source": found.warrant,
        "fault": fault,
        "path": path,
        "removals": found.removals.iter().map(|(_, edge)| edge.as_str()).collect::<Value>(),
        "assumes": found.assumptions(),
    })
}

fn refutation_json(refutation: &Refutation) -> Value {
    json!({"structure": refutation.structure, "variables": refutation.variables, "edges": refutation.labels})
}

fn path_json(path: &ColludingPath) -> Value {
    json!({"variable": path.variable, "nodes": path.nodes, "kind": path.kind.words(), "path": path.label})
}

fn repairs_json(repairs: &[Repair]) -> Value {
    repairs.iter().map(|repair| repair.labels.clone()).collect()
}

fn formula_json(formula: Option<IdentifyingFormula>) -> Value {
    formula.map_or(Value::Null, |formula| json!({"text": formula.text, "latex": formula.latex}))
}
