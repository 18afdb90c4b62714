//! What each outcome candidate expects of the question's score, at the candidate's own answer.
//!
//! Weights that reproduce the total of those expectations solve the question's equation whenever the
//! candidate is right (Han, JASA 109, 2014). Its answer is on the tape, so its error counts.

use std::sync::Arc;

use super::chain::{Chain, Chains};
use super::stage::listed;
use crate::estimate::average;
use crate::estimate::candidates::Candidate;
use crate::fit::thresholds::{LEAST_FOR_TREES, ROWS_PER_COEFFICIENT};
use crate::fit::{Basis, Design, DesignColumn, Feature, Rows, Tape, Var, variance};
use crate::job::Halt;
use crate::question::Solution;

/// For each stage, columns on its rows at risk.
pub(super) type Columns = Vec<Vec<Var>>;

impl Chains<'_> {
    /// The candidates, each with its columns.
    pub(super) fn fit(&self, tape: &mut Tape) -> Result<Vec<(Candidate, Columns)>, Halt> {
        let Some(candidates) = listed(&self.context.settings.outcome_models) else {
            return self.defaults(tape);
        };
        let fit = |it: &Candidate| Ok((it.clone(), self.columns(&self.of(it, tape)?, tape)?));
        candidates.iter().map(fit).collect()
    }

    /// The model of `dr`, then trees and the plainer models inside it, for as long as the rows last. A
    /// saturated model cannot be wrong, and needs no others.
    fn defaults(&self, tape: &mut Tape) -> Result<Vec<(Candidate, Columns)>, Halt> {
        let (score, first) = (self.score, Candidate::Basis(self.context.settings.outcome_basis));
        let own = self.of(&first, tape)?;
        let columns = self.columns(&own, tape)?;
        if own.is_saturated() {
            return Ok(vec![(Candidate::Basis(Basis::Saturated), columns)]);
        }
        let mut fitted = vec![(first, columns)];
        let people = self.context.frame.masses().count_of(self.complete());
        // A group's own columns rest on its own rows.
        let groups = score.terms.iter().map(|term| term.people);
        let each = groups.fold(people / score.predictors.len() as f64, f64::min);
        let room = each / score.outcomes.len() as f64 / ROWS_PER_COEFFICIENT;
        let others = [
            (Candidate::Trees, people >= LEAST_FOR_TREES),
            (Candidate::Basis(Basis::Linear), true),
            (Candidate::Basis(Basis::Spline), own.is_curved()),
        ];
        let mut outlines = vec![own.outline()];
        for (candidate, _) in others.into_iter().filter(|&(_, is_wanted)| is_wanted) {
            if (fitted.len() + 1) as f64 > room {
                break;
            }
            let Ok(chain) = Halt::split(self.of(&candidate, tape))? else { continue };
            if !outlines.contains(&chain.outline()) {
                outlines.push(chain.outline());
                let columns = Halt::split(self.columns(&chain, tape))?;
                fitted.extend(columns.ok().map(|columns| (candidate, columns)));
            }
        }
        Ok(fitted)
    }

    fn complete(&self) -> &Rows {
        &self.stages[self.stages.len() - 1].staying
    }

    fn columns(&self, chain: &Chain, tape: &mut Tape) -> Result<Columns, Halt> {
        match self.predict_outcome() {
            true => self.by_outcome(chain, tape),
            false => self.by_score(chain, tape),
        }
    }

    /// Each predictor times the predicted outcome's residual.
    fn by_outcome(&self, chain: &Chain, tape: &mut Tape) -> Result<Columns, Halt> {
        let (score, all) = (self.score, &self.stages[0].at_risk);
        let (mut stand_ins, mut expected) = (score.clone(), Vec::new());
        for outcome in &mut stand_ins.outcomes {
            let seen = values(outcome, self.complete(), tape);
            let each = chain.expected(tape, seen)?;
            let first = Feature::raw(Arc::new(tape.values(each[0]).to_vec()));
            *outcome = DesignColumn::of("", first, outcome.label.clone());
            expected.push(each);
        }
        let solution = stand_ins.solve(self.context.frame.masses(), &[(all, None)])?;
        let (design, mut columns) = (self.design(), vec![Vec::new(); self.stages.len()]);
        for (outcome, expected) in expected.iter().enumerate() {
            let (coefficients, curvature) = solution.coefficients_and_curvature(outcome);
            let fixed = tape.data(all, design.predict(coefficients, all));
            let equations = [(design.clone(), vec![self.residual(expected[0], fixed, tape)])];
            let parts = std::slice::from_ref(&design);
            let fit = tape.record_root(parts, coefficients, curvature, &equations)[0];
            let units = self.units(outcome);
            for ((stage, &expected), columns) in self.stages.iter().zip(expected).zip(&mut columns)
            {
                let linear = tape.predict(fit, &stage.at_risk);
                let residual = self.residual(expected, linear, tape);
                columns.extend(self.times_predictors(residual, &units, tape));
            }
        }
        Ok(columns)
    }

    /// The prediction of each predictor times the residual. Trees amount to no weights that could solve
    /// the equation, so they borrow the answer of the model of `dr`.
    fn by_score(&self, chain: &Chain, tape: &mut Tape) -> Result<Columns, Halt> {
        let (score, complete, design) = (self.score, self.complete(), self.design());
        let own = self.solve(chain, tape)?;
        let is_fixed = own.is_none();
        let solution = match own {
            Some(own) => own,
            None => {
                let chain =
                    self.of(&Candidate::Basis(self.context.settings.outcome_basis), tape)?;
                self.solve(&chain, tape)?.expect("bases predict a score by least squares")
            }
        };
        let (gate, mut columns) =
            (values(&score.gate, complete, tape), vec![Vec::new(); self.stages.len()]);
        for (outcome, column) in score.outcomes.iter().enumerate() {
            let seen = values(column, complete, tape);
            let expected = |linear: Var, units: &[f64], tape: &mut Tape| {
                let residual = self.residual(seen, linear, tape);
                let parts = self.times_predictors(tape.product(gate, residual), units, tape);
                parts.into_iter().map(|it| chain.expected(tape, it)).collect::<Result<Vec<_>, _>>()
            };
            let (coefficients, curvature) = solution.coefficients_and_curvature(outcome);
            let mut linear = tape.data(complete, design.predict(coefficients, complete));
            if !is_fixed {
                let total = |each: Vec<Var>| (Arc::new(Design::Cells(Vec::new())), vec![each[0]]);
                let parts = expected(linear, &vec![1.0; design.width()], tape)?;
                let equations = Vec::from_iter(parts.into_iter().map(total));
                let parts = std::slice::from_ref(&design);
                let fit = tape.record_root(parts, coefficients, curvature, &equations)[0];
                linear = tape.predict(fit, complete);
            }
            for each in expected(linear, &self.units(outcome), tape)? {
                columns.iter_mut().zip(each).for_each(|(columns, own)| columns.push(own));
            }
        }
        Ok(columns)
    }

    /// The question's answer by the chain's regressions alone, if they are linear.
    fn solve(&self, chain: &Chain, tape: &mut Tape) -> Result<Option<Solution>, Halt> {
        let Some(averager) = chain.averager() else { return Ok(None) };
        let weights = average::weights(tape, &averager)?;
        let parts = Vec::from_iter(weights.iter().map(|(rows, each)| (rows, Some(&each[..]))));
        Ok(Some(self.score.solve(self.context.frame.masses(), &parts)?))
    }

    fn design(&self) -> Arc<Design> {
        Arc::new(Design::Columns(self.score.predictors.clone()))
    }

    fn residual(&self, outcome: Var, linear: Var, tape: &mut Tape) -> Var {
        let rows = tape.rows(linear).clone();
        let offset = self.score.offset.as_ref().map(|offset| values(offset, &rows, tape));
        let linear = tape.sum(&rows, 0.0, offset.into_iter().chain([linear]));
        let mean = tape.smooth(linear, |linear| self.score.mean_and_slope(linear));
        tape.difference(outcome, mean)
    }

    fn times_predictors(&self, residual: Var, units: &[f64], tape: &mut Tape) -> Vec<Var> {
        let rows = tape.rows(residual).clone();
        let times = |(column, unit): (&DesignColumn, &f64)| {
            let scaled =
                tape.data(&rows, rows.indices().map(|it| column.in_row(it) / unit).collect());
            tape.product(scaled, residual)
        };
        self.score.predictors.iter().zip(units).map(times).collect()
    }

    /// The size of each predictor times a residual. In those units it shows when a column is rounding
    /// error, as it is for a candidate with the question's own terms.
    fn units(&self, outcome: usize) -> Vec<f64> {
        let of = |column: &DesignColumn| {
            Vec::from_iter(self.complete().indices().map(|row| column.in_row(row)))
        };
        let spread = variance(&of(&self.score.outcomes[outcome]));
        let unit = |column: &DesignColumn| {
            let squares = of(column).iter().map(|x| x * x).sum::<f64>();
            let unit = (spread * squares / self.complete().len() as f64).sqrt();
            if unit > 0.0 { unit } else { 1.0 }
        };
        self.score.predictors.iter().map(unit).collect()
    }
}

fn values(column: &DesignColumn, rows: &Rows, tape: &mut Tape) -> Var {
    tape.data(rows, rows.indices().map(|row| column.in_row(row)).collect())
}
