//! What toggling each edge would do to the full law, for a whole edge matrix at once.

use super::full_law;
use super::recorded::Breaches;
use super::view::{View, edges_behind};
use crate::graph::{Admg, Edge, EdgeKind, Graph, NodeId, NodeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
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
pub enum LatentEffect {
    /// The toggle changes no fitted term, though it would without them.
    Absorbs(Vec<NodeId>),
    /// The toggle loses the full law, though it would not without them.
    Loses(Vec<NodeId>),
}

impl LatentEffect {
    pub fn latents(&self) -> &[NodeId] {
        let (Self::Absorbs(latents) | Self::Loses(latents)) = self;
        latents
    }

    pub fn sentence(&self, graph: &Graph, edge: Edge) -> String {
        let latents: NodeSet = self.latents().iter().copied().collect();
        let tied = latents.iter().fold(NodeSet::EMPTY, |all, id| all | graph.drawn().children(id));
        let view = View::new(graph, None);
        let (label, names, tied) =
            (graph.edge_label(edge), view.listed(latents), view.listed(tied));
        let (noun, verb) = if latents.len() == 1 { ("cause", "ties") } else { ("causes", "tie") };
        let because = format!("the hidden {noun} {names} {verb} {tied} together");
        match self {
            Self::Absorbs(_) => {
                format!("{label} makes no difference to the fit, because {because}.")
            }
            Self::Loses(_) => format!("{label} loses the full law only because {because}."),
        }
    }
}

/// Made once for a graph, after which [`Preview::effect`] takes a few machine operations.
#[derive(Clone, Debug)]
pub struct Preview {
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
    at_head: Option<Members>,
    /// What a tail here adds to that family.
    at_tail: Members,
}

/// The partially observed variables and the indicators in a family.
#[derive(Clone, Copy, Debug)]
struct Members {
    variables: u64,
    indicators: u64,
}

impl Members {
    fn collude_with(self, other: Self) -> bool {
        (self.variables | other.variables) & (self.indicators | other.indicators) != 0
    }
}

impl Preview {
    pub fn new(graph: &Graph) -> Self {
        let (view, drawn, projection) = (View::new(graph, None), graph.drawn(), graph.projection());
        let colluding = view.any_colluding_walk(&projection);
        // An edge whose removal ends every colluding path lies on this one.
        let candidates =
            colluding.iter().flat_map(|(_, walk)| edges_behind(drawn, &projection, walk));
        let restoring =
            candidates.filter(|&edge| is_identified(&view, &toggled(drawn, edge))).collect();

        let families = families_at_heads(&view, &projection);
        let members = |nodes| Members {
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

    pub fn effect(&self, edge: Edge) -> Effect {
        if self.drawn.has(edge) {
            let restores = match &self.breaches {
                Some(breaches) => !self.identified && !breaches.any_in(&toggled(&self.drawn, edge)),
                None => self.restoring.contains(&Edge::new(edge.from, edge.to, edge.kind)),
            };
            return if restores { Effect::Restores } else { Effect::Keeps };
        }
        let (from, to) = (&self.nodes[edge.from.index()], &self.nodes[edge.to.index()]);
        let (legal, brought) = match edge.kind {
            EdgeKind::Directed => (from.legal_directed, Some(from.at_tail)),
            EdgeKind::Bidirected => (from.legal_bidirected, from.at_head),
        };
        if !legal.contains(edge.to) {
            return Effect::Illegal;
        }
        let colludes = match &self.breaches {
            Some(breaches) => breaches.any_in(&toggled(&self.drawn, edge)),
            None => brought.zip(to.at_head).is_some_and(|(a, b)| a.collude_with(b)),
        };
        if self.identified && colludes { Effect::Loses } else { Effect::Keeps }
    }

    /// What toggling one edge of the previewed graph would do.
    pub fn sentence(&self, graph: &Graph, edge: Edge) -> String {
        let verb = if graph.has_edge(edge) { "Removing" } else { "Adding" };
        let outcome = match self.effect(edge) {
            Effect::Illegal => {
                return graph
                    .refusal(edge)
                    .map_or_else(String::new, |refusal| format!("{refusal}."));
            }
            Effect::Loses => {
                let mut after = graph.clone();
                let paths = after.add_edge(edge).map(|()| match after.is_recorded() {
                    true => super::identify(&after, None, None).full_law.colluding_paths,
                    false => full_law::paths(&View::new(&after, None), &after.projection()),
                });
                match paths.into_iter().flatten().min_by_key(|path| path.nodes.len()) {
                    Some(path) => {
                        format!("loses the full law: {} {}", path.kind.words(), path.label)
                    }
                    None => "needs the true-values reading".to_owned(),
                }
            }
            Effect::Restores => "restores the full law".to_owned(),
            Effect::Keeps if self.identified => "keeps the full law identified".to_owned(),
            Effect::Keeps => "leaves the full law not identified".to_owned(),
        };
        format!("{verb} {} {outcome}.", graph.edge_label(edge))
    }

    /// Whether latents absorb the toggle of one edge of the previewed graph, or are why it loses the
    /// full law. It costs a few projections, so ask for the cell in hand rather than for all.
    pub fn latent_effect(&self, graph: &Graph, edge: Edge) -> Option<LatentEffect> {
        let view = View::new(graph, None);
        let others = view.latents - NodeSet::of(edge.from) - NodeSet::of(edge.to);
        if others.is_empty() || !self.identified || graph.is_recorded() {
            return None;
        }
        match self.effect(edge) {
            Effect::Loses => {
                let harmless = |drawn: &Admg| is_identified(&view, &toggled(drawn, edge));
                fewest_removed(graph.drawn(), others, harmless).map(LatentEffect::Loses)
            }
            Effect::Keeps => {
                let matters =
                    |drawn: &Admg| terms(&view, drawn) != terms(&view, &toggled(drawn, edge));
                if matters(graph.drawn()) {
                    return None;
                }
                fewest_removed(graph.drawn(), others, matters).map(LatentEffect::Absorbs)
            }
            Effect::Illegal | Effect::Restores => None,
        }
    }
}

/// For each node, the family of the measured nodes that an arrowhead at it reaches.
fn families_at_heads(view: &View, projection: &Admg) -> Vec<NodeSet> {
    let mut families = vec![NodeSet::EMPTY; view.graph.node_count()];
    for district in projection.districts(projection.nodes()) {
        district.members.iter().for_each(|node| families[node.index()] = district.family);
    }
    let drawn = view.graph.drawn();
    let mut left = view.latents;
    while let Some(latent) = left.iter().find(|&latent| !drawn.children(latent).meets(left)) {
        let reached = drawn.children(latent).iter().map(|child| families[child.index()]);
        families[latent.index()] = reached.fold(NodeSet::EMPTY, |all, family| all | family);
        left.remove(latent);
    }
    families
}

/// A measured node brings itself. A latent brings its measured causes, and the families of all that
/// shares a hidden cause with it.
fn brought_by_tail(view: &View, families: &[NodeSet], node: NodeId) -> NodeSet {
    let drawn = view.graph.drawn();
    let (mut brought, mut waiting) = (NodeSet::of(node), NodeSet::of(node) & view.latents);
    while let Some(latent) = waiting.pop() {
        waiting |= (drawn.parents(latent) & view.latents) - brought;
        brought |= drawn.parents(latent);
        for sharer in (drawn.siblings(latent) | NodeSet::of(latent)).iter() {
            brought |= families[sharer.index()];
        }
    }
    brought
}

fn toggled(drawn: &Admg, edge: Edge) -> Admg {
    let mut after = drawn.clone();
    after.set(edge, !drawn.has(edge));
    after
}

fn is_identified(view: &View, drawn: &Admg) -> bool {
    view.colluding(&drawn.project(view.latents)).is_empty()
}

/// The families that decide which odds-ratio terms there are and what each depends on.
fn terms(view: &View, drawn: &Admg) -> std::collections::HashSet<NodeSet> {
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
        for latent in removed.iter() {
            let children = drawn.children(latent).iter();
            children.for_each(|child| rest.set(Edge::directed(latent, child), false));
        }
        holds(&rest)
    };
    let fewer = |removed: NodeSet, latent| {
        let rest = removed - NodeSet::of(latent);
        if holds_without(rest) { rest } else { removed }
    };
    holds_without(latents).then(|| latents.iter().fold(latents, fewer).iter().collect())
}
