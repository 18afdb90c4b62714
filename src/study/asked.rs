//! The question, with what it leaves to the graph and the data settled.

use anyhow::{Result, bail};

use super::Study;
use crate::question::{Estimand, Frame, Undefined};

impl Study {
    /// What verdicts and estimates are about. `estimand` stays as it was typed, and is what is saved.
    pub(crate) fn asked(&self) -> Option<Estimand> {
        let mut asked = self.estimand.clone()?;
        // A failure here was reported when the question was set.
        asked.expand(self.other_columns()).ok()?;
        if let Estimand::Effect(effect) = &mut asked {
            self.settle_confounders(effect);
        }
        Some(asked)
    }

    /// Writes out any `.` of the question's formula, so that it means the same under every graph that follows.
    pub(crate) fn expand_formula(&mut self) -> Result<()> {
        let columns = self.other_columns();
        self.estimand.iter_mut().try_for_each(|estimand| estimand.expand(columns.clone()))
    }

    fn other_columns(&self) -> Vec<String> {
        let mut names = self.graph.variable_names();
        names.retain(|name| self.population.strata.as_ref() != Some(name));
        names
    }

    /// Fails, with the line, where a formula computes something that is no number, such as the logarithm of zero.
    pub(super) fn check_formula(&self, asked: &Estimand, frame: &Frame) -> Result<()> {
        let table = self.table()?;
        let mut calls = asked.variables().into_iter().filter(|it| it.as_plain().is_none());
        let Err(error) = calls.try_for_each(|it| it.coded(frame).map(drop)) else { return Ok(()) };
        let Some(undefined) = error.downcast_ref::<Undefined>() else { return Err(error) };
        let row = frame.origins().find(|it| it.1 == undefined.row).map_or(0, |it| it.0);
        bail!(
            "{}, {}: {undefined}",
            table.source().name,
            table.cell_location(&undefined.column, row)
        )
    }
}
