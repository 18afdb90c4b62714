//! A variable of a formula, as columns on a frame's rows.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{Call, Coding, Variable, bases};
use crate::fit::{Computed, DesignColumn, Distribution, Function, Increment, Input};
use crate::question::Frame;
use crate::text;

#[derive(Clone, Debug)]
pub(crate) struct Coded {
    /// A number, a basis, or a dummy for each level with the reference first.
    pub columns: Vec<DesignColumn>,
    pub has_levels: bool,
    /// A dummy for each level, or for each value of a number that has two.
    pub groups: Vec<DesignColumn>,
    pub increment: Increment,
}

/// A call has no finite value in this row of the frame.
#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("{label} has no finite value where {cells}")]
pub(crate) struct Undefined {
    pub label: String,
    pub cells: String,
    pub column: String,
    pub row: usize,
}

impl Coded {
    fn of_levels(label: &str, dummies: Vec<DesignColumn>) -> Self {
        Self {
            groups: dummies.clone(),
            columns: dummies,
            has_levels: true,
            increment: Increment::of_level(label),
        }
    }

    /// Whether no one column's coefficient means anything.
    pub(crate) fn is_a_basis(&self) -> bool {
        !self.has_levels && self.columns.len() > 1
    }
}

impl Variable {
    /// Knots and levels come from the values that were recorded, so they are the same in every copy and resample.
    pub(crate) fn coded(&self, frame: &Frame) -> Result<Coded> {
        let (label, inputs) = (self.label(), frame.inputs_named(self.columns())?);
        let (first, is_factor) = (inputs[0], self.factor_of().is_some());
        let Some(call) = self.call.as_deref().filter(|_| !is_factor || first.levels().is_none())
        else {
            return Ok(match first.raw_column().filter(|_| !is_factor) {
                Some(number) => Coded {
                    columns: vec![number],
                    has_levels: false,
                    groups: first.categories().map(|_| first.dummies()).unwrap_or_default(),
                    increment: Increment::of_number(first),
                },
                None => Coded::of_levels(label, levels_of(first, label)),
            });
        };
        let own = self.numbers(call, &inputs)?;
        let column = |suffix: &str, curve: Arc<dyn Fn(f64) -> f64 + Send + Sync>| {
            own.then(format!("{label}{suffix}"), curve).column()
        };
        if matches!(call.coding, Coding::Number | Coding::Offset) {
            let (is_a_test, deviation) = (call.expression.is_a_test(), own.moments().1);
            let side = |(suffix, value): (&str, f64)| {
                column(suffix, Arc::new(move |x| f64::from(x == value)))
            };
            let groups =
                if is_a_test { [("=0", 0.0), ("=1", 1.0)].map(side).into() } else { Vec::new() };
            let increment = Increment::of_spread(label, deviation, is_a_test);
            return Ok(Coded { columns: vec![own.column()], has_levels: false, groups, increment });
        }
        let curves = frame.curves_of(label, |recorded| {
            bases::of(&call.coding, &self.distribution(call, recorded)?)
                .with_context(|| format!("in {label}"))
        })?;
        let columns =
            Vec::from_iter(curves.iter().map(|(suffix, curve)| column(suffix, curve.clone())));
        Ok(match call.coding {
            Coding::Factor | Coding::Cut { .. } => Coded::of_levels(label, columns),
            _ => Coded {
                columns,
                has_levels: false,
                groups: Vec::new(),
                increment: Increment::of_level(label),
            },
        })
    }

    /// Those of a spline on the rows as they were `recorded`, and nothing for any other variable.
    pub(crate) fn knots(&self, recorded: &Frame) -> Option<Vec<f64>> {
        let call = self.call.as_deref().filter(|it| matches!(it.coding, Coding::Spline { .. }))?;
        bases::knots(&call.coding, &self.distribution(call, recorded).ok()?)
    }

    fn distribution(&self, call: &Call, frame: &Frame) -> Result<Distribution> {
        let values = self.numbers(call, &frame.inputs_named(self.columns())?)?.values;
        let counted = values.into_iter().enumerate().filter(|it| !it.1.is_nan());
        let counted = counted.map(|(row, value)| (value, frame.masses().count(row)));
        Ok(Distribution::of_counts(counted.collect()))
    }

    /// The values of the call's expression, which are finite wherever its parts are observed.
    fn numbers(&self, call: &Call, inputs: &[&Input]) -> Result<Computed> {
        let parts = Vec::from_iter(inputs.iter().map(|input| &input.column));
        let expression = call
            .expression
            .bound(|part| parts[part].levels())
            .with_context(|| format!("in {}", self.label()))?;
        let function: Function = Arc::new(move |part| expression.value(part));
        let own = Computed::new(self.label().to_owned(), inputs, function);
        let Some(row) = own.undefined_row() else { return Ok(own) };
        let cells = text::list(
            parts.iter().map(|it| format!("{} is {}", it.name, it.cell(row).unwrap_or_default())),
        );
        bail!(Undefined { label: own.label, cells, column: parts[0].name.clone(), row })
    }
}

/// A dummy for each level or value of `input`, under `label`.
fn levels_of(input: &Input, label: &str) -> Vec<DesignColumn> {
    let dummies = match input.categories() {
        Some(_) => input.dummies(),
        None => input.values().into_iter().filter_map(|value| input.step(value)).collect(),
    };
    let renamed =
        |it: DesignColumn| DesignColumn { label: it.label.replacen(input.name(), label, 1), ..it };
    dummies.into_iter().map(renamed).collect()
}
