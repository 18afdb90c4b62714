//! The terms of a node's model beyond main effects: those that the question needs, and the curves
//! and interactions in fully observed variables that the data insist on.
//!
//! A curve in a number that may be unseen would cost the E step its exactness, so none is offered.

use super::sample::{CodedSample, Coding};
use super::terms::{Bend, BendForm, Terms};
use crate::fit::{DesignColumn, Feature, Input, Rows, Screen, Shape};
use crate::job::{Cancelled, Job};

/// A category's first so many levels are each screened against its reference.
const MOST_LEVELS_SCREENED: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    /// Products of variables, each after those that it contains.
    pub interactions: Vec<Vec<usize>>,
    bends: Vec<Bend>,
}

impl Extras {
    pub(crate) fn of(interactions: Vec<Vec<usize>>) -> Self {
        Self { interactions, bends: Vec::new() }
    }

    /// What the observed values of `node`, a variable or an indicator, ask of its model.
    pub(crate) fn found(
        sample: &CodedSample,
        node: usize,
        parents: &[usize],
        job: &Job,
    ) -> Result<Self, Cancelled> {
        let variable = node % sample.variables.len();
        // Under dropout, the earlier visits are known for everybody who is at risk of leaving.
        let is_hazard = node != variable && sample.is_monotone();
        let most_missing = if is_hazard { sample.variables[variable].missing } else { 0.0 };
        let is_known = |&parent: &usize| {
            sample
                .variables
                .get(parent)
                .is_some_and(|it| !it.is_partial() || it.missing < most_missing)
        };
        let known: Vec<usize> = parents.iter().copied().filter(is_known).collect();
        let inputs: Vec<&Input> = known.iter().map(|&parent| sample.inputs[parent]).collect();
        let screen =
            Screen { inputs: &inputs, masses: sample.masses, is_curved: false, strata: None };
        let is_usable = |cells: &[f64]| known.iter().all(|&parent| !cells[parent].is_nan());
        let rows_where = |holds: &dyn Fn(f64) -> bool| {
            Rows::all(sample.rows())
                .filter(|row| holds(sample.row(row)[variable]) && is_usable(sample.row(row)))
        };
        let mut shapes = Vec::new();
        let seen = rows_where(&|cell| !cell.is_nan());
        if node != variable {
            shapes = screen.for_odds([&seen, &rows_where(&f64::is_nan)], None, job)?;
        } else if let Some(levels) = sample.node_levels(node) {
            let reference = rows_where(&|cell| cell == 0.0);
            for level in (1..levels).take(MOST_LEVELS_SCREENED) {
                let own = rows_where(&|cell| cell == level as f64);
                shapes.extend(screen.for_odds([&reference, &own], None, job)?);
            }
        } else {
            shapes = screen.for_numbers(&sample.inputs[node].linear_columns(), &seen);
        }
        let mut extras = Self::default();
        for shape in shapes {
            extras.add(&match shape {
                Shape::Product(a, b) => Self::of(vec![vec![known[a], known[b]]]),
                Shape::Curve(a) => Self::curve(sample, known[a], None),
                Shape::CurveBy(a, b) => Self::curve(sample, known[a], Some(known[b])),
                Shape::Levels(a) => Self::steps(sample, known[a]),
            });
        }
        Ok(extras)
    }

    /// Empty for a number that the question makes the model treat as categories.
    fn curve(sample: &CodedSample, node: usize, by: Option<usize>) -> Self {
        let Coding::Number { centre, scale } = sample.variables[node].coding else {
            return Self::default();
        };
        let levels: Vec<Option<(usize, usize)>> = match by {
            Some(by) => {
                (1..sample.node_levels(by).unwrap_or(0)).map(|level| Some((by, level))).collect()
            }
            None => vec![None],
        };
        let mut bends = Vec::new();
        for (_, feature) in sample.inputs[node].curve_columns().iter().flat_map(|it| &it.factors) {
            if let Feature::Curve { knots, .. } = feature {
                let knots = knots.map(|knot| (knot - centre) / scale);
                let form = BendForm::Curve(knots);
                bends.extend(levels.iter().map(|&within| Bend { node, form, within }));
            }
        }
        Self { interactions: Vec::new(), bends }
    }

    fn steps(sample: &CodedSample, node: usize) -> Self {
        let Coding::Number { centre, scale } = sample.variables[node].coding else {
            return Self::default();
        };
        let step = |column: &DesignColumn| match column.factors[..] {
            [(_, Feature::Equal { value, .. })] => {
                Some(Bend { node, form: BendForm::Step((value - centre) / scale), within: None })
            }
            _ => None,
        };
        let bends = sample.inputs[node].step_columns().iter().filter_map(step).collect();
        Self { interactions: Vec::new(), bends }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        let same = |a: &Vec<usize>, b: &Vec<usize>| {
            a.len() == b.len() && a.iter().all(|node| b.contains(node))
        };
        for nodes in &other.interactions {
            if !self.interactions.iter().any(|known| same(known, nodes)) {
                self.interactions.push(nodes.clone());
            }
        }
        for bend in &other.bends {
            if !self.bends.contains(bend) {
                self.bends.push(bend.clone());
            }
        }
    }

    /// Those that a node with just these parents can have. Fewer parents give fewer terms, so
    /// nested graphs have nested models.
    pub(crate) fn among(&self, parents: &[usize]) -> Self {
        let mut kept = self.clone();
        kept.interactions.retain(|nodes| nodes.iter().all(|node| parents.contains(node)));
        kept.bends.retain(|bend| {
            parents.contains(&bend.node) && bend.within.is_none_or(|(by, _)| parents.contains(&by))
        });
        kept
    }

    pub(crate) fn after_main_effects(&self, sample: &CodedSample, parents: &[usize]) -> Terms {
        Terms::linear(sample, parents, &self.interactions).bent(&self.bends)
    }
}
