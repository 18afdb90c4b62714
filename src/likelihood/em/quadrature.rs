//! Points and weights that stand in for a standard normal law.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc_inv;

use crate::fit::random::{Purpose, Stream};
use crate::fit::{Cholesky, add_outer, dot, gauss_hermite};
use crate::likelihood::matrix::zeros;
use crate::likelihood::model::LOG_ROOT_TWO_PI;
use crate::likelihood::target::Integrand;

/// Rows take turns among scattered rules with this many points in all, so that their errors cancel.
const SCATTERED_POINTS: usize = 8192;

/// How closely an integral without a closed form is approximated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fineness {
    /// Enough to rank starts and candidate graphs.
    Rough,
    Coarse,
    Fine,
}

#[derive(Clone, Debug)]
pub(crate) struct Points {
    /// Every point's first coordinate, then every point's second, and so on.
    pub axes: Vec<f64>,
    pub weights: Vec<f64>,
    /// log(weight / normal density), which turns the rule into one for plain integrals.
    pub log_volumes: Vec<f64>,
}

impl Points {
    fn new(points: &[(Vec<f64>, f64)]) -> Self {
        let log_volume = |(at, weight): &(Vec<f64>, f64)| {
            weight.ln() + 0.5 * dot(at, at) + at.len() as f64 * LOG_ROOT_TWO_PI
        };
        let axis = |axis: usize| points.iter().map(move |(at, _)| at[axis]);
        Self {
            axes: (0..points[0].0.len()).flat_map(axis).collect(),
            weights: points.iter().map(|&(_, weight)| weight).collect(),
            log_volumes: points.iter().map(log_volume).collect(),
        }
    }

    pub(crate) fn at(&self, point: usize) -> impl Iterator<Item = f64> {
        self.axes.iter().skip(point).step_by(self.weights.len()).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Quadrature {
    variants: Vec<Points>,
    pub is_exact: bool,
}

impl Quadrature {
    /// `rows` is how many rows will be integrated over. With many, each needs fewer points.
    pub(crate) fn new(
        dimensions: usize,
        integrand: Integrand,
        fineness: Fineness,
        rows: usize,
    ) -> Self {
        let by_fineness = |choices: [usize; 3]| choices[fineness as usize];
        let order = match (integrand, dimensions) {
            (_, 0) | (Integrand::Polynomial, 1..=5) => 3,
            (Integrand::Smooth, 1) => by_fineness([4, 7, 15]),
            (Integrand::Smooth, 2) => by_fineness([3, 5, 9]),
            (Integrand::Smooth, 3) => by_fineness([3, 4, 6]),
            _ => {
                let most = (1_000_000 / rows.max(1)).clamp(32, 256);
                let points = (most / by_fineness([8, 4, 1])).max(4 * dimensions);
                return Self::scattered(dimensions, points, integrand != Integrand::Stepped);
            }
        };
        let is_exact = dimensions == 0 || integrand == Integrand::Polynomial;
        Self { variants: vec![product_rule(dimensions, order)], is_exact }
    }

    pub(crate) fn points(&self, row: usize) -> &Points {
        &self.variants[row % self.variants.len()]
    }

    /// Latin hypercubes in mirrored pairs. Matching the covariance makes them exact up to
    /// degree three, but would bias the chance of passing a threshold.
    fn scattered(dimensions: usize, points: usize, match_covariance: bool) -> Self {
        let pairs = points / 2;
        let mut stream = Stream::new(points as u64, Purpose::Rule, dimensions);
        let mut variant = || {
            let mut half = vec![Vec::new(); pairs];
            for _ in 0..dimensions {
                stream.shuffle(&mut half);
                for (stratum, point) in half.iter_mut().enumerate() {
                    let tails = (stratum as f64 + stream.uniform()) / pairs as f64;
                    let size = SQRT_2 * erfc_inv(tails);
                    point.push(if stream.below(2) == 0 { size } else { -size });
                }
            }
            if match_covariance {
                let mut covariance = zeros(dimensions);
                half.iter().for_each(|point| add_outer(&mut covariance, 1.0 / pairs as f64, point));
                let root = Cholesky::new(covariance);
                half.iter_mut().for_each(|point| root.solve_lower(point));
            }
            let mirrored = |at: Vec<f64>| [at.iter().map(|z| -z).collect(), at];
            let both = half.into_iter().flat_map(mirrored).map(|at| (at, 0.5 / pairs as f64));
            Points::new(&Vec::from_iter(both))
        };
        let variants = (0..SCATTERED_POINTS.div_ceil(points)).map(|_| variant()).collect();
        Self { variants, is_exact: false }
    }
}

fn product_rule(dimensions: usize, order: usize) -> Points {
    let nodes = if dimensions == 0 { Vec::new() } else { gauss_hermite(order) };
    let mut points = vec![(Vec::new(), 1.0)];
    for _ in 0..dimensions {
        let extended = |(at, weight): (Vec<f64>, f64)| {
            nodes.iter().map(move |&(node, share)| ([&at[..], &[node]].concat(), weight * share))
        };
        points = points.into_iter().flat_map(extended).collect();
    }
    Points::new(&points)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_rules_have_unit_covariance_and_the_right_tails() {
        let rule = Quadrature::new(7, Integrand::Smooth, Fineness::Coarse, 100);
        let moment = |a: usize, b: usize| -> f64 {
            let points = rule.points(3);
            let axis = |axis: usize| &points.axes[axis * points.weights.len()..];
            points.weights.iter().zip(axis(a)).zip(axis(b)).map(|((w, x), y)| w * x * y).sum()
        };
        assert!((moment(2, 2) - 1.0).abs() < 1e-12 && moment(1, 6).abs() < 1e-12);
        let rule = Quadrature::new(1, Integrand::Stepped, Fineness::Fine, 100);
        let points =
            (0..32).flat_map(|row| rule.points(row).axes.iter().zip(&rule.points(row).weights));
        let tail =
            points.filter(|(at, _)| **at > 1.0).map(|(_, weight)| weight).sum::<f64>() / 32.0;
        assert!((tail - 0.158_655).abs() < 1e-3);
    }
}
