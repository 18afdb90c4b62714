//! The ways to fill in a record under a network, each with its conditional chance.
//!
//! Missing categories are enumerated. Given those, the normal factors make the missing numbers
//! jointly normal, and a quadrature rule laid over that law is reweighted by the other factors.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::gaps::Gaps;
use super::proposal::Proposal;
use super::quadrature::{Fineness, Points, Quadrature};
use crate::fit::Masses;
use crate::likelihood::model::{CodedSample, Evaluation, Network, Records};
use crate::likelihood::target::Integrand;

/// Filled-in copies of some rows, each a *case*.
pub(crate) struct Completions {
    pub records: Records,
    /// Each case's row, and its chance among that row's.
    pub rows: Vec<usize>,
    pub chances: Vec<f64>,
    /// The cases of each row in turn.
    pub spans: Vec<Range<usize>>,
}

impl Completions {
    /// With so many cases of each row, whose chances are still zero.
    pub(super) fn new(rows: &[usize], counts: &[usize], records: Records) -> Self {
        let (mut all, mut spans) = (Vec::with_capacity(records.len()), Vec::new());
        for (&row, &count) in rows.iter().zip(counts) {
            spans.push(all.len()..all.len() + count);
            all.resize(all.len() + count, row);
        }
        Self { chances: vec![0.0; all.len()], records, rows: all, spans }
    }

    /// Every combination of the missing categories, with a rule's points for the numbers. Each case's chance
    /// holds the logarithm of the volume that it stands for.
    pub(super) fn of_network<'g>(
        model: (&Network, &[f64]),
        (rows, seen): (&[usize], Records),
        plan: impl Fn(usize) -> (&'g Gaps, &'g Points),
        spare: &mut Evaluation,
    ) -> Self {
        let plans = Vec::from_iter(rows.iter().map(|&row| plan(row)));
        let combinations = Vec::from_iter(plans.iter().map(|(gaps, _)| gaps.combinations()));
        let mut units = seen.repeated(&combinations);
        let (mut gaps, mut points, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for (&(own, rule), &count) in plans.iter().zip(&combinations) {
            for combination in 0..count {
                own.set_combination(combination, &mut units, gaps.len());
                starts.push(starts[gaps.len()] + rule.weights.len());
                gaps.push(own);
                points.push(rule);
            }
        }
        let records = units.repeated(&Vec::from_iter(points.iter().map(|it| it.weights.len())));
        let counts = plans.iter().zip(combinations).map(|(it, count)| count * it.1.weights.len());
        let mut all = Self::new(rows, &Vec::from_iter(counts), records);
        Proposal::of_each(model, &mut units, &gaps, spare, |unit, law| {
            law.place(gaps[unit], &points[unit].axes, &mut all.records, starts[unit]);
            let (volumes, log_scale) = (&points[unit].log_volumes, law.log_scale());
            all.chances[starts[unit]..]
                .iter_mut()
                .zip(volumes)
                .for_each(|(out, it)| *out = it + log_scale);
        });
        all
    }

    /// Each case's share of its row's mass.
    pub(crate) fn weights(&self, masses: &Masses) -> impl Iterator<Item = f64> {
        self.rows.iter().zip(&self.chances).map(|(&row, chance)| masses.mass(row) * chance)
    }
}

/// A rule for each pattern, given how many numbers it misses and what is integrated over them.
pub(crate) fn rules(
    sample: &CodedSample,
    needs: impl Iterator<Item = (usize, Integrand)>,
    fineness: Fineness,
) -> Vec<Arc<Quadrature>> {
    let incomplete = sample.patterns.iter().filter(|pattern| !pattern.missing.is_empty());
    let rows = incomplete.map(|pattern| pattern.rows.len()).sum();
    let mut made = HashMap::new();
    let rule = |(dimensions, integrand)| {
        let make = || Arc::new(Quadrature::new(dimensions, integrand, fineness, rows));
        Arc::clone(made.entry((dimensions, integrand)).or_insert_with(make))
    };
    needs.map(rule).collect()
}
