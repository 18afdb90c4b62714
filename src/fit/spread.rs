//! A standard error, with what an interval needs if small and skewed samples are to trust it.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Z_95;

/// The first Edgeworth term of a studentised mean at the 95% level, (2z² + 1) / 6 (Hall, JRSS B 54, 1992).
const SKEW_SHIFT: f64 = 1.45;

/// How far an estimate may lie from the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// What other software reproduces, and the standard error reports.
    pub variance: f64,
    /// What the interval uses.
    pub corrected: f64,
    pub freedom: f64,
    /// The estimate's own skewness.
    pub skew: f64,
}

/// What it costs an interval that a few clusters carry much of an estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Imbalance {
    /// The degrees of freedom that the variance really has.
    pub freedom: f64,
    /// What the variance must be multiplied by, since the fit bends towards those clusters.
    pub inflation: f64,
}

impl Imbalance {
    pub(crate) const NONE: Self = Self { freedom: f64::INFINITY, inflation: 1.0 };
}

impl Spread {
    /// For a variance that is taken as known.
    pub(crate) fn normal(variance: f64) -> Self {
        Self { variance, corrected: variance, freedom: f64::INFINITY, skew: 0.0 }
    }

    /// With no more degrees of freedom than the rows that the fits leave over.
    pub(crate) fn at_most(self, freedom: f64) -> Self {
        Self { freedom: self.freedom.min(freedom.max(1.0)), ..self }
    }

    /// With a design's degrees of freedom, if it has any, since those are what other software reports.
    /// Where its own or the clusters' are fewer, the interval keeps the width that they give it.
    pub(crate) fn under_design(self, freedom: f64, imbalance: Imbalance) -> Self {
        if freedom.is_infinite() {
            return self;
        }
        let fewest = self.freedom.min(imbalance.freedom).min(freedom);
        let widening = (student_95(fewest) / student_95(freedom)).powi(2) * imbalance.inflation;
        Self { corrected: self.corrected * widening, freedom: freedom.max(1.0), ..self }
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { variance: factor * self.variance, corrected: factor * self.corrected, ..self }
    }

    /// The standard error of a normal interval that is as wide.
    pub(crate) fn normal_equivalent(&self) -> f64 {
        self.margin() / Z_95
    }

    /// Half the width of its 95% interval.
    pub(crate) fn margin(&self) -> f64 {
        self.corrected.sqrt() * student_95(self.freedom)
    }

    /// How far the interval's centre lies above the estimate. A sample that lacks the long tail has
    /// both too low an estimate and too small an error.
    pub(crate) fn shift(&self) -> f64 {
        SKEW_SHIFT * self.corrected.sqrt() * self.skew
    }
}

/// The standard errors on each side of a 95% interval.
pub(crate) fn student_95(freedom: f64) -> f64 {
    let freedom = freedom.max(1.0);
    if freedom > 100.0 {
        // Fisher's expansion (Abramowitz and Stegun, 26.7.5) is then right to ten places, where inverting is slow.
        let odd = |by: &[f64]| Z_95 * by.iter().fold(0.0, |sum, it| sum * Z_95 * Z_95 + it);
        let terms = [
            odd(&[79.0, 776.0, 1482.0, -1920.0, -945.0]) / 92_160.0,
            odd(&[3.0, 19.0, 17.0, -15.0]) / 384.0,
            odd(&[5.0, 16.0, 3.0]) / 96.0,
            odd(&[1.0, 1.0]) / 4.0,
        ];
        return Z_95 + terms.iter().fold(0.0, |sum, term| (sum + term) / freedom);
    }
    StudentsT::new(0.0, 1.0, freedom).map_or(Z_95, |law| law.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_multiplier_is_rs_on_both_sides_of_the_expansion() {
        for (freedom, from_r) in
            [(99.0, 1.984216951586), (101.0, 1.983731002956), (5000.0, 1.960438551707)]
        {
            assert!((student_95(freedom) - from_r).abs() < 1e-9, "{freedom}");
        }
        assert_eq!(student_95(f64::INFINITY), Z_95);
    }
}
