//! What the worlds must differ in: which nodes it needs, which rules find it, and how it is measured.

use itertools::Itertools;

use super::network::{Kind, Level, Measure, Network};
use crate::graph::{Admg, NodeSet};
use crate::identify::asked::QueryNodes;
use crate::identify::target_law;
use crate::identify::view::{Budget, GraphView};

/// How many patterns of missing values are tried for one that shows the full law move.
const MOST_PATTERNS: usize = 16;

pub(super) enum Aim<'a> {
    Question(&'a QueryNodes<'a>),
    TargetLaw(&'a GraphView<'a>),
    FullLaw(&'a GraphView<'a>),
}

impl Aim<'_> {
    pub(super) fn view(&self) -> &GraphView<'_> {
        match self {
            Self::Question(asked) => asked.view,
            Self::TargetLaw(view) | Self::FullLaw(view) => view,
        }
    }

    /// The nodes whose joint law it is a part of.
    pub(super) fn nodes(&self) -> NodeSet {
        match self {
            Self::Question(asked) => asked.all,
            Self::TargetLaw(view) => view.variables(),
            Self::FullLaw(view) => view.variables() | view.indicators,
        }
    }

    /// Whether a rule identifies it. This only steers the search, which rests on no rule.
    pub(super) fn has_route(&self, projection: &Admg, budget: &Budget) -> bool {
        match self {
            Self::Question(asked) => asked.has_route(projection, budget),
            Self::TargetLaw(view) => target_law::has_route(view, projection, budget),
            Self::FullLaw(view) => view.colluding(projection).is_empty(),
        }
    }

    /// Numbers that it determines, the plainest first. Levels can be renamed at will, so if one mean or
    /// one cell of a table stands still in every law, so does the whole table.
    pub(super) fn measures(&self, network: &Network) -> Vec<Measure> {
        let variables = network.places(self.view().variables());
        match self {
            Self::Question(asked) => Vec::from_iter(of_question(asked, network)),
            Self::TargetLaw(_) => {
                let joint = (variables.len() > 1).then(|| variables.clone());
                let sets = variables.iter().map(|&variable| vec![variable]).chain(joint);
                sets.map(|of| Measure { of, given: Vec::new() }).collect()
            }
            Self::FullLaw(view) => {
                let indicators = network.places(view.indicators);
                variables
                    .iter()
                    .flat_map(|&it| unseen(network, it, &variables, &indicators))
                    .collect()
            }
        }
    }
}

/// The outcome at one value of each predictor, and of each column that picks the population. A variable
/// that the network lacks is independent of the rest, so to condition on it changes nothing.
fn of_question(asked: &QueryNodes, network: &Network) -> Option<Measure> {
    // A condition on the outcome itself must leave it room to vary.
    let is_truncated = asked.outcome.len() == 1 && asked.within.meets(asked.outcome);
    let free = if is_truncated { asked.outcome } else { asked.outcome - asked.within };
    let of = network.places(free);
    let held = network.places(asked.all - free).into_iter().map(|place| (place, Level::Is(1)));
    let truncated = of.first().filter(|_| is_truncated).map(|&place| (place, Level::AboveLowest));
    (!of.is_empty()).then(|| Measure { given: held.chain(truncated).collect(), of })
}

/// `variable` where it is missing, given all else, under the patterns with the fewest other gaps.
fn unseen(
    network: &Network,
    variable: usize,
    variables: &[usize],
    indicators: &[usize],
) -> Vec<Measure> {
    let Kind::Variable { indicator: Some(own) } = network.nodes[variable].kind else {
        return Vec::new();
    };
    let others = || variables.iter().chain(indicators).copied().filter(|&it| it != variable);
    let gaps = indicators.iter().copied().filter(|&it| it != own).powerset();
    let measure = |gaps: Vec<usize>| {
        let level = |place| Level::Is(usize::from(place != own && !gaps.contains(&place)));
        Measure { of: vec![variable], given: others().map(|it| (it, level(it))).collect() }
    };
    gaps.take(MOST_PATTERNS).map(measure).collect()
}
