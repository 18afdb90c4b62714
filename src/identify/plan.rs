//! The search for every indicator's propensity, last indicator first. It is sound but not complete.

use std::collections::HashMap;
use std::rc::Rc;

use super::roles::{Factors, Finding, Inputs};
use super::view::{Budget, GraphView, compress, positions};
use super::{Parents, Propensity, PropensityPlan, Stratum, bits};
use crate::graph::{Admg, NodeSet};

/// What one search may spend.
pub(super) const PLAN_STEPS: usize = 60_000;

/// A plan for the indicators that `admg` keeps. None of them may depend on a variable whose
/// indicator it does not keep.
///
/// The plan holds among rows picked by the values of `within`, because it never hides those.
pub(super) fn find(
    view: &GraphView,
    admg: &Admg,
    within: NodeSet,
    budget: &Budget,
) -> Option<PropensityPlan> {
    let kept = view.indicator_mask(admg.nodes());
    let admg = &budget.project(admg, view.partial - view.variables_in(kept));
    let search = PlanSearch { view, within, budget };
    let count = view.pairs.len();
    let mut factors = Factors {
        order: Vec::new(),
        inputs: vec![Inputs::default(); count],
        steps: vec![None; count],
    };
    let mut left = view.indicators & admg.nodes();
    while !left.is_empty() {
        let mut candidates = bits(view.indicator_mask(left))
            .filter(|&k| !admg.children(view.pairs[k].1).meets(left));
        let (k, step) = candidates.find_map(|k| {
            factors.inputs[k] = search.inputs(admg, k, left);
            Some((k, search.settle(&factors, k, Some(admg))?))
        })?;
        factors.steps[k] = Some(Rc::new(step));
        factors.order.insert(0, k);
        left.remove(view.pairs[k].1);
    }
    Some(Export::plan(view, admg, &factors))
}

struct PlanSearch<'a> {
    view: &'a GraphView<'a>,
    within: NodeSet,
    budget: &'a Budget,
}

impl PlanSearch<'_> {
    /// The family of indicator `k` among the variables and the indicators in `so_far`.
    fn inputs(&self, admg: &Admg, k: usize, so_far: NodeSet) -> Inputs {
        let (view, indicator) = (self.view, self.view.pairs[k].1);
        let within = (view.variables() & admg.nodes()) | so_far;
        let family = admg.district_within(indicator, within).family - NodeSet::of(indicator);
        self.budget.spend(4 + family.len());
        Inputs {
            indicators: view.indicator_mask(family),
            partial: view.variable_mask(family),
            observed: family & view.observed,
        }
    }

    /// The propensity of `k`, at 0 for as many of its indicator parents as possible. With `retry_in`,
    /// a failure is tried again with variables of that graph hidden.
    fn settle(&self, factors: &Factors, k: usize, retry_in: Option<&Admg>) -> Option<Finding> {
        let descendants = factors.descendants(k);
        let attempt = |zeros: u64| {
            if self.budget.is_spent() || factors.inputs[k].partial & (zeros | 1 << k) != 0 {
                return None;
            }
            (factors.step(k, descendants, zeros, self.budget))
                .or_else(|| self.retry(factors, k, zeros, retry_in?))
        };
        let first = attempt(0)?;
        let parents = bits(factors.inputs[k].indicators);
        Some(parents.fold(first, |step, z| attempt(step.known_at_zero | 1 << z).unwrap_or(step)))
    }

    /// Hides the variables that the rows in hand lack. The descendants' propensities given what is
    /// left may serve where those given their own parents do not.
    fn retry(&self, factors: &Factors, k: usize, zeros: u64, admg: &Admg) -> Option<Finding> {
        let (view, inputs) = (self.view, factors.inputs[k]);
        let relevant = admg.ancestors(view.indicators & admg.nodes())
            | view.variables_in(inputs.partial)
            | inputs.observed
            | self.within;
        let hidden = view.variables_in(zeros | 1 << k) | (view.variables() - relevant);
        let admg = self.budget.project(admg, hidden);

        let descendants = factors.descendants(k);
        let mut inner = factors.clone();
        inner.order.retain(|&j| descendants >> j & 1 == 1);
        let mut so_far = view.indicators & admg.nodes();
        for j in inner.order.clone().into_iter().rev() {
            inner.inputs[j] = self.inputs(&admg, j, so_far);
            inner.steps[j] = None;
            so_far.remove(view.pairs[j].1);
        }
        for j in inner.order.clone().into_iter().rev() {
            inner.steps[j] = self.settle(&inner, j, None).map(Rc::new);
        }
        let step = inner.step(k, inner.descendants(k), zeros, self.budget)?;
        Some(Finding { retried: true, ..step })
    }
}

/// Turns the steps found into plain data over the plan's own variables.
struct Export {
    kept: u64,
    observed: NodeSet,
    steps: Vec<Propensity>,
    placed: HashMap<*const Finding, usize>,
}

impl Export {
    fn plan(view: &GraphView, admg: &Admg, found: &Factors) -> PropensityPlan {
        let (kept, observed) = (view.indicator_mask(admg.nodes()), view.observed & admg.nodes());
        let mut export = Self { kept, observed, steps: Vec::new(), placed: HashMap::new() };
        let in_order_found = found.order.iter().rev().filter_map(|&k| found.steps[k].as_ref());
        let factors = in_order_found.map(|step| export.place(step)).collect();
        PropensityPlan {
            observed: view.graph.names(observed),
            partial: view.graph.names(view.variables_in(kept)),
            indicators: view.graph.names(view.indicators_in(kept)),
            steps: export.steps,
            factors,
            stratum: Stratum::default(),
        }
    }

    fn place(&mut self, step: &Rc<Finding>) -> usize {
        if let Some(&place) = self.placed.get(&Rc::as_ptr(step)) {
            return place;
        }
        let propensity = Propensity {
            parents: self.parents(step.of, step.inputs),
            known_at_zero: compress(step.known_at_zero, self.kept),
            held: compress(step.held, self.kept),
            block: step.block.iter().map(|&(j, inputs)| self.parents(j, inputs)).collect(),
            weights: step.weights.iter().map(|step| self.place(step)).collect(),
            offsets: step.offsets.iter().map(|step| self.place(step)).collect(),
            restored: step.restored.iter().map(|step| self.place(step)).collect(),
            retried: step.retried,
        };
        let place = self.steps.iter().position(|same| *same == propensity).unwrap_or_else(|| {
            self.steps.push(propensity);
            self.steps.len() - 1
        });
        self.placed.insert(Rc::as_ptr(step), place);
        place
    }

    fn parents(&self, of: usize, inputs: Inputs) -> Parents {
        Parents {
            of: compress(1 << of, self.kept).trailing_zeros() as usize,
            indicators: compress(inputs.indicators, self.kept),
            partial: compress(inputs.partial, self.kept),
            observed: positions(inputs.observed, self.observed),
        }
    }
}
