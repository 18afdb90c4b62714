//! An acyclic directed mixed graph on bit sets: latent projection, families and m-separation.

use super::{Edge, EdgeKind, NodeId, NodeSet, breadth_first};

/// The edges of a [`Graph`](super::Graph), or of a projection of it, under the same node ids.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Admg {
    nodes: NodeSet,
    links: Vec<Links>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Links {
    parents: NodeSet,
    children: NodeSet,
    siblings: NodeSet,
}

/// A component under bidirected edges. Two nodes are joined by a path of colliders exactly when
/// some district's family holds both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct District {
    pub members: NodeSet,
    /// The members and all their parents.
    pub family: NodeSet,
}

impl Admg {
    pub(super) fn with_nodes(count: usize) -> Self {
        Self { nodes: (0..count).map(NodeId::at).collect(), links: vec![Links::default(); count] }
    }

    pub(crate) fn nodes(&self) -> NodeSet {
        self.nodes
    }

    pub(crate) fn parents(&self, node: NodeId) -> NodeSet {
        self.links[node.index()].parents
    }

    pub(crate) fn children(&self, node: NodeId) -> NodeSet {
        self.links[node.index()].children
    }

    /// The nodes joined to `node` by a bidirected edge.
    pub(crate) fn siblings(&self, node: NodeId) -> NodeSet {
        self.links[node.index()].siblings
    }

    pub(crate) fn neighbours(&self, node: NodeId) -> NodeSet {
        self.parents(node) | self.children(node) | self.siblings(node)
    }

    pub(crate) fn has(&self, edge: Edge) -> bool {
        match edge.kind {
            EdgeKind::Directed => self.children(edge.from).contains(edge.to),
            EdgeKind::Bidirected => self.siblings(edge.from).contains(edge.to),
        }
    }

    /// Adds or removes an edge. The caller keeps the graph acyclic.
    pub(crate) fn set(&mut self, edge: Edge, present: bool) {
        let change = if present { NodeSet::insert } else { NodeSet::remove };
        let (from, to) = (edge.from.index(), edge.to.index());
        if edge.kind == EdgeKind::Directed {
            change(&mut self.links[from].children, edge.to);
            change(&mut self.links[to].parents, edge.from);
        } else {
            change(&mut self.links[from].siblings, edge.to);
            change(&mut self.links[to].siblings, edge.from);
        }
    }

    /// Removes the directed edges that leave `node`.
    pub(crate) fn cut_children(&mut self, node: NodeId) {
        self.children(node).iter().for_each(|child| self.set(Edge::directed(node, child), false));
    }

    /// Removes the edges with an arrowhead at `node`, as setting it from outside does.
    pub(crate) fn cut_arrowheads(&mut self, node: NodeId) {
        self.parents(node).iter().for_each(|parent| self.set(Edge::directed(parent, node), false));
        self.siblings(node).iter().for_each(|other| self.set(Edge::bidirected(other, node), false));
    }

    /// Every edge, ordered by its first node.
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.nodes.iter().flat_map(|from| {
            let later = self.siblings(from).iter().filter(move |&to| to > from);
            let directed = self.children(from).iter().map(move |to| Edge::directed(from, to));
            directed.chain(later.map(move |to| Edge::bidirected(from, to)))
        })
    }

    /// `nodes` and everything with a directed path to one of them.
    pub(crate) fn ancestors(&self, nodes: NodeSet) -> NodeSet {
        nodes.closure(|node| self.parents(node))
    }

    /// `nodes` and everything that a directed path from one of them reaches.
    pub(crate) fn descendants(&self, nodes: NodeSet) -> NodeSet {
        nodes.closure(|node| self.children(node))
    }

    /// Parents before children, and otherwise the graph's own order. petgraph's sort breaks ties
    /// another way, and this order decides the random numbers of a simulation and the order of visits.
    pub(crate) fn topological_order(&self) -> Vec<NodeId> {
        let mut left = self.nodes;
        std::iter::from_fn(|| {
            let next = left.iter().find(|&node| !self.parents(node).meets(left))?;
            left.remove(next);
            Some(next)
        })
        .collect()
    }

    /// The latent projection that removes `hidden`.
    pub(crate) fn project(&self, hidden: NodeSet) -> Self {
        let mut projected = self.clone();
        (hidden & self.nodes).iter().for_each(|node| projected.eliminate(node));
        projected
    }

    fn eliminate(&mut self, node: NodeId) {
        let Links { parents, children, siblings } = std::mem::take(&mut self.links[node.index()]);
        let gone = NodeSet::of(node);
        self.nodes -= gone;
        for parent in parents.iter() {
            let links = &mut self.links[parent.index()];
            links.children = (links.children | children) - gone;
        }
        for sibling in siblings.iter() {
            let links = &mut self.links[sibling.index()];
            links.siblings = (links.siblings | children) - gone - NodeSet::of(sibling);
        }
        for child in children.iter() {
            let links = &mut self.links[child.index()];
            links.parents = (links.parents | parents) - gone;
            links.siblings = (links.siblings | siblings | children) - NodeSet::of(child);
        }
    }

    /// The district of `node` in the subgraph on `within`.
    pub(crate) fn district_within(&self, node: NodeId, within: NodeSet) -> District {
        let members = NodeSet::of(node).closure(|member| self.siblings(member) & within);
        let family = members | members.union_of(|member| self.parents(member));
        District { members, family: family & within }
    }

    /// The districts that hold any of `nodes`, each once.
    pub(crate) fn districts(&self, nodes: NodeSet) -> impl Iterator<Item = District> {
        let mut left = nodes & self.nodes;
        std::iter::from_fn(move || {
            let district = self.district_within(left.first()?, self.nodes);
            left -= district.members;
            Some(district)
        })
    }

    /// Every other node that shares a family with `node`: given these, it is independent of the rest.
    pub(crate) fn blanket(&self, node: NodeId) -> NodeSet {
        let districts = self.districts(self.children(node) | NodeSet::of(node));
        districts.map(|district| district.family).collect::<NodeSet>() - NodeSet::of(node)
    }

    /// The edges of a shortest walk from `a` to `b` that `given` leaves open. There is none
    /// exactly when the three sets, which are disjoint, are m-separated.
    pub(crate) fn connecting_walk(
        &self,
        a: NodeSet,
        b: NodeSet,
        given: NodeSet,
    ) -> Option<Vec<Edge>> {
        self.walk(a, b, given, self.nodes - given)
    }

    /// The edges, in order, of a shortest walk from `starts` to `ends` whose colliders all lie in
    /// `colliders` and whose other inner nodes all lie in `passable`. Which edges may leave a node
    /// depends on the edge that reached it, and petgraph has no such search.
    pub(crate) fn walk(
        &self,
        starts: NodeSet,
        ends: NodeSet,
        colliders: NodeSet,
        passable: NodeSet,
    ) -> Option<Vec<Edge>> {
        struct Hop {
            node: NodeId,
            by_arrowhead: bool,
            after: Option<(usize, Edge)>,
        }
        let mut steps: Vec<Hop> =
            starts.iter().map(|node| Hop { node, by_arrowhead: false, after: None }).collect();
        let mut seen = [starts; 2];
        let mut place = 0;
        while let Some(&Hop { node, by_arrowhead, after }) = steps.get(place) {
            if ends.contains(node) {
                let trail = std::iter::successors(after, |&(before, _)| steps[before].after);
                let mut edges: Vec<Edge> = trail.map(|(_, edge)| edge).collect();
                edges.reverse();
                return Some(edges);
            }
            let passes = after.is_none() || passable.contains(node);
            let leaves_by_arrowhead = if by_arrowhead { colliders.contains(node) } else { passes };
            let mut reach = |next: NodeSet, by_arrowhead: bool, edge: &dyn Fn(NodeId) -> Edge| {
                let seen = &mut seen[usize::from(by_arrowhead)];
                for node in (next - *seen).iter() {
                    steps.push(Hop { node, by_arrowhead, after: Some((place, edge(node))) });
                }
                *seen |= next;
            };
            if passes {
                reach(self.children(node), true, &|child| Edge::directed(node, child));
            }
            if leaves_by_arrowhead {
                reach(self.parents(node), false, &|parent| Edge::directed(parent, node));
                reach(self.siblings(node), true, &|sibling| Edge::bidirected(node, sibling));
            }
            place += 1;
        }
        None
    }

    /// The edges of a shortest directed path whose inner nodes all lie in `through`.
    pub(crate) fn directed_path(
        &self,
        from: NodeId,
        to: NodeId,
        through: NodeSet,
    ) -> Option<Vec<Edge>> {
        let mut nearer = Vec::new();
        let first = breadth_first(to, |node| self.parents(node) & through)
            .inspect(|&node| nearer.push(node))
            .find(|&node| self.children(from).contains(node))?;
        // The search came to each node from the earliest of its children.
        let onward = |edge: &Edge| {
            let next = nearer.iter().find(|&&node| self.children(edge.to).contains(node))?;
            Some(Edge::directed(edge.to, *next))
        };
        Some(std::iter::successors(Some(Edge::directed(from, first)), onward).collect())
    }

    /// The edges of this graph that give rise to `edge` once `hidden` is projected out.
    pub(crate) fn edges_behind(&self, edge: Edge, hidden: NodeSet) -> Vec<Edge> {
        if self.has(edge) {
            return vec![edge];
        }
        if edge.kind == EdgeKind::Directed {
            return self.directed_path(edge.from, edge.to, hidden).unwrap_or_default();
        }
        // Without the edges that leave its ends, only walks with an arrowhead at both remain.
        let mut into_ends = self.clone();
        [edge.from, edge.to].into_iter().for_each(|end| into_ends.cut_children(end));
        let [start, end] = [edge.from, edge.to].map(NodeSet::of);
        into_ends.walk(start, end, NodeSet::EMPTY, hidden).unwrap_or_default()
    }
}
