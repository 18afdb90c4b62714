//! Holding each method against the doubly robust one, which forgives the most, and that one against
//! plain weighting, which cannot extrapolate. What fails is withheld, so that no number that rests on
//! a wrong model is called justified.

use anyhow::Result;

use super::extrapolation::{is_guess, withhold_extrapolations};
use super::{Analysis, Prepared, Study, likelihood, second_looks};
use crate::estimate::EdgeTest;
use crate::fit::thresholds::{
    DISAGREEMENT_FALSE_ALARM, LEAST_NOISE, MATERIAL_METHOD_GAP, NOISE_UNDER_MNAR, UNSTEADY_RATIO,
};
use crate::fit::{Basis, normal_p};
use crate::job::{Halt, Job};
use crate::notice::{CurveInAGap, Notice, StudyNotice, StudyReason};
use crate::question::{Estimate, Method};

pub(super) fn check(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    if analysis.estimates.iter().all(|it| it.method == Method::CompleteCase) {
        return Ok(());
    }
    // A method is judged the same whichever others were asked for.
    let mut robust = analysis.clone();
    let has_robust = analysis.estimates.iter().any(|it| it.method == Method::Dr);
    let asked = |method: &Method| study.options.methods.contains(method);
    let is_direct = analysis.diagnostics.as_ref().is_some_and(|it| it.imputation.is_none());
    if !asked(&Method::Dr) || !asked(&Method::Ipw) && has_robust && is_direct {
        robust = Analysis::start(study, prepared);
        robust.add_weighting(&[Method::Ipw, Method::Dr], prepared, false, job)?;
    }
    withhold_extrapolations(study, prepared, analysis, Some(&robust));
    withhold_extrapolations(study, prepared, &mut robust, None);
    // A basis that the user chose is part of what they assume, so its failure is theirs to see. And
    // where `dr` is itself a guess, it is no yardstick.
    let withholds = !is_guess(study, &robust)
        && [study.options.response_basis, study.options.outcome_basis] == [Basis::Auto; 2];
    let noise = if likelihood::is_ignorable(study) { LEAST_NOISE } else { NOISE_UNDER_MNAR };
    let mut first_disagreement = None;
    for method in
        Method::ALL.into_iter().filter(|&it| it != Method::Dr && it != Method::CompleteCase)
    {
        let (disagreement, is_material) = distance(analysis, method, &robust, noise);
        let curve = match is_material && withholds && method.uses_likelihood() {
            true => curve_in_a_gap(prepared, job)?,
            false => None,
        };
        // Under a graph that the data reject, right models disagree too, and the fault is reported as the graph's.
        let blames_models = withholds
            && !can_outlast_robust(analysis, method)
            && disagreement.is_some()
            && !second_looks::edge_tests(study, prepared, robust.route.as_ref(), job)?
                .iter()
                .any(EdgeTest::rejects);
        match curve
            .map(StudyReason::NeedsCurve)
            .or(blames_models.then_some(StudyReason::FarFromRobust))
        {
            Some(reason) => analysis.withhold(method, reason),
            None => first_disagreement = first_disagreement.or(disagreement),
        }
    }
    let notices = first_disagreement.into_iter().chain(unsteady(analysis));
    analysis.warnings.extend(notices.map(Notice::from));
    Ok(())
}

/// Whether `own`, estimates by `em` that `analysis` does not list, are beyond chance from its `dr`.
pub(super) fn is_far(own: &[Estimate], analysis: &Analysis) -> bool {
    let alone = Analysis { estimates: own.to_vec(), ..analysis.clone() };
    distance(&alone, Method::Em, analysis, LEAST_NOISE).0.is_some()
}

/// Whether `method` can be right where `dr` is wrong, so that a gap does not say which is at fault.
fn can_outlast_robust(analysis: &Analysis, method: Method) -> bool {
    method == Method::Mr || analysis.weighs_patterns(method)
}

/// The term in which `method` is furthest from `dr`, if that is beyond chance; and whether any gap is material.
fn distance(
    analysis: &Analysis,
    method: Method,
    robust: &Analysis,
    noise: f64,
) -> (Option<StudyNotice>, bool) {
    let own = analysis.estimates.iter().filter(|it| it.method == method);
    let pairs: Vec<(&Estimate, &Estimate)> =
        own.filter_map(|own| Some((own, robust.estimate_of(Method::Dr, own.term_id)?))).collect();
    let gap = |(own, dr): &(&Estimate, &Estimate)| (own.estimate - dr.estimate).abs();
    let statistic = |pair: &(&Estimate, &Estimate)| {
        let [a, b] = [pair.0, pair.1].map(|it| it.implied_error().powi(2));
        gap(pair) / ((a - b).abs() + noise.powi(2) * a.max(b)).sqrt()
    };
    let judged = pairs.iter().map(|pair| (statistic(pair), pair)).filter(|it| it.0.is_finite());
    // The shares of two levels are equally far off, and rounding must not choose between them.
    let worst =
        judged.reduce(|worst, next| if next.0 >= (1.0 - 1e-6) * worst.0 { next } else { worst });
    let disagreement = worst
        .filter(|it| normal_p(it.0) * (pairs.len() as f64) < DISAGREEMENT_FALSE_ALARM)
        .map(|(_, (own, dr))| {
            let term = (!own.term_id.is_plain_mean()).then(|| own.term.clone());
            let shown = |it: &Estimate| {
                if it.is_called_a_ratio() { it.estimate.exp() } else { it.estimate }
            };
            StudyNotice::MethodsDisagree { method, term, own: shown(own), robust: shown(dr) }
        });
    let mut sizes = pairs.iter().map(|pair| gap(pair) / pair.0.implied_error());
    (disagreement, sizes.any(|size| size.is_finite() && size > MATERIAL_METHOD_GAP))
}

/// A curve or interaction in a partly missing number, which the model of one of the question's
/// variables needs.
fn curve_in_a_gap(prepared: &Prepared, job: &Job) -> Result<Option<CurveInAGap>> {
    let (Some(guide), Some(score)) = (prepared.guide(), &prepared.score) else { return Ok(None) };
    let imputer = Halt::split(prepared.context(job).imputer(guide, prepared.estimand.as_ref()))?;
    Ok(imputer.ok().and_then(|imputer| imputer.curve_in_gaps_of(&score.variables)))
}

fn unsteady(analysis: &Analysis) -> Option<StudyNotice> {
    let term = analysis.terms.get(analysis.headline)?.id;
    let [dr, ipw] = [Method::Dr, Method::Ipw].map(|method| analysis.estimate_of(method, term));
    let ratio = dr?.implied_error() / ipw.filter(|ipw| ipw.se > 0.0)?.implied_error();
    (ratio > UNSTEADY_RATIO).then_some(StudyNotice::Unsteady { ratio })
}
