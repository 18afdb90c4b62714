//! A route for populations picked by a partly missing column.
//!
//! Outside such a population a question often does not apply: packs a day, among non-smokers.
//! Those blanks are not nonresponse, and must stay out of the response models. So first the
//! column that picks the population is treated as a visit, and then the other variables, among
//! the rows known to be inside.

use itertools::Itertools;

use super::Study;
use crate::graph::Edge;
use crate::identify::{Dropout, Route, Visit};
use crate::question::{Operator, Test};

/// The route, when missingness depends only on fully observed variables and, for the other
/// variables, on the columns of the `subgroup`.
pub(super) fn staged_route(study: &Study, subgroup: &[Test]) -> Option<Route> {
    let picks = |name: &str| subgroup.iter().any(|test| test.column == name);
    let mut inside = study.graph.clone();
    let graph = &study.graph;
    // An edge that reaches the indicator of a picking column would make that column censor itself.
    let own = subgroup.iter().filter_map(|test| graph.indicator_of(graph.find(&test.column)?));
    let upstream = graph.drawn().ancestors(own.collect());
    let is_skip = |edge: &Edge| {
        *edge == Edge::directed(edge.from, edge.to)
            && picks(graph.name(edge.from))
            && !upstream.contains(edge.to)
            && graph.variable_of(edge.to).is_some_and(|other| !picks(graph.name(other)))
    };
    study.graph.edges().filter(is_skip).for_each(|edge| _ = inside.remove_edge(edge));
    let routes = study.with_graph(inside).identify_by_rules().estimand?.routes;
    let mechanism = routes.into_iter().find_map(|route| match route {
        Route::OddsRatios(it) if it.families.iter().all(|family| family.partial == 0) => Some(it),
        _ => None,
    })?;
    let is_parent =
        |index: &usize| mechanism.families.iter().any(|family| family.observed.contains(index));
    let parents = (0..mechanism.observed.len()).filter(is_parent);
    let parents = parents.map(|index| mechanism.observed[index].clone());
    let (first, later): (Vec<_>, Vec<_>) =
        mechanism.partial.iter().zip(&mechanism.indicators).partition(|(name, _)| picks(name));
    // A filter such as age>50 leaves its column free to vary inside the population.
    let varying = subgroup
        .iter()
        .filter(|test| test.comparison != Operator::Equal)
        .map(|test| test.column.clone());
    let varying: Vec<String> = varying.sorted().dedup().collect();
    let visit = |(variable, indicator): &(&String, &String)| Visit {
        variable: (*variable).clone(),
        indicator: (*indicator).clone(),
        hazard_inputs: parents
            .clone()
            .chain(varying.iter().filter(|_| !picks(variable)).cloned())
            .collect(),
    };
    let visits = first.iter().chain(&later).map(visit).collect();
    (!first.is_empty() && !later.is_empty()).then(|| {
        Route::Dropout(Dropout { observed: mechanism.observed.clone(), visits, is_staged: true })
    })
}
