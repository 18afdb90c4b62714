//! What is tried once the plain routes have failed: the same routes with variables set aside, with
//! indicators as covariates, or inside a stratum; and then peeling.
//!
//! Each rule recovers the joint law of the question's variables, so it serves every kind of question.
//!
//! For the mean of y, pruning answers `b -> y -> a; a <-> b <-> R_y`, and an indicator as a
//! covariate answers `y -> a -> R_a -> R_y`. A stratum answers `{a y} -> b -> R_y; a -> {R_a R_b};
//! y -> R_a`, and a weighted one `a -> y -> e -> R_a; a -> R_y -> R_a; e <-> R_y`.

use super::asked::QueryNodes;
use super::view::{Budget, GraphView};
use super::{Route, peeling, refutation, strata};
use crate::graph::{Admg, NodeSet};
use crate::notice::{FurtherGrounds, Grounds};

/// What the further rules may spend on one verdict.
pub(super) const FURTHER_STEPS: usize = 120_000;

impl<'a> QueryNodes<'a> {
    /// The question about the joint law of `nodes`, among the rows picked by `within`.
    pub(super) fn joint(view: &'a GraphView<'a>, nodes: NodeSet, within: NodeSet) -> Self {
        let all = nodes | within;
        Self { view, outcome: nodes, given: NodeSet::EMPTY, within, averaged: all, all }
    }

    pub(super) fn further_route(&self, projection: &Admg, budget: &Budget) -> Option<Route> {
        if self.view.graph.is_icin()
            || refutation::self_censoring(self.view, projection, self.all).is_some()
        {
            return None;
        }
        (self.rearranged(projection, budget))
            .or_else(|| peeling::find(self, projection, budget).map(Route::Peeling))
    }

    /// Odds ratios or a plan, by any rule but peeling. The question may hold indicators.
    pub(super) fn rearranged(&self, admg: &Admg, budget: &Budget) -> Option<Route> {
        let view = self.view;
        if self.all.meets(view.indicators) {
            let (view, admg) = self.as_covariates(admg, self.all & view.indicators, budget)?;
            return QueryNodes { view: &view, ..*self }.rearranged(&admg, budget);
        }
        let pruned = self.pruned(admg, budget);
        let spare = (view.variables() & pruned.nodes()) - self.all;
        let mut graphs = self.variants(&pruned, budget);
        for variable in spare.iter().take_while(|_| !budget.is_spent()) {
            let smaller = hide(view, &pruned, NodeSet::of(variable), budget);
            self.add_variant(&mut graphs, &smaller, budget);
        }
        let with_covariates = |is_odds: bool| {
            self.covariate_sets(admg).into_iter().take_while(|_| !budget.is_spent()).find_map(
                |set| {
                    let (view, admg) = self.as_covariates(admg, set, budget)?;
                    let asked = QueryNodes { view: &view, ..*self };
                    asked.first_of(
                        &asked.variants(&asked.pruned(&admg, budget), budget),
                        is_odds,
                        budget,
                    )
                },
            )
        };
        // Odds ratios go first, since they give every method.
        [true, false]
            .into_iter()
            .find_map(|is_odds| {
                self.first_of(&graphs, is_odds, budget).or_else(|| with_covariates(is_odds))
            })
            .or_else(|| strata::find(self, &pruned, budget).map(Route::Propensities))
    }

    /// The odds ratios, or else the plan, of the first of `graphs` that has one.
    pub(super) fn first_of(
        &self,
        graphs: &[Admg],
        is_odds: bool,
        budget: &Budget,
    ) -> Option<Route> {
        graphs.iter().take_while(|_| !budget.is_spent()).find_map(|admg| match is_odds {
            true => {
                Some(Route::OddsRatios(self.view.mechanism(&self.identified_part(admg, budget)?)))
            }
            false => self.plan(admg, budget).map(Route::Propensities),
        })
    }

    /// A pruned graph, and then the same with more and more hidden.
    pub(super) fn variants(&self, pruned: &Admg, budget: &Budget) -> Vec<Admg> {
        let mut graphs = vec![pruned.clone()];
        if !budget.is_spent() {
            for smaller in self.hiding(pruned, budget) {
                self.add_variant(&mut graphs, &smaller, budget);
            }
        }
        graphs
    }

    fn add_variant(&self, graphs: &mut Vec<Admg>, admg: &Admg, budget: &Budget) {
        let pruned = self.pruned(admg, budget);
        if graphs.iter().all(|known| known.nodes() != pruned.nodes()) {
            graphs.push(pruned);
        }
    }

    /// The question's nodes, their causes, the indicators of those, their causes, and so on.
    pub(super) fn upstream(&self, admg: &Admg) -> NodeSet {
        let own = |node| self.view.indicators_of(NodeSet::of(node));
        self.all.closure(|node| (admg.parents(node) | own(node)) & admg.nodes())
    }

    /// Without the variables that cause nothing that matters. Adjusting for one can only open a path.
    pub(super) fn pruned(&self, admg: &Admg, budget: &Budget) -> Admg {
        let idle = self.view.variables() - self.upstream(admg);
        budget.spend(admg.nodes().len());
        hide(self.view, admg, idle, budget)
    }

    /// The indicators whose two values can both be met in rows that have the other variables. In monotone
    /// data, whoever misses one visit misses the next.
    pub(super) fn readable(&self) -> NodeSet {
        let earlier = self.view.visits.iter().rev().skip(1).copied().collect();
        self.view.indicators - self.view.indicators_of(earlier)
    }

    /// Each indicator that might serve as a covariate, and then all that cause the question's own.
    fn covariate_sets(&self, admg: &Admg) -> Vec<NodeSet> {
        let own = self.view.indicators_of(self.all);
        let free = (self.readable() & self.upstream(admg)) - admg.descendants(own);
        let causing = free.iter().filter(|&indicator| !admg.children(indicator).is_empty());
        let together = Some(free & admg.ancestors(own)).filter(|set| set.len() > 1);
        causing.map(NodeSet::of).chain(together).collect()
    }

    /// The graph in which `indicators` are fully observed variables, and their own variables are hidden.
    /// No indicator may cause a variable, so any that causes one of these is hidden too.
    fn as_covariates(
        &self,
        admg: &Admg,
        indicators: NodeSet,
        budget: &Budget,
    ) -> Option<(GraphView<'a>, Admg)> {
        let view = self.view;
        let lost = admg.ancestors(indicators) & view.indicators;
        let variables = view.variables_of(lost);
        (!variables.meets(self.all)).then(|| {
            let admg = budget.project(admg, variables | (lost - indicators));
            (strata::without_indicators(view, lost, indicators), admg)
        })
    }

    pub(super) fn further_grounds(&self, route: &Route) -> Grounds {
        let graph = self.view.graph;
        let nodes =
            |names: Vec<&String>| names.into_iter().filter_map(|it| graph.find(it)).collect();
        let read: NodeSet = nodes(route.columns());
        Grounds::Further(match route {
            Route::Peeling(peeling) => FurtherGrounds::Peeling {
                pieces: peeling.peels.iter().map(|it| (it.of.clone(), it.given.clone())).collect(),
                rest: peeling.rest.clone(),
            },
            Route::Propensities(plan) if !plan.stratum.held.is_empty() => {
                let held = &plan.stratum.held;
                FurtherGrounds::Stratum {
                    having: held.iter().map(|it| it.variable.clone()).collect(),
                    weighted_by: held.iter().flat_map(|it| it.given.clone()).collect(),
                }
            }
            _ if read.meets(self.view.indicators) => FurtherGrounds::IndicatorsAsCovariates {
                partial: graph.names(read & self.view.partial),
                gaps_in: graph.names(self.view.variables_of(read)),
            },
            _ => FurtherGrounds::Pruning {
                partial: graph.names(read & self.view.partial),
                set_aside: graph.names(self.view.variables() - read),
            },
        })
    }
}

fn hide(view: &GraphView, admg: &Admg, variables: NodeSet, budget: &Budget) -> Admg {
    budget.project(admg, variables | view.indicators_of(variables))
}
