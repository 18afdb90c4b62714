//! Weights from a plan that finds each indicator's propensity in turn.
//!
//! Every propensity ends as a logistic model in its own parents, one for each combination of its
//! indicator parents that the rows ask for. All of it is on the tape, so standard errors count the
//! weights and offsets that each model took from earlier ones.

mod step;

use std::collections::{BTreeSet, HashMap};

use super::context::Context;
use super::odds_model::OddsModel;
use super::patterns::{Patterns, Set};
use crate::fit::{Input, ModelId, Rows, Side, Tape, Var};
use crate::identify::{PropensityPlan, bits};
use crate::job::Halt;
use crate::notice::{FitReason, require};

/// Log odds of being missing that vanish beside one.
const NEVER: f64 = -40.0;
/// A larger weight means that a row was seen where its model says that none can be.
const LARGEST_WEIGHT: f64 = 1e9;

/// The complete rows weighted by one over their chance of being complete, and the models behind them.
pub(super) fn fit(
    plan: &PropensityPlan,
    tape: &mut Tape,
    context: Context,
) -> Result<(Side, Vec<OddsModel>), Halt> {
    let partial = context.frame.inputs_named(&plan.partial)?;
    let patterns = Patterns::new(context.frame, &partial);
    let rows = patterns.complete();
    require!(!rows.is_empty(), FitReason::NoCompleteRows(plan.partial.clone()));
    let mut fitter = Fitter {
        plan,
        tape,
        context,
        partial,
        patterns,
        known: HashMap::new(),
        models: Vec::new(),
    };
    let weight = fitter.weight(&plan.factors, &rows)?;
    Ok((Side { rows, weight }, fitter.models))
}

struct Fitter<'a> {
    plan: &'a PropensityPlan,
    tape: &'a mut Tape,
    context: Context<'a>,
    partial: Vec<&'a Input>,
    patterns: Patterns,
    /// The log odds of being missing, by step and by its indicator parents that are 0. An indicator
    /// that is never 0 there has no model.
    known: HashMap<(usize, Set), Option<ModelId>>,
    models: Vec<OddsModel>,
}

impl Fitter<'_> {
    /// One over the product of the propensities of `steps`.
    fn weight(&mut self, steps: &[usize], rows: &Rows) -> Result<Option<Var>, Halt> {
        let mut product = None;
        for &step in steps {
            let inverse = self.inverse(step, rows, 0)?;
            product = Some(self.tape.weigh(product, inverse));
        }
        Ok(product)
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
                Some(fit) => self.tape.predict(fit, rows),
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

    fn model(&mut self, step: usize, level: Set) -> Result<Option<ModelId>, Halt> {
        if let Some(&known) = self.known.get(&(step, level)) {
            return Ok(known);
        }
        self.context.job.check()?;
        let fit = self.fit_step(step, level)?;
        self.known.insert((step, level), fit);
        Ok(fit)
    }
}
