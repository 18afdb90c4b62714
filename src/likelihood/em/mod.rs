//! The `em` method: the estimand's equation, averaged over the missing values at the maximum.
//!
//! With b a row's part in the estimate, S the complete-data score, I the observed information
//! and D = Σ Cov(b, S | observed), the variance is the complete-data one plus Σ Var(b | observed)
//! plus Dᵀ I⁻¹ D. For a function of the model's parameters that is exactly the delta method.

mod climb;
mod completion;
mod contributions;
mod expectation;
mod filler;
mod gaps;
mod moments;
mod proposal;
mod quadrature;

use ndarray::Array2;
use serde::Serialize;

use self::contributions::{Contributions, Dependence, complete};
use self::filler::{Filler, NetworkFiller, NormalFiller};
use crate::fit::thresholds::{MOST_INTEGRATION_ERROR, RIVAL_PEAK};
use crate::fit::{Cholesky, Spread, dot};
use crate::job::{Halt, Job};

use crate::likelihood::model::{JointModel, Network, NormalModel};
use crate::likelihood::target::{Integrand, Target};
use crate::notice::{ModelNotice, ModelReason, Notice};
use crate::question::{Estimate, Method, Scale};

pub(crate) use climb::{EStep, Summit, Tolerance, climb};
pub(crate) use expectation::{Surface, scattered};
pub(crate) use gaps::Gaps;
pub(crate) use proposal::Proposal;
pub(crate) use quadrature::Fineness;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EmReport {
    /// Of the modelled nodes, given the fully observed variables, after each iteration.
    pub log_likelihood_trace: Vec<f64>,
    pub starts: usize,
    /// The E step is a finite sum or a closed form.
    pub exact: bool,
    pub terms: Vec<EmTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EmTerm {
    pub term: String,
    /// The share of the variance that is owed to the missing values.
    pub missing_information: f64,
    /// How far the estimate moved when the integration rule was refined.
    pub integration_error: f64,
}

pub(super) struct EmFit {
    pub estimates: Vec<Estimate>,
    pub report: EmReport,
    pub warnings: Vec<Notice>,
}

pub(crate) fn fit(model: &JointModel, target: &Target, job: &Job) -> Result<EmFit, Halt> {
    match model {
        JointModel::Normal(model) => of_normal(model, target, job),
        JointModel::Network(network) => of_network(network, target, job),
    }
}

fn of_normal(model: &NormalModel, target: &Target, job: &Job) -> Result<EmFit, Halt> {
    let summit = model.maximise(job)?;
    let filler = |fineness| NormalFiller::new(model, &summit.theta, target, fineness);
    let fine = filler(Fineness::Fine);
    let coarse =
        (!fine.is_exact()).then(|| values(&filler(Fineness::Coarse), target, job)).transpose()?;
    let (estimates, terms) =
        conclude(&fine, model.information(&summit.theta, job)?, coarse, target, job)?;
    let trace = in_units(&summit.trace, model.outcomes.iter().copied(), target);
    let report = EmReport { log_likelihood_trace: trace, starts: 1, exact: true, terms };
    Ok(EmFit { estimates, report, warnings: Vec::new() })
}

fn of_network(network: &Network, target: &Target, job: &Job) -> Result<EmFit, Halt> {
    let surface = |integrand, fineness| Surface::new(target.sample, network, integrand, fineness);
    let filler = |theta, fineness| {
        Ok::<_, Halt>(NetworkFiller { surface: surface(target.integrand(), fineness)?, theta })
    };
    let fine = surface(Integrand::Polynomial, Fineness::Fine)?;
    let maximum = surface(Integrand::Polynomial, Fineness::Coarse)?.maximise(job)?;
    let mut summit = maximum.summit.clone();
    if !fine.is_exact() {
        summit = fine.accept(fine.climb(summit.theta, job)?)?;
    }
    let last = filler(&summit.theta, Fineness::Fine)?;
    let coarse = || values(&filler(&maximum.summit.theta, Fineness::Coarse)?, target, job);
    let coarse = (!last.is_exact()).then(coarse).transpose()?;
    let (estimates, terms) =
        conclude(&last, fine.information(&summit.theta, job)?, coarse, target, job)?;
    let mut warnings = Vec::new();
    let rival = maximum
        .runner_up
        .as_ref()
        .filter(|rival| rival.log_likelihood > maximum.summit.log_likelihood - RIVAL_PEAK);
    if let Some(rival) = rival {
        let elsewhere = values(&filler(&rival.theta, Fineness::Coarse)?, target, job)?;
        let is_far =
            |(estimate, value): &(&Estimate, f64)| (estimate.estimate - value).abs() > estimate.se;
        if let Some((estimate, value)) = estimates.iter().zip(elsewhere).find(is_far) {
            warnings.push(ModelNotice::SecondPeak { term: estimate.term.clone(), value }.into());
        }
    }
    let nodes = network.factors.iter().map(|factor| factor.node);
    let variables = nodes.filter(|&node| node < target.sample.variables.len());
    // Refining the rule shifts the computed log-likelihood a little, which would read as a fall.
    let log_likelihood_trace = in_units(&maximum.summit.trace, variables, target);
    let (starts, exact) = (maximum.starts, fine.is_exact());
    let report = EmReport { log_likelihood_trace, starts, exact, terms };
    Ok(EmFit { estimates, report, warnings })
}

fn in_units(trace: &[f64], variables: impl Iterator<Item = usize>, target: &Target) -> Vec<f64> {
    let jacobian: f64 = variables.map(|variable| target.sample.log_jacobian(variable)).sum();
    trace.iter().map(|value| value + jacobian).collect()
}

fn values(filler: &dyn Filler, target: &Target, job: &Job) -> Result<Vec<f64>, Halt> {
    Ok(complete(filler, target, job)?.0.values())
}

/// The information with the least ridge that makes it positive definite, and with ten times that.
/// A chance of zero or an unused coefficient needs the ridge; a sound variance ignores it.
fn regularised(
    (information, complete): (Array2<f64>, Vec<f64>),
    people: f64,
) -> Result<[Cholesky; 2], Halt> {
    let with_ridge = |share: f64| {
        let mut ridged = information.clone();
        for (cell, own) in ridged.diag_mut().iter_mut().zip(&complete) {
            *cell += share * (own + 1e-2 * people);
        }
        Cholesky::new(ridged)
    };
    let definite =
        |&share: &f64| Some((share, with_ridge(share))).filter(|(_, root)| root.is_definite());
    let least = [1e-9, 1e-7, 1e-5, 1e-4].iter().find_map(definite);
    let (share, root) = least.ok_or(ModelReason::NotAMaximum)?;
    Ok([root, with_ridge(10.0 * share)])
}

/// `coarse` are the terms' values under a coarser integration rule.
fn conclude(
    filler: &dyn Filler,
    information: (Array2<f64>, Vec<f64>),
    coarse: Option<Vec<f64>>,
    target: &Target,
    job: &Job,
) -> Result<(Vec<Estimate>, Vec<EmTerm>), Halt> {
    let (completed, spans) = complete(filler, target, job)?;
    let (of_terms, width) = (completed.contributions(), information.1.len());
    let contributions = Contributions { filler, target, of_terms, spans, width };
    let dependences = contributions.dependences(job)?;
    let [root, stiffer] = regularised(information, target.sample.people())?;
    let directions: Vec<Vec<f64>> =
        dependences.iter().map(|dependence| root.solve(&dependence.slopes)).collect();
    let (frame, sampling) = (target.frame, target.frame.sampling());
    let is_worth_a_pass = !sampling.is_simple() || target.score.leaves_rows_out(frame);
    let influences =
        is_worth_a_pass.then(|| contributions.influences(&directions, job)).transpose()?;
    let (values, variances) = (completed.values(), completed.variances());
    let (mut estimates, mut terms) = (Vec::new(), Vec::new());
    for (index, term) in target.score.terms.iter().enumerate() {
        let Dependence { variance: of_gaps, slopes } = &dependences[index];
        let variance = variances[index] + of_gaps + dot(slopes, &directions[index]);
        let stiff = variances[index] + of_gaps + dot(slopes, &stiffer.solve(slopes));
        let is_boundary = variance * target.sample.people() < 1e-9 && term.scale != Scale::Number;
        if variance > 1.1 * stiff && !is_boundary {
            return Err(ModelReason::FlatLikelihood { term: term.label.clone() }.into());
        }
        let spread = influences.as_ref().map_or(Spread::normal(variance), |influences| {
            sampling.spread_with_model(variance, frame.all(), &influences[index])
        });
        let estimate = target.score.estimate(frame, Method::Em, term, values[index], spread)?;
        let integration_error =
            coarse.as_ref().map_or(0.0, |coarse| (coarse[index] - values[index]).abs());
        if integration_error > MOST_INTEGRATION_ERROR * estimate.se && !is_boundary {
            let (term, shift) = (term.label.clone(), integration_error);
            return Err(ModelReason::RoughIntegral { term, shift }.into());
        }
        let missing_information =
            if variance > 0.0 { 1.0 - variances[index] / variance } else { 0.0 };
        terms.push(EmTerm { term: term.label.clone(), missing_information, integration_error });
        estimates.push(estimate);
    }
    Ok((estimates, terms))
}
