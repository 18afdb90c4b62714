//! EM with quasi-Newton acceleration (after Jamshidian and Jennrich's QN2).
//!
//! An E step gives the gradient of the observed log-likelihood, by Fisher's identity, and the
//! complete-data information. One divided by the other is an EM step. Limited-memory BFGS
//! starts from that step and learns the missing information, which is what makes plain EM slow.

use std::collections::VecDeque;

use crate::fit::{add_scaled, dot, largest_size};
use crate::job::{Halt, Job};
use crate::notice::{ModelReason, require};

const MOST_ITERATIONS: usize = 1000;
/// A coefficient that heads for infinity, as those of a very rare blank do, gains less and less for ever.
/// Past this size, a climb is over once so many iterations have gained next to nothing.
const DRIFTING: f64 = 8.0;
const STALLED_ITERATIONS: usize = 100;
/// For each coefficient, of which BIC charges a thousand times as much.
const NEXT_TO_NOTHING: f64 = 0.003;
const MEMORY: usize = 25;
/// No standardised coefficient moves further in one step. A longer jump could strand a
/// probability near zero, where the likelihood is flat.
const LONGEST_STEP: f64 = 2.0;

/// The result of one E step.
pub(crate) struct EStep<'a> {
    pub log_likelihood: f64,
    pub gradient: Vec<f64>,
    /// Divides a direction by the complete-data information.
    pub precondition: Precondition<'a>,
}

type Precondition<'a> = Box<dyn Fn(&mut [f64]) + 'a>;

/// How close to a maximum is close enough, as the gain in log-likelihood that an EM step promises.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub wanted: f64,
    /// Accepted when rounding or quadrature error allows no further step.
    pub enough: f64,
    /// A fall in the computed log-likelihood that such error can explain.
    pub noise: f64,
}

impl Tolerance {
    pub(crate) fn exact(people: f64) -> Self {
        Self { wanted: 1e-17 * people, enough: 1e-10 * people, noise: 1e-12 * people }
    }

    pub(crate) fn approximate(people: f64) -> Self {
        Self { wanted: 1e-11 * people, enough: 1e-8 * people, noise: 1e-4 * people }
    }

    /// For ranking only: a hundredth of a unit of log-likelihood decides nothing.
    pub(crate) fn rough(people: f64) -> Self {
        let wanted = (1e-6 * people).min(1e-3);
        Self { wanted, enough: 10.0 * wanted, noise: 1e-3 * people }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Summit {
    pub theta: Vec<f64>,
    pub log_likelihood: f64,
    /// The log-likelihood at the start and after each iteration.
    pub trace: Vec<f64>,
    pub converged: bool,
}

impl Summit {
    /// `determined` is any variable that the others are found there to settle exactly.
    pub(crate) fn accepted(self, determined: Option<&str>) -> Result<Self, Halt> {
        if let Some(name) = determined {
            return Err(ModelReason::ExactDependence(name.to_owned()).into());
        }
        require!(self.converged, ModelReason::EmUnconverged { iterations: self.trace.len() });
        Ok(self)
    }
}

struct Secant {
    step: Vec<f64>,
    fall: Vec<f64>,
    curvature: f64,
}

/// `expect` is the E step; it gives nothing outside the parameter space.
pub(crate) fn climb<'a>(
    mut theta: Vec<f64>,
    expect: impl Fn(&[f64]) -> Result<Option<EStep<'a>>, Halt>,
    tolerance: Tolerance,
    job: &Job,
) -> Result<Summit, Halt> {
    let expect = |theta: &[f64]| {
        job.check()?;
        let is_finite =
            |slope: &EStep| (slope.log_likelihood + slope.gradient.iter().sum::<f64>()).is_finite();
        Ok::<_, Halt>(expect(theta)?.filter(is_finite))
    };
    let Some(mut here) = expect(&theta)? else {
        let log_likelihood = f64::NEG_INFINITY;
        return Ok(Summit { theta, log_likelihood, trace: Vec::new(), converged: false });
    };
    let mut trace = vec![here.log_likelihood];
    let mut secants = VecDeque::new();
    let promise = |slope: &EStep| dot(&slope.gradient, &direction(slope, &VecDeque::new()));
    let first_promise = promise(&here);
    while trace.len() <= MOST_ITERATIONS && promise(&here) > tolerance.wanted {
        // Convergence is about linear in the logarithm of what is left to gain.
        let done = (first_promise / promise(&here)).ln() / (first_promise / tolerance.wanted).ln();
        job.advance("EM", (100.0 * done) as u64, 100)?;
        let mut step = direction(&here, &secants);
        let shrink = (LONGEST_STEP / largest_size(&step)).min(1.0);
        step.iter_mut().for_each(|value| *value *= shrink);
        let mut reached = None;
        for _ in 0..if secants.is_empty() { 30 } else { 4 } {
            let mut moved = theta.clone();
            add_scaled(&mut moved, 1.0, &step);
            if let Some(there) =
                expect(&moved)?.filter(|there| is_uphill(&here, there, &step, tolerance))
            {
                reached = Some((moved, there));
                break;
            }
            step.iter_mut().for_each(|value| *value *= 0.4);
        }
        let Some((moved, there)) = reached else {
            if secants.is_empty() {
                break;
            }
            secants.clear();
            continue;
        };
        let fall: Vec<f64> =
            here.gradient.iter().zip(&there.gradient).map(|(a, b)| a - b).collect();
        let curvature = dot(&step, &fall);
        if curvature > 1e-8 * dot(&step, &here.gradient) {
            secants.push_front(Secant { step, fall, curvature });
            secants.truncate(MEMORY);
        }
        (theta, here) = (moved, there);
        trace.push(here.log_likelihood);
        let earlier = trace.iter().rev().nth(STALLED_ITERATIONS);
        let gain = earlier.map_or(f64::INFINITY, |earlier| here.log_likelihood - earlier);
        let little = (NEXT_TO_NOTHING * theta.len() as f64).min(1e-3 * trace[0].abs());
        if largest_size(&theta) > DRIFTING && gain < little {
            let log_likelihood = here.log_likelihood;
            return Ok(Summit { theta, log_likelihood, trace, converged: true });
        }
    }
    let converged = promise(&here) <= tolerance.enough;
    Ok(Summit { theta, log_likelihood: here.log_likelihood, trace, converged })
}

/// Near the top the gain drowns in the error of the log-likelihood, but not in that of its slope.
fn is_uphill(here: &EStep, there: &EStep, step: &[f64], tolerance: Tolerance) -> bool {
    let (before, after) = (dot(&here.gradient, step), dot(&there.gradient, step));
    let gain = there.log_likelihood - here.log_likelihood;
    let is_small = gain.abs() <= tolerance.noise && before <= 100.0 * tolerance.noise;
    before > 0.0 && if is_small { after > -0.9 * before } else { gain > 1e-4 * before }
}

/// `secants` has the newest first.
fn direction(slope: &EStep, secants: &VecDeque<Secant>) -> Vec<f64> {
    let mut direction = slope.gradient.to_vec();
    let mut shares = Vec::new();
    for secant in secants {
        let share = dot(&secant.step, &direction) / secant.curvature;
        add_scaled(&mut direction, -share, &secant.fall);
        shares.push(share);
    }
    (slope.precondition)(&mut direction);
    for (secant, share) in secants.iter().zip(shares).rev() {
        let taken = dot(&secant.fall, &direction) / secant.curvature;
        add_scaled(&mut direction, share - taken, &secant.step);
    }
    direction
}
