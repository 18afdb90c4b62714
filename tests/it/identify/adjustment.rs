//! Adjustment sets against brute force. The judge is arithmetic: a set is valid if weighting by it gives the
//! true mean under every treatment, in an exact law with random tables.

use itertools::Itertools;
use lacuna::graph::Graph;
use lacuna::identify::{Adjustment, CausalQuery, Confounder, adjustment};
use lacuna::notice::Confounding;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::it::graph::graph;

/// Binary nodes in causal order, the latents first. A set of nodes is a mask, and so is a cell of the law.
struct World {
    latents: usize,
    parents: Vec<usize>,
    /// Each node's chance of being 1, by its parents' values.
    tables: Vec<Vec<f64>>,
    partial: usize,
    treatments: Vec<usize>,
    outcome: usize,
    graph: Graph,
}

fn members(mask: usize) -> impl Iterator<Item = usize> + Clone {
    (0..16).filter(move |node| mask >> node & 1 == 1)
}

fn mask(nodes: impl IntoIterator<Item = usize>) -> usize {
    nodes.into_iter().map(|node| 1 << node).sum()
}

fn name(node: usize) -> String {
    format!("n{node}")
}

fn nodes(names: &[String]) -> usize {
    mask(names.iter().map(|name| name[1..].parse::<usize>().unwrap()))
}

impl World {
    fn new(seed: u64, treatments: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let latents = rng.random_range(0..=2);
        let count = latents + rng.random_range(treatments + 2..=6);
        let (density, mut parents) = (rng.random_range(0.3..0.7), vec![0; count]);
        let mut text = (latents..count).map(name).collect_vec();
        for (from, to) in (latents..count).tuple_combinations().filter(|_| rng.random_bool(density))
        {
            parents[to] |= 1 << from;
            text.push(format!("n{from} -> n{to}"));
        }
        for latent in 0..latents {
            let size = rng.random_range(2..=3);
            let children = (latents..count).sample(&mut rng, size);
            children.iter().for_each(|&child| parents[child] |= 1 << latent);
            text.push(match children[..] {
                [a, b] if rng.random_bool(0.5) => format!("n{a} <-> n{b}"),
                _ => format!(
                    "n{latent} [latent]; n{latent} -> {{{}}}",
                    children.into_iter().map(name).join(" ")
                ),
            });
        }
        let partial = mask((latents..count).filter(|_| rng.random_bool(0.4)));
        text.extend(members(partial).map(|node| format!("R_n{node}")));
        let mut ends = (latents..count).sample(&mut rng, treatments + 1);
        ends.sort_unstable();
        let mut table = |_| (0..1 << count).map(|_| rng.random_range(0.1..0.9)).collect();
        let tables = (0..count).map(&mut table).collect();
        let (outcome, graph) = (ends.pop().unwrap(), graph(&text.join("; ")));
        Self { latents, parents, tables, partial, treatments: ends, outcome, graph }
    }

    /// The chance of a cell, with the nodes of `set` taken as given from outside.
    fn chance(&self, cell: usize, set: usize) -> f64 {
        let factor = |node: usize| {
            let one = self.tables[node][cell & self.parents[node]];
            if cell >> node & 1 == 1 { one } else { 1.0 - one }
        };
        (0..self.parents.len()).filter(|node| set >> node & 1 == 0).map(factor).product()
    }

    fn is_valid(&self, sets: &[usize]) -> bool {
        let (cells, treated) = (0..1 << self.parents.len(), mask(self.treatments.clone()));
        let law = cells.clone().map(|cell| self.chance(cell, 0)).collect_vec();
        let margin = |of: usize| {
            let mut sums = vec![0.0; law.len()];
            cells.clone().for_each(|cell| sums[cell & of] += law[cell]);
            move |cell: usize| sums[cell & of]
        };
        let (mut weighted, mut earlier) = (law.clone(), 0);
        for (treatment, set) in self.treatments.iter().zip(sets) {
            let (given, joint) = (margin(set | earlier), margin(set | earlier | 1 << treatment));
            cells.clone().for_each(|cell| weighted[cell] *= given(cell) / joint(cell));
            earlier |= 1 << treatment;
        }
        let mut errors = vec![0.0; law.len()];
        for cell in cells.filter(|cell| cell >> self.outcome & 1 == 1) {
            errors[cell & treated] += weighted[cell] - self.chance(cell, treated);
        }
        errors.iter().all(|error| error.abs() < 1e-13)
    }

    /// Every set of the other variables.
    fn sets(&self) -> Vec<usize> {
        let others = (self.latents..self.parents.len())
            .filter(|it| *it != self.outcome && !self.treatments.contains(it));
        others.powerset().map(mask).collect()
    }

    fn descendants(&self, of: usize) -> usize {
        (0..self.parents.len())
            .fold(of, |all, node| all | usize::from(self.parents[node] & all != 0) << node)
    }

    fn judged(&self, named: Option<usize>) -> Adjustment {
        let confounder = |node| Confounder { name: name(node), after: Vec::new() };
        let query = CausalQuery {
            outcome: name(self.outcome),
            treatments: self.treatments.iter().copied().map(name).collect(),
            named: named.map(|set| members(set).map(confounder).collect()),
            ..CausalQuery::default()
        };
        adjustment(&self.graph, &query, None).unwrap()
    }

    fn has_effect(&self) -> bool {
        self.treatments.iter().all(|it| self.descendants(1 << it) >> self.outcome & 1 == 1)
    }
}

#[test]
fn a_set_is_found_exactly_when_one_is_valid_and_has_the_fewest_partly_observed_variables() {
    let (mut found, mut lost, mut with_gaps) = (0, 0, 0);
    for seed in 0..1500 {
        let world = World::new(seed, 1);
        let (own, graph) = (world.judged(None), &world.graph);
        let valid = world.sets().into_iter().filter(|&set| world.is_valid(&[set]));
        let gaps = |set: usize| (set & world.partial).count_ones();
        match valid.map(gaps).min() {
            Some(fewest) => {
                assert!(
                    own.fault.is_none() && world.is_valid(&[nodes(own.all())]),
                    "{own:?}\n{graph}"
                );
                assert_eq!(gaps(nodes(own.all())), fewest, "{own:?}\n{graph}");
                (found, with_gaps) = (found + 1, with_gaps + usize::from(fewest > 0));
            }
            None => {
                assert!(matches!(own.fault, Some(Confounding::NoSet { .. })), "{own:?}\n{graph}");
                assert!(!own.path.is_empty() && own.path.iter().all(|&edge| graph.has_edge(edge)));
                lost += 1;
            }
        }
    }
    assert!(found > 500 && lost > 200 && with_gaps > 50, "{found} {lost} {with_gaps}");
}

#[test]
fn a_named_set_is_accepted_exactly_when_it_is_valid() {
    for world in (0..400).map(|seed| World::new(seed, 1)).filter(World::has_effect) {
        for set in world.sets() {
            let own = world.judged(Some(set));
            assert_eq!(own.fault.is_none(), world.is_valid(&[set]), "{own:?}\n{}", world.graph);
        }
    }
}

#[test]
fn treatments_in_turn_get_sets_exactly_when_earlier_variables_give_valid_ones() {
    let (mut varying, mut lost) = (0, 0);
    for world in (0..900).map(|seed| World::new(seed, 2 + usize::from(seed % 3 == 0))) {
        let (own, graph) = (world.judged(None), &world.graph);
        let sets = own.confounders.iter().map(|set| nodes(set)).collect_vec();
        if own.fault.is_none() {
            assert!(world.is_valid(&sets), "{own:?}\n{graph}");
            assert!(sets.iter().tuple_windows().all(|(a, b)| a & !b == 0));
            varying += usize::from(!sets.iter().all_equal());
            continue;
        }
        let before = |place: usize| {
            let later = world.descendants(mask(world.treatments[place..].iter().copied()));
            world.sets().into_iter().filter(move |set| set & later == 0).collect_vec()
        };
        let all = (0..sets.len()).map(before).multi_cartesian_product();
        let mut nested = all.filter(|sets| sets.iter().tuple_windows().all(|(a, b)| a & !b == 0));
        assert!(!nested.any(|sets| world.is_valid(&sets)), "{own:?}\n{graph}");
        lost += 1;
    }
    assert!(varying > 20 && lost > 100, "{varying} {lost}");
}

#[test]
fn a_named_set_for_treatments_in_turn_is_accepted_only_when_valid() {
    let mut accepted = 0;
    for world in (0..300).map(|seed| World::new(seed, 2)) {
        for own in world
            .sets()
            .into_iter()
            .map(|set| world.judged(Some(set)))
            .filter(|it| it.fault.is_none())
        {
            let sets = own.confounders.iter().map(|set| nodes(set)).collect_vec();
            assert!(world.is_valid(&sets), "{own:?}\n{}", world.graph);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn the_preview_of_a_toggle_is_the_verdict_after_it() {
    for seed in 0..60 {
        let world = World::new(seed, 1 + seed as usize % 2);
        let now = world.judged((seed % 3 == 0).then(|| *world.sets().last().unwrap()));
        for edge in crate::it::graph::random::all_cells(&world.graph) {
            let mut after = world.graph.clone();
            if after.toggle(edge).is_ok() {
                let holds = adjustment(&after, &now.query, None).unwrap().fault.is_none();
                assert_eq!(now.holds_toggling(&world.graph, edge), holds, "{after}");
            }
        }
    }
}
