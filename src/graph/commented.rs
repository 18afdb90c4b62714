//! Graph text with the user's comments back in their places.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::comments::{GONE, Passage, Subject};
use super::write::word;
use super::{Edge, Graph, NodeId};
use crate::text;

impl Graph {
    /// The text to save. It is [`Graph::to_text`] unless there are comments, which dagitty cannot read.
    pub(crate) fn to_commented_text(&self) -> String {
        let ids = self.ids().map(|id| (self.name(id), id)).collect();
        let mut page = Page { graph: self, ids, lines: self.own_statements().collect() };
        let passages = &self.comments.passages;
        let written = page.nodes(passages);
        page.rest(passages.iter().enumerate().filter(|it| !written.contains(&it.0)).map(|it| it.1));
        let opening: String =
            self.comments.opening.iter().map(|line| format!("{line}\n")).collect();
        let indented =
            |line: &String| if line.is_empty() { "\n".into() } else { format!("  {line}\n") };
        format!("{opening}{} {{\n{}}}\n", self.header(), page.lines.iter().map(indented).join(""))
    }
}

struct Page<'a> {
    graph: &'a Graph,
    ids: HashMap<&'a str, NodeId>,
    lines: Vec<String>,
}

impl Page<'_> {
    /// Every node in the graph's order, since the order of first mention decides it. Returns the
    /// passages that this has written.
    fn nodes(&mut self, passages: &[Passage]) -> HashSet<usize> {
        let (graph, mut homes, mut written) = (self.graph, HashMap::new(), HashSet::new());
        let is_of_nodes =
            |passage: &Passage| passage.subjects.iter().all(|it| matches!(it, Subject::Node(_)));
        for (place, passage) in
            passages.iter().enumerate().filter(|it| it.1.has_comments() && is_of_nodes(it.1))
        {
            for id in passage.subjects.iter().filter_map(|subject| self.node(subject)) {
                homes.entry(id).or_insert(place);
            }
        }
        for (home, run) in &graph.ids().chunk_by(|id| homes.get(id).copied()) {
            let statements = run.map(|id| graph.node_statement(id)).collect();
            match home.filter(|&place| written.insert(place)) {
                Some(place) => self.passage(&passages[place], statements),
                None => self.lines.extend(statements),
            }
        }
        written
    }

    /// The other passages in the user's order, then the edges that are new, then the closing comments.
    fn rest<'p>(&mut self, passages: impl Iterator<Item = &'p Passage>) {
        let graph = self.graph;
        let mut unwritten = BTreeSet::from_iter(graph.edges());
        let (closing, passages): (Vec<_>, Vec<_>) = passages.partition(|it| it.subjects.is_empty());
        let (mut is_under_comment, mut needs_gap) = (false, false);
        for passage in passages {
            let is_commented = passage.has_comments();
            let statement = |subject| match (self.edge(subject), self.node(subject)) {
                (Some(edge), _) => {
                    (unwritten.remove(&edge) || is_commented).then(|| graph.edge_statement(edge))
                }
                (_, node) => node.filter(|_| is_commented).map(|id| graph.written_name(id)),
            };
            let statements = Vec::from_iter(passage.subjects.iter().unique().filter_map(statement));
            let starts_block = passage.above.iter().any(String::is_empty);
            needs_gap |= starts_block;
            if is_commented || !statements.is_empty() {
                if std::mem::take(&mut needs_gap) && !starts_block {
                    self.lines.push(String::new());
                }
                self.passage(passage, statements);
                is_under_comment |= is_commented;
            }
        }
        // A new edge must not seem to belong under the user's last heading.
        if is_under_comment && !unwritten.is_empty() {
            self.lines.push(String::new());
        }
        self.lines.extend(unwritten.into_iter().map(|edge| graph.edge_statement(edge)));
        self.lines.extend(closing.into_iter().flat_map(|passage| passage.above.clone()));
    }

    /// Statements that shared a comment share its line again.
    fn passage(&mut self, passage: &Passage, statements: Vec<String>) {
        self.lines.extend(passage.above.iter().cloned());
        if !passage.has_comments() {
            return self.lines.extend(statements);
        }
        let line = match statements.is_empty() {
            true => {
                GONE.to_owned() + &text::visible(&passage.subjects.iter().map(label).join("; "))
            }
            false => statements.join("; "),
        };
        self.lines.push([line].iter().chain(&passage.beside).join("  "));
    }

    fn node(&self, subject: &Subject) -> Option<NodeId> {
        let Subject::Node(name) = subject else { return None };
        self.ids.get(&**name).copied()
    }

    fn edge(&self, subject: &Subject) -> Option<Edge> {
        let Subject::Edge(from, kind, to) = subject else { return None };
        let edge = Edge::new(*self.ids.get(&**from)?, *self.ids.get(&**to)?, *kind);
        self.graph.has_edge(edge).then_some(edge)
    }
}

fn label(subject: &Subject) -> String {
    match subject {
        Subject::Node(name) => word(name).into_owned(),
        Subject::Edge(from, kind, to) => format!("{} {} {}", word(from), kind.arrow(), word(to)),
    }
}
