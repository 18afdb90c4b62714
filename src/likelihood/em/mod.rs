//! The `em` method: the estimand's equation, averaged over the missing values at the maximum.
//!
//! With b a row's part in the estimate, S the complete-data score, I the observed information
//! and D = Σ Cov(b, S | observed), the variance is the complete-data one plus Σ Var(b | observed)
//! plus Dᵀ I⁻¹ D. For a function of the model's parameters that is exactly the delta method.

mod climb;
mod completion;
mod expectation;
mod filler;
mod moments;
mod quadrature;

use ndarray::Array2;
use serde::Serialize;

use self::completion::FilledRecords;
use self::filler::{Filler, NetworkFiller, NormalFiller};
use crate::fit::thresholds::{MOST_INTEGRATION_ERROR, RIVAL_PEAK};
use crate::fit::{Cholesky, Spread, add_scaled, dot};
use crate::job::{Halt, Job};

use crate::likelihood::model::{Evaluation, JointModel, Network, NormalModel};
use crate::likelihood::target::{FilledAnalysis, Integrand, Target};
use crate::notice::{ModelNotice, ModelReason, Notice, require};
use crate::question::{Estimate, Method, Scale};

pub(crate) use climb::{EStep, Summit, Tolerance, climb};
pub(crate) use completion::{Gaps, Proposal};
pub(crate) use expectation::{Surface, scattered};
pub(crate) use quadrature::Fineness;

/// Filled-in cases times terms: what is held in memory at once.
const MOST_CONTRIBUTIONS: usize = 40_000_000;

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

/// The analysis of every row's completions, and where each row's cases start.
fn complete(
    filler: &dyn Filler,
    target: &Target,
    job: &Job,
) -> Result<(FilledAnalysis, Vec<usize>), Halt> {
    let sample = target.sample;
    let mut completions = FilledRecords::default();
    let mut count = 0;
    for pattern in sample.patterns.iter().filter(|pattern| !target.is_seen_in(pattern.rows[0])) {
        filler.fill(pattern.rows[0], &mut completions);
        count += pattern.rows.len() * completions.chances.len();
    }
    let is_held = count * target.score.terms.len().max(4) <= MOST_CONTRIBUTIONS;
    require!(is_held, ModelReason::TooManyToHold(target.score.variables.clone()));
    let parts = sample.in_chunks(job, |rows| {
        let (mut cases, mut counts, mut completions) =
            (target.cases(), Vec::new(), FilledRecords::default());
        for row in rows {
            let (mass, before) = (sample.masses.mass(row), cases.masses.len());
            if target.is_seen_in(row) {
                target.push(&mut cases, row, sample.row(row), mass);
            } else {
                filler.fill(row, &mut completions);
                completions.iter().for_each(|(record, chance)| {
                    target.push(&mut cases, row, record, mass * chance)
                });
            }
            counts.push(cases.masses.len() - before);
        }
        (cases, counts)
    })?;
    let (mut all, mut starts) = (target.cases(), vec![0]);
    for (cases, counts) in parts {
        all.append(cases);
        counts.into_iter().for_each(|count| starts.push(starts[starts.len() - 1] + count));
    }
    Ok((target.analyse(all)?, starts))
}

fn values(filler: &dyn Filler, target: &Target, job: &Job) -> Result<Vec<f64>, Halt> {
    Ok(complete(filler, target, job)?.0.values())
}

/// How one term depends on the missing values.
#[derive(Clone)]
struct Dependence {
    /// Σ Var(b | observed).
    variance: f64,
    /// Σ Cov(b, S | observed).
    slopes: Vec<f64>,
}

/// Each term's contribution in each case, and the cases of each row.
struct Contributions<'a> {
    filler: &'a dyn Filler,
    target: &'a Target<'a>,
    of_terms: Vec<Vec<f64>>,
    starts: Vec<usize>,
}

impl Contributions<'_> {
    fn of(&self, term: usize, row: usize) -> &[f64] {
        &self.of_terms[term][self.starts[row]..self.starts[row + 1]]
    }

    fn dependences(&self, width: usize, job: &Job) -> Result<Vec<Dependence>, Halt> {
        let zeros =
            || vec![Dependence { variance: 0.0, slopes: vec![0.0; width] }; self.of_terms.len()];
        let parts = self.target.sample.in_chunks(job, |rows| {
            let (mut sums, mut completions) = (zeros(), FilledRecords::default());
            let (mut spare, mut score, mut means) = (Evaluation::default(), Vec::new(), Vec::new());
            for row in rows.filter(|&row| !self.target.is_seen_in(row)) {
                self.filler.fill(row, &mut completions);
                means.clear();
                means.extend(
                    (0..sums.len()).map(|term| dot(self.of(term, row), &completions.chances)),
                );
                for (case, (record, chance)) in completions.iter().enumerate() {
                    score.clear();
                    self.filler.score(row, record, &mut spare, &mut score);
                    for (term, sum) in sums.iter_mut().enumerate() {
                        let centred = self.of(term, row)[case] - means[term];
                        let weighted = self.target.sample.masses.mass(row) * chance * centred;
                        sum.variance += weighted * centred;
                        for &(index, value) in &score {
                            sum.slopes[index] += weighted * value;
                        }
                    }
                }
            }
            sums
        })?;
        let mut total = zeros();
        for (term, part) in parts.iter().flat_map(|part| part.iter().enumerate()) {
            total[term].variance += part.variance;
            add_scaled(&mut total[term].slopes, 1.0, &part.slopes);
        }
        Ok(total)
    }

    /// For each term, the influence of each row. `directions` are I⁻¹ D.
    fn influences(&self, directions: &[Vec<f64>], job: &Job) -> Result<Vec<Vec<f64>>, Halt> {
        let parts = self.target.sample.in_chunks(job, |rows| {
            let (mut influences, mut completions) = (Vec::new(), FilledRecords::default());
            let (mut spare, mut score) = (Evaluation::default(), Vec::new());
            for row in rows {
                self.filler.fill(row, &mut completions);
                let first = influences.len();
                influences.resize(first + directions.len(), 0.0);
                for (case, (record, chance)) in completions.iter().enumerate() {
                    score.clear();
                    self.filler.score(row, record, &mut spare, &mut score);
                    for (term, influence) in influences[first..].iter_mut().enumerate() {
                        let own = self.of(term, row);
                        let through_model: f64 = score
                            .iter()
                            .map(|&(index, value)| directions[term][index] * value)
                            .sum();
                        *influence += chance * (own[case.min(own.len() - 1)] + through_model);
                    }
                }
            }
            influences
        })?;
        let of_term = |term: usize| {
            parts.iter().flatten().skip(term).step_by(directions.len()).copied().collect()
        };
        Ok((0..directions.len()).map(of_term).collect())
    }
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
    let (completed, starts) = complete(filler, target, job)?;
    let of_terms = completed.terms.iter().map(|term| completed.contributions(term)).collect();
    let contributions = Contributions { filler, target, of_terms, starts };
    let dependences = contributions.dependences(information.1.len(), job)?;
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
