//! Arithmetic on columns, with the operators and the precedence of R.

use anyhow::{Context, Result, bail, ensure};

use crate::text;

type Function = fn(f64) -> f64;
type Operator = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Function); 6] = [
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
];
/// Each with how tightly it holds what is on its left and on its right.
const OPERATORS: [(char, u8, u8, Operator); 5] = [
    ('+', 1, 2, |a, b| a + b),
    ('-', 1, 2, |a, b| a - b),
    ('*', 3, 4, |a, b| a * b),
    ('/', 3, 4, |a, b| a / b),
    ('^', 7, 6, f64::powf),
];
const SIGN_HOLDS: u8 = 5;
/// Bounds the depth of the parser's and the evaluator's recursion.
const MOST_CHARACTERS: usize = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// The columns that it reads, each once.
    pub parts: Vec<String>,
    root: Node,
}

#[derive(Clone, Debug)]
enum Node {
    Number(f64),
    Part(usize),
    Function(Function, Box<Node>),
    Operator(Operator, Box<[Node; 2]>),
}

impl Expression {
    pub(super) fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MOST_CHARACTERS, "it is over {MOST_CHARACTERS} characters long");
        let mut parser = Parser { rest: text, parts: Vec::new() };
        let root = parser.expression(0)?;
        ensure!(
            parser.rest.trim().is_empty(),
            "expected one of + - * / ^ before {}",
            parser.rest.trim()
        );
        Ok(Self { parts: parser.parts, root })
    }

    /// Given the value of each part, by its place.
    pub(crate) fn value(&self, part: &dyn Fn(usize) -> f64) -> f64 {
        fn value(node: &Node, part: &dyn Fn(usize) -> f64) -> f64 {
            match node {
                Node::Number(number) => *number,
                Node::Part(place) => part(*place),
                Node::Function(apply, inner) => apply(value(inner, part)),
                Node::Operator(apply, both) => apply(value(&both[0], part), value(&both[1], part)),
            }
        }
        value(&self.root, part)
    }

    pub(super) fn renamed(&self, rename: impl Fn(&str) -> String) -> Self {
        Self { parts: self.parts.iter().map(|part| rename(part)).collect(), ..self.clone() }
    }
}

struct Parser<'a> {
    rest: &'a str,
    parts: Vec<String>,
}

impl Parser<'_> {
    fn take(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Up to the first operator that holds less tightly than `least`.
    fn expression(&mut self, least: u8) -> Result<Node> {
        let mut left = self.operand()?;
        while let Some(&(.., right, apply)) =
            OPERATORS.iter().find(|(symbol, holds, ..)| *holds >= least && self.take(*symbol))
        {
            left = Node::Operator(apply, Box::new([left, self.expression(right)?]));
        }
        Ok(left)
    }

    fn bracketed(&mut self) -> Result<Node> {
        let inner = self.expression(0)?;
        ensure!(self.take(')'), "a bracket is never closed");
        Ok(inner)
    }

    fn operand(&mut self) -> Result<Node> {
        if self.take('(') {
            return self.bracketed();
        } else if self.take('-') {
            return Ok(Node::Function(|x| -x, Box::new(self.expression(SIGN_HOLDS)?)));
        } else if self.take('`') {
            let (name, rest) = self.rest.split_once('`').context("a backtick is never closed")?;
            self.rest = rest;
            return Ok(self.part(name));
        }
        let text = self.rest.trim_start();
        if text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && let Ok((number, length)) = fast_float2::parse_partial(text)
        {
            self.rest = &text[length..];
            return Ok(Node::Number(number));
        }
        let end = text.find(|c: char| !c.is_alphanumeric() && !"._".contains(c));
        let name;
        (name, self.rest) = text.split_at(end.unwrap_or(text.len()));
        if name.is_empty() {
            let place = if text.is_empty() { "the end" } else { text };
            bail!("expected a column or a number before {place}");
        } else if !self.take('(') {
            return Ok(self.part(name));
        }
        let (_, apply) = FUNCTIONS.iter().find(|(known, _)| *known == name).with_context(|| {
            format!(
                "there is no function {name}; there are {}",
                text::list(FUNCTIONS.map(|it| it.0))
            )
        })?;
        Ok(Node::Function(*apply, Box::new(self.bracketed()?)))
    }

    fn part(&mut self, name: &str) -> Node {
        let known = self.parts.iter().position(|part| part == name);
        self.parts.extend(known.is_none().then(|| name.to_owned()));
        Node::Part(known.unwrap_or(self.parts.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are R's, with a = 2 and b = 3.
    #[test]
    fn operators_bind_as_in_r() {
        for (text, in_r) in [
            ("-a^2", -4.0),
            ("a^b^2", 512.0),
            ("a^-1 * b", 1.5),
            ("a - b - 1", -2.0),
            ("a / b * 3 + 1e1", 12.0),
            ("sqrt(abs(`a` - (b + 3))) * .5", 1.0),
        ] {
            let expression = Expression::parse(text).unwrap();
            let part = |place: usize| if expression.parts[place] == "a" { 2.0 } else { 3.0 };
            assert_eq!(expression.value(&part), in_r, "{text}");
        }
    }
}
