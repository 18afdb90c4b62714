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
use crate::fit::{Cholesky, add_outer, add_scaled, dot};
use crate::job::Halt;
use crate::likelihood::matrix::{row_of, square, zeros};
use crate::likelihood::model::{Conditional, NormalModel};

#[derive(Clone)]
pub(super) struct NormalChain<'a> {
    model: &'a NormalModel<'a>,
    blank: Arc<Augmented>,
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
        let blank = Arc::new(Augmented::blank(model.sample, |_| None)?);
        let uninformed = uninformed(model);
        let chain = |stream: &mut Stream| {
            let mut theta = model.origin();
            (0..model.outcomes.len())
                .for_each(|outcome| theta[outcome * model.terms.width()] = stream.normal());
            let (blank, uninformed) = (Arc::clone(&blank), uninformed.clone());
            Self { model, blank, uninformed, theta, products: zeros(0) }
        };
        Ok(streams.iter_mut().map(chain).collect())
    }

    fn laws(&self) -> impl Iterator<Item = Conditional> {
        self.model
            .groups
            .iter()
            .map(|group| self.model.conditional(&self.theta, &group.unseen, &group.seen))
    }

    fn draw_products(&self, stream: &mut Stream) -> Array2<f64> {
        let mut products = zeros(self.model.row_length());
        let mut values = vec![0.0; self.model.row_length()];
        for (group, law) in self.model.groups.iter().zip(self.laws()) {
            let mut noise = vec![0.0; group.unseen.len()];
            for row in &group.rows {
                values.copy_from_slice(row);
                noise.fill_with(|| stream.normal());
                law.fill(&noise, &mut values);
                add_outer(&mut products, 1.0, &values);
            }
            let rest = bartlett(noise.len(), group.mass - group.rows.len() as f64, stream);
            for column in 0..noise.len() {
                values.fill(0.0);
                noise.iter_mut().enumerate().for_each(|(row, noise)| *noise = rest[(row, column)]);
                law.fill(&noise, &mut values);
                add_outer(&mut products, 1.0, &values);
            }
        }
        products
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
    fn step(&mut self, _: usize, stream: &mut Stream) {
        self.products = self.draw_products(stream);
        self.draw_parameters(stream);
    }

    fn moments(&self) -> Vec<(usize, f64)> {
        let rows = self.model.outcomes.iter().zip(self.model.terms.width()..);
        rows.flat_map(|(&variable, place)| {
            row_of(&self.products, place)[..=place].iter().map(move |&sum| (variable, sum))
        })
        .collect()
    }

    fn impute(&self, stream: &mut Stream) -> Augmented {
        let mut imputation = Augmented::clone(&self.blank);
        let laws: Vec<Conditional> = self.laws().collect();
        let (mut values, mut noise) = (vec![0.0; self.model.row_length()], Vec::new());
        for (unit, &row) in self.blank.rows.iter().enumerate() {
            let pattern = self.model.sample.pattern_of(row as usize);
            let unseen = &self.model.groups[pattern].unseen;
            if !unseen.is_empty() {
                noise.clear();
                noise.resize_with(unseen.len(), || stream.normal());
                self.model.lay_out(imputation.record(unit), &mut values);
                laws[pattern].fill(&noise, &mut values);
                self.model.write_back(unseen, &values, imputation.record_mut(unit));
            }
        }
        imputation
    }

    fn size(&self) -> usize {
        self.blank.rows.len()
    }
}
