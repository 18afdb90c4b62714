//! From the terms of a formula to the columns of a design.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::variable::Coded;
use super::{Frame, Predictors, Variable};
use crate::fit::{Design, DesignColumn, Rows};

/// Past this many, a table of estimates is no longer read, and its variances take long.
pub(super) const MOST_COEFFICIENTS: usize = 400;

/// Some predictors on a frame's rows.
pub(super) struct ModelMatrix {
    pub variables: Vec<Coded>,
    /// Each term's variables, by their places.
    pub terms: Vec<Vec<usize>>,
    /// For each column, the place of each of its variables and of that one's own column. The intercept has none.
    pub columns: Vec<Vec<(usize, usize)>>,
}

impl ModelMatrix {
    /// As in R, a categorical variable loses its reference level only when the term without it is in the model.
    pub(super) fn new(predictors: &Predictors, frame: &Frame) -> Result<Self> {
        let all = predictors.variables();
        let variables: Vec<Coded> = all.iter().map(|it| it.coded(frame)).try_collect()?;
        let (mut terms, mut columns) = (Vec::new(), vec![Vec::new()]);
        for term in predictors.terms() {
            let places =
                Vec::from_iter(term.iter().filter_map(|own| all.iter().position(|it| *it == own)));
            let mut products = vec![Vec::new()];
            for (variable, &place) in term.iter().zip(&places) {
                let rest: Vec<Variable> =
                    term.iter().filter(|it| *it != variable).cloned().collect();
                let has_reference =
                    variables[place].has_levels && (rest.is_empty() || predictors.has_term(&rest));
                let own = usize::from(has_reference)..variables[place].columns.len();
                ensure!(
                    columns.len() + products.len() * own.len() <= MOST_COEFFICIENTS,
                    "a regression may have at most {MOST_COEFFICIENTS} coefficients, and {} takes it past that",
                    variable.label()
                );
                products = own
                    .cartesian_product(&products)
                    .map(|(own, product)| [&product[..], &[(place, own)]].concat())
                    .collect();
            }
            columns.extend(products);
            terms.push(places);
        }
        Ok(Self { variables, terms, columns })
    }

    pub(super) fn design_columns(&self) -> Vec<DesignColumn> {
        let times = |product: DesignColumn, &(variable, own): &(usize, usize)| {
            product.times(&self.variables[variable].columns[own])
        };
        self.columns
            .iter()
            .map(|parts| parts.iter().fold(DesignColumn::intercept(), times))
            .collect()
    }

    /// A dummy for each level, and each cell of an interaction, whose mean the coefficients can move alone.
    pub(super) fn cells(&self) -> Vec<DesignColumn> {
        let is_a_term = |wanted: &[usize]| {
            wanted.is_empty()
                || self.terms.iter().any(|it| it.iter().sorted().eq(wanted.iter().sorted()))
        };
        let is_free = |term: &&Vec<usize>| {
            term.iter().all(|&it| self.variables[it].has_levels)
                || term.iter().copied().powerset().all(|it| is_a_term(&it))
        };
        let cells = |term: &Vec<usize>| {
            let each = term.iter().map(|&it| &self.variables[it].groups).multi_cartesian_product();
            Vec::from_iter(each.map(|all| {
                all.into_iter().fold(DesignColumn::intercept(), |cell, it| cell.times(it))
            }))
        };
        self.terms.iter().filter(is_free).flat_map(cells).collect()
    }
}

impl Predictors {
    /// The intercept, and then the columns of each term.
    pub(crate) fn design_columns(&self, frame: &Frame) -> Result<Vec<DesignColumn>> {
        Ok(ModelMatrix::new(self, frame)?.design_columns())
    }

    /// The intercept, and then its other columns less their means in `rows`.
    pub(crate) fn centred_columns(&self, frame: &Frame, rows: &Rows) -> Result<Vec<DesignColumn>> {
        let mut columns = self.design_columns(frame)?;
        centre(&mut columns, frame, rows);
        Ok(columns)
    }
}

/// Centring keeps years and timestamps from costing digits. The first column is the intercept.
pub(super) fn centre(columns: &mut [DesignColumn], frame: &Frame, rows: &Rows) {
    let sums = Design::Columns(columns.to_vec()).transposed(frame.masses(), rows, None);
    columns.iter_mut().zip(&sums).skip(1).for_each(|(column, sum)| column.shift = sum / sums[0]);
}
