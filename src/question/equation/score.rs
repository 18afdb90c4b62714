//! A question bound to a frame, and the root of its equation.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::separation::{RareCell, Separation};
use super::timeline::Followed;
use super::{Equation, Root, Traits, kind_of};
use crate::fit::{
    Computed, Design, DesignColumn, Feature, Masses, RowBlock, Rows, add_scaled, dot,
};
use crate::notice::{Aliased, FitReason, Reason};
use crate::question::name::distinct;
use crate::question::{Causal, Estimand, Estimate, Frame, Term, TermId, Test};
use crate::text;

/// An estimand bound to a frame by [`Score::new`].
#[derive(Clone, Debug)]
pub(crate) struct Score {
    /// Every variable that it reads, those of the subgroup included.
    pub variables: Vec<String>,
    /// One inside the subgroup and zero outside; the intercept when there is none.
    pub gate: DesignColumn,
    /// The intercept, a dummy for each group, or the centred columns of a regression.
    pub predictors: Vec<DesignColumn>,
    /// One, or a dummy for each level whose share is wanted.
    pub outcomes: Vec<DesignColumn>,
    /// Added to the linear predictor.
    pub offset: Option<DesignColumn>,
    /// For quantiles, the share below each outcome's.
    pub(super) shares: Vec<f64>,
    pub(super) rare_cells: Vec<RareCell>,
    /// For a time to an event, whose outcomes are the event.
    pub followed: Option<Followed>,
    pub(super) equation: &'static dyn Equation,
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
    /// The treatments and the models of an effect.
    pub causal: Option<Causal>,
}

/// Rows in an estimating equation, with weights where none means one.
#[derive(Clone, Copy)]
pub(crate) struct WeightedRows<'a> {
    pub score: &'a Score,
    pub rows: &'a Rows,
    pub weights: Option<&'a [f64]>,
}

/// One outcome's equation, over the rows that it is solved in.
#[derive(Clone, Copy)]
pub(super) struct WeightedSum<'a> {
    pub score: &'a Score,
    pub outcome: usize,
    pub masses: &'a Masses,
    pub parts: &'a [WeightedRows<'a>],
}

/// The root for each outcome.
#[derive(Clone, Debug)]
pub(crate) struct Solution(Vec<Root>);

impl Solution {
    /// NaN for a term that has no finite estimate though others have.
    pub(crate) fn value(&self, term: &Term) -> f64 {
        let root = self.root(term.outcome);
        if root.separation.loses(&term.contrast) {
            f64::NAN
        } else if let Some(solved) = &root.solved {
            solved.value(term, &root.coefficients)
        } else {
            dot(&root.coefficients, &term.contrast)
        }
    }

    /// With any better interval that the fit itself can give.
    pub(crate) fn refined(&self, term: &Term, estimate: Estimate) -> Estimate {
        match &self.root(term.outcome).solved {
            Some(solved) => solved.refined(term, estimate),
            None => estimate,
        }
    }

    pub(super) fn root(&self, outcome: usize) -> &Root {
        &self.0[outcome]
    }
}

impl Score {
    /// Fails, naming the cause, when the question makes no sense for these rows.
    pub(crate) fn new(estimand: &Estimand, frame: &Frame) -> Result<Self> {
        let variables = distinct(
            estimand.columns().iter().chain(frame.subgroup().iter().map(|test| &test.column)),
        );
        let seen = frame.seeing(&frame.inputs_named(&variables)?);
        let gate = conjunction(frame.subgroup(), frame)?;
        let inside = gate.among(&seen);
        let names = text::list(&variables);
        ensure!(!inside.is_empty(), "no row of the population has {names} observed");
        let asked = Asked { estimand, frame, inside: &inside };
        let mut score = Self {
            variables,
            gate,
            predictors: vec![DesignColumn::intercept()],
            outcomes: Vec::new(),
            offset: None,
            shares: Vec::new(),
            rare_cells: Vec::new(),
            followed: None,
            equation: kind_of(estimand, frame)?,
            terms: Vec::new(),
            headline: 0,
            seen,
            smallest_group: asked.people(&DesignColumn::intercept()),
            aliased: Vec::new(),
            lacks_a_level: false,
            causal: None,
        };
        score.equation.bind(&mut score, asked)?;
        score.weigh_clusters(asked);
        Ok(score)
    }

    /// Finds how unevenly each term rests on the clusters, as it would under least squares.
    fn weigh_clusters(&mut self, Asked { frame, inside, .. }: Asked) {
        let Some(clusters) = frame.sampling().clusters() else { return };
        let design = self.design();
        let root = design.gram(frame.masses(), inside, None).factor();
        for term in &mut self.terms {
            let levers = design.predict(&root.solve(&term.contrast), inside);
            term.imbalance = clusters.imbalance(frame.masses(), inside, &levers);
        }
    }

    /// The same for rows that have been filled in, where a failure withholds one method.
    pub(crate) fn of_filled(estimand: &Estimand, frame: &Frame) -> Result<Self, Reason> {
        Self::new(estimand, frame)
            .map_err(|error| FitReason::OnceFilledIn(Box::new(error.into())).into())
    }

    pub(crate) fn is_of_quantiles(&self) -> bool {
        !self.shares.is_empty()
    }

    pub(crate) fn traits(&self) -> Traits {
        self.equation.traits()
    }

    pub(crate) fn term(&self, id: TermId) -> Option<&Term> {
        self.terms.iter().find(|term| term.id == id)
    }

    /// The term of these filled-in rows that is `wanted` of the incomplete ones.
    pub(crate) fn own_term(&self, wanted: &Term) -> Result<&Term, Reason> {
        self.term(wanted.id).ok_or_else(|| FitReason::TermLost(wanted.label.clone()).into())
    }

    pub(crate) fn own_terms(&self, wanted: &[Term]) -> Result<Vec<Term>, Reason> {
        wanted.iter().map(|term| self.own_term(term).cloned()).collect()
    }

    /// The level that the terms are about, such as `cured=yes`, if the question models an event.
    pub(crate) fn event(&self) -> Option<&str> {
        self.outcomes.first().filter(|_| self.traits().models_an_event).map(|it| it.label.as_str())
    }

    /// The predictors and any offset.
    pub(crate) fn regressors(&self) -> impl Iterator<Item = &DesignColumn> {
        self.predictors.iter().chain(&self.offset)
    }

    pub(super) fn design(&self) -> Design {
        Design::Columns(self.predictors.clone())
    }

    /// In each row of a block of the design: an outcome, the linear predictor and the gate.
    pub(super) fn in_block(
        &self,
        block: &RowBlock,
        outcome: usize,
        at: &[f64],
        separation: &Separation,
    ) -> [Vec<f64>; 3] {
        let [mut y, mut linear, mut gate] = [(); 3].map(|()| vec![0.0; block.rows.len()]);
        self.outcomes[outcome].fill(block.rows, &mut y);
        block.predict(at, &mut linear);
        if let Some(offset) = &self.offset {
            offset.fill(block.rows, &mut gate);
            add_scaled(&mut linear, 1.0, &gate);
        }
        self.gate.fill(block.rows, &mut gate);
        separation.leave_out(block.rows, &mut gate);
        [y, linear, gate]
    }

    /// Whether a test of the subgroup, on a variable that `is_known` accepts, fails in `row`.
    pub(crate) fn excludes(&self, row: usize, is_known: impl Fn(&str) -> bool) -> bool {
        let fails =
            |test: &Feature| matches!(test, Feature::Level { codes, .. } if codes[row] == 0);
        self.gate.factors.iter().any(|(name, test)| fails(test) && is_known(name))
    }

    /// Solves the equation over sets of rows with weights, where none means one.
    pub(crate) fn solve(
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
    pub(crate) fn solve_parts(
        &self,
        masses: &Masses,
        parts: &[WeightedRows],
    ) -> Result<Solution, Reason> {
        let root =
            |outcome| self.equation.root(WeightedSum { score: self, outcome, masses, parts });
        (0..self.outcomes.len()).map(root).collect::<Result<_, _>>().map(Solution)
    }

    /// The one function, such as a logarithm, through which all of the equation reads `variable`. Departures
    /// are then on its scale.
    pub(crate) fn only_function_of(&self, variable: &str) -> Option<&Arc<Computed>> {
        let factors = self.outcomes.iter().chain(self.regressors()).flat_map(|it| &it.factors);
        let functions = factors.filter(|it| it.0 == variable).map(|it| it.1.computed());
        let only = functions.unique_by(|it| it.map(|it| &it.label)).exactly_one().ok()??;
        only.values
            .iter()
            .any(|&value| value.is_finite() && value != 0.0 && value != 1.0)
            .then_some(only)
    }

    /// A copy in which `alter` replaces the number `variable` in the outcomes and regressors, and in all that they
    /// compute from it. Where `only` is one such function, `alter` replaces that itself.
    pub(crate) fn altered(
        &self,
        variable: &str,
        only: Option<&Arc<Computed>>,
        alter: impl Fn(&Feature) -> Feature,
    ) -> Self {
        let mut copy = self.clone();
        let columns = copy.outcomes.iter_mut().chain(&mut copy.predictors).chain(&mut copy.offset);
        for (name, feature) in columns.flat_map(|column| &mut column.factors) {
            match feature {
                Feature::Computed { of, .. } if only.is_some_and(|it| it.label == of.label) => {
                    *feature = alter(feature)
                }
                Feature::Computed { of, .. } => {
                    *of = of.altered(variable, &alter).unwrap_or_else(|| of.clone())
                }
                Feature::PartOf(_) => {}
                _ if name == variable => *feature = alter(feature),
                _ => {}
            }
        }
        copy
    }

    /// For each of `rows`, the score projected on `term`: the number whose weighted total has
    /// the same influence function as the term's estimate.
    pub(crate) fn contributions(&self, solution: &Solution, term: &Term, rows: &Rows) -> Vec<f64> {
        self.contributions_of_each(solution, &[term], rows).remove(0)
    }

    /// For `terms` that share an outcome.
    pub(crate) fn contributions_of_each(
        &self,
        solution: &Solution,
        terms: &[&Term],
        rows: &Rows,
    ) -> Vec<Vec<f64>> {
        let root = solution.root(terms[0].outcome);
        match &root.solved {
            Some(solved) => {
                terms.iter().map(|term| solved.contributions(self, term, rows)).collect()
            }
            None => self.equation.contributions(self, root, terms, rows),
        }
    }

    /// For each of `rows`, how much one unit of its outcome adds to its [`Score::contributions`].
    pub(crate) fn levers_of_each(
        &self,
        solution: &Solution,
        terms: &[&Term],
        rows: &Rows,
    ) -> Vec<Vec<f64>> {
        let root = solution.root(terms[0].outcome);
        let own = terms.iter().map(|term| root.solved.as_ref()?.levers(term, rows));
        own.collect::<Option<_>>().unwrap_or_else(|| {
            let mut levers = self.design().predict_each(&root.directions(terms), rows);
            levers.iter_mut().for_each(|levers| root.separation.leave_out(rows, levers));
            levers
        })
    }

    /// The fitted mean of the first outcome, in a row that has the predictors.
    pub(crate) fn prediction(&self, solution: &Solution, row: usize) -> f64 {
        let parts = self.predictors.iter().zip(&solution.root(0).coefficients);
        let offset = self.offset.as_ref().map_or(0.0, |offset| offset.in_row(row));
        self.equation
            .mean_and_slope(offset + parts.map(|(column, by)| column.in_row(row) * by).sum::<f64>())
            .0
    }

    /// When no row lacks a value: the people in the subgroup, and the residual degrees of freedom.
    pub(crate) fn size(&self, frame: &Frame) -> (f64, f64) {
        let people = Design::Columns(vec![self.gate.clone()]).transposed(
            &frame.masses().unweighted(),
            frame.all(),
            None,
        )[0];
        (people, (people - self.predictors.len() as f64).max(1.0))
    }
}

/// A question, with the rows that it is being bound to.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub estimand: &'a Estimand,
    pub frame: &'a Frame,
    /// The subgroup's rows that have the question's variables.
    pub inside: &'a Rows,
}

impl Asked<'_> {
    /// Those inside for whom `group` is one. Counts may be fractions that add up to one, so distinct rows
    /// count too.
    pub(crate) fn people(self, group: &DesignColumn) -> f64 {
        let rows = group.among(self.inside);
        self.frame.masses().count_of(&rows).max(rows.len() as f64)
    }

    pub(crate) fn is_in_one_cluster(self, group: &DesignColumn) -> bool {
        let sampling = self.frame.sampling();
        sampling.units().is_some() && sampling.is_one_cluster(&group.among(self.inside))
    }

    /// The design's degrees of freedom for a model with so many `coefficients`, fitted to those inside
    /// who are in any of `groups`.
    pub(crate) fn freedom(self, groups: &[&DesignColumn], coefficients: usize) -> f64 {
        let sampling = self.frame.sampling();
        sampling.units().map_or(f64::INFINITY, |_| {
            let rows = self.inside.filter(|row| groups.iter().any(|it| it.in_row(row) > 0.0));
            sampling.freedom(&rows) + 1.0 - coefficients as f64
        })
    }

    pub(crate) fn ensure_varies(self, outcome: &DesignColumn, name: &str) -> Result<()> {
        let mut cells = self.inside.indices().map(|row| outcome.in_row(row));
        let first = cells.next();
        let varies = cells.any(|cell| Some(cell) != first);
        ensure!(varies, "the outcome {name} is constant in the rows that could be used");
        Ok(())
    }
}

pub(super) fn unit(index: usize, width: usize) -> Vec<f64> {
    (0..width).map(|j| f64::from(j == index)).collect()
}

/// One where all of `tests` hold.
pub(in super::super) fn conjunction(tests: &[Test], frame: &Frame) -> Result<DesignColumn> {
    tests.iter().try_fold(DesignColumn::intercept(), |product, test| {
        let codes = Arc::new(test.outcomes(&frame.input(&test.column)?.column)?);
        Ok(product.times(&DesignColumn::of(
            &test.column,
            Feature::Level { codes, level: 1 },
            test.to_string(),
        )))
    })
}
