//! One model of the odds of being missing, with the basis that its rows support.

use std::sync::Arc;

use super::context::{Context, Settings, Solved, key_of};
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::fit::{
    Basis, Design, DesignColumn, Form, Input, Loss, ModelId, OddsFit, Screen, Side, Tape,
    additive_columns, cell_design,
};
use crate::job::Halt;
use crate::notice::{AddedTerm, FitReason, ModelSubject, Qualifier};
use crate::question::Predictors;

pub(super) const MOST_COLUMNS: usize = 600;

#[derive(Clone, Debug)]
pub(super) struct OddsRequest {
    /// The indicators that are missing in the target rows and observed in the reference rows.
    pub indicators: Vec<String>,
    pub qualifier: Qualifier,
    pub inputs: Vec<String>,
    pub loss: Loss,
    pub reference: Side,
    pub target: Side,
    /// Stands for the rows, weights, inputs and basis in the memo. Without one nothing is remembered.
    pub key: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct OddsModel {
    pub request: OddsRequest,
    pub form: Form,
    /// The terms that the data called for beyond the form's own.
    pub added: Vec<AddedTerm>,
    pub fit: ModelId,
    pub solution: Arc<OddsFit>,
}

impl Settings {
    /// A linear basis is linear in the terms that were typed for an effect's confounders. Any other finds its
    /// own curves.
    fn typed_terms(&self) -> Option<&Predictors> {
        self.adjustment.as_ref().filter(|_| self.response_basis == Basis::Linear)
    }
}

impl OddsRequest {
    /// Fits the log odds of target against reference rows.
    pub(crate) fn fit(self, tape: &mut Tape, context: Context) -> Result<OddsModel, Halt> {
        let sides = [&self.reference, &self.target];
        let key = self.key.map(|key| key_of((key, context.settings.typed_terms())));
        let (fit, solved) = match key.and_then(|key| context.memo.solved.get(key)) {
            Some(solved) => {
                let Solved { design, solution, .. } = solved.clone();
                (tape.record_odds(design, self.loss, sides, solution), solved)
            }
            None => {
                let (fit, solved) = self.solve(tape, context)?;
                key.into_iter().for_each(|key| context.memo.solved.put(key, solved.clone()));
                (fit, solved)
            }
        };
        let Solved { form, added, solution, .. } = solved;
        Ok(OddsModel { request: self, form, added, fit, solution })
    }

    pub(crate) fn subject(&self) -> ModelSubject {
        ModelSubject::Odds(self.indicators.clone(), self.qualifier.clone())
    }

    /// The design that [`OddsRequest::fit`] would try first, for a model that is fitted some other way.
    pub(crate) fn richest(&self, context: Context) -> Result<(Form, Design, Vec<AddedTerm>), Halt> {
        let (form, design) = self.candidates(context)?.swap_remove(0);
        Ok(self.shaped(form, &design, context)?.unwrap_or((form, design, Vec::new())))
    }

    fn solve(&self, tape: &mut Tape, context: Context) -> Result<(ModelId, Solved), Halt> {
        if self.reference.rows.is_empty() || self.target.rows.is_empty() {
            return Err(FitReason::NoRowsToFit(self.subject()).into());
        }
        let plain = self.candidates(context)?;
        let shaped = plain.first().map(|(form, design)| self.shaped(*form, design, context));
        let plain = plain.into_iter().map(|(form, design)| (form, design, Vec::new()));
        for (form, design, added) in shaped.transpose()?.flatten().into_iter().chain(plain) {
            let (design, mark) = (Arc::new(design), tape.mark());
            let (is_penalised, sides) = (form == Form::Penalised, [&self.reference, &self.target]);
            let model = key_of((self.subject(), &self.inputs, design.width()));
            let near = context.memo.near(model);
            match tape.fit_odds(design.clone(), self.loss, is_penalised, sides, near.as_deref())? {
                // Terms that nobody asked for must not be what makes rows unsupported.
                Some((_, solution)) if !added.is_empty() && solution.strands_rows() => {
                    tape.rewind(mark);
                }
                Some((fit, solution)) => {
                    context.memo.keep_near(model, &solution);
                    return Ok((fit, Solved { form, added, design, solution }));
                }
                None => {}
            }
        }
        Err(FitReason::NotConverged(self.subject()).into())
    }

    /// `design` with the further terms that the data call for, if there are any. The rows' weights
    /// play no part, so that an estimate is continuous in a tilt.
    fn shaped(
        &self,
        form: Form,
        design: &Design,
        context: Context,
    ) -> Result<Option<(Form, Design, Vec<AddedTerm>)>, Halt> {
        let is_open = context.settings.response_basis == Basis::Auto && self.loss == Loss::Logistic;
        if !(is_open && matches!(form, Form::Penalised | Form::Linear | Form::Spline)) {
            return Ok(None);
        }
        let inputs = &context.frame.inputs_named(&self.inputs)?;
        let groups =
            self.inputs.iter().position(|name| context.settings.groups.as_ref() == Some(name));
        let screen = Screen {
            inputs,
            masses: context.frame.masses(),
            is_curved: form == Form::Spline,
            strata: context.frame.strata_of_clusters(),
        };
        let sides = [&self.reference.rows, &self.target.rows];
        let key = (self.subject(), &self.inputs, screen.is_curved);
        let shapes = context.memo.shapes(key, || screen.for_odds(sides, groups, context.job))?;
        let further = shapes.iter().flat_map(|shape| shape.columns(inputs));
        let kept = design
            .columns()
            .iter()
            .filter(|column| !shapes.iter().any(|it| it.replaces(column, inputs)));
        let design = Design::Columns(kept.cloned().chain(further).collect());
        let added = shapes.iter().map(|shape| shape.named(inputs)).collect();
        Ok((!shapes.is_empty()).then_some((form, design, added)))
    }

    /// Nothing unless some terms that were typed are more than main effects of its inputs.
    fn typed(&self, context: Context) -> Result<Option<Vec<DesignColumn>>, Halt> {
        let is_wanted = |terms: &&Predictors| {
            let own = terms.within(&self.inputs);
            own != Predictors::plain(&own.columns())
        };
        let terms = context.settings.typed_terms().filter(is_wanted);
        let columns = terms
            .map(|it| it.over(&self.inputs).centred_columns(context.frame, &self.reference.rows));
        Ok(columns.transpose()?)
    }

    /// Designs to try, best first.
    fn candidates(&self, context: Context) -> Result<Vec<(Form, Design)>, Halt> {
        let intercept = (Form::Intercept, Design::Cells(Vec::new()));
        let inputs = context.frame.inputs_named(&self.inputs)?;
        if inputs.is_empty() {
            return Ok(vec![intercept]);
        }
        let basis = context.settings.response_basis;
        if basis == Basis::Saturated {
            let design =
                cell_design(&inputs).map_err(|why| FitReason::Unsaturable(self.subject(), why))?;
            return Ok(vec![(Form::Saturated, design)]);
        }
        let masses = context.frame.masses();
        let rarer = masses.count_of(&self.reference.rows).min(masses.count_of(&self.target.rows));
        let supports =
            |form: Form, width: usize| rarer >= form.rows_per_coefficient() * width as f64;
        let linear = self.typed(context)?.unwrap_or_else(|| additive_columns(&inputs, false));
        if linear.len() > MOST_COLUMNS {
            return Err(FitReason::TooManyCoefficients {
                model: self.subject(),
                most: MOST_COLUMNS,
            }
            .into());
        }
        let mut candidates = Vec::new();
        if basis == Basis::Auto {
            let cells = saturated_cells(&inputs, context, &self.reference, &self.target);
            let supported = cells.filter(|&(_, width)| supports(Form::Saturated, width));
            candidates.extend(supported.map(|(design, _)| (Form::Saturated, design)));
        }
        let fragile = self.loss == Loss::Calibration;
        let has_room = supports(Form::Spline, linear.len()) || (basis == Basis::Spline && !fragile);
        if basis != Basis::Linear && has_room {
            let curved = additive_columns(&inputs, true);
            if curved.len() > linear.len()
                && (basis == Basis::Spline || supports(Form::Spline, curved.len()))
            {
                candidates.push((Form::Spline, Design::Columns(curved)));
            }
        }
        if fragile {
            if rarer >= ROWS_PER_COEFFICIENT * linear.len() as f64 {
                candidates.push((Form::Linear, Design::Columns(linear)));
            }
            candidates.push(intercept);
        } else {
            if basis != Basis::Auto || supports(Form::Linear, linear.len()) {
                candidates.push((Form::Linear, Design::Columns(linear.clone())));
            }
            candidates.push((Form::Penalised, Design::Columns(linear)));
        }
        Ok(candidates)
    }
}

/// The saturated design and its number of occupied cells, when every input is categorical and
/// every cell that `wanted` reaches has rows in `fitted`.
pub(super) fn saturated_cells(
    inputs: &[&Input],
    context: Context,
    fitted: &Side,
    wanted: &Side,
) -> Option<(Design, usize)> {
    inputs.iter().all(|input| input.categories().is_some()).then_some(())?;
    let design = cell_design(inputs).ok()?;
    let [fitted, wanted] =
        [fitted, wanted].map(|side| design.transposed(context.frame.masses(), &side.rows, None));
    let is_covered =
        fitted.iter().zip(&wanted).all(|(&fitted, &wanted)| fitted > 0.0 || wanted == 0.0);
    is_covered.then(|| (design, fitted.iter().filter(|&&mass| mass > 0.0).count()))
}
