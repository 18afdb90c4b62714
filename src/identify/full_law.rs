//! The full law is identified exactly when no variable has a colluding path to its own indicator.

use super::removals::smallest_removals;
use super::view::{Budget, GraphView, edges_behind};
use super::{ColludingPath, FullLaw, Verdict};
use crate::graph::Admg;
use crate::notice::Explanation;

const REPAIR_STEPS: usize = 20_000;

pub(super) fn judge(view: &GraphView, projection: &Admg) -> FullLaw {
    let colluding_paths = paths(view, projection);
    let Some(shortest) = colluding_paths.iter().min_by_key(|path| path.nodes.len()) else {
        return FullLaw {
            verdict: Verdict::Identified,
            why: if view.partial.is_empty() {
                Explanation::NothingToRecover
            } else {
                Explanation::NoColludingPath { partial: view.graph.names(view.partial) }
            },
            colluding_paths,
            repairs: Vec::new(),
            mechanism: Some(view.mechanism(projection)),
        };
    };
    let repairs = smallest_removals(view.graph, REPAIR_STEPS, |drawn, budget: &Budget| {
        let projection = budget.project(drawn, view.latents);
        budget.spend(2 * drawn.nodes().len());
        let (_, walk) = view.any_colluding_walk(&projection)?;
        Some(edges_behind(drawn, &projection, &walk))
    });
    FullLaw {
        verdict: Verdict::NotIdentified,
        why: Explanation::FullLawLost(shortest.grounds()),
        colluding_paths,
        repairs,
        mechanism: None,
    }
}

pub(super) fn paths(view: &GraphView, projection: &Admg) -> Vec<ColludingPath> {
    let path = |variable| {
        let walk = view.colluding_walk(projection, variable)?;
        Some(view.describe(projection, variable, &walk))
    };
    view.colluding(projection).iter().filter_map(path).collect()
}
