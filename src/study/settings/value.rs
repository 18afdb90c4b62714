//! The types that an option can have, and how each is typed.

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::Takes;
use crate::estimate::Candidates;
use crate::fit::Basis;
use crate::question::Method;
use crate::study::{AfterDropout, RouteChoice};
use crate::text::names;

pub(super) trait Value: Sized {
    const TAKES: Takes = Takes::Text;

    fn parse(text: &str) -> Result<Self>;

    fn assign(&mut self, text: &str) -> Result<()> {
        Self::parse(text).map(|value| *self = value)
    }
}

macro_rules! values {
    ($($type:ty $(, $takes:expr)? => |$text:ident| $parse:expr;)+) => {$(
        impl Value for $type {
            $(const TAKES: Takes = $takes;)?

            fn parse($text: &str) -> Result<Self> {
                $parse
            }
        }
    )+};
}

values! {
    bool, Takes::Switch => |word| switch(word);
    usize => |digits| number(digits, "a whole number");
    u64 => |digits| number(digits, "a whole number");
    f64 => |digits| number(digits, "a number");
    Vec<f64> => |list| names(list).iter().map(|item| f64::parse(item)).collect();
    [f64; 2] => |ends| Vec::<f64>::parse(ends)?.try_into().ok().context("write two numbers, such as 0,63");
    String => |text| Ok(text.to_owned());
    Candidates => |list| list.parse();
    Basis, Takes::Choice(|| Basis::ALL.map(Basis::name).into()) => |name| name.parse();
    AfterDropout, Takes::Choice(|| AfterDropout::ALL.map(AfterDropout::name).into()) => |name| name.parse();
    RouteChoice, Takes::Choice(|| RouteChoice::ALL.map(RouteChoice::name).into()) => |name| name.parse();
    Vec<Method>, Takes::Choices(|| [&Method::ALL.map(Method::name)[..], &["all"]].concat()) => |list| methods(list);
}

impl<T: Value> Value for Option<T> {
    const TAKES: Takes = T::TAKES;

    fn parse(text: &str) -> Result<Self> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

/// Edges, as they are typed.
impl Value for Vec<String> {
    const TAKES: Takes = Takes::Edge;

    fn parse(edge: &str) -> Result<Self> {
        Ok(vec![edge.to_owned()])
    }

    fn assign(&mut self, edge: &str) -> Result<()> {
        self.retain(|known| known != edge);
        self.push(edge.to_owned());
        Ok(())
    }
}

pub(crate) fn switch(word: &str) -> Result<bool> {
    match word {
        "on" | "yes" | "true" => Ok(true),
        "off" | "no" | "false" => Ok(false),
        _ => bail!("write on or off, or yes or no, not {word}"),
    }
}

fn number<T: std::str::FromStr>(digits: &str, kind: &str) -> Result<T> {
    digits.trim().parse().ok().with_context(|| format!("{digits} is not {kind}"))
}

fn methods(list: &str) -> Result<Vec<Method>> {
    let mut methods = Vec::new();
    for name in list.split([',', ' ']).filter(|name| !name.is_empty()) {
        methods.extend(if name == "all" { Method::ALL.to_vec() } else { vec![name.parse()?] });
    }
    Ok(methods.into_iter().unique().collect())
}

pub(super) fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
