//! Arithmetic and comparisons on columns, with the operators and the precedence of R.

mod parser;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::dates;
use super::levels::find_level;
use crate::text;

type Function = fn(f64) -> f64;
type Operator = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Function); 14] = [
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
    ("round", f64::round_ties_even),
    ("floor", f64::floor),
    ("ceiling", f64::ceil),
    ("year", dates::year),
    ("I", |x| x),
    ("as.numeric", |x| x),
    ("as.Date", |x| x),
];
const FUNCTIONS_OF_TWO: [(&str, Operator); 4] = [
    ("pmin", |a, b| if a < b || a.is_nan() { a } else { b }),
    ("pmax", |a, b| if a > b || a.is_nan() { a } else { b }),
    ("log", f64::log),
    ("round", |x, digits| (x * 10_f64.powf(digits)).round_ties_even() / 10_f64.powf(digits)),
];
/// Each with how tightly it holds what is on its left and on its right. Longer symbols come first.
const OPERATORS: [(&str, u8, u8, Operator); 13] = [
    ("|", 1, 2, |a, b| truth(a != 0.0 || b != 0.0, a + b)),
    ("&", 3, 4, |a, b| truth(a != 0.0 && b != 0.0, a + b)),
    ("==", 7, 8, |a, b| truth(a == b, a + b)),
    ("!=", 7, 8, |a, b| truth(a != b, a + b)),
    ("<=", 7, 8, |a, b| truth(a <= b, a + b)),
    (">=", 7, 8, |a, b| truth(a >= b, a + b)),
    ("<", 7, 8, |a, b| truth(a < b, a + b)),
    (">", 7, 8, |a, b| truth(a > b, a + b)),
    ("+", 9, 10, |a, b| a + b),
    ("-", 9, 10, |a, b| a - b),
    ("*", 11, 12, |a, b| a * b),
    ("/", 11, 12, |a, b| a / b),
    ("^", 15, 14, f64::powf),
];
/// Operators that hold no more tightly than this give one or zero.
const COMPARISON_HOLDS: u8 = 7;

/// A test of something that is not a number, such as the logarithm of a negative one, has no answer.
fn truth(holds: bool, operands: f64) -> f64 {
    if operands.is_nan() { f64::NAN } else { f64::from(holds) }
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// The columns that it reads, each once.
    pub parts: Vec<String>,
    /// The formats that `as.Date` gives for some of them, by their places.
    pub(super) date_formats: Vec<(usize, String)>,
    root: Node,
}

#[derive(Clone, Debug)]
enum Node {
    Number(f64),
    Part(usize),
    /// A level or a date, until [`Expression::bound`] makes it a number.
    Text(String),
    Function(Function, Box<Node>),
    /// The operator is at this place in [`OPERATORS`].
    Operator(usize, Box<[Node; 2]>),
    OfTwo(Operator, Box<[Node; 2]>),
    IfElse(Box<[Node; 3]>),
}

impl Expression {
    pub(crate) fn is_function(name: &str) -> bool {
        function_names().any(|known| known == name)
    }

    /// Whether it is one of its parts, and no more.
    pub(crate) fn is_a_column(&self) -> bool {
        matches!(self.root, Node::Part(_))
    }

    /// Whether it gives one for yes and zero for no.
    pub(crate) fn is_a_test(&self) -> bool {
        self.root.is_a_test()
    }

    /// Ready to be evaluated, given the `levels` of each part that has any. Such a part gives the code of its level,
    /// and can only be compared with one.
    pub(crate) fn bound<'a>(&self, levels: impl Fn(usize) -> Option<&'a [String]>) -> Result<Self> {
        let parts =
            Vec::from_iter(self.parts.iter().zip(0..).map(|(name, at)| (&**name, levels(at))));
        Ok(Self { root: self.root.bound(&parts)?, ..self.clone() })
    }

    /// Given the value of each part, by its place.
    pub(crate) fn value(&self, part: &dyn Fn(usize) -> f64) -> f64 {
        self.root.value(part)
    }

    pub(super) fn renamed(&self, rename: impl Fn(&str) -> String) -> Self {
        Self { parts: self.parts.iter().map(|part| rename(part)).collect(), ..self.clone() }
    }
}

impl Node {
    fn value(&self, part: &dyn Fn(usize) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Part(place) => part(*place),
            Self::Text(_) => f64::NAN,
            Self::Function(apply, inner) => apply(inner.value(part)),
            Self::Operator(at, both) => OPERATORS[*at].3(both[0].value(part), both[1].value(part)),
            Self::OfTwo(apply, both) => apply(both[0].value(part), both[1].value(part)),
            Self::IfElse(all) => match all[0].value(part) {
                test if test.is_nan() => test,
                test => all[if test == 0.0 { 2 } else { 1 }].value(part),
            },
        }
    }

    fn is_a_test(&self) -> bool {
        match self {
            Self::Operator(at, _) => OPERATORS[*at].1 <= COMPARISON_HOLDS,
            Self::IfElse(all) => all[1..].iter().all(|it| matches!(it, Self::Number(0.0 | 1.0))),
            _ => false,
        }
    }

    fn bound(&self, parts: &[(&str, Option<&[String]>)]) -> Result<Self> {
        let levels = |place: usize| parts[place].1;
        let pair =
            |both: &[Self; 2]| anyhow::Ok(Box::new([both[0].bound(parts)?, both[1].bound(parts)?]));
        Ok(match self {
            Self::Part(place) if levels(*place).is_some() => {
                let name = parts[*place].0;
                bail!("{name} is not numeric; it can only be compared with a level, as in {name} == \"a\"")
            }
            Self::Number(_) | Self::Part(_) => self.clone(),
            Self::Text(date) => Self::Number(dates::days_of_iso(date).with_context(|| {
                format!("\"{date}\" is neither a level that a column is compared with nor a date such as 2026-01-31")
            })?),
            Self::Function(apply, inner) => Self::Function(*apply, Box::new(inner.bound(parts)?)),
            Self::Operator(at, both) => {
                let compared = match &**both {
                    [Self::Part(place), level] | [level, Self::Part(place)] => levels(*place).zip(level.spelt()).map(|it| (*place, it)),
                    _ => None,
                };
                match compared.filter(|_| ["==", "!="].contains(&OPERATORS[*at].0)) {
                    Some((place, (levels, level))) => {
                        let code = find_level(levels, &level).with_context(|| {
                            format!("{} has no level {level}; it has {}", parts[place].0, text::brief_list(levels))
                        })?;
                        Self::Operator(*at, Box::new([Self::Part(place), Self::Number(code as f64)]))
                    }
                    None => Self::Operator(*at, pair(both)?),
                }
            }
            Self::OfTwo(apply, both) => Self::OfTwo(*apply, pair(both)?),
            Self::IfElse(all) => Self::IfElse(Box::new([all[0].bound(parts)?, all[1].bound(parts)?, all[2].bound(parts)?])),
        })
    }

    fn spelt(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

fn function_names() -> impl Iterator<Item = &'static str> {
    let of_two = FUNCTIONS_OF_TWO.iter().map(|it| it.0);
    FUNCTIONS.iter().map(|it| it.0).chain(of_two).chain(["ifelse"]).unique()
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
            ("a + 1 == b & !a > b | a < 0", 1.0),
            ("ifelse(a >= b, 1, pmax(a, b) - pmin(a, 0))", 3.0),
            ("round(a + 0.5) + round(b / 7, 1) + log(8, a)", 5.4),
        ] {
            let expression = Expression::parse(text).unwrap();
            let part = |place: usize| if expression.parts[place] == "a" { 2.0 } else { 3.0 };
            assert_eq!(expression.value(&part), in_r, "{text}");
        }
    }
}
