//! Why an edit is refused, and what a toggle would do.

use std::fmt;

use crate::graph::{
    Edge, EdgeKind, Graph, MAX_LATENTS, MAX_NAME_BYTES, MAX_PARTIAL, MAX_VARIABLES, NodeId,
    NodeSet, TextError, TextFault, TextPlace,
};
use crate::identify::{LatentEffect, Preview, ToggleEffect};
use crate::notice::Refusal;
use crate::report::wording::{Voice, Worded, spoken_with_flags};
use crate::text::{brief_list, first_of};

impl Worded for Refusal {
    fn words(&self, _: Voice) -> String {
        let barred = |edge, why: &str| format!("{edge} is not allowed: {why}");
        let full =
            |limit, what, count| format!("a graph holds at most {limit} {what}, not {count}");
        match self {
            Self::SelfLoop { edge } => barred(edge, "an edge joins two different nodes"),
            Self::IndicatorUnderIcin { edge } => barred(
                edge,
                "under icin each indicator already depends on everything but its own variable; \
                 apply another preset to draw edges",
            ),
            Self::IndicatorAsCause { edge, indicator, variable } => format!(
                "{edge} is not allowed: {indicator} only records whether a value was seen, so it \
                 cannot cause {variable}"
            ),
            Self::Cycle { edge, cycle } => {
                barred(edge, &format!("it would close the cycle {cycle}"))
            }
            Self::IcinAsRecorded => "icin is a model of true values; its counterpart on recorded \
                                     values is the mar preset"
                .to_owned(),
            Self::NameTaken { name } => format!("the graph already has a node named {name}"),
            Self::NameLength => format!("a node's name takes 1 to {MAX_NAME_BYTES} bytes"),
            Self::NotMeasured { indicator, variable } => format!(
                "{indicator} cannot be the indicator of {variable}, which is not a measured variable"
            ),
            Self::TwoIndicators { variable, indicators: [a, b] } => {
                format!("{variable} has two indicators, {a} and {b}")
            }
            Self::TooManyVariables(count) => full(MAX_VARIABLES, "variables", count),
            Self::TooManyPartial(count) => full(MAX_PARTIAL, "partially observed variables", count),
            Self::TooManyLatents(count) => full(MAX_LATENTS, "latent nodes", count),
        }
    }
}

spoken_with_flags!(Refusal);

impl std::error::Error for Refusal {}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(TextPlace { line, column }) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        match &self.cause {
            TextFault::Syntax(cause) => cause.fmt(f),
            TextFault::Illegal(refusal) => refusal.fmt(f),
        }
    }
}

impl std::error::Error for TextError {}

impl Preview {
    /// What toggling one edge of the previewed graph would do.
    pub(crate) fn sentence(&self, graph: &Graph, edge: Edge) -> String {
        let verb = if graph.has_edge(edge) { "Removing" } else { "Adding" };
        let outcome = match self.effect(edge) {
            ToggleEffect::Illegal => {
                return graph.refusal(edge).map_or_else(String::new, |why| format!("{why}."));
            }
            ToggleEffect::Loses => match Self::path_opened_by(graph, edge) {
                Some(path) => format!("loses the full law: {} {}", path.kind.words(), path.label),
                None => "needs the true-values reading".to_owned(),
            },
            effect => self.outcome(effect).to_owned(),
        };
        format!("{verb} {} {outcome}.", graph.edge_label(edge))
    }

    /// The same for several edges of one kind, which [`Graph::toggle_all`] would change to `effect`.
    pub(crate) fn sentence_on_many(
        &self,
        graph: &Graph,
        edges: &[Edge],
        effect: ToggleEffect,
    ) -> String {
        let absent: Vec<Edge> =
            edges.iter().copied().filter(|&edge| !graph.has_edge(edge)).collect();
        let (verb, changed) =
            if absent.is_empty() { ("Removing", edges) } else { ("Adding", &absent[..]) };
        format!("{verb} {} {}.", graph.edges_label(changed), self.outcome(effect))
    }

    fn outcome(&self, effect: ToggleEffect) -> &'static str {
        match effect {
            ToggleEffect::Loses => "loses the full law",
            ToggleEffect::Restores => "restores the full law",
            _ if self.is_identified() => "keeps the full law identified",
            _ => "leaves the full law not identified",
        }
    }
}

impl Graph {
    /// "7 arrows from age and 6 others to R_bmi".
    pub(crate) fn edges_label(&self, edges: &[Edge]) -> String {
        let ends =
            |end: fn(&Edge) -> NodeId| first_of(&self.names(edges.iter().map(end).collect()), 1);
        let (count, from, to) = (edges.len(), ends(|edge| edge.from), ends(|edge| edge.to));
        match edges {
            [only] => self.edge_label(*only),
            [Edge { kind: EdgeKind::Bidirected, .. }, ..] => {
                format!("{count} bidirected edges of {from} with {to}")
            }
            _ => format!("{count} arrows from {from} to {to}"),
        }
    }
}

impl LatentEffect {
    pub(crate) fn sentence(&self, graph: &Graph, edge: Edge) -> String {
        let latents: NodeSet = self.latents().iter().copied().collect();
        let tied = latents.union_of(|latent| graph.drawn().children(latent));
        let [names, tied] = [latents, tied].map(|nodes| brief_list(&graph.names(nodes)));
        let (noun, verb) = if latents.len() == 1 { ("cause", "ties") } else { ("causes", "tie") };
        let outcome = match self {
            Self::Implies(_) => "makes no difference,",
            Self::Absorbs(_) => "can move the likelihood, but changes no term of the odds ratios,",
            Self::Loses(_) => "loses the full law only",
        };
        let edge = graph.edge_label(edge);
        format!("{edge} {outcome} because the hidden {noun} {names} {verb} {tied} together.")
    }
}
