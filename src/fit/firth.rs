//! Logistic regression with few events: Firth's penalty (Biometrika 80, 1993), then the
//! intercept refitted so that predicted and observed counts agree (Puhr and others,
//! Statistics in Medicine 36, 2017). Without that last step every weight would be too large.

use ndarray::Axis;

use super::block::{BLOCK_ROWS, block_weights};
use super::factor::dot;
use super::odds::{OddsProblem, Slope};
use super::{Factor, FitError, OddsFit, expit};
use crate::job::Job;

const MOST_ITERATIONS: usize = 2000;
const CONVERGED: f64 = 1e-14;

impl OddsProblem<'_> {
    pub(super) fn solve_penalised(&self, job: &Job) -> Result<OddsFit, FitError> {
        let mut coefficients = self.level_start();
        let allowed = self.slope(&coefficients).hessian.factor().kept().to_vec();
        for _ in 0..MOST_ITERATIONS {
            job.check()?;
            let mut slope = self.slope(&coefficients);
            slope.add(&self.penalty(&coefficients, &slope.hessian.factor_among(&allowed, 0.0)));
            let curvature = slope.hessian.factor_among(&allowed, 0.0);
            let step = curvature.solve(&slope.gradient);
            let decrement = dot(&step, &slope.gradient);
            if decrement < CONVERGED {
                coefficients[0] += self.intercept_correction(&coefficients);
                let aliased = (0..allowed.len()).filter(|&j| !allowed[j]).collect();
                return Ok(OddsFit { coefficients, curvature, aliased, separation: None });
            }
            // The damping of a self-concordant Newton step, which needs no line search.
            let length = 1.0 / (1.0 + decrement.sqrt());
            coefficients.iter_mut().zip(step).for_each(|(value, by)| *value += length * by);
        }
        Err(FitError::NoSolution)
    }

    /// The penalty acts as half of each row's leverage added to either side.
    fn penalty(&self, coefficients: &[f64], information: &Factor) -> Slope {
        let covariance = information.inverse();
        let mut sum = Slope::zero(self.design);
        for (_, side) in self.sides() {
            let parts = self.design.fold(
                side.rows,
                || Slope::zero(self.design),
                |sum, block| {
                    let spread =
                        (covariance.dot(&block.matrix()) * block.matrix()).sum_axis(Axis(0));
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
                    block.add_gram(&weights[..values.len()], &mut sum.hessian);
                },
            );
            parts.iter().for_each(|part| sum.add(part));
        }
        sum
    }

    fn intercept_correction(&self, coefficients: &[f64]) -> f64 {
        let mut point = coefficients.to_vec();
        for _ in 0..MOST_ITERATIONS {
            let slope = self.slope(&point);
            let step = (slope.gradient[0] / slope.hessian.at(0, 0)).clamp(-1.0, 1.0);
            point[0] += step;
            if step.abs() < 1e-10 {
                break;
            }
        }
        point[0] - coefficients[0]
    }
}
