//! How a study's answer moves when the missing values depart from what the graph implies.

mod benchmarks;
mod estimated;
mod findings;
mod grid;
mod members;
mod possible;
mod tipping;
mod tracer;
mod visits;
mod widening;

use anyhow::{Context as _, Result, bail, ensure};

pub use self::findings::*;
use self::members::{Member, Members, OnCopies};
use self::tracer::Tracer;
use self::visits::VisitModel;
use super::extrapolation::is_impossible;
use super::{Analysis, Carried, Prepared, Study, cautions, preset, second_looks};
use crate::estimate::{self, Context, Fitted, Memo};
use crate::fit::{Z_95, normal_p};
use crate::graph::{Edge, Preset};
use crate::identify::Route;
use crate::job::{Halt, Job};
use crate::notice::{StudyReason, TrialReason};
use crate::question::{Estimate, Method, Term};
use crate::text;

/// The methods of a route that a departure can follow, the most trusted first.
const SHIFTABLE: [Method; 4] = [Method::Dr, Method::Aipw, Method::Ipw, Method::Regression];

/// Bounds, and the δ and γ curves with their tipping points. It answers even when the graph does
/// not identify the question, starting from the nearest graph that does.
pub fn sensitivity(study: &Study, job: &Job) -> Result<Sensitivity> {
    let asked = &study.options.sensitivity;
    let drawn = study.prepare()?;
    study.confounded().map_or(Ok(()), Err)?;
    let variable = departing_variable(study, &drawn)?;
    let (reference_study, reference, is_self_censoring) = reference(study, &variable)?;
    let prepared = reference_study.prepare()?;
    let score = prepared.require_score()?;
    let quiet = job.quiet();
    let visits =
        VisitModel::new(&reference_study, &prepared, &quiet).map(Halt::split).transpose()?;
    let model = visits.as_ref().and_then(|found| found.as_ref().ok());
    let term = match &asked.term {
        None => &score.terms[model.map_or(score.headline, |it| it.headline(score))],
        Some(label) => score.terms.iter().find(|term| term.label == *label).with_context(|| {
            let all = text::list(score.terms.iter().map(|term| &term.label));
            format!("there is no term {label}; there are {all}")
        })?,
    };
    let range = asked.range.map(|[low, high]| (low, high));
    let mut result = Sensitivity {
        term: term.clone(),
        null: asked.null.or(term.null),
        reference,
        is_self_censoring,
        // It stands only where the term does rest on one row or cluster.
        base: Err(StudyReason::RestsOnOneUnit {
            term: term.label.clone(),
            is_cluster: term.is_in_one_cluster,
        }
        .into()),
        contradiction: None,
        bounds: estimate::bounds(score, term, range, &prepared.frame).map(with_interval),
        instrument_bounds: None,
        estimated: None,
        curves: Vec::new(),
        no_tilt: None,
        grid: None,
        fates: None,
        benchmarks: Vec::new(),
        warnings: cautions::about_the_input(study, &drawn)?,
        variable,
    };
    if let (Err(reason), Some(_)) = (&result.bounds, range) {
        bail!(reason.clone());
    }
    result.warnings.extend(cautions::small_groups(std::slice::from_ref(term)));
    if cautions::rests_on_one_unit(term) {
        return Ok(result);
    }
    result.estimated = estimated::find(&drawn, &result, Analysis::start(study, &drawn), &quiet)?;
    let witnesses = drawn.assumed_route().map(|route| route.witnesses.clone());
    let narrower = drawn.instrument_bounds(study, term, &quiet)?;
    result.instrument_bounds = witnesses.zip(narrower).filter(|_| result.bounds.is_ok());
    let is_assumed = study.options.after_dropout.is_some();
    result.fates = match &visits {
        Some(Err(reason)) if is_assumed => {
            result.base = Err(reason.clone());
            return Ok(result);
        }
        Some(Err(reason)) => Some(Err(reason.clone())),
        _ => model.and_then(|model| model.fates(term)),
    };
    let methods = &study.options.methods;
    let is_outranked = methods.iter().any(|it| matches!(it, Method::Dr | Method::Aipw));
    let is_em =
        |model: &VisitModel| methods.contains(&Method::Em) && !is_outranked && model.is_em();
    if let Some(model) = model.filter(|model| is_assumed || is_em(model)) {
        follow(study, &prepared, Members::of_visits(model, term), term, &mut result, job)?;
    } else if !methods.iter().any(|method| SHIFTABLE.contains(method)) {
        result.base = Err(TrialReason::CannotDepart(methods.clone()).into());
    } else {
        match Halt::split(prepared.carry_out(&quiet))? {
            Err(reason) => result.base = Err(reason),
            Ok((route, carried)) => {
                trace(study, &prepared, (route, carried), term, &mut result, job)?;
                // A shadow is tied to the indicator once the self-censoring is taken out, which is no fault.
                if let (Ok(base), None) = (&result.base, drawn.assumed_route()) {
                    let (study, route) = (&reference_study, Some(route));
                    result.contradiction =
                        second_looks::contradiction_of(study, &prepared, route, base, &quiet)?;
                }
            }
        }
    }
    Ok(result)
}

/// The most trusted of the `asked` methods that can be shifted, on a route whose own is `best`.
fn chosen_method(asked: &[Method], best: Method) -> Method {
    // As in an analysis, asking for both of these is asking for the best weighting there is.
    let is_open = [Method::Ipw, Method::Dr].iter().all(|it| asked.contains(it));
    let is_asked = |method: &Method| asked.contains(method) || is_open && *method == best;
    // A route with no doubly robust method may still weight.
    let weighting = (best != Method::Dr).then_some(Method::Ipw);
    [best].into_iter().chain(weighting).chain(SHIFTABLE).find(is_asked).unwrap_or(best)
}

/// Finds a route's estimate with no departure, and the curves from it.
fn trace(
    study: &Study,
    prepared: &Prepared,
    (route, carried): (&Route, Carried),
    term: &Term,
    result: &mut Sensitivity,
    job: &Job,
) -> Result<()> {
    let (score, quiet) = (prepared.require_score()?, job.quiet());
    let method = chosen_method(&study.options.methods, carried.best_method());
    let (context, memo) = (prepared.context(&quiet), Memo::of_first_copy());
    let (direct, imputed) = match carried {
        Carried::Direct(_) => {
            // Fitted again, so that each tilt takes its terms from this fit and starts from it.
            let context = Context { memo: &memo, ..context };
            let fitted = Fitted::new(route, score, context)?;
            (Some(Member { context, route, score, term, fitted }), None)
        }
        Carried::OnCopies(copies) => {
            match Halt::split(OnCopies::new(&copies, score, term, method, result))? {
                Ok(imputed) => (None, Some(imputed)),
                Err(reason) => {
                    result.base = Err(reason);
                    return Ok(());
                }
            }
        }
    };
    let members = match &imputed {
        Some(imputed) => imputed.members(term, method, context),
        None => Members::new(Vec::from_iter(direct), method, None),
    };
    follow(study, prepared, members, term, result, job)
}

/// From `members`, which come with their estimate at no departure.
fn follow<'a>(
    study: &'a Study,
    prepared: &'a Prepared,
    members: Result<(Members<'a>, Estimate), Halt>,
    term: &'a Term,
    result: &mut Sensitivity,
    job: &'a Job,
) -> Result<()> {
    let score = prepared.require_score()?;
    match Halt::split(members)? {
        Err(reason) => result.base = Err(reason),
        Ok((_, base)) if study.options.extrapolate && is_impossible(&base, prepared) => {
            result.base = Err(StudyReason::PastEveryValue.into());
        }
        Ok((members, base)) => {
            result.base = Ok(base.clone());
            Tracer { study, prepared, members, score, term, job }.complete(&base, result)?;
        }
    }
    Ok(())
}

/// The one asked for; else, among the question's partly missing variables, one that censors itself, or the first.
fn departing_variable(study: &Study, prepared: &Prepared) -> Result<String> {
    let is_partial = |name: &&String| prepared.frame.has_gaps(name);
    let partial: Vec<&String> =
        prepared.require_score()?.variables.iter().filter(is_partial).collect();
    if let Some(name) = &study.options.sensitivity.variable {
        ensure!(partial.contains(&name), "{name} is not a partly missing variable of the question");
        return Ok(name.clone());
    }
    let censored = partial.iter().find(|name| !self_censoring_edges(study, name).is_empty());
    let chosen = censored
        .or(partial.first())
        .context("no value that the question needs is missing, so there is nothing to vary")?;
    Ok((*chosen).clone())
}

fn self_censoring_edges(study: &Study, variable: &str) -> Vec<Edge> {
    let graph = &study.graph;
    let ends = graph.find(variable).and_then(|id| Some((id, graph.indicator_of(id)?)));
    let edges = ends
        .into_iter()
        .flat_map(|(from, to)| [Edge::directed(from, to), Edge::bidirected(from, to)]);
    edges.filter(|&edge| graph.has_edge(edge)).collect()
}

/// The study that a departure of zero stands for, what that is, and whether the
/// variable censors itself.
fn reference(study: &Study, variable: &str) -> Result<(Study, Zero, bool)> {
    let mut reference = study.clone();
    let mut removed = self_censoring_edges(study, variable);
    let is_self_censoring = !removed.is_empty();
    removed.iter().for_each(|&edge| _ = reference.graph.remove_edge(edge));

    if !reference.can_be_adjusted() {
        let edit = reference
            .identify_by_rules()
            .estimand
            .and_then(|answer| answer.edits.into_iter().next());
        removed.extend(edit.into_iter().flat_map(|edit| edit.edges));
        removed.iter().for_each(|&edge| _ = reference.graph.remove_edge(edge));
    }
    let zero = if !reference.can_be_adjusted() {
        reference = study
            .with_preset(preset(study, Preset::Mar, Some(&study.graph.variable_names()))?.graph);
        Zero::MarPreset
    } else if removed.is_empty() {
        Zero::AsDrawn
    } else {
        Zero::Without(removed.iter().map(|&edge| study.graph.edge_label(edge)).collect())
    };
    Ok((reference, zero, is_self_censoring))
}

fn with_interval([lower, upper]: [Estimate; 2]) -> Bounds {
    let apart = (upper.estimate - lower.estimate) / lower.se.max(upper.se).max(f64::MIN_POSITIVE);
    let (mut narrow, mut wide) = (1.6, Z_95);
    for _ in 0..50 {
        let middle = f64::midpoint(narrow, wide);
        if normal_p(middle) + normal_p(middle + apart) > 0.1 {
            narrow = middle
        } else {
            wide = middle
        }
    }
    let share = wide / Z_95;
    Bounds {
        low: lower.estimate,
        high: upper.estimate,
        interval_low: lower.estimate + share * (lower.low - lower.estimate),
        interval_high: upper.estimate + share * (upper.high - upper.estimate),
    }
}
