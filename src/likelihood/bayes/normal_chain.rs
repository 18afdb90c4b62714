//! Data augmentation for the normal model, on cross-products.
//!
//! Rotating a pattern's rows leaves independent normal noise as it was. So its compressed rows
//! are imputed like real ones, and the rest of its people, whose rows the rotation made zero,
//! add a Wishart draw. A step costs the same for a million rows as for a hundred.

use std::sync::Arc;

use ndarray::Array2;

use super::chain::{Augmented, Chain};
use super::priors::normal_posterior;
use crate::fit::random::Stream;
use crate::fit::{Cholesky, OuterSum, add_scaled, dot};
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::matrix::{row_of, square, zeros};
use crate::likelihood::model::{Conditional, NormalModel, Pulls};

#[derive(Clone)]
pub(super) struct NormalChain<'a> {
    model: &'a NormalModel<'a>,
    /// Its units with a gap, and their rows as a group would have them.
    incomplete: Arc<(Vec<usize>, Vec<f64>)>,
    imputation: Augmented,
    /// Under `theta`, with a law for each group.
    laws: Arc<(Pulls, Vec<Conditional>)>,
    uninformed: Vec<usize>,
    theta: Vec<f64>,
    /// The completed data's cross-products.
    products: Array2<f64>,
}

impl<'a> NormalChain<'a> {
    /// Chains start from independent outcomes whose means are scattered far wider than any posterior.
    pub(crate) fn start(
        model: &'a NormalModel<'a>,
        streams: &mut [Stream],
    ) -> Result<Vec<Self>, Halt> {
        let blank = Augmented::blank(model.sample, 5 * model.row_length(), |_| None)?;
        let has_gaps = |&unit: &usize| {
            !model.groups[model.sample.pattern_of(blank.rows[unit])].unseen.is_empty()
        };
        let units = Vec::from_iter((0..blank.rows.len()).filter(has_gaps));
        let incomplete = Arc::new((units.clone(), model.laid_out(&blank.records.gathered(&units))));
        let uninformed = uninformed(model);
        let chain = |stream: &mut Stream| {
            let mut theta = model.origin();
            (0..model.outcomes.len())
                .for_each(|outcome| theta[outcome * model.terms.width()] = stream.normal());
            let (incomplete, uninformed, laws) =
                (incomplete.clone(), uninformed.clone(), laws(model, &theta));
            Self {
                model,
                incomplete,
                imputation: blank.clone(),
                laws,
                uninformed,
                theta,
                products: zeros(0),
            }
        };
        Ok(streams.iter_mut().map(chain).collect())
    }

    /// A step reads far fewer rows than an imputation fills. Chains that never settle are then found
    /// out almost for nothing, by a first run that imputes no rows.
    pub(crate) fn has_cheap_steps(model: &NormalModel) -> bool {
        let compressed: usize = model.groups.iter().map(|group| group.rows.len()).sum();
        20 * compressed < model.sample.rows()
    }

    fn draw_products(&self, stream: &mut Stream) -> Array2<f64> {
        let (model, (pulls, laws)) = (self.model, &*self.laws);
        let (mut products, zero) =
            (OuterSum::new(model.row_length()), vec![0.0; model.row_length()]);
        let (mut values, mut noise) = (zero.clone(), Vec::new());
        for (group, law) in model.groups.iter().zip(laws) {
            let mut add = |row: &[f64], noise: &mut [f64]| {
                law.place(pulls, row, noise);
                values.copy_from_slice(row);
                group
                    .unseen
                    .iter()
                    .zip(noise)
                    .for_each(|(it, own)| values[model.terms.width() + it] = *own);
                products.add(1.0, &values);
            };
            noise.resize(group.unseen.len(), 0.0);
            for row in &group.rows {
                noise.fill_with(|| stream.normal());
                add(row, &mut noise);
            }
            if let degrees @ 0.5.. = group.mass - group.rows.len() as f64 {
                let rest = bartlett(noise.len(), degrees, stream);
                rest.columns().into_iter().for_each(|column| add(&zero, &mut column.to_vec()));
            }
        }
        products.into_lower()
    }

    /// Under a flat prior on the coefficients and Jeffreys's on the covariance.
    fn draw_parameters(&mut self, stream: &mut Stream) {
        let (width, size) = (self.model.terms.width(), self.model.outcomes.len());
        let (root, rank) = normal_posterior(self.products.clone(), width, &self.uninformed);
        let wishart = Cholesky::from_lower(bartlett(size, self.model.mass - rank, stream));
        let spread_row = |outcome: usize| {
            let mut row = Vec::from_iter((0..size).map(|it| root.at(width + outcome, width + it)));
            wishart.solve_lower(&mut row);
            row
        };
        let spread: Vec<Vec<f64>> = (0..size).map(spread_row).collect();
        let noise = stream.normals(width * size);
        self.theta.clear();
        for (outcome, shares) in spread.iter().enumerate() {
            let mut coefficients =
                Vec::from_iter((0..width).map(|it| root.at(width + outcome, it)));
            coefficients.resize(width + size, 0.0);
            noise
                .chunks_exact(width)
                .zip(shares)
                .for_each(|(noise, &share)| add_scaled(&mut coefficients, share, noise));
            root.solve_upper(&mut coefficients);
            self.theta.extend_from_slice(&coefficients[..width]);
        }
        self.theta.extend(square(size, |a, b| dot(&spread[a], &spread[b])));
    }
}

fn laws(model: &NormalModel, theta: &[f64]) -> Arc<(Pulls, Vec<Conditional>)> {
    let pulls = model.pulls(theta);
    let laws = model.groups.iter().map(|group| pulls.conditional(&group.unseen)).collect();
    Arc::new((pulls, laws))
}

/// The predictors that are aliased in the rows where some outcome is observed.
fn uninformed(model: &NormalModel) -> Vec<usize> {
    let where_seen = |outcome: usize| {
        let groups = model.groups.iter().filter(|group| group.seen.contains(&outcome));
        Cholesky::new(model.products_of(groups))
    };
    let roots: Vec<Cholesky> = (0..model.outcomes.len()).map(where_seen).collect();
    let is_lost =
        |&it: &usize| model.gram.is_kept(it) && roots.iter().any(|root| !root.is_kept(it));
    (0..model.terms.width()).filter(is_lost).collect()
}

/// The lower factor of a standard Wishart draw; singular with fewer degrees of freedom than rows.
fn bartlett(size: usize, degrees: f64, stream: &mut Stream) -> Array2<f64> {
    let mut lower = zeros(size);
    for column in (0..size).take_while(|&column| degrees - column as f64 > 0.5) {
        lower[(column, column)] = stream.chi_squared(degrees - column as f64).sqrt();
        (column + 1..size).for_each(|row| lower[(row, column)] = stream.normal());
    }
    lower
}

impl Chain for NormalChain<'_> {
    fn step(&mut self, _: usize, stream: &mut Stream, _: &Job) -> Result<(), Cancelled> {
        self.products = self.draw_products(stream);
        self.draw_parameters(stream);
        self.laws = laws(self.model, &self.theta);
        Ok(())
    }

    fn moments(&self) -> Vec<(usize, f64)> {
        let rows = self.model.outcomes.iter().zip(self.model.terms.width()..);
        rows.flat_map(|(&variable, place)| {
            row_of(&self.products, place)[..=place].iter().map(move |&sum| (variable, sum))
        })
        .collect()
    }

    fn impute(&mut self, stream: &mut Stream) -> &Augmented {
        let (model, (pulls, laws), (units, rows)) = (self.model, &*self.laws, &*self.incomplete);
        let mut noise = Vec::new();
        for (&unit, row) in units.iter().zip(rows.chunks_exact(model.row_length())) {
            let pattern = model.sample.pattern_of(self.imputation.rows[unit]);
            let unseen = &model.groups[pattern].unseen;
            noise.clear();
            noise.resize_with(unseen.len(), || stream.normal());
            laws[pattern].place(pulls, row, &mut noise);
            for (&outcome, &value) in unseen.iter().zip(&noise) {
                self.imputation.records.nodes[model.outcomes[outcome]][unit] = value;
            }
        }
        &self.imputation
    }

    fn state(&self) -> &Augmented {
        &self.imputation
    }
}
