//! Newton's method, damped: the one solver of every logistic regression and estimating equation.

use super::vectors::{add_scaled, dot};
use super::{Cholesky, Design, Gram};

const MOST_HALVINGS: i32 = 60;

/// A concave function to maximise. It says how a step is judged, since some know their own height
/// and others only their derivatives.
pub(crate) trait Concave {
    /// What is learnt by evaluating it once.
    type Point;
    const MOST_STEPS: usize;

    fn at(&self, coefficients: &[f64]) -> Self::Point;

    fn step(&self, coefficients: &[f64], here: &Self::Point) -> NewtonStep;

    /// Whether to accept `there`, which lies along `step`. A function that damps every step by its
    /// [`Concave::first_length`] needs no such test.
    fn is_uphill(&self, _here: &Self::Point, _there: &Self::Point, _step: &NewtonStep) -> bool {
        true
    }

    /// Whether there is no call to go on, with `step` still untaken.
    fn stops_at(&mut self, step: &NewtonStep) -> bool;

    /// The share of `step` to try first.
    fn first_length(&self, _step: &NewtonStep) -> f64 {
        1.0
    }
}

/// For a function that knows its height, which near the top rises by less than its rounding error. A
/// height that is not a number lies outside the domain.
pub(super) fn is_no_lower(here: f64, there: f64) -> bool {
    there >= here - 1e-11 * here.abs()
}

pub(crate) struct NewtonStep {
    pub change: Vec<f64>,
    /// Twice the gain that it promises.
    pub decrement: f64,
    pub curvature: Cholesky,
}

impl NewtonStep {
    pub(crate) fn new(gradient: &[f64], curvature: Cholesky) -> Self {
        let change = curvature.solve(gradient);
        Self { decrement: dot(&change, gradient), change, curvature }
    }
}

/// Where the solver ended, and the step that it would have taken next.
pub(crate) struct Ascent<Point> {
    pub coefficients: Vec<f64>,
    pub point: Point,
    pub step: NewtonStep,
    /// The function asked to stop. Otherwise the steps ran out, or none led uphill.
    pub was_stopped: bool,
}

impl<Point> Ascent<Point> {
    /// Climbs from `coefficients`, where `function` gave `point`.
    pub(crate) fn new<F: Concave<Point = Point>>(
        function: &mut F,
        mut coefficients: Vec<f64>,
        mut point: Point,
    ) -> Self {
        let mut steps = 0;
        loop {
            steps += 1;
            let step = function.step(&coefficients, &point);
            let was_stopped = function.stops_at(&step);
            let ascent = Self { coefficients, point, step, was_stopped };
            let goes_on = !was_stopped && steps < F::MOST_STEPS;
            match goes_on.then(|| ascent.damped_step(function)).flatten() {
                Some(higher) => (coefficients, point) = higher,
                None => return ascent,
            }
        }
    }

    /// Halves the next step until it leads uphill.
    pub(crate) fn damped_step(
        &self,
        function: &impl Concave<Point = Point>,
    ) -> Option<(Vec<f64>, Point)> {
        (0..MOST_HALVINGS).find_map(|halvings| {
            let moved = self.moved(function.first_length(&self.step) * 0.5_f64.powi(halvings));
            let there = function.at(&moved);
            function.is_uphill(&self.point, &there, &self.step).then_some((moved, there))
        })
    }

    /// The coefficients after so much of the next step.
    pub(crate) fn moved(&self, length: f64) -> Vec<f64> {
        let mut moved = self.coefficients.clone();
        add_scaled(&mut moved, length, &self.step.change);
        moved
    }
}

/// A gradient and minus the second derivative, as sums over rows.
pub(crate) struct Derivatives {
    pub gradient: Vec<f64>,
    pub curvature: Gram,
    /// The largest log odds that any row has against what was seen in it; zero where that is not tracked.
    pub misfit: f64,
}

impl Derivatives {
    pub(crate) fn zero(design: &Design) -> Self {
        Self { gradient: vec![0.0; design.width()], curvature: design.zero_gram(), misfit: 0.0 }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        self.curvature.add(&other.curvature);
        self.misfit = self.misfit.max(other.misfit);
    }

    /// Whether `step` has not overshot the top by much. The gradient shows that, except where it has
    /// thrown a small group of rows into the flat tail of the logistic curve, which the misfit shows.
    pub(crate) fn rise_to(&self, there: &Self, step: &NewtonStep) -> bool {
        dot(&there.gradient, &step.change) > -0.4 * step.decrement
            && there.misfit < 1.25 * self.misfit + 3.0
    }
}
