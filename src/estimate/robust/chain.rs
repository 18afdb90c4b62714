//! One outcome candidate's regressions, fitted backwards through the stages.

use std::sync::Arc;

use super::stage::{Stage, with_basis};
use crate::estimate::average::{Averager, Quantity};
use crate::estimate::candidates::Candidate;
use crate::estimate::context::Context;
use crate::estimate::diagnostics::Notes;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::fit::{Basis, Boosting, Design, Folds, Forest, Loss, Projection, Side, Tape, Var};
use crate::job::Halt;
use crate::notice::{FitReason, RobustReason, require};
use crate::question::{Method, Scale, Score};

enum Learner<'a> {
    Squares(Projection),
    /// For a target between zero and one.
    Logistic(Arc<Design>),
    Trees(Forest<'a>),
}

/// What every chain of a question is made from.
#[derive(Clone, Copy)]
pub(super) struct Chains<'a> {
    pub stages: &'a [Stage],
    pub score: &'a Score,
    pub folds: &'a Folds,
    pub context: Context<'a>,
}

pub(super) struct Chain<'a> {
    stages: &'a [Stage],
    learners: Vec<Learner<'a>>,
}

impl<'a> Chains<'a> {
    /// Whether a prediction of the outcome gives one of the score. If not, the score is predicted.
    pub(super) fn predict_outcome(&self) -> bool {
        let mut factors = self.score.regressors().flat_map(|column| &column.factors);
        self.score.gate.factors.is_empty()
            && factors.all(|(name, _)| self.stages[0].history.contains(name))
    }

    pub(super) fn of(&self, candidate: &Candidate, tape: &Tape) -> Result<Chain<'a>, Halt> {
        let is_event = |scale| matches!(scale, Scale::Proportion | Scale::LogOdds | Scale::LogRisk);
        // The model of `dr` is linear even for an event, and must be among the candidates as it is.
        let is_logistic = self.predict_outcome()
            && self.score.terms.iter().any(|term| is_event(term.scale))
            && *candidate != Candidate::Basis(Basis::Auto);
        let learner = |stage: &'a Stage| {
            let frame = self.context.frame;
            let squares = |design| tape.projection(Arc::new(design), stage.staying.clone().into());
            let projection = match candidate {
                Candidate::Basis(basis) => self.on_basis(*basis, stage, tape)?,
                Candidate::Terms(formula) => squares(stage.design(formula, self.context)?),
                Candidate::Trees if stage.history.is_empty() => squares(Design::Cells(Vec::new())),
                Candidate::Trees => {
                    let inputs = frame.inputs_named(&stage.history)?;
                    let forest = Forest::new(&inputs, &stage.at_risk, frame.masses(), self.folds);
                    return Ok(Learner::Trees(forest));
                }
            };
            Ok::<_, Halt>(match is_logistic && !projection.design.columns().is_empty() {
                true => Learner::Logistic(projection.design),
                false => Learner::Squares(projection),
            })
        };
        let learners = self.stages.iter().map(learner).collect::<Result<_, _>>()?;
        Ok(Chain { stages: self.stages, learners })
    }

    fn on_basis(&self, basis: Basis, stage: &Stage, tape: &Tape) -> Result<Projection, Halt> {
        let request = OutcomeRequest {
            subject: stage.subject.clone(),
            seen: &stage.history,
            fitted_on: stage.staying.clone().into(),
            is_weight_limiting: false,
            predicted: &stage.at_risk,
        };
        let model = request.prepare(&mut Modelling {
            method: Method::Mr,
            imputes: self.predict_outcome() && self.score.traits().has_slopes,
            tape,
            context: Context {
                settings: &with_basis(self.context.settings, basis),
                ..self.context
            },
            score: self.score,
            notes: &mut Notes::default(),
        })?;
        Ok(model.serving(Method::Mr)?.clone())
    }
}

impl Chain<'_> {
    /// For each stage, in its rows at risk, the expectation of `target`, which is on the last to stay.
    pub(super) fn expected(&self, tape: &mut Tape, mut target: Var) -> Result<Vec<Var>, Halt> {
        let mut each = Vec::new();
        for (stage, learner) in self.stages.iter().zip(&self.learners).rev() {
            target = match learner {
                Learner::Squares(projection) => by_squares(projection, stage, target, tape),
                Learner::Logistic(design) => by_logistic(design, stage, target, tape)?,
                Learner::Trees(forest) => {
                    let known = (&stage.staying, tape.values(target));
                    let predicted = forest.predict(Boosting::OF_NUMBERS, known, tape.job())?;
                    let inside = predicted.iter().zip(stage.followed()).map(|(it, is)| it * is);
                    tape.data(&stage.at_risk, inside.collect())
                }
            };
            each.insert(0, target);
        }
        Ok(each)
    }

    /// Its regressions as a way to average, if they are all by least squares.
    pub(super) fn averager(&self) -> Option<impl Averager> {
        let squares = self.learners.iter().map(|learner| match learner {
            Learner::Squares(projection) => Some(projection),
            _ => None,
        });
        Some(Regressions(self.stages, squares.collect::<Option<_>>()?))
    }

    fn designs(&self) -> impl Iterator<Item = &Design> {
        self.learners.iter().filter_map(|learner| match learner {
            Learner::Squares(Projection { design, .. }) | Learner::Logistic(design) => {
                Some(&**design)
            }
            Learner::Trees(_) => None,
        })
    }

    pub(super) fn is_saturated(&self) -> bool {
        self.designs().all(|design| design.columns().is_empty())
    }

    pub(super) fn is_curved(&self) -> bool {
        self.designs().all(|design| design.columns().iter().any(|column| column.is_curve()))
    }

    /// Enough to tell nested chains apart: their coefficients, and whether they are by least squares.
    pub(super) fn outline(&self) -> (usize, bool) {
        (self.designs().map(Design::width).sum(), self.averager().is_some())
    }
}

fn by_squares(projection: &Projection, stage: &Stage, target: Var, tape: &mut Tape) -> Var {
    let fit = tape.project(projection, target);
    let predicted = tape.predict(fit, &stage.at_risk);
    // The score is zero outside the subgroup.
    let followed = Some(stage.followed()).filter(|each| each.contains(&0.0));
    let followed = followed.map(|each| tape.data(&stage.at_risk, each));
    tape.weigh(followed, predicted)
}

/// Each row counts as an event by its target, and as none by the rest.
fn by_logistic(
    design: &Arc<Design>,
    stage: &Stage,
    target: Var,
    tape: &mut Tape,
) -> Result<Var, Halt> {
    let rest = tape.linear(&stage.staying, 1.0, &[(-1.0, target)]);
    let failure = || FitReason::from(RobustReason::NotConverged(stage.subject.clone()));
    require!(tape.total(target).min(tape.total(rest)) > 0.0, failure());
    let sides = [rest, target].map(|it| Side { rows: stage.staying.clone(), weight: Some(it) });
    let fit = tape.fit_odds(design.clone(), Loss::Logistic, false, sides.each_ref(), None)?;
    let log_odds = tape.predict(fit.ok_or_else(failure)?.0, &stage.at_risk);
    Ok(tape.expit(log_odds))
}

struct Regressions<'a>(&'a [Stage], Vec<&'a Projection>);

impl Averager for Regressions<'_> {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let mut expected = None;
        for (stage, projection) in self.0.iter().zip(&self.1).rev() {
            let target = expected.unwrap_or_else(|| quantity(tape, &stage.staying));
            expected = Some(by_squares(projection, stage, target, tape));
        }
        expected.into_iter().collect()
    }
}
