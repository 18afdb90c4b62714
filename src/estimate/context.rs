//! What every estimator is given.

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::{Arc, Mutex};

use super::MechanismReport;
use super::candidates::Candidates;
use crate::fit::{Basis, Design, Form, OddsFit, Shape, Tape};
use crate::identify::Mechanism;
use crate::impute::{self, Imputer};
use crate::job::{Halt, Job, locked};
use crate::notice::{AddedTerm, Notice};
use crate::question::{Estimand, Estimate, Frame, Predictors};

/// Enough for every term of many successive graphs.
const MOST_MEMOS: usize = 4096;
/// Enough for a graph under both readings, before and after an edit.
const MOST_IMPUTERS: usize = 4;
/// Past so many rows times variables, only one for each reading is kept.
const MANY_CELLS: usize = 500_000;

#[derive(Clone, Debug, Hash)]
pub(crate) struct Settings {
    pub response_basis: Basis,
    pub outcome_basis: Basis,
    /// Answer even when many incomplete rows have no complete row like them.
    pub extrapolate: bool,
    /// A column of the frame with each row's known chance of having the estimand's variables observed.
    pub response_probability: Option<String>,
    /// The categorical variable whose levels the question compares.
    pub groups: Option<String>,
    /// The terms typed for an effect's confounders.
    pub adjustment: Option<Predictors>,
    pub imputation: impute::ImputerSettings,
    /// The imputation route uses at least so many copies.
    pub least_copies: usize,
    /// Those of `mr`, where the user has listed them.
    pub response_models: Option<Candidates>,
    pub outcome_models: Option<Candidates>,
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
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

    /// The frame's imputations under `mechanism`. They are kept for as long as an edit leaves each
    /// variable's predictors alone, which under the recorded reading every toggle does.
    pub(crate) fn imputer(
        &self,
        mechanism: &Mechanism,
        question: Option<&Estimand>,
    ) -> Result<Arc<Imputer>, Halt> {
        let key = self.imputer_key(mechanism, question);
        let known =
            locked(&self.memo.imputers).iter().find(|it| it.0 == key).map(|it| it.1.clone());
        let is_large = self.frame.all().len() * self.frame.inputs().count() > MANY_CELLS;
        let most = if is_large { MOST_IMPUTERS / 2 } else { MOST_IMPUTERS };
        locked(&self.memo.imputers).truncate(most - usize::from(known.is_none()));
        let imputer = match known {
            Some(known) => known,
            None => Arc::new(Imputer::new(
                self.frame,
                mechanism,
                question,
                self.settings.imputation,
                self.job,
            )?),
        };
        let mut kept = locked(&self.memo.imputers);
        kept.retain(|it| it.0 != key);
        kept.insert(0, (key, imputer.clone()));
        kept.truncate(most);
        Ok(imputer)
    }

    pub(super) fn imputer_key(&self, mechanism: &Mechanism, question: Option<&Estimand>) -> u64 {
        let informing: Vec<u64> =
            (0..mechanism.partial.len()).map(|place| mechanism.informing(place)).collect();
        // A plain mean asks nothing of the models.
        let question = question.filter(|it| {
            !it.conditioned_on().is_empty() || it.formula().is_some() || it.follow_up().is_some()
        });
        key_of((
            &mechanism.observed,
            &mechanism.partial,
            informing,
            question,
            self.settings.imputation,
        ))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Solved {
    pub form: Form,
    /// The terms that the data called for beyond the form's own.
    pub added: Vec<AddedTerm>,
    pub design: Arc<Design>,
    pub solution: Arc<OddsFit>,
}

/// Odds models already fitted to one frame, so that an edit refits only the terms that it
/// touches. A key spells out a model's rows, inputs and basis, and the keys of the terms below it.
#[derive(Default)]
pub(crate) struct Memo {
    pub(super) solved: Remembered<Solved>,
    /// The most recently used first.
    imputers: Mutex<Vec<(u64, Arc<Imputer>)>>,
    /// Single indicators, as described on completed copies, and the odds ratios behind each copy's estimates.
    pub(super) described: Remembered<MechanismReport>,
    /// One method's terms in one completed copy.
    pub(super) in_copies: Remembered<Vec<Estimate>>,
    /// The warnings about one variable's support.
    pub(super) support: Remembered<Vec<Notice>>,
    /// Kept only for completed copies and tilts, whose models have the same subjects and inputs.
    lead: Option<Lead>,
}

/// What the first of several like problems hands on to the others.
#[derive(Clone, Default)]
struct Lead {
    shapes: Remembered<Vec<Shape>>,
    /// Where Newton's method starts in the others. The first only writes them and the others only read them,
    /// so that no fit depends on which came before it.
    coefficients: Remembered<Vec<f64>>,
    is_handed_on: bool,
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}

impl Memo {
    /// For the first completed copy, or the fit with no tilt. Its screens stand for all of them.
    pub(crate) fn of_first_copy() -> Self {
        Self { lead: Some(Lead::default()), ..Self::default() }
    }

    /// For another: no fits, but the terms that this one's screens found and its coefficients to start from.
    pub(crate) fn for_another_copy(&self) -> Self {
        Self {
            lead: self.lead.clone().map(|lead| Lead { is_handed_on: true, ..lead }),
            ..Self::default()
        }
    }

    pub(super) fn shapes<E>(
        &self,
        model: impl Hash,
        screen: impl FnOnce() -> Result<Vec<Shape>, E>,
    ) -> Result<Vec<Shape>, E> {
        match &self.lead {
            Some(lead) => lead.shapes.get_or(key_of(model), screen),
            None => screen(),
        }
    }

    pub(super) fn near(&self, model: u64) -> Option<Vec<f64>> {
        self.lead.as_ref().filter(|it| it.is_handed_on)?.coefficients.get(model)
    }

    pub(super) fn keep_near(&self, model: u64, fit: &OddsFit) {
        let is_plain = fit.separation.is_none() && fit.curvature.is_definite();
        if let Some(lead) = self.lead.as_ref().filter(|it| is_plain && !it.is_handed_on) {
            lead.coefficients.put(model, fit.coefficients.clone());
        }
    }
}

/// Values by a key that spells out all that they depend on. It forgets them all when it is full.
pub(super) struct Remembered<T>(Mutex<HashMap<u64, T>>);

impl<T> Default for Remembered<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Clone for Remembered<T> {
    fn clone(&self) -> Self {
        Self(Mutex::new(locked(&self.0).clone()))
    }
}

impl<T: Clone> Remembered<T> {
    pub(super) fn get(&self, key: u64) -> Option<T> {
        locked(&self.0).get(&key).cloned()
    }

    pub(super) fn put(&self, key: u64, value: T) {
        let mut known = locked(&self.0);
        if known.len() >= MOST_MEMOS {
            known.clear();
        }
        known.insert(key, value);
    }

    pub(super) fn get_or<E>(
        &self,
        key: u64,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.get(key).map_or_else(|| compute().inspect(|it| self.put(key, it.clone())), Ok)
    }
}

pub(super) fn key_of(parts: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}
