//! A question bound to a frame, and the root of its equation.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Equation, Root, Traits, kind_of};
use crate::fit::{Design, DesignColumn, Feature, Input, Masses, Rows, dot};
use crate::notice::{Aliased, FitReason, Reason};
use crate::question::formula::distinct;
use crate::question::{Estimand, Frame, Term, TermId, Test};
use crate::text;

// SCAFFOLD
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Identity,
    Logit,
}

/// A score's kind of question, which is closed to other modules.
#[derive(Clone, Copy, Debug)]
pub struct EquationKind(pub(super) &'static dyn Equation);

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
    pub equation: EquationKind,
    // SCAFFOLD
    pub link: Link,
    // SCAFFOLD
    pub is_regression: bool,
    pub terms: Vec<Term>,
    /// The term to show when there is room for one.
    pub headline: usize,
    /// The rows in which all of `variables` are observed.
    pub seen: Rows,
    /// People among `seen` in the smallest group.
    pub smallest_group: f64,
    /// The predictors left out because others carry the same information.
    pub aliased: Vec<Aliased>,
    /// One of those is a level that no row among `seen` has.
    pub lacks_a_level: bool,
}

/// Rows in an estimating equation, with weights where none means one.
#[derive(Clone, Copy)]
pub struct WeightedRows<'a> {
    pub score: &'a Score,
    pub rows: &'a Rows,
    pub weights: Option<&'a [f64]>,
}

/// The root for each outcome.
#[derive(Clone, Debug)]
pub struct Solution(Vec<Root>);

impl Solution {
    pub fn value(&self, term: &Term) -> f64 {
        dot(&self.root(term.outcome).coefficients, &term.contrast)
    }

    pub(super) fn root(&self, outcome: usize) -> &Root {
        &self.0[outcome]
    }

    /// What a row's score is multiplied by to give its part in `term`.
    fn direction(&self, term: &Term) -> Vec<f64> {
        self.root(term.outcome).curvature.solve(&term.contrast)
    }
}

impl Score {
    /// Fails, naming the cause, when the question makes no sense for these rows.
    pub fn new(estimand: &Estimand, frame: &Frame) -> Result<Self> {
        let variables = distinct(
            estimand.columns().iter().chain(frame.subgroup().iter().map(|test| &test.column)),
        );
        let seen = frame.seeing(&frame.inputs_named(&variables)?);
        let gate = conjunction(frame.subgroup(), frame)?;
        let inside = if gate.factors.is_empty() {
            seen.clone()
        } else {
            seen.filter(|row| gate.in_row(row) > 0.0)
        };
        let names = text::list(&variables);
        ensure!(!inside.is_empty(), "no row of the population has {names} observed");
        let mut score = Self {
            variables,
            gate,
            predictors: vec![DesignColumn::intercept()],
            outcomes: Vec::new(),
            equation: EquationKind(kind_of(estimand, frame)?),
            link: if Traits::of(estimand, frame)?.is_linear { Link::Identity } else { Link::Logit },
            is_regression: matches!(estimand, Estimand::Regression(_)),
            terms: Vec::new(),
            headline: 0,
            seen,
            smallest_group: people(frame, &inside),
            aliased: Vec::new(),
            lacks_a_level: false,
        };
        score.equation.0.bind(&mut score, estimand, frame, &inside)?;
        // SCAFFOLD
        for term in &mut score.terms {
            term.rarest =
                (term.rarest_group.clone().unwrap_or("the population".to_owned()), term.people);
        }
        Ok(score)
    }

    /// The same for rows that have been filled in, where a failure withholds one method.
    pub fn of_filled(estimand: &Estimand, frame: &Frame) -> Result<Self, Reason> {
        Self::new(estimand, frame)
            .map_err(|error| FitReason::OnceFilledIn(Box::new(error.into())).into())
    }

    pub fn traits(&self) -> Traits {
        self.equation.0.traits()
    }

    pub fn term(&self, id: TermId) -> Option<&Term> {
        self.terms.iter().find(|term| term.id == id)
    }

    /// The term of these filled-in rows that is `wanted` of the incomplete ones.
    pub fn own_term(&self, wanted: &Term) -> Result<&Term, Reason> {
        self.term(wanted.id).ok_or_else(|| FitReason::TermLost(wanted.label.clone()).into())
    }

    pub fn own_terms(&self, wanted: &[Term]) -> Result<Vec<Term>, Reason> {
        wanted.iter().map(|term| self.own_term(term).cloned()).collect()
    }

    /// The level that the terms are about, such as `cured=yes`, if the question models an event.
    pub fn event(&self) -> Option<&str> {
        self.outcomes.first().filter(|_| self.traits().models_an_event).map(|it| it.label.as_str())
    }

    pub(super) fn design(&self) -> Design {
        Design::Columns(self.predictors.clone())
    }

    /// Whether a test of the subgroup, on a variable that `is_known` accepts, fails in `row`.
    pub fn excludes(&self, row: usize, is_known: impl Fn(&str) -> bool) -> bool {
        let fails =
            |test: &Feature| matches!(test, Feature::Level { codes, .. } if codes[row] == 0);
        self.gate.factors.iter().any(|(name, test)| fails(test) && is_known(name))
    }

    /// Solves the equation over sets of rows with weights, where none means one.
    pub fn solve(
        &self,
        masses: &Masses,
        parts: &[(&Rows, Option<&[f64]>)],
    ) -> Result<Solution, Reason> {
        let parts: Vec<WeightedRows> = parts
            .iter()
            .map(|&(rows, weights)| WeightedRows { score: self, rows, weights })
            .collect();
        self.solve_parts(masses, &parts)
    }

    /// The same, where some parts are scored by an [`Score::altered`] copy.
    pub fn solve_parts(&self, masses: &Masses, parts: &[WeightedRows]) -> Result<Solution, Reason> {
        let roots = (0..self.outcomes.len())
            .map(|outcome| self.equation.0.root(self, outcome, masses, parts));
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
        let (root, direction) = (solution.root(term.outcome), solution.direction(term));
        self.equation.0.scores(self, term.outcome, root, &direction, rows)
    }

    /// For each of `rows`, how much one unit of its outcome adds to its [`Score::contributions`].
    pub fn levers(&self, solution: &Solution, term: &Term, rows: &Rows) -> Vec<f64> {
        self.design().predict(&solution.direction(term), rows)
    }

    /// The fitted mean of the first outcome, in a row that has the predictors.
    pub fn prediction(&self, solution: &Solution, row: usize) -> f64 {
        let parts = self.predictors.iter().zip(&solution.root(0).coefficients);
        self.equation.0.mean_and_slope(parts.map(|(column, by)| column.in_row(row) * by).sum()).0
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
}

/// Counts may be fractions that add up to one, so distinct rows count too.
pub(super) fn people(frame: &Frame, rows: &Rows) -> f64 {
    frame.masses().count_of(rows).max(rows.len() as f64)
}

pub(super) fn unit(index: usize, width: usize) -> Vec<f64> {
    (0..width).map(|j| f64::from(j == index)).collect()
}

/// One where all of `tests` hold.
pub(super) fn conjunction(tests: &[Test], frame: &Frame) -> Result<DesignColumn> {
    tests.iter().try_fold(DesignColumn::intercept(), |product, test| {
        let codes = Arc::new(test.outcomes(&frame.input(&test.column)?.column)?);
        Ok(product.times(&DesignColumn::of(
            &test.column,
            Feature::Level { codes, level: 1 },
            test.to_string(),
        )))
    })
}

pub(super) fn ensure_varies(outcome: &Input, rows: &Rows) -> Result<()> {
    let value = |row: usize| match (outcome.numbers(), outcome.levels()) {
        (Some(values), _) => values[row],
        (None, levels) => levels.map_or(0.0, |levels| f64::from(levels.codes[row])),
    };
    let first = rows.indices().next().map(value);
    ensure!(
        rows.indices().any(|row| Some(value(row)) != first),
        "the outcome {} is constant in the rows that could be used",
        outcome.name()
    );
    Ok(())
}
