//! Withholding the estimates whose outcome models have strayed from the data.

use super::{Analysis, Prepared, Study};
use crate::fit::thresholds::WILD_RATIO;
use crate::identify::Route;
use crate::notice::{FitNotice, Notice, StudyReason};
use crate::question::{Estimate, Method};

/// How many times the standard error of `ipw` in `plain` that of `method` is, in the worst of its terms.
fn cost(analysis: &Analysis, method: Method, plain: &Analysis) -> f64 {
    let ratio = |own: &Estimate| {
        let weighted = plain.estimate_of(Method::Ipw, own.term_id)?;
        Some((own.spread.corrected / weighted.spread.corrected).sqrt())
    };
    let own = analysis.estimates.iter().filter(|it| it.method == method);
    own.filter_map(ratio).filter(|ratio| ratio.is_finite()).fold(0.0, f64::max)
}

/// Withholds each method with outcome models that is far less precise than `ipw`, its own or `plain`'s, and
/// each that has guessed a mean or a share past every observed value.
pub(super) fn withhold_extrapolations(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    plain: Option<&Analysis>,
) {
    let is_guess = is_guess(study, plain.unwrap_or(analysis));
    let is_imputed = matches!(analysis.route, Some(Route::Imputation(_)));
    for method in [Method::Regression, Method::Aipw, Method::Dr, Method::Em, Method::Bayes] {
        let mut own = analysis.estimates.iter().filter(|it| it.method == method);
        if method.follows_a_route()
            && cost(analysis, method, plain.unwrap_or(analysis)) > WILD_RATIO
        {
            analysis.withhold(method, StudyReason::WildOutcomeModels { is_imputed });
        } else if is_guess && own.any(|it| is_impossible(it, prepared)) {
            analysis.withhold(method, StudyReason::PastEveryValue);
        }
    }
}

/// Whether the user has let through rows that no observed one is like.
pub(super) fn is_guess(study: &Study, analysis: &Analysis) -> bool {
    let is_unsupported = |it: &Notice| matches!(it, Notice::Fit(FitNotice::UnsupportedRows { .. }));
    study.options.extrapolate && analysis.warnings.iter().any(is_unsupported)
}

pub(super) fn is_impossible(estimate: &Estimate, prepared: &Prepared) -> bool {
    let Some(score) = prepared.score.as_ref().filter(|score| score.traits().averages_outcome)
    else {
        return false;
    };
    let term = score.terms.iter().find(|it| it.id == estimate.term_id && it.null.is_none());
    term.is_some_and(|term| {
        let values = || score.seen.indices().map(|row| score.outcomes[term.outcome].in_row(row));
        let is_inside =
            values().any(|it| it < estimate.estimate) && values().any(|it| it > estimate.estimate);
        !is_inside && estimate.se > 0.0
    })
}
