//! Random legal graphs, and a search of all their paths to check the fast rules against.

use lacuna::graph::{Edge, EdgeKind, Graph, NodeId, Role};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy)]
pub struct Shape {
    pub partial: usize,
    pub observed: usize,
    pub latents: usize,
    /// The chance of each directed edge. A variable censors itself a tenth as often.
    pub directed: f64,
    pub bidirected: f64,
}

impl Shape {
    pub fn draw(self, rng: &mut ChaCha8Rng) -> Graph {
        let mut graph = Graph::default();
        for number in 1..=self.partial + self.observed {
            graph.add_variable(&format!("v{number}"), number <= self.partial).unwrap();
        }
        for _ in 0..self.latents {
            graph.add_latent(&graph.free_latent_name()).unwrap();
        }
        let mut edges = all_cells(&graph);
        edges.shuffle(rng);
        for edge in edges {
            let chance = match edge.kind {
                EdgeKind::Directed if graph.role(edge.to) == Role::Latent => self.directed / 4.0,
                EdgeKind::Directed => self.directed,
                EdgeKind::Bidirected => self.bidirected / 2.0,
            };
            let own = graph.indicator_of(edge.from) == Some(edge.to);
            if rng.random_bool(if own { chance / 10.0 } else { chance }) {
                // An illegal edge is simply left out.
                let _ = graph.add_edge(edge);
            }
        }
        graph
    }
}

/// Every cell of the edge matrix, of both kinds, the diagonal included.
pub fn all_cells(graph: &Graph) -> Vec<Edge> {
    let pairs = graph.ids().flat_map(|from| graph.ids().map(move |to| (from, to)));
    pairs.flat_map(|(from, to)| [Edge::directed(from, to), Edge::bidirected(from, to)]).collect()
}

/// Whether some path without a repeated node joins `from` to `to` in the drawn graph, with every
/// inner node passing `open(node, is_collider)`.
pub fn has_path(
    graph: &Graph,
    from: NodeId,
    to: NodeId,
    open: &dyn Fn(NodeId, bool) -> bool,
) -> bool {
    let edges: Vec<Edge> = graph.edges().collect();
    extend(&edges, &mut vec![from], false, to, open)
}

fn extend(
    edges: &[Edge],
    path: &mut Vec<NodeId>,
    arrived_by_head: bool,
    to: NodeId,
    open: &dyn Fn(NodeId, bool) -> bool,
) -> bool {
    let here = path[path.len() - 1];
    if here == to {
        return true;
    }
    edges.iter().filter(|edge| edge.from == here || edge.to == here).any(|edge| {
        let next = if edge.from == here { edge.to } else { edge.from };
        let head_at = |node| edge.kind == EdgeKind::Bidirected || edge.to == node;
        if path.contains(&next) || (path.len() > 1 && !open(here, arrived_by_head && head_at(here)))
        {
            return false;
        }
        path.push(next);
        let found = extend(edges, path, head_at(next), to, open);
        path.pop();
        found
    })
}

/// Whether `node` or anything that it causes passes `test`.
pub fn leads_to(graph: &Graph, node: NodeId, test: &dyn Fn(NodeId) -> bool) -> bool {
    let mut out = graph.edges().filter(|edge| edge.kind == EdgeKind::Directed && edge.from == node);
    test(node) || out.any(|edge| leads_to(graph, edge.to, test))
}

/// Whether `a` and `b` are dependent given the nodes that pass `given`, by the definition.
pub fn m_connected(graph: &Graph, a: NodeId, b: NodeId, given: &dyn Fn(NodeId) -> bool) -> bool {
    let opens: Vec<bool> = graph.ids().map(|node| leads_to(graph, node, given)).collect();
    has_path(graph, a, b, &|node, collider| {
        if collider { opens[node.index()] } else { !given(node) }
    })
}
