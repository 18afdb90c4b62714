//! The parts that other columns play in a question. Each is one step of the picker.

use super::shape::Shape;
use crate::question::{Formula, Variable};

pub(super) struct Role {
    pub name: &'static str,
    pub prompt: &'static str,
    pub takes: Takes,
    /// Why a column cannot play it.
    pub refusal: fn(&Shape) -> Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    One,
    Many,
    /// A condition on the column of the step before, such as `status=2`. It is not asked of a column with two levels.
    Level,
}

pub(super) const GROUPS: Role = Role {
    name: "Groups",
    prompt: "Which column holds the groups?",
    takes: Takes::One,
    refusal: |column| column.levels.is_none().then_some("too many values to form groups"),
};

pub(super) const PREDICTORS: Role = Role {
    name: "Predictors",
    prompt: "Which columns are the predictors?",
    takes: Takes::Many,
    refusal: |column| {
        matches!(&*column.name, "0" | "1").then_some("in a formula, this is the intercept")
    },
};

pub(super) const ARM: Role = Role { name: "Arm", prompt: "Which column holds the arms?", ..GROUPS };

pub(super) const BASELINE: Role =
    Role { name: "Baseline", prompt: "What was measured before treatment began?", ..PREDICTORS };

pub(super) const PERSON_TIME: Role = Role {
    name: "Time",
    prompt: "Which column is the time at risk?",
    takes: Takes::One,
    refusal: |column| match column.is_amount() && !column.has_negatives {
        true => offset_for(&column.name).is_none().then_some("a formula cannot hold its name"),
        false => Some("it is no length of time"),
    },
};

pub(super) const EVENT: Role = Role {
    name: "Event",
    prompt: "Which column says how follow-up ended?",
    takes: Takes::One,
    refusal: |column| column.levels.is_none().then_some("too many values to be an event"),
};

pub(super) const EVENT_LEVEL: Role = Role {
    name: "Level",
    prompt: "Which value is the event? Others are censored.",
    takes: Takes::Level,
    refusal: |_| None,
};

pub(super) const TREATMENT: Role = Role {
    name: "Treatment",
    prompt: "Which is the treatment? If it varies, tick each visit.",
    takes: Takes::Many,
    refusal: |column| column.levels.is_none().then_some("too many values to be a treatment"),
};

pub(super) const CONFOUNDERS: Role =
    Role { name: "Confounders", prompt: "What causes both treatment and outcome?", ..PREDICTORS };

/// `offset(log(time))`, with the name in backticks only if it needs them.
pub(super) fn offset_for(time: &str) -> Option<Variable> {
    let written = [time.to_owned(), format!("`{}`", time.replace('`', "``"))];
    let outcome = if time == "y" { "n" } else { "y" };
    let read =
        |name: &String| format!("{outcome} ~ offset(log({name}))").parse::<Formula>().ok()?.offset;
    written.iter().filter_map(read).find(|offset| offset.columns() == [time])
}
