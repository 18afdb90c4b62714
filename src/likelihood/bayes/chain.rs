//! What data augmentation needs of a model, and the completed data that it gives back.

use std::sync::Arc;

use crate::fit::random::Stream;
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::model::{CodedSample, Records};
use crate::notice::{ModelReason, require};

const MOST_UNITS: f64 = 5e6;
/// Units times the cost of each, times a chain's iterations. So much takes the chains several minutes on one core.
const MOST_WORK: f64 = 1e11;
/// No estimate rests on a shorter chain.
pub(super) const LEAST_ITERATIONS: usize = 400;

/// A Markov chain that draws the missing values given the parameters, and those given the values.
pub(super) trait Chain: Clone + Send + Sync {
    /// The chain may tune itself while `iteration` is below [`WARM_UP`].
    fn step(&mut self, iteration: usize, stream: &mut Stream, job: &Job) -> Result<(), Cancelled>;
    /// Sums and cross-products of the completed data, each with the imputed variable that it
    /// watches. They drive the parameters, so when they have settled the chain has.
    fn moments(&self) -> Vec<(usize, f64)>;
    fn impute(&mut self, stream: &mut Stream) -> &Augmented;
    fn state(&self) -> &Augmented;
}

pub(crate) const WARM_UP: usize = 50;

/// One completed copy of the data. A *unit* is some of the people of one row, all filled in alike.
#[derive(Clone)]
pub(super) struct Augmented {
    /// Each unit's row in the sample.
    pub rows: Arc<Vec<usize>>,
    pub counts: Vec<f64>,
    pub records: Records,
    /// The longest chain that ends in reasonable time.
    pub most_iterations: usize,
}

impl Augmented {
    /// A complete row is one unit. `split` may give an incomplete one a number of units to share
    /// its people between; otherwise each person is a unit. `cost` is about the coefficients that an
    /// iteration goes through for each.
    pub(crate) fn blank(
        sample: &CodedSample,
        cost: usize,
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
        let most_iterations = (MOST_WORK / (total * cost.max(1) as f64)) as usize;
        require!(most_iterations >= LEAST_ITERATIONS, ModelReason::ChainsTooSlow);
        let (mut rows, mut counts) = (Vec::new(), Vec::new());
        for row in 0..sample.rows() {
            let (units, count) = units(row);
            rows.resize(rows.len() + units, row);
            counts.resize(rows.len(), count);
        }
        Ok(Self { records: sample.records(&rows), rows: Arc::new(rows), counts, most_iterations })
    }
}
