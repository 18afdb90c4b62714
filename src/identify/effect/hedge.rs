//! Whether any argument at all identifies an effect from data with no gaps.
//!
//! This is the test of Tian and Pearl, which Shpitser and Pearl showed to be complete. It fails only at a
//! *hedge*, from which two worlds with the same data and other effects can be built.

use crate::graph::{Admg, NodeId, NodeSet};

/// `projection` has no latents.
pub(super) fn has_hedge(projection: &Admg, treatments: NodeSet, outcome: NodeId) -> bool {
    let ancestors = |of: NodeSet, among| of.closure(|node| projection.parents(node) & among);
    let district = |node, among| projection.district_within(node, among).members;
    let relevant = ancestors(NodeSet::of(outcome), projection.nodes() - treatments);
    relevant.iter().any(|node| {
        let (wanted, mut known) = (district(node, relevant), district(node, projection.nodes()));
        loop {
            match ancestors(wanted, known) {
                causes if causes == wanted => return false,
                causes if causes == known => return true,
                causes => known = district(node, causes),
            }
        }
    })
}
