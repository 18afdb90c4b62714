//! Cluster effects in the imputation models. Values drawn without them are more alike across clusters
//! than recorded ones, and a design's variance would take that for precision (Andridge, Biometrical
//! Journal 53, 2011). Where people were drawn one by one, the strata get the effects.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use ndarray::Array2;

use super::turn::Turn;
use crate::fit::random::{Stream, normalise};
use crate::fit::{Cholesky, Gram, OuterSum, Units, dot};

/// The variance of the effects over that of the residuals, as the first fit takes it. Then slopes come
/// mostly from within clusters, and its residuals show both variances whatever they are.
const FIRST_RATIO: f64 = 1.0;
/// A variable that is constant within clusters has an infinite ratio.
const MOST_RATIO: f64 = 1e6;
/// The variance of the effects is drawn from among so many values.
const GRID: usize = 48;
/// Of the variable's own variance, so that an exact fit leaves something to divide by.
const LEAST_VARIANCE: f64 = 1e-10;

/// A variable's observed rows, added up by cluster.
pub(super) struct ClusterSums {
    sizes: Vec<f64>,
    /// For each cluster, the sums of the predictors and then of the variable.
    sums: Vec<Vec<f64>>,
    /// The lower triangle of their cross-products over the rows.
    products: Array2<f64>,
}

/// A linear model with a random intercept for each cluster, as one draw from its posterior.
pub(super) struct RandomIntercepts {
    pub coefficients: Vec<f64>,
    pub effects: Vec<f64>,
    /// Of the residuals within clusters.
    pub variance: f64,
}

impl ClusterSums {
    pub(super) fn of(turn: &Turn, units: &Units) -> Self {
        let columns = [&turn.predictors[..], &turn.model.own[..1]].concat();
        let (cluster_of_row, width) = (units.group_of_row(), columns.len());
        let (mut sums, values) = (
            vec![vec![0.0; width]; units.groups()],
            turn.workspace.slices(columns.iter().copied()),
        );
        // Several columns at a time, since each sum waits for the row before, which is mostly of the same cluster.
        for (first, values) in (0..).step_by(8).zip(values.chunks(8)) {
            for row in turn.rows.indices() {
                let sums = &mut sums[cluster_of_row[row] as usize][first..];
                sums.iter_mut().zip(values).for_each(|(sum, values)| *sum += values[row]);
            }
        }
        let product = |(i, j): (usize, usize)| turn.product(columns[i], columns[j]);
        let sizes = sums.iter().map(|sums| sums[0]).collect();
        Self { sizes, sums, products: Array2::from_shape_fn([width; 2], product) }
    }

    pub(super) fn draw(&self, turn: &Turn, stream: &mut Stream) -> RandomIntercepts {
        let (first, _) = self.fit(turn, FIRST_RATIO);
        let means = self.residual_means(&first);
        let (rows, clusters) = (self.sizes.iter().sum::<f64>(), self.observed().count() as f64);
        let (within, constants) = self.within(&first);
        let between = self.observed().map(|it| means[it].powi(2)).sum::<f64>() / clusters;
        let freedom = rows - clusters - (first.len() - constants) as f64;
        let variance = match freedom >= 2.0 {
            true => within / stream.chi_squared(freedom),
            // With about one row in each cluster, nothing tells the two variances apart.
            false => between / 2.0,
        };
        let variance = variance.max(between / MOST_RATIO).max(LEAST_VARIANCE);
        let spread = self.draw_spread(&means, variance, constants, stream);

        let (mut coefficients, root) = self.fit(turn, spread / variance);
        let mut error = stream.normals(coefficients.len());
        root.solve_upper(&mut error);
        coefficients.iter_mut().zip(error).for_each(|(it, error)| *it += variance.sqrt() * error);
        let effect = |(mean, size): (f64, &f64)| {
            let trust = size * spread / (size * spread + variance);
            trust * mean + (spread * (1.0 - trust)).sqrt() * stream.normal()
        };
        let effects = self.residual_means(&coefficients).into_iter().zip(&self.sizes).map(effect);
        RandomIntercepts { effects: effects.collect(), coefficients, variance }
    }

    fn observed(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&cluster| self.sizes[cluster] > 0.0)
    }

    /// The cross-products, less `share` of what each cluster's mean makes of them.
    fn discounted(&self, share: impl Fn(f64) -> f64) -> Array2<f64> {
        let mut taken = OuterSum::new(self.products.nrows());
        for cluster in self.observed() {
            taken.add(share(self.sizes[cluster]) / self.sizes[cluster], &self.sums[cluster]);
        }
        &self.products - taken.into_lower()
    }

    /// Generalised least squares at a ratio of the two variances, and the factor of its precision.
    fn fit(&self, turn: &Turn, ratio: f64) -> (Vec<f64>, Cholesky) {
        let products = self.discounted(|size| size * ratio / (1.0 + size * ratio));
        let width = turn.predictors.len();
        let mut left = products.slice(ndarray::s![..width, ..width]).to_owned();
        // The ridge keeps its share of what is left of a column, or it would swamp one of clusters.
        for (place, &column) in turn.predictors.iter().enumerate() {
            left[[place, place]] *= 1.0 + turn.penalty(column) / self.products[[place, place]];
        }
        let root = Gram::Dense(left).factor();
        (root.solve(&Vec::from_iter((0..width).map(|place| products[[width, place]]))), root)
    }

    /// Zero for a cluster with no observed row.
    fn residual_means(&self, coefficients: &[f64]) -> Vec<f64> {
        let mean = |(sums, size): (&Vec<f64>, &f64)| {
            let (predictors, own) = sums.split_at(coefficients.len());
            (own[0] - dot(predictors, coefficients)) / size.max(1.0)
        };
        self.sums.iter().zip(&self.sizes).map(mean).collect()
    }

    /// The residuals' sum of squares within clusters, and the predictors that do not vary there.
    fn within(&self, coefficients: &[f64]) -> (f64, usize) {
        let within = self.discounted(|_| 1.0);
        let weights = Vec::from_iter(coefficients.iter().map(|it| -it).chain([1.0]));
        let part = |((i, j), product): ((usize, usize), &f64)| match i.cmp(&j) {
            Ordering::Less => 0.0,
            Ordering::Equal => product * weights[i] * weights[i],
            Ordering::Greater => 2.0 * product * weights[i] * weights[j],
        };
        let is_constant =
            |&place: &usize| within[[place, place]] < 1e-8 * self.products[[place, place]];
        let constants = (0..coefficients.len()).filter(is_constant).count();
        (within.indexed_iter().map(part).sum::<f64>().max(0.0), constants)
    }

    /// The variance of the effects, under a flat prior on its root (Gelman, Bayesian Analysis 1, 2006).
    /// The `constants` among the predictors have each used up a cluster.
    fn draw_spread(
        &self,
        means: &[f64],
        variance: f64,
        constants: usize,
        stream: &mut Stream,
    ) -> f64 {
        let clusters = self.observed().count() as f64;
        let left = (clusters - constants as f64).max(1.0);
        // Clusters of one size share their terms.
        let mut by_size = BTreeMap::<u64, (f64, f64)>::new();
        for cluster in self.observed() {
            let (count, squares) = by_size.entry(self.sizes[cluster] as u64).or_default();
            (*count, *squares) = (*count + left / clusters, *squares + means[cluster].powi(2));
        }
        let widest = (by_size.values().map(|it| it.1).sum::<f64>() / left).sqrt();
        let step = widest * (1.0 + 5.0 / left.sqrt()) / GRID as f64;
        let spread = |place: usize| ((place as f64 + 0.5) * step).powi(2);
        let log_likelihood = |place: usize| -> f64 {
            let term = |(&size, (count, squares)): (&u64, &(f64, f64))| {
                let total = spread(place) + variance / size as f64;
                -0.5 * (count * total.ln() + squares / total)
            };
            by_size.iter().map(term).sum()
        };
        let mut chances: Vec<f64> = (0..GRID).map(log_likelihood).collect();
        normalise(&mut chances);
        spread(stream.pick(&chances))
    }
}
