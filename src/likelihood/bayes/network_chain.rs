//! Data augmentation for any network. The indicators' factors take part in every draw, which is
//! how imputations respect a mechanism that is not ignorable.

use std::ops::Range;
use std::sync::Arc;

use super::chain::{Augmented, Chain};
use super::posterior::{Given, Sampler};
use crate::fit::random::{Stream, normalise};
use crate::fit::{add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::em::{Fineness, Gaps, Proposal, Surface, scattered};
use crate::likelihood::model::{CodedSample, Evaluation, Network};
use crate::likelihood::target::Integrand;

/// Beyond this, finding the highest peak would take longer than the chains.
const MOST_START_WORK: f64 = 1e8;

#[derive(Clone)]
pub(super) struct NetworkChain<'a> {
    sample: &'a CodedSample<'a>,
    network: &'a Network,
    gaps: Arc<Vec<Gaps>>,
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
        let gaps = Arc::new(Gaps::of(network, sample));
        let mut state = Augmented::blank(sample, |row| split(sample, &gaps, row))?;
        let mut units = 0..0;
        while let Some(&row) = state.rows.get(units.end) {
            let own = &gaps[sample.pattern_of(row as usize)];
            units = units.end..units.end + split(sample, &gaps, row as usize).unwrap_or(1);
            for (combination, unit) in units.clone().enumerate() {
                own.set_combination(combination, state.record_mut(unit));
                own.set_numbers(&vec![0.0; own.numbers.len()], state.record_mut(unit));
            }
        }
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

    fn draw_missing(&mut self, is_first: bool, stream: &mut Stream) {
        let Self { sample, network, gaps, theta, state, .. } = self;
        let (spare, proposal, values, noise) = Default::default();
        let mut draw = GapSampler { network, theta, stream, spare, proposal, values, noise };
        let mut unit = 0;
        while let Some(&row) = state.rows.get(unit) {
            let own = &gaps[sample.pattern_of(row as usize)];
            let units = split(sample, gaps, row as usize);
            match units {
                Some(units) => draw.share_out(
                    own,
                    state,
                    unit..unit + units,
                    sample.masses.count(row as usize),
                ),
                None => {
                    draw.categories(own, state.record_mut(unit));
                    draw.numbers(own, state.record_mut(unit), is_first);
                }
            }
            unit += units.unwrap_or(1);
        }
    }
}

/// A row of several people that misses only categories has a unit for each combination of them.
fn split(sample: &CodedSample, gaps: &[Gaps], row: usize) -> Option<usize> {
    let gaps = &gaps[sample.pattern_of(row)];
    let is_discrete = gaps.numbers.is_empty() && !gaps.categories.is_empty();
    Some(gaps.combinations())
        .filter(|&units| is_discrete && units as f64 <= sample.masses.count(row).min(4096.0))
}

struct GapSampler<'a> {
    network: &'a Network,
    theta: &'a [f64],
    stream: &'a mut Stream,
    spare: Evaluation,
    proposal: Proposal,
    values: Vec<f64>,
    noise: Vec<f64>,
}

impl GapSampler<'_> {
    fn density(&mut self, factors: &[usize], record: &[f64]) -> f64 {
        self.network.log_density(factors, record, self.theta, &mut self.spare)
    }

    fn share_out(&mut self, gaps: &Gaps, state: &mut Augmented, units: Range<usize>, people: f64) {
        let mut chances: Vec<f64> =
            units.clone().map(|unit| self.density(&gaps.varying, state.record(unit))).collect();
        normalise(&mut chances);
        self.stream.multinomial(people, &chances, &mut state.counts[units]);
    }

    /// A Gibbs step for each missing category in turn.
    fn categories(&mut self, gaps: &Gaps, record: &mut [f64]) {
        for &(variable, levels) in &gaps.categories {
            self.values.clear();
            for level in 0..levels {
                record[variable] = level as f64;
                let density = self.density(&gaps.varying, record);
                self.values.push(density);
            }
            normalise(&mut self.values);
            record[variable] = self.stream.pick(&self.values) as f64;
        }
    }

    /// All missing numbers at once from their normal law, and a Metropolis test for the other factors.
    fn numbers(&mut self, gaps: &Gaps, record: &mut [f64], is_first: bool) {
        if gaps.numbers.is_empty() {
            return;
        }
        let is_exact = gaps.is_normal || is_first;
        self.values.clear();
        self.values.extend(gaps.numbers.iter().map(|&variable| record[variable]));
        let before = if is_exact { 0.0 } else { self.density(&gaps.numeric, record) };
        self.proposal.fit(self.network, gaps, self.theta, record);
        self.noise.clear();
        self.noise.resize_with(gaps.numbers.len(), || self.stream.normal());
        self.proposal.place(gaps, &self.noise, record);
        if is_exact {
            return;
        }
        let after = self.density(&gaps.numeric, record) + 0.5 * dot(&self.noise, &self.noise);
        let is_accepted =
            self.stream.uniform().ln() < after - (before - self.proposal.log_kernel(&self.values));
        if !is_accepted {
            gaps.set_numbers(&self.values, record);
        }
    }
}

impl Chain for NetworkChain<'_> {
    fn step(&mut self, iteration: usize, stream: &mut Stream) {
        self.draw_missing(iteration == 0, stream);
        for (place, sampler) in self.samplers.iter_mut().enumerate() {
            let theta = &mut self.theta[self.network.span(place)];
            let given = Given { factor: &self.network.factors[place], data: &self.state };
            sampler.draw(given, theta, iteration, stream);
        }
    }

    fn moments(&self) -> Vec<(usize, f64)> {
        let count = self.sample.variables.len();
        let mut moments = Vec::new();
        for variable in self.sample.partial() {
            let mut sums = vec![0.0; count + 1];
            let imputed =
                self.state.units().filter(|(_, record, _)| record[count + variable] == 1.0);
            for (_, record, people) in imputed {
                add_scaled(&mut sums[..count], people * record[variable], record);
                sums[count] += people * record[variable];
            }
            moments.extend(sums.into_iter().map(|sum| (variable, sum)));
        }
        moments
    }

    fn impute(&self, _: &mut Stream) -> Augmented {
        self.state.clone()
    }

    fn size(&self) -> usize {
        self.state.rows.len()
    }
}
