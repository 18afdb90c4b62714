//! What a drawing says once for many: nodes that have the same arrows, and variables that are all joined.

use itertools::Itertools;

use crate::graph::{Admg, Edge, EdgeKind, Graph, NodeId, NodeSet, Role};

/// Fewer like nodes than this are drawn one by one.
pub(super) const SMALLEST_BOX: usize = 3;
const FEWEST_JOINED: usize = 4;

/// The pairs of variables with no arrow between them, if they are so few that a note says it better
/// than lines would. Presets join every pair, which says that nothing is assumed.
pub(crate) fn unjoined(graph: &Graph) -> Option<Vec<[NodeId; 2]>> {
    // In the drawing of an effect, which way each arrow points is the whole matter.
    if graph.is_causal() && !graph.causal_marks().exposures.is_empty() {
        return None;
    }
    let (variables, drawn) = (graph.variables(), graph.drawn());
    let pairs = |count: usize| count * count.saturating_sub(1) / 2;
    let few = pairs(variables.len()).checked_sub(pairs(FEWEST_JOINED))? / 5;
    let apart = variables.iter().flat_map(|a| {
        let others = variables - drawn.parents(a) - drawn.children(a);
        others.iter().filter(move |&b| b > a).map(move |b| [a, b])
    });
    Some(apart.take(few + 1).collect_vec()).filter(|apart| apart.len() <= few)
}

/// The edges that get a line.
pub(super) fn shown(graph: &Graph) -> Admg {
    let (mut shown, variables) = (graph.drawn().clone(), graph.variables());
    if unjoined(graph).is_some() {
        let is_inner = |edge: &Edge| variables.contains(edge.from) && variables.contains(edge.to);
        let noted = graph.edges().filter(|edge| edge.kind == EdgeKind::Directed).filter(is_inner);
        noted.for_each(|edge| shown.set(edge, false));
    }
    shown
}

/// Splits variables and latents into sets of like ones, in order. A partly missing variable is
/// alike together with its indicator, so its box has a twin that holds the indicators.
pub(super) fn alike(graph: &Graph, shown: &Admg, nodes: NodeSet) -> Vec<NodeSet> {
    let mut sets: Vec<NodeSet> = Vec::new();
    for node in (nodes - graph.indicators()).iter() {
        let fits =
            |set: &&mut NodeSet| set.first().is_some_and(|it| are_alike(graph, shown, it, node));
        match sets.iter_mut().find(fits) {
            Some(set) => set.insert(node),
            None => sets.push(NodeSet::of(node)),
        }
    }
    sets
}

pub(super) fn indicators_of(graph: &Graph, variables: NodeSet) -> NodeSet {
    variables.iter().filter_map(|variable| graph.indicator_of(variable)).collect()
}

/// Whether one line to or from their box would be true of both. Between the two, the only edges that
/// a box can show are arrows from each variable to the other's indicator.
fn are_alike(graph: &Graph, shown: &Admg, a: NodeId, b: NodeId) -> bool {
    let links = |node| [shown.parents(node), shown.children(node), shown.siblings(node)];
    match (graph.role(a), graph.role(b)) {
        (Role::Observed, Role::Observed) | (Role::Latent, Role::Latent) => {
            links(a) == links(b) && !shown.neighbours(a).contains(b)
        }
        (Role::Partial { indicator: of_a }, Role::Partial { indicator: of_b }) => {
            let all: NodeSet = [a, b, of_a, of_b].into_iter().collect();
            let outer = |node| links(node).map(|set| set - all);
            let inner = |node| links(node).map(|set| set & all);
            let crosses = shown.children(a).contains(of_b);
            let only = |node| if crosses { NodeSet::of(node) } else { NodeSet::EMPTY };
            let none = NodeSet::EMPTY;
            (outer(a), outer(of_a)) == (outer(b), outer(of_b))
                && [inner(a), inner(b)] == [[none, only(of_b), none], [none, only(of_a), none]]
                && [inner(of_a), inner(of_b)] == [[only(b), none, none], [only(a), none, none]]
        }
        _ => false,
    }
}
