//! An average causal effect as the user states it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use itertools::Itertools;

use super::Predictors;
use super::name::{NameReader, distinct, quoted};
use crate::fit::Basis;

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
    /// Those of the treatment models and of the outcome models, where `adjust` does not spell them out.
    pub bases: [Basis; 2],
    /// Settled on the recorded rows, so that every copy and resample of them has the same terms.
    pub has_ratio: Option<bool>,
}

impl Effect {
    pub(crate) fn new(outcome: String, treatments: Vec<String>) -> Self {
        let (confounders, bases) = (Vec::new(), [Basis::Auto; 2]);
        Self { outcome, treatments, adjust: None, confounders, bases, has_ratio: None }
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
        let typed = Predictors::read(&mut cursor)?;
        let treatments = typed.columns();
        ensure!(
            !treatments.is_empty() && typed == Predictors::plain(&treatments),
            "after ~ comes the treatment's column, or its column at each visit joined by +"
        );
        ensure!(
            !treatments.contains(&outcome),
            "{outcome} cannot be both the outcome and the treatment"
        );
        Ok(Self::new(outcome, treatments))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "effect of {} on {}", crate::text::list(&self.treatments), self.outcome)
    }
}
