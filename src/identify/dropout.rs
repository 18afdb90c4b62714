//! Monotone dropout. Once a visit is missed so are all later ones, so each hazard matters only
//! among those still present, for whom the earlier visits are seen. That makes its colluder harmless.

use super::Dropout;
use super::view::GraphView;
use crate::graph::{Admg, NodeSet};
use crate::notice::Grounds;

/// The visits up to the last of `asked`, if each one's hazard depends only on what is seen before it.
pub(super) fn route(view: &GraphView, projection: &Admg, asked: NodeSet) -> Option<Dropout> {
    let last = view.visits.iter().rposition(|&visit| asked.contains(visit))?;
    let mut earlier: NodeSet = view.visits[..=last].iter().copied().collect();
    if view.graph.is_icin() || !((asked & view.partial) - earlier).is_empty() {
        return None;
    }
    let mut admg = projection.project(view.indicators - view.indicators_of(earlier));
    let mut visits = Vec::new();
    for &variable in view.visits[..=last].iter().rev() {
        earlier.remove(variable);
        let indicator = view.graph.indicator_of(variable)?;
        let inputs = admg.blanket(indicator) - view.indicators;
        if !(inputs - view.observed - earlier).is_empty() {
            return None;
        }
        visits.push(view.visit(variable, indicator, inputs));
        admg = admg.project(NodeSet::of(indicator));
    }
    visits.reverse();
    Some(Dropout { observed: view.graph.names(view.observed), visits, is_staged: false })
}

/// Why dropout gives an answer.
pub(super) fn grounds(view: &GraphView, projection: &Admg, dropout: &Dropout) -> Grounds {
    let visits: NodeSet = view.visits.iter().copied().take(dropout.visits.len()).collect();
    let used = projection.project(view.indicators - view.indicators_of(visits));
    let walk = view.any_colluding_walk(&used);
    Grounds::Dropout { harmless: walk.map(|(variable, walk)| view.collusion(variable, &walk)) }
}
