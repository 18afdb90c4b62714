//! Verdicts under the recorded reading.
//!
//! Each pattern's chance then depends only on what that pattern shows, so everything is identified
//! (Rubin, Biometrika 63, 1976). Only two kinds of edge are about a value that may be unseen: one
//! between a variable and its own indicator, and a hidden cause of a variable and an indicator.

use super::asked::{self, QueryNodes};
use super::view::{GraphView, edges_behind};
use super::{
    Answer, Classification, ColludingPath, Dropout, FullLaw, Identification, Mechanism, Query,
    Repair, Route, TargetLaw, Verdict, class, refutation, target_law,
};
use crate::graph::{Admg, Edge, NodeId, NodeSet, Reading};
use crate::notice::{CauseKind, Explanation, Grounds};

/// What it takes to find the edges that are about unseen values, in any graph on the same nodes.
#[derive(Clone, Debug)]
pub(super) struct Breaches {
    pairs: Vec<(NodeId, NodeId)>,
    variables: NodeSet,
    latents: NodeSet,
}

impl Breaches {
    pub(crate) fn new(view: &GraphView) -> Self {
        Self { pairs: view.pairs.clone(), variables: view.variables(), latents: view.latents }
    }

    /// Each such edge of a projection, with its indicator.
    fn among(&self, projection: &Admg) -> Vec<(NodeId, Edge)> {
        let mut found = Vec::new();
        for &(variable, indicator) in &self.pairs {
            let own = Edge::directed(variable, indicator);
            found.extend(projection.has(own).then_some((indicator, own)));
            let sharers = (projection.siblings(indicator) & self.variables).iter();
            found.extend(sharers.map(|other| (indicator, Edge::bidirected(other, indicator))));
        }
        found
    }

    pub(crate) fn any_in(&self, drawn: &Admg) -> bool {
        !self.among(&drawn.project(self.latents)).is_empty()
    }
}

pub(super) fn identify(
    view: &GraphView,
    projection: &Admg,
    query: Option<&Query>,
) -> Identification {
    let judge = Judge::new(view, projection);
    let full_law = judge.full_law();
    Identification {
        target_law: judge.target_law(&full_law),
        target_witnesses: None,
        class: judge.class(),
        estimand: query.map(|query| asked::judge(view, query, |asked| judge.answer(asked))),
        full_law,
        // What is left open under this reading waits for the other one, or for a rule.
        is_final: true,
    }
}

pub(super) fn mechanism(view: &GraphView, projection: &Admg) -> Option<Mechanism> {
    let judge = Judge::new(view, projection);
    judge.breaches.is_empty().then(|| judge.mechanism(view.indicators))
}

struct Judge<'a> {
    view: &'a GraphView<'a>,
    projection: &'a Admg,
    breaches: Vec<(NodeId, Edge)>,
}

impl<'a> Judge<'a> {
    fn new(view: &'a GraphView, projection: &'a Admg) -> Self {
        Self { view, projection, breaches: Breaches::new(view).among(projection) }
    }

    fn censored(&self, among: NodeSet) -> Option<ColludingPath> {
        let (variable, edge) = refutation::self_censoring(self.view, self.projection, among)?;
        Some(self.view.describe(self.projection, variable, &[edge]))
    }

    /// Why there is no verdict when the breach is a hidden cause.
    fn needs_true_values(&self, &(_, edge): &(NodeId, Edge)) -> Grounds {
        Grounds::NeedsTrueValues { hidden_cause: self.view.graph.edge_label(edge) }
    }

    /// One edge as drawn for each breach at these indicators.
    fn repair(&self, indicators: NodeSet) -> Repair {
        let graph = self.view.graph;
        let mut drawn = graph.drawn().clone();
        let mut edges = Vec::new();
        loop {
            let projection = drawn.project(self.view.latents);
            let left = Breaches::new(self.view).among(&projection);
            let Some(&(indicator, edge)) = left.iter().find(|it| indicators.contains(it.0)) else {
                break;
            };
            let behind = edges_behind(&drawn, &projection, &[edge]);
            let Some(&last) = behind.iter().find(|it| it.to == indicator || it.from == indicator)
            else {
                break;
            };
            drawn.set(last, false);
            edges.push(last);
        }
        Repair::of(graph, edges)
    }

    fn full_law(&self) -> FullLaw {
        let view = self.view;
        let colluding_paths: Vec<ColludingPath> = view
            .partial
            .iter()
            .filter_map(|variable| self.censored(NodeSet::of(variable)))
            .collect();
        let (verdict, why) = match (colluding_paths.first(), self.breaches.first()) {
            (Some(path), _) => (Verdict::NotIdentified, Explanation::FullLawLost(path.grounds())),
            (None, Some(breach)) => {
                (Verdict::Undetermined, Explanation::NoVerdict(self.needs_true_values(breach)))
            }
            _ if view.partial.is_empty() => (Verdict::Identified, Explanation::NothingToRecover),
            _ => (Verdict::Identified, Explanation::OnlyRecordedMatters),
        };
        let is_identified = verdict.is_identified();
        FullLaw {
            verdict,
            why,
            colluding_paths,
            repairs: Vec::from_iter((!is_identified).then(|| self.repair(view.indicators))),
            mechanism: is_identified.then(|| self.mechanism(view.indicators)),
        }
    }

    fn target_law(&self, full_law: &FullLaw) -> TargetLaw {
        let view = self.view;
        match (&full_law.mechanism, self.censored(view.partial)) {
            (Some(mechanism), _) => {
                target_law::through_full_law(view, Route::Imputation(mechanism.clone()))
            }
            (None, Some(_)) => target_law::refuted(view, refutation::find(view, self.projection)),
            (None, None) => {
                TargetLaw { why: full_law.why.clone(), ..target_law::refuted(view, None) }
            }
        }
    }

    fn class(&self) -> Classification {
        let (view, projection) = (self.view, self.projection);
        if let Some((variable, edge)) = refutation::self_censoring(view, projection, view.partial) {
            return class::caused(view, projection, variable, CauseKind::OwnValue, &[edge]);
        }
        let from_partial = view.indicators.iter().find_map(|indicator| {
            Some(Edge::directed((projection.parents(indicator) & view.partial).first()?, indicator))
        });
        match from_partial.filter(|_| self.breaches.is_empty()) {
            Some(edge) => {
                class::caused(view, projection, edge.from, CauseKind::ActsWhereRecorded, &[edge])
            }
            None => class::classify(view, projection, false),
        }
    }

    /// `indicators`, and every indicator that they depend on. To depend on a variable where it is
    /// recorded is to depend on its indicator too.
    fn upstream(&self, indicators: NodeSet) -> NodeSet {
        indicators.closure(|indicator| {
            let causes = self.projection.parents(indicator) | self.projection.siblings(indicator);
            (causes & self.view.indicators) | self.view.indicators_of(causes)
        })
    }

    fn causes(&self, indicators: NodeSet) -> NodeSet {
        indicators.union_of(|indicator| self.projection.parents(indicator))
    }

    /// An indicator's parents, and those of the indicators that share a hidden cause with it.
    fn family(&self, indicator: NodeId) -> NodeSet {
        let own = self.view.variables_of(NodeSet::of(indicator));
        let sharers = self.projection.siblings(indicator) & self.view.indicators;
        ((self.causes(sharers) & self.view.variables()) - own) | self.projection.parents(indicator)
    }

    fn mechanism(&self, indicators: NodeSet) -> Mechanism {
        let families = indicators.iter().map(|it| self.family(it) | NodeSet::of(it));
        let mechanism = self.view.mechanism_of(self.view.observed | indicators, families);
        Mechanism { reading: Reading::Recorded, ..mechanism }
    }

    /// In monotone data no later visit is recorded where an earlier one is not, so an arrow from a
    /// later visit is idle.
    fn dropout(&self, asked: NodeSet, sound: NodeSet) -> Option<Dropout> {
        let (view, graph) = (self.view, self.view.graph);
        let last = view.visits.iter().rposition(|&visit| asked.contains(visit))?;
        let (mut known, mut visits) = (view.observed, Vec::new());
        for &variable in &view.visits[..=last] {
            let indicator = graph.indicator_of(variable).filter(|&it| sound.contains(it))?;
            visits.push(view.visit(variable, indicator, self.family(indicator) & known));
            known.insert(variable);
        }
        let observed = graph.names(view.observed);
        (asked - known).is_empty().then_some(Dropout { observed, visits, is_staged: false })
    }

    /// Where only fully observed variables drive these indicators, the readings agree, and complete
    /// rows can be weighted. The indicators share one family, since they may be missing together.
    fn odds_ratios(&self, indicators: NodeSet) -> Option<Mechanism> {
        let (view, causes) = (self.view, self.causes(self.upstream(indicators)));
        let together = (!indicators.is_empty()).then_some(indicators | (causes & view.observed));
        (!causes.meets(view.partial))
            .then(|| view.mechanism_of(view.observed | indicators, together))
    }

    fn answer(&self, asked: &QueryNodes) -> Answer {
        let view = self.view;
        let breached: NodeSet = self.breaches.iter().map(|&(indicator, _)| indicator).collect();
        let is_sound = |&it: &NodeId| !self.upstream(NodeSet::of(it)).meets(breached);
        let sound: NodeSet = view.indicators.iter().filter(is_sound).collect();
        let own = view.indicators_of(asked.all);
        let complete_cases = asked.complete_cases(self.projection, self.upstream(own));
        let mut routes = Vec::new();
        if (own - sound).is_empty() {
            routes.extend(self.dropout(asked.all, sound).map(Route::Dropout));
            routes.extend(self.odds_ratios(own).map(Route::OddsRatios));
            routes.push(Route::Imputation(self.mechanism(sound)));
        }
        routes.extend(complete_cases.valid.then_some(Route::CompleteCases));
        let subject = asked.subject();
        if let Some(best) = routes.first() {
            let grounds = match best {
                Route::CompleteCases => asked.unrelated(),
                _ if own.is_empty() => Grounds::NothingAskedMissing,
                _ => Grounds::OnlyRecorded,
            };
            let why = Explanation::Estimable { subject, grounds, leans_on_absent_edges: false };
            return Answer::new(why, routes, complete_cases);
        }
        let (blamed, censored) = (self.upstream(own) & breached, self.censored(asked.outcome));
        let is_censored = censored.is_some();
        let obstacle = censored.or_else(|| self.censored(view.variables_of(blamed)));
        let why = if obstacle.is_some() {
            asked.failure(obstacle.as_ref(), is_censored)
        } else {
            let breach = self.breaches.iter().find(|it| blamed.contains(it.0));
            Explanation::Unjudged { subject, grounds: breach.map(|it| self.needs_true_values(it)) }
        };
        Answer {
            obstacle,
            edits: vec![self.repair(blamed)],
            ..Answer::new(why, routes, complete_cases)
        }
    }
}
