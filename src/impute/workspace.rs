//! One completed copy as a matrix.
//!
//! The cross-products of all rows are kept up to date. Those of a variable's observed rows are then
//! a subtraction away, so a fit reads only the rows that miss it.

use std::borrow::Cow;

use ndarray::Array2;

use super::plan::{GapModel, ModelPlan};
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
        let borrowed = |all: &'a [Vec<f64>]| all.iter().map(|it| Cow::Borrowed(&it[..])).collect();
        let mut workspace = Self {
            plan,
            cells: borrowed(&plan.cells),
            columns: borrowed(&plan.columns),
            all: Rows::all(plan.columns[0].len()),
            gram: Array2::zeros([0; 2]),
            coefficients: Vec::new(),
        };
        for (model, cells) in plan.models.iter().zip(cells) {
            workspace.fill(model, cells, |_, _| {});
        }
        workspace.gram =
            Dense::gram_of(&workspace.slices(0..plan.columns.len()), &workspace.all, None);
        workspace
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
        let mut gram = std::mem::take(&mut self.gram);
        self.fill(model, cells, |column, values| {
            let before = missing.products_with(column);
            missing.set(column, values);
            for (other, (after, before)) in
                missing.products_with(column).into_iter().zip(before).enumerate()
            {
                gram[[column.max(other), column.min(other)]] += after - before;
            }
        });
        self.gram = gram;
    }

    /// Calls `changed` with each column that reads the variable, and its new values in the gaps.
    fn fill(&mut self, model: &GapModel, cells: &[f64], mut changed: impl FnMut(usize, &[f64])) {
        if cells.is_empty() {
            return;
        }
        let write = |all: &mut Cow<[f64]>, values: &[f64]| {
            let all = all.to_mut();
            model.missing.indices().zip(values).for_each(|(row, &value)| all[row] = value);
        };
        write(&mut self.cells[model.input], cells);
        for column in (0..self.columns.len()).filter(|&column| self.plan.reads(column, model.input))
        {
            let values = self.plan.products[column].values(&self.cells, &model.missing);
            write(&mut self.columns[column], &values);
            changed(column, &values);
        }
    }
}
