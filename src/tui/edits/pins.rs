//! Graphs kept under a name, to switch between and to compare.

use anyhow::{Context, Result, ensure};

use crate::graph::Graph;
use crate::study::{Pinned, Study};
use crate::text;
use crate::text::unquoted;
use crate::tui::State;

pub(crate) fn names(state: &State) -> Vec<String> {
    state.study().pinned.iter().map(|pinned| pinned.name.clone()).collect()
}

/// The place among the pinned graphs of the one that is drawn.
pub(crate) fn current(study: &Study) -> Option<usize> {
    study.pinned.iter().position(|pinned| pinned.graph == study.graph)
}

fn free_name(study: &Study, candidates: impl Iterator<Item = String>) -> String {
    let mut free = candidates.filter(|name| study.pinned.iter().all(|pinned| pinned.name != *name));
    free.next().unwrap_or_default()
}

/// The pinned graphs, and the drawn one if it is not among them.
pub(crate) fn with_current(study: &Study) -> Vec<Pinned> {
    let mut graphs = study.pinned.clone();
    if current(study).is_none() {
        let name = free_name(study, (0..).map(|primes| format!("as drawn{}", "'".repeat(primes))));
        graphs.push(Pinned { name, graph: study.graph.clone() });
    }
    graphs
}

/// With no name, under the first free letter.
pub(crate) fn pin(state: &mut State, name: &str) -> Result<()> {
    ensure!(state.graph().node_count() > 0, "the graph is empty");
    let letters = ('A'..='Z').map(String::from).chain((27..).map(|number| format!("G{number}")));
    let name = match unquoted(name) {
        "" => free_name(state.study(), letters),
        name => name.to_owned(),
    };
    state.edit(|study| {
        let graph = study.graph.clone();
        if let Some(pinned) = study.pinned.iter_mut().find(|pinned| pinned.name == name) {
            pinned.graph = graph;
            return Ok(format!("pinned this graph in place of the earlier {name}"));
        }
        study.pinned.push(Pinned { name: name.clone(), graph });
        Ok(format!("pinned this graph as {name}; C compares, and ] switches"))
    })
}

fn find(study: &Study, name: &str) -> Result<usize> {
    let names = || study.pinned.iter().map(|pinned| pinned.name.as_str());
    let found = names().position(|known| known == name || known == unquoted(name));
    found
        .with_context(|| format!("no graph is pinned as {name}{}", text::suggestion(name, names())))
}

/// With no name, the one that is drawn.
pub(crate) fn unpin(state: &mut State, name: &str) -> Result<()> {
    state.edit(|study| {
        let place = match name {
            "" => current(study).context("this graph is not pinned; name one that is")?,
            name => find(study, name)?,
        };
        Ok(format!("unpinned {}", study.pinned.remove(place).name))
    })
}

/// With no name, to the next one that differs from the drawn graph.
pub(crate) fn switch(state: &mut State, name: &str) -> Result<()> {
    let study = state.study();
    ensure!(!study.pinned.is_empty(), "no graph is pinned; P pins this one");
    let is_first_of_its_kind = |(place, pinned): &(usize, &Pinned)| {
        study.pinned[..*place].iter().all(|earlier| earlier.graph != pinned.graph)
    };
    let place = match name {
        "" => {
            let later = study.pinned.iter().enumerate().skip(current(study).map_or(0, |at| at + 1));
            later.into_iter().find(is_first_of_its_kind).map_or(0, |(place, _)| place)
        }
        name => find(study, name)?,
    };
    let Pinned { name, graph } = study.pinned[place].clone();
    take(state, graph, format!("switched to {name}"))
}

/// Draws `graph` in place of the present one.
pub(crate) fn take(state: &mut State, graph: Graph, label: String) -> Result<()> {
    let is_lost = current(state.study()).is_none() && graph != *state.graph();
    state.edit(|study| {
        study.graph = graph;
        Ok(label)
    })?;
    if let Some(message) = state.message.as_mut().filter(|_| is_lost) {
        message.text += " Press u for the graph that you had, which is not pinned.";
    }
    Ok(())
}
