//! The observed covariates' odds ratios as values of γ, for scale.

use super::Benchmark;
use crate::estimate::{OddsRatio, Step};
use crate::graph::Graph;
use crate::question::Frame;

/// Strongest first. `unit` is the standard deviation of `variable`, unless γ is for a level of it.
pub(super) fn benchmarks(
    mut ratios: Vec<OddsRatio>,
    graph: &Graph,
    frame: &Frame,
    variable: &str,
    unit: Option<f64>,
) -> Vec<Benchmark> {
    let indicator =
        graph.find(variable).and_then(|id| graph.indicator_of(id)).map(|id| graph.name(id));
    ratios.retain(|ratio| {
        ratio.low.is_some()
            && matches!(&ratio.indicators[..], [only] if Some(only.as_str()) == indicator)
    });
    let benchmark = |ratio: &OddsRatio| {
        let ratio = match &ratio.step {
            Step::Interaction(terms) => within_level(ratio, terms, &ratios)?,
            _ => ratio.clone(),
        };
        let (odds_ratio, comparison) = if ratio.step == Step::Unit {
            let deviation = frame.input(&ratio.term).ok()?.mean_and_deviation().1;
            let note = ratio.note.map(|note| format!(", {note}")).unwrap_or_default();
            (ratio.odds_ratio?.powf(deviation), format!("one standard deviation{note}"))
        } else {
            (ratio.odds_ratio?, ratio.note.unwrap_or("against the reference".to_owned()))
        };
        let gamma = odds_ratio.ln() / unit.unwrap_or(1.0);
        Some(Benchmark { term: ratio.term, odds_ratio, comparison, gamma })
    };
    let mut benchmarks: Vec<Benchmark> = ratios.iter().filter_map(benchmark).collect();
    benchmarks.sort_by(|a, b| b.gamma.abs().total_cmp(&a.gamma.abs()));
    benchmarks
}

/// A covariate's own row is for the reference level of a category that it interacts with, where it
/// may hardly matter. This is its odds ratio in the level of `interaction`.
fn within_level(
    interaction: &OddsRatio,
    terms: &[String; 2],
    all: &[OddsRatio],
) -> Option<OddsRatio> {
    let [first, second] = terms.each_ref().map(|term| all.iter().find(|ratio| ratio.term == *term));
    let orders = [(first?, second?), (second?, first?)];
    let (level, own) = orders.into_iter().find(|(level, _)| level.step == Step::Level)?;
    let span = if own.step == Step::Quartiles { "upper against lower quartile, " } else { "" };
    Some(OddsRatio {
        odds_ratio: Some(own.odds_ratio? * interaction.odds_ratio?),
        note: Some(format!("{span}at {}", level.term)),
        ..own.clone()
    })
}
