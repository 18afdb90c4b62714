//! Peeling: a joint law as a product of conditional laws, each found in rows of its own.
//!
//! One node y is taken off a set, given the members Z that it still depends on. The rows that have y and
//! Z show p(y | Z) if having them is unrelated to y given Z. What is left is peeled in turn, or recovered
//! by another route. Further variables, and indicators, may join the set on the way.
//!
//! For `y ~ a` under `y -> c -> a -> R_y; y -> R_a; d -> {a R_c}; R_y <-> R_a`, the law p(y, a) is
//! the sum over c of p(y | c) p(c, a), and p(y | c) is seen in the rows that have y and c. The
//! estimate then takes y to be independent of a given c, and its interval is narrower for that.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::Route;
use super::asked::QueryNodes;
use super::refutation::self_censoring;
use super::view::Budget;
use crate::graph::{Admg, NodeId, NodeSet};

/// How many nodes may join the question's, besides fully observed causes.
const MOST_ADDED: usize = 3;

/// The law of `recovers` is the product of the `peels` and the law of `rest`, summed over all else. A name
/// here may be an indicator's.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Peeling {
    pub recovers: Vec<String>,
    /// In the order taken off, so that none is given an earlier one.
    pub peels: Vec<Peel>,
    pub rest: Vec<String>,
    /// Odds ratios or a plan that recovers `rest`, unless that is fully observed.
    pub route: Option<Box<Route>>,
    /// Each partially observed variable with its indicator.
    pub indicators: Vec<(String, String)>,
}

/// The law of `of` given `given`, beyond which it depends on nothing that is left.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Peel {
    pub of: String,
    pub given: Vec<String>,
    /// Odds ratios or a plan for them all, unless the rows that have them will do.
    pub route: Option<Route>,
}

impl Peeling {
    /// Only what the law of `names`, which it must recover, depends on.
    pub(crate) fn narrowed(&self, names: &[String]) -> Self {
        let (mut rest, mut peels) = (names.to_vec(), Vec::new());
        for peel in &self.peels {
            if rest.contains(&peel.of) {
                rest = peel.leaves(&rest);
                peels.push(peel.clone());
            }
        }
        let route = self.route.clone().filter(|_| !self.indicators_of(&rest).is_empty());
        Self { recovers: names.to_vec(), peels, rest, route, indicators: self.indicators.clone() }
    }

    pub(crate) fn indicators_of(&self, names: &[String]) -> Vec<&String> {
        let own = self.indicators.iter().filter(|(variable, _)| names.contains(variable));
        own.map(|(_, indicator)| indicator).collect()
    }

    /// Those of its pieces.
    pub(crate) fn routes(&self) -> impl Iterator<Item = &Route> {
        self.peels.iter().filter_map(|peel| peel.route.as_ref()).chain(self.route.as_deref())
    }

    /// As a route, which is that of the rest when nothing is peeled.
    pub(super) fn into_route(self) -> Route {
        match self.route {
            Some(route) if self.peels.is_empty() => *route,
            _ => Route::Peeling(self),
        }
    }
}

impl Peel {
    /// What a function of `names` depends on once it is averaged over this law.
    pub(crate) fn leaves(&self, names: &[String]) -> Vec<String> {
        let others = names.iter().filter(|name| **name != self.of);
        self.given.iter().chain(others).unique().cloned().collect()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        [&self.given[..], std::slice::from_ref(&self.of)].concat()
    }
}

pub(super) fn find(asked: &QueryNodes, projection: &Admg, budget: &Budget) -> Option<Peeling> {
    let view = asked.view;
    let upstream = asked.upstream(projection);
    let is_usable = |&node: &NodeId| self_censoring(view, projection, NodeSet::of(node)).is_none();
    let mut order = projection.topological_order();
    order.reverse();
    // A score is linear in its outcome, so averaging over that first needs the least of a model.
    order.sort_by_key(|&node| (!asked.outcome.contains(node), !view.partial.contains(node)));
    let mut search = Search {
        asked,
        projection,
        budget,
        order,
        spare: (upstream & (view.variables() | asked.readable()))
            .iter()
            .filter(is_usable)
            .collect(),
        failed: HashSet::new(),
        joint: HashMap::from([(asked.all, None)]),
    };
    search.peel(asked.all, NodeSet::EMPTY, MOST_ADDED)
}

struct Search<'a> {
    asked: &'a QueryNodes<'a>,
    projection: &'a Admg,
    budget: &'a Budget,
    /// The nodes, in the order in which they are tried.
    order: Vec<NodeId>,
    /// Those that may join a set.
    spare: NodeSet,
    failed: HashSet<NodeSet>,
    joint: HashMap<NodeSet, Option<Route>>,
}

impl Search<'_> {
    /// The law of `set`. Nodes that are `gone` do not return, and `room` more may join.
    fn peel(&mut self, set: NodeSet, gone: NodeSet, room: usize) -> Option<Peeling> {
        let view = self.asked.view;
        if !set.meets(view.partial) {
            return Some(self.ending(set, None));
        } else if self.budget.is_spent() || !self.failed.insert(set) {
            return None;
        } else if let Some(route) = self.joint(set) {
            return Some(self.ending(set, Some(route)));
        }
        // Rows are picked by `within` before any model is fitted, so it stays to the end.
        let peelable = set - self.asked.within;
        let nodes = Vec::from_iter(self.order.iter().copied().filter(|&it| peelable.contains(it)));
        let spare = self.spare - set - gone;
        let causes =
            self.projection.ancestors(set | view.indicators_of(set)) & spare & view.observed;
        let attempt = |search: &mut Self, added: NodeSet, free: NodeSet| {
            nodes.iter().find_map(|&node| {
                let given = search.depends_on(node, set | added | free)?;
                let is_valid = (added - given).is_empty() && search.is_seen(node, given);
                is_valid.then(|| search.take(node, given, None, [set, gone], room - added.len()))?
            })
        };
        for size in 0..=room {
            for free in [NodeSet::EMPTY, causes].into_iter().dedup() {
                for added in (spare - free).iter().combinations(size) {
                    let found = attempt(self, added.into_iter().collect(), free);
                    if found.is_some() || self.budget.is_spent() {
                        return found;
                    }
                }
            }
        }
        nodes.iter().find_map(|&node| {
            let given = self.depends_on(node, set)?;
            let route = self.joint(given | NodeSet::of(node))?;
            self.take(node, given, Some(route), [set, gone], room)
        })
    }

    /// Peels what `node` leaves of `set`, and puts its own law first.
    fn take(
        &mut self,
        node: NodeId,
        given: NodeSet,
        route: Option<Route>,
        [set, gone]: [NodeSet; 2],
        room: usize,
    ) -> Option<Peeling> {
        let (view, own) = (self.asked.view, NodeSet::of(node));
        let left = (set | given) - own;
        let mut peeling = self.peel(left, gone | own, room)?;
        // A model given all that is left assumes less. The whole law keeps its smallest factors, so that
        // a question can drop those that it does not need.
        let widens =
            route.is_none() && self.asked.outcome != view.variables() && self.is_seen(node, left);
        let given = view.graph.names(if widens { left } else { given });
        peeling.peels.insert(0, Peel { of: view.graph.name(node).to_owned(), given, route });
        Some(peeling)
    }

    /// The members of `set` that the others do not separate from `node`. Nothing if `set` holds a variable
    /// with its own indicator, since no row shows the variable where that is 0.
    fn depends_on(&self, node: NodeId, set: NodeSet) -> Option<NodeSet> {
        let others = set - NodeSet::of(node);
        self.budget.spend(2);
        (!self.asked.view.indicators_of(set).meets(set)).then(|| self.reach(node, others) & others)
    }

    /// Whether the rows that have `node` and `given` show the law of the one given the others.
    fn is_seen(&self, node: NodeId, given: NodeSet) -> bool {
        let indicators = self.asked.view.indicators_of(given | NodeSet::of(node));
        !self.reach(node, given).meets(indicators)
    }

    fn reach(&self, node: NodeId, given: NodeSet) -> NodeSet {
        let reached = self.projection.reach(NodeSet::of(node), given);
        self.budget.spend(reached.len());
        reached
    }

    fn joint(&mut self, set: NodeSet) -> Option<Route> {
        let asked = QueryNodes::joint(self.asked.view, set, self.asked.within);
        let key = asked.all;
        let find = || asked.rearranged(self.projection, self.budget);
        self.joint.entry(key).or_insert_with(find).clone()
    }

    fn ending(&self, rest: NodeSet, route: Option<Route>) -> Peeling {
        let (view, graph) = (self.asked.view, self.asked.view.graph);
        let named = |&(variable, indicator): &(NodeId, NodeId)| {
            (graph.name(variable).to_owned(), graph.name(indicator).to_owned())
        };
        Peeling {
            recovers: graph.names(self.asked.all),
            peels: Vec::new(),
            rest: graph.names(rest),
            route: route.map(Box::new),
            indicators: view.pairs.iter().map(named).collect(),
        }
    }
}
