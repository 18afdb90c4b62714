//! Quantiles, overall or in groups, by inverting a weighted distribution function.
//!
//! An interval is that of the share below the quantile, inverted too, so it needs no density (Woodruff's method).

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ndarray::Array2;

use super::score::WeightedSum;
use super::{Asked, Dispersion, Equation, Root, Score, Solved, Traits, means};
use crate::fit::{Cholesky, DesignColumn, Distribution, Rows, Spread, Z_95};
use crate::notice::{FitReason, Reason, require};
use crate::question::{self, Estimand, Estimate, Frame, Scale, Term};

#[derive(Debug)]
pub(super) struct Quantiles;

/// One group's distribution, around one of its quantiles.
#[derive(Debug)]
struct Inverted {
    distribution: Distribution,
    quantile: f64,
    /// The share at or below the quantile, which ties take past the one that was asked for.
    reached: f64,
    /// How far the quantile moves for each unit of the share.
    sparsity: f64,
}

#[derive(Debug)]
struct Groups {
    share: f64,
    each: Vec<Inverted>,
}

impl Equation for Quantiles {
    fn traits(&self) -> Traits {
        Traits {
            family: None,
            averages_outcome: false,
            has_slopes: false,
            models_an_event: false,
            is_linear: false,
            is_linear_in_outcome: false,
            allows_for_leverage: false,
            dispersion: Dispersion::Unmodelled,
        }
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        matches!(estimand, Estimand::Quantiles { .. })
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let Estimand::Quantiles { quantiles, .. } = asked.estimand else {
            bail!("no quantile is named")
        };
        let name = &quantiles.column;
        let number = asked
            .frame
            .input(name)?
            .raw_column()
            .with_context(|| format!("{name} is not numeric, so it has no quantiles"))?;
        asked.ensure_varies(&number, name)?;
        score.shares = quantiles.shares.to_vec();
        let named = |&share: &f64| DesignColumn {
            label: question::Quantiles::name_of(share),
            ..number.clone()
        };
        score.outcomes = score.shares.iter().map(named).collect();
        means::bind_groups(score, asked, true, Scale::Number)?;
        if let Some(median) = score.shares.iter().position(|&share| share == 0.5) {
            score.headline -=
                (score.shares.len() - 1 - median) * score.terms.len() / score.shares.len();
        }
        Ok(())
    }

    fn combines_differences(&self) -> bool {
        true
    }

    fn root(&self, sum: WeightedSum) -> Result<Root, Reason> {
        let (share, groups) = (sum.score.shares[sum.outcome], sum.score.predictors.len());
        let each: Vec<Inverted> =
            (0..groups).map(|group| Inverted::new(sum, group, share)).collect::<Result<_, _>>()?;
        let quantiles = each.iter().map(|it| it.quantile).collect();
        Ok(Root::new(
            quantiles,
            Cholesky::new(Array2::eye(groups)),
            Some(Arc::new(Groups { share, each })),
        ))
    }
}

impl Inverted {
    fn new(
        WeightedSum { score, outcome, masses, parts }: WeightedSum,
        group: usize,
        share: f64,
    ) -> Result<Self, Reason> {
        let (mut weighted, mut squares, mut counted) = (Vec::new(), 0.0, 0.0);
        let member = score.predictors[group].times(&score.gate);
        for part in parts {
            for (place, row) in
                part.rows.indices().enumerate().filter(|it| member.in_row(it.1) > 0.0)
            {
                let weight = masses.mass(row) * part.weights.map_or(1.0, |weights| weights[place]);
                weighted.push((part.score.outcomes[outcome].in_row(row), weight));
                (squares, counted) =
                    (squares + weight * weight / masses.count(row), counted + masses.count(row));
            }
        }
        let total: f64 = weighted.iter().map(|it| it.1).sum();
        require!(total > 0.0, FitReason::NoInformation(vec![member.label]));
        let worth = total * total / squares;
        let is_a_law = counted < weighted.len() as f64;
        let distribution =
            Distribution::new(weighted, if is_a_law { f64::INFINITY } else { worth });
        let quantile = distribution.quantile(share);
        let reached = distribution.sum(|value| f64::from(value <= quantile)) / total;
        let margin = Z_95 * (share * (1.0 - share) / worth).sqrt();
        let [low, high] = [(share - margin).max(0.0), (share + margin).min(1.0)];
        // Ties may leave it none, and the share's own error must still be recoverable.
        let least =
            1e-9 * (distribution.inverse(1.0) - distribution.inverse(0.0)).max(f64::EPSILON);
        let sparsity =
            ((distribution.inverse(high) - distribution.inverse(low)) / (high - low)).max(least);
        Ok(Self { distribution, quantile, reached, sparsity })
    }
}

impl Solved for Groups {
    fn contributions(&self, score: &Score, term: &Term, rows: &Rows) -> Vec<f64> {
        let mut all = vec![0.0; rows.len()];
        for ((own, group), sign) in
            self.each.iter().zip(&score.predictors).zip(&term.contrast).filter(|it| *it.1 != 0.0)
        {
            let (member, lever) =
                (group.times(&score.gate), sign * own.sparsity / own.distribution.total());
            for (sum, row) in all.iter_mut().zip(rows.indices()) {
                let is_below = score.outcomes[term.outcome].in_row(row) <= own.quantile;
                *sum += member.in_row(row) * lever * (own.reached - f64::from(is_below));
            }
        }
        all
    }

    /// An end is infinite where too few people lie beyond the quantile for any value to bound it.
    fn refined(&self, term: &Term, estimate: Estimate) -> Estimate {
        let group =
            term.contrast.iter().position(|&it| it == 1.0).filter(|_| term.compares.is_none());
        let Some(own) = group.map(|group| &self.each[group]) else { return estimate };
        let margin = estimate.spread.margin() / own.sparsity;
        let shares = [self.share - margin, self.share + margin];
        let [low, high] = shares.map(|share| own.distribution.inverse(share));
        let (low, high) = (low.min(own.quantile), high.max(own.quantile));
        let stretch =
            if margin > 0.0 { (high - low) / (2.0 * estimate.spread.margin()) } else { 0.0 };
        let spread = Spread { skew: 0.0, ..estimate.spread.scaled(stretch * stretch) };
        let low = if shares[0] > 0.0 { low } else { f64::NEG_INFINITY };
        let high = if shares[1] < 1.0 { high } else { f64::INFINITY };
        Estimate { se: spread.variance.sqrt(), low, high, spread, ..estimate }
    }
}
