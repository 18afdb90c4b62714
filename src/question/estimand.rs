//! Estimands as the user states them, by column name and before any data are seen.

use std::fmt;

use anyhow::Result;

use super::condition::COMPARISON_STARTS;
use super::follow_up::FollowUp;
use super::name::{NameReader, distinct, quoted};
use super::{
    Condition, Cox, Effect, Family, Formula, Predictors, Quantiles, Survival, Test, Variable,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Estimand {
    /// The mean of a numeric column, or the share of each level of a categorical one.
    Mean {
        column: String,
        by: Option<String>,
    },
    /// The share of rows in which a condition holds.
    Event {
        condition: Condition,
        by: Option<String>,
    },
    Regression(Formula),
    Quantiles {
        quantiles: Quantiles,
        by: Option<String>,
    },
    Cox(Cox),
    Survival {
        survival: Survival,
        by: Option<String>,
    },
    Effect(Effect),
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

    /// What [`Estimand::parse_mean`] reads back; nothing for another kind of question.
    pub(crate) fn mean_text(&self) -> Option<String> {
        match self {
            Self::Mean { column, .. } => Some(quoted(column)),
            Self::Event { condition, .. } => Some(condition.to_string()),
            _ => None,
        }
    }

    /// Reads a regression's formula, or a Cox model's.
    pub(crate) fn parse_regression(source: &str, is_column: impl Fn(&str) -> bool) -> Result<Self> {
        Cox::parse(source, &is_column)?.map_or_else(
            || Formula::parse(source, &is_column).map(Self::Regression),
            |it| Ok(Self::Cox(it)),
        )
    }

    /// What [`Estimand::parse_regression`] reads back.
    pub(crate) fn regression_text(&self) -> Option<String> {
        match self {
            Self::Regression(formula) => Some(formula.to_string()),
            Self::Cox(cox) => Some(cox.to_string()),
            _ => None,
        }
    }

    pub(crate) fn formula(&self) -> Option<&Formula> {
        if let Self::Regression(formula) = self { Some(formula) } else { None }
    }

    /// Of a question that has a coefficient for each.
    pub(crate) fn predictors(&self) -> Option<&Predictors> {
        match self {
            Self::Regression(Formula { predictors, .. }) | Self::Cox(Cox { predictors, .. }) => {
                Some(predictors)
            }
            _ => None,
        }
    }

    /// Those of its formulas: the outcome first, and any offset last.
    pub(crate) fn variables(&self) -> Vec<&Variable> {
        let given = self.predictors().or_else(|| self.effect()?.adjust.as_ref());
        let (outcome, offset) = self.formula().map(|it| (&it.outcome, it.offset.as_ref())).unzip();
        outcome
            .into_iter()
            .chain(given.into_iter().flat_map(Predictors::variables))
            .chain(offset.flatten())
            .collect()
    }

    /// Lets a `.` in its formula stand for those of `columns` that are no outcome or treatment.
    pub(crate) fn expand(&mut self, mut columns: Vec<String>) -> Result<()> {
        let (taken, predictors) = match self {
            Self::Regression(it) => (it.outcome.columns().to_vec(), &mut it.predictors),
            Self::Cox(it) => (it.follow_up.columns(), &mut it.predictors),
            Self::Effect(Effect { outcome, treatments, adjust: Some(named), .. }) => {
                ([&treatments[..], std::slice::from_ref(outcome)].concat(), named)
            }
            _ => return Ok(()),
        };
        columns.retain(|name| !taken.contains(name));
        predictors.expand(&columns)
    }

    pub(crate) fn follow_up(&self) -> Option<&FollowUp> {
        match self {
            Self::Cox(cox) => Some(&cox.follow_up),
            Self::Survival { survival, .. } => Some(&survival.follow_up),
            _ => None,
        }
    }

    pub(crate) fn effect(&self) -> Option<&Effect> {
        if let Self::Effect(effect) = self { Some(effect) } else { None }
    }

    /// The tests that make up an event; none for any other question.
    pub(crate) fn event_tests(&self) -> &[Test] {
        if let Self::Event { condition, .. } = self { &condition.tests } else { &[] }
    }

    pub(crate) fn by(&self) -> Option<&str> {
        match self {
            Self::Mean { by, .. }
            | Self::Event { by, .. }
            | Self::Quantiles { by, .. }
            | Self::Survival { by, .. } => by.as_deref(),
            Self::Regression(_) | Self::Cox(_) | Self::Effect(_) => None,
        }
    }

    /// The same question in other groups. One that has none is returned as it is.
    pub(crate) fn grouped_by(mut self, groups: Option<String>) -> Self {
        if let Self::Mean { by, .. }
        | Self::Event { by, .. }
        | Self::Quantiles { by, .. }
        | Self::Survival { by, .. } = &mut self
        {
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
            Self::Regression(formula) => formula.outcomes(),
            Self::Quantiles { quantiles, .. } => vec![quantiles.column.clone()],
            Self::Cox(Cox { follow_up, .. })
            | Self::Survival { survival: Survival { follow_up, .. }, .. } => follow_up.columns(),
            Self::Effect(effect) => vec![effect.outcome.clone()],
        }
    }

    /// The predictors, the grouping column, or the treatment and the confounders.
    pub(crate) fn conditioned_on(&self) -> Vec<String> {
        if let Self::Regression(formula) = self {
            return formula.given();
        }
        let groups = || Vec::from_iter(self.by().map(str::to_owned));
        let causes = || self.effect().map(Effect::causes);
        self.predictors().map(Predictors::columns).or_else(causes).unwrap_or_else(groups)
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
            Self::Regression(formula) => match formula.family {
                Some(Family::Poisson) => write!(f, "Poisson regression {formula}")?,
                Some(family) => write!(f, "{family} regression {formula}")?,
                None => write!(f, "regression {formula}")?,
            },
            Self::Quantiles { quantiles, .. } => quantiles.fmt(f)?,
            Self::Cox(cox) => write!(f, "Cox model {cox}")?,
            Self::Survival { survival, .. } => survival.fmt(f)?,
            Self::Effect(effect) => effect.fmt(f)?,
        }
        self.by().map_or(Ok(()), |by| write!(f, " by {by}"))
    }
}
