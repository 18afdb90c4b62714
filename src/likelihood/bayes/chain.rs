//! What data augmentation needs of a model, and the completed data that it gives back.

use std::sync::Arc;

use crate::fit::random::Stream;
use crate::job::Halt;
use crate::likelihood::model::CodedSample;
use crate::notice::{ModelReason, require};

const MOST_UNITS: f64 = 5e6;

/// A Markov chain that draws the missing values given the parameters, and those given the values.
pub(super) trait Chain: Clone + Send + Sync {
    /// The chain may tune itself while `iteration` is below [`WARM_UP`].
    fn step(&mut self, iteration: usize, stream: &mut Stream);
    /// Sums and cross-products of the completed data, each with the imputed variable that it
    /// watches. They drive the parameters, so when they have settled the chain has.
    fn moments(&self) -> Vec<(usize, f64)>;
    fn impute(&self, stream: &mut Stream) -> Augmented;

    /// Roughly the rows that a step and an imputation go through.
    fn size(&self) -> usize;
}

pub(crate) const WARM_UP: usize = 50;

/// One completed copy of the data. A *unit* is some of the people of one row, all filled in alike.
#[derive(Clone)]
pub(super) struct Augmented {
    /// Each unit's row in the sample.
    pub rows: Arc<Vec<u32>>,
    pub counts: Vec<f64>,
    /// The units' records, end to end.
    pub records: Vec<f64>,
    pub width: usize,
}

impl Augmented {
    /// A complete row is one unit. `split` may give an incomplete one a number of units to share
    /// its people between; otherwise each person is a unit.
    pub(crate) fn blank(
        sample: &CodedSample,
        split: impl Fn(usize) -> Option<usize>,
    ) -> Result<Self, Halt> {
        let is_complete = |row: usize| sample.patterns[sample.pattern_of(row)].missing.is_empty();
        let units = |row: usize| match split(row) {
            _ if is_complete(row) => (1, sample.masses.count(row)),
            Some(units) => (units, 0.0),
            None => (sample.masses.count(row) as usize, 1.0),
        };
        let total: f64 = (0..sample.rows()).map(|row| units(row).0 as f64).sum();
        require!(
            total <= MOST_UNITS.max(sample.rows() as f64),
            ModelReason::TooManyPeople { most: MOST_UNITS }
        );
        let (mut rows, mut counts, mut records, mut record) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for row in 0..sample.rows() {
            let (units, count) = units(row);
            sample.load(row, &mut record);
            for _ in 0..units {
                rows.push(row as u32);
                counts.push(count);
                records.extend_from_slice(&record);
            }
        }
        Ok(Self { rows: Arc::new(rows), counts, records, width: sample.record_width() })
    }

    pub(crate) fn record(&self, unit: usize) -> &[f64] {
        &self.records[unit * self.width..][..self.width]
    }

    pub(crate) fn record_mut(&mut self, unit: usize) -> &mut [f64] {
        &mut self.records[unit * self.width..][..self.width]
    }

    /// The row, record and count of each unit that has anybody in it.
    pub(crate) fn units(&self) -> impl Iterator<Item = (usize, &[f64], f64)> {
        let all = self.rows.iter().zip(self.records.chunks_exact(self.width)).zip(&self.counts);
        all.filter(|(_, count)| **count > 0.0)
            .map(|((&row, record), &count)| (row as usize, record, count))
    }
}
