//! Numbers that are imputed on the scale that the question takes them on, such as that of their logarithm.
//!
//! Every value that is drawn is one that was observed, so a table turns it back exactly.

use std::sync::Arc;

use anyhow::Result;

use super::guide::Guide;
use crate::data::Column;
use crate::fit::Input;
use crate::question::{Estimand, Frame, Variable};

pub(super) struct Rescaled {
    pub input: usize,
    pub call: Variable,
    /// Each value of the call with the number's own, by the former.
    originals: Vec<(f64, f64)>,
}

impl Rescaled {
    /// Puts in the place of each number the one call that `question` has of it, where that keeps its values apart
    /// and in order.
    pub(super) fn all(guide: &mut Guide, question: &Estimand, frame: &Frame) -> Result<Vec<Self>> {
        let (variables, mut all) = (question.variables(), Vec::new());
        for &call in variables.iter().filter(|it| it.as_plain().is_none() && it.is_one_number()) {
            let [name] = call.columns() else { continue };
            let Some(input) = guide.find(name) else { continue };
            let is_alone = variables.iter().all(|&it| it == call || !it.columns().contains(name))
                && frame.subgroup().iter().all(|test| test.column != *name)
                && guide.parts(input).is_none()
                && !(0..guide.variables).any(|other| guide.is_computed_from(other, input));
            let own = guide.inputs[input].clone();
            if !is_alone || own.categories().is_some() {
                continue;
            }
            let column = call.coded(frame)?.columns.remove(0);
            let mut originals = Vec::from_iter(
                own.rising()
                    .iter()
                    .map(|&row| (column.in_row(row as usize), own.cell(row as usize))),
            );
            originals.dedup_by_key(|it| it.1);
            if originals.first().map(|it| it.0) > originals.last().map(|it| it.0) {
                originals.reverse();
            }
            if originals.is_sorted_by(|a, b| a.0 < b.0) {
                let values = frame.all().indices().map(|row| column.in_row(row)).collect();
                guide.inputs[input] =
                    Arc::new(Input::new(Column::numeric(name, values), frame.masses()));
                all.push(Self { input, call: call.clone(), originals });
            }
        }
        Ok(all)
    }

    pub(super) fn original(&self, drawn: f64) -> f64 {
        let place = self.originals.partition_point(|it| it.0 < drawn);
        self.originals[place.min(self.originals.len() - 1)].1
    }
}
