//! The E step of a network, its maximum from several starts, and Louis's observed information.

use std::sync::Arc;

use ndarray::Array2;

use super::climb::{EStep, Summit, Tolerance, climb};
use super::completion::{FilledRecords, Gaps, rules};
use super::quadrature::{Fineness, Quadrature};
use crate::fit::random::{Purpose, Stream, normalise};
use crate::fit::{Cholesky, add_outer, add_scaled};
use crate::job::{Halt, Job};
use crate::likelihood::matrix::{cells_mut, zeros};
use crate::likelihood::model::{CodedSample, Evaluation, Network, NodeLaw};
use crate::likelihood::target::Integrand;
use crate::notice::{ModelReason, require};

/// Limits on one E step: the filled-in records of one row, and multiplications in all.
const MOST_COMPLETIONS: f64 = 2e5;
const MOST_WORK: f64 = 4e9;
/// A residual standard deviation this far below the variable's own means an exact dependence.
const LOG_DEGENERATE: f64 = -11.0;

/// The observed-data log-likelihood of a network, as a function of its coefficients.
pub(crate) struct Surface<'a> {
    pub sample: &'a CodedSample<'a>,
    pub network: &'a Network,
    gaps: Vec<Gaps>,
    rules: Vec<Arc<Quadrature>>,
    fineness: Fineness,
}

struct ExpectedSums {
    log_likelihood: f64,
    gradient: Vec<f64>,
    blocks: Vec<Array2<f64>>,
}

/// The best of several climbs.
#[derive(Clone, Debug)]
pub(crate) struct Maximum {
    pub summit: Summit,
    pub starts: usize,
    /// The highest other local maximum that a start ended at.
    pub runner_up: Option<Summit>,
}

impl<'a> Surface<'a> {
    /// `integrand` is the worst that will be averaged over the completions.
    pub(crate) fn new(
        sample: &'a CodedSample<'a>,
        network: &'a Network,
        integrand: Integrand,
        fineness: Fineness,
    ) -> Result<Self, Halt> {
        let surface = Self::unchecked(sample, network, integrand, fineness);
        let widest =
            (0..sample.patterns.len()).map(|place| surface.completions(place)).fold(0.0, f64::max);
        let is_affordable = widest <= MOST_COMPLETIONS && surface.work() <= MOST_WORK;
        require!(is_affordable, ModelReason::TooManyToSum(sample.names(&sample.partial())));
        Ok(surface)
    }

    /// However much [`Surface::work`] it would be.
    pub(crate) fn unchecked(
        sample: &'a CodedSample<'a>,
        network: &'a Network,
        integrand: Integrand,
        fineness: Fineness,
    ) -> Self {
        let gaps = Gaps::of(network, sample);
        let needs = gaps.iter().map(|gaps| {
            let least = if gaps.is_normal { Integrand::Polynomial } else { Integrand::Smooth };
            (gaps.numbers.len(), integrand.max(least))
        });
        Self { sample, network, rules: rules(sample, needs, fineness), gaps, fineness }
    }

    fn completions(&self, pattern: usize) -> f64 {
        self.gaps[pattern].combinations() as f64 * self.rules[pattern].points(0).len() as f64
    }

    /// Roughly the multiplications in one E step.
    pub(crate) fn work(&self) -> f64 {
        let cost = |places: &[usize]| -> f64 {
            let density = |place: usize| {
                self.network.factors[place]
                    .terms()
                    .iter()
                    .map(|terms| terms.density())
                    .sum::<usize>()
            };
            places.iter().map(|&place| 20.0 + 0.5 * (density(place) as f64).powi(2)).sum()
        };
        let of_pattern = |(place, gaps): (usize, &Gaps)| {
            let rows = self.sample.patterns[place].rows.len() as f64;
            rows * (self.completions(place) * cost(&gaps.varying) + cost(&gaps.settled))
        };
        self.gaps.iter().enumerate().map(of_pattern).sum()
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.rules.iter().all(|rule| rule.is_exact)
    }

    /// Fills in a row, and returns the log of the integral of the factors that vary.
    pub(crate) fn expand(&self, row: usize, theta: &[f64], out: &mut FilledRecords) -> f64 {
        let pattern = self.sample.pattern_of(row);
        if self.sample.draws() > 0 {
            out.clear();
            for draw in 0..self.sample.draws() {
                self.sample.load_drawn(row, draw, &mut out.record);
                let (varying, spare) = (&self.gaps[pattern].varying, &mut out.evaluation);
                let density = self.network.log_density(varying, &out.record, theta, spare);
                out.push(density);
            }
            return normalise(&mut out.chances) - (self.sample.draws() as f64).ln();
        }
        self.sample.load(row, &mut out.record);
        out.expand(self.network, &self.gaps[pattern], &self.rules[pattern], row, theta)
    }

    /// Appends the derivatives of the log density of a filled-in record under some factors.
    pub(crate) fn score(
        &self,
        places: impl Iterator<Item = usize>,
        record: &[f64],
        theta: &[f64],
        spare: &mut Evaluation,
        out: &mut Vec<(usize, f64)>,
    ) {
        for place in places {
            let span = self.network.span(place);
            self.network.factors[place].evaluate(record, &theta[span.clone()], spare);
            spare.score(|index, value| out.push((span.start + index, value)));
        }
    }

    fn sums(&self, theta: &[f64], job: &Job) -> Result<ExpectedSums, Halt> {
        let network = self.network;
        let nothing = || ExpectedSums {
            log_likelihood: 0.0,
            gradient: vec![0.0; network.width()],
            blocks: network.factors.iter().map(|factor| zeros(factor.width)).collect(),
        };
        let parts = self.sample.in_chunks(job, |rows| {
            let (mut sums, mut completions, mut spare) =
                (nothing(), FilledRecords::default(), Evaluation::default());
            // The information only scales the steps, so with draws one of them stands for all.
            let mut add = |places: &[usize], record: &[f64], weight: f64, information: f64| {
                let empty = network.emptied(places, record, theta, &mut spare);
                let mut add = |places: &[usize], record: &[f64], share: f64| {
                    let mut density = 0.0;
                    for &place in places {
                        let (factor, span) = (&network.factors[place], network.span(place));
                        density += factor.evaluate(record, &theta[span.clone()], &mut spare);
                        spare.score(|index, value| {
                            sums.gradient[span.start + index] += share * weight * value
                        });
                        if information > 0.0 {
                            let block = &mut sums.blocks[place];
                            factor.add_information(&mut spare, share * information, block);
                        }
                    }
                    density
                };
                let density = add(places, record, 1.0);
                // Each person in the file stands for so many like them who were left out.
                let Some((empty, chance)) = empty else { return density };
                add(&network.truncated, &empty, chance / (1.0 - chance));
                density - (-chance).ln_1p()
            };
            let mut log_likelihood = 0.0;
            for row in rows {
                let (gaps, mass) =
                    (&self.gaps[self.sample.pattern_of(row)], self.sample.masses.mass(row));
                if gaps.varying.is_empty() {
                    self.sample.load(row, &mut completions.record);
                } else {
                    log_likelihood += mass * self.expand(row, theta, &mut completions);
                    for (case, (record, chance)) in completions.iter().enumerate() {
                        let share =
                            if self.sample.draws() > 0 { f64::from(case == 0) } else { chance };
                        add(&gaps.varying, record, mass * chance, mass * share);
                    }
                }
                log_likelihood += mass * add(&gaps.settled, &completions.record, mass, mass);
            }
            ExpectedSums { log_likelihood, ..sums }
        })?;
        let mut total = nothing();
        for part in parts {
            total.log_likelihood += part.log_likelihood;
            add_scaled(&mut total.gradient, 1.0, &part.gradient);
            total.blocks.iter_mut().zip(&part.blocks).for_each(|(sum, block)| *sum += block);
        }
        Ok(total)
    }

    fn expect(&self, theta: &[f64], job: &Job) -> Result<Option<EStep<'_>>, Halt> {
        if self.degenerate(theta, LOG_DEGENERATE).is_some() {
            return Ok(None);
        }
        let ExpectedSums { log_likelihood, gradient, blocks } = self.sums(theta, job)?;
        // A chance that tends to zero has no information left, only rounding error.
        let floor = 1e-12 * self.sample.people();
        let root = |mut block: Array2<f64>| {
            block.diag_mut().iter_mut().for_each(|cell| *cell += floor);
            Cholesky::new(block)
        };
        let blocks: Vec<Cholesky> = blocks.into_iter().map(root).collect();
        let precondition = Box::new(move |direction: &mut [f64]| {
            for (place, block) in blocks.iter().enumerate() {
                block.solve_in_place(&mut direction[self.network.span(place)]);
            }
        });
        Ok(Some(EStep { log_likelihood, gradient, precondition }))
    }

    /// A number whose log residual deviation is below `bound`.
    fn degenerate(&self, theta: &[f64], bound: f64) -> Option<usize> {
        let mut factors = self.network.factors.iter().enumerate();
        let found = factors.find(|(place, factor)| {
            matches!(factor.law, NodeLaw::Normal(_))
                && theta[self.network.span(*place).end - 1] < bound
        });
        found.map(|(_, factor)| factor.node)
    }

    pub(crate) fn climb(&self, start: Vec<f64>, job: &Job) -> Result<Summit, Halt> {
        let people = self.sample.people();
        let tolerance = match self.fineness {
            Fineness::Rough => Tolerance::rough(people),
            _ if self.is_exact() => Tolerance::exact(people),
            _ => Tolerance::approximate(people),
        };
        climb(start, |theta| self.expect(theta, job), tolerance, job)
    }

    /// Passes on a climb that converged.
    pub(crate) fn accept(&self, summit: Summit) -> Result<Summit, Halt> {
        let exact = self.degenerate(&summit.theta, LOG_DEGENERATE + 2.0);
        summit.accepted(exact.map(|variable| self.sample.name(variable)))
    }

    /// Climbs from zero and, where the likelihood can have several peaks, from scattered starts.
    /// These are fixed, so a fit does not depend on the user's seed.
    pub(crate) fn maximise(&self, job: &Job) -> Result<Maximum, Halt> {
        let is_mechanism =
            |&place: &usize| self.network.factors[place].node >= self.sample.variables.len();
        let has_peaks = self.gaps.iter().any(|gaps| gaps.varying.iter().any(is_mechanism));
        let starts = match self.work() {
            _ if !has_peaks => 1,
            ..1e5 => 8,
            ..5e6 => 4,
            _ => 2,
        };
        let mut summits = Vec::new();
        for index in 0..starts {
            job.advance("EM", index as u64, starts as u64)?;
            let mut stream = Stream::new(0, Purpose::Start, index);
            let (origin, spread) = (vec![0.0; self.network.width()], index.min(1) as f64);
            let start = scattered(self.network, &origin, spread, &mut stream);
            summits.push(self.climb(start, &if starts > 1 { job.quiet() } else { job.clone() })?);
        }
        // Among climbs that reach the same height the earliest wins, so that rounding cannot choose.
        let margin = if self.is_exact() { 1e-9 } else { 1e-6 } * self.sample.people();
        let highest =
            summits.iter().map(|summit| summit.log_likelihood).fold(f64::NEG_INFINITY, f64::max);
        let (mut top, lower): (Vec<_>, Vec<_>) =
            summits.into_iter().partition(|summit| summit.log_likelihood >= highest - margin);
        let best = top.iter().position(|summit| summit.converged).unwrap_or(0);
        let converged = lower.into_iter().filter(|summit| summit.converged);
        let runner_up = converged.max_by(|a, b| a.log_likelihood.total_cmp(&b.log_likelihood));
        Ok(Maximum { summit: self.accept(top.swap_remove(best))?, starts, runner_up })
    }

    /// The observed information by Louis's identity, and the diagonal of the complete-data one.
    pub(crate) fn information(
        &self,
        theta: &[f64],
        job: &Job,
    ) -> Result<(Array2<f64>, Vec<f64>), Halt> {
        let width = self.network.width();
        let mut information = zeros(width);
        for (place, block) in self.sums(theta, job)?.blocks.iter().enumerate() {
            let span = self.network.span(place);
            information.slice_mut(ndarray::s![span.clone(), span]).assign(block);
        }
        let complete = information.diag().to_vec();
        let parts = self.sample.in_chunks(job, |rows| {
            let (mut sum, mut completions) = (zeros(width), FilledRecords::default());
            let (mut spare, mut score, mut mean) =
                (Evaluation::default(), Vec::new(), vec![0.0; width]);
            for row in rows {
                let (gaps, mass) =
                    (&self.gaps[self.sample.pattern_of(row)], self.sample.masses.mass(row));
                if gaps.varying.is_empty() {
                    continue;
                }
                self.expand(row, theta, &mut completions);
                mean.fill(0.0);
                let cells = cells_mut(&mut sum);
                for (record, chance) in completions.iter() {
                    score.clear();
                    self.score(gaps.varying.iter().copied(), record, theta, &mut spare, &mut score);
                    for (place, &(a, value)) in score.iter().enumerate() {
                        mean[a] += chance * value;
                        for &(b, other) in &score[..=place] {
                            cells[a.max(b) * width + a.min(b)] -= mass * chance * value * other;
                        }
                    }
                }
                add_outer(&mut sum, mass, &mean);
            }
            sum
        })?;
        parts.iter().for_each(|part| information += part);
        Ok((information, complete))
    }
}

/// `theta` with normal noise of this spread on every log odds.
pub(crate) fn scattered(
    network: &Network,
    theta: &[f64],
    spread: f64,
    stream: &mut Stream,
) -> Vec<f64> {
    let mut theta = theta.to_vec();
    for (place, factor) in network.factors.iter().enumerate() {
        if let NodeLaw::Classes { blocks, .. } = &factor.law {
            let spread = spread / (blocks[0].terms.density() as f64).sqrt();
            let own = &mut theta[network.span(place)];
            own.iter_mut()
                .for_each(|value| *value = value.clamp(-5.0, 5.0) + spread * stream.normal());
        }
    }
    theta
}
