//! What identification finds, with its evidence. Edges refer to the graph that was judged.

use super::{
    Adjustment, AssumedRoute, IdentifyingFormula, Mechanism, Opening, PropensityPlan, Route,
};
use crate::choice::choices;
use crate::graph::{Edge, Graph};
use crate::notice::{
    Beyond, Collusion, Confounding, Contradiction, Explanation, Grounds, PathKind, RefutationKind,
    Witnesses,
};

choices! {
    Verdict, "a verdict":
    Identified = "identified",
    NotIdentified = "not-identified",
    /// Neither a rule nor a rank test shows either. The full law gets it only when an edge needs the other reading.
    Undetermined = "undetermined",
}

impl Verdict {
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
    /// Of a causal effect, whose `outcome` then holds the treatments and the confounders too.
    pub adjustment: Option<Adjustment>,
}

impl Query {
    pub fn new<S: AsRef<str>>(outcome: &[S], given: &[S]) -> Self {
        let owned = |names: &[S]| names.iter().map(|name| name.as_ref().to_owned()).collect();
        Self { outcome: owned(outcome), given: owned(given), ..Self::default() }
    }

    /// What two worlds must differ in to refute it. For an effect that is the outcome's own law, in worlds
    /// where the treatments do nothing; and no such worlds are sought while it is confounded.
    pub(super) fn refutable(&self) -> Option<Self> {
        let Some(Adjustment { query, fault, .. }) = &self.adjustment else {
            return Some(self.clone());
        };
        let within = self.within.clone();
        fault.is_none().then(|| Self { within, ..Self::new(&[&query.outcome], &[]) })
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.outcome.iter().chain(&self.given).chain(&self.within).map(String::as_str)
    }
}

/// All that verdicts depend on, as [`identify`](super::identify) takes it.
#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    pub graph: &'a Graph,
    pub query: Option<&'a Query>,
    pub monotone: Option<&'a [String]>,
}

#[derive(Clone, Debug)]
pub struct Identification {
    pub full_law: FullLaw,
    pub target_law: TargetLaw,
    /// Shadows or instruments that recover a target law which is not identified, if an added assumption holds.
    pub target_witnesses: Option<Witnesses>,
    pub class: Classification,
    /// Present when a query was given.
    pub estimand: Option<Answer>,
    /// False while a longer search for two worlds may yet settle something that is undetermined.
    pub(crate) is_final: bool,
}

/// What two worlds disagree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disputed {
    Question,
    TargetLaw,
    FullLaw,
}

impl Identification {
    /// What is not identified, the most specific first. The full law is left out when the target law,
    /// which is a part of it, fails too.
    pub fn disputed(&self) -> Vec<Disputed> {
        let fails = |verdict| verdict == Verdict::NotIdentified;
        let question = self.estimand.as_ref().is_some_and(Answer::has_worlds);
        let law = match fails(self.target_law.verdict) {
            true => Some(Disputed::TargetLaw),
            false => fails(self.full_law.verdict).then_some(Disputed::FullLaw),
        };
        question.then_some(Disputed::Question).into_iter().chain(law).collect()
    }
}

/// The joint distribution of the variables and of whether each is missing.
#[derive(Clone, Debug)]
pub struct FullLaw {
    pub verdict: Verdict,
    pub why: Explanation,
    /// A shortest one for each variable that has any.
    pub colluding_paths: Vec<ColludingPath>,
    /// Smallest first. Each is an added assumption.
    pub repairs: Vec<Repair>,
    /// Over every partially observed variable. Present when identified.
    pub mechanism: Option<Mechanism>,
}

impl FullLaw {
    /// The identifying formula, written on demand because it can be long.
    pub(crate) fn formula(&self) -> Option<IdentifyingFormula> {
        self.mechanism.as_ref().map(IdentifyingFormula::of_full_law)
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

impl ColludingPath {
    pub(super) fn grounds(&self) -> Grounds {
        Grounds::Path(Collusion {
            kind: self.kind,
            nodes: self.nodes.clone(),
            path: self.label.clone(),
        })
    }
}

/// Part of the graph as drawn, latents included, for a drawing to light up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Highlight {
    pub edges: Vec<Edge>,
}

impl Highlight {
    pub(super) fn of(mut edges: Vec<Edge>) -> Self {
        edges.sort_unstable();
        edges.dedup();
        Self { edges }
    }
}

/// Drawn edges whose removal is enough. As far as the search can tell, none of them may stay.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    pub edges: Vec<Edge>,
    /// The same edges as graph text.
    pub labels: Vec<String>,
}

impl Repair {
    pub(super) fn of(graph: &Graph, edges: Vec<Edge>) -> Self {
        Self { labels: edges.iter().map(|&edge| graph.edge_text(edge)).collect(), edges }
    }
}

/// The joint distribution of the variables, had none been missing.
#[derive(Clone, Debug)]
pub struct TargetLaw {
    pub verdict: Verdict,
    pub why: Explanation,
    /// Present when not identified.
    pub refutation: Option<Refutation>,
    /// How it is recovered. Present when identified.
    pub route: Option<Route>,
}

impl TargetLaw {
    pub(crate) fn formula(&self) -> Option<IdentifyingFormula> {
        self.route.as_ref().and_then(IdentifyingFormula::of_route)
    }

    pub(crate) fn plan(&self) -> Option<&PropensityPlan> {
        match &self.route {
            Some(Route::Propensities(plan)) => Some(plan),
            _ => None,
        }
    }
}

/// A structure under which two different target laws give the same observed data.
#[derive(Clone, Debug, PartialEq)]
pub struct Refutation {
    pub structure: RefutationKind,
    pub variables: Vec<String>,
    /// Its edges. In a structure that has a name, latents are projected out.
    pub labels: Vec<String>,
    pub highlight: Highlight,
}

impl Refutation {
    pub(super) fn grounds(&self) -> Grounds {
        let Self { structure, variables, labels: edges, .. } = self.clone();
        Grounds::Refuted { structure, variables, edges }
    }
}

#[derive(Clone, Debug)]
pub struct Classification {
    pub class: Class,
    pub why: Explanation,
    /// The edge, or path through latents, that rules out the next simpler class.
    pub because: Option<String>,
    pub highlight: Highlight,
}

choices! {
    Class, "a class":
    Mcar = "MCAR",
    Mar = "MAR",
    Mnar = "MNAR",
}

/// Whether the user's own question can be answered.
#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    pub why: Explanation,
    /// Every valid route, best first, since the data may rule one out. Empty unless identified.
    pub routes: Vec<Route>,
    pub complete_cases: CompleteCases,
    /// Present for a causal effect.
    pub adjustment: Option<Adjustment>,
    /// Whether joining every pair of variables would leave no route.
    pub leans_on_absent_edges: bool,
    /// What stands in the way, when not identified or undetermined.
    pub obstacle: Option<ColludingPath>,
    /// Present when a rank test, and no rule, shows that it is not identified.
    pub refutation: Option<Refutation>,
    /// The smallest removals found that make the question answerable. Each is an added assumption.
    pub edits: Vec<Repair>,
    /// Shadows or instruments that give an answer all the same, if an added assumption holds.
    pub with_assumption: Option<AssumedRoute>,
    /// Where a variable censors itself and has neither, the edits that would make one.
    pub openings: Vec<Opening>,
    /// Only an analysis of data sets this, by `Answer::contradict`.
    pub contradiction: Option<Contradiction>,
}

impl Answer {
    /// With no obstacle, edit or caveat.
    pub(super) fn new(why: Explanation, routes: Vec<Route>, complete_cases: CompleteCases) -> Self {
        let verdict = match why {
            Explanation::Estimable { .. } => Verdict::Identified,
            Explanation::Inestimable { .. }
            | Explanation::Confounded {
                fault: Confounding::NoSet { beyond: Beyond::Nothing, .. },
                ..
            } => Verdict::NotIdentified,
            _ => Verdict::Undetermined,
        };
        Self {
            verdict,
            why,
            routes,
            complete_cases,
            adjustment: None,
            leans_on_absent_edges: false,
            obstacle: None,
            refutation: None,
            edits: Vec::new(),
            with_assumption: None,
            openings: Vec::new(),
            contradiction: None,
        }
    }

    pub(crate) fn contradict(&mut self, contradiction: Contradiction) {
        let verdict = Box::new(self.why.clone());
        self.why = Explanation::Contradicted { verdict, by: contradiction.clone() };
        self.contradiction = Some(contradiction);
    }

    /// Why an effect has no estimate by any method, whatever is missing.
    pub(crate) fn confounding(&self) -> Option<&Confounding> {
        self.adjustment.as_ref()?.fault.as_ref()
    }

    /// Whether the missing values are why it is not identified, so that two worlds can show it.
    pub(crate) fn has_worlds(&self) -> bool {
        self.verdict == Verdict::NotIdentified && self.confounding().is_none()
    }

    /// Whether there can be an adjusted estimate, if need be with an added assumption.
    pub(crate) fn is_answerable(&self) -> bool {
        self.verdict.is_identified() || self.with_assumption.is_some()
    }

    /// The formula of the best route.
    pub(crate) fn formula(&self) -> Option<IdentifyingFormula> {
        self.routes.first().and_then(IdentifyingFormula::of_route)
    }
}

/// Whether the rows that have the question's own variables are enough to answer it.
#[derive(Clone, Debug)]
pub struct CompleteCases {
    pub valid: bool,
    pub why: Explanation,
}
