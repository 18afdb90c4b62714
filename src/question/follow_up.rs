//! A time to an event, and the questions that are asked of one.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result};

use super::name::{NameReader, distinct, quoted};
use super::{Condition, Points, Predictors};

/// How long each person was followed, and whether that ended in the event or was censored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FollowUp {
    pub time: String,
    pub event: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// A column with two levels, of which the second is the event.
    Column(String),
    /// Such as `status = 2`. Any other ending is censoring.
    Condition(Condition),
}

/// `Surv(time, event) ~ predictors`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cox {
    pub follow_up: FollowUp,
    pub predictors: Predictors,
}

/// The share with no event by each of some times, overall or in groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Survival {
    pub follow_up: FollowUp,
    /// With none, the data choose.
    pub at: Points,
}

impl FollowUp {
    /// The time first.
    pub(crate) fn columns(&self) -> Vec<String> {
        let event = match &self.event {
            Ending::Column(name) => vec![name],
            Ending::Condition(condition) => condition.tests.iter().map(|it| &it.column).collect(),
        };
        distinct([&self.time].into_iter().chain(event))
    }
}

/// Takes `time, event`.
impl FromStr for FollowUp {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let time = cursor.word("the time's name", &['`'], &[','])?;
        if !cursor.take(",") {
            return cursor.expected("a comma and the event, as in time, status");
        }
        let event = match cursor.rest().parse() {
            Ok(condition) => Ending::Condition(condition),
            Err(_) => Ending::Column(cursor.word("the event's name", &['`'], &[])?),
        };
        Ok(Self { time, event })
    }
}

impl fmt::Display for FollowUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.event {
            Ending::Column(name) => write!(f, "{}, {}", quoted(&self.time), quoted(name)),
            Ending::Condition(condition) => write!(f, "{}, {condition}", quoted(&self.time)),
        }
    }
}

impl Cox {
    /// Nothing for a formula of another kind.
    pub(crate) fn parse(source: &str) -> Result<Option<Self>> {
        let sides = source.trim_start().strip_prefix("Surv(").and_then(|it| it.split_once('~'));
        let Some((inside, predictors)) = sides else { return Ok(None) };
        let Some(follow_up) = inside.trim_end().strip_suffix(')') else { return Ok(None) };
        Ok(Some(Self { follow_up: follow_up.parse()?, predictors: predictors.parse()? }))
    }
}

impl fmt::Display for Cox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Surv({}) ~ {}", self.follow_up, self.predictors)
    }
}

impl fmt::Display for Survival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "survival of Surv({})", self.follow_up)
    }
}
