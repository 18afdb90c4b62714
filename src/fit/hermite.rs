//! Quadrature against the standard normal law.

use std::f64::consts::{PI, SQRT_2};
use std::num::NonZeroUsize;

use gauss_quad::GaussHermite;

/// Points and probabilities that match a standard normal's moments up to the power `2n − 1`.
pub(crate) fn gauss_hermite(n: usize) -> Vec<(f64, f64)> {
    // The crate's rule integrates against exp(−x²).
    let rules = NonZeroUsize::new(n).map(GaussHermite::new).into_iter();
    rules.flatten().map(|(x, weight)| (x * SQRT_2, weight / PI.sqrt())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_have_the_moments_of_a_normal() {
        for n in 3..=24 {
            let points = gauss_hermite(n);
            assert_eq!(points.len(), n);
            for (power, moment) in [(0, 1.0), (1, 0.0), (2, 1.0), (3, 0.0), (4, 3.0)] {
                let sum: f64 = points.iter().map(|(z, p)| p * z.powi(power)).sum();
                assert!((sum - moment).abs() < 1e-12, "{n} points, power {power}: {sum}");
            }
        }
    }
}
