//! Scoring graphs by the likelihood, and searching for those that score best.

mod graph_fit;
mod recorded;
mod scope;
mod scorer;
mod search;
pub(crate) mod stepwise;

pub(crate) use graph_fit::{GraphFit, RatioTest};
pub(crate) use scope::ScoreScope;
pub(crate) use search::{Ranking, Space};
