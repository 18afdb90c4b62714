//! Little's test of MCAR, which rests on the joint normal fit of whole columns.

use serde::Serialize;

use super::matrix::times;
use super::model::{CodedSample, NormalModel, Terms};
use crate::fit::{Input, chi_squared_p, dot};
use crate::job::{Halt, Job};
use crate::notice::{ModelReason, require};
use crate::question::Frame;

const MOST_COLUMNS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LittleTest {
    pub variables: Vec<String>,
    pub statistic: f64,
    pub df: usize,
    pub p: f64,
}

impl LittleTest {
    /// On those of `columns` that are numbers or have two levels.
    pub(crate) fn new(frame: &Frame, columns: &[String], job: &Job) -> Result<Self, Halt> {
        let is_usable =
            |input: &Input| input.categories().is_none_or(|levels| levels.labels.len() == 2);
        let variables: Vec<String> =
            columns.iter().filter(|name| frame.input(name).is_ok_and(is_usable)).cloned().collect();
        let refusal = ModelReason::NoLittleTest { most_columns: MOST_COLUMNS };

        require!(
            (2..=MOST_COLUMNS).contains(&variables.len()) && frame.sampling().is_simple(),
            refusal
        );
        let sample = CodedSample::new(frame, &variables, &[])?;
        let seen: usize =
            sample.patterns.iter().map(|pattern| variables.len() - pattern.missing.len()).sum();
        let df = seen - variables.len();
        require!(df > 0, refusal);
        let intercept = Terms::linear(&sample, &[], &[]);
        let model = NormalModel::new(&sample, (0..variables.len()).collect(), intercept, job)?;
        let theta = model.maximise(job)?.theta;
        let mut statistic = 0.0;
        for group in &model.groups {
            // The intercept's cross-products with the outcomes are their sums.
            let sum =
                |place: usize| group.rows.iter().map(|row| row[0] * row[1 + place]).sum::<f64>();
            let gaps: Vec<f64> =
                (0..variables.len()).map(|place| sum(place) / group.mass - theta[place]).collect();
            let (precision, _) = model.precision(&theta, &group.seen);
            statistic += group.mass * dot(&gaps, &times(&precision, &gaps));
        }
        Ok(Self { variables, statistic, df, p: chi_squared_p(statistic, df as f64) })
    }
}
