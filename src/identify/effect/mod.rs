//! Causal effects: what to adjust for, or why no adjustment will do.

mod choice;
mod doors;
mod hedge;
mod verdict;

pub(super) use verdict::combined;

use self::doors::{Doors, Ends, OpenPath};
use super::{Adjustment, CausalQuery, Confounder, Query, Warrant};
use crate::graph::{Admg, Edge, Graph, NodeId, NodeSet};
use crate::notice::{Beyond, Confounding};

/// Why some confounders will not do, with the edges to light up.
struct Fault(Confounding, Vec<Edge>);

/// The confounders of `query`, or why it has none. Nothing if one of its columns is no variable of the graph.
/// Where several sets would do, `is_estimable` is asked whether the missing values allow a question.
pub(crate) fn adjustment(
    graph: &Graph,
    query: &CausalQuery,
    is_estimable: impl Fn(&Query) -> bool,
) -> Option<Adjustment> {
    let asked = Asked::new(graph, graph.drawn(), query)?;
    let doors = &Doors::new(graph.drawn(), &asked.ends);
    let warrant = match (&query.named, graph.is_causal()) {
        (_, false) => Warrant::Unchecked,
        (Some(_), true) => Warrant::Checked,
        (None, true) => Warrant::Graph,
    };
    let found = match warrant {
        Warrant::Unchecked => asked.on_trust(),
        Warrant::Checked | Warrant::Graph => asked.judge(doors),
    };
    let treatments = asked.ends.treatments.iter().map(|&it| graph.name(it).to_owned());
    let mut adjustment = Adjustment {
        query: CausalQuery { treatments: treatments.collect(), ..query.clone() },
        confounders: vec![Vec::new(); asked.ends.treatments.len()],
        warrant,
        fault: None,
        path: Vec::new(),
        removals: Vec::new(),
    };
    match found {
        Ok(_) if warrant == Warrant::Graph => {
            let own = asked.ends.treated() | NodeSet::of(asked.ends.outcome);
            let allows = |set| {
                let within = query.within.clone();
                is_estimable(&Query { within, ..Query::new(&graph.names(own | set), &[]) })
            };
            let sets = choice::best(doors, graph.observed(), graph.partial(), allows);
            adjustment.confounders = sets.into_iter().map(|set| graph.names(set)).collect();
        }
        Ok(sets) => {
            adjustment.confounders = sets.into_iter().map(|it| asked.as_typed(it)).collect()
        }
        Err(Fault(fault, path)) => {
            (adjustment.fault, adjustment.path) = (Some(fault), path);
            let mends = adjustment.path.iter().filter(|&&it| adjustment.holds_toggling(graph, it));
            adjustment.removals = mends.map(|&edge| (edge, graph.edge_text(edge))).collect();
        }
    }
    Some(adjustment)
}

impl Adjustment {
    /// Whether there is no fault once `edge` is toggled, which must be legal. It is cheap enough for each
    /// cell of an edge matrix.
    pub(crate) fn holds_toggling(&self, graph: &Graph, edge: Edge) -> bool {
        if self.warrant == Warrant::Unchecked || graph.indicators().meets(edge.ends()) {
            return self.fault.is_none();
        }
        let mut after = graph.drawn().clone();
        after.set(edge, !after.has(edge));
        let asked = Asked::new(graph, &after, &self.query);
        asked.is_some_and(|asked| asked.holds(&Doors::new(&after, &asked.ends)))
    }
}

struct Asked<'a> {
    graph: &'a Graph,
    ends: Ends,
    /// Each of the user's confounders, with the treatments that it is measured after.
    named: Option<Vec<(NodeId, NodeSet)>>,
}

impl<'a> Asked<'a> {
    fn new(graph: &'a Graph, drawn: &Admg, query: &CausalQuery) -> Option<Self> {
        let node = |name: &String| graph.find(name).filter(|&id| graph.role(id).is_variable());
        let nodes = |names: &[String]| names.iter().map(node).collect::<Option<NodeSet>>();
        let mut treatments = query.treatments.iter().map(node).collect::<Option<Vec<_>>>()?;
        if graph.is_causal() {
            treatments = causes_first(drawn, treatments);
        }
        let (within, fixed) = (nodes(&query.within)?, nodes(&query.fixed)?);
        let ends = Ends { outcome: node(&query.outcome)?, treatments, within, fixed };
        let confounder = |Confounder { name, after }: &_| node(name).zip(nodes(after));
        let named = match &query.named {
            Some(named) => Some(named.iter().map(confounder).collect::<Option<Vec<_>>>()?),
            None => None,
        };
        let treated = ends.treated();
        let named = named.map(|all| all.into_iter().filter(|it| !treated.contains(it.0)).collect());
        (!treated.is_empty() && !treated.contains(ends.outcome)).then_some(Self {
            graph,
            ends,
            named,
        })
    }

    fn name(&self, node: NodeId) -> String {
        self.graph.name(node).to_owned()
    }

    /// The names of some of the user's confounders, in the user's order.
    fn as_typed(&self, set: NodeSet) -> Vec<String> {
        let named = self.named.iter().flatten().filter(|it| set.contains(it.0));
        named.map(|it| self.name(it.0)).collect()
    }

    /// With no causal arrows, only the order in time can be checked.
    fn on_trust(&self) -> Result<Vec<NodeSet>, Fault> {
        let named = self.named.as_ref().ok_or(Fault(Confounding::NotCausal, Vec::new()))?;
        let no_later = |&treatment: &NodeId| -> NodeSet {
            let earlier = named.iter().filter(|(_, after)| !after.contains(treatment));
            earlier.map(|it| it.0).collect::<NodeSet>() - NodeSet::of(self.ends.outcome)
        };
        let sets = nested(self.ends.treatments.iter().map(no_later));
        let used: NodeSet = sets.iter().copied().collect();
        match named.iter().find(|it| !used.contains(it.0)) {
            Some(&(late, _)) => {
                Err(Fault(Confounding::Later { variable: self.name(late) }, Vec::new()))
            }
            None => Ok(sets),
        }
    }

    /// Each of the user's confounders goes to every treatment that does not come before it, by the arrows
    /// or else by the calendar. The last treatment gets them all.
    fn assigned(&self, doors: &Doors) -> Option<Vec<NodeSet>> {
        let named = self.named.as_ref()?;
        let set = |(place, stage): (usize, &doors::Stage)| {
            let causes = doors.drawn.ancestors(NodeSet::of(stage.treatment));
            let is_due = |&&(node, after): &&(NodeId, NodeSet)| {
                let is_earlier = causes.contains(node) || !after.contains(stage.treatment);
                place + 1 == doors.stages.len() || is_earlier && !stage.forbidden.contains(node)
            };
            named.iter().filter(is_due).map(|it| it.0).collect()
        };
        Some(nested(doors.stages.iter().enumerate().map(set)))
    }

    /// Whether [`Self::judge`] would find no fault.
    fn holds(&self, doors: &Doors) -> bool {
        let sets = self.assigned(doors);
        let sets = sets.unwrap_or_else(|| doors.ancestors_among(self.graph.variables()));
        self.affected(doors, &sets).is_none() && doors.open_path(&sets).is_none()
    }

    /// The user's sets, or else the largest that the graph offers.
    fn judge(&self, doors: &Doors) -> Result<Vec<NodeSet>, Fault> {
        let largest = doors.ancestors_among(self.graph.variables());
        if let Some(fault) = self.affected(doors, &largest) {
            return Err(fault);
        } else if let Some(OpenPath { start, edges }) = doors.open_path(&largest) {
            let (path, beyond) = (self.graph.walk_label(start, &edges), self.beyond_adjustment());
            return Err(Fault(Confounding::NoSet { path, beyond }, edges));
        }
        let Some(sets) = self.assigned(doors) else { return Ok(largest) };
        let left_open = || {
            let OpenPath { start, edges } = doors.open_path(&sets)?;
            Some(Fault(Confounding::LeftOpen { path: self.graph.walk_label(start, &edges) }, edges))
        };
        self.affected(doors, &sets).or_else(left_open).map_or(Ok(sets), Err)
    }

    /// A confounder, or a column that picks the population, which may not be conditioned on.
    fn affected(&self, doors: &Doors, sets: &[NodeSet]) -> Option<Fault> {
        let (drawn, Ends { outcome, within, .. }) = (doors.drawn, &self.ends);
        doors.stages.iter().zip(sets).find_map(|(stage, &set)| {
            let own = NodeSet::of(stage.treatment) & *within;
            let node = (((set | *within) & stage.forbidden) | own).first()?;
            let leads = |&from: &NodeId| {
                let mut spoilt = drawn.clone();
                // An arrow straight from the treatment is harmless, unless it leads on to the outcome.
                if self.ends.treatments == [from]
                    && !drawn.descendants(NodeSet::of(node)).contains(*outcome)
                {
                    spoilt.set(Edge::directed(from, node), false);
                }
                Some((from, spoilt.directed_path(from, node, stage.forbidden)?))
            };
            let mut causes = self.ends.treatments.iter().rev().chain([outcome]);
            let (start, mut edges) = causes.find_map(leads).unwrap_or((node, Vec::new()));
            let onward = drawn.directed_path(node, *outcome, drawn.nodes());
            let is_mediator = onward.is_some() && !edges.is_empty();
            edges.extend(onward.into_iter().flatten());
            let fault = Confounding::Affected {
                variable: self.name(node),
                path: self.graph.walk_label(start, &edges),
                is_mediator,
                picks_population: within.contains(node),
            };
            Some(Fault(fault, edges))
        })
    }

    fn beyond_adjustment(&self) -> Beyond {
        let Ends { outcome, within, .. } = self.ends;
        let (treated, projection) = (self.ends.treated(), self.graph.projection());
        let affected = projection.descendants(treated);
        if !affected.contains(outcome) {
            Beyond::NoEffect
        } else if !hedge::has_hedge(&projection, treated, outcome) {
            if within.is_empty() { Beyond::OtherArgument } else { Beyond::Unknown }
        } else if within.meets(affected) {
            Beyond::Unknown
        } else {
            Beyond::Nothing
        }
    }
}

/// Each set with all those before it.
fn nested(sets: impl Iterator<Item = NodeSet>) -> Vec<NodeSet> {
    let grow = |so_far: &mut NodeSet, set| {
        *so_far |= set;
        Some(*so_far)
    };
    sets.scan(NodeSet::EMPTY, grow).collect()
}

/// In their own order, but that none comes before a cause of it.
fn causes_first(drawn: &Admg, mut waiting: Vec<NodeId>) -> Vec<NodeId> {
    let next = || {
        let left: NodeSet = waiting.iter().copied().collect();
        let is_ready = |&node: &NodeId| !drawn.ancestors(drawn.parents(node)).meets(left);
        Some(waiting.remove(waiting.iter().position(is_ready)?))
    };
    std::iter::from_fn(next).collect()
}
