//! Drawing a preset. Each joins every pair of variables, so it assumes nothing about how they relate.

use super::draft::{Draft, DraftRole, check_size};
use super::{Edge, Graph, NodeId, NodeSet, Preset};
use crate::notice::Refusal;

impl Graph {
    /// `variables` are names, each with whether it is partially observed. For `dropout` the
    /// partially observed ones come in the order of the visits.
    pub fn preset<S: AsRef<str>>(preset: Preset, variables: &[(S, bool)]) -> Result<Self, Refusal> {
        let partial = || variables.iter().filter(|(_, partial)| *partial);
        check_size(variables.len(), partial().count(), 0)?;
        let mut draft =
            Draft { icin: preset == Preset::Icin, reading: preset.reading(), ..Draft::default() };
        variables.iter().for_each(|(name, _)| draft.add(name.as_ref(), DraftRole::Variable));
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
        Ok(Self { preset: Some(preset), arbitrary: true, ..graph })
    }

    pub(super) fn add_parents(&mut self, child: NodeId, parents: NodeSet) -> Result<(), Refusal> {
        parents.iter().try_for_each(|parent| self.add_edge(Edge::directed(parent, child)))
    }
}
