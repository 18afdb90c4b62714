//! The one self-censoring variable that stands in a question's way, and what else makes it go missing.

use crate::graph::{Admg, Edge, NodeId, NodeSet};
use crate::identify::Mechanism;
use crate::identify::asked::QueryNodes;
use crate::identify::plan::PLAN_STEPS;
use crate::identify::reduction::{Keep, reduce};
use crate::identify::refutation::self_censoring;
use crate::identify::view::Budget;

pub(super) struct Setting {
    pub variable: NodeId,
    pub indicator: NodeId,
    /// The graph in which independences are read.
    pub graph: Admg,
    /// The other variables and indicators given which, with the variable, its indicator is independent of the rest.
    pub causes: NodeSet,
    /// The variables that a row must have for the odds to be fitted on it.
    pub held: NodeSet,
    /// The causes that enter as they are recorded, and so cost no rows.
    pub as_recorded: NodeSet,
    pub mechanism: Mechanism,
}

impl Setting {
    /// Nothing unless that variable's own edge is the only obstacle.
    pub(crate) fn of(asked: &QueryNodes, projection: &Admg, is_recorded: bool) -> Option<Self> {
        self_censoring(asked.view, projection, asked.view.partial)?;
        if is_recorded {
            return Self::of_recorded(asked, projection);
        }
        let keeping = |keep| Self::of_true_values(asked, projection, keep);
        keeping(Keep::Needed).or_else(|| keeping(Keep::Ancestors))
    }

    fn of_true_values(asked: &QueryNodes, projection: &Admg, keep: Keep) -> Option<Self> {
        let view = asked.view;
        let reduced = reduce(view, projection, asked.all, keep, &Budget::new(PLAN_STEPS));
        let (variable, own) = self_censoring(view, projection, view.colluding(&reduced))?;
        let indicator = own.across_from(variable);
        let mut without = reduced.clone();
        without.set(Edge::directed(variable, indicator), false);
        without.set(Edge::bidirected(variable, indicator), false);
        let is_alone = view.colluding(&reduced) == NodeSet::of(variable);
        (is_alone && view.colluding(&without).is_empty()).then_some(())?;
        let causes = reduced.blanket(indicator) - NodeSet::of(variable);
        let held = (causes & view.partial) | view.variables_of(causes);
        Some(Self {
            variable,
            indicator,
            graph: projection.clone(),
            causes: causes | view.indicators_of(held),
            held,
            as_recorded: NodeSet::EMPTY,
            mechanism: view.mechanism(&reduced),
        })
    }

    /// What is recorded of a covariate is itself fully observed. That serves unless the question needs
    /// the covariate too, and then only a graph on which both readings agree does.
    fn of_recorded(asked: &QueryNodes, projection: &Admg) -> Option<Self> {
        let view = asked.view;
        let (variable, own) = self_censoring(view, projection, asked.all)?;
        let (indicator, only) = (own.across_from(variable), NodeSet::of(variable));
        // To depend on a variable where it is recorded is to depend on its indicator too.
        let mut graph = projection.clone();
        for to in view.indicators.iter() {
            let sources = view.indicators_of(projection.parents(to)) - NodeSet::of(to);
            sources.iter().for_each(|from| graph.set(Edge::directed(from, to), true));
        }
        let kept = view.indicators_of(asked.all);
        let upstream =
            kept.closure(|it| (graph.parents(it) | graph.siblings(it)) & view.indicators);
        let others = upstream - NodeSet::of(indicator);
        let hidden = others.union_of(|it| graph.siblings(it)) | (graph.siblings(indicator) - only);
        if hidden.meets(view.variables())
            || self_censoring(view, projection, view.variables_of(others)).is_some()
        {
            return None;
        }
        let family =
            |nodes: NodeSet| graph.districts(nodes).map(|it| it.family).collect::<NodeSet>();
        let dependent = (graph.children(indicator) & upstream) | NodeSet::of(indicator);
        let (causes, held, as_recorded) = if kept.len() == 1 {
            let causes = family(dependent) - only - kept;
            (causes, NodeSet::EMPTY, causes - view.observed)
        } else {
            let is_agreed =
                !family(others).meets(view.partial) && (family(upstream) & view.partial) == only;
            is_agreed.then_some(())?;
            let causes = (family(upstream) & view.observed) | (kept - NodeSet::of(indicator));
            (causes, view.variables_of(causes), NodeSet::EMPTY)
        };
        // A hidden cause ties the indicator to the true values of the variable's own parents.
        if graph.siblings(indicator).contains(variable) && as_recorded.meets(view.partial) {
            return None;
        }
        let together = (causes & view.observed) | kept | only;
        let mechanism = view.mechanism_of(view.observed | kept, [together]);
        Some(Self { variable, indicator, graph, causes, held, as_recorded, mechanism })
    }

    /// Whether these variables, and whether they are recorded, add nothing to the odds of going missing.
    pub(crate) fn ignores(&self, asked: &QueryNodes, variables: NodeSet) -> bool {
        let further = (variables | asked.view.indicators_of(variables)) - self.causes;
        let given = self.causes | NodeSet::of(self.variable);
        self.graph.connecting_walk(NodeSet::of(self.indicator), further, given).is_none()
    }
}
