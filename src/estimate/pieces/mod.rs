//! The estimator for a peeling: regressions, one piece after another.
//!
//! The number to average is a function of some variables. Each piece averages one of them out, over its law
//! given the others, which leaves a function of fewer. The last is averaged over all rows, or over those that
//! another route weights. Every model must be right: nothing here is doubly robust.

mod expansion;

use self::expansion::Expansion;
use super::average::{Averager, Quantity};
use super::context::Context;
use super::diagnostics::Notes;
use super::odds_model::OddsModel;
use super::outcome_basis::{Modelling, OutcomeRequest};
use super::propensities::Weighting;
use super::response::Response;
use super::support;
use crate::fit::{Projection, Rows, Side, Tape, Var};
use crate::identify::{Peel, Peeling, Route};
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject, require};
use crate::question::{Method, Score};

struct Stage {
    peel: Peel,
    /// The rows that show the piece's law.
    shown_by: Side,
    /// What the function depends on besides the piece's own node.
    leaves: Vec<String>,
    /// Those of `leaves` that the function depended on before, if the piece is not given them all.
    carries: Option<Vec<String>>,
    /// The rows in which the function is needed.
    reads: Rows,
}

pub(super) struct Pieces {
    stages: Vec<Stage>,
    /// Stands for everybody, as to what is left.
    rest: Side,
    pub models: Vec<OddsModel>,
}

impl Pieces {
    /// Fits the response models of the pieces that need weights.
    pub(crate) fn fit(
        peeling: &Peeling,
        score: &Score,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Self, Halt> {
        let Peeling { peels, rest, route, .. } = peeling.narrowed(&score.variables);
        let (mut stages, mut models, mut names) = (Vec::new(), Vec::new(), score.variables.clone());
        for peel in peels {
            let shown_by = showing(&peel.names(), peel.route.as_ref(), &mut models, tape, context)?;
            let leaves = peel.leaves(&names);
            let (carries, reads) = if leaves.len() == peel.given.len() {
                (None, shown_by.rows.clone())
            } else {
                let others = names.iter().filter(|name| **name != peel.of).cloned().collect();
                (Some(others), having(&names, context)?)
            };
            names.clone_from(&leaves);
            stages.push(Stage { peel, shown_by, leaves, carries, reads });
        }
        let rest = showing(&rest, route.as_deref(), &mut models, tape, context)?;
        Ok(Self { stages, rest, models })
    }

    /// The rows that the estimate's weights apply to, or else the fewest that a piece is fitted on.
    pub(crate) fn scarcest(&self, all: &Rows) -> Side {
        let sides = self.stages.iter().map(|stage| &stage.shown_by).chain([&self.rest]);
        sides
            .min_by_key(|side| {
                (side.weight.is_none() || side.rows.len() == all.len(), side.rows.len())
            })
            .unwrap_or(&self.rest)
            .clone()
    }

    /// Withholds or warns where a piece must predict for rows unlike any that it is fitted on.
    pub(crate) fn check_support(
        &self,
        score: &Score,
        context: Context,
        notes: &mut Notes,
    ) -> Result<(), Halt> {
        for Stage { peel, shown_by, leaves, reads, carries } in &self.stages {
            let mut checks = vec![(&peel.given, &shown_by.rows)];
            let all = [&leaves[..], std::slice::from_ref(&peel.of)].concat();
            let carried = carries.iter().flatten().chain([&peel.of]).cloned().collect();
            checks.extend(carries.as_ref().map(|_| (&carried, reads)));
            for (names, rows) in checks {
                let inputs = context.frame.inputs_named(names)?;
                let is_ignored = |row: usize| {
                    score.excludes(row, |name| all.iter().any(|it| it == name))
                        || inputs.iter().any(|input| input.column.is_missing(row))
                };
                support::check(context, &inputs, rows, None, is_ignored, &[], notes)?;
            }
        }
        Ok(())
    }

    pub(crate) fn averager(&self, mut with: Modelling) -> Result<PieceAverager, Halt> {
        require!(with.method == Method::Regression, FitReason::RegressionOnly);
        let mut steps = Vec::new();
        for (place, stage) in self.stages.iter().enumerate() {
            with.context.job.check()?;
            let Peel { of, given, .. } = &stage.peel;
            let predicted = self.stages.get(place + 1).map_or(&self.rest.rows, |next| &next.reads);
            let subject = ModelSubject::Piece(of.clone(), given.clone());
            let request = OutcomeRequest {
                subject: subject.clone(),
                seen: given,
                fitted_on: stage.shown_by.clone(),
                is_weight_limiting: true,
                predicted,
            };
            let law = request.prepare(&mut with)?.serving(Method::Regression)?.clone();
            let expand = |seen: &Vec<String>| {
                let (fitted_on, is_weight_limiting) = (stage.reads.clone().into(), false);
                let request =
                    OutcomeRequest { subject, seen, fitted_on, is_weight_limiting, predicted };
                Expansion::new(of, &request, &mut with)
            };
            let expansion = stage.carries.as_ref().map(expand).transpose()?;
            steps.push(Step { law, expansion, predicted: predicted.clone() });
        }
        let first = self.stages.first().map_or(&self.rest.rows, |stage| &stage.reads).clone();
        Ok(PieceAverager { first, steps, weight: self.rest.weight })
    }
}

fn having(names: &[String], context: Context) -> Result<Rows, Halt> {
    let rows = context.frame.seeing(&context.frame.inputs_named(names)?);
    let partial = || names.iter().filter(|name| context.frame.has_gaps(name)).cloned().collect();
    require!(!rows.is_empty(), FitReason::NoCompleteRows(partial()));
    Ok(rows)
}

/// The rows that have `names`, or the complete rows of a route with its weights.
fn showing(
    names: &[String],
    route: Option<&Route>,
    models: &mut Vec<OddsModel>,
    tape: &mut Tape,
    context: Context,
) -> Result<Side, Halt> {
    Ok(match route {
        Some(Route::OddsRatios(mechanism)) => {
            let mut response = Response::new(mechanism, None, context)?;
            response.fit_all(tape, context)?;
            let side = response.inverse_probabilities(tape, context)?;
            models.extend(response.fitted.into_iter().map(|fitted| fitted.model));
            side
        }
        Some(Route::Propensities(plan)) => {
            let (_, side, own) = Weighting::fit(plan, tape, context)?;
            models.extend(own);
            side
        }
        _ => having(names, context)?.into(),
    })
}

struct Step {
    law: Projection,
    expansion: Option<Expansion>,
    predicted: Rows,
}

pub(super) struct PieceAverager {
    first: Rows,
    steps: Vec<Step>,
    weight: Option<Var>,
}

impl Averager for PieceAverager {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let mut function = quantity(tape, &self.first);
        for Step { law, expansion, predicted } in &self.steps {
            let mean = |tape: &mut Tape, values: Var| {
                let response = tape.weigh(law.side.weight, values);
                let fit = tape.project(law, response);
                tape.predict(fit, predicted)
            };
            function = match expansion {
                None => mean(tape, function),
                Some(it) => it.averaged(tape, function, [&law.side.rows, predicted], mean),
            };
        }
        vec![tape.weigh(self.weight, function)]
    }
}
