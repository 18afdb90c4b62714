//! Each candidate's chance of staying at a stage.

use std::sync::Arc;

use super::stage::{Stage, listed, with_basis};
use crate::estimate::candidates::Candidate;
use crate::estimate::context::Context;
use crate::estimate::odds_model::{OddsModel, OddsRequest};
use crate::fit::thresholds::LEAST_FOR_TREES;
use crate::fit::{Basis, Boosting, Folds, Forest, Form, Loss, ModelId, Rows, Tape, Var};
use crate::job::Halt;
use crate::notice::{FitReason, Qualifier};

pub(super) struct Responses<'a> {
    pub stage: &'a Stage,
    pub folds: &'a Folds,
    pub context: Context<'a>,
}

impl Responses<'_> {
    /// The candidates for this stage, each with its chance of leaving in the rows at risk.
    pub(super) fn fit(&self, tape: &mut Tape) -> Result<Vec<(Candidate, Var)>, Halt> {
        let Some(candidates) = listed(&self.context.settings.response_models) else {
            return self.defaults(tape);
        };
        let applies = |it: &&Candidate| it.target().is_none_or(|name| self.stage.is_called(name));
        let fit = |it: &Candidate| Ok((it.clone(), self.chances(it, tape)?));
        candidates.iter().filter(applies).map(fit).collect()
    }

    /// The model of `dr`, the plainer ones inside it, and trees. A saturated model cannot be wrong, and
    /// needs no others.
    fn defaults(&self, tape: &mut Tape) -> Result<Vec<(Candidate, Var)>, Halt> {
        let (basis, masses) = (self.context.settings.response_basis, self.context.frame.masses());
        let own = self.on_basis(basis, tape)?;
        let rarer = masses.count_of(&self.stage.leaving).min(masses.count_of(&self.stage.staying));
        let (is_curved, has_added) = (own.form == Form::Spline, !own.added.is_empty());
        let others = [
            (Candidate::Basis(Basis::Linear), is_curved || own.form == Form::Linear && has_added),
            (Candidate::Basis(Basis::Spline), is_curved && has_added),
            (Candidate::Trees, rarer >= LEAST_FOR_TREES),
        ];
        let named = if own.form == Form::Saturated { Basis::Saturated } else { basis };
        let mut fitted = vec![(Candidate::Basis(named), self.predicted(own.fit, tape))];
        if !matches!(own.form, Form::Saturated | Form::Intercept) {
            for (candidate, _) in others.into_iter().filter(|&(_, is_wanted)| is_wanted) {
                let chances = Halt::split(self.chances(&candidate, tape))?;
                fitted.extend(chances.ok().map(|chances| (candidate, chances)));
            }
        }
        Ok(fitted)
    }

    fn chances(&self, candidate: &Candidate, tape: &mut Tape) -> Result<Var, Halt> {
        let fit = match candidate {
            Candidate::Trees => return self.by_trees(tape),
            Candidate::Basis(basis) => self.on_basis(*basis, tape)?.fit,
            Candidate::Terms(formula) => {
                let (design, request) = (self.stage.design(formula, self.context)?, self.request());
                let sides = [&request.reference, &request.target];
                let fit = tape.fit_odds(Arc::new(design), Loss::Logistic, false, sides, None)?;
                fit.ok_or_else(|| FitReason::NotConverged(request.subject()))?.0
            }
        };
        Ok(self.predicted(fit, tape))
    }

    fn request(&self) -> OddsRequest {
        OddsRequest {
            indicators: self.stage.indicators.clone(),
            qualifier: Qualifier::default(),
            inputs: self.stage.causes.clone(),
            loss: Loss::Logistic,
            reference: self.stage.staying.clone().into(),
            target: self.stage.leaving.clone().into(),
            key: None,
        }
    }

    fn on_basis(&self, basis: Basis, tape: &mut Tape) -> Result<OddsModel, Halt> {
        let settings = &with_basis(self.context.settings, basis);
        self.request().fit(tape, Context { settings, ..self.context })
    }

    fn predicted(&self, fit: ModelId, tape: &mut Tape) -> Var {
        let log_odds = tape.predict(fit, &self.stage.at_risk);
        tape.expit(log_odds)
    }

    fn by_trees(&self, tape: &mut Tape) -> Result<Var, Halt> {
        let (Stage { at_risk, leaving, causes, .. }, frame) = (self.stage, self.context.frame);
        let inputs = frame.inputs_named(causes)?;
        if inputs.is_empty() {
            return Ok(tape.constant(at_risk, 0.0));
        }
        let followed = at_risk.iter().zip(self.stage.followed()).filter(|&(_, is)| is > 0.0);
        let known: Rows = followed.map(|(&row, _)| row).collect();
        let left =
            Vec::from_iter(known.iter().map(|it| f64::from(leaving.binary_search(it).is_ok())));
        let forest = Forest::new(&inputs, at_risk, frame.masses(), self.folds);
        let chances = forest.predict(Boosting::OF_CHANCES, (&known, &left), self.context.job)?;
        Ok(tape.data(at_risk, chances))
    }
}
