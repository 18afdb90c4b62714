//! An average causal effect as the user states it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result};
use itertools::Itertools;

use super::Predictors;
use super::name::{NameReader, distinct, quoted};

/// `outcome ~ treatment`, or `outcome ~ a.1 + a.2` for a treatment that varies over visits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub outcome: String,
    /// In order of time.
    pub treatments: Vec<String>,
    /// The confounders, as the user named them. Otherwise the graph gives them.
    pub adjust: Option<Predictors>,
    /// For each treatment, the columns that its model is given, earlier treatments aside. Empty until
    /// `Study::asked` has settled them, from `adjust` or from the graph.
    pub confounders: Vec<Vec<String>>,
}

impl Effect {
    pub(crate) fn new(outcome: String, treatments: Vec<String>) -> Self {
        Self { outcome, treatments, adjust: None, confounders: Vec::new() }
    }

    /// The treatments, and then all that is adjusted for.
    pub(crate) fn causes(&self) -> Vec<String> {
        let named = self.adjust.as_ref().map(Predictors::columns).unwrap_or_default();
        distinct(self.treatments.iter().chain(&named).chain(self.confounders.iter().flatten()))
    }

    /// What [`Effect::from_str`] reads back.
    pub(crate) fn formula(&self) -> String {
        let treatments = self.treatments.iter().map(|name| quoted(name)).format(" + ");
        format!("{} ~ {treatments}", quoted(&self.outcome))
    }
}

impl FromStr for Effect {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let outcome = cursor.word("the outcome's name", &['`'], &['~'])?;
        if !cursor.take("~") {
            return cursor.expected("~ after the outcome, as in y ~ treated");
        }
        Ok(Self::new(outcome, Predictors::read(&mut cursor)?.columns()))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "effect of {} on {}", crate::text::list(&self.treatments), self.outcome)
    }
}
