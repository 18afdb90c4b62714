//! Ready-made graphs. Each joins every pair of variables, so it assumes nothing about how they relate.

use std::fmt;
use std::str::FromStr;

use super::draft::{Draft, Kind, check_size};
use super::{Edge, Graph, NodeId, NodeSet, Reading, Refusal};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preset {
    Mcar,
    Mar,
    BlockParallel,
    Icin,
    Dropout,
}

impl Preset {
    pub const ALL: [Self; 5] =
        [Self::Mcar, Self::Mar, Self::BlockParallel, Self::Icin, Self::Dropout];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mcar => "mcar",
            Self::Mar => "mar",
            Self::BlockParallel => "block-parallel",
            Self::Icin => "icin",
            Self::Dropout => "dropout",
        }
    }

    /// What it assumes, to follow "whether a value is missing depends on".
    pub fn depends_on(self) -> &'static str {
        match self {
            Self::Mcar => "no variable",
            Self::Mar => "the other values that are recorded in its row",
            Self::BlockParallel => {
                "every other variable, recorded or not, but not on what else is missing"
            }
            Self::Icin => "everything but the value itself",
            Self::Dropout => {
                "the fully observed variables and the earlier visits that are recorded"
            }
        }
    }

    pub fn reading(self) -> Reading {
        match self {
            Self::Mcar | Self::Mar | Self::Dropout => Reading::Recorded,
            Self::BlockParallel | Self::Icin => Reading::TrueValues,
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Preset {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let all = text::list(Self::ALL.map(Self::name));
                anyhow::anyhow!("there is no preset named {name}; the presets are {all}")
            },
        )
    }
}

impl Graph {
    /// `variables` are names, each with whether it is partially observed. For `dropout` the
    /// partially observed ones come in the order of the visits.
    pub fn preset<S: AsRef<str>>(preset: Preset, variables: &[(S, bool)]) -> Result<Self, Refusal> {
        let partial = || variables.iter().filter(|(_, partial)| *partial);
        check_size(variables.len(), partial().count(), 0)?;
        let mut draft =
            Draft { icin: preset == Preset::Icin, reading: preset.reading(), ..Draft::default() };
        variables.iter().for_each(|(name, _)| draft.add(name.as_ref(), Kind::Variable));
        for (name, _) in partial() {
            draft.add_indicator(name.as_ref());
        }
        let mut graph = draft.build()?;

        let (all, observed) = (graph.variables(), graph.observed());
        let (mut earlier, mut earlier_visits) = (NodeSet::EMPTY, NodeSet::EMPTY);
        let mut last_indicator = NodeSet::EMPTY;
        for variable in all.iter() {
            graph.add_parents(variable, earlier)?;
            earlier.insert(variable);
            let Some(indicator) = graph.indicator_of(variable) else { continue };
            let parents = match preset {
                Preset::Mcar | Preset::Icin => NodeSet::EMPTY,
                Preset::Mar | Preset::BlockParallel => all - NodeSet::of(variable),
                Preset::Dropout => observed | earlier_visits | last_indicator,
            };
            graph.add_parents(indicator, parents)?;
            earlier_visits.insert(variable);
            last_indicator = NodeSet::of(indicator);
        }
        Ok(Self { preset: Some(preset), ..graph })
    }

    fn add_parents(&mut self, child: NodeId, parents: NodeSet) -> Result<(), Refusal> {
        parents.iter().try_for_each(|parent| self.add_edge(Edge::directed(parent, child)))
    }
}
