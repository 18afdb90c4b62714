//! One variable of a formula: a column, or a call such as `log(x)` or `ns(age, 3)`.

mod arguments;
mod bases;
mod coded;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub(crate) use self::coded::{Coded, Undefined};
use super::name::NameReader;
use crate::data::Expression;
use crate::text;

/// Any of these ends a name that is not quoted.
pub(super) const OPERATORS: [char; 4] = ['~', '+', '*', ':'];

#[derive(Clone, Debug)]
pub struct Variable {
    /// A column's name, or a call as it was written.
    text: String,
    call: Option<Arc<Call>>,
}

#[derive(Debug)]
struct Call {
    expression: Expression,
    coding: Coding,
}

/// How the values of an expression become the columns of a design.
#[derive(Clone, Debug, PartialEq)]
enum Coding {
    Number,
    Offset,
    Scaled,
    Factor,
    Cut {
        breaks: Vec<f64>,
        is_closed_right: bool,
        closes_the_end: bool,
    },
    /// Knots that are not given are at quantiles, and at the ends of the range.
    Spline {
        freedom: usize,
        knots: Option<Vec<f64>>,
        boundary: Option<[f64; 2]>,
    },
    Polynomial {
        degree: usize,
        is_raw: bool,
    },
}

impl Variable {
    pub(crate) fn plain(column: &str) -> Self {
        Self { text: column.to_owned(), call: None }
    }

    /// The column, if it is no more than one.
    pub(crate) fn as_plain(&self) -> Option<&str> {
        self.call.is_none().then_some(&self.text)
    }

    /// As its terms are named, with no backticks around a plain column.
    pub(crate) fn label(&self) -> &str {
        &self.text
    }

    /// Those that it reads; never none.
    pub(crate) fn columns(&self) -> &[String] {
        self.call.as_ref().map_or(std::slice::from_ref(&self.text), |call| &call.expression.parts)
    }

    /// The column, if it is that column's values taken as levels.
    pub(crate) fn factor_of(&self) -> Option<&str> {
        let is_factor =
            |call: &&Arc<Call>| call.coding == Coding::Factor && call.expression.is_a_column();
        self.call.as_ref().filter(is_factor).map(|call| &*call.expression.parts[0])
    }

    pub(super) fn is_offset(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.coding == Coding::Offset)
    }

    /// Whether it gives one number for each row, as an outcome must.
    pub(crate) fn is_one_number(&self) -> bool {
        self.call.as_ref().is_none_or(|call| {
            matches!(call.coding, Coding::Number | Coding::Scaled | Coding::Offset)
        })
    }

    /// Whether the values in the sample set its knots or its scale, so that its coefficients have no true value.
    pub(crate) fn follows_the_sample(&self) -> bool {
        self.call.as_ref().is_some_and(|call| match &call.coding {
            Coding::Spline { knots, boundary, .. } => knots.is_none() || boundary.is_none(),
            Coding::Polynomial { is_raw, .. } => !is_raw,
            other => *other == Coding::Scaled,
        })
    }

    /// Whether it is a comparison, which gives one or zero.
    pub(super) fn is_a_test(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.expression.is_a_test())
    }

    /// `what` is what the error says that it expected.
    pub(super) fn read(cursor: &mut NameReader, what: &str) -> Result<Self> {
        if let Some(column) = cursor.known_column(&OPERATORS) {
            return Ok(Self::plain(column));
        } else if cursor.rest().starts_with('`') {
            return Ok(Self::plain(&cursor.word(what, &['`'], &[])?));
        }
        cursor.take("splines::");
        let rest = cursor.rest();
        let Some(function) = called(rest) else {
            let name = cursor.advance(bare_length(rest)).trim_end();
            return if name.is_empty() { cursor.expected(what) } else { Ok(Self::plain(name)) };
        };
        let end = text::outermost(&rest[function.len()..])
            .next()
            .map_or(rest.len(), |it| function.len() + it.0);
        let text = cursor.advance(end);
        let call = || {
            let inside = text[function.len() + 1..]
                .strip_suffix(')')
                .context("a bracket is never closed")?;
            let call = arguments::call(function, inside, text)?;
            ensure!(!call.expression.parts.is_empty(), "it reads no column");
            Ok(call)
        };
        let call = call().with_context(|| format!("in {text}"))?;
        Ok(Self { text: text.to_owned(), call: Some(Arc::new(call)) })
    }

    /// The functions that a formula has beyond arithmetic, for a message.
    pub(crate) fn functions() -> String {
        text::list(
            ["log", "sqrt", "I"]
                .into_iter()
                .chain(arguments::CODINGS)
                .filter(|it| !it.starts_with("as.")),
        )
    }

    /// What tells it from others. Spaces count only in a name.
    fn identity(&self) -> impl Iterator<Item = u8> + '_ {
        let (is_call, mut is_quoted) = (self.call.is_some(), false);
        let counts = move |&byte: &u8| {
            is_quoted ^= byte == b'`';
            byte != b' ' || is_quoted || !is_call
        };
        [u8::from(is_call)].into_iter().chain(self.text.bytes().filter(counts))
    }
}

/// The function that `text` starts with a call of.
fn called(text: &str) -> Option<&str> {
    let name = text.split_once('(')?.0;
    (arguments::CODINGS.contains(&name) || Expression::is_function(name)).then_some(name)
}

/// A name with no backticks may hold spaces, hyphens and brackets. A minus is told from a hyphen by the space before it.
fn bare_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        OPERATORS.contains(&c)
            || "^)".contains(c)
            || c == '-'
                && (["", "."].contains(&&text[..at]) || text[..at].ends_with(char::is_whitespace))
    };
    text::outermost(text).find(ends).map_or(text.len(), |it| it.0)
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.identity().eq(other.identity())
    }
}

impl Eq for Variable {}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().for_each(|byte| state.write_u8(byte));
    }
}

/// In a form that reads back with no column known.
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.text;
        let followed = format!("{name}+");
        let is_bare = || {
            super::name::quoted(name) == *name
                && bare_length(&followed) == name.len()
                && called(name).is_none()
                && !name.contains(',')
                && !name.starts_with('(')
                && !["0", "1", "."].contains(&&**name)
        };
        if self.call.is_some() || is_bare() {
            f.write_str(name)
        } else {
            write!(f, "`{}`", name.replace('`', "``"))
        }
    }
}
