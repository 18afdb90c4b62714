//! Monotone dropout. Once a visit is missed so are all later ones, so each hazard matters only
//! among those still present, for whom the earlier visits are seen. That makes its colluder harmless.

use super::view::View;
use super::{Dropout, Visit};
use crate::graph::{Admg, NodeSet};

/// The visits up to the last of `asked`, if each one's hazard depends only on what is seen before it.
pub(super) fn route(view: &View, projection: &Admg, asked: NodeSet) -> Option<Dropout> {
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
        visits.push(Visit {
            variable: view.graph.name(variable).to_owned(),
            indicator: view.graph.name(indicator).to_owned(),
            hazard_inputs: view.graph.names(inputs),
        });
        admg = admg.project(NodeSet::of(indicator));
    }
    visits.reverse();
    Some(Dropout { observed: view.graph.names(view.observed), visits, is_staged: false })
}

/// Why dropout gives an answer, as a clause.
pub(super) fn reason(view: &View, projection: &Admg, dropout: &Dropout) -> String {
    let reason =
        "nobody returns after dropping out, and leaving depends only on what was seen before";
    let visits: NodeSet = view.visits.iter().copied().take(dropout.visits.len()).collect();
    let used = projection.project(view.indicators - view.indicators_of(visits));
    match view.any_colluding_walk(&used) {
        Some((variable, walk)) => format!(
            "{reason} ({} is harmless, since {} is seen for everyone still present)",
            view.graph.walk_label(variable, &walk),
            view.graph.name(variable)
        ),
        None => reason.to_owned(),
    }
}
