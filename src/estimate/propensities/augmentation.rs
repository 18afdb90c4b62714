//! The augmented estimator of a plan, in calibrated form.
//!
//! Each fitted piece has a residual, w [1(target) − 1(reference) · odds], whose mean is zero given the
//! variables that its rows have. Adding it to the weighted total, times any function h of those, therefore
//! changes nothing but the variance. Here the plan is fitted a second time, with each piece's log odds moved
//! along a basis G until its residuals times ω G total zero. The weighted total then equals the augmented
//! one for every h = ω G·α, and is insensitive, to first order, to errors within G. The weights stay positive.
//!
//! It is not doubly robust: the pieces lean on each other, and ω on them all.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Fits, Fitter, Piece};
use crate::estimate::context::{Context, Settings};
use crate::estimate::diagnostics::{ModelRole, ModelSummary, Notes};
use crate::estimate::odds_model::OddsRequest;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::estimate::patterns::{Set, is_within, named};
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::fit::{
    Basis, Design, DesignColumn, Form, Loss, ModelId, Rows, Side, Var, additive_columns,
};
use crate::identify::PropensityPlan;
use crate::job::Halt;
use crate::notice::{AddedTerm, FitReason};
use crate::question::{Method, Score};

/// What the second fit of a plan works from.
pub(super) struct Augmenting<'a> {
    pub first: &'a HashMap<Piece, ModelId>,
    pub score: &'a Score,
    pub notes: &'a mut Notes,
}

/// A basis to balance.
struct Candidate {
    form: Form,
    design: Arc<Design>,
    added: Vec<AddedTerm>,
}

impl Fitter<'_> {
    /// The first fit of a piece, and the change to it that balances the richest basis that its rows support.
    pub(super) fn augmented(
        &mut self,
        piece: Piece,
        request: OddsRequest,
        with: &mut Augmenting,
    ) -> Result<Fits, Halt> {
        let Some(&first) = with.first.get(&piece) else {
            return Err(FitReason::NoRowsToFit(request.subject()).into());
        };
        let seen = usable(self.plan, piece.step);
        let mut inputs = request.inputs.clone();
        if let Some(seen) = seen {
            let further = self.plan.observed.iter().cloned().chain(named(seen, &self.plan.partial));
            inputs.extend(further.filter(|name| !request.inputs.contains(name)));
        }
        let [mut reference, target] = [&request.reference, &request.target].map(|side| {
            let others = self.others(piece.step, &inputs, &side.rows, with.first);
            let weight = others.map(|others| self.tape.weigh(side.weight, others));
            Side { rows: side.rows.clone(), weight: weight.or(side.weight) }
        });
        let log_odds = self.tape.predict(first, &reference.rows);
        let odds = self.tape.exp(log_odds);
        reference.weight = Some(self.tape.weigh(reference.weight, odds));

        let masses = self.context.frame.masses();
        let rows = masses.count_of(&target.rows);
        let rarer = rows.min(masses.count_of(&reference.rows));
        let is_chosen = self.context.settings.outcome_basis != Basis::Auto;
        for Candidate { form, design, added } in self.candidates(&request, &inputs, with.score)? {
            let needed =
                form.rows_per_coefficient().max(ROWS_PER_COEFFICIENT) * design.width() as f64;
            if rarer < needed && !is_chosen && form != Form::Intercept {
                continue;
            }
            let mark = self.tape.mark();
            match self.tape.fit_odds(
                design,
                Loss::Calibration,
                false,
                [&reference, &target],
                None,
            )? {
                Some((change, solution)) if !solution.strands_rows() => {
                    with.notes.add_model(ModelSummary {
                        role: ModelRole::Augmentation,
                        subject: request.subject(),
                        basis: form,
                        added,
                        inputs: if form == Form::Intercept { Vec::new() } else { inputs },
                        coefficients: solution.curvature.rank(),
                        rows,
                        intercept: None,
                    });
                    return Ok(Fits { first, change: Some(change) });
                }
                _ => self.tape.rewind(mark),
            }
        }
        Ok(Fits { first, change: None })
    }

    /// ω: one over the chances of the other indicators that a step holds at 1 without weighting, as far as
    /// they depend on `inputs` alone. The final weights divide by those too.
    fn others(
        &mut self,
        place: usize,
        inputs: &[String],
        rows: &Rows,
        first: &HashMap<Piece, ModelId>,
    ) -> Option<Var> {
        let (plan, mut product) = (self.plan, None);
        let step = &plan.steps[place];
        for &other in plan.factors.iter().filter(|other| !step.weights.contains(other)) {
            let parents = &plan.steps[other].parents;
            let own = self.inputs(&parents.observed, parents.partial);
            if is_within(1 << parents.of, step.held)
                && own.iter().all(|name| inputs.contains(name))
                && let Some(&fit) = first.get(&Piece::last_of(plan, other, 0))
            {
                let inverse = self.inverse_of(fit, rows);
                product = Some(self.tape.weigh(product, inverse));
            }
        }
        product
    }

    /// The bases that an outcome model of these rows would get, richest first, and then plainer ones.
    fn candidates(
        &self,
        request: &OddsRequest,
        inputs: &[String],
        score: &Score,
    ) -> Result<Vec<Candidate>, Halt> {
        let plain = |form, design| Candidate { form, design: Arc::new(design), added: Vec::new() };
        let (mut candidates, asked) = (Vec::new(), self.context.settings.outcome_basis);
        for outcome_basis in
            [asked].into_iter().chain((asked != Basis::Linear).then_some(Basis::Linear))
        {
            let settings = Settings { outcome_basis, ..self.context.settings.clone() };
            let context = Context { settings: &settings, ..self.context };
            let (notes, tape) = (&mut Notes::default(), &*self.tape);
            let outcome = OutcomeRequest {
                subject: request.subject(),
                seen: inputs,
                fitted_on: request.reference.rows.clone().into(),
                is_weight_limiting: false,
                predicted: &request.target.rows,
            };
            let mut with =
                Modelling { method: Method::Aipw, imputes: false, tape, context, score, notes };
            if let Ok(model) = Halt::split(outcome.prepare(&mut with))?
                && let Some(ModelSummary { basis: form, added, .. }) = notes.models.pop()
            {
                let design = with_intercept(&model.serving(Method::Aipw)?.design);
                candidates.push(Candidate { form, design, added });
            }
        }
        let linear = additive_columns(&self.context.frame.inputs_named(inputs)?, false);
        candidates.push(plain(Form::Linear, Design::Columns(linear)));
        candidates.push(plain(Form::Intercept, Design::Cells(Vec::new())));
        Ok(candidates)
    }
}

/// The partially observed variables that are seen in every row where a step is fitted or used. Nothing for
/// a step that was found with variables hidden, whose residuals may well depend on those.
fn usable(plan: &PropensityPlan, place: usize) -> Option<Set> {
    let step = &plan.steps[place];
    let seen_by_users = plan.steps.iter().map(|user| {
        if user.weights.contains(&place) {
            user.held
        } else if user.offsets.contains(&place) || user.restored.contains(&place) {
            user.held | user.members()
        } else {
            Set::MAX
        }
    });
    (!step.retried && plan.factors.contains(&place))
        .then(|| seen_by_users.fold(step.held, |all, seen| all & seen))
}

/// In a subgroup, an outcome model's first column is the subgroup's.
fn with_intercept(design: &Arc<Design>) -> Arc<Design> {
    match design.columns() {
        [first, ..] if !first.factors.is_empty() => {
            Arc::new(Design::Columns([&[DesignColumn::intercept()], design.columns()].concat()))
        }
        _ => design.clone(),
    }
}
