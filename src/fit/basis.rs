//! The kinds of basis that a model can have.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::thresholds::{
    ROWS_PER_COEFFICIENT, ROWS_PER_LINEAR_COEFFICIENT, ROWS_PER_SPLINE_COEFFICIENT,
};
use super::{Design, DesignColumn, Input, Masses, Rows};
use crate::notice::{Aliased, Unsaturable};

const MOST_CELLS: usize = 1 << 16;

/// What the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// For each model, the richest that its rows support.
    #[default]
    Auto,
    Linear,
    Spline,
    Saturated,
}

impl Basis {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Linear, Self::Spline, Self::Saturated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Linear => "linear",
            Self::Spline => "spline",
            Self::Saturated => "saturated",
        }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Basis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|basis| basis.name() == name) {
            Some(basis) => Ok(basis),
            None => bail!("{name} is not a basis; use auto, linear, spline or saturated"),
        }
    }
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
    pub fn rows_per_coefficient(self) -> f64 {
        match self {
            Self::Intercept | Self::Penalised => 0.0,
            Self::Linear => ROWS_PER_LINEAR_COEFFICIENT,
            Self::Saturated => ROWS_PER_COEFFICIENT,
            Self::Spline => ROWS_PER_SPLINE_COEFFICIENT,
        }
    }
}

/// The intercept and main effects, then the splines' further columns when `curved`.
pub fn additive_columns(inputs: &[&Input], curved: bool) -> Vec<DesignColumn> {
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
pub fn cell_design(inputs: &[&Input]) -> Result<Design, Unsaturable> {
    let mut cells = 1_usize;
    let mut variables = Vec::new();
    for input in inputs {
        let levels =
            input.levels().ok_or_else(|| Unsaturable::Continuous(input.name().to_owned()))?;
        cells = cells.saturating_mul(levels.labels.len());
        variables.push((input.name().to_owned(), levels.clone()));
    }
    if cells > MOST_CELLS {
        return Err(Unsaturable::MoreCellsThan(MOST_CELLS));
    }
    Ok(Design::Cells(variables))
}

/// Each column that earlier ones explain in `rows`, by its place.
/// The first column is the intercept.
pub fn repeated_columns(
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
