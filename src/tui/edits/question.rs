//! Edits to the question and to how it is answered. Names are checked at once, so that a slip
//! changes nothing.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{graph, unquoted};
use crate::fit::Basis;
use crate::question::{Condition, Estimand, Method};
use crate::study::{Options, RouteChoice, SensitivityOptions, Study};
use crate::tui::State;

/// Keeps the groups, unless they are what the mean is now of.
pub fn mean(state: &mut State, source: &str) -> Result<()> {
    ensure!(!source.is_empty(), "name a column, or an event such as smoker=yes");
    let is_column = |name: &str| {
        state.table().is_some_and(|table| table.find(name).is_some())
            || state.graph().find(name).is_some()
    };
    let estimand = Estimand::parse_mean(source, None, is_column)?;
    let groups = state.estimand().and_then(Estimand::by).map(str::to_owned);
    let groups = groups.filter(|groups| !estimand.outcomes().contains(groups));
    ask(state, estimand.grouped_by(groups))
}

/// With no column, stops comparing groups.
pub fn by(state: &mut State, column: &str) -> Result<()> {
    let estimand = state.estimand().context("choose a target first")?.clone();
    let column = unquoted(column).to_owned();
    ensure!(
        !matches!(estimand, Estimand::Regression(_)),
        "groups go with a mean; put them in the formula instead"
    );
    ensure!(
        !estimand.outcomes().contains(&column),
        "{column} is the target, so it cannot be the groups too"
    );
    ask(state, estimand.grouped_by(Some(column).filter(|column| !column.is_empty())))
}

pub fn regress(state: &mut State, formula: &str) -> Result<()> {
    ask(state, Estimand::Regression(formula.parse()?))
}

fn ask(state: &mut State, estimand: Estimand) -> Result<()> {
    state.edit(|study| {
        let mut label = format!("asked for the {estimand}");
        for name in estimand.columns() {
            label.extend(include(study, &name)?.map(|added| format!("; {added}")));
        }
        if let Some(old) = study.estimand.as_ref().filter(|old| **old != estimand) {
            // A null, a term or an arm belongs to one question, and a range to one outcome.
            let range =
                study.options.sensitivity.range.filter(|_| old.outcomes() == estimand.outcomes());
            study.options.sensitivity = SensitivityOptions { range, ..Default::default() };
        }
        study.estimand = Some(estimand);
        Ok(label)
    })
}

/// Makes sure that the graph has `name` as a variable, and says so if it had to be added.
fn include(study: &mut Study, name: &str) -> Result<Option<String>> {
    if let Some(data) = &study.data {
        data.table().column(name)?;
        if study.graph.find(name).is_none() {
            return graph::add_column(study, name).map(Some);
        }
    }
    let node = study.graph.require(name)?;
    ensure!(study.graph.role(node).is_variable(), "{name} is not a measured variable of the graph");
    Ok(None)
}

pub fn filter(state: &mut State, condition: &str) -> Result<()> {
    let condition: Option<Condition> =
        (!condition.is_empty()).then(|| condition.parse()).transpose()?;
    state.edit(|study| {
        let mut label = condition
            .as_ref()
            .map_or("kept every row".to_owned(), |kept| format!("kept the rows where {kept}"));
        study.population.filter = condition.clone();
        for test in condition.iter().flat_map(|condition| &condition.tests) {
            let column = study.require_data()?.table().auxiliary(&test.column)?;
            test.outcomes(column)?;
            if column.missing() > 0 {
                label.extend(include(study, &test.column)?.map(|added| format!("; {added}")));
            }
        }
        Ok(label)
    })
}

/// Sets or clears a column of counts, weights or probabilities. It leaves the graph, since it
/// describes the rows and is not a variable.
pub fn design_column(
    state: &mut State,
    column: &str,
    what: &str,
    slot: fn(&mut Study) -> &mut Option<String>,
) -> Result<()> {
    let name = unquoted(column).to_owned();
    state.edit(|study| {
        if name.is_empty() {
            let outside = slot(study).take().filter(|old| study.graph.find(old).is_none());
            let outside =
                outside.map(|old| format!("; {old} stays out of the graph until you :add it"));
            return Ok(format!("stopped using {what}{}", outside.unwrap_or_default()));
        }
        *slot(study) = Some(name.clone());
        let table = study.require_data()?.table();
        let column = if study.population.counts.as_ref() == Some(&name) {
            table.counts(&name)?
        } else {
            table.auxiliary(&name)?
        };
        ensure!(
            column.missing() == 0 || study.population.filter.is_some(),
            "{name} has missing values, so it cannot hold {what}"
        );
        let is_asked = study.estimand.as_ref().is_some_and(|asked| asked.columns().contains(&name));
        ensure!(
            !is_asked || study.estimand == study.default_estimand(),
            "the question is about {name}, so it cannot hold {what}"
        );
        let mut label = format!("took {name} as {what}");
        if let Some(node) = study.graph.find(&name) {
            study.graph.remove_node(node);
            label.push_str(", and out of the graph");
        }
        if is_asked {
            study.estimand = study.default_estimand();
            label.extend(study.estimand.as_ref().map(|new| format!("; now asking for the {new}")));
        }
        Ok(label)
    })
}

fn option(state: &mut State, label: String, change: impl FnOnce(&mut Options)) -> Result<()> {
    state.edit(|study| {
        change(&mut study.options);
        study.options.check().map(|()| label)
    })
}

/// With no names, the default four. `all` is every one.
pub fn methods(state: &mut State, list: &str) -> Result<()> {
    let mut methods = Vec::new();
    for name in list.split([',', ' ']).filter(|name| !name.is_empty()) {
        let named = if name == "all" { Method::ALL.to_vec() } else { vec![name.parse()?] };
        methods.extend(
            named.into_iter().filter(|method| !methods.contains(method)).collect::<Vec<_>>(),
        );
    }
    if methods.is_empty() {
        methods = Method::DEFAULT.to_vec();
    }
    let label = format!("chose {}", crate::text::list(methods.iter().map(|method| method.name())));
    option(state, label, |options| options.methods = methods)
}

pub fn likelihood_methods(state: &mut State, word: &str) -> Result<()> {
    let mut methods = state.study().options.methods.clone();
    let on = switched(word, methods.iter().any(|method| method.models_all_variables()))?;
    methods.retain(|method| !method.models_all_variables());
    if on {
        methods.extend(Method::ALL.into_iter().filter(|method| method.models_all_variables()));
    } else if methods.is_empty() {
        methods = Method::DEFAULT.to_vec();
    }
    let how = if on { "on; E shows their diagnostics" } else { "off" };
    option(state, format!("turned EM, Bayes and imputation {how}"), |options| {
        options.methods = methods
    })
}

pub fn basis(state: &mut State, name: &str, response: bool, outcome: bool) -> Result<()> {
    let basis: Basis = if name.is_empty() { Basis::Auto } else { name.parse()? };
    let models = match (response, outcome) {
        (true, false) => "the response models",
        (false, true) => "the outcome models",
        _ => "all models",
    };
    option(state, format!("set the basis of {models} to {basis}"), |options| {
        options.response_basis = if response { basis } else { options.response_basis };
        options.outcome_basis = if outcome { basis } else { options.outcome_basis };
    })
}

/// `on`, `off`, or nothing for the other one.
pub fn switched(word: &str, now: bool) -> Result<bool> {
    match word {
        "" => Ok(!now),
        "on" => Ok(true),
        "off" => Ok(false),
        _ => bail!("write on or off, not {word}"),
    }
}

pub fn switch(
    state: &mut State,
    word: &str,
    what: &str,
    slot: fn(&mut Options) -> &mut bool,
) -> Result<()> {
    let on = switched(word, *slot(&mut state.study().options.clone()))?;
    option(state, format!("turned {what} {}", if on { "on" } else { "off" }), |options| {
        *slot(options) = on
    })
}

pub fn number<T: FromStr>(
    state: &mut State,
    digits: &str,
    what: &str,
    slot: fn(&mut Options) -> &mut T,
) -> Result<()> {
    let value = digits.parse().map_err(|_| anyhow!("{what} must be a whole number"))?;
    option(state, format!("set {what} to {digits}"), |options| *slot(options) = value)
}

/// With no name, lets the patterns decide.
pub fn route(state: &mut State, name: &str) -> Result<()> {
    let route: Option<RouteChoice> = (!name.is_empty()).then(|| name.parse()).transpose()?;
    let label = route.map_or("let the patterns choose the route".to_owned(), |it| {
        format!("chose the {it} route")
    });
    option(state, label, |options| options.route = route)
}

pub fn truncated(state: &mut State, word: &str) -> Result<()> {
    let (truncated, label) = match word {
        "" => {
            (None, "let the patterns show whether the file leaves out people with nothing recorded")
        }
        "yes" => (Some(true), "took the file to leave out people with nothing recorded"),
        "no" => (Some(false), "took the file to hold everybody"),
        _ => bail!("write yes or no, not {word}"),
    };
    option(state, label.to_owned(), |options| options.truncated = truncated)
}
