//! The study: data, a graph, a question and options.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Data, Options, Roles};
use crate::data::Table;
use crate::graph::{Graph, NodeSet};
use crate::identify::{self, Disputed, Effort, Identification, Inquiry, Query, Worlds};
use crate::job::{Cancelled, Job};
use crate::layout::{Folding, Layout};
use crate::notice::Reason;
use crate::question::{Estimand, Population};

/// A graph kept under a name, for comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Pinned {
    pub name: String,
    pub graph: Graph,
}

/// Everything that determines an analysis. Cloning shares the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    pub data: Option<Data>,
    /// What its file says of the data, while there are none.
    pub absent_data: Option<super::AbsentData>,
    pub graph: Graph,
    pub pinned: Vec<Pinned>,
    pub estimand: Option<Estimand>,
    pub population: Population,
    pub roles: Roles,
    pub options: Options,
    /// What the workbench needs to reopen as it was. It changes no number.
    pub screen: BTreeMap<String, String>,
    /// The file that it was read from, whose comments a save keeps.
    pub source: super::file::SourceText,
}

impl Study {
    /// Whether the question has a route that does more than keep the complete cases.
    pub(super) fn can_be_adjusted(&self) -> bool {
        let routes = self.identify_by_rules().estimand.map(|answer| answer.routes);
        routes.iter().flatten().any(|route| *route != identify::Route::CompleteCases)
    }

    /// Why an effect has no estimate by any method, whatever is missing.
    pub(super) fn confounded(&self) -> Option<Reason> {
        self.adjustment()?.fault?;
        Some(self.identify_by_rules().estimand?.why.into())
    }

    /// Whether the question involves this column.
    pub(crate) fn asks_about(&self, name: &str) -> bool {
        self.estimand.iter().flat_map(Estimand::columns).any(|column| column == name)
    }

    /// Whether there is a question, and the graph has all that it involves.
    pub(crate) fn has_drawn_question(&self) -> bool {
        let is_drawn = |name: &String| self.graph.find(name).is_some();
        self.estimand.as_ref().is_some_and(|estimand| estimand.columns().iter().all(is_drawn))
    }

    pub(crate) fn table(&self) -> Result<&Table> {
        self.require_data().map(Data::table)
    }

    pub(crate) fn require_data(&self) -> Result<&Data> {
        self.data.as_ref().context("there are no data; name a data file")
    }

    /// How its data are read, or will be once there are some.
    pub(crate) fn reading(&self) -> crate::data::ReadOptions {
        let absent = self.absent_data.as_ref().map(|absent| &absent.reading);
        self.data.as_ref().map(Data::reading).or(absent).cloned().unwrap_or_default()
    }

    /// The columns that describe the rows, and are no variables. Strata are both.
    pub(crate) fn design_columns(&self) -> Vec<String> {
        let Self { population, options, .. } = self;
        let Population { counts, weights, cluster, .. } = population;
        [counts, weights, cluster, &options.response_probability]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// The nodes that the question is about, which a drawing never folds away.
    pub(crate) fn outcome_nodes(&self) -> NodeSet {
        let treatments =
            self.estimand.iter().filter_map(Estimand::effect).flat_map(|it| it.treatments.clone());
        let names = self.estimand.iter().flat_map(Estimand::outcomes).chain(treatments);
        names.filter_map(|name| self.graph.find(&name)).collect()
    }

    /// From the graph's own `pos`, or else a new one.
    pub(crate) fn layout(&self) -> Layout {
        Layout::of(&self.graph, Folding::IfLarge(self.outcome_nodes()))
    }

    /// The same study under another graph.
    pub(crate) fn with_graph(&self, graph: Graph) -> Self {
        Self { graph, ..self.clone() }
    }

    /// All verdicts. After the first call for a set of variables it reads no rows.
    /// An estimand whose columns the graph lacks gets no verdict.
    pub fn identify(&self) -> Identification {
        self.inquire(|it| identify::identify(it.graph, it.query, it.monotone))
    }

    /// For whoever needs only the routes, the repairs or the full law, which no search changes.
    pub(crate) fn identify_by_rules(&self) -> Identification {
        self.inquire(|it| identify::by_rules(it.graph, it.query, it.monotone))
    }

    /// With only as much of a search for two worlds as a key can wait for. [`Self::settle`] does the rest.
    pub(crate) fn identify_briefly(&self) -> Identification {
        self.inquire(|it| identify::with_effort(it, Effort::Brief))
    }

    /// Brings this study's verdicts to what [`Self::identify`] gives.
    pub(crate) fn settle(&self, found: &mut Identification, job: &Job) -> Result<(), Cancelled> {
        self.inquire(|it| identify::settle(found, it, Effort::Full, job))
    }

    /// Two worlds that show why one of this study's verdicts is "not identified".
    pub fn two_worlds(
        &self,
        found: &Identification,
        disputed: Disputed,
        job: &Job,
    ) -> Result<Option<Worlds>, Cancelled> {
        self.inquire(|it| identify::two_worlds(found, it, disputed, job))
    }

    pub(crate) fn inquire<T>(&self, judge: impl FnOnce(Inquiry) -> T) -> T {
        let is_drawn = |query: &Query| query.columns().all(|name| self.graph.find(name).is_some());
        let (query, visits) = (self.query().filter(is_drawn), self.visits());
        judge(Inquiry { graph: &self.graph, query: query.as_ref(), monotone: visits.as_deref() })
    }

    pub(crate) fn query(&self) -> Option<Query> {
        let (estimand, within) = (self.asked()?, self.narrowing_columns());
        // An effect averages over the confounders, so it needs their law too.
        let (outcome, given) = match estimand.effect() {
            Some(_) => (estimand.columns(), Vec::new()),
            None => (estimand.outcomes(), estimand.conditioned_on()),
        };
        Some(Query { outcome, given, within, adjustment: self.adjustment() })
    }

    /// The columns that pick the population and bear on a verdict.
    pub(super) fn narrowing_columns(&self) -> Vec<String> {
        let subgroup = self.table().map(|it| self.population.subgroup(it)).unwrap_or_default();
        let tests = self.population.tests().iter();
        let in_graph =
            tests.filter(|test| self.graph.find(&test.column).is_some() || subgroup.contains(test));
        in_graph.map(|test| test.column.clone()).sorted().dedup().collect()
    }

    /// The effect of the graph's `exposure` on its `outcome`, or else [`Self::default_mean`].
    pub(crate) fn default_estimand(&self) -> Option<Estimand> {
        self.marked_effect().map(Estimand::Effect).or_else(|| self.default_mean())
    }

    /// The mean of the graph's `outcome`, else of its first partly missing variable, else of its first.
    pub(super) fn default_mean(&self) -> Option<Estimand> {
        let graph = &self.graph;
        let variables = || graph.ids().filter(|&id| graph.role(id).is_variable());
        let marked = variables().find(|&id| graph.node(id).attributes.has("outcome"));
        let chosen = marked
            .or_else(|| variables().find(|&id| graph.role(id).is_partial()))
            .or_else(|| variables().next());
        chosen.map(|id| Estimand::mean_of(graph.name(id)))
    }
}
