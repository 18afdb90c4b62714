//! What a drawing of the graph says in words, on screen and in a figure.

use crate::graph::Graph;
use crate::layout::{self, Layout};
use crate::text;

/// Stands for the arrows among variables that are all joined, or nearly all.
pub(crate) fn joined(graph: &Graph) -> Option<String> {
    let apart = unjoined(graph)?;
    Some(match apart.len() {
        0 => "all variables joined, not drawn".to_owned(),
        _ => format!("all variables joined but {}", text::first_of(&apart, 3)),
    })
}

/// The sentences without which a figure would say less than the graph does.
pub(crate) fn notes(graph: &Graph, layout: &Layout) -> Vec<String> {
    let joined = unjoined(graph).map(|apart| {
        let apart = text::list(apart);
        let but = if apart.is_empty() { apart } else { format!(" but {apart}") };
        format!("Every pair of variables{but} is joined, by arrows that are not drawn.")
    });
    let boxes = layout.has_boxes().then(|| BOXES.to_owned());
    boxes.into_iter().chain(joined).collect()
}

fn unjoined(graph: &Graph) -> Option<Vec<String>> {
    let pair = |[a, b]: [_; 2]| format!("{}–{}", graph.name(a), graph.name(b));
    Some(layout::unjoined(graph)?.into_iter().map(pair).collect())
}

const BOXES: &str = "A line to or from a box stands for one for each member, but never from a variable to its own indicator.";
