//! The verdict on the user's own question, which often holds when those on the two laws fail.

use anyhow::{Result, anyhow};

use super::plan::{self, PLAN_STEPS};
use super::reduction::{Keep, reduce};
use super::removals::smallest_removals;
use super::view::{Budget, View, edges_behind};
use super::{
    Answer, ColludingPath, CompleteCases, FullLaw, PropensityPlan, Query, Route, Rule, TargetLaw,
    Verdict, dropout, full_law, refutation,
};
use crate::graph::{Admg, Edge, Graph, NodeId, NodeSet};
use crate::text;

const EDIT_STEPS: usize = 25_000;
/// How many times a variable on a colluding path is hidden in the hope of a route.
const HIDING_ROUNDS: usize = 4;
/// How many edges beside an obstacle are tried for removal, besides those on it.
const NEARBY_EDGES: usize = 8;

impl Query {
    /// An error unless every column is a variable of the graph.
    pub fn check(&self, graph: &Graph) -> Result<()> {
        Asked::new(graph, self).map(drop)
    }
}

/// A query's columns as nodes.
pub(super) struct Asked {
    pub outcome: NodeSet,
    given: NodeSet,
    within: NodeSet,
    /// The outcome, and the columns that narrow the population.
    averaged: NodeSet,
    pub all: NodeSet,
}

impl Asked {
    pub fn new(graph: &Graph, query: &Query) -> Result<Self> {
        let variables = || graph.variables().iter();
        let node = |name: &String| {
            variables().find(|&id| graph.name(id) == name).ok_or_else(|| {
                let near = text::suggestion(name, variables().map(|id| graph.name(id)));
                anyhow!("the graph has no measured variable named {name}{near}")
            })
        };
        let nodes = |names: &[String]| names.iter().map(node).collect::<Result<NodeSet>>();
        let outcome = nodes(&query.outcome)?;
        let given = nodes(&query.given)? - outcome;
        let within = nodes(&query.within)?;
        let averaged = (outcome | within) - given;
        Ok(Self { outcome, given, within, averaged, all: averaged | given })
    }

    pub fn subject(&self, view: &View) -> String {
        let outcome = view.listed(self.outcome);
        if self.given.is_empty() {
            return format!("The distribution of {outcome}");
        }
        format!("How {outcome} varies with {}", view.listed(self.given))
    }

    /// Why complete cases are valid, as a clause.
    pub fn unrelated(&self, view: &View) -> String {
        let (partial, averaged) =
            (view.listed(self.all & view.partial), view.listed(self.averaged));
        let given = if self.given.is_empty() {
            String::new()
        } else {
            format!(" given {}", view.listed(self.given))
        };
        format!("having {partial} recorded is unrelated to {averaged}{given}")
    }
}

pub(super) fn judge(
    view: &View,
    projection: &Admg,
    query: &Query,
    full_law: &FullLaw,
    target_law: &TargetLaw,
) -> Answer {
    match Asked::new(view.graph, query) {
        Ok(asked) => Question { view, asked }.judge(projection, full_law, target_law),
        Err(error) => unjudged(&error),
    }
}

pub(super) fn unjudged(error: &anyhow::Error) -> Answer {
    let sentence = format!("The question cannot be judged: {error}");
    let sentence = if sentence.ends_with('?') { sentence } else { sentence + "." };
    Answer {
        verdict: Verdict::Undetermined,
        complete_cases: CompleteCases { valid: false, why: sentence.clone() },
        why: sentence,
        routes: Vec::new(),
        leans_on_absent_edges: false,
        obstacle: None,
        edits: Vec::new(),
        contradiction: None,
    }
}

/// The verdict on a question with no route. Only an outcome that censors itself refutes it.
pub(super) fn failure(
    subject: &str,
    obstacle: Option<&ColludingPath>,
    is_censored: bool,
) -> (Verdict, String) {
    let cause = obstacle.map_or_else(String::new, full_law::cause);
    match is_censored {
        true => {
            (Verdict::NotIdentified, format!("{subject} cannot be estimated, because {cause}."))
        }
        false => (
            Verdict::Undetermined,
            format!("{subject} is not recovered by any rule here, because {cause}."),
        ),
    }
}

struct Question<'a> {
    view: &'a View<'a>,
    asked: Asked,
}

/// A colluding path in the smallest graph that the question needs.
struct Obstacle {
    admg: Admg,
    variable: NodeId,
    walk: Vec<Edge>,
}

impl Question<'_> {
    fn judge(&self, projection: &Admg, full_law: &FullLaw, target_law: &TargetLaw) -> Answer {
        let own = self.view.indicators_of(self.asked.all);
        let complete_cases = complete_cases(self.view, projection, &self.asked, own);
        let routes = self.routes(projection, full_law, target_law, complete_cases.valid);
        let mut answer = Answer {
            verdict: Verdict::Identified,
            why: String::new(),
            routes,
            complete_cases,
            leans_on_absent_edges: false,
            obstacle: None,
            edits: Vec::new(),
            contradiction: None,
        };
        if let Some(best) = answer.routes.first() {
            answer.leans_on_absent_edges = self.leans_on_absent_edges(projection);
            let caveat = ", as long as the edges left out between variables are truly absent";
            let caveat = if answer.leans_on_absent_edges { caveat } else { "" };
            let how = self.how(best, projection);
            answer.why =
                format!("{} can be estimated{how}{caveat}.", self.asked.subject(self.view));
            return answer;
        }
        let view = self.view;
        let censored = refutation::self_censoring(view, projection, self.asked.outcome);
        answer.obstacle = match censored {
            Some((variable, edge)) => Some(view.describe(projection, variable, &[edge])),
            None => (self.obstacle(projection, &Budget::new(PLAN_STEPS)))
                .map(|Obstacle { admg, variable, walk }| view.describe(&admg, variable, &walk)),
        };
        (answer.verdict, answer.why) =
            failure(&self.asked.subject(view), answer.obstacle.as_ref(), censored.is_some());
        answer.edits =
            smallest_removals(view.graph, EDIT_STEPS, |drawn, budget| self.blocking(drawn, budget));
        if answer.edits.is_empty() {
            // The search ran out of work. Whatever restores the full law answers every question.
            answer.edits.clone_from(&full_law.repairs);
        }
        answer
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
        if view.graph.is_icin() && self.asked.all.meets(view.partial) {
            let mechanism = view.mechanism(projection);
            routes.extend([Route::OddsRatios(mechanism.clone()), Route::Imputation(mechanism)]);
        } else {
            let reduced = self.identified_part(projection, budget);
            // A retry for the whole population may have hidden a variable that picks these rows.
            let holds_here =
                |plan: &&PropensityPlan| self.asked.within.is_empty() || plan.rule() < Rule::Retry;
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
            if let Some(dropout) = dropout::route(view, projection, self.asked.all) {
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

    /// Whether [`Self::routes`] would find any, at less cost.
    fn has_route(&self, projection: &Admg, budget: &Budget) -> bool {
        let solved = |admg| self.identified_part(admg, budget).is_some();
        let planned = |admg| self.plan(admg, budget).is_some();
        if refutation::self_censoring(self.view, projection, self.asked.outcome).is_some() {
            return false;
        }
        if solved(projection)
            || self.selection_walk(projection).is_none()
            || dropout::route(self.view, projection, self.asked.all).is_some()
            || planned(projection)
        {
            return true;
        }
        let hiding = self.hiding(projection, budget);
        hiding.iter().any(|admg| {
            self.identified_part(admg, budget).is_some() || self.plan(admg, budget).is_some()
        })
    }

    fn reductions(&self, admg: &Admg, budget: &Budget) -> impl Iterator<Item = Admg> {
        let reduced = move |keep| reduce(self.view, admg, self.asked.all, keep, budget);
        [Keep::Needed, Keep::Ancestors].into_iter().map(reduced)
    }

    /// A part of the graph that holds the question and has an identified full law.
    fn identified_part(&self, admg: &Admg, budget: &Budget) -> Option<Admg> {
        self.reductions(admg, budget).find(|reduced| self.view.colluding(reduced).is_empty())
    }

    fn plan(&self, admg: &Admg, budget: &Budget) -> Option<PropensityPlan> {
        let view = self.view;
        self.reductions(admg, budget)
            .filter(|reduced| refutation::self_censoring(view, reduced, view.partial).is_none())
            .find_map(|reduced| plan::find(view, &reduced, self.asked.within, budget))
    }

    fn obstacle(&self, admg: &Admg, budget: &Budget) -> Option<Obstacle> {
        let admg = reduce(self.view, admg, self.asked.all, Keep::Ancestors, budget);
        let (variable, walk) = self.view.any_colluding_walk(&admg)?;
        Some(Obstacle { admg, variable, walk })
    }

    /// The graph with more and more of the variables outside the question hidden: first those on
    /// colluding paths, then all that are partially observed, then all.
    fn hiding(&self, projection: &Admg, budget: &Budget) -> Vec<Admg> {
        let view = self.view;
        let spare = view.variables() - self.asked.all;
        let hide = |hidden| budget.project(projection, hidden | view.indicators_of(hidden));
        let (mut graphs, mut tried) = (Vec::new(), vec![NodeSet::EMPTY]);
        let mut hidden = NodeSet::EMPTY;
        for _ in 0..HIDING_ROUNDS {
            let Some(found) = self.obstacle(graphs.last().unwrap_or(projection), budget) else {
                break;
            };
            let on_path: NodeSet =
                found.walk.iter().flat_map(|edge| [edge.from, edge.to]).collect();
            let colliders = (on_path & spare) - NodeSet::of(found.variable);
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
        let Asked { averaged, given, all, .. } = self.asked;
        projection.connecting_walk(averaged, self.view.indicators_of(all), given)
    }

    /// Nothing if the drawn graph has a route, and otherwise the edges whose removal may open one.
    /// Only edges at indicators are offered: the others are not assumptions about missingness.
    fn blocking(&self, drawn: &Admg, budget: &Budget) -> Option<Vec<Edge>> {
        let view = self.view;
        let projection = budget.project(drawn, view.latents);
        budget.spend(4 * drawn.nodes().len());
        if self.has_route(&projection, budget) {
            return None;
        }
        let mut edges = match refutation::self_censoring(view, &projection, self.asked.outcome) {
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
        let budget = &Budget::new(PLAN_STEPS);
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

    /// What follows "can be estimated".
    fn how(&self, route: &Route, projection: &Admg) -> String {
        let view = self.view;
        let listed = |names: &[String]| {
            view.listed(names.iter().filter_map(|n| view.graph.find(n)).collect())
        };
        match route {
            Route::OddsRatios(mechanism) if mechanism.partial.is_empty() => {
                ", because none of its variables is ever missing".to_owned()
            }
            Route::OddsRatios(mechanism) => {
                format!(", by modelling the odds of missing {}", listed(&mechanism.partial))
            }
            Route::Imputation(mechanism) => format!(", by imputing {}", listed(&mechanism.partial)),
            Route::Dropout(route) => {
                format!(", because {}", dropout::reason(view, projection, route))
            }
            Route::Propensities(plan) => {
                format!(", by weighting the rows that have {}", listed(&plan.partial))
            }
            Route::CompleteCases => {
                format!(" from the complete cases, because {}", self.asked.unrelated(view))
            }
        }
    }
}

/// Judges the analysis of the rows that have the question's variables, which `indicators` select.
pub(super) fn complete_cases(
    view: &View,
    projection: &Admg,
    asked: &Asked,
    indicators: NodeSet,
) -> CompleteCases {
    let Asked { averaged, given, all, .. } = asked;
    let partial = view.listed(*all & view.partial);
    let fault = if !view.graph.is_icin() {
        projection.connecting_walk(*averaged, indicators, *given).and_then(|walk| {
            let first = walk.first()?;
            let start = if averaged.contains(first.from) { first.from } else { first.to };
            let label = view.graph.walk_label(start, &walk);
            Some(format!(
                "{} is related to which rows are complete ({label})",
                view.graph.name(start)
            ))
        })
    } else {
        // With one variable that can be missing, icin says only that it is independent of its
        // indicator given all the others.
        let safe = !all.meets(view.partial)
            || (*averaged == view.partial && *given == view.observed && averaged.len() == 1);
        (!safe).then(|| format!("icin lets the rows that have {partial} differ from the rest"))
    };
    let sentence = match &fault {
        Some(fault) => format!("A complete-case analysis can be biased, because {fault}."),
        None if partial.is_empty() => {
            "A complete-case analysis is valid, because none of its variables is ever missing."
                .to_owned()
        }
        None => format!("A complete-case analysis is valid, because {}.", asked.unrelated(view)),
    };
    CompleteCases { valid: fault.is_none(), why: sentence }
}
