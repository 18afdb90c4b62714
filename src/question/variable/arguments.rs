//! The arguments of the functions that code a variable, with R's names for them.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{Call, Coding};
use crate::data::Expression;
use crate::text;

pub(super) const CODINGS: [&str; 7] =
    ["ns", "poly", "factor", "as.factor", "cut", "scale", "offset"];
/// Past this, the columns of a spline or a polynomial follow noise and lose digits.
const MOST_COLUMNS: usize = 20;

/// What follows a call's first argument.
struct Arguments<'a> {
    unnamed: Vec<&'a str>,
    named: Vec<(&'a str, &'a str)>,
}

/// `whole` is `function(inside)`.
pub(super) fn call(function: &str, inside: &str, whole: &str) -> Result<Call> {
    if !CODINGS.contains(&function) {
        return Ok(Call { expression: Expression::parse(whole)?, coding: Coding::Number });
    }
    let all = text::split_outermost(inside, ',');
    let (named, unnamed) = all[1..].iter().partition_map(|it| match it.split_once('=') {
        Some((name, value)) => itertools::Either::Left((name.trim(), value.trim())),
        None => itertools::Either::Right(*it),
    });
    let mut rest = Arguments { unnamed, named };
    let coding = match function {
        "ns" => spline(&mut rest)?,
        "poly" => Coding::Polynomial {
            degree: rest.size("degree")?.unwrap_or(1),
            is_raw: rest.switch("raw", false)?,
        },
        "cut" => cut(&mut rest)?,
        "scale" => Coding::Scaled,
        "offset" => Coding::Offset,
        _ => Coding::Factor,
    };
    if let Some(unused) = rest.named.first().map(|it| it.0).or(rest.unnamed.first().copied()) {
        bail!("{function} takes no argument {unused} here");
    }
    Ok(Call { expression: Expression::parse(all[0])?, coding })
}

fn spline(rest: &mut Arguments) -> Result<Coding> {
    let (freedom, knots) = (rest.size("df")?, rest.take("knots").map(rising).transpose()?);
    let ends = |text| rising(text)?.try_into().ok().context("Boundary.knots takes two numbers");
    let boundary: Option<[f64; 2]> = rest.take("Boundary.knots").map(ends).transpose()?;
    let finite = knots.iter().flatten().chain(boundary.iter().flatten()).all(|it| it.is_finite());
    let freedom = knots
        .as_ref()
        .map(|it| it.len() + 1)
        .or(freedom)
        .context("give its degrees of freedom, as in ns(age, 3)")?;
    ensure!(
        finite && freedom <= MOST_COLUMNS,
        "a spline takes fewer than {MOST_COLUMNS} knots, all finite"
    );
    Ok(Coding::Spline { freedom, knots, boundary })
}

fn cut(rest: &mut Arguments) -> Result<Coding> {
    let listed = std::mem::take(&mut rest.unnamed).into_iter().chain(rest.take("breaks")).join(",");
    ensure!(!listed.is_empty(), "list its breaks, as in cut(age, 40, 60)");
    let breaks = rising(&listed)?;
    // R would make so many intervals of equal width, which is seldom meant.
    ensure!(
        breaks.len() > 1,
        "list two or more breaks, or for one write a comparison, as in I(x > {listed})"
    );
    Ok(Coding::Cut {
        breaks,
        is_closed_right: rest.switch("right", true)?,
        closes_the_end: rest.switch("include.lowest", false)?,
    })
}

/// Takes `1, 2` or `c(1, 2)`.
fn rising(list: &str) -> Result<Vec<f64>> {
    let list = list.strip_prefix("c(").and_then(|it| it.strip_suffix(')')).unwrap_or(list);
    let number = |word: &str| {
        word.trim()
            .parse()
            .ok()
            .filter(|it: &f64| !it.is_nan())
            .with_context(|| format!("{} is not a number", word.trim()))
    };
    let mut numbers: Vec<f64> = list.split(',').map(number).try_collect()?;
    numbers.sort_by(f64::total_cmp);
    ensure!(numbers.is_sorted_by(|a, b| a < b), "a number is listed twice");
    Ok(numbers)
}

impl<'a> Arguments<'a> {
    fn take(&mut self, name: &str) -> Option<&'a str> {
        self.named.iter().position(|it| it.0 == name).map(|place| self.named.remove(place).1)
    }

    /// A number of columns, which may come with no name.
    fn size(&mut self, name: &str) -> Result<Option<usize>> {
        let given =
            self.take(name).or_else(|| (!self.unnamed.is_empty()).then(|| self.unnamed.remove(0)));
        let size = |text: &str| {
            let size = text.parse().ok().filter(|it| (1..=MOST_COLUMNS).contains(it));
            size.with_context(|| {
                format!("{name} must be a whole number from 1 to {MOST_COLUMNS}, not {text}")
            })
        };
        given.map(size).transpose()
    }

    fn switch(&mut self, name: &str, usual: bool) -> Result<bool> {
        match self.take(name) {
            None => Ok(usual),
            Some("TRUE" | "T") => Ok(true),
            Some("FALSE" | "F") => Ok(false),
            Some(other) => bail!("{name} is TRUE or FALSE, not {other}"),
        }
    }
}
