//! The attributes that carry what dagitty would otherwise drop or misread. It keeps those of nodes
//! and no others, so a fact about the whole graph is written on a node.

use super::{Attributes, Reading, StatedGraph, StatedNode, TextError, TextFault};
use crate::notice::Refusal;

pub(super) const ICIN: (&str, &str) = ("model", "icin");
pub(super) const SEARCHED: (&str, &str) = ("chosen_by", "search");
/// Whether the arrows between variables are causal. Text with neither mark is judged by its look.
pub(super) const ARBITRARY: (&str, &str) = ("arrows", "preset");
pub(super) const CAUSAL: (&str, &str) = ("arrows", "causal");
pub(super) const READING: &str = "reading";
/// A name of the graph that dagitty would take for a node.
pub(super) const TITLE: &str = "graph_name";
/// The real name of a node that is written under a stand-in.
pub(super) const KNOWN_AS: &str = "known_as";
/// No node of dagitty's may have these names, quoted or not.
pub(super) const RESERVED: [&str; 2] = ["graph", "node"];

/// dagitty's marks of a node, each with its other spellings.
const SPELLINGS: [(&str, &[&str]); 4] = [
    ("exposure", &["e", "source"]),
    ("outcome", &["o", "target"]),
    ("adjusted", &["a"]),
    ("selected", &["s"]),
];

/// What holds for the whole graph.
#[derive(Default)]
pub(super) struct Marks {
    pub icin: bool,
    pub searched: bool,
    pub arbitrary: Option<bool>,
    pub reading: Option<Reading>,
}

/// Takes the marks out of the graph and of every node, and restores the names that they carry.
pub(super) fn take(graph: &mut StatedGraph) -> Result<Marks, TextError> {
    restore_names(&mut graph.nodes);
    graph.nodes.iter_mut().for_each(|node| spell_out(&mut node.attributes));
    let mut marks = Marks::default();
    let of_nodes =
        graph.nodes.iter_mut().map(|node| (&mut node.attributes, Some((node.place, &node.name))));
    for (attributes, node) in std::iter::once((&mut graph.attributes, None)).chain(of_nodes) {
        let error = |cause: TextFault| TextError { place: node.map(|(place, _)| place), cause };
        marks.icin |= take_pair(attributes, ICIN);
        marks.searched |= take_pair(attributes, SEARCHED);
        // The user's word on any node overrules the marks that were written on the others.
        if take_pair(attributes, CAUSAL) {
            marks.arbitrary = Some(false);
        } else if take_pair(attributes, ARBITRARY) {
            marks.arbitrary.get_or_insert(true);
        }
        if attributes.value(TITLE).is_some() {
            let title = attributes.take(TITLE).flatten();
            graph.title = graph.title.take().or(title);
        }
        match attributes.value(READING).map(str::parse::<Reading>) {
            Some(Ok(own)) if marks.reading.is_some_and(|known| known != own) => {
                return Err(error("the graph is marked with both readings; keep one".into()));
            }
            Some(Ok(own)) => marks.reading = attributes.take(READING).map(|_| own),
            // A slip here would change what every arrow says. Elsewhere the word may be the user's own.
            Some(Err(cause)) if node.is_some_and(|(_, name)| name.starts_with("R_")) => {
                return Err(error(cause.to_string().into()));
            }
            _ => {}
        }
        if marks.icin && marks.reading == Some(Reading::Recorded) {
            return Err(error(Refusal::IcinAsRecorded.into()));
        }
    }
    Ok(marks)
}

/// Whether an attribute with this value is on or off, if it is a flag at all.
pub(super) fn truth(value: Option<&str>) -> Option<bool> {
    match value.map(str::to_lowercase).as_deref() {
        None | Some("1" | "true" | "yes") => Some(true),
        Some("0" | "false" | "no") => Some(false),
        Some(_) => None,
    }
}

fn take_pair(attributes: &mut Attributes, (key, value): (&str, &str)) -> bool {
    attributes.value(key).is_some_and(|own| own.eq_ignore_ascii_case(value))
        && attributes.take(key).is_some()
}

pub(super) fn restore_names(nodes: &mut [StatedNode]) {
    for name in RESERVED {
        if nodes.iter().all(|node| node.name != name)
            && let Some(node) =
                nodes.iter_mut().find(|node| node.attributes.value(KNOWN_AS) == Some(name))
        {
            node.attributes.take(KNOWN_AS);
            node.name = name.to_owned();
        }
    }
}

/// `[o]` becomes `[outcome]`, and `[outcome=false]` goes. With any other value, as in
/// `source="registry"`, the attribute is the user's own.
fn spell_out(attributes: &mut Attributes) {
    let mut spelt = Attributes::default();
    for (key, value) in attributes.iter() {
        let mark = SPELLINGS.iter().find(|(name, others)| *name == key || others.contains(&key));
        match (mark, truth(value)) {
            (Some((name, _)), Some(true)) => spelt.set(name, None),
            (Some((name, _)), Some(false)) if *name == key => {}
            _ => spelt.set(key, value),
        }
    }
    *attributes = spelt;
}
