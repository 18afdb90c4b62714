//! `ipw` and `aipw` under the recorded reading, with gaps in any order and nothing imputed (Sun and
//! Tchetgen Tchetgen, JASA 113, 2018).
//!
//! Each pattern M has a chance π_M that depends on what it shows, and a complete row is weighted by one
//! over π_0 = 1 − Σ π_M. For `aipw`, with d = (b − Σ π_M h_M) / π_0, the total of b is estimated by
//!
//! Σ_complete d + Σ_M Σ_{rows of M} h_M, where Σ_complete (π_M / π_0) g_M (d − h_M) = 0 for every M.
//!
//! That gains precision. It is not doubly robust, since the h_M that would be right depend on the π_M.

use std::sync::Arc;

use super::average::{self, Averager, Quantity, Request};
use super::context::Context;
use super::diagnostics::Notes;
use super::outcome_basis::{Modelling, OutcomeRequest};
use super::pattern_plan::{Plan, PlannedPattern};
use super::support;
use super::weighing::{PatternWeighting, Weighing};
use crate::fit::thresholds::{
    FEW_EFFECTIVE_ROWS, LARGE_WEIGHT, MOST_PATTERN_WEIGHT, PATTERN_FALSE_ALARM,
    ROWS_PER_COEFFICIENT,
};
use crate::fit::{
    Cholesky, Design, PatternChances, Rows, Seed, Side, Tape, Var, normal_p, stacked_gram,
};
use crate::job::{Cancelled, Halt};
use crate::notice::ModelSubject;
use crate::question::{Estimate, Method, Score, Term};

/// Of all the h_M together, whose cross-products cost the square of it.
const MOST_COLUMNS: f64 = 400.0;

pub(super) struct PatternWeights<'a> {
    context: Context<'a>,
    score: &'a Score,
    plan: Plan,
    tape: Tape,
    /// On the complete rows: each pattern's chance, and one over the chance that they leave.
    chances: Vec<Var>,
    inverse: Var,
}

impl<'a> PatternWeights<'a> {
    /// `None` unless every incomplete row has complete ones like it, and the weights are steady.
    pub(super) fn fit(
        plan: Plan,
        score: &'a Score,
        context: Context<'a>,
    ) -> Result<Option<Self>, Cancelled> {
        let (frame, complete, mut tape) = (context.frame, &plan.complete, context.tape());
        let mut notes = Notes::default();
        let support = frame.inputs_named(&plan.causes).map_err(Halt::from).and_then(|causes| {
            support::check(context, &causes, complete, None, |_| false, &[], &mut notes)
        });
        if Halt::split(support)?.is_err() || !notes.warnings.is_empty() {
            return Ok(None);
        }
        let (rows, designs): (Vec<_>, Vec<_>) =
            plan.patterns.iter().map(|it| (it.rows.clone(), it.design.clone())).unzip();
        let problem = PatternChances { complete, rows: &rows, designs: &designs };
        let Some(fits) = problem.fit(&mut tape)? else { return Ok(None) };
        let chance = |fit| {
            let log_odds = tape.predict(fit, complete);
            tape.expit(log_odds)
        };
        let chances = Vec::from_iter(fits.into_iter().map(chance));
        let others = Vec::from_iter(chances.iter().map(|&chance| (-1.0, chance)));
        let left = tape.linear(complete, 1.0, &others);
        let inverse = tape.reciprocal(left);
        let fitted = Self { context, score, plan, tape, chances, inverse };
        Ok((frame.is_a_law() || fitted.is_sound()?).then_some(fitted))
    }

    /// Whether the weights are steady and, unless tables gave them, show no sign of a wrong model.
    fn is_sound(&self) -> Result<bool, Cancelled> {
        let (frame, weights) = (self.context.frame, self.summary().weights);
        let is_steady =
            !weights.is_dominated(frame) && weights.effective_rows >= FEW_EFFECTIVE_ROWS;
        if !is_steady || self.plan.patterns.iter().all(|it| it.design.columns().is_empty()) {
            return Ok(is_steady);
        }
        // Right weights add up to everybody.
        let excess = self.tape.total(self.inverse) - frame.masses().mass_of(frame.all());
        let mut influence = self.tape.influence(&Seed::totals(&[self.inverse]))?;
        influence.iter_mut().for_each(|own| *own -= 1.0);
        let error = frame.sampling().variance(frame.all(), &influence).sqrt();
        let most = LARGE_WEIGHT.max(MOST_PATTERN_WEIGHT * frame.people().sqrt());
        Ok(weights.largest_weight <= most && normal_p(excess / error) > PATTERN_FALSE_ALARM)
    }

    pub(super) fn summary(&self) -> PatternWeighting {
        let weights = self.tape.values(self.inverse);
        PatternWeighting {
            needs: self.plan.needs.clone(),
            patterns: self.plan.patterns.iter().map(|pattern| pattern.model.clone()).collect(),
            weights: Weighing::new(self.context.frame, &self.plan.complete, weights),
        }
    }

    pub(super) fn estimates(
        &mut self,
        method: Method,
        terms: &[Term],
    ) -> Result<Vec<Estimate>, Halt> {
        let (averager, spent) = self.averager(method)?;
        let freedom = self.context.frame.masses().count_of(&self.plan.complete) - spent as f64;
        let request =
            Request { method, score: self.score, terms, shift: None, imputes: false, freedom };
        average::estimates(&mut self.tape, self.context, averager.as_ref(), request)
    }

    /// For each row of the frame.
    pub(super) fn row_weights(&mut self, method: Method) -> Result<Vec<f64>, Halt> {
        let (averager, _) = self.averager(method)?;
        average::row_weights(&mut self.tape, averager.as_ref(), self.context)
    }

    /// With the coefficients that it spends.
    fn averager(&mut self, method: Method) -> Result<(Box<dyn Averager>, usize), Halt> {
        let (complete, inverse) = (self.plan.complete.clone(), self.inverse);
        let width = |designs: &[Arc<Design>]| designs.iter().map(|it| it.width()).sum::<usize>();
        let mut designs = Vec::from_iter(self.plan.patterns.iter().map(|it| it.design.clone()));
        if method == Method::Ipw {
            return Ok((Box::new(Side { rows: complete, weight: Some(inverse) }), width(&designs)));
        }
        // All the h_M are fitted to the same rows, so together they must leave enough of them over.
        let frame = self.context.frame;
        let room = frame.masses().count_of(&complete) / ROWS_PER_COEFFICIENT;
        let richer = self.plan.patterns.iter().map(|pattern| self.outcome_design(pattern));
        let richer = Halt::split(richer.collect::<Result<Vec<_>, _>>())?.ok();
        if let Some(richer) = richer.filter(|it| width(it) as f64 <= room.min(MOST_COLUMNS)) {
            designs = richer;
        }
        let odds = Vec::from_iter(self.chances.iter().map(|&it| self.tape.product(it, inverse)));
        let values = Vec::from_iter(odds.iter().map(|&odds| self.tape.values(odds).to_vec()));
        let factor = stacked_gram(&designs, frame.masses(), &complete, &values, &values).factor();
        let spent = factor.rank();
        let rows = self.plan.patterns.iter().map(|pattern| pattern.rows.clone()).collect();
        let factor = Arc::new(factor);
        Ok((Box::new(Augmented { complete, inverse, rows, odds, designs, factor }), spent))
    }

    fn outcome_design(&self, pattern: &PlannedPattern) -> Result<Arc<Design>, Halt> {
        let request = OutcomeRequest {
            subject: ModelSubject::RowsMissing(pattern.model.missing.clone()),
            seen: &pattern.seen,
            fitted_on: self.plan.complete.clone().into(),
            is_weight_limiting: false,
            predicted: &pattern.rows,
        };
        let (method, tape, context, score) = (Method::Aipw, &self.tape, self.context, self.score);
        let notes = &mut Notes::default();
        let mut with = Modelling { method, imputes: false, tape, context, score, notes };
        Ok(request.prepare(&mut with)?.serving(method)?.design.clone())
    }
}

struct Augmented {
    complete: Rows,
    inverse: Var,
    /// For each pattern: its rows, π_M / π_0 on the complete ones, and the basis of h_M.
    rows: Vec<Rows>,
    odds: Vec<Var>,
    designs: Vec<Arc<Design>>,
    factor: Arc<Cholesky>,
}

impl Augmented {
    /// d, from b / π_0 and each h_M.
    fn remainder(&self, tape: &mut Tape, weighted: Var, predicted: &[Var]) -> Var {
        let parts =
            self.odds.iter().zip(predicted).map(|(&odds, &h)| (-1.0, tape.product(odds, h)));
        let terms = Vec::from_iter(parts.chain([(1.0, weighted)]));
        tape.linear(&self.complete, 0.0, &terms)
    }
}

impl Averager for Augmented {
    fn takes_lanes(&self) -> bool {
        false
    }

    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let (complete, mut right) = (&self.complete, Vec::new());
        let values = quantity(tape, complete);
        let weighted = tape.product(self.inverse, values);
        for (design, &odds) in self.designs.iter().zip(&self.odds) {
            let response = tape.product(odds, weighted);
            right.extend(design.transposed(tape.masses(), complete, Some(tape.values(response))));
        }
        let coefficients = self.factor.solve(&right);
        let mut rest = &coefficients[..];
        let fixed = Vec::from_iter(self.designs.iter().map(|design| {
            let own = rest.split_off(..design.width()).unwrap_or_default();
            tape.data(complete, design.predict(own, complete))
        }));
        let remainder = self.remainder(tape, weighted, &fixed);
        let equations = Vec::from_iter((0..fixed.len()).map(|pattern| {
            let residual = tape.difference(remainder, fixed[pattern]);
            (self.designs[pattern].clone(), vec![tape.product(self.odds[pattern], residual)])
        }));
        let fits = tape.record_root(&self.designs, &coefficients, self.factor.clone(), &equations);
        let predicted = Vec::from_iter(fits.iter().map(|&fit| tape.predict(fit, complete)));
        let mut totals = vec![self.remainder(tape, weighted, &predicted)];
        totals.extend(fits.iter().zip(&self.rows).map(|(&fit, rows)| tape.predict(fit, rows)));
        totals
    }
}
