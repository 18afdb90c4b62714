//! A fitted model as a source of weighted completions, which is all that an estimand needs of EM.

use std::sync::Arc;

use ndarray::Array2;

use super::completion::{FilledRecords, rules};
use super::expectation::Surface;
use super::moments::{halved, pairs};
use super::quadrature::{Fineness, Quadrature};
use crate::likelihood::matrix::times;
use crate::likelihood::model::{Conditional, Evaluation, NormalModel};
use crate::likelihood::target::Target;

pub(super) trait Filler: Sync {
    /// Fills in at least the estimand's variables.
    fn fill(&self, row: usize, out: &mut FilledRecords);
    /// Puts into the empty `out` the derivatives of the log density of what `record` holds.
    fn score(
        &self,
        row: usize,
        record: &[f64],
        spare: &mut Evaluation,
        out: &mut Vec<(usize, f64)>,
    );
    fn is_exact(&self) -> bool;
}

pub(super) struct NetworkFiller<'a> {
    pub surface: Surface<'a>,
    pub theta: &'a [f64],
}

impl Filler for NetworkFiller<'_> {
    fn fill(&self, row: usize, out: &mut FilledRecords) {
        self.surface.expand(row, self.theta, out);
    }

    fn score(&self, _: usize, record: &[f64], spare: &mut Evaluation, out: &mut Vec<(usize, f64)>) {
        self.surface.score(0..self.surface.network.factors.len(), record, self.theta, spare, out);
    }

    fn is_exact(&self) -> bool {
        self.surface.is_exact()
    }
}

/// Normal laws have normal margins, so the missing values that the estimand ignores stay unfilled.
pub(super) struct NormalFiller<'a> {
    model: &'a NormalModel<'a>,
    theta: &'a [f64],
    patterns: Vec<Margin>,
    rules: Vec<Arc<Quadrature>>,
}

struct Margin {
    wanted: Vec<usize>,
    law: Conditional,
    /// Of the outcomes that are seen or wanted.
    precision: Array2<f64>,
}

impl<'a> NormalFiller<'a> {
    pub(crate) fn new(
        model: &'a NormalModel<'a>,
        theta: &'a [f64],
        target: &Target,
        fineness: Fineness,
    ) -> Self {
        let margins = model.groups.iter().map(|group| {
            let is_wanted = |place: &usize| target.variables.contains(&model.outcomes[*place]);
            let wanted: Vec<usize> = group.unseen.iter().copied().filter(is_wanted).collect();
            let (precision, _) = model.precision(theta, &[&group.seen[..], &wanted].concat());
            Margin { law: model.conditional(theta, &wanted, &group.seen), wanted, precision }
        });
        let patterns: Vec<Margin> = margins.collect();
        let needs = patterns.iter().map(|margin| (margin.wanted.len(), target.integrand()));
        Self { model, theta, rules: rules(model.sample, needs, fineness), patterns }
    }

    fn laid_out(&self, record: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.model.row_length()];
        self.model.lay_out(record, &mut values);
        values
    }
}

impl Filler for NormalFiller<'_> {
    fn fill(&self, row: usize, out: &mut FilledRecords) {
        let pattern = self.model.sample.pattern_of(row);
        out.clear();
        self.model.sample.load(row, &mut out.record);
        let (margin, mut values) = (&self.patterns[pattern], self.laid_out(&out.record));
        for point in self.rules[pattern].points(row) {
            margin.law.fill(&point.at, &mut values);
            self.model.write_back(&margin.wanted, &values, &mut out.record);
            out.push(point.weight);
        }
    }

    fn score(&self, row: usize, record: &[f64], _: &mut Evaluation, out: &mut Vec<(usize, f64)>) {
        let precision = &self.patterns[self.model.sample.pattern_of(row)].precision;
        let values = self.laid_out(record);
        let scaled = times(precision, &self.model.residuals(self.theta, &values));
        for residual in &scaled {
            for value in &values[..self.model.terms.width()] {
                out.push((out.len(), residual * value));
            }
        }
        for (a, b) in pairs(scaled.len()) {
            out.push((out.len(), halved(a, b) * (scaled[a] * scaled[b] - precision[(a, b)])));
        }
    }

    fn is_exact(&self) -> bool {
        self.rules.iter().all(|rule| rule.is_exact)
    }
}
