//! What every estimator is given.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::fit::{Basis, Design, Form, OddsFit, Tape};
use crate::job::Job;
use crate::question::Frame;

/// Enough for every term of many successive graphs.
const MOST_MEMOS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub response_basis: Basis,
    pub outcome_basis: Basis,
    /// Answer even when many incomplete rows have no complete row like them.
    pub extrapolate: bool,
    /// A column of the frame with each row's known chance of having the estimand's variables observed.
    pub response_probability: Option<String>,
    /// The categorical variable whose levels the question compares.
    pub groups: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub frame: &'a Frame,
    pub settings: &'a Settings,
    /// Must belong to `frame` alone.
    pub memo: &'a Memo,
    pub job: &'a Job,
}

impl Context<'_> {
    pub(super) fn tape(&self) -> Tape {
        Tape::new(self.frame.all().len(), self.frame.masses(), self.job)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Solved {
    pub form: Form,
    /// In words, the terms that the data called for beyond the form's own.
    pub added: Vec<String>,
    pub design: Arc<Design>,
    pub solution: Arc<OddsFit>,
}

/// Odds models already fitted to one frame, so that an edit refits only the terms that it
/// touches. A key spells out a model's rows, inputs and basis, and the keys of the terms below it.
#[derive(Debug, Default)]
pub struct Memo(Mutex<HashMap<u64, Solved>>);

impl Memo {
    pub(super) fn get(&self, key: u64) -> Option<Solved> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    pub(super) fn put(&self, key: u64, solved: Solved) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MOST_MEMOS {
            known.clear();
        }
        known.insert(key, solved);
    }
}
