//! Changing a setting, and keeping the rest of the study in step. Names are checked at once, so that a
//! slip changes nothing.

use anyhow::{Result, bail, ensure};

use super::{graph, reading};
use crate::question::{Estimand, Method};
use crate::study::settings::{Group, Setting, Takes, Target, switch};
use crate::study::{Role, SearchOptions, SensitivityOptions, Study};

use crate::tui::views::{self, View};
use crate::tui::{State, panes};

pub(crate) fn named(state: &mut State, name: &str, typed: &str) -> Result<()> {
    set(state, Setting::find(name)?, typed)
}

/// With nothing typed, a switch flips and anything else goes back to its default.
pub(crate) fn set(state: &mut State, setting: &'static Setting, typed: &str) -> Result<()> {
    let name = setting.name();
    match setting.target {
        Target::Preset => return graph::preset(state, typed),
        Target::Columns => return graph::columns(state, typed),
        Target::Reading => return graph::reading(state, typed),
        Target::Data(_) => {
            let label = format!("{name} {typed}").trim_end().to_owned();
            return reading::change(state, label, |options| setting.set_reading(options, typed));
        }
        Target::Study { .. } => {}
    }
    state.edit(|study| {
        let (old, is_on) = (study.clone(), setting.get(study) == Some(true.into()));
        let value = match setting.takes {
            Takes::Switch if switched(typed, is_on)? => "on",
            Takes::Switch => "off",
            Takes::Edge if !typed.is_empty() => return constrain(study, setting, typed),
            Takes::Column | Takes::Text => crate::text::unquoted(typed),
            _ => typed,
        };
        // A column has one role, so a new one takes the place of the old.
        if setting.group == Group::Design
            && name != "visits"
            && !matches!(setting.takes, Takes::Switch)
        {
            let table = study.data.as_ref().map(|data| data.table().clone());
            let named = crate::text::names(typed);
            let columns = named.iter().filter_map(|name| table.as_ref()?.find(name));
            columns.for_each(|column| study.forget_role(column));
        }
        setting.set(study, value)?;
        if name == "effect" {
            study.adjust_as_marked();
        }
        if setting.group == Group::Design && study.data.is_some() {
            study.check_roles()?;
        }
        let label = match (setting.takes, value) {
            (Takes::Switch, _) => format!("turned {name} {value}"),
            _ if name == "ignore" && !value.is_empty() => format!("left {value} out"),
            (_, "") => format!("put {name} back to its default"),
            _ => format!("set {name} to {value}"),
        };
        Ok(match setting.takes {
            Takes::Question => ask(study, &old, old.estimand.as_ref().and_then(Estimand::by))?,
            _ if study.estimand != old.estimand => ask(study, &old, None)?,
            _ if setting.group == Group::Question => narrow(study, label)?,
            _ => label + &set_design_aside(study, &old)?,
        })
    })?;
    if matches!(setting.takes, Takes::Question) && state.table().is_some() {
        aim_at_question(state);
    }
    match setting.group {
        Group::Search => views::open(state, View::Search),
        Group::Sensitivity => views::open(state, View::Sensitivity),
        _ => Ok(()),
    }
}

/// The edit that `:mean`, `:by` and `:regress` make, for a question that is already built.
pub(crate) fn ask_for(state: &mut State, question: Estimand) -> Result<()> {
    state.edit(|study| {
        let old = study.clone();
        study.estimand = Some(question);
        ask(study, &old, None)
    })?;
    aim_at_question(state);
    Ok(())
}

fn aim_at_question(state: &mut State) {
    let [from, to] = panes::worth_toggling(state.study());
    state.graph_pane.go_to(from, to);
}

/// Follows a new question, which keeps `groups` unless they are what it is now about.
fn ask(study: &mut Study, old: &Study, groups: Option<&str>) -> Result<String> {
    study.expand_formula()?;
    let Some(mut estimand) = study.estimand.take() else { return Ok(String::new()) };
    if let Some(groups) = groups.map(str::to_owned).filter(|it| !estimand.outcomes().contains(it)) {
        estimand = estimand.grouped_by(Some(groups));
    }
    if let Some(groups) = estimand.by().filter(|&by| estimand.outcomes().iter().any(|it| it == by))
    {
        bail!("{groups} is the target, so it cannot be the groups too");
    }
    let mut label = format!("asked for the {estimand}");
    study.estimand = Some(estimand.clone());
    for name in estimand.columns() {
        label += &include(study, &name)?;
    }
    if let Some(old) = old.estimand.as_ref().filter(|old| **old != estimand) {
        // A null, a term or an arm belongs to one question, and a range to one outcome.
        let range =
            study.options.sensitivity.range.filter(|_| old.outcomes() == estimand.outcomes());
        study.options.sensitivity = SensitivityOptions { range, ..Default::default() };
    }
    Ok(label)
}

/// Makes sure that the graph has `name` as a variable, with a clause if it had to be added.
fn include(study: &mut Study, name: &str) -> Result<String> {
    if let Some(data) = &study.data {
        data.table().column(name)?;
        if study.graph.find(name).is_none() {
            return Ok(format!("; {}", graph::add_column(study, name)?));
        }
    }
    let node = study.graph.require(name)?;
    ensure!(study.graph.role(node).is_variable(), "{name} is not a measured variable of the graph");
    Ok(String::new())
}

/// A partly missing column that picks the population must be in the graph.
fn narrow(study: &mut Study, mut label: String) -> Result<String> {
    for test in study.population.tests().to_vec() {
        let column = study.table()?.auxiliary(&test.column)?;
        test.outcomes(column)?;
        if column.missing() > 0 {
            label += &include(study, &test.column)?;
        }
    }
    Ok(label)
}

/// A column of counts, weights, clusters or chances leaves the graph, since it describes the rows and is not
/// a variable. Gives clauses on what that changed.
fn set_design_aside(study: &mut Study, old: &Study) -> Result<String> {
    let (before, now) = (old.design_columns(), study.design_columns());
    let Some(name) = now.iter().find(|name| !before.contains(name)) else {
        let freed =
            before.iter().find(|name| !now.contains(name) && old.graph.find(name).is_none());
        let stays = |name| format!("; {name} stays out of the graph until you :add it");
        return Ok(freed.map(stays).unwrap_or_default());
    };
    let table = study.table()?;
    let column = match study.given_role(table.require(name)?) {
        Some(Role::Counts) => table.counts(name)?,
        Some(Role::Cluster) => table.require(name)?,
        _ => table.auxiliary(name)?,
    };
    ensure!(
        column.missing() == 0 || study.population.filter.is_some(),
        "{name} has missing values, so it cannot describe the rows"
    );
    let is_asked = study.asks_about(name);
    ensure!(
        !is_asked || study.estimand == study.default_estimand(),
        "the question is about {name}, so it cannot describe the rows too"
    );
    let mut clauses = String::new();
    if let Some(node) = study.graph.find(name) {
        study.graph.remove_node(node);
        clauses += ", and took it out of the graph";
    }
    if is_asked {
        study.estimand = study.default_estimand();
        clauses.extend(study.estimand.as_ref().map(|new| format!("; now asking for the {new}")));
    }
    Ok(clauses)
}

/// Moves an edge into one of the search's lists, or takes it out again.
fn constrain(study: &mut Study, setting: &Setting, typed: &str) -> Result<String> {
    let (graph, name) = (study.graph.clone(), setting.name());
    let (edge, old) = (graph.parse_edge(typed)?, study.options.search.clone());
    let is_other = |text: &String| graph.parse_edge(text).ok() != Some(edge);
    let listed = setting.get(study).and_then(|list| list.try_into::<Vec<String>>().ok());
    let without = |list: Vec<String>| list.into_iter().filter(is_other).collect();
    study.options.search =
        SearchOptions { require: without(old.require), forbid: without(old.forbid), ..old };
    let label = graph.edge_label(edge);
    if !listed.iter().flatten().all(is_other) {
        return Ok(format!("left {label} to the search"));
    }
    setting.set(study, &graph.edge_text(edge))?;
    Ok(format!("made the search {name} {label}"))
}

pub(crate) fn likelihood_methods(state: &mut State, word: &str) -> Result<()> {
    state.edit(|study| {
        let methods = &mut study.options.methods;
        let on = switched(word, methods.iter().any(|method| method.models_all_variables()))?;
        methods.retain(|method| !method.models_all_variables());
        if on {
            methods.extend(Method::ALL.into_iter().filter(|method| method.models_all_variables()));
        } else if methods.is_empty() {
            *methods = Method::DEFAULT.to_vec();
        }
        let how = if on { "on; E shows their diagnostics" } else { "off" };
        Ok(format!("turned EM, Bayes and imputation {how}"))
    })
}

/// `on`, `off`, or nothing for the other one.
pub(crate) fn switched(word: &str, now: bool) -> Result<bool> {
    if word.is_empty() { Ok(!now) } else { switch(word) }
}
