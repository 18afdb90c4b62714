//! Regression formulas, in the common part of R's notation: `y ~ a + b + a:b` and `y ~ a * b`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use itertools::Itertools;

use super::name::{NameReader, checked, quoted};

const MOST_TERMS: usize = 256;
const OPERATORS: [char; 4] = ['~', '+', '*', ':'];

/// `outcome ~ terms`, with an intercept. A term of several columns is their interaction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub outcome: String,
    /// Main effects first, as R orders them. No term is repeated.
    pub terms: Vec<Vec<String>>,
}

impl Formula {
    /// Each predictor once, in order of appearance.
    pub(crate) fn predictors(&self) -> Vec<String> {
        distinct(self.terms.iter().flatten())
    }

    pub(super) fn has_term(&self, term: &[String]) -> bool {
        self.terms
            .iter()
            .any(|known| known.len() == term.len() && term.iter().all(|name| known.contains(name)))
    }
}

pub(super) fn distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut found = Vec::new();
    for name in names {
        if !found.contains(name) {
            found.push(name.clone());
        }
    }
    found
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let outcome = cursor.word("the outcome's name", &['`'], &OPERATORS)?;
        if !cursor.take("~") {
            return cursor.expected("~ after the outcome, as in y ~ a + b");
        }
        let mut formula = Self { outcome, terms: Vec::new() };
        loop {
            for term in crossing(&mut cursor)? {
                ensure!(term != ["0"], "in '{source}': a regression always has an intercept");
                ensure!(
                    !term.contains(&formula.outcome),
                    "in '{source}': {} is on both sides",
                    formula.outcome
                );
                if term != ["1"] && !formula.has_term(&term) {
                    formula.terms.push(term);
                }
            }
            ensure!(
                formula.terms.len() <= MOST_TERMS,
                "a formula may have at most {MOST_TERMS} terms"
            );
            if cursor.is_done() {
                formula.terms.sort_by_key(Vec::len);
                return checked(formula);
            }
            if !cursor.take("+") {
                return cursor.expected("+, *, : or the end");
            }
        }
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

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |term: &Vec<String>| term.iter().map(|name| quoted(name)).join(":");
        let terms: Vec<String> = self.terms.iter().map(written).collect();
        write!(
            f,
            "{} ~ {}",
            quoted(&self.outcome),
            if terms.is_empty() { "1".to_owned() } else { terms.join(" + ") }
        )
    }
}
