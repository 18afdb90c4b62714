//! Several chains, run until they agree.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::chain::{Augmented, Chain, WARM_UP};
use super::convergence::Mixing;
use crate::fit::random::{Purpose, Stream};
use crate::fit::thresholds::MIXED;
use crate::job::{Halt, Job};
use crate::likelihood::model::CodedSample;
use crate::notice::{ChainSubject, ModelReason};

pub(crate) const CHAINS: usize = 4;

const FIRST_LENGTH: usize = 200;
const MOST_LENGTH: usize = 12_800;

/// Draws the estimand's terms given one completed copy of the data.
pub(super) type Recorder<'a> =
    &'a (dyn Fn(&Augmented, &mut Stream) -> Result<Vec<f64>, Halt> + Sync);

pub(crate) fn streams(seed: u64) -> Vec<Stream> {
    (0..CHAINS).map(|index| Stream::new(seed, Purpose::Chain, index)).collect()
}

struct Run<C> {
    chain: C,
    stream: Stream,

    recording: Stream,
    /// Both hold one entry for each iteration past the warm-up.
    moments: Vec<Vec<f64>>,
    draws: Result<Vec<Vec<f64>>, Halt>,
}

pub(super) struct Chains<'a, C> {
    runs: Vec<Run<C>>,
    /// Without one, the chains only show whether they settle.
    recorder: Option<Recorder<'a>>,
    /// Iterations of each chain so far.
    pub length: usize,
}

impl<'a, C: Chain> Chains<'a, C> {
    /// Runs the chains, doubling their length until the imputed values have converged.
    pub(crate) fn settled(
        sample: &'a CodedSample<'a>,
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

        let mut chains = Self { runs, recorder, length: 0 };
        loop {
            chains.extend_to(FIRST_LENGTH.max(2 * chains.length), job)?;
            let watched = chains.runs[0].chain.moments();
            let mixings: Vec<Mixing> = (0..watched.len())
                .map(|index| Mixing::of(&chains.kept(index, |run| &run.moments)))
                .collect();
            let Some(worst) = mixings.iter().position(|mixing| !mixing.meets(MIXED)) else {
                return Ok(chains);
            };
            if !chains.can_grow() {
                let name = sample.name(watched[worst].0).to_owned();
                return Err(chains.unconverged(ChainSubject::ImputedValues(name), mixings[worst]));
            }
        }
    }

    pub(crate) fn can_grow(&self) -> bool {
        2 * self.length <= self.runs[0].chain.state().most_iterations && self.length < MOST_LENGTH
    }

    pub(crate) fn size(&self) -> usize {
        self.runs[0].chain.state().rows.len()
    }

    /// The first quarter of each chain is dropped.
    pub(crate) fn warm_up(&self) -> usize {
        WARM_UP.max(self.length / 4)
    }

    pub(crate) fn unconverged(
        &self,
        of: ChainSubject,
        Mixing { r_hat, effective_size }: Mixing,
    ) -> Halt {
        ModelReason::ChainsUnconverged { of, iterations: self.length, r_hat, effective_size }.into()
    }

    fn kept(&self, index: usize, series: impl Fn(&Run<C>) -> &[Vec<f64>]) -> Vec<Vec<f64>> {
        let kept = |run| {
            series(run).iter().skip(self.warm_up() - WARM_UP).map(|values| values[index]).collect()
        };
        self.runs.iter().map(kept).collect()
    }

    /// Each chain's kept draws of one term.
    pub(crate) fn draws(&self, term: usize) -> Result<Vec<Vec<f64>>, Halt> {
        self.runs.iter().try_for_each(|run| run.draws.as_ref().map(drop).map_err(Halt::clone))?;
        Ok(self.kept(term, |run| run.draws.as_deref().unwrap_or_default()))
    }

    pub(crate) fn extend_to(&mut self, length: usize, job: &Job) -> Result<(), Halt> {
        let (iterations, recorder) = (self.length..length, self.recorder);
        let done = AtomicU64::new((CHAINS * self.length) as u64);
        self.runs.par_iter_mut().try_for_each(|run| {
            for iteration in iterations.clone() {
                let done = done.fetch_add(1, Ordering::Relaxed);
                job.advance("Sampling", done, (CHAINS * length) as u64)?;
                run.chain.step(iteration, &mut run.stream, job)?;
                if iteration < WARM_UP {
                    continue;
                }
                run.moments.push(run.chain.moments().into_iter().map(|(_, sum)| sum).collect());
                if let (Some(recorder), Ok(draws)) = (recorder, &mut run.draws) {
                    match recorder(run.chain.impute(&mut run.recording), &mut run.recording) {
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
}
