//! Several equations for γ as one, by Kleibergen's statistic (Econometrica 73, 2005), which has one degree
//! of freedom however many and however weak they are.

use ndarray::Array2;

use crate::fit::thresholds::WITNESSES_FALSE_ALARM;
use crate::fit::{Cholesky, Rows, add_scaled, dot};
use crate::question::Frame;

/// A law has no sampling error, so its statistics are multiplied by this, as in a sample of 100 million.
pub(super) const CERTAINTY_OF_A_LAW: f64 = 1e4;

/// A total, and each row's influence on it.
pub(super) struct Moment {
    pub total: f64,
    pub influence: Vec<f64>,
}

pub(super) struct Combiner<'a> {
    pub frame: &'a Frame,
    /// Those that the equations are summed over.
    pub rows: &'a Rows,
}

impl Combiner<'_> {
    /// The combination of `moments` that moves most with γ, and how far the rest are from zero: above one
    /// is beyond chance. `slopes` are their derivatives in γ.
    pub(crate) fn combined(&self, moments: &[Moment], slopes: &[Moment]) -> (Moment, f64) {
        let (variance, totals) = (self.variance(moments), totals(moments));
        let mix = |shares: &[f64]| {
            let mut influence = vec![0.0; self.frame.all().len()];
            for (moment, &share) in moments.iter().zip(shares) {
                add_scaled(&mut influence, share, &moment.influence);
            }
            Moment { total: dot(&totals, shares), influence }
        };
        let whole = mix(&variance.solve(&totals));
        // With the part that the equations' own noise explains taken out, they are independent of it.
        let slopes = Vec::from_iter(slopes.iter().map(|it| it.total - self.covariance(it, &whole)));
        let best = mix(&variance.solve(&slopes));
        let rest = (whole.total - best.total.powi(2) / variance.quadratic(&slopes)).max(0.0);
        let p = self.p_value(rest, variance.rank().saturating_sub(1));
        (best, p.max(f64::MIN_POSITIVE).ln() / WITNESSES_FALSE_ALARM.ln())
    }

    pub(crate) fn differ_from_zero(&self, moments: &[Moment]) -> bool {
        let variance = self.variance(moments);
        self.p_value(variance.quadratic(&totals(moments)), variance.rank()) < WITNESSES_FALSE_ALARM
    }

    fn covariance(&self, a: &Moment, b: &Moment) -> f64 {
        self.frame.sampling().covariance(self.frame.all(), &a.influence, &b.influence)
    }

    fn variance(&self, moments: &[Moment]) -> Cholesky {
        let mut variance = Array2::zeros((moments.len(), moments.len()));
        for (i, j) in (0..moments.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            variance[[i, j]] = self.covariance(&moments[i], &moments[j]);
            variance[[j, i]] = variance[[i, j]];
        }
        Cholesky::new(variance)
    }

    /// Of a sum of so many standardised `squares`.
    fn p_value(&self, statistic: f64, squares: usize) -> f64 {
        let certainty = if self.frame.is_a_law() { CERTAINTY_OF_A_LAW.powi(2) } else { 1.0 };
        self.frame.sampling().p_value(certainty * statistic, squares as f64, self.rows)
    }
}

fn totals(moments: &[Moment]) -> Vec<f64> {
    moments.iter().map(|moment| moment.total).collect()
}
