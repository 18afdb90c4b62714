//! Proposing mechanisms by choosing each indicator's causes separately, where there are too many
//! edges to try them in combination.

use super::recorded::{PatternScorer, main_effects, slices};
use super::scope::ScoreScope;
use crate::fit::{Logistic, Rows};
use crate::graph::{Edge, Graph, NodeId, Reading};
use crate::identify;
use crate::job::{Halt, Job};
use crate::likelihood::model::{CodedSample, Structure};

/// `base`, read as recorded, with the arrows that pay for themselves.
pub(crate) fn recorded(
    base: &Graph,
    forbidden: &[Edge],
    scope: &ScoreScope,
    job: &Job,
) -> Result<Option<Graph>, Halt> {
    let (mut graph, names) = (base.clone(), Structure::of(base).variables);
    let sample = CodedSample::new(&scope.frame, &names, &[])?;
    if graph.set_reading(Reading::Recorded).is_err() || identify::mechanism(&graph).is_none() {
        return Ok(None);
    }
    let nodes = nodes(base, &sample);
    let arrow = |from: usize, to: usize| {
        Some(Edge::directed(nodes[from]?, nodes[sample.indicator_node(to)]?))
    };
    let allowed = |to: usize| {
        (0..names.len())
            .filter(|&from| {
                from != to && arrow(from, to).is_some_and(|it| !forbidden.contains(&it))
            })
            .collect()
    };
    let patterns = PatternScorer {
        sample: &sample,
        causes: (0..names.len()).map(allowed).collect(),
        chooses_all: true,
        extras: &vec![Default::default(); sample.record_width()],
        is_truncated: scope.is_truncated,
    };
    for edge in patterns.score(job)?.chosen.into_iter().filter_map(|(from, to)| arrow(from, to)) {
        graph.add_edge(edge).ok();
    }
    Ok(Some(graph))
}

/// `base` with the arrows from true values and from other indicators that pay for themselves in a
/// completed copy, as far as they keep the full law identified. Also returns them, strongest first.
pub(crate) fn true_values(
    base: &Graph,
    forbidden: &[Edge],
    scope: &ScoreScope,
    job: &Job,
) -> Result<(Graph, Vec<Edge>), Halt> {
    let sample = CodedSample::new(&scope.frame, &Structure::of(base).variables, &[])?
        .with_draws(scope.copies().take(1))?;
    let (nodes, count) = (nodes(base, &sample), sample.variables.len());
    let effects = main_effects(&sample);
    let (ones, rows) = (vec![1.0; sample.rows()], Rows::all(sample.rows()));
    let order = sample.by_missing();
    let mut ranked = Vec::new();
    for (place, &variable) in order.iter().enumerate() {
        job.advance("Searching", place as u64, order.len() as u64)?;
        let own = sample.indicator_node(variable);
        let sources = (0..count)
            .filter(|&it| it != variable)
            .chain(order[..place].iter().map(|&it| sample.indicator_node(it)));
        let arrows =
            sources.filter_map(|from| Some((from, Edge::directed(nodes[from]?, nodes[own]?))));
        let arrows: Vec<(usize, Edge)> =
            arrows.filter(|(_, edge)| !forbidden.contains(edge)).collect();
        let optional: Vec<_> = arrows.iter().map(|&(from, _)| slices(&effects[from])).collect();
        let logistic = Logistic { outcomes: &effects[own][0], rows: &rows, masses: sample.masses };
        let chosen = logistic.select(&[&ones], &optional, sample.people().ln(), job)?.1;
        ranked.extend(chosen.into_iter().map(|block| arrows[block].1).enumerate());
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let (mut graph, mut added) = (base.clone(), Vec::new());
    for (_, edge) in ranked {
        let mut wider = graph.clone();
        if !graph.has_edge(edge)
            && wider.add_edge(edge).is_ok()
            && identify::mechanism(&wider).is_some()
        {
            graph = wider;
            added.push(edge);
        }
    }
    Ok((graph, added))
}

/// The graph's node for each of a record's variables and indicators.
fn nodes(graph: &Graph, sample: &CodedSample) -> Vec<Option<NodeId>> {
    let variables = || sample.variables.iter().map(|variable| graph.find(&variable.name));
    variables().chain(variables().map(|variable| graph.indicator_of(variable?))).collect()
}
