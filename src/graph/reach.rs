//! All that some nodes are connected to, for searches that ask many questions of separation.

use super::{Admg, NodeSet};

impl Admg {
    /// The nodes that a walk from `starts`, which `given` leaves open, arrives at. A member of `given` is
    /// among them unless the other members separate it from `starts`.
    pub(crate) fn reach(&self, starts: NodeSet, given: NodeSet) -> NodeSet {
        let (mut by_tail, mut by_head) = (starts, NodeSet::EMPTY);
        let (mut gone_down, mut gone_up) = (NodeSet::EMPTY, NodeSet::EMPTY);
        loop {
            let down = (by_tail | by_head) - given - gone_down;
            let up = ((by_tail - given) | (by_head & given)) - gone_up;
            if (down | up).is_empty() {
                return by_tail | by_head;
            }
            by_head |= down.union_of(|node| self.children(node));
            by_head |= up.union_of(|node| self.siblings(node));
            by_tail |= up.union_of(|node| self.parents(node));
            gone_down |= down;
            gone_up |= up;
        }
    }
}
