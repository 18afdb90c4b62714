//! The smallest sets of drawn edges whose removal clears an obstacle.

use std::collections::{HashSet, VecDeque};

use super::Repair;
use super::view::Budget;
use crate::graph::{Admg, Edge, Graph};

const MOST_SHOWN: usize = 5;
/// The fallback may spend this many times as much, since without it there is no offer at all.
const GREEDY_SHARE: usize = 3;

/// `obstacle` returns nothing for a graph that is good enough, and otherwise the edges worth
/// removing, the most promising last. It charges its work to the budget that it is given.
///
/// Sets are tried smallest first. If `steps` run out before any succeeds, one is built greedily.
pub(super) fn smallest_removals(
    graph: &Graph,
    steps: usize,
    obstacle: impl Fn(&Admg, &Budget) -> Option<Vec<Edge>>,
) -> Vec<Repair> {
    let mut search =
        RemovalSearch { drawn: graph.drawn().clone(), obstacle, budget: Budget::new(steps) };
    let mut found = search.smallest_first();
    search.budget = Budget::new(GREEDY_SHARE * steps);
    if found.is_empty() {
        found.extend(search.greedy());
    }
    ranked(graph, found.into_iter().filter_map(|set| search.trimmed(set)).collect())
}

/// `repairs` without the edges that can stay, when `is_enough` judges the drawn graph.
pub(super) fn shortened(
    graph: &Graph,
    repairs: Vec<Repair>,
    is_enough: impl Fn(&Admg) -> bool,
) -> Vec<Repair> {
    let shorten = |Repair { mut edges, .. }| {
        for place in (0..edges.len()).rev() {
            let mut drawn = graph.drawn().clone();
            edges.iter().for_each(|&edge| drawn.set(edge, edge == edges[place]));
            if edges.len() > 1 && is_enough(&drawn) {
                edges.remove(place);
            }
        }
        edges
    };
    let all: Vec<Vec<Edge>> = repairs.into_iter().map(shorten).collect();
    let holds_another = |set: &Vec<Edge>| {
        all.iter().any(|it| it.len() < set.len() && it.iter().all(|edge| set.contains(edge)))
    };
    ranked(graph, all.iter().filter(|set| !holds_another(set)).cloned().collect())
}

fn ranked(graph: &Graph, mut found: Vec<Vec<Edge>>) -> Vec<Repair> {
    found.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    found.dedup();
    found.into_iter().map(|edges| Repair::of(graph, edges)).collect()
}

struct RemovalSearch<F> {
    drawn: Admg,
    obstacle: F,
    budget: Budget,
}

impl<F: Fn(&Admg, &Budget) -> Option<Vec<Edge>>> RemovalSearch<F> {
    fn obstacle_without(&mut self, removed: &[Edge]) -> Option<Vec<Edge>> {
        removed.iter().for_each(|&edge| self.drawn.set(edge, false));
        self.budget.spend(1 + removed.len());
        let obstacle = (self.obstacle)(&self.drawn, &self.budget);
        removed.iter().for_each(|&edge| self.drawn.set(edge, true));
        obstacle
    }

    fn smallest_first(&mut self) -> Vec<Vec<Edge>> {
        let mut found: Vec<Vec<Edge>> = Vec::new();
        let (mut waiting, mut seen) = (VecDeque::from([Vec::new()]), HashSet::new());
        while let Some(removed) = waiting.pop_front() {
            if found.len() == MOST_SHOWN || self.budget.is_spent() {
                break;
            }
            if found.iter().any(|smaller| smaller.iter().all(|edge| removed.contains(edge))) {
                continue;
            }
            let Some(candidates) = self.obstacle_without(&removed) else {
                found.push(removed);
                continue;
            };
            for &edge in candidates.iter().rev() {
                let mut larger = [&removed[..], &[edge]].concat();
                larger.sort_unstable();
                self.budget.spend(8);
                if seen.insert(larger.clone()) {
                    waiting.push_back(larger);
                }
            }
        }
        found
    }

    fn greedy(&mut self) -> Option<Vec<Edge>> {
        let mut removed = Vec::new();
        while let Some(candidates) = self.obstacle_without(&removed) {
            removed.push(*candidates.last().filter(|_| !self.budget.is_spent())?);
        }
        Some(removed)
    }

    /// Puts back each edge that need not go. Nothing, if the budget does not reach to the end.
    fn trimmed(&mut self, mut removed: Vec<Edge>) -> Option<Vec<Edge>> {
        for place in (0..removed.len()).rev() {
            if removed.len() == 1 {
                break;
            }
            if self.budget.is_spent() {
                return None;
            }
            let edge = removed.remove(place);
            if self.obstacle_without(&removed).is_some() {
                removed.insert(place, edge);
            }
        }
        removed.sort_unstable();
        Some(removed)
    }
}
