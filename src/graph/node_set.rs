//! Nodes by position, and sets of them as bits.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use super::MAX_NODES;

const WORDS: usize = MAX_NODES.div_ceil(64);

/// A node's position in its graph: variables, then indicators, then latents. Toggling an edge
/// keeps every id; adding or removing a node may shift them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u8);

impl NodeId {
    pub(super) fn at(index: usize) -> Self {
        debug_assert!(index < MAX_NODES);
        Self(index as u8)
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeSet([u64; WORDS]);

impl NodeSet {
    pub(crate) const EMPTY: Self = Self([0; WORDS]);

    pub(crate) fn of(node: NodeId) -> Self {
        let mut set = Self::EMPTY;
        set.insert(node);
        set
    }

    pub(crate) fn insert(&mut self, node: NodeId) {
        self.0[node.index() / 64] |= 1 << (node.index() % 64);
    }

    pub(crate) fn remove(&mut self, node: NodeId) {
        self.0[node.index() / 64] &= !(1 << (node.index() % 64));
    }

    pub(crate) fn contains(self, node: NodeId) -> bool {
        self.0[node.index() / 64] >> (node.index() % 64) & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the two sets have a node in common.
    pub(crate) fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub(crate) fn first(self) -> Option<NodeId> {
        let mut word = 0;
        while word < WORDS {
            if self.0[word] != 0 {
                return Some(NodeId::at(word * 64 + self.0[word].trailing_zeros() as usize));
            }
            word += 1;
        }
        None
    }

    /// Removes and returns the first node.
    pub(crate) fn pop(&mut self) -> Option<NodeId> {
        let node = self.first()?;
        self.remove(node);
        Some(node)
    }

    /// The nodes in the graph's order.
    pub(crate) fn iter(self) -> NodesInOrder {
        NodesInOrder(self)
    }

    /// All that `step` gives for any of these nodes.
    pub(crate) fn union_of(self, step: impl Fn(NodeId) -> Self) -> Self {
        self.iter().map(step).collect()
    }

    /// These nodes and all that repeated steps reach. Verdicts and edits ask this in their inner
    /// loops, so it takes a node's edges as one set, where petgraph's searches take them one by one.
    pub(crate) fn closure(self, step: impl Fn(NodeId) -> Self) -> Self {
        let (mut all, mut waiting) = (self, self);
        while let Some(node) = waiting.pop() {
            let new = step(node) - all;
            all |= new;
            waiting |= new;
        }
        all
    }

    #[inline(always)]
    fn combine(self, other: Self, op: impl Fn(u64, u64) -> u64) -> Self {
        let (a, b) = (self.0, other.0);
        Self([op(a[0], b[0]), op(a[1], b[1]), op(a[2], b[2]), op(a[3], b[3])])
    }
}

#[derive(Clone)]
pub(crate) struct NodesInOrder(NodeSet);

impl Iterator for NodesInOrder {
    type Item = NodeId;
    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        self.0.pop()
    }
}

impl BitOr for NodeSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitAnd for NodeSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for NodeSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

impl BitOrAssign for NodeSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl SubAssign for NodeSet {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl FromIterator<NodeId> for NodeSet {
    fn from_iter<I: IntoIterator<Item = NodeId>>(nodes: I) -> Self {
        let mut set = Self::EMPTY;
        nodes.into_iter().for_each(|node| set.insert(node));
        set
    }
}

/// The union.
impl FromIterator<NodeSet> for NodeSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::EMPTY, BitOr::bitor)
    }
}

impl fmt::Debug for NodeSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter().map(NodeId::index)).finish()
    }
}
