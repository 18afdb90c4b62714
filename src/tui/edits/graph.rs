//! Edits to the graph.

use anyhow::{Context, Result, bail, ensure};

use crate::graph::{Edge, NodeId, Preset, Role, Toggled};
use crate::question::Estimand;
use crate::report::wording::Worded;
use crate::study::{self, Study};
use crate::text::{names, unquoted};
use crate::tui::State;
use crate::tui::overlay::Menu;
use crate::tui::paint::VOICE;
use crate::tui::panes::data::dropout_sentence;

pub(crate) fn toggle(state: &mut State, edge: Edge) -> Result<()> {
    let latent = state.preview.latent_effect(state.graph(), edge);
    let aside = latent.as_ref().map(|effect| effect.sentence(state.graph(), edge));
    let latents = latent.iter().flat_map(|effect| effect.latents());
    let latents: Vec<String> = latents.map(|&id| state.graph().name(id).to_owned()).collect();
    state.edit(|study| {
        let verb = if study.graph.toggle(edge)? == Toggled::Added { "added" } else { "removed" };
        Ok(format!("{verb} {}", study.graph.edge_label(edge)))
    })?;
    if let Some(aside) = aside {
        state.say(format!("{aside} Press r to remove it."));
    }
    state.graph_pane.latents_in_the_way = latents;
    state.graph_pane.go_to_edge(edge);
    Ok(())
}

/// Removes the edges if all are there, and otherwise adds the rest.
pub(crate) fn toggle_all(state: &mut State, edges: &[Edge]) -> Result<()> {
    state.graph_pane.latents_in_the_way.clear();
    state.edit(|study| {
        let before = study.graph.clone();
        let verb =
            if study.graph.toggle_all(edges)? == Toggled::Added { "added" } else { "removed" };
        let is_changed = |edge: &Edge| before.has_edge(*edge) != study.graph.has_edge(*edge);
        let changed: Vec<Edge> = edges.iter().copied().filter(is_changed).collect();
        Ok(format!("{verb} {}", before.edges_label(&changed)))
    })
}

/// With data, `name` must be a column. With none, `R_x` gives x an indicator.
pub(crate) fn add(state: &mut State, list: &str) -> Result<()> {
    let is_column = state.table().is_some_and(|table| table.find(list).is_some());
    let list = if is_column { vec![list.to_owned()] } else { names(list) };
    ensure!(!list.is_empty(), "name the variable to add");
    state.edit(|study| {
        let labels = list.iter().map(|name| add_one(study, name)).collect::<Result<Vec<_>>>()?;
        Ok(labels.join("; "))
    })?;
    let graph = state.graph();
    let last =
        list.last().and_then(|name| graph.find(name)).map(|it| graph.variable_of(it).unwrap_or(it));
    state.graph_pane.go_to(last, None);
    Ok(())
}

fn add_one(study: &mut Study, name: &str) -> Result<String> {
    ensure!(study.graph.find(name).is_none(), "the graph has {name} already");
    if study.data.is_some() {
        let label = add_column(study, name)?;
        study.estimand = study.estimand.take().or_else(|| study.default_estimand());
        return Ok(label);
    }
    let graph = &mut study.graph;
    match name.strip_prefix("R_").filter(|variable| !variable.is_empty()) {
        Some(variable) => match graph.find(variable) {
            Some(variable) => graph.add_indicator(variable)?,
            None => graph.add_variable(variable, true)?,
        },
        None => graph.add_variable(name, false)?,
    };
    Ok(format!("added {name}"))
}

/// A column comes in as the `mar` preset would draw it, since every absent edge is an assumption. Those
/// arrows are not causal, so in the drawing of an effect it is a confounder if named as one, and else waits for arrows.
pub(crate) fn add_column(study: &mut Study, name: &str) -> Result<String> {
    let partial = study.table()?.column(name)?.missing() > 0;
    study.roles.ignored.retain(|ignored| ignored != name);
    let effect =
        study.estimand.as_ref().and_then(Estimand::effect).filter(|_| study.graph.is_causal());
    let ends = effect.and_then(|it| {
        it.treatments
            .iter()
            .chain([&it.outcome])
            .map(|it| study.graph.find(it))
            .collect::<Option<Vec<_>>>()
    });
    let (is_named, graph) = (study.asks_about(name), &mut study.graph);
    let new = graph.add_variable(name, partial)?;
    graph.set_causal(ends.is_some());
    let mut edges: Vec<Edge> = match &ends {
        Some(ends) => {
            ends.iter().filter(|_| is_named).map(|&end| Edge::directed(new, end)).collect()
        }
        None => graph.variables().iter().map(|other| Edge::directed(other, new)).collect(),
    };
    for indicator in graph.indicators().iter() {
        let is_new = |cause: &NodeId| *cause == new || graph.variable_of(indicator) == Some(new);
        let causes = graph.harmless_causes(indicator).iter().filter(is_new);
        edges.extend(causes.map(|cause| Edge::directed(cause, indicator)));
    }
    for edge in edges {
        if graph.refusal(edge).is_none() {
            graph.add_edge(edge)?;
        }
    }
    Ok(match partial {
        _ if ends.is_some() && is_named => format!("added {name} as a common cause"),
        _ if ends.is_some() => format!("added {name}; now draw its causes and its effects"),
        true if !graph.is_icin() => {
            format!("added {name}, assuming that it goes missing at random")
        }
        _ => format!("added {name}, joined to the rest of the graph"),
    })
}

pub(crate) fn toggle_column(state: &mut State, name: &str) -> Result<()> {
    match state.graph().find(name) {
        Some(node) => remove(state, node),
        None => add(state, name),
    }
}

pub(crate) fn remove(state: &mut State, node: NodeId) -> Result<()> {
    let name = state.graph().name(node).to_owned();
    state.edit(|study| {
        if let Some(variable) =
            study.graph.variable_of(node).map(|variable| study.graph.name(variable))
        {
            let column = study.data.as_ref().and_then(|data| data.table().find(variable));
            ensure!(
                column.is_none_or(|column| column.missing() == 0),
                "{variable} has missing values, so it needs {name}"
            );
        }
        study.graph.remove_node(node);
        if study.asks_about(&name) {
            study.estimand = None;
            return Ok(format!("removed {name}, and the question with it"));
        }
        Ok(format!("removed {name}"))
    })
}

pub(crate) fn toggle_indicator(state: &mut State, node: NodeId) -> Result<()> {
    match state.graph().role(node) {
        Role::Partial { indicator } => remove(state, indicator),
        Role::Indicator { .. } => remove(state, node),
        Role::Latent => {
            bail!("{} is never measured, so it has no indicator", state.graph().name(node))
        }
        Role::Observed => state.edit(|study| {
            let indicator = study.graph.add_indicator(node)?;
            Ok(format!("added {}", study.graph.name(indicator)))
        }),
    }
}

/// Adds a latent, or hides the variable of that name.
pub(crate) fn latent(state: &mut State, name: &str) -> Result<()> {
    let name =
        if name.is_empty() { state.graph().free_latent_name() } else { unquoted(name).to_owned() };
    state.edit(|study| match study.graph.find(&name) {
        Some(variable) => {
            let asked = study.asks_about(&name);
            ensure!(!asked, "the question is about {name}, so it cannot be latent");
            study.graph.make_latent(variable)?;
            Ok(format!("made {name} latent"))
        }
        None => {
            study.graph.add_latent(&name)?;
            Ok(format!("added the latent {name}; now give it arrows"))
        }
    })?;
    let row = state.graph().find(&name);
    state.graph_pane.go_to(row, None);
    Ok(())
}

pub(crate) fn rename(state: &mut State, both: &str) -> Result<()> {
    let [old, new] = &names(both)[..] else {
        bail!("write the old name and the new, with a comma between")
    };
    state.edit(|study| {
        // Merging two nodes is only for a name that the data show to be misspelt.
        let is_misspelt = study.data.as_ref().is_some_and(|data| data.table().find(old).is_none());
        ensure!(
            is_misspelt || old == new || study.graph.find(new).is_none(),
            "the graph already has a node named {new}"
        );
        study.graph.rename(study.graph.require(old)?, new)?;
        if study.asks_about(old) {
            study.estimand = None;
            return Ok(format!("renamed {old} as {new}, and dropped the question about it"));
        }
        Ok(format!("renamed {old} as {new}"))
    })
}

/// With no name, switches to the other one.
pub(crate) fn reading(state: &mut State, name: &str) -> Result<()> {
    let reading = if name.is_empty() { state.graph().reading().other() } else { name.parse()? };
    state.edit(|study| {
        study.graph.set_reading(reading)?;
        Ok(format!("read the arrows as {}", reading.words()))
    })?;
    let is_same = state.graph().under_other_reading().is_none();
    let same = if is_same { " This graph has no such arrow." } else { "" };
    state.say(format!("Now {}.{same}", reading.meaning()));
    Ok(())
}

/// With no name, shows the choice.
pub(crate) fn preset(state: &mut State, name: &str) -> Result<()> {
    if !name.is_empty() {
        return build(state, name.parse()?, None);
    }
    let dropout = dropout_sentence(state);
    let text = format!("{} Whether a value is missing depends on:", dropout.unwrap_or_default());
    let mut menu = Menu::new("Presets", text.trim_start());
    for preset in Preset::ALL {
        menu.entry(preset.name(), preset.depends_on(), move |state| build(state, preset, None));
    }
    state.show(menu);
    Ok(())
}

/// The `mar` preset on these columns, or on all usable ones.
pub(crate) fn columns(state: &mut State, list: &str) -> Result<()> {
    state.table().context("there are no data to take columns from")?;
    build(state, Preset::Mar, Some(names(list)))
}

/// On the graph's own variables unless `columns` are given; no columns means all.
pub(crate) fn build(state: &mut State, preset: Preset, columns: Option<Vec<String>>) -> Result<()> {
    let study = state.study().clone();
    ensure!(
        study.data.is_some() || study.graph.node_count() > 0,
        "add some variables first, or open data"
    );
    let columns = columns.unwrap_or_else(|| study.graph.variable_names());
    let built = study::preset(&study, preset, Some(&columns[..]).filter(|all| !all.is_empty()))?;
    let mut study = study.with_graph(built.graph);
    if study.estimand.is_none() && study.data.is_some() {
        study.estimand = study.default_estimand();
    }
    let assumed = built.notes.first().map(|note| note.words(VOICE));
    state.commit(format!("applied the {preset} preset"), study, built.notes, None);
    assumed.into_iter().for_each(|sentence| state.say(sentence));
    Ok(())
}
