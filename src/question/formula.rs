//! Regression formulas, as R users write them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};

use super::Predictors;
use super::name::{NameReader, checked, quoted};
use super::predictors::OPERATORS;

/// `outcome ~ predictors`, with an intercept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub outcome: String,
    pub predictors: Predictors,
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let outcome = cursor.word("the outcome's name", &['`'], &OPERATORS)?;
        if !cursor.take("~") {
            return cursor.expected("~ after the outcome, as in y ~ a + b");
        }
        let predictors = Predictors::read(&mut cursor)?;
        ensure!(
            !predictors.columns().contains(&outcome),
            "in '{source}': {outcome} is on both sides"
        );
        checked(Self { outcome, predictors })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ~ {}", quoted(&self.outcome), self.predictors)
    }
}
