//! An estimand as an estimating equation: Σ weight · gate · x (y − μ(x·β)) = 0.
//!
//! Means, shares, groups and regressions differ only in x, y and μ, so every method needs to
//! know just how to average one number over the full population.

use std::sync::Arc;

use serde::Serialize;

use super::{Estimate, Frame, Method, Scale};
use crate::fit::{Design, DesignColumn, Factor, Feature, Masses, Rows, expit};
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
pub struct Solution(Vec<(Vec<f64>, Arc<Factor>)>);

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
    ) -> Result<Solution, String> {
        let parts: Vec<Part> =
            parts.iter().map(|&(rows, weights)| Part { score: self, rows, weights }).collect();
        self.solve_parts(masses, &parts)
    }

    /// The same, where some parts are scored by an [`Score::altered`] copy.
    pub fn solve_parts(&self, masses: &Masses, parts: &[Part]) -> Result<Solution, String> {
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
    pub fn complete_case(&self, frame: &Frame) -> Result<Vec<Estimate>, String> {
        let masses = frame.masses();
        let solution = self.solve(masses, &[(&self.seen, None)])?;
        let estimate = |term: &Term| {
            let contributions = self.contributions(&solution, term, &self.seen);
            let variance = self
                .seen
                .indices()
                .zip(contributions)
                .map(|(row, b)| masses.square(row) * b * b)
                .sum();
            self.estimate(frame, Method::CompleteCase, term, solution.value(term), variance)
        };
        self.with_intervals(&self.terms, &mut { estimate })
    }

    /// Each of `terms` by `estimate`, with the intervals that a sandwich needs where it rests on few
    /// people: Student's for a number, and Newcombe's for a difference of shares, to which a group
    /// with no events would otherwise add no uncertainty.
    pub fn with_intervals<E>(
        &self,
        terms: &[Term],
        estimate: &mut dyn FnMut(&Term) -> Result<Estimate, E>,
    ) -> Result<Vec<Estimate>, E> {
        let mut found: Vec<Estimate> = Vec::new();
        for term in terms {
            let own = estimate(term)?;
            let mut partner = |place: usize| {
                let known = found.iter().find(|known| known.term == self.terms[place].label);
                known.cloned().map_or_else(|| estimate(&self.terms[place]), Ok)
            };
            let own = match (term.scale, term.compares) {
                (Scale::ProportionDifference, Some([first, second])) => {
                    own.between(&partner(first)?, &partner(second)?)
                }
                (Scale::Number | Scale::LogOdds, _) if term.rarest.1 < Term::FEW_PEOPLE => {
                    own.widened_for(term.rarest.1)
                }
                _ => own,
            };
            found.push(own);
        }
        Ok(found)
    }

    /// For each of `rows`, how much one unit of its outcome adds to its [`Score::contributions`].
    pub fn levers(&self, solution: &Solution, term: &Term, rows: &Rows) -> Vec<f64> {
        self.design().predict(&solution.0[term.outcome].1.solve(&term.contrast), rows)
    }

    /// For each of `rows`, the leverage of one unit of weight in a regression, which has one outcome.
    pub fn leverages(&self, solution: &Solution, rows: &Rows) -> Vec<f64> {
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

    /// A term's estimate with its interval, given its sandwich variance.
    pub fn estimate(
        &self,
        frame: &Frame,
        method: Method,
        term: &Term,
        value: f64,
        variance: f64,
    ) -> Result<Estimate, String> {
        let se = (variance * frame.variance_factor()).sqrt();
        if !(value.is_finite() && se.is_finite()) {
            return Err("The numbers grew too large to compute with.".to_owned());
        }
        Ok(Estimate::normal(method, term, value, se, term.rarest.1))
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
    ) -> Result<(Vec<f64>, Arc<Factor>), String> {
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
                return Err(format!("The weighted rows carry no information about {lost}."));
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
        ))
    }
}
