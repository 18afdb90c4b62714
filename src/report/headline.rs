//! The question, the one number that every front end leads with, what it adjusts for, and its rival, in words.

use super::assumed;
use super::blocks::{Cell, Medium};
use super::ratio::Ratio;
use crate::question::Estimate;
use crate::study::{Analysis, Rival, Study};
use crate::text;

/// "mean of y by arm where age<=69".
pub(crate) fn question(study: &Study) -> Option<String> {
    Some(study.estimand.as_ref()?.to_string() + &population(study))
}

/// " where age<=69", or nothing for all rows.
pub(crate) fn population(study: &Study) -> String {
    study.population.filter.as_ref().map(|filter| format!(" where {filter}")).unwrap_or_default()
}

/// "2.41 (95% interval 2.20 to 2.62)".
pub(crate) fn with_interval<M: Medium>([estimate, se, low, high]: [f64; 4]) -> String {
    let [value, low, high] =
        [estimate, low, high].map(|x| M::spell(&Cell::beside(x, estimate, se)));
    format!("{value} (95% interval {low} to {high})")
}

pub(crate) fn figures(estimate: &Estimate) -> [f64; 4] {
    [estimate.estimate, estimate.se, estimate.low, estimate.high]
}

pub(super) fn stated<M: Medium>(estimate: &Estimate) -> String {
    let odds = Ratio::of_coefficient(estimate).zip(estimate.scale.ratio()).map(|(ratio, names)| {
        let noun = names.noun();
        let article = if noun.starts_with('o') { "an" } else { "a" };
        let [value, low, high] = ratio.brief();
        ratio.label(&format!(", {article} {noun} of {value} ({low} to {high})"))
    });
    with_interval::<M>(figures(estimate)) + &odds.unwrap_or_default()
}

/// Beside a comparison, "adjusts for" would be read as a claim about confounding.
pub(crate) fn is_a_comparison(analysis: &Analysis) -> bool {
    analysis.estimand.iter().any(|it| it.effect().is_some() || !it.conditioned_on().is_empty())
}

pub(crate) fn adjustment(analysis: &Analysis) -> Option<String> {
    let names = analysis.adjusts_for();
    let how = if analysis.rests_on_imputation_alone() { ", by imputation alone" } else { "" };
    let lead = match is_a_comparison(analysis) {
        true => "The correction for missing values uses",
        false => "The estimate adjusts for",
    };
    (!names.is_empty()).then(|| format!("{lead} {}{how}.", text::list(names)))
}

/// "the risk ratio (age) is 1.20 (95% interval 1.10 to 1.31) per 10", as a paper would lead.
pub(super) fn claim<M: Medium>(estimate: &Estimate) -> String {
    let which = super::wording::which(estimate.term_id, &estimate.term);
    let Some((ratio, names)) = Ratio::of_coefficient(estimate).zip(estimate.scale.ratio()) else {
        return format!("the estimate{which} is {}", stated::<M>(estimate));
    };
    let [value, low, high] = ratio.brief();
    ratio.label(&format!("the {}{which} is {value} (95% interval {low} to {high})", names.noun()))
}

pub(super) fn rival<M: Medium>(Rival { reading, estimate }: &Rival) -> String {
    format!("With the same arrows read as {}: {}.", reading.words(), stated::<M>(estimate))
}

/// Nothing when the graph justifies neither an estimate nor an interval. `beside` follows the number.
pub(super) fn write<M: Medium>(analysis: &Analysis, beside: Vec<String>, out: &mut M) {
    let Some(best) = analysis.best() else {
        assumed::weak_headline(analysis).into_iter().for_each(|sentence| out.paragraph(sentence));
        beside.into_iter().for_each(|sentence| out.paragraph(sentence));
        return assumed::findings(analysis, out);
    };
    let term = if analysis.terms.len() > 1 { format!(" for {}", best.term) } else { String::new() };
    let (found, method) = (stated::<M>(best), M::name_of(best.method));
    let caveat = if analysis.witnessed.is_some() { ", if the added assumption holds" } else { "" };
    out.paragraph(format!("Headline{term}: {found}, by {method}{caveat}."));
    beside.into_iter().for_each(|sentence| out.paragraph(sentence));
    assumed::findings(analysis, out);
    let silent = analysis.silent_reading.map(|reading| {
        let (words, setting) = (reading.words(), M::VOICE.set("reading", &reading.to_string()));
        format!("With the same arrows read as {words} there is no estimate; {setting} says why.")
    });
    let other = analysis.rival.as_ref().map(rival::<M>).or(silent);
    adjustment(analysis).into_iter().chain(other).for_each(|sentence| out.paragraph(sentence));
}
