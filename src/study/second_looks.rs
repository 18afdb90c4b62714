//! The headline under neighbouring graphs: with the edges that the data call for, and under the other
//! reading.

use anyhow::Result;

use super::{Analysis, Prepared, Study, extrapolation};
use crate::estimate::{EdgeTest, MechanismReport, describe_mechanism, describe_on_copies};
use crate::fit::thresholds::MATERIAL_MOVE;
use crate::graph::{Edge, Reading};
use crate::identify::{Contradiction, Route};
use crate::job::{Cancelled, Halt, Job};
use crate::question::{Estimate, Method};

const FEW_CELLS: usize = 50_000;

/// The headline's term with the same arrows read the other way.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    pub reading: Reading,
    pub estimate: Estimate,
}

/// Tests the graph's absent edges, and gives the odds ratios of the indicators outside `listed`.
/// `route` is the one that the estimates took.
pub(super) fn mechanism(
    prepared: &Prepared,
    route: Option<&Route>,
    listed: &[String],
    job: &Job,
) -> Result<MechanismReport, Cancelled> {
    let Some(mechanism) = prepared.identification.full_law.mechanism.as_ref().or(prepared.guide())
    else {
        return Ok(MechanismReport::default());
    };
    let is_on_copies =
        mechanism.reading == Reading::Recorded || matches!(route, Some(Route::Imputation(_)));
    let context = prepared.context(job);
    let report = match is_on_copies && mechanism.partial.len() > 1 {
        true => describe_on_copies(mechanism, prepared.estimand.as_ref(), listed, context),
        false => describe_mechanism(mechanism, listed, context),
    };
    Ok(Halt::split(report)?.unwrap_or_default())
}

/// What adding the edges that `tests` reject does to `headline`, if it moves it.
pub(super) fn contradiction(
    study: &Study,
    headline: &Estimate,
    tests: &[EdgeTest],
    job: &Job,
) -> Result<Option<Contradiction>> {
    // Under the amended graph the term is found by a route, which would take those who left to be MAR.
    if study.options.after_dropout.is_some() {
        return Ok(None);
    }
    let (mut amended, mut edges) = (study.clone(), Vec::new());
    for test in EdgeTest::rejected(tests) {
        let Some((from, to)) = study.graph.find(&test.from).zip(study.graph.find(&test.to)) else {
            continue;
        };
        // A test between two indicators has no direction, and one from a variable has no other that is legal.
        for edge in [Edge::directed(from, to), Edge::directed(to, from)] {
            let mut wider = amended.clone();

            if wider.graph.add_edge(edge).is_ok() && wider.can_be_adjusted() {
                edges.push(study.graph.edge_label(edge));
                amended = wider;
                break;
            }
        }
    }
    if edges.is_empty() {
        return Ok(None);
    }
    let moved = same_term(&amended, headline, job)?;
    let moved = moved.filter(|it| {
        (it.estimate - headline.estimate).abs() > MATERIAL_MOVE * headline.implied_error()
    });
    let Some(Estimate { term, term_id, estimate, se, low, high, .. }) = moved else {
        return Ok(None);
    };
    let (is_plain_mean, as_drawn) = (term_id.is_plain_mean(), headline.estimate);
    Ok(Some(Contradiction { edges, term, is_plain_mean, as_drawn, estimate, se, low, high }))
}

/// For a command that has an estimate of the study's question, and has not tested the graph yet.
pub(super) fn contradiction_of(
    study: &Study,
    prepared: &Prepared,
    route: Option<&Route>,
    headline: &Estimate,
    job: &Job,
) -> Result<Option<Contradiction>> {
    contradiction(study, headline, &edge_tests(study, prepared, route, job)?, job)
}

pub(super) fn edge_tests(
    study: &Study,
    prepared: &Prepared,
    route: Option<&Route>,
    job: &Job,
) -> Result<Vec<EdgeTest>, Cancelled> {
    Ok(mechanism(prepared, route, &study.graph.names(study.graph.indicators()), job)?.edge_tests)
}

pub(super) fn rival(study: &Study, headline: &Estimate, job: &Job) -> Result<Option<Rival>> {
    let Some(graph) = study.graph.under_other_reading() else { return Ok(None) };
    let (reading, mut other) = (graph.reading(), study.with_graph(graph));
    other.options.route = None;
    Ok(same_term(&other, headline, job)?.map(|estimate| Rival { reading, estimate }))
}

/// By the most trusted method of the study's routes, or by `mi` if `headline` is.
fn same_term(study: &Study, headline: &Estimate, job: &Job) -> Result<Option<Estimate>> {
    let Ok(prepared) = study.prepare() else { return Ok(None) };
    let term = prepared.score.as_ref().and_then(|score| score.term(headline.term_id));
    let Some(term) = term else { return Ok(None) };
    let mut analysis = Analysis::start(study, &prepared);
    // The other terms only decide how many copies are drawn, which is worth repeating where it is quick.
    if prepared.frame.all().len() * prepared.frame.inputs().count() > FEW_CELLS {
        (analysis.terms, analysis.headline) = (vec![term.clone()], 0);
    }
    analysis.headline = analysis.terms.iter().position(|it| it.id == term.id).unwrap_or_default();
    if headline.method == Method::Mi {
        analysis.add_imputation(study, &prepared, job)?;
    } else {
        analysis.add_weighting(&[Method::Ipw, Method::Dr], &prepared, false, job)?;
        extrapolation::withhold_extrapolations(study, &prepared, &mut analysis, None);
    }
    Ok(analysis.best().cloned())
}
