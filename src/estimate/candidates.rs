//! The models that a user lists for `mr`, of which one must be right.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::fit::Basis;
use crate::question::Formula;
use crate::text::split_outermost;

/// The left side of a formula that was written with none.
const UNNAMED: &str = ".";
const MOST_CANDIDATES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Candidate {
    Basis(Basis),
    Trees,
    Terms(Formula),
}

/// As typed: `linear, trees, age * sex`, or `none`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Candidates(pub(crate) Vec<Candidate>);

impl Candidate {
    /// The left side of a formula that has one.
    pub(super) fn target(&self) -> Option<&String> {
        let Self::Terms(formula) = self else { return None };
        formula.outcome.columns().first().filter(|name| *name != UNNAMED)
    }
}

impl FromStr for Candidate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("trees") {
            return Ok(Self::Trees);
        } else if let Ok(basis) = text.parse() {
            return Ok(Self::Basis(basis));
        }
        let formula = match split_outermost(text, '~')[..] {
            [terms] | ["", terms] => format!("{UNNAMED} ~ {terms}").parse(),
            _ => text.parse(),
        };
        let formula: Formula = formula?;
        ensure!(
            formula.is_plain_model(),
            "in '{text}': a candidate has no offset, no . and no transformed outcome"
        );
        Ok(Self::Terms(formula))
    }
}

impl FromStr for Candidates {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        if list.trim().eq_ignore_ascii_case("none") {
            return Ok(Self(Vec::new()));
        }
        let named = split_outermost(list, ',').into_iter().filter(|text| !text.is_empty());
        let all: Vec<Candidate> = named.map(str::parse).try_collect()?;
        ensure!(
            (1..=MOST_CANDIDATES).contains(&all.len()),
            "list from 1 to {MOST_CANDIDATES} models, such as linear, trees, a + b, or write none"
        );
        Ok(Self(all.into_iter().unique().collect()))
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Basis(basis) => basis.fmt(f),
            Self::Trees => f.write_str("trees"),
            Self::Terms(formula) => {
                let target =
                    self.target().map(|_| format!("{} ", formula.outcome)).unwrap_or_default();
                write!(f, "{target}~ {}", formula.predictors)
            }
        }
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Candidates {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.is_empty() {
            true => serializer.serialize_str("none"),
            false => self.0.serialize(serializer),
        }
    }
}
