//! Fitting the log odds of target rows against reference rows.

use super::block::block_weights;
use super::elementary::{exp, map_pairs};
use super::kernels::BLOCK_ROWS;
use super::{Ascent, Cholesky, Concave, Derivatives, Design, Gram, Masses, NewtonStep, Rows};
use crate::job::{Cancelled, Job};

/// Stands for infinite log odds: large enough to vanish beside one, small enough to add up.
const CERTAIN: f64 = 40.0;

/// Newton decrements, relative to the rarer side's mass.
const CONVERGED: f64 = 1e-14;
const NEARLY_FLAT: f64 = 1e-7;
/// A side longer than this is thinned to find a starting point.
const WARM_START_ROWS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// Logistic regression of target against reference.
    Logistic,
    /// Solves Σ_reference w·exp(θ·g)·g = Σ_target w·g.
    Calibration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SideRole {
    Reference,
    Target,
}

impl Loss {
    /// Turns each row's log odds into its weight times its part in the estimating equation, and multiplies
    /// its weight by minus the derivative of that part.
    pub(super) fn differentiate(self, role: SideRole, log_odds: &mut [f64], weights: &mut [f64]) {
        let sign = if role == SideRole::Target { 1.0 } else { -1.0 };
        match (self, role) {
            (Self::Logistic, _) => map_pairs(
                log_odds,
                weights,
                #[inline(always)]
                |log_odds, weight| {
                    let other = 1.0 / (1.0 + exp(sign * log_odds));
                    (weight * sign * other, weight * (other * (1.0 - other)))
                },
            ),
            (Self::Calibration, SideRole::Reference) => map_pairs(
                log_odds,
                weights,
                #[inline(always)]
                |log_odds, weight| {
                    let odds = weight * exp(log_odds);
                    (-odds, odds)
                },
            ),
            (Self::Calibration, SideRole::Target) => {
                map_pairs(log_odds, weights, |_, weight| (weight, 0.0))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OddsFit {
    pub coefficients: Vec<f64>,
    /// Of minus the equation's derivative; its inverse is the model-based covariance.
    pub curvature: Cholesky,
    /// Columns that earlier ones explain in these rows, or cells that hold no row.
    pub aliased: Vec<usize>,
    pub separation: Option<Separation>,
}

impl OddsFit {
    pub(crate) fn strands_rows(&self) -> bool {
        self.separation.as_ref().is_some_and(|separation| !separation.stranded.is_empty())
    }
}

/// The fit improves without end along `direction`, so some odds are zero or infinite.
#[derive(Clone, Debug)]
pub(crate) struct Separation {
    pub direction: Vec<f64>,
    /// Target rows whose odds are infinite: no reference row is like them.
    pub stranded: Rows,
}

#[derive(Clone, Copy)]
pub(super) struct Weighted<'a> {
    pub rows: &'a Rows,
    pub weights: Option<&'a [f64]>,
}

#[derive(Clone, Copy)]
pub(super) struct OddsProblem<'a> {
    pub design: &'a Design,
    pub masses: &'a Masses,
    pub loss: Loss,
    pub reference: Weighted<'a>,
    pub target: Weighted<'a>,
}

/// The climb to a fit in the columns that are not `aliased`.
struct Climb<'a> {
    problem: &'a OddsProblem<'a>,
    aliased: Vec<usize>,
    /// The rarer side's mass.
    scale: f64,
    separation: Option<Separation>,
    job: &'a Job,
}

impl Concave for Climb<'_> {
    type Point = Derivatives;
    const MOST_STEPS: usize = 100;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        self.problem.derivatives(coefficients)
    }

    fn step(&self, _: &[f64], here: &Derivatives) -> NewtonStep {
        NewtonStep::new(&here.gradient, here.curvature.factor_among(|j| !self.aliased.contains(&j)))
    }

    fn is_uphill(&self, here: &Derivatives, there: &Derivatives, step: &NewtonStep) -> bool {
        here.rise_to(there, step)
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        let is_flat = step.decrement < NEARLY_FLAT * self.scale;
        if self.separation.is_none() && is_flat && self.problem.moves_some_row(&step.change) {
            self.separation = Some(self.problem.separation(step.change.clone()));
        }
        step.decrement < CONVERGED * self.scale || self.job.check().is_err()
    }
}

impl OddsProblem<'_> {
    pub(crate) fn sides(&self) -> [(SideRole, Weighted<'_>); 2] {
        [(SideRole::Reference, self.reference), (SideRole::Target, self.target)]
    }

    /// `None` if the equation has no root: no weighting of the reference rows resembles the target rows.
    pub(crate) fn solve(&self, job: &Job) -> Result<Option<OddsFit>, Cancelled> {
        match self.design {
            Design::Cells(_) => Ok(Some(self.solve_cells())),
            Design::Columns(_) => {
                let start = self.warm_start(job).unwrap_or_else(|| self.level_start());
                self.newton(start, job)
            }
        }
    }

    /// The same from the coefficients of a like problem. Where those lead to no plain maximum they may be to
    /// blame, so it starts again without them.
    pub(super) fn solve_from(
        &self,
        near: Option<&[f64]>,
        job: &Job,
    ) -> Result<Option<OddsFit>, Cancelled> {
        let near = near.filter(|near| near.len() == self.design.columns().len());
        let fit = near.map(|near| self.newton(near.to_vec(), job)).transpose()?.flatten();
        let is_plain = |fit: &OddsFit| fit.separation.is_none() && fit.curvature.is_definite();
        fit.filter(is_plain).map_or_else(|| self.solve(job), |fit| Ok(Some(fit)))
    }

    /// The overall log odds in the first column, which is the intercept.
    pub(crate) fn level_start(&self) -> Vec<f64> {
        let mut start = vec![0.0; self.design.width()];
        start[0] = (self.total(self.target) / self.total(self.reference)).ln();
        start
    }

    pub(crate) fn total(&self, side: Weighted) -> f64 {
        match side.weights {
            None => self.masses.mass_of(side.rows),
            Some(weights) => {
                side.rows.indices().zip(weights).map(|(row, w)| self.masses.mass(row) * w).sum()
            }
        }
    }

    /// Both losses give each cell the log of its target mass over its reference mass.
    fn solve_cells(&self) -> OddsFit {
        let [reference, target] = self
            .sides()
            .map(|(_, side)| self.design.transposed(self.masses, side.rows, side.weights));
        let width = self.design.width();
        let (mut coefficients, mut curvature, mut direction) =
            (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
        let mut aliased = Vec::new();
        for (cell, (&reference, &target)) in reference.iter().zip(&target).enumerate() {
            match (reference > 0.0, target > 0.0) {
                (true, true) => {
                    coefficients[cell] = (target / reference).ln();
                    curvature[cell] = match self.loss {
                        Loss::Logistic => target * reference / (target + reference),
                        Loss::Calibration => target,
                    };
                }
                (true, false) => (coefficients[cell], direction[cell]) = (-CERTAIN, -1.0),
                (false, true) => (coefficients[cell], direction[cell]) = (CERTAIN, 1.0),
                (false, false) => aliased.push(cell),
            }
        }
        let separation =
            direction.iter().any(|&sign| sign != 0.0).then(|| self.separation(direction));
        OddsFit { coefficients, curvature: Gram::Diagonal(curvature).factor(), aliased, separation }
    }

    /// The fit to evenly spaced rows, which leaves two or three passes over all of them.
    fn warm_start(&self, job: &Job) -> Option<Vec<f64>> {
        if self.reference.rows.len() + self.target.rows.len() < 6 * WARM_START_ROWS {
            return None;
        }
        let [reference, target] = self.sides().map(|(_, side)| {
            let stride = side.rows.len().div_ceil(WARM_START_ROWS).max(1);
            let rows: Rows = side.rows.iter().copied().step_by(stride).collect();
            let weight =
                |index: usize| stride as f64 * side.weights.map_or(1.0, |w| w[index * stride]);
            let weights: Vec<f64> = (0..rows.len()).map(weight).collect();
            (rows, weights)
        });
        let thinned = OddsProblem {
            reference: Weighted { rows: &reference.0, weights: Some(&reference.1) },
            target: Weighted { rows: &target.0, weights: Some(&target.1) },
            ..*self
        };
        let fit = thinned.newton(thinned.level_start(), job).ok()??;
        fit.separation.is_none().then_some(fit.coefficients)
    }

    fn newton(&self, start: Vec<f64>, job: &Job) -> Result<Option<OddsFit>, Cancelled> {
        let here = self.derivatives(&start);
        let aliased = here.curvature.factor().dropped().collect();
        let scale = self.total(self.reference).min(self.total(self.target));
        let mut climb = Climb { problem: self, aliased, scale, separation: None, job };
        let top = Ascent::new(&mut climb, start, here);
        job.check()?;
        let Climb { aliased, separation, .. } = climb;
        let is_stuck =
            |j: usize| !aliased.contains(&j) && top.point.gradient[j].abs() > 1e-5 * scale;
        let is_solved = top.was_stopped && !top.step.curvature.dropped().any(is_stuck);
        let (coefficients, curvature) = (top.moved(1.0), top.step.curvature);
        Ok(is_solved.then_some(OddsFit { coefficients, curvature, aliased, separation }))
    }

    pub(crate) fn derivatives(&self, coefficients: &[f64]) -> Derivatives {
        let mut sum = Derivatives::zero(self.design);
        for (role, side) in self.sides() {
            let curved = (self.loss, role) != (Loss::Calibration, SideRole::Target);
            let parts = self.design.fold(
                side.rows,
                || Derivatives::zero(self.design),
                |sum, block| {
                    let mut weights = block_weights(self.masses, block, side.weights);
                    let mut buffer = [0.0; BLOCK_ROWS];
                    let values = &mut buffer[..block.rows.len()];
                    block.predict(coefficients, values);
                    if self.loss == Loss::Logistic {
                        let sign = if role == SideRole::Target { -1.0 } else { 1.0 };
                        for &value in &*values {
                            if sign * value > sum.misfit {
                                sum.misfit = sign * value;
                            }
                        }
                    }
                    self.loss.differentiate(role, values, &mut weights);
                    block.add_transposed(values, &mut sum.gradient);
                    if curved {
                        block.add_gram(&weights[..values.len()], &mut sum.curvature);
                    }
                },
            );
            parts.iter().for_each(|part| sum.add(part));
        }
        sum
    }

    /// Under separation Newton's step keeps moving some log odds by about one for no gain.
    fn moves_some_row(&self, step: &[f64]) -> bool {
        let moves = |(_, side): &(SideRole, Weighted)| {
            self.design.predict(step, side.rows).iter().any(|by| by.abs() > 0.5)
        };
        step.iter().any(|by| by.abs() > 0.02) && self.sides().iter().any(moves)
    }

    fn separation(&self, direction: Vec<f64>) -> Separation {
        let moves = self.design.predict(&direction, self.target.rows);
        let stranded = self
            .target
            .rows
            .iter()
            .zip(moves)
            .filter(|(_, by)| *by > 0.1)
            .map(|(&row, _)| row)
            .collect();
        Separation { direction, stranded }
    }
}
