//! The test of one value of γ, by what it implies for the shadows and the instruments.
//!
//! With the odds tilted by γ, a shadow is treated as if it were missing wherever the variable is, and
//! its estimated total must be its actual one. An instrument's coefficient in the tilted regression of
//! the variable must be zero.

use std::sync::Arc;

use super::combination::{CERTAINTY_OF_A_LAW, Moment};
use super::equations::{Equations, Probe};
use crate::estimate::odds_model::OddsRequest;
use crate::fit::{Design, DesignColumn, Loss, ModelId, Projection, Rows, Seed, Side, Tape, Var};
use crate::job::Halt;
use crate::notice::{FitReason, Qualifier, require};
use crate::question::Method;

impl Equations<'_> {
    /// How much the variable varies among the rows that have it, once its causes are known.
    pub(crate) fn deviation(&self) -> f64 {
        let mut tape = self.context.tape();
        let value = values(&mut tape, &self.value, &self.seen);
        let fit = Fit::new(&tape, &self.value_basis, &self.seen, None);
        let residual = fit.residual(&mut tape, value).1;
        let square = tape.product(residual, residual);
        (tape.total(square) / tape.masses().mass_of(&self.seen)).sqrt()
    }

    pub(crate) fn probe(&self, gamma: f64, method: Method) -> Result<Probe, Halt> {
        Tilted::new(self, gamma)?.probe(method)
    }

    /// Whether several witnesses, taken together, are seen to move with γ at all. Their best combination
    /// can be sharp by chance where none of them tells anything.
    pub(crate) fn are_relevant(&self, gamma: f64) -> Result<bool, Halt> {
        if self.shadows.len() + self.instruments.len() == 1 {
            return Ok(true);
        }
        Ok(self.combiner().differ_from_zero(&Tilted::new(self, gamma)?.slopes()?))
    }
}

/// The equations at one γ.
pub(super) struct Tilted<'a> {
    equations: &'a Equations<'a>,
    gamma: f64,
    tape: Tape,
    /// On the rows that have the variable: its value, exp(γ · value), and the odds of being missing.
    value: Var,
    tilt: Var,
    odds: Var,
    /// Each instrument less its expected value, in the rows that have the variable and that miss it.
    levers: Vec<[Var; 2]>,
    /// Each equation's derivative in γ, once several have had to be combined.
    slopes: Vec<Moment>,
}

impl<'a> Tilted<'a> {
    /// Fits the odds with this γ in them.
    pub(crate) fn new(equations: &'a Equations, gamma: f64) -> Result<Self, Halt> {
        let (mut tape, seen) = (equations.context.tape(), &equations.seen);
        let (frame, variable) = (equations.context.frame, &equations.tilt.variable);
        let value = values(&mut tape, &equations.value, seen);
        let log_tilt = equations.tilt.scaled(gamma).on(&mut tape, frame, variable, seen)?;
        let tilt = tape.exp(log_tilt);
        let request = OddsRequest {
            indicators: vec![equations.indicator.clone()],
            qualifier: Qualifier::default(),
            inputs: equations.causes.clone(),
            loss: Loss::Logistic,
            reference: Side { rows: seen.clone(), weight: Some(tilt) },
            target: equations.missing.clone().into(),
            key: None,
        };
        let fit = request.fit(&mut tape, equations.context)?.fit;
        let rest = tape.predict(fit, seen);
        let rest = tape.exp(rest);
        let odds = tape.product(rest, tilt);
        let plain = Fit::new(&tape, &equations.instrument_basis, &equations.rows, None);
        let mut levers = Vec::new();
        for column in &equations.instruments {
            let all = values(&mut tape, column, &equations.rows);
            let model = tape.project(&plain.0, all);
            levers.push([seen, &equations.missing].map(|rows| {
                let (own, expected) = (values(&mut tape, column, rows), tape.predict(model, rows));
                tape.difference(own, expected)
            }));
        }
        Ok(Self { equations, gamma, tape, value, tilt, odds, levers, slopes: Vec::new() })
    }

    /// The rows that the odds are worth as weights.
    pub(crate) fn effective_rows(&self) -> f64 {
        let odds = self.tape.values(self.odds);
        self.tape.masses().effective_count(&self.equations.seen, odds)
    }

    pub(crate) fn probe(&mut self, method: Method) -> Result<Probe, Halt> {
        let (frame, mark) = (self.equations.context.frame, self.tape.mark());
        let seeds = self.seeds(method);
        let moments: Result<Vec<Moment>, Halt> = seeds.iter().map(|it| self.moment(it)).collect();
        self.tape.rewind(mark);
        let mut moments = moments?;
        let (Moment { total, influence }, misfit) = match moments.len() {
            1 => (moments.remove(0), 0.0),
            _ => {
                if self.slopes.is_empty() {
                    self.slopes = self.slopes()?;
                }
                self.equations.combiner().combined(&moments, &self.slopes)
            }
        };
        let (sampling, rows) = (frame.sampling(), &self.equations.rows);
        let spread = sampling.spread(frame.all(), &influence, None);
        let spread = spread.at_most(sampling.freedom(rows));
        let plain = spread.variance.sqrt();
        let caution =
            if frame.is_a_law() { CERTAINTY_OF_A_LAW } else { plain / spread.normal_equivalent() };
        let statistic = caution * total / plain;
        require!(statistic.is_finite(), FitReason::NumbersOverflow);
        Ok(Probe {
            gamma: self.gamma,
            statistic,
            misfit,
            caution,
            influence: Some(Arc::new(influence)),
        })
    }

    fn moment(&self, seeds: &[(f64, Var)]) -> Result<Moment, Halt> {
        let total = seeds.iter().map(|&(sign, var)| sign * self.tape.total(var)).sum();
        let seeds = Vec::from_iter(seeds.iter().map(|&(sign, var)| Seed::Total(sign, var)));
        Ok(Moment { total, influence: self.tape.influence(&seeds)? })
    }

    /// For each witness, the signed vectors whose totals add up to zero at the true γ.
    fn seeds(&mut self, method: Method) -> Vec<Vec<(f64, Var)>> {
        let (Equations { seen, missing, shadows, .. }, tape) = (self.equations, &mut self.tape);
        let weight = Some(if method == Method::Dr { self.odds } else { self.tilt });
        let mut all = Vec::new();
        // With only an intercept, the shadows' model is their weighted mean.
        let constant = Arc::new(Design::Cells(Vec::new()));
        let (basis, by) = match method {
            Method::Ipw => (&constant, Some(self.odds)),
            _ => (&self.equations.shadow_basis, weight),
        };
        let fit = Fit::new(tape, basis, seen, by);
        for shadow in shadows {
            let [own, actual] = [seen, missing].map(|rows| values(tape, shadow, rows));
            let (model, residual) = fit.residual(tape, own);
            let mut seeds = vec![(1.0, tape.predict(model, missing)), (-1.0, actual)];
            seeds
                .extend((method == Method::Aipw).then(|| (1.0, tape.product(self.odds, residual))));
            all.push(seeds);
        }
        if self.levers.is_empty() {
            return all;
        }
        // Stand-ins for the variable, in the rows that have it and perhaps in those that do not.
        let (own, predicted) = if method == Method::Ipw {
            let inverse = tape.sum(seen, 1.0, [self.odds]);
            let fit = Fit::new(tape, &self.equations.instrument_basis, seen, Some(inverse));
            let residual = fit.residual(tape, self.value).1;
            (tape.product(inverse, residual), None)
        } else {
            let fit = Fit::new(tape, &self.equations.value_basis, seen, weight);
            let (model, residual) = fit.residual(tape, self.value);
            let correction =
                (method != Method::Regression).then(|| tape.product(self.odds, residual));
            let own = tape.sum(seen, 0.0, [self.value].into_iter().chain(correction));
            (own, Some(tape.predict(model, missing)))
        };
        for &[where_seen, where_missing] in &self.levers {
            let pairs =
                [(where_seen, own)].into_iter().chain(predicted.map(|it| (where_missing, it)));
            all.push(pairs.map(|(lever, value)| (1.0, tape.product(lever, value))).collect());
        }
        all
    }

    /// The derivatives of the doubly robust equations. They only choose the combination, so they serve
    /// every method.
    fn slopes(&mut self) -> Result<Vec<Moment>, Halt> {
        let (Equations { seen, shadows, .. }, tape) = (self.equations, &mut self.tape);
        let [of_shadows, of_value] = [&self.equations.shadow_basis, &self.equations.value_basis]
            .map(|basis| Fit::new(tape, basis, seen, Some(self.odds)));
        let residual = of_value.residual(tape, self.value).1;
        let weighted = tape.product(self.odds, residual);
        let mut slopes = Vec::new();
        for shadow in shadows {
            let own = values(tape, shadow, seen);
            let own = of_shadows.residual(tape, own).1;
            slopes.push(tape.product(own, weighted));
        }
        let square = tape.product(weighted, residual);
        slopes.extend(self.levers.iter().map(|&[lever, _]| tape.product(lever, square)));
        slopes.into_iter().map(|slope| self.moment(&[(1.0, slope)])).collect()
    }
}

fn values(tape: &mut Tape, column: &DesignColumn, rows: &Rows) -> Var {
    let mut values = vec![0.0; rows.len()];
    column.fill(rows, &mut values);
    tape.data(rows, values)
}

/// A weighted regression, for any response on its rows.
struct Fit(Projection);

impl Fit {
    fn new(tape: &Tape, design: &Arc<Design>, rows: &Rows, weight: Option<Var>) -> Self {
        Self(tape.projection(design.clone(), Side { rows: rows.clone(), weight }))
    }

    fn residual(&self, tape: &mut Tape, response: Var) -> (ModelId, Var) {
        let weighted = tape.weigh(self.0.side.weight, response);
        let model = tape.project(&self.0, weighted);
        let fitted = tape.predict(model, &self.0.side.rows);
        (model, tape.difference(response, fitted))
    }
}
