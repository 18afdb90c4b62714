//! Conditions on rows, such as `age<=69 & sex=f`: events, and the filter of a population.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use itertools::Itertools;

use super::name::{NameReader, checked, quoted};
use crate::data::{Column, MISSING_CODE, Values, find_level};
use crate::text;

/// Holds when all of its tests do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display("{}", tests.iter().format(" & "))]
pub struct Condition {
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub column: String,
    pub comparison: Operator,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Longer symbols come before their prefixes; the last one for a comparison is how it is written.
const SYMBOLS: [(&str, Operator); 7] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
];
pub(super) const COMPARISON_STARTS: [char; 4] = ['=', '!', '<', '>'];

impl FromStr for Condition {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let mut tests = Vec::new();
        loop {
            let column = cursor.word("a column's name", &['`'], &['=', '!', '<', '>', '&', '|'])?;
            let Some(&(_, comparison)) = SYMBOLS.iter().find(|(symbol, _)| cursor.take(symbol))
            else {
                return cursor.expected("one of =, !=, <, <=, > and >=");
            };
            let value = cursor.word("a value", &['`', '\'', '"'], &['&', '|'])?;
            tests.push(Test { column, comparison, value });
            if cursor.is_done() {
                return checked(Self { tests });
            }
            if !(cursor.take("&&") || cursor.take("&")) {
                return cursor.expected("& or the end; tests can only be joined by &");
            }
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = SYMBOLS
            .iter()
            .rfind(|(_, comparison)| *comparison == self.comparison)
            .map_or("", |found| found.0);
        write!(f, "{}{symbol}{}", quoted(&self.column), quoted(&self.value))
    }
}

impl Test {
    /// For each row: 1 where the test holds, 0 where it fails, and the missing code where it is unknown.
    pub(crate) fn outcomes(&self, column: &Column) -> Result<Vec<u16>> {
        let Self { column: name, comparison, value } = self;
        match &column.values {
            Values::Numeric(values) => {
                let bound = value.parse::<f64>().ok().filter(|bound| bound.is_finite());
                let bound = bound.with_context(|| {
                    format!("in {self}, {name} is numeric but {value} is not a number")
                })?;
                let holds = |x: f64| match comparison {
                    Operator::Equal => x == bound,
                    Operator::NotEqual => x != bound,
                    Operator::Less => x < bound,
                    Operator::AtMost => x <= bound,
                    Operator::Greater => x > bound,
                    Operator::AtLeast => x >= bound,
                };
                Ok(values
                    .iter()
                    .map(|&x| if x.is_nan() { MISSING_CODE } else { holds(x).into() })
                    .collect())
            }
            Values::Categorical { codes, levels } => {
                if !matches!(comparison, Operator::Equal | Operator::NotEqual) {
                    bail!("in {self}, {name} is categorical, so only = and != apply");
                }
                let Some(level) = find_level(levels, value) else {
                    let some = text::list(levels.iter().take(12));
                    bail!("in {self}, no row has that value; {name} has levels such as {some}");
                };
                let holds =
                    |code: u16| (usize::from(code) == level) == (*comparison == Operator::Equal);
                Ok(codes
                    .iter()
                    .map(|&code| if code == MISSING_CODE { code } else { holds(code).into() })
                    .collect())
            }
        }
    }
}
