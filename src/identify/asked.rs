//! A question as nodes, and what is said of it under either reading.

use super::view::{GraphView, start_of};
use super::{Answer, ColludingPath, CompleteCases, Query};
use crate::graph::{Admg, NodeSet};
use crate::notice::{Explanation, Grounds, QuerySubject};
use crate::text;

pub(super) struct QueryNodes<'a> {
    pub view: &'a GraphView<'a>,
    pub outcome: NodeSet,
    pub given: NodeSet,
    pub within: NodeSet,
    /// The outcome, and the columns that narrow the population.
    pub averaged: NodeSet,
    pub all: NodeSet,
}

/// The answer that `rules` give, unless a column of the query is no variable of the graph.
pub(super) fn judge(
    view: &GraphView,
    query: &Query,
    rules: impl Fn(&QueryNodes) -> Answer,
) -> Answer {
    match QueryNodes::new(view, query) {
        Ok(asked) => rules(&asked),
        Err(name) => {
            let names = view.variables().iter().map(|id| view.graph.name(id));
            let nearest = text::nearest(name, names).map(str::to_owned);
            let why = Explanation::UnknownVariable { name: name.to_owned(), nearest };
            Answer::new(why.clone(), Vec::new(), CompleteCases { valid: false, why })
        }
    }
}

impl<'a> QueryNodes<'a> {
    /// The error is a column that is no variable of the graph.
    pub(super) fn new<'q>(view: &'a GraphView<'a>, query: &'q Query) -> Result<Self, &'q str> {
        let nodes = |names: &'q [String]| {
            let variable = |name| view.graph.find(name).filter(|&id| view.variables().contains(id));
            let each = names.iter().map(|name| variable(name.as_str()).ok_or(name.as_str()));
            each.collect::<Result<NodeSet, _>>()
        };
        let (outcome, given) = (nodes(&query.outcome)?, nodes(&query.given)?);
        let (within, given) = (nodes(&query.within)?, given - outcome);
        let averaged = (outcome | within) - given;
        Ok(Self { view, outcome, given, within, averaged, all: averaged | given })
    }

    pub(crate) fn subject(&self) -> QuerySubject {
        let [outcome, given] = [self.outcome, self.given].map(|it| self.view.graph.names(it));
        QuerySubject { outcome, given, treatments: Vec::new() }
    }

    /// Why complete cases are valid, where they are.
    pub(crate) fn unrelated(&self) -> Grounds {
        let [partial, averaged, given] = [self.all & self.view.partial, self.averaged, self.given]
            .map(|it| self.view.graph.names(it));
        if partial.is_empty() {
            return Grounds::NothingAskedMissing;
        }
        Grounds::SelectionUnrelated { partial, averaged, given }
    }

    /// Why there is no route. By rule, only an outcome that censors itself refutes the question.
    pub(crate) fn failure(
        &self,
        obstacle: Option<&ColludingPath>,
        is_censored: bool,
    ) -> Explanation {
        let subject = self.subject();
        match obstacle.map(ColludingPath::grounds) {
            Some(grounds) if is_censored => Explanation::Inestimable { subject, grounds },
            grounds => Explanation::NoRule { subject, grounds },
        }
    }

    /// Judges the analysis of the rows that have the question's variables, which `indicators` select.
    pub(crate) fn complete_cases(&self, projection: &Admg, indicators: NodeSet) -> CompleteCases {
        let Self { view, averaged, given, all, .. } = *self;
        let graph = view.graph;
        let fault = if graph.is_icin() {
            // With one variable that can be missing, icin says only that it is independent of its
            // indicator given all the others.
            let safe = !all.meets(view.partial)
                || (averaged == view.partial && given == view.observed && averaged.len() == 1);
            (!safe)
                .then(|| Grounds::SelectionUnderIcin { partial: graph.names(all & view.partial) })
        } else {
            projection.connecting_walk(averaged, indicators, given).and_then(|walk| {
                let start = start_of(&walk, averaged)?;
                let (variable, path) =
                    (graph.name(start).to_owned(), graph.walk_label(start, &walk));
                Some(Grounds::SelectionRelated { variable, path })
            })
        };
        let sound = || Explanation::CompleteCasesValid(self.unrelated());
        let valid = fault.is_none();
        CompleteCases { valid, why: fault.map_or_else(sound, Explanation::CompleteCasesBiased) }
    }
}
