//! From the text of an expression to its tree.

use anyhow::{Context, Result, bail, ensure};

use super::{
    COMPARISON_HOLDS, Expression, FUNCTIONS, FUNCTIONS_OF_TWO, Node, OPERATORS, function_names,
};
use crate::text;

const NOT_HOLDS: u8 = 5;
const SIGN_HOLDS: u8 = 13;
/// Bounds the depth of the parser's and the evaluator's recursion.
const MOST_CHARACTERS: usize = 2000;

impl Expression {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MOST_CHARACTERS, "it is over {MOST_CHARACTERS} characters long");
        let mut parser = Parser { rest: text, parts: Vec::new(), date_formats: Vec::new() };
        let root = parser.expression(0)?;
        let rest = parser.rest.trim();
        ensure!(!rest.starts_with('='), "write == to compare two values");
        ensure!(rest.is_empty(), "expected one of + - * / ^ before {rest}");
        Ok(Self { parts: parser.parts, date_formats: parser.date_formats, root })
    }
}

struct Parser<'a> {
    rest: &'a str,
    parts: Vec<String>,
    date_formats: Vec<(usize, String)>,
}

impl<'a> Parser<'a> {
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Up to the first operator that holds less tightly than `least`.
    fn expression(&mut self, least: u8) -> Result<Node> {
        let (mut left, mut comparisons) = (self.operand()?, 0);
        while let Some(at) =
            OPERATORS.iter().position(|(symbol, holds, ..)| *holds >= least && self.take(symbol))
        {
            comparisons += usize::from(OPERATORS[at].1 == COMPARISON_HOLDS);
            ensure!(comparisons < 2, "join two comparisons by &, as in a < x & x < b");
            left = Node::Operator(at, Box::new([left, self.expression(OPERATORS[at].2)?]));
        }
        Ok(left)
    }

    /// Up to and with the closing bracket.
    fn arguments(&mut self) -> Result<Vec<Node>> {
        let mut all = vec![self.expression(0)?];
        while self.take(",") {
            // The one argument that is usually named.
            let _ = self.take("format") && self.take("=");
            all.push(self.expression(0)?);
        }
        ensure!(!self.take("="), "write == to compare two values");
        ensure!(self.take(")"), "a bracket is never closed");
        Ok(all)
    }

    fn until(&mut self, quote: &str) -> Result<&'a str> {
        let name = if quote == "`" { "backtick" } else { "quote" };
        let (inside, rest) =
            self.rest.split_once(quote).with_context(|| format!("a {name} is never closed"))?;
        self.rest = rest;
        Ok(inside)
    }

    fn operand(&mut self) -> Result<Node> {
        if self.take("(") {
            return self.call("I");
        } else if self.take("-") {
            return Ok(Node::Function(|x| -x, Box::new(self.expression(SIGN_HOLDS)?)));
        } else if self.take("!") {
            let equality = OPERATORS.iter().position(|it| it.0 == "==").unwrap_or_default();
            return Ok(Node::Operator(
                equality,
                Box::new([self.expression(NOT_HOLDS)?, Node::Number(0.0)]),
            ));
        } else if self.take("`") {
            return self.until("`").map(|name| self.part(name));
        } else if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.take(quote)) {
            return Ok(Node::Text(self.until(quote)?.to_owned()));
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
        }
        if self.take("(") { self.call(name) } else { Ok(self.part(name)) }
    }

    fn call(&mut self, name: &str) -> Result<Node> {
        ensure!(
            Expression::is_function(name),
            "there is no function {name}; there are {}",
            text::list(function_names())
        );
        let of_one = FUNCTIONS.iter().find(|it| it.0 == name).map(|it| it.1);
        let of_two = FUNCTIONS_OF_TWO.iter().find(|it| it.0 == name).map(|it| it.1);
        Ok(match (name, &self.arguments()?[..], of_one, of_two) {
            ("I" | "as.numeric" | "as.Date", [only], ..) => only.clone(),
            ("as.Date", [Node::Part(place), Node::Text(format)], ..) => {
                self.date_formats.push((*place, format.clone()));
                Node::Part(*place)
            }
            ("ifelse", [test, yes, no], ..) => {
                Node::IfElse(Box::new([test, yes, no].map(Node::clone)))
            }
            (_, [only], Some(apply), _) => Node::Function(apply, Box::new(only.clone())),
            (_, [a, b], _, Some(apply)) => Node::OfTwo(apply, Box::new([a, b].map(Node::clone))),
            (_, all, ..) => {
                bail!("{name} does not take {}", text::counted(all.len() as f64, "argument"))
            }
        })
    }

    fn part(&mut self, name: &str) -> Node {
        let known = self.parts.iter().position(|part| part == name);
        self.parts.extend(known.is_none().then(|| name.to_owned()));
        Node::Part(known.unwrap_or(self.parts.len() - 1))
    }
}
