//! The families of laws that are tried on a network. Each is a part of the graph's model, so a small one
//! can miss two worlds but never invent them.

use itertools::Itertools;

use super::network::{Kind, Level, Measure, Network};

/// The most cells in the joint table of all nodes, when any has more than two levels.
const MOST_CELLS: usize = 2048;
/// With two levels each the tables have few entries, and many more nodes can be afforded.
const MOST_BINARY_NODES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shape {
    pub levels: Vec<usize>,
    /// Fair coins, which act on their children only through their parity. Along a colluding path they hide
    /// every association but that of the whole path, where free binary tables would give the latents away.
    pub coins: Vec<usize>,
}

impl Shape {
    pub(super) fn is_binary(&self) -> bool {
        self.levels.iter().all(|&count| count == 2)
    }
}

/// Fewest cells first.
pub(super) fn to_try(network: &Network, measures: &[Measure]) -> Vec<Shape> {
    if network.nodes.len() > MOST_BINARY_NODES {
        return Vec::new();
    }
    let least = least_levels(network, measures);
    let variables = network.of_kind(|kind| matches!(kind, Kind::Variable { .. }));
    let partial = network.of_kind(|kind| matches!(kind, Kind::Variable { indicator: Some(_) }));
    let latents = network.of_kind(|kind| kind == Kind::Latent);
    let singles = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&it| vec![it]));
    let raised = [
        (vec![Vec::new()], &[2][..]),
        (singles(&variables), &[3, 4]),
        (singles(&partial), &[8, 16]),
        (partial.iter().copied().combinations(2).collect(), &[4, 8]),
        (vec![partial.clone()], &[3, 4]),
    ];
    let mut all = Vec::new();
    for (sets, counts) in raised {
        for (set, &count, hidden) in itertools::iproduct!(&sets, counts, [2, 4]) {
            let mut levels = least.clone();
            set.iter().for_each(|&place| levels[place] = count);
            latents.iter().for_each(|&place| levels[place] = hidden);
            all.push(levels);
        }
    }
    let cells = |levels: &Vec<usize>| levels.iter().product::<usize>();
    let all = all.into_iter().filter(|it| *it == least || cells(it) <= MOST_CELLS).unique();
    let free = |levels| Shape { levels, coins: Vec::new() };
    let mut shapes = all.sorted_by_key(cells).map(free).collect_vec();
    let coins = coins(network);
    if !coins.is_empty() && least.iter().all(|&count| count == 2) {
        shapes.insert(1, Shape { levels: least, coins });
    }
    shapes
}

pub(super) fn least_levels(network: &Network, measures: &[Measure]) -> Vec<usize> {
    let is_truncated = |at| measures.iter().any(|it| it.given.contains(&(at, Level::AboveLowest)));
    (0..network.nodes.len()).map(|place| 2 + usize::from(is_truncated(place))).collect()
}

/// The first causes, and the latents that pass them on, but for those that decide whether a variable of
/// the network is seen.
fn coins(network: &Network) -> Vec<usize> {
    let nodes = &network.nodes;
    let mut censors = vec![false; nodes.len()];
    for node in nodes {
        if let Kind::Variable { indicator: Some(place) } = node.kind {
            censors[place] = true;
        }
    }
    for (place, node) in nodes.iter().enumerate().rev() {
        if censors[place] {
            node.parents.iter().for_each(|&parent| censors[parent] = true);
        }
    }
    let mut coins = Vec::new();
    for (place, node) in nodes.iter().enumerate().filter(|&(place, _)| !censors[place]) {
        let is_coin = match node.kind {
            Kind::Variable { .. } => node.parents.is_empty(),
            Kind::Latent => node.parents.iter().all(|parent| coins.contains(parent)),
            Kind::Indicator { .. } => false,
        };
        coins.extend(is_coin.then_some(place));
    }
    coins
}
