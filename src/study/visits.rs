//! The order of visits in time, and whether people leave as in dropout. Counts of missing values never
//! decide the order: they would put a badly attended early visit after the last.

use anyhow::Result;
use itertools::Itertools;

use super::Study;
use crate::data::{self, Column, Monotone};
use crate::graph::{Graph, NodeId, NodeSet};
use crate::notice::{DesignReason, require};

impl Study {
    /// No more are kept of the rows that break a monotone pattern.
    pub(crate) const MOST_BREAKING_ROWS: usize = 1000;

    /// Those of `columns` that are partly missing visits, earliest first: as the user has listed them, or as
    /// a long file, the graph or their names have it. Fewer than two are none.
    pub(crate) fn visits_among<'a>(&self, columns: &[&'a Column]) -> Vec<&'a Column> {
        let named = |names: &[String]| {
            let find = |name: &String| columns.iter().copied().find(|it| it.name == *name);
            Vec::from_iter(names.iter().filter_map(find))
        };
        let is_long = columns.iter().any(|column| column.visit().is_some());
        let mut visits = match drawn_order(&self.graph) {
            _ if !self.roles.visits.is_empty() => named(&self.roles.visits),
            Some(drawn) if !is_long => named(&drawn),
            _ => data::visits_among(columns).into_iter().map(|place| columns[place]).collect(),
        };
        visits.retain(|column| column.missing() > 0);
        if visits.len() > 1 { visits } else { Vec::new() }
    }

    /// The graph's variables that are visits, earliest first.
    pub(crate) fn timeline(&self) -> Vec<&Column> {
        let (names, table) = (self.graph.variable_names(), self.table().ok());
        self.visits_among(&Vec::from_iter(names.iter().filter_map(|name| table?.find(name))))
    }

    /// The graph's variables that measure what `name` does, itself included, earliest first.
    pub(super) fn series_of(&self, name: &str) -> Vec<&Column> {
        let Ok(table) = self.table() else { return Vec::new() };
        let Some(own) = table.find(name) else { return Vec::new() };
        let are_one_series = |a: &Column, b: &Column| match (a.visit(), b.visit()) {
            (Some(a), Some(b)) => a.of == b.of,
            (None, None) => a.name == b.name || data::visits_among(&[a, b]).len() == 2,
            _ => false,
        };
        let columns = |names: &[String]| {
            let drawn = names.iter().filter(|name| self.graph.find(name).is_some());
            drawn.filter_map(|name| table.find(name)).collect_vec()
        };
        if self.roles.visits.contains(&own.name) {
            // A list may hold several measurements, whose names then tell them apart.
            let listed = columns(&self.roles.visits);
            let is_alone =
                |it: &Column| listed.iter().filter(|other| are_one_series(it, other)).count() == 1;
            return listed
                .iter()
                .copied()
                .filter(|it| are_one_series(own, it) || is_alone(it))
                .collect();
        }
        let mut series = columns(&self.graph.variable_names());
        series.retain(|it| are_one_series(own, it));
        data::visits_among(&series).into_iter().map(|place| series[place]).collect()
    }

    /// Whether the user has said that there are visits, so that the lack of an MMRM needs a reason.
    pub(super) fn declares_visits(&self) -> bool {
        !self.roles.visits.is_empty() || self.reading().visit.is_some()
    }

    /// The graph's partly missing variables in time order, when they are all visits and people leave as
    /// in dropout.
    pub(crate) fn visits(&self) -> Option<Vec<String>> {
        let (order, monotone) = self.dropout_order()?;
        let table = self.table().ok()?;
        let has_gaps = |name: &&String| table.find(name).is_none_or(|it| it.missing() > 0);
        let is_all = self.graph.variable_names().iter().filter(has_gaps).count() == order.len();
        (is_all && (self.options.monotone || monotone.breaking_rows.is_empty())).then_some(order)
    }

    /// The graph's visits, with the rows of the population that have a value after a missed one.
    pub(crate) fn dropout_order(&self) -> Option<(Vec<String>, Monotone)> {
        let (data, columns) = (self.data.as_ref()?, self.timeline());
        columns.first()?;
        let table = data.table();
        let order: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let compute = |_: &_| {
            let counts =
                self.population.counts.as_ref().map(|name| table.counts(name)).transpose()?;
            let mut monotone = data::monotone(&columns, counts);
            let subgroup = self.population.subgroup(table);
            for test in self.population.tests().iter().filter(|test| !subgroup.contains(test)) {
                let outcomes = test.outcomes(table.auxiliary(&test.column)?)?;
                monotone.breaking_rows.retain(|&row| outcomes[row] == 1);
            }
            monotone.breaking_rows.truncate(Self::MOST_BREAKING_ROWS);
            Ok(monotone)
        };
        let monotone =
            data.monotone.get_or((order.clone(), self.population.clone()), compute).ok()?;
        Some((order, monotone))
    }

    /// Fails if values are to be blanked after a missed visit, and nothing says what "after" means.
    pub(super) fn require_order_to_blank(&self) -> Result<()> {
        let partial = self.graph.names(self.graph.partial());
        let is_known = !self.options.monotone || partial.len() < 2 || !self.timeline().is_empty();
        require!(is_known, DesignReason::NoOrderInTime(partial));
        Ok(())
    }

    /// The graph's partly missing variables, in an order that its edges allow for their indicators.
    pub(crate) fn drawn_visits(&self) -> Vec<String> {
        let order = self.graph.drawn().topological_order().into_iter();
        let visits = order.filter_map(|id| self.graph.variable_of(id));
        visits.map(|id| self.graph.name(id).to_owned()).collect()
    }
}

/// As a preset does.
pub(super) fn joins_all_variables(graph: &Graph) -> bool {
    let variables = graph.variables();
    variables
        .iter()
        .all(|id| (graph.drawn().neighbours(id) & variables).len() + 1 == variables.len())
}

/// The graph's partly missing variables, if its arrows put them in one order. One comes before another
/// when it or its indicator leads to the other's indicator. A chain among the variables themselves counts
/// too, unless they are all joined, as a preset joins them in any order.
fn drawn_order(graph: &Graph) -> Option<Vec<String>> {
    let edges = graph.drawn();
    let has_chains = !joins_all_variables(graph);
    let just_before = |variable: NodeId| {
        let indicator = graph.indicator_of(variable).map_or(NodeSet::EMPTY, NodeSet::of);
        let mut causes = indicator.union_of(|id| edges.parents(id));
        if has_chains {
            causes |= edges.ancestors(NodeSet::of(variable));
        }
        let causes: NodeSet = causes.iter().map(|id| graph.variable_of(id).unwrap_or(id)).collect();
        (causes & graph.partial()) - NodeSet::of(variable)
    };
    let ranked = graph.partial().iter().map(|id| (NodeSet::of(id).closure(just_before).len(), id));
    let ranked = ranked.sorted_by_key(|(rank, _)| *rank).collect_vec();
    let is_one_order =
        ranked.len() > 1 && ranked.iter().map(|(rank, _)| *rank).eq(1..=ranked.len());
    is_one_order.then(|| ranked.iter().map(|&(_, id)| graph.name(id).to_owned()).collect())
}
