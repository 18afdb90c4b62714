//! From a way of averaging one number to estimates of any estimand, with standard errors.
//!
//! Every method is linear in the number that it averages, so it amounts to weights on the rows
//! where that number is known. The tape's derivatives are those weights; the estimand is solved
//! with them; and each term's variance is that of the average of its own projected score.

use std::sync::Arc;

use itertools::Itertools;

use super::context::Context;

use super::sensitivity::Shift;
use crate::fit::{Design, DesignColumn, Feature, Influence, Rows, Seed, Side, Tape, Var};
use crate::job::Halt;
use crate::question::{Estimate, Method, Score, Solution, Term, WeightedRows};

/// Records the number to average, on rows where the estimand's variables are observed.
pub(super) type Quantity<'a> = dyn FnMut(&mut Tape, &Rows) -> Var + 'a;

pub(super) trait Averager {
    /// Vectors whose totals add up to the quantity's estimated total over the whole population.
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var>;

    /// Whether the quantity may have several lanes, which needs all of the arithmetic to be the tape's.
    fn takes_lanes(&self) -> bool {
        true
    }
}

/// Inverse probability weighting.
impl Averager for Side {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let values = quantity(tape, &self.rows);
        vec![tape.weigh(self.weight, values)]
    }
}

/// The weights that `averager` amounts to, on each set of rows that it reads.
pub(super) fn weights(
    tape: &mut Tape,
    averager: &dyn Averager,
) -> Result<Vec<(Rows, Vec<f64>)>, Halt> {
    let mark = tape.mark();
    let mut leaves = Vec::new();
    let totals = averager.totals(tape, &mut |tape, rows| {
        let leaf = tape.constant(rows, 0.0);
        leaves.push(leaf);
        leaf
    });
    let weights = tape.derivatives(&Seed::totals(&totals), mark, &leaves);
    let rows: Vec<Rows> = leaves.iter().map(|&leaf| tape.rows(leaf).clone()).collect();
    tape.rewind(mark);
    Ok(rows.into_iter().zip(weights?).collect())
}

/// The same as one weight for each row of the frame.
pub(super) fn row_weights(
    tape: &mut Tape,
    averager: &dyn Averager,
    context: Context,
) -> Result<Vec<f64>, Halt> {
    let mut all = vec![0.0; context.frame.all().len()];
    for (rows, weights) in weights(tape, averager)? {
        rows.indices().zip(weights).for_each(|(row, weight)| all[row] += weight);
    }
    Ok(all)
}

pub(super) struct Request<'a> {
    pub method: Method,
    pub score: &'a Score,
    pub terms: &'a [Term],
    pub shift: Option<&'a Shift>,
    /// The averager predicts the outcome and not the score. Every predictor must be fully observed.
    pub imputes: bool,
    /// The complete rows, less the coefficients of the widest model.
    pub freedom: f64,
}

pub(super) fn estimates(
    tape: &mut Tape,
    context: Context,
    averager: &dyn Averager,
    request: Request,
) -> Result<Vec<Estimate>, Halt> {
    estimates_watching(tape, context, averager, request, &mut |_, _| ())
}

/// The same, showing `watch` each row's influence on each term.
pub(super) fn estimates_watching(
    tape: &mut Tape,
    context: Context,
    averager: &dyn Averager,
    Request { method, score, terms, shift, imputes, freedom }: Request,
    watch: &mut dyn FnMut(&Term, &[f64]),
) -> Result<Vec<Estimate>, Halt> {
    let (start, score) = (tape.mark(), &score.for_method(method));
    let imputed = imputes.then(|| StandIns::new(tape, averager, score, context.frame.all()));
    let mut averaged: Vec<(&Score, &dyn Averager)> =
        Vec::from_iter((!imputes).then_some((score, averager)));
    averaged.extend(
        shift
            .iter()
            .flat_map(|shift| &shift.parts)
            .map(|(twin, side)| (twin, side as &dyn Averager)),
    );
    let (solution, factors) = {
        let mut weighted = Vec::new();
        for &(_, averager) in &averaged {
            weighted.push(weights(tape, averager)?);
        }
        let parts = averaged.iter().zip(&weighted).flat_map(|(&(score, _), sets)| {
            sets.iter().map(move |(rows, w)| WeightedRows { score, rows, weights: Some(w) })
        });
        let whole = imputed.iter().map(|imputed| WeightedRows {
            score: &imputed.score,
            rows: context.frame.all(),
            weights: None,
        });
        let solution =
            score.solve_parts(context.frame.masses(), &parts.chain(whole).collect::<Vec<_>>())?;
        let own: Vec<_> = match imputes {
            true => vec![(context.frame.all(), None)],
            false => weighted[0].iter().map(|(rows, weights)| (rows, Some(&weights[..]))).collect(),
        };
        let factors = score.left_out_factors(context.frame, &solution, &own);
        (solution, factors)
    };
    let (frame, all) = (context.frame, context.frame.all());
    let lanes = if averager.takes_lanes() { tape.most_lanes() } else { 1 };
    let mut sweep = |terms: &[&Term]| {
        let mark = tape.mark();
        let mut totals = Vec::new();
        for &(score, averager) in &averaged {
            totals.extend(averager.totals(tape, &mut |tape, rows| {
                tape.data_in_lanes(rows, score.contributions_of_each(&solution, terms, rows))
            }));
        }
        if let Some(imputed) = &imputed {
            totals.extend(imputed.totals(tape, &solution, terms, all));
        }
        let unweighted = terms.iter().map(|term| solution.unweighted_contributions(term, all));
        let unweighted = Vec::from_iter(unweighted);
        if unweighted.iter().any(Option::is_some) {
            let lanes = unweighted.into_iter().map(|it| it.unwrap_or_else(|| vec![0.0; all.len()]));
            totals.push(tape.data_in_lanes(all, lanes.collect()));
        }
        let influences = influences(tape, &totals, terms.len(), score, context);
        tape.rewind(mark);
        let estimate = |(term, Influence { plain, mut left_out }): (&&Term, _)| {
            watch(term, &plain);
            if let Some((left_out, factors)) = left_out.as_mut().zip(factors.as_ref()) {
                left_out.iter_mut().zip(factors).for_each(|(own, factor)| *own *= factor);
            }
            let spread = frame.sampling().spread(all, &plain, left_out.as_deref()).at_most(freedom);
            let found = score.estimate(frame, method, term, solution.value(term), spread)?;
            Ok(solution.refined(term, found))
        };
        terms.iter().zip(influences?).map(estimate).collect::<Result<Vec<_>, Halt>>()
    };
    let estimates = score.with_intervals(terms, &mut |terms| {
        let alike = terms.chunk_by(|a, b| a.outcome == b.outcome);
        alike.flat_map(|alike| alike.chunks(lanes)).map(&mut sweep).flatten_ok().collect()
    });
    tape.rewind(start);
    estimates
}

/// Each row's influence on the sum of `totals`, and where it matters the same with the outcome models
/// refitted without the row. They bend towards the scarce rows that have the largest weights, whose
/// residuals then say too little.
fn influences(
    tape: &Tape,
    totals: &[Var],
    lanes: usize,
    score: &Score,
    context: Context,
) -> Result<Vec<Influence>, Halt> {
    Ok(tape.influences(&vec![Seed::totals(totals); lanes], score.leaves_rows_out(context.frame))?)
}

/// A shortcut for one mean over everybody, by an averager that gives a constant its exact total.
/// The equation is then linear with a known slope, so its weights need not be found.
pub(super) fn plain_mean(
    tape: &mut Tape,
    context: Context,
    averager: &dyn Averager,
    Request { method, score, terms, freedom, .. }: Request,
) -> Result<Vec<Estimate>, Halt> {
    let frame = context.frame;
    let mass = frame.masses().mass_of(frame.all());
    let mut estimate = |term: &&Term| {
        // Measuring from one of its values keeps a large mean from costing digits.
        let mut outcome = score.outcomes[term.outcome].clone();
        outcome.shift = score.seen.indices().next().map_or(0.0, |row| outcome.in_row(row));
        let (origin, outcome) = (outcome.shift, Design::Columns(vec![outcome]));
        let mark = tape.mark();
        let totals =
            averager.totals(tape, &mut |tape, rows| tape.data(rows, outcome.predict(&[1.0], rows)));
        let mean = totals.iter().map(|&var| tape.total(var)).sum::<f64>() / mass;
        let influences = influences(tape, &totals, 1, score, context);
        tape.rewind(mark);
        let Influence { plain: mut influence, mut left_out } = influences?.remove(0);
        influence.iter_mut().chain(left_out.iter_mut().flatten()).for_each(|value| *value -= mean);
        let spread = frame
            .sampling()
            .spread(frame.all(), &influence, left_out.as_deref())
            .scaled(mass.powi(-2))
            .at_most(freedom);
        Ok(score.estimate(frame, method, term, origin + mean, spread)?)
    };
    score.with_intervals(terms, &mut |terms| terms.iter().map(&mut estimate).collect())
}

/// An averager's vectors for the outcome add up, row by row, to a stand-in for it with the right
/// mean given the predictors. The ordinary analysis of those stand-ins is the estimate.
struct StandIns {
    /// With the stand-ins for its outcomes.
    score: Score,
    /// For each outcome, the vectors that add up to its stand-ins.
    pieces: Vec<Vec<Var>>,
}

impl StandIns {
    fn new(tape: &mut Tape, averager: &dyn Averager, score: &Score, all: &Rows) -> Self {
        let mut imputed = Self { score: score.clone(), pieces: Vec::new() };
        for outcome in &mut imputed.score.outcomes {
            let pieces = averager.totals(tape, &mut |tape, rows| {
                tape.data(rows, rows.indices().map(|row| outcome.in_row(row)).collect())
            });
            let mut sums = vec![0.0; all.len()];
            for &piece in &pieces {
                tape.rows(piece)
                    .indices()
                    .zip(tape.values(piece))
                    .for_each(|(row, value)| sums[row] += value);
            }
            *outcome = DesignColumn::of("", Feature::raw(Arc::new(sums)), outcome.label.clone());
            imputed.pieces.push(pieces);
        }
        imputed
    }

    /// The projected score of each of `terms`, which share an outcome. The stand-ins are left on the tape, so
    /// that their fits count.
    fn totals(
        &self,
        tape: &mut Tape,
        solution: &Solution,
        terms: &[&Term],
        all: &Rows,
    ) -> Vec<Var> {
        let (outcome, mut stand_ins) = (terms[0].outcome, vec![0.0; all.len()]);
        self.score.outcomes[outcome].fill(all, &mut stand_ins);
        let levers = self.score.levers_of_each(solution, terms, all);
        let mut rests = self.score.contributions_of_each(solution, terms, all);
        for (rest, levers) in rests.iter_mut().zip(&levers) {
            let rows = rest.iter_mut().zip(levers).zip(&stand_ins);
            rows.for_each(|((rest, lever), stand_in)| *rest -= lever * stand_in);
        }
        let mut totals = vec![tape.data_in_lanes(all, rests)];
        for &piece in &self.pieces[outcome] {
            let rows = tape.rows(piece).clone();
            let own = |levers: &Vec<f64>| rows.indices().map(|row| levers[row]).collect();
            let lever = tape.data_in_lanes(&rows, levers.iter().map(own).collect());
            totals.push(tape.product(lever, piece));
        }
        totals
    }
}
