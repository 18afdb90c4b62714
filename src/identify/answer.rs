//! The verdict on the user's own question, which often holds when those on the two laws fail.

use super::asked::QueryNodes;
use super::further::FURTHER_STEPS;
use super::plan::{self, PLAN_STEPS};
use super::reduction::{Keep, reduce};
use super::removals::{shortened, smallest_removals};
use super::view::{Budget, edges_behind, ends_of};
use super::{
    Answer, FullLaw, PlanRule, PropensityPlan, Repair, Route, TargetLaw, dropout, refutation,
};
use crate::graph::{Admg, Edge, NodeId, NodeSet};
use crate::notice::{Explanation, Grounds};

const EDIT_STEPS: usize = 25_000;
/// How many times a variable on a colluding path is hidden in the hope of a route.
const HIDING_ROUNDS: usize = 4;
/// How many edges beside an obstacle are tried for removal, besides those on it.
const NEARBY_EDGES: usize = 8;

/// A colluding path in the smallest graph that the question needs.
struct Obstacle {
    admg: Admg,
    variable: NodeId,
    walk: Vec<Edge>,
}

impl QueryNodes<'_> {
    pub(crate) fn answer(
        &self,
        projection: &Admg,
        full_law: &FullLaw,
        target_law: &TargetLaw,
    ) -> Answer {
        let view = self.view;
        let complete_cases = self.complete_cases(projection, view.indicators_of(self.all));
        let mut routes = self.routes(projection, full_law, target_law, complete_cases.valid);
        let mut grounds = routes.first().map(|best| self.grounds(best, projection));
        if routes.is_empty()
            && let Some(route) = self.last_resort(projection, target_law)
        {
            grounds = Some(self.further_grounds(&route));
            let imputation = route.guide().map(Route::Imputation);
            routes.extend([route].into_iter().chain(imputation));
        }
        if let Some(grounds) = grounds {
            let subject = self.subject();
            let leans_on_absent_edges = self.leans_on_absent_edges(projection);
            let why = Explanation::Estimable { subject, grounds, leans_on_absent_edges };
            return Answer { leans_on_absent_edges, ..Answer::new(why, routes, complete_cases) };
        }
        let censored = refutation::self_censoring(view, projection, self.outcome);
        let obstacle = match censored {
            Some((variable, edge)) => Some(view.describe(projection, variable, &[edge])),
            None => (self.obstacle(projection, &Budget::new(PLAN_STEPS)))
                .map(|Obstacle { admg, variable, walk }| view.describe(&admg, variable, &walk)),
        };
        let why = self.failure(obstacle.as_ref(), censored.is_some());
        let mut edits = self.edits();
        if edits.is_empty() {
            // The search ran out of work. Whatever restores the full law answers every question.
            edits.clone_from(&full_law.repairs);
        }
        Answer { obstacle, edits, ..Answer::new(why, routes, complete_cases) }
    }

    fn routes(
        &self,
        projection: &Admg,
        full_law: &FullLaw,
        target_law: &TargetLaw,
        complete_cases: bool,
    ) -> Vec<Route> {
        let (view, budget) = (self.view, &Budget::new(PLAN_STEPS));
        let mut routes = Vec::new();
        if view.graph.is_icin() && self.all.meets(view.partial) {
            let mechanism = view.mechanism(projection);
            routes.extend([Route::OddsRatios(mechanism.clone()), Route::Imputation(mechanism)]);
        } else {
            let reduced = self.identified_part(projection, budget);
            // A retry for the whole population may have hidden a variable that picks these rows.
            let holds_here =
                |plan: &&PropensityPlan| self.within.is_empty() || plan.rule() < PlanRule::Retry;
            let whole = || target_law.plan().filter(holds_here).cloned();
            let mut plan = self.plan(projection, budget).or_else(whole);
            let hiding =
                if reduced.is_none() { self.hiding(projection, budget) } else { Vec::new() };
            let reduced = reduced
                .or_else(|| hiding.iter().find_map(|admg| self.identified_part(admg, budget)));
            if reduced.is_none() {
                plan = plan.or_else(|| hiding.iter().find_map(|admg| self.plan(admg, budget)));
            }
            routes.extend(reduced.map(|admg| Route::OddsRatios(view.mechanism(&admg))));
            if let Some(dropout) = dropout::route(view, projection, self.all) {
                let place = if dropout.visits.len() > 1 { 0 } else { routes.len() };
                routes.insert(place, Route::Dropout(dropout));
            }
            // With the full law, the variables that the question does without still help to impute.
            let whole = full_law
                .mechanism
                .clone()
                .filter(|_| !matches!(routes.first(), Some(Route::Dropout(_))));
            routes.extend(whole.or_else(|| routes.first()?.guide()).map(Route::Imputation));
            routes.extend(plan.filter(|plan| !plan.steps.is_empty()).map(Route::Propensities));
        }
        routes.extend(complete_cases.then_some(Route::CompleteCases));
        routes
    }

    /// A route by the further rules, for the question itself or as part of the whole law.
    fn last_resort(&self, projection: &Admg, target_law: &TargetLaw) -> Option<Route> {
        self.further_route(projection, &Budget::new(FURTHER_STEPS)).or_else(|| {
            match &target_law.route {
                Some(Route::Peeling(whole)) if self.within.is_empty() => {
                    Some(whole.narrowed(&self.view.graph.names(self.all)).into_route())
                }
                _ => None,
            }
        })
    }

    /// Whether any rule finds a route, at less cost than finding them all.
    pub(super) fn has_route(&self, projection: &Admg, budget: &Budget) -> bool {
        self.has_plain_route(projection, budget) || self.further_route(projection, budget).is_some()
    }

    /// Whether [`Self::routes`] would find any.
    fn has_plain_route(&self, projection: &Admg, budget: &Budget) -> bool {
        let solved = |admg: &Admg| self.identified_part(admg, budget).is_some();
        let planned = |admg: &Admg| self.plan(admg, budget).is_some();
        if refutation::self_censoring(self.view, projection, self.outcome).is_some() {
            return false;
        }
        solved(projection)
            || self.selection_walk(projection).is_none()
            || dropout::route(self.view, projection, self.all).is_some()
            || planned(projection)
            || self.hiding(projection, budget).iter().any(|admg| solved(admg) || planned(admg))
    }

    fn reductions(&self, admg: &Admg, budget: &Budget) -> impl Iterator<Item = Admg> {
        let reduced = move |keep| reduce(self.view, admg, self.all, keep, budget);
        [Keep::Needed, Keep::Ancestors].into_iter().map(reduced)
    }

    /// A part of the graph that holds the question and has an identified full law.
    pub(super) fn identified_part(&self, admg: &Admg, budget: &Budget) -> Option<Admg> {
        self.reductions(admg, budget).find(|reduced| self.view.colluding(reduced).is_empty())
    }

    pub(super) fn plan(&self, admg: &Admg, budget: &Budget) -> Option<PropensityPlan> {
        let view = self.view;
        self.reductions(admg, budget)
            .filter(|reduced| refutation::self_censoring(view, reduced, view.partial).is_none())
            .find_map(|reduced| plan::find(view, &reduced, self.within, budget))
    }

    fn obstacle(&self, admg: &Admg, budget: &Budget) -> Option<Obstacle> {
        let admg = reduce(self.view, admg, self.all, Keep::Ancestors, budget);
        let (variable, walk) = self.view.any_colluding_walk(&admg)?;
        Some(Obstacle { admg, variable, walk })
    }

    /// The graph with more and more of the variables outside the question hidden: first those on
    /// colluding paths, then all that are partially observed, then all.
    pub(super) fn hiding(&self, projection: &Admg, budget: &Budget) -> Vec<Admg> {
        let view = self.view;
        let spare = view.variables() - self.all;
        let hide = |hidden| budget.project(projection, hidden | view.indicators_of(hidden));
        let (mut graphs, mut tried) = (Vec::new(), vec![NodeSet::EMPTY]);
        let mut hidden = NodeSet::EMPTY;
        for _ in 0..HIDING_ROUNDS {
            let Some(found) = self.obstacle(graphs.last().unwrap_or(projection), budget) else {
                break;
            };
            let colliders = (ends_of(&found.walk) & spare) - NodeSet::of(found.variable);
            hidden |=
                if colliders.is_empty() { view.colluding(&found.admg) & spare } else { colliders };
            if tried.contains(&hidden) || budget.is_spent() {
                break;
            }
            tried.push(hidden);
            graphs.push(hide(hidden));
        }
        for hidden in [spare & view.partial, spare] {
            if !tried.contains(&hidden) {
                tried.push(hidden);
                graphs.push(hide(hidden));
            }
        }
        graphs
    }

    /// An open walk from what is averaged to an indicator of the question's own variables.
    fn selection_walk(&self, projection: &Admg) -> Option<Vec<Edge>> {
        projection.connecting_walk(self.averaged, self.view.indicators_of(self.all), self.given)
    }

    /// The search for removals asks only the plain rules, which cost a tenth as much. The further rules then
    /// put back what edges they can.
    fn edits(&self) -> Vec<Repair> {
        let view = self.view;
        let found =
            smallest_removals(view.graph, EDIT_STEPS, |drawn, budget| self.blocking(drawn, budget));
        let budget = &Budget::new(FURTHER_STEPS);
        shortened(view.graph, found, |drawn| {
            !budget.is_spent()
                && self.further_route(&budget.project(drawn, view.latents), budget).is_some()
        })
    }

    /// Nothing if the drawn graph has a plain route, and otherwise the edges whose removal may open one.
    /// Only edges at indicators are offered: the others are not assumptions about missingness.
    fn blocking(&self, drawn: &Admg, budget: &Budget) -> Option<Vec<Edge>> {
        let view = self.view;
        let projection = budget.project(drawn, view.latents);
        budget.spend(4 * drawn.nodes().len());
        if self.has_plain_route(&projection, budget) {
            return None;
        }
        let mut edges = match refutation::self_censoring(view, &projection, self.outcome) {
            Some((_, edge)) => edges_behind(drawn, &projection, &[edge]),
            None => {
                let Obstacle { admg, walk, .. } = self.obstacle(&projection, budget)?;
                let into = |to| drawn.parents(to).iter().map(move |from| Edge::directed(from, to));
                let nearby = (admg.nodes() & view.indicators).iter().flat_map(into);
                let nearby = nearby.filter(|edge| !view.observed.contains(edge.from));
                let selection = self.selection_walk(&projection).unwrap_or_default();
                let mut edges: Vec<Edge> = nearby.take(NEARBY_EDGES).collect();
                edges.extend(edges_behind(drawn, &projection, &selection));
                edges.extend(edges_behind(drawn, &admg, &walk));
                edges
            }
        };
        edges.retain(|edge| {
            !view.variables().contains(edge.from) || !view.variables().contains(edge.to)
        });
        Some(edges)
    }

    fn leans_on_absent_edges(&self, projection: &Admg) -> bool {
        let budget = &Budget::new(PLAN_STEPS + FURTHER_STEPS);
        if self.identified_part(projection, budget).is_some() {
            return false;
        }
        let (mut joined, mut earlier) = (projection.clone(), NodeSet::EMPTY);
        for variable in projection.topological_order() {
            if self.view.variables().contains(variable) {
                earlier
                    .iter()
                    .for_each(|parent| joined.set(Edge::directed(parent, variable), true));
                earlier.insert(variable);
            }
        }
        joined != *projection && !self.has_route(&joined, budget)
    }

    fn grounds(&self, route: &Route, projection: &Admg) -> Grounds {
        match route {
            Route::OddsRatios(odds) if odds.partial.is_empty() => Grounds::NothingAskedMissing,
            Route::OddsRatios(odds) => Grounds::ModellingOdds { partial: odds.partial.clone() },
            Route::Imputation(guide) => Grounds::Imputing { partial: guide.partial.clone() },
            Route::Dropout(route) => dropout::grounds(self.view, projection, route),
            Route::Propensities(plan) => Grounds::Weighting { partial: plan.partial.clone() },
            Route::Peeling(_) => self.further_grounds(route),
            Route::CompleteCases => self.unrelated(),
        }
    }
}
