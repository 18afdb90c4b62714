//! What a sensitivity analysis finds.

use serde::Serialize;

use crate::identify::Contradiction;
use crate::notice::{Notice, Reason};
use crate::question::{Estimate, Term};
use crate::text;

#[derive(Clone, Debug, Serialize)]
pub struct Sensitivity {
    /// The variable whose missing values depart.
    pub variable: String,
    pub term: Term,
    pub null: Option<f64>,
    /// What a departure of zero assumes.
    pub reference: String,
    /// The graph has an edge from the variable to its own indicator, and γ is its strength.
    pub is_self_censoring: bool,
    /// The estimate with no departure, or why there is none.
    pub base: Result<Estimate, Reason>,
    /// Edges that the data call for, when they move `base`.
    pub contradiction: Option<Contradiction>,
    pub bounds: Result<Bounds, Reason>,
    /// For all rows, then for each arm; δ before γ.
    pub curves: Vec<Curve>,
    /// The observed covariates' odds ratios, as a scale for γ.
    pub benchmarks: Vec<Benchmark>,
    pub warnings: Vec<Notice>,
}

/// The range of values that the data allow with no assumption at all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
    /// A 95% interval for the value itself (Imbens and Manski, Econometrica 72, 2004).
    pub interval_low: f64,
    pub interval_high: f64,
}

impl Bounds {
    pub fn sentence(&self) -> String {
        let [low, high, least, most] =
            [self.low, self.high, self.interval_low, self.interval_high].map(text::number);
        format!(
            "Whatever the missing values are, the estimate lies between {low} and {high} (95% interval {least} to {most})."
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Parameter {
    Delta,
    Gamma,
}

impl Parameter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Delta => "delta",
            Self::Gamma => "gamma",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub parameter: Parameter,
    /// The condition, such as `arm=b`, of the rows that depart; all rows when absent.
    pub arm: Option<String>,
    /// What the parameter means here, as a sentence.
    pub meaning: String,
    pub points: Vec<Point>,
    /// Nearest to zero first.
    pub tipping_points: Vec<TippingPoint>,
    /// The nearest tipping point, or that there is none, as a sentence. Absent with no null value.
    pub conclusion: Option<String>,
    /// Why some or all of the grid has no points.
    pub withheld: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub value: f64,
    pub estimate: f64,
    pub se: f64,
    pub low: f64,
    pub high: f64,
    pub df: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TippingPoint {
    pub parameter: Parameter,
    pub value: f64,
    pub arm: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Benchmark {
    pub term: String,
    /// For one standard deviation of a number, or as `comparison` says.
    pub odds_ratio: f64,
    pub comparison: String,
    /// The γ under which the unseen value would matter as much, for one standard deviation or
    /// between two levels.
    pub gamma: f64,
}
