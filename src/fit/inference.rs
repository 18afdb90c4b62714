//! Reference distributions and multiplicity.

use statrs::function::{beta::checked_beta_reg, erf::erfc, gamma::checked_gamma_ur};

/// The normal quantile behind every 95% interval.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

pub(crate) fn expit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// With divisor n − 1.
pub(crate) fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

/// The two-sided p-value of a standard normal statistic.
pub(crate) fn normal_p(z: f64) -> f64 {
    erfc(z.abs() / std::f64::consts::SQRT_2)
}

/// The upper tail of chi-squared; 1 when there is nothing to test.
pub(crate) fn chi_squared_p(statistic: f64, degrees: f64) -> f64 {
    if statistic == f64::INFINITY {
        return 0.0;
    }
    checked_gamma_ur(degrees / 2.0, statistic / 2.0).unwrap_or(1.0)
}

/// The upper tail of F; 1 when there is nothing to test.
pub(crate) fn fisher_p(statistic: f64, degrees: f64, freedom: f64) -> f64 {
    let share = freedom / (freedom + degrees * statistic);
    checked_beta_reg(freedom / 2.0, degrees / 2.0, share).unwrap_or(1.0)
}

/// Holm's adjustment (Scandinavian Journal of Statistics 6, 1979), in the order given.
pub(crate) fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let mut adjusted = vec![1.0; p.len()];
    let mut highest = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p[index] * (p.len() - rank) as f64).min(1.0);
        adjusted[index] = highest;
    }
    adjusted
}

/// The value with this share of `sorted` below it, interpolated as R's `quantile` does.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + rank.fract() * (above - below)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From tests/reference/estimate.R.
    #[test]
    fn tails_and_adjustment_match_r() {
        assert!((normal_p(Z_95) - 0.05).abs() < 1e-10);
        assert!((chi_squared_p(35.106_174_907_155_6, 14.0) - 0.001_417_758_871).abs() < 1e-10);
        assert!((fisher_p(3.2, 4.0, 14.0) - 0.046_107_425_992).abs() < 1e-10);
        assert_eq!(holm(&[0.25, 0.0625, 0.125, 0.125]), [0.375, 0.25, 0.375, 0.375]);
    }

    #[test]
    fn quantiles_match_r() {
        for (share, in_r) in [(0.0, 1.0), (0.025, 1.1), (0.6, 5.6), (0.975, 15.2), (1.0, 16.0)] {
            assert!((quantile(&[1.0, 2.0, 4.0, 8.0, 16.0], share) - in_r).abs() < 1e-12);
        }
    }
}
