//! Two worlds as plain data: their tables, what they show, and what they hide.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::model::{Model, settings};
use super::network::{Kind, Level, Source};
use super::search::Proof;
use crate::graph::Graph;
use crate::identify::Disputed;

/// Two laws that obey a graph and give the same observed law. Levels are 0, 1 and so on, and an indicator
/// is 1 where its variable is seen. A node of the graph that is left out is independent of all else.
#[derive(Clone, Debug)]
pub struct Worlds {
    pub disputed: Disputed,
    /// The number that they disagree on, the lower first.
    pub answers: [f64; 2],
    /// Parents first.
    pub(crate) nodes: Vec<WorldNode>,
    /// The answer is the mean of one of `nodes`, or the share with several all at 1,
    pub(crate) of: Vec<usize>,
    /// among these rows.
    pub(crate) among: Setting,
    /// The graph's edges that act in them, and those that are idle.
    pub(crate) active: Vec<String>,
    pub(crate) idle: Vec<String>,
    /// The data are monotone, but here people return after a missed visit.
    pub(crate) has_returns: bool,
    /// The share of each kind of row that data can hold, commonest first.
    pub(crate) seen: Vec<Contrast>,
    /// Those that differ for the most people come first, and those that do not differ are left out.
    pub(crate) hidden: Vec<Hidden>,
}

/// Among one kind of row, the share at one level of a variable that it lacks.
#[derive(Clone, Debug)]
pub(crate) struct Hidden {
    pub variable: usize,
    pub level: usize,
    pub among: Contrast,
}

/// Levels of some nodes, by their places.
pub(crate) type Setting = Vec<(usize, Level)>;

/// A share in each world, of or among the rows that have this setting.
#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub rows: Setting,
    pub shares: [f64; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct WorldNode {
    pub name: String,
    pub kind: Kind,
    /// For an indicator its variable's name, and for a latent that was not drawn the edge that it stands for.
    pub stands_for: Option<String>,
    pub levels: usize,
    pub parents: Vec<usize>,
    /// In each world, a row for each setting of the parents, the last parent changing fastest.
    pub tables: [Vec<Vec<f64>>; 2],
}

/// A hidden share that differs by less would be shown as the same.
const VISIBLE: f64 = 0.001;

impl Worlds {
    pub(super) fn new(
        graph: &Graph,
        disputed: Disputed,
        Proof { edges, model, freedom }: Proof,
        chances: &[Vec<f64>; 2],
    ) -> Self {
        let answer = |chances: &Vec<f64>| {
            let measured = model.measured(&freedom.measure, chances);
            measured.total / measured.mass
        };
        let (active, idle): (Vec<_>, Vec<_>) = graph.edges().partition(|it| edges.contains(it));
        let [active, idle] =
            [active, idle].map(|all| all.into_iter().map(|it| graph.edge_label(it)).collect());
        let (seen, hidden) = contrasts(&model, chances);
        Self {
            disputed,
            answers: chances.each_ref().map(answer),
            nodes: nodes(graph, &model, chances),
            of: freedom.measure.of,
            among: freedom.measure.given,
            active,
            idle,
            has_returns: false,
            seen,
            hidden,
        }
    }

    pub(super) fn with_returns(self) -> Self {
        Self { has_returns: true, ..self }
    }

    /// What each row of a node's table is about.
    pub(crate) fn settings_of(&self, node: &WorldNode) -> Vec<Setting> {
        let levels = node.parents.iter().map(|&parent| self.nodes[parent].levels).collect_vec();
        let named = |state: Vec<u8>| {
            node.parents
                .iter()
                .zip(state)
                .map(|(&it, level)| (it, Level::Is(level.into())))
                .collect()
        };
        settings(&levels).map(named).collect()
    }
}

fn nodes(graph: &Graph, model: &Model, chances: &[Vec<f64>; 2]) -> Vec<WorldNode> {
    let mut unused = (1..).map(|number| format!("U{number}")).filter(|it| graph.find(it).is_none());
    let members = itertools::izip!(&model.network.nodes, &model.shape.levels, &model.tables);
    let node = members.map(|(member, &levels, table)| {
        let (name, stands_for) = match (member.source, member.kind) {
            (Source::Behind(edge), _) => {
                (unused.next().unwrap_or_default(), Some(graph.edge_label(edge)))
            }
            (Source::Drawn(id), Kind::Indicator { of, .. }) => {
                (graph.name(id).to_owned(), Some(graph.name(of).to_owned()))
            }
            (Source::Drawn(id), _) => (graph.name(id).to_owned(), None),
        };
        let tables = chances.each_ref().map(|chances| {
            table.chunks(levels).map(|row| row.iter().map(|&it| chances[it]).collect()).collect()
        });
        let (kind, parents) = (member.kind, member.parents.clone());
        WorldNode { name, kind, stands_for, levels, parents, tables }
    });
    node.collect()
}

fn contrasts(model: &Model, chances: &[Vec<f64>; 2]) -> (Vec<Contrast>, Vec<Hidden>) {
    let partial = model.network.of_kind(|it| matches!(it, Kind::Variable { indicator: Some(_) }));
    let mut seen = vec![Contrast { rows: Vec::new(), shares: [0.0; 2] }; model.seen_count];
    let mut unseen = BTreeMap::<(usize, usize, usize), [f64; 2]>::new();
    for (world, chances) in chances.iter().enumerate() {
        for (state, kind, chance) in model.cells(chances) {
            if seen[kind].rows.is_empty() {
                let shown = (0..state.len()).filter(|&place| model.is_seen(state, place));
                seen[kind].rows = shown.map(|it| (it, Level::Is(state[it].into()))).collect();
            }
            seen[kind].shares[world] += chance;
            for &place in partial.iter().filter(|&&place| !model.is_seen(state, place)) {
                unseen.entry((kind, place, state[place].into())).or_default()[world] += chance;
            }
        }
    }
    // Of two levels, the second says it all.
    unseen.retain(|&(_, place, level), _| level > 0 || model.shape.levels[place] > 2);
    let moved = |[a, b]: &[f64; 2]| (a - b).abs();
    let unseen = unseen.into_iter().sorted_by(|a, b| moved(&b.1).total_cmp(&moved(&a.1)));
    let hidden = unseen.map(|((kind, variable, level), masses)| {
        let Contrast { rows, shares } = &seen[kind];
        let shares = [0, 1].map(|world| masses[world] / shares[world]);
        Hidden { variable, level, among: Contrast { rows: rows.clone(), shares } }
    });
    let hidden = hidden.filter(|it| moved(&it.among.shares) > VISIBLE).collect();
    seen.sort_by(|a, b| b.shares[0].total_cmp(&a.shares[0]));
    (seen, hidden)
}
