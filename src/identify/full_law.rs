//! The full law is identified exactly when no variable has a colluding path to its own indicator.

use super::removals::smallest_removals;
use super::view::{Budget, View, edges_behind};
use super::{ColludingPath, FullLaw, PathKind, Verdict};
use crate::graph::Admg;

const REPAIR_STEPS: usize = 20_000;

pub(super) fn judge(view: &View, projection: &Admg) -> FullLaw {
    let colluding_paths = paths(view, projection);
    let Some(shortest) = colluding_paths.iter().min_by_key(|path| path.nodes.len()) else {
        return FullLaw {
            verdict: Verdict::Identified,
            why: identified_sentence(view),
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
        why: failure_sentence(shortest),
        colluding_paths,
        repairs,
        mechanism: None,
    }
}

pub(super) fn paths(view: &View, projection: &Admg) -> Vec<ColludingPath> {
    let path = |variable| {
        let walk = view.colluding_walk(projection, variable)?;
        Some(view.describe(projection, variable, &walk))
    };
    view.colluding(projection).iter().filter_map(path).collect()
}

pub(super) fn failure_sentence(path: &ColludingPath) -> String {
    format!("The data cannot show how values go missing, because {}.", cause(path))
}

pub(super) fn identified_sentence(view: &View) -> String {
    let partial = view.listed(view.partial);
    match view.partial.len() {
        0 => "No variable in the graph has missing values, so there is nothing to recover.".into(),
        1 => format!(
            "Given everything else, whether {partial} is missing does not depend on its own value, \
             so the data show both the variables and how values go missing."
        ),
        _ => format!(
            "Given everything else, {partial} do not go missing because of their own values, so \
             the data show both the variables and how values go missing."
        ),
    }
}

/// What a colluding path means, as a clause.
pub(super) fn cause(path: &ColludingPath) -> String {
    let ColludingPath { variable, label, kind, nodes, .. } = path;
    let meaning = match kind {
        PathKind::SelfCensoring => {
            format!("whether {variable} is missing depends on its own value")
        }
        PathKind::Colluder => {
            format!("{} depends both on {variable} and on whether {variable} is missing", nodes[1])
        }
        PathKind::Longer => {
            format!("{variable} is tied to whether it is missing through other nodes")
        }
    };
    format!("{meaning} ({} {label})", kind.words())
}
