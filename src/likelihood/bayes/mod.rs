//! The `bayes` method: at each iteration, the estimand is drawn from its posterior given the
//! completed data. Together those draws are its posterior given the observed data.

mod chain;
mod chains;
mod convergence;
mod gap_sampler;
mod network_chain;
mod normal_chain;
mod posterior;
mod priors;

use serde::Serialize;

use self::chain::{Augmented, Chain, LEAST_ITERATIONS};
use self::chains::{CHAINS, Chains, streams};
use self::convergence::Mixing;
use self::network_chain::NetworkChain;
use self::normal_chain::NormalChain;
use crate::fit::random::Stream;
use crate::fit::thresholds::WELL_MIXED;
use crate::fit::{Spread, mean, quantile, variance};
use crate::job::{Halt, Job};
use crate::likelihood::model::{JointModel, ModelSettings};
use crate::likelihood::target::{FilledAnalysis, Target};
use crate::notice::{ChainSubject, ModelReason, require};
use crate::question::{Dispersion, Estimate, Method, Scale, Term, TermId};

pub(crate) use priors::Priors;

const TRACE_POINTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BayesReport {
    pub chains: usize,
    /// Of each chain, the warm-up included.
    pub iterations: usize,
    pub warm_up: usize,
    pub priors: Priors,
    pub terms: Vec<BayesTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BayesTerm {
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    pub r_hat: f64,
    pub effective_size: f64,
    /// Of the posterior mean.
    pub monte_carlo_error: f64,
    /// Each chain's draws, thinned for a plot.
    pub traces: Vec<Vec<f64>>,
}

pub(crate) fn fit(
    model: &JointModel,
    target: &Target,
    settings: ModelSettings,
    job: &Job,
) -> Result<(Vec<Estimate>, BayesReport), Halt> {
    let sample = target.sample;
    // Data augmentation draws whole people, each of whom counts once.
    require!(target.frame.sampling().is_simple(), ModelReason::PosteriorWithDesign);
    require!(!sample.has_fractional_counts(), ModelReason::PosteriorWithFractions);
    let mut streams = streams(settings.seed);
    match model {
        JointModel::Normal(model) => {
            let chains = NormalChain::start(model, &mut streams)?;
            if NormalChain::has_cheap_steps(model) {
                Chains::settled(sample, chains.clone(), streams.clone(), None, settings.seed, job)?;
            }
            summarise(chains, streams, target, settings, job)
        }
        JointModel::Network(network) => {
            let chains = NetworkChain::start(sample, network, &mut streams, job)?;
            summarise(chains, streams, target, settings, job)
        }
    }
}

/// By the question's own model of its outcome, or by the Bayesian bootstrap if it has none.
fn draw(target: &Target, imputation: &Augmented, stream: &mut Stream) -> Result<Vec<f64>, Halt> {
    let is_bootstrap = target.score.traits().dispersion == Dispersion::Unmodelled;
    let mut cases = target.cases();
    let Augmented { rows, counts, records, .. } = imputation;
    let mass = |&count: &f64| if is_bootstrap { stream.gamma(count) } else { count };
    if counts.contains(&0.0) {
        let units = Vec::from_iter((0..counts.len()).filter(|&unit| counts[unit] > 0.0));
        let (rows, counts) =
            (Vec::from_iter(units.iter().map(|&it| rows[it])), units.iter().map(|&it| &counts[it]));
        target.push(&mut cases, &rows, &records.gathered(&units), counts.map(mass));
    } else {
        target.push(&mut cases, rows, records, counts.iter().map(mass));
    }
    let FilledAnalysis { frame, score, solution, terms } = target.analyse(cases)?;
    Ok(score.draw(&frame, &solution, &terms, stream))
}

/// Lengthens the chains until every term's draws have converged.
fn summarise(
    chains: Vec<impl Chain>,
    streams: Vec<Stream>,
    target: &Target,
    ModelSettings { seed, iterations, .. }: ModelSettings,
    job: &Job,
) -> Result<(Vec<Estimate>, BayesReport), Halt> {
    let draw = |imputation: &Augmented, stream: &mut Stream| draw(target, imputation, stream);
    let mut chains = Chains::settled(target.sample, chains, streams, Some(&draw), seed, job)?;
    let terms = &target.score.terms;
    // Small problems can afford interval ends with less simulation error.
    chains.extend_to(
        iterations.unwrap_or((200_000 / chains.size()).clamp(LEAST_ITERATIONS, 1600)),
        job,
    )?;
    loop {
        let draws =
            (0..terms.len()).map(|term| chains.draws(term)).collect::<Result<Vec<_>, _>>()?;
        let mixings: Vec<Mixing> = draws.iter().map(|draws| Mixing::of(draws)).collect();
        match mixings.iter().position(|mixing| !mixing.meets(WELL_MIXED)) {
            Some(_) if chains.can_grow() => chains.extend_to(2 * chains.length, job)?,
            Some(worst) => {
                let term = ChainSubject::Term(terms[worst].label.clone());
                return Err(chains.unconverged(term, mixings[worst]));
            }
            None => {
                let summaries = terms.iter().zip(&draws).zip(mixings);
                let (estimates, terms) =
                    summaries.map(|((term, draws), mixing)| summary(term, draws, mixing)).unzip();
                let (iterations, warm_up) = (chains.length, chains.warm_up());
                let report =
                    BayesReport { chains: CHAINS, iterations, warm_up, priors: Priors, terms };
                return Ok((estimates, report));
            }
        }
    }
}

fn summary(term: &Term, chains: &[Vec<f64>], mixing: Mixing) -> (Estimate, BayesTerm) {
    let mut draws = chains.concat();
    draws.sort_by(f64::total_cmp);

    let se = variance(&draws).sqrt();
    let mut estimate = Estimate::new(Method::Bayes, term, mean(&draws), Spread::normal(se * se));
    let (low, high) = (quantile(&draws, 0.025), quantile(&draws, 0.975));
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
        term_id: term.id,
        r_hat: mixing.r_hat,
        effective_size: mixing.effective_size,
        monte_carlo_error: se / mixing.effective_size.sqrt(),
        traces: chains.iter().map(thinned).collect(),
    };
    (estimate, report)
}
