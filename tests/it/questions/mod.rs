//! Questions beyond means and plain regressions.

pub mod coverage;
mod dates;
mod effects;
mod formulas;
mod quantiles;
mod survival;
mod transformed_coverage;
mod trials;

use lacuna::study::{Data, Overrides, Study};

/// A study as the command line makes it from these settings. With no graph text it gets the default preset.
pub fn asking(data: Data, graph: Option<&str>, settings: &[(&str, &str)]) -> Study {
    let mut study = Study { data: Some(data), ..Study::default() };
    study.graph = graph.map(|text| lacuna::graph::Graph::parse(text).unwrap()).unwrap_or_default();
    let mut overrides = Overrides::default();
    settings.iter().for_each(|(name, value)| overrides.set(name, value).unwrap());
    overrides.apply(&mut study).unwrap();
    study
}
