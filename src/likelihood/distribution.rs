//! Observed against imputed values of each partly missing variable.

use serde::Serialize;

use super::chain::Imputation;
use super::matrix::add_scaled;
use super::sample::{Coding, Sample};
use crate::question::Warning;
use crate::text;

/// Bins over the observed range, and further ones of the same width on each side of it.
const BINS: usize = 16;
const MARGIN: usize = 4;
/// The share of impossible imputations that draws a warning.
const NOTABLE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Distribution {
    pub variable: String,
    /// A categorical variable's levels; empty for a number.
    pub levels: Vec<String>,
    /// A number's bin edges, one more than the bins. The end bins also hold whatever lies beyond.
    pub edges: Vec<f64>,
    /// The share of values in each level or bin.
    pub observed: Vec<f64>,
    pub imputed: Vec<f64>,
    pub observed_mean: Option<f64>,
    pub imputed_mean: Option<f64>,
    /// The share of imputed values beyond the observed range.
    pub outside_range: f64,
    /// The share that are negative, when no observed value is.
    pub negative: f64,
}

/// People in each bin, followed by the sum of their values, those out of range and the negative.
#[derive(Clone)]
pub struct Tally(Vec<Vec<f64>>);

/// The bins of every partly missing variable.
pub struct Bins<'a> {
    sample: &'a Sample<'a>,
    /// Each variable with its lowest and highest observed cell.
    ranges: Vec<(usize, f64, f64)>,
}

impl<'a> Bins<'a> {
    pub fn new(sample: &'a Sample<'a>) -> Self {
        let range = |variable: usize| {
            let cells = || (0..sample.rows()).map(|row| sample.row(row)[variable]);
            (
                variable,
                cells().fold(f64::INFINITY, f64::min),
                cells().fold(f64::NEG_INFINITY, f64::max),
            )
        };
        Self { sample, ranges: sample.partial().into_iter().map(range).collect() }
    }

    fn tally<'r>(
        &self,
        units: impl Iterator<Item = (usize, &'r [f64], f64)>,
        imputed: bool,
    ) -> Tally {
        let bins =
            |variable: usize| self.sample.variables[variable].levels().unwrap_or(BINS + 2 * MARGIN);
        let mut tally: Vec<Vec<f64>> =
            self.ranges.iter().map(|range| vec![0.0; bins(range.0) + 3]).collect();
        for (row, record, people) in units {
            for (&(place, lowest, highest), sums) in self.ranges.iter().zip(&mut tally) {
                let (variable, cell) = (&self.sample.variables[place], record[place]);
                if self.sample.row(row)[place].is_nan() != imputed || cell.is_nan() {
                    continue;
                }
                if !variable.is_number() {
                    sums[cell as usize] += people;
                    continue;
                }
                let (last, is_inside) = (bins(place) - 1, (lowest..=highest).contains(&cell));
                let bin =
                    (MARGIN as f64 + (cell - lowest) / (highest - lowest) * BINS as f64) as usize;
                sums[bin.min(if is_inside { last - MARGIN } else { last })] += people;
                sums[last + 1] += people * variable.decode(cell);
                sums[last + 2] += people * f64::from(!is_inside);
                sums[last + 3] += people * f64::from(!is_inside && variable.decode(cell) < 0.0);
            }
        }
        Tally(tally)
    }

    pub fn count(&self, imputation: &Imputation) -> Tally {
        self.tally(imputation.units(), true)
    }

    pub fn distributions<'t>(
        &self,
        imputations: impl Iterator<Item = &'t Tally>,
    ) -> Vec<Distribution> {
        let sample = self.sample;
        let observed = self.tally(
            (0..sample.rows()).map(|row| (row, sample.row(row), sample.masses.count(row))),
            false,
        );
        let mut imputed = self.tally(std::iter::empty(), true);
        for tally in imputations {
            imputed.0.iter_mut().zip(&tally.0).for_each(|(sum, part)| add_scaled(sum, 1.0, part));
        }
        let describe = |(index, &(place, lowest, highest)): (usize, &(usize, f64, f64))| {
            let (observed, imputed) = (&observed.0[index], &imputed.0[index]);
            let (variable, bins) = (&sample.variables[place], observed.len() - 3);
            let [observed, imputed] = [observed, imputed].map(|sums| {
                let people: f64 = sums[..bins].iter().sum();
                sums.iter().map(|sum| sum / people).collect::<Vec<f64>>()
            });
            let edge = |bin: usize| {
                variable.decode(
                    lowest + (highest - lowest) * (bin as f64 - MARGIN as f64) / BINS as f64,
                )
            };
            let (levels, edges, is_positive) = match &variable.coding {
                Coding::Levels { labels, .. } => (labels.to_vec(), Vec::new(), false),
                Coding::Number { scale, .. } => (
                    Vec::new(),
                    (0..=bins).map(edge).collect(),
                    variable.decode(lowest) > -1e-9 * scale,
                ),
            };
            Distribution {
                variable: variable.name.clone(),
                levels,
                edges,
                observed_mean: variable.is_number().then_some(observed[bins]),
                imputed_mean: variable.is_number().then_some(imputed[bins]),
                outside_range: imputed[bins + 1],
                negative: if is_positive { imputed[bins + 2] } else { 0.0 },
                observed: observed[..bins].to_vec(),
                imputed: imputed[..bins].to_vec(),
            }
        };
        self.ranges.iter().enumerate().map(describe).collect()
    }
}

impl Distribution {
    pub fn warning(&self) -> Option<Warning> {
        let (share, fault) = if self.negative >= NOTABLE {
            (self.negative, "are negative, though no observed value is")
        } else if self.outside_range >= 5.0 * NOTABLE {
            (self.outside_range, "lie outside its observed range")
        } else {
            return None;
        };
        let message = format!(
            "{}% of the imputed values of {} {fault}; --matching imputes observed values only.",
            text::significant(100.0 * share, 2),
            self.variable
        );
        Some(Warning::new("imputed-out-of-range", message))
    }
}
