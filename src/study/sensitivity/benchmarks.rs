//! The observed covariates' odds ratios as values of γ, for scale.

use super::{Benchmark, Contrast};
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
        let (own, odds_ratio, at) = match &ratio.step {
            Step::Interaction(terms) => {
                let (level, own) = level_and_covariate(terms, &ratios)?;
                (own, own.odds_ratio? * ratio.odds_ratio?, Some(level.term.clone()))
            }
            _ => (ratio, ratio.odds_ratio?, None),
        };
        let (is_deviation, spans_quartiles) = (own.step == Step::Unit, own.step == Step::Quartiles);
        let steps =
            if is_deviation { frame.input(&own.term).ok()?.mean_and_deviation().1 } else { 1.0 };
        let odds_ratio = odds_ratio.powf(steps);
        let comparison = Contrast { is_deviation, spans_quartiles, at, note: own.note.clone() };
        let gamma = odds_ratio.ln() / unit.unwrap_or(1.0);
        Some(Benchmark { term: own.term.clone(), odds_ratio, comparison, gamma })
    };
    let mut benchmarks: Vec<Benchmark> = ratios.iter().filter_map(benchmark).collect();
    benchmarks.sort_by(|a, b| b.gamma.abs().total_cmp(&a.gamma.abs()));
    benchmarks
}

/// A covariate's own row is for the reference level of a category that it interacts with, where it
/// may hardly matter. So it is also given in the level of each interaction.
fn level_and_covariate<'a>(
    terms: &[String; 2],
    all: &'a [OddsRatio],
) -> Option<(&'a OddsRatio, &'a OddsRatio)> {
    let [first, second] = terms.each_ref().map(|term| all.iter().find(|ratio| ratio.term == *term));
    [(first?, second?), (second?, first?)].into_iter().find(|(level, _)| level.step == Step::Level)
}
