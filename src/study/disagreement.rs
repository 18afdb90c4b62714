//! Holding each method against the doubly robust one, which forgives the most.

use anyhow::Result;

use super::{Analysis, Prepared, Study};
use crate::estimate::{EdgeTest, ModelRole, ModelSummary, describe_mechanism};
use crate::fit::{Form, Z_95};
use crate::job::{Cancelled, Halt, Job};
use crate::question::{Estimate, Method, Warning, Withheld};
use crate::text;

/// When both of two methods are right, they differ by less than the larger standard error.
const DOUBTFUL_GAP: f64 = 2.5;
pub(super) const IMPOSSIBLE_GAP: f64 = 3.5;
const UNSTEADY_RATIO: f64 = 1.5;

/// Warns of a justified method that is far from `dr`, and withholds one of the likelihood's
/// when its model's form is to blame. Returns whether it withheld any.
pub(super) fn check(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<bool> {
    let has = |wanted: fn(Method) -> bool| analysis.estimates.iter().any(|it| wanted(it.method));
    let has_both = has(|method| method == Method::Dr) && has(|method| method == Method::Ipw);
    let needs_own_fit = has(Method::uses_likelihood) && !has_both;
    let own_fit = needs_own_fit.then(|| robust_alone(study, prepared, job)).transpose()?;
    let robust = own_fit.as_ref().unwrap_or(analysis);
    let mut gaps: Vec<(f64, Method, String)> = Vec::new();
    for own in analysis.estimates.iter().filter(|estimate| estimate.justified) {
        let Some(robust) = yardstick(robust, own) else { continue };
        let gap = (own.estimate - robust.estimate).abs() / error(own).max(error(robust));
        let term = if own.term == "mean" { String::new() } else { format!(" for {}", own.term) };
        let [theirs, ours] = [own.estimate, robust.estimate].map(text::number);
        gaps.extend((gap > DOUBTFUL_GAP).then(|| {
            let (method, other) = (own.method, robust.method);
            (gap, method, format!("{method} gives {theirs}{term} and {other} gives {ours}"))
        }));
    }
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let is_far_off = |&method: &Method| {
        method.uses_likelihood()
            && gaps.iter().any(|&(gap, own, _)| own == method && gap > IMPOSSIBLE_GAP)
    };
    let far_off: Vec<Method> = Method::ALL.into_iter().filter(is_far_off).collect();
    let withholds = !far_off.is_empty() && blames_form(robust, prepared, job)?;
    if withholds {
        let reason = "The likelihood's models do not fit: weighting, which allows more curves and interactions, gives a very different answer.";
        for &method in &far_off {
            analysis.withheld.push(Withheld { method, reason: reason.to_owned() });
            analysis.likelihood.methods.forget(method);
        }
        analysis.estimates.retain(|estimate| !far_off.contains(&estimate.method));
        gaps.retain(|(_, method, _)| !far_off.contains(method));
    }
    if let Some((_, _, fact)) = gaps.first() {
        let message = format!(
            "The methods disagree by more than chance: {fact}. A model or the graph is wrong; dr forgives the most."
        );
        analysis.warnings.push(Warning::new("methods-disagree", message));
    }
    analysis.warnings.extend(unsteady(analysis));
    Ok(withholds)
}

/// Outcome models should add precision. Where they cost much of it, they are extrapolating.
fn unsteady(analysis: &Analysis) -> Option<Warning> {
    let term = &analysis.terms.get(analysis.headline)?.label;
    let [dr, ipw] = [Method::Dr, Method::Ipw].map(|method| analysis.estimate(method, term));
    let ratio = dr?.se / ipw.filter(|ipw| ipw.se > 0.0)?.se;
    let message = format!(
        "The standard error of dr is {ratio:.1} times that of ipw, so its outcome models rest on few rows \
         somewhere. Compare it with the other methods, and with --basis linear."
    );
    (ratio > UNSTEADY_RATIO).then(|| Warning::new("unsteady", message))
}

/// What `own` is held against. A skewed variable both biases the likelihood and makes `dr` too noisy
/// to show it, so `ipw` stands in where it is the more precise and `dr` bears it out.
fn yardstick<'a>(robust: &'a Analysis, own: &Estimate) -> Option<&'a Estimate> {
    let dr = robust.estimate(Method::Dr, &own.term)?;
    let stands_in = |ipw: &&Estimate| {
        own.method.uses_likelihood()
            && error(ipw) < error(dr)
            && (ipw.estimate - dr.estimate).abs() < error(dr)
    };
    robust.estimate(Method::Ipw, &own.term).filter(stands_in).or(Some(dr))
}

pub(super) fn robust_alone(study: &Study, prepared: &Prepared, job: &Job) -> Result<Analysis> {
    let mut alone = study.clone();
    alone.options.methods = vec![Method::Ipw, Method::Dr];
    Analysis::of_estimates(&alone, prepared, job)
}

/// The standard error that an interval's width implies, which counts any widening.
pub(super) fn error(estimate: &Estimate) -> f64 {
    (estimate.high - estimate.low) / (2.0 * Z_95)
}

/// Whether a gap from `robust` is the likelihood's fault: `dr` had more than straight lines, and the
/// data do not contradict the graph, under which the two would have no reason to agree.
pub(super) fn blames_form(
    robust: &Analysis,
    prepared: &Prepared,
    job: &Job,
) -> Result<bool, Cancelled> {
    let is_flexible = |model: &ModelSummary| {
        model.role == ModelRole::Outcome && (model.basis == Form::Spline || !model.added.is_empty())
    };
    if !robust.diagnostics.iter().flat_map(|diagnostics| &diagnostics.models).any(is_flexible) {
        return Ok(false);
    }
    let Some(mechanism) = &prepared.identification.full_law.mechanism else { return Ok(true) };
    let report = describe_mechanism(mechanism, &mechanism.indicators, prepared.context(job));
    Ok(!Halt::split(report)?.unwrap_or_default().edge_tests.iter().any(EdgeTest::rejects))
}
