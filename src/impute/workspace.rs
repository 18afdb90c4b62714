//! One completed copy as a matrix.
//!
//! The cross-products of all rows are kept up to date. Those of a variable's observed rows are then
//! a subtraction away, so a fit reads only the rows that miss it.

use std::borrow::Cow;

use ndarray::Array2;

use super::plan::{GapModel, ModelPlan};
use super::product::Product;
use crate::fit::{Dense, Rows};

pub(super) struct Workspace<'a> {
    pub plan: &'a ModelPlan,
    pub cells: Vec<Cow<'a, [f64]>>,
    pub columns: Vec<Cow<'a, [f64]>>,
    pub all: Rows,
    /// The lower triangle.
    pub gram: Array2<f64>,
    /// Of an outcome that is not normal, from the last sweep.
    pub coefficients: Vec<f64>,
}

impl<'a> Workspace<'a> {
    /// With the gaps of each model filled by `cells`.
    pub(crate) fn new(plan: &'a ModelPlan, cells: &[Vec<f64>]) -> Self {
        let mut filled = Vec::from_iter(plan.cells.iter().map(|it| Cow::Borrowed(&it[..])));
        plan.models
            .iter()
            .zip(cells)
            .for_each(|(model, cells)| write(&mut filled[model.input], model, cells));
        let all = Rows::all(filled.first().map_or(0, |cells| cells.len()));
        let column = |(fixed, product): (&'a Option<Vec<f64>>, &Product)| {
            fixed
                .as_deref()
                .map_or_else(|| Cow::Owned(product.values(&filled, &all)), Cow::Borrowed)
        };
        let columns = Vec::from_iter(plan.columns.iter().zip(&plan.products).map(column));
        let gram = Dense::gram_of(&Vec::from_iter(columns.iter().map(|it| &**it)), &all, None);
        Self { plan, cells: filled, columns, all, gram, coefficients: Vec::new() }
    }

    /// For each model, its cells in the rows that miss it.
    pub(crate) fn imputed(&self) -> Vec<Vec<f64>> {
        let of = |model: &GapModel| {
            model.missing.indices().map(|row| self.cells[model.input][row]).collect()
        };
        self.plan.models.iter().map(of).collect()
    }

    pub(crate) fn slices(&self, columns: impl IntoIterator<Item = usize>) -> Vec<&[f64]> {
        columns.into_iter().map(|column| &*self.columns[column]).collect()
    }

    pub(crate) fn variance(&self, column: usize) -> f64 {
        let rows = self.all.len() as f64;
        (self.gram[[column, column]] / rows - (self.gram[[column, 0]] / rows).powi(2)).max(0.0)
    }

    /// Every column in the rows that miss a model's variable.
    pub(crate) fn gather(&self, model: &GapModel) -> Dense {
        Dense::gather(&self.slices(0..self.columns.len()), &model.missing)
    }

    /// Gives a model's gaps new `cells`. `missing` is what [`Workspace::gather`] gave for it.
    pub(crate) fn replace(&mut self, model: &GapModel, cells: &[f64], mut missing: Dense) {
        write(&mut self.cells[model.input], model, cells);
        for column in (0..self.columns.len()).filter(|&column| self.plan.reads(column, model.input))
        {
            let values = self.plan.products[column].values(&self.cells, &model.missing);
            write(&mut self.columns[column], model, &values);
            let before = missing.products_with(column);
            missing.set(column, &values);
            for (other, (after, before)) in
                missing.products_with(column).into_iter().zip(before).enumerate()
            {
                self.gram[[column.max(other), column.min(other)]] += after - before;
            }
        }
    }
}

/// Puts `values` in the rows that miss a model's variable.
fn write(all: &mut Cow<[f64]>, model: &GapModel, values: &[f64]) {
    if !values.is_empty() {
        let all = all.to_mut();
        model.missing.indices().zip(values).for_each(|(row, &value)| all[row] = value);
    }
}
