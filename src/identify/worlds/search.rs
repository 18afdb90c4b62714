//! The search for a core: a part of the graph that no rule identifies, and from which no edge can go.

use std::collections::VecDeque;

use itertools::Itertools;

use super::aim::Aim;
use super::model::Model;
use super::network::{Network, with_dropout};
use super::rank::{self, Freedom};
use super::shapes::{self, Shape};
use super::work::Work;
use crate::graph::{Admg, Edge, NodeId, NodeSet};
use crate::identify::further::FURTHER_STEPS;
use crate::identify::plan::PLAN_STEPS;
use crate::identify::view::{Budget, ends_of};

/// What the rules may spend on one part of the graph.
const RULE_STEPS: usize = PLAN_STEPS + FURTHER_STEPS;
/// The rules are not complete, so a core may be identified after all. So many are tried,
const MOST_CORES: usize = 8;
/// and then so many graphs with one edge more.
const MOST_ABOVE: usize = 40;

/// A part of the graph, and a family of laws on it, in which a measure is free.
#[derive(Clone)]
pub(super) struct Proof {
    pub edges: Vec<Edge>,
    pub model: Model,
    pub freedom: Freedom,
}

pub(super) struct Search<'a> {
    aim: &'a Aim<'a>,
    work: &'a Work<'a>,
    /// The edges that worlds may use.
    whole: Admg,
}

impl<'a> Search<'a> {
    pub(super) fn new(aim: &'a Aim, work: &'a Work) -> Self {
        let view = aim.view();
        let mut whole = view.graph.drawn().clone();
        // In monotone data the order of visits takes the place of the arrows between their indicators.
        let visits = view.visits.iter().filter(|_| view.visits.len() > 1);
        view.indicators_of(visits.copied().collect()).iter().for_each(|it| whole.cut_children(it));
        Self { aim, work, whole }
    }

    pub(super) fn run(&self) -> Option<Proof> {
        let (whole, mut cores) = (self.pruned(self.whole.clone()), Vec::new());
        if let Some(proof) = self.among_cores(&whole, &mut cores, |_| true) {
            return Some(proof);
        }
        let above = cores.iter().map(|core| self.above(core, &whole)).kmerge_by(|a, b| a.0 < b.0);
        let above = above.map(|(_, part)| part).take_while(|_| !self.work.is_spent());
        let above = above.filter(|part| !cores.contains(part));
        let parts = above.unique_by(|part| part.edges().collect_vec()).take(MOST_ABOVE);
        let last = (!cores.is_empty() && !cores.contains(&whole)).then(|| whole.clone());
        parts.chain(last).find_map(|part| self.prove(&part, |_| true))
    }

    /// A proof in which every node has two levels.
    pub(super) fn binary(&self) -> Option<Proof> {
        self.among_cores(&self.pruned(self.whole.clone()), &mut Vec::new(), Shape::is_binary)
    }

    /// Each core that fails is added to `cores`, and its edges are banned in turn to find the next.
    fn among_cores(
        &self,
        whole: &Admg,
        cores: &mut Vec<Admg>,
        is_allowed: fn(&Shape) -> bool,
    ) -> Option<Proof> {
        let mut bans = VecDeque::from([Vec::new()]);
        while let Some(banned) = bans.pop_front().filter(|_| cores.len() < MOST_CORES) {
            self.work.take(1)?;
            let Some(mut core) = self.open_without(whole, &banned) else { continue };
            self.shrink(&mut core);
            if !cores.contains(&core) {
                if let Some(proof) = self.prove(&core, is_allowed) {
                    return Some(proof);
                }
                bans.extend(core.edges().map(|edge| [&banned[..], &[edge]].concat()));
                cores.push(core);
            }
        }
        None
    }

    /// `core` with each further edge that touches it, and how many nodes that adds, fewest first.
    fn above(&self, core: &Admg, whole: &Admg) -> impl Iterator<Item = (usize, Admg)> {
        let nodes = ends_of(&core.edges().collect_vec());
        let added = move |edge: &Edge| (ends_of(&[*edge]) - nodes).len();
        let edges = whole.edges().filter(|edge| !core.has(*edge) && added(edge) < 2);
        edges.sorted_by_key(added).map(move |edge| {
            let mut part = core.clone();
            part.set(edge, true);
            (added(&edge), self.pruned(part))
        })
    }

    /// Whole nodes go before single edges, or a dense graph would keep a long way round. Latents go first.
    fn shrink(&self, part: &mut Admg) {
        let latents = self.aim.view().latents;
        let nodes = latents.iter().chain((part.nodes() - latents).iter());
        let groups = nodes.map(|node| edges_at(part, node)).collect_vec();
        self.delete(part, &groups);
        let is_measured = |edge: &Edge| !ends_of(&[*edge]).meets(latents);
        let edges = part.edges().sorted_by_key(is_measured).map(|edge| vec![edge]).collect_vec();
        self.delete(part, &edges);
    }

    /// Deletes each group of edges that it can, in order. Most can go, so it tries many at once.
    fn delete(&self, part: &mut Admg, groups: &[Vec<Edge>]) {
        let is_drawn = |group: &&Vec<Edge>| group.iter().any(|&edge| part.has(edge));
        let groups = groups.iter().filter(is_drawn).cloned().collect_vec();
        if groups.is_empty() || self.work.is_spent() {
            return;
        }
        match self.open_without(part, &groups.concat()) {
            Some(smaller) => *part = smaller,
            None if groups.len() == 1 => {}
            None => groups.chunks(groups.len().div_ceil(2)).for_each(|it| self.delete(part, it)),
        }
    }

    /// `part` without `edges`, if no rule identifies the aim there.
    fn open_without(&self, part: &Admg, edges: &[Edge]) -> Option<Admg> {
        let allowed = RULE_STEPS.min(self.work.left());
        let (view, budget) = (self.aim.view(), Budget::new(allowed));
        let mut part = part.clone();
        edges.iter().for_each(|&edge| part.set(edge, false));
        let part = self.pruned(part);
        part.edges().next()?;
        let projection = budget.project(&with_dropout(view, &part, view.indicators), view.latents);
        let is_open = !self.aim.has_route(&projection, &budget);
        self.work.take(allowed - budget.left() + 8 * part.nodes().len())?;
        is_open.then_some(part)
    }

    /// Without the nodes that cannot matter: what causes nothing that the aim needs, and a latent that is
    /// only noise in one child.
    fn pruned(&self, mut part: Admg) -> Admg {
        let view = self.aim.view();
        loop {
            let chained = with_dropout(view, &part, view.indicators);
            let is_linked = |&node: &NodeId| !part.neighbours(node).is_empty();
            let linked: NodeSet = part.nodes().iter().filter(is_linked).collect();
            let needed = (self.aim.nodes() & linked)
                .closure(|node| chained.parents(node) | view.indicators_of(NodeSet::of(node)));
            let is_noise = |&latent: &NodeId| part.neighbours(latent).len() == 1;
            let noise: NodeSet = view.latents.iter().filter(is_noise).collect();
            let idle = (linked - needed) | noise;
            if idle.is_empty() {
                return part;
            }
            for node in idle.iter() {
                edges_at(&part, node).into_iter().for_each(|edge| part.set(edge, false));
            }
        }
    }

    /// The proof on these edges alone.
    pub(super) fn prove_on(&self, edges: &[Edge]) -> Option<Proof> {
        let mut part = self.whole.clone();
        self.whole.edges().for_each(|edge| part.set(edge, edges.contains(&edge)));
        self.prove(&part, |_| true)
    }

    fn prove(&self, part: &Admg, is_allowed: fn(&Shape) -> bool) -> Option<Proof> {
        self.work.take(1)?;
        let network = Network::new(self.aim.view(), part);
        let measures = self.aim.measures(&network);
        measures.first()?;
        shapes::to_try(&network, &measures).into_iter().filter(is_allowed).find_map(|shape| {
            let model = self.model(&network, shape)?;
            let freedom = rank::test(&model, &measures, self.work)?;
            Some(Proof { edges: part.edges().collect(), model, freedom })
        })
    }

    fn model(&self, network: &Network, shape: Shape) -> Option<Model> {
        self.work.take(shape.levels.iter().product::<usize>() * network.nodes.len())?;
        Some(Model::new(network.clone(), shape))
    }

    /// The same proof, with each node in turn at the fewest levels that keep it.
    pub(super) fn with_fewer_levels(&self, mut proof: Proof) -> Proof {
        let (network, measures) = (proof.model.network.clone(), [proof.freedom.measure.clone()]);
        for (place, least) in shapes::least_levels(&network, &measures).into_iter().enumerate() {
            let smaller = (least..proof.model.shape.levels[place]).find_map(|count| {
                let mut shape = proof.model.shape.clone();
                shape.levels[place] = count;
                let model = self.model(&network, shape)?;
                Some((rank::test(&model, &measures, self.work)?, model))
            });
            if let Some(smaller) = smaller {
                (proof.freedom, proof.model) = smaller;
            }
        }
        proof
    }
}

fn edges_at(part: &Admg, node: NodeId) -> Vec<Edge> {
    let entering = part.parents(node).iter().map(|parent| Edge::directed(parent, node));
    let leaving = part.children(node).iter().map(|child| Edge::directed(node, child));
    let hidden = part.siblings(node).iter().map(|sibling| Edge::bidirected(node, sibling));
    entering.chain(leaving).chain(hidden).collect()
}
