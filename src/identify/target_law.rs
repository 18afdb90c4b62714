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
    let subject = match view.variables().len() {
        0 => "The distribution of the variables".to_owned(),
        1 => format!("The distribution of {}", view.listed(view.variables())),
        _ => format!("The joint distribution of {}", view.listed(view.variables())),
    };
    let identified = |route, because: &str| TargetLaw {
        verdict: Verdict::Identified,
        sentence: format!("{subject} can be recovered, because {because}."),
        refutation: None,
        route: Some(route),
    };
    if let Some(mechanism) = &full_law.mechanism {
        let because = if view.partial.is_empty() {
            "nothing is missing"
        } else {
            "the full law is identified"
        };
        return identified(Route::OddsRatios(mechanism.clone()), because);
    }
    if let Some(route) = dropout {
        let because = dropout::reason(view, projection, &route);
        return identified(Route::Dropout(route), &because);
    }
    if let Some(refutation) = refutation::find(view, projection) {
        return TargetLaw {
            verdict: Verdict::NotIdentified,
            sentence: format!("{subject} cannot be recovered, because {}.", cause(&refutation)),
            refutation: Some(refutation),
            route: None,
        };
    }
    if let Some(plan) = plan::find(view, projection, NodeSet::EMPTY, &Budget::new(PLAN_STEPS)) {
        let because = "the chance that a row is complete can be found one indicator at a time";
        return identified(Route::Propensities(plan), because);
    }
    TargetLaw {
        verdict: Verdict::Undetermined,
        sentence: format!(
            "{subject} may or may not be recoverable: no rule here recovers it, and none shows \
             that it cannot be."
        ),
        refutation: None,
        route: None,
    }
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
