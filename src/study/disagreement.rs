//! Holding each method against the doubly robust one, which forgives the most, and that one against
//! plain weighting, which cannot extrapolate. What fails is withheld, so that no number that rests on
//! a wrong model is called justified.

use anyhow::Result;

use super::{Analysis, Prepared, Study, likelihood, second_looks};
use crate::estimate::EdgeTest;
use crate::fit::{Basis, normal_p};
use crate::job::{Halt, Job};
use crate::notice::Notice;
use crate::question::{Estimate, Method};
use crate::text;

/// The chance that a method whose models are right is withheld, over all of its terms.
const FALSE_ALARM: f64 = 0.005;
/// Two right methods differ by the root of the difference of their variances if one is efficient
/// (Hausman, Econometrica 46, 1978). Neither quite is, so this share of the larger error is added.
const LEAST_NOISE: f64 = 0.3;
/// Where unseen values drive what is missing, the methods lean on different rows, and differ by more.
const NOISE_UNDER_MNAR: f64 = 0.7;
/// In standard errors: the gap that is too much for a model known to lack a curve.
const MATERIAL_GAP: f64 = 0.5;
/// Outcome models should add precision. Where they cost this much of it they are extrapolating.
const UNSTEADY_RATIO: f64 = 1.5;
/// Short of this `dr` is still the safer, since it is where outcome models struggle that `ipw` understates its error.
const WILD_RATIO: f64 = 6.0;

pub(super) fn check(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let has = |method: Method| analysis.estimates.iter().any(|it| it.method == method);
    let is_adjusted = analysis.estimates.iter().any(|it| it.method != Method::CompleteCase);
    if !is_adjusted {
        return Ok(());
    }
    // A method is judged the same whichever others were asked for.
    let mut robust = analysis.clone();
    let asked = |method: &Method| study.options.methods.contains(method);
    let is_direct = analysis.diagnostics.as_ref().is_some_and(|it| it.imputation.is_none());
    if !asked(&Method::Dr) || !asked(&Method::Ipw) && has(Method::Dr) && is_direct {
        robust = Analysis::start(study, prepared);
        robust.add_weighting(&[Method::Ipw, Method::Dr], prepared, false, job)?;
    }
    withhold_wild(analysis, Some(&robust));
    withhold_wild(&mut robust, None);
    let is_guess = is_guess(study, &robust);
    if is_guess {
        withhold_impossible(analysis, prepared);
        withhold_impossible(&mut robust, prepared);
    }
    // A basis that the user chose is part of what they assume, so its failure is theirs to see. And
    // where `dr` is itself a guess, it is no yardstick.
    let withholds = !is_guess
        && [study.options.response_basis, study.options.outcome_basis] == [Basis::Auto; 2];
    let noise = if likelihood::is_ignorable(study) { LEAST_NOISE } else { NOISE_UNDER_MNAR };
    for method in
        Method::ALL.into_iter().filter(|&it| it != Method::Dr && it != Method::CompleteCase)
    {
        let own = analysis.estimates.iter().filter(|it| it.method == method);
        let pairs: Vec<(&Estimate, &Estimate)> =
            own.filter_map(|own| Some((own, robust.estimate(Method::Dr, &own.term)?))).collect();
        let gap = |(own, dr): (&Estimate, &Estimate)| (own.estimate - dr.estimate).abs();
        let statistic = |pair: (&Estimate, &Estimate)| {
            let [a, b] = [pair.0, pair.1].map(|it| it.implied_error().powi(2));
            gap(pair) / ((a - b).abs() + noise.powi(2) * a.max(b)).sqrt()
        };
        let worst = |measure: &dyn Fn((&Estimate, &Estimate)) -> f64| {
            pairs
                .iter()
                .map(|&pair| (measure(pair), pair))
                .filter(|it| it.0.is_finite())
                .max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let fact = |(own, dr): (&Estimate, &Estimate)| {
            let term =
                if own.term == "mean" { String::new() } else { format!(" for {}", own.term) };
            format!(
                "{method} gives {}{term} and dr gives {}",
                text::number(own.estimate),
                text::number(dr.estimate)
            )
        };
        let beyond_chance =
            worst(&statistic).filter(|it| normal_p(it.0) * (pairs.len() as f64) < FALSE_ALARM);
        let material =
            worst(&|pair| gap(pair) / pair.0.implied_error()).filter(|it| it.0 > MATERIAL_GAP);
        let curve = match material {
            Some(_) if withholds && method.uses_likelihood() => curve_in_a_gap(prepared, job)?,
            _ => None,
        };
        // Under a graph that the data reject, right models disagree too, and the fault is reported as the graph's.
        let blames_models = withholds
            && beyond_chance.is_some()
            && !second_looks::edge_tests(study, prepared, robust.route.as_ref(), job)?
                .iter()
                .any(EdgeTest::rejects);
        match (beyond_chance.map(|it| fact(it.1)), curve) {
            (_, Some(curve)) => analysis.withhold(method, format!(
                "The data insist on {curve}, and the likelihood's models are straight in a partly missing number; dr and mi are not."
            )),
            (Some(_), None) if blames_models => analysis.withhold(method,
                "Its models do not fit these data: it is further than chance allows from dr, which needs fewer of them to be right.".to_owned()
            ),
            (Some(fact), None) if analysis.warnings.iter().all(|it| it.code() != "methods-disagree") => {
                let message = format!("The methods disagree by more than chance: {fact}. A model or the graph is wrong; dr forgives the most.");
                analysis.warnings.push(Notice::new("methods-disagree", message));
            }
            _ => {}
        }
    }
    analysis.warnings.extend(unsteady(analysis));
    Ok(())
}

/// A curve or interaction in a partly missing number, which the model of one of the question's
/// variables needs.
fn curve_in_a_gap(prepared: &Prepared, job: &Job) -> Result<Option<String>> {
    let (Some(guide), Some(score)) = (prepared.guide(), &prepared.score) else { return Ok(None) };
    let imputer = Halt::split(prepared.context(job).imputer(guide, prepared.estimand.as_ref()))?;
    Ok(imputer.ok().and_then(|imputer| imputer.curve_in_a_gap(&score.variables)))
}

/// How many times the standard error of `ipw` in `plain` that of `method` is, in the worst of its terms.
fn cost(analysis: &Analysis, method: Method, plain: &Analysis) -> f64 {
    let ratio = |own: &Estimate| {
        Some(
            (own.spread.corrected / plain.estimate(Method::Ipw, &own.term)?.spread.corrected)
                .sqrt(),
        )
    };
    let own = analysis.estimates.iter().filter(|it| it.method == method);
    own.filter_map(ratio).filter(|ratio| ratio.is_finite()).fold(0.0, f64::max)
}

/// Withholds each method with outcome models that is far less precise than `ipw`, its own or `plain`'s.
pub(super) fn withhold_wild(analysis: &mut Analysis, plain: Option<&Analysis>) {
    for method in [Method::Regression, Method::Aipw, Method::Dr] {
        let ratio = cost(analysis, method, plain.unwrap_or(analysis));
        if ratio > WILD_RATIO {
            let reason = "Its outcome models extrapolate from too few complete rows, which makes it far less precise than \
                          weighting alone; --route imputation needs no complete rows.";
            analysis.withhold(method, reason.to_owned());
        }
    }
}

/// Whether `--extrapolate` has let through rows that no observed one is like.
pub(super) fn is_guess(study: &Study, analysis: &Analysis) -> bool {
    study.options.extrapolate && analysis.warnings.iter().any(|it| it.code() == "unsupported-rows")
}

/// Withholds each method whose outcome models have taken a mean or a share past every observed value.
pub(super) fn withhold_impossible(analysis: &mut Analysis, prepared: &Prepared) {
    let Some(score) = prepared.score.as_ref().filter(|score| !score.is_regression) else { return };
    let is_impossible = |estimate: &Estimate| {
        let Some(term) =
            score.terms.iter().find(|it| it.label == estimate.term && it.null.is_none())
        else {
            return false;
        };
        let values = || score.seen.indices().map(|row| score.outcomes[term.outcome].in_row(row));
        let is_inside =
            values().any(|it| it < estimate.estimate) && values().any(|it| it > estimate.estimate);
        !is_inside && estimate.se > 0.0
    };
    for method in [Method::Regression, Method::Aipw, Method::Dr] {
        if analysis.estimates.iter().any(|it| it.method == method && is_impossible(it)) {
            let reason = "Its outcome models extrapolate past every observed value; mi draws only observed ones.";
            analysis.withhold(method, reason.to_owned());
        }
    }
}

fn unsteady(analysis: &Analysis) -> Option<Notice> {
    let term = &analysis.terms.get(analysis.headline)?.label;
    let [dr, ipw] = [Method::Dr, Method::Ipw].map(|method| analysis.estimate(method, term));
    let ratio = dr?.implied_error() / ipw.filter(|ipw| ipw.se > 0.0)?.implied_error();
    let message = format!(
        "The interval of dr is {ratio:.1} times as wide as that of ipw, so its outcome models rest on few rows \
         somewhere. Compare it with the other methods, and with --basis linear."
    );
    (ratio > UNSTEADY_RATIO).then(|| Notice::new("unsteady", message))
}
