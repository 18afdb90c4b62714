//! Tests of the edges that a graph leaves out.
//!
//! An indicator is independent of everything outside its blanket, given that blanket. So any
//! such variable, added to the indicator's own odds, should have no effect. A rejection shows
//! that some collider path is missing, not that this very edge is.

use ndarray::Array2;
use rayon::prelude::*;

use super::EdgeTest;
use super::context::Context;
use super::fit_check::excess_p;
use super::odds_terms::{self, share_a_family};
use crate::fit::thresholds::LEAST_TESTED_ROWS;

use super::response::{FittedTerm, Response};

use crate::fit::{
    Design, DesignColumn, Gram, Input, Rows, Sampling, Tape, add_scaled, dot, expit, holm,
};
use crate::identify::Mechanism;
use crate::job::Halt;

const MOST_LEVELS: usize = 50;
/// When many tests meet many rows, each runs on evenly spaced rows: at least so many, and
/// about so many over all tests. That costs power only where there is plenty.
const ROWS_PER_TEST: usize = 20_000;
const ROWS_IN_ALL: usize = 1_000_000;

/// An absent edge into the indicator with this bit.
enum Absent<'a> {
    Variable(&'a String, usize),
    Indicator(usize, usize),
}

fn absent_pairs(mechanism: &Mechanism) -> Vec<Absent<'_>> {
    let pairs = (0..mechanism.partial.len())
        .flat_map(|second| (0..second).map(move |first| (first, second)));
    let apart =
        pairs.filter(|(first, second)| !share_a_family(mechanism, 1 << first | 1 << second));
    apart.map(|(first, second)| Absent::Indicator(first, second)).collect()
}

fn absent_edges(mechanism: &Mechanism) -> Vec<Absent<'_>> {
    let mut absent = Vec::new();
    for (bit, own) in mechanism.partial.iter().enumerate() {
        let inside = odds_terms::term(mechanism, 1 << bit).inputs(mechanism);
        let outside = mechanism
            .observed
            .iter()
            .chain(&mechanism.partial)
            .filter(|name| *name != own && !inside.contains(name));
        absent.extend(outside.map(|name| Absent::Variable(name, bit)));
    }
    absent.extend(absent_pairs(mechanism));
    absent
}

pub(super) fn has_absent_edges(mechanism: &Mechanism) -> bool {
    !absent_edges(mechanism).is_empty()
}

/// A p-value, if there are rows enough to test.
type PValue = Option<f64>;

/// Tests each absent edge whose indicators `response` has fitted.
pub(super) fn run(
    response: &Response,
    tape: &mut Tape,
    context: Context,
) -> Result<Vec<EdgeTest>, Halt> {
    let mechanism = response.mechanism;
    let absent = absent_edges(mechanism);
    let budget = ROWS_PER_TEST.max(ROWS_IN_ALL / absent.len().max(1));
    let (mut scored, mut counted) = (Vec::new(), Vec::new());
    for (index, edge) in absent.iter().enumerate() {
        match *edge {
            Absent::Variable(name, bit) => {
                scored.push((index, bit, context.frame.input(name)?, false))
            }
            Absent::Indicator(a, b) => {
                // One indicator can be a covariate of the other unless that hides one of its inputs.
                let allows = |&(bit, other): &(usize, usize)| {
                    response.find(1 << bit).is_some_and(|own| own.term.needs >> other & 1 == 0)
                };
                match [(b, a), (a, b)].into_iter().find(allows) {
                    Some((bit, other)) => scored.push((
                        index,
                        bit,
                        context.frame.input(&mechanism.partial[other])?,
                        true,
                    )),
                    None => counted.push((index, pair_excess(response, [a, b], tape, context)?)),
                }
            }
        }
    }
    let nulls: Vec<Option<Null>> = (0..mechanism.partial.len())
        .map(|bit| response.find(1 << bit).map(|term| Null::new(term, tape, budget)))
        .collect();
    let sampling = context.frame.sampling();
    let absences: Vec<Input> = context
        .frame
        .inputs_named(&mechanism.partial)?
        .into_iter()
        .map(|input| input.absence(input.name()))
        .collect();
    let score = |&(index, bit, input, as_indicator): &(usize, usize, &Input, bool)| {
        context.job.check()?;
        let input = absences
            .iter()
            .find(|absence| as_indicator && absence.name() == input.name())
            .unwrap_or(input);
        Ok((index, nulls[bit].as_ref().and_then(|null| null.score_test(input, sampling))))
    };
    let mut outcomes: Vec<(usize, PValue)> =
        scored.par_iter().map(score).collect::<Result<_, Halt>>()?;
    outcomes.extend(counted);
    outcomes.sort_by_key(|&(index, _)| index);
    let done: Vec<_> = outcomes
        .into_iter()
        .filter_map(|(index, outcome)| Some((&absent[index], outcome?)))
        .collect();
    let adjusted = holm(&done.iter().map(|(_, p)| *p).collect::<Vec<_>>());
    let test = |((edge, p), p_adjusted): ((&Absent, f64), f64)| {
        let (from, bit) = match *edge {
            Absent::Variable(name, bit) => (name, bit),
            Absent::Indicator(first, second) => (&mechanism.indicators[first], second),
        };
        EdgeTest { from: from.clone(), to: mechanism.indicators[bit].clone(), p, p_adjusted }
    };
    Ok(done.into_iter().zip(adjusted).map(test).collect())
}

/// For indicators that each depend on the other's variable: are both missing as often as the
/// product of their odds predicts?
fn pair_excess(
    response: &Response,
    bits: [usize; 2],
    tape: &mut Tape,
    context: Context,
) -> Result<PValue, Halt> {
    let [Some(first), Some(second)] = bits.map(|bit| response.find(1 << bit)) else {
        return Ok(None);
    };
    let pair = odds_terms::term(response.mechanism, first.term.set | second.term.set);
    let (reference, target) = (
        response.patterns.select(pair.needs | pair.set, 0),
        response.patterns.select(pair.needs, pair.set),
    );
    let mark = tape.mark();
    let log_odds = [first, second].map(|term| tape.predict(term.model.fit, &reference));
    let log_odds = tape.sum(&reference, 0.0, log_odds);
    let odds = tape.exp(log_odds);
    let is_testable = tape.total(odds).max(tape.masses().mass_of(&target)) >= LEAST_TESTED_ROWS;
    let p = is_testable.then(|| excess_p(tape, context.frame, &target, odds)).transpose();
    tape.rewind(mark);
    p
}

/// An indicator's fitted odds, on the rows that its tests use.
struct Null<'a> {
    design: &'a Design,
    /// Each row with whether it is missing and its fitted chance of that, in the rows' order.
    rows: Vec<(u32, bool, f64)>,
}

impl<'a> Null<'a> {
    fn new(term: &FittedTerm, tape: &'a Tape, budget: usize) -> Self {
        let (design, request) = (tape.design(term.model.fit).as_ref(), &term.model.request);
        let stride =
            (request.reference.rows.len() + request.target.rows.len()).div_ceil(budget).max(1);
        let mut rows = Vec::new();
        for (side, is_missing) in [(&request.reference, false), (&request.target, true)] {
            let thinned: Vec<u32> = side.rows.iter().copied().step_by(stride).collect();
            let log_odds = design.predict(tape.coefficients(term.model.fit), &thinned);
            rows.extend(
                thinned
                    .into_iter()
                    .zip(log_odds)
                    .map(|(row, log_odds)| (row, is_missing, expit(log_odds))),
            );
        }
        rows.sort_by_key(|&(row, ..)| row);
        Self { design, rows }
    }

    /// Neyman's C(α) form of the score test for adding `input`, which needs no refit on the
    /// rows where `input` is observed. A design divides it by its mean design effect (Rao and Scott,
    /// Annals of Statistics 12, 1984), which few clusters can estimate where a whole matrix is beyond them.
    fn score_test(&self, input: &Input, sampling: &Sampling) -> PValue {
        let masses = sampling.masses();
        let added: Vec<DesignColumn> = input.linear_columns();
        let usable =
            || self.rows.iter().filter(|&&(row, ..)| !input.column.is_missing(row as usize));
        let people = |missing: bool| {
            usable()
                .filter(|row| row.1 == missing)
                .map(|row| masses.count(row.0 as usize))
                .sum::<f64>()
        };
        if added.len() > MOST_LEVELS || people(true).min(people(false)) < LEAST_TESTED_ROWS {
            return None;
        }
        let rows: Rows = usable().map(|&(row, ..)| row).collect();
        let residuals: Vec<f64> =
            usable().map(|&(_, is_missing, chance)| f64::from(is_missing) - chance).collect();
        let variances: Vec<f64> = usable().map(|&(.., chance)| chance * (1.0 - chance)).collect();
        let information = self.design.gram(masses, &rows, Some(&variances)).factor();
        let nuisance = information.solve(&self.design.transposed(masses, &rows, Some(&residuals)));
        let cross_products = |column: &DesignColumn| {
            let mut values = vec![0.0; rows.len()];
            column.fill(&rows, &mut values);
            values.iter_mut().zip(&variances).for_each(|(value, variance)| *value *= variance);
            self.design.transposed(masses, &rows, Some(&values))
        };
        let cross: Vec<Vec<f64>> = added.iter().map(cross_products).collect();
        let solved: Vec<Vec<f64>> = cross.iter().map(|cross| information.solve(cross)).collect();
        let added = Design::Columns(added);
        let own = added.gram(masses, &rows, Some(&variances));
        let mut score = added.transposed(masses, &rows, Some(&residuals));
        score.iter_mut().zip(&cross).for_each(|(score, cross)| *score -= dot(cross, &nuisance));
        let remaining = |i: usize, j: usize| own.at(i, j) - dot(&cross[i], &solved[j]);
        // A column that the model already holds leaves only rounding error.
        let is_new = |i: usize| remaining(i, i) > 1e-8 * own.at(i, i);
        let entry =
            |(i, j): (usize, usize)| if is_new(i) && is_new(j) { remaining(i, j) } else { 0.0 };
        let variance =
            Gram::Dense(Array2::from_shape_fn((score.len(), score.len()), entry)).factor();
        let degrees = Some(variance.rank() as f64).filter(|&rank| rank > 0.0)?;
        // The scores are turned so that each would have unit variance among independent people.
        let design_effect = |place: usize| {
            let mut turned = vec![0.0; score.len()];
            turned[place] = 1.0;
            variance.solve_upper(&mut turned);
            let mut explained = vec![0.0; nuisance.len()];
            solved.iter().zip(&turned).for_each(|(it, &by)| add_scaled(&mut explained, by, it));
            let mut influence = added.predict(&turned, &rows);
            add_scaled(&mut influence, -1.0, &self.design.predict(&explained, &rows));
            influence.iter_mut().zip(&residuals).for_each(|(own, residual)| *own *= residual);
            sampling.variance(&rows, &influence)
        };
        let kept = (0..score.len()).filter(|&place| variance.is_kept(place));
        let mean_effect =
            if sampling.is_simple() { 1.0 } else { kept.map(design_effect).sum::<f64>() / degrees };
        Some(sampling.p_value(variance.quadratic(&score) / mean_effect, degrees, &rows))
    }
}
