//! The multivariate normal fit of whole columns, and Little's test of MCAR, which rests on it.

use serde::Serialize;

use super::halt::require;
use super::matrix::dot;
use super::normal::NormalModel;
use super::sample::{Coding, Sample};
use super::terms::Terms;
use crate::fit::{Input, chi_squared_p};
use crate::job::{Halt, Job};
use crate::question::Frame;
use crate::text;

const MOST_COLUMNS: usize = 50;

/// Maximum likelihood under an ignorable mechanism, in the data's units.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalFit {
    pub means: Vec<f64>,
    /// From the observed information.
    pub mean_errors: Vec<f64>,
    pub covariance: Vec<Vec<f64>>,
    pub log_likelihood: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LittleTest {
    pub variables: Vec<String>,
    pub statistic: f64,
    pub df: usize,
    pub p: f64,
}

fn joint_model<'a>(sample: &'a Sample<'a>, job: &Job) -> Result<NormalModel<'a>, Halt> {
    require!(
        sample.variables.len() <= MOST_COLUMNS,
        "The joint normal fit is limited to {MOST_COLUMNS} columns."
    );
    require!(
        !sample.masses.has_sampling_weights(),
        "The joint normal fit does not hold with sampling weights."
    );
    NormalModel::new(
        sample,
        (0..sample.variables.len()).collect(),
        Terms::linear(sample, &[], &[]),
        job,
    )
}

impl NormalFit {
    pub fn new(frame: &Frame, columns: &[String], job: &Job) -> Result<Self, Halt> {
        let sample = Sample::new(frame, columns, &[])?;
        let units = sample.variables.iter().map(|variable| match variable.coding {
            Coding::Number { centre, scale } => Ok((centre, scale)),
            Coding::Levels { .. } => {
                Err(format!("{} is categorical, so it cannot be normal.", variable.name))
            }
        });
        let units: Vec<(f64, f64)> = units.collect::<Result<_, _>>()?;
        let model = joint_model(&sample, job)?;
        let summit = model.maximise(job)?;
        let information = model.information(&summit.theta, job)?.0.factor();
        require!(
            information.is_definite(),
            "Some of {} are never observed together.",
            text::list(columns)
        );
        let (inverse, all) = (information.inverse(), 0..columns.len());
        let covariance = model.covariance(&summit.theta, &model.outcomes);
        let row =
            |a: usize| all.clone().map(|b| covariance[(a, b)] * units[a].1 * units[b].1).collect();
        Ok(Self {
            means: all
                .clone()
                .map(|place| units[place].0 + units[place].1 * summit.theta[place])
                .collect(),
            mean_errors: all
                .clone()
                .map(|place| units[place].1 * inverse[(place, place)].sqrt())
                .collect(),
            covariance: all.clone().map(row).collect(),
            log_likelihood: summit.log_likelihood
                + all.map(|place| sample.log_jacobian(place)).sum::<f64>(),
        })
    }
}

impl LittleTest {
    /// On those of `columns` that are numbers or have two levels.
    pub fn new(frame: &Frame, columns: &[String], job: &Job) -> Result<Self, Halt> {
        let is_usable =
            |input: &Input| input.categories().is_none_or(|levels| levels.labels.len() == 2);
        let variables: Vec<String> =
            columns.iter().filter(|name| frame.input(name).is_ok_and(is_usable)).cloned().collect();
        require!(
            variables.len() >= 2,
            "Little's test needs two columns that are numbers or have two levels."
        );
        let sample = Sample::new(frame, &variables, &[])?;
        let seen: usize =
            sample.patterns.iter().map(|pattern| variables.len() - pattern.missing.len()).sum();
        let df = seen - variables.len();
        require!(df > 0, "Little's test needs patterns of missing values that share a column.");
        let model = joint_model(&sample, job)?;
        let theta = model.maximise(job)?.theta;
        let mut statistic = 0.0;
        for group in &model.groups {
            // The intercept's cross-products with the outcomes are their sums.
            let sum =
                |place: usize| group.rows.iter().map(|row| row[0] * row[1 + place]).sum::<f64>();
            let gaps: Vec<f64> =
                (0..variables.len()).map(|place| sum(place) / group.mass - theta[place]).collect();
            statistic +=
                group.mass * dot(&gaps, &model.precision(&theta, &group.seen).0.times(&gaps));
        }
        Ok(Self { variables, statistic, df, p: chi_squared_p(statistic, df as f64) })
    }

    /// What the result does and does not show.
    pub fn reading(&self) -> &'static str {
        if self.p < 0.05 {
            "The observed means differ between patterns, which speaks against MCAR; no test can tell MAR from MNAR."
        } else {
            "The observed means do not clearly differ between patterns. That does not show MCAR: no test can see whether a value is missing because of what it is."
        }
    }
}
