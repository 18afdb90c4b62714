//! Data augmentation for any network. The indicators' factors take part in every draw, which is
//! how imputations respect a mechanism that is not ignorable.

use std::sync::Arc;

use super::chain::{Augmented, Chain};
use super::gap_sampler::GapSampler;
use super::posterior::{Given, Sampler};
use crate::fit::kernels::{self, Strip};
use crate::fit::random::Stream;
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::em::{Fineness, Surface, scattered};
use crate::likelihood::model::{CodedSample, Network, NodeLaw, TermColumns};
use crate::likelihood::target::Integrand;

/// Beyond this, finding the highest peak would take longer than the chains.
const MOST_START_WORK: f64 = 1e8;

#[derive(Clone)]
pub(super) struct NetworkChain<'a> {
    sample: &'a CodedSample<'a>,
    network: &'a Network,
    gaps: Arc<GapSampler<'a>>,
    theta: Vec<f64>,
    samplers: Vec<Sampler>,
    state: Augmented,
}

impl<'a> NetworkChain<'a> {
    /// Chains start scattered around the highest peak, since none could leave a lower one.
    pub(crate) fn start(
        sample: &'a CodedSample<'a>,
        network: &'a Network,
        streams: &mut [Stream],
        job: &Job,
    ) -> Result<Vec<Self>, Halt> {
        let (gaps, state) = GapSampler::new(sample, network, width_of_work(network))?;
        let gaps = Arc::new(gaps);
        let surface = Surface::new(sample, network, Integrand::Polynomial, Fineness::Rough).ok();
        let peak = surface
            .filter(|surface| surface.work() <= MOST_START_WORK)
            .and_then(|surface| surface.maximise(job).ok());
        job.check()?;
        let centre = peak.map_or_else(|| vec![0.0; network.width()], |peak| peak.summit.theta);
        let samplers: Vec<Sampler> =
            network.factors.iter().map(|factor| Sampler::new(factor, sample)).collect();
        let chain = |stream: &mut Stream| {
            let theta = scattered(network, &centre, 0.5, stream);
            let (gaps, samplers, state) = (Arc::clone(&gaps), samplers.clone(), state.clone());
            Self { sample, network, gaps, theta, samplers, state }
        };
        Ok(streams.iter_mut().map(chain).collect())
    }
}

impl Chain for NetworkChain<'_> {
    fn step(&mut self, iteration: usize, stream: &mut Stream, job: &Job) -> Result<(), Cancelled> {
        self.gaps.draw(&mut self.state, &self.theta, iteration == 0, stream, job)?;
        let normal = self.network.factors.iter().filter(|it| matches!(it.law, NodeLaw::Normal(_)));
        let Augmented { records, counts, .. } = &self.state;
        let mut products =
            TermColumns::products(&Vec::from_iter(normal), records, counts).into_iter();
        for (place, sampler) in self.samplers.iter_mut().enumerate() {
            job.check()?;
            let theta = &mut self.theta[self.network.span(place)];
            let given = Given { factor: &self.network.factors[place], data: &self.state };
            sampler.draw(given, &mut products, theta, iteration, stream);
        }
        Ok(())
    }

    fn moments(&self) -> Vec<(usize, f64)> {
        let (count, partial) = (self.sample.variables.len(), self.sample.partial());
        let (mut columns, mut imputed) =
            (vec![Strip::ZERO; count], vec![Strip::ZERO; partial.len()]);
        columns.push(Strip::of(&[1.0; kernels::BLOCK_ROWS]));
        let mut sums = vec![vec![0.0; count + 1]; partial.len()];
        for window in self.state.records.windows() {
            (0..count).for_each(|it| columns[it][..window.len()].copy_from_slice(window.node(it)));
            for (out, &variable) in imputed.iter_mut().zip(&partial) {
                let cells = window.node(variable).iter().zip(window.node(count + variable));
                let cells = cells.zip(&self.state.counts[window.span.clone()]);
                out.iter_mut()
                    .zip(cells)
                    .for_each(|(out, ((own, missing), people))| *out = own * missing * people);
                out[window.len()..].fill(0.0);
            }
            kernels::add_transposed(&columns, window.len(), &imputed, &mut sums);
        }
        let of_variable =
            |(variable, sums): (usize, Vec<f64>)| sums.into_iter().map(move |it| (variable, it));
        partial.into_iter().zip(sums).flat_map(of_variable).collect()
    }

    fn impute(&mut self, _: &mut Stream) -> &Augmented {
        &self.state
    }

    fn state(&self) -> &Augmented {
        &self.state
    }
}

/// A table costs a record no more than one coefficient does.
fn width_of_work(network: &Network) -> usize {
    network.factors.iter().flat_map(|factor| factor.terms()).map(|terms| terms.density()).sum()
}
