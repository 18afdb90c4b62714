//! A fitted model as a source of weighted completions, which is all that an estimand needs of EM.

use std::sync::Arc;

use ndarray::Array2;

use super::completion::{Completions, rules};
use super::expectation::Surface;
use super::moments::{halved, pairs};
use super::quadrature::{Fineness, Quadrature};
use crate::fit::kernels::{self, Strip};
use crate::likelihood::matrix::times;
use crate::likelihood::model::{Conditional, Evaluation, NormalModel, Pulls, TermColumns, Window};
use crate::likelihood::target::Target;

pub(super) trait Filler: Sync {
    /// The completions that a row has.
    fn cases_in(&self, row: usize) -> usize;
    /// Fills in at least the estimand's variables.
    fn fill(&self, rows: &[usize], spare: &mut Evaluation) -> Completions;
    /// Writes the derivatives of the log density of some completions of `rows`, a parameter to a strip.
    fn scores(&self, window: &Window, rows: &[usize], spare: &mut Evaluation, out: &mut [Strip]);
    fn is_exact(&self) -> bool;
}

pub(super) struct NetworkFiller<'a> {
    pub surface: Surface<'a>,
    pub theta: &'a [f64],
}

impl Filler for NetworkFiller<'_> {
    fn cases_in(&self, row: usize) -> usize {
        self.surface.cases_in(row)
    }

    fn fill(&self, rows: &[usize], spare: &mut Evaluation) -> Completions {
        self.surface.expand(rows, self.theta, spare).0
    }

    fn scores(&self, window: &Window, _: &[usize], spare: &mut Evaluation, out: &mut [Strip]) {
        self.surface.network.write_scores(window, self.theta, spare, out);
    }

    fn is_exact(&self) -> bool {
        self.surface.is_exact()
    }
}

/// Normal laws have normal margins, so the missing values that the estimand ignores stay unfilled.
pub(super) struct NormalFiller<'a> {
    model: &'a NormalModel<'a>,
    theta: &'a [f64],
    pulls: Pulls,
    patterns: Vec<Margin>,
    rules: Vec<Arc<Quadrature>>,
}

struct Margin {
    wanted: Vec<usize>,
    /// Of all the unseen outcomes, with the wanted ones last.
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
        let pulls = model.pulls(theta);
        let margins = model.groups.iter().map(|group| {
            let is_wanted = |place: &usize| target.variables.contains(&model.outcomes[*place]);
            let (wanted, others): (Vec<usize>, Vec<usize>) =
                group.unseen.iter().copied().partition(is_wanted);
            let (precision, _) = model.precision(theta, &[&group.seen[..], &wanted].concat());
            Margin { law: pulls.conditional(&[&others[..], &wanted].concat()), wanted, precision }
        });
        let patterns: Vec<Margin> = margins.collect();
        let needs = patterns.iter().map(|margin| (margin.wanted.len(), target.integrand()));
        Self { model, theta, rules: rules(model.sample, needs, fineness), pulls, patterns }
    }
}

impl Filler for NormalFiller<'_> {
    fn cases_in(&self, row: usize) -> usize {
        self.rules[self.model.sample.pattern_of(row)].points(row).weights.len()
    }

    fn fill(&self, rows: &[usize], _: &mut Evaluation) -> Completions {
        let (model, seen) = (self.model, self.model.sample.records(rows));
        let counts = Vec::from_iter(rows.iter().map(|&row| self.cases_in(row)));
        let mut all = Completions::new(rows, &counts, seen.repeated(&counts));
        let (values, mut noise) = (model.laid_out(&seen), Vec::new());
        for (place, values) in values.chunks_exact(model.row_length()).enumerate() {
            let pattern = model.sample.pattern_of(rows[place]);
            let (Margin { wanted, law, .. }, points) =
                (&self.patterns[pattern], self.rules[pattern].points(rows[place]));
            let (others, span) =
                (model.groups[pattern].unseen.len() - wanted.len(), all.spans[place].clone());
            all.chances[span.clone()].copy_from_slice(&points.weights);
            for (point, case) in span.enumerate() {
                noise.clear();
                noise.resize(others, 0.0);
                noise.extend(points.at(point));
                law.place(&self.pulls, values, &mut noise);
                for (&outcome, &value) in wanted.iter().zip(&noise[others..]) {
                    all.records.nodes[model.outcomes[outcome]][case] = value;
                }
            }
        }
        all
    }

    fn scores(&self, window: &Window, rows: &[usize], _: &mut Evaluation, out: &mut [Strip]) {
        let (model, size, width) =
            (self.model, self.model.outcomes.len(), self.model.terms.width());
        let (mut columns, mut scaled) = (TermColumns::default(), vec![Strip::ZERO; size]);
        columns.read(&model.terms, window);
        for (outcome, residuals) in scaled.iter_mut().enumerate() {
            columns.predict(model.coefficients(self.theta, outcome), 1, residuals);
            let own = window.node(model.outcomes[outcome]);
            residuals.iter_mut().zip(own).for_each(|(it, own)| *it = own - *it);
        }
        let precisions = Vec::from_iter(
            rows.iter().map(|&row| &self.patterns[model.sample.pattern_of(row)].precision),
        );
        for (at, precision) in precisions.iter().enumerate() {
            let own = times(precision, &Vec::from_iter(scaled.iter().map(|it| it[at])));
            scaled.iter_mut().zip(own).for_each(|(it, own)| it[at] = own);
        }
        let (of_coefficients, of_pairs) = out.split_at_mut(size * width);
        for (scaled, out) in scaled.iter().zip(of_coefficients.chunks_exact_mut(width)) {
            columns.write_scaled(scaled, out, 1);
        }
        for ((a, b), out) in pairs(size).zip(of_pairs) {
            kernels::multiply(&*scaled[a], &*scaled[b], &mut **out);
            let cells = out.iter_mut().zip(&precisions);
            cells.for_each(|(out, precision)| *out = halved(a, b) * (*out - precision[(a, b)]));
        }
    }

    fn is_exact(&self) -> bool {
        self.rules.iter().all(|rule| rule.is_exact)
    }
}
