//! The `bayes` method: at each iteration, the estimand is drawn from its posterior given the
//! completed data. Together those draws are its posterior given the observed data.

mod chain;
mod chains;
mod convergence;
mod network_chain;
mod normal_chain;
mod posterior;
mod priors;

use serde::Serialize;

use self::chain::{Chain, Imputation};
use self::chains::{CHAINS, Chains, streams};
use self::convergence::Mixing;
use self::network_chain::NetworkChain;
use self::normal_chain::NormalChain;
use crate::fit::random::Stream;
use crate::fit::thresholds::WELL_MIXED;
use crate::fit::{Spread, mean, variance};
use crate::job::{Halt, Job};
use crate::likelihood::model::{Model, Settings};
use crate::likelihood::target::Target;
use crate::notice::{ModelReason, Watched};
use crate::question::{Estimate, Link, Method, Scale, Term};

pub use priors::Priors;

const TRACE_POINTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BayesReport {
    pub chains: usize,
    /// Of each chain, the warm-up included.
    pub iterations: usize,
    pub warm_up: usize,
    pub priors: &'static str,
    pub terms: Vec<BayesTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BayesTerm {
    pub term: String,
    pub r_hat: f64,
    pub effective_size: f64,
    /// Of the posterior mean.
    pub monte_carlo_error: f64,
    /// Each chain's draws, thinned for a plot.
    pub traces: Vec<Vec<f64>>,
}

pub fn fit(
    model: &Model,
    target: &Target,
    settings: Settings,
    job: &Job,
) -> Result<(Vec<Estimate>, BayesReport), Halt> {
    let sample = target.sample;
    // Data augmentation draws whole people, each of whom counts once.
    require!(!sample.masses.has_sampling_weights(), ModelReason::PosteriorWithWeights);
    require!(!sample.has_fractional_counts(), ModelReason::PosteriorWithFractions);
    let mut streams = streams(settings.seed);
    match model {
        Model::Normal(model) => {
            let chains = NormalChain::start(model, &mut streams)?;
            summarise(chains, streams, target, settings, job)
        }
        Model::Network(network) => {
            let chains = NetworkChain::start(sample, network, &mut streams, job)?;
            summarise(chains, streams, target, settings, job)
        }
    }
}

/// A mean or a share by the Bayesian bootstrap. A coefficient from its t posterior, or for a
/// logistic regression from the normal approximation.
fn draw(target: &Target, imputation: &Imputation, stream: &mut Stream) -> Result<Vec<f64>, Halt> {
    let is_regression = target.score.is_regression;
    let mut cases = target.cases();
    for (row, record, count) in imputation.units() {
        target.push(
            &mut cases,
            row,
            record,
            if is_regression { count } else { stream.gamma(count) },
        );
    }
    let completed = target.analyse(cases)?;
    if !is_regression {
        return Ok(completed.values());
    }
    let (people, freedom) = completed.size();
    let inflation = if completed.score.link == Link::Identity {
        people / stream.chi_squared(freedom)
    } else {
        1.0
    };
    let drawn =
        |(value, variance): (f64, f64)| value + (variance * inflation).sqrt() * stream.normal();
    Ok(completed.values().into_iter().zip(completed.variances()).map(drawn).collect())
}

/// Lengthens the chains until every term's draws have converged.
fn summarise(
    chains: Vec<impl Chain>,
    streams: Vec<Stream>,
    target: &Target,
    Settings { seed, iterations, .. }: Settings,
    job: &Job,
) -> Result<(Vec<Estimate>, BayesReport), Halt> {
    let draw = |imputation: &Imputation, stream: &mut Stream| draw(target, imputation, stream);
    let mut chains = Chains::settled(target.sample, chains, streams, &draw, seed, job)?;
    let terms = &target.score.terms;
    // Small problems can afford interval ends with less simulation error.
    chains.extend_to(iterations.unwrap_or((200_000 / chains.size()).clamp(400, 1600)), job)?;
    loop {
        let draws =
            (0..terms.len()).map(|term| chains.draws(term)).collect::<Result<Vec<_>, _>>()?;
        let mixings: Vec<Mixing> = draws.iter().map(|draws| Mixing::of(draws)).collect();
        match mixings.iter().position(|mixing| !mixing.meets(WELL_MIXED)) {
            Some(_) if chains.can_grow() => chains.extend_to(2 * chains.length, job)?,
            Some(worst) => {
                return Err(
                    chains.unconverged(Watched::Term(terms[worst].label.clone()), mixings[worst])
                );
            }
            None => {
                let summaries = terms.iter().zip(&draws).zip(mixings);
                let (estimates, terms) =
                    summaries.map(|((term, draws), mixing)| summary(term, draws, mixing)).unzip();
                let (iterations, warm_up) = (chains.length, chains.warm_up());
                return Ok((
                    estimates,
                    BayesReport {
                        chains: CHAINS,
                        iterations,
                        warm_up,
                        priors: Priors.to_string().leak(),
                        terms,
                    },
                ));
            }
        }
    }
}

fn summary(term: &Term, chains: &[Vec<f64>], mixing: Mixing) -> (Estimate, BayesTerm) {
    let mut draws = chains.concat();
    draws.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let rank = share * (draws.len() - 1) as f64;
        draws[rank as usize] + rank.fract() * (draws[rank as usize + 1] - draws[rank as usize])
    };
    let se = variance(&draws).sqrt();
    let mut estimate = Estimate::new(Method::Bayes, term, mean(&draws), Spread::normal(se * se));
    let (low, high) = (quantile(0.025), quantile(0.975));
    // The bootstrap never draws an event that nobody has, so at 0 or 1 the count sets the width.
    let is_at_bound = term.scale == Scale::Proportion && (low < 1e-12 || high > 1.0 - 1e-12);
    (estimate.low, estimate.high) = if is_at_bound {
        let bound =
            Estimate::new(Method::Bayes, term, f64::from(low >= 1e-12), Spread::normal(0.0));
        (low.min(bound.low).max(0.0), high.max(bound.high).min(1.0))
    } else {
        (low, high)
    };
    let thinned = |chain: &Vec<f64>| {
        chain.iter().step_by(chain.len().div_ceil(TRACE_POINTS)).copied().collect()
    };
    let report = BayesTerm {
        term: term.label.clone(),
        r_hat: mixing.r_hat,
        effective_size: mixing.effective_size,
        monte_carlo_error: se / mixing.effective_size.sqrt(),
        traces: chains.iter().map(thinned).collect(),
    };
    (estimate, report)
}
