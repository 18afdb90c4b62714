//! An average causal effect: each arm's mean, and their differences and ratios. `causal` has the estimator.

use std::any::Any;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::linear::LinearRegression;
use super::score::{Asked, WeightedSum, unit};
use super::{Dispersion, Equation, Root, Score, Solution, Solved, Traits};
use crate::fit::{Basis, Cholesky, DesignColumn, Imbalance, Increment, Rows, dot};
use crate::notice::{EffectReason, Reason};
use crate::question::causal::{self, Approach, Arms, Causal, Quantity, Sums};
use crate::question::{Estimand, Estimate, Frame, Method, Scale, Term, TermId};

#[derive(Debug)]
pub(super) struct CausalEffect {
    pub is_event: bool,
}

#[derive(Debug)]
struct EffectRoot {
    solved: causal::Solved,
    assigns_on_all_rows: bool,
}

impl Equation for CausalEffect {
    fn traits(&self) -> Traits {
        Traits {
            family: None,
            averages_outcome: false,
            has_slopes: false,
            models_an_event: self.is_event,
            is_linear: false,
            is_linear_in_outcome: true,
            allows_for_leverage: true,
            dispersion: Dispersion::Unmodelled,
        }
    }

    fn answers(&self, estimand: &Estimand, frame: &Frame) -> bool {
        let outcome = estimand.effect().map(|effect| frame.input(&effect.outcome));
        outcome.is_some_and(|it| it.is_ok_and(|it| it.categories().is_some()) == self.is_event)
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let effect = asked.estimand.effect().context("an effect needs a treatment")?;
        let arms = Arms::new(effect, asked.frame, &score.gate, asked.inside)?;
        asked.ensure_varies(&arms.outcome, &effect.outcome)?;
        let visits = arms.treatments.iter().filter(|_| arms.vary());
        let visits =
            visits.map(|it| DesignColumn { label: it.name.clone(), ..it.levels[1].1.clone() });
        score.predictors = arms.members.iter().cloned().chain(visits).collect();
        score.outcomes = vec![arms.outcome.clone()];
        score.terms = terms(&arms, &score.predictors, asked);
        score.headline = score.predictors.len();
        score.smallest_group = score.terms.iter().map(|it| it.people).fold(f64::INFINITY, f64::min);
        score.causal = Some(Causal::new(arms));
        Ok(())
    }

    fn root(&self, WeightedSum { score, masses, parts, .. }: WeightedSum) -> Result<Root, Reason> {
        let causal = score.causal.as_ref().ok_or(EffectReason::NoConfounders)?;
        let all = causal.arms.frame.all();
        let [mut weights, mut outcomes] = [(); 2].map(|()| vec![0.0; all.len()]);
        let mut is_read = vec![false; all.len()];
        for part in parts {
            for (place, row) in part.rows.indices().enumerate() {
                if score.gate.in_row(row) > 0.0 {
                    let weight = part.weights.map_or(1.0, |weights| weights[place]);
                    weights[row] += weight;
                    outcomes[row] += weight * part.score.outcomes[0].in_row(row);
                    is_read[row] = true;
                }
            }
        }
        let solved = causal
            .solve(masses, &Sums { rows: all.filter(|row| is_read[row]), weights, outcomes })?;
        let coefficients = solved.quantities.iter().map(|it| it.value).collect();
        let root = EffectRoot { solved, assigns_on_all_rows: causal.assigns_on_all_rows };
        Ok(Root::new(coefficients, Cholesky::default(), Some(Arc::new(root))))
    }

    fn leverages(&self, _: &Score, root: &Root, rows: &Rows) -> Vec<f64> {
        let own = EffectRoot::of(root);
        rows.indices().map(|row| own.map_or(0.0, |it| it.solved.leverages[row])).collect()
    }
}

/// One for each of `columns`, and then each arm against the first.
fn terms(arms: &Arms, columns: &[DesignColumn], asked: Asked) -> Vec<Term> {
    let (mean, difference, ratio) = match arms.is_event {
        true => (Scale::Proportion, Scale::ProportionDifference, Scale::LogRisk),
        false => (Scale::Number, Scale::Number, Scale::LogMean),
    };
    // Every row has a part in every mean, through the models.
    let freedom = asked.freedom(&[&DesignColumn::intercept()], 1);
    let of_column = |(place, column): (usize, &DesignColumn)| {
        let is_arm = place < arms.members.len();
        Term {
            id: TermId::of((is_arm, &column.label)),
            label: column.label.clone(),
            scale: if is_arm { mean } else { difference },
            null: (!is_arm).then_some(0.0),
            increment: Increment::default(),
            outcome: 0,
            contrast: unit(place, columns.len()),
            rarest_group: Some(column.label.clone()),
            people: asked.people(column),
            is_in_one_cluster: asked.is_in_one_cluster(column),
            freedom,
            imbalance: Imbalance::NONE,
            compares: None,
        }
    };
    let mut terms = Vec::from_iter(columns.iter().enumerate().map(of_column));
    let kinds = [("difference", '-', difference), ("ratio", '/', ratio)];
    for (name, sign, scale) in kinds.into_iter().take(1 + usize::from(arms.have_a_ratio())) {
        for arm in 1..arms.members.len() {
            let levels = &arms.treatments[0].levels;
            let label = match arms.members.len() {
                2 => name.to_owned(),
                _ => format!("{name} {} {sign} {}", levels[arm].0, levels[0].0),
            };
            let size = |term: &Term| (!term.is_in_one_cluster, term.people);
            let rarest = terms[if size(&terms[arm]) < size(&terms[0]) { arm } else { 0 }].clone();
            let mut contrast = unit(arm, columns.len());
            contrast[0] = -1.0;
            let (id, null, compares) =
                (TermId::of((COMPARISON, &label)), Some(0.0), Some([0, arm]));
            terms.push(Term { id, label, scale, null, contrast, compares, ..rarest });
        }
    }
    terms
}

const COMPARISON: &str = "two arms";

impl TermId {
    /// Whether the term with this `label` is called a ratio, though its estimate is the logarithm of one.
    pub(crate) fn is_called_a_ratio(self, label: &str) -> bool {
        label.starts_with("ratio") && self == Self::of((COMPARISON, label))
    }
}

impl Estimate {
    pub(crate) fn is_called_a_ratio(&self) -> bool {
        self.term_id.is_called_a_ratio(&self.term)
    }
}

impl EffectRoot {
    fn of(root: &Root) -> Option<&Self> {
        (root.solved.as_deref()? as &dyn Any).downcast_ref()
    }

    /// For each of `rows`, the term's derivative in what `part` is each quantity's derivative in.
    fn derivatives(
        &self,
        term: &Term,
        rows: &Rows,
        part: impl Fn(&Quantity, usize) -> f64,
    ) -> Vec<f64> {
        let both = self.solved.quantities.iter().zip(&term.contrast).filter(|(_, it)| **it != 0.0);
        let is_logged = term.scale.ratio().is_some();
        let slopes =
            both.map(|(it, share)| (it, if is_logged { share / it.value } else { *share }));
        let slopes = Vec::from_iter(slopes);
        rows.indices().map(|row| slopes.iter().map(|(it, by)| by * part(it, row)).sum()).collect()
    }
}

impl Solved for EffectRoot {
    fn value(&self, term: &Term, coefficients: &[f64]) -> f64 {
        match term.compares.filter(|_| term.scale.ratio().is_some()) {
            Some([first, own]) => coefficients[own].ln() - coefficients[first].ln(),
            None => dot(coefficients, &term.contrast),
        }
    }

    fn contributions(&self, score: &Score, term: &Term, rows: &Rows) -> Vec<f64> {
        self.derivatives(term, rows, |it, row| {
            let assigning = if self.assigns_on_all_rows { 0.0 } else { it.by_assignment[row] };
            it.by_weight[row] + it.by_outcome[row] * score.outcomes[0].in_row(row) + assigning
        })
    }

    fn levers(&self, term: &Term, rows: &Rows) -> Option<Vec<f64>> {
        Some(self.derivatives(term, rows, |it, row| it.by_outcome[row]))
    }
}

impl Solution {
    /// What `all` rows add to a term's influence through models that no weight enters, if there are any.
    pub(crate) fn unweighted_contributions(&self, term: &Term, all: &Rows) -> Option<Vec<f64>> {
        let own = EffectRoot::of(self.root(term.outcome)).filter(|it| it.assigns_on_all_rows)?;
        Some(own.derivatives(term, all, |it, row| it.by_assignment[row]))
    }
}

impl Score {
    /// With the equation that `method` solves. Only an effect has more than one, and its own is doubly robust.
    pub(crate) fn for_method(&self, method: Method) -> Self {
        let mut own = self.clone();
        if let Some(causal) = &mut own.causal {
            causal.assigns_on_all_rows = causal.arms.are_fully_observed();
            causal.approach = match method {
                Method::Ipw => Approach::Weighting,
                Method::Regression => Approach::Standardising,
                _ => Approach::Augmented,
            };
        }
        own
    }

    /// For an effect, the regression that its outcome models amount to. It is good only for choosing the
    /// columns on which missing values are predicted.
    pub(crate) fn as_regression(&self) -> Result<Self, Reason> {
        let Some(causal) = &self.causal else { return Ok(self.clone()) };
        let predictors = causal.outcome_columns()?;
        Ok(Self { predictors, equation: &LinearRegression, causal: None, ..self.clone() })
    }

    /// Multiplies an effect's `weights`, one for each row of the frame, by the treatment weights. The score
    /// that comes back compares the arms with no further adjustment.
    pub(crate) fn weighing_treatments(&self, weights: &mut [f64]) -> Result<Self, Reason> {
        let mut own = self.clone();
        if let Some(causal) = &mut own.causal {
            causal.multiply_by_treatment_weights(&self.seen, weights)?;
            causal.approach = Approach::Unadjusted;
            // Copies pool its logarithm, which then agrees with no pair of means.
            own.terms.retain(|term| term.scale.ratio().is_none());
        }
        Ok(own)
    }
}

impl Estimand {
    /// An effect with the bases of its models, and with the terms that the rows of `frame` give it.
    pub(crate) fn settled_on(mut self, frame: &Frame, bases: [Basis; 2]) -> Self {
        let has_ratio = self.effect().and_then(|_| Score::new(&self, frame).ok()?.causal);
        if let Self::Effect(effect) = &mut self {
            (effect.bases, effect.has_ratio) = (bases, has_ratio.map(|it| it.arms.have_a_ratio()));
        }
        self
    }
}
