//! How the graphs of a comparison differ, in as few words as it takes.

use itertools::Itertools;

use super::blocks::Medium;
use crate::graph::{Edge, EdgeKind, Graph};
use crate::study::{Compared, Comparison};

/// With more causes than this, an indicator that has every other variable for one says just that.
const MOST_NAMED: usize = 4;
const ICIN: &str = "every indicator depends on everything but its own variable";

/// Each graph after the first, as changes to the one above it that it is most like.
pub(crate) fn write(comparison: &Comparison, out: &mut impl Medium) {
    let models = &comparison.models;
    if models.len() < 2 {
        return;
    }
    out.heading("How the graphs differ");
    for (place, model) in models.iter().enumerate() {
        let distance = |it: &&Compared| {
            model.graph.edges_beyond(&it.graph).len() + it.graph.edges_beyond(&model.graph).len()
        };
        let nearest = models[..place].iter().filter(|it| !it.graph.is_icin()).min_by_key(distance);
        match nearest {
            _ if model.graph.is_icin() => out.listing(&model.name, &[ICIN.to_owned()]),
            Some(base) => changes(model, base, out),
            None => {}
        }
    }
}

fn changes(model: &Compared, base: &Compared, out: &mut impl Medium) {
    let (name, other) = (&model.name, &base.name);
    let (added, lacking) =
        (model.graph.edges_beyond(&base.graph), base.graph.edges_beyond(&model.graph));
    if !added.is_empty() {
        out.listing(&format!("{name} is {other}, plus"), &gathered(&model.graph, &added));
    }
    if !lacking.is_empty() {
        let lead =
            if added.is_empty() { format!("is {other}, without") } else { "also lacks".into() };
        out.listing(&format!("{name} {lead}"), &gathered(&base.graph, &lacking));
    }
    if model.graph.is_recorded() != base.graph.is_recorded() {
        let [own, theirs] = [model, base].map(|it| it.graph.reading().words());
        out.point(format!("{name} is read as {own}, and {other} as {theirs}."));
    } else if added.is_empty() && lacking.is_empty() {
        out.point(format!("{name} has the same edges as {other}."));
    }
}

/// What a search chose for each graph.
pub(crate) fn mechanisms<'a>(
    models: impl IntoIterator<Item = &'a Compared>,
    out: &mut impl Medium,
) {
    out.heading("Edges into the indicators");
    for model @ Compared { graph, .. } in models {
        let into = Vec::from_iter(graph.edges().filter(|edge| graph.role(edge.to).is_indicator()));
        let edges = match &into[..] {
            _ if graph.is_icin() => vec![ICIN.to_owned()],
            [] => vec!["none".to_owned()],
            into => gathered(graph, into),
        };
        out.listing(&model.name_with_reading(), &edges);
    }
}

/// Arrows that share their ends share an item, as in graph text: `{ a b } -> { R_c R_d }`.
fn gathered(graph: &Graph, edges: &[Edge]) -> Vec<String> {
    let braced = |names: Vec<&str>| match names[..] {
        [only] => only.to_owned(),
        _ => format!("{{ {} }}", names.join(" ")),
    };
    let (arrows, others): (Vec<Edge>, Vec<Edge>) =
        edges.iter().partition(|edge| edge.kind == EdgeKind::Directed);
    let into = super::grouped(arrows.iter().map(|edge| (edge.to, edge.from)));
    let alike = super::grouped(into.into_iter().map(|(to, causes)| {
        let own = graph.variable_of(to);
        let rest = graph.variables().iter().filter(|&id| Some(id) != own).collect_vec();
        let is_all = causes.len() > MOST_NAMED
            && causes.len() == rest.len()
            && rest.iter().all(|id| causes.contains(id));
        let causes = match is_all {
            true => "every other variable".to_owned(),
            false => braced(causes.iter().map(|&id| graph.name(id)).collect()),
        };
        (causes, graph.name(to))
    }));
    let arrows = alike.into_iter().map(|(causes, heads)| format!("{causes} -> {}", braced(heads)));
    arrows.chain(others.into_iter().map(|edge| graph.edge_label(edge))).collect()
}
