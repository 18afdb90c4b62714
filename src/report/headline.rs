//! The one number that every front end leads with, what it adjusts for, and its rival, in words.

use crate::question::Estimate;
use crate::study::{Analysis, Rival};
use crate::text;

/// Nothing when no estimate is justified.
pub fn sentences(analysis: &Analysis) -> Vec<String> {
    let Some(best) = analysis.best() else { return Vec::new() };
    let term = if analysis.terms.len() > 1 { format!(" for {}", best.term) } else { String::new() };
    let own = format!("Headline{term}: {}, by {}.", figures(best), best.method);
    let silent = analysis.silent_reading.map(|reading| {
        format!(
            "With the same arrows read as {} there is no estimate; --reading {reading} says why.",
            reading.words()
        )
    });
    [Some(own), adjustment(analysis), analysis.rival.as_ref().map(rival).or(silent)]
        .into_iter()
        .flatten()
        .collect()
}

pub fn adjustment(analysis: &Analysis) -> Option<String> {
    let names = analysis.adjusts_for();
    let how = if analysis.rests_on_imputation_alone() { ", by imputation alone" } else { "" };
    (!names.is_empty()).then(|| format!("The estimate adjusts for {}{how}.", text::list(names)))
}

pub fn rival(Rival { reading, estimate }: &Rival) -> String {
    format!("With the same arrows read as {}: {}.", reading.words(), figures(estimate))
}

fn figures(estimate: &Estimate) -> String {
    let [value, low, high] = [estimate.estimate, estimate.low, estimate.high]
        .map(|value| text::to_precision(value, estimate.se));
    format!("{value} (95% interval {low} to {high})")
}
