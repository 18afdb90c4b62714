//! Random graphs of the kind that people draw.

use lacuna::graph::Graph;
use lacuna::identify::Query;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::it::graph::graph;

pub struct Drawn {
    pub graph: Graph,
    pub variables: Vec<String>,
    /// In the order of the arrows between their indicators.
    pub partial: Vec<String>,
    pub mean: Query,
    pub rng: ChaCha8Rng,
}

/// Of 3 to 6 variables, 65% are partly missing, and 6% of those censor themselves. Half of the graphs have
/// 1 to 3 latents, each of two or three nodes.
pub fn drawn(seed: u64) -> Drawn {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let variables = Vec::from_iter((0..rng.random_range(3..=6)).map(|it| format!("x{it}")));
    let mut partial = Vec::new();
    while partial.is_empty() {
        partial.extend(variables.iter().filter(|_| rng.random_bool(0.65)).cloned());
    }
    partial.shuffle(&mut rng);
    let indicators = Vec::from_iter(partial.iter().map(|name| format!("R_{name}")));
    let nodes = [&variables[..], &indicators].concat();
    let mut statements = nodes.clone();
    let chances = [0.25..0.6, 0.15..0.4, 0.0..0.3].map(|range| rng.random_range(range));
    for (place, from) in nodes.iter().enumerate() {
        for to in &nodes[place + 1..] {
            let usual = chances[[from, to].iter().filter(|it| indicators.contains(it)).count()];
            let chance = if *to == format!("R_{from}") { 0.06 } else { usual };
            statements.extend(rng.random_bool(chance).then(|| format!("{from} -> {to}")));
        }
    }
    for latent in 0..if rng.random_bool(0.5) { rng.random_range(1..=3) } else { 0 } {
        let count = if rng.random_bool(0.75) { 2 } else { 3 };
        let children = Vec::from_iter(nodes.sample(&mut rng, count).cloned()).join(" ");
        statements.push(format!("U{latent} [latent]; U{latent} -> {{{children}}}"));
    }
    let mean = Query::new(&[partial.choose(&mut rng).unwrap()], &[]);
    Drawn { graph: graph(&statements.join("; ")), variables, partial, mean, rng }
}

impl Drawn {
    /// The same outcome, given some of the other variables and within some.
    pub fn regression(&mut self) -> Query {
        let mut query = self.mean.clone();
        for name in self.variables.iter().filter(|&name| *name != self.mean.outcome[0]) {
            match self.rng.random_range(0..10) {
                0..4 => query.given.push(name.clone()),
                4 => query.within.push(name.clone()),
                _ => {}
            }
        }
        query
    }
}
