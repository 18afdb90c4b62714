//! Drawing the missing values of every unit, given a network's coefficients.

use std::ops::Range;

use itertools::Itertools;

use super::chain::Augmented;
use crate::fit::dot;
use crate::fit::kernels::BLOCK_ROWS;
use crate::fit::random::{Stream, normalise};
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::em::{Gaps, Proposal};
use crate::likelihood::model::{CodedSample, Evaluation, Network};

/// Units are drawn so many at a time, which stay in the cache.
const BATCH: usize = 2 * BLOCK_ROWS;

pub(super) struct GapSampler<'a> {
    sample: &'a CodedSample<'a>,
    network: &'a Network,
    gaps: Vec<Gaps>,
    /// For each row whose people are shared out, its units.
    shared: Vec<Range<usize>>,
    /// Each variable that is a category, with its levels and the other units that miss it.
    categories: Vec<(usize, usize, Vec<usize>)>,
    /// The units that miss a number, those that miss fewest first.
    numeric: Vec<usize>,
}

impl<'a> GapSampler<'a> {
    /// Also returns the units, with their gaps at zero. See [`Augmented::blank`] for `cost`.
    pub(super) fn new(
        sample: &'a CodedSample<'a>,
        network: &'a Network,
        cost: usize,
    ) -> Result<(Self, Augmented), Halt> {
        let gaps = Gaps::of(network, sample);
        let of = |row: usize| &gaps[sample.pattern_of(row)];
        // A row of several people that misses only categories has a unit for each combination of them.
        let split = |row: usize| {
            let is_discrete = of(row).numbers.is_empty() && !of(row).categories.is_empty();
            let most = sample.masses.count(row).min(4096.0);
            Some(of(row).combinations()).filter(|&units| is_discrete && units as f64 <= most)
        };
        let (mut state, mut shared, mut single) =
            (Augmented::blank(sample, cost, split)?, Vec::new(), Vec::new());
        let mut unit = 0;
        while let Some(&row) = state.rows.get(unit) {
            match split(row) {
                Some(units) => {
                    (0..units)
                        .for_each(|it| of(row).set_combination(it, &mut state.records, unit + it));
                    shared.push(unit..unit + units);
                }
                None => single.push(unit),
            }
            unit += split(row).unwrap_or(1);
        }
        let missing =
            |unit: usize| of(state.rows[unit]).categories.iter().map(move |&it| (it, unit));
        let categories =
            single.iter().flat_map(|&unit| missing(unit)).into_group_map().into_iter().sorted();
        let categories =
            categories.map(|((variable, levels), units)| (variable, levels, units)).collect();
        let numbers = |&unit: &usize| of(state.rows[unit]).numbers.len();
        let numeric =
            single.into_iter().filter(|it| numbers(it) > 0).sorted_by_key(numbers).collect();
        Ok((Self { sample, network, gaps, shared, categories, numeric }, state))
    }

    /// The first draw of the numbers is taken as it comes.
    pub(super) fn draw(
        &self,
        state: &mut Augmented,
        theta: &[f64],
        is_first: bool,
        stream: &mut Stream,
        job: &Job,
    ) -> Result<(), Cancelled> {
        let mut turn = Turn { sampler: self, state, theta, stream, spare: Evaluation::default() };
        turn.share_out();
        for (variable, levels, units) in &self.categories {
            for units in units.chunks(BATCH) {
                job.check()?;
                turn.draw_category(*variable, *levels, units);
            }
        }
        for units in self.numeric.chunks(BATCH) {
            job.check()?;
            turn.draw_numbers(units, is_first);
        }
        Ok(())
    }
}

struct Turn<'a> {
    sampler: &'a GapSampler<'a>,
    state: &'a mut Augmented,
    theta: &'a [f64],
    stream: &'a mut Stream,
    spare: Evaluation,
}

impl Turn<'_> {
    fn share_out(&mut self) {
        let GapSampler { sample, network, shared, .. } = self.sampler;
        let records =
            self.state.records.gathered(&Vec::from_iter(shared.iter().cloned().flatten()));
        let mut densities =
            network.log_densities(&network.places(), &records, self.theta, &mut self.spare);
        let mut rest = &mut densities[..];
        for units in shared {
            let chances = rest.split_off_mut(..units.len()).unwrap_or_default();
            normalise(chances);
            let people = sample.masses.count(self.state.rows[units.start]);
            self.stream.multinomial(people, chances, &mut self.state.counts[units.clone()]);
        }
    }

    /// A Gibbs step.
    fn draw_category(&mut self, variable: usize, levels: usize, units: &[usize]) {
        let (network, mut records) = (self.sampler.network, self.state.records.gathered(units));
        let mut places = network.places();
        places.retain(|&place| network.factors[place].reads(&[variable], |_| false));
        let densities = Vec::from_iter((0..levels).map(|level| {
            records.nodes[variable].fill(level as f64);
            network.log_densities(&places, &records, self.theta, &mut self.spare)
        }));
        let mut chances = Vec::new();
        for (place, &unit) in units.iter().enumerate() {
            chances.clear();
            chances.extend(densities.iter().map(|level| level[place]));
            normalise(&mut chances);
            self.state.records.nodes[variable][unit] = self.stream.pick(&chances) as f64;
        }
    }

    /// All of a unit's missing numbers at once from their normal law, and a Metropolis test for the other factors.
    fn draw_numbers(&mut self, units: &[usize], is_first: bool) {
        let Self { sampler: GapSampler { sample, network, gaps, .. }, state, theta, stream, spare } =
            self;
        let gaps =
            Vec::from_iter(units.iter().map(|&unit| &gaps[sample.pattern_of(state.rows[unit])]));
        let present = state.records.gathered(units);
        let (mut means, mut proposed) = (present.clone(), present.clone());
        let (mut gains, mut noise) = (vec![0.0; units.len()], Vec::new());
        Proposal::of_each((network, theta), &mut means, &gaps, spare, |place, law| {
            let numbers = &gaps[place].numbers;
            noise.clear();
            noise.resize_with(numbers.len(), || stream.normal());
            law.place(gaps[place], &noise, &mut proposed, place);
            gains[place] =
                0.5 * dot(&noise, &noise) + law.log_kernel(|it| present.nodes[numbers[it]][place]);
        });
        let is_tested = |gaps: &Gaps| !is_first && !gaps.is_normal;
        let places =
            if gaps.iter().any(|it| is_tested(it)) { network.places() } else { Vec::new() };
        let [before, after] =
            [&present, &proposed].map(|it| network.log_densities(&places, it, theta, spare));
        for (place, &unit) in units.iter().enumerate() {
            if !is_tested(gaps[place])
                || stream.uniform().ln() < gains[place] + after[place] - before[place]
            {
                for &variable in &gaps[place].numbers {
                    state.records.nodes[variable][unit] = proposed.nodes[variable][place];
                }
            }
        }
    }
}
