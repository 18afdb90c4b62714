//! Any function of some variables, as a feature of a design.

use std::sync::Arc;

use rayon::prelude::*;

use super::tape::PARALLEL_ROWS;
use super::{DesignColumn, Feature, Input, Rows};
use crate::data::{Column, Values};

/// Takes the number of each variable, or the code of its level, by its place.
pub(crate) type Function = Arc<dyn Fn(&dyn Fn(usize) -> f64) -> f64 + Send + Sync>;

#[derive(derive_more::Debug)]
pub(crate) struct Computed {
    pub label: String,
    pub parts: Vec<Column>,
    /// In each row; NaN where a part is missing.
    pub values: Vec<f64>,
    /// For each part that is a number with two values, those values, since its cells are their codes.
    coded: Vec<Option<Vec<f64>>>,
    #[debug(skip)]
    function: Function,
}

impl Computed {
    pub(crate) fn new(label: String, inputs: &[&Input], function: Function) -> Self {
        let parts = inputs.iter().map(|input| input.column.clone()).collect();
        Self {
            label,
            parts,
            values: Vec::new(),
            coded: inputs.iter().map(|it| it.coded_values()).collect(),
            function,
        }
        .evaluated()
    }

    /// A function of one variable that gives what `of_row` does, for the values that it has in `rows`, and
    /// for any other what it gives for the next below.
    pub(crate) fn tabulated(
        label: String,
        input: &Input,
        rows: &Rows,
        of_row: impl Fn(usize) -> f64,
    ) -> Self {
        let mut table =
            Vec::from_iter(rows.indices().map(|row| (input.column.number(row), of_row(row))));
        table.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        table.dedup_by_key(|it| it.0);
        let function = move |part: &dyn Fn(usize) -> f64| {
            let wanted = part(0);
            let place = table.partition_point(|it| it.0 <= wanted).saturating_sub(1);
            table.get(place).map_or(f64::NAN, |it| it.1)
        };
        Self::new(label, &[input], Arc::new(function))
    }

    fn evaluated(self) -> Self {
        let value = |row: usize| match self.parts.iter().any(|part| part.is_missing(row)) {
            true => f64::NAN,
            false => (self.function)(&|part| self.parts[part].number(row)),
        };
        let rows = (0..self.parts.first().map_or(0, Column::rows)).into_par_iter();
        Self { values: rows.with_min_len(PARALLEL_ROWS).map(value).collect(), ..self }
    }

    /// Where each part has the cell that `cell` gives for its place, as [`Input::cell`] does.
    pub(super) fn at(&self, cell: &dyn Fn(usize) -> f64) -> f64 {
        (self.function)(&|part| match &self.coded[part] {
            Some(values) => values.get(cell(part) as usize).copied().unwrap_or(f64::NAN),
            None => cell(part),
        })
    }

    /// A further function of its values.
    pub(crate) fn then(&self, label: String, outer: Arc<dyn Fn(f64) -> f64 + Send + Sync>) -> Self {
        let known = move |x: f64| if x.is_nan() { x } else { outer(x) };
        let (inner, values) = (
            self.function.clone(),
            self.values.par_iter().with_min_len(PARALLEL_ROWS).map(|&x| known(x)).collect(),
        );
        let function: Function = Arc::new(move |part| known(inner(part)));
        Self { label, parts: self.parts.clone(), values, coded: self.coded.clone(), function }
    }

    /// The same function with `alter` applied to the number `variable`, if it reads that.
    pub(crate) fn altered(
        &self,
        variable: &str,
        alter: impl Fn(&Feature) -> Feature,
    ) -> Option<Arc<Self>> {
        let mut parts = self.parts.clone();
        let part = parts.iter_mut().find(|part| part.name == variable)?;
        let Values::Numeric(values) = &part.values else { return None };
        let altered = alter(&Feature::raw(values.clone()));
        *part =
            Column::numeric(variable, (0..values.len()).map(|row| altered.in_row(row)).collect());
        let (label, coded, function) =
            (self.label.clone(), self.coded.clone(), self.function.clone());
        Some(Arc::new(Self { label, parts, values: Vec::new(), coded, function }.evaluated()))
    }

    /// The first row that has every part, and no finite value.
    pub(crate) fn undefined_row(&self) -> Option<usize> {
        let is_seen = |row: usize| self.parts.iter().all(|part| !part.is_missing(row));
        (0..self.values.len()).find(|&row| !self.values[row].is_finite() && is_seen(row))
    }

    /// The mean and the deviation of its values. The deviation is one if they do not vary.
    pub(crate) fn moments(&self) -> (f64, f64) {
        let seen = Vec::from_iter(self.values.iter().copied().filter(|it| it.is_finite()));
        let deviation = super::variance(&seen).sqrt();
        (super::mean(&seen), if deviation > 0.0 { deviation } else { 1.0 })
    }

    /// With a factor for each part, so that the column names all that it reads.
    pub(crate) fn column(self) -> DesignColumn {
        let of = Arc::new(self);
        let factor = |(place, part): (usize, &Column)| {
            let feature = match place {
                0 => Feature::Computed { of: of.clone(), centre: 0.0, scale: 1.0 },
                _ => Feature::PartOf(of.clone()),
            };
            (part.name.clone(), feature)
        };
        let factors = of.parts.iter().enumerate().map(factor).collect();
        DesignColumn { factors, label: of.label.clone(), shift: 0.0 }
    }
}
