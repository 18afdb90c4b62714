//! The verdict on the joint distribution of the variables.

use super::plan::{self, PLAN_STEPS};
use super::view::{Budget, View};
use super::{Dropout, FullLaw, Refutation, Route, TargetLaw, Verdict, dropout, refutation};
use crate::graph::{Admg, NodeSet};
use crate::text;

pub(super) fn judge(
    view: &View,
    projection: &Admg,
    full_law: &FullLaw,
    dropout: Option<Dropout>,
) -> TargetLaw {
    if let Some(mechanism) = &full_law.mechanism {
        return through_full_law(view, Route::OddsRatios(mechanism.clone()));
    }
    if let Some(route) = dropout {
        let because = dropout::reason(view, projection, &route);
        return identified(view, Route::Dropout(route), &because);
    }
    let refutation = refutation::find(view, projection);
    if refutation.is_none()
        && let Some(plan) = plan::find(view, projection, NodeSet::EMPTY, &Budget::new(PLAN_STEPS))
    {
        let because = "the chance that a row is complete can be found one indicator at a time";
        return identified(view, Route::Propensities(plan), because);
    }
    refuted(view, refutation)
}

fn subject(view: &View) -> String {
    match view.variables().len() {
        0 => "The distribution of the variables".to_owned(),
        1 => format!("The distribution of {}", view.listed(view.variables())),
        _ => format!("The joint distribution of {}", view.listed(view.variables())),
    }
}

fn identified(view: &View, route: Route, because: &str) -> TargetLaw {
    TargetLaw {
        verdict: Verdict::Identified,
        why: format!("{} can be recovered, because {because}.", subject(view)),
        refutation: None,
        route: Some(route),
    }
}

pub(super) fn through_full_law(view: &View, route: Route) -> TargetLaw {
    let because =
        if view.partial.is_empty() { "nothing is missing" } else { "the full law is identified" };
    identified(view, route, because)
}

/// Undetermined when there is no refutation.
pub(super) fn refuted(view: &View, refutation: Option<Refutation>) -> TargetLaw {
    let subject = subject(view);
    let (verdict, sentence) = match &refutation {
        Some(refutation) => (
            Verdict::NotIdentified,
            format!("{subject} cannot be recovered, because {}.", cause(refutation)),
        ),
        None => (
            Verdict::Undetermined,
            format!(
                "{subject} may or may not be recoverable: no rule here recovers it, and none shows \
                 that it cannot be."
            ),
        ),
    };
    TargetLaw { verdict, why: sentence, refutation, route: None }
}

fn cause(Refutation { structure, variables, labels, .. }: &Refutation) -> String {
    let meaning = match &variables[..] {
        [only] => format!("whether {only} is missing depends on its own value"),
        _ => format!(
            "{} are related, affect whether each other is missing, and have linked indicators",
            text::list(variables)
        ),
    };
    format!("{meaning} ({structure} {})", labels.join(", "))
}
