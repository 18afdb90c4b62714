//! The basis on which an estimand's score is predicted from the variables that a row has.

mod columns;
mod follow_up;

use std::sync::Arc;

use self::columns::Additive;
use super::context::Context;
use super::diagnostics::{ModelRole, ModelSummary, Notes};
use super::odds_model::{MOST_COLUMNS, saturated_cells};

use crate::fit::{
    Basis, Design, DesignColumn, Form, Input, Projection, Rows, Side, Tape, additive_columns,
    cell_design, repeated_columns,
};
use crate::job::Halt;
use crate::notice::{AddedTerm, FitNotice, FitReason, FollowUpReason, ModelSubject, Whereabouts};
use crate::question::{Method, Score};

/// What all of one method's outcome models are fitted with.
pub(super) struct Modelling<'a> {
    pub method: Method,
    /// Predict the outcome itself and not the score, which needs no products with the predictors.
    pub imputes: bool,
    pub tape: &'a Tape,
    pub context: Context<'a>,
    pub score: &'a Score,
    pub notes: &'a mut Notes,
}

#[derive(Clone)]
pub(super) struct OutcomeRequest<'a> {
    pub subject: ModelSubject,
    /// The variables observed in the rows to predict.
    pub seen: &'a [String],
    pub fitted_on: Side,
    /// Judge the basis by the weights' effective number of rows.
    pub is_weight_limiting: bool,
    pub predicted: &'a Rows,
}

#[derive(Clone)]
pub(super) struct OutcomeModel {
    projection: Projection,
    /// Why it cannot represent the score, if it cannot.
    shortfall: Option<FitReason>,
}

impl OutcomeModel {
    /// `regression` has no response model to fall back on, so it needs a model that can be right.
    pub(crate) fn serving(&self, method: Method) -> Result<&Projection, FitReason> {
        let shortfall = self.shortfall.as_ref().filter(|_| method == Method::Regression);
        shortfall.map_or(Ok(&self.projection), |reason| Err(reason.clone()))
    }
}

struct OutcomeDesign {
    pub form: Form,
    pub design: Design,
    pub has_products: bool,
    /// The terms that the data called for beyond the form's own.
    pub added: Vec<AddedTerm>,
}

impl OutcomeDesign {
    /// A design that needs no further term.
    fn whole(form: Form, design: Design) -> Self {
        Self { form, design, has_products: true, added: Vec::new() }
    }
}

impl OutcomeRequest<'_> {
    pub(crate) fn prepare(self, with: &mut Modelling) -> Result<OutcomeModel, Halt> {
        let &mut Modelling { imputes, tape, context, score, ref mut notes, .. } = with;
        let masses = context.frame.masses();
        let inputs = context.frame.inputs_named(self.seen)?;
        let gate = self.observed_part(&score.gate);
        let (fitted, predicted) = (gate.among(&self.fitted_on.rows), gate.among(self.predicted));
        let people = masses.count_of(&fitted);
        let effective = match self.fitted_on.weight.filter(|_| self.is_weight_limiting) {
            Some(weight) => {
                people.min(masses.effective_count(&self.fitted_on.rows, tape.values(weight)))
            }
            None => people,
        };
        let additive = Additive {
            request: &self,
            imputes,
            inputs: &inputs,
            context,
            score,
            fitted: &fitted,
            predicted: &predicted,
            effective,
        };
        let unsaturated = || follow_up::choose(&additive).unwrap_or_else(|| additive.choose());
        let chosen = match context.settings.outcome_basis {
            _ if inputs.is_empty() => {
                OutcomeDesign::whole(Form::Intercept, Design::Cells(Vec::new()))
            }
            Basis::Saturated => self.saturated(&inputs, context, &fitted, &predicted, notes)?,
            Basis::Auto => {
                saturated_cells(&inputs, context, &fitted.clone().into(), &predicted.clone().into())
                    .filter(|&(_, cells)| {
                        effective >= Form::Saturated.rows_per_coefficient() * cells as f64
                    })
                    .map_or_else(unsaturated, |(design, _)| {
                        OutcomeDesign::whole(Form::Saturated, design)
                    })
            }
            Basis::Linear | Basis::Spline => unsaturated(),
        };
        let OutcomeDesign { form, design, has_products, added } = chosen;

        if matches!(&design, Design::Columns(columns) if columns.len() > MOST_COLUMNS) {
            return Err(
                FitReason::TooManyCoefficients { model: self.subject, most: MOST_COLUMNS }.into()
            );
        }
        let projection = tape.projection(Arc::new(design), self.fitted_on.clone());
        let coefficients = projection.factor.rank();
        if form != Form::Saturated && people.max(fitted.len() as f64) <= coefficients as f64 {
            return Err(
                FitReason::TooFewRows { model: self.subject, coefficients, rows: people }.into()
            );
        }
        if form != Form::Saturated && coefficients < projection.design.width() {
            let is_free =
                |input: &&Input| gate.factors.iter().all(|(name, _)| name != input.name());
            let free: Vec<&Input> = inputs.iter().copied().filter(is_free).collect();
            let repeats =
                repeated_columns(&additive_columns(&free, false), masses, &self.fitted_on.rows);
            repeats.into_iter().for_each(|(_, repeat)| notes.warn(FitNotice::Aliased(repeat)));
        }
        if score.followed.is_some() {
            // Only a table can represent a row's part in the risk sets.
            notes.lacks_products |= !matches!(form, Form::Saturated | Form::Intercept);
        } else if !has_products {
            notes.lacks_products = true;
            notes.warn(FitNotice::NoProducts);
        }
        let (role, inputs) = (ModelRole::Outcome, self.seen.to_vec());
        notes.add_model(ModelSummary {
            role,
            subject: self.subject,
            basis: form,
            added,
            inputs,
            coefficients,
            rows: people,
            intercept: None,
        });
        let shortfall = match score.followed {
            Some(_) => Some(FollowUpReason::NoOutcomeModel.into()),
            None => (!has_products).then_some(FitReason::TooFewForProducts),
        };
        Ok(OutcomeModel { projection, shortfall })
    }

    fn saturated(
        &self,
        inputs: &[&Input],
        context: Context,
        fitted: &Rows,
        predicted: &Rows,
        notes: &mut Notes,
    ) -> Result<OutcomeDesign, Halt> {
        let design =
            cell_design(inputs).map_err(|why| FitReason::Unsaturable(self.subject.clone(), why))?;
        let masses = context.frame.masses().unweighted();
        let [fitted, predicted] =
            [fitted, predicted].map(|rows| design.transposed(&masses, rows, None));
        let empty: Vec<usize> = (0..design.width())
            .filter(|&cell| fitted[cell] == 0.0 && predicted[cell] > 0.0)
            .collect();
        if let Some(&first) = empty.first() {
            let people = empty.iter().map(|&cell| predicted[cell]).sum();
            super::support::judge(
                Whereabouts::Cells(design.label(first)),
                None,
                None,
                people,
                context,
                notes,
            )?;
        }
        Ok(OutcomeDesign::whole(Form::Saturated, design))
    }

    pub(crate) fn observed_part(&self, column: &DesignColumn) -> DesignColumn {
        column.known_part(|name| self.seen.contains(name))
    }
}
