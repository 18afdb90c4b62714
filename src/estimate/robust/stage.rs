//! One step at which people go missing, and what its candidate models share.

use crate::estimate::candidates::{Candidate, Candidates};
use crate::estimate::context::{Context, Settings};
use crate::fit::{Basis, Design, Rows};
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject, RobustReason};
use crate::question::Formula;

/// A visit, or the one step from all rows to the complete ones.
pub(crate) struct Stage {
    /// What those who leave here miss, and its indicators.
    pub variables: Vec<String>,
    pub indicators: Vec<String>,
    /// What its outcome models are of.
    pub subject: ModelSubject,
    /// All rows, or those that stayed at the stage before. Any that neither stay nor leave are known
    /// to be outside the subgroup.
    pub at_risk: Rows,
    pub staying: Rows,
    pub leaving: Rows,
    /// All that is known of those at risk, and the part of it that the graph lets leaving depend on.
    pub history: Vec<String>,
    pub causes: Vec<String>,
}

impl Stage {
    /// For each row at risk, one if it stays or leaves, and otherwise zero.
    pub(super) fn followed(&self) -> Vec<f64> {
        if self.staying.len() + self.leaving.len() == self.at_risk.len() {
            return vec![1.0; self.at_risk.len()];
        }
        let is_in = |rows: &Rows, row: &u32| rows.binary_search(row).is_ok();
        let is_followed = |row| is_in(&self.staying, row) || is_in(&self.leaving, row);
        self.at_risk.iter().map(|row| f64::from(is_followed(row))).collect()
    }

    pub(super) fn is_called(&self, name: &String) -> bool {
        self.variables.contains(name) || self.indicators.contains(name)
    }

    /// Those of the formula's terms that are known by now.
    pub(super) fn design(&self, formula: &Formula, context: Context) -> Result<Design, Halt> {
        let known = formula.predictors.within(&self.history);
        Ok(Design::Columns(known.centred_columns(context.frame, &self.staying)?))
    }

    /// Fails if a formula names a variable that is not known by now.
    pub(super) fn check(&self, candidate: &Candidate) -> Result<(), FitReason> {
        let Candidate::Terms(formula) = candidate else { return Ok(()) };
        let unknown =
            formula.predictors.columns().into_iter().find(|name| !self.history.contains(name));
        unknown.map_or(Ok(()), |variable| {
            let (candidate, missing) = (candidate.to_string(), self.variables.clone());
            Err(RobustReason::UnknownInput { candidate, variable, missing }.into())
        })
    }
}

/// The settings with `basis` for every model.
pub(super) fn with_basis(settings: &Settings, basis: Basis) -> Settings {
    Settings { response_basis: basis, outcome_basis: basis, ..settings.clone() }
}

pub(super) fn listed(candidates: &Option<Candidates>) -> Option<&[Candidate]> {
    candidates.as_ref().map(|candidates| &candidates.0[..])
}
