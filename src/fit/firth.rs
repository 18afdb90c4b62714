//! Logistic regression with few events: Firth's penalty (Biometrika 80, 1993), then the
//! intercept refitted so that predicted and observed counts agree (Puhr and others,
//! Statistics in Medicine 36, 2017). Without that last step every weight would be too large.

use super::block::block_weights;
use super::kernels::BLOCK_ROWS;
use super::odds::OddsProblem;
use super::{Ascent, Cholesky, Concave, Derivatives, NewtonStep, OddsFit, expit};
use crate::job::{Cancelled, Job};

const CONVERGED: f64 = 1e-14;

struct Penalised<'a> {
    problem: &'a OddsProblem<'a>,
    aliased: Vec<usize>,
    job: &'a Job,
}

impl Penalised<'_> {
    fn factor(&self, at: &Derivatives) -> Cholesky {
        at.curvature.factor_among(|j| !self.aliased.contains(&j))
    }
}

impl Concave for Penalised<'_> {
    type Point = Derivatives;
    /// The curvature leaves out how the leverages change, so convergence is only linear.
    const MOST_STEPS: usize = 2000;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        let mut sum = self.problem.derivatives(coefficients);
        sum.add(&self.problem.penalty(coefficients, &self.factor(&sum)));
        sum
    }

    fn step(&self, _: &[f64], here: &Derivatives) -> NewtonStep {
        NewtonStep::new(&here.gradient, self.factor(here))
    }

    /// The damping of a self-concordant Newton step, which needs no line search.
    fn first_length(&self, step: &NewtonStep) -> f64 {
        1.0 / (1.0 + step.decrement.sqrt())
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < CONVERGED || self.job.check().is_err()
    }
}

/// The plain likelihood in the intercept alone. It is followed to its root even where it is flat, as it
/// is when the slopes have all but separated the sides.
struct Intercept<'a>(&'a OddsProblem<'a>);

impl Concave for Intercept<'_> {
    type Point = Derivatives;
    const MOST_STEPS: usize = 2000;

    fn at(&self, coefficients: &[f64]) -> Derivatives {
        self.0.derivatives(coefficients)
    }

    fn step(&self, _: &[f64], here: &Derivatives) -> NewtonStep {
        let mut step = NewtonStep::new(&here.gradient, here.curvature.factor_among(|j| j == 0));
        // A curvature of zero must still give a step, which the factor alone would not.
        step.change[0] = (here.gradient[0] / here.curvature.at(0, 0)).clamp(-1.0, 1.0);
        step
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.change[0].abs() < 1e-10
    }
}

impl OddsProblem<'_> {
    pub(super) fn solve_penalised(&self, job: &Job) -> Result<Option<OddsFit>, Cancelled> {
        let start = self.level_start();
        let aliased = self.derivatives(&start).curvature.factor().dropped().collect();
        let mut penalised = Penalised { problem: self, aliased, job };
        let here = penalised.at(&start);
        let top = Ascent::new(&mut penalised, start, here);
        job.check()?;
        if !top.was_stopped {
            return Ok(None);
        }
        let here = self.derivatives(&top.coefficients);
        let level = Ascent::new(&mut Intercept(self), top.coefficients, here);
        let coefficients = level.moved(f64::from(level.was_stopped));
        let (curvature, aliased) = (top.step.curvature, penalised.aliased);
        Ok(Some(OddsFit { coefficients, curvature, aliased, separation: None }))
    }

    /// The penalty acts as half of each row's leverage added to either side.
    fn penalty(&self, coefficients: &[f64], information: &Cholesky) -> Derivatives {
        let mut sum = Derivatives::zero(self.design);
        for (_, side) in self.sides() {
            let parts = self.design.fold(
                side.rows,
                || Derivatives::zero(self.design),
                |sum, block| {
                    let mut spread = [0.0; BLOCK_ROWS];
                    block.quadratics(information, &mut spread[..block.rows.len()]);
                    let mut weights = block_weights(self.masses, block, side.weights);
                    let mut buffer = [0.0; BLOCK_ROWS];
                    let values = &mut buffer[..block.rows.len()];
                    block.predict(coefficients, values);
                    for ((value, weight), spread) in values.iter_mut().zip(&mut weights).zip(spread)
                    {
                        let chance = expit(*value);
                        let leverage = *weight * chance * (1.0 - chance) * spread;
                        (*value, *weight) =
                            (leverage * (0.5 - chance), leverage * chance * (1.0 - chance));
                    }
                    block.add_transposed(values, &mut sum.gradient);
                    block.add_gram(&weights[..values.len()], &mut sum.curvature);
                },
            );
            parts.iter().for_each(|part| sum.add(part));
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::design::{Design, DesignColumn};
    use crate::fit::odds::{Loss, Weighted};
    use crate::fit::{Masses, Rows};

    #[test]
    fn the_intercept_reaches_the_log_odds_from_where_the_curvature_is_zero() {
        let (reference, target) = (Rows::from_iter(0..6), Rows::from_iter(6..8));
        let [reference, target] =
            [&reference, &target].map(|rows| Weighted { rows, weights: None });
        let design = &Design::Columns(vec![DesignColumn::intercept()]);
        let masses = &Masses::new(None, None);
        let problem = OddsProblem { design, masses, loss: Loss::Logistic, reference, target };
        let here = problem.derivatives(&[800.0]);
        assert_eq!(here.curvature.at(0, 0), 0.0);
        let top = Ascent::new(&mut Intercept(&problem), vec![800.0], here);
        assert!((top.coefficients[0] - (2.0_f64 / 6.0).ln()).abs() < 1e-9);
    }
}
