//! What a graph is made of: nodes, edges and their attributes.

use super::{MAX_ATTRIBUTES, NodeId, NodeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A variable with no missing values.
    Observed,
    /// A variable that is seen only where its indicator is 1.
    Partial { indicator: NodeId },
    /// 1 where its variable is observed.
    Indicator { of: NodeId },
    /// Never measured.
    Latent,
}

impl Role {
    /// Fully or partially observed: the nodes that stand for columns.
    pub(crate) fn is_variable(self) -> bool {
        matches!(self, Self::Observed | Self::Partial { .. })
    }

    pub(crate) fn is_partial(self) -> bool {
        matches!(self, Self::Partial { .. })
    }

    pub(crate) fn is_indicator(self) -> bool {
        matches!(self, Self::Indicator { .. })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    pub role: Role,
    /// Those that do not decide the role, such as dagitty's `pos` and `exposure`.
    pub attributes: Attributes,
}

/// The attributes in which dagitty keeps where a node is drawn, and the corners of the whole drawing.
pub(super) const POSITION: &str = "pos";
pub(super) const BOUNDS: &str = "bb";
/// In place of a position, the node whose box this one is drawn in.
pub(super) const BOX: &str = "box";

/// Where a node is drawn assumes nothing, so it makes no other graph.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.role) == (&other.name, other.role)
            && self.attributes.agree_but_for(&[POSITION, BOX], &other.attributes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Directed,
    /// An unmeasured common cause.
    Bidirected,
}

impl EdgeKind {
    pub(crate) fn arrow(self) -> &'static str {
        match self {
            Self::Directed => "->",
            Self::Bidirected => "<->",
        }
    }
}

/// An edge that a graph has or could have. The constructors put the earlier end of a bidirected
/// edge first, so that equal edges compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: EdgeKind,
}

impl Edge {
    pub(crate) fn new(from: NodeId, to: NodeId, kind: EdgeKind) -> Self {
        match kind {
            EdgeKind::Directed => Self { from, to, kind },
            EdgeKind::Bidirected => Self { from: from.min(to), to: from.max(to), kind },
        }
    }

    pub(crate) fn directed(from: NodeId, to: NodeId) -> Self {
        Self::new(from, to, EdgeKind::Directed)
    }

    pub(crate) fn bidirected(a: NodeId, b: NodeId) -> Self {
        Self::new(a, b, EdgeKind::Bidirected)
    }

    pub(crate) fn ends(self) -> NodeSet {
        NodeSet::of(self.from) | NodeSet::of(self.to)
    }

    /// The end that is not `end`.
    pub(crate) fn across_from(self, end: NodeId) -> NodeId {
        if self.from == end { self.to } else { self.from }
    }
}

/// dagitty attributes in the order first given. A flag such as `exposure` has no value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Attributes(Vec<(String, Option<String>)>);

impl Attributes {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_deref()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.iter().any(|(name, _)| name == key)
    }

    pub(crate) fn value(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key)?.1
    }

    pub(super) fn agree_but_for(&self, keys: &[&str], other: &Self) -> bool {
        let counts = |attribute: &(&str, Option<&str>)| !keys.contains(&attribute.0);
        self.iter().filter(counts).eq(other.iter().filter(counts))
    }

    /// The value of `key` as so many ordinary numbers, with commas between.
    pub(super) fn numbers<const N: usize>(&self, key: &str) -> Option<[f64; N]> {
        let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.abs() < 1e12);
        self.value(key)?.split(',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Does nothing where one more attribute could make text that does not read back.
    pub(super) fn set_if_room<'a>(&mut self, key: &str, value: impl Into<Option<&'a str>>) {
        // Writing adds up to six: a role, a real name, and four marks of the whole graph.
        if self.has(key) || self.len() + 6 < MAX_ATTRIBUTES {
            self.set(key, value.into());
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn set(&mut self, key: &str, value: Option<&str>) {
        let value = value.map(str::to_owned);
        match self.0.iter_mut().find(|(name, _)| name == key) {
            Some(entry) => entry.1 = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }

    pub(super) fn merge(&mut self, later: &Self) {
        later.iter().for_each(|(key, value)| self.set(key, value));
    }

    /// Removes `key`. The outer option says whether it was there.
    pub(super) fn take(&mut self, key: &str) -> Option<Option<String>> {
        let place = self.0.iter().position(|(name, _)| name == key)?;
        Some(self.0.remove(place).1)
    }
}
