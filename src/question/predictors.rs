//! The right side of a formula: the terms of a regression, of a Cox model or of an adjustment.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use itertools::Itertools;

use super::name::{NameReader, checked, distinct, quoted};

const MOST_TERMS: usize = 256;
pub(super) const OPERATORS: [char; 4] = ['~', '+', '*', ':'];

/// A term of several variables is their interaction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Predictors {
    /// Main effects first, as R orders them. No term is repeated.
    pub(super) terms: Vec<Vec<String>>,
}

impl Predictors {
    /// The main effect of each of `columns`.
    pub(crate) fn plain(columns: &[String]) -> Self {
        Self::default().over(columns)
    }

    /// Each column that it reads, once, in order of appearance.
    pub(crate) fn columns(&self) -> Vec<String> {
        distinct(self.terms.iter().flatten())
    }

    /// The columns that each term reads.
    pub(crate) fn columns_by_term(&self) -> Vec<Vec<String>> {
        self.terms.clone()
    }

    /// The terms that read nothing but `columns`.
    pub(crate) fn within(&self, columns: &[String]) -> Self {
        let mut own = self.clone();
        own.terms.retain(|term| term.iter().all(|name| columns.contains(name)));
        own
    }

    /// The same, and a main effect for each of `columns` that they leave out.
    pub(crate) fn over(&self, columns: &[String]) -> Self {
        let mut own = self.within(columns);
        let known = own.columns();
        own.terms
            .extend(columns.iter().filter(|it| !known.contains(it)).map(|it| vec![it.clone()]));
        own.terms.sort_by_key(Vec::len);
        own
    }

    pub(super) fn has_term(&self, term: &[String]) -> bool {
        self.terms
            .iter()
            .any(|known| known.len() == term.len() && term.iter().all(|name| known.contains(name)))
    }

    /// Reads to the end of the text.
    pub(super) fn read(cursor: &mut NameReader) -> Result<Self> {
        let mut own = Self::default();
        loop {
            for term in crossing(cursor)? {
                ensure!(term != ["0"], "a regression always has an intercept");
                if term != ["1"] && !own.has_term(&term) {
                    own.terms.push(term);
                }
            }
            ensure!(own.terms.len() <= MOST_TERMS, "a formula may have at most {MOST_TERMS} terms");
            if cursor.is_done() {
                own.terms.sort_by_key(Vec::len);
                return Ok(own);
            }
            if !cursor.take("+") {
                return cursor.expected("+, *, : or the end");
            }
        }
    }
}

impl FromStr for Predictors {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        checked(Self::read(&mut NameReader::new(source)?)?)
    }
}

/// `a * b:c` and the like, expanded to its terms.
fn crossing(cursor: &mut NameReader) -> Result<Vec<Vec<String>>> {
    let mut terms: Vec<Vec<String>> = Vec::new();
    loop {
        let mut factor = vec![cursor.word("a column's name", &['`'], &OPERATORS)?];
        while cursor.take(":") {
            factor.push(cursor.word("a column's name", &['`'], &OPERATORS)?);
        }
        let products: Vec<_> =
            terms.iter().map(|term| distinct(term.iter().chain(&factor))).collect();
        terms.push(distinct(&factor));
        terms.extend(products);
        ensure!(terms.len() <= MOST_TERMS, "a formula may have at most {MOST_TERMS} terms");
        if !cursor.take("*") {
            return Ok(terms);
        }
    }
}

impl fmt::Display for Predictors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |term: &Vec<String>| term.iter().map(|name| quoted(name)).join(":");
        match self.terms.is_empty() {
            true => f.write_str("1"),
            false => write!(f, "{}", self.terms.iter().map(written).format(" + ")),
        }
    }
}
