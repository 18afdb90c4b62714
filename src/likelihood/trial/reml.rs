//! Restricted maximum likelihood for the visits' covariance, by Fisher's scoring. The coefficients are
//! then those of generalised least squares.

use itertools::{Itertools, iproduct};
use ndarray::Array2;

use super::sums::{Pattern, Sums};
use crate::fit::{Ascent, Cholesky, Concave, NewtonStep, Spread, dot};
use crate::job::{Cancelled, Job};
use crate::likelihood::matrix::{square, zeros};

/// The covariance is then within 1e-6 standard errors of its maximum.
const LEAST_DECREMENT: f64 = 1e-12;
/// Of a cell of the covariance, in its own standard errors, for derivatives by differences.
const NUDGE: f64 = 1e-3;

/// The place of a cell in a lower triangle that is stored row after row.
fn packed(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

fn cells(visits: usize) -> usize {
    packed(visits, 0)
}

/// The multiplications of one step, roughly.
pub(super) fn work(sums: &Sums) -> f64 {
    let [coefficients, cells] =
        [sums.width * sums.visits(), cells(sums.visits())].map(|n| n as f64);
    [coefficients, cells].iter().map(|size| size * size * (size + sums.patterns.len() as f64)).sum()
}

/// The model at one covariance.
pub(super) struct Reml {
    covariance: Vec<f64>,
    /// Visit after visit, for the centred visits.
    coefficients: Vec<f64>,
    /// Their covariance.
    errors: Array2<f64>,
    /// For each pattern, the inverse of the covariance of its visits.
    precisions: Vec<Array2<f64>>,
    height: f64,
}

/// The coefficient that nothing informs; or none, where it is the covariance that fails.
pub(super) type Lost = Option<usize>;

impl Reml {
    /// At the maximum, climbing from `start` if there is one.
    pub(crate) fn new(
        sums: &Sums,
        start: Option<&Self>,
        job: &Job,
    ) -> Result<Result<Self, Lost>, Cancelled> {
        let start = start.map_or_else(|| variances(sums), |it| it.covariance.clone());
        let here = match Self::at(sums, &start) {
            Ok(here) => here,
            lost => return Ok(lost),
        };
        let top = Ascent::new(&mut Scoring { sums, job }, start, Some(here));
        job.check()?;
        let is_found = top.was_stopped && top.step.curvature.is_definite();
        Ok(top.point.filter(|_| is_found).ok_or(None))
    }

    fn at(sums: &Sums, covariance: &[f64]) -> Result<Self, Lost> {
        let (width, size) = (sums.width, sums.width * sums.visits());
        let (mut information, mut totals) = (zeros(size), vec![0.0; size]);
        let (mut precisions, mut height) = (Vec::new(), 0.0);
        for pattern @ Pattern { seen, .. } in &sums.patterns {
            let root =
                Cholesky::new(square(seen.len(), |a, b| covariance[packed(seen[a], seen[b])]));
            if !root.is_definite() {
                return Err(None);
            }
            let precision = root.inverse();
            height -= pattern.mass * root.log_root();
            for ((a, b), &by) in precision.indexed_iter() {
                let (a, b) = (seen[a], seen[b]);
                height -= by * pattern.at(sums.of_visit(a), sums.of_visit(b)) / 2.0;
                for j in 0..width {
                    totals[a * width + j] += by * pattern.at(j, sums.of_visit(b));
                    for k in 0..if b <= a { width } else { 0 } {
                        information[[a * width + j, b * width + k]] += by * pattern.at(j, k);
                    }
                }
            }
            precisions.push(precision);
        }
        let root = Cholesky::new(information);
        if let Some(lost) = root.dropped().next() {
            return Err(Some(lost));
        }
        let coefficients = root.solve(&totals);
        height += dot(&coefficients, &totals) / 2.0 - root.log_root();
        let (covariance, errors) = (covariance.to_vec(), root.inverse());
        Ok(Self { covariance, coefficients, errors, precisions, height })
    }

    pub(crate) fn covariance(&self, a: usize, b: usize) -> f64 {
        self.covariance[packed(a, b)]
    }

    pub(crate) fn coefficients(&self, sums: &Sums, visit: usize) -> &[f64] {
        &self.coefficients[visit * sums.width..][..sums.width]
    }

    /// Of the restricted log-likelihood, in the cells of the covariance.
    fn gradient(&self, sums: &Sums) -> Vec<f64> {
        let (width, mut gradient) = (sums.width, vec![0.0; self.covariance.len()]);
        for (pattern, precision) in sums.patterns.iter().zip(&self.precisions) {
            // The residuals' cross-products, with what the fit has taken from them, less their expectation.
            let excess = square(pattern.seen.len(), |a, b| {
                let (a, b) = (pattern.seen[a], pattern.seen[b]);
                let (of_a, of_b) = (self.coefficients(sums, a), self.coefficients(sums, b));
                let (y_a, y_b) = (sums.of_visit(a), sums.of_visit(b));
                let mut sum = pattern.at(y_a, y_b) - pattern.mass * self.covariance(a, b);
                for j in 0..width {
                    sum -= of_a[j] * pattern.at(j, y_b) + of_b[j] * pattern.at(j, y_a);
                    for (k, of_b) in of_b.iter().enumerate() {
                        let error = self.errors[[a * width + j, b * width + k]];
                        sum += (of_a[j] * of_b + error) * pattern.at(j, k);
                    }
                }
                sum
            });
            for ((a, b), slope) in precision.dot(&excess).dot(precision).indexed_iter() {
                gradient[packed(pattern.seen[a], pattern.seen[b])] += slope / 2.0;
            }
        }
        gradient
    }

    /// Fisher's, for the cells of the covariance, less the share of the rows that the coefficients take.
    fn information(&self, sums: &Sums) -> Array2<f64> {
        let people: f64 = sums.patterns.iter().map(|pattern| pattern.mass).sum();
        let left = (1.0 - sums.width as f64 / people).max(0.1);
        let mut information = zeros(self.covariance.len());
        for (Pattern { seen, mass, .. }, p) in sums.patterns.iter().zip(&self.precisions) {
            let pairs =
                (0..seen.len()).array_combinations::<2>().chain((0..seen.len()).map(|a| [a; 2]));
            let share = |[a, b]: [usize; 2]| if a == b { 0.5 } else { 1.0 };
            let pairs = pairs.collect_vec();
            for (&[a, b], &[c, d]) in iproduct!(&pairs, &pairs) {
                let product = p[[a, c]] * p[[b, d]] + p[[a, d]] * p[[b, c]];
                information[[packed(seen[a], seen[b]), packed(seen[c], seen[d])]] +=
                    left * mass * share([a, b]) * share([c, d]) * product;
            }
        }
        information
    }

    fn variance(&self, sums: &Sums, visit: usize, contrast: &[f64]) -> f64 {
        let parts = || contrast.iter().zip(visit * sums.width..).filter(|(by, _)| **by != 0.0);
        iproduct!(parts(), parts()).map(|((a, j), (b, k))| a * b * self.errors[[j, k]]).sum()
    }

    /// For each contrast of one visit's coefficients: its variance, with Satterthwaite's degrees of
    /// freedom from the observed information. Nothing where that shows no maximum.
    pub(crate) fn spreads(
        &self,
        sums: &Sums,
        visit: usize,
        contrasts: &[&[f64]],
        job: &Job,
    ) -> Result<Option<Vec<Spread>>, Cancelled> {
        let (size, expected) = (self.covariance.len(), self.information(sums));
        let (mut observed, mut slopes) = (zeros(size), vec![Vec::new(); contrasts.len()]);
        for cell in 0..size {
            job.check()?;
            let step = NUDGE / expected[[cell, cell]].sqrt();
            let [Ok(above), Ok(below)] = [step, -step].map(|step| {
                let mut covariance = self.covariance.clone();
                covariance[cell] += step;
                Self::at(sums, &covariance)
            }) else {
                return Ok(None);
            };
            let falls = below.gradient(sums).into_iter().zip(above.gradient(sums));
            for (own, (below, above)) in observed.row_mut(cell).iter_mut().zip(falls) {
                *own = (below - above) / (2.0 * step);
            }
            for (slopes, contrast) in slopes.iter_mut().zip(contrasts) {
                let [above, below] = [&above, &below].map(|it| it.variance(sums, visit, contrast));
                slopes.push((above - below) / (2.0 * step));
            }
        }
        let observed = Cholesky::new(observed);
        let spread = |(contrast, slopes): (&&[f64], &Vec<f64>)| {
            let variance = self.variance(sums, visit, contrast);
            let freedom = 2.0 * variance * variance / observed.quadratic(slopes);
            Spread { freedom: freedom.max(1.0), ..Spread::normal(variance) }
        };
        Ok(observed.is_definite().then(|| contrasts.iter().zip(&slopes).map(spread).collect()))
    }
}

/// A covariance with each visit's own variance, and nothing between visits.
fn variances(sums: &Sums) -> Vec<f64> {
    let mut covariance = vec![0.0; cells(sums.visits())];
    for visit in 0..sums.visits() {
        let having = || sums.patterns.iter().filter(|pattern| pattern.seen.contains(&visit));
        let squares: f64 =
            having().map(|it| it.at(sums.of_visit(visit), sums.of_visit(visit))).sum();
        covariance[packed(visit, visit)] = squares / having().map(|it| it.mass).sum::<f64>();
    }
    covariance
}

struct Scoring<'a> {
    sums: &'a Sums,
    job: &'a Job,
}

impl Concave for Scoring<'_> {
    /// Nothing where the covariance is not one.
    type Point = Option<Reml>;
    const MOST_STEPS: usize = 500;

    fn at(&self, covariance: &[f64]) -> Option<Reml> {
        Reml::at(self.sums, covariance).ok()
    }

    fn step(&self, _: &[f64], here: &Option<Reml>) -> NewtonStep {
        let here = here.as_ref().expect("only a covariance is uphill");
        NewtonStep::new(&here.gradient(self.sums), Cholesky::new(here.information(self.sums)))
    }

    /// Near the top the height rises by less than its rounding error, and the slope shows an overshoot.
    fn is_uphill(&self, here: &Option<Reml>, there: &Option<Reml>, step: &NewtonStep) -> bool {
        here.as_ref().zip(there.as_ref()).is_some_and(|(here, there)| match step.decrement < 1e-2 {
            true => dot(&there.gradient(self.sums), &step.change) > -0.5 * step.decrement,
            false => there.height > here.height,
        })
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < LEAST_DECREMENT
            || !step.curvature.is_definite()
            || self.job.check().is_err()
    }
}
