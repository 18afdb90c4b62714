//! The comments of graph text, each tied by name to the nodes or edges that it stands beside.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::scanner::{Arrow, Scanner, text_lines};
use super::syntax::Mention;
use super::{EdgeKind, Graph, StatedGraph, marks};

/// Starts a line that stands in for nodes or edges which had comments, and are gone.
pub(super) const GONE: &str = "# no longer in the graph: ";

/// Empty for text with no comment. They assume nothing, so they make no other graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Comments {
    /// The lines before the graph begins.
    pub opening: Vec<String>,
    /// In the order of the text, those with no comment too: that keeps edges under their heading.
    pub passages: Vec<Passage>,
}

/// One line of statements, with its comments. Each comment has its `#`.
#[derive(Clone, Debug, Default)]
pub(super) struct Passage {
    /// Whole lines; an empty one is a blank line.
    pub above: Vec<String>,
    /// None for the comments that end the text.
    pub subjects: Vec<Subject>,
    pub beside: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Node(Arc<str>),
    Edge(Arc<str>, EdgeKind, Arc<str>),
}

impl Passage {
    pub(super) fn comments(&self) -> impl Iterator<Item = &String> {
        self.above.iter().filter(|line| !line.is_empty()).chain(&self.beside)
    }

    pub(super) fn has_comments(&self) -> bool {
        self.comments().next().is_some()
    }
}

impl Comments {
    /// Those of `text`, which states `graph`.
    pub(super) fn of(text: &str, graph: &StatedGraph) -> Self {
        if !text.contains('#') {
            return Self::default();
        }
        let names: Vec<Arc<str>> = graph.nodes.iter().map(|node| (*node.name).into()).collect();
        let subject = |mention| match mention {
            Mention::Node(node) | Mention::Member(node) => Subject::Node(names[node].clone()),
            Mention::Edge(edge) => {
                let edge = &graph.edges[edge];
                Subject::Edge(names[edge.from].clone(), edge.kind, names[edge.to].clone())
            }
        };
        let mut mentions = graph.mentions.clone();
        mentions.sort_by_key(|&(left, _)| std::cmp::Reverse(left));
        let mut mentions = mentions.into_iter().peekable();
        let (mut found, mut above, mut has_begun) = (Self::default(), Vec::new(), false);
        for line in text_lines(text) {
            let on_line = std::iter::from_fn(|| mentions.next_if(|it| it.0 > line.left));
            let mut own = Vec::from_iter(on_line.map(|it| it.1));
            // The edges to or from a group speak for its members.
            if own.iter().any(|it| matches!(it, Mention::Edge(_))) {
                own.retain(|it| !matches!(it, Mention::Member(_)));
            }
            let (mut subjects, mut beside) =
                (Vec::from_iter(own.into_iter().map(subject)), line.comment);
            if !line.has_words
                && let Some(gone) = beside.and_then(stood_in_for)
                && (gone.1.is_some() || above.iter().any(|line: &String| !line.is_empty()))
                && has_begun
            {
                (subjects, beside) = gone;
            }
            if line.has_words && !std::mem::replace(&mut has_begun, true) {
                found.opening = std::mem::take(&mut above);
                found.opening.extend(beside.take_if(|_| subjects.is_empty()).map(str::to_owned));
            }
            let beside = beside.map(str::to_owned);
            if !subjects.is_empty() {
                found.passages.push(Passage {
                    above: std::mem::take(&mut above),
                    subjects,
                    beside,
                });
            } else if beside.is_some() || !line.has_words && above.last() != Some(&String::new()) {
                above.push(beside.unwrap_or_default());
            }
        }
        above.pop_if(|line| line.is_empty());
        found.passages.extend((!above.is_empty()).then(|| Passage { above, ..Passage::default() }));
        if found.all().next().is_some() { found } else { Self::default() }
    }

    fn in_text(text: &str) -> Self {
        let Ok(mut stated) = StatedGraph::parse(text) else { return Self::default() };
        marks::restore_names(&mut stated.nodes);
        Self::of(text, &stated)
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        let opening = self.opening.iter().filter(|line| !line.is_empty());
        opening.chain(self.passages.iter().flat_map(Passage::comments))
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        let new: Arc<str> = new.into();
        let subjects = self.passages.iter_mut().flat_map(|passage| &mut passage.subjects);
        let names = subjects.flat_map(|subject| match subject {
            Subject::Node(name) => vec![name],
            Subject::Edge(from, _, to) => vec![from, to],
        });
        names.filter(|name| ***name == *old).for_each(|name| *name = new.clone());
    }
}

/// What a [`GONE`] line names, and the comment beside it.
fn stood_in_for(comment: &str) -> Option<(Vec<Subject>, Option<&str>)> {
    let statements = comment.strip_prefix(GONE)?;
    let (mut scanner, mut subjects) = (Scanner::new(statements), Vec::new());
    loop {
        let first: Arc<str> = scanner.name("").ok()?.into();
        subjects.push(match scanner.arrow().ok()? {
            None => Subject::Node(first),
            Some(Arrow::Left) => return None,
            Some(arrow) => {
                let kind =
                    if arrow == Arrow::Both { EdgeKind::Bidirected } else { EdgeKind::Directed };
                Subject::Edge(first, kind, scanner.name("").ok()?.into())
            }
        });
        if !scanner.eat(";") {
            let beside = text_lines(statements).next()?.comment;
            return scanner.peek().is_none().then_some((subjects, beside));
        }
    }
}

impl Graph {
    /// In the order of the text, each with its `#`.
    pub(crate) fn comments(&self) -> impl Iterator<Item = &str> {
        self.comments.all().map(String::as_str)
    }

    /// Takes over the comments of the graph text that it is about to replace, other than those
    /// that it has already or that are `kept_elsewhere`. Text that does not read gives none.
    pub(crate) fn keeping_comments_of(
        &self,
        text: &str,
        kept_elsewhere: &HashSet<&str>,
    ) -> Cow<'_, Self> {
        let mut old = Comments::in_text(text);
        let own: HashSet<&str> = self.comments().collect();
        let is_lost = |line: &String| !own.contains(&**line) && !kept_elsewhere.contains(&**line);
        if !old.all().any(is_lost) {
            return Cow::Borrowed(self);
        }
        if !own.is_empty() || !old.all().all(is_lost) {
            old.opening.retain(|line| !line.is_empty() && is_lost(line));
            for passage in &mut old.passages {
                passage.above.retain(is_lost);
                passage.beside.take_if(|line| !is_lost(line));
            }
            old.passages.retain(Passage::has_comments);
        }
        let mut graph = self.clone();
        let comments = Arc::make_mut(&mut graph.comments);
        comments.opening.extend(old.opening);
        comments.passages.extend(old.passages);
        Cow::Owned(graph)
    }

    /// The comments of graph text, legal or not.
    pub(crate) fn comments_in(text: &str) -> Vec<String> {
        Comments::in_text(text).all().cloned().collect()
    }
}
