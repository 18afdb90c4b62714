use lacuna::graph::NodeSet;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::graph;
use super::random::{Shape, m_connected};

#[test]
fn latents_project_to_directed_and_bidirected_edges() {
    let g = graph("{U V W} [latent]; a -> U -> V -> b; U -> c; d <-> V; e -> W <- f");
    let labels: Vec<String> = g.projection().edges().map(|edge| g.edge_label(edge)).collect();
    assert_eq!(labels, ["a -> b", "a -> c", "b <-> c", "b <-> d"]);
}

#[test]
fn m_separation_agrees_with_a_search_of_all_paths_before_and_after_projection() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let shape = Shape { partial: 2, observed: 3, latents: 2, directed: 0.16, bidirected: 0.05 };
    let mut separated = 0;
    for _ in 0..2000 {
        let g = shape.draw(&mut rng);
        let [a, b] =
            [rng.random_range(0..3), rng.random_range(3..7)].map(|at| g.id_at(at).unwrap());
        let others = g.variables() | g.indicators();
        let given: NodeSet =
            others.iter().filter(|&n| n != a && n != b && rng.random_bool(0.4)).collect();
        let expected = !m_connected(&g, a, b, &|node| given.contains(node));
        for admg in [g.drawn(), &g.projection()] {
            let walk = admg.connecting_walk(NodeSet::of(a), NodeSet::of(b), given);
            assert_eq!(walk.is_none(), expected, "{g}");
        }
        separated += usize::from(expected);
    }
    assert!((400..1600).contains(&separated), "{separated}");
}

#[test]
fn each_projected_edge_traces_back_to_drawn_edges_that_give_it() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let shape = Shape { partial: 2, observed: 2, latents: 4, directed: 0.3, bidirected: 0.08 };
    for _ in 0..200 {
        let g = shape.draw(&mut rng);
        for edge in g.projection().edges() {
            let behind = g.drawn().edges_behind(edge, g.latents());
            let mut part = g.drawn().clone();
            g.edges().for_each(|drawn| part.set(drawn, behind.contains(&drawn)));
            assert!(part.project(g.latents()).has(edge), "{} in {g}", g.edge_label(edge));
        }
    }
}

#[test]
fn of_the_shortest_paths_the_one_with_the_earliest_last_nodes_is_taken() {
    for edges in ["{U V} -> b; V <- W <- a -> X -> U", "a -> {X W}; W -> V -> b; X -> U -> b"] {
        let g = graph(&format!("a; b; {{Y Z U V W X}} [latent]; a -> Y -> Z -> W; {edges}"));
        let edge = g.parse_edge("a -> b").unwrap();
        let path = g.drawn().edges_behind(edge, g.latents());
        assert_eq!(g.walk_label(edge.from, &path), "a -> X -> U -> b");
    }
}
