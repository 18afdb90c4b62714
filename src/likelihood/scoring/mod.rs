//! Scoring graphs by the likelihood, and searching for those that score best.

mod graph_fit;
mod recorded;
mod scope;
mod scorer;
mod search;
pub mod stepwise;

pub use graph_fit::{GraphFit, RatioTest};
pub use scope::ScoreScope;
pub use scorer::Scorer;
pub use search::{Ranking, Space};
