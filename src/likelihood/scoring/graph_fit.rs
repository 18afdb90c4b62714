//! A graph's score, and the test of one graph inside another.

use serde::Serialize;

use crate::fit::chi_squared_p;
use crate::notice::{ModelReason, Reason};

/// Scores closer than this are equal but for the error of the fits.
const TIE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GraphFit {
    pub log_likelihood: f64,
    pub parameters: usize,
    pub bic: f64,
    /// The part of `bic` that is owed to how often each pattern occurs: that of the mechanism with every
    /// arrow from a variable taken out.
    pub pattern_bic: f64,
    /// Against a free chance for every combination of observed values, when all are categorical.
    pub deviance: Option<f64>,
    pub deviance_df: Option<f64>,
    pub deviance_p: Option<f64>,
    /// Hidden causes forced edges that the graph lacks, so this is a larger model's score.
    pub larger_model: bool,
    /// The nodes with a fitted chance of zero or one.
    pub boundary: Vec<String>,
    /// Its terms were chosen by their fit, or its missing values were drawn, so no statistic is chi-squared.
    #[serde(skip)]
    pub(super) is_untestable: bool,
    #[serde(skip)]
    pub(super) nodes: Vec<NodeFit>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NodeFit {
    pub name: String,
    pub parents: Vec<String>,
    pub previous: Option<String>,
    pub is_table: bool,
    pub theta: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RatioTest {
    pub statistic: f64,
    pub df: usize,
    pub p: f64,
}

impl GraphFit {
    pub(crate) fn ties_with(&self, other: &Self) -> bool {
        self.parameters == other.parameters && (self.bic - other.bic).abs() <= TIE
    }

    /// The likelihood-ratio test of this model inside `larger`. Nothing when they are not nested,
    /// and a reason when they are but the statistic would not be chi-squared.
    pub(crate) fn test_within(&self, larger: &Self) -> Option<Result<RatioTest, Reason>> {
        let df = larger
            .parameters
            .checked_sub(self.parameters)
            .filter(|&df| df > 0 && !self.is_untestable && !larger.is_untestable)?;
        let mut on_boundary = None;
        for own in &self.nodes {
            let other = larger.nodes.iter().find(|node| node.name == own.name)?;
            let holds_terms = other.is_table || !own.is_table || own.parents.len() <= 1;
            let holds_parents = own.parents.iter().all(|parent| other.parents.contains(parent));
            if !(holds_terms && holds_parents && own.previous == other.previous) {
                return None;
            }
            if own.parents.len() < other.parents.len() && self.boundary.contains(&own.name) {
                on_boundary = Some(&own.name);
            }
        }
        if self.larger_model || larger.larger_model {
            return Some(Err(ModelReason::ScoreOfLargerModel.into()));
        }
        if let Some(name) = on_boundary {
            return Some(Err(ModelReason::ChanceOnBoundary(name.clone()).into()));
        }
        let statistic = (2.0 * (larger.log_likelihood - self.log_likelihood)).max(0.0);
        Some(Ok(RatioTest { statistic, df, p: chi_squared_p(statistic, df as f64) }))
    }
}
