//! The limit on one search. It counts steps and not time, so every machine finds the same worlds.

use crate::identify::view::Budget;
use crate::job::Job;

/// So many multiplications take about as long as one step of the rules.
const PRODUCTS_IN_A_STEP: usize = 6;

pub(super) struct Work<'a> {
    budget: Budget,
    job: &'a Job,
}

impl<'a> Work<'a> {
    pub(super) fn new(steps: usize, job: &'a Job) -> Self {
        Self { budget: Budget::new(steps), job }
    }

    pub(super) fn left(&self) -> usize {
        self.budget.left()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.budget.is_spent() || self.job.check().is_err()
    }

    /// Pays for steps, and gives nothing if the search must stop.
    pub(super) fn take(&self, steps: usize) -> Option<()> {
        self.budget.spend(steps);
        (!self.is_spent()).then_some(())
    }

    /// The same for multiplications.
    pub(super) fn multiply(&self, products: usize) -> Option<()> {
        self.take(products.div_ceil(PRODUCTS_IN_A_STEP))
    }
}
