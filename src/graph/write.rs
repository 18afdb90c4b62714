//! From a graph to dagitty text that reads back as an equal graph.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;

use super::marks::{ARBITRARY, CAUSAL, ICIN, KNOWN_AS, READING, RESERVED, SEARCHED, TITLE};
use super::naming::variable_named_by;
use super::{Attributes, Edge, Graph, NodeId, Role};

impl Graph {
    /// dagitty text, a statement to a line and with no comments. `Display` gives the same.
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

    pub(super) fn header(&self) -> String {
        let title = self.title.as_ref().filter(|title| fits_header(title));
        title.map_or_else(|| "dag".to_owned(), |title| format!("dag {title}"))
    }

    fn statements(&self) -> impl Iterator<Item = String> {
        let nodes = self.ids().map(|id| self.node_statement(id));
        let edges = BTreeSet::from_iter(self.edges()).into_iter();
        self.own_statements().chain(nodes).chain(edges.map(|edge| self.edge_statement(edge)))
    }

    /// The graph's attributes, and its marks if it has no node to bear them.
    pub(super) fn own_statements(&self) -> impl Iterator<Item = String> {
        let own = self.attributes.iter().map(|(key, value)| match value {
            Some(_) => attribute(key, value),
            None => format!("graph [{}]", word(key)),
        });
        own.chain(self.marks().filter(|_| self.node_count() == 0))
    }

    pub(super) fn node_statement(&self, id: NodeId) -> String {
        let name = self.name(id);
        let known_as = RESERVED.contains(&name).then(|| attribute(KNOWN_AS, Some(name)));
        // Every indicator has the marks, so that they outlive the removal of any one.
        let kinds = [self.indicators(), self.variables(), self.latents()];
        let is_marked =
            kinds.iter().find(|all| !all.is_empty()).is_some_and(|all| all.contains(id));
        let marks = self.marks().filter(|_| is_marked);
        let first = known_as.into_iter().chain(self.role_attribute(id)).chain(marks);
        self.written_name(id) + &bracketed(first, &self.node(id).attributes)
    }

    pub(super) fn edge_statement(&self, edge: Edge) -> String {
        let [from, to] = [edge.from, edge.to].map(|id| self.written_name(id));
        let attributes = self.edge_attributes(edge).map(|stated| bracketed(None, stated));
        format!("{from} {} {to}{}", edge.kind.arrow(), attributes.unwrap_or_default())
    }

    fn marks(&self) -> impl Iterator<Item = String> {
        let title = self.title.as_deref().filter(|title| !fits_header(title));
        let marks = [
            self.icin.then_some(ICIN),
            self.is_recorded().then(|| (READING, self.reading.name())),
            self.arbitrary.then_some(ARBITRARY),
            (!self.arbitrary && self.looks_like_a_preset()).then_some(CAUSAL),
            self.searched.then_some(SEARCHED),
            title.map(|title| (TITLE, title)),
        ];
        marks.into_iter().flatten().map(|(key, value)| attribute(key, Some(value)))
    }

    /// A name that dagitty reserves gets underscores after it, until no other node has it.
    pub(super) fn written_name(&self, id: NodeId) -> String {
        let mut name = self.name(id).to_owned();
        if RESERVED.contains(&name.as_str()) {
            while self.find(&name).is_some() {
                name.push('_');
            }
        }
        word(&name).into_owned()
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

/// dagitty reads any other name before the brace, quoted or not, as a node.
fn fits_header(title: &str) -> bool {
    !title.is_empty() && title.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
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

pub(super) fn word(name: &str) -> Cow<'_, str> {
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
