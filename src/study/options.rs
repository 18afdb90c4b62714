//! How a study is analysed. These are saved in study files under the same names.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::RouteChoice;
use crate::fit::Basis;
use crate::graph::Reading;
use crate::question::Method;

const MOST_IMPUTATIONS: usize = 10_000;
const MOST_BOOTSTRAP_SAMPLES: usize = 100_000;
const MOST_GRID_POINTS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    pub methods: Vec<Method>,
    pub response_basis: Basis,
    pub outcome_basis: Basis,
    /// A column with each row's known chance of having the estimand's variables observed.
    pub response_probability: Option<String>,
    /// Answer even when many incomplete rows have no complete row like them.
    pub extrapolate: bool,
    /// Treat every value after a subject's first missed visit as missing too.
    pub monotone: bool,
    /// How `dr` is found; by the counts of the patterns when absent.
    pub route: Option<RouteChoice>,
    /// Whether the file leaves out people with nothing recorded; judged from the patterns when absent.
    pub truncated: Option<bool>,
    /// A study file may say this. It is moved into the graph, which is where it is saved.
    #[serde(skip_serializing)]
    pub reading: Option<Reading>,
    pub imputations: usize,
    /// Impute a donor's own value, with no allowance for the gap between the predicted means.
    pub matching: bool,
    /// Samples for the bootstrap cross-check; none when zero.
    pub bootstrap: usize,
    pub seed: u64,
    pub sensitivity: SensitivityOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            methods: Method::DEFAULT.to_vec(),
            response_basis: Basis::Auto,
            outcome_basis: Basis::Auto,
            response_probability: None,
            extrapolate: false,
            monotone: false,
            route: None,
            truncated: None,
            reading: None,
            imputations: Self::IMPUTATIONS,
            matching: false,
            bootstrap: 0,
            seed: 1,
            sensitivity: SensitivityOptions::default(),
        }
    }
}

/// Anything left out is chosen from the data and the question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SensitivityOptions {
    pub delta: Option<Vec<f64>>,
    pub gamma: Option<Vec<f64>>,
    /// The value to tip at. Differences and slopes have zero by default.
    pub null: Option<f64>,
    /// The least and greatest value that a numeric outcome can take, for the bounds.
    pub range: Option<[f64; 2]>,
    /// The variable whose missing values depart from the graph.
    pub variable: Option<String>,
    /// The group, or the condition, in which they do.
    pub arm: Option<String>,
    /// The estimate to follow, when the question has several.
    pub term: Option<String>,
}

impl Options {
    /// For `mi` and `impute`, unless the user asks for another number.
    pub const IMPUTATIONS: usize = 20;

    pub fn check(&self) -> Result<()> {
        ensure!(!self.methods.is_empty(), "no method is chosen");
        ensure!(
            (1..=MOST_IMPUTATIONS).contains(&self.imputations),
            "the number of imputations must be from 1 to {MOST_IMPUTATIONS}"
        );
        ensure!(
            self.bootstrap == 0 || (20..=MOST_BOOTSTRAP_SAMPLES).contains(&self.bootstrap),
            "the number of bootstrap samples must be from 20 to {MOST_BOOTSTRAP_SAMPLES}"
        );
        ensure!(i64::try_from(self.seed).is_ok(), "the seed must be at most {}", i64::MAX);
        let SensitivityOptions { delta, gamma, null, range, .. } = &self.sensitivity;
        for (name, grid) in [("delta", delta), ("gamma", gamma)] {
            let Some(grid) = grid else { continue };
            ensure!(
                !grid.is_empty(),
                "the {name} grid is empty; give values such as --{name}=-1,0,1"
            );
            ensure!(
                grid.len() <= MOST_GRID_POINTS,
                "the {name} grid may have at most {MOST_GRID_POINTS} values"
            );
            ensure!(
                grid.iter().all(|value| value.is_finite()),
                "the {name} grid has a value that is not a finite number"
            );
        }
        ensure!(null.is_none_or(f64::is_finite), "the null value is not a finite number");
        ensure!(
            range.is_none_or(|[low, high]| low.is_finite() && high.is_finite() && low < high),
            "the range must be two finite numbers, the lower first"
        );
        Ok(())
    }
}
