//! Structures under which two target laws give the same observed law. A graph that contains one
//! contains both laws, with every other edge idle.

use super::view::{GraphView, edges_behind, ends_of};
use super::{Highlight, Refutation, bits};
use crate::graph::{Admg, Edge, NodeId, NodeSet};
use crate::notice::RefutationKind;

pub(super) fn find(view: &GraphView, projection: &Admg) -> Option<Refutation> {
    let (structure, edges) = match self_censoring(view, projection, view.partial) {
        Some((_, edge)) => (RefutationKind::SelfCensoring, vec![edge]),
        None => Masks::new(view, projection).criss_cross()?,
    };
    Some(Refutation {
        structure,
        variables: view.graph.names(ends_of(&edges) & view.partial),
        labels: edges.iter().map(|&edge| view.graph.edge_label(edge)).collect(),
        highlight: Highlight::of(edges_behind(view.graph.drawn(), projection, &edges)),
    })
}

/// The first of `among` that is adjacent to its own indicator, with that edge.
pub(super) fn self_censoring(
    view: &GraphView,
    admg: &Admg,
    among: NodeSet,
) -> Option<(NodeId, Edge)> {
    let mut pairs = view.pairs.iter().filter(|(variable, _)| among.contains(*variable));
    pairs.find_map(|&(variable, indicator)| Some((variable, joining(admg, variable, indicator)?)))
}

fn joining(admg: &Admg, a: NodeId, b: NodeId) -> Option<Edge> {
    let candidates = [Edge::directed(a, b), Edge::directed(b, a), Edge::bidirected(a, b)];
    candidates.into_iter().find(|&edge| admg.has(edge))
}

struct Masks<'a> {
    view: &'a GraphView<'a>,
    admg: &'a Admg,
    of: Vec<Around>,
}

/// The edges around one variable and its indicator.
struct Around {
    /// The indicators that the variable causes.
    censors: u64,
    /// The variables that cause the indicator.
    censored_by: u64,
    /// The indicator's indicator children and parents.
    leads: u64,
    follows: u64,
    /// The variables joined to the variable by any edge, and by a directed one.
    adjacent: u64,
    directly_adjacent: u64,
}

impl<'a> Masks<'a> {
    fn new(view: &'a GraphView<'a>, admg: &'a Admg) -> Self {
        let around = |&(variable, indicator): &(NodeId, NodeId)| {
            let direct = view.variable_mask(admg.parents(variable) | admg.children(variable));
            Around {
                censors: view.indicator_mask(admg.children(variable)),
                censored_by: view.variable_mask(admg.parents(indicator)),
                leads: view.indicator_mask(admg.children(indicator)),
                follows: view.indicator_mask(admg.parents(indicator)),
                adjacent: direct | view.variable_mask(admg.siblings(variable)),
                directly_adjacent: direct,
            }
        };
        Self { view, admg, of: view.pairs.iter().map(around).collect() }
    }

    fn criss_cross(&self) -> Option<(RefutationKind, Vec<Edge>)> {
        let pairs = || {
            let each = self.of.iter().enumerate();
            each.flat_map(|(a, of)| bits(of.censored_by & of.adjacent).map(move |b| (a, b)))
        };
        let two = pairs()
            .find_map(|(a, b)| self.of_two(a, b))
            .map(|edges| (RefutationKind::CrissCross, edges));
        two.or_else(|| {
            let edges =
                pairs().find_map(|(a, b)| self.relayed(a, b).or_else(|| self.ring(a, b)))?;
            Some((RefutationKind::ThreeWayCrissCross, edges))
        })
    }

    /// Each of two variables censors the other, and one indicator causes the other.
    fn of_two(&self, a: usize, b: usize) -> Option<Vec<Edge>> {
        ((self.of[a].censors & self.of[a].leads) >> b & 1 == 1)
            .then(|| self.edges(&[(a, b), (b, a)], &[(a, b)], &[(a, b)]))
    }

    /// The same, with the edge between the indicators passing through a third that `a` censors too.
    fn relayed(&self, a: usize, b: usize) -> Option<Vec<Edge>> {
        let c = bits(self.of[a].censors & self.of[a].leads & self.of[b].follows).next()?;
        (self.of[a].censors >> b & 1 == 1)
            .then(|| self.edges(&[(a, b), (a, c), (b, a)], &[(a, c), (c, b)], &[(a, b)]))
    }

    /// Three variables censor each other in a ring, and their indicators are all joined. The
    /// variables need directed edges, since three hidden causes of pairs do not allow every joint law.
    fn ring(&self, a: usize, b: usize) -> Option<Vec<Edge>> {
        let (first, second) = (&self.of[a], &self.of[b]);
        let joined = first.leads & first.directly_adjacent;
        let third = joined & first.censors & second.censored_by & second.directly_adjacent;
        let c = bits(third & (second.leads | second.follows)).next()?;
        let last = if second.leads >> c & 1 == 1 { (b, c) } else { (c, b) };
        (joined >> b & 1 == 1).then(|| {
            self.edges(
                &[(a, c), (b, a), (c, b)],
                &[(a, b), (a, c), last],
                &[(a, b), (a, c), (b, c)],
            )
        })
    }

    fn edges(
        &self,
        censoring: &[(usize, usize)],
        between_indicators: &[(usize, usize)],
        between_variables: &[(usize, usize)],
    ) -> Vec<Edge> {
        let pairs = &self.view.pairs;
        let censoring = censoring.iter().map(|&(a, b)| Edge::directed(pairs[a].0, pairs[b].1));
        let leading =
            between_indicators.iter().map(|&(a, b)| Edge::directed(pairs[a].1, pairs[b].1));
        let joining = (between_variables.iter())
            .filter_map(|&(a, b)| joining(self.admg, pairs[a].0, pairs[b].0));
        censoring.chain(leading).chain(joining).collect()
    }
}
