//! What a sensitivity analysis finds.

use crate::choice::{AfterDropout, choices};
use serde::Serialize;

use crate::estimate::Gamma;
use crate::identify::Contradiction;
use crate::notice::{Notice, OddsNote, Reason, Witnesses};
use crate::question::{Estimate, Term};
use crate::study::Arm;

#[derive(Clone, Debug, Serialize)]
pub struct Sensitivity {
    /// The variable whose missing values depart.
    pub variable: String,
    pub term: Term,
    pub null: Option<f64>,
    pub reference: Zero,
    /// The graph has an edge from the variable to its own indicator, and γ is its strength.
    pub is_self_censoring: bool,
    /// The estimate with no departure, or why there is none.
    pub base: Result<Estimate, Reason>,
    /// Edges that the data call for, when they move `base`.
    pub contradiction: Option<Contradiction>,
    pub bounds: Result<Bounds, Reason>,
    /// The narrower ones that an instrument gives.
    #[serde(skip)]
    pub instrument_bounds: Option<(Witnesses, Result<Bounds, Reason>)>,
    #[serde(skip)]
    pub estimated: Option<EstimatedTilt>,
    /// For all rows, then for each arm; δ before γ.
    pub curves: Vec<Curve>,
    /// Why the method that `base` is by has no curves of γ.
    pub no_tilt: Option<Reason>,
    /// For a term that compares two arms.
    pub grid: Option<Grid>,
    /// For a trial.
    pub fates: Option<Result<Fates, Reason>>,
    /// The observed covariates' odds ratios, as a scale for γ.
    pub benchmarks: Vec<Benchmark>,
    pub warnings: Vec<Notice>,
}

/// The term under each assumption about the people who left a trial.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fates {
    pub arm: Arm,
    /// Under MAR, which is MMRM's, and then each reference-based one.
    pub estimates: Vec<Estimate>,
}

/// What shadows and instruments say of γ.
#[derive(Clone, Debug, PartialEq)]
pub struct EstimatedTilt {
    pub witnesses: Witnesses,
    pub gamma: Gamma,
    /// With an interval that allows for the error in γ. Absent where they are weak.
    pub estimate: Option<Estimate>,
}

impl Sensitivity {
    /// The estimate of γ and the term's value there, if they belong on this curve.
    pub(crate) fn mark_on(&self, curve: &Curve) -> Option<(f64, f64)> {
        let is_own = curve.parameter == Parameter::Gamma && curve.arm.is_none();
        let found = self.estimated.as_ref().filter(|_| is_own)?;
        found.gamma.estimate.zip(found.estimate.as_ref().map(|it| it.estimate))
    }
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

/// What a departure of zero stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Zero {
    AsDrawn,
    /// The graph without these edges.
    Without(Vec<String>),
    MarPreset,
}

choices! {
    Parameter, "a parameter":
    Delta = "delta",
    Gamma = "gamma",
}

#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub parameter: Parameter,
    /// The condition, such as `arm=b`, of the rows that depart; all rows when absent.
    pub arm: Option<String>,
    pub meaning: Meaning,
    pub points: Vec<Point>,
    /// Nearest to zero first.
    pub tipping_points: Vec<TippingPoint>,
    pub conclusion: Option<Conclusion>,
    pub withheld: Option<Gaps>,
}

/// What a curve's parameter does.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub parameter: Parameter,
    pub variable: String,
    pub arm: Option<String>,
    /// The tests whose chance departs; absent when a number does.
    pub event: Option<Vec<String>>,
    /// Under dropout, the other visits that are tilted too.
    pub other_visits: Option<Vec<String>>,
    /// What a shift is added to, where that is not what the graph implies.
    pub after_dropout: Option<AfterDropout>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub parameter: Parameter,
    pub arm: Option<String>,
    /// Absent with no null value.
    pub tipping: Option<Tipping>,
    /// The complete rows are so few that a tilt moves the estimate less than it should.
    pub is_too_weak: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tipping {
    pub null: f64,
    pub holds_at_first: bool,
    /// The nearest departure at which that changes.
    pub at: Option<f64>,
}

/// Why some values of the grid have no point, or one to disregard.
#[derive(Clone, Debug, PartialEq)]
pub enum Gaps {
    Failed { parameter: Parameter, values: Vec<f64>, first: Reason },
    Impossible(Vec<f64>),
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
    pub odds_ratio: f64,
    pub comparison: Contrast,
    /// The γ under which the unseen value would matter as much, for one standard deviation or
    /// between two levels.
    pub gamma: f64,
}

/// What a benchmark's odds ratio compares.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// It is for one standard deviation of a number.
    pub is_deviation: bool,
    pub spans_quartiles: bool,
    /// The level of another covariate in which it holds.
    pub at: Option<String>,
    pub note: Option<OddsNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grid {
    /// What is shifted.
    pub variable: String,
    /// The conditions of the reference arm, which runs across, and of the other, which runs up.
    pub arms: [String; 2],
    /// For each arm, in rising order.
    pub deltas: [Vec<f64>; 2],
    pub null: f64,
    /// Where the interval lies with no shift.
    pub side: Side,
    /// All of the first arm's deltas for each of the second's. One with no estimate is left out.
    pub cells: Vec<GridCell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct GridCell {
    pub delta: [f64; 2],
    pub estimate: f64,
    pub se: f64,
    pub low: f64,
    pub high: f64,
    pub side: Side,
    /// The conclusion is not the one with no shift.
    pub tips: bool,
}

choices! {
    /// Where an interval lies, from the null value.
    Side, "a side":
    Below = "below",
    Across = "across",
    Above = "above",
}

impl Side {
    pub(super) fn of(estimate: &Estimate, null: f64) -> Self {
        match (estimate.high < null, estimate.low > null) {
            (true, _) => Self::Below,
            (_, true) => Self::Above,
            _ => Self::Across,
        }
    }
}

impl Grid {
    /// By the places of its deltas.
    pub(crate) fn cell(&self, [across, up]: [usize; 2]) -> Option<&GridCell> {
        let delta = [*self.deltas[0].get(across)?, *self.deltas[1].get(up)?];
        self.cells.iter().find(|cell| cell.delta == delta)
    }
}
