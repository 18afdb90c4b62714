//! An estimand as an estimating equation: Σ weight · gate · x (y − μ(x·β)) = 0.
//!
//! Means, shares, groups and regressions differ only in x, y and μ, so every method needs to
//! know just how to average one number over the full population.

use std::sync::Arc;

use serde::Serialize;

use super::{Estimate, Frame, Method, Scale};
use crate::fit::thresholds::MOST_LEFT_OUT;
use crate::fit::{
    Cholesky, Design, DesignColumn, Feature, Masses, Rows, Spread, expit, left_out_factor,
};
use crate::notice::Reason;
use crate::text;

const MOST_ITERATIONS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Identity,
    Logit,
}

/// One reported number: a contrast of the coefficients for one outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Term {
    pub label: String,
    pub scale: Scale,
    /// The value that means "no effect", for a difference or a slope.
    pub null: Option<f64>,
    #[serde(skip)]
    pub outcome: usize,
    #[serde(skip)]
    pub contrast: Vec<f64>,
    /// The smallest group that it rests on, in words, and its people with the variables observed.
    #[serde(skip)]
    pub rarest: (String, f64),
    /// For a difference between groups: the places of the term subtracted and the term subtracted from.
    #[serde(skip)]
    pub compares: Option<[usize; 2]>,
}

impl Term {
    /// Below this many people in a group, its sandwich is too noisy for a normal interval.
    pub const FEW_PEOPLE: f64 = 20.0;
}

/// An estimand bound to a frame by [`Score::new`].
#[derive(Clone, Debug)]
pub struct Score {
    /// Every variable that it reads, those of the subgroup included.
    pub variables: Vec<String>,
    /// One inside the subgroup and zero outside; the intercept when there is none.
    pub gate: DesignColumn,
    /// The intercept, a dummy for each group, or the centred columns of a regression.
    pub predictors: Vec<DesignColumn>,
    /// One, or a dummy for each level whose share is wanted.
    pub outcomes: Vec<DesignColumn>,
    pub link: Link,
    pub is_regression: bool,
    pub terms: Vec<Term>,
    /// The term to show when there is room for one.
    pub headline: usize,
    /// The rows in which all of `variables` are observed.
    pub seen: Rows,
    /// People among `seen` in the smallest group.
    pub smallest_group: f64,
    /// A sentence for each predictor left out because others carry the same information.
    pub aliased: Vec<String>,
    /// One of those is a level that no row among `seen` has.
    pub lacks_a_level: bool,
}

/// Rows in an estimating equation, with weights where none means one.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub score: &'a Score,
    pub rows: &'a Rows,
    pub weights: Option<&'a [f64]>,
}

/// For each outcome, the root of the equation and the factor of minus its derivative.
#[derive(Clone, Debug)]
pub struct Solution(Vec<(Vec<f64>, Arc<Cholesky>)>);

impl Solution {
    pub fn value(&self, term: &Term) -> f64 {
        self.0[term.outcome].0.iter().zip(&term.contrast).map(|(beta, share)| beta * share).sum()
    }
}

impl Score {
    fn design(&self) -> Design {
        Design::Columns(self.predictors.clone())
    }

    /// Whether a test of the subgroup, on a variable that `is_known` accepts, fails in `row`.
    pub fn excludes(&self, row: usize, is_known: impl Fn(&str) -> bool) -> bool {
        let fails =
            |test: &Feature| matches!(test, Feature::Level { codes, .. } if codes[row] == 0);
        self.gate.factors.iter().any(|(name, test)| fails(test) && is_known(name))
    }

    /// Solves the equation over sets of rows with weights, where none means one.
    /// The error is a sentence for the user.
    pub fn solve(
        &self,
        masses: &Masses,
        parts: &[(&Rows, Option<&[f64]>)],
    ) -> Result<Solution, Reason> {
        let parts: Vec<Part> =
            parts.iter().map(|&(rows, weights)| Part { score: self, rows, weights }).collect();
        self.solve_parts(masses, &parts)
    }

    /// The same, where some parts are scored by an [`Score::altered`] copy.
    pub fn solve_parts(&self, masses: &Masses, parts: &[Part]) -> Result<Solution, Reason> {
        let roots = (0..self.outcomes.len()).map(|outcome| self.root(outcome, masses, parts));
        roots.collect::<Result<_, _>>().map(Solution)
    }

    /// A copy in which `alter` replaces each feature of `variable` in the outcomes and predictors.
    pub fn altered(&self, variable: &str, alter: impl Fn(&Feature) -> Feature) -> Self {
        let mut copy = self.clone();
        let factors = copy
            .outcomes
            .iter_mut()
            .chain(&mut copy.predictors)
            .flat_map(|column| &mut column.factors);
        factors
            .filter(|(name, _)| name == variable)
            .for_each(|(_, feature)| *feature = alter(feature));
        copy
    }

    /// For each of `rows`, the score projected on `term`: the number whose weighted total has
    /// the same influence function as the term's estimate.
    pub fn contributions(&self, solution: &Solution, term: &Term, rows: &Rows) -> Vec<f64> {
        let (coefficients, factor) = &solution.0[term.outcome];
        let direction = factor.solve(&term.contrast);
        self.design().map(rows, |block, out| {
            let (mut residuals, mut spare) = (vec![0.0; out.len()], vec![0.0; out.len()]);
            self.outcomes[term.outcome].fill(block.rows, &mut residuals);
            block.predict(coefficients, &mut spare);
            residuals
                .iter_mut()
                .zip(&spare)
                .for_each(|(y, &linear)| *y -= self.mean_and_slope(linear).0);
            self.gate.fill(block.rows, &mut spare);
            block.predict(&direction, out);
            out.iter_mut()
                .zip(residuals.iter().zip(&spare))
                .for_each(|(out, (residual, gate))| *out *= residual * gate);
        })
    }

    /// The ordinary analysis of the rows that have the estimand's variables, with HC0 errors.
    pub fn complete_case(&self, frame: &Frame) -> Result<Vec<Estimate>, Reason> {
        self.ordinary(frame, &self.solve(frame.masses(), &[(&self.seen, None)])?)
    }

    /// The same, given its solution.
    pub fn ordinary(&self, frame: &Frame, solution: &Solution) -> Result<Vec<Estimate>, Reason> {
        let factors = self.left_out_factors(frame, solution, &[(&self.seen, None)]);
        self.with_intervals(&self.terms, &mut |term| {
            let influence = self.contributions(solution, term, &self.seen);
            let left_out = factors.as_ref().map(|factors| {
                Vec::from_iter(
                    self.seen.indices().zip(&influence).map(|(row, own)| factors[row] * own),
                )
            });
            let spread = Spread::sandwich(
                frame.masses(),
                self.seen.indices(),
                &influence,
                left_out.as_ref().unwrap_or(&influence),
            );
            self.estimate(frame, Method::CompleteCase, term, solution.value(term), spread)
        })
    }

    /// Whether intervals allow for each row's pull on the fits that it is in.
    pub fn leaves_rows_out(&self, frame: &Frame) -> bool {
        frame.all().len() <= MOST_LEFT_OUT
    }

    /// For each row of the frame, what leaving it out of a regression multiplies its residual by, as in
    /// HC3. `parts` are the rows and weights of `solution`, and do not overlap.
    pub fn left_out_factors(
        &self,
        frame: &Frame,
        solution: &Solution,
        parts: &[(&Rows, Option<&[f64]>)],
    ) -> Option<Vec<f64>> {
        (self.is_regression && self.leaves_rows_out(frame)).then_some(())?;
        let mut factors = vec![1.0; frame.all().len()];
        for &(rows, weights) in parts {
            for ((place, row), leverage) in
                rows.indices().enumerate().zip(self.leverages(solution, rows))
            {
                let weight = weights.map_or(1.0, |weights| weights[place]);
                factors[row] =
                    left_out_factor(weight * leverage * frame.masses().of_one_person(row));
            }
        }
        Some(factors)
    }

    /// Each term's variance with divisor n, when no row lacks a value. A regression's is the model's
    /// own, as in R's `lm` and `glm`; sampling weights leave no such model, and get the sandwich.
    pub fn model_variances(&self, frame: &Frame, solution: &Solution, terms: &[Term]) -> Vec<f64> {
        let (masses, rows) = (frame.masses(), frame.all());
        if !self.is_regression || masses.has_sampling_weights() {
            return terms
                .iter()
                .map(|term| masses.variance(&self.contributions(solution, term, rows)))
                .collect();
        }
        let (coefficients, factor) = &solution.0[0];
        let dispersion = match self.link {
            Link::Logit => 1.0,
            Link::Identity => {
                let predictions = self.design().predict(coefficients, rows);
                let square = |row: usize| (self.outcomes[0].in_row(row) - predictions[row]).powi(2);
                let squares = rows
                    .indices()
                    .map(|row| masses.mass(row) * self.gate.in_row(row) * square(row));
                squares.sum::<f64>() / self.size(frame).0
            }
        };
        terms.iter().map(|term| dispersion * factor.quadratic(&term.contrast)).collect()
    }

    /// When no row lacks a value: the people in the subgroup, and the residual degrees of freedom.
    pub fn size(&self, frame: &Frame) -> (f64, f64) {
        let people = Design::Columns(vec![self.gate.clone()]).transposed(
            &frame.masses().unweighted(),
            frame.all(),
            None,
        )[0];
        (people, (people - self.predictors.len() as f64).max(1.0))
    }

    /// Each of `terms` by `estimate`, with Newcombe's interval for a difference of shares, to which a
    /// group with no events would otherwise add no uncertainty.
    pub fn with_intervals<E>(
        &self,
        terms: &[Term],
        estimate: &mut dyn FnMut(&Term) -> Result<Estimate, E>,
    ) -> Result<Vec<Estimate>, E> {
        let sides = terms
            .iter()
            .filter(|term| term.scale == Scale::ProportionDifference)
            .filter_map(|term| term.compares);
        let sides = sides
            .flatten()
            .map(|place| &self.terms[place])
            .filter(|side| terms.iter().all(|it| it.label != side.label));
        let found = terms.iter().chain(sides).map(estimate).collect::<Result<_, _>>()?;
        let mut found = self.with_differences_of_shares(found);
        found.truncate(terms.len());
        Ok(found)
    }

    /// The same for estimates that have been found already. A difference whose two sides are not among
    /// them stays as it is.
    pub fn with_differences_of_shares(&self, estimates: Vec<Estimate>) -> Vec<Estimate> {
        let find = |place: usize| estimates.iter().find(|it| it.term == self.terms[place].label);
        let combined = |own: &Estimate| {
            let term = self
                .terms
                .iter()
                .find(|term| term.label == own.term && term.scale == Scale::ProportionDifference)?;
            let [first, second] = term.compares?;
            Some(own.clone().between(find(first)?, find(second)?))
        };
        estimates.iter().map(|own| combined(own).unwrap_or_else(|| own.clone())).collect()
    }

    /// For each of `rows`, how much one unit of its outcome adds to its [`Score::contributions`].
    pub fn levers(&self, solution: &Solution, term: &Term, rows: &Rows) -> Vec<f64> {
        self.design().predict(&solution.0[term.outcome].1.solve(&term.contrast), rows)
    }

    /// For each of `rows`, the leverage of one unit of weight in a regression, which has one outcome.
    fn leverages(&self, solution: &Solution, rows: &Rows) -> Vec<f64> {
        let (coefficients, factor) = &solution.0[0];
        self.design().map(rows, |block, out| {
            let (mut linear, mut gate) = (vec![0.0; out.len()], vec![0.0; out.len()]);
            block.quadratics(factor, out);
            block.predict(coefficients, &mut linear);
            self.gate.fill(block.rows, &mut gate);
            for ((out, linear), gate) in out.iter_mut().zip(linear).zip(gate) {
                *out *= gate * self.mean_and_slope(linear).1;
            }
        })
    }

    /// A term's estimate with the interval that suits its scale, given its sandwich.
    pub fn estimate(
        &self,
        frame: &Frame,
        method: Method,
        term: &Term,
        value: f64,
        spread: Spread,
    ) -> Result<Estimate, Reason> {
        let (spread, people) = (spread.scaled(frame.variance_factor()), term.rarest.1);
        if !(value.is_finite() && spread.corrected.is_finite()) {
            return Err("The numbers grew too large to compute with.".to_owned().into());
        }
        let left_over = if self.is_regression {
            frame.masses().count_of(&self.seen) - self.predictors.len() as f64
        } else {
            f64::INFINITY
        };
        // A mean is a fit too. A regression's own leverage is in the spread already.
        let own_fit = if self.is_regression || frame.variance_factor() > 1.0 {
            1.0
        } else {
            people / (people - 1.0).max(1.0)
        };
        let corrected =
            Spread { corrected: own_fit * spread.corrected, ..spread }.at_most(left_over);
        let spread = match term.scale {
            // Wilson's interval follows a share's skew and its spread by itself.
            Scale::Proportion | Scale::ProportionDifference => {
                Spread { freedom: f64::INFINITY, skew: 0.0, ..spread }
            }
            // So few rows say nothing of their own shape, and Student's interval is exact for a mean.
            _ if people < Term::FEW_PEOPLE => {
                Spread { freedom: (people - 1.0).max(1.0), skew: 0.0, ..corrected }
            }
            Scale::LogOdds => Spread { skew: 0.0, ..corrected },
            Scale::Number => corrected,
        };
        Ok(Estimate::new(method, term, value, spread))
    }

    fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        match self.link {
            Link::Identity => (linear, 1.0),
            Link::Logit => (expit(linear), expit(linear) * expit(-linear)),
        }
    }

    fn root(
        &self,
        outcome: usize,
        masses: &Masses,
        parts: &[Part],
    ) -> Result<(Vec<f64>, Arc<Cholesky>), Reason> {
        let design = self.design();
        let mut coefficients = vec![0.0; design.width()];
        for _ in 0..MOST_ITERATIONS {
            let (mut gradient, mut hessian) = (vec![0.0; design.width()], design.zero_gram());
            for &Part { score, rows, weights } in parts {
                let zeros = || (vec![0.0; design.width()], design.zero_gram());
                let sums = score.design().fold(rows, zeros, |(gradient, hessian), block| {
                    let [mut y, mut w, mut linear] = [(); 3].map(|()| vec![0.0; block.rows.len()]);
                    score.outcomes[outcome].fill(block.rows, &mut y);
                    self.gate.fill(block.rows, &mut w);
                    masses.apply(block.rows, &mut w);
                    if let Some(weights) = weights {
                        w.iter_mut()
                            .zip(&weights[block.span.clone()])
                            .for_each(|(w, weight)| *w *= weight);
                    }
                    block.predict(&coefficients, &mut linear);
                    for ((y, w), linear) in y.iter_mut().zip(&mut w).zip(linear) {
                        let (mean, slope) = self.mean_and_slope(linear);
                        (*y, *w) = (*w * (*y - mean), *w * slope);
                    }
                    block.add_transposed(&y, gradient);
                    block.add_gram(&w, hessian);
                });
                for (part, gram) in &sums {
                    gradient.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
                    hessian.add(gram);
                }
            }
            let factor = hessian.factor();
            if factor.rank() < design.width() {
                if self.link == Link::Logit {
                    break;
                }
                let lost = self.predictors.iter().zip(factor.kept()).filter(|(_, kept)| !**kept);
                let lost = text::list(lost.map(|(column, _)| &column.label));
                return Err(format!("The weighted rows carry no information about {lost}.").into());
            }
            let step = factor.solve(&gradient);
            coefficients.iter_mut().zip(&step).for_each(|(value, by)| *value += by);
            let is_still = |part: &Part| {
                part.score.design().predict(&step, part.rows).iter().all(|by| by.abs() < 1e-8)
            };
            if self.link == Link::Identity || parts.iter().all(is_still) {
                return Ok((coefficients, Arc::new(factor)));
            }
        }
        Err(format!(
            "The logistic regression has no finite solution: in some rows the predictors settle {} exactly.",
            self.outcomes[outcome].label
        ).into())
    }
}
