//! Where the nodes are drawn, as dagitty's attributes keep it. y runs down, and a value that is not
//! ordinary numbers counts as none.

use itertools::Itertools;

use super::parts::{BOUNDS, BOX, POSITION};
use super::{Graph, NodeId};

impl Graph {
    pub(crate) fn position(&self, id: NodeId) -> Option<[f64; 2]> {
        self.node(id).attributes.numbers(POSITION)
    }

    pub(crate) fn set_position(&mut self, id: NodeId, position: [f64; 2]) {
        let attributes = &mut self.nodes[id.index()].attributes;
        attributes.take(BOX);
        attributes.set_if_room(POSITION, &*written(&position));
    }

    /// For a node with no position, the one in whose box it is.
    pub(crate) fn host(&self, id: NodeId) -> Option<NodeId> {
        self.find(self.node(id).attributes.value(BOX).filter(|_| self.position(id).is_none())?)
    }

    pub(crate) fn set_host(&mut self, id: NodeId, host: NodeId) {
        let name = self.name(host).to_owned();
        let attributes = &mut self.nodes[id.index()].attributes;
        attributes.take(POSITION);
        attributes.set_if_room(BOX, &*name);
    }

    pub(crate) fn has_same_positions(&self, other: &Self) -> bool {
        self.ids().map(|id| self.position(id)).eq(other.ids().map(|id| other.position(id)))
    }

    /// The drawing's left, top, right and bottom.
    pub(crate) fn bounds(&self) -> Option<[f64; 4]> {
        self.attributes.numbers(BOUNDS)
    }

    pub(crate) fn set_bounds(&mut self, bounds: [f64; 4]) {
        self.attributes.set_if_room(BOUNDS, &*written(&bounds));
    }
}

fn written(numbers: &[f64]) -> String {
    numbers.iter().map(|number| format!("{number:.3}")).join(",")
}
