//! The question's regression, which the imputation models must agree with.

use super::guide::Guide;
use crate::question::{Estimand, Frame, Traits};

/// A regression among a guide's inputs.
pub(super) struct Regression {
    pub outcome: usize,
    pub terms: Vec<Vec<usize>>,
    /// The partly missing predictors of which no linear model could agree with it, since it is
    /// logistic or has them in an interaction. They follow the outcome's likelihood.
    pub followers: Vec<usize>,
}

impl Regression {
    pub(super) fn of(question: &Estimand, guide: &Guide, frame: &Frame) -> Option<Self> {
        let formula = question.formula()?;
        let outcome = guide.find(&formula.outcome)?;
        let is_linear = Traits::of(question, frame).ok()?.is_linear;
        let places = |term: &Vec<String>| term.iter().filter_map(|it| guide.find(it)).collect();
        let terms: Vec<Vec<usize>> =
            formula.predictors.columns_by_term().iter().map(places).collect();
        let bent = terms.iter().filter(|term| !is_linear || term.len() > 1).flatten().copied();
        let is_drawn =
            |it: &usize| guide.targets.iter().any(|own| own.0 == *it) && guide.parts(*it).is_none();
        let followers = bent.filter(is_drawn).filter(|_| guide.parts(outcome).is_none()).collect();
        Some(Self { outcome, terms, followers })
    }
}
