//! A graph as the likelihood reads it: an order of the nodes, and each node's parents in it.

use super::sample::CodedSample;
use crate::graph::{Graph, NodeId, NodeSet};
use crate::identify;
use crate::job::Halt;
use crate::notice::{ModelReason, require};

/// Nodes are numbered as in a [`CodedSample`]'s records: the variables, then an indicator for each.
#[derive(Clone, Debug)]
pub(crate) struct Structure {
    /// Parents before children.
    pub variables: Vec<String>,
    parents: Vec<Vec<usize>>,
    pub is_icin: bool,
    /// Under the recorded reading the mechanism is ignorable, and has models here only if data are monotone.
    pub is_recorded: bool,
    /// Hidden causes forced edges that the graph lacks, so the model is larger than the graph.
    pub is_larger: bool,
    /// The variables with a colluding path to their own indicator.
    colluding: Vec<String>,
}

/// The model of one indicator that is not constant in the sample.
#[derive(Clone, Debug)]
pub(crate) struct IndicatorModel {
    pub node: usize,
    pub parents: Vec<usize>,
    /// Under dropout, the indicator of the visit before, whose absence settles this one.
    pub previous: Option<usize>,
    /// The parents that are missing in some rows at risk. With none, the factor is ignorable.
    pub unseen: Vec<usize>,
}

impl Structure {
    /// Nodes are taken off from the last, each with its family among those left for its parents.
    /// Taking one off only shrinks the other families, so preferring a node whose family is all
    /// its neighbours finds an order that adds no adjacency whenever there is one.
    pub(crate) fn of(graph: &Graph) -> Self {
        let edges = graph.projection();
        let mut left = graph.variables() | graph.indicators();
        let (mut taken, mut is_larger) = (Vec::<(NodeId, NodeSet)>::new(), false);
        loop {
            let pool =
                if left.meets(graph.indicators()) { left & graph.indicators() } else { left };
            let family = |node| edges.district_within(node, left).family - NodeSet::of(node);
            let added = |node| (family(node) - edges.neighbours(node)).len();
            let sinks = pool.iter().filter(|&node| !edges.children(node).meets(left));
            let Some(node) = sinks.min_by_key(|&node| (added(node), std::cmp::Reverse(node)))
            else {
                break;
            };
            is_larger |= added(node) > 0;
            taken.push((node, family(node)));
            left.remove(node);
        }
        let nodes = taken.iter().rev().map(|&(node, _)| node);
        let order: Vec<NodeId> = nodes.filter(|&node| graph.role(node).is_variable()).collect();
        let number = |node: NodeId| {
            let variable = graph.variable_of(node);
            let place = order.iter().position(|&known| known == variable.unwrap_or(node));
            place.unwrap_or_default() + if variable.is_some() { order.len() } else { 0 }
        };
        let mut parents = vec![Vec::new(); 2 * order.len()];
        for (node, family) in taken {
            parents[number(node)] = family.iter().map(number).collect();
            parents[number(node)].sort_unstable();
        }
        let colludes = |&variable: &NodeId| {
            graph.indicator_of(variable).is_some_and(|own| edges.blanket(own).contains(variable))
        };
        Self {
            variables: order.iter().map(|&node| graph.name(node).to_owned()).collect(),
            parents,
            is_icin: graph.is_icin(),
            is_recorded: graph.is_recorded(),
            is_larger,
            colluding: match graph.is_recorded() {
                true if identify::mechanism(graph).is_some() => Vec::new(),
                _ => graph.names(graph.partial().iter().filter(colludes).collect()),
            },
        }
    }

    pub(crate) fn parents(&self, node: usize) -> &[usize] {
        &self.parents[node]
    }

    /// The indicators' models, unless the likelihood is not identified. Under `icin` there are none.
    pub(crate) fn responses(&self, sample: &CodedSample) -> Result<Vec<IndicatorModel>, Halt> {
        if self.is_recorded {
            require!(
                self.colluding.is_empty(),
                ModelReason::FullLawUnidentified { colluding: Vec::new() }
            );
            return Ok(if sample.is_monotone() { self.hazards(sample) } else { Vec::new() });
        }
        if self.is_icin {
            for variable in sample.partial() {
                let is_alone = sample.patterns.iter().any(|pattern| pattern.missing == [variable]);
                require!(is_alone, ModelReason::IcinWithoutLoneBlank(sample.node_name(variable)));
            }
            return Ok(Vec::new());
        }
        let is_monotone = sample.is_monotone();
        let response = |variable| self.response(variable, sample, is_monotone);
        let responses: Vec<IndicatorModel> = sample.partial().into_iter().map(response).collect();
        require!(
            self.colluding.is_empty()
                || responses.iter().all(|response| response.unseen.is_empty()),
            ModelReason::FullLawUnidentified { colluding: self.colluding.clone() }
        );
        // Drawn values stand in for the rows that are lacking, as they do on the imputation route.
        for (response, variable) in
            responses.iter().zip(sample.partial()).filter(|_| sample.draws() == 0)
        {
            let shows = |missing: &[usize], misses_own: bool| {
                missing.contains(&variable) == misses_own
                    && !response.unseen.iter().any(|parent| missing.contains(parent))
            };
            for where_missing in [true, false] {
                let is_shown = sample.patterns.iter().any(|it| shows(&it.missing, where_missing));
                require!(is_shown, {
                    let (variable, causes) =
                        (sample.node_name(variable), sample.names(&response.unseen));
                    ModelReason::CausesUnseen { variable, where_missing, causes }
                });
            }
        }
        Ok(responses)
    }

    /// The variables with an arrow into a variable's indicator.
    pub(crate) fn causes(&self, variable: usize) -> Vec<usize> {
        let count = self.variables.len();
        self.parents[count + variable].iter().copied().filter(|&parent| parent < count).collect()
    }

    /// In monotone data under the recorded reading, each variable follows the one that is missing next
    /// least often, and depends on what is recorded of those still present.
    fn hazards(&self, sample: &CodedSample) -> Vec<IndicatorModel> {
        let order = sample.by_missing();
        let hazard = |(place, &variable): (usize, &usize)| IndicatorModel {
            node: sample.indicator_node(variable),
            parents: self
                .causes(variable)
                .into_iter()
                .filter(|cause| !order[place..].contains(cause))
                .collect(),
            previous: place.checked_sub(1).map(|before| sample.indicator_node(order[before])),
            unseen: Vec::new(),
        };
        order.iter().enumerate().map(hazard).collect()
    }

    fn response(&self, variable: usize, sample: &CodedSample, is_monotone: bool) -> IndicatorModel {
        let (node, count) = (sample.indicator_node(variable), self.variables.len());
        let missing = |node: usize| sample.variables[node % count].missing;
        let mut parents = self.parents[node].clone();
        parents.retain(|&parent| parent < count || missing(parent) > 0.0);
        // In monotone data, a variable that is missing less often is seen whenever this one is.
        let earlier = parents
            .iter()
            .filter(|&&parent| is_monotone && parent >= count && missing(parent) <= missing(node));
        let previous = earlier.copied().max_by(|&a, &b| missing(a).total_cmp(&missing(b)));
        let is_secured =
            |parent: usize| missing(parent) <= previous.map_or(0.0, missing) && parent != variable;
        parents.retain(|&parent| parent < count || !is_secured(parent));
        let unseen = parents
            .iter()
            .copied()
            .filter(|&parent| parent < count && !is_secured(parent))
            .collect();
        IndicatorModel { node, parents, previous, unseen }
    }
}
