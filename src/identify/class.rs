//! MCAR, MAR or MNAR, and the edge that makes it so.

use super::view::{GraphView, edges_behind, ends_of, start_of};
use super::{Class, Classification, Highlight};
use crate::graph::{Admg, Edge, NodeId, NodeSet};
use crate::notice::{CauseKind, Explanation};

/// `dropout` says that the data are monotone and that each hazard depends only on the past.
pub(super) fn classify(view: &GraphView, projection: &Admg, dropout: bool) -> Classification {
    if view.graph.is_icin() && !view.partial.is_empty() && view.variables().len() > 1 {
        let class = if view.partial.len() == 1 { Class::Mar } else { Class::Mnar };
        return without_edge(class, Explanation::Icin { partial: view.graph.names(view.partial) });
    }
    let Some((cause, walk)) = [view.partial, view.observed].into_iter().find_map(|starts| {
        let walk = projection.walk(starts, view.indicators, view.observed, NodeSet::EMPTY)?;
        Some((start_of(&walk, starts)?, walk))
    }) else {
        return without_edge(Class::Mcar, Explanation::NoCause);
    };
    let kind = match cause {
        _ if view.observed.contains(cause) => CauseKind::FullyObserved,
        _ if dropout => CauseKind::SeenUntilDropout,
        _ if view.variables_of(ends_of(&walk)) == NodeSet::of(cause) => CauseKind::OwnValue,
        _ => CauseKind::PartlyMissing,
    };
    caused(view, projection, cause, kind, &walk)
}

/// The class that a walk from `cause` to an indicator gives the graph.
pub(super) fn caused(
    view: &GraphView,
    projection: &Admg,
    cause: NodeId,
    kind: CauseKind,
    walk: &[Edge],
) -> Classification {
    let graph = view.graph;
    let (missing, path) =
        (graph.names(view.variables_of(ends_of(walk))), graph.walk_label(cause, walk));
    Classification {
        class: if kind.is_unseen() { Class::Mnar } else { Class::Mar },
        because: Some(path.clone()),
        why: Explanation::Caused { cause: graph.name(cause).to_owned(), kind, missing, path },
        highlight: Highlight::of(edges_behind(graph.drawn(), projection, walk)),
    }
}

fn without_edge(class: Class, why: Explanation) -> Classification {
    Classification { class, why, because: None, highlight: Highlight::default() }
}
