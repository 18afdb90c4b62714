//! Ready-made graphs. Each joins every pair of variables, so it assumes nothing about how they relate.

use std::fmt;
use std::str::FromStr;

use super::draft::{Draft, Kind, check_size};
use super::{Edge, Graph, NodeId, NodeSet, Refusal};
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
            Self::Mar => "the fully observed variables only",
            Self::BlockParallel => "every other variable, but not on what else is missing",
            Self::Icin => "everything but the value itself",
            Self::Dropout => "the fully observed variables and the earlier visits",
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
    ///
    /// In `mcar` and `mar`, the indicators of each group of variables in `missing_together` share a
    /// latent cause. The other presets ignore the groups.
    pub fn preset<S: AsRef<str>>(
        preset: Preset,
        variables: &[(S, bool)],
        missing_together: &[Vec<String>],
    ) -> Result<Self, Refusal> {
        let partial = || variables.iter().filter(|(_, partial)| *partial);
        check_size(variables.len(), partial().count(), 0)?;
        let mut draft = Draft { icin: preset == Preset::Icin, ..Draft::default() };
        variables.iter().for_each(|(name, _)| draft.add(name.as_ref(), Kind::Variable));
        for (name, _) in partial() {
            draft.add_indicator(name.as_ref());
        }
        let shares_causes = matches!(preset, Preset::Mcar | Preset::Mar);
        let groups = missing_together.iter().filter(|group| shares_causes && group.len() > 1);
        groups.clone().for_each(|_| draft.add(&draft.free_latent_name(), Kind::Latent));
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
                Preset::Mar => observed,
                Preset::BlockParallel => all - NodeSet::of(variable),
                Preset::Dropout => observed | earlier_visits | last_indicator,
            };
            graph.add_parents(indicator, parents)?;
            earlier_visits.insert(variable);
            last_indicator = NodeSet::of(indicator);
        }
        for (latent, group) in graph.latents().iter().zip(groups) {
            for name in group {
                let indicator = graph.find(name).and_then(|variable| graph.indicator_of(variable));
                let indicator = indicator
                    .ok_or_else(|| Refusal(format!("{name} is not partially observed")))?;
                graph.add_edge(Edge::directed(latent, indicator))?;
            }
        }
        Ok(Self { preset: Some(preset), ..graph })
    }

    fn add_parents(&mut self, child: NodeId, parents: NodeSet) -> Result<(), Refusal> {
        parents.iter().try_for_each(|parent| self.add_edge(Edge::directed(parent, child)))
    }
}
