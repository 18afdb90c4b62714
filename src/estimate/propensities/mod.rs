//! Weights from a plan that finds each indicator's propensity in turn.
//!
//! Every propensity ends as a logistic model in its own parents, one for each combination of its
//! indicator parents that the rows ask for. All of it is on the tape, so standard errors count the
//! weights and offsets that each model took from earlier ones.

mod augmentation;
mod step;

use std::collections::{BTreeSet, HashMap};

use self::augmentation::Augmenting;
use super::context::Context;
use super::diagnostics::Notes;
use super::odds_model::{OddsModel, OddsRequest};
use super::patterns::{Patterns, Set};
use crate::fit::{Input, Loss, ModelId, Rows, Side, Tape, Var};
use crate::identify::{PropensityPlan, bits};
use crate::job::Halt;
use crate::notice::{FitReason, Qualifier, require};
use crate::question::Score;

/// Log odds of being missing that vanish beside one.
const NEVER: f64 = -40.0;
/// A larger weight means that a row was seen where its model says that none can be.
const LARGEST_WEIGHT: f64 = 1e9;

/// A plan whose models have been fitted.
pub(super) struct Weighting {
    plan: PropensityPlan,
    pieces: HashMap<Piece, ModelId>,
    stratum: Vec<ModelId>,
    augmented: Option<Side>,
}

impl Weighting {
    /// Also the complete rows weighted by one over their chance of being complete, and the models behind them.
    pub(crate) fn fit(
        plan: &PropensityPlan,
        tape: &mut Tape,
        context: Context,
    ) -> Result<(Self, Side, Vec<OddsModel>), Halt> {
        let mut fitter = Fitter::new(plan, tape, context)?;
        fitter.fit_stratum()?;
        let weighted = fitter.complete_rows()?;
        let Fitter { pieces, stratum, models, .. } = fitter;
        Ok((Self { plan: plan.clone(), pieces, stratum, augmented: None }, weighted, models))
    }

    /// The complete rows under the weights of the augmented estimator.
    pub(crate) fn augmented(
        &mut self,
        tape: &mut Tape,
        context: Context,
        score: &Score,
        notes: &mut Notes,
    ) -> Result<Side, Halt> {
        if let Some(known) = &self.augmented {
            return Ok(known.clone());
        }
        let mut fitter = Fitter {
            stratum: self.stratum.clone(),
            augmenting: Some(Augmenting { first: &self.pieces, score, notes }),
            ..Fitter::new(&self.plan, tape, context)?
        };
        let weighted = fitter.complete_rows()?;
        Ok(self.augmented.insert(weighted).clone())
    }
}

/// One model of a plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece {
    step: usize,
    /// The step's indicator parents that are 0.
    level: Set,
    /// The members whose term it is. With none, it is the step's own odds once its block is summed out.
    set: Set,
}

impl Piece {
    /// The one that gives a step's propensity.
    fn last_of(plan: &PropensityPlan, step: usize, level: Set) -> Self {
        let found = &plan.steps[step];
        Self { step, level, set: if found.block.is_empty() { found.members() } else { 0 } }
    }
}

/// The models whose predictions add up to a piece's log odds.
#[derive(Clone, Copy)]
struct Fits {
    first: ModelId,
    change: Option<ModelId>,
}

struct Fitter<'a> {
    plan: &'a PropensityPlan,
    tape: &'a mut Tape,
    context: Context<'a>,
    /// The plan's own, and then the stratum's.
    partial: Vec<&'a Input>,
    patterns: Patterns,
    /// The log odds of lacking each variable of the stratum that is ever missing.
    stratum: Vec<ModelId>,
    /// The log odds of being missing, by step and by its indicator parents that are 0. An indicator
    /// that is never 0 there has no model.
    known: HashMap<(usize, Set), Option<Fits>>,
    pieces: HashMap<Piece, ModelId>,
    models: Vec<OddsModel>,
    augmenting: Option<Augmenting<'a>>,
}

impl<'a> Fitter<'a> {
    fn new(
        plan: &'a PropensityPlan,
        tape: &'a mut Tape,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        let held = plan.stratum.held.iter().map(|held| &held.variable);
        let names = Vec::from_iter(plan.partial.iter().chain(held).cloned());
        let partial = context.frame.inputs_named(&names)?;
        let patterns = Patterns::new(context.frame, &partial);
        require!(!patterns.complete().is_empty(), FitReason::NoCompleteRows(names));
        Ok(Self {
            plan,
            tape,
            context,
            partial,
            patterns,
            stratum: Vec::new(),
            known: HashMap::new(),
            pieces: HashMap::new(),
            models: Vec::new(),
            augmenting: None,
        })
    }

    fn fit_stratum(&mut self) -> Result<(), Halt> {
        let mut earlier = 0;
        for (held, bit) in self.plan.stratum.held.iter().zip(self.plan.partial.len()..) {
            let request = OddsRequest {
                indicators: vec![held.indicator.clone()],
                qualifier: Qualifier::default(),
                inputs: held.given.clone(),
                loss: Loss::Logistic,
                reference: self.patterns.select(earlier | 1 << bit, 0).into(),
                target: self.patterns.select(earlier, 1 << bit).into(),
                key: None,
            };
            if !request.target.rows.is_empty() {
                let model = request.fit(self.tape, self.context)?;
                self.stratum.push(model.fit);
                self.models.push(model);
            }
            earlier |= 1 << bit;
        }
        Ok(())
    }

    fn complete_rows(&mut self) -> Result<Side, Halt> {
        let rows = self.patterns.complete();
        Ok(Side { weight: self.weight_with(self.stratum.len(), &self.plan.factors, &rows)?, rows })
    }

    /// The stratum's rows that have all of `seen` observed and all of `missing` missing.
    fn select(&self, seen: Set, missing: Set) -> Rows {
        let held = (self.plan.partial.len()..self.partial.len()).fold(0, |all, bit| all | 1 << bit);
        self.patterns.select(seen | held, missing)
    }

    /// The weight of a row in fitting a step: one over the product of the propensities of `steps`, and of
    /// the stratum's where they vary.
    fn weight(&mut self, steps: &[usize], rows: &Rows) -> Result<Option<Var>, Halt> {
        let varies = self.plan.stratum.held.iter().any(|held| !held.given.is_empty());
        self.weight_with(if varies { self.stratum.len() } else { 0 }, steps, rows)
    }

    fn weight_with(
        &mut self,
        held: usize,
        steps: &[usize],
        rows: &Rows,
    ) -> Result<Option<Var>, Halt> {
        let mut product = None;
        for place in 0..held {
            let inverse = self.inverse_of(self.stratum[place], rows);
            product = Some(self.tape.weigh(product, inverse));
        }
        for &step in steps {
            let inverse = self.inverse(step, rows, 0)?;
            product = Some(self.tape.weigh(product, inverse));
        }
        Ok(product)
    }

    /// One over the chance of being observed, by a model of the log odds of being missing.
    fn inverse_of(&mut self, fit: ModelId, rows: &Rows) -> Var {
        let log_odds = self.tape.predict(fit, rows);
        let odds = self.tape.exp(log_odds);
        self.tape.sum(rows, 1.0, [odds])
    }

    fn predict(&mut self, Fits { first, change }: Fits, rows: &Rows) -> Var {
        let parts = [first].into_iter().chain(change).map(|fit| self.tape.predict(fit, rows));
        let parts = Vec::from_iter(parts);
        self.tape.sum(rows, 0.0, parts)
    }

    /// One over a step's propensity in each row, at the row's own indicators, except that those in
    /// `zeroed` are taken as 0.
    fn inverse(&mut self, step: usize, rows: &Rows, zeroed: Set) -> Result<Var, Halt> {
        let parents = &self.plan.steps[step].parents;
        let level = |row: usize| {
            let missing =
                bits(parents.indicators).filter(|&k| self.partial[k].column.is_missing(row));
            missing.fold(zeroed & parents.indicators, |level, k| level | 1 << k)
        };
        let levels: Vec<Set> = rows.indices().map(level).collect();
        let distinct: BTreeSet<Set> = levels.iter().copied().collect();
        let mut parts = Vec::new();
        for &level in &distinct {
            let log_odds = match self.model(step, level)? {
                Some(fits) => self.predict(fits, rows),
                None => self.tape.constant(rows, NEVER),
            };
            let applies = (distinct.len() > 1).then(|| {
                self.tape.data(rows, levels.iter().map(|&own| f64::from(own == level)).collect())
            });
            parts.push(self.tape.weigh(applies, log_odds));
        }
        let log_odds = self.tape.sum(rows, 0.0, parts);
        let odds = self.tape.exp(log_odds);
        if !self.tape.values(odds).iter().all(|&odds| odds < LARGEST_WEIGHT) {
            return Err(FitReason::ChanceUnknown(self.plan.partial[parents.of].clone()).into());
        }
        Ok(self.tape.sum(rows, 1.0, [odds]))
    }

    fn model(&mut self, step: usize, level: Set) -> Result<Option<Fits>, Halt> {
        if let Some(&known) = self.known.get(&(step, level)) {
            return Ok(known);
        }
        self.context.job.check()?;
        let fit = self.fit_step(step, level)?;
        self.known.insert((step, level), fit);
        Ok(fit)
    }
}
