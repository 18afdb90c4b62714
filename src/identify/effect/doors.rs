//! The back-door test, for one treatment or for several in turn.
//!
//! One treatment is judged by the adjustment criterion, which is sound and complete. Several are judged by
//! the sequential back-door test of Pearl and Robins: each given the earlier ones, with the later ones set
//! from outside. Under either, some allowed variables pass exactly when all the allowed ancestors do.

use crate::graph::{Admg, Edge, NodeId, NodeSet};

/// A causal question as nodes.
#[derive(Clone)]
pub(super) struct Ends {
    pub outcome: NodeId,
    /// None is a cause of an earlier one.
    pub treatments: Vec<NodeId>,
    pub within: NodeSet,
    pub fixed: NodeSet,
}

impl Ends {
    pub(super) fn treated(&self) -> NodeSet {
        self.treatments.iter().copied().collect()
    }
}

pub(super) struct Doors<'a> {
    pub drawn: &'a Admg,
    pub ends: &'a Ends,
    pub stages: Vec<Stage>,
}

/// What one treatment is tested in.
pub(super) struct Stage {
    pub treatment: NodeId,
    earlier: NodeSet,
    /// Without the arrowheads at later treatments, and the first edge of each causal path from this one.
    graph: Admg,
    /// What may not be adjusted for.
    pub forbidden: NodeSet,
}

/// A walk from `start` to the outcome.
pub(super) struct OpenPath {
    pub start: NodeId,
    pub edges: Vec<Edge>,
}

impl<'a> Doors<'a> {
    pub(super) fn new(drawn: &'a Admg, ends: &'a Ends) -> Self {
        let outcome = NodeSet::of(ends.outcome);
        let (mut set_later, mut later, mut stages) = (drawn.clone(), NodeSet::EMPTY, Vec::new());
        for &treatment in ends.treatments.iter().rev() {
            let (own, mut graph) = (NodeSet::of(treatment), set_later.clone());
            let onward = graph.children(treatment) & graph.ancestors(outcome);
            onward.iter().for_each(|next| graph.set(Edge::directed(treatment, next), false));
            // A side effect of the only treatment is harmless unless it opens a path, which the test sees.
            let spoilt = if ends.treatments.len() == 1 { onward } else { own | later };
            let forbidden = drawn.descendants(spoilt | outcome);
            later |= own;
            stages.push(Stage { treatment, earlier: ends.treated() - later, graph, forbidden });
            set_later.cut_arrowheads(treatment);
        }
        stages.reverse();
        Self { drawn, ends, stages }
    }

    /// For each treatment, the ancestors among `allowed` that it may be adjusted for, and the set before.
    pub(super) fn ancestors_among(&self, allowed: NodeSet) -> Vec<NodeSet> {
        let Ends { outcome, within, fixed, .. } = *self.ends;
        let allowed = allowed - self.ends.treated() - fixed;
        let grow = |so_far: &mut NodeSet, stage: &Stage| {
            let targets = NodeSet::of(stage.treatment) | NodeSet::of(outcome) | within;
            *so_far |= (stage.graph.ancestors(targets) & allowed) - stage.forbidden;
            Some(*so_far)
        };
        self.stages.iter().scan(NodeSet::EMPTY, grow).collect()
    }

    /// A path that `sets` leave open. One that no collider opens comes first, being the easier to follow.
    pub(super) fn open_path(&self, sets: &[NodeSet]) -> Option<OpenPath> {
        let Ends { outcome, within, fixed, .. } = *self.ends;
        self.stages.iter().zip(sets).find_map(|(Stage { treatment, earlier, graph, .. }, &set)| {
            let given = set | *earlier | fixed;
            let [start, end] = [*treatment, outcome].map(NodeSet::of);
            let through = |colliders| graph.walk(start, end, colliders, graph.nodes() - given);
            let any = through(given | within)?;
            Some(OpenPath { start: *treatment, edges: through(NodeSet::EMPTY).unwrap_or(any) })
        })
    }

    /// Whether some of `allowed` close every path.
    pub(super) fn can_be_closed_by(&self, allowed: NodeSet) -> bool {
        self.open_path(&self.ancestors_among(allowed)).is_none()
    }

    /// `sets`, less each variable that tells nothing more of the outcome. To adjust for a cause of the
    /// treatment alone removes no bias, and costs precision and overlap.
    pub(super) fn pruned(&self, mut sets: Vec<NodeSet>) -> Vec<NodeSet> {
        let Ends { outcome, within, fixed, .. } = *self.ends;
        let mut kept: NodeSet = sets.iter().copied().collect();
        for variable in kept.iter() {
            let own = NodeSet::of(variable);
            let given = (kept - own) | self.ends.treated() | fixed;
            let (end, passable) = (NodeSet::of(outcome), self.drawn.nodes() - given);
            if self.drawn.walk(own, end, given | within, passable).is_some() {
                continue;
            }
            let fewer = Vec::from_iter(sets.iter().map(|&set| set - own));
            if self.open_path(&fewer).is_none() {
                (sets, kept) = (fewer, kept - own);
            }
        }
        sets
    }
}
