//! The kinds of basis that a model can have.

use crate::choice::choices;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::thresholds::{
    ROWS_PER_COEFFICIENT, ROWS_PER_LINEAR_COEFFICIENT, ROWS_PER_SPLINE_COEFFICIENT,
};
use super::{Design, DesignColumn, Input, Masses, Rows};
use crate::notice::{Aliased, Unsaturable, require};

const MOST_CELLS: usize = 1 << 16;

choices! {
    /// What the user asks for.
    #[derive(Default)]
    Basis, "a basis":
    /// For each model, the richest that its rows support.
    #[default]
    Auto = "auto",
    Linear = "linear",
    Spline = "spline",
    Saturated = "saturated",
}

/// What a model got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Intercept,
    /// Linear, with Firth's penalty.
    Penalised,
    Linear,
    Spline,
    Saturated,
}

impl Form {
    /// Rows that `auto` wants for each coefficient before it picks this form.
    pub(crate) fn rows_per_coefficient(self) -> f64 {
        match self {
            Self::Intercept | Self::Penalised => 0.0,
            Self::Linear => ROWS_PER_LINEAR_COEFFICIENT,
            Self::Saturated => ROWS_PER_COEFFICIENT,
            Self::Spline => ROWS_PER_SPLINE_COEFFICIENT,
        }
    }
}

/// The intercept and main effects, then the splines' further columns when `curved`.
pub(crate) fn additive_columns(inputs: &[&Input], curved: bool) -> Vec<DesignColumn> {
    let mut columns = vec![DesignColumn::intercept()];
    // The first call reads each input whole, for its moments and knots.
    let of_each = |columns: fn(&Input) -> Vec<DesignColumn>| {
        inputs.par_iter().map(|input| columns(input)).collect::<Vec<_>>().into_iter().flatten()
    };
    columns.extend(of_each(Input::linear_columns));
    if curved {
        columns.extend(of_each(Input::curve_columns));
    }
    columns
}

/// The saturated design, or why there is none.
pub(crate) fn cell_design(inputs: &[&Input]) -> Result<Design, Unsaturable> {
    let mut cells = 1_usize;
    let mut variables = Vec::new();
    for input in inputs {
        let levels =
            input.levels().ok_or_else(|| Unsaturable::Continuous(input.name().to_owned()))?;
        cells = cells.saturating_mul(levels.labels.len());
        variables.push((input.name().to_owned(), levels.clone()));
    }
    require!(cells <= MOST_CELLS, Unsaturable::MoreCellsThan(MOST_CELLS));
    Ok(Design::Cells(variables))
}

/// Each column that earlier ones explain in `rows`, by its place.
/// The first column is the intercept.
pub(crate) fn repeated_columns(
    columns: &[DesignColumn],
    masses: &Masses,
    rows: &Rows,
) -> Vec<(usize, Aliased)> {
    let gram = Design::Columns(columns.to_vec()).gram(masses, rows, None);
    let factor = gram.factor();
    let explain = |dropped: usize| {
        let products: Vec<f64> = (0..columns.len()).map(|j| gram.at(j, dropped)).collect();
        let shares = factor.solve(&products);
        let matters =
            |&j: &usize| shares[j].powi(2) * gram.at(j, j) > 1e-8 * gram.at(dropped, dropped);
        let partners = (1..columns.len()).filter(matters).map(|j| columns[j].label.clone());
        (dropped, Aliased { column: columns[dropped].label.clone(), partners: partners.collect() })
    };
    factor.dropped().map(explain).collect()
}
