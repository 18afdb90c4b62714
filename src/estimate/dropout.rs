//! Monotone dropout: a hazard for each visit, and outcome regressions fitted backwards
//! (Bang and Robins, Biometrics 61, 2005).

use super::average::{Averager, Quantity};
use super::context::Context;
use super::diagnostics::Hazard;
use super::odds_model::{OddsModel, OddsRequest};
use super::outcome_basis::{Modelling, OutcomeRequest};
use super::robust::Stage;
use super::sensitivity::Tilt;
use crate::fit::{Loss, Projection, Rows, Side, Tape, Var};
use crate::identify::Dropout;
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject, Qualifier, require};
use crate::question::{Method, Score};

struct VisitStage {
    variable: String,
    indicator: String,
    at_risk: Rows,
    leaving: Rows,
    /// Those who stay, weighted by one over their chance of having stayed this long.
    staying: Side,
    /// Everything known about those at risk.
    history: Vec<String>,
    hazard: Option<OddsModel>,
    is_tilted: bool,
}

pub(super) struct Sequence<'a> {
    stages: Vec<VisitStage>,
    tilt: Option<&'a Tilt>,
    is_staged: bool,
}

impl<'a> Sequence<'a> {
    pub(crate) fn fit(
        dropout: &Dropout,
        score: &Score,
        tilt: Option<&'a Tilt>,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Self, Halt> {
        let mut sequence = Self { stages: Vec::new(), tilt, is_staged: dropout.is_staged };
        let mut at_risk = context.frame.all().clone();
        let mut history = dropout.observed.clone();
        for visit in &dropout.visits {
            let column = &context.frame.input(&visit.variable)?.column;
            // Those known to be outside a subgroup add nothing to the score, whatever they do next.
            let followed = at_risk
                .filter(|row| !score.excludes(row, |name| history.iter().any(|seen| seen == name)));
            let staying = followed.filter(|row| !column.is_missing(row));
            let leaving = followed.filter(|row| column.is_missing(row));
            require!(!staying.is_empty(), FitReason::NobodyPresent(visit.variable.clone()));
            let tilt = tilt.filter(|tilt| tilt.reaches(context.frame, &visit.variable));
            let tilted = tilt
                .map(|tilt| tilt.on(tape, context.frame, &visit.variable, &staying))
                .transpose()?;
            let request = OddsRequest {
                qualifier: Qualifier::default(),
                indicators: vec![visit.indicator.clone()],
                inputs: visit.hazard_inputs.clone(),
                loss: Loss::Logistic,
                reference: Side {
                    rows: staying.clone(),
                    weight: tilted.map(|tilted| tape.exp(tilted)),
                },
                target: leaving.clone().into(),
                key: None,
            };
            sequence.stages.push(VisitStage {
                variable: visit.variable.clone(),
                indicator: visit.indicator.clone(),
                at_risk: std::mem::replace(&mut at_risk, staying.clone()),
                staying: staying.clone().into(),
                leaving: leaving.clone(),
                history: history.clone(),
                hazard: (!leaving.is_empty()).then(|| request.fit(tape, context)).transpose()?,
                is_tilted: tilt.is_some(),
            });
            let last = sequence.stages.len() - 1;
            sequence.stages[last].staying.weight =
                sequence.inverse_survival(0..last + 1, &staying, tape, context)?;
            history.push(visit.variable.clone());
        }
        Ok(sequence)
    }

    /// One over the chance of staying through `stages`, on rows that did.
    fn inverse_survival(
        &self,
        stages: std::ops::Range<usize>,
        rows: &Rows,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Option<Var>, Halt> {
        let mut product = None;
        for stage in &self.stages[stages] {
            let Some(hazard) = &stage.hazard else { continue };
            let mut log_odds = vec![tape.predict(hazard.fit, rows)];
            if let Some(tilt) = self.tilt.filter(|_| stage.is_tilted) {
                log_odds.push(tilt.on(tape, context.frame, &stage.variable, rows)?);
            }
            let log_odds = tape.sum(rows, 0.0, log_odds);
            let odds = tape.exp(log_odds);
            let factor = tape.sum(rows, 1.0, [odds]);
            product = Some(tape.weigh(product, factor));
        }
        Ok(product)
    }

    /// Those present at the last visit, weighted to stand for everybody.
    pub(crate) fn completers(&self, context: Context) -> Side {
        self.stages
            .last()
            .map_or_else(|| context.frame.all().clone().into(), |stage| stage.staying.clone())
    }

    /// On the completers: weights that make them stand for those who had left by `variable`.
    pub(crate) fn unseen_weight(
        &self,
        variable: &str,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Option<Var>, Halt> {
        let Some(visit) = self.stages.iter().position(|stage| stage.variable == variable) else {
            return Ok(None);
        };
        let Side { rows, weight } = self.completers(context);
        let later = self.inverse_survival(visit + 1..self.stages.len(), &rows, tape, context)?;
        let [everybody, present] =
            [weight, later].map(|weight| weight.unwrap_or_else(|| tape.constant(&rows, 1.0)));
        Ok(Some(tape.difference(everybody, present)))
    }

    pub(crate) fn models(&self) -> Vec<OddsModel> {
        self.stages.iter().filter_map(|stage| stage.hazard.clone()).collect()
    }

    pub(crate) fn robust_stages(&self) -> Vec<Stage> {
        let stage = |stage: &VisitStage| Stage {
            variables: vec![stage.variable.clone()],
            indicators: vec![stage.indicator.clone()],
            subject: ModelSubject::RowsLeaving(stage.variable.clone()),
            at_risk: stage.at_risk.clone(),
            staying: stage.staying.rows.clone(),
            leaving: stage.leaving.clone(),
            history: stage.history.clone(),
            causes: stage.hazard.iter().flat_map(|it| it.request.inputs.clone()).collect(),
        };
        self.stages.iter().map(stage).collect()
    }

    pub(crate) fn hazards(&self, context: Context) -> Vec<Hazard> {
        let masses = context.frame.masses();
        let hazard = |stage: &VisitStage| Hazard {
            visit: stage.variable.clone(),
            at_risk: masses.count_of(&stage.leaving) + masses.count_of(&stage.staying.rows),
            left: masses.count_of(&stage.leaving),
            hazard: 1.0
                / (1.0 + masses.mass_of(&stage.staying.rows) / masses.mass_of(&stage.leaving)),
        };
        self.stages.iter().filter(|_| !self.is_staged).map(hazard).collect()
    }

    pub(crate) fn averager(&self, mut with: Modelling) -> Result<SequentialAverager, Halt> {
        let Modelling { method, tape, context, .. } = with;
        let mut steps = Vec::new();
        for stage in &self.stages {
            let request = OutcomeRequest {
                subject: ModelSubject::RowsLeaving(stage.variable.clone()),
                seen: &stage.history,
                fitted_on: stage.staying.rows.clone().into(),
                is_weight_limiting: false,
                predicted: &stage.at_risk,
            };
            let mut projection = request.prepare(&mut with)?.serving(method)?.clone();
            if method == Method::Dr {
                projection = tape.projection(projection.design, stage.staying.clone());
            }
            let augmentation = (method == Method::Aipw).then(|| stage.staying.clone());
            steps.push(VisitStep { at_risk: stage.at_risk.clone(), projection, augmentation });
        }
        Ok(SequentialAverager { completers: self.completers(context).rows, steps })
    }
}

struct VisitStep {
    at_risk: Rows,
    projection: Projection,
    augmentation: Option<Side>,
}

pub(super) struct SequentialAverager {
    completers: Rows,
    steps: Vec<VisitStep>,
}

impl Averager for SequentialAverager {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let mut totals = Vec::new();
        let mut expected = quantity(tape, &self.completers);
        for step in self.steps.iter().rev() {
            let response = tape.weigh(step.projection.side.weight, expected);
            let fit = tape.project(&step.projection, response);
            if let Some(staying) = &step.augmentation {
                let fitted = tape.predict(fit, &staying.rows);
                let residual = tape.difference(expected, fitted);
                totals.push(tape.weigh(staying.weight, residual));
            }
            expected = tape.predict(fit, &step.at_risk);
        }
        totals.push(expected);
        totals
    }
}
