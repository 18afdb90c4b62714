//! Working among the rows that have some variables, where those count as fully observed.
//!
//! The rows stand for everybody as they are when having the variables is unrelated to the question, and
//! otherwise once they are divided by a chance that depends only on what is always seen.

use super::asked::QueryNodes;
use super::view::{Budget, GraphView};
use super::{PropensityPlan, Route};
use crate::graph::{Admg, Edge, NodeId, NodeSet};

/// The rows to which a plan is confined. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Stratum {
    pub held: Vec<Held>,
    /// The variables whose law is everybody's. The plan's others may differ inside the stratum.
    pub recovers: Vec<String>,
}

/// A variable that every row of a stratum has. The rows are divided by the chance of that, which is found
/// among those that have the earlier ones.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Held {
    pub variable: String,
    pub indicator: String,
    /// Fully observed variables and indicators. With none, the chance only sets the scale.
    pub given: Vec<String>,
}

pub(super) fn find(asked: &QueryNodes, pruned: &Admg, budget: &Budget) -> Option<PropensityPlan> {
    let view = asked.view;
    let indicators = view.indicators & pruned.nodes();
    let unrelated = indicators - pruned.reach(asked.all, NodeSet::EMPTY);
    let plain = (!unrelated.is_empty())
        .then(|| inside(asked, &selected(pruned, unrelated), unrelated, NodeSet::EMPTY, budget));
    plain.flatten().or_else(|| {
        indicators.iter().take_while(|_| !budget.is_spent()).find_map(|indicator| {
            budget.spend(indicators.len());
            let given = divisor(pruned, indicator)?;
            let is_seen = (given - view.observed - asked.readable()).is_empty();
            let held = NodeSet::of(indicator);
            is_seen.then(|| inside(asked, &without(pruned, held), held, given, budget))?
        })
    })
}

/// A plan for the graph that holds where the indicators in `held` are 1.
fn inside(
    asked: &QueryNodes,
    admg: &Admg,
    held: NodeSet,
    given: NodeSet,
    budget: &Budget,
) -> Option<PropensityPlan> {
    let graph = asked.view.graph;
    let view = without_indicators(asked.view, held, asked.view.variables_of(held));
    let inner = QueryNodes { view: &view, ..*asked };
    let graphs = inner.variants(&inner.pruned(admg, budget), budget);
    let Route::Propensities(plan) = inner.first_of(&graphs, false, budget)? else { return None };
    let pairs = view.pairs.iter().filter(|(_, indicator)| held.contains(*indicator));
    let held = pairs.map(|&(variable, indicator)| Held {
        variable: graph.name(variable).to_owned(),
        indicator: graph.name(indicator).to_owned(),
        given: graph.names(given),
    });
    let stratum = Stratum { held: held.collect(), recovers: graph.names(asked.all) };
    Some(PropensityPlan { stratum, ..plan })
}

/// What an indicator's chance depends on, if dividing by it cuts the arrows into the indicator. That
/// needs none of its descendants to share its district.
fn divisor(admg: &Admg, indicator: NodeId) -> Option<NodeSet> {
    let (own, district) = (NodeSet::of(indicator), admg.district_within(indicator, admg.nodes()));
    (admg.descendants(own) & district.members == own).then(|| district.family - own)
}

/// Selecting on `held` relates all of their causes, hidden ones included, as one common cause would.
fn selected(admg: &Admg, held: NodeSet) -> Admg {
    let causes = admg.ancestors(held);
    let related = (causes | causes.union_of(|cause| admg.siblings(cause))) - held;
    let mut admg = without(admg, held);
    for first in related.iter() {
        let later = related.iter().filter(|&second| second > first);
        later.for_each(|second| admg.set(Edge::bidirected(first, second), true));
    }
    admg
}

/// Without `constants`, which pass nothing on.
fn without(admg: &Admg, constants: NodeSet) -> Admg {
    let mut admg = admg.clone();
    constants.iter().for_each(|node| admg.cut_children(node));
    admg.project(constants)
}

/// `view` without these indicators and their variables, and with `observed` as fully observed variables.
pub(super) fn without_indicators<'g>(
    view: &GraphView<'g>,
    indicators: NodeSet,
    observed: NodeSet,
) -> GraphView<'g> {
    let mut recast = GraphView::new(view.graph, None);
    recast.observed = view.observed | observed;
    recast.partial = view.partial - view.variables_of(indicators);
    recast.indicators = view.indicators - indicators;
    recast.visits.clone_from(&view.visits);
    recast
}
