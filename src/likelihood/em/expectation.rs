//! The E step of a network, its maximum from several starts, and Louis's observed information.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ndarray::Array2;

use super::climb::{EStep, Summit, Tolerance, climb};
use super::completion::{Completions, rules};
use super::gaps::Gaps;
use super::quadrature::{Fineness, Quadrature};
use crate::fit::elementary::{exp, map_in_place};
use crate::fit::kernels::Strip;
use crate::fit::random::{Purpose, Stream};
use crate::fit::{Cholesky, OuterSum, add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::matrix::zeros;
use crate::likelihood::model::{CodedSample, Evaluation, Network, NetworkSums, NodeLaw};
use crate::likelihood::target::Integrand;
use crate::notice::{ModelReason, require};

/// Limits on one E step: the filled-in records of one row, and multiplications in all.
const MOST_COMPLETIONS: f64 = 2e5;
const MOST_WORK: f64 = 4e9;
/// A residual standard deviation this far below the variable's own means an exact dependence.
const LOG_DEGENERATE: f64 = -11.0;
/// The information only scales the steps, so it is kept until some coefficient has moved this far.
const SAME_SCALING: f64 = 0.1;

/// The observed-data log-likelihood of a network, as a function of its coefficients.
pub(crate) struct Surface<'a> {
    pub sample: &'a CodedSample<'a>,
    pub network: &'a Network,
    gaps: Vec<Gaps>,
    rules: Vec<Arc<Quadrature>>,
    /// The rows in which no factor depends on a missing value, and the others, pattern by pattern.
    settled_rows: Vec<usize>,
    open_rows: Vec<usize>,
    fineness: Fineness,
}

/// Each factor's complete-data information at some coefficients.
#[derive(Clone)]
struct Scaling {
    theta: Vec<f64>,
    blocks: Rc<[Cholesky]>,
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
        let rows = |is_settled: bool| {
            let patterns = sample
                .patterns
                .iter()
                .zip(&gaps)
                .filter(|it| it.1.varying.is_empty() == is_settled);
            patterns.flat_map(|(pattern, _)| pattern.rows.iter().copied()).collect()
        };
        let (settled_rows, open_rows) = (rows(true), rows(false));
        Self {
            sample,
            network,
            rules: rules(sample, needs, fineness),
            gaps,
            settled_rows,
            open_rows,
            fineness,
        }
    }

    fn completions(&self, pattern: usize) -> f64 {
        self.gaps[pattern].combinations() as f64
            * self.rules[pattern].points(0).weights.len() as f64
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

    pub(super) fn cases_in(&self, row: usize) -> usize {
        match self.sample.draws() {
            0 => self.completions(self.sample.pattern_of(row)) as usize,
            draws => draws,
        }
    }

    /// Fills in some rows, and returns their part in the log-likelihood too.
    pub(super) fn expand(
        &self,
        rows: &[usize],
        theta: &[f64],
        spare: &mut Evaluation,
    ) -> (Completions, f64) {
        let (sample, network) = (self.sample, self.network);
        let plan = |row: usize| {
            (&self.gaps[sample.pattern_of(row)], self.rules[sample.pattern_of(row)].points(row))
        };
        let mut all = match sample.draws() {
            0 => {
                Completions::of_network((network, theta), (rows, sample.records(rows)), plan, spare)
            }
            draws => {
                let mut all =
                    Completions::new(rows, &vec![draws; rows.len()], sample.drawn(rows, draws));
                all.chances.fill(-(draws as f64).ln());
                all
            }
        };
        add_scaled(
            &mut all.chances,
            1.0,
            &network.log_densities(&network.places(), &all.records, theta, spare),
        );
        let mut log_likelihood = 0.0;
        for (&row, span) in rows.iter().zip(&all.spans) {
            let heights = &mut all.chances[span.clone()];
            let largest = heights
                .iter()
                .fold(f64::NEG_INFINITY, |most, &it| if it > most { it } else { most });
            heights.iter_mut().for_each(|height| *height -= largest);
            log_likelihood += sample.masses.mass(row) * largest;
        }
        map_in_place(&mut all.chances, exp);
        for (&row, span) in rows.iter().zip(&all.spans) {
            let total = ndarray::aview1(&all.chances[span.clone()]).sum();
            all.chances[span.clone()].iter_mut().for_each(|chance| *chance /= total);
            log_likelihood += sample.masses.mass(row) * total.ln();
        }
        (all, log_likelihood)
    }

    fn sums(&self, theta: &[f64], with_information: bool, job: &Job) -> Result<NetworkSums, Halt> {
        let (sample, network, nothing) =
            (self.sample, self.network, || self.network.zero_sums(with_information));
        let add_settled = |sums: &mut NetworkSums, rows: &[usize], spare: &mut _| {
            let masses = Vec::from_iter(rows.iter().map(|&row| sample.masses.mass(row)));
            sums.log_likelihood +=
                network.add_derivatives((&sample.records(rows), &masses), theta, spare, sums);
        };
        let add_open = |sums: &mut NetworkSums, rows: &[usize], spare: &mut _| {
            let (all, log_likelihood) = self.expand(rows, theta, spare);
            let weights = Vec::from_iter(all.weights(sample.masses));
            network.add_derivatives((&all.records, &weights), theta, spare, sums);
            sums.log_likelihood += log_likelihood;
        };
        let settled = sample.in_groups(&self.settled_rows, |_| 1, nothing, add_settled, job)?;
        let open =
            sample.in_groups(&self.open_rows, |row| self.cases_in(row), nothing, add_open, job)?;
        let mut total = nothing();
        settled.iter().chain(&open).for_each(|part| total.add(part));
        Ok(total)
    }

    fn expect(
        &self,
        theta: &[f64],
        last: &RefCell<Option<Scaling>>,
        job: &Job,
    ) -> Result<Option<EStep<'_>>, Halt> {
        if self.degenerate(theta, LOG_DEGENERATE).is_some() {
            return Ok(None);
        }
        let is_near =
            |it: &Scaling| it.theta.iter().zip(theta).all(|(a, b)| (a - b).abs() < SAME_SCALING);
        let known = last.borrow().clone().filter(is_near);
        let NetworkSums { log_likelihood, gradient, blocks } =
            self.sums(theta, known.is_none(), job)?;
        // A chance that tends to zero has no information left, only rounding error.
        let floor = 1e-12 * self.sample.people();
        let root = |mut block: Array2<f64>| {
            block.diag_mut().iter_mut().for_each(|cell| *cell += floor);
            Cholesky::new(block)
        };
        let scaling = known.unwrap_or_else(|| Scaling {
            theta: theta.to_vec(),
            blocks: blocks.into_iter().map(root).collect(),
        });
        let blocks = last.borrow_mut().insert(scaling).blocks.clone();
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
        let last = RefCell::default();
        climb(start, |theta| self.expect(theta, &last, job), tolerance, job)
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
        for (place, block) in self.sums(theta, true, job)?.blocks.iter().enumerate() {
            let span = self.network.span(place);
            information.slice_mut(ndarray::s![span.clone(), span]).assign(block);
        }
        let complete = information.diag().to_vec();
        // The covariance of the score within each row: its mean square, less the square of its mean.
        let add = |sum: &mut OuterSum, rows: &[usize], spare: &mut _| {
            let (all, mut scores) = (self.expand(rows, theta, spare).0, vec![Strip::ZERO; width]);
            let (weights, mut mean) =
                (Vec::from_iter(all.weights(self.sample.masses)), vec![0.0; width]);
            let mut spans = rows.iter().zip(&all.spans).peekable();
            for window in all.records.windows() {
                self.network.write_scores(&window, theta, spare, &mut scores);
                sum.add_block(&weights[window.span.clone()], &scores);
                while let Some(&(&row, span)) =
                    spans.peek().filter(|it| it.1.start < window.span.end)
                {
                    let start = span.start.max(window.span.start);
                    let chances = &all.chances[start..span.end.min(window.span.end)];
                    for (mean, scores) in mean.iter_mut().zip(&scores) {
                        *mean += dot(chances, &scores[start - window.span.start..]);
                    }
                    if spans.next_if(|_| span.end <= window.span.end).is_none() {
                        break;
                    }
                    sum.add(-self.sample.masses.mass(row), &mean);
                    mean.fill(0.0);
                }
            }
        };
        let (rows, cases_in) = (&self.open_rows, |row| self.cases_in(row));
        for part in self.sample.in_groups(rows, cases_in, || OuterSum::new(width), add, job)? {
            information -= &part.into_lower();
        }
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
