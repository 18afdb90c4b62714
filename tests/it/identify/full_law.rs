//! The full-law verdict, its repairs and the preview of toggles, against brute force.

use lacuna::graph::{Edge, Graph, Preset, Role};
use lacuna::identify::{LatentEffect, PathKind, Preview, ToggleEffect, identify, mechanism};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::judged;
use crate::it::graph::graph;
use crate::it::graph::random::{Shape, all_cells, m_connected};

fn graphs(seed: u64, count: usize) -> impl Iterator<Item = Graph> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(move |_| {
        let (partial, latents) = (rng.random_range(2..5), rng.random_range(0..4));
        let directed = rng.random_range(0.08..0.3);
        Shape { partial, observed: 1, latents, directed, bidirected: 0.04 }.draw(&mut rng)
    })
}

/// The variables that depend on their own indicator given every other measured node.
fn colluding_by_brute_force(g: &Graph) -> Vec<String> {
    let colludes = |&variable: &_| {
        let indicator = g.indicator_of(variable).unwrap();
        let given = |node| node != variable && node != indicator && g.role(node) != Role::Latent;
        m_connected(g, variable, indicator, &given)
    };
    g.names(g.partial().iter().filter(colludes).collect())
}

fn without(g: &Graph, edges: impl IntoIterator<Item = Edge>) -> Graph {
    let mut rest = g.clone();
    edges.into_iter().for_each(|edge| assert!(rest.remove_edge(edge)));
    rest
}

#[test]
fn verdicts_match_a_search_of_all_paths_on_random_graphs_with_latents() {
    let mut identified = 0;
    for g in graphs(4, 3000) {
        let found = identify(&g, None, None).full_law;
        let variables: Vec<&str> =
            found.colluding_paths.iter().map(|path| &*path.variable).collect();
        assert_eq!(variables, colluding_by_brute_force(&g), "{g}");
        assert_eq!(found.verdict.is_identified(), variables.is_empty());
        identified += usize::from(variables.is_empty());
        for path in &found.colluding_paths {
            let lit = without(&g, g.edges().filter(|edge| !path.highlight.edges.contains(edge)));
            assert!(colluding_by_brute_force(&lit).contains(&path.variable), "{g}");
        }
    }
    assert!((600..2400).contains(&identified), "{identified}");
}

#[test]
fn repairs_restore_the_full_law_are_minimal_and_start_with_a_smallest() {
    let restores = |g: &Graph, edges: &[Edge]| mechanism(&without(g, edges.to_vec())).is_some();
    for g in graphs(5, 600).filter(|g| mechanism(g).is_none()) {
        let repairs = identify(&g, None, None).full_law.repairs;
        for edges in repairs.iter().map(|repair| &repair.edges) {
            assert!(restores(&g, edges), "{g}");
            for spared in 0..edges.len() {
                assert!(!restores(&g, &[&edges[..spared], &edges[spared + 1..]].concat()), "{g}");
            }
        }
        let by_one = g.edges().any(|edge| restores(&g, &[edge]));
        let by_two = || g.edges().any(|a| g.edges().any(|b| a < b && restores(&g, &[a, b])));
        let smallest = if by_one { 1 } else { 3 - usize::from(by_two()) };
        assert_eq!(repairs[0].edges.len().min(3), smallest, "{g}");
    }
}

#[test]
fn the_preview_matches_toggling_every_cell() {
    let mut seen = [0; 4];
    for g in graphs(6, 400) {
        let (preview, before) = (Preview::new(&g), mechanism(&g).is_some());
        for edge in all_cells(&g) {
            let mut after = g.clone();
            let expected = match after.toggle(edge).map(|_| (before, mechanism(&after).is_some())) {
                Err(_) => ToggleEffect::Illegal,
                Ok((true, false)) => ToggleEffect::Loses,
                Ok((false, true)) => ToggleEffect::Restores,
                Ok(_) => ToggleEffect::Keeps,
            };
            assert_eq!(preview.effect(edge), expected, "{} in {g}", g.edge_label(edge));
            seen[expected as usize] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn paths_are_named_for_what_they_are() {
    for (text, kind, label) in [
        ("U [latent]; U -> {x R_x}", PathKind::SelfCensoring, "x <-> R_x"),
        ("y; x -> R_y <- R_x", PathKind::Colluder, "x -> R_y <- R_x"),
        ("y; x -> R_y <-> R_x", PathKind::Longer, "x -> R_y <-> R_x"),
        ("x -> z <-> R_x", PathKind::Longer, "x -> z <-> R_x"),
    ] {
        let path = &judged(text).full_law.colluding_paths[0];
        assert_eq!((path.kind, &*path.label), (kind, label));
    }
}

#[test]
fn a_shared_latent_absorbs_toggles_or_is_why_they_lose() {
    let g = graph("a; b; c; {U V} [latent]; z -> {R_a R_b}; U -> {R_a R_b}; V -> {z c}; R_c");
    let effect = |edge| Preview::new(&g).latent_effect(&g, g.parse_edge(edge).unwrap());
    let shared = vec![g.find("U").unwrap()];
    assert_eq!(effect("z -> R_a"), Some(LatentEffect::Absorbs(shared.clone())));
    assert_eq!(effect("R_a -> R_b"), Some(LatentEffect::Absorbs(shared.clone())));
    assert_eq!(effect("R_a <-> R_b"), Some(LatentEffect::Implies(shared.clone())));
    assert_eq!(effect("a -> R_b"), Some(LatentEffect::Loses(shared)));
    for unaffected in ["a -> R_a", "c -> R_a", "a -> b", "R_a -> a"] {
        assert_eq!(effect(unaffected), None, "{unaffected}");
    }
}

#[test]
fn the_largest_graphs_get_every_verdict() {
    let columns: Vec<(String, bool)> = (0..128).map(|n| (format!("v{n}"), n % 2 == 1)).collect();
    let query = lacuna::identify::Query::new(&["v127"], &["v1"]);
    for preset in Preset::ALL {
        let found = identify(&Graph::preset(preset, &columns).unwrap(), Some(&query), None);
        assert!(found.full_law.verdict.is_identified(), "{preset}");
        assert!(found.target_law.verdict.is_identified(), "{preset}");
        assert!(found.target_law.formula().unwrap().text.concat().contains("p("), "{preset}");
        assert!(found.estimand.unwrap().verdict.is_identified(), "{preset}");
    }
}
