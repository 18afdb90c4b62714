//! dagitty's grammar. It knows nothing of missing data: any nodes and edges pass.

use std::collections::HashMap;

use super::scanner::{Arrow, Scanner};
use super::{
    Attributes, EdgeKind, MAX_ATTRIBUTES, MAX_NAME_BYTES, MAX_NESTING, MAX_NODES, MAX_TEXT_BYTES,
    NodeId, NodeSet, TextError, TextPlace,
};
use crate::notice::{Refusal, require};

/// Groups multiply what a statement says, so the text's size alone does not bound the work.
const MAX_STATED_EDGES: usize = 500_000;

/// What a text states, each node and edge once, in the order of first mention.
#[derive(Debug, Default)]
pub(crate) struct StatedGraph {
    /// The name between `dag` and `{`.
    pub title: Option<String>,
    pub attributes: Attributes,
    pub nodes: Vec<StatedNode>,
    pub edges: Vec<StatedEdge>,
    /// Each statement of a node or an edge, with how many bytes of the text were left where the node
    /// or the second end stands. Recorded only for text that may have comments.
    pub(super) mentions: Vec<(usize, Mention)>,
}

/// A position among a [`StatedGraph`]'s nodes or edges.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mention {
    Node(usize),
    /// A node inside a group.
    Member(usize),
    Edge(usize),
}

#[derive(Debug)]
pub(crate) struct StatedNode {
    pub name: String,
    pub attributes: Attributes,
    pub place: TextPlace,
}

#[derive(Debug)]
pub(crate) struct StatedEdge {
    /// Positions in [`StatedGraph::nodes`].
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    pub attributes: Attributes,
    pub place: TextPlace,
}

impl StatedGraph {
    pub(crate) fn parse(text: &str) -> Result<Self, TextError> {
        if text.len() > MAX_TEXT_BYTES {
            let cause = format!("graph text may take at most {} MB", MAX_TEXT_BYTES >> 20);
            return Err(TextError { place: None, cause: cause.into() });
        }
        let mut parser = Parser {
            scanner: Scanner::new(text),
            graph: Self::default(),
            nodes: HashMap::new(),
            edges: HashMap::new(),
            stated_edges: 0,
            copied_bytes: 0,
            may_have_comments: text.contains('#'),
        };
        parser.whole()?;
        Ok(parser.graph)
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    graph: StatedGraph,
    nodes: HashMap<String, NodeId>,
    edges: HashMap<(NodeId, NodeId, EdgeKind), usize>,
    stated_edges: usize,
    copied_bytes: usize,
    may_have_comments: bool,
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<(), TextError> {
        let start = self.scanner.place();
        let class = self.header();
        if class.is_some() {
            self.group(0)?;
            while self.scanner.eat(";") {}
        } else {
            self.statements(0)?;
        }
        require!(self.scanner.peek().is_none(), self.scanner.expected("the end of the graph"));
        match class {
            Some(class) if matches!(&*class, "pag" | "mag" | "pdag") => Err(start.error(format!(
                "the edges of a {class} mean something else; a missing-data graph starts with dag"
            ))),
            _ => Ok(()),
        }
    }

    /// Reads `dag title` if a brace follows, and returns the class of graph.
    fn header(&mut self) -> Option<String> {
        let mut ahead = self.scanner.clone();
        let mut class = ahead.bare_name().ok()??.to_lowercase();
        if class == "strict" {
            class = ahead.bare_name().ok()??.to_lowercase();
        }
        let title = if ahead.peek() == Some('{') { None } else { Some(ahead.name("").ok()?) };
        let known = matches!(&*class, "dag" | "digraph" | "graph" | "pag" | "mag" | "pdag");
        (known && ahead.peek() == Some('{')).then(|| {
            (self.scanner, self.graph.title) = (ahead, title);
            class
        })
    }

    fn group(&mut self, depth: usize) -> Result<NodeSet, TextError> {
        let opened = self.scanner.place();
        if depth > MAX_NESTING {
            return Err(opened.error(format!("groups may nest at most {MAX_NESTING} deep")));
        }
        self.scanner.eat("{");
        let nodes = self.statements(depth)?;
        if self.scanner.eat("}") { Ok(nodes) } else { Err(opened.error("this { is never closed")) }
    }

    /// Returns every node that the statements name.
    fn statements(&mut self, depth: usize) -> Result<NodeSet, TextError> {
        let mut named = NodeSet::EMPTY;
        loop {
            while self.scanner.eat(";") || self.scanner.eat(",") {}
            if matches!(self.scanner.peek(), None | Some('}')) {
                return Ok(named);
            }
            if !self.graph_attributes()? {
                named |= self.chain(depth)?;
            }
        }
    }

    /// Reads `key="value"` or `graph [ ... ]` if one comes next.
    fn graph_attributes(&mut self) -> Result<bool, TextError> {
        let (place, quoted) = (self.scanner.place(), self.scanner.peek() == Some('"'));
        let mut ahead = self.scanner.clone();
        let Ok(word) = ahead.name("") else { return Ok(false) };
        let mut stated = Attributes::default();
        if ahead.eat("=") {
            require!(ahead.peek() != Some('>'), place.error("an edge is written ->, not =>"));
            stated.set(&word, Some(&ahead.value()?));
            self.scanner = ahead;
        } else if !quoted && word == "graph" && ahead.peek() == Some('[') {
            self.scanner = ahead;
            stated = self.attributes()?;
        } else {
            return Ok(false);
        }
        merge(&mut self.graph.attributes, &stated, place)?;
        Ok(true)
    }

    /// Nodes or groups joined by arrows. Attributes belong to the edges, or without any to the nodes.
    fn chain(&mut self, depth: usize) -> Result<NodeSet, TextError> {
        let (start, is_group) = (self.scanner.left(), self.scanner.peek() == Some('{'));
        let mut left = self.operand(depth)?;
        let (mut named, mut edges, mut joined) = (left, Vec::new(), false);
        loop {
            let place = self.scanner.place();
            let Some(arrow) = self.scanner.arrow()? else { break };
            let (at, earlier) = (self.scanner.left(), edges.len());
            let right = self.operand(depth)?;
            self.stated_edges += left.len() * right.len();
            if self.stated_edges > MAX_STATED_EDGES {
                return Err(place.error("the text states over 500,000 edges, counting repeats"));
            }
            for a in left.iter() {
                edges.extend(right.iter().map(|b| self.edge(a, arrow, b, place)));
            }
            self.mention(at, edges[earlier..].iter().map(|&edge| Mention::Edge(edge)));
            (left, named, joined) = (right, named | right, true);
        }
        if !joined && !is_group {
            let kind = if depth == 0 { Mention::Node } else { Mention::Member };
            self.mention(start, named.iter().map(|node| kind(node.index())));
        }
        let place = self.scanner.place();
        let stated = self.attributes()?;
        let bytes: usize = stated.iter().map(|(k, v)| 8 + k.len() + v.map_or(0, str::len)).sum();
        self.copied_bytes += bytes * if joined { edges.len() } else { named.len() };
        if self.copied_bytes > MAX_TEXT_BYTES {
            return Err(
                place.error(format!("attributes may take {} MB in all", MAX_TEXT_BYTES >> 20))
            );
        }
        for edge in edges {
            merge(&mut self.graph.edges[edge].attributes, &stated, place)?;
        }
        for node in named.iter().filter(|_| !joined && bytes > 0) {
            merge(&mut self.graph.nodes[node.index()].attributes, &stated, place)?;
        }
        Ok(named)
    }

    /// Past the limit, comments are kept with no tie to a statement.
    fn mention(&mut self, left: usize, mentions: impl Iterator<Item = Mention>) {
        if self.may_have_comments && self.graph.mentions.len() < MAX_STATED_EDGES {
            self.graph.mentions.extend(mentions.map(|mention| (left, mention)));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<NodeSet, TextError> {
        if self.scanner.peek() == Some('{') {
            return self.group(depth + 1);
        }
        let place = self.scanner.place();
        let name = self.scanner.name("a name")?;
        if let Some(&node) = self.nodes.get(&name) {
            return Ok(NodeSet::of(node));
        }
        require!((1..=MAX_NAME_BYTES).contains(&name.len()), place.error(Refusal::NameLength));
        if self.nodes.len() == MAX_NODES {
            return Err(place.error(format!("a graph holds at most {MAX_NODES} nodes")));
        }
        let node = NodeId::at(self.nodes.len());
        self.nodes.insert(name.clone(), node);
        self.graph.nodes.push(StatedNode { name, attributes: Attributes::default(), place });
        Ok(NodeSet::of(node))
    }

    /// Records an edge unless it is known, and returns its position.
    fn edge(&mut self, a: NodeId, arrow: Arrow, b: NodeId, place: TextPlace) -> usize {
        let (from, to, kind) = match arrow {
            Arrow::Right => (a, b, EdgeKind::Directed),
            Arrow::Left => (b, a, EdgeKind::Directed),
            Arrow::Both => (a.min(b), a.max(b), EdgeKind::Bidirected),
        };
        *self.edges.entry((from, to, kind)).or_insert_with(|| {
            let (from, to, attributes) = (from.index(), to.index(), Attributes::default());
            self.graph.edges.push(StatedEdge { from, to, kind, attributes, place });
            self.graph.edges.len() - 1
        })
    }

    fn attributes(&mut self) -> Result<Attributes, TextError> {
        let mut attributes = Attributes::default();
        while self.scanner.eat("[") {
            loop {
                while self.scanner.eat(";") || self.scanner.eat(",") {}
                if self.scanner.eat("]") {
                    break;
                }
                let place = self.scanner.place();
                let key = self.scanner.name("an attribute or ]")?;
                let value = if self.scanner.eat("=") { Some(self.scanner.value()?) } else { None };
                attributes.set(&key, value.as_deref());
                check_count(&attributes, place)?;
            }
        }
        Ok(attributes)
    }
}

fn merge(
    attributes: &mut Attributes,
    later: &Attributes,
    place: TextPlace,
) -> Result<(), TextError> {
    attributes.merge(later);
    check_count(attributes, place)
}

fn check_count(attributes: &Attributes, place: TextPlace) -> Result<(), TextError> {
    if attributes.len() > MAX_ATTRIBUTES {
        return Err(place.error(format!("one item may have at most {MAX_ATTRIBUTES} attributes")));
    }
    Ok(())
}
