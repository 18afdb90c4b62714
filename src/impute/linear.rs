//! A lightly penalised linear model from cross-products, and a draw from its posterior.

use ndarray::Array2;

use super::effects::{ClusterSums, RandomIntercepts};
use super::turn::Turn;
use crate::fit::random::Stream;
use crate::fit::{Gram, dot};

/// Of the variable's own, so that an exact dependence leaves something to divide by.
const LEAST_VARIANCE: f64 = 1e-12;

pub(super) struct Linear {
    pub fitted: Vec<f64>,
    /// Added to `fitted`, it is a draw of the coefficients.
    pub error: Vec<f64>,
    /// Of the residuals as they are, and a draw of that of new rows.
    pub variance: f64,
    pub drawn_variance: f64,
    /// For each cluster, if there are any. `fitted` is then itself a draw, which they go with.
    pub effects: Vec<f64>,
    products: Array2<f64>,
}

impl Linear {
    pub(crate) fn fit(turn: &Turn, stream: &mut Stream) -> Self {
        if let Some(units) = &turn.workspace.plan.units {
            return Self::of_clusters(ClusterSums::of(turn, units).draw(turn, stream));
        }
        let (predictors, own) = (&turn.predictors, turn.model.own[0]);
        let products = Array2::from_shape_fn([predictors.len(); 2], |(i, j)| {
            turn.product(predictors[i], predictors[j])
        });
        let mut penalised = products.clone();
        for (entry, &column) in penalised.diag_mut().iter_mut().zip(predictors) {
            *entry += turn.penalty(column);
        }
        let root = Gram::Dense(penalised).factor();
        let right: Vec<f64> = predictors.iter().map(|&column| turn.product(column, own)).collect();
        let fitted = root.solve(&right);
        let (rows, total) = (turn.rows.len() as f64, turn.product(own, own));
        let squares = (total - dot(&fitted, &right)).max(LEAST_VARIANCE * total.max(1.0));
        // The penalty keeps a fit from using up its rows, however many coefficients it has.
        let freedom = (rows - root.rank() as f64).max(rows / 2.0).max(2.0);
        let mut error = stream.normals(predictors.len());
        let drawn_variance = squares / stream.chi_squared(freedom);
        root.solve_upper(&mut error);
        error.iter_mut().for_each(|it| *it *= drawn_variance.sqrt());
        Self {
            fitted,
            error,
            variance: squares / rows,
            drawn_variance,
            effects: Vec::new(),
            products,
        }
    }

    /// Donors and gaps share the draw, so its level and scale cancel between them.
    fn of_clusters(RandomIntercepts { coefficients, effects, variance }: RandomIntercepts) -> Self {
        let width = coefficients.len();
        let (error, products) = (vec![0.0; width], Array2::zeros([width; 2]));
        Self { fitted: coefficients, error, variance, drawn_variance: variance, effects, products }
    }

    /// A draw in which only the direction of the predictions varies. Their level and scale are the
    /// donors' to set, who are resampled, so drawing those here would count their error twice.
    pub(crate) fn drawn_direction(&self) -> Vec<f64> {
        let inner =
            |a: &[f64], b: &[f64]| self.products.dot(&ndarray::aview1(a)).dot(&ndarray::aview1(b));
        let without = |from: &[f64], along: &[f64]| -> Vec<f64> {
            let size = inner(along, along);
            let share = if size > LEAST_VARIANCE { inner(from, along) / size } else { 0.0 };
            from.iter().zip(along).map(|(from, along)| from - share * along).collect()
        };
        let level: Vec<f64> = (0..self.fitted.len()).map(|place| f64::from(place == 0)).collect();
        let error = without(&without(&self.error, &level), &without(&self.fitted, &level));
        self.fitted.iter().zip(error).map(|(fitted, error)| fitted + error).collect()
    }
}
