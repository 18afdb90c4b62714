//! The verdict on the joint distribution of the variables.

use super::asked::QueryNodes;
use super::further::FURTHER_STEPS;
use super::plan::{self, PLAN_STEPS};
use super::view::{Budget, GraphView};
use super::{Dropout, FullLaw, Refutation, Route, TargetLaw, Verdict, dropout, refutation};
use crate::graph::{Admg, NodeSet};
use crate::notice::{Explanation, Grounds};

pub(super) fn judge(
    view: &GraphView,
    projection: &Admg,
    full_law: &FullLaw,
    dropout: Option<Dropout>,
) -> TargetLaw {
    if let Some(mechanism) = &full_law.mechanism {
        return through_full_law(view, Route::OddsRatios(mechanism.clone()));
    }
    if let Some(route) = dropout {
        let grounds = dropout::grounds(view, projection, &route);
        return identified(view, Route::Dropout(route), grounds);
    }
    let refutation = refutation::find(view, projection);
    if refutation.is_none()
        && let Some(plan) = plan::find(view, projection, NodeSet::EMPTY, &Budget::new(PLAN_STEPS))
    {
        return identified(view, Route::Propensities(plan), Grounds::OneIndicatorAtATime);
    }
    let whole = QueryNodes::joint(view, view.variables(), NodeSet::EMPTY);
    if refutation.is_none()
        && let Some(route) = whole.further_route(projection, &Budget::new(FURTHER_STEPS))
    {
        let grounds = whole.further_grounds(&route);
        return identified(view, route, grounds);
    }
    refuted(view, refutation)
}

/// Whether [`judge`] would find a route, at less cost.
pub(super) fn has_route(view: &GraphView, projection: &Admg, budget: &Budget) -> bool {
    let whole = QueryNodes::joint(view, view.variables(), NodeSet::EMPTY);
    view.colluding(projection).is_empty()
        || dropout::route(view, projection, view.partial).is_some()
        || refutation::find(view, projection).is_none()
            && (plan::find(view, projection, NodeSet::EMPTY, budget).is_some()
                || whole.further_route(projection, budget).is_some())
}

fn identified(view: &GraphView, route: Route, grounds: Grounds) -> TargetLaw {
    let why = Explanation::Recovered { variables: view.graph.names(view.variables()), grounds };
    TargetLaw { verdict: Verdict::Identified, why, refutation: None, route: Some(route) }
}

pub(super) fn through_full_law(view: &GraphView, route: Route) -> TargetLaw {
    let grounds =
        if view.partial.is_empty() { Grounds::NothingMissing } else { Grounds::FullLawIdentified };
    identified(view, route, grounds)
}

/// Undetermined when there is no refutation.
pub(super) fn refuted(view: &GraphView, refutation: Option<Refutation>) -> TargetLaw {
    let variables = view.graph.names(view.variables());
    let (verdict, why) = match refutation.clone() {
        Some(Refutation { structure, variables: involved, labels, .. }) => {
            let grounds = Grounds::Refuted { structure, variables: involved, edges: labels };
            (Verdict::NotIdentified, Explanation::Unrecoverable { variables, grounds })
        }
        None => (Verdict::Undetermined, Explanation::Unsettled { variables }),
    };
    TargetLaw { verdict, why, refutation, route: None }
}
