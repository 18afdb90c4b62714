//! The right side of a formula: the terms of a regression, of a Cox model or of an adjustment.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use itertools::Itertools;

use super::Variable;
use super::name::{NameReader, checked, distinct};

const MOST_TERMS: usize = 256;
const DEEPEST_BRACKETS: usize = 32;

/// A term of several variables is their interaction.
type Terms = Vec<Vec<Variable>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Predictors {
    /// Main effects first, as R orders them. No term is repeated.
    terms: Terms,
    /// As it was written, for as long as it has a `.` that stands for no columns yet.
    unexpanded: Option<String>,
}

impl Predictors {
    /// The main effect of each of `columns`.
    pub(crate) fn plain(columns: &[String]) -> Self {
        Self::default().over(columns)
    }

    pub(crate) fn terms(&self) -> &[Vec<Variable>] {
        &self.terms
    }

    /// Each once, in order of appearance.
    pub(crate) fn variables(&self) -> Vec<&Variable> {
        self.terms.iter().flatten().unique().collect()
    }

    /// Each column that it reads, once, in order of appearance.
    pub(crate) fn columns(&self) -> Vec<String> {
        distinct(self.terms.iter().flatten().flat_map(Variable::columns))
    }

    /// The columns that each term reads.
    pub(crate) fn columns_by_term(&self) -> Vec<Vec<String>> {
        self.terms.iter().map(|term| distinct(term.iter().flat_map(Variable::columns))).collect()
    }

    /// The terms that read nothing but `columns`.
    pub(crate) fn within(&self, columns: &[String]) -> Self {
        let is_kept = |term: &&Vec<Variable>| {
            term.iter().flat_map(Variable::columns).all(|it| columns.contains(it))
        };
        Self { terms: self.terms.iter().filter(is_kept).cloned().collect(), unexpanded: None }
    }

    /// The same, and a main effect for each of `columns` that they leave out.
    pub(crate) fn over(&self, columns: &[String]) -> Self {
        let mut own = self.within(columns);
        let known = own.columns();
        own.terms.extend(
            columns.iter().filter(|it| !known.contains(it)).map(|it| vec![Variable::plain(it)]),
        );
        own.terms.sort_by_key(Vec::len);
        own
    }

    pub(super) fn has_term(&self, term: &[Variable]) -> bool {
        self.terms.iter().any(|known| is_same(known, term))
    }

    pub(super) fn is_unexpanded(&self) -> bool {
        self.unexpanded.is_some()
    }

    /// Lets any `.` stand for `others`.
    pub(super) fn expand(&mut self, others: &[String]) -> Result<()> {
        if let Some(source) = self.unexpanded.clone() {
            let is_column = |name: &str| others.iter().any(|it| it == name);
            let mut cursor = NameReader::new(&source)?.knowing(&is_column);
            *self = checked(Parser::read(&mut cursor, Some(others))?.0)?;
        }
        Ok(())
    }

    /// Reads to the end of the text.
    pub(super) fn read(cursor: &mut NameReader) -> Result<Self> {
        let (own, offset) = Self::read_with_offset(cursor)?;
        ensure!(offset.is_none(), "in '{}': only a regression can have an offset", cursor.whole());
        Ok(own)
    }

    pub(super) fn read_with_offset(cursor: &mut NameReader) -> Result<(Self, Option<Variable>)> {
        Parser::read(cursor, None)
    }
}

fn is_same(a: &[Variable], b: &[Variable]) -> bool {
    a.len() == b.len() && a.iter().all(|it| b.contains(it))
}

/// With R's precedence: `^`, then `:`, `*`, and last `+` and `-`.
struct Parser<'a, 'text> {
    cursor: &'a mut NameReader<'text>,
    /// What `.` stands for.
    others: Option<&'a [String]>,
    has_dot: bool,
    depth: usize,
}

impl Parser<'_, '_> {
    fn read(
        cursor: &mut NameReader,
        others: Option<&[String]>,
    ) -> Result<(Predictors, Option<Variable>)> {
        let source = cursor.rest().trim_end();
        let mut parser = Parser { cursor, others, has_dot: false, depth: 0 };
        let (offsets, mut terms): (Terms, Terms) =
            parser.sum()?.into_iter().partition(|term| term.iter().any(Variable::is_offset));
        if !parser.cursor.is_done() {
            return parser.cursor.expected("+, *, : or the end");
        }
        let Ok(offset) = offsets.into_iter().flatten().at_most_one() else {
            bail!(
                "in '{}': a formula may have one offset, which is in no interaction",
                parser.cursor.whole()
            );
        };
        terms.retain(|term| !term.is_empty());
        terms.sort_by_key(Vec::len);
        let unexpanded = (parser.has_dot && others.is_none()).then(|| source.to_owned());
        Ok((Predictors { terms, unexpanded }, offset))
    }

    fn sum(&mut self) -> Result<Terms> {
        let mut terms = Vec::new();
        let mut is_removed =
            self.cursor.rest().strip_prefix('-').is_some_and(|it| it.trim_start().starts_with('1'))
                && self.cursor.take("-");
        loop {
            let next = self.product()?;
            if is_removed {
                ensure!(next.iter().all(|term| !term.is_empty()), self.needs_intercept());
                self.remove(&mut terms, &next)?;
            } else {
                terms = joined(terms, next)?;
            }
            is_removed = self.cursor.take("-");
            if !is_removed && !self.cursor.take("+") {
                return Ok(terms);
            }
        }
    }

    /// In R, `a - b` is `a` without a word, which someone who means the difference would never learn.
    fn remove(&self, terms: &mut Terms, removed: &Terms) -> Result<()> {
        let before = terms.len();
        terms.retain(|term| !removed.iter().any(|it| is_same(it, term)));
        ensure!(
            terms.len() < before || self.has_dot && self.others.is_none(),
            "in '{}': there is no {} among the terms to take away; for a difference, write I(a - b)",
            self.cursor.whole(),
            removed.iter().map(|term| term.iter().join(":")).join(" or ")
        );
        Ok(())
    }

    fn needs_intercept(&self) -> String {
        format!("in '{}': a regression always has an intercept", self.cursor.whole())
    }

    fn product(&mut self) -> Result<Terms> {
        let mut terms = self.interaction()?;
        while self.cursor.take("*") {
            let next = self.interaction()?;
            let crossed = self.crossed(&terms, &next)?;
            terms = joined(joined(terms, next)?, crossed)?;
        }
        Ok(terms)
    }

    fn interaction(&mut self) -> Result<Terms> {
        let mut terms = self.power()?;
        while self.cursor.take(":") {
            let next = self.power()?;
            terms = self.crossed(&terms, &next)?;
        }
        Ok(terms)
    }

    fn power(&mut self) -> Result<Terms> {
        let base = self.operand()?;
        if !self.cursor.take("^") {
            return Ok(base);
        }
        let digits = self.cursor.rest().bytes().take_while(u8::is_ascii_digit).count();
        let Ok(order @ 1..) = self.cursor.advance(digits).parse::<u8>() else {
            return self.cursor.expected("the highest order of interaction, as in (a + b + c)^2");
        };
        (1..order).try_fold(base.clone(), |terms, _| {
            let crossed = self.crossed(&terms, &base)?;
            joined(terms, crossed)
        })
    }

    fn crossed(&self, left: &Terms, right: &Terms) -> Result<Terms> {
        if let ([left], [right]) = (&left[..], &right[..])
            && let Some(own) = right.iter().find(|it| left.contains(it))
        {
            let whole = self.cursor.whole();
            bail!(
                "in '{whole}': in a formula, {own} times itself is only {own}; for its square, write I({own}^2)"
            );
        }
        let product = |(a, b): (&Vec<Variable>, &Vec<Variable>)| {
            a.iter().chain(b).unique().cloned().collect()
        };
        joined(Vec::new(), left.iter().cartesian_product(right).map(product))
    }

    fn operand(&mut self) -> Result<Terms> {
        if let Some(column) = self.cursor.known_column(&super::variable::OPERATORS) {
            return Ok(vec![vec![Variable::plain(column)]]);
        } else if self.depth < DEEPEST_BRACKETS && self.cursor.take("(") {
            self.depth += 1;
            let inner = self.sum()?;
            self.depth -= 1;
            return if self.cursor.take(")") {
                Ok(inner)
            } else {
                self.cursor.expected("a closing bracket")
            };
        }
        let is_quoted = self.cursor.rest().starts_with('`');
        let own = Variable::read(self.cursor, "a column's name")?;
        Ok(match own.as_plain().filter(|_| !is_quoted) {
            Some("0") => bail!(self.needs_intercept()),
            Some("1") => vec![Vec::new()],
            Some(".") => {
                self.has_dot = true;
                Predictors::plain(self.others.unwrap_or_default()).terms
            }
            _ => vec![vec![own]],
        })
    }
}

fn joined(mut terms: Terms, further: impl IntoIterator<Item = Vec<Variable>>) -> Result<Terms> {
    for term in further {
        if !terms.iter().any(|known| is_same(known, &term)) {
            terms.push(term);
        }
        ensure!(terms.len() <= MOST_TERMS, "a formula may have at most {MOST_TERMS} terms");
    }
    Ok(terms)
}

impl FromStr for Predictors {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        checked(Self::read(&mut NameReader::new(source)?)?)
    }
}

impl fmt::Display for Predictors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.unexpanded, &self.terms[..]) {
            (Some(source), _) => f.write_str(source),
            (None, []) => f.write_str("1"),
            (None, terms) => {
                write!(f, "{}", terms.iter().map(|term| term.iter().join(":")).format(" + "))
            }
        }
    }
}
