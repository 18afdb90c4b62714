//! What identification finds, with its evidence. Node and edge ids refer to the graph that was judged.

use super::{Formula, Mechanism, PropensityPlan, Route};
use crate::graph::{Edge, NodeId};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Identified,
    NotIdentified,
    /// No rule shows either. The full law gets it only when an edge needs the other reading.
    Undetermined,
}

impl Verdict {
    /// As JSON spells it.
    pub fn code(self) -> &'static str {
        match self {
            Self::Identified => "identified",
            Self::NotIdentified => "not-identified",
            Self::Undetermined => "undetermined",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::NotIdentified => "not identified",
            other => other.code(),
        }
    }

    pub fn is_identified(self) -> bool {
        self == Self::Identified
    }
}

/// The variables of a question: it is about the distribution of `outcome` given `given`, among the
/// rows that a condition on `within` picks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub outcome: Vec<String>,
    /// Predictors and grouping columns.
    pub given: Vec<String>,
    /// Columns that narrow the population. Unlike `given` they are averaged over, so complete cases
    /// must represent their distribution too.
    pub within: Vec<String>,
}

impl Query {
    pub fn new<S: AsRef<str>>(outcome: &[S], given: &[S]) -> Self {
        let owned = |names: &[S]| names.iter().map(|name| name.as_ref().to_owned()).collect();
        Self { outcome: owned(outcome), given: owned(given), within: Vec::new() }
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.outcome.iter().chain(&self.given).chain(&self.within).map(String::as_str)
    }
}

#[derive(Clone, Debug)]
pub struct Identification {
    pub full_law: FullLaw,
    pub target_law: TargetLaw,
    pub class: Classification,
    /// Present when a query was given.
    pub estimand: Option<Answer>,
}

/// The joint distribution of the variables and of whether each is missing.
#[derive(Clone, Debug)]
pub struct FullLaw {
    pub verdict: Verdict,
    pub why: String,
    /// A shortest one for each variable that has any.
    pub colluding_paths: Vec<ColludingPath>,
    /// Smallest first. Each is an added assumption.
    pub repairs: Vec<Repair>,
    /// Over every partially observed variable. Present when identified.
    pub mechanism: Option<Mechanism>,
}

impl FullLaw {
    /// The identifying formula, written on demand because it can be long.
    pub fn formula(&self) -> Option<Formula> {
        self.mechanism.as_ref().map(Formula::of_full_law)
    }
}

/// A path from a variable to its own indicator on which every inner node is a collider.
#[derive(Clone, Debug, PartialEq)]
pub struct ColludingPath {
    pub variable: String,
    pub kind: PathKind,
    /// The names along it, without latents.
    pub nodes: Vec<String>,
    /// Such as `bmi -> R_age <- R_bmi`, with latents projected out.
    pub label: String,
    pub highlight: Highlight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    SelfCensoring,
    Colluder,
    Longer,
}

impl PathKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::SelfCensoring => "self-censoring",
            Self::Colluder => "colluder",
            Self::Longer => "colluding path",
        }
    }
}

/// Part of the graph as drawn, latents included, for a drawing to light up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Highlight {
    pub nodes: Vec<NodeId>,
    pub edges: Vec<Edge>,
}

impl Highlight {
    pub(super) fn of(mut edges: Vec<Edge>) -> Self {
        edges.sort_unstable();
        edges.dedup();
        let mut nodes: Vec<NodeId> = edges.iter().flat_map(|edge| [edge.from, edge.to]).collect();
        nodes.sort_unstable();
        nodes.dedup();
        Self { nodes, edges }
    }
}

/// Drawn edges whose removal is enough. As far as the search can tell, none of them may stay.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    pub edges: Vec<Edge>,
    /// The same edges as graph text.
    pub labels: Vec<String>,
}

/// The joint distribution of the variables, had none been missing.
#[derive(Clone, Debug)]
pub struct TargetLaw {
    pub verdict: Verdict,
    pub why: String,
    /// Present when not identified.
    pub refutation: Option<Refutation>,
    /// How it is recovered. Present when identified.
    pub route: Option<Route>,
}

impl TargetLaw {
    pub fn formula(&self) -> Option<Formula> {
        self.route.as_ref().and_then(Formula::of_route)
    }

    pub fn plan(&self) -> Option<&PropensityPlan> {
        match &self.route {
            Some(Route::Propensities(plan)) => Some(plan),
            _ => None,
        }
    }
}

/// A structure under which two different target laws give the same observed data.
#[derive(Clone, Debug, PartialEq)]
pub struct Refutation {
    /// `self-censoring`, `criss-cross` or `three-way criss-cross`.
    pub structure: &'static str,
    pub variables: Vec<String>,
    /// Its edges, with latents projected out.
    pub labels: Vec<String>,
    pub highlight: Highlight,
}

#[derive(Clone, Debug)]
pub struct Classification {
    pub class: Class,
    pub why: String,
    /// The edge, or path through latents, that rules out the next simpler class.
    pub because: Option<String>,
    pub highlight: Highlight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Mcar,
    Mar,
    Mnar,
}

impl Class {
    pub fn code(self) -> &'static str {
        match self {
            Self::Mcar => "MCAR",
            Self::Mar => "MAR",
            Self::Mnar => "MNAR",
        }
    }
}

/// Whether the user's own question can be answered.
#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    pub why: String,
    /// Every valid route, best first, since the data may rule one out. Empty unless identified.
    pub routes: Vec<Route>,
    pub complete_cases: CompleteCases,
    /// Whether joining every pair of variables would leave no route.
    pub leans_on_absent_edges: bool,
    /// What stands in the way, when not identified or undetermined.
    pub obstacle: Option<ColludingPath>,
    /// The smallest removals found that make the question answerable. Each is an added assumption.
    pub edits: Vec<Repair>,
    /// Only an analysis of data sets this, by [`Answer::contradict`].
    pub contradiction: Option<Contradiction>,
}

/// Edges that the graph lacks and the data call for, which move the answer.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Contradiction {
    pub edges: Vec<String>,
    pub term: String,
    pub as_drawn: f64,
    /// With the edges added, and its 95% interval.
    pub estimate: f64,
    pub se: f64,
    pub low: f64,
    pub high: f64,
}

impl Contradiction {
    pub fn sentence(&self) -> String {
        let [as_drawn, estimate, low, high] = [self.as_drawn, self.estimate, self.low, self.high]
            .map(|value| text::to_precision(value, self.se));
        let term = if self.term == "mean" { String::new() } else { format!(" for {}", self.term) };
        format!(
            "The data contradict the graph, and it matters: with {} added, the estimate{term} moves from {as_drawn} to {estimate} ({low} to {high}).",
            text::brief_list(&self.edges)
        )
    }
}

impl Answer {
    pub fn contradict(&mut self, contradiction: Contradiction) {
        self.why = format!("{} {}", self.why, contradiction.sentence());
        self.contradiction = Some(contradiction);
    }

    /// The verdict, with what the data say of the graph that it rests on.
    pub fn words(&self) -> &'static str {
        if self.contradiction.is_some() {
            "identified, but contradicted"
        } else {
            self.verdict.words()
        }
    }

    /// The formula of the best route.
    pub fn formula(&self) -> Option<Formula> {
        self.routes.first().and_then(Formula::of_route)
    }
}

/// Whether the rows that have the question's own variables are enough to answer it.
#[derive(Clone, Debug)]
pub struct CompleteCases {
    pub valid: bool,
    pub why: String,
}
