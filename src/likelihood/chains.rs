//! Several chains, run until they agree.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::chain::{Chain, Imputation, WARM_UP};
use super::convergence::Mixing;
use super::matching::match_donors;
use super::random::{Purpose, Stream};
use super::sample::Sample;
use crate::job::{Halt, Job};
use crate::text;

pub const CHAINS: usize = 4;
pub const MOST_R_HAT: f64 = 1.05;
const FIRST_LENGTH: usize = 200;
const MOST_LENGTH: usize = 12_800;
/// Enough to tell that the chains agree, and how far apart imputations must be.
const LEAST_EFFECTIVE_SIZE: f64 = 100.0;

/// Draws the estimand's terms given one completed copy of the data.
pub type Recorder<'a> = &'a (dyn Fn(&Imputation, &mut Stream) -> Result<Vec<f64>, Halt> + Sync);

pub fn streams(seed: u64) -> Vec<Stream> {
    (0..CHAINS).map(|index| Stream::new(seed, Purpose::Chain, index)).collect()
}

struct Run<C> {
    chain: C,
    stream: Stream,
    /// Recording has its own stream, so asking for `bayes` never changes the result of `mi`.
    recording: Stream,
    /// Both hold one entry for each iteration past the warm-up.
    moments: Vec<Vec<f64>>,
    draws: Result<Vec<Vec<f64>>, Halt>,
}

pub struct Chains<'a, C> {
    sample: &'a Sample<'a>,
    runs: Vec<Run<C>>,
    recorder: Option<Recorder<'a>>,
    seed: u64,
    /// Iterations of each chain so far.
    pub length: usize,
    /// The worst R-hat and effective size among the completed data's moments.
    pub mixing: Mixing,
}

impl<'a, C: Chain> Chains<'a, C> {
    /// Runs the chains, doubling their length until the imputed values have converged.
    pub fn settled(
        sample: &'a Sample<'a>,
        chains: Vec<C>,
        streams: Vec<Stream>,
        recorder: Option<Recorder<'a>>,
        seed: u64,
        job: &Job,
    ) -> Result<Self, Halt> {
        let run = |(index, (chain, stream))| {
            let recording = Stream::new(seed, Purpose::Posterior, index);
            Run { chain, stream, recording, moments: Vec::new(), draws: Ok(Vec::new()) }
        };
        let runs = chains.into_iter().zip(streams).enumerate().map(run).collect();
        let mixing = Mixing { r_hat: 1.0, effective_size: f64::INFINITY };
        let mut chains = Self { sample, runs, recorder, seed, length: 0, mixing };
        loop {
            chains.extend_to(FIRST_LENGTH.max(2 * chains.length), job)?;
            let watched = chains.runs[0].chain.moments();
            let mixings: Vec<Mixing> = (0..watched.len())
                .map(|index| Mixing::of(&chains.kept(index, |run| &run.moments)))
                .collect();
            chains.mixing = Mixing {
                r_hat: mixings.iter().map(|mixing| mixing.r_hat).fold(1.0, f64::max),
                effective_size: mixings
                    .iter()
                    .map(|mixing| mixing.effective_size)
                    .fold(chains.kept_draws() as f64, f64::min),
            };
            let Some(worst) =
                mixings.iter().position(|mixing| !mixing.meets(MOST_R_HAT, LEAST_EFFECTIVE_SIZE))
            else {
                return Ok(chains);
            };
            if !chains.can_grow() {
                return Err(chains.unconverged(
                    &format!("the imputed values of {}", sample.name(watched[worst].0)),
                    mixings[worst],
                ));
            }
        }
    }

    pub fn can_grow(&self) -> bool {
        self.length < MOST_LENGTH
    }

    pub fn size(&self) -> usize {
        self.runs[0].chain.size()
    }

    /// The first quarter of each chain is dropped.
    pub fn warm_up(&self) -> usize {
        WARM_UP.max(self.length / 4)
    }

    pub fn kept_draws(&self) -> usize {
        CHAINS * (self.length - self.warm_up())
    }

    pub fn unconverged(&self, what: &str, mixing: Mixing) -> Halt {
        Halt::because(format!(
            "The chains did not converge in {} iterations: for {what}, R-hat is {} and the effective size {}.",
            text::count(self.length as f64),
            text::significant(mixing.r_hat, 3),
            text::count(mixing.effective_size.round())
        ))
    }

    fn kept(&self, index: usize, series: impl Fn(&Run<C>) -> &[Vec<f64>]) -> Vec<Vec<f64>> {
        let kept = |run| {
            series(run).iter().skip(self.warm_up() - WARM_UP).map(|values| values[index]).collect()
        };
        self.runs.iter().map(kept).collect()
    }

    /// Each chain's kept draws of one term.
    pub fn draws(&self, term: usize) -> Result<Vec<Vec<f64>>, Halt> {
        self.runs.iter().try_for_each(|run| run.draws.as_ref().map(drop).map_err(Halt::clone))?;
        Ok(self.kept(term, |run| run.draws.as_deref().unwrap_or_default()))
    }

    pub fn extend_to(&mut self, length: usize, job: &Job) -> Result<(), Halt> {
        let (iterations, recorder) = (self.length..length, self.recorder);
        let done = AtomicU64::new((CHAINS * self.length) as u64);
        self.runs.par_iter_mut().try_for_each(|run| {
            for iteration in iterations.clone() {
                job.advance(
                    "Sampling",
                    done.fetch_add(1, Ordering::Relaxed),
                    (CHAINS * length) as u64,
                )?;
                run.chain.step(iteration, &mut run.stream);
                if iteration < WARM_UP {
                    continue;
                }
                run.moments.push(run.chain.moments().into_iter().map(|(_, sum)| sum).collect());
                if let (Some(recorder), Ok(draws)) = (recorder, &mut run.draws) {
                    match recorder(&run.chain.impute(&mut run.recording), &mut run.recording) {
                        Ok(terms) => draws.push(terms),
                        Err(halt) => run.draws = Err(halt),
                    }
                }
            }
            Ok::<_, Halt>(())
        })?;
        self.length = self.length.max(length);
        Ok(())
    }

    /// The iterations between two imputations from one chain: twice the slowest autocorrelation time.
    pub fn spacing(&self) -> usize {
        (2.0 * self.kept_draws() as f64 / self.mixing.effective_size).ceil() as usize
    }

    /// Draws `count` imputations from copies of the chains, and keeps what `read` makes of each.
    pub fn imputations<T: Send>(
        &self,
        count: usize,
        matching: bool,
        read: impl Fn(&Imputation) -> Result<T, Halt> + Sync,
        job: &Job,
    ) -> Result<Vec<T>, Halt> {
        let done = AtomicU64::new(0);
        let of_chain = |(first, run): (usize, &Run<C>)| {
            let mut chain = run.chain.clone();
            let mut stream = Stream::new(self.seed, Purpose::Imputation, first);
            let next = |index: usize| {
                job.advance("Imputing", done.fetch_add(1, Ordering::Relaxed), count as u64)?;
                for _ in 0..self.spacing() {
                    job.check()?;
                    chain.step(WARM_UP, &mut stream);
                }
                let mut imputation = chain.impute(&mut stream);
                if matching {
                    match_donors(self.sample, &chain, &mut imputation, &mut stream);
                }
                Ok((index, read(&imputation)?))
            };
            (first..count).step_by(CHAINS).map(next).collect::<Result<Vec<_>, Halt>>()
        };
        let parts: Vec<_> = self.runs.par_iter().enumerate().map(of_chain).collect();
        job.check()?;
        let mut results: Vec<(usize, T)> =
            parts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
