//! The point on the γ curve that a shadow or an instrument picks.

use super::{EstimatedTilt, Sensitivity};
use crate::fit::Feature;
use crate::job::{Cancelled, Job};
use crate::question::Method;
use crate::study::{Analysis, Prepared};

/// `drawn` is of the graph with its self-censoring. Nothing if the curve's γ would mean something else.
pub(super) fn find(
    drawn: &Prepared,
    result: &Sensitivity,
    mut analysis: Analysis,
    job: &Job,
) -> Result<Option<EstimatedTilt>, Cancelled> {
    let route = drawn.assumed_route().filter(|it| it.witnesses.variable == result.variable);
    let Some((route, score)) = route.zip(drawn.score.as_ref()) else { return Ok(None) };
    let Some(term) = score.term(result.term.id) else { return Ok(None) };
    // The curve of an event tilts the event, and the witnesses tilt the number behind it.
    let is_event = |(name, feature): &(String, Feature)| {
        *name == result.variable && matches!(feature, Feature::Level { .. })
    };
    let is_number = drawn.frame.input(&result.variable).is_ok_and(|it| it.categories().is_none());
    if is_number && score.outcomes[term.outcome].factors.iter().any(is_event) {
        return Ok(None);
    }
    (analysis.terms, analysis.headline) = (vec![term.clone()], 0);
    analysis.add_witnessed(vec![Method::Dr], drawn, job)?;
    let (witnesses, estimate) = (route.witnesses.clone(), analysis.estimates.pop());
    Ok(analysis.witnessed.map(|found| EstimatedTilt { witnesses, gamma: found.gamma, estimate }))
}
