//! Rubin's rules, with Barnard and Rubin's degrees of freedom.

use serde::Serialize;

use crate::fit::{Spread, mean, student_95, variance};
use crate::question::{Estimate, Scale, SurvivalCurve, Term};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pooled {
    pub estimate: f64,
    /// The variances within and between the imputations, and of the estimate.
    pub within: f64,
    pub between: f64,
    pub total: f64,
    pub degrees_of_freedom: f64,
    pub missing_information: f64,
    /// How far the estimate would move with another seed.
    pub monte_carlo_error: f64,
}

impl Pooled {
    /// From two or more imputations. `complete_freedom` is that of one analysis, and may be infinite.
    pub(crate) fn new(estimates: &[f64], variances: &[f64], complete_freedom: f64) -> Self {
        let count = estimates.len() as f64;
        let (within, between) = (mean(variances), variance(estimates));
        let total = within + (1.0 + 1.0 / count) * between;
        let share = if total > 0.0 { 1.0 - within / total } else { 0.0 };
        let observed = (1.0 - 2.0 / (complete_freedom + 3.0)) * complete_freedom * (1.0 - share);
        let degrees_of_freedom = (share * share / (count - 1.0) + observed.recip()).recip();
        Self {
            estimate: mean(estimates),
            within,
            between,
            total,
            degrees_of_freedom,
            missing_information: share + (1.0 - share) * 2.0 / (degrees_of_freedom + 3.0),
            monte_carlo_error: (between / count).sqrt(),
        }
    }

    /// The standard errors on each side of a 95% interval.
    pub(crate) fn multiplier(&self) -> f64 {
        student_95(self.degrees_of_freedom)
    }
}

/// One term's estimates from two or more copies, as one. `limit` is its value in infinitely many
/// copies, where that is known.
pub(crate) fn pool(term: &Term, copies: &[&Estimate], limit: Option<f64>) -> (Estimate, Pooled) {
    let each = |part: fn(&Estimate) -> f64| Vec::from_iter(copies.iter().map(|copy| part(copy)));
    let (values, freedom) =
        (each(|it| it.estimate), mean(&each(|it| it.spread.freedom.recip())).recip());
    let mut plain = Pooled::new(&values, &each(|it| it.spread.variance), freedom);
    let mut corrected = Pooled::new(&values, &each(|it| it.spread.corrected), freedom);
    for pooled in [&mut plain, &mut corrected].into_iter().filter(|_| limit.is_some()) {
        pooled.estimate = limit.unwrap_or(pooled.estimate);
        (pooled.total, pooled.monte_carlo_error) = (pooled.within + pooled.between, 0.0);
    }
    // The noise of imputing is symmetric, and dilutes the skew of the rest.
    let own_share = if corrected.total > 0.0 { corrected.within / corrected.total } else { 0.0 };
    let spread = Spread {
        variance: plain.total,
        corrected: corrected.total,
        freedom: corrected.degrees_of_freedom.max(freedom.min(3.0)),
        skew: mean(&each(|it| it.spread.skew)) * own_share.sqrt(),
    };
    let mut pooled = Estimate::new(copies[0].method, term, plain.estimate, spread);
    if term.scale == Scale::Number {
        [pooled.low, pooled.high] = lopsided_as(copies, term, &pooled);
    }
    pooled.curve = SurvivalCurve::pooled(copies.iter().map(|it| it.curve.as_deref()));
    (pooled, plain)
}

/// The ends of `pooled`, with Rubin's rules applied to each side's own reach. That changes only an interval that
/// was found by inversion, as a quantile's is. An end that some copy cannot bound stays open.
fn lopsided_as(copies: &[&Estimate], term: &Term, pooled: &Estimate) -> [f64; 2] {
    let ends = |it: &Estimate| [it.low, it.high];
    [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
        let square = |it: &Estimate| (ends(it)[side] - it.estimate).powi(2);
        let surplus = |it: &&Estimate| {
            square(it) - square(&Estimate::new(it.method, term, it.estimate, it.spread))
        };
        match mean(&Vec::from_iter(copies.iter().map(surplus))) {
            0.0 => ends(pooled)[side],
            surplus => pooled.estimate + sign * (square(pooled) + surplus).max(0.0).sqrt(),
        }
    })
}
