//! Doubts that only the finished estimates can raise: tiny groups, and methods that disagree.

use anyhow::Result;

use super::{Analysis, Prepared, Study};
use crate::estimate::ModelRole;
use crate::fit::Form;
use crate::job::Job;
use crate::question::{Estimate, Link, Method, Score, Term, Warning, Withheld};
use crate::text;

/// When both of two methods are right, they differ by less than the larger standard error.
const DOUBTFUL_GAP: f64 = 2.5;
const IMPOSSIBLE_GAP: f64 = 3.5;

/// The sandwich of a group with one row is zero, so its terms get no weighting estimate.
pub(super) fn note_small_groups(score: &Score, analysis: &mut Analysis) {
    let is_lone =
        |label: &str| score.terms.iter().any(|term| term.label == label && term.rarest.1 < 2.0);
    analysis
        .estimates
        .retain(|estimate| estimate.method.uses_likelihood() || !is_lone(&estimate.term));
    let small = score
        .terms
        .iter()
        .map(|term| &term.rarest)
        .filter(|(_, people)| *people < Term::FEW_PEOPLE);
    if let Some((group, people)) = small.min_by(|a, b| a.1.total_cmp(&b.1)) {
        let effect = if *people < 2.0 {
            "are left out"
        } else {
            "have wider intervals, and are still rough"
        };
        let rows = text::counted(*people, "complete row");
        let message =
            format!("With only {rows} in {group}, the terms that rest on so few {effect}.");
        analysis.warnings.push(Warning::new("small-group", message));
    }
}

/// Which of two levels is the event is plain only for the likes of yes and 1.
pub(super) fn name_event(score: &Score) -> Option<Warning> {
    let label = &score.outcomes.first().filter(|_| score.link == Link::Logit)?.label;
    let is_plain =
        ["=1", "=yes", "=true"].iter().any(|level| label.to_lowercase().ends_with(level));
    let message = format!(
        "The regression is for the odds of {label}; --reference {label} would make the other level the event."
    );
    (!is_plain).then(|| Warning::new("event", message))
}

/// Holds each justified method against the doubly robust one. The likelihood's models are
/// straight, so where a curved fit puts the answer far from theirs, they are withheld.
pub(super) fn compare_methods(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let has = |wanted: fn(Method) -> bool| {
        analysis.estimates.iter().any(|estimate| wanted(estimate.method))
    };
    let (robust, diagnostics) =
        if has(Method::uses_likelihood) && !has(|method| method == Method::Dr) {
            let mut alone = study.clone();
            alone.options.methods = vec![Method::Dr];
            let alone = Analysis::of_estimates(&alone, prepared, job)?;
            (alone.estimates, alone.diagnostics)
        } else {
            (analysis.estimates.clone(), analysis.diagnostics.clone())
        };
    let mut models = diagnostics.iter().flat_map(|diagnostics| &diagnostics.models);
    let is_curved =
        models.any(|model| model.role == ModelRole::Outcome && model.basis == Form::Spline);
    let blames_form = is_curved && !analysis.edge_tests.iter().any(|test| test.rejects());
    let mut gaps: Vec<(f64, Method, String)> = Vec::new();
    for own in analysis.estimates.iter().filter(|estimate| estimate.justified) {
        let same = |other: &&Estimate| other.method == Method::Dr && other.term == own.term;
        let Some(robust) = robust.iter().find(same) else { continue };
        let error = |estimate: &Estimate| (estimate.high - estimate.low) / (2.0 * crate::fit::Z_95);
        let gap = (own.estimate - robust.estimate).abs() / error(own).max(error(robust));
        let term = if own.term == "mean" { String::new() } else { format!(" for {}", own.term) };
        let [theirs, ours] = [own.estimate, robust.estimate].map(text::number);
        gaps.extend((gap > DOUBTFUL_GAP).then(|| {
            (gap, own.method, format!("{} gives {theirs}{term} and dr gives {ours}", own.method))
        }));
    }
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    for method in Method::ALL.into_iter().filter(|method| blames_form && method.uses_likelihood()) {
        if gaps.iter().any(|&(gap, own, _)| own == method && gap > IMPOSSIBLE_GAP) {
            let reason = "The likelihood's straight-line models do not fit: dr, which fits curves, gives a very different answer.";
            analysis.withheld.push(Withheld { method, reason: reason.to_owned() });
            analysis.estimates.retain(|estimate| estimate.method != method);
            gaps.retain(|&(_, own, _)| own != method);
        }
    }
    if let Some((_, _, fact)) = gaps.first() {
        let message = format!(
            "The methods disagree by more than chance: {fact}. A model or the graph is wrong; dr forgives the most."
        );
        analysis.warnings.push(Warning::new("methods-disagree", message));
    }
    Ok(())
}
