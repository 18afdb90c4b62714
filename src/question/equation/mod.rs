//! An estimand as an estimating equation: the only code that knows what kind of question it is.
//!
//! Every method needs to know just how to average one number over the full population. A new kind of
//! question is a file that implements [`Equation`], and an entry in [`KINDS`]. Other modules ask a
//! [`Score`] for a quantity, or for one of its [`Traits`].

mod effect;
mod glm;
mod intervals;
mod linear;
mod logistic;
mod means;
mod parts;
mod poisson;
mod quantiles;
mod rare_cells;
mod regression;
mod score;
mod separation;
mod time_to_event;
mod timeline;

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use anyhow::{Context, Result};

pub(super) use self::score::conjunction;
use self::score::{Asked, WeightedSum};
pub(crate) use self::score::{Score, Solution, WeightedRows};
use self::separation::Separation;
pub(crate) use self::time_to_event::Forecast;
pub use self::time_to_event::{AtRisk, Tally};
use super::design_columns::MOST_COEFFICIENTS as MOST_TERMS;
use super::{Estimand, Estimate, Frame, Term};
use crate::fit::{Cholesky, Rows, dot};
use crate::notice::Reason;

/// A question goes to the first that answers it.
const KINDS: &[&dyn Equation] = &[
    &means::Means,
    &time_to_event::CoxRegression,
    &time_to_event::SurvivalShares,
    &effect::CausalEffect { is_event: true },
    &effect::CausalEffect { is_event: false },
    &quantiles::Quantiles,
    &poisson::RATES,
    &poisson::RISKS,
    &logistic::LogisticRegression,
    &linear::LinearRegression,
];

/// What methods may rely on, for one kind of question.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    /// What a formula leaves unsaid, such as "logistic".
    pub family: Option<&'static str>,
    /// Each term is the outcome's mean in a group, or a difference of those, so the outcome's range bounds it.
    pub averages_outcome: bool,
    /// The terms are slopes, so the score multiplies predictors by each other and their joint law matters.
    pub has_slopes: bool,
    /// The outcome is whether something happened, and the terms are about one of its two levels.
    pub models_an_event: bool,
    /// The score is linear in the coefficients, and so a polynomial in the variables.
    pub is_linear: bool,
    /// A prediction of the outcome can stand in for it in the score.
    pub is_linear_in_outcome: bool,
    /// Intervals allow for each row's pull on the equation, and for the coefficients that it spends.
    pub allows_for_leverage: bool,
    pub dispersion: Dispersion,
}

/// What the question's own model says of the outcome's variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dispersion {
    /// Nothing, so only a sandwich or resampling can tell.
    Unmodelled,
    /// The mean settles it.
    Fixed,
    /// It is one number, found from the residuals.
    Estimated,
}

/// For one outcome, the root of the equation and the factor of minus its derivative.
#[derive(Clone, Debug)]
struct Root {
    coefficients: Vec<f64>,
    curvature: Cholesky,
    /// What else was fitted, where the coefficients are not all.
    solved: Option<Arc<dyn Solved>>,
    separation: Separation,
}

impl Root {
    fn new(coefficients: Vec<f64>, curvature: Cholesky, solved: Option<Arc<dyn Solved>>) -> Self {
        Self { coefficients, curvature, solved, separation: Separation::default() }
    }

    /// What each term multiplies the equation by.
    fn directions(&self, terms: &[&Term]) -> Vec<Vec<f64>> {
        terms.iter().map(|term| self.curvature.solve(&term.contrast)).collect()
    }
}

/// A fit that is more than its coefficients, such as a distribution function or a baseline hazard.
trait Solved: Any + Debug + Send + Sync {
    fn value(&self, term: &Term, coefficients: &[f64]) -> f64 {
        dot(coefficients, &term.contrast)
    }

    /// See [`Score::levers_of_each`], which otherwise finds them from the design.
    fn levers(&self, _: &Term, _: &Rows) -> Option<Vec<f64>> {
        None
    }

    /// See [`Score::contributions`].
    fn contributions(&self, score: &Score, term: &Term, rows: &Rows) -> Vec<f64>;

    /// See [`Equation::leverages`].
    fn leverages(&self, _: &Score, rows: &Rows) -> Vec<f64> {
        vec![0.0; rows.len()]
    }

    /// A term's estimate with a better interval than its sandwich gave it.
    fn refined(&self, _: &Term, estimate: Estimate) -> Estimate {
        estimate
    }
}

/// The provided methods are those of Σ weight · gate · x (y − μ(x·β)) = 0, so a kind that has that form
/// gives only μ.
trait Equation: Debug + Sync {
    fn traits(&self) -> Traits;

    fn answers(&self, estimand: &Estimand, frame: &Frame) -> bool;

    /// Sets the score's columns and terms.
    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()>;

    /// μ and its derivative.
    fn mean_and_slope(&self, linear: f64) -> (f64, f64) {
        (linear, 1.0)
    }

    /// The intercept to start from, given the outcome's total and its expected total with no coefficients.
    fn first_intercept(&self, _total: f64, _expected: f64) -> f64 {
        0.0
    }

    /// A group's interval is lopsided, so that of a difference is put together from those of its two sides.
    fn combines_differences(&self) -> bool {
        false
    }

    fn root(&self, sum: WeightedSum) -> Result<Root, Reason> {
        glm::root(self, sum)
    }

    /// See [`Score::contributions_of_each`].
    fn contributions(
        &self,
        score: &Score,
        root: &Root,
        terms: &[&Term],
        rows: &Rows,
    ) -> Vec<Vec<f64>> {
        let (design, outcome) = (score.design(), terms[0].outcome);
        let residuals = design.map(rows, |block, out| {
            let [y, linear, gate] =
                score.in_block(block, outcome, &root.coefficients, &root.separation);
            for (((out, y), linear), gate) in out.iter_mut().zip(y).zip(linear).zip(gate) {
                *out = (y - self.mean_and_slope(linear).0) * gate;
            }
        });
        let mut each = design.predict_each(&root.directions(terms), rows);
        for own in &mut each {
            own.iter_mut().zip(&residuals).for_each(|(own, residual)| *own *= residual);
        }
        each
    }

    /// For each of `rows`, the leverage of one unit of weight. Only for a kind that allows for leverage.
    fn leverages(&self, score: &Score, root: &Root, rows: &Rows) -> Vec<f64> {
        score.design().map(rows, |block, out| {
            let [_, linear, gate] = score.in_block(block, 0, &root.coefficients, &root.separation);
            block.quadratics(&root.curvature, out);
            for ((out, linear), gate) in out.iter_mut().zip(linear).zip(gate) {
                *out *= gate * self.mean_and_slope(linear).1;
            }
        })
    }
}

fn kind_of(estimand: &Estimand, frame: &Frame) -> Result<&'static dyn Equation> {
    let kind = KINDS.iter().copied().find(|kind| kind.answers(estimand, frame));
    kind.with_context(|| format!("no equation answers the {estimand}"))
}

impl Traits {
    /// Of a question that need not have any row to be bound to.
    pub(crate) fn of(estimand: &Estimand, frame: &Frame) -> Result<Self> {
        Ok(kind_of(estimand, frame)?.traits())
    }
}
