//! How the study on screen differs from the one that a step's text describes.

use std::fmt;

use itertools::Itertools;

use crate::graph::{Graph, Reading};
use crate::study::Study;
use crate::study::settings::{SETTINGS, Takes};

/// Each says what holds now. Edges are as [`Graph::edge_text`] writes them.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Difference {
    Data,
    Nodes,
    Added(String),
    Removed(String),
    Reading(Reading),
    /// The graph has become `icin`, or has stopped being it.
    Icin(bool),
    Question(Option<String>),
    Setting {
        name: &'static str,
        value: Option<String>,
    },
    /// A pinned graph is gone, or is another graph.
    Unpinned(String),
    /// A graph other than the step's is pinned under this name.
    Pinned(String),
}

/// Other data make every other difference beside the point. Marks on the graph that change no
/// number, and newly pinned graphs, leave a text true.
pub(super) fn between(described: &Study, now: &Study) -> Vec<Difference> {
    if described.data != now.data {
        return vec![Difference::Data];
    }
    let mut found = Vec::new();
    if described.graph != now.graph {
        found = of_graphs(&described.graph, &now.graph);
    }
    if described.estimand != now.estimand {
        found.push(Difference::Question(now.estimand.as_ref().map(ToString::to_string)));
    }
    let is_question = |takes, name| matches!(takes, Takes::Question) || name == "by";
    for setting in SETTINGS.iter().filter(|it| !is_question(it.takes, it.name())) {
        let value = setting.get(now);
        if setting.get(described) != value {
            let value = value.as_ref().map(written).filter(|value| !value.is_empty());
            found.push(Difference::Setting { name: setting.name(), value });
        }
    }
    let lost = described.pinned.iter().filter(|pinned| !now.pinned.contains(pinned));
    found.extend(lost.map(|pinned| Difference::Unpinned(pinned.name.clone())));
    found
}

fn of_graphs(described: &Graph, now: &Graph) -> Vec<Difference> {
    let nodes = |graph: &Graph| {
        let node = |id| (graph.name(id).to_owned(), graph.role(id).is_variable());
        graph.ids().map(node).sorted().collect_vec()
    };
    if nodes(described) != nodes(now) {
        return vec![Difference::Nodes];
    }
    let mut found = Vec::from_iter(edges_only_in(now, described).map(Difference::Added));
    found.extend(edges_only_in(described, now).map(Difference::Removed));
    if described.reading() != now.reading() {
        found.push(Difference::Reading(now.reading()));
    }
    if described.is_icin() != now.is_icin() {
        found.push(Difference::Icin(now.is_icin()));
    }
    found
}

fn edges_only_in(graph: &Graph, other: &Graph) -> impl Iterator<Item = String> {
    graph.edges_beyond(other).into_iter().map(|edge| graph.edge_text(edge))
}

/// As it would be typed.
fn written(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Boolean(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        toml::Value::Array(items) => items.iter().map(written).join(","),
        other => other.to_string(),
    }
}

impl Difference {
    pub(super) fn is_of_edges_or_reading(&self) -> bool {
        matches!(self, Self::Added(_) | Self::Removed(_) | Self::Reading(_) | Self::Icin(_))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data => write!(f, "these are not the lesson's data"),
            Self::Nodes => write!(f, "the graph has other nodes"),
            Self::Added(edge) => write!(f, "{edge} is added"),
            Self::Removed(edge) => write!(f, "{edge} is removed"),
            Self::Reading(reading) => write!(f, "the arrows are read as {}", reading.words()),
            Self::Icin(true) => write!(f, "the graph is icin"),
            Self::Icin(false) => write!(f, "the graph is no longer icin"),
            Self::Question(Some(question)) => write!(f, "the question is the {question}"),
            Self::Question(None) => write!(f, "there is no question"),
            Self::Setting { name, value: Some(value) } => write!(f, "{name} is set to {value}"),
            Self::Setting { name, value: None } => write!(f, "{name} is not set"),
            Self::Unpinned(name) => write!(f, "the graph pinned as {name} is gone"),
            Self::Pinned(name) => write!(f, "another graph is pinned as {name}"),
        }
    }
}
