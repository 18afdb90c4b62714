//! The rows, columns and bases with which shadows and instruments test a value of γ.

use std::sync::Arc;

use super::combination::Combiner;
use crate::estimate::context::Context;
use crate::estimate::diagnostics::Notes;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::estimate::sensitivity::Tilt;
use crate::fit::thresholds::{LEAST_BLANKS, MOST_WITNESSES};
use crate::fit::{Design, DesignColumn, Feature, Rows};
use crate::job::Halt;
use crate::notice::{ModelSubject, WitnessFault, Witnesses, require};
use crate::question::{Estimand, Method, Score};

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
    pub context: Context<'a>,
    /// For a γ of one.
    pub tilt: &'a Tilt,
    /// What γ multiplies, less its mean.
    pub value: DesignColumn,
    pub indicator: String,
    pub causes: Vec<String>,
    /// The rows that count, and those of them that have the variable and that miss it.
    pub rows: Rows,
    pub seen: Rows,
    pub missing: Rows,
    pub shadows: Vec<DesignColumn>,
    pub instruments: Vec<DesignColumn>,
    /// For the shadows given the causes, the instruments given the separators, and the variable given both.
    pub shadow_basis: Arc<Design>,
    pub instrument_basis: Arc<Design>,
    pub value_basis: Arc<Design>,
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

    pub(crate) fn combiner(&self) -> Combiner<'_> {
        Combiner { frame: self.context.frame, rows: &self.rows }
    }
}
