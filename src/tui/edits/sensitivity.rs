//! The settings of the sensitivity analysis. Each opens its view, and with no value is cleared.

use anyhow::{Context, Result, bail};

use super::unquoted;
use crate::study::SensitivityOptions;
use crate::tui::State;
use crate::tui::views::{self, View};

fn set<T>(
    state: &mut State,
    what: &str,
    typed: &str,
    read: fn(&str) -> Result<T>,
    slot: fn(&mut SensitivityOptions) -> &mut Option<T>,
) -> Result<()> {
    let value = (!typed.is_empty()).then(|| read(typed)).transpose()?;
    state.edit(|study| {
        *slot(&mut study.options.sensitivity) = value;
        study.options.check()?;
        Ok(if typed.is_empty() {
            format!("cleared {what}")
        } else {
            format!("set {what} to {typed}")
        })
    })?;
    views::open(state, View::Sensitivity)
}

fn number(text: &str) -> Result<f64> {
    text.parse().ok().with_context(|| format!("{text} is not a number"))
}

fn numbers(list: &str) -> Result<Vec<f64>> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(number).collect()
}

fn name(text: &str) -> Result<String> {
    Ok(unquoted(text).to_owned())
}

pub fn null(state: &mut State, value: &str) -> Result<()> {
    set(state, "the null value", value, number, |options| &mut options.null)
}

pub fn range(state: &mut State, ends: &str) -> Result<()> {
    let read = |ends: &str| match numbers(ends)?[..] {
        [low, high] => Ok([low, high]),
        _ => bail!("give the least and the greatest possible value, such as :range 0,63"),
    };
    set(state, "the range", ends, read, |options| &mut options.range)
}

pub fn delta(state: &mut State, list: &str) -> Result<()> {
    set(state, "the values of delta", list, numbers, |options| &mut options.delta)
}

pub fn gamma(state: &mut State, list: &str) -> Result<()> {
    set(state, "the values of gamma", list, numbers, |options| &mut options.gamma)
}

pub fn variable(state: &mut State, column: &str) -> Result<()> {
    set(state, "the variable that departs", column, name, |options| &mut options.variable)
}

pub fn arm(state: &mut State, group: &str) -> Result<()> {
    set(state, "the arm that departs", group, |arm| Ok(arm.to_owned()), |options| &mut options.arm)
}

pub fn term(state: &mut State, label: &str) -> Result<()> {
    set(state, "the term to follow", label, name, |options| &mut options.term)
}
