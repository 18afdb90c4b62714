//! A logistic chance for each incomplete pattern, fitted together (Sun and Tchetgen Tchetgen, JASA 113,
//! 2018).
//!
//! A complete row's chance is what the others leave, so the likelihood is its own barrier: no step that
//! raises it can make that chance negative.

use std::sync::Arc;

use rayon::prelude::*;

use super::newton::is_no_lower;
use super::{
    Ascent, Concave, Design, Gram, Masses, ModelId, NewtonStep, Rows, Tape, expit, stacked_gram,
};
use crate::job::{Cancelled, Job};

/// Newton's decrement, relative to the incomplete rows' mass. A cell in which a pattern never occurs
/// keeps about this share of them, and the last step leaves all else exact.
const CONVERGED: f64 = 1e-10;
/// A row of a pattern that is this sure to be in it is like no complete row.
const CERTAIN: f64 = 1.0 - 1e-6;

pub(crate) struct PatternChances<'a> {
    pub complete: &'a Rows,
    /// Each pattern's rows, and its design, which starts with the intercept unless it is saturated.
    pub rows: &'a [Rows],
    pub designs: &'a [Arc<Design>],
}

impl PatternChances<'_> {
    /// A model of the log odds of each pattern against all others, or `None` if there is no maximum at
    /// which every incomplete row might have been complete.
    pub(crate) fn fit(&self, tape: &mut Tape) -> Result<Option<Vec<ModelId>>, Cancelled> {
        let (masses, job) = (tape.masses().clone(), tape.job().clone());
        let sizes = Vec::from_iter(self.rows.iter().map(|rows| masses.mass_of(rows)));
        let scale: f64 = sizes.iter().sum();
        let whole = scale + masses.mass_of(self.complete);
        // The patterns' shares always leave room for the complete rows, as separate fits seldom do.
        let (mut start, mut is_free) = (Vec::new(), Vec::new());
        for (design, size) in self.designs.iter().zip(sizes) {
            let is_level = |j: usize| j == 0 || matches!(**design, Design::Cells(_));
            let level = (size / (whole - size)).ln();
            start.extend((0..design.width()).map(|j| if is_level(j) { level } else { 0.0 }));
            let factor = design.gram(&masses, self.complete, None).factor();
            is_free.extend((0..design.width()).map(|j| factor.is_kept(j)));
        }
        let mut climb = Likelihood { problem: self, masses: &masses, is_free, scale, job: &job };
        let here = climb.at(&start);
        let top = Ascent::new(&mut climb, start, here);
        job.check()?;
        let coefficients = top.moved(1.0);
        let point = climb.at(&coefficients);
        // A column that no complete row has takes no step, so its gradient is left.
        let is_flat = climb.gradient(&point).iter().all(|slope| slope.abs() < 1e-6 * scale);
        let is_stranded = point.own.iter().flatten().any(|&chance| chance > CERTAIN);
        if !(top.was_stopped && point.height.is_finite() && is_flat) || is_stranded {
            return Ok(None);
        }
        let equation = |(pattern, design): (usize, &Arc<Design>)| {
            let residuals = self.residuals(&point, pattern);
            (design.clone(), residuals.map(|(rows, values)| tape.data(rows, values)).to_vec())
        };
        let equations = Vec::from_iter(self.designs.iter().enumerate().map(equation));
        let curvature = Arc::new(top.step.curvature);
        Ok(Some(tape.record_root(self.designs, &coefficients, curvature, &equations)))
    }

    /// The derivative of each row's log-likelihood in one pattern's log odds.
    fn residuals(&self, here: &Chances, pattern: usize) -> [(&Rows, Vec<f64>); 2] {
        let own = here.own[pattern].iter().map(|chance| 1.0 - chance).collect();
        let complete = here.of(pattern, |chance, left| -chance * (1.0 - chance) / left);
        [(&self.rows[pattern], own), (self.complete, complete)]
    }
}

struct Chances {
    /// Of each pattern, in its own rows and in the complete ones.
    own: Vec<Vec<f64>>,
    of_complete: Vec<Vec<f64>>,
    /// Each complete row's chance of being so.
    left: Vec<f64>,
    /// Not a number where one of those is negative.
    height: f64,
}

impl Chances {
    /// In each complete row, a function of the pattern's chance and of the chance that is left.
    fn of(&self, pattern: usize, function: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let rows = self.of_complete[pattern].iter().zip(&self.left);
        rows.map(|(&chance, &left)| function(chance, left)).collect()
    }
}

struct Likelihood<'a> {
    problem: &'a PatternChances<'a>,
    masses: &'a Masses,
    /// Whether each column is not aliased in the complete rows.
    is_free: Vec<bool>,
    scale: f64,
    job: &'a Job,
}

impl Likelihood<'_> {
    fn gradient(&self, here: &Chances) -> Vec<f64> {
        let of_pattern = |(pattern, design): (usize, &Arc<Design>)| {
            let [own, complete] = (self.problem.residuals(here, pattern))
                .map(|(rows, values)| design.transposed(self.masses, rows, Some(&values)));
            own.into_iter().zip(complete).map(|(own, complete)| own + complete)
        };
        self.problem.designs.par_iter().enumerate().flat_map_iter(of_pattern).collect()
    }

    /// Minus the second derivative. Unless it `is_exact` it lacks a term of mean zero, and is definite.
    fn curvature(&self, here: &Chances, is_exact: bool) -> Gram {
        let PatternChances { complete, rows, designs } = *self.problem;
        let each = |function: &dyn Fn(f64, f64) -> f64| {
            Vec::from_iter((0..designs.len()).map(|pattern| here.of(pattern, function)))
        };
        let bend = if is_exact { 2.0 } else { 1.0 };
        let scales = each(&|p, left| p * (1.0 - p) / left);
        let weights = each(&|p, left| p * (1.0 - p) * (1.0 - bend * p) / left);
        let mut sum = stacked_gram(designs, self.masses, complete, &scales, &weights);
        let mut start = 0;
        for ((design, rows), own) in designs.iter().zip(rows).zip(&here.own).filter(|_| is_exact) {
            let weights = Vec::from_iter(own.iter().map(|p| p * (1.0 - p)));
            sum.add_block(start, &design.gram(self.masses, rows, Some(&weights)));
            start += design.width();
        }
        sum
    }
}

impl Concave for Likelihood<'_> {
    type Point = Chances;
    const MOST_STEPS: usize = 60;

    fn at(&self, mut coefficients: &[f64]) -> Chances {
        let PatternChances { complete, rows, designs } = *self.problem;
        let part = |design: &Arc<Design>| coefficients.split_off(..design.width()).unwrap_or(&[]);
        let parts = Vec::from_iter(designs.iter().map(part));
        let chances = |pattern: usize, rows: &Rows| {
            Vec::from_iter(designs[pattern].predict(parts[pattern], rows).into_iter().map(expit))
        };
        let both = |pattern: usize| (chances(pattern, &rows[pattern]), chances(pattern, complete));
        let (own, of_complete): (Vec<_>, Vec<_>) =
            (0..designs.len()).into_par_iter().map(both).unzip();
        let mut left = vec![1.0; complete.len()];
        of_complete.iter().for_each(|chances| super::add_scaled(&mut left, -1.0, chances));
        let sets = rows.iter().zip(&own).chain([(complete, &left)]);
        let each_row = sets.flat_map(|(rows, chances)| rows.indices().zip(chances));
        let height = each_row.map(|(row, chance)| self.masses.mass(row) * chance.ln()).sum();
        Chances { own, of_complete, left, height }
    }

    fn step(&self, _: &[f64], here: &Chances) -> NewtonStep {
        let factor = |is_exact| self.curvature(here, is_exact).factor_among(|j| self.is_free[j]);
        let exact = Some(factor(true)).filter(|it| it.dropped().all(|j| !self.is_free[j]));
        NewtonStep::new(&self.gradient(here), exact.unwrap_or_else(|| factor(false)))
    }

    fn is_uphill(&self, here: &Chances, there: &Chances, _: &NewtonStep) -> bool {
        is_no_lower(here.height, there.height)
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < CONVERGED * self.scale || self.job.check().is_err()
    }
}
