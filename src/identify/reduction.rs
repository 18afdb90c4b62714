//! Keeping only the indicators that a question needs, since each extra one costs complete rows.

use super::view::{Budget, GraphView};
use crate::graph::{Admg, NodeSet};

/// How far to go in keeping indicators.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// Those of the question's variables, and of every variable that a kept indicator depends on.
    Needed,
    /// Also the indicator parents of kept indicators. This adds no colluding path to the whole graph's.
    Ancestors,
}

/// `admg` with the other indicators projected out. No kept indicator depends on their variables.
pub(super) fn reduce(
    view: &GraphView,
    admg: &Admg,
    asked: NodeSet,
    keep: Keep,
    budget: &Budget,
) -> Admg {
    let mut kept = view.indicators_of(asked);
    loop {
        if keep == Keep::Ancestors {
            kept = admg.ancestors(kept) & view.indicators;
        }
        let reduced = budget.project(admg, view.indicators - kept);
        let needed = view.indicators_of(view.behind_missingness(&reduced)) - kept;
        if needed.is_empty() {
            return reduced;
        }
        kept |= needed;
    }
}
