//! Regression formulas, as R users write them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};

use super::name::{NameReader, checked, distinct};
use super::{Predictors, Variable};
use crate::choice::choices;

choices! {
    /// The kind of regression.
    Family, "a family":
    Linear = "linear",
    Logistic = "logistic",
    Poisson = "poisson",
    /// Poisson's equation for an outcome with two levels.
    RiskRatio = "risk-ratio",
}

/// `outcome ~ predictors`, with an intercept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub outcome: Variable,
    pub predictors: Predictors,
    pub offset: Option<Variable>,
    /// By default it is logistic for an outcome with two levels, and otherwise linear.
    pub family: Option<Family>,
}

impl Formula {
    pub(crate) fn new(outcome: &str, predictors: Predictors) -> Self {
        Self { outcome: Variable::plain(outcome), predictors, offset: None, family: None }
    }

    /// Text that `is_column` knows is a name, whatever it looks like.
    pub(super) fn parse(source: &str, is_column: &dyn Fn(&str) -> bool) -> Result<Self> {
        let mut cursor = NameReader::new(source)?.knowing(is_column);
        let mut outcome = Variable::read(&mut cursor, "the outcome's name")?;
        if !cursor.take("~") {
            return cursor.expected("~ after the outcome, as in y ~ a + b");
        }
        outcome = outcome.factor_of().map(Variable::plain).unwrap_or(outcome);
        ensure!(
            outcome.is_one_number() && !outcome.is_offset(),
            "{outcome} is not one number, so it cannot be an outcome"
        );
        let (predictors, offset) = Predictors::read_with_offset(&mut cursor)?;
        let own = Self { outcome, predictors, offset, family: None };
        ensure!(
            !own.outcomes().is_empty(),
            "in '{source}': {} is on both sides",
            own.outcome.columns()[0]
        );
        checked(own)
    }

    /// Whether it is no more than a column's name and the predictors that it lists.
    pub(crate) fn is_plain_model(&self) -> bool {
        self.outcome.as_plain().is_some()
            && self.offset.is_none()
            && !self.predictors.is_unexpanded()
    }

    /// The columns of the predictors and of the offset.
    pub(super) fn given(&self) -> Vec<String> {
        distinct(
            self.predictors.columns().iter().chain(self.offset.iter().flat_map(Variable::columns)),
        )
    }

    /// The outcome's columns, but for any that are given, as the baseline is in `I(y - base) ~ base`.
    pub(super) fn outcomes(&self) -> Vec<String> {
        let given = self.given();
        self.outcome.columns().iter().filter(|it| !given.contains(it)).cloned().collect()
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        Self::parse(source, &|_| false)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ~ {}", self.outcome, self.predictors)?;
        let mut offset = self.offset.iter().filter(|_| !self.predictors.is_unexpanded());
        offset.try_for_each(|offset| write!(f, " + {offset}"))
    }
}
