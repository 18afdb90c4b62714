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
pub(crate) struct Abscissa {
    pub at: Vec<f64>,
    pub weight: f64,
    /// log(weight / normal density), which turns the rule into one for plain integrals.
    pub log_volume: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Quadrature {
    variants: Vec<Vec<Abscissa>>,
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

    pub(crate) fn points(&self, row: usize) -> &[Abscissa] {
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
            half.into_iter().flat_map(mirrored).map(|at| point(at, 0.5 / pairs as f64)).collect()
        };
        let variants = (0..SCATTERED_POINTS.div_ceil(points)).map(|_| variant()).collect();
        Self { variants, is_exact: false }
    }
}

fn point(at: Vec<f64>, weight: f64) -> Abscissa {
    let log_volume = weight.ln() + 0.5 * dot(&at, &at) + at.len() as f64 * LOG_ROOT_TWO_PI;
    Abscissa { at, weight, log_volume }
}

fn product_rule(dimensions: usize, order: usize) -> Vec<Abscissa> {
    let nodes = if dimensions == 0 { Vec::new() } else { gauss_hermite(order) };
    let mut points = vec![(Vec::new(), 1.0)];
    for _ in 0..dimensions {
        let extended = |(at, weight): (Vec<f64>, f64)| {
            nodes.iter().map(move |&(node, share)| ([&at[..], &[node]].concat(), weight * share))
        };
        points = points.into_iter().flat_map(extended).collect();
    }
    points.into_iter().map(|(at, weight)| point(at, weight)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_rules_have_unit_covariance_and_the_right_tails() {
        let rule = Quadrature::new(7, Integrand::Smooth, Fineness::Coarse, 100);
        let moment = |a: usize, b: usize| -> f64 {
            rule.points(3).iter().map(|point| point.weight * point.at[a] * point.at[b]).sum()
        };
        assert!((moment(2, 2) - 1.0).abs() < 1e-12 && moment(1, 6).abs() < 1e-12);
        let rule = Quadrature::new(1, Integrand::Stepped, Fineness::Fine, 100);
        let beyond = (0..32).flat_map(|row| rule.points(row)).filter(|point| point.at[0] > 1.0);
        let tail = beyond.map(|point| point.weight).sum::<f64>() / 32.0;
        assert!((tail - 0.158_655).abs() < 1e-3);
    }
}
