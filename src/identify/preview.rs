//! What toggling each edge would do to the full law, for a whole edge matrix at once.

use super::recorded::Breaches;
use super::view::{GraphView, edges_behind};
use super::{ColludingPath, full_law};
use crate::graph::{Admg, Edge, EdgeKind, Graph, NodeId, NodeSet, breadth_first};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToggleEffect {
    /// The edge cannot be added.
    Illegal,
    /// Adding it loses the full law.
    Loses,
    /// Removing it restores the full law.
    Restores,
    /// The verdict on the full law stays as it is.
    Keeps,
}

/// The part that latents play in a toggle. Removing the latents named ends it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LatentEffect {
    /// They already say all that the edge does, so the model is the same with it and without.
    Implies(Vec<NodeId>),
    /// The toggle changes no odds-ratio term, though it would without them. It is still another model,
    /// with another likelihood.
    Absorbs(Vec<NodeId>),
    /// The toggle loses the full law, though it would not without them.
    Loses(Vec<NodeId>),
}

impl LatentEffect {
    pub(crate) fn latents(&self) -> &[NodeId] {
        let (Self::Implies(latents) | Self::Absorbs(latents) | Self::Loses(latents)) = self;
        latents
    }
}

/// Made once for a graph, after which [`Preview::effect`] takes a few machine operations.
#[derive(Clone, Debug)]
pub(crate) struct Preview {
    drawn: Admg,
    identified: bool,
    nodes: Vec<Ends>,
    restoring: Vec<Edge>,
    /// Under the recorded reading, where colluders are harmless and these decide.
    breaches: Option<Breaches>,
}

/// What one node brings to an edge that starts or ends at it.
#[derive(Clone, Copy, Debug)]
struct Ends {
    legal_directed: NodeSet,
    legal_bidirected: NodeSet,
    /// The family that an arrowhead here joins. A latent that causes nothing measured has none.
    at_head: Option<FamilyBits>,
    /// What a tail here adds to that family.
    at_tail: FamilyBits,
}

/// The partially observed variables and the indicators in a family.
#[derive(Clone, Copy, Debug)]
struct FamilyBits {
    variables: u64,
    indicators: u64,
}

impl FamilyBits {
    fn collude_with(self, other: Self) -> bool {
        (self.variables | other.variables) & (self.indicators | other.indicators) != 0
    }
}

impl Preview {
    pub(crate) fn new(graph: &Graph) -> Self {
        let (view, drawn, projection) =
            (GraphView::new(graph, None), graph.drawn(), graph.projection());
        let colluding = view.any_colluding_walk(&projection);
        // An edge whose removal ends every colluding path lies on this one.
        let candidates =
            colluding.iter().flat_map(|(_, walk)| edges_behind(drawn, &projection, walk));
        let restoring =
            candidates.filter(|&edge| is_identified(&view, &toggled(drawn, edge))).collect();

        let families = families_at_heads(&view, &projection);
        let members = |nodes| FamilyBits {
            variables: view.variable_mask(nodes),
            indicators: view.indicator_mask(nodes),
        };
        let ends = |node: NodeId| Ends {
            legal_directed: graph.legal_ends(node, EdgeKind::Directed),
            legal_bidirected: graph.legal_ends(node, EdgeKind::Bidirected),
            at_head: Some(families[node.index()]).filter(|family| !family.is_empty()).map(members),
            at_tail: members(brought_by_tail(&view, &families, node)),
        };
        let nodes = graph.ids().map(ends).collect();
        let breaches = graph.is_recorded().then(|| Breaches::new(&view));
        let identified = breaches.as_ref().map_or(colluding.is_none(), |it| !it.any_in(drawn));
        Self { drawn: drawn.clone(), identified, nodes, restoring, breaches }
    }

    pub(crate) fn effect(&self, edge: Edge) -> ToggleEffect {
        if self.drawn.has(edge) {
            let restores = match &self.breaches {
                Some(breaches) => !self.identified && !breaches.any_in(&toggled(&self.drawn, edge)),
                None => self.restoring.contains(&edge),
            };
            return if restores { ToggleEffect::Restores } else { ToggleEffect::Keeps };
        }
        let (from, to) = (&self.nodes[edge.from.index()], &self.nodes[edge.to.index()]);
        let (legal, brought) = match edge.kind {
            EdgeKind::Directed => (from.legal_directed, Some(from.at_tail)),
            EdgeKind::Bidirected => (from.legal_bidirected, from.at_head),
        };
        if !legal.contains(edge.to) {
            return ToggleEffect::Illegal;
        }
        let colludes = match &self.breaches {
            Some(breaches) => breaches.any_in(&toggled(&self.drawn, edge)),
            None => brought.zip(to.at_head).is_some_and(|(a, b)| a.collude_with(b)),
        };
        if self.identified && colludes { ToggleEffect::Loses } else { ToggleEffect::Keeps }
    }

    /// The effect of any change, given the preview of the graph after it.
    pub(crate) fn change_to(&self, after: &Self) -> ToggleEffect {
        match (self.identified, after.identified) {
            (true, false) => ToggleEffect::Loses,
            (false, true) => ToggleEffect::Restores,
            _ => ToggleEffect::Keeps,
        }
    }

    /// Whether the full law of the previewed graph is identified.
    pub(crate) fn is_identified(&self) -> bool {
        self.identified
    }

    /// A shortest colluding path once `edge` is added.
    pub(crate) fn path_opened_by(graph: &Graph, edge: Edge) -> Option<ColludingPath> {
        let mut after = graph.clone();
        after.add_edge(edge).ok()?;
        let paths = match after.is_recorded() {
            true => super::by_rules(&after, None, None).full_law.colluding_paths,
            false => full_law::paths(&GraphView::new(&after, None), &after.projection()),
        };
        paths.into_iter().min_by_key(|path| path.nodes.len())
    }

    /// Whether latents absorb the toggle of one edge of the previewed graph, or are why it loses the
    /// full law. It costs a few projections, so ask for the cell in hand rather than for all.
    pub(crate) fn latent_effect(&self, graph: &Graph, edge: Edge) -> Option<LatentEffect> {
        let view = GraphView::new(graph, None);
        let others = view.latents - NodeSet::of(edge.from) - NodeSet::of(edge.to);
        if others.is_empty() || !self.identified || graph.is_recorded() {
            return None;
        }
        match self.effect(edge) {
            ToggleEffect::Loses => {
                let harmless = |drawn: &Admg| is_identified(&view, &toggled(drawn, edge));
                fewest_removed(graph.drawn(), others, harmless).map(LatentEffect::Loses)
            }
            ToggleEffect::Keeps => {
                let matters =
                    |drawn: &Admg| terms(&view, drawn) != terms(&view, &toggled(drawn, edge));
                if matters(graph.drawn()) {
                    return None;
                }
                let model = |drawn: &Admg| drawn.project(view.latents);
                let is_same = model(graph.drawn()) == model(&toggled(graph.drawn(), edge));
                let effect = if is_same { LatentEffect::Implies } else { LatentEffect::Absorbs };
                fewest_removed(graph.drawn(), others, matters).map(effect)
            }
            ToggleEffect::Illegal | ToggleEffect::Restores => None,
        }
    }
}

/// For each node, the family of the measured nodes that an arrowhead at it reaches.
fn families_at_heads(view: &GraphView, projection: &Admg) -> Vec<NodeSet> {
    let mut families = vec![NodeSet::EMPTY; view.graph.node_count()];
    for district in projection.districts(projection.nodes()) {
        district.members.iter().for_each(|node| families[node.index()] = district.family);
    }
    let drawn = view.graph.drawn();
    let hidden_effects = |node| drawn.children(node) & view.latents;
    for latent in view.latents.iter() {
        let reached: NodeSet =
            breadth_first(latent, hidden_effects).map(|it| drawn.children(it)).collect();
        families[latent.index()] = reached.union_of(|node| families[node.index()]);
    }
    families
}

/// A measured node brings itself. A latent brings its measured causes, and the families of all that
/// shares a hidden cause with it.
fn brought_by_tail(view: &GraphView, families: &[NodeSet], node: NodeId) -> NodeSet {
    if !view.latents.contains(node) {
        return NodeSet::of(node);
    }
    let drawn = view.graph.drawn();
    let brought = |latent| {
        let sharers = drawn.siblings(latent) | NodeSet::of(latent);
        drawn.parents(latent) | sharers.union_of(|sharer| families[sharer.index()])
    };
    breadth_first(node, |latent| drawn.parents(latent) & view.latents).map(brought).collect()
}

fn toggled(drawn: &Admg, edge: Edge) -> Admg {
    let mut after = drawn.clone();
    after.set(edge, !drawn.has(edge));
    after
}

fn is_identified(view: &GraphView, drawn: &Admg) -> bool {
    view.colluding(&drawn.project(view.latents)).is_empty()
}

/// The families that decide which odds-ratio terms there are and what each depends on.
fn terms(view: &GraphView, drawn: &Admg) -> std::collections::HashSet<NodeSet> {
    let all: Vec<NodeSet> = view.families(&drawn.project(view.latents)).collect();
    let inside = |a: NodeSet, b: NodeSet| a != b && (a - b).is_empty();
    all.iter().copied().filter(|&a| !all.iter().any(|&b| inside(a, b))).collect()
}

/// A minimal set of `latents` without whose edges `holds` is true.
fn fewest_removed(
    drawn: &Admg,
    latents: NodeSet,
    holds: impl Fn(&Admg) -> bool,
) -> Option<Vec<NodeId>> {
    let holds_without = |removed: NodeSet| {
        let mut rest = drawn.clone();
        removed.iter().for_each(|latent| rest.cut_children(latent));
        holds(&rest)
    };
    let fewer = |removed: NodeSet, latent| {
        let rest = removed - NodeSet::of(latent);
        if holds_without(rest) { rest } else { removed }
    };
    holds_without(latents).then(|| latents.iter().fold(latents, fewer).iter().collect())
}
