//! How a computed column follows from the cells of its parts.

use std::sync::Arc;

use crate::data::Expression;
use crate::fit::Input;

pub(super) struct Recipe {
    /// The places of the inputs that it reads.
    pub parts: Vec<usize>,
    expression: Expression,
    /// The values of each part that is a number with two, whose cells are their codes.
    coded: Vec<Option<Vec<f64>>>,
}

impl Recipe {
    /// Nothing unless `input` is computed, and all of its parts are among `inputs`.
    pub(super) fn of(input: &Input, inputs: &[Arc<Input>]) -> Option<Self> {
        let formula = input.column.formula()?;
        let find = |name: &String| inputs.iter().position(|it| it.name() == name);
        let parts: Vec<usize> = formula.parts.iter().map(find).collect::<Option<_>>()?;
        let expression = formula.bound(|at| inputs[parts[at]].column.levels()).ok()?;
        Some(Self {
            coded: parts.iter().map(|&it| inputs[it].coded_values()).collect(),
            parts,
            expression,
        })
    }

    /// Given the cell of each input.
    pub(super) fn value(&self, cell: &dyn Fn(usize) -> f64) -> f64 {
        self.expression.value(&|place| {
            let cell = cell(self.parts[place]);
            self.coded[place].as_ref().map_or(cell, |values| values[cell as usize])
        })
    }
}
