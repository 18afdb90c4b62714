//! MCAR, MAR or MNAR, and the edge that makes it so.

use super::view::{View, edges_behind};
use super::{Class, Classification, Highlight};
use crate::graph::{Admg, NodeSet};

/// `dropout` says that the data are monotone and that each hazard depends only on the past.
pub(super) fn classify(view: &View, projection: &Admg, dropout: bool) -> Classification {
    if view.graph.is_icin() && !view.partial.is_empty() && view.variables().len() > 1 {
        return icin(view);
    }
    let Some((class, start, walk)) = [(Class::Mnar, view.partial), (Class::Mar, view.observed)]
        .into_iter()
        .find_map(|(class, starts)| {
            let walk = projection.walk(starts, view.indicators, view.observed, NodeSet::EMPTY)?;
            let first = walk.first()?;
            Some((class, if starts.contains(first.from) { first.from } else { first.to }, walk))
        })
    else {
        let sentence = "Values are missing completely at random: no variable affects which.";
        return without_edge(Class::Mcar, sentence.to_owned());
    };
    let ends = walk.iter().flat_map(|edge| [edge.from, edge.to]).collect();
    let (cause, missing) = (view.graph.name(start), view.listed(view.variables_of(ends)));
    let because = view.graph.walk_label(start, &walk);
    let (class, sentence) = match class {
        Class::Mnar if dropout => (
            Class::Mar,
            format!(
                "Values are missing at random: whether {missing} is missing depends on {cause}, \
                 which is seen for everyone who has not yet dropped out ({because})."
            ),
        ),
        Class::Mnar if cause == missing => (
            class,
            format!(
                "Values are missing not at random: whether {missing} is missing depends on its own \
                 value ({because})."
            ),
        ),
        Class::Mnar => (
            class,
            format!(
                "Values are missing not at random: whether {missing} is missing depends on {cause}, \
                 which can itself be missing ({because})."
            ),
        ),
        _ => (
            class,
            format!(
                "Values are missing at random: whether {missing} is missing depends on {cause} \
                 ({because}), and only fully observed variables affect what is missing."
            ),
        ),
    };
    let highlight = Highlight::of(edges_behind(view.graph.drawn(), projection, &walk));
    Classification { class, why: sentence, because: Some(because), highlight }
}

fn icin(view: &View) -> Classification {
    let partial = view.listed(view.partial);
    if view.partial.len() == 1 {
        let sentence = format!(
            "Values are missing at random: only {partial} can be missing, and icin lets that depend \
             on the other variables."
        );
        return without_edge(Class::Mar, sentence);
    }
    let sentence = format!(
        "Values may be missing not at random: icin lets each of {partial} affect whether the \
         others are missing."
    );
    without_edge(Class::Mnar, sentence)
}

fn without_edge(class: Class, sentence: String) -> Classification {
    Classification { class, why: sentence, because: None, highlight: Highlight::default() }
}
