//! Estimands as the user states them, by column name and before any data are seen.

use std::fmt;

use anyhow::Result;

use super::condition::COMPARISON_STARTS;
use super::formula::distinct;
use super::name::{NameReader, quoted};
use super::{Condition, Formula, Test};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Estimand {
    /// The mean of a numeric column, or the share of each level of a categorical one.
    Mean { column: String, by: Option<String> },
    /// The share of rows in which a condition holds.
    Event { condition: Condition, by: Option<String> },
    /// Linear, or logistic when the outcome has two levels.
    Regression(Formula),
}

impl Estimand {
    pub(crate) fn mean_of(column: &str) -> Self {
        Self::Mean { column: column.to_owned(), by: None }
    }

    /// Reads what is to be averaged: a column or an event. Text that `is_column` knows is a
    /// name, whatever characters it has.
    pub(crate) fn parse_mean(
        source: &str,
        by: Option<String>,
        is_column: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        if is_column(source) {
            return Ok(Self::Mean { column: source.to_owned(), by });
        }
        let mut cursor = NameReader::new(source)?;
        let column = cursor.word("a column's name", &['`'], &COMPARISON_STARTS)?;
        Ok(if cursor.is_done() {
            Self::Mean { column, by }
        } else {
            Self::Event { condition: source.parse()?, by }
        })
    }

    /// What [`Estimand::parse_mean`] reads back; nothing for a regression.
    pub(crate) fn mean_text(&self) -> Option<String> {
        match self {
            Self::Mean { column, .. } => Some(quoted(column)),
            Self::Event { condition, .. } => Some(condition.to_string()),
            Self::Regression(_) => None,
        }
    }

    pub(crate) fn formula(&self) -> Option<&Formula> {
        if let Self::Regression(formula) = self { Some(formula) } else { None }
    }

    /// The tests that make up an event; none for any other question.
    pub(crate) fn event_tests(&self) -> &[Test] {
        if let Self::Event { condition, .. } = self { &condition.tests } else { &[] }
    }

    pub(crate) fn by(&self) -> Option<&str> {
        match self {
            Self::Mean { by, .. } | Self::Event { by, .. } => by.as_deref(),
            Self::Regression(_) => None,
        }
    }

    /// The same mean or event in other groups. A regression has none and is returned as it is.
    pub(crate) fn grouped_by(mut self, groups: Option<String>) -> Self {
        if let Self::Mean { by, .. } | Self::Event { by, .. } = &mut self {
            *by = groups;
        }
        self
    }

    pub(crate) fn outcomes(&self) -> Vec<String> {
        match self {
            Self::Mean { column, .. } => vec![column.clone()],
            Self::Event { condition, .. } => {
                distinct(condition.tests.iter().map(|test| &test.column))
            }
            Self::Regression(formula) => vec![formula.outcome.clone()],
        }
    }

    /// The predictors, or the grouping column.
    pub(crate) fn conditioned_on(&self) -> Vec<String> {
        match self {
            Self::Mean { by, .. } | Self::Event { by, .. } => by.iter().cloned().collect(),
            Self::Regression(formula) => formula.predictors(),
        }
    }

    pub(crate) fn columns(&self) -> Vec<String> {
        distinct(self.outcomes().iter().chain(&self.conditioned_on()))
    }
}

/// "mean of y by arm", "share with a=yes", "regression y ~ x".
impl fmt::Display for Estimand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mean { column, .. } => write!(f, "mean of {column}")?,
            Self::Event { condition, .. } => write!(f, "share with {condition}")?,
            Self::Regression(formula) => write!(f, "regression {formula}")?,
        }
        self.by().map_or(Ok(()), |by| write!(f, " by {by}"))
    }
}
