//! From the terms of a formula to the columns of a design.

use anyhow::{Result, ensure};

use super::{Frame, Predictors};
use crate::fit::{Design, DesignColumn, Rows};

/// Past this many, a table of estimates is no longer read, and its variances take long.
pub(super) const MOST_COEFFICIENTS: usize = 400;

impl Predictors {
    /// The intercept, and then the columns of each term.
    ///
    /// As in R, a categorical variable loses its reference level only when the term without it is
    /// in the model.
    pub(crate) fn design_columns(&self, frame: &Frame) -> Result<Vec<DesignColumn>> {
        let mut columns = vec![DesignColumn::intercept()];
        for term in &self.terms {
            let mut products = vec![DesignColumn::intercept()];
            for name in term {
                let input = frame.input(name)?;
                let rest: Vec<String> =
                    term.iter().filter(|other| *other != name).cloned().collect();
                let own = match input.raw_column() {
                    Some(number) => vec![number],
                    None => input
                        .dummies()
                        .into_iter()
                        .skip(usize::from(rest.is_empty() || self.has_term(&rest)))
                        .collect(),
                };
                ensure!(
                    columns.len() + products.len() * own.len() <= MOST_COEFFICIENTS,
                    "a regression may have at most {MOST_COEFFICIENTS} coefficients, and {name} takes it past that"
                );
                products = own
                    .iter()
                    .flat_map(|own| products.iter().map(move |product| product.times(own)))
                    .collect();
            }
            columns.extend(products);
        }
        Ok(columns)
    }

    /// The intercept, and then its other columns less their means in `rows`.
    pub(crate) fn centred_columns(&self, frame: &Frame, rows: &Rows) -> Result<Vec<DesignColumn>> {
        let mut columns = self.design_columns(frame)?;
        // Centring keeps years and timestamps from costing digits.
        let sums = Design::Columns(columns.clone()).transposed(frame.masses(), rows, None);
        columns
            .iter_mut()
            .zip(&sums)
            .skip(1)
            .for_each(|(column, sum)| column.shift = sum / sums[0]);
        Ok(columns)
    }
}
