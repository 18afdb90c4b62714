//! Verdicts under the recorded reading.
//!
//! Each pattern's chance then depends only on what that pattern shows, so everything is identified
//! (Rubin, Biometrika 63, 1976). Only two kinds of edge are about a value that may be unseen: one
//! between a variable and its own indicator, and a hidden cause of a variable and an indicator.

use super::answer::Asked;
use super::view::{View, compress, edges_behind, positions};
use super::{
    Answer, Class, Classification, ColludingPath, Dropout, Family, FullLaw, Highlight,
    Identification, Mechanism, Query, Repair, Route, TargetLaw, Verdict, Visit, answer, class,
    full_law, refutation, target_law,
};
use crate::graph::{Admg, Edge, NodeId, NodeSet, Reading};

/// What it takes to find the edges that are about unseen values, in any graph on the same nodes.
#[derive(Clone, Debug)]
pub(super) struct Breaches {
    pairs: Vec<(NodeId, NodeId)>,
    variables: NodeSet,
    latents: NodeSet,
}

impl Breaches {
    pub fn new(view: &View) -> Self {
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

    pub fn any_in(&self, drawn: &Admg) -> bool {
        !self.among(&drawn.project(self.latents)).is_empty()
    }
}

pub(super) fn identify(view: &View, projection: &Admg, query: Option<&Query>) -> Identification {
    let judge = Judge { view, projection, breaches: Breaches::new(view).among(projection) };
    let full_law = judge.full_law();
    let answer = |query| match Asked::new(view.graph, query) {
        Ok(asked) => judge.answer(&asked),
        Err(error) => answer::unjudged(&error),
    };
    Identification {
        target_law: judge.target_law(&full_law),
        class: judge.class(),
        estimand: query.map(answer),
        full_law,
    }
}

pub(super) fn mechanism(view: &View, projection: &Admg) -> Option<Mechanism> {
    let judge = Judge { view, projection, breaches: Breaches::new(view).among(projection) };
    judge.breaches.is_empty().then(|| judge.mechanism(view.indicators))
}

struct Judge<'a> {
    view: &'a View<'a>,
    projection: &'a Admg,
    breaches: Vec<(NodeId, Edge)>,
}

impl Judge<'_> {
    fn censored(&self, among: NodeSet) -> Option<ColludingPath> {
        let (variable, edge) = refutation::self_censoring(self.view, self.projection, among)?;
        Some(self.view.describe(self.projection, variable, &[edge]))
    }

    /// Why there is no verdict, as a clause, when the breach is a hidden cause.
    fn needs_true_values(&self, edge: Edge) -> String {
        format!(
            "a hidden cause ({}) is about true values, and the graph is read as recorded values; \
             switch it with --reading true-values",
            self.view.graph.edge_label(edge)
        )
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
        Repair { labels: edges.iter().map(|&edge| graph.edge_text(edge)).collect(), edges }
    }

    fn full_law(&self) -> FullLaw {
        let view = self.view;
        let colluding_paths: Vec<ColludingPath> = view
            .partial
            .iter()
            .filter_map(|variable| self.censored(NodeSet::of(variable)))
            .collect();
        let (verdict, sentence) = match (colluding_paths.first(), self.breaches.first()) {
            (Some(path), _) => (Verdict::NotIdentified, full_law::failure_sentence(path)),
            (None, Some(&(_, edge))) => (
                Verdict::Undetermined,
                format!("There is no verdict, because {}.", self.needs_true_values(edge)),
            ),
            _ if view.partial.is_empty() => (Verdict::Identified, full_law::identified_sentence(view)),
            _ => (
                Verdict::Identified,
                "What is missing in a row depends only on what is recorded in it, so the data show \
                 both the variables and how values go missing."
                    .to_owned(),
            ),
        };
        let is_identified = verdict.is_identified();
        FullLaw {
            verdict,
            why: sentence,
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
        let (view, graph) = (self.view, self.view.graph);
        if let Some(path) = self.censored(view.partial) {
            let sentence = format!(
                "Values are missing not at random: whether {} is missing depends on its own value ({}).",
                path.variable, path.label
            );
            let (because, highlight) = (Some(path.label), path.highlight);
            return Classification { class: Class::Mnar, why: sentence, because, highlight };
        }
        let from_partial = view.pairs.iter().find_map(|&(variable, indicator)| {
            let cause = (self.projection.parents(indicator) & view.partial).first()?;
            Some((variable, Edge::directed(cause, indicator)))
        });
        let Some((variable, edge)) = from_partial.filter(|_| self.breaches.is_empty()) else {
            return class::classify(view, self.projection, false);
        };
        let because = graph.edge_label(edge);
        Classification {
            class: Class::Mar,
            why: format!(
                "Values are missing at random: whether {} is missing depends on {} only where that \
                 is recorded ({because}), and no unseen value affects what is missing.",
                graph.name(variable),
                graph.name(edge.from)
            ),
            because: Some(because),
            highlight: Highlight::of(edges_behind(graph.drawn(), self.projection, &[edge])),
        }
    }

    /// `indicators`, and every indicator that they depend on. To depend on a variable where it is
    /// recorded is to depend on its indicator too.
    fn upstream(&self, mut indicators: NodeSet) -> NodeSet {
        loop {
            let causes = indicators.iter().fold(indicators, |all, indicator| {
                all | self.projection.parents(indicator) | self.projection.siblings(indicator)
            });
            let wider = (causes & self.view.indicators) | self.view.indicators_of(causes);
            if wider == indicators {
                return indicators;
            }
            indicators = wider;
        }
    }

    fn causes(&self, indicators: NodeSet) -> NodeSet {
        let parents = indicators.iter().map(|indicator| self.projection.parents(indicator));
        parents.fold(NodeSet::EMPTY, |all, parents| all | parents)
    }

    /// An indicator's parents, and those of the indicators that share a hidden cause with it.
    fn family(&self, indicator: NodeId) -> NodeSet {
        let own = self.view.variables_of(NodeSet::of(indicator));
        let sharers = self.projection.siblings(indicator) & self.view.indicators;
        ((self.causes(sharers) & self.view.variables()) - own) | self.projection.parents(indicator)
    }

    fn mechanism(&self, indicators: NodeSet) -> Mechanism {
        let (view, graph) = (self.view, self.view.graph);
        let kept = view.indicator_mask(indicators);
        let family = |indicator| {
            let nodes = self.family(indicator) | NodeSet::of(indicator);
            Family {
                indicators: compress(view.indicator_mask(nodes), kept),
                partial: compress(view.variable_mask(nodes), kept),
                observed: positions(nodes, view.observed),
            }
        };
        Mechanism {
            observed: graph.names(view.observed),
            partial: graph.names(view.variables_in(kept)),
            indicators: graph.names(indicators),
            families: indicators.iter().map(family).collect(),
            reading: Reading::Recorded,
        }
    }

    /// In monotone data no later visit is recorded where an earlier one is not, so an arrow from a
    /// later visit is idle.
    fn dropout(&self, asked: NodeSet, sound: NodeSet) -> Option<Dropout> {
        let (view, graph) = (self.view, self.view.graph);
        let last = view.visits.iter().rposition(|&visit| asked.contains(visit))?;
        let (mut known, mut visits) = (view.observed, Vec::new());
        for &variable in &view.visits[..=last] {
            let indicator = graph.indicator_of(variable).filter(|&it| sound.contains(it))?;
            visits.push(Visit {
                variable: graph.name(variable).to_owned(),
                indicator: graph.name(indicator).to_owned(),
                hazard_inputs: graph.names(self.family(indicator) & known),
            });
            known.insert(variable);
        }
        let observed = graph.names(view.observed);
        (asked - known).is_empty().then_some(Dropout { observed, visits, is_staged: false })
    }

    /// Where only fully observed variables drive these indicators, the readings agree, and complete
    /// rows can be weighted. The indicators share one family, since they may be missing together.
    fn odds_ratios(&self, indicators: NodeSet) -> Option<Mechanism> {
        let causes = self.causes(self.upstream(indicators));
        let mut mechanism =
            Mechanism { reading: Reading::TrueValues, ..self.mechanism(indicators) };
        let together = Family {
            indicators: (0..indicators.len()).fold(0, |all, bit| all | 1 << bit),
            partial: 0,
            observed: positions(causes, self.view.observed),
        };
        mechanism.families = Vec::from_iter((!indicators.is_empty()).then_some(together));
        (!causes.meets(self.view.partial)).then_some(mechanism)
    }

    fn answer(&self, asked: &Asked) -> Answer {
        let view = self.view;
        let breached: NodeSet = self.breaches.iter().map(|&(indicator, _)| indicator).collect();
        let is_sound = |&it: &NodeId| !self.upstream(NodeSet::of(it)).meets(breached);
        let sound: NodeSet = view.indicators.iter().filter(is_sound).collect();
        let own = view.indicators_of(asked.all);
        let complete_cases =
            answer::complete_cases(view, self.projection, asked, self.upstream(own));
        let mut routes = Vec::new();
        if (own - sound).is_empty() {
            routes.extend(self.dropout(asked.all, sound).map(Route::Dropout));
            routes.extend(self.odds_ratios(own).map(Route::OddsRatios));
            routes.push(Route::Imputation(self.mechanism(sound)));
        }
        routes.extend(complete_cases.valid.then_some(Route::CompleteCases));
        let subject = asked.subject(view);
        let blamed = self.upstream(own) & breached;
        let obstacle =
            self.censored(asked.outcome).or_else(|| self.censored(view.variables_of(blamed)));
        let (verdict, sentence) = match (routes.first(), &obstacle) {
            (Some(Route::CompleteCases), _) => (
                Verdict::Identified,
                format!(
                    "{subject} can be estimated from the complete cases, because {}.",
                    asked.unrelated(view)
                ),
            ),
            (Some(_), _) if own.is_empty() => (
                Verdict::Identified,
                format!(
                    "{subject} can be estimated, because none of its variables is ever missing."
                ),
            ),
            (Some(_), _) => (
                Verdict::Identified,
                format!(
                    "{subject} can be estimated, because what is missing depends only on what is recorded."
                ),
            ),
            (None, Some(path)) => {
                answer::failure(&subject, Some(path), self.censored(asked.outcome).is_some())
            }
            (None, None) => {
                let edge = self.breaches.iter().find(|it| blamed.contains(it.0));
                let cause = edge.map(|&(_, edge)| self.needs_true_values(edge));
                (
                    Verdict::Undetermined,
                    format!("{subject} gets no verdict, because {}.", cause.unwrap_or_default()),
                )
            }
        };
        let is_answered = verdict.is_identified();
        let edits = if is_answered { Vec::new() } else { vec![self.repair(blamed)] };
        Answer {
            verdict,
            why: sentence,
            routes,
            complete_cases,
            leans_on_absent_edges: false,
            obstacle: obstacle.filter(|_| !is_answered),
            edits,
            contradiction: None,
        }
    }
}
