//! The methods paragraph's sentences on a causal effect.

use super::Report;
use crate::fit::Basis;
use crate::question::Method;
use crate::report::grouped;
use crate::text;

/// How confounding was removed by each of the methods `used`. Nothing for another question.
pub(super) fn sentences(
    report: &Report,
    used: &[Method],
    name: fn(Method) -> &'static str,
) -> Vec<String> {
    let Some(Ok(models)) =
        report.score.causal.as_ref().filter(|_| !used.is_empty()).map(|it| it.models())
    else {
        return Vec::new();
    };
    let approaches = grouped(used.iter().map(|&method| (models.approach(method), name(method))));
    let is_one = approaches.len() == 1;
    let each = approaches.into_iter().map(|(how, methods)| match is_one {
        true => format!("by {how}"),
        false => format!("for {}, by {how}", text::list(methods)),
    });
    let mut sentences =
        vec![format!("Confounding was removed {}.", Vec::from_iter(each).join("; "))];
    sentences.extend(models.sentences());
    let has_terms = report.study.options.response_basis == Basis::Linear
        && models.treatment_models.iter().any(|model| model.terms.is_some())
        && report.analysis.diagnostics.as_ref().is_some_and(|it| it.has_response_models());
    sentences.extend(has_terms.then(|| {
        "The response models had those terms too, for the confounders among their inputs."
            .to_owned()
    }));
    let checks = report.analysis.diagnostics.as_ref().and_then(|it| it.effect.as_ref());
    sentences.extend(checks.and_then(|it| it.balance_sentence()));
    sentences
}
