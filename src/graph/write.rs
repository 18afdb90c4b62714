//! From a graph to dagitty text that reads back as an equal graph.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;

use super::naming::variable_named_by;
use super::{Attributes, Edge, Graph, NodeId, Role};

impl Graph {
    /// dagitty text, a statement to a line. `Display` gives the same.
    pub fn to_text(&self) -> String {
        let lines: String = self.statements().map(|line| format!("  {line}\n")).collect();
        format!("{} {{\n{lines}}}\n", self.header())
    }

    /// dagitty text on one line.
    pub(crate) fn to_line(&self) -> String {
        format!("{} {{ {} }}", self.header(), self.statements().join("; "))
    }

    /// An edge as graph text, with names quoted where the syntax needs it.
    pub(crate) fn edge_text(&self, edge: Edge) -> String {
        let (from, to) = (word(self.name(edge.from)), word(self.name(edge.to)));
        format!("{from} {} {to}", edge.kind.arrow())
    }

    fn header(&self) -> String {
        self.title.as_ref().map_or_else(|| "dag".to_owned(), |title| format!("dag {}", word(title)))
    }

    fn statements(&self) -> impl Iterator<Item = String> {
        let own = self.attributes.iter().map(|(key, value)| match value {
            Some(_) => attribute(key, value),
            None => format!("graph [{}]", word(key)),
        });
        // dagitty keeps the attributes of nodes and drops those of the graph. Every indicator has the
        // mark, so that it outlives the removal of any one.
        let mark = (self.icin.then(|| attribute("model", Some("icin")))).or_else(|| {
            self.is_recorded().then(|| attribute("reading", Some(self.reading.name())))
        });
        let marked =
            Some(self.indicators()).filter(|all| !all.is_empty()).unwrap_or(self.variables());
        let unplaced = mark.clone().filter(|_| marked.is_empty());
        let nodes = self.ids().map(move |id| {
            let mark = mark.clone().filter(|_| marked.contains(id));
            let attributes = bracketed(
                self.role_attribute(id).into_iter().chain(mark),
                &self.node(id).attributes,
            );
            format!("{}{attributes}", word(self.name(id)))
        });
        let edges = BTreeSet::from_iter(self.edges()).into_iter().map(|edge| {
            let attributes = self.edge_attributes(edge).map(|stated| bracketed(None, stated));
            self.edge_text(edge) + &attributes.unwrap_or_default()
        });
        own.chain(unplaced).chain(nodes).chain(edges)
    }

    /// States the role wherever the name alone would suggest another.
    fn role_attribute(&self, id: NodeId) -> Option<String> {
        let name = self.name(id);
        let suggested = variable_named_by(name);
        match self.role(id) {
            Role::Latent => Some("latent".to_owned()),
            Role::Indicator { of } => (suggested.as_deref() != Some(self.name(of)))
                .then(|| attribute("indicator_of", Some(self.name(of)))),
            Role::Observed | Role::Partial { .. } => suggested
                .filter(|variable| name.starts_with("R_") || self.find(variable).is_some())
                .map(|_| "variable".to_owned()),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}

fn bracketed(first: impl IntoIterator<Item = String>, attributes: &Attributes) -> String {
    let rest = attributes.iter().map(|(key, value)| attribute(key, value));
    let all: Vec<String> = first.into_iter().chain(rest).collect();
    if all.is_empty() { String::new() } else { format!(" [{}]", all.join(",")) }
}

fn attribute(key: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("{}={}", word(key), quoted(value)),
        None => word(key).into_owned(),
    }
}

fn word(name: &str) -> Cow<'_, str> {
    let plain = name.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'.'));
    let reserved = ["", "graph", "node", "edge"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if plain && !reserved { Cow::Borrowed(name) } else { Cow::Owned(quoted(name)) }
}

fn quoted(text: &str) -> String {
    let mut written = String::from('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' => written += "\\\"",
            // A backslash has no escape of its own. A continued line keeps it from escaping what follows.
            '\\' if matches!(chars.peek(), None | Some('\n' | '\r')) => written += "\\\\\n",
            c => written.push(c),
        }
    }
    written + "\""
}
