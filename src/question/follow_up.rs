//! A time to an event, and the questions that are asked of one.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};

use super::condition::COMPARISON_STARTS;
use super::name::{NameReader, checked, distinct, quoted};
use super::{Condition, Points, Predictors};

/// What R's `coxph` takes among its predictors, and what to do here instead.
const SPECIALS: [(&str, &str); 4] = [
    ("strata(", "make the column a predictor, or analyse each stratum as its own population"),
    ("cluster(", "name the column as the study's cluster, which gives the same robust errors"),
    ("frailty(", "name the column as the study's cluster, for errors that allow for it"),
    ("tt(", "every hazard ratio is constant over time"),
];

/// How long each person was followed, and whether that ended in the event or was censored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FollowUp {
    pub time: String,
    pub event: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// A column with two levels, of which one is the event.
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

/// Takes `time, event`, with or without `Surv()` around it.
impl FromStr for FollowUp {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let wrapped = source.trim().strip_prefix("Surv(").and_then(|it| it.strip_suffix(')'));
        let mut cursor = NameReader::new(wrapped.unwrap_or(source))?;
        let time = cursor.word("the time's name", &['`'], &[','])?;
        if !cursor.take(",") {
            return cursor.expected("a comma and the event, as in time, status");
        }
        let ending = cursor.rest();
        let outside = unquoted(ending);
        ensure!(
            !outside.split(COMPARISON_STARTS).next().is_some_and(|name| name.contains(',')),
            "in '{source}': give one time and one event; late entry and rows that run from a start \
             to a stop, as in Surv(start, stop, event), are not supported"
        );
        let name = cursor.word("the event's name", &['`'], &COMPARISON_STARTS)?;
        let event = match cursor.is_done() {
            true => Ending::Column(name),
            false => Ending::Condition(ending.parse()?),
        };
        Ok(Self { time, event })
    }
}

/// The text outside any quotes.
fn unquoted(source: &str) -> String {
    let mut open = None;
    let is_outside = |&character: &char| {
        let was_open = open.is_some();
        match open {
            Some(quote) if quote == character => open = None,
            None if "`'\"".contains(character) => open = Some(character),
            _ => {}
        }
        !was_open && open.is_none()
    };
    source.chars().filter(is_outside).collect()
}

/// A name that [`FollowUp`] reads back, though it may have a comma.
fn written(name: &str) -> String {
    if name.contains(',') { format!("`{}`", name.replace('`', "``")) } else { quoted(name) }
}

impl fmt::Display for FollowUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.event {
            Ending::Column(name) => write!(f, "{}, {}", written(&self.time), written(name)),
            Ending::Condition(condition) => write!(f, "{}, {condition}", written(&self.time)),
        }
    }
}

impl Cox {
    /// Nothing for a formula of another kind.
    pub(crate) fn parse(source: &str, is_column: &dyn Fn(&str) -> bool) -> Result<Option<Self>> {
        let sides = source.trim_start().strip_prefix("Surv(").and_then(|it| it.split_once('~'));
        let Some((inside, predictors)) = sides else { return Ok(None) };
        let Some(follow_up) = inside.trim_end().strip_suffix(')') else { return Ok(None) };
        let outside = unquoted(predictors);
        let mut parts = outside.split(['+', '*', ':']).map(str::trim).filter(|it| !is_column(it));
        let special = |part: &str| SPECIALS.into_iter().find(|(call, _)| part.starts_with(call));
        if let Some((call, remedy)) = parts.find_map(special) {
            bail!("{call}) is not supported in a Cox model; {remedy}");
        }
        let predictors = Predictors::read(&mut NameReader::new(predictors)?.knowing(is_column))?;
        checked(Self { follow_up: follow_up.parse()?, predictors }).map(Some)
    }
}

impl fmt::Display for Cox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Surv({}) ~ {}", self.follow_up, self.predictors)
    }
}

impl fmt::Display for Survival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "survival ({})", self.follow_up)
    }
}
