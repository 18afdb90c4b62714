//! The test of one value of γ, by what it implies for the shadows and the instruments.
//!
//! With the odds tilted by γ, a shadow is treated as if it were missing wherever the variable is, and
//! its estimated total must be its actual one. An instrument's coefficient in the tilted regression of
//! the variable must be zero. Several such equations are combined by Kleibergen's statistic
//! (Econometrica 73, 2005), which has one degree of freedom however weak they are.

use std::sync::Arc;

use ndarray::Array2;

use crate::estimate::context::Context;
use crate::estimate::diagnostics::Notes;
use crate::estimate::odds_model::OddsRequest;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::estimate::sensitivity::Tilt;
use crate::fit::thresholds::{LEAST_BLANKS, MOST_WITNESSES, WITNESSES_FALSE_ALARM};
use crate::fit::{
    Cholesky, Design, DesignColumn, Feature, Loss, ModelId, Projection, Rows, Seed, Side, Tape,
    Var, add_scaled, chi_squared_p, dot,
};
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject, Qualifier, WitnessFault, Witnesses, require};
use crate::question::{Estimand, Method, Score};

/// A law has no sampling error, so its statistics are multiplied by this, as in a sample of 100 million.
const CERTAINTY_OF_A_LAW: f64 = 1e4;

/// What the data say of one value of γ.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub gamma: f64,
    /// Standard normal at the true γ, and zero at the estimate.
    pub statistic: f64,
    /// Above one, several witnesses disagree with each other beyond chance.
    pub misfit: f64,
    /// `statistic` over the one that the plain sandwich gives.
    pub caution: f64,
    /// Each row's on the statistic, unless it has been dropped to save room.
    pub influence: Option<Arc<Vec<f64>>>,
}

#[derive(Clone)]
pub(super) struct Equations<'a> {
    context: Context<'a>,
    /// For a γ of one.
    tilt: &'a Tilt,
    /// What γ multiplies, less its mean.
    value: DesignColumn,
    indicator: String,
    causes: Vec<String>,
    /// The rows that count, and those of them that have the variable and that miss it.
    rows: Rows,
    seen: Rows,
    missing: Rows,
    shadows: Vec<DesignColumn>,
    instruments: Vec<DesignColumn>,
    /// For the shadows given the causes, the instruments given the separators, and the variable given both.
    shadow_basis: Arc<Design>,
    instrument_basis: Arc<Design>,
    value_basis: Arc<Design>,
}

impl<'a> Equations<'a> {
    pub(crate) fn new(
        witnesses: &Witnesses,
        (indicator, causes): (&str, Vec<String>),
        rows: Rows,
        tilt: &'a Tilt,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        let (frame, masses) = (context.frame, context.frame.masses());
        let own = frame.input(&witnesses.variable)?;
        let [seen, missing] =
            [false, true].map(|is| rows.filter(|row| own.column.is_missing(row) == is));
        let least = if frame.is_a_law() { f64::MIN_POSITIVE } else { LEAST_BLANKS };
        let varies = |column: &DesignColumn| {
            let first = rows.indices().next().map(|row| column.in_row(row));
            let others = masses.count_of(&rows.filter(|row| Some(column.in_row(row)) != first));
            let is_level = matches!(column.factors[..], [(_, Feature::Level { .. })]);
            others >= least && (!is_level || masses.count_of(&rows) - others >= least)
        };
        let columns = |names: &[String], most: usize| -> Result<Vec<DesignColumn>, Halt> {
            let all = frame.inputs_named(names)?.into_iter().flat_map(|it| it.linear_columns());
            Ok(all.filter(varies).take(most).collect())
        };
        let instruments = columns(&witnesses.instruments, MOST_WITNESSES)?;
        let shadows = columns(&witnesses.shadows, MOST_WITNESSES - instruments.len())?;
        let has_rows = masses.count_of(&seen).min(masses.count_of(&missing)) >= least;
        require!(
            has_rows && shadows.len() + instruments.len() > 0,
            WitnessFault::TooFewRows.of(witnesses)
        );
        let mut score = Score::new(&Estimand::mean_of(own.name()), frame)?;
        score.gate = DesignColumn::intercept();
        let mut value = tilt.column(frame)?;
        let total = Design::Columns(vec![value.clone()]).transposed(masses, &seen, None)[0];
        value.shift = total / masses.mass_of(&seen);
        let mut basis = |outcomes: &[DesignColumn], inputs: &[String], fitted: &Rows| {
            let Some(first) = outcomes.first() else {
                return Ok(Arc::new(Design::Cells(Vec::new())));
            };
            (score.outcomes, score.seen) = (outcomes.to_vec(), fitted.clone());
            let request = OutcomeRequest {
                subject: ModelSubject::RowsMissing(vec![first.factors[0].0.clone()]),
                seen: inputs,
                fitted_on: fitted.clone().into(),
                is_weight_limiting: false,
                predicted: &missing,
            };
            let (method, tape, notes) = (Method::Dr, &context.tape(), &mut Notes::default());
            let with =
                &mut Modelling { method, imputes: false, tape, context, score: &score, notes };
            Ok::<_, Halt>(request.prepare(with)?.serving(method)?.design.clone())
        };
        let further = witnesses.separators.iter().filter(|name| !causes.contains(name));
        let both = Vec::from_iter(causes.iter().chain(further).cloned());
        Ok(Self {
            shadow_basis: basis(&shadows, &causes, &seen)?,
            instrument_basis: basis(&instruments, &witnesses.separators, &rows)?,
            value_basis: basis(std::slice::from_ref(&value), &both, &seen)?,
            value,
            context,
            tilt,
            indicator: indicator.to_owned(),
            causes,
            rows,
            seen,
            missing,
            shadows,
            instruments,
        })
    }

    /// The same equations in about so many of the `rows`, if there are several times more.
    pub(crate) fn thinned(&self, rows: usize) -> Option<Self> {
        let stride = Some(self.rows.len() / rows).filter(|&stride| stride > 2)?;
        // By Fibonacci hashing, which follows no period in the order of the rows.
        let is_kept =
            |row: usize| (row as u32).wrapping_mul(0x9E37_79B9) < u32::MAX / stride as u32;
        let [rows, seen, missing] =
            [&self.rows, &self.seen, &self.missing].map(|it| it.filter(is_kept));
        Some(Self { rows, seen, missing, ..self.clone() })
    }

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
        self.at(gamma)?.probe(method)
    }

    /// Fits the odds with this γ in them.
    pub(crate) fn at(&self, gamma: f64) -> Result<Tilted<'_>, Halt> {
        let (mut tape, seen) = (self.context.tape(), &self.seen);
        let (frame, variable) = (self.context.frame, &self.tilt.variable);
        let value = values(&mut tape, &self.value, seen);
        let log_tilt = self.tilt.scaled(gamma).on(&mut tape, frame, variable, seen)?;
        let tilt = tape.exp(log_tilt);
        let request = OddsRequest {
            indicators: vec![self.indicator.clone()],
            qualifier: Qualifier::default(),
            inputs: self.causes.clone(),
            loss: Loss::Logistic,
            reference: Side { rows: seen.clone(), weight: Some(tilt) },
            target: self.missing.clone().into(),
            key: None,
        };
        let fit = request.fit(&mut tape, self.context)?.fit;
        let rest = tape.predict(fit, seen);
        let rest = tape.exp(rest);
        let odds = tape.product(rest, tilt);
        let plain = Fit::new(&tape, &self.instrument_basis, &self.rows, None);
        let mut levers = Vec::new();
        for column in &self.instruments {
            let all = values(&mut tape, column, &self.rows);
            let model = tape.project(&plain.0, all);
            levers.push([seen, &self.missing].map(|rows| {
                let (own, expected) = (values(&mut tape, column, rows), tape.predict(model, rows));
                tape.difference(own, expected)
            }));
        }
        Ok(Tilted { equations: self, gamma, tape, value, tilt, odds, levers, slopes: Vec::new() })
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

/// A total, and each row's influence on it.
struct Moment {
    total: f64,
    influence: Vec<f64>,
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

impl Tilted<'_> {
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
            _ => self.combined(&moments)?,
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

    /// The combination of `moments` that moves most with γ, and how far the rest are from zero.
    fn combined(&mut self, moments: &[Moment]) -> Result<(Moment, f64), Halt> {
        if self.slopes.is_empty() {
            self.slopes = self.slopes()?;
        }
        let frame = self.equations.context.frame;
        let (sampling, count) = (frame.sampling(), moments.len());
        let covariance =
            |a: &Moment, b: &Moment| sampling.covariance(frame.all(), &a.influence, &b.influence);
        let mut variance = Array2::zeros((count, count));
        for (i, j) in (0..count).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            variance[[i, j]] = covariance(&moments[i], &moments[j]);
            variance[[j, i]] = variance[[i, j]];
        }
        let variance = Cholesky::new(variance);
        let totals = Vec::from_iter(moments.iter().map(|it| it.total));
        let mix = |shares: &[f64]| {
            let mut influence = vec![0.0; frame.all().len()];
            moments
                .iter()
                .zip(shares)
                .for_each(|(it, &by)| add_scaled(&mut influence, by, &it.influence));
            Moment { total: dot(&totals, shares), influence }
        };
        let whole = mix(&variance.solve(&totals));
        // With the part that the equations' own noise explains taken out, they are independent of it.
        let slopes = Vec::from_iter(self.slopes.iter().map(|it| it.total - covariance(it, &whole)));
        let best = mix(&variance.solve(&slopes));
        let rest = (whole.total - best.total.powi(2) / variance.quadratic(&slopes)).max(0.0);
        let p = match frame.is_a_law() {
            true => chi_squared_p(rest * CERTAINTY_OF_A_LAW.powi(2), variance.rank() as f64 - 1.0),
            false => sampling.p_value(rest, variance.rank() as f64 - 1.0, &self.equations.rows),
        };
        Ok((best, p.max(f64::MIN_POSITIVE).ln() / WITNESSES_FALSE_ALARM.ln()))
    }
}
