//! The bounds that an instrument gives with no added assumption (Manski, Partial Identification of
//! Probability Distributions, 2003, chapter 2).
//!
//! The answer is the same at each of its levels, so it lies within every level's worst-case bounds.
//!
//! Unless the covariates are all categories, each level is standardised by regression. The 95%
//! interval widens each of K levels at 0.025 / K, since the tightest is picked after seeing them.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::estimate::average::{self, Averager, Quantity, Request};
use crate::estimate::context::Context;
use crate::estimate::diagnostics::Notes;
use crate::estimate::outcome_basis::{Modelling, OutcomeRequest};
use crate::estimate::sensitivity::extremes;
use crate::fit::thresholds::FEW_PEOPLE;
use crate::fit::{Input, Projection, Rows, Tape, Var, cell_design};
use crate::identify::AssumedRoute;
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject, WitnessFault, require};
use crate::question::{Estimate, Frame, Method, Score, Term};

/// An instrument with more values is cut at its quartiles.
const MOST_LEVELS: usize = 8;

/// The lower and the upper bound, and then the ends of a 95% interval that holds them both.
pub(crate) fn instrument_bounds(
    assumed: &AssumedRoute,
    score: &Score,
    term: &Term,
    range: Option<(f64, f64)>,
    context: Context,
) -> Result<[f64; 4], Halt> {
    let (frame, witnesses) = (context.frame, &assumed.witnesses);
    let given = assumed.bounding.as_deref().ok_or(FitReason::NoBounds)?;
    let instruments = frame.inputs_named(&witnesses.instruments)?;
    let mut levels = Vec::from_iter(instruments.into_iter().flat_map(|it| levels(it, frame)));
    levels.push(frame.all().clone());
    let critical = Normal::standard().inverse_cdf(1.0 - 0.025 / levels.len() as f64);
    let [lowest, highest] = extremes(score, term, range, frame)?;
    let term = &Term { outcome: 0, ..term.clone() };
    // `sign` makes the tighter bound the greater.
    let bound = |filled: &Score, sign: f64| -> Result<[f64; 2], Halt> {
        let within = |rows: &Rows| Halt::split(standardised(filled, term, rows, given, context));
        let (mut point, mut limit) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for rows in &levels {
            let Ok(found) = within(rows)? else { continue };
            point = point.max(sign * found.estimate);
            limit = limit.max(sign * found.estimate - critical * found.implied_error());
        }
        // These rows are chosen by their values, which no standard error allows for.
        if let Some(rows) = best_in_each_cell(filled, term, &levels, given, sign, frame) {
            point = within(&rows)?.map_or(point, |found| point.max(sign * found.estimate));
        }
        let (least, most) = term.scale.range();
        require!(point.is_finite(), WitnessFault::TooFewRows.of(witnesses));
        Ok([point, limit].map(|end| (sign * end).clamp(least, most)))
    };
    let ([low, least], [high, most]) = (bound(&lowest, 1.0)?, bound(&highest, -1.0)?);
    require!(least <= most, WitnessFault::BoundsCross.of(witnesses));
    let middle = f64::midpoint(low, high).clamp(least, most);
    Ok([low.min(middle), high.max(middle), least, most])
}

fn is_enough(rows: &Rows, frame: &Frame) -> bool {
    !rows.is_empty() && (frame.is_a_law() || frame.masses().count_of(rows) >= FEW_PEOPLE)
}

fn levels(instrument: &Input, frame: &Frame) -> Vec<Rows> {
    let (all, dummies) = (frame.all(), instrument.dummies());
    let mut levels = if instrument.numbers().is_none() || (1..=MOST_LEVELS).contains(&dummies.len())
    {
        Vec::from_iter(dummies.iter().map(|level| level.among(all)))
    } else {
        let (lower, upper) = instrument.quartiles();
        vec![
            all.filter(|row| instrument.cell(row) <= lower),
            all.filter(|row| instrument.cell(row) >= upper),
        ]
    };
    levels.retain(|rows| is_enough(rows, frame));
    levels
}

/// With categorical variables in `given`, each of their cells can take its own tightest level, which
/// makes the bounds sharp.
fn best_in_each_cell(
    filled: &Score,
    term: &Term,
    levels: &[Rows],
    given: &[String],
    sign: f64,
    frame: &Frame,
) -> Option<Rows> {
    let inputs = frame.inputs_named(given).ok()?;
    inputs.iter().all(|input| input.categories().is_some()).then_some(())?;
    let (cells, masses) = (cell_design(&inputs).ok()?, frame.masses());
    let places = Vec::from_iter((0..cells.width()).map(|cell| cell as f64));
    let cell_of = cells.predict(&places, frame.all());
    let signed = |row: usize| {
        let shares = filled.predictors.iter().zip(&term.contrast);
        sign * filled.outcomes[0].in_row(row)
            * shares.map(|(it, by)| it.in_row(row) * by).sum::<f64>()
    };
    let least = if frame.is_a_law() { f64::MIN_POSITIVE } else { FEW_PEOPLE };
    let mut best = vec![(f64::NEG_INFINITY, levels.len() - 1); cells.width()];
    for (level, rows) in levels.iter().enumerate() {
        let sums =
            cells.transposed(masses, rows, Some(&Vec::from_iter(rows.indices().map(signed))));
        let [mass, people] =
            [masses, &masses.unweighted()].map(|by| cells.transposed(by, rows, None));
        for (cell, best) in best.iter_mut().enumerate().filter(|it| people[it.0] >= least) {
            if sums[cell] / mass[cell] > best.0 {
                *best = (sums[cell] / mass[cell], level);
            }
        }
    }
    let is_chosen =
        |row: usize| levels[best[cell_of[row] as usize].1].binary_search(&(row as u32)).is_ok();
    Some(frame.all().filter(is_chosen))
}

/// The term in everybody, as `rows` predict it from the variables in `given`.
fn standardised(
    filled: &Score,
    term: &Term,
    rows: &Rows,
    given: &[String],
    context: Context,
) -> Result<Estimate, Halt> {
    let (method, all, mut tape) = (Method::Regression, context.frame.all(), context.tape());
    let mut score = filled.clone();
    // Each level is a comparison of its own, so a difference of shares keeps its plain interval.
    (score.seen, score.terms) = (rows.clone(), vec![Term { compares: None, ..term.clone() }]);
    let (score, terms) = (&score, &score.terms);
    let request = OutcomeRequest {
        subject: ModelSubject::RowsMissing(Vec::new()),
        seen: given,
        fitted_on: rows.clone().into(),
        is_weight_limiting: false,
        predicted: all,
    };
    let notes = &mut Notes::default();
    let model = request.prepare(&mut Modelling {
        method,
        imputes: false,
        tape: &tape,
        context,
        score,
        notes,
    })?;
    let projection = model.serving(method)?.clone();
    // A level that some kind of row never has says nothing of that kind.
    let needed = tape.projection(projection.design.clone(), all.clone().into()).factor.rank();
    require!(notes.warnings.is_empty() && projection.factor.rank() == needed, FitReason::NoBounds);
    let freedom = context.frame.masses().count_of(rows) - needed as f64;
    let request = Request { method, score, terms, shift: None, imputes: false, freedom };
    let averager = Standardised { projection, all: all.clone() };
    Ok(average::estimates(&mut tape, context, &averager, request)?.remove(0))
}

struct Standardised {
    projection: Projection,
    all: Rows,
}

impl Averager for Standardised {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let values = quantity(tape, &self.projection.side.rows);
        let fit = tape.project(&self.projection, values);
        vec![tape.predict(fit, &self.all)]
    }
}
